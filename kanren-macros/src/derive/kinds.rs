//! How a derived type takes part in static type checks.
//!
//! The kind of `Tree<T>` is `Tree<T::Kind>`. That type may not exist if `T` has bounds, so a type with bounds,
//! lifetimes or constant parameters has the kind `Any` instead, and is not checked.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::GenericParam;

use super::input::Input;
use crate::tokens::code;

fn type_parameters(input: &Input) -> Vec<&Ident> {
    input.generics.type_params().map(|parameter| &parameter.ident).collect()
}

fn is_checked(input: &Input) -> bool {
    let is_plain =
        |parameter: &GenericParam| matches!(parameter, GenericParam::Type(parameter) if parameter.bounds.is_empty());
    input.generics.params.iter().all(is_plain) && input.generics.where_clause.is_none()
}

pub fn kind(input: &Input) -> TokenStream {
    let (name, parameters) = (&input.name, type_parameters(input));
    if is_checked(input) { code!(#name<#(<#parameters as __k::ToTerm>::Kind),*>) } else { code!(__k::Any) }
}

pub fn expand(input: &Input) -> TokenStream {
    if !is_checked(input) {
        return unchecked(input);
    }
    let (name, own) = (&input.name, type_parameters(input));
    let other: Vec<Ident> = (0..own.len()).map(|at| format_ident!("__Other{at}")).collect();
    let any = own.iter().map(|_| code!(__k::Any));
    code! {
        impl<#(#own: __k::Kind),*> __k::Kind for #name<#(#own),*> {}

        #[diagnostic::do_not_recommend]
        impl<#(#own),*> __k::Meets<__k::Any> for #name<#(#own),*> {
            type Both = Self;
        }

        #[diagnostic::do_not_recommend]
        impl<#(#own: __k::Meets<#other>, #other),*> __k::Meets<#name<#(#other),*>> for #name<#(#own),*> {
            type Both = #name<#(<#own as __k::Meets<#other>>::Both),*>;
        }

        impl __k::Canonical for #name<#(#any),*> {
            type Settled = __k::Open<Self>;
        }
    }
}

/// Lets a constructor go without type arguments, if `Any` meets the type's bounds.
fn unchecked(input: &Input) -> TokenStream {
    let (name, parameters) = (&input.name, type_parameters(input));
    let arguments = input.generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(_) => code!('static),
        GenericParam::Const(parameter) if parameter.ty.to_token_stream().to_string() == "bool" => code!(false),
        GenericParam::Const(_) => code!({ 0 as _ }),
        GenericParam::Type(_) => code!(__k::Any),
    });
    let declared = input.generics.type_params().flat_map(|parameter| {
        let (name, bounds) = (&parameter.ident, parameter.bounds.iter());
        bounds.map(move |bound| code!(#name: #bound))
    });
    let predicates =
        input.generics.where_clause.iter().flat_map(|clause| &clause.predicates).map(ToTokens::to_token_stream);
    // Under a `for<..>`, a bound that does not hold disables the impl and is not an error.
    let can_be_restated = |bound: &TokenStream| !["'", "?"].iter().any(|mark| bound.to_string().contains(mark));
    let bounds = declared.chain(predicates).filter(can_be_restated).map(|bound| with_any(bound, &parameters));
    code! {
        impl __k::Canonical for #name<#(#arguments),*> where #(for<'__any> #bounds),* {
            type Settled = __k::Given<Self>;
        }
    }
}

fn with_any(tokens: TokenStream, parameters: &[&Ident]) -> TokenStream {
    let replace = |token: TokenTree| match token {
        TokenTree::Ident(name) if parameters.contains(&&name) => code!(__k::Any),
        TokenTree::Group(group) => {
            proc_macro2::Group::new(group.delimiter(), with_any(group.stream(), parameters)).into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_iter().map(replace).collect()
}
