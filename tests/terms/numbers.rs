//! Where integers and floats meet, and floats that Rust takes for equal.

use fastrand::Rng;
use kanren_core::prelude::*;

use crate::support::*;

#[test]
fn a_sum_with_a_float_is_a_float() {
    let sum = |items: Term| answers(run!(|total| findall!(sum(total), |x| membero(x, items))));
    assert_eq!(sum(term!([1, 0.5, 2])), ["3.5"]);
    assert_eq!(sum(term!([1.0, 2])), ["3.0"]);
    assert_eq!(sum(term!([i64::MAX, 0.5, i64::MIN])), ["-0.5"]);
    assert_eq!(run!(|total: f64| findall!(sum(total), |x| membero(x, [1, 2]))).to_vec().unwrap(), [3.0]);
}

#[test]
fn a_run_has_one_zero() {
    let zero = -0.0_f64;
    for query in [
        run!(|x| {
            x == zero;
            x == 0.0
        }),
        run!(|x| {
            x == -0.0;
            not!(x != 0.0)
        }),
        run!(|x| fresh!(|y| {
            y == -0.25;
            project!(|y: f64| x == { y * 0.0 })
        })),
        run!(|x| findall!(set([x]), |y| membero(y, [zero, 0.0]))),
        run!(|x| [Some((1, x))] == { [Some((1, zero))] }),
    ] {
        for query in [query.clone(), query.any_order()] {
            assert_eq!(shown(query), ["0.0"]);
        }
    }
    // Rust's own variables are no terms.
    assert_eq!(
        answers(run!(|x| {
            x == 1.0;
            pred!(|x: f64| x / zero < 0.0)
        })),
        ["1.0"]
    );
    assert_eq!(term!(zero).get::<f64>().unwrap().to_bits(), zero.to_bits());
}

#[test]
fn an_f32_is_its_shortest_decimal() {
    let tenth = 0.1_f32;
    assert_eq!([term!(tenth), term!(0.1f32)], [term!(0.1), term!(0.1)]);
    assert_eq!(
        answers(run!(|y| fresh!(|x| {
            x == 0.2;
            project!(|x: f32| y == { x / 2.0 })
        }))),
        ["0.1"]
    );

    // The nearest `f64` to this one's decimal rounds to its neighbour.
    let awkward = 7.038531e-26_f32;
    assert_eq!([term!(awkward), term!(7.038531e-26f32)], [(); 2].map(|()| term!({ f64::from(awkward) })));

    let mut rng = Rng::with_seed(1);
    let random = (0..20_000).map(|_| f32::from_bits(rng.u32(..))).filter(|value| !value.is_nan());
    for value in random.chain([f32::MAX, f32::MIN_POSITIVE, f32::INFINITY, -0.0]) {
        assert_eq!(term!(value).get::<f32>().unwrap().to_bits(), value.to_bits());
    }
    assert!(term!(f32::NAN).get::<f32>().unwrap().is_nan());
}

#[test]
fn an_integer_is_a_float_only_if_nothing_is_lost() {
    let double = |value: i64| term!(value).get::<f64>().ok();
    let single = |value: i64| term!(value).get::<f32>().ok();
    assert_eq!([double(-3), double(i64::MIN)], [Some(-3.0), Some(i64::MIN as f64)]);
    assert_eq!([double((1 << 53) + 1), double(i64::MAX)], [None, None]);
    assert_eq!([single(1 << 24), single((1 << 24) + 1), single(i64::MAX)], [Some(16_777_216.0), None, None]);
    assert_eq!(
        answers(run!(|x| {
            membero(x, [1, 2, 2.5]);
            pred!(|x: f64| x > 1.5)
        })),
        ["2", "2.5"]
    );
}
