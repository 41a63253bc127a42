//! A larger language, with `let`, records and `==`. What is not known of a type yet waits, and shows in the answer.

use std::collections::BTreeMap;
use std::fmt;

use kanren_core::prelude::*;

#[derive(Logic, Debug, Clone)]
pub enum Expr {
    Int(i64),
    Var(String),
    Lam(String, Box<Expr>),
    App(Box<Expr>, Box<Expr>),
    Let(String, Box<Expr>, Box<Expr>),
    Equal(Box<Expr>, Box<Expr>),
    Record(BTreeMap<String, Expr>),
    Field(Box<Expr>, String),
}

#[derive(Logic, Debug, Clone)]
pub enum Ty {
    Int,
    Bool,
    Fun(Box<Ty>, Box<Ty>),
    Record(BTreeMap<String, Ty>),
}

/// What a name stands for.
#[derive(Logic, Debug, Clone)]
pub enum Binding {
    /// It has one type.
    Parameter(Ty),
    /// Each use types the definition anew, which is all that polymorphism takes.
    Definition { value: Expr, env: Vec<(String, Binding)>, is_used: bool },
}

defne! {
    /// `expr` has the type `ty`, where `env` says what its free variables are.
    pub fn infero(env, expr: Expr, ty: Ty) {
        (_, Expr::Int(_), Ty::Int),
        (_, Expr::Var(name), _) => fresh!(|binding| { featureo(env, [(name, binding)]); instanceo(binding, ty) }),
        (_, Expr::Lam(name, body), Ty::Fun(from, to)) => infero([(name, Binding::Parameter(from)), ..env], body, to),
        (_, Expr::App(function, argument), _) => fresh!(|from: Ty| {
            infero(env, function, Ty::Fun(from, ty));
            infero(env, argument, from);
        }),
        (_, Expr::Let(name, value, body), _) => fresh!(|is_used| {
            infero([(name, Binding::Definition { value, env, is_used }), ..env], body, ty);
            conda!(nonlvaro(is_used), infero(env, value, _));
        }),
        (_, Expr::Equal(left, right), Ty::Bool) => fresh!(|both: Ty| {
            comparable(both);
            infero(env, left, both);
            infero(env, right, both);
        }),
        (_, Expr::Record(values), Ty::Record(types)) => fieldso(env, values, types),
        (_, Expr::Field(record, name), _) => fresh!(|fields| {
            featureo(fields, [(name, ty)]);
            infero(env, record, Ty::Record(fields));
        }),
    }

    fn instanceo(binding: Binding, ty: Ty) {
        (Binding::Parameter(ty), _),
        (Binding::Definition { value, env, is_used: true }, _) => infero(env, value, ty),
    }

    fn fieldso(env, values, types) {
        (_, [], []),
        (_, [(name, value), ..more], [(name, ty), ..rest]) => { infero(env, value, ty); fieldso(env, more, rest) },
    }

    /// The class of the types that `==` takes: all that hold no function.
    #[waits(ty)]
    fn comparable(ty: Ty) {
        (Ty::Int),
        (Ty::Bool),
        (Ty::Record(fields)) => comparable_fields(fields),
    }

    #[waits(fields)]
    fn comparable_fields(fields) {
        ([]),
        ([(_, ty), ..rest]) => { comparable(ty); comparable_fields(rest) },
    }
}

/// Programs that show each feature, and how it can fail.
pub fn programs() -> Vec<Expr> {
    let var = |name: &str| Expr::Var(name.into());
    let lam = |name: &str, body: Expr| Expr::Lam(name.into(), body.into());
    let app = |function: Expr, argument: Expr| Expr::App(function.into(), argument.into());
    let field = |name: &str| Expr::Field(var("r").into(), name.into());
    let record = |a: Expr, b: Expr| Expr::Record([("a".into(), a), ("b".into(), b)].into());

    let identity: Expr = lam("x", var("x"));
    let two_uses: Expr = record(app(var("f"), Expr::Int(1)), app(var("f"), identity.clone()));
    let same: Expr = lam("r", Expr::Equal(field("a").into(), field("b").into()));
    vec![
        Expr::Let("f".into(), identity.clone().into(), two_uses.clone().into()),
        app(lam("f", two_uses), identity.clone()),
        same.clone(),
        app(same.clone(), record(Expr::Int(1), Expr::Int(2))),
        app(same, record(identity.clone(), identity)),
    ]
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = |expr: &Expr| match expr {
            Expr::Lam(..) | Expr::App(..) | Expr::Let(..) | Expr::Equal(..) => format!("({expr})"),
            _ => expr.to_string(),
        };
        match self {
            Expr::Int(value) => write!(f, "{value}"),
            Expr::Var(name) => write!(f, "{name}"),
            Expr::Lam(name, body) => write!(f, "λ{name}. {body}"),
            Expr::App(function, argument) => write!(f, "{} {}", operand(function), operand(argument)),
            Expr::Let(name, value, body) => write!(f, "let {name} = {value} in {body}"),
            Expr::Equal(left, right) => write!(f, "{} == {}", operand(left), operand(right)),
            Expr::Record(fields) => {
                let fields: Vec<String> = fields.iter().map(|(name, value)| format!("{name}: {value}")).collect();
                write!(f, "{{{}}}", fields.join(", "))
            }
            Expr::Field(record, name) => write!(f, "{}.{name}", operand(record)),
        }
    }
}
