#[test]
fn answers_each_step() {
    let expected = "\
What colour is the second house?
  :blue
Which house is blue?
  :second
Which house is green?
  :third
What does the street look like?
  [:red, :blue, :green]
Where is the parrot?
  [(:red, :parrot), (:blue, _0), (:green, _1)]
  [(:red, _0), (:blue, _1), (:green, :parrot)]
And if the green house has the dog?
  [(:red, :parrot), (:blue, _0), (:green, :dog)]
";
    assert_eq!(crate::output("three_houses", &[]), expected);
}
