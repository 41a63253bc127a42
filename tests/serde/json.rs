//! Rules over JSON values.

use kanren_core::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn each_kind_of_value() {
    let value = json!([null, true, i64::MIN, 1.5, "null", [], {}, { "b": [1], "a": { "c": null } }]);
    let expected = term!([:null, true, i64::MIN, 1.5, "null", [], [], [("a", [("c", :null)]), ("b", [1])]]);
    assert_eq!(term!(value), expected);
}

#[test]
fn a_number_is_an_integer_if_it_is_whole_and_otherwise_the_float_that_was_written() {
    let read = |text: &str| term!({ serde_json::from_str::<Value>(text).unwrap() });
    assert_eq!(read("[22.0, 2.2e1, -0.0, -9007199254740991.0]"), term!([22, 22, 0, -9007199254740991]));
    assert_eq!(read("[9007199254740992.0, 1e300]"), term!([9007199254740992.0, 1e300]));
    let mut rng = fastrand::Rng::with_seed(1);
    for float in (0..2000).map(|_| rng.f64() * 100.0) {
        assert_eq!(read(&float.to_string()), term!(float));
    }
}

#[test]
fn an_integer_past_i64_is_not_rounded() {
    let value = json!({ "id": [u64::MAX] });
    assert_eq!(term!(value).to_string(), r#"[("id", [18446744073709551615])]"#);
}

#[test]
fn a_rule_finds_the_path_to_a_value() {
    defne! {
        fn ato(json, path, value) {
            (_, [], json),
            (_, [key, ..rest], _) => fresh!(|inner| { membero((key, inner), json); ato(inner, rest, value) }),
        }
    }
    let config = json!({ "db": { "port": 5432, "tls": false }, "web": { "admin": { "tls": false }, "tls": true } });
    assert_eq!(answers(run!(|path| ato(config, path, false))), [r#"["db", "tls"]"#, r#"["web", "admin", "tls"]"#]);
}

#[test]
fn a_deep_value_needs_no_stack() {
    on_a_small_stack(|| {
        let (mut value, mut expected) = (Value::Null, term!(:null));
        for level in 0..10_000 {
            value = Value::from_iter([("in", Value::Array(vec![value, level.into()]))]);
            expected = term!([("in", [expected, level])]);
        }
        let converted = term!(value);
        // Dropping a `Value` recurses.
        std::mem::forget(value);
        assert!(converted == expected);
    });
}
