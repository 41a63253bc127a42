//! `.any_order()`. The reference tests hold it to its promise on random programs, and the mixed tests to brute force.

use crate::support::{NONE, failure, on_a_small_stack, shown, tunings};
use kanren_core::explain::Outcome;
use kanren_core::prelude::*;

/// The sorted answers in any order, which must be the same under every tuning and in parallel.
#[track_caller]
fn any(query: Query<Answer>) -> Vec<String> {
    let sorted = |mut answers: Vec<String>| {
        answers.sort();
        answers
    };
    let query = query.any_order().max_steps(2_000_000);
    let answers = shown(query.clone());
    for (name, tuning) in tunings() {
        assert_eq!(shown(tuning.apply(&query)), answers, "{name}");
    }
    assert_eq!(query.trace(|_| {}).unwrap().iter().map(Answer::to_string).collect::<Vec<_>>(), answers, "traced");
    assert_eq!(sorted(shown(query.parallel())), sorted(answers.clone()), "parallel");
    sorted(answers)
}

db_rel!(parent(old, young));

defne! {
    fn reversed(l, out) {
        ([], []),
        ([first, ..rest], _) => fresh!(|others| { reversed(rest, others); appendo(others, [first], out) }),
    }

    fn factorial(n, f) {
        (0, 1),
        (_, _) => fresh!(|m, g| { fd!(n > 0); fd!(m == n - 1); factorial(m, g); fd!(f == n * g) }),
    }

    fn climb(l) { (_) => climb([0, ..l]) }

    fn bits(l) {
        ([]),
        ([bit, ..rest]) => { membero(bit, [0, 1]); bits(rest) },
    }

    #[tabled]
    fn ancestor(old, young) {
        (_, _) => parent(old, young),
        (_, _) => fresh!(|middle| { ancestor(old, middle); ancestor(middle, young) }),
    }

    /// Its table for an unbound argument is infinite.
    #[tabled]
    fn zeros(l) {
        ([]),
        ([0, ..rest]) => zeros(rest),
    }
}

fn plain_member(x: Term, l: Term) -> Goal {
    fresh!(|first, rest| {
        conde!(x == first, plain_member(x, rest));
        l == [first, ..rest]
    })
}

#[test]
fn relations_run_in_either_direction() {
    assert_eq!(any(run!(|l| { membero(:red, l); membero(:blue, l); l == [_, _] })), ["[:blue, :red]", "[:red, :blue]"]);
    assert_eq!(any(run!(|l| reversed(l, [1, 2, 3]))), ["[3, 2, 1]"]);
    assert_eq!(any(run!(|l| reversed([1, 2, 3], l))), ["[3, 2, 1]"]);
    assert_eq!(any(run!(|n| factorial(n, 120))), ["5"]);
    assert_eq!(any(run!(|n| factorial(n, 100))), NONE);
}

#[test]
fn a_goal_that_fails_ends_its_endless_neighbours() {
    assert_eq!(
        any(run!(|q| {
            climb([]);
            membero(q, [1, 2]);
            membero(q, [3, 4])
        })),
        NONE
    );
    assert_eq!(
        any(run!(|l| {
            bits(l);
            factorial(_, 7)
        })),
        NONE
    );
    assert_eq!(
        any(run!(|l| fresh!(|n| {
            each!(n, 0..);
            membero(3, [1, 2])
        }))),
        NONE
    );
}

#[test]
fn the_library_and_plain_functions_take_part() {
    assert_eq!(
        any(run!(|n| {
            lengtho(_, n);
            fd!(n <= 2)
        })),
        ["0", "1", "2"]
    );
    assert_eq!(
        any(run!(|l| fresh!(|m| {
            permuteo(l, m);
            m == [1, 1, 2]
        }))),
        ["[1, 1, 2]", "[1, 2, 1]", "[2, 1, 1]"]
    );
    assert_eq!(
        any(run!(|l| {
            everyg!(l, |x| x == 1);
            lengtho(l, 2)
        })),
        ["[1, 1]"]
    );
    assert_eq!(
        any(run!(|x| fresh!(|l| {
            plain_member(x, l);
            l == [1, 2]
        }))),
        ["1", "2"]
    );
}

#[test]
fn a_tabled_call_with_an_open_argument_keeps_its_place() {
    let db = db![parent(1, 2), parent(2, 3), parent(3, 1), parent(3, 4)];
    let query = run!(|x| fresh!(|l| {
        membero(x, l);
        ancestor(1, x);
        l == [4, 5, 1]
    }));
    assert_eq!(any(query.with_db(&db)), ["1", "4"]);
    assert_eq!(
        any(run!(|l| {
            membero(l, [[0], [1], [0, 0]]);
            zeros(l)
        })),
        ["[0, 0]", "[0]"]
    );
}

#[test]
fn goals_that_look_at_values_wait_for_them() {
    assert_eq!(
        any(run!(|y| fresh!(|x| {
            project!(|x: i64| y == { x * x });
            membero(x, [2, 3])
        }))),
        ["4", "9"]
    );
    let sizes = run!(|x, size| {
        conda!({ fd!(x > 2); size == :big }, size == :small);
        membero(x, [1, 5])
    });
    assert_eq!(any(sizes), ["(1, :small)", "(5, :big)"]);
    assert_eq!(
        any(run!(|x| {
            not!(membero(x, [1]));
            membero(x, [1, 2])
        })),
        ["2"]
    );
    assert_eq!(
        any(run!(|l| {
            conda!(fail(), membero(1, l));
            l == [_]
        })),
        ["[1]"]
    );
    let labelled = run!(|x, l| {
        fd!(x in 1..=2);
        project!(|x: i64| {
            membero(x, l);
            l == [_]
        })
    });
    assert_eq!(any(labelled), ["(1, [1])", "(2, [2])"]);
}

#[test]
fn the_goal_under_a_guard_is_reordered_too() {
    assert_eq!(
        any(run!(|q| {
            not!(fresh!(|l| {
                membero(1, l);
                l == [2]
            }));
            q == 1
        })),
        ["1"]
    );
    assert_eq!(any(run!(|found| findall!(found, |l| reversed(l, [1, 2])))), ["[[2, 1]]"]);
}

#[test]
fn a_search_of_its_own_lets_a_finite_call_before_it_refuse_first() {
    defrel! {
        /// Without the first goal, it would go on down for ever.
        fn odd(n) { membero(n, [1, 2, 3, 4]); fresh!(|m| { fd!(m == n - 1); not!(odd(m)) }) }
    }
    assert_eq!(any(run!(|n| odd(n))), ["1", "3"]);
}

#[test]
fn a_recursion_does_not_outrun_the_negation_that_stops_it() {
    defne! {
        fn reaches(from, to, seen) {
            (_, from, _),
            (_, _, _) => fresh!(|next| { parent(from, next); not!(membero(next, seen)); reaches(next, to, [next, ..seen]) }),
        }

        fn reaches_reversed(from, to, seen) {
            (_, from, _),
            (_, _, _) => fresh!(|next| {
                reaches_reversed(next, to, [next, ..seen]);
                not!(membero(next, seen));
                parent(from, next);
            }),
        }
    }
    let ring: Db = (0..40).map(|n: i64| fact!(parent(n, { (n + 1) % 40 }))).collect();
    assert_eq!(any(run!(|q| reaches(0, 99, [0])).with_db(&ring)), NONE);
    let db = db![parent(1, 2), parent(2, 3), parent(3, 1), parent(2, 4), parent(3, 4), parent(4, 1), parent(1, 3)];
    assert_eq!(any(run!(|q| reaches_reversed(1, 4, [1])).with_db(&db)).len(), 3);
}

#[test]
fn summaries_and_best_answers_wait_for_what_they_need() {
    defne! {
        #[tabled(min = steps)]
        fn generations(old, young, steps) {
            (_, _, 1) => parent(old, young),
            (_, _, _) => fresh!(|middle, fewer| {
                project!(|fewer: i64| steps == { fewer + 1 });
                generations(old, middle, fewer);
                parent(middle, young);
            }),
        }
    }
    let db = db![parent(1, 2), parent(2, 3), parent(3, 1), parent(3, 4), parent(1, 4)];
    let query = run!(|young, n| {
        generations(1, young, n);
        membero(young, [3, 4])
    });
    assert_eq!(any(query.with_db(&db)), ["(3, 2)", "(4, 1)"]);
    let query = run!(|old, n| {
        findall!(count(n) by old, |young| parent(old, young));
        membero(old, [2, 3, 4])
    });
    assert_eq!(any(query.with_db(&db)), ["(2, 1)", "(3, 2)"]);
    let query = run!(|n| fresh!(|l| {
        findall!(sum(n), |x| membero(x, l));
        reversed(l, [1, 2, 3])
    }));
    assert_eq!(any(query), ["6"]);
}

#[test]
fn an_optimum_is_sought_after_all_calls() {
    assert_eq!(
        any(run!(|x| {
            fd!(x in 0..10);
            fd::minimize(x, [x]);
            fresh!(|f| {
                factorial(3, f);
                fd!(x > f)
            })
        })),
        ["7"]
    );
}

#[test]
fn what_cannot_be_sound_is_an_error() {
    assert_eq!(failure(run!(|x| conda!(x == 1, x == 2)).any_order()), ErrorKind::Unbound);
    assert_eq!(failure(run!(|x| onceo!(membero(x, [1]))).any_order()), ErrorKind::Unbound);
    let line = line!() + 1;
    for query in [run!(|x| lvaro(x)), run!(|x| nonlvaro(x)), run!(|x| copy_termo(x, _))] {
        let error = query.any_order().to_vec().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains(&format!("any_order.rs:{line}")), "{error}");
    }
}

#[test]
fn it_is_lazy_and_limited_and_the_later_search_wins() {
    assert_eq!(shown(run!(3, |l| membero(0, l)).any_order()).len(), 3);
    let query = run!(|l| {
        membero(0, l);
        l == [_]
    })
    .max_steps(10_000);
    assert_eq!(shown(query.clone().depth_first().any_order()), ["[0]"]);
    assert_eq!(failure(query.any_order().depth_first()), ErrorKind::StepLimit);
    assert_eq!(failure(run!(|l| bits(l)).any_order().max_steps(10_000)), ErrorKind::StepLimit);
    assert_eq!(failure(run!(|l| climb(l)).any_order().max_memory(1 << 20)), ErrorKind::MemoryLimit);
}

#[test]
fn long_recursions_and_conjunctions_take_linear_steps_and_no_stack() {
    on_a_small_stack(|| {
        let list: Vec<i64> = (0..20_000).collect();
        let query = run!(|n: i64| fresh!(|a, b| {
            lengtho(b, n);
            appendo(a, [], b);
            appendo(list, [], a)
        }));
        assert_eq!(query.any_order().max_steps(400_000).to_vec().unwrap(), [20_000]);

        // Each goal can be decided only after the one behind it.
        let links: Vec<Term> = (0..5_000).map(|_| Term::var()).chain([term!(0)]).collect();
        let flip = |pair: &[Term]| all!(membero(({ &pair[0] }, { &pair[1] }), [(0, 1), (1, 0)]));
        let (first, chain) = (links[0].clone(), Goal::all(links.windows(2).map(flip)));
        let query = run!(|q: i64| {
            q == first;
            rust!(chain)
        });
        assert_eq!(query.any_order().max_steps(200_000).to_vec().unwrap(), [0]);
    });
}

#[test]
fn a_long_chain_of_work_is_not_repeated_for_the_choices_beside_it() {
    defne! {
        fn righto(x, y, l) {
            (_, _, [x, y, ..]),
            (_, _, [_, ..rest]) => righto(x, y, rest),
        }

        fn flipped(l, out) {
            ([], []),
            ([x, ..rest], [y, ..others]) => { flip(x, y); flipped(rest, others) },
        }

        fn flip(x, y) { (0, 1), (1, 0) }
    }
    let links: Vec<Term> = (0..10_000).map(|_| Term::var()).chain([term!(0)]).collect();
    let chain = Goal::all(links.windows(2).map(|pair| all!(righto({ &pair[1] }, { &pair[0] }, [0, 1, 0]))));
    assert_eq!(shown(run!(|q| rust!(chain)).any_order().max_steps(100_000)).len(), 1);

    let zeros = vec![0; 20_000];
    let query = run!(|l| fresh!(|a, b| {
        permuteo([1, 2, 3, 4, 5], l);
        appendo(zeros, [], a);
        flipped(a, b)
    }));
    assert_eq!(shown(query.any_order().max_steps(200_000)).len(), 120);
}

#[test]
fn an_empty_query_is_explained_though_its_written_order_never_ends() {
    let explanation = run!(|l| { membero(:red, l); l == [:green, :blue] }).any_order().max_steps(100_000).explain();
    assert!(matches!(explanation.outcome(), Outcome::Empty), "{explanation}");
    assert_eq!(explanation.failures()[0].goal().to_string(), "membero(:red, [:green, :blue])");
    let clues: Vec<_> = explanation.conflict().unwrap().clues().iter().map(|clue| clue.goal().source()).collect();
    assert_eq!(clues, ["membero(:red, l)", "l == [:green, :blue]"]);
}

#[test]
fn an_answer_has_a_derivation_a_trace_and_a_profile() {
    let query = run!(|l| reversed(l, [1, 2])).any_order().max_steps(100_000);
    let explanation = query.explain();
    let used: Vec<_> = explanation.derivation()[1..].iter().map(|it| (it.depth(), it.goal().to_string())).collect();
    for goal in [(1, "reversed([2, 1], [1, 2])"), (2, "reversed([1], [1])"), (2, "appendo([1], [2], [1, 2])")] {
        assert!(used.contains(&(goal.0, goal.1.to_owned())), "{explanation}");
    }
    let profile = query.profile();
    assert_eq!((profile.answers(), profile.error().is_none()), (1, true));

    let mut lines = Vec::new();
    run!(|q| {
        membero(q, [1, 2]);
        q == 2
    })
    .any_order()
    .trace(|event| lines.push(event.to_string()))
    .unwrap();
    assert_eq!(lines, ["call   membero(2, [1, 2])", "answer membero(2, [1, 2])"]);
}

#[test]
fn a_determinate_recursion_takes_one_step_for_each_call() {
    defne! {
        fn tak(x, y, z, out) {
            (_, _, out, _) => fd!(x <= y),
            (_, _, _, _) => fresh!(|a, b, c, x1, y1, z1| {
                fd!(x > y && x1 == x - 1 && y1 == y - 1 && z1 == z - 1);
                tak(x1, y, z, a);
                tak(y1, z, x, b);
                tak(z1, x, y, c);
                tak(a, b, c, out);
            }),
        }
    }
    // The function makes 63,609 calls on these arguments.
    assert_eq!(shown(run!(|out| tak(18, 12, 6, out)).any_order().max_steps(70_000)), ["7"]);
}

#[test]
fn a_bush_of_determinate_calls_does_not_starve_a_choice() {
    defrel! { fn bush(n) { bush([0, ..n]); bush([1, ..n]) } }
    let query = run!(|x| {
        bush([0]);
        membero(x, [1]);
        membero(x, [3, 4])
    });
    assert_eq!(shown(query.any_order().max_steps(1_000_000)), NONE);
}

#[test]
fn a_disjunction_may_have_more_arms_than_a_word_has_bits() {
    defrel! {
        fn below_64(n) {
            conde!(n == 0, n == 1, n == 2, n == 3, n == 4, n == 5, n == 6, n == 7, n == 8, n == 9, n == 10, n == 11, n == 12, n == 13, n == 14, n == 15, n == 16, n == 17, n == 18, n == 19, n == 20, n == 21, n == 22, n == 23, n == 24, n == 25, n == 26, n == 27, n == 28, n == 29, n == 30, n == 31, n == 32, n == 33, n == 34, n == 35, n == 36, n == 37, n == 38, n == 39, n == 40, n == 41, n == 42, n == 43, n == 44, n == 45, n == 46, n == 47, n == 48, n == 49, n == 50, n == 51, n == 52, n == 53, n == 54, n == 55, n == 56, n == 57, n == 58, n == 59, n == 60, n == 61, n == 62, n == 63)
        }
    }
    assert_eq!(any(run!(|n| below_64(n))).len(), 64);
    for n in [0, 56, 57, 58, 63, 64] {
        assert_eq!(any(run!(|_| below_64(n))).len(), usize::from(n < 64), "{n}");
    }
}

#[test]
fn a_variable_that_a_later_goal_has_reached_gets_the_occurs_check() {
    assert_eq!(
        any(run!(|l| fresh!(|x| {
            conde!(l == [x], fail());
            l == [[x]]
        }))),
        NONE
    );
    assert_eq!(
        any(run!(|l| fresh!(|x| {
            everyg!([1, 2], |_| l == [x]);
            l == [[x]]
        }))),
        NONE
    );
    assert_eq!(any(run!(|_| fresh!(|x| x == [x]))), NONE);
    assert_eq!(any(run!(|_| fresh!(|x| [x] == x))), NONE);
}
