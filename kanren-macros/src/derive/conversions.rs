//! What `#[derive(Logic)]` writes for run time: a `static` that describes the type, a `Variant` impl for each *case*
//! (the struct, or one variant), `ToTerm`, and `Logic` unless the type borrows.
//!
//! `__k` is the engine's support module. Its `Nesting` keeps deep values off the stack, and needs every field to be
//! visited before any `?`.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::Member;
use syn::spanned::Spanned;

use super::fields::{Direction, Field, Form};
use super::input::{Case, Input};
use super::substitution::Substitution;
use crate::syntax::ast::spelling;
use crate::tokens::{code, local, name_hash};

pub fn expand(input: &Input) -> TokenStream {
    let (declared, variants) =
        (declared(input), input.cases.iter().enumerate().map(|(at, case)| variant(input, at, case)));
    let (to_term, logic) = (to_term(input), (input.generics.lifetimes().count() == 0).then(|| logic(input)));
    code!(#declared #(#variants)* #to_term #logic)
}

fn constructor(case: &Case) -> TokenStream {
    let name = name_hash(&case.name);
    code!(<Self as __k::Variant<#name>>::constructor())
}

fn locals(case: &Case) -> Vec<Ident> {
    (0..case.fields.len()).map(|at| local("field", at)).collect()
}

/// An expression for the term of the field in `local`.
fn encoded((Field { ty, form, .. }, local): (&Field, &Ident)) -> TokenStream {
    match form {
        Form::Text => code!(@ty.span()=> __k::parts::fields::to_text::<#ty>(#local)),
        _ => code!(@ty.span()=> <#ty as __k::ToTerm>::__encode(#local, __nesting)),
    }
}

/// An expression for the field whose term is in `local`.
fn decoded((Field { ty, form, .. }, local): (&Field, &Ident)) -> TokenStream {
    match form {
        Form::Text => code!(@ty.span()=> __k::parts::fields::decode_text::<#ty>(#local, __nesting)),
        _ => code!(@ty.span()=> <#ty as __k::Logic>::__decode(#local, __nesting)),
    }
}

/// How an error names a field: `User.age`, `Num.0`.
fn field_label(case: &Case, member: &Member) -> String {
    let owner = spelling(&case.name);
    match member {
        Member::Named(name) => format!("{owner}.{}", spelling(name)),
        Member::Unnamed(at) => format!("{owner}.{}", at.index),
    }
}

/// The `static` that describes the type.
fn declared(input: &Input) -> TokenStream {
    let (repr, name) = (&input.repr, &input.name);
    // A discriminant may name `Self`, which a `static` cannot.
    let mut outside_the_type = Substitution::new(input, |parameter, _| parameter.to_token_stream());
    outside_the_type.this = code!(#name);
    let variants = input.cases.iter().map(|case| {
        let names: Vec<String> = case.field_names().flatten().map(spelling).collect();
        let (name, arity) = (spelling(&case.name), case.fields.len() as u8);
        let fields = if names.is_empty() { code!(Positional(#arity)) } else { code!(Named(&[#(#names),*])) };
        let discriminant = match case.discriminant.clone().map(|written| outside_the_type.apply(written)) {
            Some(value) => code!(Some({ let __value: ::core::primitive::#repr = __k::expression!(#value); __value as _ })),
            None => code!(None),
        };
        code!(__k::DeclaredVariant { name: #name, fields: __k::Fields::#fields, discriminant: ::core::option::Option::#discriminant })
    });
    let (count, is_pinned) = (input.cases.len(), input.stored_name.is_some());
    code!(static __DECLARED: __k::Declared<#count> = __k::Declared::new([#(#variants),*], #is_pinned);)
}

/// For a type with `#[logic(name)]`, a statement that leaves with an error if another type has that name.
fn name_check(input: &Input) -> Option<TokenStream> {
    let constructor = constructor(input.cases.first()?);
    input.stored_name.is_some().then(|| code!(#constructor.check_name()?;))
}

fn variant(input: &Input, at: usize, case: &Case) -> TokenStream {
    let header = input.header_for(case, |name| code!(__k::Variant<#name>));
    let hashes = case.field_names().map(|name| name.map_or(0, name_hash));
    let pinned = input.stored_name.is_some().then(|| code! { const IS_PINNED: ::core::primitive::bool = true; });
    let type_name =
        input.stored_name.as_ref().map_or_else(|| code!(::core::any::type_name::<Self>()), |name| code!(#name));
    code! {
        #header {
            const FIELDS: &'static [::core::primitive::u64] = &[#(#hashes),*];
            #pinned

            #[inline]
            fn constructor() -> &'static __k::Constructor {
                __DECLARED.get(#at, #type_name)
            }

            #[inline]
            fn key() -> &'static ::core::sync::atomic::AtomicU32 {
                &__DECLARED.keys[#at]
            }
        }
    }
}

fn to_term(input: &Input) -> TokenStream {
    let encode = input.cases.iter().map(|case| {
        let (path, constructor, locals) = (&case.path, constructor(case), locals(case));
        let members = case.fields.iter().map(|field| &field.member);
        let parts = case.fields.iter().zip(&locals).map(encoded);
        code! {
            #path { #(#members: ref #locals,)* .. } => {
                #(let #locals = #parts;)*
                ::core::result::Result::Ok(__k::data(#constructor, [#(#locals?),*]))
            }
        }
    });
    let units = input.cases.iter().map(|case| match (&case.path, constructor(case)) {
        (path, constructor) if case.fields.is_empty() => {
            code!(#path { .. } => ::core::option::Option::Some(#constructor),)
        }
        (path, _) => code!(#path { .. } => ::core::option::Option::None,),
    });
    // Naming each field's `__decode` has a field without `Logic` reported in the same words as when decoding, and so
    // only once.
    let fields = input.cases.iter().flat_map(|case| &case.fields).filter(|_| input.generics.params.is_empty());
    let readable = fields.map(Field::static_type).map(|ty| code!(@ty.span()=> let _ = <#ty as __k::Logic>::__decode;));
    let check = name_check(input);
    let mut unit = code!(match *self { #(#units)* });
    if check.is_some() {
        unit = code!(::core::option::Option::filter(#unit, |__unit| __k::Constructor::check_name(__unit).is_ok()));
    }
    let header = input.converting_header(&code!(__k::ToTerm), Direction::ToTerm);
    code! {
        #header {
            type Kind = Self;

            fn to_term(&self) -> ::core::result::Result<__k::Term, __k::Error> {
                __k::Nesting::to_term(self)
            }

            fn __encode<'__a>(&'__a self, __nesting: &mut __k::Nesting<'__a>) -> __k::Outcome<__k::Term> {
                #(#readable)*
                #check
                __nesting.level(move |__nesting| match *self { #(#encode)* })
            }

            #[inline]
            fn __unit_constructor(&self) -> ::core::option::Option<&'static __k::Constructor> {
                #unit
            }
        }
    }
}

fn logic(input: &Input) -> TokenStream {
    let decode = input.cases.iter().map(|case| {
        let (path, constructor, locals) = (&case.path, constructor(case), locals(case));
        let members = case.fields.iter().map(|field| &field.member);
        let parts = case.fields.iter().zip(&locals).map(decoded);
        let defaults = case
            .skipped
            .iter()
            .map(|Field { member, ty, .. }| code!(@ty.span()=> #member: <#ty as ::core::default::Default>::default()));
        let labels = members.clone().map(|member| field_label(case, member));
        code! {
            if let ::core::option::Option::Some([#(#locals),*]) = __k::fields_of(__term, #constructor) {
                #(let #locals = #parts;)*
                return ::core::result::Result::Ok(#path {
                    #(#members: #locals.map_err(|__halt| __k::Halt::in_field(__halt, #labels))?,)*
                    #(#defaults,)*
                });
            }
        }
    });
    let (header, check) = (input.converting_header(&code!(__k::Logic), Direction::Both), name_check(input));
    let layout: TokenStream = layout(input);
    code! {
        #header {
            fn from_term(__term: &__k::Term) -> ::core::result::Result<Self, __k::Error> {
                __k::Nesting::from_term(__term)
            }

            fn __decode<'__a>(__term: &'__a __k::Term, __nesting: &mut __k::Nesting<'__a>) -> __k::Outcome<Self> {
                #check
                __nesting.level(move |__nesting| {
                    #(#decode)*
                    ::core::result::Result::Err(__k::Halt::Failed(__k::mismatch::<Self>(__term)))
                })
            }

            #layout
        }
    }
}

/// The items of `Logic` from which the engine tells whether the type is finite, and lists its values.
fn layout(input: &Input) -> TokenStream {
    let variants = input.cases.iter().map(|case| {
        let parts =
            case.fields.iter().map(Field::static_type).map(|ty| code!(@ty.span()=> <#ty as __k::Logic>::__part));
        let constructor: TokenStream = constructor(case);
        code!((#constructor, &[#(#parts),*]))
    });
    let fields = input.cases.iter().flat_map(|case| &case.fields).map(Field::static_type).map(|ty| {
        // A type that holds itself has endless values.
        match input.is_behind_pointer(&ty) {
            true => code!(false),
            false => code!(@ty.span()=> <#ty as __k::Logic>::__MAY_BE_FINITE),
        }
    });
    code! {
        fn __layout() -> __k::Layout {
            __k::Layout::data(&[#(#variants),*])
        }

        const __MAY_BE_FINITE: ::core::primitive::bool = true #(& #fields)*;
    }
}
