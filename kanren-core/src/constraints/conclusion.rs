//! The end of a branch, or of the goal under `not!` or `findall!`: integers are labelled, and nothing may still wait.
//!
//! Bounded variables in the answer take each of their values. For the hidden ones it is enough that some labelling
//! exists. That is tried under a guard and then undone, since to keep it would narrow what the answer says of its
//! unbound variables. Only when labelling would wake goals, which may add to the answer, is every labelling tried, and
//! then repeated answers are dropped.

use std::sync::Mutex;

use rustc_hash::FxHashSet;

use super::Snapshot;
use super::integer::Undecided;
use super::kind::methods;
use super::waiting::Waiter;
use crate::fd::label::{Variables, choose, resume, split};
use crate::fd::{IntVar, leftovers};
use crate::machine::{Chain, Common, Field, Handle, Heap, Machine, Ref, Word, record};
use crate::search::{Code, Join, Search, Step};
use crate::term::{Error, ErrorKind, lock};

/// Ends the goal under `not!` or `findall!`, whose answer is the given term.
#[inline]
pub fn conclude(search: &mut Search, [answer]: [Word; 1]) -> Step {
    start(search, Ending { answer, is_shown: false, seen: None })
}

/// Ends a branch of the query itself, whose answer can show constraints that are undecided.
#[inline]
pub(crate) fn conclude_query(search: &mut Search, [answer]: [Word; 1]) -> Step {
    start(search, Ending { answer, is_shown: true, seen: None })
}

#[inline]
fn start(search: &mut Search, ending: Ending) -> Step {
    if !leftovers::any_left(&search.machine) {
        return Step::when(check_finished(&mut search.machine));
    }
    let ending = search.machine.add(ending).word();
    search.jump(label_answer, [Word::NIL, ending])
}

record! {
    struct Ending {
        answer: Word,
        /// Whether it is the query's.
        is_shown: bool,
        /// If hidden variables are being enumerated.
        seen: Option<Handle<Mutex<Seen>>>,
    }

    /// A search for a labelling of the hidden variables.
    struct Trial {
        ending: Ref<Ending>,
        /// `None` while there is no labelling, and then whether one is known to be consistent.
        verdict: Common<Option<bool>>,
    }
}

impl Ending {
    fn with_seen<T>(self, heap: &Heap, work: impl FnOnce(&mut Seen) -> T) -> Option<T> {
        Some(work(&mut lock(self.seen?.get(heap))))
    }
}

struct Seen {
    /// The answer before any hidden variable was labelled. If it comes out unchanged, it covers all that could follow.
    general: Option<Snapshot>,
    answers: FxHashSet<Snapshot>,
    is_covered: bool,
}

/// The error for the oldest constraint that keeps the branch from ending.
fn first_unfinished(machine: &mut Machine) -> Option<Error> {
    let mut links: Vec<Chain> = machine.open_links().collect();
    links.reverse();
    links.sort_by_key(|link| link.kind());
    links.into_iter().find_map(|link| (methods(link.kind()).unfinished)(link, machine))
}

#[inline]
fn check_finished(machine: &mut Machine) -> bool {
    !machine.has_loose_ends() || first_unfinished(machine).is_none_or(|error| machine.raise(error))
}

/// Labels a list of variables, then sees what else the ending needs. No frame lies between, so values come in order.
fn label_answer(search: &mut Search) -> Step {
    let [open, word] = search.args();
    let steps: [Code; 2] = [label_answer, |search| resume(search, label_answer)];
    if let Some((integer, open)) = choose(&mut search.machine, open) {
        return split(search, integer, steps, [open, word]);
    }
    let ending: Ending = search.machine.read(Ref::from_word(word));
    if ending.with_seen(&search.machine, |seen| seen.is_covered) == Some(true) {
        return Step::Fail;
    }
    if !leftovers::any_left(&search.machine) {
        return if check_finished(&mut search.machine) { search.jump(deliver, [word]) } else { Step::Fail };
    }
    let wanted = leftovers::to_be_labelled(&mut search.machine, ending.answer);
    let Some(shown) = Variables::of(&mut search.machine, wanted) else { return Step::Fail };
    if shown.any_bounded(&search.machine) {
        let open = shown.to_list(&mut search.machine);
        return search.jump(label_answer, [open, word]);
    }
    if !shown.is_empty() && first_unfinished(&mut search.machine).is_some() {
        let hidden = Variables::of_branch(&search.machine).integers;
        let heap = &search.machine;
        let is_awaited = |x: &IntVar| heap.chain_of(x.variable(heap)).only::<Waiter>(heap).next().is_some();
        let mut bounded = hidden.into_iter().filter(|integer| integer.is_bounded(heap));
        if let Some(integer) = bounded.clone().find(is_awaited).or_else(|| bounded.next()) {
            let Some(word) = remembering(search, ending) else { return Step::Fail };
            return split(search, integer, steps, [Word::NIL, word]);
        }
    }
    let trial = Trial { ending: Ref::from_word(word), verdict: Common::new(&mut search.machine, None) };
    search.branch(Join::Guard, after_trial, trial);
    search.guard(|_| Step::Fail, []);
    search.push_with(end_trial, trial);
    search.jump(label_hidden, [])
}

/// The same ending, with a record of the answers seen.
fn remembering(search: &mut Search, mut ending: Ending) -> Option<Word> {
    if ending.seen.is_none() {
        let can_be_copied = !leftovers::any_waiting(&mut search.machine);
        let general = if can_be_copied { Some(Snapshot::take(&mut search.machine, ending.answer)?) } else { None };
        let seen = Seen { general, answers: FxHashSet::default(), is_covered: false };
        ending.seen = Some(Handle::new(&mut search.machine, Mutex::new(seen)));
    }
    Some(search.machine.add(ending).word())
}

/// Labelling wakes goals, which may bring more integers.
fn label_hidden(search: &mut Search) -> Step {
    let hidden = Variables::of_branch(&search.machine);
    if !hidden.any_bounded(&search.machine) {
        return Step::when(check_finished(&mut search.machine));
    }
    search.push(label_hidden, []);
    hidden.label(search)
}

fn end_trial(search: &mut Search) -> Step {
    let Trial { ending, verdict } = search.state();
    let answer = search.machine.read(ending).answer;
    let Some(shown) = Variables::of(&mut search.machine, answer) else { return Step::Fail };
    let can_hold = leftovers::unbounded_can_hold(&mut search.machine, &shown);
    if can_hold != Some(false) && !search.machine.has_fault() {
        verdict.set(&mut search.machine, Some(can_hold.is_some()));
        let _ = search.cut([]);
    }
    Step::Fail
}

fn after_trial(search: &mut Search) -> Step {
    let Trial { ending, verdict } = search.state();
    match verdict.get(&search.machine) {
        None => return Step::Fail,
        Some(true) => {}
        _ if search.machine.read(ending).is_shown => search.machine.enrol(Undecided {}),
        _ => {
            let message = "cannot tell whether constraints on unbounded integers hold; give them ranges with `fd!`";
            return Step::when(search.machine.raise(Error::new(ErrorKind::Unbound, message)));
        }
    }
    search.jump_with(deliver, ending)
}

/// Succeeds, unless the answer is a repeat.
fn deliver(search: &mut Search) -> Step {
    let ending: Ending = search.machine.read(search.state());
    if ending.seen.is_none() {
        return Step::Succeed;
    }
    if search.turn().is_none() {
        return Step::AwaitTurn;
    }
    let Some(answer) = Snapshot::take(&mut search.machine, ending.answer) else { return Step::Fail };
    let is_new = ending.with_seen(&search.machine, |seen| {
        let was_covered = seen.is_covered;
        seen.is_covered |= seen.general.as_ref() == Some(&answer);
        !was_covered && seen.answers.insert(answer)
    });
    Step::when(is_new == Some(true))
}
