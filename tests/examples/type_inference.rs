#[test]
fn infers_rejects_and_runs_backwards() {
    let expected = r#"The type of a term:
  (λx. x) 1 : Int
  λx. x : Fun(_0, _0)
  λf. λx. f (f x) : Fun(Fun(_0, _0), Fun(_0, _0))
  λx. x x has no type
A term of a type:
  λx. λy. x : a -> b -> a
  λx. λy. y x : a -> (a -> b) -> b
With let, records and a class:
  let f = λx. x in {a: f 1, b: f (λx. x)} : Record([("a", Int), ("b", Fun(_0, _0))])
  (λf. {a: f 1, b: f (λx. x)}) (λx. x) has no type
  λr. r.a == r.b : Fun(Record(_0), Bool) where featureo(_0, [("a", _1), ("b", _1)]), comparable(_1)
  (λr. r.a == r.b) {a: 1, b: 2} : Bool
  (λr. r.a == r.b) {a: λx. x, b: λx. x} has no type
"#;
    assert_eq!(crate::output("type_inference", &[]), expected);
}
