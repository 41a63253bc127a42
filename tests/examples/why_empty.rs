#[test]
fn names_the_swapped_goal() {
    let expected = "\
No answer. The search died at these goals, the furthest first:

  lefto(house, red_house)  at examples/why_empty.rs:13
    tried lefto(:third, _)
    but no fact matches
      nearest: lefto(:second, :third), which would match with the arguments swapped
    in coloro(:third, :red), called at examples/why_empty.rs:14
    in coloro(:second, _), called at examples/why_empty.rs:23

  house == :first  at examples/why_empty.rs:11, 2 times
    tried :third == :first
    but :third is not :first
    in coloro(:third, :red), called at examples/why_empty.rs:14
    in coloro(:second, _), called at examples/why_empty.rs:23
";
    assert_eq!(crate::output("why_empty", &[]).replace('\\', "/"), expected);

    let first_goal: Vec<&str> = expected.lines().take(8).collect();
    let readme: Vec<&str> = include_str!("../../README.md").lines().collect();
    assert!(readme.windows(8).any(|lines| lines == first_goal), "the README shows this output");
}
