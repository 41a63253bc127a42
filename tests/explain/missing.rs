//! Constants that are asked for, and that nothing gives.

use kanren_core::Explanation;
use kanren_core::prelude::*;

use self::Color::*;
use crate::{assert_says, edge, empty};

#[derive(Logic)]
enum Color {
    Red,
    Blue,
    Green,
}

defne! {
    fn lefto(left, right) { (:first, :second), (:second, :third) }

    fn cool(color: Color) { (Blue) }

    fn green(color: Color) { (Green) }
}

defrel! {
    fn coloro(house, color: Color) {
        conde!({ house == :first; color == Red }, fresh!(|red| { lefto(red, house); coloro(red, Red); color == Blue }))
    }

    fn behind_a_test(house, color: Color) { conde!({ color == Red; house != Green }, { color == Blue; cool(color) }) }

    fn only_third(house, color: Color) { conde!(color == Red, { house == :third; green(color) }) }

    fn computed(color: Color) { conde!(color == Red, each!(color, [Green].into_iter().skip(1))) }
}

#[track_caller]
fn nothing_gives(explanation: Explanation, constant: &str) {
    assert_says(&explanation, &format!("nothing gives `{constant}`"));
    // A test that is turned round lets any constant through.
    assert!(!explanation.suspects()[0].to_string().contains("`!=` for"), "{explanation}");
}

#[test]
fn it_is_named_however_it_was_asked_for() {
    let wanted = Green;
    nothing_gives(empty(run!(|house| coloro(house, Green))), "Green");
    nothing_gives(empty(run!(|house| coloro(house, wanted))), "Green");
    nothing_gives(
        empty(run!(|color| {
            color == Green;
            coloro(_, color)
        })),
        "Green",
    );
    nothing_gives(
        empty(run!(|color| {
            coloro(_, color);
            color == Green
        })),
        "Green",
    );
    nothing_gives(run!(|color| coloro(_, color)).why_not(Green), "Green");
    nothing_gives(empty(run!(|_| behind_a_test(_, Green))), "Green");
    nothing_gives(empty(run!(|left| lefto(left, :fourth))), ":fourth");
    nothing_gives(empty(run!(|from| edge(from, :c)).with_db(&db![edge(:a, :b)])), ":c");
}

#[test]
fn it_is_not_named_if_something_may_give_it() {
    let loaded = 2;
    for query in [
        run!(|_| coloro(:first, Blue)),
        run!(|house| { lefto(house, :second); only_third(house, Green) }),
        run!(|_| computed(Green)),
        run!(|_| edge(:b, :a)).with_db(&db![edge(:a, :b)]),
        run!(|_| edge(1, 3)).with_db(&db![edge(1, loaded)]),
        run!(|q| { q == :blue; q == :red }),
    ] {
        let explanation = empty(query);
        assert!(!explanation.to_string().contains("nothing gives"), "{explanation}");
    }
}
