//! The fields of a derived type, and their options `#[logic(text)]` and `#[logic(skip)]`.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Member, Type, WherePredicate};

use super::input::{Case, Input};
use crate::diagnostic::{Diagnostics, Mistake};
use crate::syntax::ast;
use crate::tokens::{code, field_key};

pub struct Field {
    pub member: Member,
    pub ty: Type,
    pub form: Form,
}

/// What a field is in a term.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// The term that the field's type gives.
    Own,
    /// The string that it prints as.
    Text,
    /// Nothing. It comes back as its default.
    Skipped,
}

/// Which conversions a type needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// Only into terms.
    ToTerm,
    Both,
}

impl Field {
    pub fn new(member: Member, field: &syn::Field, diagnostics: &mut Diagnostics) -> Self {
        let mut form: Form = Form::Own;
        for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("logic")) {
            let parsed = attribute.parse_nested_meta(|option| {
                let is_bare: bool = option.input.is_empty() || option.input.peek(syn::Token![,]);
                form = match option.path.get_ident() {
                    _ if form != Form::Own => return Err(option.error("a field takes one option; leave this one out")),
                    Some(name) if name == "text" && is_bare => Form::Text,
                    Some(name) if name == "skip" && is_bare => Form::Skipped,
                    _ => return Err(option.error("a field takes `#[logic(text)]` or `#[logic(skip)]`, and no other")),
                };
                Ok(())
            });
            diagnostics.recover(parsed.map_err(Mistake::from));
        }
        Self { member, ty: field.ty.clone(), form }
    }

    /// The type that the field counts as in terms.
    pub fn static_type(&self) -> TokenStream {
        if self.form == Form::Text { code!(::std::string::String) } else { self.ty.to_token_stream() }
    }

    /// The bound that the field's option puts on its type.
    pub fn requirement(&self, direction: Direction) -> Option<WherePredicate> {
        let (ty, span): (&Type, Span) = (&self.ty, self.ty.span());
        let bound: TokenStream = match (self.form, direction) {
            (Form::Own, _) | (Form::Skipped, Direction::ToTerm) => return None,
            (Form::Skipped, Direction::Both) => code!(@span=> ::core::default::Default),
            (Form::Text, Direction::ToTerm) => code!(@span=> ::core::fmt::Display),
            (Form::Text, Direction::Both) => code!(@span=> ::core::fmt::Display + ::core::str::FromStr),
        };
        syn::parse2(code!(#ty: #bound)).ok()
    }
}

/// For a type with options on its fields, the impls that give patterns the static type of each.
pub fn static_types(input: &Input) -> Option<TokenStream> {
    let has_option = |case: &Case| !case.skipped.is_empty() || case.fields.iter().any(|field| field.form != Form::Own);
    if !input.cases.iter().any(has_option) {
        return None;
    }
    let header: TokenStream = input.header(&code!(__k::parts::fields::HasOptions));
    let cases = input.cases.iter().map(|case| static_types_of(input, case));
    Some(code!(#header {} #(#cases)*))
}

fn static_types_of(input: &Input, case: &Case) -> TokenStream {
    let mut impls = TokenStream::new();
    for (at, field) in case.fields.iter().enumerate() {
        for key in ways_to_name(case, at, &field.member).iter().map(field_key) {
            let (header, ty) =
                (input.header_for(case, |name| code!(__k::parts::fields::Field<#name, #key>)), field.static_type());
            impls.extend(code!(#header { type Static = #ty; }));
        }
    }
    impls
}

/// How a pattern can name `member`, the field `at` of the term. A position must not be counted past a skipped field.
fn ways_to_name(case: &Case, at: usize, member: &Member) -> Vec<ast::Field> {
    let declared: usize = match member {
        Member::Named(name) => return vec![ast::Field::Named(name.clone())],
        Member::Unnamed(index) => index.index as usize,
    };
    let from_start = (declared == at).then(|| ast::Field::Index(at, Span::call_site()));
    let from_end = (declared - at == case.skipped.len()).then(|| ast::Field::FromEnd(case.fields.len() - at - 1));
    from_start.into_iter().chain(from_end).collect()
}
