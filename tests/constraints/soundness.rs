//! Answers that must be right however constraints, copies, tables and macros meet.

use kanren_core::prelude::*;

use crate::support::*;

#[derive(Logic)]
enum Color {
    Red,
}

#[derive(Logic)]
enum Light {
    Red,
}

defrel! {
    fn never_red(q) { q != Color::Red; q != Light::Red }
    fn nowhere_red(q) { absento(Color::Red, q); absento(Light::Red, q) }
    #[tabled]
    fn never_red_tabled(q) { never_red(q) }
    #[tabled]
    fn not_one_red(q) { conde!(q != Color::Red, q != Light::Red) }
}

#[test]
fn constraints_that_print_alike_are_both_kept() {
    assert_eq!(answers(run!(|q| never_red(q))), ["_0 where _0 != Red, _0 != Red"]);
    assert_eq!(answers(run!(|q| nowhere_red(q))), ["_0 where absento(Red, _0), absento(Red, _0)"]);
    for red in [term!(Color::Red), term!(Light::Red)] {
        assert_eq!(
            answers(run!(|q| {
                never_red_tabled(q);
                q == red
            })),
            NONE
        );
        assert_eq!(
            answers(run!(|q| fresh!(|x| {
                nowhere_red(x);
                copy_termo(x, q);
                q == [red]
            }))),
            NONE
        );
        assert_eq!(
            answers(run!(|q| {
                findall!([q], |x| never_red(x));
                q == red
            })),
            NONE
        );
    }
}

#[test]
fn answers_that_print_alike_are_both_kept() {
    let both = run!(|q| not_one_red(q)).to_vec().unwrap();
    assert!(both.len() == 2 && both[0] != both[1]);
    let by_hidden_integer = run!(|q| fresh!(|h| {
        fd!(h in 1..=2);
        when!(|h: i64| conde!(
            {
                h == 1;
                q != Color::Red
            },
            {
                h == 2;
                q != Light::Red
            }
        ))
    }));
    assert_eq!(answers(by_hidden_integer).len(), 2);
}

#[test]
fn answers_are_equal_only_if_their_constraints_are_on_the_same_variables() {
    let [first, second] = [
        run!(|x, y| {
            x != 1;
            y == y
        }),
        run!(|x, y| {
            y != 1;
            x == x
        }),
    ]
    .map(|q| q.first().unwrap());
    assert_ne!(first, second);
    assert_eq!(first, run!(|x, _| x != 1).first().unwrap());
}

macro_rules! spin_again {
    ($x:expr) => {
        Goal::all([spin($x)])
    };
}

macro_rules! branch_again {
    ($x:expr) => {
        branch($x.clone())
    };
}

macro_rules! is {
    ($x:expr, $value:literal) => {
        all!($x == $value)
    };
}

macro_rules! is_one {
    ($x:expr) => {
        one($x)
    };
}

#[allow(clippy::only_used_in_recursion, reason = "it is to loop")]
fn spin(x: Term) -> Goal {
    all!(spin_again!(x))
}

fn branch(x: Term) -> Goal {
    Goal::any([x.clone(), x].map(|x| all!(branch_again!(x))))
}

fn one(x: Term) -> Goal {
    all!(is!(x, 1))
}

#[test]
fn recursion_through_a_macro_of_ones_own_lets_other_branches_run() {
    for endless in [spin, branch] {
        let query = run!(1, |q| conde!(endless(q), {
            membero(q, [1, 2, 3, 4, 5]);
            q == 5
        }))
        .max_steps(1_000_000);
        assert_eq!(shown(query.clone()), ["5"]);
        for (name, tuning) in tunings().into_iter().filter(|(_, tuning)| !tuning.collect_every_step) {
            assert_eq!(shown(tuning.apply(&query)), ["5"], "{name}");
        }
    }
}

#[test]
fn a_macro_of_ones_own_suspends_once_as_rust_does() {
    assert_eq!(shown(run!(|q| conde!(is_one!(q), q == 2))), ["2", "1"]);
    assert_eq!(shown(run!(|q| conde!(is!(q, 1), rust!(all!(q == 2))))), ["1", "2"]);
    assert_eq!(shown(run!(|q| conde!(rust!(all!(q == 2)), is!(q, 1)))), ["2", "1"]);
}

defne! {
    /// A term of 2^n leaves and n nodes.
    fn doubled(n, leaf, out) {
        ([], _, leaf),
        ([_, ..less], _, (half, half)) => doubled(less, leaf, half),
    }
}

#[test]
fn shared_terms_cost_their_nodes_and_not_their_leaves() {
    let n = vec![0; 60];
    let limited = |query: Query<Answer>| shown(query.max_steps(100_000));
    assert_eq!(
        limited(run!(|x| fresh!(|a, b| {
            doubled(n, x, a);
            doubled(n, 1, b);
            a == b
        }))),
        ["1"]
    );
    assert_eq!(
        limited(run!(|x| fresh!(|a, b| {
            doubled(n, x, a);
            doubled(n, 1, b);
            a != b
        }))),
        ["_0 where _0 != 1"]
    );
    assert_eq!(
        limited(run!(|x| fresh!(|a, b| {
            doubled(n, x, a);
            doubled(n, 1, b);
            a != b;
            x == 1
        }))),
        NONE
    );
    assert_eq!(limited(run!(|x| fresh!(|a| { doubled(n, x, a); absento(:z, a) }))), ["_0 where absento(:z, _0)"]);
    assert_eq!(
        limited(run!(|x| fresh!(|a| {
            doubled(n, x, a);
            absento([1], a);
            x == 1
        }))),
        ["1"]
    );
    assert_eq!(
        limited(run!(|x| fresh!(|a| {
            doubled(n, 1, a);
            absento(x, [a]);
            x == 2
        }))),
        ["2"]
    );
    assert_eq!(
        limited(run!(|x| fresh!(|a| {
            doubled(n, x, a);
            not!(a == 0);
            x == 1
        }))),
        ["1"]
    );
    assert_eq!(
        limited(run!(|x| fresh!(|a| {
            doubled(n, x, a);
            fd!(x in 1..=2);
            fd::label(a)
        }))),
        ["1", "2"]
    );
}

#[test]
fn a_list_that_is_shared_many_times_is_not_walked_each_time() {
    let n = vec![0; 3000];
    let query = run!(|x| fresh!(|long, copies| {
        lengtho(copies, 3000);
        everyg!(copies, |copy| copy == long);
        appendo(n, x, long);
        absento(:z, copies);
    }));
    assert_eq!(shown(query.max_steps(200_000)), ["_0 where absento(:z, _0)"]);
}

#[test]
fn a_disequality_may_be_wider_than_a_tuple() {
    for width in [255, 256, 300] {
        let zeros = vec![0; width];
        let answer = run!(|l| {
            lengtho(l, width);
            l != zeros
        })
        .first()
        .unwrap()
        .unwrap();
        assert_eq!(answer.constraints().len(), 1);
        let copied = |last: i64| {
            let values = [&zeros[1..], &[last]].concat();
            shown(run!(|l| fresh!(|m| {
                lengtho(m, width);
                m != zeros;
                copy_termo(m, l);
                l == values
            })))
            .len()
        };
        assert_eq!([copied(0), copied(1)], [0, 1]);
    }
}

#[test]
fn building_an_answer_obeys_the_limit_on_steps() {
    // Made of the same atoms, they all have to be compared.
    let needles = Vec::from_iter((0..3000).map(|n| Vec::from_iter((0..12).map(|bit| n >> bit & 1))));
    let posting = |q: Term| all!(everyg!(needles, |n| absento([n], q)));
    let [hidden, shown] = [true, false].map(|is_hidden| {
        let goal = |q: Term| posting(if is_hidden { Term::var() } else { q });
        let x = Term::var();
        let goal = goal(x.clone());
        run!(|q| {
            q == x;
            rust!(goal.clone())
        })
        .max_steps(200_000)
        .first()
        .map_err(|error| error.kind())
    });
    assert!(hidden.is_ok());
    assert_eq!(shown, Err(ErrorKind::StepLimit));
}

#[test]
fn collected_answers_stay_within_twice_the_limit_on_memory() {
    let limit = 8 << 20;
    for query in [run!(|l| membero(0, l)), run!(|l| member1o(0, l)), run!(|l| fresh!(|x| membero((x, [x]), l)))] {
        let used = allocation_counter::measure(|| assert_eq!(failure(query.max_memory(limit)), ErrorKind::MemoryLimit));
        assert!(used.bytes_max < 2 * limit as u64, "{} bytes", used.bytes_max);
    }
}
