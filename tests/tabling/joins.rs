//! Tables that join their answers.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use kanren_core::{Tables, prelude::*};

use crate::support::*;

#[derive(Logic, Clone, Copy, Debug, PartialEq)]
enum Known {
    One(i64),
    Many,
}

fn merge(a: Known, b: Known) -> Known {
    if a == b { a } else { Known::Many }
}

fn union(a: Vec<i64>, b: Vec<i64>) -> Vec<i64> {
    BTreeSet::from_iter(a.into_iter().chain(b)).into_iter().collect()
}

// `literal(x, n)` is the statement `x = n`, and `adds(x, y, k)` is `x = y + k`.
db_rel! { literal(name, n); adds(name, from, k); }

defne! {
    fn shifted(before: Known, k, after: Known) {
        (Known::One(a), _, Known::One(b)) => fd!(b == a + k),
        (Known::Many, _, Known::Many),
    }
}

defrel! {
    #[tabled(join = value, with = merge)]
    fn constant(name, value: Known) {
        conde!(
            fresh!(|n| { literal(name, n); value == Known::One(n) }),
            fresh!(|from, k, before| { adds(name, from, k); constant(from, before); shifted(before, k, value) }),
        )
    }
    #[tabled(join = values, with = union)]
    fn reaching(name, values: Vec<i64>) {
        conde!(fresh!(|n| { literal(name, n); values == [n] }), fresh!(|from| { adds(name, from, 0); reaching(from, values) }))
    }
}

fn searches<T: Clone>(query: Query<T>) -> [Query<T>; 3] {
    [query.clone(), query.clone().depth_first(), query.any_order()].map(|query| query.max_steps(10_000_000))
}

fn a_loop() -> Db {
    db![literal('i', 0), adds('j', 'i', 1), adds('i', 'j', 0), literal('k', 3), adds('m', 'k', 2), literal('m', 5)]
}

#[test]
fn constants_propagate_and_a_loop_ends() {
    for query in searches(run!(|name: char, value: Known| constant(name, value)).with_db(&a_loop())) {
        let mut found = query.to_vec().unwrap();
        found.sort_by_key(|answer| answer.0);
        assert_eq!(found, [('i', Known::Many), ('j', Known::Many), ('k', Known::One(3)), ('m', Known::One(5))]);
    }
}

#[test]
fn the_join_may_be_none_of_the_values() {
    let db = db![literal('x', 1), literal('x', 0), adds('y', 'x', 0), literal('y', 7)];
    assert_eq!(run!(|value: Known| constant('x', value)).with_db(&db).to_vec().unwrap(), [Known::Many]);
    assert_eq!(shown(run!(|values| reaching('y', values)).with_db(&db)), ["[0, 1, 7]"]);
    assert_eq!(shown(run!(|values| reaching('z', values)).with_db(&db)), NONE);
}

#[test]
fn goals_outside_the_recursion_see_only_the_final_value() {
    defrel! { #[tabled] fn folded(name, n) { constant(name, Known::One(n)) } }
    let db = a_loop();
    assert_eq!(run!(|value: Known| constant('i', value)).with_db(&db).first().unwrap(), Some(Known::Many));
    assert_eq!(shown(run!(|_| constant('i', Known::One(0))).with_db(&db)), NONE);
    assert_eq!(shown(run!(|_| constant('i', Known::Many)).with_db(&db)).len(), 1);
    assert_eq!(shown(run!(|_| not!(constant('j', Known::One(1)))).with_db(&db)).len(), 1);
    assert_eq!(answers(run!(|name, n| folded(name, n)).with_db(&db)), ["('k', 3)", "('m', 5)"]);
}

#[test]
fn an_open_answer_is_an_error() {
    defrel! {
        #[tabled(join = value, with = merge)]
        fn vague(name, value: Known) { conde!({ name == 1; value == Known::One(_) }, { name == Some(_); value == Known::Many }) }
    }
    assert_eq!(failure(run!(|value| vague(1, value))), ErrorKind::Unbound);
    assert_eq!(failure(run!(|name, value| vague(Some(name), value))), ErrorKind::Unbound);
}

#[test]
fn a_kept_join_follows_the_facts_both_ways() {
    let (mut db, tables) = (db![literal('x', 1), adds('y', 'x', 1)], Tables::new());
    let ask = |db: &Db| run!(|value: Known| constant('y', value)).with_db(db).with_tables(&tables).to_vec().unwrap();
    assert_eq!(ask(&db), [Known::One(2)]);
    db.insert(fact!(literal('x', 5)));
    assert_eq!(ask(&db), [Known::Many]);
    db.remove(&fact!(literal('x', 1)));
    assert_eq!(ask(&db), [Known::One(6)]);
}

/// The values that come round the statements, until nothing changes.
fn fixpoint<T: Clone + PartialEq>(
    mut flowing: Vec<(i64, T)>,
    join: fn(T, T) -> T,
    onward: impl Fn(i64, &T) -> Vec<(i64, T)>,
) -> Vec<(i64, T)> {
    let mut known = BTreeMap::<i64, T>::new();
    while let Some((name, value)) = flowing.pop() {
        let joined = known.get(&name).map_or(value.clone(), |old| join(old.clone(), value));
        if known.insert(name, joined.clone()).as_ref() != Some(&joined) {
            flowing.extend(onward(name, &joined));
        }
    }
    known.into_iter().collect()
}

#[test]
fn both_analyses_agree_with_a_worklist() {
    for mut rng in (0..40).map(Rng::with_seed) {
        let literals: Vec<(i64, i64)> = (0..4).map(|_| (rng.i64(0..9), rng.i64(0..4))).collect();
        let sums: Vec<(i64, i64, i64)> = (0..11).map(|_| (rng.i64(0..9), rng.i64(0..9), rng.i64(0..5) / 4)).collect();
        let mut db: Db = literals.iter().map(|(name, n)| fact!(literal(name, n))).collect();
        db.extend(sums.iter().map(|(name, from, k)| fact!(adds(name, from, k))));

        let shift = |value, k| if let Known::One(n) = value { Known::One(n + k) } else { value };
        let onward =
            |from, value: &Known| sums.iter().filter(|s| s.1 == from).map(|s| (s.0, shift(*value, s.2))).collect();
        let constants = fixpoint(literals.iter().map(|&(name, n)| (name, Known::One(n))).collect(), merge, onward);
        for query in searches(run!(|name: i64, value: Known| constant(name, value)).with_db(&db)) {
            let mut found = query.to_vec().unwrap();
            found.sort_by_key(|answer| answer.0);
            assert_eq!(found, constants, "{literals:?} {sums:?}");
        }

        let onward = |from, set: &Vec<i64>| {
            sums.iter().filter(|s| (s.1, s.2) == (from, 0)).map(|s| (s.0, set.clone())).collect()
        };
        for (name, right) in fixpoint(literals.iter().map(|&(name, n)| (name, vec![n])).collect(), union, onward) {
            for query in searches(run!(|values: Vec<i64>| reaching(name, values)).with_db(&db)) {
                assert_eq!(query.to_vec().unwrap(), std::slice::from_ref(&right), "{name} in {literals:?} {sums:?}");
            }
        }
    }
}

#[test]
fn a_join_is_the_same_under_every_tuning_and_from_kept_tables() {
    let query = run!(|name, value| constant(name, value)).with_db(&a_loop());
    assert_eq!(with_kept_tables(query), ["('i', Many)", "('j', Many)", "('k', One(3))", "('m', One(5))"]);
}

#[test]
fn a_value_of_another_type_is_an_error_and_an_endless_ascent_meets_the_limit() {
    defrel! {
        #[tabled(join = value, with = i64::max)]
        fn greatest(name, value: i64) { literal(name, value) }

        #[tabled(join = value, with = std::cmp::max::<i64>)]
        fn climbing(value: i64) { conde!(value == 0, fresh!(|less| { climbing(less); fd!(value == less + 1) })) }
    }
    let db = db![literal(1, 1), literal(1, 3), literal(2, 1), literal(2, "three")];
    assert_eq!(shown(run!(|value| greatest(1, value)).with_db(&db)), ["3"]);
    let error = run!(|value| greatest(2, value)).with_db(&db).to_vec().unwrap_err();
    assert!(error.kind() == ErrorKind::Conversion && error.to_string().contains("`value`"), "{error}");
    assert_eq!(failure(run!(|value| climbing(value)).max_steps(10_000)), ErrorKind::StepLimit);
}

#[test]
fn an_explanation_derives_a_join_that_is_one_of_its_values_and_owns_up_to_any_other() {
    let db = db![literal('x', 1), literal('x', 0), literal('y', 7)];
    let explained = |name: char| run!(|values| reaching(name, values)).with_db(&db).explain().to_string();
    assert!(explained('y').contains("literal('y', 7)"), "{}", explained('y'));
    assert!(explained('x').contains("[0, 1]") && explained('x').contains("leaves out 1"), "{}", explained('x'));
}
