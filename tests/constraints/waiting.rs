//! Goals that wait until their variables are ground: `not!`, `findall!`, `when!` and `pred!`.

use crate::support::{NONE, answers, failure, shown};
use fastrand::Rng;
use kanren_core::prelude::*;

/// A goal on two variables, beside what it should mean for two digits.
type Condition = (fn(Term, Term) -> Goal, fn(i64, i64) -> bool);

const DIGITS: [i64; 3] = [0, 1, 2];

defrel! {
    fn successoro(x, y) { membero((x, y), [(0, 1), (1, 2)]) }
}

const CONDITIONS: [Condition; 12] = [
    (|x, y| all!(x == y), |x, y| x == y),
    (|x, y| all!(x != y), |x, y| x != y),
    (|x, y| not!(x == y), |x, y| x != y),
    (|x, y| not!(successoro(x, y)), |x, y| x + 1 != y),
    (|x, y| not!(not!(successoro(x, y))), |x, y| x + 1 == y),
    (|x, _| not!(successoro(x, _)), |x, _| x == 2),
    (
        |x, y| {
            not!(fresh!(|z| {
                z != x;
                z != y;
                membero(z, [0, 1])
            }))
        },
        |x, y| x + y == 1,
    ),
    (|x, y| findall!([y], |z| successoro(x, z)), |x, y| x + 1 == y),
    (
        |x, y| {
            findall!([_, _], |z| {
                membero(z, DIGITS);
                not!(membero(z, [x, y]))
            })
        },
        |x, y| x == y,
    ),
    (|x, y| everyg!([x, y], |z| not!(z == 1)), |x, y| x != 1 && y != 1),
    (
        |x, y| {
            fresh!(|a, b| {
                pred!(|a: i64, b: i64| a <= b);
                (a, b) == (x, y)
            })
        },
        |x, y| x <= y,
    ),
    (
        |x, y| {
            fresh!(|a| {
                when!(|a: i64| y == { 2 - a });
                a == x
            })
        },
        |x, y| x + y == 2,
    ),
];

#[test]
fn any_order_of_goals_gives_the_answers_of_brute_force() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let chosen: Vec<_> = (0..rng.usize(1..=3))
            .map(|_| (CONDITIONS[rng.usize(..CONDITIONS.len())], rng.usize(..3), rng.usize(..3)))
            .collect();
        let expected: Vec<String> = (0..27)
            .map(|n| [n / 9, n / 3 % 3, n % 3])
            .filter(|row| chosen.iter().all(|&((_, holds), x, y)| holds(row[x], row[y])))
            .map(|row| format!("{row:?}"))
            .collect();

        let row = [(); 3].map(|()| Term::var());
        let mut goals: Vec<Goal> =
            chosen.iter().map(|&((goal, _), x, y)| goal(row[x].clone(), row[y].clone())).collect();
        goals.extend(row.iter().map(|x| all!(membero(x, DIGITS))));
        rng.shuffle(&mut goals);
        let goal = Goal::all(goals);
        assert_eq!(
            answers(run!(|q| {
                q == row;
                rust!(goal)
            })),
            expected,
            "seed {seed}"
        );
    }
}

#[test]
fn a_goal_waits_for_the_inside_of_a_term() {
    assert_eq!(
        answers(run!(|l, x| {
            not!(membero(1, l));
            l == [0, x];
            membero(x, [1, 2])
        })),
        ["([0, 2], 2)"]
    );
    assert_eq!(
        answers(run!(|l, x| {
            pred!(|l: Vec<i64>| l.is_sorted());
            l == [1, x];
            membero(x, [0, 2])
        })),
        ["([1, 2], 2)"]
    );
}

#[test]
fn one_waiting_goal_wakes_another() {
    let query = run!(|x, y, z| {
        when!(|y: i64| z == { y * 2 });
        when!(|x: i64| y == { x + 1 });
        x == 1
    });
    assert_eq!(answers(query), ["(1, 2, 4)"]);
}

#[test]
fn a_woken_goal_may_have_many_answers() {
    assert_eq!(
        answers(run!(|q, n| {
            when!(|n: i64| each!(q, 0..n));
            n == 2
        })),
        ["(0, 2)", "(1, 2)"]
    );
}

#[test]
fn a_goal_left_waiting_is_an_error_that_names_its_variable() {
    let queries = [
        run!(|stuck| not!(stuck == 1)),
        run!(|stuck| pred!(|stuck: i64| stuck > 0)),
        run!(|q| fresh!(|stuck| findall!(q, |x| x == stuck))),
        run!(|_q| not!(fresh!(|stuck| not!(stuck == 1)))),
        run!(|q| findall!(q, |stuck| not!(stuck == 1))),
    ];
    for query in queries {
        let error = query.first().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unbound);
        assert!(error.to_string().contains("stuck") && error.to_string().contains("waiting.rs"), "{error}");
    }
}

#[test]
fn a_goal_left_waiting_in_a_failed_branch_is_no_error() {
    assert_eq!(
        answers(run!(|q| {
            not!(q == 1);
            fail()
        })),
        NONE
    );
}

#[test]
fn findall_keeps_order_and_repeats_and_binds_nothing() {
    assert_eq!(answers(run!(|q| findall!(q, |x| membero(x, [2, 1, 2])))), ["[2, 1, 2]"]);
    assert_eq!(answers(run!(|q| findall!(q, |_x| fail()))), ["[]"]);
    assert_eq!(answers(run!(|q| findall!(q, |x| membero(x, [[_], [_]])))), ["[[_0], [_1]]"]);
    let nested = run!(|q| findall!(q, |row| fresh!(|n| {
        membero(n, [1, 2]);
        findall!(row, |x| membero(x, [n, 0]))
    })));
    assert_eq!(answers(nested), ["[[1, 0], [2, 0]]"]);
}

#[test]
fn negation_stops_at_the_first_answer() {
    assert_eq!(shown(run!(|_q| not!(lengtho(_, _)))), NONE);
}

#[test]
fn an_error_under_negation_is_not_taken_for_failure() {
    assert_eq!(failure(run!(|_q| not!(fresh!(|x| project!(|x: i64| x == 1))))), ErrorKind::Unbound);
    assert_eq!(failure(run!(|q| findall!(q, |x| x == { crate::support::TOO_LARGE }))), ErrorKind::Overflow);
}

#[test]
fn negation_never_binds_a_free_variable_from_outside_it() {
    let v = Term::var();
    let is_one = all!(v == 1);
    let (negated, counted, items) = (is_one.clone(), is_one, [v.clone()]);
    let inner = [not!(rust!(negated)), findall!([], |_x| rust!(counted)), not!(each!(1, items))];
    for hidden in inner {
        let pick = all!(membero(v, [1, 2]));
        let [late, early] = [[pick.clone(), hidden.clone()], [hidden, pick]].map(Goal::all);
        assert_eq!(
            answers(run!(|q| {
                rust!(late);
                q == v
            })),
            ["2"]
        );
        assert_eq!(
            failure(run!(|q| {
                rust!(early);
                q == v
            })),
            ErrorKind::Unbound
        );
    }
}

#[test]
fn a_variable_that_rust_code_makes_under_negation_is_local_to_it() {
    fn is_pair(x: Term) -> Goal {
        let pattern = term!([_, _]);
        // It is used later, and by other code, than it is made.
        conde!(fail(), rust!(all!(x == pattern)))
    }
    let shapes = term!([[1], [1, 2], 3]);
    assert_eq!(
        answers(run!(|q| {
            not!(is_pair(q));
            membero(q, shapes)
        })),
        ["3", "[1]"]
    );
    assert_eq!(
        answers(run!(|q| {
            not!(q == { term!([1]) });
            not!(each!(q, [term!([_, _])]));
            membero(q, shapes)
        })),
        ["3"]
    );

    // To an inner negation it is an outer variable.
    let nested = run!(|_| not!(rust!({
        let v = Term::var();
        not!(rust!(all!(v == 1)))
    })));
    assert_eq!(failure(nested), ErrorKind::Unbound);
}

#[test]
fn negation_never_binds_a_variable_that_only_its_rust_code_holds() {
    fn is(value: i64, x: Term) -> Goal {
        all!(x == value)
    }
    fn not_one(x: Term) -> Goal {
        not!(rust!(is(1, x)))
    }
    fn patiently_not_one(x: Term) -> Goal {
        when!(|x| not!(rust!(is(1, x))))
    }
    assert_eq!(
        answers(run!(|q| {
            membero(q, [1, 2]);
            not_one(q)
        })),
        ["2"]
    );
    assert_eq!(
        failure(run!(|q| {
            not_one(q);
            membero(q, [1, 2])
        })),
        ErrorKind::Unbound
    );
    assert_eq!(
        answers(run!(|q| {
            patiently_not_one(q);
            membero(q, [1, 2])
        })),
        ["2"]
    );
}

#[test]
fn goals_that_wake_together_run_in_the_order_that_they_were_reached() {
    fn either(gate: Term, x: Term) -> Goal {
        when!(|gate: i64| conde!(x == 1, x == 2))
    }
    let joins: [fn(Term, Term) -> Goal; 4] = [
        |a, b| all!(a == b; a == 0),
        |a, b| all!(b == a; a == 0),
        |a, b| all!((a, b) == (0, 0)),
        |a, b| all!((b, a) == (0, 0)),
    ];
    for join in joins {
        let query = run!(|x: u8, y: u8| fresh!(|a, b| {
            either(a, x);
            either(b, y);
            join(a, b)
        }));
        assert_eq!(query.to_vec().unwrap(), [(1, 1), (1, 2), (2, 1), (2, 2)]);
    }
}
