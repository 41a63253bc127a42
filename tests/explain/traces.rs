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

defne! {
    fn at_even(x, l) { (_, [x, ..]), (_, [_, ..rest]) => at_odd(x, rest) }

    fn at_odd(x, l) { (_, [_, ..rest]) => at_even(x, rest) }

    fn late(x, l) { (_, [_, ..rest]) => late(x, rest), (_, _) => at_even(x, l) }
}

#[test]
fn a_profile_counts_last_calls_as_a_trace_shows_them() {
    let items = [1, 2, 3, 1, 1, 4, 5];
    for query in [
        run!(|x| at_even(x, items)),
        run!(|_| at_even(1, items)),
        run!(|x| late(x, items)),
        run!(|x| {
            at_odd(x, items);
            late(x, items)
        }),
    ] {
        for query in [query.clone().depth_first(), query] {
            let (profile, lines) = (query.profile(), lines(query));
            for name in ["at_even", "at_odd"] {
                let count =
                    |kind| lines.iter().filter(|line| line.contains(kind) && line.contains(name)).count() as u64;
                assert_eq!(counts(&profile, name), ["call", "answer", "fail"].map(count), "{lines:#?}");
            }
        }
    }
}

#[test]
fn a_profile_counts_each_answer_at_every_level_of_a_long_recursion() {
    let n = 10_000;
    let items = Vec::from_iter(0..2 * n);
    let profile = run!(|x| at_even(x, items)).profile();
    assert_eq!(counts(&profile, "at_even"), [n + 1, n * (n + 1) / 2, 1]);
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
