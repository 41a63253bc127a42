//! Puts an answer's constraints in canonical form, and drops those that say nothing.
//!
//! The work is done in a machine of its own, where the variables have no watchers. There a disequality can be broken on
//! trial, by unifying its sides: the bindings that this makes are its solved form, and if they break some other
//! constraint too, that one implies it. Kinds that take no part in this are only normalised and sorted.
//!
//! So `[x, y] != [1, 2]` becomes `(x, y) != (1, 2)`, and is dropped beside `x != 1` or `symbolo(x)`.
//!
//! Of the run's machine, only the clock and the error change. `charge` counts a rough cost toward the limits, and
//! `None` means that a limit has been raised.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Constraint;
use super::disequality::are_same;
use super::subsumption::{Leaf, SubsumptionIndex, leaves};
use crate::machine::{Attempt, Exporter, Hole, MAX_ARITY, Machine, Sort, Word};
use crate::term::{Namer, Term, Var, View, sorting};

/// `variables` are those of the constraints, in the order that numbers them.
pub(super) fn canonical(
    machine: &mut Machine,
    constraints: Vec<Constraint>,
    variables: Vec<(Word, Var)>,
) -> Option<Vec<Constraint>> {
    let mut simplifier = Simplifier::new(machine, variables);
    let constraints = simplifier.simplify(constraints);
    machine.clock.advance(simplifier.machine.clock.now() - machine.clock.now());
    machine.or_raise(simplifier.machine.take_fault()).and(constraints)
}

/// A constraint, with the words of its terms and the numbers of the variables in them.
struct Entry {
    constraint: Constraint,
    /// For an absence, the variable comes first.
    terms: Vec<Word>,
    mentions: Vec<usize>,
    /// [`Constraint::rank`]. Entries sort by this, and then by their mentions.
    rank: u8,
    /// A disequality with one pair and no wildcard. Two different ones never imply each other.
    is_simple: bool,
    is_kept: bool,
}

struct Simplifier {
    machine: Machine,
    /// For each variable, by its number, what `symbolo` or the like says of it.
    sorts: Vec<Option<Sort>>,
    words: FxHashMap<Var, Word>,
    /// The variables' cells follow one another from that of the first.
    variables: Vec<Word>,
    namer: Namer,
    exporter: Exporter,
}

impl Simplifier {
    fn new(run: &Machine, variables: Vec<(Word, Var)>) -> Self {
        let mut machine = Machine::new(run.clock.limits.clone(), &[]);
        machine.clock = run.clock.duplicate();
        let (mut words, mut namer, mut exporter) = (FxHashMap::default(), Namer::default(), Exporter::default());
        words.reserve(variables.len());
        let add = |(_, var): (Word, Var)| {
            // Unification binds the younger of two variables, so variables that are made equal all lead to the one with
            // the lowest number.
            machine.renew_stamp();
            let word = machine.var();
            namer.number(&var);
            exporter.name(word, var.clone());
            words.insert(var, word);
            word
        };
        let variables: Vec<Word> = variables.into_iter().map(add).collect();
        Self { machine, sorts: vec![None; variables.len()], words, variables, namer, exporter }
    }

    /// The number of a variable; past the last for one that stands in for a wildcard.
    fn number(&self, var: Word) -> usize {
        var.index() - self.variables[0].index()
    }

    fn sort_of(&mut self, variable: &Term) -> &mut Option<Sort> {
        let View::Var(var) = variable.view() else { unreachable!("the constraint is on a variable") };
        &mut self.sorts[self.namer.number(var)]
    }

    fn simplify(&mut self, constraints: Vec<Constraint>) -> Option<Vec<Constraint>> {
        for constraint in &constraints {
            if let Some(sort) = constraint.sort() {
                *self.sort_of(&constraint.terms()[0]) = Some(sort);
            } else if let Constraint::Integer(residual) = constraint
                && residual.operands.iter().all(|operand| matches!(operand.view(), View::Var(_) | View::Int(_)))
            {
                residual.variables().for_each(|var| self.sorts[self.namer.number(var)] = Some(Sort::INTEGER));
            }
        }
        let mut entries = Vec::new();
        for constraint in constraints {
            let solved = match constraint {
                Constraint::Differ(left, right) => self.solve(left, right)?,
                // A variable with a sort is an atom, and has no parts, so this only says that the two differ.
                Constraint::Absent(needle, atom) if self.sort_of(&atom).is_some() => self.solve(atom, needle)?,
                other => Some((other, false)),
            };
            if let Some((constraint, is_simple)) = solved {
                entries.push(self.entry(constraint, is_simple)?);
            }
        }
        sorting::sort_by(&mut entries, |a, b| (a.rank, &a.mentions).cmp(&(b.rank, &b.mentions)));
        for alike in entries.chunk_by_mut(|a, b| a.rank == b.rank && a.mentions == b.mentions) {
            // Constraints that print alike may still differ, in the types of their constructors.
            sorting::sort_by_cached_key(alike, |Entry { constraint, .. }| {
                let mut text = String::new();
                constraint.write(&mut text, &mut self.namer).expect("a string takes any text");
                (text, constraint.terms(), constraint.origin())
            });
            if !self.machine.charge(64 * alike.len()) {
                return None;
            }
        }
        entries.dedup_by(|a, b| a.mentions == b.mentions && a.constraint.is_same(&b.constraint));
        self.drop_implied(&mut entries)?;
        Some(entries.into_iter().filter(|entry| entry.is_kept).map(|entry| entry.constraint).collect())
    }

    fn import(&mut self, term: &Term, wildcard: fn(&mut Machine) -> Word) -> Option<Word> {
        self.machine.import_with(term, &mut |machine, hole| match hole {
            Hole::Var(var) => Some(self.words[var]),
            Hole::Wildcard => Some(wildcard(machine)),
        })
    }

    fn entry(&mut self, constraint: Constraint, is_simple: bool) -> Option<Entry> {
        let constraint: Constraint = constraint.normalised(&mut self.namer);
        let import = |term: &Term| self.import(term, |_| Word::WILDCARD);
        let mut terms: Vec<Word> = constraint.terms().iter().map(import).collect::<Option<_>>()?;
        if let Constraint::Absent(..) = constraint {
            terms.reverse();
        }
        let mentions = self.machine.variables(&terms)?.into_iter().map(|var| self.number(var)).collect();
        let rank: u8 = constraint.rank();
        if !self.machine.charge(64) {
            return None;
        }
        Some(Entry { constraint, terms, mentions, rank, is_simple, is_kept: true })
    }

    /// Unifies two sides on trial, with a new variable for each wildcard. Gives the attempt to retract and, if the
    /// sides unify, the numbers of the variables that are bound.
    fn assume_equal(&mut self, left: &Term, right: &Term) -> Option<(Attempt, Option<Vec<usize>>)> {
        let attempt = self.machine.attempt(true);
        let (left, right) = (self.import(left, |heap| heap.var())?, self.import(right, |heap| heap.var())?);
        let bound = self.machine.unify(left, right).then(|| {
            let mut bound: Vec<usize> = self.machine.changed_since(attempt).map(|var| self.number(var)).collect();
            bound.retain(|&number| number < self.variables.len());
            bound.sort_unstable();
            bound
        });
        Some((attempt, bound))
    }

    /// The solved form of a disequality, and whether it is simple. `Some(None)` if its sides can never be equal.
    fn solve(&mut self, left: Term, right: Term) -> Option<Option<(Constraint, bool)>> {
        let (attempt, bound) = self.assume_equal(&left, &right)?;
        let solved = bound.map(|bound| self.solved_form(&bound, left, right));
        if self.machine.retract(attempt) { Some(solved.flatten()) } else { None }
    }

    /// While the sides are unified: the disequality between the `bound` variables and their values, and whether it is
    /// simple.
    fn solved_form(&mut self, bound: &[usize], left: Term, right: Term) -> Option<(Constraint, bool)> {
        let values: Vec<Word> = bound.iter().map(|&number| self.machine.walk(self.variables[number])).collect();
        let mut wildcards = self.machine.variables(&values)?;
        wildcards.retain(|&var| self.number(var) >= self.variables.len());
        if FxHashSet::from_iter(&wildcards).len() < wildcards.len() {
            // Printed, each `_` is on its own, so a solved form that repeats one would say something else.
            return Some((Constraint::Differ(left, right), false));
        }
        wildcards.iter().for_each(|&wildcard| _ = self.machine.bind(wildcard, Word::WILDCARD));
        let mut pairs = Vec::new();
        for (&number, &value) in bound.iter().zip(&values) {
            let variable = self.exporter.name_of(self.variables[number]);
            let copy = self.exporter.export(&mut self.machine, value)?;
            pairs.push(if value.is_var() { (self.number(value), copy, variable) } else { (number, variable, copy) });
        }
        sorting::sort_by_key(&mut pairs, |&(number, ..)| number);
        let (mut lefts, mut rights): (Vec<Term>, Vec<Term>) =
            pairs.into_iter().map(|(_, left, right)| (left, right)).unzip();
        Some(match lefts.len() {
            1 => (Constraint::Differ(lefts.remove(0), rights.remove(0)), wildcards.is_empty()),
            ..=MAX_ARITY => (Constraint::Differ(Term::tuple(lefts), Term::tuple(rights)), false),
            _ => (Constraint::Differ(Term::list(lefts), Term::list(rights)), false),
        })
    }

    /// Clears `is_kept` of each disequality or absence that a sort or another kept entry implies.
    fn drop_implied(&mut self, entries: &mut [Entry]) -> Option<()> {
        let mut leaves_of: Vec<Vec<Leaf>> = Vec::with_capacity(entries.len());
        for Entry { constraint, terms, .. } in &*entries {
            let takes_part: bool = matches!(constraint, Constraint::Differ(..) | Constraint::Absent(..));
            leaves_of.push(if takes_part { leaves(&mut self.machine, terms)? } else { Vec::new() });
        }
        let index = |is_simple: bool| {
            let numbered = leaves_of.iter().map(Vec::as_slice).enumerate();
            SubsumptionIndex::new(numbered.filter(|&(at, _)| entries[at].is_simple == is_simple))
        };
        let (simple, general): (SubsumptionIndex, SubsumptionIndex) = (index(true), index(false));
        for at in 0..entries.len() {
            let (entry, others) = (&entries[at], |&other: &usize| other != at && entries[other].is_kept);
            let is_implied = match (&entry.constraint, &entry.terms[..], &entry.mentions[..]) {
                (Constraint::Differ(left, right), ..) => {
                    let (attempt, bound) = self.assume_equal(left, right)?;
                    let bound = bound.unwrap_or_default();
                    let candidates =
                        simple.of(if entry.is_simple { &[] } else { &leaves_of[at] }).chain(general.of(&leaves_of[at]));
                    let is_implied = self.breaks_a_sort(&bound)
                        || candidates.filter(others).any(|other| self.is_broken(&entries[other]));
                    self.machine.retract(attempt);
                    is_implied
                }
                (Constraint::Absent(needle, _), &[variable, _], [number, inside @ ..]) => {
                    // The absence says nothing if the needle holds the variable, or if a part of the needle is absent
                    // already. Its wildcards become variables, which only a wildcard of the other needle matches.
                    let needle: Word = self.import(needle, |heap| heap.var())?;
                    let forbids_a_part = |other: usize| {
                        let Entry { constraint: Constraint::Absent(..), terms, .. } = &entries[other] else {
                            return false;
                        };
                        !self.machine.charge(8) || terms[0] == variable && self.holds_part(needle, terms[1])
                    };
                    inside.contains(number)
                        || needle.has_subterms() && general.of(&leaves_of[at]).filter(others).any(forbids_a_part)
                }
                _ => false,
            };
            entries[at].is_kept = !is_implied;
            if self.machine.has_fault() {
                return None;
            }
        }
        Some(())
    }

    /// Whether a `bound` variable now has a value outside its sort, or is equal to a variable of a clashing sort.
    fn breaks_a_sort(&self, bound: &[usize]) -> bool {
        let mut of_leader: FxHashMap<Word, Sort> = FxHashMap::default();
        bound.iter().any(|&number| {
            let (Some(sort), value) = (self.sorts[number], self.machine.walk(self.variables[number])) else {
                return false;
            };
            if !value.is_var() {
                return !value.is_of(sort);
            }
            let own = self.sorts.get(self.number(value)).copied().flatten();
            let known: &mut Sort = of_leader.entry(value).or_insert(own.unwrap_or(sort));
            let Some(both) = known.meet(sort) else { return true };
            *known = both;
            false
        })
    }

    /// Whether the present bindings violate a disequality or an absence. Also true after raising a limit.
    fn is_broken(&mut self, Entry { constraint, terms, .. }: &Entry) -> bool {
        !self.machine.charge(8)
            || match constraint {
                Constraint::Differ(..) => are_same(&mut self.machine, terms[0], terms[1]),
                _ => self.holds_part(terms[0], terms[1]),
            }
    }

    /// Whether `needle` is `whole` or a part of it. Also true after raising a limit.
    fn holds_part(&mut self, whole: Word, needle: Word) -> bool {
        !self.machine.all_parts(
            whole,
            |_| true,
            |machine, part| !are_same(machine, part, needle) && !machine.has_fault(),
        )
    }
}
