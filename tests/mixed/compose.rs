//! Turns a program into a query, from small wrappers around the real macros.

use crate::program::{Caller, Expr, Formula, Graph, Program, Range, Shape, Source, Test};
use kanren_core::prelude::*;
use std::collections::BTreeSet;

#[derive(Logic)]
pub enum Tree {
    Leaf,
    Fork { left: Term, right: Term },
}

db_rel!(pub edge(from, to));

defrel! {
    #[tabled]
    pub fn left_path(x, y) { conde!(fresh!(|z| { left_path(x, z); edge(z, y) }), edge(x, y)) }

    #[tabled]
    pub fn right_path(x, y) { conde!(edge(x, y), fresh!(|z| { edge(x, z); right_path(z, y) })) }

    #[tabled]
    pub fn double_path(x, y) { conde!(fresh!(|z| { double_path(x, z); double_path(z, y) }), edge(x, y)) }

    #[tabled]
    fn closure<T>(step: fn(T, T), x: T, y: T) { conde!(step(x, y), fresh!(|z: T| { closure(step, x, z); step(z, y) })) }

    pub fn passed_path(x, y) { closure(edge, x, y) }

    pub fn turned_path(x, y) { closure(|a, b| edge(b, a), y, x) }

    pub fn folded(f: fn(_, _), a, b) { foldo(|item, before, after| { f(before, item); after == item }, [b], a, _) }

    #[tabled]
    pub fn remembered_call(f: fn(_, _), a, b) { f(a, b) }

    #[tabled]
    pub fn odd_walk(x, y) { conde!(fresh!(|z| { even_walk(x, z); edge(z, y) }), edge(x, y)) }

    fn even_walk(x, y) { fresh!(|z| { edge(x, z); odd_walk(z, y) }) }

    #[tabled]
    pub fn one_way_path(x, y) {
        conde!({ not!(right_path(y, x)); edge(x, y) }, fresh!(|z| { one_way_path(x, z); one_way_path(z, y) }))
    }

    #[tabled(min = n)]
    fn distance(x, y, n) { conde!({ edge(x, y); n == 1 }, fresh!(|z, m| { edge(x, z); distance(z, y, m); fd!(n == m + 1) })) }

    #[tabled(max = n)]
    pub fn eccentricity(x, n) { distance(x, _, n) }

    pub fn reach(x, n) { findall!(count(n) by x, |y| left_path(x, y)) }

    #[tabled]
    fn remembered(body, a, b) { project!(|body: Formula| rust!(goal(&body, &[a, b]))) }

    #[waits(a)]
    fn after_first(body, a, b) { project!(|body: Formula| rust!(goal(&body, &[a, b]))) }

    #[waits(a || b)]
    fn after_either(body, a, b) { after_first(body, a, b) }

    #[waits(a && b)]
    fn after_both(body, a, b) { after_first(body, a, b) }
}

defne! {
    pub fn clauses(a, b, c) {
        ([b, ..], _, _),
        (Tree::Fork { right: b, .. }, _, _),
        (_, _, a),
        (_, 1, _) => a != c,
    }
}

/// The goals come in three parts, so that `explain` has some to leave out when it looks for a conflict.
pub fn query(program: &Program) -> Query<Answer> {
    let [first, second, rest] =
        [0..1, 1..2, 2..program.goals.len()].map(|part| Formula::All(program.goals[part].to_vec()));
    let query = run!(|a, b, c| {
        rust!(goal(&first, &[a, b, c]));
        rust!(goal(&second, &[a, b, c]));
        rust!(goal(&rest, &[a, b, c]));
    });
    query.with_db(&db(program))
}

pub fn db(program: &Program) -> Db {
    program.edges.iter().map(|(from, to)| fact!(edge({ term(from, &[]) }, { term(to, &[]) }))).collect()
}

pub fn term(expr: &Expr, scope: &[Term]) -> Term {
    match expr {
        Expr::Var(at) => scope[*at].clone(),
        Expr::Blank => term!(_),
        Expr::Int(n) => term!(n),
        Expr::Symbol => term!(:a),
        Expr::Text => term!("a"),
        Expr::Nil => term!([]),
        Expr::Leaf => term!(Tree::Leaf),
        Expr::Node(shape, left, right) => {
            let (left, right) = (term(left, scope), term(right, scope));
            match shape {
                Shape::Cons => term!([left, ..right]),
                Shape::Tuple => term!((left, right)),
                Shape::Fork => term!(Tree::Fork { left, right }),
            }
        }
    }
}

fn goal(formula: &Formula, scope: &[Term]) -> Goal {
    let of = |expr: &Expr| term(expr, scope);
    let pair = |(a, b): (Expr, Expr)| Term::tuple([of(&a), of(&b)]);
    let outer = scope.to_vec();
    match formula.clone() {
        Formula::Ground(variable, range) => ground(scope[variable].clone(), &range),
        Formula::Unify(a, b) => all!({ of(&a) } == { of(&b) }),
        Formula::Test(which, terms) => test(which, of(&terms[0]), of(&terms[1]), of(&terms[2])),
        Formula::Graph(which, a, b) => graph(which)(of(&a), of(&b)),
        Formula::All(goals) => Goal::all(goals.iter().map(|part| goal(part, scope))),
        Formula::Any(goals) => Goal::any(goals.iter().map(|part| goal(part, scope))),
        Formula::Fresh(_, body) => fresh!(|x| rust!(goal(&body, &[outer, vec![x]].concat()))),
        Formula::Every(items, body) => {
            let items = Term::list(items.iter().map(of));
            everyg!(items, |x| rust!(goal(&body, &[outer, vec![x]].concat())))
        }
        Formula::Not { arguments, body } => fresh!(|a, b| {
            (a, b) == { pair(arguments) };
            not!(rust!(goal(&body, &[a, b])));
        }),
        Formula::When { arguments, body } => fresh!(|a, b| {
            when!(|a: Term, b: Term| rust!(goal(&body, &[a, b])));
            (a, b) == { pair(arguments) };
        }),
        Formula::Waits { condition, arguments: (a, b), body } => {
            [after_first, after_either, after_both][condition](term!(body), of(&a), of(&b))
        }
        Formula::Tabled { arguments: (a, b), body } => remembered(term!(body), of(&a), of(&b)),
        Formula::Closure { caller, arguments: (a, b), held, body } => {
            let (a, b, held) = (of(&a), of(&b), of(&held));
            match caller {
                Caller::Map => fresh!(|c| {
                    c == held;
                    mapo(|x, y| rust!(goal(&body, &[x, y, c])), [a], [b])
                }),
                Caller::Fold => fresh!(|c| {
                    c == held;
                    folded(|x, y| rust!(goal(&body, &[x, y, c])), a, b)
                }),
                Caller::Tabled => fresh!(|c| {
                    c == held;
                    remembered_call(|x, y| rust!(goal(&body, &[x, y, c])), a, b)
                }),
            }
        }
        Formula::Count { arguments, body, count, .. } => {
            let count = of(&count);
            fresh!(|a, b, found| {
                (a, b) == { pair(arguments) };
                findall!(found, |x| rust!(goal(&body, &[a, b, x])));
                // The order and the repeats depend on the search.
                when!(|found: Vec<Term>| count == { BTreeSet::from_iter(&found).len() });
            })
        }
        Formula::Optimum { arguments, body, is_max, best, .. } => {
            let (best, optimum) = (of(&best), if is_max { fd::maximize } else { fd::minimize });
            fresh!(|a, b, found| {
                (a, b) == { pair(arguments) };
                findall!(set(found), |x| {
                    rust!(goal(&body, &[a, b, x]));
                    optimum(x, [x])
                });
                when!(|found: Vec<i64>| each!(
                    best,
                    if is_max { found.last() } else { found.first() }.into_iter().copied()
                ));
            })
        }
        Formula::Group { keys, body, group: (key, count), .. } => {
            let (wanted, count) = (of(&key), of(&count));
            fresh!(|key, found| {
                rust!(ground(key, &keys));
                findall!(set(found) by key, |x| rust!(goal(&body, &[key, x])));
                key == wanted;
                when!(|found: Vec<Term>| count == { found.len() });
            })
        }
        Formula::Commit { arguments, once, as_clauses, test, then, otherwise } => {
            let (then, otherwise) = (goal(&then, scope), goal(&otherwise, scope));
            fresh!(|a, b| {
                (a, b) == { pair(arguments) };
                when!(|a: Term, b: Term| rust!(commit(once, as_clauses, goal(&test, &[a, b]), then, otherwise)));
            })
        }
    }
}

fn commit(once: bool, as_clauses: bool, test: Goal, then: Goal, otherwise: Goal) -> Goal {
    match once {
        true if as_clauses => matchu!((0) { (_) if rust!(test) => rust!(then), (_) => rust!(otherwise) }),
        false if as_clauses => matcha!((0) { (_) if rust!(test) => rust!(then), (_) => rust!(otherwise) }),
        true => condu!(
            {
                rust!(test);
                rust!(then)
            },
            {
                succeed();
                rust!(otherwise)
            }
        ),
        false => conda!(
            {
                rust!(test);
                rust!(then)
            },
            {
                succeed();
                rust!(otherwise)
            }
        ),
    }
}

fn ground(x: Term, range: &Range) -> Goal {
    let values: Vec<Term> = range.values.iter().map(|value| term(value, &[])).collect();
    match range.source {
        Source::Each => each!(x, values),
        Source::Member => membero(x, Term::list(values)),
        Source::Or => Goal::any(values.iter().map(|value| all!(x == value))),
        // `in` would also take a list of integers.
        Source::Domain => fresh!(|choices| {
            choices == values;
            numbero(x);
            fd!(x in choices);
        }),
    }
}

fn graph(graph: Graph) -> fn(Term, Term) -> Goal {
    match graph {
        Graph::Edge => edge,
        Graph::LeftPath => left_path,
        Graph::RightPath => right_path,
        Graph::DoublePath => double_path,
        Graph::PassedPath => passed_path,
        Graph::TurnedPath => turned_path,
        Graph::OddWalk => odd_walk,
        Graph::OneWayPath => one_way_path,
        Graph::Eccentricity => eccentricity,
        Graph::Reach => reach,
    }
}

fn test(test: Test, a: Term, b: Term, c: Term) -> Goal {
    match test {
        Test::Differ => all!(a != b),
        Test::DifferInPairs => all!((a, b) != (b, c)),
        Test::NoPair => all!(a != [_, ..]),
        Test::NoHead => all!(a != [b, ..]),
        Test::NoFork => all!(a != Tree::Fork { right: b, .. }),
        Test::NoPairOrDiffer => all!((a, b) != ([_, ..], c)),
        Test::Symbol => symbolo(a),
        Test::Number => numbero(a),
        Test::Text => stringo(a),
        Test::Absent => absento(a, b),
        Test::Member => all!(membero(a, [b, c])),
        Test::FirstMember => all!(member1o(a, [b, c])),
        Test::Apart => all!(distincto([a, b, c])),
        Test::Clauses => clauses(a, b, c),
        Test::Feature => fresh!(|rest| {
            featureo([(a, 1), ..rest], [(b, c)]);
            rest == [(2, c), (c, 2)];
        }),
        Test::Odd => fresh!(|n| {
            numbero(n);
            n == a;
            pred!(|n: i64| n % 2 != 0)
        }),
        Test::Within => all!(integero(a); fd!(a in 0..3)),
        Test::AtMost => all!(integero(a); integero(b); fd!(a <= b)),
        Test::Less => all!(integero(a); integero(b); fd!(a < b)),
        Test::Unequal => all!(integero(a); integero(b); fd!(a != b + 1)),
        _ => {
            let integers = [&a, &b, &c].map(|operand| integero(operand.clone()));
            Goal::all(integers.into_iter().chain([three_integers(test, a, b, c)]))
        }
    }
}

fn three_integers(test: Test, a: Term, b: Term, c: Term) -> Goal {
    match test {
        Test::Plus => fd!(a + b == c),
        Test::Times => fd!(a * b == c),
        Test::Quotient => fd!(a / b <= c),
        Test::Distance => fd!(abs(a - b) >= min(c, 2)),
        Test::Either => fd!(a == b || b < c),
        Test::Distinct => all!(fd::distinct([a, b, c])),
        Test::Sum => all!(fd::sum([a, b], c)),
        Test::Element => all!(fd::element(a, [1, b, 2], c)),
        Test::Counts => fresh!(|twos| {
            fd::count([a, b], 1, c);
            fd::count([a, b], 2, twos);
            fd!(twos < 2)
        }),
        Test::Dot => all!(fd::dot([2, -1], [a, b], c)),
        Test::Disjoint => all!(fd::disjoint([a, b], [c, 1])),
        Test::Cumulative => all!(fd::cumulative([a, b], [2, 1], [1, 1], c)),
        Test::Circuit => all!(fd::circuit([a, b, c])),
        _ => unreachable!("the test is on three integers"),
    }
}
