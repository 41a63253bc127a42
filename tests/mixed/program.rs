//! Finite programs, as data. Every variable has a [`Range`], so a program is also a formula that brute force decides.
//!
//! The types derive `Logic` so that a formula can be an argument of a tabled relation.

use kanren_core::Logic;

#[derive(Clone, Debug)]
pub struct Program {
    /// The facts of `edge`, all ground and different.
    pub edges: Vec<(Expr, Expr)>,
    /// The ranges of the query's three variables.
    pub ranges: [Range; 3],
    /// All must hold. Each range has its `Formula::Ground` somewhere among them.
    pub goals: Vec<Formula>,
}

/// A term.
#[derive(Clone, Debug, Logic, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expr {
    /// A position in the scope.
    Var(usize),
    Blank,
    Int(i64),
    Symbol,
    Text,
    Nil,
    Leaf,
    Node(Shape, Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy, Debug, Logic, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Cons,
    Tuple,
    Fork,
}

pub fn node(shape: Shape, left: Expr, right: Expr) -> Expr {
    Expr::Node(shape, Box::new(left), Box::new(right))
}

/// The values of a variable, all different, and the goal that gives them.
#[derive(Clone, Debug, Logic)]
pub struct Range {
    pub values: Vec<Expr>,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, Logic, PartialEq)]
pub enum Source {
    Each,
    Member,
    Or,
    /// `fd!(x in values)`, which leaves the choice to labelling.
    Domain,
}

/// A goal. Those with `arguments` run their body in a new scope, which starts with these two terms.
#[derive(Clone, Debug, Logic)]
pub enum Formula {
    Ground(usize, Range),
    Unify(Expr, Expr),
    Test(Test, Vec<Expr>),
    Graph(Graph, Expr, Expr),
    All(Vec<Formula>),
    Any(Vec<Formula>),
    /// Adds a variable to the scope. The body grounds it.
    Fresh(Range, Box<Formula>),
    /// Adds each item to the scope in turn.
    Every(Vec<Expr>, Box<Formula>),
    Not {
        arguments: (Expr, Expr),
        body: Box<Formula>,
    },
    When {
        arguments: (Expr, Expr),
        body: Box<Formula>,
    },
    /// A call of the relation with this one of the conditions of `#[waits]`, which must not change what holds.
    Waits {
        condition: usize,
        arguments: (Expr, Expr),
        body: Box<Formula>,
    },
    Tabled {
        arguments: (Expr, Expr),
        body: Box<Formula>,
    },
    /// A closure that `caller` calls on the arguments. Its body's scope has a third term, which the closure holds.
    Closure {
        caller: Caller,
        arguments: (Expr, Expr),
        held: Expr,
        body: Box<Formula>,
    },
    /// `count` is how many values `findall!` finds for a third variable, which the body grounds.
    Count {
        arguments: (Expr, Expr),
        range: Range,
        body: Box<Formula>,
        count: Expr,
    },
    /// `best` is the least value, or the greatest if `is_max`, that `fd::minimize` or `fd::maximize` finds for a third
    /// variable in any branch of the body, which gives it a domain.
    Optimum {
        arguments: (Expr, Expr),
        range: Range,
        body: Box<Formula>,
        is_max: bool,
        best: Expr,
    },
    /// A `findall!` by a key, after the goal that gives that its `keys`. The body's scope is the key and an item, which the
    /// body grounds. `group` is a key that has items, and how many.
    Group {
        keys: Range,
        items: Range,
        body: Box<Formula>,
        group: (Expr, Expr),
    },
    /// `conda!`, or `condu!` if `once`, when the arguments are ground. Only the test is in the new scope.
    Commit {
        arguments: (Expr, Expr),
        once: bool,
        /// Whether it is written with `matcha!` or `matchu!`, and the test as a guard.
        as_clauses: bool,
        test: Box<Formula>,
        then: Box<Formula>,
        otherwise: Box<Formula>,
    },
}

/// A relation that takes a relation.
#[derive(Clone, Copy, Debug, Logic, PartialEq)]
pub enum Caller {
    Map,
    /// `foldo`, through a second closure.
    Fold,
    Tabled,
}

/// A goal on three terms, of which it may use only the first one or two.
#[derive(Clone, Copy, Debug, Logic, PartialEq)]
pub enum Test {
    Differ,
    DifferInPairs,
    NoPair,
    NoHead,
    NoFork,
    NoPairOrDiffer,
    Symbol,
    Number,
    Text,
    Absent,
    Member,
    FirstMember,
    Apart,
    Clauses,
    /// The first pair with the key `b` in `[(a, 1), (2, c), (c, 2)]` has the value `c`.
    Feature,
    Odd,
    Within,
    AtMost,
    Less,
    Unequal,
    Plus,
    Times,
    Quotient,
    Distance,
    Either,
    Distinct,
    Sum,
    Element,
    Counts,
    Dot,
    Disjoint,
    Cumulative,
    Circuit,
}

/// A relation over the facts.
#[derive(Clone, Copy, Debug, Logic)]
pub enum Graph {
    Edge,
    LeftPath,
    RightPath,
    DoublePath,
    /// A path, by the transitive closure of a relation that is passed.
    PassedPath,
    /// The same, backwards along the edges that a closure has turned round.
    TurnedPath,
    /// A walk of an odd number of edges, by mutual recursion.
    OddWalk,
    /// A path of edges that are on no cycle, by negation inside a table.
    OneWayPath,
    /// From a node to the length of the shortest path to the farthest that it reaches, by a best table over another.
    Eccentricity,
    /// From a node to how many it reaches, by a group.
    Reach,
}
