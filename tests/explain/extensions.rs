//! Calls that wait, partial maps and grammars.

use kanren_core::maps::featureo;
use kanren_core::{grammar, prelude::*};

defne! {
    #[waits(l)]
    fn bits(l) { ([]), ([bit, ..rest]) => { membero(bit, [0, 1]); bits(rest) } }

    #[waits(x)]
    fn small(x) { (1), (2) }

    #[tabled]
    fn kept(x) { (_) => small(x) }
}

grammar! {
    fn pair(a, b) { (_, _) => { digit(a); ", "; digit(b) } }

    fn digit(n) { (0) => "0", (1) => "1" }
}

#[track_caller]
fn says(query: Query<Answer>, phrases: &[&str]) {
    let text = crate::explained(query).to_string();
    assert!(phrases.iter().all(|phrase| text.contains(phrase)) && !text.contains("__"), "{text}");
}

#[test]
fn a_waiting_call_is_named_when_it_rules_a_value_out() {
    says(run!(|x| all!(small(x); x == 3)), &["tried small(3)", "no clause matches"]);
    says(run!(|l| all!(bits(l); l == [1, 5])), &["membero(5, [0, 1])", "in bits([5])"]);
    says(run!(|x| all!(kept(x); x == 3)), &["tried small(3)"]);
    let explanation = crate::empty(run!(|x| all!(kept(x); membero(x, [3, 4]))).any_order());
    assert!(explanation.failures().iter().any(|failure| failure.goal().to_string() == "small(3)"), "{explanation:?}");
    says(run!(|x| fresh!(|y| all!(small(y); copy_termo(y, x); x == 3))), &["tried small(3)"]);
    says(run!(|m| all!(featureo(m, [(:a, 1)]); m == [(:a, 2)])), &["breaks `featureo(m, [(:a, 1)])`"]);
}

#[test]
fn a_rule_shows_as_it_is_written_with_the_tokens_that_were_left() {
    says(run!(|a, b| pair(a, b, ['0', ';', '1'], [])), &[r#"tried ", " on [';', '1']"#, "';' is not ','"]);
    says(run!(|a| pair(a, 1, ['0', ',', ' ', '7'], [])), &[r#"tried "1" on ['7']"#, "in digit(1) on ['7']"]);
    says(run!(|a, b| pair(a, b, ['0', ',', ' ', '1'], [])), &["digit(0) on ['0', ',', ' ', '1']", "digit(1) on ['1']"]);
}

#[test]
fn questions_about_one_answer_look_into_rules_and_waiting_calls() {
    let why = run!(|a, b| pair(a, b, ['0', ',', ' ', '1'], [])).why((0, 1)).to_string();
    assert!(why.contains(r#"  ", " on [',', ' ', '1']"#) && !why.contains(", as "), "{why}");
    let why_not = run!(|a, b| pair(a, b, ['0', ';', ' ', '1'], [])).why_not((0, 1));
    assert!(why_not.to_string().contains("try `';'` for `','`"), "{why_not}");
    assert!(run!(|x| small(x)).why_not(3).to_string().contains("tried small(3)"));
}
