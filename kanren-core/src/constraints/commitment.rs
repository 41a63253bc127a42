//! Deciding whether an answer of the test of `conda!`, `condu!` or `onceo!` may commit.
//!
//! Propagation can leave constraints that have no solution, and to commit on those would lose the later arms. So the
//! variables that the test has constrained, and all that are connected to them, are labelled on trial. The trial is
//! then undone. After `fd!(x in 1..=3)`, the test `fd!(x > 1)` commits with `x` still 2 or 3.
//!
//! `condu!` and `onceo!` give one answer, so they keep the trial's values, except for the variables that had bounds or
//! a finite type before the test: those are its input.
//!
//! The test runs under a soft cut, whose *commit flag* is a cell made just before it. The heap keeps its cells in order
//! of age, so what has a higher index than the flag was made by the test.

use rustc_hash::FxHashSet;

use super::condition::is_passed_over;
use super::kind::methods;
use crate::fd::finite::{is_constrained, select};
use crate::fd::label::Variables;
use crate::fd::{IntVar, TypedVar, catch_up, impose_types, leftovers};
use crate::machine::{Chain, Common, Exporter, Field, Handle, Heap, Machine, Numbered, Word, record};
use crate::search::{Join, Search, Step};
use crate::term::{Error, ErrorKind, Site, Term};

record! {
    struct Trial {
        site: Handle<Site>,
        flag: Word,
        /// Whether the choice is a `condu!` or `onceo!`.
        is_once: bool,
        /// A list of the variables to label.
        variables: Word,
        /// A list of the variables that are to keep their values.
        kept: Word,
        /// A list of those values, once there is a solution. All branches share the cell, so it outlasts the trial.
        solution: Common<Option<Word>>,
    }
}

/// Commits the soft cut of a committed choice if its test is proved. `words` are the soft cut's commit flag and, if
/// `is_once`, the variables that the test shares with the goals around it.
#[inline(always)]
pub fn commit(search: &mut Search, site: &'static Site, is_once: bool, words: &[Word]) -> Step {
    if search.machine.has_loose_ends() && !search.is_committed(words[0]) {
        return prove(search, site, is_once, words).unwrap_or_else(|| Step::when(search.machine.blame(site)));
    }
    search.commit(words[0], is_once)
}

/// Commits at once if the constraints plainly have a solution, and otherwise starts the trial. `None` if the test has
/// none, or after raising an error.
#[inline(never)]
fn prove(search: &mut Search, site: &'static Site, is_once: bool, words: &[Word]) -> Option<Step> {
    let (flag, before) = (words[0], search.soft_cut_version());
    if is_once && is_passed_over(search, flag) {
        return None;
    }
    let machine: &mut Machine = &mut search.machine;
    if !impose_types(machine) {
        return None;
    }
    // As the branch was before the test: the constrained variables that the test has since changed, all that were
    // connected to those, and the inputs among them.
    let (touched, affected, mut inputs) = machine.look_back(before, |machine, touched| {
        let affected: Vec<Word> = component(machine, &touched)?;
        let has_bound = |var: Word| IntVar::find(machine, var).is_some_and(|integer| integer.has_bound(machine));
        let is_input = |&var: &Word| has_bound(var) || finite_types(machine, var).next().is_some();
        let inputs: Vec<Word> = affected.iter().copied().filter(is_input).collect();
        Some((touched, affected, inputs))
    })?;
    let made: Vec<Word> = terms_since(machine, flag);
    let variables: Vec<Word> = component(machine, &[&affected[..], &made].concat())?;
    // A type that was declared before the test may have been imposed during it.
    inputs.extend(
        variables.iter().filter(|&&var| finite_types(machine, var).any(|own| own.is_older_than(machine, flag))),
    );
    let integers: Vec<IntVar> = Variables::among(machine, &variables).integers;
    let has_types: bool = variables.iter().any(|&var| TypedVar::find(machine, var).is_some());
    let mut kept: Vec<Word> = Vec::new();
    if is_once && (has_types || !integers.is_empty()) {
        kept = outputs(machine, &[touched, made].concat(), &inputs, &words[1..])?;
    }
    let may_lack_value = |&var: &Word| TypedVar::find(machine, var).is_some() && is_constrained(machine, var);
    if kept.is_empty()
        && !variables.iter().any(may_lack_value)
        && integers.iter().all(|&integer| is_alone(machine, integer))
    {
        return if check_nothing_waits(machine, flag) { Some(search.commit(flag, is_once)) } else { None };
    }
    if !catch_up(machine) {
        return None;
    }
    let trial: Trial = Trial {
        site: Handle::of_static(machine, site),
        flag,
        is_once,
        variables: machine.list(&variables, Word::NIL),
        kept: machine.list(&kept, Word::NIL),
        solution: Common::new(machine, None),
    };
    // The first solution cuts the inner soft cut and fails. The outer then runs `after_trial`, with the trial undone.
    search.branch(Join::SoftCut, after_trial, trial);
    search.soft_cut(|_| Step::Fail, []);
    Some(search.jump_with(label, trial))
}

/// Whether nothing but its domain constrains an integer, which therefore has a value.
fn is_alone(machine: &mut Machine, integer: IntVar) -> bool {
    !is_constrained(machine, integer.variable(machine))
        && integer.neighbours(machine, &mut FxHashSet::default()).is_empty()
}

fn finite_types(heap: &Heap, var: Word) -> impl Iterator<Item = TypedVar> {
    TypedVar::all_on(heap, var).filter(|typed| typed.is_finite(heap))
}

/// The integers and finite variables in `constrained` that are no `inputs`. Beside inputs, only those in `shared`
/// count: to fix the test's own `half` in `fd!(input == 2 * half)` would fix the input too.
fn outputs(machine: &mut Machine, constrained: &[Word], inputs: &[Word], shared: &[Word]) -> Option<Vec<Word>> {
    let inputs: FxHashSet<Word> = FxHashSet::from_iter(machine.variables(inputs)?);
    let mut outputs: Vec<Word> = machine.variables(constrained)?;
    outputs.retain(|&var| match IntVar::find(machine, var) {
        Some(integer) => !integer.hosts(machine).any(|host| inputs.contains(&host)),
        None => !inputs.contains(&var) && finite_types(machine, var).next().is_some(),
    });
    if !inputs.is_empty() && !outputs.is_empty() {
        let shared: FxHashSet<Word> = FxHashSet::from_iter(machine.variables(shared)?);
        outputs.retain(|var| shared.contains(var));
    }
    Some(outputs)
}

/// The unbound variables of `terms`, and all that constraints connect to them. `None` after raising a limit.
fn component(machine: &mut Machine, terms: &[Word]) -> Option<Vec<Word>> {
    let (mut seen, mut found): (FxHashSet<Word>, Vec<Word>) = (FxHashSet::default(), machine.variables(terms)?);
    found.retain(|&var| seen.insert(var));
    let mut asked: usize = 0;
    while let Some(&var) = found.get(asked) {
        let links: Vec<Chain> = machine.chain_of(var).links(machine).filter(|&link| machine.is_open(link)).collect();
        for link in links {
            let terms: Vec<Word> = (methods(link.kind()).terms)(link, machine, &mut seen);
            found.extend(machine.variables(&terms)?.into_iter().filter(|&var| seen.insert(var)));
            if !machine.charge(8 + terms.len()) {
                return None;
            }
        }
        asked += 1;
    }
    Some(found)
}

/// The goals that have begun to wait since the cell `mark` was made, and still do.
fn waiting_since(machine: &Machine, mark: Word) -> Vec<Chain> {
    let birth = |link: Chain| (methods(link.kind()).birth)(link, machine);
    machine.links_since(mark).filter(|&link| birth(link).is_some_and(|birth| birth.index() > mark.index())).collect()
}

/// The variables that have got a domain or a type since the cell `mark` was made, and the terms of the goals that began
/// to wait.
fn terms_since(machine: &mut Machine, mark: Word) -> Vec<Word> {
    let mut terms: Vec<Word> = Vec::new();
    for link in machine.links_since(mark) {
        let (record, variable): (Word, Word) = match link.kind() {
            IntVar::KIND => {
                let integer: IntVar = link.first(machine);
                (integer.word(), integer.variable(machine))
            }
            TypedVar::KIND => {
                let typed: TypedVar = link.first(machine);
                (typed.word(), typed.variable(machine))
            }
            _ => continue,
        };
        if record.index() > mark.index() {
            terms.push(variable);
        }
    }
    terms.reverse();
    for link in waiting_since(machine, mark) {
        terms.extend((methods(link.kind()).terms)(link, machine, &mut FxHashSet::default()));
    }
    terms
}

/// Raises an error, and gives `false`, if a goal that the test began still waits.
fn check_nothing_waits(machine: &mut Machine, flag: Word) -> bool {
    waiting_since(machine, flag).into_iter().all(|link| {
        let error: Error = match machine.residual_goal(link) {
            Some(residual_goal) => residual_goal.would_decide("a `conda!`, `condu!` or `onceo!`"),
            None if (methods(link.kind()).unfinished)(link, machine).is_none() => return true,
            None => Error::new(
                ErrorKind::Unbound,
                "a goal in the test of a `conda!`, `condu!` or `onceo!` still waits, so the test cannot decide; bind \
                 its variables first, or put the choice under `when!`",
            ),
        };
        machine.raise(error)
    })
}

/// The trial, which notes its first solution in `Trial::solution`. Labelling wakes goals, which may bring more
/// integers, so this step runs until no bounded one is left.
fn label(search: &mut Search) -> Step {
    let trial @ Trial { site, flag, variables, kept, solution, .. } = search.state();
    let machine: &mut Machine = &mut search.machine;
    let connected = |machine: &mut Machine| {
        let made: Vec<Word> = terms_since(machine, flag);
        component(machine, &[&[variables], &made[..]].concat())
    };
    if !select(machine, connected) {
        return Step::Fail;
    }
    let Some(variables) = connected(machine) else { return Step::Fail };
    // Goals that selecting has woken run first.
    if !machine.ready().is_empty() {
        return search.jump_with(label, trial);
    }
    let left: Variables = Variables::among(machine, &variables);
    if left.any_bounded(machine) {
        search.push_with(label, trial);
        return left.label(search);
    }
    let mut values: Option<(Term, usize)> = None;
    let mut note_values = |machine: &mut Machine| values = Exporter::copy(machine, kept);
    let holds: bool = check_nothing_waits(machine, flag)
        && leftovers::unbounded_can_hold(machine, left.integers.clone(), &[], &mut note_values)
            .unwrap_or_else(|| leftovers::raise_undecided(machine, &left.integers));
    if !holds {
        return Step::when(machine.blame(site.as_static(machine)));
    }
    let Some((values, _)) = values else { return Step::Fail };
    let Some(values) = machine.import_with(&values, &mut |machine, _| Some(machine.var())) else { return Step::Fail };
    solution.set(machine, Some(values));
    search.push_with(|_| Step::Fail, []);
    search.cut([])
}

/// Commits, with the values that are kept, if the trial found a solution.
fn after_trial(search: &mut Search) -> Step {
    let Trial { flag, is_once, kept, solution, .. } = search.state();
    let Some(values) = solution.get(&search.machine) else { return Step::Fail };
    // The trial has suspended, so another answer of the test may now come first.
    if search.turn().is_none() {
        return Step::AwaitTurn;
    }
    if search.machine.unify(kept, values) { search.commit(flag, is_once) } else { Step::Fail }
}
