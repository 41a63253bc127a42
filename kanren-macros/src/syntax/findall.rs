//! The arguments of `findall!`.

use proc_macro2::{Ident, TokenTree};

use super::ast::{Findings, GoalKind, Summary, Term};
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

const USAGE: &str = "findall!(list, |x| goal)";
const SUMMARIES: [(&str, Summary); 5] = [
    ("count", Summary::Count),
    ("sum", Summary::Sum),
    ("min", Summary::Min),
    ("max", Summary::Max),
    ("set", Summary::Set),
];

impl Parser<'_> {
    pub(super) fn find_all(&mut self, input: &mut Cursor) -> Parsed<GoalKind> {
        let expected: String = format!("expected a term and then `,`, as in `{USAGE}`");
        if input.at("|") {
            return mistake(input.span(), expected);
        }
        let (summary, result) = self.summary(input)?;
        let key: Option<Term> = if input.eat_word("by") { Some(self.term(input)?) } else { None };
        input.expect(",", &expected)?;
        if key.is_some() && input.at_ident() && input.at_ahead(1, ",") {
            return mistake(input.span(), "a key of several parts is a tuple, as in `by (shop, item)`");
        }
        let variables = self.between_bars(input, USAGE)?;
        Ok(GoalKind::FindAll(Findings { summary, result, key }, variables, self.last_goal(input)?))
    }

    fn summary(&mut self, input: &mut Cursor) -> Parsed<(Summary, Term)> {
        // A `macro_rules!` fragment may hold the whole summary, or its name.
        input.open_invisible_if(|inside| inside.at_call(0) && SUMMARIES.iter().any(|(name, _)| inside.at_word(name)));
        let name: Ident = match input.peek() {
            Some(TokenTree::Ident(name)) if input.at_call(0) && name.to_string().starts_with(char::is_lowercase) => {
                name.clone()
            }
            _ => return Ok((Summary::List, self.term(input)?)),
        };
        let Some(&(_, summary)) = SUMMARIES.iter().find(|(known, _)| name == known) else {
            let remedy: String = format!("for a Rust function's value write `{{ {name}(..) }}`");
            let message =
                format!("`{name}` is no summary; those are `count`, `sum`, `min`, `max` and `set`, and {remedy}");
            return mistake(name.span(), message);
        };
        input.advance();
        let arguments = input.any_group().expect("it is a call");
        let (mut terms, is_clean) = self.terms(&arguments, Self::term)?;
        if is_clean && terms.len() != 1 {
            let message =
                format!("`{name}` takes one term, for its result, as in `findall!({name}(result), |x| goal)`");
            return mistake(arguments.span(), message);
        }
        Ok((summary, terms.pop().unwrap_or(Term::Blank)))
    }
}
