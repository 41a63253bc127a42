//! Programs as data: what the generator makes and the naive implementation runs.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// In a program, a position in the scope, outermost first. In a search, a logic variable.
    Var(usize),
    /// `_` outside a disequality: a new variable.
    Blank,
    /// `_` inside a disequality: matches anything.
    Wildcard,
    /// A constant, as it is both written and printed.
    Atom(&'static str),
    Node(Shape, Arc<[Term]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Cons,
    Tuple,
    Variant(&'static str),
}

pub const NIL: Term = Term::Atom("[]");

pub fn cons(head: Term, tail: Term) -> Term {
    Term::Node(Shape::Cons, [head, tail].into())
}

pub fn tuple(parts: impl IntoIterator<Item = Term>) -> Term {
    Term::Node(Shape::Tuple, parts.into_iter().collect())
}

impl Term {
    pub fn map_leaves(&self, change: &mut dyn FnMut(&Term) -> Term) -> Term {
        match self {
            Term::Node(shape, children) => Term::Node(*shape, children.iter().map(|c| c.map_leaves(change)).collect()),
            leaf => change(leaf),
        }
    }

    /// The term in the language's syntax, with `name` spelling its variables.
    pub fn show(&self, name: &mut dyn FnMut(usize) -> String) -> String {
        let mut joined = |parts: &[Term]| parts.iter().map(|part| part.show(name)).collect::<Vec<_>>().join(", ");
        match self {
            Term::Var(index) => name(*index),
            Term::Blank | Term::Wildcard => "_".to_owned(),
            Term::Atom(text) => (*text).to_owned(),
            Term::Node(Shape::Tuple, parts) => format!("({})", joined(parts)),
            Term::Node(Shape::Variant(variant), parts) => format!("{variant}({})", joined(parts)),
            Term::Node(Shape::Cons, _) => {
                let (mut items, mut rest) = (Vec::new(), self);
                while let Term::Node(Shape::Cons, pair) = rest {
                    items.push(pair[0].clone());
                    rest = &pair[1];
                }
                let items = joined(&items);
                match rest {
                    &NIL => format!("[{items}]"),
                    Term::Blank | Term::Wildcard => format!("[{items}, ..]"),
                    _ => format!("[{items}, ..{}]", rest.show(name)),
                }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Symbol,
    Number,
    String,
}

impl Kind {
    pub const ALL: [Kind; 3] = [Kind::Symbol, Kind::Number, Kind::String];

    pub fn relation(self) -> &'static str {
        match self {
            Kind::Symbol => "symbolo",
            Kind::Number => "numbero",
            Kind::String => "stringo",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constraint {
    Differ(Term, Term),
    Kind(Kind, Term),
    Absent(Term, Term),
}

#[derive(Clone, Debug)]
pub enum Goal {
    Succeed,
    Fail,
    Unify(Term, Term),
    Constrain(Constraint),
    All(Vec<Goal>),
    Any(Vec<Goal>),
    /// Adds this many variables to the scope.
    Fresh(usize, Box<Goal>),
    Match(Vec<Term>, Vec<Clause>),
    /// Each arm is a test, then any number of goals.
    Conda(Vec<Vec<Goal>>),
    Condu(Vec<Vec<Goal>>),
    Once(Box<Goal>),
    Call(usize, Vec<Term>),
    /// The goal inside `rust!`.
    Rust(Box<Goal>),
    /// `each!` over the integers from zero to below this one.
    Each(Term, usize),
}

#[derive(Clone, Debug)]
pub struct Clause {
    /// How many variables the patterns add to the scope.
    pub locals: usize,
    pub patterns: Vec<Term>,
    pub goal: Option<Goal>,
}

#[derive(Clone, Debug)]
pub struct Relation {
    pub arity: usize,
    /// Whether it is a plain Rust function rather than a `defrel!` or `defne!`.
    pub plain: bool,
    pub body: Goal,
}

/// The query's goal has this many variables in scope, and an answer is the tuple of them.
pub const QUERY_VARIABLES: usize = 3;

#[derive(Clone, Debug)]
pub struct Program {
    pub relations: Vec<Relation>,
    pub query: Goal,
}
