//! A goal, with its location in the source and the values that it saw.

use std::fmt;

use crate::search::ir::Source;
use crate::term::{Site, Term};

/// A goal as it was written, with the values that it saw.
///
/// It prints with the values in place, as in `lefto(:third, _)`. A variable that stands only once prints as `_`. A part
/// of a grammar's rule prints with the tokens that were left, as in `digit(_) on ['x']`.
#[derive(Clone, Debug)]
pub struct Instance {
    pub(crate) location: Location,
    pub(crate) notation: Notation,
    pub(crate) values: Vec<Term>,
}

/// A piece of the user's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub(crate) text: &'static str,
    pub(crate) file: &'static str,
    pub(crate) line: u32,
    /// Whether the goal takes tokens in a rule of a grammar: see [`Source::takes_tokens`].
    pub(crate) takes_tokens: bool,
}

/// How the values of an instance are to be read.
#[derive(Clone, Debug)]
pub(crate) enum Notation {
    /// The arguments of a call of this name.
    Call(&'static str),
    /// The two sides of this operator.
    Comparison(&'static str),
    /// An argument, and the pattern that a clause has for it.
    Clause,
    /// The values of these variables.
    Variables(Vec<NamedVariable>),
}

/// A variable that a goal names.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NamedVariable {
    pub(crate) name: &'static str,
    /// The least and the greatest value of an unbound integer, where it has them.
    pub(crate) bounds: [Option<i64>; 2],
}

impl Instance {
    /// The text of the goal, on one line; for a clause, its patterns. A long text ends in `…`.
    pub fn source(&self) -> &str {
        self.location.text
    }

    /// The file that holds the goal.
    pub fn file(&self) -> &str {
        self.location.file
    }

    /// The line where the goal starts.
    pub fn line(&self) -> u32 {
        self.location.line
    }

    /// For a call, the name of the relation or function that it calls.
    pub fn relation(&self) -> Option<&str> {
        if let Notation::Call(name) = self.notation { Some(name) } else { None }
    }

    /// The arguments of a call, or the sides of `==` or `!=`. For a clause, the argument and the pattern that do not
    /// match. For another goal, the variables that it names.
    ///
    /// Of a large term only the first 200 or so parts are kept, and `…` stands for the others. It also stands for
    /// [data](crate::Query::show_data).
    pub fn values(&self) -> &[Term] {
        &self.values
    }

    /// For a goal that takes tokens in a rule of a grammar: the arguments that are written, and the tokens that were
    /// left. The last value, which is the tokens that the goal leaves, is dropped.
    pub(crate) fn in_rule(&self) -> Option<(&[Term], &Term)> {
        match (&self.notation, &self.values[..]) {
            _ if !self.location.takes_tokens => None,
            // A call with no source of its own has the location of its caller, and may take no tokens.
            (Notation::Call(name), [written @ .., tokens, _]) if self.location.text.contains(name) => {
                Some((written, tokens))
            }
            (Notation::Comparison(_), [tokens, _]) => Some((&[], tokens)),
            _ => None,
        }
    }

    /// The query as a whole.
    pub(crate) fn of_query(site: &Site) -> Self {
        Self::bare(Location { text: "run!(..)", file: site.file, line: site.line, takes_tokens: false })
    }

    /// A goal with no values to show.
    pub(crate) fn bare(location: Location) -> Self {
        Self { location, notation: Notation::Variables(Vec::new()), values: Vec::new() }
    }
}

impl Location {
    /// Whether the goal is a call of the macro `name`, by any path.
    pub(crate) fn is_macro(&self, name: &str) -> bool {
        self.text.split_once('!').is_some_and(|(path, _)| path.rsplit("::").next().map(str::trim) == Some(name))
    }
}

impl From<&'static Source> for Location {
    fn from(source: &'static Source) -> Self {
        Self { text: source.text, file: source.file, line: source.line, takes_tokens: source.takes_tokens }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
