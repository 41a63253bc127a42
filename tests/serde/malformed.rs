//! Input that is not a stored term gives an error that says why.

use kanren_core::prelude::*;
use serde_json::{Value, json};

use crate::Shape;

fn stored(constructors: Value, nodes: Value) -> Value {
    json!({ "version": 1, "constructors": constructors, "term": nodes })
}

#[track_caller]
fn refused(input: Value, reason: &str) {
    let message = serde_json::from_value::<Term>(input).unwrap_err().to_string();
    assert!(message.contains(reason), "{message}");
}

#[test]
fn bad_nodes() {
    for (nodes, reason) in [
        (json!([]), "the nodes make 0 terms, not one"),
        (json!([{ "int": 1 }, { "int": 2 }]), "the nodes make 2 terms, not one"),
        (json!([{ "int": 1 }, { "list": 2 }]), "node 1: it needs 2 of the terms before it, and has 1"),
        (json!([{ "tuple": usize::MAX }]), "and has 0"),
        (json!([{ "list_with_tail": usize::MAX }]), "node 0: it needs a tail"),
        (json!([{ "var": 4_000_000_000_u32 }]), "variable 4000000000 appears before variable 0"),
        (json!([{ "data": 0 }]), "there is no constructor 0"),
        (json!([{ "big_int": "340282366920938463463374607431768211456" }]), "is not an `i128` or a `u128`"),
        (json!([{ "float": "1e999" }]), "\"1e999\" is not a float"),
        (json!([{ "float": "NaN" }]), "is not a float"),
        (json!([{ "set": 0 }]), "unknown variant `set`"),
    ] {
        refused(stored(json!([]), nodes), reason);
    }
}

#[test]
fn bad_constructors() {
    let with = |name, arity, fields| {
        stored(json!([{ "type": "T", "name": name, "arity": arity, "fields": fields }]), json!([{ "data": 0 }]))
    };
    refused(with("A", 2, json!(["x"])), "constructor 0: its arity is 2, but the number of its field names is 1");
    refused(with("A", 2, json!(["x", "x"])), "it has two fields named \"x\"");
    refused(with("A", 256, json!([])), "256");
    refused(with("A, B", 0, json!([])), "\"A, B\" is not a Rust name");
    refused(with("A", 1, json!([""])), "\"\" is not a Rust name");
}

#[test]
fn other_versions_and_other_data() {
    refused(json!({ "version": 2 }), "format version 2");
    refused(json!({ "constructors": [], "term": [{ "int": 1 }] }), "missing field `version`");
    refused(json!("[1, 2]"), "expected a stored term");
    let answer = run!(|q| q != 1).first().unwrap().unwrap();
    refused(serde_json::to_value(answer).unwrap(), "unknown field `constraints`");
}

#[test]
fn a_constraint_on_what_is_not_a_variable() {
    let mut answer = stored(json!([]), json!([{ "var": 0 }]));
    answer["constraints"] = json!([{ "symbol": [{ "int": 1 }] }]);
    let message = serde_json::from_value::<Answer>(answer).unwrap_err().to_string();
    assert_eq!(message, "invalid stored answer: constraint 0: expected a variable, found `1`");
}

#[test]
fn the_name_of_a_relation_cannot_pass_for_other_syntax() {
    let mut answer = stored(json!([]), json!([{ "var": 0 }]));
    answer["constraints"] = json!([{ "waiting": ["symbolo(_0), f", []] }]);
    let message = serde_json::from_value::<Answer>(answer).unwrap_err().to_string();
    assert!(message.ends_with("is not a Rust name"), "{message}");
}

#[test]
fn bad_integer_rules() {
    let sum = |coefficient| json!({ "coefficients": [coefficient], "constant": "0" });
    let tower = (0..200).flat_map(|_| [json!({ "sum": sum("1") }), json!("abs")]);
    for (rule, reason) in [
        (json!("element"), "the number of operands, 1, does not fit the rule"),
        (json!("disjoint"), "the number of operands, 1, does not fit the rule"),
        (json!({ "in": [["5", "9"], ["1", "2"]] }), "in order"),
        (json!({ "in": [["1.5", null]] }), "expected an integer"),
        (json!({ "linear": ["equals", sum("9223372036854775808")] }), "is not an `i64`"),
        (json!({ "formula": [{ "operand": 1 }] }), "does not fit the rule"),
        (json!({ "formula": [{ "operand": 0 }] }), "is not one condition"),
        (json!({ "formula": [{ "operand": 0 }, "abs"] }), "node 1 of the formula"),
        (json!({ "formula": Vec::from_iter([json!({ "operand": 0 })].into_iter().chain(tower)) }), "nodes deep"),
    ] {
        let mut answer = stored(json!([]), json!([{ "var": 0 }]));
        answer["constraints"] = json!([{ "integer": [rule, [[{ "var": 0 }]]] }]);
        let message = serde_json::from_value::<Answer>(answer).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn a_type_that_has_changed_opens_but_does_not_convert() {
    let old = json!([{ "type": "Shape", "name": "Circle", "arity": 1, "fields": ["diameter"] }]);
    let term: Term = serde_json::from_value(stored(old, json!([{ "float": "3.0" }, { "data": 0 }]))).unwrap();
    assert_eq!(term.to_string(), "Circle { diameter: 3.0 }");
    assert_eq!(term.get::<Shape>().unwrap_err().kind(), ErrorKind::Conversion);
}

#[test]
fn a_constructor_too_big_to_keep_is_refused() {
    let huge = json!([{ "type": "T".repeat(17 << 20), "name": "A", "arity": 0, "fields": [] }]);
    refused(stored(huge, json!([{ "data": 0 }])), "more new constructors than it keeps");
}

#[test]
fn refused_input_uses_up_no_allowance() {
    let constructor = |name: String| json!({ "type": name, "name": "A", "arity": 0, "fields": [] });
    let large = |at: usize| constructor(format!("{at}{}", "T".repeat(3 << 20)));
    // Each would take a fifth of the allowance.
    for at in 0..6 {
        refused(stored(json!([large(at)]), json!([])), "0 terms");
        let mut answer = stored(json!([large(at)]), json!([{ "data": 0 }]));
        answer["constraints"] = json!([{ "symbol": [{ "int": 1 }] }]);
        assert!(serde_json::from_value::<Answer>(answer).unwrap_err().to_string().contains("expected a variable"));
    }
    refused(stored((0..6).map(large).collect(), json!([{ "data": 0 }])), "more new constructors than it keeps");
    assert!(serde_json::from_value::<Term>(stored(json!([large(6)]), json!([{ "data": 0 }]))).is_ok());
}

#[test]
fn damaged_bytes_give_an_error_or_a_whole_answer() {
    let query = run!(|x, y, n| {
        x == [Shape::Line(y, 1), 1.5, "a", ..];
        y != :a;
        absento(1, y);
        fd!(n > 0);
        fd!(n % 3 == 1 || n * n != 49);
    });
    let (bytes, mut rng) =
        (postcard::to_allocvec(&query.first().unwrap().unwrap()).unwrap(), fastrand::Rng::with_seed(1));
    for end in 0..bytes.len() {
        assert!(postcard::from_bytes::<Answer>(&bytes[..end]).is_err());
    }
    for _ in 0..5000 {
        let mut damaged = bytes.clone();
        damaged[rng.usize(..bytes.len())] = rng.u8(..) >> rng.u32(..8);
        if let Ok(read) = postcard::from_bytes::<Answer>(&damaged) {
            assert_eq!(postcard::from_bytes::<Answer>(&postcard::to_allocvec(&read).unwrap()).unwrap(), read);
        }
    }
}
