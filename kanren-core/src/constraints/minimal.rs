//! Puts an answer's constraints in canonical form, and drops those that say nothing.
//!
//! The work is done in a machine of its own, where the variables have no watchers. There a disequality can be broken on
//! trial, by unifying its sides: the bindings that this makes are its solved form, and if they break some other
//! constraint too, that one implies it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Constraint;
use super::disequality::{Difference, first_difference};
use crate::machine::{Attempt, Exporter, Hole, Limits, Machine, Sort, Word};
use crate::term::{Error, Namer, Repr, Term, Var};

/// The constraints on an answer's variables as they hung there. Variables go by their numbers.
#[derive(Default)]
pub(super) struct Found {
    /// How many variables the answer shows. Higher numbers are hidden.
    pub(super) shown: usize,
    pub(super) sorts: Vec<Option<Sort>>,
    pub(super) disequalities: Vec<[Term; 2]>,
    pub(super) absences: Vec<(Term, usize)>,
}

impl Found {
    pub(super) fn is_empty(&self) -> bool {
        self.disequalities.is_empty() && self.absences.is_empty() && self.sorts.iter().all(Option::is_none)
    }
}

pub(super) fn canonical(found: Found, variables: Vec<Var>, limits: Limits) -> Result<Vec<Constraint>, Error> {
    let mut bench = Bench::new(found.shown, found.sorts, variables, limits);
    let constraints = bench.simplify(found.disequalities, found.absences);
    bench.machine.fault.take().map_or_else(|| Ok(constraints.expect("only an error stops the work")), Err)
}

/// A disequality or an absence, with the variables that it mentions.
struct Rule {
    constraint: Constraint,
    sides: [Word; 2],
    mentions: Vec<usize>,
    /// A disequality with one pair and no wildcard. Two different ones never imply each other.
    simple: bool,
    kept: bool,
}

struct Bench {
    machine: Machine,
    shown: usize,
    sorts: Vec<Option<Sort>>,
    variables: Vec<Var>,
    words: FxHashMap<Var, Word>,
    /// The variables' cells follow one another from here.
    first_cell: usize,
    namer: Namer,
    exporter: Exporter,
}

impl Bench {
    fn new(shown: usize, sorts: Vec<Option<Sort>>, variables: Vec<Var>, limits: Limits) -> Self {
        let mut machine = Machine::new(limits, |_, _, _| true);
        let (mut words, mut namer, mut exporter) = (FxHashMap::default(), Namer::default(), Exporter::default());
        let first_cell = machine.cells().len();
        for var in &variables {
            // Unification binds the younger of two variables, so each class ends up led by its lowest number.
            machine.renew_stamp();
            let word = machine.var();
            words.insert(var.clone(), word);
            exporter.name(word, var.clone());
            namer.number(var);
        }
        Self { machine, shown, sorts, variables, words, first_cell, namer, exporter }
    }

    fn variable(&self, number: usize) -> Term {
        Repr::Var(self.variables[number].clone()).term()
    }

    fn word(&self, number: usize) -> Word {
        self.words[&self.variables[number]]
    }

    /// The number of a variable; past the last for one that stands in for a wildcard.
    fn number(&self, var: Word) -> usize {
        var.index() - self.first_cell
    }

    fn simplify(&mut self, mut disequalities: Vec<[Term; 2]>, absences: Vec<(Term, usize)>) -> Option<Vec<Constraint>> {
        // Sorted, and each once.
        let mut rules = BTreeMap::new();
        for (needle, number) in absences {
            if self.sorts[number].is_some() {
                // An atom has no parts.
                disequalities.push([self.variable(number), needle]);
            } else {
                let (key, rule) = self.rule(Constraint::Absent(needle, self.variable(number)), false)?;
                let in_own_needle = rule.mentions[1..].contains(&number);
                if !in_own_needle && self.shows(&rule.mentions) {
                    rules.insert(key, rule);
                }
            }
        }
        for sides in disequalities {
            if let Some((solved, simple)) = self.solve(sides)? {
                rules.extend([self.rule(solved, simple)?]);
            }
        }
        let mut rules: Vec<Rule> = rules.into_values().collect();
        self.drop_implied(&mut rules)?;

        let kept = rules.into_iter().filter(|rule| rule.kept).map(|rule| rule.constraint);
        let (mut constraints, absences): (Vec<_>, Vec<_>) =
            kept.partition(|kept| matches!(kept, Constraint::Differ(..)));
        constraints
            .extend((0..self.shown).filter_map(|at| Some(Constraint::of_sort(self.sorts[at]?, self.variable(at)))));
        constraints.extend(absences);
        Some(constraints)
    }

    /// A hidden variable can always be chosen to satisfy a constraint, so one that mentions any says nothing.
    fn shows(&self, numbers: &[usize]) -> bool {
        numbers.iter().all(|number| !(self.shown..self.variables.len()).contains(number))
    }

    fn import(&mut self, term: &Term, wildcard: fn(&mut Machine) -> Word) -> Option<Word> {
        self.machine.import_with(term, &mut |machine, hole| match hole {
            Hole::Var(var) => Some(self.words[var]),
            Hole::Wildcard => Some(wildcard(machine)),
        })
    }

    fn variables_in(&mut self, words: &[Word]) -> Option<Vec<Word>> {
        let mut found = Vec::new();
        let mut note = |_: &mut Machine, part: Word| {
            found.extend(Some(part).filter(|part| part.is_var()));
            true
        };
        words.iter().all(|&word| self.machine.all_subterms(word, &mut note)).then_some(found)
    }

    /// The rule, and what it sorts by.
    fn rule(&mut self, constraint: Constraint, simple: bool) -> Option<((Vec<usize>, String), Rule)> {
        let (Constraint::Differ(first, second) | Constraint::Absent(second, first)) = &constraint else {
            unreachable!("a sort is not a rule")
        };
        let sides = [self.import(first, |_| Word::WILDCARD)?, self.import(second, |_| Word::WILDCARD)?];
        let mentions: Vec<usize> = self.variables_in(&sides)?.into_iter().map(|var| self.number(var)).collect();
        let mut text = String::new();
        constraint.write(&mut text, &mut self.namer).ok()?;
        self.machine.charge(8 * text.len()).then_some(())?;
        Some(((mentions.clone(), text), Rule { constraint, sides, mentions, simple, kept: true }))
    }

    /// Unifies two sides on trial, and gives the numbers of the variables that this binds, if it succeeds.
    fn assume_equal(&mut self, left: &Term, right: &Term) -> Option<(Attempt, Option<Vec<usize>>)> {
        let attempt = self.machine.attempt(true);
        let (left, right) = (self.import(left, Machine::var)?, self.import(right, Machine::var)?);
        let bound = self.machine.unify(left, right).then(|| {
            let mut bound: Vec<usize> = self.machine.changed_since(attempt).map(|var| self.number(var)).collect();
            bound.sort_unstable();
            bound
        });
        Some((attempt, bound))
    }

    /// The solved form of a disequality, and whether it is simple, unless it says nothing.
    fn solve(&mut self, [left, right]: [Term; 2]) -> Option<Option<(Constraint, bool)>> {
        let (attempt, bound) = self.assume_equal(&left, &right)?;
        let solved = match bound {
            Some(bound) if self.shows(&bound) => self.read_off(&bound, [left, right])?,
            _ => None,
        };
        self.machine.retract(attempt).then_some(solved)
    }

    fn read_off(&mut self, bound: &[usize], [left, right]: [Term; 2]) -> Option<Option<(Constraint, bool)>> {
        let values: Vec<Word> = bound.iter().map(|&number| self.machine.walk(self.word(number))).collect();
        let inside = self.variables_in(&values)?;
        if !self.shows(&inside.iter().map(|&var| self.number(var)).collect::<Vec<_>>()) {
            return Some(None);
        }
        let wildcards: Vec<Word> = inside.into_iter().filter(|&var| self.number(var) >= self.variables.len()).collect();
        for &wildcard in &wildcards {
            if self.machine.walk(wildcard) != wildcard {
                // Printed, each `_` is on its own, so a solved form that repeats one would say something else.
                return Some(Some((Constraint::Differ(left, right), false)));
            }
            self.machine.bind(wildcard, Word::WILDCARD);
        }
        let mut pairs = Vec::new();
        for (&number, &value) in bound.iter().zip(&values) {
            let (variable, exported) = (self.variable(number), self.exporter.export(&mut self.machine, value)?);
            pairs.push(if value.is_var() {
                (self.number(value), exported, variable)
            } else {
                (number, variable, exported)
            });
        }
        pairs.sort_by_key(|pair| pair.0);
        let (mut lefts, mut rights): (Vec<Term>, Vec<Term>) = pairs.into_iter().map(|pair| (pair.1, pair.2)).unzip();
        Some(Some(if lefts.len() == 1 {
            (Constraint::Differ(lefts.remove(0), rights.remove(0)), wildcards.is_empty())
        } else {
            (Constraint::Differ(Term::tuple(lefts), Term::tuple(rights)), false)
        }))
    }

    fn drop_implied(&mut self, rules: &mut [Rule]) -> Option<()> {
        // For each variable, the rules that mention it: the simple ones, and the others.
        let mut about: Vec<[Vec<usize>; 2]> = vec![Default::default(); self.variables.len()];
        for (at, rule) in rules.iter().enumerate() {
            rule.mentions.iter().for_each(|&number| about[number][usize::from(!rule.simple)].push(at));
        }
        for at in 0..rules.len() {
            let (rule, others) = (&rules[at], |other: &&usize| **other != at && rules[**other].kept);
            let implied = if let Constraint::Differ(left, right) = &rule.constraint {
                let (attempt, bound) = self.assume_equal(left, right)?;
                let bound = bound.unwrap_or_default();
                let mut rivals =
                    bound.iter().flat_map(|&number| about[number][usize::from(rule.simple)..].iter().flatten());
                let implied = self.breaks_a_sort(&bound)
                    || rivals.by_ref().filter(others).any(|&other| self.is_broken(&rules[other]));
                self.machine.retract(attempt).then_some(implied)?
            } else {
                about[rule.mentions[0]][1].iter().filter(others).any(|&other| {
                    let (other, [variable, needle]) = (&rules[other], rule.sides);
                    matches!(other.constraint, Constraint::Absent(..))
                        && other.sides[0] == variable
                        && self.holds_part(needle, other.sides[1])
                })
            };
            rules[at].kept = !implied;
            self.machine.fault.is_none().then_some(())?;
        }
        Some(())
    }

    fn breaks_a_sort(&self, bound: &[usize]) -> bool {
        let mut of_leader: FxHashMap<Word, Sort> = FxHashMap::default();
        bound.iter().any(|&number| {
            let (Some(&Some(sort)), value) = (self.sorts.get(number), self.machine.walk(self.word(number))) else {
                return false;
            };
            if !value.is_var() {
                return value.sort() != Some(sort);
            }
            let own = self.sorts.get(self.number(value)).copied().flatten();
            *of_leader.entry(value).or_insert(own.unwrap_or(sort)) != sort
        })
    }

    fn is_broken(&mut self, rule: &Rule) -> bool {
        let [first, second] = rule.sides;
        self.machine.charge(8);
        if matches!(rule.constraint, Constraint::Differ(..)) {
            are_same(&mut self.machine, first, second)
        } else {
            self.holds_part(first, second)
        }
    }

    fn holds_part(&mut self, whole: Word, needle: Word) -> bool {
        !self.machine.all_subterms(whole, |machine, part| !are_same(machine, part, needle))
    }
}

fn are_same(machine: &mut Machine, left: Word, right: Word) -> bool {
    matches!(first_difference(machine, left, right, Word::NIL), Difference::None)
}
