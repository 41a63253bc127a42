//! The declarations of `db_rel!`, and facts.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};

use super::ast::{Binding, GoalKind, Path, Term};
use super::binder::placeholders;
use super::embedded::{attributes, is_name, visibility};
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

pub struct FactRelation {
    pub attributes: TokenStream,
    pub visibility: TokenStream,
    pub name: Ident,
    pub columns: Vec<Binding>,
}

pub struct Fact {
    pub relation: Path,
    pub terms: Vec<Term>,
    pub parentheses: Span,
}

impl Parser<'_> {
    pub fn fact_relations(&mut self, input: &mut Cursor) -> Vec<FactRelation> {
        let mut relations = Vec::new();
        while !input.is_empty() {
            let relation = self.fact_relation(input);
            if relation.is_ok() && !input.is_empty() && !input.at_any(&[",", ";"]) {
                let message = match input.at_group(Delimiter::Brace) {
                    true => "a fact relation has no body; its facts go in a `Db`, and rules go in `defrel!`",
                    false => "expected `,` or `;` between relations",
                };
                self.diagnostics.error(input.span(), message);
            }
            relations.extend(self.diagnostics.recover(relation));
            while !input.eat(",") && !input.eat(";") && input.advance().is_some() {}
        }
        relations
    }

    /// Facts with commas between them.
    pub fn facts(&mut self, input: &mut Cursor) -> Vec<Fact> {
        let mut facts: Vec<Fact> = Vec::new();
        self.separated(input, ",", &|_| "expected `,` between facts".to_owned(), &mut |parser, input| {
            parser.fact(input).map(|fact| facts.extend(fact))
        });
        facts
    }

    /// One fact, and nothing after it.
    pub fn whole_fact(&mut self, input: &mut Cursor) -> Parsed<Option<Fact>> {
        let fact = self.fact(input)?;
        input.finish("expected one fact; `db!` takes several")?;
        Ok(fact)
    }

    /// `None` after a mistake in its terms, which has been noted.
    fn fact(&mut self, input: &mut Cursor) -> Parsed<Option<Fact>> {
        let (span, before) = (input.span(), self.diagnostics.error_count());
        match self.goal(input).map(|goal| goal.kind) {
            Ok(GoalKind::Call { callee, args, parentheses, .. }) => {
                Ok(Some(Fact { relation: callee, terms: args, parentheses }))
            }
            _ if self.diagnostics.error_count() > before => Ok(None),
            _ => mistake(span, "expected a fact: a relation from `db_rel!` and its terms, as in `edge(1, 2)`"),
        }
    }

    fn fact_relation(&mut self, input: &mut Cursor) -> Parsed<FactRelation> {
        let (attributes, visibility) = (attributes(input)?, visibility(input)?);
        if input.at_word("fn") {
            let message = "a fact relation is declared without `fn`, as in `db_rel!(edge(from, to))`";
            self.diagnostics.error(input.span(), message);
            input.advance();
        }
        let span = input.span();
        let (Some(name), Some(group)) = (input.ident().filter(is_name), input.group(Delimiter::Parenthesis)) else {
            return mistake(span, "expected a fact relation and its columns, as in `db_rel!(edge(from, to))`");
        };
        let mut columns = self.parameters(&group).unwrap_or_else(|| placeholders(&group));
        self.refuse_relations(&mut columns);
        Ok(FactRelation { attributes, visibility, name, columns })
    }
}
