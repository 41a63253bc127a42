//! How a first answer came about.

use kanren_core::Explanation;
use kanren_core::explain::{Inference, Outcome};
use kanren_core::prelude::*;

use crate::{assert_says, edge, explained, lookupo, patho};

/// Each goal, indented by its depth, with the numbers of its choices.
fn outline<T>(query: Query<T>) -> Vec<String> {
    let line = |inference: &Inference| {
        let choices: String = inference.choices().iter().map(|choice| format!(" #{}", choice.number())).collect();
        let fact = if inference.is_fact() { " fact" } else { "" };
        format!("{}{}{choices}{fact}", " ".repeat(inference.depth() as usize - 1), inference.goal())
    };
    explained(query).derivation()[1..].iter().map(line).collect()
}

#[test]
fn it_has_the_clauses_of_the_answer_and_no_others() {
    let query = run!(|q| { lookupo([(:a, 1), (:b, 2)], _, q); q != 1 });
    assert_eq!(outline(query.clone()), ["lookupo([(:a, 1), (:b, 2)], :b, 2) #2", " lookupo([(:b, 2)], :b, 2) #1"]);
    let explanation = query.explain();
    assert!(matches!(explanation.outcome(), Outcome::Answer(answer) if *answer.term() == term!(2)));
    assert!(explanation.failures().is_empty() && explanation.conflict().is_none());
    assert_says(explanation, "by clause 2 at tests/explain/main.rs:");
}

#[test]
fn a_goal_that_waited_stands_where_it_was_written() {
    defrel! {
        fn deadendo(x) { not!(edge(x, _)) }
    }
    let db = db![edge(1, 2), edge(2, 3)];
    let query = run!(|q| {
        deadendo(q);
        edge(_, q)
    })
    .with_db(&db);
    assert_eq!(outline(query), ["deadendo(3)", " not!(edge(x, _)) with x = 3", "edge(2, 3) fact"]);
}

#[test]
fn it_goes_through_tables_to_the_facts() {
    let db = db![edge(1, 2), edge(2, 1), edge(2, 3)];
    assert_eq!(
        outline(run!(|_| patho(1, 3)).with_db(&db)),
        ["patho(1, 3) #2", " patho(1, 2) #1", "  edge(1, 2) fact", " edge(2, 3) fact"]
    );
}

#[test]
fn the_querys_own_choices_are_in_it() {
    let explanation = explained(run!(|q| {
        conde!(q == 1, q == 2);
        q != 1
    }));
    assert_eq!(explanation.derivation()[0].choices()[0].number(), 2);
    assert_says(explained(run!(|q| q == 1)), "The first answer is 1");
}

#[test]
fn the_answer_is_the_querys_first() {
    let queries = [
        run!(|l| {
            membero(1, l);
            membero(2, l);
            l != [1, 2, ..]
        }),
        run!(|x, y| conde!(
            {
                appendo(x, y, [1, 2, 3]);
                y == []
            },
            lookupo([(1, 2), (3, 4)], 3, x)
        )),
        run!(|q| {
            pred!(|q: i64| q > 2);
            conde!(each!(q, 0..), membero(q, [1, 2, 9]))
        }),
    ];
    for query in queries.into_iter().flat_map(|query| [query.clone(), query.depth_first()]) {
        let Outcome::Answer(answer) = query.explain().outcome().clone() else { panic!("{query:?} has an answer") };
        assert_eq!(Some(answer), query.first().unwrap());
    }
}

db_rel!(owner(who));

defrel! {
    #[tabled]
    fn may(who, _what) { owner(who) }

    #[tabled]
    fn signed(letter) { fresh!(|who| { appendo(_, [who], letter); owner(who) }) }

    #[tabled]
    fn apart(x) { conde!({ x != 1; owner(:ann) }, { x != 2; owner(:bob) }) }
}

/// The facts of a derivation that leaves nothing out.
#[track_caller]
fn facts(explanation: Explanation) -> Vec<String> {
    assert_eq!(explanation.omitted_inferences(), 0, "{explanation}");
    explanation.derivation().iter().filter(|it| it.is_fact()).map(|fact| fact.goal().to_string()).collect()
}

#[test]
fn it_goes_through_a_table_that_was_filled_under_a_cover() {
    let db = db![edge(1, 2), edge(2, 3)];
    for query in [
        run!(|y| fresh!(|n| {
            findall!(count(n), |z| patho(1, z));
            patho(1, y);
            y == 3
        })),
        run!(|y| {
            not!(not!(patho(1, 3)));
            y == 3;
            patho(1, y)
        }),
    ] {
        assert_eq!(facts(explained(query.with_db(&db))), ["edge(1, 2)", "edge(2, 3)"]);
    }
}

#[test]
fn it_goes_through_the_open_answer_that_was_used() {
    let db = db![owner(:ann), owner(:bob)];
    assert_eq!(facts(explained(run!(|what| { may(:bob, what); what == :read }).with_db(&db))), ["owner(:bob)"]);
    // The two answers differ only in their constraints.
    assert_eq!(
        facts(explained(
            run!(|x| {
                apart(x);
                x == 1
            })
            .with_db(&db)
        )),
        ["owner(:bob)"]
    );
    assert_eq!(
        facts(explained(
            run!(|x| {
                apart(x);
                x == 2
            })
            .with_db(&db)
        )),
        ["owner(:ann)"]
    );
}

#[test]
fn long_answers_are_told_apart() {
    let letter = |who: Term| Term::list((0..300).map(|i| term!(i)).chain([who]));
    let (of_ann, of_bob) = (letter(term!(:ann)), letter(term!(:bob)));
    let query = run!(|letter| {
        membero(letter, [of_ann, of_bob]);
        signed(letter);
        letter != of_ann
    })
    .depth_first();
    assert_eq!(facts(query.with_db(&db![owner(:ann), owner(:bob)]).explain()), ["owner(:bob)"]);
}

#[test]
fn what_there_was_no_room_for_is_said_to_be_left_out() {
    let db: Db = (1..4_000).map(|i| fact!(edge({ i / 2 }, i))).collect();
    let query = run!(|_| fresh!(|y| {
        patho(0, y);
        y == 3_999
    }))
    .with_db(&db);
    // The way up from a node halves it, and 3,999 has 12 bits.
    assert_eq!(facts(query.explain()).len(), 12);
    let cramped = query.max_memory(6 << 20).explain();
    assert!(matches!(cramped.outcome(), Outcome::Answer(_)) && cramped.omitted_inferences() > 0, "{cramped}");
    assert_says(cramped, "leaves out");
}

#[test]
fn a_test_is_in_it_however_its_macro_is_named() {
    let why = run!(|x| {
        membero(x, [1, 2, 3]);
        kanren_core::fd!(x >= 2);
        kanren_core::pred!(|x: i64| x < 9)
    })
    .why(3);
    assert_says(&why, "3 >= 2");
    assert_says(&why, "x < 9) with x = 3");
}
