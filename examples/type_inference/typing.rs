//! The simply typed lambda calculus: its syntax as Rust types, and its typing rules as a relation.

use kanren_core::prelude::*;

#[derive(Logic, Debug, Clone, PartialEq)]
pub enum Expr {
    Int(i64),
    Var(String),
    Lam { name: String, body: Box<Expr> },
    App(Box<Expr>, Box<Expr>),
}

#[derive(Logic, Debug, Clone, PartialEq)]
pub enum Ty {
    Int,
    /// A type about which nothing is known but its name.
    Named(char),
    Fun(Box<Ty>, Box<Ty>),
}

defne! {
    /// `expr` has the type `ty`, where `env` gives the types of its free variables.
    pub fn typeo(env: Vec<(String, Ty)>, expr: Expr, ty: Ty) {
        (_, Expr::Int(_), Ty::Int),
        (_, Expr::Var(name), _) => lookupo(name, env, ty),
        (_, Expr::Lam { name, body }, Ty::Fun(from, to)) => typeo([(name, from), ..env], body, to),
        (_, Expr::App(function, argument), _) => fresh!(|from: Ty| {
            typeo(env, function, Ty::Fun(from, ty));
            typeo(env, argument, from);
        }),
    }

    /// The innermost binding of `name` has the type `ty`.
    fn lookupo(name: String, env: Vec<(String, Ty)>, ty: Ty) {
        (_, [(name, ty), ..], _),
        (_, [(other, _), ..rest], _) => { other != name; lookupo(name, rest, ty) },
    }
}
