//! Random programs over finite types have the answers that trying every value gives.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use kanren_core::prelude::*;

use crate::support::tunings;
use crate::{Coin, Coin::*, Color, Color::*};

#[derive(Clone, Copy, PartialEq, Debug)]
enum Type {
    Color,
    Bool,
    Coin,
    /// `Option<Color>`
    Maybe,
    /// `(bool, Color)`
    Pair,
}

const TYPES: [Type; 5] = [Type::Color, Type::Bool, Type::Coin, Type::Maybe, Type::Pair];
/// The variables of the query.
const SHOWN: [Type; 4] = [Type::Color, Type::Color, Type::Bool, Type::Maybe];

impl Type {
    fn values(self) -> Vec<Term> {
        let colors = [Red, Blue, Green];
        match self {
            Self::Color => colors.map(|color| term!(color)).into(),
            Self::Bool => vec![term!(false), term!(true)],
            Self::Coin => [Dime, Penny, Debt, Nickel].map(|coin| term!(coin)).into(),
            Self::Maybe => colors.map(|color| term!(Some(color))).into_iter().chain([term!(None)]).collect(),
            Self::Pair => colors.into_iter().flat_map(|color| [term!((false, color)), term!((true, color))]).collect(),
        }
    }
}

#[derive(Debug)]
enum Expression {
    Var(usize),
    Value(Term),
    Some(Box<Expression>),
    Tuple(Vec<Expression>),
}

impl Expression {
    fn term(&self, env: &[Term]) -> Term {
        match self {
            Self::Var(at) => env[*at].clone(),
            Self::Value(value) => value.clone(),
            Self::Some(inner) => term!(Some({ inner.term(env) })),
            Self::Tuple(fields) => Term::tuple(fields.iter().map(|field| field.term(env))),
        }
    }
}

/// A goal on two colours, two `bool`s and a coin, and the same in Rust.
type Shape = (fn([Term; 5]) -> Goal, fn(Color, Color, bool, bool, Coin) -> bool);

macro_rules! shapes {
    (|$a:ident, $b:ident, $p:ident, $q:ident, $c:ident| $({ $($goal:tt)* } $holds:expr,)+) => {
        &[$((
            |[$a, $b, $p, $q, $c]| { let _ = (&$a, &$b, &$p, &$q, &$c); all!($($goal)*) },
            |$a, $b, $p, $q, $c| { let _ = ($a, $b, $p, $q, $c); $holds },
        )),+]
    };
}

defrel! {
    #[tabled]
    fn clash(a: Color, b: Color) { conde!(clash(b, a), { a == Red; b != Red }) }

    /// Some colour is neither of them, nor green.
    #[tabled]
    fn leave_one(a, b) { fresh!(|other: Color| { other != a; other != b; other != Green }) }

    #[waits(a)]
    fn is_cool(a: Color) { a != Red }
}

const SHAPES: &[Shape] = shapes! { |a, b, p, q, c|
    { fd!(a < b) } a < b,
    { fd!(a != b && (p || q)) } a != b && (p || q),
    { fd!(a == Red || b == Red) } a == Red || b == Red,
    { fd!(p == (a == b)) } p == (a == b),
    { fd!(p ^ (a >= Blue)) } p ^ (a >= Blue),
    { fd!(p != q || !(a in [Red, Green])) } p != q || a == Blue,
    { fd!(abs(a as i64 - b as i64) == 1) } (a as i64 - b as i64).abs() == 1,
    { fd!(p as i64 + (a < b) as i64 + (c > Penny) as i64 == 1) } p as i64 + (a < b) as i64 + (c > Penny) as i64 == 1,
    { fd!(c as i64 < 4 * a as i64) } (c as i64) < 4 * a as i64,
    { fd!(c in [Debt, Dime]) } matches!(c, Debt | Dime),
    { fd::distinct([a, b, Green]) } a != b && a != Green && b != Green,
    { distincto([p, q]) } p != q,
    { fd::count([a, b, Red], b, 2) } (a == b) != (b == Red),
    { fresh!(|i| { fd::element(i, [a, Blue], b); fd!(p == (i == 0)) }) } b == if p { a } else { Blue },
    { clash(a, b) } (a == Red) != (b == Red),
    { leave_one(a, b) } ![a, b].contains(&Red) || ![a, b].contains(&Blue),
    { is_cool(a) } a != Red,
    { pred!(|a: Color, p: bool| p == (a > Red)) } p == (a > Red),
};

#[derive(Debug)]
enum Node {
    Equal(Expression, Expression),
    Differ(Expression, Expression),
    Shape(usize, [Expression; 5]),
    All(Vec<Node>),
    Any(Vec<Node>),
    Fresh(Type, Arc<Node>),
    /// The new variable is the one item of a `Vec<Color>`, whose type reaches it late.
    Item(Arc<Node>),
    Not(Arc<Node>),
    /// That a `conda!` takes its first arm.
    Commits(Arc<Node>),
    /// That the body holds of this many colours.
    Count(usize, Arc<Node>),
    /// That an `Option<Color>` differs from a value, said of another variable and copied.
    Copy(Expression, Term),
}

struct Generator {
    rng: Rng,
    scope: Vec<Type>,
    has_copy: bool,
}

impl Generator {
    fn expression(&mut self, ty: Type) -> Expression {
        let known: Vec<usize> = (0..self.scope.len()).filter(|&at| self.scope[at] == ty).collect();
        match (self.rng.u8(..5), ty) {
            (0, Type::Maybe) => Expression::Some(self.expression(Type::Color).into()),
            (0..3, Type::Pair) => Expression::Tuple(vec![self.expression(Type::Bool), self.expression(Type::Color)]),
            (1.., _) if !known.is_empty() => Expression::Var(self.rng.choice(known).unwrap()),
            _ => Expression::Value(self.rng.choice(ty.values()).unwrap()),
        }
    }

    fn within(&mut self, ty: Type, depth: usize) -> Arc<Node> {
        self.scope.push(ty);
        let body = self.conjunction(depth);
        self.scope.pop();
        body.into()
    }

    fn conjunction(&mut self, depth: usize) -> Node {
        Node::All((0..self.rng.usize(1..4)).map(|_| self.node(depth)).collect())
    }

    fn node(&mut self, depth: usize) -> Node {
        let ty = self.rng.choice(self.scope.clone()).unwrap();
        match self.rng.u8(..if depth == 0 { 10 } else { 20 }) {
            0 => Node::Equal(self.expression(ty), self.expression(ty)),
            1..4 => Node::Differ(self.expression(ty), self.expression(ty)),
            4 => {
                let mut side = || Expression::Tuple(vec![self.expression(ty), self.expression(Type::Color)]);
                Node::Differ(side(), side())
            }
            5..10 => {
                let args = [Type::Color, Type::Color, Type::Bool, Type::Bool, Type::Coin].map(|ty| self.expression(ty));
                Node::Shape(self.rng.usize(..SHAPES.len()), args)
            }
            10 | 11 => Node::Any(vec![self.conjunction(depth - 1), self.conjunction(depth - 1)]),
            12..15 => {
                let ty = self.rng.choice(TYPES).unwrap();
                Node::Fresh(ty, self.within(ty, depth - 1))
            }
            15 => Node::Item(self.within(Type::Color, depth - 1)),
            16 => Node::Not(self.conjunction(depth - 1).into()),
            17 => Node::Commits(self.conjunction(depth - 1).into()),
            18 => Node::Count(self.rng.usize(..4), self.within(Type::Color, depth - 1)),
            _ => {
                self.has_copy = true;
                Node::Copy(self.expression(Type::Maybe), self.rng.choice(Type::Maybe.values()).unwrap())
            }
        }
    }
}

fn with(env: &[Term], more: &Term) -> Vec<Term> {
    [env, std::slice::from_ref(more)].concat()
}

impl Node {
    fn holds(&self, env: &[Term]) -> bool {
        let count = |ty: Type, body: &Self| ty.values().iter().filter(|value| body.holds(&with(env, value))).count();
        match self {
            Self::Equal(left, right) => left.term(env) == right.term(env),
            Self::Differ(left, right) => left.term(env) != right.term(env),
            Self::Shape(at, args) => {
                let (a, b, p, q, c) = Term::tuple(args.iter().map(|arg| arg.term(env))).get().unwrap();
                SHAPES[*at].1(a, b, p, q, c)
            }
            Self::All(nodes) => nodes.iter().all(|node| node.holds(env)),
            Self::Any(nodes) => nodes.iter().any(|node| node.holds(env)),
            Self::Fresh(ty, body) => count(*ty, body) > 0,
            Self::Item(body) => count(Type::Color, body) > 0,
            Self::Not(body) => !body.holds(env),
            Self::Commits(body) => body.holds(env),
            Self::Count(n, body) => count(Type::Color, body) == *n,
            Self::Copy(copy, value) => copy.term(env) != *value,
        }
    }

    fn goal(&self, env: &[Term]) -> Goal {
        let env = env.to_vec();
        match self {
            Self::Equal(left, right) => all!({ left.term(&env) } == { right.term(&env) }),
            Self::Differ(left, right) => all!({ left.term(&env) } != { right.term(&env) }),
            Self::Shape(at, args) => SHAPES[*at].0(args.each_ref().map(|arg| arg.term(&env))),
            Self::All(nodes) => Goal::all(nodes.iter().map(|node| node.goal(&env))),
            Self::Any(nodes) => Goal::any(nodes.iter().map(|node| node.goal(&env))),
            Self::Fresh(ty, body) => {
                let body = body.clone();
                let inside = move |new: Term| body.goal(&with(&env, &new));
                match ty {
                    Type::Color => fresh!(|new: Color| inside(new)),
                    Type::Bool => fresh!(|new: bool| inside(new)),
                    Type::Coin => fresh!(|new: Coin| inside(new)),
                    Type::Maybe => fresh!(|new: Option<Color>| inside(new)),
                    Type::Pair => fresh!(|new: (bool, Color)| inside(new)),
                }
            }
            Self::Item(body) => {
                let body = body.clone();
                let inside = move |new: Term| body.goal(&with(&env, &new));
                fresh!(|list: Vec<Color>, new| {
                    list == [new];
                    inside(new)
                })
            }
            Self::Not(body) => {
                let body = body.clone();
                fresh!(|all| {
                    all == env;
                    when!(|all: Vec<Term>| not!(rust!(body.goal(&all))))
                })
            }
            Self::Commits(body) => {
                let body = body.clone();
                fresh!(|all, arm| {
                    all == env;
                    when!(|all: Vec<Term>| {
                        conda!(
                            {
                                rust!(body.goal(&all));
                                arm == 1
                            },
                            arm == 2
                        );
                        arm == 1
                    })
                })
            }
            Self::Count(n, body) => {
                let (n, body) = (*n, body.clone());
                fresh!(|all, found| {
                    all == env;
                    when!(|all: Vec<Term>| {
                        findall!(set(found), |new: Color| rust!(body.goal(&with(&all, &new.clone().cast()))));
                        lengtho(found, n)
                    })
                })
            }
            Self::Copy(copy, value) => {
                let copy = copy.term(&env);
                fresh!(|original: Option<Color>| {
                    original != value;
                    copy_termo(original, copy)
                })
            }
        }
    }
}

fn all_rows() -> Vec<Vec<Term>> {
    let extend = |rows: Vec<Vec<Term>>, ty: &Type| {
        rows.iter().flat_map(|row| ty.values().into_iter().map(|value| with(row, &value))).collect()
    };
    SHOWN.iter().fold(vec![Vec::new()], extend)
}

#[test]
fn random_programs_agree_with_brute_force() {
    let rows = all_rows();
    let seeds: u64 = std::env::var("KANREN_FINITE_SEEDS").map_or(150, |count| count.parse().unwrap());
    let mut partly_true = 0;
    for seed in 0..seeds {
        let mut generator = Generator { rng: Rng::with_seed(seed), scope: SHOWN.into(), has_copy: false };
        let program = Arc::new(generator.conjunction(3));
        let expected: BTreeSet<Term> =
            rows.iter().filter(|row| program.holds(row)).map(|row| Term::tuple(row.clone())).collect();
        partly_true += u64::from(!expected.is_empty() && expected.len() < rows.len());

        let own = program.clone();
        let body = move |a: Term, b: Term, p: Term, o: Term| own.goal(&[a, b, p, o]);
        let typed = run!(|row: Term| fresh!(|a: Color, b: Color, p: bool, o: Option<Color>| {
            row == (a, b, p, o);
            body(a, b, p, o)
        }));
        let mut ways = vec![typed.clone(), typed.clone().depth_first(), typed.clone().parallel()];
        ways.push(tunings()[seed as usize % 5].1.apply(&typed));
        ways.extend((!generator.has_copy).then(|| typed.clone().any_order()));
        for (way, query) in ways.into_iter().enumerate() {
            let found = query.to_vec().unwrap_or_else(|error| panic!("seed {seed}, way {way}: {error}\n{program:?}"));
            assert_eq!(BTreeSet::from_iter(found), expected, "seed {seed}, way {way}: {program:?}");
        }

        let own = program.clone();
        let body = move |a: Term, b: Term, p: Term, o: Term| own.goal(&[a, b, p, o]);
        let hidden = run!(|_| fresh!(|a: Color, b: Color, p: bool, o: Option<Color>| body(a, b, p, o)));
        assert_eq!(hidden.exists().unwrap(), !expected.is_empty(), "seed {seed}: {program:?}");

        // An open answer stands for each value of its variables.
        let own = program.clone();
        let body = move |a: Term, b: Term, p: Term, o: Term| own.goal(&[a, b, p, o]);
        let open = run!(|row| fresh!(|a: Color, b: Color, p: bool, o: Option<Color>| {
            row == (a, b, p, o);
            body(a, b, p, o)
        }));
        let mut covered = BTreeSet::new();
        for answer in open.to_vec().unwrap() {
            assert!(answer.constraints().is_empty(), "seed {seed}: {answer}");
            let values = run!(|row: (Color, Color, bool, Option<Color>)| row == answer);
            covered.extend(values.to_vec().unwrap().iter().map(|row| term!(row)));
        }
        assert_eq!(covered, expected, "seed {seed}: {program:?}");
    }
    assert!(partly_true > seeds / 4, "only {partly_true} programs tell rows apart");
}
