//! The compiler on input that no one would write.

mod limits;
mod mutants;
mod shadow;

use proc_macro2::TokenStream;

use mutants::{Mutant, PROGRAMS};

fn has_error(code: &TokenStream) -> bool {
    code.to_string().contains("compile_error")
}

#[test]
fn the_programs_that_mutants_start_from_are_right() {
    for (at, (name, source)) in PROGRAMS.iter().enumerate() {
        let code = Mutant::from_choices(&[at as u8]).expand();
        assert!(!has_error(&code), "{name}!({source}) gave {code}");
    }
}

#[test]
fn bounds_stay_rust_wherever_they_name_the_type_or_a_parameter() {
    let places =
        ["Tr<@>", "Tr<{ @ }>", "Tr<{ @::N }>", "Tr<{ a.@ }>", "Tr<[u8; @::N]>", "Tr<@ = @>", "Fn(@) -> Vec<@>"];
    for (place, name) in places.iter().flat_map(|place| ["Self", "T", "N"].map(|name| (place, name))) {
        let source = format!("struct S<'a, T, const N: usize>(&'a T) where T: {};", place.replace('@', name));
        Mutant::new("derive", source.parse().unwrap()).check();
    }
}

#[test]
fn a_type_that_runs_on_into_what_follows_is_refused_wherever_it_is_written() {
    let places = [
        ("run", "|q: @| q == 1"),
        ("all", "fresh!(|x: @| x == 1)"),
        ("all", "pred!(|x: @| true)"),
        ("defrel", "fn f(x: @) { x == 1 }"),
        ("db_rel", "edge(from: @)"),
        ("derive", "struct S(@);"),
        ("derive", "enum E<T> { A { a: T, b: @ } }"),
    ];
    let types = [("Vec<u8> +", true), ("dyn Tr +", true), ("impl Tr + 'static +", true), ("Box<dyn Tr +>", false)];
    for ((name, place), (ty, is_refused)) in places.iter().flat_map(|place| types.map(|ty| (place, ty))) {
        let code = Mutant::new(name, place.replace('@', ty).parse().unwrap()).check();
        assert_eq!(has_error(&code), is_refused, "{ty} in {place}");
    }
}

#[test]
fn the_crate_option_takes_only_the_path_of_a_module() {
    let right = ["a", "::a::b", "crate::a", "super::super::a"].map(|path| (path, false));
    let wrong = ["a<u8>", "a::<u8>::b", "a::b<>", "a(u8)", "<a>::b", "a::", "a as b", "a::*"].map(|path| (path, true));
    for (path, is_refused) in right.into_iter().chain(wrong) {
        for value in [path.to_string(), format!("{path:?}")] {
            let code = Mutant::new("derive", format!("#[logic(crate = {value})] struct S;").parse().unwrap()).check();
            assert_eq!(has_error(&code), is_refused, "{value}");
        }
    }
}

#[test]
fn any_tokens_give_rust_code_or_an_error() {
    let (mut rng, mut refused, count) = (fastrand::Rng::with_seed(1), 0, 600);
    for _ in 0..count {
        let choices: Vec<u8> = (0..rng.usize(2..30)).map(|_| rng.u8(..)).collect();
        refused += usize::from(has_error(&Mutant::from_choices(&choices).check()));
    }
    assert!(
        (count / 20..count * 19 / 20).contains(&refused),
        "mutants should reach both ends, but {refused} were refused"
    );
}
