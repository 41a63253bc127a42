//! Defining relations, calling them, and reading queries.

use crate::endless::forever;
use crate::support::{NONE, answers, shown};
use kanren_core::prelude::*;

mod street {
    use kanren_core::prelude::*;

    defne! {
        /// Relations take docs, attributes and visibility.
        #[inline]
        pub fn righto(x, y, l) {
            (_, _, [x, y, ..]),
            (_, _, [_, ..rest]) => righto(x, y, rest),
        }
    }
}

defne! {
    fn twino(pair) { ((x, x)) }

    fn eveno(n) {
        (:zero),
        ([m]) => oddo(m),
    }

    fn oddo(n) { ([m]) => eveno(m) }
}

fn peano(n: Term) -> Goal {
    conde!(n == :zero, fresh!(|m| { n == [m]; peano(m) }))
}

#[test]
fn a_relation_is_called_by_path_or_passed_as_a_function() {
    fn both_ways(relation: fn(Term, Term, Term) -> Goal, x: Term, y: Term, l: Term) -> Goal {
        conde!(relation(x, y, l), relation(y, x, l))
    }
    assert_eq!(answers(run!(|q| street::righto(2, q, [1, 2, 3]))), ["3"]);
    assert_eq!(answers(run!(|q| rust!(both_ways(street::righto, term!(2), q, term!([1, 2, 3]))))), ["1", "3"]);
}

#[test]
fn one_call_site_follows_each_function_that_it_is_given() {
    fn through(relation: fn(Term, Term) -> Goal, a: Term, b: Term) -> Goal {
        all!(relation(a, b))
    }
    fn holdso(l: Term, x: Term) -> Goal {
        membero(x, l)
    }
    for _ in 0..3 {
        assert_eq!(answers(run!(|q| rust!(through(firsto, term!([1, 2]), q)))), ["1"]);
        assert_eq!(answers(run!(|q| rust!(through(resto, term!([1, 2]), q)))), ["[2]"]);
        assert_eq!(answers(run!(|q| holdso([1, 2], q))), ["1", "2"]);
    }
}

#[test]
fn relations_and_plain_functions_recurse() {
    assert_eq!(shown(run!(2, |q| oddo(q))), ["[:zero]", "[[[:zero]]]"]);
    assert_eq!(shown(run!(3, |q| peano(q))), [":zero", "[:zero]", "[[:zero]]"]);
}

#[test]
fn a_name_used_twice_in_a_pattern_is_one_term() {
    assert_eq!(answers(run!(|q| twino((q, 1)))), ["1"]);
    assert_eq!(answers(run!(|q| twino(q))), ["(_0, _0)"]);
    assert_eq!(answers(run!(|q| twino((q, [q])))), NONE);
}

#[test]
fn a_pattern_sees_logic_variables_and_takes_rust_values_in_braces() {
    let wanted = 2;
    assert_eq!(answers(run!(|q| matche!(([1, 2]) { ([q, _]) }))), ["1"]);
    assert_eq!(answers(run!(|q| matche!(([1, q]) { ([_, { wanted }]) }))), ["2"]);
    assert_eq!(answers(run!(|q| matche!(([1]) { ([wanted]) => q == wanted }))), ["1"]);
}

#[test]
fn an_inner_variable_hides_an_outer_one() {
    assert_eq!(
        answers(run!(|q| {
            fresh!(|q| q == 1);
            q == 2
        })),
        ["2"]
    );
}

#[test]
fn rust_values_stay_usable_and_relation_names_stay_free() {
    let (numbers, twino) = (vec![1, 2], 7);
    assert_eq!(answers(run!(|q| appendo(numbers, [twino, { twino + 1 }], q))), ["[1, 2, 7, 8]"]);
    assert_eq!(numbers.len(), 2);
}

#[test]
fn an_endless_branch_hides_no_answer() {
    assert_eq!(shown(run!(1, |q| conde!(forever(), q == 1))), ["1"]);
    assert_eq!(shown(run!(1, |q| { peano(q); q == [[:zero]] })), ["[[:zero]]"]);
}

#[test]
fn the_default_search_interleaves_and_depth_first_does_not() {
    let query = || run!(|q| conde!(membero(q, [1, 2, 3]), membero(q, [:a, :b])));
    assert_eq!(shown(query()), ["1", ":a", "2", ":b", "3"]);
    assert_eq!(shown(query().depth_first()), ["1", "2", "3", ":a", ":b"]);
}

#[test]
fn a_query_can_be_read_again_and_by_two_readers_at_once() {
    let query = run!(2, |q: i64| membero(q, [1, 2, 3]));
    let pairs: Vec<_> = query.iter().zip(query.iter()).map(|(a, b)| (a.unwrap(), b.unwrap())).collect();
    assert_eq!(pairs, [(1, 1), (2, 2)]);
    assert_eq!(query.first().unwrap(), Some(1));
    assert_eq!(shown(run!(0, |_q| forever())), NONE);
}

#[test]
fn a_running_query_moves_to_another_thread() {
    let mut answers = run!(|q: i64| membero(q, [1, 2])).into_iter();
    assert_eq!(answers.next().unwrap().unwrap(), 1);
    assert_eq!(std::thread::spawn(move || answers.next().unwrap().unwrap()).join().unwrap(), 2);
}

#[test]
fn no_goals_succeed_together_and_fail_apart() {
    assert_eq!(answers(run!(|_q| rust!(Goal::all([])))), ["_0"]);
    assert_eq!(answers(run!(|_q| rust!(Goal::any([])))), NONE);
}

#[test]
fn a_goal_used_twice_makes_its_variables_twice() {
    fn twice(q: Term) -> Goal {
        let step = fresh!(|x| {
            membero(x, [1, 2]);
            membero(x, q)
        });
        Goal::all([step.clone(), step])
    }
    assert_eq!(answers(run!(|_q| twice([1, 2]))).len(), 4);
}
