//! The compiler behind the macros of `kanren-core`. Depend on that crate, which re-exports all that is here.
//!
//! Every macro goes through the same passes: `syntax` parses, `lower` resolves names and gives the `ir`, `flatten`
//! tidies that, and `emit` writes Rust. An editor gets the `shadow` in place of that.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod constant_ir;
mod derive;
mod diagnostic;
mod emit;
mod expand;
mod facts;
mod flatten;
mod ir;
mod lower;
mod shadow;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;

use proc_macro::TokenStream;

/// Compiles any macro of the language. The `macro_rules!` macros of `kanren-core` call it with `$crate` and their name.
#[doc(hidden)]
#[proc_macro]
pub fn language(input: TokenStream) -> TokenStream {
    if shadow::is_wanted() { shadow::expand(input.into()) } else { expand::expand(input.into()) }.into()
}

/// Makes a struct or an enum a term: its values go into queries and come back out, and its constructors stand in terms
/// and patterns.
///
/// | Option | Use |
/// |---|---|
/// | `#[logic(crate = path)]` | The path of `kanren_core`, if the dependency is renamed or re-exported. |
/// | `#[logic(name = "text")]` | The name that stored terms know the type by, in place of its path. No two types may share one. |
///
/// | Option on a field | Use |
/// |---|---|
/// | `#[logic(text)]` | The field is a string, by `Display` and `FromStr`. That serves types from any crate. |
/// | `#[logic(skip)]` | Terms leave the field out, and it comes back as its `Default`. In a pattern, `..` stands for it. |
///
/// A type with a lifetime parameter only goes in.
#[proc_macro_derive(Logic, attributes(logic))]
pub fn derive_logic(input: TokenStream) -> TokenStream {
    derive::expand(input.into()).into()
}

/// Makes a relation of `defrel!`, `defne!` or `grammar!` remember its answers, so that it ends on cycles. Those macros read the
/// attribute themselves. Anywhere else it is an error.
#[proc_macro_attribute]
pub fn tabled(_: TokenStream, item: TokenStream) -> TokenStream {
    let message: &str = "`#[tabled]` works only on a relation inside `defrel!` or `defne!`, and this is plain Rust; \
                         move it there, as in `defrel! { #[tabled] fn name(x, y) { goal } }`";
    let error: TokenStream = quote::quote!(::core::compile_error! { #message }).into();
    error.into_iter().chain(item).collect()
}
