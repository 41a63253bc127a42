//! Data in format version 1 must open for good. Add to what is stored here, and never change it.

use kanren_core::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::Shape;

fn stored(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("version_1.json")).unwrap()[name].take()
}

#[test]
fn a_term_of_every_kind() {
    let (x, nan) = (Term::var(), f64::from_bits(0x7ff8_0000_0000_0001));
    let term = term!((
        [-7, i64::MAX, -0.0, f64::NEG_INFINITY, nan],
        (true, 'é', "a\"b", :"pall mall", []),
        [x, _, ..x],
        Shape::Dot,
        Shape::Line(1, 2),
        Some(Shape::Circle { radius: 1.5 }),
    ));
    assert_eq!(<Term>::deserialize(stored("term")).unwrap(), term);
    assert_eq!(serde_json::to_value(&term).unwrap(), stored("term"));
}

#[test]
fn integers_beyond_i64() {
    let term = term!([{ 1_u64 << 63 }, u128::MAX, i128::MIN]);
    assert_eq!(<Term>::deserialize(stored("large_integers")).unwrap(), term);
    assert_eq!(serde_json::to_value(&term).unwrap(), stored("large_integers"));
    assert_eq!(postcard::from_bytes::<Term>(b"\x01\x00\x01\x03\x1418446744073709551615").unwrap(), term!(u64::MAX));
}

#[test]
fn an_answer_with_every_kind_of_constraint() {
    let answer = Answer::deserialize(stored("answer")).unwrap();
    let expected = "(_0, _1, _2, _3) where _3 != [_, ..], symbolo(_0), numbero(_1), stringo(_2), absento(5, _3)";
    assert_eq!(answer.to_string(), expected);
    assert_eq!(serde_json::to_value(&answer).unwrap(), stored("answer"));
}

#[test]
fn an_answer_with_every_kind_of_integer_rule() {
    let answer = Answer::deserialize(stored("integers")).unwrap();
    let constraints = [
        "fd!(_0 <= -3 || _0 in 7..=9 || _0 >= 20)",
        "fd!(2 * _0 + 5 <= _1)",
        "fd::distinct([_0, 8])",
        "fd::element(_1, [7, 9], _0)",
        "fd!(_0 / 2 == abs(_1) || _1 != 4)",
    ];
    assert_eq!(answer.to_string(), format!("_0 where {}", constraints.join(", ")));
    assert_eq!(serde_json::to_value(&answer).unwrap(), stored("integers"));
}

#[test]
fn every_variant_of_an_integer_rule_keeps_its_position() {
    let (x, two): (&[u8], &[u8]) = (b"\x00\x00\x08\x01\x011\x010", b"\x08\x00\x012");
    let operand: &[u8] = b"\x01\x01\x00\x00";
    let rules: [&[&[u8]]; 5] = [
        &[b"\x05\x00\x01\x01\x011\x00", operand],
        &[b"\x05\x01\x01\x01\x011\x02-4", operand],
        &[
            b"\x05\x02\x1e",
            &[x, b"\x01", x, b"\x02", x, two, b"\x03", x, two, b"\x04", x, two, b"\x05"].concat(),
            &[x, two, b"\x06", x, two, b"\x07"].concat(),
            b"\x08\x07\x011\x011\x011\x011\x011\x011\x011\x010\x09\x02\x0b\x01\x0a\x01",
            operand,
        ],
        &[b"\x05\x03", operand],
        &[b"\x05\x04\x02\x01\x00\x00\x01\x00\x00"],
    ];
    let bytes = [&b"\x01\x00\x01\x00\x00\x05"[..], &rules.concat().concat()].concat();
    let formula = "(abs(_0) + _0 * _0 + _0 * 2 + _0 / 2 + _0 % 2 + min(_0, 2) + max(_0, 2) <= 0)";
    assert_eq!(
        postcard::from_bytes::<Answer>(&bytes).unwrap().to_string(),
        format!("_0 where fd!(_0 >= 1), fd!(_0 != 4), fd!({formula}), fd::distinct([_0]), fd::element(_0, [], _0)")
    );
}

/// A binary format knows a variant by its position, which JSON does not pin.
#[test]
fn every_variant_keeps_its_position() {
    let bytes: &[&[u8]] = &[
        b"\x01",
        b"\x01\x05Shape\x03Dot\x00\x00",
        b"\x0e\x00\x00\x01\x02\x0e\x03\x018\x04\x031.5\x05\x01\x06\x01c\x07\x01s\x08\x01s",
        b"\x09\x00\x0a\x01\x0b\x01\x0c\x00\x0b\x0a",
        b"\x05\x00\x01\x00\x00\x01\x09\x00\x01\x01\x00\x00\x02\x01\x00\x00\x03\x01\x00\x00\x04\x01\x09\x00\x01\x00\x00",
    ];
    let answer: Answer = postcard::from_bytes(&bytes.concat()).unwrap();
    let term = r#"(_0, _, 7, 8, 1.5, true, 'c', "s", ([:s],), Dot)"#;
    assert_eq!(
        answer.to_string(),
        format!("{term} where _0 != [], symbolo(_0), numbero(_0), stringo(_0), absento([], _0)")
    );
}

#[test]
fn an_answer_with_calls_that_wait() {
    let text = "_0 where featureo(_0, [(:age, _1)]), at_least(_1, 18)";
    let answer = Answer::deserialize(stored("waiting")).unwrap();
    assert_eq!(answer.to_string(), text);
    let bytes = b"\x01\x00\x01\x00\x00\x02\x06\x01\x00\x00\x01\x09\x00\x07\x06absent\x01\x01\x00\x00";
    assert_eq!(postcard::from_bytes::<Answer>(bytes).unwrap().to_string(), "_0 where featureo(_0, []), absent(_0)");

    defrel! {
        #[waits(n)]
        fn at_least(n, least) { fd!(n >= least) }
    }
    let query = run!(|map| fresh!(|n| all!(at_least(n, 18); kanren_core::maps::featureo(map, [(:age, n)]))));
    let found = query.first().unwrap().unwrap();
    assert_eq!((serde_json::to_value(&found).unwrap(), found), (stored("waiting"), answer));
}

#[test]
fn an_answer_with_a_test_for_an_integer() {
    let answer = Answer::deserialize(stored("is_integer")).unwrap();
    assert_eq!(answer, run!(|n| integero(n)).first().unwrap().unwrap());
    assert_eq!(serde_json::to_value(&answer).unwrap(), stored("is_integer"));
    assert_eq!(postcard::from_bytes::<Answer>(b"\x01\x00\x01\x00\x00\x01\x08\x01\x00\x00").unwrap(), answer);
}

#[test]
fn an_answer_with_finite_types_a_count_and_a_power() {
    let answer = Answer::deserialize(stored("finite")).unwrap();
    let constraints =
        "_1: Option<bool>, fd::element(_2, [false, true], _3), fd::count([_2], 1, _0), fd!(_0.pow(_2) == 0)";
    assert_eq!(answer.to_string(), format!("_0 where {constraints}"));
    assert_eq!(serde_json::to_value(&answer).unwrap(), stored("finite"));
}

#[test]
fn an_answer_with_tasks_and_a_circuit() {
    let answer = Answer::deserialize(stored("tasks")).unwrap();
    let constraints = "fd::circuit([_0, _1]), fd::disjoint([_0, _1], [2, 3]), fd::cumulative([_0], [2], [_1], 4)";
    assert_eq!(answer.to_string(), format!("_0 where {constraints}"));
    assert_eq!(serde_json::to_value(&answer).unwrap(), stored("tasks"));
    let bytes = b"\x01\x00\x01\x00\x00\x03\x05\x06\x00\x05\x07\x00\x05\x08\x01\x01\x00\x00";
    let constraints = "fd::circuit([]), fd::disjoint([], []), fd::cumulative([], [], [], _0)";
    assert_eq!(postcard::from_bytes::<Answer>(bytes).unwrap().to_string(), format!("_0 where {constraints}"));
}
