//! What `db_rel!`, `db!`, `fact!` and `try_fact!` expand to.

use proc_macro2::{Group, TokenStream};

use crate::diagnostic::Diagnostics;
use crate::emit::owned_terms;
use crate::lower::{Lowering, kind_of_type};
use crate::syntax::Parser;
use crate::syntax::ast::spelling;
use crate::syntax::facts::{Fact, FactRelation};
use crate::tokens::{code, hidden, site};

/// A Rust function for each relation. `krate` is the path of the engine's crate.
pub fn relations(krate: &TokenStream, arguments: &Group, diagnostics: &mut Diagnostics) -> TokenStream {
    let parsed = Parser::new(diagnostics).inside(arguments, |parser, input| Ok(parser.fact_relations(input)));
    diagnostics.recover(parsed).unwrap_or_default().iter().map(|declared| relation(krate, declared)).collect()
}

/// The function for one fact relation. Its goal looks the facts up, and its columns' types check those that are added.
fn relation(krate: &TokenStream, FactRelation { attributes, visibility, name, columns }: &FactRelation) -> TokenStream {
    let names: Vec<_> = columns.iter().map(|column| &column.name).collect();
    let types: Vec<_> = columns.iter().map(|column| &column.ty).collect();
    // Asking for a type's kind has the compiler check that it is the type of a term.
    let kinds = columns.iter().filter_map(|column| column.ty.as_ref().map(kind_of_type));
    let site = site(&spelling(name), name.span(), &names.iter().copied().map(spelling).collect::<Vec<_>>());
    let parameters: Vec<_> = names.iter().map(|&name| hidden(name)).collect();
    let fits = types.iter().map(|ty| match ty {
        Some(ty) => code!(::core::option::Option::Some(|__term| __k::column::<#ty>().fit(__term))),
        None => code!(::core::option::Option::None),
    });
    // A wide table is no fault.
    let wide = (columns.len() > 7).then(|| code!(#[allow(clippy::too_many_arguments)]));
    code! {@name.span()=>
        #wide
        #attributes
        #visibility fn #name(#(#parameters: #krate::Term<#types>),*) -> #krate::Goal {
            use #krate::__private as __k;
            static __BODY: __k::Body = __k::Body::facts(
                #site, &[#(#fits),*], __k::type_getter(&#name), |__search| __k::call_facts(__search, &__BODY)
            );
            #(#kinds;)*
            __BODY.goal([#(__k::Capture::term(#parameters)),*])
        }
    }
}

/// An expression of type `Db`.
pub fn database(arguments: &Group, diagnostics: &mut Diagnostics) -> Option<TokenStream> {
    let mut parser: Parser<'_> = Parser::new(diagnostics);
    parser.wants_ground = true;
    let parsed = parser.inside(arguments, |parser, input| Ok(parser.facts(input)));
    let facts = diagnostics.recover(parsed)?;
    let facts = facts.iter().map(|fact| built(fact, diagnostics));
    Some(code!(<__k::Db as ::core::iter::FromIterator<_>>::from_iter([#(__k::infallible(#facts)),*])))
}

/// An expression of type `Result<Fact, Error>`. `panics` says that the macro panics on an error, as `fact!` does.
pub fn fact(arguments: &Group, panics: bool, diagnostics: &mut Diagnostics) -> Option<TokenStream> {
    let mut parser: Parser<'_> = Parser::new(diagnostics);
    parser.wants_ground = panics;
    let parsed = parser.inside(arguments, Parser::whole_fact);
    Some(built(&diagnostics.recover(parsed)??, diagnostics))
}

/// An expression of type `Result<Fact, Error>`.
fn built(fact: &Fact, diagnostics: &mut Diagnostics) -> TokenStream {
    let (terms, unit, call) = Lowering::new(diagnostics).fact(fact);
    let (setup, terms) = (&unit.setup, owned_terms(&terms, &unit));
    code!({ #setup ::core::result::Result::and_then(#terms, #call) })
}
