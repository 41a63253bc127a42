#[test]
fn parses_with_precedence_and_prints_with_the_fewest_parentheses() {
    let expected = "\
1 + 2 * 30
  parses as Add(Num(1), Mul(Num(2), Num(30)))
  prints as 1+2*30
((8 - 4)) - 2
  parses as Sub(Sub(Num(8), Num(4)), Num(2))
  prints as 8-4-2
8 - (4 - 2)
  parses as Sub(Num(8), Sub(Num(4), Num(2)))
  prints as 8-(4-2)
(1 + 2) * (3)
  parses as Mul(Add(Num(1), Num(2)), Num(3))
  prints as (1+2)*3
1 + * 2
  is not an expression
";
    assert_eq!(crate::output("expressions", &[]), expected);
}
