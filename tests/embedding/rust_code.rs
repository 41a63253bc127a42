//! Rust inside relations: what it sees, when it runs, and what happens when it goes wrong.

use crate::support::{answers, failure, shown, tunings};
use kanren_core::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

/// Records what Rust code has run.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<i64>>>);

impl Log {
    fn note(&self, value: i64) -> i64 {
        self.0.lock().unwrap().push(value);
        value
    }

    fn take(&self) -> Vec<i64> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

defrel! {
    fn doubleo(n, twice) { project!(|n: i64| twice == { n * 2 }) }
}

#[test]
fn project_gives_rust_values() {
    assert_eq!(
        answers(run!(|q| fresh!(|n| {
            membero(n, [1, 2]);
            doubleo(n, q)
        }))),
        ["2", "4"]
    );
    let query = run!(|q| fresh!(|words, glue| {
        words == ["a", "b"];
        glue == "-";
        project!(|words: Vec<String>, glue: String| q == { words.join(&glue) });
    }));
    assert_eq!(answers(query), ["\"a-b\""]);
}

#[test]
fn a_failed_projection_names_its_variable_relation_and_file() {
    for (query, kind) in
        [(run!(|q| doubleo(_, q)), ErrorKind::Unbound), (run!(|q| doubleo(:a, q)), ErrorKind::Conversion)]
    {
        let error = query.first().unwrap_err();
        assert_eq!(error.kind(), kind);
        assert!(["`n`", "doubleo", "rust_code.rs:"].iter().all(|part| error.to_string().contains(part)), "{error}");
    }
}

#[test]
fn an_error_waits_for_its_turn_and_ends_the_answers() {
    for (name, tuning) in tunings() {
        let query = tuning.apply(&run!(|q| fresh!(|n| { membero(n, [1, :a, 3]); doubleo(n, q) })));
        let seen: Vec<_> = query.iter().map(|answer| answer.map(|a| a.to_string()).map_err(|e| e.kind())).collect();
        assert_eq!(seen, [Ok("2".to_owned()), Err(ErrorKind::Conversion)], "{name}");
    }
}

/// One query for each way to run Rust code. Each notes 1, 2, 3 as it comes to the answers 1, 2, 3.
fn noting_queries(log: &Log) -> Vec<Query<i64>> {
    let [a, b, c, d, e, f] = [(); 6].map(|()| log.clone());
    let closure = move |n: Term| all!(n == { f.note(n.get().unwrap()) });
    vec![
        run!(|q: i64| {
            membero(q, [1, 2, 3]);
            pred!(|q: i64| a.note(q) > 0)
        }),
        run!(|q: i64| fresh!(|n| {
            membero(n, [1, 2, 3]);
            project!(|n: i64| q == { b.note(n) })
        })),
        run!(|q: i64| fresh!(|n| {
            when!(|n: i64| q == { c.note(n) });
            membero(n, [1, 2, 3])
        })),
        run!(|q: i64| each!(q, (1..=3).map(move |n| d.note(n)))),
        run!(|q: i64| {
            membero(q, [1, 2, 3]);
            rust!(all!(q == { e.note(q.get().unwrap()) }))
        }),
        run!(|q: i64| {
            membero(q, [1, 2, 3]);
            closure(q)
        }),
    ]
}

#[test]
fn rust_code_does_not_run_before_its_turn() {
    let log = Log::default();
    for (index, query) in noting_queries(&log).into_iter().enumerate() {
        let tuned = tunings().into_iter().map(|(_, tuning)| tuning.apply(&query));
        for query in tuned.chain([query.clone(), query.clone().depth_first()]) {
            let mut answers = query.iter();
            assert_eq!(log.take(), [0; 0], "query {index} ran before it was read");
            assert_eq!(answers.next().unwrap().unwrap(), 1);
            assert_eq!(log.take(), [1], "query {index}");
            assert_eq!(answers.count(), 2);
            assert_eq!(log.take(), [2, 3], "query {index}");
        }
    }
}

#[test]
fn side_effects_come_in_the_order_of_the_plain_search() {
    let log = Log::default();
    let (left, right) = (log.clone(), log.clone());
    let query = run!(4, |q| conde!(
        {
            appendo(_, [q, ..], [1, 2, 3, 4]);
            pred!(|q: i64| left.note(q) > 1)
        },
        {
            membero(q, [10, 20, 30, 40]);
            onceo!(pred!(|q: i64| right.note(q) > 10))
        },
    ));
    let expected = (shown(query.clone()), log.take());
    assert_eq!(expected.1.len(), 6);
    for (name, tuning) in tunings() {
        assert_eq!((shown(tuning.apply(&query)), log.take()), expected, "{name}");
    }
}

#[test]
fn an_expression_in_a_relation_is_evaluated_when_it_is_reached() {
    defrel! { fn guarded(q) { q == 1; q == { u8::try_from(300).unwrap() } } }
    assert_eq!(answers(run!(|q| conde!(guarded(2), q == 3))), ["3"]);
    assert_eq!(
        shown(run!(1, |q| conde!(membero(q, [3]), {
            membero(_, [0]);
            guarded(1)
        }))),
        ["3"]
    );
}

#[test]
fn an_expression_in_a_query_is_evaluated_once_when_it_is_built() {
    let log = Log::default();
    let query = run!(|q| {
        membero(_, [1, 2]);
        q == { log.note(7) }
    });
    assert_eq!(log.take(), [7]);
    assert_eq!(answers(query), ["7", "7"]);
    assert_eq!(log.take(), [0; 0]);
}

#[test]
fn rust_code_gets_a_clone_of_its_captures_each_time() {
    let words = vec!["a".to_owned(), "b".to_owned()];
    let query = run!(|n, word| {
        membero(n, [1, 2]);
        each!(word, words.into_iter().rev().skip(1))
    });
    assert_eq!(answers(query), ["(1, \"a\")", "(2, \"a\")"]);
}

#[test]
fn captures_are_dropped_with_the_query() {
    let shared = Arc::new(2_i64);
    let captured = Arc::clone(&shared);
    let mut answers = run!(|q| each!(q, (0..).map(move |n: i64| n * *captured))).into_iter();
    assert_eq!(answers.nth(3).unwrap().unwrap().to_string(), "6");
    drop(answers);
    assert_eq!(Arc::strong_count(&shared), 1);
}

#[test]
fn an_endless_iterator_hides_no_answer() {
    assert!(shown(run!(5, |q| conde!(each!(q, 0_i64..), membero(q, [:a])))).contains(&":a".to_owned()));
    assert_eq!(
        shown(run!(2, |q| {
            pred!(|q: i64| q % 7 == 0);
            each!(q, 1_i64..)
        })),
        ["7", "14"]
    );
}

#[test]
fn a_panic_reaches_the_caller_and_leaves_other_queries_sound() {
    let mut bystander = run!(|q: i64| membero(q, [1, 2])).into_iter();
    assert_eq!(bystander.next().unwrap().unwrap(), 1);

    let query = run!(|q: i64| {
        membero(q, [1, 0]);
        not!(pred!(|q: i64| if q == 0 { panic!("mine") } else { false }))
    });
    for _ in 0..2 {
        let panic = catch_unwind(AssertUnwindSafe(|| query.to_vec())).unwrap_err();
        assert_eq!(panic.downcast_ref::<&str>(), Some(&"mine"));
        assert_eq!(query.first().unwrap(), Some(1));
    }
    assert_eq!(bystander.next().unwrap().unwrap(), 2);
}

#[test]
fn a_run_that_panicked_gives_no_more_answers() {
    let mut answers = run!(|q: i64| {
        membero(q, [0, 1, 2]);
        pred!(|q: i64| 2 / q > 0)
    })
    .into_iter();
    assert!(catch_unwind(AssertUnwindSafe(|| answers.next())).is_err());
    assert!(!matches!(answers.next(), Some(Ok(_))));
}

#[test]
fn a_query_runs_inside_another() {
    let length = |l: Vec<i64>| run!(|n: i64| lengtho(l, n)).first().unwrap().unwrap();
    assert_eq!(
        answers(run!(|q| fresh!(|l| {
            l == [5, 6];
            project!(|l: Vec<i64>| q == { length(l) })
        }))),
        ["2"]
    );
}

#[test]
fn a_variable_of_a_live_run_is_an_error_in_another() {
    fn nested(outer: Term, verdict: Term) -> Goal {
        let kind = failure(run!(|q| q == [outer]));
        all!(verdict == { kind == ErrorKind::ForeignVariable })
    }
    assert_eq!(answers(run!(|q| nested(_, q))), ["true"]);
}

#[test]
fn a_variable_kept_from_a_finished_run_is_new_or_an_error() {
    let kept = Arc::new(Mutex::new(Vec::new()));
    let keeper = Arc::clone(&kept);
    let keep = move |term: Term| {
        keeper.lock().unwrap().push(term);
        succeed()
    };
    assert_eq!(
        shown(run!(|q| {
            keep(q);
            keep([1, q])
        })),
        ["_0"]
    );
    let [unbound, list] = <[Term; 2]>::try_from(kept.lock().unwrap().clone()).unwrap();
    assert_eq!(
        answers(run!(|q| {
            unbound == 5;
            q == unbound
        })),
        ["5"]
    );
    // The list went with its run, and must not pass for a variable that matches anything.
    assert!(!matches!(run!(|_q| list == 5).first(), Ok(Some(_))));
}

#[test]
fn a_format_string_sees_the_projected_variable_however_it_names_it() {
    // What a string would read if its mention were missed.
    #[allow(unused_variables)]
    let (w, größe_2) = (1_usize, 1_usize);
    let query = run!(|q: String| fresh!(|w, größe_2| {
        (w, größe_2) == (3, 2);
        project!(|w: usize, größe_2: usize| conde!(
            q == { format!("{:w$}", 7) },
            q == { format!("{:0w$}", 7) },
            q == { format!("{:+0w$}", 7) },
            q == { format!("{0:}>w$}", 7) },
            q == { format!("{:$<w$}", 7) },
            q == { format!("{:x^w$x}", 10) },
            q == { format!("{:.w$}", 0.5) },
            q == { format!("{:w$.größe_2$}", "abcd") },
            q == { format!(r#""{:w$}""#, 7) },
            q == { format!("\x7b\u{77}\x7d") },
            q == { format!("{{{w }}}") },
            q == {
                format!(
                    "{:\
                     w$}",
                    7
                )
            },
            q == { [format!("{}", format_args!("{:w$}", 7))].concat() },
        ))
    }));
    let expected = ["  7", "007", "+07", "}}7", "7$$", "xax", "0.500", "ab ", "\"  7\"", "3", "{3}", "  7", "  7"];
    assert_eq!(query.depth_first().to_vec().unwrap(), expected);
}

#[test]
fn looking_into_a_handle_stops_the_query_and_names_project() {
    fn verdict(holds: bool) -> Goal {
        if holds { succeed() } else { fail() }
    }
    let relations: [fn(Term, Term) -> Goal; 9] = [
        |a, b| verdict(a == b),
        |a, b| verdict(a < b),
        |a, _| verdict(std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), a) > 0),
        |a, _| verdict(matches!(a.view(), kanren_core::View::Data(_))),
        |a, _| verdict(a.get::<Option<String>>().is_ok()),
        |a, b| verdict(term!([1, a]) == term!([1, b])),
        |a, b| rust!(verdict(a == b)),
        |a, b| pred!(|| a == b),
        |a, b| each!(_, (0..2).filter(|&n| n == 1 && a == b)),
    ];
    for (at, relation) in relations.into_iter().enumerate() {
        let line = line!() + 1;
        let query = run!(|_| not!(relation(Some("ann"), Some("eve"))));
        for query in [query.clone(), query.clone().depth_first(), query.clone().any_order(), query.parallel()] {
            let error = query.to_vec().unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Unsupported, "{at}");
            assert!(error.to_string().contains("`project!"), "{error}");
            assert!(at >= 6 || error.to_string().contains(&format!("rust_code.rs:{line}")), "{error}");
        }
        assert!(run!(|_| relation(1, 2)).to_vec().is_ok());
    }

    // It was unbound when the function got it.
    let bound_since = |a: Term| all!(a == 1; pred!(|| a != term!(1)));
    assert_eq!(failure(run!(|q| bound_since(q))), ErrorKind::Unsupported);
}

#[test]
fn a_handle_may_be_printed_and_an_unbound_one_viewed() {
    let printed = |a: Term, text: Term| all!(text == { format!("{a} {a:?}") });
    assert_eq!(answers(run!(|q| printed([1], q))), [r#""_0 _0""#]);
    let is_open = |a: Term| each!(a, [matches!(a.view(), kanren_core::View::Var(_))]);
    assert_eq!(answers(run!(|q| is_open(q))), ["true"]);
}

#[test]
fn two_arguments_that_are_one_variable_have_one_identity() {
    fn is_one_variable(a: Term, _: Term, b: Term, verdict: Term) -> Goal {
        let (kanren_core::View::Var(a), kanren_core::View::Var(b)) = (a.view(), b.view()) else { return fail() };
        all!(verdict == { a == b })
    }
    assert_eq!(answers(run!(|q| fresh!(|x, y| is_one_variable(x, y, x, q)))), ["true"]);
    assert_eq!(answers(run!(|q| fresh!(|x, y| is_one_variable(x, x, y, q)))), ["false"]);
}
