//! Pieces of generated code that more than one pass writes.
//!
//! Generated code names the engine's support module `__k`. Its local variables start with two underscores and have
//! mixed-site hygiene, so they can neither see nor hide the user's names.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::syntax::ast::{Constructor, Field, Path, spelling};
use crate::syntax::may_be_alias;

/// Like `quote!`, with mixed-site hygiene. After `@span=>`, errors in the code point there.
macro_rules! code {
    (@$span:expr=> $($tokens:tt)*) => {
        quote::quote_spanned!(proc_macro2::Span::mixed_site().located_at($span)=> $($tokens)*)
    };
    ($($tokens:tt)*) => { quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($tokens)*) };
}
pub(crate) use code;

/// A generated name.
pub fn local(stem: &str, number: usize) -> Ident {
    Ident::new(&format!("__{stem}_{number}"), Span::mixed_site())
}

/// The user's name, as one that the user's code cannot see.
pub fn hidden(name: &Ident) -> Ident {
    let mut name = name.clone();
    name.set_span(Span::mixed_site().located_at(name.span()));
    name
}

pub fn number(value: usize) -> proc_macro2::Literal {
    proc_macro2::Literal::usize_unsuffixed(value)
}

/// FNV-1a, as the engine's `name_hash` computes it.
pub fn name_hash(name: &Ident) -> u64 {
    spelling(name)
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// The attribute of a function that is part of a step. Without optimisation, inlining would only take time.
pub fn inlined() -> TokenStream {
    code!(#[cfg_attr(not(debug_assertions), inline(always))])
}

/// A statement that has the compiler check the types of `statements`. As they cannot be reached, it does no more with them.
pub fn never_run(statements: &[TokenStream]) -> TokenStream {
    if statements.is_empty() {
        return TokenStream::new();
    }
    code!(#[allow(unreachable_code)] if false { __k::never(); #(#statements)* })
}

/// An expression for the `__type`, of type `Of<T>`, that `statement` has the compiler infer.
pub fn inferred(statement: TokenStream) -> TokenStream {
    let inference: TokenStream = never_run(&[statement]);
    code!(({ let __type = __k::of(); #inference __type }))
}

/// A `Site` for the token at `span`.
pub fn site(relation: &str, span: Span, variables: &[String]) -> TokenStream {
    let (file, line) = (quote_spanned!(span=> ::core::file!()), quote_spanned!(span=> ::core::line!()));
    // Clippy reads the line number as the token that it stands at, and takes a `0` there for an octal prefix.
    let allowed = (span.source_text().as_deref() == Some("0")).then(|| code!(#[allow(clippy::zero_prefixed_literal)]));
    code!(__k::Site { relation: #relation, file: #file, #allowed line: #line, variables: &[#(#variables),*] })
}

pub fn grouped(delimiter: Delimiter, span: Span, tokens: TokenStream) -> Group {
    let mut group = Group::new(delimiter, tokens);
    group.set_span(span);
    group
}

/// The type that a constructor makes, with unknown arguments filled in.
pub fn settled_type(constructor: &Constructor) -> TokenStream {
    let probed = probed_type(constructor);
    code!(@constructor.path.span()=> #probed.settle())
}

/// The type that a constructor makes, with unknown arguments left to inference.
pub fn probed_type(constructor: &Constructor) -> TokenStream {
    let (span, path) = (constructor.path.span(), &constructor.path.tokens);
    let fields = grouped(
        if constructor.braced { Delimiter::Brace } else { Delimiter::Parenthesis },
        constructor.span,
        quote!(..),
    );
    let check = must_be_term(span);
    let ty: TokenStream =
        inferred(code!(@span=> let __value = __k::sample(__type); if let #path #fields = __value { #check }));
    code!(@span=> __k::probe #ty)
}

/// The `Case` of a constructor.
pub fn case(constructor: &Constructor) -> TokenStream {
    // Only a struct answers to the hash 0, so a renamed variant is a compile error.
    let is_renamed: bool =
        constructor.braced && !constructor.path.names_its_type() && may_be_alias(&constructor.path.last);
    let (settled, name) = (settled_type(constructor), if is_renamed { 0 } else { name_hash(&constructor.path.last) });
    let (span, path) = (constructor.path.span(), &constructor.path.tokens);
    if constructor.braced || constructor.is_of_prelude() || constructor.path.names_its_type() {
        return code!(@span=> #settled.case::<#name>());
    }
    let suffix: String = format!("::{}", spelling(&constructor.path.last));
    code! {@span=> {
        let __settled = #settled;
        let __function = __k::parts::ask(__k::parts::type_of(&#path)).and(__settled.of()).and(__k::of());
        __settled.case::<#name>().or_renamed(__function.declared_path(), #suffix)
    }}
}

/// The position of a field in the constructor whose `Case` is in `case`.
pub fn position(case: &Ident, field: &Field) -> TokenStream {
    match field {
        Field::Named(name) => {
            let hash = name_hash(name);
            code!(#case.named(#hash))
        }
        Field::Index(index, _) => code!(#index),
        Field::FromEnd(after) => code!(#case.before(#after)),
    }
}

/// An expression of type `Of<T>` for the static type of `field`. `owner` is such an expression for the type that has the
/// variant `name`, and `value` is a reference to the field.
pub fn type_of_field(owner: &TokenStream, name: &Ident, field: &Field, value: &Ident) -> TokenStream {
    let (name, key) = (name_hash(name), field_key(field));
    code!(@value.span()=> #owner.field::<#name, #key, _>(#value))
}

/// The `KEY` of the engine's trait `Field`.
pub fn field_key(field: &Field) -> u64 {
    match field {
        Field::Named(name) => name_hash(name),
        Field::Index(index, _) => *index as u64,
        Field::FromEnd(after) => !(*after as u64),
    }
}

/// A statement that is an error at `span` if `__value` has no `Logic`. It comes before the real use of the value,
/// because the compiler reports only the first, and for that one would show the support module's signature.
fn must_be_term(span: Span) -> TokenStream {
    code!(@span=> let _ = __k::ToTerm::to_term(__value);)
}

/// A call of `function` on a reference to the value of `expression`.
pub fn with_value(expression: &TokenStream, span: Span, function: &TokenStream) -> TokenStream {
    let check = must_be_term(span);
    code!(@span=> match &(#expression) { __value => { if false { #check } #function(__value) } })
}

/// Arguments for a function that takes a path's value and its type. Both mention one value, so that settling the type
/// settles `Tree::Leaf` too.
pub fn with_constant(path: &Path, call: impl FnOnce(TokenStream) -> TokenStream) -> TokenStream {
    let (span, path) = (path.span(), &path.tokens);
    let (check, call) = (must_be_term(span), call(code!(@span=> __value, __k::probe_value(__value).settle().of())));
    code!(@span=> { let __value = &#path; if false { #check } #call })
}
