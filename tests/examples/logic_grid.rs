/// Trying all 120 orders of each of the three rows gives this one solution.
#[test]
fn solves_the_puzzle() {
    let expected = "\
First   Curlew     green      Oban
Second  Albatross  white      Troon
Third   Egret      red        Wick
Fourth  Bittern    yellow     Ayr
Fifth   Dunlin     blue       Leith
Solutions: 1
";
    assert_eq!(crate::output("logic_grid", &[]), expected);
}
