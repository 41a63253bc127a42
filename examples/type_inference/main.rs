//! One relation between terms and types checks types, infers them, and finds terms of a given type.
//! A second adds polymorphism, records and a type class.

mod ml;
mod typing;

use std::fmt;

use kanren_core::Error;
use kanren_core::prelude::*;
use typing::{Expr, Ty, typeo};

defne! {
    /// Names each variable after how many lambdas enclose it, and makes each number 0, so that no part is left open.
    fn tidyo(expr: Expr, names: Vec<String>) {
        (Expr::Int(0), _),
        (Expr::Var(_), _),
        (Expr::Lam { name, body }, [name, ..unused]) => tidyo(body, unused),
        (Expr::App(function, argument), _) => { tidyo(function, names); tidyo(argument, names) },
    }
}

fn main() -> Result<(), Error> {
    println!("The type of a term:");
    let identity = lam("x", var("x"));
    let twice = lam("f", lam("x", app(var("f"), app(var("f"), var("x")))));
    let self_application = lam("x", app(var("x"), var("x")));
    for expr in [app(identity.clone(), Expr::Int(1)), identity, twice, self_application] {
        // A `Term<Ty>` may be open: `_0` is any type. The occurs check is what rejects `x x`.
        match run!(|ty: Term<Ty>| typeo([], expr, ty)).first()? {
            Some(ty) => println!("  {expr} : {ty}"),
            None => println!("  {expr} has no type"),
        }
    }

    println!("A term of a type:");
    let [a, b] = ['a', 'b'].map(Ty::Named);
    let constant = fun(a.clone(), fun(b.clone(), a.clone()));
    let apply = fun(a.clone(), fun(fun(a, b.clone()), b));
    for ty in [constant, apply] {
        for expr in run!(1, |expr: Expr| {
            typeo([], expr, ty);
            tidyo(expr, ["x", "y", "z"])
        }) {
            println!("  {} : {ty}", expr?);
        }
    }

    println!("With let, records and a class:");
    for expr in ml::programs() {
        // Without a type on `ty`, the answer can show the constraints that are left.
        match run!(|ty| ml::infero([], expr, ty)).first()? {
            Some(ty) => println!("  {expr} : {ty}"),
            None => println!("  {expr} has no type"),
        }
    }
    Ok(())
}

fn var(name: &str) -> Expr {
    Expr::Var(name.into())
}

fn lam(name: &str, body: Expr) -> Expr {
    Expr::Lam { name: name.into(), body: body.into() }
}

fn app(function: Expr, argument: Expr) -> Expr {
    Expr::App(function.into(), argument.into())
}

fn fun(from: Ty, to: Ty) -> Ty {
    Ty::Fun(from.into(), to.into())
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = |expr: &Expr| match expr {
            Expr::Int(_) | Expr::Var(_) => expr.to_string(),
            Expr::Lam { .. } | Expr::App(..) => format!("({expr})"),
        };
        match self {
            Expr::Int(value) => write!(f, "{value}"),
            Expr::Var(name) => write!(f, "{name}"),
            Expr::Lam { name, body } => write!(f, "λ{name}. {body}"),
            Expr::App(function, argument) => write!(f, "{} {}", operand(function), operand(argument)),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Int => write!(f, "Int"),
            Ty::Named(name) => write!(f, "{name}"),
            Ty::Fun(from, to) if matches!(**from, Ty::Fun(..)) => write!(f, "({from}) -> {to}"),
            Ty::Fun(from, to) => write!(f, "{from} -> {to}"),
        }
    }
}
