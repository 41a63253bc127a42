//! A relational interpreter for a small Lisp with pairs, `if` and recursive functions.
//!
//! An environment is a list of `(name, value)`. A function's value is the tuple
//! `(:closure, own_name, parameters, body, env)`, which `car` and `cdr` cannot take apart.

use kanren_core::prelude::*;

defne! {
    /// `expr` evaluates to `value` in `env`.
    pub fn evalo(expr, env, value) {
        (_, _, _) => { symbolo(expr); lookupo(expr, env, value) },
        ([:quote, value], _, _) => absento(:closure, value),
        ([:car, pair], _, _) => evalo(pair, env, [value, ..]),
        ([:cdr, pair], _, _) => evalo(pair, env, [_, ..value]),
        ([:cons, head, tail], _, [first, ..rest]) => { evalo(head, env, first); evalo(tail, env, rest) },
        ([:"null?", list], _, true) => evalo(list, env, []),
        ([:"null?", list], _, false) => fresh!(|other| { other != []; evalo(list, env, other) }),
        ([:if, test, then, otherwise], _, _) => fresh!(|outcome| {
            evalo(test, env, outcome);
            conde!(
                { outcome != false; evalo(then, env, value) },
                { outcome == false; evalo(otherwise, env, value) },
            );
        }),
        ([function, ..operands], _, _) => fresh!(|name, parameters, body, outer, inner| {
            evalo(function, env, (:closure, name, parameters, body, outer));
            bindo(parameters, operands, env, [(name, (:closure, name, parameters, body, outer)), ..outer], inner);
            evalo(body, inner, value);
        }),
        // No variable is named `[]`, so a plain lambda cannot call itself.
        ([:lambda, parameters, body], _, (:closure, [], parameters, body, env)) => nameso(parameters),
        ([:letrec, [[name, [:lambda, parameters, body]]], rest], _, _) => {
            nameso([name, ..parameters]);
            evalo(rest, [(name, (:closure, name, parameters, body, env)), ..env], value);
        },
    }

    /// The innermost binding of `name` is to `value`.
    fn lookupo(name, env, value) {
        (_, [(name, value), ..], _),
        (_, [(other, _), ..rest], _) => { other != name; lookupo(name, rest, value) },
    }

    /// `inner` is `outer` with each parameter bound to the value of its operand in `env`.
    fn bindo(parameters, operands, env, outer, inner) {
        ([], [], _, _, outer),
        ([name, ..names], [operand, ..others], _, _, [(name, value), ..rest]) => {
            evalo(operand, env, value);
            bindo(names, others, env, outer, rest);
        },
    }

    /// Each of `names` may name a variable: it is a symbol, and not a keyword.
    fn nameso(names) {
        ([]),
        ([name, ..rest]) => {
            symbolo(name);
            absento(name, [:quote, :car, :cdr, :cons, :"null?", :if, :lambda, :letrec]);
            nameso(rest);
        },
    }
}

defrel! {
    /// `definition` binds `append`, with three holes in it.
    pub fn sketcho(definition, base, head, tail) {
        definition == [:append, [:lambda, [:l, :s], [:if, [:"null?", :l], base, [:cons, head, [:append, tail, :s]]]]]
    }

    /// Under `definition`, appending `front` and `back` gives `both`.
    fn exampleo(definition, front, back, both) {
        evalo([:letrec, [definition], [:append, [:quote, front], [:quote, back]]], [], both)
    }

    /// `definition` is the sketch, with its holes filled so that it agrees with three examples.
    pub fn synthesizeo(definition) {
        sketcho(definition, _, _, _);
        // Otherwise the shortest programs just quote the examples back.
        everyg!([1, 2, 3, 4, 5, 6], |datum| absento(datum, definition));
        exampleo(definition, [], [], []);
        exampleo(definition, [1], [2], [1, 2]);
        exampleo(definition, [3, 4], [5, 6], [3, 4, 5, 6]);
    }
}
