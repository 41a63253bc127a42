#[test]
fn names_the_swapped_goal() {
    let expected = "\
No answer. The suspects, the likeliest first:

  lefto(house, red_house)  at examples/why_empty.rs:13
    try `lefto(red_house, house)`: then the only answer is :blue
  house == :first  at examples/why_empty.rs:11
    try `house == :third`: then the only answer is :blue
  lefto(:first, :second)  at examples/why_empty.rs:22
    try `lefto(:second, :first)`: then the only answer is :blue
  coloro(:second, color)  at examples/why_empty.rs:23
    try `coloro(:first, color)`: then the only answer is :red
  coloro(red_house, :red)  at examples/why_empty.rs:14
    try without this goal: then the only answer is :blue

The search died at these goals, the furthest first:

  lefto(house, red_house)  at examples/why_empty.rs:13
    tried lefto(:third, _)
    but no fact matches
      nearest: lefto(:second, :third), which would match with the arguments swapped
    in coloro(:third, :red), called at examples/why_empty.rs:14
    in coloro(:second, _), called at examples/why_empty.rs:23

It also died at 1 more goal; `failures()` lists them all.
";
    assert_eq!(crate::output("why_empty", &[]).replace('\\', "/"), expected);

    let first_suspect: Vec<&str> = expected.lines().take(4).collect();
    let readme: Vec<&str> = include_str!("../../README.md").lines().collect();
    assert!(readme.windows(4).any(|lines| lines == first_suspect), "the README shows this output");
}
