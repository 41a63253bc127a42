//! Branches that share a heap, in random order and with random collections, each against a model of its own.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::model::{Model, Tree};
use super::{Held, fork, machine};
use crate::machine::{Exporter, Field, Key, Machine, Slot, Version, Word};

#[derive(Clone)]
struct Branch {
    version: Version,
    terms: Vec<(Word, Tree)>,
    /// Each with what it holds.
    slots: Vec<(Word, Tree)>,
    model: Model,
}

struct World {
    rng: Rng,
    machine: Machine,
    current: Branch,
    others: Vec<Branch>,
    variables: usize,
    unified: usize,
}

impl World {
    fn term(&mut self) -> (Word, Tree) {
        let held =
            self.rng.choice(&self.current.terms).filter(|(_, tree)| self.current.model.resolve(tree).size() < 12);
        match (self.rng.u8(..8), held) {
            (3.., Some(held)) => held.clone(),
            (0, _) => {
                let value = self.rng.i64(-1..=0);
                (Word::small(value), Tree::Int(value))
            }
            _ => {
                self.variables += 1;
                (self.machine.var(), Tree::Var(self.variables))
            }
        }
    }

    fn tuple(&mut self) -> (Word, Tree) {
        let (words, trees): (Vec<_>, _) = (0..self.rng.usize(..4)).map(|_| self.term()).unzip();
        (self.machine.compound_of(Key::tuple(words.len()), &words), Tree::Tuple(trees))
    }

    fn unify(&mut self) {
        let ((left, left_tree), (right, right_tree)) =
            (self.term(), if self.rng.bool() { self.term() } else { self.tuple() });
        let mut model = self.current.model.clone();
        let holds = model.unify(&left_tree, &right_tree);
        let is_trial = !holds || self.rng.u8(..4) == 0;
        let (attempt, var, value) = (self.machine.attempt(is_trial), self.machine.walk(left), self.machine.walk(right));
        // Compiled patterns take the shorter ways where they can.
        let unified = match right_tree {
            _ if self.rng.bool() => self.machine.unify(left, right),
            Tree::Int(_) => self.machine.unify_atom(left, right),
            Tree::Tuple(_) if var.is_var() => !self.machine.occurs(var, value) && self.machine.bind(var, value),
            _ => self.machine.unify(right, left),
        };
        assert_eq!(unified, holds);
        if self.rng.u8(..4) == 0 {
            self.check_region(right);
        }
        if is_trial {
            assert!(self.machine.retract(attempt));
        } else {
            (self.current.model, self.unified) = (model, self.unified + 1);
        }
    }

    /// Terms here are too small for the occurs check to use its region.
    fn check_region(&mut self, term: Word) {
        for var in self.machine.variables(&[term]).unwrap() {
            assert!(self.machine.shares_region(var, term));
        }
        let outsider = self.machine.var();
        assert!(!self.machine.shares_region(outsider, term));
    }

    fn watch(&mut self) {
        let [(var, tree), (left, left_tree), (right, right_tree)] = [self.term(), self.term(), self.term()];
        if self.machine.walk(var).is_var() {
            self.machine.watch(self.machine.walk(var), super::Equation { sides: [left, right] });
            self.current.model.watchers.push([tree, left_tree, right_tree]);
        }
    }

    fn set_slot(&mut self) {
        let ((word, tree), at) = (self.term(), self.rng.usize(..4));
        match self.current.slots.get_mut(at) {
            Some((slot, held)) => {
                self.machine.set(Slot::from_word(*slot), word);
                *held = tree;
            }
            None => self.current.slots.push((self.machine.slot(word).word(), tree)),
        }
    }

    fn switch_to(&mut self, at: usize) {
        self.current.version = self.machine.version();
        std::mem::swap(&mut self.current, &mut self.others[at]);
        self.machine.enter_branch(self.current.version);
    }

    fn words(&mut self) -> impl Iterator<Item = &mut Word> {
        let branches = self.others.iter_mut().chain([&mut self.current]);
        branches.flat_map(|branch| branch.terms.iter_mut().chain(&mut branch.slots)).map(|(word, _)| word)
    }

    fn collect(&mut self) {
        let versions = self.others.iter().map(|branch| branch.version).collect();
        let mut held = Held { words: self.words().map(|word| *word).collect(), versions, bytes: 0 };
        self.machine.collector.visits = if self.rng.bool() { 1 << 20 } else { 0 };
        self.machine.collect(&mut held).unwrap();
        self.machine.check(&mut held);
        self.words().zip(held.words).for_each(|(word, moved)| *word = moved);
        self.others.iter_mut().zip(held.versions).for_each(|(branch, version)| branch.version = version);
    }

    fn act(&mut self) {
        let other = self.rng.choice(0..self.others.len());
        match (self.rng.u8(..24), other) {
            (0..5, _) => {
                let term = if self.rng.bool() { self.term() } else { self.tuple() };
                self.current.terms.push(term);
                if self.current.terms.len() > 6 {
                    self.current.terms.remove(self.rng.usize(..6));
                }
            }
            (5, _) => self.watch(),
            (6 | 7, _) => self.set_slot(),
            (8 | 9, _) => self.collect(),
            (10 | 11, _) => {
                let version = fork(&mut self.machine);
                self.others.push(Branch { version, ..self.current.clone() });
            }
            (12..16, Some(at)) => self.switch_to(at),
            (16, Some(at)) => drop(self.others.remove(at)),
            _ => self.unify(),
        }
    }

    fn check(&mut self) {
        let Branch { terms, slots, model, .. } = &self.current;
        let held = slots.iter().map(|(slot, tree)| (Slot::<Word>::from_word(*slot).get(&self.machine), tree.clone()));
        let (words, trees): (Vec<_>, _) = terms.iter().cloned().chain(held).unzip();
        let mut exporter = Exporter::default();
        let found = words.into_iter().map(|word| exporter.export(&mut self.machine, word).unwrap());
        assert_eq!(crate::Term::tuple(found), model.resolve(&Tree::Tuple(trees)).to_term(&mut BTreeMap::new()));
    }
}

#[test]
fn each_branch_sees_its_own_bindings_and_no_others() {
    let mut unified = 0;
    for seed in 0..60 {
        println!("seed {seed}");
        let machine = machine();
        let version = machine.version();
        let current = Branch { version, terms: Vec::new(), slots: Vec::new(), model: Model::default() };
        let mut world =
            World { rng: Rng::with_seed(seed), machine, current, others: Vec::new(), variables: 0, unified };
        for _ in 0..200 {
            world.act();
            world.check();
        }
        unified = world.unified;
    }
    assert!(unified > 1000, "only {unified} unifications held");
}
