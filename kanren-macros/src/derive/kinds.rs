//! The trait impls that let a `#[derive(Logic)]` type take part in the static type checks of goals.
//!
//! Those checks compare *kinds*. A kind is the one Rust type that stands for all that convert to the same terms, and
//! two kinds *meet* if their terms may unify. A derived type is its own kind. `Tree<A>` meets `Tree<B>` when the kinds
//! of `A` and `B` meet, whatever their lifetimes and constants.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident};
use syn::{ConstParam, GenericParam, TraitBound, TypeParamBound, WherePredicate};

use super::fields::Direction;
use super::input::Input;
use super::substitution::Substitution;
use crate::tokens::code;

pub fn expand(input: &Input) -> TokenStream {
    let kind = input.converting_header(&code!(__k::Kind), Direction::ToTerm);
    let meets_any = input.header(&code!(__k::Meets<__k::Any>));
    let (meets_its_like, canonical) = (meets_its_like(input), canonical(input));
    let marker = |implemented: TokenStream| {
        let header: TokenStream = input.header(&implemented);
        code!(#header {})
    };
    // `Concrete` marks a type without arguments, and `Ordinal` one whose values `fd!` can take as integers.
    let concrete = input.generics.params.is_empty().then(|| marker(code!(__k::parts::Concrete)));
    let ordinal = input.cases.iter().all(|case| case.fields.is_empty()).then(|| marker(code!(__k::fd::Ordinal)));
    code! {
        #concrete
        #ordinal
        #kind { type Or<__Other: __k::Kind> = Self; }
        #meets_any { type Both = Self; }
        #meets_its_like
        #canonical
    }
}

/// The impl of `Meets` between two instances of the type. The second has its parameters renamed.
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
    // With `::`, it is right in a constant expression as well as in a type.
    let turbofish = renaming.apply(arguments.as_turbofish().to_token_stream());
    renaming.this = code!(#name #turbofish);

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
        GenericParam::Const(ConstParam { ident, ty, .. }) => code!(const #ident: #ty,),
    }
}

/// The impl of `Canonical`, for the instance of the type that has a stand-in for each parameter. It lets a goal write
/// `Tree::Leaf` without type arguments, if the stand-ins satisfy the type's bounds.
fn canonical(input: &Input) -> TokenStream {
    let predicates = input.predicates();
    // A constant stands in by name, since only a name fits wherever the parameter does.
    let zero = |parameter: &ConstParam| format_ident!("__ZERO_{}", parameter.ident, span = Span::mixed_site());
    let zeros = input.generics.const_params().map(|parameter| {
        let (name, ty) = (zero(parameter), &parameter.ty);
        let value = if ty.to_token_stream().to_string() == "bool" { code!(false) } else { code!(0_u8 as #ty) };
        code!(const #name: #ty = #value;)
    });
    let stand_in = |parameter: &GenericParam, _| match parameter {
        GenericParam::Lifetime(_) => code!(static),
        GenericParam::Const(parameter) => zero(parameter).into_token_stream(),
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
    code!(#(#zeros)* #[automatically_derived] impl __k::Canonical for #name #arguments where #(#bounds)* {})
}

fn required_trait(bound: &TypeParamBound) -> Option<&TraitBound> {
    let TypeParamBound::Trait(bound) = bound else { return None };
    Some(bound).filter(|bound| !bound.to_token_stream().to_string().starts_with('?'))
}
