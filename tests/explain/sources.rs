//! Goals read as they were written, and point to where they were.

use kanren_core::prelude::*;

use crate::{assert_says, empty};

#[derive(Logic)]
struct House {
    color: Color,
    number: i64,
    pets: Vec<String>,
}

#[derive(Logic)]
enum Color {
    Red,
    Blue,
}

#[test]
#[rustfmt::skip]
fn text_keeps_its_spacing_on_one_line() {
    let first_line = line!();
    let explanation = empty(run!(|q| {
        q == 1;
        self::membero(   q,
            [ -1,:"a b", /* a comment */ House { color: Color::Red, .. }, ..[] ],
        )
    }));
    let goal = explanation.failures()[0].goal();
    assert_eq!(goal.source(), r#"self::membero(q, [-1,:"a b", House { color: Color::Red, .. }, ..[]])"#);
    assert_eq!((goal.file(), goal.line(), goal.relation()), (file!(), first_line + 3, Some("membero")));
}

#[test]
fn an_outermost_macro_has_its_name() {
    let (goal, line) = (not!(succeed()), line!());
    let explanation = empty(run!(|_| rust!(goal.clone())));
    let goal = explanation.failures()[0].goal();
    assert_eq!((goal.source(), goal.line()), ("not!(succeed())", line));
}

#[test]
fn a_goal_from_a_users_macro_has_its_arguments_in_place() {
    macro_rules! among {
        ($item:expr, $list:tt) => {
            run!(|_| membero($item, $list))
        };
    }
    assert_eq!(empty(among!(3, [1, 2])).failures()[0].goal().source(), "membero(3, [1, 2])");
}

#[test]
fn unknown_fields_are_left_out() {
    let query = run!(|q| {
        q == House { color: Color::Red, .. };
        q == House { color: Color::Blue, number: 2, .. }
    });
    assert_says(empty(query), "tried House { color: Red, .. } == House { color: Blue, number: 2, .. }");
}

#[test]
fn large_values_are_cut_to_fit() {
    let (long, text) = (Vec::from_iter(0..100_000), "x".repeat(100_000));
    let explanation = run!(|_| membero(text, long)).explain();
    assert!(explanation.to_string().lines().all(|line| line.chars().count() <= 120), "{explanation}");
    assert_says(explanation, "[0, 1, 2, ");
}
