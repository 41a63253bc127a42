//! Explanations obey the query's limits, and take little room however long the search is.

use std::time::Duration;

use kanren_core::explain::Outcome;
use kanren_core::prelude::*;
use kanren_core::{CancelToken, Explanation};

use crate::support::on_a_small_stack;
use crate::{assert_says, naturalo};

defne! {
    fn spino(n) { (_) => fresh!(|m| { m == n; spino(m) }) }

    fn lengthyo(l, last) {
        ([last], _),
        ([_, ..rest], _) => { lengthyo(rest, last); succeed() },
    }
}

#[track_caller]
fn stopped_by(explanation: &Explanation) -> ErrorKind {
    let Outcome::Stopped(error) = explanation.outcome() else { panic!("{explanation}") };
    assert!(explanation.to_string().lines().count() <= 24, "{explanation}");
    error.kind()
}

#[test]
fn a_limit_names_the_relations_that_used_the_steps() {
    let explanation = run!(|q| {
        membero(q, [1]);
        spino(q)
    })
    .max_steps(10_000)
    .explain();
    assert_eq!(stopped_by(&explanation), ErrorKind::StepLimit);
    let busiest = &explanation.relations()[0];
    assert!(busiest.name() == "spino" && busiest.steps() > 9_900 && busiest.calls() > 9_900, "{explanation}");
    assert_eq!(busiest.location().map(|(file, _)| file), Some(file!()));
    assert_says(&explanation, "spino    99%");
    assert_says(&explanation, "in spino(1), called at tests/explain/limits.rs");
}

#[test]
fn every_limit_stops_it() {
    let (endless, token) = (run!(|q| { naturalo(q); q == :never }), CancelToken::new());
    assert_eq!(stopped_by(&endless.clone().timeout(Duration::from_millis(20)).explain()), ErrorKind::Timeout);
    assert_eq!(stopped_by(&endless.clone().max_memory(100_000).explain()), ErrorKind::MemoryLimit);
    token.cancel();
    assert_eq!(stopped_by(&endless.clone().cancel_on(&token).explain()), ErrorKind::Cancelled);

    let endless = endless.max_steps(1000);
    assert_eq!(endless.trace(|_| {}).unwrap_err().kind(), ErrorKind::StepLimit);
    assert_eq!(endless.profile().error().unwrap().kind(), ErrorKind::StepLimit);
    assert_eq!(endless.search_tree(usize::MAX).error().unwrap().kind(), ErrorKind::StepLimit);
}

#[test]
fn it_needs_about_as_many_steps_as_the_query() {
    let numbers = Vec::from_iter(0..100);
    let query = run!(|q| {
        lengthyo(numbers, q);
        membero(q, numbers);
        q == 0
    });
    let needed = (1..).map(|tens| 10 * tens).find(|&steps| query.clone().max_steps(steps).first().is_ok()).unwrap();
    assert!(matches!(query.max_steps(2 * needed).explain().outcome(), Outcome::Empty));
}

#[test]
fn an_error_comes_with_its_goal_and_calls() {
    defrel! {
        fn positiveo(n) { project!(|n: i64| n == { n.abs() }) }
    }
    let explanation = run!(|q| positiveo(q)).explain();
    assert_eq!(stopped_by(&explanation), ErrorKind::Unbound);
    assert_says(&explanation, "in positiveo(_), called at tests/explain/limits.rs");
}

#[test]
fn an_endless_loop_is_explained_in_constant_memory() {
    fn forever(n: Term) -> Goal {
        fresh!(|m| {
            m != n;
            numbero(m);
            pred!(|n: i64| n > 0);
            forever(n)
        })
    }
    for query in [run!(|q| spino(q)), run!(|_| forever(1))] {
        let explanation = query.max_memory(6 << 20).max_steps(200_000).explain();
        assert_eq!(stopped_by(&explanation), ErrorKind::StepLimit);
    }
}

#[test]
fn a_deep_search_needs_no_deep_stack() {
    on_a_small_stack(|| {
        let numbers = Vec::from_iter(0..30_000);
        let proved = run!(|q| lengthyo(numbers, q)).explain();
        // Each level but the last calls `succeed` too, and the query is a goal.
        assert_eq!(proved.derivation().len() as u64 + proved.omitted_inferences(), 2 * 30_000);
        assert!(proved.derivation().len() <= 10_001 && proved.to_string().lines().count() <= 24);

        let refuted = run!(|_| lengthyo(numbers, :never)).explain();
        let failure = refuted.failures().iter().find(|failure| failure.goal().relation().is_some()).unwrap();
        assert!(failure.depth() == 30_000 && failure.calls().len() <= 50, "{refuted}");
        assert_says(refuted, "in 29,998 more calls");
    });
}

#[test]
fn a_deep_term_needs_no_deep_stack() {
    on_a_small_stack(|| {
        let deep = (0..100_000).fold(term!(0), |inner, _| term!([inner]));
        assert_says(
            run!(|q| {
                q == deep;
                q == 1
            })
            .explain(),
            "[[[[",
        );
    });
}
