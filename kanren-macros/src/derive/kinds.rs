//! How a derived type takes part in static type checks.
//!
//! The type is its own kind. `Tree<A>` meets `Tree<B>` when the kinds of `A` and `B` do, whatever their lifetimes and
//! constants.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::{GenericParam, TraitBound, TypeParamBound, WherePredicate};

use super::input::Input;
use crate::tokens::code;

pub fn expand(input: &Input) -> TokenStream {
    let kind = input.header(&code!(__k::Kind), Some(code!(__k::ToTerm)), None);
    let meets_any = input.header(&code!(__k::Meets<__k::Any>), None, None);
    let (meets_its_like, canonical) = (meets_its_like(input), canonical(input));
    code! {
        #kind {}
        #meets_any { type Both = Self; }
        #meets_its_like
        #canonical
    }
}

fn meets_its_like(input: &Input) -> TokenStream {
    let (name, generics) = (&input.name, &input.generics);
    let other = |parameter: &GenericParam, at: usize| match parameter {
        GenericParam::Lifetime(_) => format_ident!("__other_{at}"),
        GenericParam::Type(_) => format_ident!("__Other{at}"),
        GenericParam::Const(_) => format_ident!("__OTHER_{at}"),
    };
    let mut renaming = Substitution::new(input, |parameter, at| other(parameter, at).into_token_stream());
    let (_, arguments, _) = generics.split_for_impl();
    let this = code!(#name #arguments);
    let renamed = renaming.apply(arguments.to_token_stream());
    renaming.this = code!(#name #renamed);

    // Lifetimes come first.
    let declared = |lifetimes: bool| {
        let parameters = generics.params.iter().filter(move |it| matches!(it, GenericParam::Lifetime(_)) == lifetimes);
        let own: TokenStream = parameters.map(declaration).collect();
        let other = renaming.apply(own.clone());
        code!(#own #other)
    };
    let (lifetimes, others) = (declared(true), declared(false));
    let predicates = input.predicates();
    let own_bounds = code!(#(#predicates,)*);
    let other_bounds = renaming.apply(own_bounds.clone());
    let meetings = generics.type_params().map(|parameter| {
        let (own, other) = (&parameter.ident, renaming.apply(parameter.ident.to_token_stream()));
        code!(#own: __k::ToTerm<Kind: __k::Meets<<#other as __k::ToTerm>::Kind>>, #other: __k::ToTerm,)
    });
    code! {
        #[automatically_derived]
        impl<#lifetimes #others> __k::Meets<#name #renamed> for #this where #own_bounds #other_bounds #(#meetings)* {
            type Both = Self;
        }
    }
}

/// A parameter without bounds or a default, and a comma.
fn declaration(parameter: &GenericParam) -> TokenStream {
    match parameter {
        GenericParam::Lifetime(syn::LifetimeParam { lifetime, .. }) => code!(#lifetime,),
        GenericParam::Type(syn::TypeParam { ident, .. }) => code!(#ident,),
        GenericParam::Const(syn::ConstParam { ident, ty, .. }) => code!(const #ident: #ty,),
    }
}

/// Lets a constructor go without type arguments, if stand-ins for them meet the type's bounds.
fn canonical(input: &Input) -> TokenStream {
    let predicates = input.predicates();
    let stand_in = |parameter: &GenericParam, _| match parameter {
        GenericParam::Lifetime(_) => code!(static),
        GenericParam::Const(parameter) if parameter.ty.to_token_stream().to_string() == "bool" => code!(false),
        GenericParam::Const(syn::ConstParam { ty, .. }) => code!({ 0_u8 as #ty }),
        GenericParam::Type(_) if predicates.is_empty() => code!(__k::Any),
        GenericParam::Type(_) => code!(__k::Unknown),
    };
    let standing_in = Substitution::new(input, stand_in);
    let bounds = predicates.iter().filter_map(|predicate| {
        let WherePredicate::Type(predicate) = predicate else { return None };
        // Under a `for<..>`, a bound that does not hold disables the impl and is not an error.
        let (bounded, lifetimes) = (&predicate.bounded_ty, predicate.lifetimes.iter().flat_map(|it| &it.lifetimes));
        let traits = predicate.bounds.iter().filter_map(required_trait).map(|bound| {
            let (lifetimes, path) =
                (lifetimes.clone().chain(bound.lifetimes.iter().flat_map(|it| &it.lifetimes)), &bound.path);
            standing_in.apply(code!(for<'__any, #(#lifetimes),*> #bounded: #path,))
        });
        Some(traits.collect::<TokenStream>())
    });
    let (name, arguments) = (&input.name, standing_in.apply(input.generics.split_for_impl().1.to_token_stream()));
    code!(#[automatically_derived] impl __k::Canonical for #name #arguments where #(#bounds)* {})
}

fn required_trait(bound: &TypeParamBound) -> Option<&TraitBound> {
    let TypeParamBound::Trait(bound) = bound else { return None };
    Some(bound).filter(|bound| !bound.to_token_stream().to_string().starts_with('?'))
}

/// Puts other tokens in place of a type's parameters.
struct Substitution {
    /// Each parameter's name, whether it is a lifetime, and what replaces the name.
    parameters: Vec<(Ident, bool, TokenStream)>,
    /// What replaces `Self`.
    this: TokenStream,
}

impl Substitution {
    fn new(input: &Input, replacement: impl Fn(&GenericParam, usize) -> TokenStream) -> Self {
        let entry = |(at, parameter): (usize, &GenericParam)| {
            let name = match parameter {
                GenericParam::Lifetime(parameter) => &parameter.lifetime.ident,
                GenericParam::Type(syn::TypeParam { ident, .. })
                | GenericParam::Const(syn::ConstParam { ident, .. }) => ident,
            };
            (name.clone(), matches!(parameter, GenericParam::Lifetime(_)), replacement(parameter, at))
        };
        Self { parameters: input.generics.params.iter().enumerate().map(entry).collect(), this: code!(Self) }
    }

    fn apply(&self, tokens: TokenStream) -> TokenStream {
        let mut before = String::new();
        let replace = |token: TokenTree| {
            let (is_lifetime, is_member) = (before.ends_with('\''), before.ends_with("::"));
            before.push(if let TokenTree::Punct(punct) = &token { punct.as_char() } else { ' ' });
            match token {
                TokenTree::Ident(name) if name == "Self" => self.this.clone(),
                TokenTree::Ident(name) if !is_member => {
                    let parameter = self.parameters.iter().find(|it| it.0 == name && it.1 == is_lifetime);
                    parameter.map_or_else(|| name.to_token_stream(), |(.., replacement)| replacement.clone())
                }
                TokenTree::Group(group) => {
                    Group::new(group.delimiter(), self.apply(group.stream())).into_token_stream()
                }
                other => other.into(),
            }
        };
        tokens.into_iter().map(replace).collect()
    }
}
