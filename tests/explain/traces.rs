//! Traces and profiles.

use kanren_core::explain::{Event, EventKind, Profile};
use kanren_core::prelude::*;

use crate::{assert_says, edge, lookupo, naturalo, patho};

fn lines<T>(query: Query<T>) -> Vec<String> {
    let mut lines = Vec::new();
    query.trace(|event| lines.push(event.to_string())).unwrap();
    lines
}

/// The calls, answers and failures of a relation.
fn counts(profile: &Profile, name: &str) -> [u64; 3] {
    let usage = profile.relations().iter().find(|usage| usage.name() == name).unwrap();
    [usage.calls(), usage.answers(), usage.failures()]
}

#[test]
fn depth_first_events_come_in_prologs_order() {
    let db = db![edge(1, 2), edge(1, 3), edge(3, 4)];
    assert_eq!(
        lines(
            run!(|x, y| {
                edge(1, x);
                edge(x, y)
            })
            .with_db(&db)
            .depth_first()
        ),
        [
            "call   edge(1, _)",
            "answer edge(1, 2)",
            "call   edge(2, _)",
            "fail   edge(2, _)",
            "answer edge(1, 3)",
            "call   edge(3, _)",
            "answer edge(3, 4)",
        ]
    );
}

#[test]
fn interleaved_branches_take_turns_and_none_runs_ahead() {
    let mut calls = Vec::new();
    let query = run!(1, |q| conde!(lookupo([(1, 1), (2, 2), (3, 3)], 3, q), lookupo([(4, 4), (5, 5)], 5, q)));
    let answers =
        query.trace(|event| calls.extend((event.kind() == EventKind::Call).then(|| event.goal().to_string())));
    assert_eq!(answers.unwrap()[0].to_string(), "5");
    assert_eq!(
        calls,
        [
            "lookupo([(1, 1), (2, 2), (3, 3)], 3, _)",
            "lookupo([(4, 4), (5, 5)], 5, _)",
            "lookupo([(2, 2), (3, 3)], 3, _)",
            "lookupo([(5, 5)], 5, _)",
        ]
    );
}

#[test]
fn a_trace_gives_the_querys_answers_in_their_order() {
    let db = db![edge(1, 2), edge(2, 3), edge(3, 1)];
    let queries = [
        run!(20, |x, y| {
            naturalo(x);
            conde!(naturalo(y), appendo(y, _, x))
        }),
        run!(9, |q| conda!(
            {
                naturalo(q);
                q != []
            },
            q == 0
        )),
        run!(|q| {
            membero(q, [1, 2, 3]);
            not!(edge(q, 1));
            onceo!(naturalo(_))
        })
        .with_db(&db),
    ];
    for query in queries {
        assert_eq!(query.trace(|_| {}).unwrap(), query.to_vec().unwrap());
    }
}

#[test]
fn the_work_of_a_table_is_traced() {
    let db = db![edge(1, 2), edge(2, 1)];
    let query = run!(|q| patho(1, q)).with_db(&db);
    let answers = query.trace(|_| {}).unwrap();
    assert_eq!(answers.iter().map(ToString::to_string).collect::<Vec<_>>(), ["2", "1"]);
    let lines = lines(query);
    assert!(lines.iter().any(|line| line == "answer   edge(2, 1)"), "{lines:#?}");
    // The inner call has no answer when it is made, and gets them later.
    assert!(!lines.iter().any(|line| line.starts_with("fail")), "{lines:#?}");
}

#[test]
fn the_library_keeps_its_inside_to_itself() {
    assert_eq!(lines(run!(|q| lengtho([1, 2], q))), ["call   lengtho([1, 2], _)", "answer lengtho([1, 2], 2)"]);
    let profile = run!(|q| lengtho(q, _)).max_steps(1000).profile();
    assert_eq!(profile.relations().iter().map(|usage| usage.name()).collect::<Vec<_>>(), ["lengtho"]);
}

#[test]
fn events_reach_the_callback_while_the_search_runs() {
    let token = kanren_core::CancelToken::new();
    let query = run!(|q| naturalo(q)).cancel_on(&token);
    let stop_when_deep = |event: &Event| {
        if event.depth() == 5 {
            token.cancel();
        }
    };
    let error = query.trace(stop_when_deep).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}

#[test]
fn a_profile_counts_by_relation() {
    // Three lookups that go 1, 2 and 3 calls deep. The last finds nothing at any depth.
    let profile = run!(|key, value| { membero(key, [:a, :b, :c]); lookupo([(:a, 1), (:b, 2)], key, value) }).profile();
    assert_eq!(counts(&profile, "lookupo"), [6, 1 + 2, 3]);
    assert_eq!(counts(&profile, "membero"), [1, 3, 0]);
    assert!(profile.answers() == 2 && profile.error().is_none());
    assert!(profile.relations().iter().map(|usage| usage.steps()).sum::<u64>() <= profile.steps());
    assert_says(profile, "relation  calls  answers  failures");
}

#[test]
fn relations_of_one_name_are_counted_apart() {
    mod other {
        kanren_core::defrel! {
            pub fn naturalo(n) { n == 0 }
        }
    }
    let profile = run!(|_| {
        naturalo([]);
        other::naturalo(0)
    })
    .profile();
    assert_eq!(profile.relations().iter().map(|usage| usage.calls()).collect::<Vec<_>>(), [1, 1]);
}
