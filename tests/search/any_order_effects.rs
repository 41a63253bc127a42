//! Under `.any_order()`, the goals whose place matters: effectful Rust code, groups and optima.

use crate::support::{NONE, shown, tunings};
use kanren_core::prelude::*;
use std::sync::{Arc, Mutex};

/// Notes each value that it is given.
#[derive(Default)]
struct Log(Mutex<Vec<i64>>);

impl Log {
    fn note(&self, value: i64) -> bool {
        self.0.lock().unwrap().push(value);
        true
    }
}

/// The sorted answers and effects, which must be the same under every tuning.
#[track_caller]
fn outcome(query: &Query<Answer>) -> (Vec<String>, Vec<i64>) {
    let run = |query: Query<Answer>| {
        let log = Arc::new(Log::default());
        let answers = shown(query.with_context(Arc::clone(&log)).max_steps(1_000_000));
        (answers, log.0.lock().unwrap().clone())
    };
    let (mut answers, mut effects) = run(query.clone());
    for (name, tuning) in tunings() {
        assert_eq!(run(tuning.apply(query)), (answers.clone(), effects.clone()), "{name}");
    }
    answers.sort();
    effects.sort();
    (answers, effects)
}

/// Checks that any order has the default search's answers, and both have just these `effects`.
#[track_caller]
fn has_effects(query: Query<Answer>, effects: &[i64]) {
    let expected = outcome(&query);
    assert_eq!(expected.1, effects);
    assert_eq!(outcome(&query.any_order()), expected);
}

defrel! {
    fn logged(n) { pred!(|n: i64, #[context] log: &Log| log.note(n)) }

    #[tabled]
    fn logged_once(n) { logged(n) }

    /// Holds of 1, and forks before it can tell.
    fn allowed(n) { fresh!(|x| { membero(x, [1, 2, 3]); membero(x, [1, 4, 5]); membero((x, n), [(1, 1), (2, 2)]) }) }

    #[waits(n)]
    fn allowed_later(n) { allowed(n) }
}

#[test]
fn no_effect_passes_a_call_that_refuses_its_value() {
    for (n, effects) in [(1, &[1][..]), (2, &[])] {
        has_effects(
            run!(|_| {
                allowed(n);
                logged(n)
            }),
            effects,
        );
        has_effects(
            run!(|_| {
                allowed(n);
                logged_once(n)
            }),
            effects,
        );
        has_effects(
            run!(|_| {
                allowed(n);
                not!(logged(n))
            }),
            effects,
        );
        has_effects(
            run!(|_| {
                allowed(n);
                not!(not!(logged_once(n)))
            }),
            effects,
        );
        has_effects(
            run!(|_| {
                allowed(n);
                onceo!(conde!(fail(), logged(n)))
            }),
            effects,
        );
        has_effects(
            run!(|_| {
                allowed(n);
                conda!(conde!(succeed(), logged(n)), fail())
            }),
            effects,
        );
        has_effects(
            run!(|l| {
                allowed(n);
                findall!(l, |x| {
                    membero(x, [1, 7]);
                    x == n;
                    logged(x)
                })
            }),
            effects,
        );
        has_effects(
            run!(|_| {
                allowed(n);
                everyg!([n], |x| logged(x))
            }),
            effects,
        );
        has_effects(
            run!(|x| {
                allowed(n);
                project!(|#[context] log: &Log| each!(x, [log.note(n)]))
            }),
            effects,
        );
    }
}

#[test]
fn an_effect_waits_for_a_call_that_has_stopped_waiting() {
    has_effects(
        run!(|n| {
            allowed_later(n);
            membero(n, [1, 2]);
            logged(n)
        }),
        &[1],
    );
    has_effects(
        run!(|n| {
            allowed_later(n);
            logged(n);
            membero(n, [1, 2])
        }),
        &[1],
    );
    has_effects(
        run!(|n| {
            allowed_later(n);
            conde!(
                {
                    n == 1;
                    logged(n)
                },
                {
                    n == 2;
                    logged(n)
                }
            )
        }),
        &[1],
    );
}

#[test]
fn an_effect_that_is_woken_waits_for_the_calls_before_it() {
    has_effects(
        run!(|n| {
            membero(n, [1, 2]);
            allowed(n);
            logged(n)
        }),
        &[1],
    );
}

#[test]
fn an_effect_does_not_wait_for_a_call_that_waits_for_it() {
    has_effects(
        run!(|n| {
            allowed_later(n);
            project!(|#[context] log: &Log| n == { i64::from(log.note(5)) })
        }),
        &[5],
    );
}

#[test]
fn an_effect_after_an_optimum_sees_only_the_best() {
    let query = run!(|x| {
        fd!(x in 0..9);
        fd::maximize(x, [x]);
        pred!(|x: i64, #[context] log: &Log| log.note(x))
    });
    has_effects(query, &[8]);
    has_effects(
        run!(|x| {
            fd!(x in 0..9);
            fd::maximize(x, [x]);
            logged(x)
        }),
        &[8],
    );
}

#[test]
fn code_without_effects_still_overtakes() {
    let queries = [
        run!(|l| fresh!(|n| {
            membero(0, l);
            pred!(|n: i64| n > 5);
            n == 3
        })),
        run!(|l| {
            membero(0, l);
            not!(allowed(1))
        }),
        run!(|l| {
            membero(0, l);
            rust!(fail())
        }),
        run!(|l| {
            membero(0, l);
            each!(7, 0..3)
        }),
    ];
    for query in queries {
        assert_eq!(outcome(&query.any_order()).0, NONE);
    }
}

#[test]
fn an_optimum_respects_the_goals_that_wait() {
    let query = run!(|x| {
        fd!(x in 0..9);
        pred!(|x: i64| x % 4 == 3);
        fd::minimize(x, [x])
    });
    assert_eq!(outcome(&query.any_order()).0, ["3"]);
    let query = run!(|x| {
        fd!(x in 0..9);
        fd::minimize(x, [x]);
        not!(membero(x, [0, 1, 3]))
    });
    assert_eq!(outcome(&query.any_order()).0, ["2"]);
    let query = run!(|_| not!(fresh!(|x| {
        fd!(x in -3..9);
        allowed_later(x);
        fd::maximize(x, [x])
    })));
    assert_eq!(outcome(&query.any_order()).0, NONE);
}

#[test]
fn a_group_runs_after_the_goals_that_bind_its_key() {
    let query = run!(|k, n| {
        each!(k, 1..4);
        findall!(count(n) by k, |x| fd!(x in 0..k))
    });
    assert_eq!(outcome(&query.any_order()).0, ["(1, 1)", "(2, 2)", "(3, 3)"]);

    db_rel!(item(key, value));
    let db: Db = (0..2_000).map(|i| fact!(item({ i / 2 }, i))).collect();
    let query = run!(|k, n, total| {
        findall!(count(n) by k, |v| item(k, v));
        findall!(sum(total) by k, |v| item(k, v));
    });
    assert_eq!(shown(query.with_db(&db).any_order().max_steps(200_000)).len(), 1_000);
}
