//! Integers beyond `i64`.

use crate::std_types::{comes_back, refusal};
use crate::support::{NONE, answers, failure, in_every_search};
use kanren_core::{View, prelude::*};

const HASH: u64 = 0xfedc_ba98_7654_3210;

/// Either side of each power of two, in order, each with its decimal.
fn ladder() -> Vec<(Term, String)> {
    let near = |bits: u32| [(1_u128 << bits) - 1, 1 << bits, (1 << bits) + 1];
    let sizes: Vec<u128> = (2..128).flat_map(near).chain([u128::MAX]).collect();
    let negative = sizes.iter().rev().filter_map(|&size| 0_i128.checked_sub_unsigned(size));
    negative.map(|n| (term!(n), n.to_string())).chain(sizes.iter().map(|n| (term!(n), n.to_string()))).collect()
}

#[test]
fn each_integer_prints_sorts_and_unifies_only_with_itself() {
    let (sorted, decimals): (Vec<Term>, Vec<String>) = ladder().into_iter().unzip();
    assert!(sorted.is_sorted_by(|one, other| one.cmp(other).is_lt() && other.cmp(one).is_gt()));
    let mut shuffled = [sorted.clone(), sorted.clone()].concat();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    assert_eq!(
        answers(run!(|all| findall!(set(all), |n| membero(n, shuffled)))),
        [format!("[{}]", decimals.join(", "))]
    );
    for n in sorted.iter().step_by(23) {
        assert_eq!(run!(|_| membero(n, sorted)).to_vec().unwrap().len(), 1, "{n}");
    }
    assert_eq!(term!({ u128::from(HASH) }), term!({ i128::from(HASH) }));
}

#[test]
fn they_sort_among_floats_by_exact_value() {
    let (low, high) = (2_f64.powi(64), 2_f64.powi(128));
    let sorted = term!([
        { -high },
        i128::MIN,
        { i128::MIN as f64 },
        { i128::MIN + 1 },
        0,
        u64::MAX,
        { 1_u128 << 64 },
        low,
        { (1_u128 << 64) + 1 },
        u128::MAX,
        high,
        f64::NAN,
        'a'
    ]);
    let sorted: Vec<Term> = sorted.get().unwrap();
    for (at, one) in sorted.iter().enumerate() {
        sorted
            .iter()
            .enumerate()
            .for_each(|(place, other)| assert_eq!(one.cmp(other), at.cmp(&place), "{one}, {other}"));
    }
}

#[test]
fn they_come_back_as_any_type_that_holds_them() {
    comes_back((HASH, u128::MAX, i128::MIN, i128::MAX));
    assert_eq!(term!({ 1_u128 << 100 }).get::<f32>().unwrap(), 2_f32.powi(100));
    let refusals = [refusal::<i64>(term!(HASH)), refusal::<i128>(term!(u128::MAX)), refusal::<u128>(term!(i128::MIN))];
    assert_eq!([refusal::<f64>(term!(u64::MAX)), refusal::<f64>(term!(u128::MAX))], [ErrorKind::Conversion; 2]);
    assert_eq!(refusals, [ErrorKind::Conversion; 3]);
    assert!(matches!(term!(HASH).view(), View::BigInt(n) if n.to_string() == HASH.to_string()));
}

#[test]
fn they_are_integers_to_tests_and_to_rust_code() {
    let query = run!(|next| fresh!(|n| {
        integero(n);
        n != 1;
        n == HASH;
        numbero(n);
        when!(|n: u64| next == { n + 1 })
    }));
    assert_eq!(in_every_search(query), [(HASH + 1).to_string()]);
    assert_eq!(
        in_every_search(run!(|n| {
            n != HASH;
            n == HASH
        })),
        NONE
    );
    assert_eq!(
        in_every_search(run!(|n| {
            fd!(n in 1..=1);
            n != HASH
        })),
        ["1"]
    );
    assert_eq!(in_every_search(run!(|n| findall!(max(n), |x| membero(x, [1, HASH, 2.5])))), [HASH.to_string()]);
}

#[test]
fn arithmetic_on_them_overflows_in_either_order() {
    for query in [
        run!(|n| fd!(n == HASH + 1)),
        run!(|n| {
            n == HASH;
            fd!(n > 0)
        }),
        run!(|n| {
            fd!(n > 0);
            n == HASH
        }),
        run!(|n| {
            n == HASH;
            fd!(n in 0..10)
        }),
        run!(|n| fd!(n in 0..HASH)),
        run!(|n| fd!(n in [1, HASH])),
        run!(|n| fresh!(|m| {
            (n, m) == (HASH, HASH);
            fd!(n == m)
        })),
        run!(|_| not!(fd!(HASH < 1 || HASH == 2))),
        run!(|n| fd::distinct([n, HASH])),
        run!(|n| fd::sum([1, HASH], n)),
        run!(|l| lengtho(l, HASH)),
        run!(|n| fd::element(0, [HASH], n)),
        run!(|n| findall!(sum(n), |x| membero(x, [1, HASH]))),
    ] {
        assert_eq!(failure(query.clone()), ErrorKind::Overflow, "{query:?}");
    }
}

#[test]
fn facts_and_tables_find_them() {
    db_rel!(blob(key, position: usize));
    defrel! {
        #[tabled(min = key)]
        fn least(key) { blob(key, _) }
    }
    let ladder = ladder();
    let db: Db = ladder.iter().enumerate().rev().flat_map(|(at, (n, _))| [fact!(blob(n, at))]).collect();
    let nested: Db = ladder.iter().enumerate().map(|(at, (n, _))| fact!(blob([n], at))).collect();
    for (at, (n, _)) in ladder.iter().enumerate() {
        assert_eq!(run!(|at: usize| blob(n, at)).with_db(&db).to_vec().unwrap(), [at]);
        assert_eq!(run!(|at: usize| blob([n], at)).with_db(&nested).to_vec().unwrap(), [at]);
    }
    assert_eq!(run!(|key: i128| least(key)).with_db(&db).to_vec().unwrap(), [i128::MIN]);
}

#[test]
fn they_are_literals() {
    defne! { fn named(hash: u64, name) { (0xfedc_ba98_7654_3210, :logo), (7, :font) } }
    assert_eq!(in_every_search(run!(|name| named(HASH, name))), [":logo"]);
    assert_eq!(in_every_search(run!(|name| named(18_364_758_544_493_064_720_u64, name))), [":logo"]);
    let ends = term!([-170141183460469231731687303715884105728, 340282366920938463463374607431768211455]);
    assert_eq!(ends, term!([i128::MIN, u128::MAX]));
}
