//! The Rust signature of a relation.
//!
//! The function is never generic, so it is compiled once and has one `TypeId`: its parameters have `Any` for each type
//! parameter. The type of the first one also names a hidden type, whose `Signature` impl tells a call what it is to check.
//! For `fn pusho<T>(x: T, l: Vec<T>)` that says, in outline:
//!
//! ```text
//! impl<Found0, Found1, X0, X1> Signature<(Found0, Found1)> for __pusho
//! where Found0: Meets<Any, Both = X0>, Found1: Meets<Vec<Any>, Both = Vec<X1>>,
//! { type Kinds = (X0::Or<X1>, Vec<X0::Or<X1>>); }
//! ```

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};

use crate::syntax::ast::{Binding, Relation, spelling};
use crate::syntax::{Cursor, all_tokens, as_group, split};
use crate::tokens::{code, grouped, local};

/// The types whose terms are those of their argument, lists of their first, or lists of pairs of their first two.
const POINTERS: [&str; 3] = ["Box", "Rc", "Arc"];
const LISTS: [&str; 4] = ["Vec", "VecDeque", "BTreeSet", "HashSet"];
const MAPS: [&str; 2] = ["BTreeMap", "HashMap"];

/// What stands between the brackets of each parameter's `Term`, and the items that this needs beside the function.
pub fn signature(krate: &TokenStream, relation: &Relation) -> (Vec<Option<TokenStream>>, TokenStream) {
    let names: &[Ident] = &relation.type_parameters;
    let any: TokenStream = code!(#krate::Any);
    let erased = |parameter: &Binding| {
        let ty: TokenStream = substituted(written_type(parameter, &any)?, names, &mut |_| any.clone());
        Some(if parameter.relation.is_some() { code!(#krate::__private::Relation<#ty>) } else { ty })
    };
    let mut types: Vec<Option<TokenStream>> = relation.parameters.iter().map(erased).collect();
    let Some(first) = types.first_mut().filter(|_| !names.is_empty()) else { return (types, TokenStream::new()) };
    let marker: Ident = format_ident!("__{}", spelling(&relation.name));
    let ty: &TokenStream = first.as_ref().unwrap_or(&any);
    *first = Some(code!(#krate::__private::Generic<#ty, #marker>));

    let (conditions, visibility, implementation) =
        (relation.conditions(), &relation.visibility, implementation(relation, &marker));
    let items: TokenStream = code! {
        #conditions #[doc(hidden)] #[allow(non_camel_case_types)] #visibility enum #marker {}
        #conditions const _: () = { use #krate::__private as __k; #implementation };
    };
    (types, items)
}

/// The type of a parameter or, for a relation, the tuple of its own parameters' types, which is its kind.
fn written_type(parameter: &Binding, any: &TokenStream) -> Option<TokenStream> {
    let Some(types) = &parameter.relation else { return parameter.ty.clone() };
    let types = types.iter().map(|ty| ty.as_ref().unwrap_or(any));
    Some(code!((#(#types,)*)))
}

fn implementation(relation: &Relation, marker: &Ident) -> TokenStream {
    let names: &[Ident] = &relation.type_parameters;
    let types: Vec<TokenStream> =
        relation.parameters.iter().map(|it| written_type(it, &code!(__k::Any)).unwrap_or_default()).collect();
    let [erased, found] = ["Erased", "Found"].map(|stem| Vec::from_iter((0..types.len()).map(|at| local(stem, at))));

    // Each part gets a name, and those where a type parameter stands are noted.
    let mut parts: Vec<(Ident, Option<usize>)> = Vec::new();
    let mut name_part = |parameter: Option<usize>| {
        let name: Ident = local("Part", parts.len());
        parts.push((name.clone(), parameter));
        name.into_token_stream()
    };
    let given: Vec<TokenStream> = types.iter().map(|ty| shape(ty.clone(), names, &mut name_part)).collect();

    let settled = |parameter: usize| {
        let places = parts.iter().rev().filter(|(_, own)| *own == Some(parameter));
        places.fold(code!(__k::Any), |later, (part, _)| code!(<<#part as __k::ToTerm>::Kind as __k::Kind>::Or<#later>))
    };
    let mut in_order = parts.iter();
    let mut fill = |parameter: Option<usize>| {
        let part: Option<&Ident> = in_order.next().map(|(part, _)| part);
        parameter.map_or_else(|| part.to_token_stream(), settled)
    };
    let wanted: Vec<TokenStream> = types.iter().map(|ty| shape(ty.clone(), names, &mut fill)).collect();
    let parts = parts.iter().map(|(part, _)| part);
    code! {
        #[allow(non_camel_case_types)]
        impl<#(#erased, #found,)* #(#parts: __k::ToTerm,)*> __k::Signature<(#(__k::Of<#erased>,)*), (#(__k::Of<#found>,)*)>
        for #marker where #(#found: __k::Meets<#erased, Both = #given>,)*
        {
            type Kinds = (#(__k::Of<#wanted>,)*);
        }
    }
}

/// The kind of `ty`, with what `part` gives for each type parameter, by its position, and for each part that has none.
fn shape(ty: TokenStream, names: &[Ident], part: &mut dyn FnMut(Option<usize>) -> TokenStream) -> TokenStream {
    if !all_tokens(&ty).any(|token| matches!(token, TokenTree::Ident(name) if names.contains(&name))) {
        return part(None);
    }
    let mut input: Cursor = Cursor::inside(&as_group(ty));
    input.open_invisible();
    let ty: TokenStream = input.rest();
    input.position = 0;
    if input.eat("&") {
        input.position += if input.at("'") { 2 } else { 0 };
        return shape(input.rest(), names, part);
    }
    let (head, arguments): (String, Vec<TokenStream>) = match input.any_group() {
        Some(group) if group.delimiter() == Delimiter::Bracket => ("Vec".to_owned(), split(&group, ";")),
        Some(group) => (if is_tuple(&group) { "()" } else { "Box" }.to_owned(), split(&group, ",")),
        None => applied(&mut input),
    };
    let mut shapes =
        |arguments: &[TokenStream]| Vec::from_iter(arguments.iter().map(|it| shape(it.clone(), names, part)));
    match (head.as_str(), &arguments[..]) {
        ("()", all) => {
            let fields: Vec<TokenStream> = shapes(all);
            code!((#(#fields,)*))
        }
        ("Option" | "Result", all) if !all.is_empty() => {
            let path = ty.into_iter().take_while(|token| token.to_string() != "<");
            let inner: Vec<TokenStream> = shapes(all);
            code!(#(#path)*<#(#inner),*>)
        }
        (head, [content]) if POINTERS.contains(&head) => shapes(std::slice::from_ref(content)).remove(0),
        (head, [item, ..]) if LISTS.contains(&head) => {
            let item: TokenStream = shapes(std::slice::from_ref(item)).remove(0);
            code!(::std::vec::Vec<#item>)
        }
        (head, [_, _, ..]) if MAPS.contains(&head) => {
            let pair: Vec<TokenStream> = shapes(&arguments[..2]);
            code!(::std::vec::Vec<(#(#pair),*)>)
        }
        // An impl cannot leave a lifetime out.
        _ if all_tokens(&ty).any(|token| matches!(token, TokenTree::Punct(it) if "&'".contains(it.as_char()))) => {
            part(None)
        }
        // A derived type is its own kind.
        _ => substituted(ty, names, &mut |at| part(Some(at))),
    }
}

fn is_tuple(parentheses: &Group) -> bool {
    let mut input: Cursor = Cursor::inside(parentheses);
    input.skip_balanced(|input| input.at(","));
    !input.is_empty()
}

/// The last name of a path, and the arguments after it.
fn applied(input: &mut Cursor) -> (String, Vec<TokenStream>) {
    let mut head: String = String::new();
    while !input.eat("<")
        && let Some(token) = input.advance()
    {
        head = token.to_string();
    }
    let start: usize = input.position;
    input.skip_balanced(|input| input.at(">"));
    (head, split(&as_group(input.since(start)), ","))
}

/// `ty`, with what `replace` gives for each of `names`, by its position.
fn substituted(ty: TokenStream, names: &[Ident], replace: &mut dyn FnMut(usize) -> TokenStream) -> TokenStream {
    let mut is_in_path: bool = false;
    let substitute = |token: TokenTree| {
        let was_in_path =
            std::mem::replace(&mut is_in_path, matches!(&token, TokenTree::Punct(it) if it.as_char() == ':'));
        match &token {
            TokenTree::Ident(name) if !was_in_path => {
                names.iter().position(|own| own == name).map_or_else(|| token.to_token_stream(), &mut *replace)
            }
            TokenTree::Group(group) => {
                grouped(group.delimiter(), group.span(), substituted(group.stream(), names, replace))
                    .into_token_stream()
            }
            _ => token.into(),
        }
    };
    ty.into_iter().map(substitute).collect()
}
