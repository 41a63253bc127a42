//! Errors and warnings. They are collected, so that one expansion reports them all.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::tokens::code;

/// An error at a token.
pub struct Mistake {
    span: Span,
    message: String,
}

pub fn mistake<T>(span: Span, message: impl Into<String>) -> Result<T, Mistake> {
    Err(Mistake { span, message: message.into() })
}

impl From<syn::Error> for Mistake {
    fn from(error: syn::Error) -> Self {
        Self { span: error.span(), message: error.to_string() }
    }
}

#[derive(Default)]
pub struct Diagnostics {
    errors: Vec<Mistake>,
    /// Statements that each raise one.
    warnings: Vec<TokenStream>,
}

impl Diagnostics {
    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.errors.push(Mistake { span, message: message.into() });
    }

    /// The value, or `None` after noting the mistake.
    pub fn recover<T>(&mut self, result: Result<T, Mistake>) -> Option<T> {
        result.map_err(|mistake| self.errors.push(mistake)).ok()
    }

    pub fn error_count(&self) -> usize {
        self.errors.len()
    }

    /// Takes back the errors after the first `count`, for a better one.
    pub fn forget_since(&mut self, count: usize) {
        self.errors.truncate(count);
    }

    /// Warns in our own words. Stable Rust lets a macro do that only through the `deprecated` lint, so this declares
    /// and uses a deprecated constant, called `name`.
    pub fn warn(&mut self, span: Span, name: &str, message: &str) {
        let (declared, used) = (Ident::new(name, Span::mixed_site()), Ident::new(name, span));
        let message =
            format!("{message}. If it is meant, put `#[allow(deprecated)]` on the relation or around the macro");
        self.warnings.push(code! {{
            #[deprecated(note = #message)]
            const #declared: () = ();
            let () = #used;
        }});
    }

    /// An error that may be only an *echo*, caused by another. Like a warning, it is left out if there is another.
    pub fn error_unless_echo(&mut self, span: Span, message: &str) {
        self.warnings.push(quote_spanned!(span=> ::core::compile_error! { #message }));
    }

    /// Has the compiler warn of an unused variable, by binding the user's own token.
    pub fn warn_unused(&mut self, name: &Ident) {
        self.warnings.push(code!({ let #name = (); }));
    }

    /// Statements that raise the warnings so far. After an error they might only be its echo, so there are none.
    pub fn take_warnings(&mut self) -> TokenStream {
        let warnings = std::mem::take(&mut self.warnings);
        if self.errors.is_empty() { quote!(#(#warnings)*) } else { TokenStream::new() }
    }

    /// Statements that raise the errors.
    pub fn into_errors(self) -> TokenStream {
        let raise = |Mistake { span, message }| quote_spanned!(span=> ::core::compile_error! { #message });
        self.errors.into_iter().map(raise).collect()
    }

    /// The same for an editor, which would take a `compile_error` that covers the user's tokens for their meaning.
    pub fn into_errors_at_starts(mut self) -> TokenStream {
        for Mistake { span, .. } in &mut self.errors {
            *span = if proc_macro::is_available() { span.unwrap().start().into() } else { *span };
        }
        self.into_errors()
    }

    /// An item that raises the errors. Directly in a module, they would keep the compiler quiet about unknown names.
    pub fn into_item(self) -> Option<TokenStream> {
        let errors = self.into_errors();
        (!errors.is_empty()).then(|| code!(const _: () = { #errors };))
    }
}

/// `count` of `noun`, such as "1 pattern" or "2 patterns".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
