//! The promise of `.any_order()`: the default search's answers, and an end whenever some order of the goals has one.

use crate::composed::query;
use crate::generate::{Style, pure_program};
use crate::seeds::seeds;
use crate::source::source;
use fastrand::Rng;
use kanren_core::__private::Tuning;
use kanren_core::prelude::*;
use std::sync::Arc;

/// An order that takes the default search more steps counts as not ending.
const FEW_STEPS: u64 = 3_000;
/// Far more than any program needs, so that a broken promise fails and does not hang.
const MOST_STEPS: u64 = 20_000_000;

fn sorted(query: Query) -> Result<Vec<String>, String> {
    let mut answers: Vec<_> =
        query.to_vec().map_err(|error| error.to_string())?.iter().map(Answer::to_string).collect();
    answers.sort();
    Ok(answers)
}

/// Checks one program in several `orders`, and gives how many of those the default search ends in.
fn keeps_its_promise(orders: &[Query]) -> Result<usize, String> {
    let ended: Vec<_> = orders.iter().filter_map(|query| sorted(query.clone().max_steps(FEW_STEPS)).ok()).collect();
    for (order, written) in orders.iter().enumerate() {
        let query = written.clone().any_order().max_steps(MOST_STEPS);
        let Some(expected) = ended.first() else {
            // Even so, each answer comes sooner or later.
            if let Ok(Some(first)) = written.clone().max_steps(FEW_STEPS / 100).first()
                && !query.iter().any(|answer| answer.is_ok_and(|answer| answer == first))
            {
                return Err(format!("order {order} never gives {first}"));
            }
            continue;
        };
        for tuning in [Tuning::default(), Tuning { interpreted: true, ..Tuning::default() }] {
            let answers = sorted(tuning.apply(&query));
            if answers.as_ref() != Ok(expected) {
                let how = if tuning.interpreted { ", interpreted," } else { "" };
                return Err(format!("order {order}{how} gives {answers:?}, not {expected:?}"));
            }
        }
    }
    Ok(ended.len())
}

/// Panics unless, in one program out of ten, the default search ended in some of four orders and not in the others.
fn assert_that_order_mattered(ended: Vec<usize>) {
    let count = ended.iter().filter(|count| (1..4).contains(*count)).count();
    assert!(count > ended.len() / 10, "the order mattered in only {count} of {} programs", ended.len());
}

#[test]
fn composed_programs_end_in_any_order_if_they_do_in_some() {
    let check = |seed| {
        let program = |order| Arc::new(pure_program(seed, Style::Composed, order));
        keeps_its_promise(&[0, 1, 2, 3].map(|order| query(&program(4 * seed + order))))
            .unwrap_or_else(|why| panic!("seed {seed}: {why}\n{}", source(&program(4 * seed))))
    };
    assert_that_order_mattered(seeds("KANREN_SEEDS", 0..150).map(check).collect());
}

// Random programs are full of variables used once and of clauses that cannot match.
#[allow(warnings, clippy::all)]
mod generated {
    use crate::Tree::{Fork, Leaf, Twig};
    use kanren_core::prelude::*;

    type Start = fn() -> Query<Answer>;

    include!(concat!(env!("OUT_DIR"), "/pure.rs"));
}

#[test]
fn compiled_programs_end_in_any_order_if_they_do_in_some() {
    let (programs, mut ended) = (generated::PROGRAMS.chunk_by(|a, b| a.0 / 2 == b.0 / 2), 0);
    for orders in programs {
        let (seed, queries): (_, Vec<_>) = (orders[0].0, orders.iter().map(|(_, start)| start()).collect());
        ended += keeps_its_promise(&queries).unwrap_or_else(|why| {
            panic!("seed {seed}: {why}\n{}", source(&pure_program(seed / 2, Style::Compiled, seed)))
        });
    }
    assert!(ended > generated::PROGRAMS.len() / 4, "only {ended} programs ended");
}

defne! {
    fn reversed(l, out) {
        ([], []),
        ([x, ..rest], _) => fresh!(|others| { reversed(rest, others); appendo(others, [x], out) }),
    }

    fn inserted(x, l, out) {
        (_, _, [x, ..l]),
        (_, [y, ..rest], [y, ..others]) => inserted(x, rest, others),
    }

    fn shuffled(l, out) {
        ([], []),
        ([x, ..rest], _) => fresh!(|others| { shuffled(rest, others); inserted(x, others, out) }),
    }

    fn shorter(a, b) {
        ([], [_, ..]),
        ([_, ..a_rest], [_, ..b_rest]) => shorter(a_rest, b_rest),
    }

    fn evens(l, out) {
        ([], []),
        ([x, ..rest], [x, ..others]) => odds(rest, others),
    }

    fn odds(l, out) {
        ([], []),
        ([_, ..rest], _) => evens(rest, out),
    }

    fn bits(l) {
        ([]),
        ([x, ..rest]) => { bits(rest); conde!(x == 0, x == 1) },
    }
}

/// A call on three variables and short lists, with its text.
fn random_call(rng: &mut Rng, variables: &[Term; 3]) -> (String, Goal) {
    let [(a, a_text), (b, b_text), (c, c_text)] = [(); 3].map(|()| match rng.usize(..4) {
        3 => {
            let list = term!({ (0..rng.usize(..4)).map(|_| rng.i64(0..2)).collect::<Vec<_>>() });
            (list.clone(), list.to_string())
        }
        at => (variables[at].clone(), format!("v{at}")),
    });
    let (name, goal) = match rng.usize(..8) {
        0 | 1 => return (format!("appendo({a_text}, {b_text}, {c_text})"), appendo(a, b, c)),
        2 => return (format!("bits({a_text})"), bits(a)),
        3 => ("reversed", reversed(a, b)),
        4 => ("shuffled", shuffled(a, b)),
        5 => ("shorter", shorter(a, b)),
        6 => ("evens", evens(a, b)),
        _ => ("permuteo", permuteo(a, b)),
    };
    (format!("{name}({a_text}, {b_text})"), goal)
}

#[test]
fn queries_on_lists_end_in_any_order_if_they_do_in_some() {
    let check = |seed| {
        let (mut rng, variables) = (Rng::with_seed(seed), [(); 3].map(|()| Term::var()));
        let (texts, mut goals): (Vec<_>, Vec<_>) =
            (0..rng.usize(2..=4)).map(|_| random_call(&mut rng, &variables)).unzip();
        let orders = [(); 4].map(|()| {
            rng.shuffle(&mut goals);
            let (answer, goal) = (Term::tuple(variables.clone()), Goal::all(goals.clone()));
            run!(|q| {
                q == answer;
                rust!(goal)
            })
        });
        keeps_its_promise(&orders).unwrap_or_else(|why| panic!("seed {seed}: {why}\n{}", texts.join("; ")))
    };
    assert_that_order_mattered(seeds("KANREN_SEEDS", 0..300).map(check).collect());
}
