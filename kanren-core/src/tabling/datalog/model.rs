//! The least model of some Datalog relations, found one stratum after another by semi-naive evaluation.
//!
//! A rule has a *task* for each of its atoms that is of its own stratum. The task runs the rule once on each row of
//! that atom, and reads of the other such atoms only the rows that their tasks have had. So rows are joined just once,
//! when the last of them comes up, and the work can stop at any row and go on later.

use std::collections::VecDeque;

use super::join::{Join, Meter, Stop};
use super::plan::Plan;
use super::relation::{Relation, unrolled};
use super::rules::{Literal, MAX_RELATIONS, Reader, Rules};
use crate::facts::Db;
use crate::machine::Word;
use crate::search::{Body, Role, Search};
use crate::tabling::store::Store;
use crate::term::sorting;

/// The work of keeping a new row, with its places in indexes. Visiting a row is one unit.
const WORK_PER_ROW: u64 = 2;

/// A set of relations: a bit for each place in [`Model::relations`].
type Set = u128;
const _: () = assert!(MAX_RELATIONS <= Set::BITS as usize);

#[derive(Default)]
pub(super) struct Model {
    relations: Vec<Relation>,
    /// The rules of each relation.
    rules: Vec<Rules>,
    /// The sets of relations that call each other and are not solved, each after those that it calls.
    strata: VecDeque<Set>,
    /// The rules of the first stratum, once work on it has begun.
    begun: Vec<Rule>,
    /// When the stratum has this many rows, its rules are planned again.
    next_planning: usize,
    meter: Meter,
    /// Room for new rows.
    derived: Vec<Word>,
}

struct Rule {
    /// The relation that the rule adds to, and which of that relation's bodies the rule is.
    head: usize,
    body: usize,
    tasks: Vec<Task>,
    /// For a literal with a task, how many rows the task has had. For any other, `usize::MAX`.
    visible: Vec<usize>,
}

struct Task {
    /// The task's atom: its place among the literals, and its relation. A rule without atoms is run once, on no row.
    driver: Option<(usize, usize)>,
    /// How many rows of that relation the task has had.
    cursor: usize,
    plan: Plan,
}

fn contains(set: Set, relation: usize) -> bool {
    set >> relation & 1 == 1
}

fn members(set: Set) -> impl Iterator<Item = usize> {
    (0..MAX_RELATIONS).filter(move |&at| contains(set, at))
}

/// The relations that `literals` call. With `only_negated`, just those that are called under a negation.
fn callees(literals: &[Literal], only_negated: bool) -> Set {
    let of = |literal: &Literal| match *literal {
        Literal::Atom(relation, _) if !only_negated => 1 << relation,
        Literal::Not(_, ref inner) => callees(inner, false),
        _ => 0,
    };
    literals.iter().fold(0, |set, literal| set | of(literal))
}

impl Model {
    pub(super) fn solved(&mut self, body: &Body) -> Option<&mut Relation> {
        self.relations.iter_mut().find(|relation| std::ptr::eq(relation.body, body) && relation.is_solved)
    }

    /// Whether `body` is of the stratum that is next to be solved.
    pub(super) fn is_at(&self, body: &Body) -> bool {
        self.strata.front().is_some_and(|&next| members(next).any(|at| std::ptr::eq(self.relations[at].body, body)))
    }

    pub(super) fn bytes(&self) -> usize {
        self.relations.iter().map(Relation::bytes).sum::<usize>() + size_of::<Word>() * self.derived.capacity()
    }

    /// Adds the tabled relation `body` and all that it calls, if they are Datalog with stratified negation.
    pub(super) fn add(&mut self, body: &'static Body, reader: &mut Reader<'_>) {
        let known: usize = self.relations.len();
        reader.relations = std::mem::take(&mut self.relations);
        let has_rules: bool = reader.meet(body).and_then(|()| self.read_rules(reader)).is_some();
        self.relations = std::mem::take(&mut reader.relations);
        if has_rules && let Some(strata) = self.stratify(known) {
            self.strata.extend(strata);
        } else {
            self.relations.truncate(known);
            self.rules.truncate(known);
        }
    }

    /// Reads the rules of each new relation, which may meet more. `None` unless all are Datalog and can be planned.
    fn read_rules(&mut self, reader: &mut Reader<'_>) -> Option<()> {
        while let Some(body) = reader.relations.get(self.rules.len()).map(|relation| relation.body) {
            let rules: Rules = reader.rules(body)?;
            for body in &rules.bodies {
                Plan::new(&mut reader.relations, &rules, body, None)?;
            }
            self.rules.push(rules);
        }
        Some(())
    }

    /// The strata of the relations from `first` on. `None` if negation is on a cycle.
    fn stratify(&self, first: usize) -> Option<Vec<Set>> {
        let calls = |at: usize, only_negated| {
            self.rules[at].bodies.iter().fold(0, |set, body| set | callees(body, only_negated))
        };
        let mut reach: Vec<Set> = (0..self.rules.len()).map(|at| 1 << at | calls(at, false)).collect();
        // Warshall's transitive closure. Relations that reach the same set are one stratum.
        for through in 0..reach.len() {
            let further: Set = reach[through];
            reach.iter_mut().filter(|set| contains(**set, through)).for_each(|set| *set |= further);
        }
        let mut strata: Vec<(u32, Set)> = Vec::new();
        for at in first..reach.len() {
            let stratum: Set = members(reach[at]).filter(|&it| reach[it] == reach[at]).fold(0, |set, it| set | 1 << it);
            if calls(at, true) & stratum != 0 {
                return None;
            }
            strata.push((reach[at].count_ones(), stratum));
        }
        // A caller reaches more than its callees.
        sorting::sort_by(&mut strata, Ord::cmp);
        strata.dedup();
        Some(strata.into_iter().map(|(_, stratum)| stratum).collect())
    }

    /// Works until all is solved or the credit, with this much more, is spent; `false` if the model is to be given up.
    pub(super) fn advance(&mut self, search: &mut Search, store: &mut Store, db: &Db, credit: u64) -> bool {
        self.meter.credit += credit;
        while let Some(&stratum) = self.strata.front() {
            let first: usize = stratum.trailing_zeros() as usize;
            let outcome: Result<(), Stop> = match self.relations[first].body.role {
                Role::Facts => self.load(search, store, db, first),
                _ => self.solve(search, store, stratum),
            };
            if let Err(stop) = outcome {
                return matches!(stop, Stop::OutOfCredit);
            }
            members(stratum).for_each(|at| self.relations[at].is_solved = true);
            self.strata.pop_front();
        }
        true
    }

    /// Copies a fact relation, whole or not at all.
    fn load(&mut self, search: &mut Search, store: &mut Store, db: &Db, at: usize) -> Result<(), Stop> {
        let (others, Relation { body, rows, .. }) = (self.bytes(), &mut self.relations[at]);
        if self.meter.work + (1 + WORK_PER_ROW) * db.count(body) as u64 >= self.meter.credit {
            return Err(Stop::OutOfCredit);
        }
        search.machine.note_facts_read(body);
        let stored: usize = store.bytes();
        for terms in db.rows(body) {
            self.meter.work += WORK_PER_ROW;
            self.meter.tick(search, || others + rows.bytes() + store.bytes().saturating_sub(stored))?;
            self.derived.clear();
            for term in terms {
                let word: Word = search.machine.import(term).ok_or(Stop::GaveUp)?;
                self.derived.push(store.encode(&mut search.machine, word).ok_or(Stop::GaveUp)?);
            }
            rows.push(&self.derived, &mut 0);
        }
        Ok(())
    }

    /// Runs the stratum's tasks until none has a row left.
    fn solve(&mut self, search: &mut Search, store: &Store, stratum: Set) -> Result<(), Stop> {
        if self.begun.is_empty() {
            self.begin(stratum);
        }
        let (heads, mut is_over): (Vec<usize>, bool) = (members(stratum).collect(), false);
        while !is_over {
            is_over = true;
            for rule in 0..self.begun.len() {
                for task in 0..self.begun[rule].tasks.len() {
                    self.meter.work += 1;
                    if self.rows_left(&self.begun[rule].tasks[task]) > 0 {
                        is_over = false;
                        self.plan_if_due(&heads);
                        self.run(search, store, rule, task)?;
                    }
                }
            }
        }
        self.begun.clear();
        heads.into_iter().for_each(|at| self.relations[at].rows.seal());
        Ok(())
    }

    /// Makes the tasks. A rule with no atom of its own stratum gets one task, on its smallest relation.
    fn begin(&mut self, stratum: Set) {
        self.next_planning = 0;
        for head in members(stratum) {
            for (body, literals) in self.rules[head].bodies.iter().enumerate() {
                let atoms = literals.iter().enumerate().filter_map(|(at, literal)| match *literal {
                    Literal::Atom(relation, _) => Some((at, relation)),
                    _ => None,
                });
                let mut drivers: Vec<_> = atoms.clone().filter(|&(_, of)| contains(stratum, of)).map(Some).collect();
                if drivers.is_empty() {
                    drivers.push(atoms.min_by_key(|&(_, of)| self.relations[of].rows.len()));
                }
                let mut visible: Vec<usize> = vec![usize::MAX; literals.len()];
                drivers.iter().flatten().for_each(|&(place, _)| visible[place] = 0);
                let tasks = drivers.into_iter().map(|driver| Task { driver, cursor: 0, plan: Plan::default() });
                self.begun.push(Rule { head, body, tasks: tasks.collect(), visible });
            }
        }
    }

    fn rows_left(&self, task: &Task) -> usize {
        task.driver.map_or(1, |(_, relation)| self.relations[relation].rows.len()) - task.cursor
    }

    /// A plan goes by the sizes of the relations, so it is made again whenever the stratum has grown fourfold.
    fn plan_if_due(&mut self, heads: &[usize]) {
        let size: usize = heads.iter().map(|&at| self.relations[at].rows.len()).sum();
        if size < self.next_planning {
            return;
        }
        self.next_planning = 4 * size + 1;
        for Rule { head, body, tasks, .. } in &mut self.begun {
            let rules: &Rules = &self.rules[*head];
            for Task { driver, plan, .. } in tasks {
                let new = Plan::new(&mut self.relations, rules, &rules.bodies[*body], driver.map(|(place, _)| place));
                *plan = new.expect("a rule that has one plan has one for every driver");
            }
        }
    }

    /// Runs a task on the rows that its driver has now. A row that is broken off is run again later.
    fn run(&mut self, search: &mut Search, store: &Store, rule: usize, task: usize) -> Result<(), Stop> {
        let left: usize = self.rows_left(&self.begun[rule].tasks[task]);
        let Self { relations, rules, begun, meter, derived, .. } = self;
        let Rule { head, tasks, visible, .. } = &mut begun[rule];
        let (Task { driver, cursor, plan }, registers) = (&mut tasks[task], &mut rules[*head].registers.clone());
        plan.indexes.iter().for_each(|&(relation, index)| relations[relation].update(index));
        for _ in 0..left {
            derived.clear();
            let mut join: Join<'_> = Join { search, store, relations, meter, registers, visible, derived, count: 0 };
            join.drive(plan, driver.map_or(&[], |(_, relation)| relations[relation].rows.get(*cursor)))?;
            let (count, rows) = (join.count, &mut relations[*head].rows);
            for at in 0..count {
                let row: &[Word] = &derived[at * rows.width()..][..rows.width()];
                let is_new: bool = unrolled!(row, |row| rows.insert(row, &mut 0));
                meter.work += 1 + WORK_PER_ROW * u64::from(is_new);
            }
            *cursor += 1;
            if let Some((place, _)) = *driver {
                visible[place] = *cursor;
            }
        }
        Ok(())
    }
}
