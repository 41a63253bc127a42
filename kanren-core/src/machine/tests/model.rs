//! One branch's terms as plain trees, which share nothing with any other branch's.

use std::collections::BTreeMap;

use crate::term::Term;

#[derive(Clone, PartialEq)]
pub enum Tree {
    Var(usize),
    Int(i64),
    Tuple(Vec<Tree>),
}

#[derive(Clone, Default)]
pub struct Model {
    bindings: BTreeMap<usize, Tree>,
    /// When the first has a value, the other two are unified.
    pub watchers: Vec<[Tree; 3]>,
}

impl Model {
    pub fn resolve(&self, tree: &Tree) -> Tree {
        match tree {
            Tree::Var(var) => self.bindings.get(var).map_or_else(|| tree.clone(), |value| self.resolve(value)),
            Tree::Int(_) => tree.clone(),
            Tree::Tuple(fields) => Tree::Tuple(fields.iter().map(|field| self.resolve(field)).collect()),
        }
    }

    pub fn unify(&mut self, left: &Tree, right: &Tree) -> bool {
        if !self.bind_all(left, right) {
            return false;
        }
        let Some(due) = self.watchers.iter().position(|[var, ..]| !matches!(self.resolve(var), Tree::Var(_))) else {
            return true;
        };
        let [_, left, right] = self.watchers.remove(due);
        self.unify(&left, &right)
    }

    fn bind_all(&mut self, left: &Tree, right: &Tree) -> bool {
        match (self.resolve(left), self.resolve(right)) {
            (left, right) if left == right => true,
            (Tree::Var(var), value) | (value, Tree::Var(var)) => {
                !value.has(var) && self.bindings.insert(var, value).is_none()
            }
            (Tree::Tuple(left), Tree::Tuple(right)) if left.len() == right.len() => {
                left.iter().zip(&right).all(|(left, right)| self.bind_all(left, right))
            }
            _ => false,
        }
    }
}

impl Tree {
    fn has(&self, var: usize) -> bool {
        *self == Self::Var(var) || matches!(self, Self::Tuple(fields) if fields.iter().any(|field| field.has(var)))
    }

    pub fn size(&self) -> usize {
        if let Self::Tuple(fields) = self { 1 + fields.iter().map(Self::size).sum::<usize>() } else { 1 }
    }

    pub fn to_term(&self, variables: &mut BTreeMap<usize, Term>) -> Term {
        match self {
            Self::Var(var) => variables.entry(*var).or_insert_with(Term::var).clone(),
            &Self::Int(value) => crate::term::Repr::Int(value).term(),
            Self::Tuple(fields) => Term::tuple(fields.iter().map(|field| field.to_term(variables))),
        }
    }
}
