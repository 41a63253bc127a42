//! Relational arithmetic against Rust's integers. Every query here is read to its end.

use crate::support::answers;
use fastrand::Rng;
use kanren_core::binary::{divo, expo, from_int, leo, logo, lto, minuso, mulo, pluso, to_int};
use kanren_core::prelude::*;

/// Every way to fill the `None`s among a relation's arguments, sorted.
#[track_caller]
fn solve<const N: usize>(relation: impl Fn([Term; N]) -> Goal, known: [Option<u64>; N]) -> Vec<[u64; N]> {
    let arguments = known.map(|number| number.map_or_else(Term::var, from_int));
    let goal = relation(arguments.clone());
    let found = run!(|all: [Term; N]| {
        all == arguments;
        rust!(goal)
    })
    .max_steps(50_000_000)
    .to_vec()
    .unwrap();
    let mut found: Vec<[u64; N]> = found.iter().map(|all| all.each_ref().map(|bits| to_int(bits).unwrap())).collect();
    found.sort();
    found
}

fn pairs_below(limit: u64) -> impl Iterator<Item = (u64, u64)> {
    (0..limit).flat_map(move |n| (0..limit).map(move |m| (n, m)))
}

#[test]
fn numbers_convert_both_ways() {
    let mut rng = Rng::with_seed(1);
    for number in (0..70).chain([u64::MAX, 1 << 63]).chain((0..50).map(|_| rng.u64(..))) {
        assert_eq!(to_int(&from_int(number)).unwrap(), number);
    }
    assert_eq!([from_int(0), from_int(1), from_int(13)], [term!([]), term!([1]), term!([1, 0, 1, 1])]);
}

#[test]
fn what_is_not_a_number_does_not_convert() {
    let kind = |bits: Term| to_int(&bits).unwrap_err().kind();
    for malformed in [term!([0]), term!([1, 0]), term!([2]), term!([-1, 1]), term!([:a]), term!(5), term!([1, ..1])] {
        assert_eq!(kind(malformed), ErrorKind::Conversion);
    }
    assert_eq!([kind(term!([_, 1])), kind(term!([1, ..]))], [ErrorKind::Unbound; 2]);
    assert_eq!(kind(term!({ [1; 65] })), ErrorKind::Overflow);
}

#[test]
fn addition_runs_in_every_direction() {
    let plus = |[n, m, sum]: [Term; 3]| pluso(n, m, sum);
    let minus = |[n, m, difference]: [Term; 3]| minuso(n, m, difference);
    let mut rng = Rng::with_seed(2);
    for (n, m) in pairs_below(12).chain((0..20).map(|_| (rng.u64(..1 << 62), rng.u64(..1 << 62)))) {
        assert_eq!(solve(plus, [Some(n), Some(m), None]), [[n, m, n + m]]);
        assert_eq!(solve(plus, [None, Some(m), Some(n + m)]), [[n, m, n + m]]);
        assert_eq!(solve(minus, [Some(n), Some(m), None]), Vec::from_iter(n.checked_sub(m).map(|d| [n, m, d])));
    }
    for sum in 0..40 {
        assert_eq!(solve(plus, [None, None, Some(sum)]), Vec::from_iter((0..=sum).map(|n| [n, sum - n, sum])));
    }
}

#[test]
fn multiplication_multiplies_divides_and_factors() {
    let times = |[n, m, product]: [Term; 3]| mulo(n, m, product);
    for (n, m) in pairs_below(12).chain([(255, 129), (1000, 77)]) {
        assert_eq!(solve(times, [Some(n), Some(m), None]), [[n, m, n * m]]);
    }
    for product in 1..50_u64 {
        let factors: Vec<_> = (1..=product).filter(|n| product % n == 0).map(|n| [n, product / n, product]).collect();
        assert_eq!(solve(times, [None, None, Some(product)]), factors);
        assert_eq!(solve(times, [None, Some(3), Some(product)]).len(), usize::from(product % 3 == 0));
    }
}

#[test]
fn division_leaves_the_remainder() {
    let divide = |[n, m, quotient, remainder]: [Term; 4]| divo(n, m, quotient, remainder);
    for (n, m) in pairs_below(14).chain([(100, 7), (255, 16)]) {
        let expected = Vec::from_iter(n.checked_div(m).map(|quotient| [n, m, quotient, n % m]));
        assert_eq!(solve(divide, [Some(n), Some(m), None, None]), expected);
    }
    assert_eq!(solve(divide, [None, Some(5), Some(3), Some(2)]), [[17, 5, 3, 2]]);
}

#[test]
fn comparison_is_that_of_the_integers() {
    for (n, m) in pairs_below(18) {
        assert_eq!(solve(|[n, m]| lto(n, m), [Some(n), Some(m)]).len(), usize::from(n < m), "{n} < {m}");
        assert_eq!(solve(|[n, m]| leo(n, m), [Some(n), Some(m)]).len(), usize::from(n <= m), "{n} <= {m}");
    }
}

#[test]
fn open_answers_cover_each_number_once() {
    for (bound, n) in pairs_below(10) {
        let (bound_bits, bits) = (from_int(bound), from_int(n));
        assert_eq!(
            answers(run!(|q| {
                lto(q, bound_bits);
                q == bits
            }))
            .len(),
            usize::from(n < bound)
        );
        assert_eq!(
            answers(run!(|q| {
                leo(bound_bits, q);
                q == bits
            }))
            .len(),
            usize::from(bound <= n)
        );
    }
}

#[test]
fn a_logarithm_has_one_answer() {
    let log = |[n, base, exponent, remainder]: [Term; 4]| logo(n, base, exponent, remainder);
    for (n, base) in (0..20_u64).flat_map(|n| (2..6).map(move |base| (n, base))).chain([(68, 2), (30, 3)]) {
        let expected = n.checked_ilog(base).map(|exponent| [n, base, exponent.into(), n - base.pow(exponent)]);
        assert_eq!(solve(log, [Some(n), Some(base), None, None]), Vec::from_iter(expected), "log {n} to base {base}");
    }
}

#[test]
fn powers_are_those_of_the_integers() {
    let power = |[base, exponent, power]: [Term; 3]| expo(base, exponent, power);
    for (base, exponent) in pairs_below(4).skip(1).chain([(2, 10), (5, 2)]) {
        let expected = [base, exponent, base.pow(exponent as u32)];
        assert_eq!(solve(power, [Some(base), Some(exponent), None]), [expected]);
    }
    assert!(solve(power, [Some(0), Some(0), None]).is_empty());
    assert_eq!(solve(power, [None, Some(2), Some(9)]), [[3, 2, 9]]);
    assert!(solve(power, [Some(3), None, Some(10)]).is_empty());
}
