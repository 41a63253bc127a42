//! A goal, with its place in the source and the values that it saw.

use std::fmt;

use super::print::{Printer, WIDTH};
use super::view::Viewer;
use crate::fd::IntVar;
use crate::interpret::Env;
use crate::machine::{Heap, Word, tag};
use crate::search::Search;
use crate::search::outline::{Form, Plan, Source};
use crate::term::{Site, Term};

/// A goal as it was written, with the values that it saw.
///
/// It prints with the values in place, as in `lefto(:third, _)`. A variable that stands only once prints as `_`. A part of a
/// grammar's rule prints with the tokens that were left, as in `digit(_) on ['x']`.
#[derive(Clone, Debug)]
pub struct Instance {
    pub(super) place: Place,
    pub(super) shape: Shape,
    pub(super) values: Vec<Term>,
}

/// A piece of the user's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) text: &'static str,
    pub(super) file: &'static str,
    pub(super) line: u32,
    /// As [`Source::takes_tokens`].
    pub(super) takes_tokens: bool,
}

/// What the values of an instance are.
#[derive(Clone, Debug)]
pub(super) enum Shape {
    /// The arguments of a call of this name.
    Call(&'static str),
    /// The two sides of this operator.
    Comparison(&'static str),
    /// An argument, and the pattern that a clause has for it.
    Clause,
    /// The values of these variables.
    Variables(Vec<Variable>),
}

/// A variable that a goal names.
#[derive(Clone, Copy, Debug)]
pub(super) struct Variable {
    pub(super) name: &'static str,
    /// If it is an integer that is still unbound, the least and the greatest value that it has left, where it has such.
    pub(super) bounds: [Option<i64>; 2],
}

impl Variable {
    fn new(heap: &Heap, name: &'static str, value: Word) -> Self {
        let ends = IntVar::find(heap, value).map(|integer| integer.bounds(heap)).map(|all| [all.low, all.high]);
        Self { name, bounds: ends.map_or([None; 2], |ends| ends.map(|end| end.try_into().ok())) }
    }
}

impl Instance {
    /// The text of the goal, on one line; for a clause, its patterns. A long text ends in `…`.
    pub fn source(&self) -> &str {
        self.place.text
    }

    /// The file that holds the goal.
    pub fn file(&self) -> &str {
        self.place.file
    }

    /// The line where the goal starts.
    pub fn line(&self) -> u32 {
        self.place.line
    }

    /// For a call, the name of the relation or function that it calls.
    pub fn relation(&self) -> Option<&str> {
        if let Shape::Call(name) = self.shape { Some(name) } else { None }
    }

    /// The arguments of a call, or the sides of `==` or `!=`. For a clause, the argument and the pattern that do not
    /// match. For another goal, the variables that it names.
    ///
    /// Of a large term only the first 200 or so parts are kept, and `…` stands for the others.
    pub fn values(&self) -> &[Term] {
        &self.values
    }

    /// For a part of a rule that takes tokens: the arguments that are written, and the tokens that were left.
    pub(super) fn in_rule(&self) -> Option<(&[Term], &Term)> {
        match (&self.shape, &self.values[..]) {
            _ if !self.place.takes_tokens => None,
            // A call that a table has kept stands in the place of the table's.
            (Shape::Call(name), [written @ .., tokens, _]) if self.place.text.contains(name) => Some((written, tokens)),
            (Shape::Comparison(_), [tokens, _]) => Some((&[], tokens)),
            _ => None,
        }
    }

    /// The goal of `source`, as it stands in `env`.
    pub(super) fn of(search: &mut Search, viewer: &mut Viewer, source: &'static Source, env: Env) -> Self {
        let (shape, words) = parts(search, source, env);
        Self::new(&search.machine, viewer, source.into(), shape, &words)
    }

    pub(super) fn new(heap: &Heap, viewer: &mut Viewer, place: Place, shape: Shape, words: &[Word]) -> Self {
        Self { place, shape, values: words.iter().map(|&word| viewer.view(heap, word)).collect() }
    }

    /// The query as a whole.
    pub(super) fn of_query(site: &Site) -> Self {
        Self::bare(Place { text: "run!(..)", file: site.file, line: site.line, takes_tokens: false })
    }

    pub(super) fn bare(place: Place) -> Self {
        Self { place, shape: Shape::Variables(Vec::new()), values: Vec::new() }
    }
}

/// The terms that are worth showing of the goal of `source`.
pub(super) fn parts(search: &mut Search, source: &'static Source, env: Env) -> (Shape, Vec<Word>) {
    // The goals before the last only evaluate Rust expressions for it.
    let main = if let Plan::All([.., last], _) = &source.plan { last } else { &source.plan };
    match (&source.form, main) {
        (Form::Call(name), Plan::Call(_, args)) => (Shape::Call(name), env.build_all(search, args)),
        (Form::Comparison, Plan::Unify(left, right) | Plan::Differ(left, right)) => {
            let operator = if matches!(main, Plan::Unify(..)) { "==" } else { "!=" };
            (Shape::Comparison(operator), vec![env.build(search, left), env.build(search, right)])
        }
        (Form::Not(named) | Form::FindAll(named) | Form::Other(named), _) => {
            let values = named.iter().map(|&(name, local)| (name, env.get(&search.machine, local)));
            // A goal also captures the functions that it calls.
            let terms = values.filter(|(_, word)| word.tag() != tag::OBJECT);
            let (variables, words) =
                terms.map(|(name, word)| (Variable::new(&search.machine, name, word), word)).unzip();
            (Shape::Variables(variables), words)
        }
        (Form::Clause(..), _) => (Shape::Clause, Vec::new()),
        _ => (Shape::Variables(Vec::new()), Vec::new()),
    }
}

impl From<&'static Source> for Place {
    fn from(source: &'static Source) -> Self {
        Self { text: source.text, file: source.file, line: source.line, takes_tokens: source.takes_tokens }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Printer::default().goal(self, WIDTH))
    }
}
