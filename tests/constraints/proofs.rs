//! Maybe is not yes: what is not proved neither counts as an answer nor commits a choice.

use kanren_core::prelude::*;

use crate::support::*;

defrel! {
    fn even_and_odd(n) { fresh!(|a, b| fd!(n == 2 * a && n == 2 * b + 1)) }
    fn three_in_two() { fresh!(|a, b, c| fd!([a, b, c] in 0..=1 && a != b && b != c && a != c)) }
    #[waits(x)]
    fn impossible(x) { x == 1; x == 2 }
}

#[track_caller]
fn undecided(query: Query) {
    for query in every_way(query) {
        let error = query.to_vec().unwrap_err();
        assert!(error.kind() == ErrorKind::Unbound && error.to_string().contains("proofs.rs"), "{error}");
    }
}

fn exists<T>(query: Query<T>) -> Result<bool, ErrorKind> {
    query.exists().map_err(|error| error.kind())
}

#[test]
fn undecided_integers_show_only_in_an_answer_with_variables() {
    assert!(shown(run!(|n| even_and_odd(n)))[0].contains("fd!"));
    assert_eq!(exists(run!(|n| even_and_odd(n))), Err(ErrorKind::Unbound));
    assert_eq!(run!(|n: Term| even_and_odd(n)).first().unwrap_err().kind(), ErrorKind::Unbound);
    assert_eq!(
        run!(|q: i64| {
            q == 1;
            even_and_odd(_)
        })
        .first()
        .unwrap_err()
        .kind(),
        ErrorKind::Unbound
    );
    undecided(run!(|_| even_and_odd(_)));
    undecided(run!(|c| findall!(count(c), |n| even_and_odd(n))));
    undecided(run!(|l| findall!(l, |n| even_and_odd(n))));
}

#[test]
fn integers_with_an_easy_solution_hold() {
    assert_eq!(in_every_search(run!(|_| fresh!(|n, half| fd!(n == 2 * half && half > 0)))).len(), 1);
    assert_eq!(exists(run!(|n: i64| fd!(n > 3))), Ok(true));
    assert_eq!(exists(run!(|_| three_in_two())), Ok(false));
}

#[test]
fn a_waiting_call_shows_only_in_an_answer_with_variables() {
    assert_eq!(shown(run!(|x| impossible(x))), ["_0 where impossible(_0)"]);
    undecided(run!(|_| impossible(_)));
    assert_eq!(exists(run!(|x| impossible(x))), Err(ErrorKind::Unbound));
}

#[test]
fn unbounded_integers_cannot_be_counted() {
    undecided(run!(|c| findall!(count(c), |n| fd!(n > 0))));
    undecided(run!(|c| findall!(count(c), |n| integero(n))));
    assert_eq!(in_every_search(run!(|c| findall!(count(c), |n| fresh!(|m| fd!(n in 1..=3 && m > n))))), ["3"]);
}

#[test]
fn a_typed_answer_drops_constraints_only_when_asked_to() {
    let error = run!(|n: i64, x| {
        n == 1;
        x != 2
    })
    .first()
    .unwrap_err();
    assert!(error.kind() == ErrorKind::Unbound && error.to_string().contains("`x: Term`"), "{error}");
    assert_eq!(
        run!(|x: Term, y| {
            x != 2;
            y == [_]
        })
        .to_vec()
        .unwrap(),
        [(term!(_), term!([_]))]
    );
}

#[test]
fn an_answer_with_constraints_is_no_term() {
    let [not_two, two] = [run!(|q| q != 2), run!(|q| q == 2)].map(|query| query.first().unwrap().unwrap());
    undecided(run!(|_| not_two == 2));
    let anything = not_two.into_term();
    assert_eq!(
        exists(run!(|_| {
            two == 2;
            anything == 2
        })),
        Ok(true)
    );
}

#[test]
fn a_copy_drops_no_waiting_goal() {
    let queries = [
        run!(|y| fresh!(|x| {
            pred!(|x: i64| x > 3);
            copy_termo(x, y);
            x == 5
        })),
        run!(|y| fresh!(|a, b| {
            pred!(|a: i64, b: i64| a < b);
            copy_termo([b], y);
            (a, b) == (1, 2)
        })),
        run!(|y| fresh!(|a, b, c| {
            not!(a == b);
            copy_termo(_, _);
            b == [c];
            copy_termo(c, y);
            (a, c) == (1, 2)
        })),
    ];
    queries.into_iter().for_each(|query| assert_eq!(failure(query), ErrorKind::Unbound));
    let summed = run!(|y| fresh!(|a, rest| {
        fd::sum([a, ..rest], 5);
        copy_termo(a, y);
        rest == []
    }));
    assert_eq!(failure(summed), ErrorKind::Unsupported);
    assert_eq!(
        answers(run!(|y| fresh!(|x| {
            pred!(|x: i64| x > 3);
            copy_termo([_], y);
            x == 5
        }))),
        ["[_0]"]
    );
}

#[test]
fn a_copy_costs_nothing_for_calls_that_wait_elsewhere() {
    defrel! { #[waits(x)] fn nonzero(x) { x != 0 } }
    let (vars, ones) = (Term::list((0..4_000).map(|_| Term::var())), vec![1; 4_000]);
    let query = run!(|_| {
        everyg!(vars, |x| nonzero(x));
        everyg!(vars, |x| copy_termo(x, 1));
        vars == ones
    });
    assert_eq!(exists(query.max_steps(50 * 4_000)), Ok(true));
}

#[test]
fn a_test_without_a_solution_does_not_commit() {
    let pigeons = |a: Term, b: Term, c: Term| all!(fd!([a, b, c] in 0..=1); a != b; b != c; a != c);
    assert_eq!(in_every_search(run!(|q| conda!({ three_in_two(); q == :yes }, q == :no))), [":no"]);
    assert_eq!(in_every_search(run!(|q| condu!({ pigeons(_, _, _); q == :yes }, { succeed(); q == :no }))), [":no"]);
    let inline = run!(|q| conda!(
        {
            fresh!(|a, b, c| fd!([a, b, c] in 0..=1 && a != b && b != c && a != c));
            q == 1
        },
        q == 2
    ));
    assert_eq!(in_every_search(inline), ["2"]);
    assert_eq!(
        answers(run!(|q| onceo!(conde!(
            {
                three_in_two();
                q == 1
            },
            {
                membero(q, [2]);
                membero(q, [2])
            }
        )))),
        ["2"]
    );
    undecided(run!(|q| conda!(
        {
            even_and_odd(_);
            q == 'y'
        },
        q == 'n'
    )));
}

#[test]
fn a_test_answers_for_the_older_constraints_that_it_narrows() {
    // Once `top` is 2, three variables must differ with two values between them.
    let query = |test: fn(Term) -> Goal| {
        run!(|q| fresh!(|top, a, b, c| {
            fd!([top, a, b, c] in 0..=3 && a < top && b < top && c < top && a != b && b != c && a != c);
            conda!({ test(top); q == :yes }, q == :no);
        }))
    };
    let tests: [fn(Term) -> Goal; 3] = [|top| all!(top == 2), |top| fd!(top < 3), |top| all!(top != 3)];
    tests.into_iter().for_each(|test| assert_eq!(answers(query(test)), [":no"]));
    assert_eq!(answers(query(|top| fd!(top > 1))), [":yes"]);
}

#[test]
fn a_test_does_not_answer_for_unrelated_constraints() {
    let query = run!(|q| fresh!(|n, x| {
        even_and_odd(n);
        pred!(|x: i64| x > 0);
        onceo!(fd!(q in 7..=8));
        x == 1
    }));
    assert!(answers(query)[0].starts_with("7 where"));
}

#[test]
fn conda_keeps_every_labelling_and_onceo_one() {
    assert_eq!(
        answers(run!(|x| conda!(
            {
                fd!(x in 1..=3);
                x != 2
            },
            x == 9
        ))),
        ["1", "3"]
    );
    assert_eq!(answers(run!(|x| onceo!(fd!(x in 1..=3)))), ["1"]);
    assert_eq!(answers(run!(|x| onceo!(fd!(x > 3)))), ["4"]);
    assert_eq!(
        answers(run!(|x| onceo!({
            fd!(x in 1..=3);
            pred!(|x: i64| x > 1)
        }))),
        ["2"]
    );
}

#[test]
fn onceo_leaves_open_what_had_bounds_before_it() {
    assert_eq!(
        answers(run!(|x| {
            fd!(x in 1..=3);
            onceo!(fd!(x > 1))
        })),
        ["2", "3"]
    );
    assert_eq!(
        answers(run!(|x| {
            fd!(x in 1..=6);
            onceo!(fresh!(|half| fd!(x == 2 * half)))
        })),
        ["2", "4", "6"]
    );
    assert_eq!(
        answers(run!(|x, y| {
            fd!(x in 1..=2);
            onceo!(fd!(y in 5..=6 && y > x))
        })),
        ["(1, 5)", "(2, 5)"]
    );
}

#[test]
fn a_test_that_still_waits_commits_nothing() {
    let queries = [
        run!(|q| fresh!(|x| {
            conda!({ pred!(|x: i64| x > 3); q == :big }, q == :small);
            x == 1
        })),
        run!(|q| fresh!(|x| {
            conda!({ not!(x == 1); q == :other }, q == :one);
            x == 1
        })),
        run!(|q| fresh!(|x| {
            onceo!(when!(|x: i64| membero(q, [x, 2])));
            x == 1
        })),
        run!(|q| fresh!(|l| {
            conda!(
                {
                    fd::sum(l, 3);
                    q == 1
                },
                q == 2
            );
            l == []
        })),
    ];
    queries.into_iter().for_each(|query| assert_eq!(failure(query), ErrorKind::Unbound));
    assert_eq!(
        answers(run!(|x| {
            conda!(fail(), pred!(|x: i64| x > 3));
            membero(x, [1, 5])
        })),
        ["5"]
    );
}

#[test]
fn a_goal_that_waited_before_the_test_is_no_obstacle() {
    assert_eq!(
        answers(run!(|q| fresh!(|x| {
            pred!(|x: i64| x > 0);
            onceo!(membero(q, [7, 8]));
            x == 1
        }))),
        ["7"]
    );
    let longer = run!(|l| fresh!(|rest| {
        fd::sum(l, 3);
        onceo!(l == [1, ..rest]);
        rest == [2]
    }));
    assert_eq!(answers(longer), ["[1, 2]"]);
}

#[test]
fn commits_among_many_integers_take_linear_time() {
    let vars = Term::list((0..5_000).map(|_| Term::var()));
    let query = run!(|_| {
        fd!(vars in 0..9);
        everyg!(vars, |x| conda!(fd!(x > 7), fail()))
    });
    assert_eq!(exists(query.max_steps(30 * 5_000)), Ok(true));
}

/// Each seed makes older constraints and a test on four variables, and brute force says whether the test can hold.
#[test]
fn commits_agree_with_brute_force() {
    type Condition = (fn(Term, Term) -> Goal, fn(i64, i64) -> bool);
    let conditions: [Condition; 6] = [
        (|a, b| fd!(a != b), |a, b| a != b),
        (|a, b| all!(a != b), |a, b| a != b),
        (|a, b| all!(a == b), |a, b| a == b),
        (|a, b| fd!(a + b != 2), |a, b| a + b != 2),
        (|a, b| fd!(a + b != 1 && a != 2), |a, b| a + b != 1 && a != 2),
        (|a, b| fd!(a * b == 0 || a < b), |a, b| a * b == 0 || a < b),
    ];
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let drawn: Vec<_> = (0..7).map(|_| (conditions[rng.usize(..6)], rng.usize(..4), rng.usize(1..4))).collect();
        let rows = |count: usize| {
            let fits =
                |row: &[i64; 4]| drawn[..count].iter().all(|&((_, holds), a, by)| holds(row[a], row[(a + by) % 4]));
            (0..81).map(|n| [n / 27, n / 9 % 3, n / 3 % 3, n % 3]).filter(fits).collect::<Vec<_>>()
        };
        let vars: Vec<Term> = (0..4).map(|_| Term::var()).collect();
        let [older, test] = [&drawn[..4], &drawn[4..]].map(|part| {
            Goal::all(part.iter().map(|&((goal, _), a, by)| goal(vars[a].clone(), vars[(a + by) % 4].clone())))
        });
        let query = run!(|row: [i64; 4]| {
            row == vars;
            fd!(row in 0..3);
            rust!(older);
            conda!(rust!(test), succeed())
        });
        let mut found = query.to_vec().unwrap();
        found.sort();
        assert_eq!(found, if rows(7).is_empty() { rows(4) } else { rows(7) }, "seed {seed}");
    }
}

#[test]
fn simplifying_absento_obeys_the_limits() {
    let zeros_and = |last: i64| Term::list((0..30_000).map(|_| term!(0)).chain([term!(last)]));
    let (one, two) = (zeros_and(1), zeros_and(2));
    let query = run!(|x| {
        x != two;
        absento(one, x)
    })
    .max_steps(200_000);
    assert_eq!(failure(query), ErrorKind::StepLimit);
}
