//! What each macro expands to, around its steps: the static `__BODY` that describes them to the engine, and the function or
//! expression that makes a `Goal` of it.

use proc_macro2::{Ident, Span, TokenStream};

use super::signature::signature;
use super::steps;
use crate::diagnostic::Diagnostics;
use crate::ir::{Lifted, Unit};
use crate::syntax::ast::{Query, Relation, spelling};
use crate::tokens::{code, hidden, number, site};

/// The Rust function for a relation. `krate` is the path of the engine's crate.
pub fn relation_item(
    krate: &TokenStream,
    relation: &Relation,
    unit: &Unit,
    diagnostics: &mut Diagnostics,
) -> TokenStream {
    let Relation { attributes, visibility, name, parameters, .. } = relation;
    let ((functions, entry), setup) = (items(unit, diagnostics), &unit.setup);
    // Hygiene hides the parameters from the Rust code in the body, which sees the logic variables instead.
    let mut names: Vec<Ident> = parameters.iter().map(|parameter| hidden(&parameter.name)).collect();
    for name in ["tokens", "rest"].into_iter().filter(|_| relation.is_rule) {
        // The signature is what users read in the docs.
        if !names.iter().any(|other| spelling(other) == name)
            && let Some(unwritten) = names.iter_mut().rfind(|other| **other == format!("__{name}"))
        {
            *unwritten = Ident::new(name, unwritten.span());
        }
    }
    let (types, beside) = signature(krate, relation);
    let site = site(&spelling(name), name.span(), &[]);
    // An error in a checked argument is the caller's, and not the library's.
    let blaming: Option<TokenStream> =
        (!relation.checked.is_empty() && !relation.is_rule).then(|| code!(.blaming_caller()));
    // Where it could suggest a type parameter, the compiler would report a misspelt type a second time.
    let no_generics: TokenStream = code!(<>);
    code! {@name.span()=>
        #beside
        #attributes
        #visibility fn #name #no_generics(#(#names: #krate::Term<#types>),*) -> #krate::Goal {
            use #krate::__private as __k;
            static __BODY: __k::Body = __k::Body::relation(#site, __k::type_getter(&#name), #entry)
                #blaming.with_ir(&__IR);
            #functions
            #setup
            __BODY.goal([#(__k::Capture::term(#names)),*])
        }
    }
}

/// The steps of `unit` and the bodies of its closures, and the name of its first step.
fn items(unit: &Unit, diagnostics: &mut Diagnostics) -> (TokenStream, Ident) {
    let (mut items, entry) = steps(unit, diagnostics);
    for Lifted { name, site, unit } in &unit.lifted {
        let ((functions, entry), setup) = (steps(unit, diagnostics), &unit.setup);
        items.extend(
            code!(static #name: __k::Body = { #functions #setup __k::Body::inline(#site, #entry).with_ir(&__IR) };),
        );
    }
    (items, entry)
}

/// An expression of type `Goal`.
pub fn goal_expression(unit: &Unit, span: Span, diagnostics: &mut Diagnostics) -> TokenStream {
    let ((functions, entry), setup, site) = (items(unit, diagnostics), &unit.setup, site("", span, &[]));
    let captures = unit.captures.iter().map(|(_, holder)| holder);
    code! {{
        static __BODY: __k::Body = __k::Body::inline(#site, #entry).with_ir(&__IR);
        #functions
        #setup
        __BODY.goal([#(#captures),*])
    }}
}

/// An expression of type `Query`.
pub fn query_expression(query: &Query, unit: &Unit, diagnostics: &mut Diagnostics) -> TokenStream {
    let names: Vec<String> = query.variables.iter().map(|variable| spelling(&variable.name)).collect();
    let span = query.variables.first().map_or(query.goal.span, |variable| variable.name.span());
    let (site, goal) = (site("", span, &names), goal_expression(unit, query.goal.span, diagnostics));
    let at_most = match &query.at_most {
        Some(count) => code!(::core::option::Option::Some(#count)),
        None => code!(::core::option::Option::None),
    };
    let is_typed: bool = query.variables.iter().any(|variable| variable.ty.is_some());
    // Such a query shows no constraints in its answers, so they must be known to have a solution.
    let needs_proof: bool = is_typed || names.iter().all(|name| name == "_");
    let read = if !is_typed {
        if needs_proof { code!(__k::Columns::proof) } else { code!(__k::Columns::answer) }
    } else {
        let columns = query.variables.iter().enumerate().map(|(at, variable)| {
            let (at, Some(ty)) = (number(at), &variable.ty) else { return code!(__columns.untyped(#at)) };
            code!(__columns.get(#at, |__term| <#ty as __k::Logic>::from_term(__term)))
        });
        // Clippy would show users a needless `Ok(..?)` around a single column.
        match query.variables.len() {
            1 => code!(|__columns| #(#columns)*),
            _ => code!(|__columns| ::core::result::Result::Ok((#(#columns?),*))),
        }
    };
    // A type without `Logic` is reported here, in the plainest words, and then not again.
    let types = query.variables.iter().filter_map(|variable| variable.ty.as_ref());
    code!({ #(let _ = <#types as __k::Logic>::from_term;)* __k::query(&#site, #at_most, #goal, #needs_proof, #read) })
}
