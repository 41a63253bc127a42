//! Any token stream gives Rust code or an error, and never a panic, a hang or a stack overflow.
//!
//! A procedural macro crate cannot be linked, so its modules are compiled in here.

#![no_main]

extern crate proc_macro;

#[path = "../../kanren-macros/src/constant_ir.rs"]
mod constant_ir;
#[path = "../../kanren-macros/src/derive/mod.rs"]
mod derive;
#[path = "../../kanren-macros/src/diagnostic.rs"]
mod diagnostic;
#[path = "../../kanren-macros/src/emit/mod.rs"]
mod emit;
#[path = "../../kanren-macros/src/expand.rs"]
mod expand;
#[path = "../../kanren-macros/src/facts.rs"]
mod facts;
#[path = "../../kanren-macros/src/flatten.rs"]
mod flatten;
#[path = "../../kanren-macros/src/ir.rs"]
mod ir;
#[path = "../../kanren-macros/src/lower/mod.rs"]
mod lower;
#[expect(dead_code, reason = "no editor is here")]
#[path = "../../kanren-macros/src/shadow/mod.rs"]
mod shadow;
#[path = "../../kanren-macros/src/syntax/mod.rs"]
mod syntax;
#[path = "../../kanren-macros/src/tokens.rs"]
mod tokens;

#[expect(dead_code, reason = "the unit tests use more of it")]
#[path = "../../kanren-macros/src/tests/mutants.rs"]
mod mutants;

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    mutants::Mutant::from_choices(choices).check();
});
