//! Runs the passes that each macro needs.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};

use crate::diagnostic::Diagnostics;
use crate::lower::Lowering;
use crate::syntax::ast::Goal;
use crate::syntax::{Parser, as_group};
use crate::tokens::code;
use crate::{emit, facts};

/// What the macro `name` of the engine's crate passes on: `$crate name arguments...`.
pub struct Invocation {
    pub krate: TokenStream,
    pub name: Ident,
    pub arguments: Group,
}

impl Invocation {
    pub fn parse(input: TokenStream) -> Option<Self> {
        let mut tokens = input.into_iter();
        let (krate, TokenTree::Ident(name)) = (tokens.next()?.into(), tokens.next()?) else { return None };
        Some(Self { krate, name, arguments: as_group(tokens.collect()) })
    }

    /// Whether it gives items, and not an expression.
    pub fn defines_relations(&self) -> bool {
        ["defrel", "defne", "defna", "defnu", "grammar", "db_rel"].iter().any(|name| self.name == name)
    }

    /// The items or the expression, unless mistakes have left none.
    pub fn compile(&self, diagnostics: &mut Diagnostics) -> Option<TokenStream> {
        let Self { krate, name, arguments } = self;
        match name.to_string().as_str() {
            "db_rel" => Some(facts::relations(krate, arguments, diagnostics)),
            name if self.defines_relations() => Some(relations(krate, arguments, name, diagnostics)),
            "db" => facts::database(arguments, diagnostics),
            "fact" => facts::fact(arguments, true, diagnostics).map(|built| code!(__k::infallible(#built))),
            "try_fact" => facts::fact(arguments, false, diagnostics),
            "run" => query(arguments, diagnostics),
            "term" => term(arguments, diagnostics).map(|built| code!(__k::infallible(#built))),
            "try_term" => term(arguments, diagnostics),
            _ => goal(name, arguments, diagnostics),
        }
    }
}

/// The expansion for the compiler.
pub fn expand(input: TokenStream) -> TokenStream {
    let Some(invocation) = Invocation::parse(input) else {
        return code!(::core::compile_error!("use the macros of `kanren_core`, not this one"););
    };
    let mut diagnostics = Diagnostics::default();
    let compiled: Option<TokenStream> = invocation.compile(&mut diagnostics);
    if invocation.defines_relations() {
        let errors = diagnostics.into_item();
        return code!(#errors #compiled);
    }
    // A lone error has any type, so it draws no others.
    let (krate, errors) = (invocation.krate, diagnostics.into_errors());
    match compiled {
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
