#[test]
fn answers_each_step() {
    let expected = "\
What colour is the second house?
  Blue
Which house is blue?
  Second
Which house is green?
  Third
What does the street look like?
  [Red, Blue, Green]
Where is the parrot?
  [(Red, Parrot), (Blue, _0), (Green, _1)]
  [(Red, _0), (Blue, _1), (Green, Parrot)]
And if the green house has the dog, and the pets all differ?
  [(Red, Parrot), (Blue, Cat), (Green, Dog)]
";
    assert_eq!(crate::output("three_houses", &[]), expected);
}
