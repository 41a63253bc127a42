//! What a program means, by trying every value of every variable. Nothing here uses the engine.

use crate::program::{Caller, Expr, Formula, Graph, Program, Shape, Source, Test, node};
use std::collections::BTreeSet;

/// How often an answer comes. The language leaves some play: a hidden integer multiplies answers only if something
/// labels it, and two answers of a table that have variables may overlap.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub least: u64,
    pub most: u64,
}

impl Times {
    fn once_if(holds: bool) -> Times {
        Times { least: holds.into(), most: holds.into() }
    }

    fn holds(self) -> bool {
        self.most > 0
    }

    fn perhaps_merged(self) -> Times {
        Times { least: self.least.min(1), ..self }
    }

    fn or(self, other: Times) -> Times {
        Times { least: self.least.saturating_add(other.least), most: self.most.saturating_add(other.most) }
    }

    fn and(self, other: Times) -> Times {
        Times { least: self.least.saturating_mul(other.least), most: self.most.saturating_mul(other.most) }
    }

    fn any(parts: impl IntoIterator<Item = Times>) -> Times {
        parts.into_iter().fold(Times::once_if(false), Times::or)
    }

    fn all(parts: impl IntoIterator<Item = Times>) -> Times {
        parts.into_iter().fold(Times::once_if(true), Times::and)
    }
}

/// The values of the query's variables in each answer.
pub fn answers(program: &Program) -> Vec<([Expr; 3], Times)> {
    let oracle = Oracle::new(program.edges.iter().cloned().collect());
    let [first, second, third] = program.ranges.each_ref().map(|range| &range.values);
    let rows = first.iter().flat_map(|a| second.iter().flat_map(move |b| third.iter().map(move |c| [a, b, c])));
    rows.map(|row| row.map(Expr::clone))
        .map(|row| (row.clone(), Times::all(program.goals.iter().map(|goal| oracle.times(goal, &row)))))
        .filter(|(_, times)| times.holds())
        .collect()
}

type Pairs = BTreeSet<(Expr, Expr)>;

struct Oracle {
    edges: Pairs,
    paths: Pairs,
    odd_walks: Pairs,
    one_way_paths: Pairs,
    eccentricities: Pairs,
    reaches: Pairs,
}

impl Oracle {
    fn new(edges: Pairs) -> Oracle {
        let paths = extend(&edges, &edges);
        let one_way: Pairs = edges.iter().filter(|(a, b)| !paths.contains(&(b.clone(), a.clone()))).cloned().collect();
        let odd_walks = extend(&edges, &join(&edges, &edges));
        let onward = |from: &Expr| Pairs::from_iter(edges.iter().filter(|(a, _)| a == from).cloned());
        let measured = |measure: &dyn Fn(Pairs) -> usize| {
            edges.iter().map(|(from, _)| (from.clone(), Expr::Int(measure(onward(from)) as i64))).collect()
        };
        let grow = |near: &Pairs| Some(near | &join(near, &edges)).filter(|further| further != near);
        let eccentricities = measured(&|first| std::iter::successors(Some(first), grow).count());
        let reaches = measured(&|first| extend(&first, &edges).len());
        Oracle { edges, paths, odd_walks, one_way_paths: extend(&one_way, &one_way), eccentricities, reaches }
    }

    fn times(&self, formula: &Formula, scope: &[Expr]) -> Times {
        let value = |term| substitute(term, scope);
        let inner = |(a, b): &(Expr, Expr)| [substitute(a, scope), substitute(b, scope)];
        let with = |body, scope: &[Expr], last: &Expr| self.times(body, &[scope, std::slice::from_ref(last)].concat());
        match formula {
            Formula::Ground(variable, range) => Times::once_if(range.values.contains(&scope[*variable])),
            Formula::Unify(a, b) => Times::once_if(fits(&value(a), &value(b))),
            Formula::Test(test, terms) => passes(*test, &value(&terms[0]), &value(&terms[1]), &value(&terms[2])),
            Formula::Graph(graph, a, b) => Times::once_if(self.pairs(*graph).contains(&(value(a), value(b)))),
            Formula::All(goals) => Times::all(goals.iter().map(|goal| self.times(goal, scope))),
            Formula::Any(goals) => Times::any(goals.iter().map(|goal| self.times(goal, scope))),
            Formula::Fresh(range, body) => {
                let times = Times::any(range.values.iter().map(|value| with(body, scope, value)));
                if range.source == Source::Domain { times.perhaps_merged() } else { times }
            }
            Formula::Every(items, body) => Times::all(items.iter().map(|item| with(body, scope, &value(item)))),
            Formula::Not { arguments, body } => Times::once_if(!self.times(body, &inner(arguments)).holds()),
            Formula::When { arguments, body } | Formula::Waits { arguments, body, .. } => {
                self.times(body, &inner(arguments))
            }
            Formula::Tabled { arguments, body } => self.times(body, &inner(arguments)).perhaps_merged(),
            Formula::Closure { caller, arguments, held, body } => {
                let times = with(body, &inner(arguments), &value(held));
                if *caller == Caller::Tabled { times.perhaps_merged() } else { times }
            }
            Formula::Count { arguments, range, body, count } => {
                let found = range.values.iter().filter(|value| with(body, &inner(arguments), value).holds());
                Times::once_if(value(count) == Expr::Int(found.count() as i64))
            }
            Formula::Optimum { arguments, range, body, is_max, best } => {
                let found = range.values.iter().filter(|value| with(body, &inner(arguments), value).holds());
                Times::once_if(if *is_max { found.max() } else { found.min() } == Some(&value(best)))
            }
            Formula::Group { keys, items, body, group } => {
                let [key, count] = inner(group);
                let found =
                    items.values.iter().filter(|item| with(body, std::slice::from_ref(&key), item).holds()).count();
                Times::once_if(keys.values.contains(&key) && found > 0 && count == Expr::Int(found as i64))
            }
            Formula::Commit { arguments, once, test, then, otherwise, .. } => match self.times(test, &inner(arguments))
            {
                test if !test.holds() => self.times(otherwise, scope),
                _ if *once => self.times(then, scope),
                test => test.and(self.times(then, scope)),
            },
        }
    }

    fn pairs(&self, graph: Graph) -> &Pairs {
        match graph {
            Graph::Edge => &self.edges,
            Graph::LeftPath | Graph::RightPath | Graph::DoublePath | Graph::PassedPath | Graph::TurnedPath => {
                &self.paths
            }
            Graph::OddWalk => &self.odd_walks,
            Graph::OneWayPath => &self.one_way_paths,
            Graph::Eccentricity => &self.eccentricities,
            Graph::Reach => &self.reaches,
        }
    }
}

fn join(left: &Pairs, right: &Pairs) -> Pairs {
    let onward = |(a, b): &(Expr, Expr)| -> Vec<_> {
        right.iter().filter(|(from, _)| from == b).map(|(_, to)| (a.clone(), to.clone())).collect()
    };
    left.iter().flat_map(onward).collect()
}

/// `start`, followed by any number of `steps`.
fn extend(start: &Pairs, steps: &Pairs) -> Pairs {
    let longer = start | &join(start, steps);
    if longer == *start { longer } else { extend(&longer, steps) }
}

fn substitute(term: &Expr, scope: &[Expr]) -> Expr {
    match term {
        Expr::Var(at) => scope[*at].clone(),
        Expr::Node(shape, left, right) => node(*shape, substitute(left, scope), substitute(right, scope)),
        atom => atom.clone(),
    }
}

fn fits(value: &Expr, pattern: &Expr) -> bool {
    match (value, pattern) {
        (_, Expr::Blank) => true,
        (Expr::Node(shape, a, b), Expr::Node(other, c, d)) => shape == other && fits(a, c) && fits(b, d),
        _ => value == pattern,
    }
}

fn occurs(needle: &Expr, value: &Expr) -> bool {
    needle == value || matches!(value, Expr::Node(_, left, right) if occurs(needle, left) || occurs(needle, right))
}

fn passes(test: Test, a: &Expr, b: &Expr, c: &Expr) -> Times {
    let is_pair = matches!(a, Expr::Node(Shape::Cons, ..));
    let has_head = fits(a, &node(Shape::Cons, b.clone(), Expr::Blank));
    let is_fork = fits(a, &node(Shape::Fork, Expr::Blank, b.clone()));
    let [x, y, z] = [a, b, c].map(|value| if let Expr::Int(n) = value { Some(*n) } else { None });
    let two = |holds: fn(i64, i64) -> bool| x.zip(y).is_some_and(|(x, y)| holds(x, y));
    let three = |holds: fn(i64, i64, i64) -> bool| x.zip(y).zip(z).is_some_and(|((x, y), z)| holds(x, y, z));
    Times::once_if(match test {
        Test::Member => return Times::any([a == b, a == c].map(Times::once_if)),
        Test::Clauses => {
            return Times::any([has_head, is_fork, a == c, *b == Expr::Int(1) && a != c].map(Times::once_if));
        }
        Test::Feature => {
            let [one, two] = [1, 2].map(Expr::Int);
            [(a, &one), (&two, c), (c, &two)].iter().find(|pair| pair.0 == b).is_some_and(|pair| pair.1 == c)
        }
        Test::Differ => a != b,
        Test::DifferInPairs => (a, b) != (b, c),
        Test::NoPair => !is_pair,
        Test::NoHead => !has_head,
        Test::NoFork => !is_fork,
        Test::NoPairOrDiffer => !is_pair || b != c,
        Test::Symbol => *a == Expr::Symbol,
        Test::Number => x.is_some(),
        Test::Text => *a == Expr::Text,
        Test::Absent => !occurs(a, b),
        Test::FirstMember => a == b || a == c,
        Test::Apart => a != b && b != c && a != c,
        Test::Odd => x.is_some_and(|x| x % 2 != 0),
        Test::Within => x.is_some_and(|x| (0..3).contains(&x)),
        Test::AtMost => two(|x, y| x <= y),
        Test::Less => two(|x, y| x < y),
        Test::Unequal => two(|x, y| x != y + 1),
        Test::Plus | Test::Sum => three(|x, y, z| x + y == z),
        Test::Times => three(|x, y, z| x * y == z),
        Test::Quotient => three(|x, y, z| y != 0 && x / y <= z),
        Test::Distance => three(|x, y, z| (x - y).abs() >= z.min(2)),
        Test::Either => three(|x, y, z| x == y || y < z),
        Test::Distinct => three(|x, y, z| x != y && y != z && x != z),
        Test::Element => three(|x, y, z| [(0, 1), (1, y), (2, 2)].contains(&(x, z))),
        Test::Counts => three(|x, y, z| i64::from(x == 1) + i64::from(y == 1) == z && (x, y) != (2, 2)),
        Test::Dot => three(|x, y, z| 2 * x - y == z),
        Test::Disjoint => three(|x, y, z| z == 0 || z > 0 && (x + z <= y || y < x)),
        Test::Cumulative => three(|x, y, z| z >= 2 || z == 1 && (x + 2 <= y || y < x)),
        Test::Circuit => three(|x, y, z| [(1, 2, 0), (2, 0, 1)].contains(&(x, y, z))),
    })
}
