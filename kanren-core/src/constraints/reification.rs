//! Reification: what a branch must do before it counts as an answer of the query, of a table, or of the goal under
//! `not!` or `findall!`. Integers are labelled, and only residual goals may still wait.
//!
//! Bounded variables in the answer take each of their values. For the *hidden* ones, which are not in the answer, it is
//! enough that some labelling exists. That is tried under a soft cut and then undone, since to keep it would narrow
//! what the answer says of its unbound variables. Only when labelling would wake goals, which may add to the answer, is
//! every labelling tried, and then repeated answers are dropped.
//!
//! A variable of a finite type is labelled through an integer, its selector.
//!
//! A residual goal is part of the answer, so its bounded variables take each of their values too.
//!
//! A branch with no integers or types is done in [`start`]. Any other comes back to [`go_on_ending`] after each
//! labelling, until it reaches [`deliver`]. A function that checks gives `false` or `None` if the branch fails.

use std::collections::HashSet;
use std::sync::Mutex;

use super::delay::DelayedGoal;
use super::integer::Undecided;
use super::kind::methods;
use super::typed::select_mentioned;
use super::{Reified, condition};
use crate::fd::finite::{select_all, select_constrained};
use crate::fd::label::Variables;
use crate::fd::{IntVar, Labeller, Labelling, NeedsBounds, catch_up, leftovers};
use crate::machine::{Chain, Common, Field, Handle, Heap, Machine, Ref, ResidualGoal, Word, record};
use crate::search::{Join, Search, Step};
use crate::term::{Error, Seed, lock, sorting};

/// Ends the goal under `not!` or `findall!`, whose answer is the given term.
#[inline]
pub fn reify(search: &mut Search, [answer]: [Word; 1]) -> Step {
    start(search, answer, Recipient::Subgoal)
}

/// Ends a branch of the query itself, whose answer can show constraints that are undecided.
#[inline]
pub(crate) fn reify_for_query(search: &mut Search, [answer]: [Word; 1]) -> Step {
    start(search, answer, Recipient::Query)
}

/// Ends a branch of a query whose answers have no room for doubt: they are Rust values, or only say that it holds.
#[inline]
pub(crate) fn reify_proof(search: &mut Search, [answer]: [Word; 1]) -> Step {
    start(search, answer, Recipient::Proof)
}

/// Ends a branch of a table's body, whose answer keeps its residual goals.
#[inline]
pub(crate) fn reify_for_table(search: &mut Search, [answer]: [Word; 1]) -> Step {
    start(search, answer, Recipient::Table)
}

#[inline]
fn start(search: &mut Search, answer: Word, recipient: Recipient) -> Step {
    let has_types: bool = search.machine.may_have_types() && search.machine.has_loose_ends();
    if !has_types && !leftovers::any_left(&search.machine) {
        if !check_finished(&mut search.machine) {
            return Step::Fail;
        }
        return end_on_residual_goals(search, recipient).unwrap_or(Step::Succeed);
    }
    if !catch_up(&mut search.machine) {
        return Step::Fail;
    }
    let ending: Word = search.machine.add(Ending { answer, recipient, seen: None }).word();
    search.jump(resume_ending, [ending])
}

record! {
    /// The state that the steps of one reification share. They pass it as the word of its record.
    struct Ending {
        answer: Word,
        recipient: Recipient,
        /// The answers so far, once hidden variables are being enumerated. All those branches share them.
        seen: Option<Handle<Mutex<Seen>>>,
    }

    /// A search for a labelling of the hidden variables.
    struct Trial {
        ending: Ref<Ending>,
        /// All branches share the cell, so it outlasts the trial.
        outcome: Common<Outcome>,
    }

    /// Who gets the answer.
    #[derive(PartialEq)]
    enum Recipient {
        Query,
        /// A query whose answers cannot show constraints.
        Proof,
        Table,
        /// A `not!` or `findall!`.
        Subgoal,
    }

    enum Outcome {
        NoLabelling,
        Consistent,
        /// The constraints on unbounded integers may or may not hold.
        Undecided,
        /// The labelling woke goals that left a residual goal, which undoing it would lose.
        LeftResidualGoal,
    }
}

impl Recipient {
    /// Whether the answer may have unbound variables under constraints.
    fn takes_constraints(self) -> bool {
        matches!(self, Self::Query | Self::Table)
    }
}

impl Ending {
    fn with_seen<T>(self, heap: &Heap, work: impl FnOnce(&mut Seen) -> T) -> Option<T> {
        Some(work(&mut lock(self.seen?.get(heap))))
    }
}

struct Seen {
    /// The answer before any hidden variable was labelled. If it comes out unchanged, it covers all that could follow.
    general: Option<Reified>,
    answers: HashSet<Reified, Seed>,
    /// Whether `general` has come out, so that no more labellings are tried.
    is_covered: bool,
}

/// The error for a constraint that keeps the branch from ending: the oldest, of the kind that is listed first.
fn first_unfinished(machine: &mut Machine) -> Option<Error> {
    let mut links: Vec<Chain> = machine.open_links().collect();
    links.reverse();
    sorting::sort_by_key(&mut links, |link| link.kind());
    links.into_iter().find_map(|link| (methods(link.kind()).unfinished)(link, machine))
}

#[inline]
fn check_finished(machine: &mut Machine) -> bool {
    !machine.has_loose_ends() || first_unfinished(machine).is_none_or(|error| machine.raise(error))
}

/// How the step ends if a residual goal is an error here, or the answer has conditions.
#[inline]
fn end_on_residual_goals(search: &mut Search, recipient: Recipient) -> Option<Step> {
    let objection = |(_, residual_goal): (Chain, ResidualGoal)| match recipient {
        Recipient::Query | Recipient::Proof => residual_goal.unmet_need(),
        Recipient::Subgoal if !residual_goal.is_undefined => Some(residual_goal.would_decide("a `not!` or `findall!`")),
        Recipient::Subgoal | Recipient::Table => None,
    };
    if let Some(error) = search.machine.residual_goals().into_iter().find_map(objection) {
        return Some(Step::when(search.machine.raise(error)));
    }
    if !search.machine.has_conditions() {
        return None;
    }
    Some(match recipient {
        Recipient::Query | Recipient::Proof => search.jump(condition::end_query, []),
        Recipient::Subgoal => search.jump(condition::end_subgoal, []),
        Recipient::Table => Step::Succeed,
    })
}

/// Labels some variables, then sees what else the ending needs. No frame lies between, so values come in order.
struct ForAnswer;

impl Labeller for ForAnswer {
    fn step(search: &mut Search) -> Step {
        let labelling: Labelling = search.state();
        let ending: Ending = search.machine.read(Ref::from_word(labelling.context));
        if ending.with_seen(&search.machine, |seen| seen.is_covered) == Some(true) {
            return Step::Fail;
        }
        labelling.go_on::<Self>(search).unwrap_or_else(|| go_on_ending(search, labelling.context))
    }
}

fn resume_ending(search: &mut Search) -> Step {
    go_on_ending(search, search.state())
}

/// Starts the next labelling that the ending in `word` needs: of the answer, of the residual goals, and last of the
/// hidden variables.
fn go_on_ending(search: &mut Search, word: Word) -> Step {
    let ending: Ending = search.machine.read(Ref::from_word(word));
    if search.machine.may_have_types() {
        if !select_wanted(&mut search.machine, ending) {
            return Step::Fail;
        }
        // Goals that selecting has woken run first.
        if !search.machine.ready().is_empty() {
            return search.jump(resume_ending, [word]);
        }
    }
    if search.machine.open_links().next().is_none() {
        return search.jump(deliver, [word]);
    }
    if !leftovers::any_left(&search.machine) {
        return if check_finished(&mut search.machine) { search.jump(deliver, [word]) } else { Step::Fail };
    }
    let wanted = leftovers::to_be_labelled(&mut search.machine, ending.answer);
    let Some(shown) = Variables::of(&mut search.machine, wanted) else { return Step::Fail };
    if shown.any_bounded(&search.machine) {
        return shown.label_for::<ForAnswer>(search, word);
    }
    let terms: Vec<Word> =
        search.machine.residual_goals().iter().map(|(_, residual_goal)| residual_goal.terms).collect();
    let terms: Word = search.machine.list(&terms, Word::NIL);
    let Some(in_goals) = Variables::of(&mut search.machine, terms) else { return Step::Fail };
    if in_goals.any_bounded(&search.machine) {
        let Some(word) = with_seen_answers(search, ending) else { return Step::Fail };
        return in_goals.label_for::<ForAnswer>(search, word);
    }
    // A goal that still waits may yet bind the open variables of the answer, and a trial would undo that.
    if !(shown.is_empty() && in_goals.is_empty())
        && first_unfinished(&mut search.machine).is_some()
        && let Some(step) = enumerate_hidden(search, ending)
    {
        return step;
    }
    let trial = Trial { ending: Ref::from_word(word), outcome: Common::new(&mut search.machine, Outcome::NoLabelling) };
    // The first labelling cuts the inner soft cut and fails. The outer then runs `after_trial`, with the trial undone.
    search.branch(Join::SoftCut, after_trial, trial);
    search.soft_cut(|_| Step::Fail, []);
    search.push_with(end_trial, trial);
    search.jump(label_hidden, [])
}

/// Gives selectors to the variables of a finite type that must have a value. A `Query` or a table leaves open those
/// that nothing else constrains.
fn select_wanted(machine: &mut Machine, Ending { answer, recipient, .. }: Ending) -> bool {
    let may_stay_open: bool = recipient.takes_constraints();
    let wanted: Word = leftovers::to_be_labelled(machine, if may_stay_open { Word::NIL } else { answer });
    select_all(machine, wanted)
        && if may_stay_open { select_mentioned(machine, answer) } else { select_constrained(machine) }
}

/// Tries each value of the hidden integers that goals wait for, or else of one other. `None` if none is bounded.
fn enumerate_hidden(search: &mut Search, ending: Ending) -> Option<Step> {
    let hidden = Variables::of_branch(&search.machine).integers;
    let heap = &search.machine;
    let is_awaited =
        |x: &IntVar| x.hosts(heap).any(|host| heap.chain_of(host).only::<DelayedGoal>(heap).next().is_some());
    let mut bounded = hidden.into_iter().filter(|integer| integer.is_bounded(heap));
    let mut chosen: Vec<IntVar> = bounded.clone().filter(is_awaited).collect();
    if chosen.is_empty() {
        chosen.push(bounded.next()?);
    }
    let Some(word) = with_seen_answers(search, ending) else { return Some(Step::Fail) };
    Some(Variables::from(chosen).label_for::<ForAnswer>(search, word))
}

/// The word for the same ending, with a record of the answers seen. `None` after raising an error.
fn with_seen_answers(search: &mut Search, mut ending: Ending) -> Option<Word> {
    if ending.seen.is_none() {
        let can_be_copied = !leftovers::any_waiting(&mut search.machine);
        let mut general = if can_be_copied { Some(Reified::take(&mut search.machine, ending.answer)?) } else { None };
        // Nothing adds to a ground answer that has come out without residual goals.
        if search.machine.is_ground_now(ending.answer)
            && let Some(general) = &mut general
        {
            general.constraints.clear();
        }
        let seen = Seen { general, answers: HashSet::default(), is_covered: false };
        ending.seen = Some(Handle::new(&mut search.machine, Mutex::new(seen)));
    }
    Some(search.machine.add(ending).word())
}

/// Labels until no bounded integer is left, since labelling wakes goals, which may bring more.
fn label_hidden(search: &mut Search) -> Step {
    if !select_constrained(&mut search.machine) {
        return Step::Fail;
    }
    if !search.machine.ready().is_empty() {
        return search.jump(label_hidden, []);
    }
    let hidden = Variables::of_branch(&search.machine);
    if !hidden.any_bounded(&search.machine) {
        return Step::when(check_finished(&mut search.machine));
    }
    search.push(label_hidden, []);
    hidden.label(search)
}

/// Notes the trial's outcome and stops it, unless the unbounded integers rule this labelling out. Either way the branch
/// fails.
fn end_trial(search: &mut Search) -> Step {
    let Trial { ending, outcome } = search.state();
    let Ending { answer, recipient, .. } = search.machine.read(ending);
    let shown: Word = if recipient.takes_constraints() { answer } else { Word::NIL };
    let Some(shown) = Variables::of(&mut search.machine, shown) else { return Step::Fail };
    // A table's answer may get its bounds from the caller.
    if recipient != Recipient::Table && !NeedsBounds::check_all(&mut search.machine) {
        return Step::Fail;
    }
    let integers: Vec<IntVar> = Variables::of_branch(&search.machine).integers;
    let can_hold = leftovers::unbounded_can_hold(&mut search.machine, integers, &shown.integers, &mut |_| {});
    if can_hold != Some(false) && !search.machine.has_fault() {
        let found: Outcome = match search.machine.residual_goal_since(outcome.word()) {
            Some(_) => Outcome::LeftResidualGoal,
            None => can_hold.map_or(Outcome::Undecided, |_| Outcome::Consistent),
        };
        outcome.set(&mut search.machine, found);
        let _ = search.cut([]);
    }
    Step::Fail
}

fn after_trial(search: &mut Search) -> Step {
    let Trial { ending, outcome } = search.state();
    match outcome.get(&search.machine) {
        Outcome::NoLabelling => return Step::Fail,
        Outcome::Consistent => {}
        Outcome::LeftResidualGoal => {
            return enumerate_hidden(search, search.machine.read(ending)).expect("only labelling wakes goals");
        }
        Outcome::Undecided if search.machine.read(ending).recipient == Recipient::Query => {
            search.machine.add_to_store(Undecided {})
        }
        Outcome::Undecided => {
            let integers: Vec<IntVar> = Variables::of_branch(&search.machine).integers;
            return Step::when(leftovers::raise_undecided(&mut search.machine, &integers));
        }
    }
    search.jump_with(deliver, ending)
}

/// Succeeds, unless the answer is a repeat.
fn deliver(search: &mut Search) -> Step {
    let ending: Ending = search.machine.read(search.state());
    if let Some(step) = end_on_residual_goals(search, ending.recipient) {
        return step;
    }
    if ending.seen.is_none() {
        return Step::Succeed;
    }
    if search.turn().is_none() {
        return Step::AwaitTurn;
    }
    let Some(answer) = Reified::take(&mut search.machine, ending.answer) else { return Step::Fail };
    let is_new = ending.with_seen(&search.machine, |seen| {
        let was_covered = seen.is_covered;
        seen.is_covered |= seen.general.as_ref() == Some(&answer);
        !was_covered && seen.answers.insert(answer)
    });
    Step::when(is_new == Some(true))
}
