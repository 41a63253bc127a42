//! Rules over JSON values.

use kanren_core::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn each_kind_of_value() {
    let value = json!([null, true, i64::MIN, 1.0, "null", [], {}, { "b": [1], "a": { "c": null } }]);
    let expected = term!([:null, true, i64::MIN, 1.0, "null", [], [], [("a", [("c", :null)]), ("b", [1])]]);
    assert_eq!(term!(value), expected);
}

#[test]
fn an_integer_past_i64_is_not_rounded() {
    let value = json!({ "id": [u64::MAX] });
    assert_eq!(failure(run!(|q| q == value)), ErrorKind::Overflow);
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
