#[test]
fn sorts_and_types_in_both_directions() {
    let expected = r#"[3, 1, 2] sorts to:
  [1, 2, 3]
What sorts to [1, 2, 3] (endless as written):
  [1, 2, 3]
  [1, 3, 2]
  [2, 1, 3]
  [2, 3, 1]
  [3, 1, 2]
  [3, 2, 1]
The type of λx. x:
  Fun(_0, _0)
Every small term of the type (a -> a) -> a -> a (endless as written):
  Lam { name: "x", body: Lam { name: "y", body: App(Var("x"), App(Var("x"), Var("y"))) } }
  Lam { name: "x", body: Lam { name: "y", body: App(Var("x"), Var("y")) } }
  Lam { name: "x", body: Lam { name: "y", body: Var("y") } }
  Lam { name: "x", body: Var("x") }
"#;
    assert_eq!(crate::output("both_ways", &[]), expected);
}
