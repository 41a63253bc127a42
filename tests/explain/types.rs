//! Types that run out of values.

use kanren_core::explain::Cause;
use kanren_core::prelude::*;

use Color::{Blue, Green, Red};

#[derive(Logic, Debug, Clone, Copy)]
#[rustfmt::skip]
enum Color { Red, Blue, Green }

/// The goal that failed, and the goals that took the values of `Color` away.
#[track_caller]
fn exhausted(query: Query<Answer>) -> (String, Vec<String>) {
    let explanation = query.explain();
    let failure = &explanation.failures()[0];
    let Cause::Exhausted { types, goals, .. } = failure.cause() else { panic!("{explanation}") };
    assert_eq!(types, &["Color"]);
    assert!(explanation.to_string().contains("`Color` has run out of values"), "{explanation}");
    (failure.goal().source().to_owned(), goals.iter().map(|goal| goal.source().to_owned()).collect())
}

#[test]
fn the_goal_that_takes_the_last_value_names_the_others() {
    let (goal, others) = exhausted(run!(|_| fresh!(|c: Color, d: Color| {
        c != Red;
        d != Red;
        c != Blue;
        c != Green
    })));
    assert_eq!((&*goal, others), ("c != Green", vec!["c != Red".to_owned(), "c != Blue".to_owned()]));
    let (goal, others) = exhausted(run!(|_| fresh!(|c: Color| {
        fd!(c > Red);
        c != Blue;
        c == Red
    })));
    assert_eq!((&*goal, others.len()), ("c == Red", 2));
}

#[test]
fn too_many_distinct_variables_use_up_a_type() {
    let (goal, _) = exhausted(run!(|_| fresh!(|a: Color, b: Color, c: Color, d: Color| distincto([a, b, c, d]))));
    assert_eq!(goal, "distincto([a, b, c, d])");
}

#[test]
fn labelling_that_fails_names_the_type_and_its_constraints() {
    let direct = run!(|_| fresh!(|a: Color, b: Color, c: Color, d: Color| {
        a != b;
        a != c;
        a != d;
        b != c;
        b != d;
        c != d
    }));
    let late = run!(|_| fresh!(|l: Vec<Color>, c| {
        l == [c];
        c != Red;
        c != Blue;
        c != Green
    }));
    assert_eq!([direct, late].map(|query| exhausted(query).1.len()), [6, 3]);
}

#[test]
fn a_value_that_was_given_is_not_the_last_one() {
    let explanation = run!(|_| fresh!(|c: Color| {
        c != Blue;
        c == Red;
        c != Red
    }))
    .explain();
    assert!(matches!(explanation.failures()[0].cause(), Cause::Equal), "{explanation}");
}
