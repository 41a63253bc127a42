#[test]
fn infers_rejects_and_runs_backwards() {
    let expected = "\
The type of a term:
  (λx. x) 1 : Int
  λx. x : Fun(_0, _0)
  λf. λx. f (f x) : Fun(Fun(_0, _0), Fun(_0, _0))
  λx. x x has no type
A term of a type:
  λx. λy. x : a -> b -> a
  λx. λy. y x : a -> (a -> b) -> b
";
    assert_eq!(crate::output("type_inference", &[]), expected);
}
