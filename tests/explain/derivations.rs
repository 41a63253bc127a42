//! How a first answer came about.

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
