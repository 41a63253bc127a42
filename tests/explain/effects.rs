//! An explanation runs effectful code no more than one run of the query does.

use std::sync::{Arc, Mutex};

use kanren_core::Explanation;
use kanren_core::explain::Outcome;
use kanren_core::prelude::*;

use crate::assert_says;

db_rel!(owns(user, file));

/// Notes each value that effectful code is given.
#[derive(Default)]
struct Log(Mutex<Vec<i64>>);

impl Log {
    fn note(&self, value: i64) -> i64 {
        self.0.lock().unwrap().push(value);
        value
    }

    fn take(&self) -> Vec<i64> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

// Each kind of Rust code, as a relation between a file and the one after it.
defrel! {
    fn by_test(file, next) { pred!(|file: i64, #[context] log: &Log| log.note(file) > 0); fd!(next == file + 1) }
    fn by_value(file, next) { project!(|file: i64, #[context] log: &Log| next == { log.note(file) + 1 }) }
    fn by_items(file, next) { project!(|file: i64, #[context] log: &Log| each!(next, [file].map(|it| log.note(it) + 1))) }
    fn by_goal(file, next) {
        project!(|file: i64, #[context] log: &Log| rust!({ let after = log.note(file) + 1; Goal::all([all!(next == after)]) }))
    }
    fn by_summary(file, next) { findall!([next], |found| by_goal(file, found)) }
}

/// Its closure is made anew in each run, and captures a Rust value.
fn by_function(file: Term, next: Term) -> Goal {
    let step = Arc::new(1);
    project!(|file: i64, #[context] log: &Log| next == { log.note(file) + *step })
}

/// Its goal holds a variable that came to it only as a Rust value.
fn by_capture(file: Term, next: Term) -> Goal {
    let held = [next];
    project!(|file: i64, #[context] log: &Log| rust!({
        let (after, [next]) = (log.note(file) + 1, held.clone());
        all!(next == after)
    }))
}

const KINDS: [fn(Term, Term) -> Goal; 7] = [by_capture, by_test, by_value, by_items, by_goal, by_summary, by_function];

/// Asks under every search, and holds the effects to be a start of those of one run.
#[track_caller]
fn harmless(query: Query, ask: impl Fn(&Query) -> Explanation, check: impl Fn(&Explanation)) {
    let log = Arc::new(Log::default());
    let query = query.with_db(&db![owns("eve", 7), owns("eve", 20), owns("ann", 500)]).with_context(Arc::clone(&log));
    for query in [query.clone().depth_first(), query.clone().any_order(), query.clone().max_steps(100_000), query] {
        query.to_vec().unwrap();
        let (of_one_run, explanation, effects) = (log.take(), ask(&query), log.take());
        assert!(of_one_run.starts_with(&effects), "{effects:?}, where one run has {of_one_run:?}\n{explanation}");
        check(&explanation);
    }
}

fn is_empty(explanation: &Explanation) {
    assert!(matches!(explanation.outcome(), Outcome::Empty), "{explanation}");
}

#[test]
fn no_trial_passes_a_guard() {
    for effect in KINDS {
        let denied = run!(|file| {
            file == 500;
            owns("eve", file);
            effect(file, _)
        });
        harmless(denied.clone(), Query::explain, is_empty);
        harmless(denied, |query| query.why_not(500), is_empty);
        harmless(
            run!(|file| {
                owns("eve", file);
                effect(file, _)
            }),
            |query| query.why_not(500),
            is_empty,
        );
    }
    harmless(
        run!(|file| {
            by_test(file, _);
            owns("eve", file)
        }),
        |query| query.why_not(500),
        is_empty,
    );
}

#[test]
fn trials_reuse_what_the_one_run_gave() {
    for effect in KINDS {
        let query = run!(|file| fresh!(|next| {
            owns("eve", file);
            effect(file, next);
            owns(file, "eve")
        }));
        harmless(query.clone(), Query::explain, is_empty);
        let query = query.with_db(&db![owns("eve", 7)]).with_context(Arc::new(Log::default()));
        assert_says(&query.explain().suspects()[0], r#"try `owns("eve", file)`"#);

        let query = run!(|next| fresh!(|file| {
            owns("eve", file);
            effect(file, next)
        }));
        harmless(query.clone(), |query| query.why(21), |explanation| assert_says(explanation, r#"owns("eve", 20)"#));
        harmless(query.clone(), Query::explain, |explanation| assert_says(explanation, "The first answer is 8"));
        // That another user's file would give 501 cannot be seen without running the code on it.
        harmless(
            query,
            |query| query.why_not(501),
            |explanation| assert!(!explanation.to_string().contains("try `owns"), "{explanation}"),
        );
    }
}

#[test]
fn no_effect_runs_past_the_querys_count() {
    let query = run!(1, |file| {
        owns("eve", file);
        by_test(file, _)
    });
    harmless(query.clone(), |query| query.why(7), |explanation| assert_says(explanation, "7 is an answer"));
    harmless(query, |query| query.why(20), |explanation| assert_says(explanation, "would have to run"));
}

#[test]
fn closures_that_differ_only_in_what_they_capture_are_told_apart() {
    fn avoid(x: Term) -> Goal {
        Goal::all([1, 2, 3].map(|i| vec![i]).map(|avoided| all!(pred!(|x: i64| !avoided.contains(&x)))))
    }
    let query = run!(|x| {
        membero(x, [2, 4]);
        avoid(x)
    });
    assert!(matches!(query.why(4).outcome(), Outcome::Answer(_)));
    is_empty(&query.why_not(2));
    let conflict = query.why_not(2).conflict().cloned().expect("the second test rules 2 out");
    assert!(conflict.clues().iter().any(|clue| clue.goal().source().starts_with("pred!")), "{conflict:?}");
}

#[test]
fn an_endless_iterator_is_reused_as_far_as_it_was_read() {
    let log = Arc::new(Log::default());
    let own = Arc::clone(&log);
    let query = run!(3, |n| each!(n, (0..).map(|it| own.note(it))));
    assert_says(query.why(2), "2 is an answer");
    assert_eq!(log.take(), [0, 1, 2]);
}

#[test]
fn no_edit_poisons_a_lock() {
    let store = Arc::new(Mutex::new(vec![10, 20]));
    let own = Arc::clone(&store);
    is_empty(
        &run!(|i: usize| {
            membero(i, [0, 1]);
            pred!(|i: usize| own.lock().unwrap()[i] > 50)
        })
        .explain(),
    );
    assert!(!store.is_poisoned());
}

#[test]
fn pure_code_runs_on_new_values() {
    defrel! {
        #[pure]
        fn is_long(word) { pred!(|word: String| word.len() > 3) }
    }
    let query = run!(|word| {
        word == "ab";
        is_long(word);
        word != "abcd!";
        _ == "abcd"
    });
    assert_says(query.explain(), r#"try `word == "abcd"`"#);
}

#[test]
fn no_trial_makes_arithmetic_panic() {
    // A panic that is caught would still abort a process that does not unwind.
    thread_local!(static PANICS: std::cell::Cell<u32> = const { std::cell::Cell::new(0) });
    let earlier = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        PANICS.set(PANICS.get() + 1);
        earlier(panic);
    }));
    defrel! {
        fn share(people, each) { when!(|people: i64| each == { 12 / people }) }
    }
    for query in [
        run!(|people| {
            pred!(|people: i64| 12 / people == 6);
            people == 1
        }),
        run!(|people| {
            share(people, 6);
            people == 1
        }),
    ] {
        assert_says(query.explain(), "then the only answer is 2");
        is_empty(&query.why_not(0));
    }
    assert_eq!(PANICS.get(), 0);
}

#[test]
fn a_panic_on_a_given_value_is_kept_in() {
    defrel! {
        #[pure]
        fn is_set(at) { pred!(|at: usize| [true, false][at]) }
    }
    is_empty(
        &run!(|at| {
            is_set(at);
            membero(at, [0, 1])
        })
        .why_not(5),
    );
}
