//! Arithmetic that the macros compile inline, against plain Rust; and `#[pure]`.

use crate::support::{answers, failure, shown, tunings};
use kanren_core::ToTerm;
use kanren_core::prelude::*;
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind, set_hook, take_hook};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What `work` gives, or `None` if its arithmetic panics.
fn unless_it_panics<T>(work: impl FnOnce() -> T) -> Option<T> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let usual = take_hook();
        set_hook(Box::new(move |panic| {
            if !panic.payload().downcast_ref::<&str>().is_some_and(|message| message.starts_with("attempt to")) {
                usual(panic);
            }
        }));
    });
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|panic| if panic.is::<&str>() { drop(panic) } else { resume_unwind(panic) })
        .ok()
}

/// Holds each expression, in a relation, to the same expression in plain Rust, on every pair of `values`.
macro_rules! agree {
    ($ty:ident, $values:expr, |$a:ident, $b:ident| $({ $($code:tt)* })+) => {$({
        defrel! {
            fn computed($a, $b, out) { project!(|$a: $ty, $b: $ty| out == { $($code)* }) }
        }
        for ($a, $b) in $values.into_iter().flat_map(|a: $ty| $values.map(|b: $ty| (a, b))) {
            let expected = unless_it_panics(|| {
                let ($a, $b) = black_box(($a, $b));
                // A run has only one zero.
                let shown = |term: Term| if term == term!(-0.0) { "0.0".to_owned() } else { term.to_string() };
                ({ $($code)* }).to_term().map(shown).map_err(|error| error.kind())
            });
            let found = unless_it_panics(|| {
                run!(|out| computed($a, $b, out)).to_vec().map(|all| all[0].to_string()).map_err(|error| error.kind())
            });
            assert_eq!(found, expected, "{} on {:?}", stringify!($($code)*), ($a, $b));
        }
    })+};
}

#[test]
fn wide_integers_overflow_and_divide_as_in_rust() {
    let edges = [0, 1, -1, 7, -7, 63, 64, (1 << 59) - 1, 1 << 59, -(1 << 59) - 1, i64::MAX, i64::MIN];
    agree!(i64, edges, |a, b| { a + b } { a - b * 2 } { a / b } { a % b } { -a ^ b } { a << b } { a >> b | 1 }
        { (a - b).abs() } { a.rem_euclid(b) } { a.abs_diff(b) } { a.pow(2).min(b) } { a.wrapping_mul(b) }
        { a as u8 as i64 + b } { b != 0 && a / b > 1 } { if a < b { a } else { b - 1 } });
}

#[test]
fn narrow_integers_keep_their_width() {
    agree!(u8, [0, 1, 7, 8, 128, 255], |a, b| { a + b } { a - b } { !a & b } { a << b } { a.saturating_add(b) }
        { a as i8 as i64 * b as i64 } { a.leading_zeros() + b.count_ones() } { a as char == b as char });
    agree!(i8, [0, 1, -1, 127, -128], |a, b| { a * b } { a / b } { -a + b } { a.abs() > b } { a as u64 + b as u64 });
    agree!(usize, [0, 1, 1 << 31], |a, b| { a - b } { a.wrapping_sub(b) });
}

#[test]
fn floats_bools_and_chars_are_as_in_rust() {
    let edges = [0.0, 0.1, -2.5, f64::MAX, f64::INFINITY, f64::NAN];
    agree!(f64, edges, |a, b| { a / b + 1.0 } { a == b } { a % b <= a.sqrt() } { a as i64 / 2 + b as u8 as i64 });
    agree!(f32, [0.1, 3.0, f32::MAX], |a, b| { a * b } { a as f64 - b as f64 });
    agree!(bool, [false, true], |a, b| { !a || b } { a as u8 + b as u8 } { a != b });
    agree!(char, ['a', 'Z', '7', 'é'], |a, b| { a.is_alphabetic() && a <= b } { a as u32 - b as u32 });
}

#[test]
fn a_value_that_does_not_fit_its_type_is_an_error() {
    defrel! {
        fn smallo(n) { pred!(|n: u8| n < 10) }
    }
    for query in [run!(|_| smallo(256)), run!(|_| smallo(-1)), run!(|_| smallo(1.0)), run!(|_| smallo(:a))] {
        assert_eq!(failure(query), ErrorKind::Conversion);
    }
}

#[test]
fn names_mean_what_they_do_in_rust() {
    const LIMIT: i64 = 3;
    let (limit, narrow) = (2_i64, 200_u8);
    let query = run!(|n| {
        membero(n, [1, 2, 3, 4]);
        pred!(|n: i64| n != limit && n <= LIMIT)
    });
    assert_eq!(answers(query), ["1", "3"]);
    let query = run!(|q| fresh!(|limit| {
        limit == 10;
        project!(|limit: i64| q == { limit + narrow as i64 })
    }));
    assert_eq!(answers(query), ["210"]);
    let query = run!(|q| fresh!(|n| {
        n == 10;
        project!(|n: i64| q == {
            let n = n + 1;
            n * 2
        })
    }));
    assert_eq!(answers(query), ["22"]);
}

#[test]
fn a_type_of_the_users_keeps_its_operators_under_a_primitives_name() {
    #[allow(non_camel_case_types)]
    type i64 = u8;
    #[derive(Clone, Copy)]
    struct Twice;
    impl std::ops::Add<Twice> for i32 {
        type Output = i32;
        fn add(self, _: Twice) -> i32 {
            self + self
        }
    }
    const TWICE: Twice = Twice;
    defrel! {
        fn flippedo(n, out) { project!(|n: i64| out == { !n }) }
        fn doubledo(n, out) { project!(|n: i32| out == { n + TWICE }) }
    }
    assert_eq!(answers(run!(|q| flippedo(1, q))), ["254"]);
    assert_eq!(answers(run!(|q| doubledo(4, q))), ["8"]);
    assert_eq!(
        answers(run!(|q| fresh!(|n| {
            n == 4;
            project!(|n: i32| q == { n + Twice })
        }))),
        ["8"]
    );
}

defrel! {
    fn lateo(x) { x == 1 }
    fn latero(x) { lateo(x) }
}

#[test]
fn a_method_of_the_users_waits_for_its_turn() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    trait Counted {
        fn abs(self) -> u32;
    }
    impl Counted for u32 {
        fn abs(self) -> u32 {
            CALLS.fetch_add(1, Relaxed);
            self
        }
    }
    let query = run!(1, |q| conde!(
        {
            latero(q);
            pred!(|q: u32| q.abs() > 0)
        },
        q == 2
    ));
    for (name, tuning) in tunings() {
        assert_eq!((shown(tuning.apply(&query)), CALLS.load(Relaxed)), (vec!["2".to_owned()], 0), "{name}");
    }
}

#[test]
fn a_panic_comes_only_in_its_turn() {
    let query = run!(|q| conde!(
        {
            latero(q);
            pred!(|q: i64| 1 / (q - 1) > 0)
        },
        q == 2
    ));
    for (name, tuning) in tunings() {
        let mut found = tuning.apply(&query).iter();
        assert_eq!(found.next().unwrap().unwrap().to_string(), "2", "{name}");
        assert!(unless_it_panics(|| found.next()).is_none(), "{name}");
    }
}

fn digit_sum(n: u32) -> Result<u32, &'static str> {
    if n == 13 { Err("unlucky") } else { Ok(n.to_string().bytes().map(|digit| u32::from(digit - b'0')).sum()) }
}

defne! {
    #[pure]
    fn rooto(n, root) {
        (_, n) => pred!(|n: u32| digit_sum(n)? == n),
        (_, _) => { pred!(|n: u32| digit_sum(n)? != n); project!(|n: u32| rooto({ digit_sum(n)? }, root)) },
    }

    #[tabled]
    #[pure]
    fn spelto(n, text) { (_, _) => project!(|n: u32| text == { format!("{n:03}") }) }
}

#[test]
fn pure_code_gives_its_answers_and_errors_in_their_turn() {
    let query = run!(|text| fresh!(|n, root| {
        membero(n, [7, 9875, 99]);
        rooto(n, root);
        spelto(root, text)
    }));
    assert_eq!(answers(query.clone()), ["\"002\"", "\"007\"", "\"009\""]);
    assert_eq!(shown(query.any_order()).len(), 3);
    for (name, tuning) in tunings() {
        let query = tuning.apply(&run!(|root| conde!(rooto(49, root), root == 0)));
        let seen: Vec<_> = query.iter().map(|answer| answer.map(|a| a.to_string()).map_err(|e| e.kind())).collect();
        assert_eq!(seen, [Ok("0".to_owned()), Err(ErrorKind::User)], "{name}");
    }
}
