//! Writes the missing parts of `append` from examples of what it should do, by running an interpreter backwards.

mod interpreter;
#[path = "../lisp/mod.rs"]
mod lisp;

use interpreter::{evalo, sketcho, synthesizeo};
use kanren_core::Error;
use kanren_core::prelude::*;
use lisp::sexp;

fn main() -> Result<(), Error> {
    for sketch in run!(|definition: Term| sketcho(definition, :"?", :"?", :"?")) {
        println!("The sketch:\n  {}", sexp(&sketch?));
    }

    for definition in run!(1, |definition: Term| synthesizeo(definition)) {
        let definition = definition?;
        println!("Filled in from three examples:\n  {}", sexp(&definition));

        let call = term!([:append, [:quote, [:a, :b, :c]], [:quote, [:d, :e]]]);
        for value in run!(|value: Term| evalo([:letrec, [definition], call], [], value)) {
            println!("On lists that it has not seen:\n  {} => {}", sexp(&call), sexp(&value?));
        }
    }
    Ok(())
}
