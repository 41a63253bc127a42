//! Mixed programs that the build script of the reference tests wrote out as source, so that they went through the macros.
//! The seeds are those of `KANREN_COMPILED_SEEDS`.

#[allow(dead_code, reason = "only the check of a given query is wanted")]
mod check;
mod compose;
mod generate;
mod oracle;
mod program;
mod seeded;
#[path = "../support/mod.rs"]
mod support;

// Random programs are full of variables used once and of goals that cannot hold.
#[allow(warnings, clippy::all)]
mod generated {
    use crate::compose::*;
    use kanren_core::maps::featureo;
    use kanren_core::prelude::*;

    type Start = fn() -> Query<Answer>;

    include!(concat!(env!("OUT_DIR"), "/mixed.rs"));
}

#[test]
fn compiled_mixed_programs_give_the_answers_of_brute_force() {
    let mut answers: usize = 0;
    for &(seed, start) in generated::PROGRAMS {
        let program = generate::program(&seeded::choices(seed));
        let checked = check::check_query(&program, start().with_db(&compose::db(&program)));
        answers += checked.unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{program:?}"));
    }
    assert!(answers > generated::PROGRAMS.len(), "only {answers} answers were compared");
}
