//! The condition of `#[waits(..)]`.

use proc_macro2::{Delimiter, Group, Span, TokenStream};

use super::ast::Condition;
use super::attributes::split_off;
use super::embedded::is_name;
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

const USAGE: &str = "as in `#[waits(x)]` or `#[waits(x || (y && z))]`";

impl Parser<'_> {
    /// The other attributes, and the condition of `#[waits]` if that was among them.
    pub fn split_off_waits(&mut self, attributes: TokenStream) -> (TokenStream, Option<Condition>) {
        let (others, mut found): (TokenStream, Vec<Cursor>) = split_off("waits", attributes);
        if let Some(second) = found.get(1) {
            self.diagnostics
                .error(second.last_span(), "a relation has one `#[waits]`; join the conditions with `&&` or `||`");
        }
        let condition: Option<Parsed<Condition>> = found.first_mut().map(|input| self.waits(input));
        (others, condition.and_then(|condition| self.diagnostics.recover(condition)))
    }

    /// What follows the word `waits`.
    fn waits(&mut self, input: &mut Cursor) -> Parsed<Condition> {
        let Some(group) = input.group(Delimiter::Parenthesis) else {
            return mistake(input.span(), format!("`#[waits]` names the parameters to wait for, {USAGE}"));
        };
        input.finish("expected nothing after the condition")?;
        self.condition(&group)
    }

    fn condition(&mut self, group: &Group) -> Parsed<Condition> {
        self.inside(group, |parser, input| {
            let mut alternatives: Vec<Condition> = Vec::new();
            while alternatives.is_empty() || input.eat("||") {
                let mut parts: Vec<Condition> = Vec::new();
                while parts.is_empty() || input.eat("&&") {
                    parts.push(parser.awaited(input)?);
                }
                alternatives.push(Condition::All(parts));
            }
            input.finish(&format!("expected `&&` or `||` between parameters, {USAGE}"))?;
            Ok(Condition::Any(alternatives))
        })
    }

    /// A parameter, or a condition in parentheses.
    fn awaited(&mut self, input: &mut Cursor) -> Parsed<Condition> {
        let span: Span = input.span();
        if let Some(group) = input.group(Delimiter::Parenthesis).or_else(|| input.group(Delimiter::None)) {
            return self.condition(&group);
        }
        match input.ident().filter(is_name) {
            Some(name) if !input.at_group(Delimiter::Parenthesis) => Ok(Condition::Bound(name)),
            Some(_) => mistake(span, "a relation waits only until parameters are bound; `when!` waits for ground ones"),
            None => mistake(span, format!("expected the name of a parameter, {USAGE}")),
        }
    }
}
