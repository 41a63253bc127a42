//! Runs every Rust block of the README and the manual as a test.

macro_rules! pages {
    ($($module:ident: $path:literal,)+) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($path)]
        mod $module {}
    )+};
}

pages! {
    readme: "../README.md",
    facts: "facts.md",
    search: "search.md",
}
