//! The relational interpreter of Byrd, Holk and Friedman. Clause and goal order are part of each workload.

use kanren_core::prelude::*;

defne! {
    pub fn evalo(expr, env, value) {
        ([:quote, value], _, _) => { unshadowed(:quote, env); absento(:closure, value) },
        ([:list, ..items], _, _) => { unshadowed(:list, env); absento(:closure, items); eval_each(items, env, value) },
        (_, _, _) => { symbolo(expr); lookupo(expr, env, value) },
        ([function, operand], _, _) => fresh!(|name, body, scope, argument| {
            evalo(function, env, [:closure, name, body, scope]);
            evalo(operand, env, argument);
            evalo(body, [[name, ..argument], ..scope], value);
        }),
        ([:lambda, [name], body], _, _) => {
            symbolo(name);
            unshadowed(:lambda, env);
            value == [:closure, name, body, env];
        },
    }

    fn unshadowed(name, env) {
        (_, [[other, ..], ..rest]) => { other != name; unshadowed(name, rest) },
        (_, []),
    }

    fn eval_each(exprs, env, values) {
        ([], _, []),
        ([e, ..es], _, [v, ..vs]) => { evalo(e, env, v); eval_each(es, env, vs) },
    }

    fn lookupo(name, env, value) {
        (_, [[name, ..value], ..], _),
        (_, [[other, ..], ..rest], _) => { other != name; lookupo(name, rest, value) },
    }
}
