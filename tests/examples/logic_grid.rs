#[test]
fn solves_both_puzzles() {
    let printed = crate::output("logic_grid", &[]);
    let (einstein, generated) = printed.split_once("\n\n").unwrap();
    let expected = "\
Einstein's puzzle, 15 clues, one solution:
  Norwegian    Dane         Brit         German       Swede
  yellow       blue         red          green        white
  water        tea          milk         coffee       beer
  Dunhill      Blend        Pall Mall    Prince       Blue Master
  cats         horses       birds        fish         dogs";
    assert_eq!(einstein, expected);

    let (heading, grid) = generated.split_once('\n').unwrap();
    assert!(heading.ends_with("clues, one solution:"), "{heading}");
    let planted = ('a'..='j').zip(0..).flat_map(|(name, row)| (0..10).map(move |house| (name, 7 * house + 3 * row)));
    assert!(grid.split_whitespace().eq(planted.map(|(name, number)| format!("{name}{}", number % 10))), "{grid}");
}
