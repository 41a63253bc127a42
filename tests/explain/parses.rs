//! The furthest failure of a parse.

use kanren_core::{grammar, prelude::*};

use crate::{assert_says, empty};

grammar! {
    fn digit() { () => fresh!(|c| { [c]; pred!(|c: char| c.is_ascii_digit()) }) }
    fn number() { () => digit(), () => { digit(); number() } }
    fn row() { () => number(), () => { number(); " "; row() } }
    fn rows() { (), () => { row(); "\n"; rows() } }

    #[tabled]
    fn sum() { () => { sum(); "+"; number() }, () => number() }
}

#[test]
fn it_is_at_the_first_token_that_no_parse_gets_past() {
    let good = "12 34\n5\n678 9 0\n";
    for at in 0..good.len() {
        let mut input: Vec<char> = good.chars().collect();
        input[at] = '?';
        let query = run!(|_| rows(input, []));
        for query in [query.clone().depth_first(), query] {
            let explanation = query.explain();
            assert_eq!(explanation.failures()[0].offset(), Some(at as u64), "{explanation}");
            assert_says(explanation, &format!("got as far as '?', at offset {at}."));
        }
    }
}

#[test]
fn it_may_be_at_the_end_or_in_a_table() {
    let [short, bad]: [Vec<char>; 2] = ["12 3", "1+23+?4"].map(|text| text.chars().collect());
    assert_says(empty(run!(|_| rows(short, []))), "the end of its input, at offset 4");
    assert_says(empty(run!(|_| sum(bad, []))), "'?', at offset 5");
}

#[test]
fn the_offset_is_exact_in_a_long_input() {
    let input: Vec<char> = ("12 34\n".repeat(100) + "5?6\n").chars().collect();
    assert_eq!(run!(|_| rows(input, [])).explain().failures()[0].offset(), Some(601));
}

#[test]
fn a_goal_after_a_whole_parse_is_further() {
    let explanation = empty(run!(|_| {
        rows(['1', '\n'], []);
        fail()
    }));
    assert_eq!((explanation.failures()[0].goal().source(), explanation.failures()[0].offset()), ("fail()", None));
}
