//! What an editor needs of the shadow, as far as its text shows. `tests/editor` asks a real one.

use super::mutants::{Mutant, PROGRAMS};

/// How much of the shadow before the cursor may depend on what is typed there.
const SLACK: usize = ",{let_=".len();

fn shadow(name: &'static str, source: &str) -> String {
    Mutant::new(name, source.parse().unwrap()).shadow().to_string().replace(' ', "")
}

#[test]
fn the_shadow_of_a_right_program_is_rust() {
    for at in 0..PROGRAMS.len() {
        let program = Mutant::from_choices(&[at as u8]);
        program.as_rust(program.shadow());
    }
}

#[test]
fn a_half_typed_goal_keeps_its_place_and_its_variables() {
    let bodies =
        ["§", "x == §", "f(x, §)", "f(S::§)", "S::§ == x", "fd!(x + §)", "conde!(f(x), §)", "x = 1; §", "f(|y| §)"];
    let code = ["pred!(|x: u8| x.§)", "rust!(f(§))", "when!(|§|)", "matche!((x) { (S::§(y)) })", "each!(x, §)"];
    let macros = [
        ("defrel", "fn f(x) { @ }"),
        ("defne", "fn f(_: Vec<u8>) { ([x, ..]) => @, (_) }"),
        ("grammar", "fn f() { () => fresh!(|x| { @ }) }"),
        ("run", "|x| @"),
    ];
    for ((name, around), body) in macros.iter().flat_map(|it| bodies.iter().chain(&code).map(move |body| (it, body))) {
        let [real, marked] = ["", "marker"].map(|word| shadow(name, &around.replace('@', &body.replace('§', word))));
        let before = &marked[..marked.find("marker").unwrap()];
        assert!(real.starts_with(&before[..before.len() - SLACK]), "{body} in {around}:\n{real}\n{marked}");
        assert!(before.contains("letx"), "{body} in {around}: {marked}");
    }
}
