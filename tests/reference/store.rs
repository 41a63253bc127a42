//! The naive store: a substitution list, and a list of constraints that is checked whole after every change.

use crate::program::{Constraint, Kind, Term};

#[derive(Clone, Default)]
pub struct Store {
    bindings: Vec<(usize, Term)>,
    constraints: Vec<Constraint>,
    variables: usize,
}

impl Store {
    pub fn fresh(&mut self) -> Term {
        self.variables += 1;
        Term::Var(self.variables - 1)
    }

    /// A program's term, with its variables looked up in `scope` and its blanks made new ones.
    pub fn instantiate(&mut self, term: &Term, scope: &[Term]) -> Term {
        term.map_leaves(&mut |leaf| match leaf {
            Term::Var(index) => scope[*index].clone(),
            Term::Blank => self.fresh(),
            _ => leaf.clone(),
        })
    }

    /// The term with every bound variable replaced.
    pub fn resolve(&self, term: &Term) -> Term {
        term.map_leaves(&mut |leaf| match self.bindings.iter().find(|(variable, _)| *leaf == Term::Var(*variable)) {
            Some((_, value)) => value.clone(),
            None => leaf.clone(),
        })
    }

    pub fn unify(mut self, a: &Term, b: &Term) -> Option<Store> {
        (self.bind(a, b) && self.is_consistent()).then_some(self)
    }

    pub fn constrain(mut self, constraint: &Constraint, scope: &[Term]) -> Option<Store> {
        let constraint = match constraint {
            Constraint::Differ(a, b) => Constraint::Differ(self.instantiate(a, scope), self.instantiate(b, scope)),
            Constraint::Kind(kind, a) => Constraint::Kind(*kind, self.instantiate(a, scope)),
            Constraint::Absent(a, b) => Constraint::Absent(self.instantiate(a, scope), self.instantiate(b, scope)),
        };
        self.constraints.push(constraint);
        self.is_consistent().then_some(self)
    }

    /// How many nodes the store holds, which is what every operation on it costs.
    pub fn size(&self) -> usize {
        self.constraints.len() + self.bindings.iter().map(|(_, value)| value.size()).sum::<usize>()
    }

    /// Keeps every binding resolved, so that `resolve` needs one pass.
    fn bind(&mut self, a: &Term, b: &Term) -> bool {
        match (self.resolve(a), self.resolve(b)) {
            (a, b) if a == b => true,
            (Term::Var(variable), value) | (value, Term::Var(variable)) => {
                let occurs = contains(&value, &Term::Var(variable));
                self.bindings.push((variable, value));
                self.bindings =
                    self.bindings.iter().map(|(variable, value)| (*variable, self.resolve(value))).collect();
                !occurs
            }
            (Term::Node(a_shape, a), Term::Node(b_shape, b)) => {
                a_shape == b_shape && a.len() == b.len() && a.iter().zip(&*b).all(|(a, b)| self.bind(a, b))
            }
            _ => false,
        }
    }

    /// There are endless atoms of every kind, so constraints that are not already broken can all be met.
    fn is_consistent(&self) -> bool {
        self.constraints.iter().all(|constraint| match constraint {
            Constraint::Differ(a, b) => !identical(&self.resolve(a), &self.resolve(b)),
            Constraint::Absent(part, whole) => !contains(&self.resolve(whole), &self.resolve(part)),
            Constraint::Kind(kind, term) => match self.resolve(term) {
                Term::Atom(text) => kind_of(text) == Some(*kind),
                variable @ Term::Var(_) => !self
                    .constraints
                    .iter()
                    .any(|other| matches!(other, Constraint::Kind(k, t) if k != kind && self.resolve(t) == variable)),
                _ => false,
            },
        })
    }
}

fn kind_of(atom: &str) -> Option<Kind> {
    match atom.as_bytes()[0] {
        b':' => Some(Kind::Symbol),
        b'"' => Some(Kind::String),
        b'-' | b'0'..=b'9' => Some(Kind::Number),
        _ => None,
    }
}

fn identical(a: &Term, b: &Term) -> bool {
    match (a, b) {
        (Term::Wildcard, _) | (_, Term::Wildcard) => true,
        (Term::Node(a_shape, a), Term::Node(b_shape, b)) => {
            a_shape == b_shape && a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| identical(a, b))
        }
        _ => a == b,
    }
}

fn contains(whole: &Term, part: &Term) -> bool {
    whole == part || matches!(whole, Term::Node(_, children) if children.iter().any(|child| contains(child, part)))
}

impl Term {
    pub fn size(&self) -> usize {
        match self {
            Term::Node(_, children) => 1 + children.iter().map(Term::size).sum::<usize>(),
            _ => 1,
        }
    }
}
