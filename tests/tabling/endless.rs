//! Tables that never end: laziness, fairness and limits.

use std::time::Duration;

use kanren_core::prelude::*;

use crate::support::*;

defrel! {
    #[tabled]
    fn natural(n) { conde!(fresh!(|m| { natural(m); project!(|m: i64| n == { m + 1 }) }), n == 0) }

    #[tabled]
    fn power(n) { conde!(n == 1, fresh!(|m| { power(m); project!(|m: i64| n == { m.checked_mul(2).unwrap() }) })) }

    #[tabled]
    fn even_power(n) { power(n); n != 1 }

    #[tabled]
    fn counted(n) { each!(n, 0..) }

    #[tabled]
    fn negative(n) { fresh!(|m| { natural(m); pred!(|m: i64| m < 0); n == m }) }

    #[tabled]
    fn deeper(n) { fresh!(|m| { m == [n]; deeper(m) }) }

    #[tabled]
    fn unless_deeper(n) { not!(unless_deeper([n])) }

    fn deeper_negation(_x) { unless_deeper(0) }

    #[tabled]
    fn silent(_x) { spin(0) }

    #[tabled]
    fn repeating(x) { each!(x, std::iter::repeat(1)) }

    fn spin(n) { project!(|n: i64| spin({ n + 1 })) }

    #[tabled]
    fn small(n) { conde!(n == 0, fresh!(|m| { small(m); project!(|m: i64| n == { (m + 1) % 300 }) })) }

    #[tabled]
    fn small_at_last(n) {
        conde!(negative(n), silent(n), deeper(0), not!(negative(_)), spin(0), small(n))
    }

    #[tabled]
    fn has_natural() { natural(_) }

    #[tabled]
    fn witnessed(x) { has_natural(); x == 1 }

    #[tabled]
    fn faulty(n) { conde!(n == 0, fresh!(|m| { faulty(m); project!(|m: i64| n == { crate::support::Checked((m < 200).then_some(m + 1)) }) })) }
}

#[test]
fn answers_come_lazily() {
    for endless in [natural, counted] {
        let query = run!(1000, |n: i64| endless(n));
        assert_eq!(query.to_vec().unwrap(), Vec::from_iter(0..1000));
        assert_eq!(query.depth_first().to_vec().unwrap(), Vec::from_iter(0..1000));
    }
    assert_eq!(
        answers(run!(|n| onceo!({
            natural(n);
            n == 40
        }))),
        ["40"]
    );
}

#[test]
fn the_first_answers_are_not_computed_ahead() {
    let powers: Vec<i64> = (0..63).map(|exponent| 1 << exponent).collect();
    assert_eq!(run!(63, |n: i64| power(n)).depth_first().to_vec().unwrap(), powers);
    assert_eq!(run!(60, |n: i64| power(n)).to_vec().unwrap(), powers[..60]);
    assert_eq!(run!(55, |n: i64| even_power(n)).to_vec().unwrap(), powers[1..56]);
}

#[test]
fn an_endless_table_does_not_hold_up_a_sibling() {
    for endless in [negative, silent, deeper, deeper_negation] {
        let query = run!(300, |n: i64| conde!(endless(_), small(n)));
        assert_eq!(query.max_steps(5_000_000).to_vec().unwrap(), Vec::from_iter(0..300));
    }
    let query = run!(|n: i64| conde!(
        {
            repeating(n);
            n == 0
        },
        small(n)
    ));
    assert_eq!(query.max_steps(100_000).first().unwrap(), Some(0));
}

#[test]
fn a_producer_is_fair_to_its_own_branches() {
    assert_eq!(run!(300, |n: i64| small_at_last(n)).max_steps(5_000_000).to_vec().unwrap(), Vec::from_iter(0..300));
}

#[test]
fn a_finite_table_completes_beside_an_endless_one() {
    assert_eq!(
        answers(run!(|n| {
            onceo!(natural(n));
            not!(small(300))
        })),
        ["0"]
    );
    assert_eq!(
        shown(
            run!(1, |n| {
                natural(n);
                not!(small(n))
            })
            .depth_first()
        ),
        ["300"]
    );
}

#[test]
fn a_call_without_variables_ends_at_its_answer() {
    assert_eq!(
        answers(run!(|q| {
            q == 1;
            has_natural()
        })),
        ["1"]
    );
    assert_eq!(answers(run!(|q| witnessed(q))), ["1"]);
}

#[test]
fn an_error_comes_after_the_answers_before_it() {
    let mut found = run!(|n: i64| faulty(n)).into_iter();
    assert!(found.by_ref().take(201).map(Result::unwrap).eq(0..=200));
    assert_eq!(found.next().unwrap().unwrap_err().kind(), ErrorKind::Overflow);
    assert_eq!(failure(run!(|q| findall!(q, |n| faulty(n)))), ErrorKind::Overflow);
    assert_eq!(
        failure(run!(|q| not!({
            faulty(_);
            fail()
        }))),
        ErrorKind::Overflow
    );
}

#[test]
fn limits_count_the_tables() {
    for endless in [negative, silent, deeper, deeper_negation] {
        let query = run!(|q| {
            q == 0;
            endless(q);
            fail()
        });
        for query in [query.clone(), query.depth_first()] {
            assert_eq!(failure(query.clone().max_steps(50_000)), ErrorKind::StepLimit);
            assert_eq!(failure(query.timeout(Duration::from_millis(10))), ErrorKind::Timeout);
        }
    }
    for growing in [natural, counted, deeper, deeper_negation] {
        let query = run!(|q| {
            conde!(growing(-1), growing(q));
            fail()
        });
        assert_eq!(failure(query.max_memory(1 << 20).max_steps(50_000_000)), ErrorKind::MemoryLimit);
    }
}
