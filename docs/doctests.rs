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
    architecture: "architecture.md",
    coming_from: "coming-from.md",
    constraints: "constraints.md",
    debugging: "debugging.md",
    embedding: "embedding.md",
    facts: "facts.md",
    finite_types: "finite-types.md",
    grammars: "grammars.md",
    growth: "growth.md",
    language: "language.md",
    limits: "limits.md",
    integers: "integers.md",
    search: "search.md",
    tabling: "tabling.md",
    stored_terms: "stored-terms.md",
    tutorial: "tutorial.md",
}
