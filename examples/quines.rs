//! An interpreter is a relation between programs and values. Ask it for a program that is its own value, and it
//! writes a quine. The idea is from Byrd, Holk and Friedman, *miniKanren, Live and Untagged*.

mod lisp;

use kanren_core::Error;
use kanren_core::prelude::*;
use lisp::sexp;

defne! {
    /// `expr` evaluates to `value` in `env`, a list of `(name, value)`.
    fn evalo(expr, env, value) {
        // Without `absento`, a program could forge a function by quoting one.
        ([:quote, value], _, _) => { unshadowedo(:quote, env); absento(:closure, value) },
        ([:list, ..items], _, _) => {
            unshadowedo(:list, env);
            absento(:closure, items);
            mapo(|item, result| evalo(item, env, result), items, value);
        },
        (_, _, _) => { symbolo(expr); lookupo(expr, env, value) },
        ([function, operand], _, _) => fresh!(|name, body, scope, argument| {
            evalo(function, env, [:closure, name, body, scope]);
            evalo(operand, env, argument);
            evalo(body, [(name, argument), ..scope], value);
        }),
        ([:lambda, [name], body], _, [:closure, name, body, env]) => { symbolo(name); unshadowedo(:lambda, env) },
    }

    /// The innermost binding of `name` is to `value`.
    fn lookupo(name, env, value) {
        (_, [(name, value), ..], _),
        (_, [(other, _), ..rest], _) => { other != name; lookupo(name, rest, value) },
    }

    /// No variable hides the keyword `name`.
    fn unshadowedo(name, env) {
        (_, [(other, _), ..rest]) => { other != name; unshadowedo(name, rest) },
        (_, []),
    }
}

fn main() -> Result<(), Error> {
    println!("Forwards, it evaluates a program:");
    let program = term!([[:lambda, [:x], [:list, :x, [:quote, :or], [:quote, :not], :x]], [:quote, [:to, :be]]]);
    for value in run!(|value: Term| evalo(program, [], value)) {
        println!("  {} => {}", sexp(&program), sexp(&value?));
    }

    println!("Programs that evaluate to themselves:");
    for quine in run!(3, |program: Term| evalo(program, [], program)) {
        println!("  {}", sexp(&quine?));
    }

    println!("Two programs that evaluate to each other:");
    for twins in run!(1, |p: Term, q: Term| {
        p != q;
        evalo(p, [], q);
        evalo(q, [], p)
    }) {
        let (p, q) = twins?;
        println!("  {}\n  {}", sexp(&p), sexp(&q));
    }
    Ok(())
}
