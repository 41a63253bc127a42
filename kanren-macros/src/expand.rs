//! Runs the passes that each macro needs.

use proc_macro2::{Group, Ident, Span, TokenStream};

use crate::diagnostic::Diagnostics;
use crate::lower::Lowering;
use crate::syntax::ast::Goal;
use crate::syntax::{Parser, as_group};
use crate::tokens::code;
use crate::{emit, facts};

/// Expands `$crate name tokens...`, which is what the macro `name` of the engine's crate passes on.
pub fn expand(input: TokenStream) -> TokenStream {
    let mut tokens = input.into_iter();
    let (Some(krate), Some(proc_macro2::TokenTree::Ident(name))) = (tokens.next(), tokens.next()) else {
        return code!(::core::compile_error!("use the macros of `kanren_core`, not this one"););
    };
    let (krate, arguments) = (TokenStream::from(krate), as_group(tokens.collect()));
    let mut diagnostics = Diagnostics::default();
    let expression = match name.to_string().as_str() {
        name @ ("defrel" | "defne" | "defna" | "defnu" | "grammar") => {
            let items = relations(&krate, &arguments, name, &mut diagnostics);
            let errors = diagnostics.into_item();
            return code!(#errors #items);
        }
        "db_rel" => {
            let items = facts::relations(&krate, &arguments, &mut diagnostics);
            let errors = diagnostics.into_item();
            return code!(#errors #items);
        }
        "db" => facts::database(&arguments, &mut diagnostics),
        "fact" => facts::fact(&arguments, true, &mut diagnostics).map(|built| code!(__k::infallible(#built))),
        "try_fact" => facts::fact(&arguments, false, &mut diagnostics),
        "run" => query(&arguments, &mut diagnostics),
        "term" => term(&arguments, &mut diagnostics).map(|built| code!(__k::infallible(#built))),
        "try_term" => term(&arguments, &mut diagnostics),
        _ => goal(&name, &arguments, &mut diagnostics),
    };
    // A lone error has any type, so it draws no others.
    let errors = diagnostics.into_errors();
    match expression {
        Some(expression) => code!({ use #krate::__private as __k; #errors #expression }),
        None => code!({ #errors }),
    }
}

fn relations(krate: &TokenStream, arguments: &Group, name: &str, diagnostics: &mut Diagnostics) -> TokenStream {
    let parsed = Parser::new(diagnostics).inside(arguments, |parser, input| {
        Ok(if name == "grammar" { parser.rules(input) } else { parser.relations(input, name) })
    });
    let relations = diagnostics.recover(parsed).unwrap_or_default();
    let item = |relation| {
        let unit = Lowering::new(diagnostics).relation(relation, &relations);
        emit::relation_item(krate, relation, &unit, diagnostics)
    };
    relations.iter().map(item).collect()
}

fn query(arguments: &Group, diagnostics: &mut Diagnostics) -> Option<TokenStream> {
    let parsed = Parser::new(diagnostics).inside(arguments, Parser::query);
    let query = diagnostics.recover(parsed)?;
    let unit = Lowering::new(diagnostics).unit(&query.variables, &query.goal);
    Some(emit::query_expression(&query, &unit, diagnostics))
}

fn goal(name: &Ident, arguments: &Group, diagnostics: &mut Diagnostics) -> Option<TokenStream> {
    let parsed = Parser::new(diagnostics).goal_macro(name, arguments);
    let span = arguments.stream().into_iter().next().map_or(Span::call_site(), |first| first.span());
    let goal = Goal { kind: diagnostics.recover(parsed)?, span, tokens: code!(#name! #arguments) };
    let unit = Lowering::new(diagnostics).unit(&[], &goal);
    Some(emit::goal_expression(&unit, span, diagnostics))
}

/// An expression of type `Result<Term, Error>`.
fn term(arguments: &Group, diagnostics: &mut Diagnostics) -> Option<TokenStream> {
    let parsed = Parser::new(diagnostics).inside(arguments, Parser::whole_term);
    let term = diagnostics.recover(parsed)?;
    let (terms, unit) = Lowering::new(diagnostics).terms(&[term]);
    let built = emit::term_expression(&terms, &unit);
    Some(code!(::core::result::Result::map(#built, |[__term]| __term)))
}
