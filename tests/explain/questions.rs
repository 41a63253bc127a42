//! Questions about one answer.

use kanren_core::Explanation;
use kanren_core::explain::{Cause, Outcome};
use kanren_core::prelude::*;

use crate::{assert_says, edge, empty, patho};

fn holds(explanation: &Explanation) -> bool {
    assert!(explanation.to_string().lines().count() <= 24, "{explanation}");
    match explanation.outcome() {
        Outcome::Answer(_) => true,
        Outcome::Empty => false,
        _ => panic!("{explanation}"),
    }
}

#[test]
fn both_questions_agree_with_the_answers() {
    let db = db![edge(1, 2), edge(2, 1), edge(2, 3)];
    // Some of these would hold of other values if those were given first.
    let queries = [
        run!(|q| patho(1, q)),
        run!(|q| onceo!(membero(q, [1, 2]))),
        run!(|q| {
            lvaro(q);
            q == 2
        }),
        run!(|q| {
            fd!(q in 1..=3);
            fd::maximize(q, [q])
        }),
    ];
    for query in queries.map(|query| query.with_db(&db)) {
        let answers = query.to_vec().unwrap();
        for value in 0..4 {
            let expected = answers.iter().any(|answer| *answer.term() == term!(value));
            assert_eq!(
                (holds(&query.why(value)), holds(&query.why_not(value))),
                (expected, expected),
                "{query:?} {value}"
            );
        }
    }
}

#[test]
fn an_answer_that_is_easy_to_miss_is_remarked_on() {
    assert_says(run!(|q| q == [1, _]).why_not([1, 2]), "only as a case of [1, _0]");
    assert_says(run!(2, |q| membero(q, [1, 2, 3])).why_not(3), "asks for 2 answers");
    assert_says(run!(|q| onceo!(membero(q, [1, 2]))).why_not(2), "passes it over");
}

#[test]
fn an_answer_of_the_wrong_shape_is_an_error() {
    let query = run!(|x, y| appendo(x, y, [1]));
    assert!(holds(&query.why(query.first().unwrap().unwrap())));
    assert!(holds(&query.why(term!((_, [1])))));
    for (explanation, kind) in
        [(query.why_not(1), ErrorKind::Conversion), (query.why(crate::support::TOO_LARGE), ErrorKind::Overflow)]
    {
        assert!(matches!(explanation.outcome(), Outcome::Stopped(error) if error.kind() == kind), "{explanation}");
    }
}

#[test]
fn the_derivation_has_the_tests_and_the_places_of_facts() {
    let (db, line) = (db![edge(1, 3), edge(1, 4)], line!());
    let explanation = run!(|x| {
        edge(1, x);
        fd!(x - 1 >= 2);
        x != 9
    })
    .with_db(&db)
    .why(4);
    let goals: Vec<&str> = explanation.derivation()[1..].iter().map(|it| it.goal().source()).collect();
    assert_eq!(goals, ["edge(1, x)", "fd!(x - 1 >= 2)", "x != 9"]);
    assert_eq!(explanation.derivation()[1].fact().unwrap().location(), Some((file!(), line)));
    assert_says(&explanation, "fd!(4 - 1 >= 2)");
    assert_says(&explanation, "4 != 9");
}

#[test]
fn a_failed_negation_has_the_derivation_of_its_goal() {
    let db = db![edge(1, 5), edge(1, 2), edge(2, 3)];
    let explanation = empty(
        run!(|q| {
            edge(q, 2);
            not!({
                patho(q, 3);
                not!(edge(3, _));
                q != 7
            })
        })
        .with_db(&db),
    );
    let failure = &explanation.failures()[0];
    assert!(matches!(failure.cause(), Cause::Negation));
    let goals: Vec<String> =
        failure.derivation()[1..].iter().map(|it| format!("{} {}", it.depth(), it.goal())).collect();
    assert_eq!(
        goals,
        ["1 patho(1, 3)", "2 patho(1, 2)", "3 edge(1, 2)", "2 edge(2, 3)", "1 not!(edge(3, _))", "1 1 != 7"]
    );
    assert_says(explanation, "edge(2, 3)");
}

#[test]
fn summaries_and_best_answers_are_asked_about_as_they_are() {
    defne! {
        #[tabled(min = cost)]
        fn cheapesto(item, cost) { (:tea, 3), (:tea, 2) }
    }
    let cheapest = run!(|cost| cheapesto(:tea, cost));
    assert_eq!((holds(&cheapest.why(2)), holds(&cheapest.why_not(3))), (true, false));

    let counts = run!(|from, n| findall!(count(n) by from, |to| edge(to, from)));
    let explanation = counts.with_db(&db![edge(:a, :b), edge(:a, :c), edge(:a, :d)]).why_not(term!((:a, 3)));
    assert!(!holds(&explanation));
    assert_says(&explanation.suspects()[0], "`edge(from, to)`");
}

#[test]
fn suspects_leave_room_for_a_denial() {
    let db = db![
        edge(:a, :b),
        edge(:b, :c),
        edge(:c, :d),
        edge(:d, :e),
    ];
    let explanation = empty(run!(|q| { q == :a; not!(patho(q, :e)) }).with_db(&db));
    assert!(explanation.suspects().len() >= 5, "{explanation}");
    assert_says(explanation, "the negated goal has an answer");
}
