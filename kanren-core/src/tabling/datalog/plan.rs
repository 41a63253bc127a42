//! Ordering the literals of a rule, for `join`. A literal that only filters or copies comes as soon as it can.
//! Otherwise the next is the atom with the fewest rows for each value of what is *known*: the registers that have
//! values by then. Planning may add indexes to the relations.

use super::relation::Relation;
use super::rules::{Literal, Register, Rules};
use crate::machine::Word;
use crate::search::ir::Test;

/// A rule, to be run on each row of one of its atoms, the *driver*.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) driver: Columns,
    pub(super) operations: Vec<Operation>,
    /// Each index that the plan reads: its relation, and its number there.
    pub(super) indexes: Vec<(usize, usize)>,
}

/// What to do with each column of a row: copy it to a register, or compare it with one.
#[derive(Default)]
pub(super) struct Columns {
    pub(super) bound: Vec<(usize, Register)>,
    pub(super) compared: Vec<(usize, Register)>,
}

pub(super) enum Operation {
    Lookup(Lookup),
    /// From the first register to the second.
    Copy(Register, Register),
    /// The flag is whether the two must be equal, or must differ.
    Compare(Register, Register, bool),
    Test(Test, Vec<Register>),
    Not(Vec<Operation>),
    /// Ends a rule with its head.
    Derive(Vec<Register>),
}

/// Loops over the rows of a relation whose indexed columns equal the registers `key`, and reads their `others`.
pub(super) struct Lookup {
    pub(super) relation: usize,
    pub(super) index: usize,
    pub(super) key: Vec<Register>,
    pub(super) others: Columns,
    /// The place of its atom in the rule, unless that is under a negation.
    pub(super) place: Option<usize>,
}

struct Planner<'a> {
    relations: &'a mut [Relation],
    is_known: Vec<bool>,
    indexes: Vec<(usize, usize)>,
}

impl Plan {
    /// The plan for one `body` of `rules`, whose literal at `driver` is an atom. `None` if a variable gets no value.
    pub(super) fn new(
        relations: &mut [Relation],
        rules: &Rules,
        body: &[Literal],
        driver: Option<usize>,
    ) -> Option<Self> {
        let is_known: Vec<bool> = rules.registers.iter().map(|&value| value != Word::NONE).collect();
        let mut planner: Planner<'_> = Planner { relations, is_known, indexes: Vec::new() };
        let mut literals: Vec<(Option<usize>, &Literal)> = (0..).map(Some).zip(body).collect();
        let driver: Columns = match driver.map(|at| literals.remove(at)) {
            Some((_, Literal::Atom(_, args))) => planner.read(args.iter().copied().enumerate()),
            _ => Columns::default(),
        };
        let mut operations: Vec<Operation> = planner.order(literals)?;
        operations.push(Operation::Derive(rules.head.clone()));
        planner.knows(&rules.head).then_some(Self { driver, operations, indexes: planner.indexes })
    }
}

impl Planner<'_> {
    fn knows(&self, registers: &[Register]) -> bool {
        registers.iter().all(|&register| self.is_known[register])
    }

    /// Each literal comes with its [place](Lookup::place). `None` if one can never run.
    fn order(&mut self, mut literals: Vec<(Option<usize>, &Literal)>) -> Option<Vec<Operation>> {
        let mut operations: Vec<Operation> = Vec::new();
        while !literals.is_empty() {
            let ready = literals.iter().zip(0..).filter_map(|((_, it), at)| Some((self.filter_cost(it)?, at))).min();
            let at: usize = if let Some((_, at)) = ready { at } else { self.narrowest(&literals)? };
            let (place, literal) = literals.remove(at);
            operations.push(self.operation(place, literal)?);
        }
        Some(operations)
    }

    /// The rank of `literal` among those that do not fork, cheapest first; `None` if it would fork, or must wait.
    fn filter_cost(&self, literal: &Literal) -> Option<u8> {
        match *literal {
            Literal::Equal(left, right) => (self.is_known[left] || self.is_known[right]).then_some(0),
            Literal::Differ(left, right) => self.knows(&[left, right]).then_some(1),
            Literal::Test(_, ref args) => self.knows(args).then_some(2),
            Literal::Atom(_, ref args) => self.knows(args).then_some(3),
            Literal::Not(ref awaited, _) => self.knows(awaited).then_some(4),
        }
    }

    /// The index in `literals` of the atom that forks least.
    fn narrowest(&mut self, literals: &[(Option<usize>, &Literal)]) -> Option<usize> {
        let atoms = literals.iter().enumerate().filter_map(|(at, (_, literal))| match literal {
            Literal::Atom(relation, args) => Some((at, *relation, self.known_columns(args))),
            _ => None,
        });
        let atoms: Vec<(usize, usize, Vec<usize>)> = atoms.collect();
        if let [(only, ..)] = atoms[..] {
            return Some(only);
        }
        let fan_outs = atoms.iter().map(|(at, relation, columns)| (self.relations[*relation].fan_out(columns), *at));
        fan_outs.min_by(|(left, _), (right, _)| left.total_cmp(right)).map(|(_, at)| at)
    }

    fn known_columns(&self, args: &[Register]) -> Vec<usize> {
        (0..args.len()).filter(|&column| self.is_known[args[column]]).collect()
    }

    fn operation(&mut self, place: Option<usize>, literal: &Literal) -> Option<Operation> {
        Some(match *literal {
            Literal::Equal(left, right) if self.knows(&[left, right]) => Operation::Compare(left, right, true),
            Literal::Equal(left, right) => {
                let (from, to) = if self.is_known[left] { (left, right) } else { (right, left) };
                self.is_known[to] = true;
                Operation::Copy(from, to)
            }
            Literal::Differ(left, right) => Operation::Compare(left, right, false),
            Literal::Test(test, ref args) => Operation::Test(test, args.clone()),
            Literal::Not(_, ref body) => {
                let outside: Vec<bool> = self.is_known.clone();
                let operations: Vec<Operation> = self.order(body.iter().map(|literal| (None, literal)).collect())?;
                self.is_known = outside;
                Operation::Not(operations)
            }
            Literal::Atom(relation, ref args) => {
                let columns: Vec<usize> = self.known_columns(args);
                let index: usize = self.relations[relation].index_on(&columns);
                self.indexes.push((relation, index));
                let others = self.read(args.iter().copied().enumerate().filter(|(at, _)| !columns.contains(at)));
                let key: Vec<Register> = columns.iter().map(|&column| args[column]).collect();
                Operation::Lookup(Lookup { relation, index, key, others, place })
            }
        })
    }

    /// A column is compared with a register that is known. Otherwise it binds the register, which is then known.
    fn read(&mut self, columns: impl Iterator<Item = (usize, Register)>) -> Columns {
        let (compared, bound) =
            columns.partition(|&(_, register)| std::mem::replace(&mut self.is_known[register], true));
        Columns { bound, compared }
    }
}
