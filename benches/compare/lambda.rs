//! An ordinary type checker for the lambda calculus, to check the terms that the inhabitation workload finds.

use crate::value::Value;

#[derive(Clone, PartialEq)]
enum Type {
    Base(&'static str),
    Fun(Box<Type>, Box<Type>),
    Unknown(usize),
}

fn fun(from: Type, to: Type) -> Type {
    Type::Fun(Box::new(from), Box::new(to))
}

/// Whether `expr` has the type of composition, `(a -> b) -> (b -> c) -> a -> c`.
pub fn composes(expr: &Value) -> bool {
    let arrow = |from, to| fun(Type::Base(from), Type::Base(to));
    let wanted = fun(arrow("a", "b"), fun(arrow("b", "c"), arrow("a", "c")));
    Unknowns::default().check(expr, &[], wanted).is_some()
}

#[derive(Default)]
struct Unknowns(Vec<Option<Type>>);

impl Unknowns {
    fn check(&mut self, expr: &Value, scope: &[(&Value, Type)], wanted: Type) -> Option<()> {
        let (constructor, fields) = expr.items()?.split_first()?;
        match (constructor.word()?, fields) {
            ("Int", [_]) => self.unify(wanted, Type::Base("Int")),
            ("Var", [name]) => self.unify(wanted, scope.iter().rfind(|(bound, _)| *bound == name)?.1.clone()),
            ("Lam", [name, body]) => {
                let (from, to) = (self.fresh(), self.fresh());
                self.unify(wanted, fun(from.clone(), to.clone()))?;
                self.check(body, &[scope, &[(name, from)]].concat(), to)
            }
            ("App", [function, argument]) => {
                let from = self.fresh();
                self.check(function, scope, fun(from.clone(), wanted))?;
                self.check(argument, scope, from)
            }
            _ => None,
        }
    }

    fn fresh(&mut self) -> Type {
        self.0.push(None);
        Type::Unknown(self.0.len() - 1)
    }

    fn resolve(&self, ty: Type) -> Type {
        match ty {
            Type::Unknown(i) => self.0[i].clone().map_or(ty, |known| self.resolve(known)),
            _ => ty,
        }
    }

    fn occurs(&self, unknown: usize, ty: Type) -> bool {
        match self.resolve(ty) {
            Type::Fun(from, to) => self.occurs(unknown, *from) || self.occurs(unknown, *to),
            other => other == Type::Unknown(unknown),
        }
    }

    fn unify(&mut self, a: Type, b: Type) -> Option<()> {
        match (self.resolve(a), self.resolve(b)) {
            (a, b) if a == b => Some(()),
            (Type::Unknown(i), ty) | (ty, Type::Unknown(i)) => {
                (!self.occurs(i, ty.clone())).then(|| self.0[i] = Some(ty))
            }
            (Type::Fun(a, b), Type::Fun(c, d)) => self.unify(*a, *c).and_then(|()| self.unify(*b, *d)),
            _ => None,
        }
    }
}
