//! The end of a branch, or of the goal under `not!` or `findall!`: integers are labelled, and nothing may still wait.
//!
//! Bounded variables in the answer take each of their values. For the hidden ones it is enough that some labelling
//! exists. That is tried under a guard and then undone, since to keep it would narrow what the answer says of its
//! unbound variables. Only when labelling would wake goals, which may add to the answer, is every labelling tried, and
//! then repeated answers are dropped.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;

use super::{Snapshot, waiting};
use crate::fd::label::{Variables, choose, resume, split};
use crate::fd::{Unknown, leftovers};
use crate::machine::{Machine, Object, Watch, Word};
use crate::search::{Code, Search, Step};
use crate::term::{Error, ErrorKind, Term};

/// Ends the goal under `not!` or `findall!`, whose answer is the given term.
#[inline]
pub fn conclude(search: &mut Search, [answer]: [Word; 1]) -> Step {
    start(search, Ending { answer, is_shown: false, seen: Word::NIL })
}

/// Ends a branch of the query itself, whose answer can show constraints that are undecided.
#[inline]
pub(crate) fn conclude_query(search: &mut Search, [answer]: [Word; 1]) -> Step {
    start(search, Ending { answer, is_shown: true, seen: Word::NIL })
}

#[inline]
fn start(search: &mut Search, ending: Ending) -> Step {
    if !leftovers::any_left(search) {
        return Step::when(waiting::check_none_left(search));
    }
    let ending = ending.word(search);
    search.jump(label_answer, [Word::NIL, ending])
}

#[derive(Clone, Copy)]
struct Ending {
    answer: Word,
    is_shown: bool,
    /// The [`Seen`] answers, if hidden variables are being enumerated.
    seen: Word,
}

impl Ending {
    fn read(machine: &Machine, word: Word) -> Self {
        let [answer, is_shown, seen] = machine.fields(word);
        Self { answer, is_shown: is_shown == Word::bool(true), seen }
    }

    fn word(self, machine: &mut Machine) -> Word {
        machine.tuple([self.answer, Word::bool(self.is_shown), self.seen])
    }

    fn with_seen<T>(self, machine: &Machine, work: impl FnOnce(&mut Seen) -> T) -> Option<T> {
        let seen = (self.seen != Word::NIL).then(|| machine.shared_object::<Mutex<Seen>>(self.seen))?;
        Some(work(&mut seen.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

/// An answer's text, and its term.
type Fingerprint = (String, Term);

struct Seen {
    /// The answer before any hidden variable was labelled. If it comes out unchanged, it covers all that could follow.
    general: Option<Fingerprint>,
    answers: FxHashSet<Fingerprint>,
    is_covered: bool,
}

fn fingerprint(machine: &mut Machine, answer: Word) -> Option<Fingerprint> {
    Snapshot::take(machine, answer).map(|snapshot| (snapshot.text(), snapshot.term))
}

/// Labels a list of variables, then sees what else the ending needs. No frame lies between, so values come in order.
fn label_answer(search: &mut Search) -> Step {
    let [open, word] = search.args();
    let steps: [Code; 2] = [label_answer, |search| resume(search, label_answer)];
    if let Some((unknown, open)) = choose(search, open) {
        return split(search, unknown, steps, [open, word]);
    }
    let ending = Ending::read(search, word);
    if ending.with_seen(search, |seen| seen.is_covered) == Some(true) {
        return Step::Fail;
    }
    if !leftovers::any_left(search) {
        return if waiting::check_none_left(search) { search.jump(deliver, [word]) } else { Step::Fail };
    }
    let wanted = leftovers::to_be_labelled(search, ending.answer);
    let Some(shown) = Variables::of(search, wanted) else { return Step::Fail };
    if shown.any_bounded(search) {
        let open = shown.to_list(search);
        return search.jump(label_answer, [open, word]);
    }
    if !shown.is_empty() && (waiting::any_left(search) || leftovers::any_waiting(search)) {
        let hidden = Variables::of_branch(search).integers;
        let is_awaited =
            |unknown: &Unknown| search.watchers(unknown.variable(search)).any(|watcher| watcher.watch == Watch::Goal);
        let mut bounded = hidden.into_iter().filter(|unknown| unknown.is_bounded(search));
        if let Some(unknown) = bounded.clone().find(is_awaited).or_else(|| bounded.next()) {
            let Some(word) = remembering(search, ending) else { return Step::Fail };
            return split(search, unknown, steps, [Word::NIL, word]);
        }
    }
    let verdict = search.token();
    search.guard(after_trial, [word, verdict]);
    search.guard(|_| Step::Fail, []);
    search.push(end_trial, [word, verdict]);
    search.jump(label_hidden, [])
}

/// The same ending, with a record of the answers seen.
fn remembering(search: &mut Search, mut ending: Ending) -> Option<Word> {
    if ending.seen == Word::NIL {
        let can_be_copied = !leftovers::any_waiting(search);
        let general = if can_be_copied { Some(fingerprint(search, ending.answer)?) } else { None };
        let seen = Seen { general, answers: FxHashSet::default(), is_covered: false };
        ending.seen = search.keep(Object::new(Mutex::new(seen)));
    }
    Some(ending.word(search))
}

/// Labelling wakes goals, which may bring more integers.
fn label_hidden(search: &mut Search) -> Step {
    let hidden = Variables::of_branch(search);
    if !hidden.any_bounded(search) {
        return Step::when(leftovers::check_none_waiting(search) && waiting::check_none_left(search));
    }
    search.push(label_hidden, []);
    hidden.label(search)
}

/// The verdict stays `[]` if there is no labelling, and otherwise says whether one is known to be consistent.
fn end_trial(search: &mut Search) -> Step {
    let [ending, verdict] = search.args();
    let answer = Ending::read(search, ending).answer;
    let Some(shown) = Variables::of(search, answer) else { return Step::Fail };
    let can_hold = leftovers::unbounded_can_hold(search, &shown);
    if can_hold != Some(false) && search.fault.is_none() {
        search.set_for_all(verdict, Word::bool(can_hold.is_some()));
        let _ = search.cut([]);
    }
    Step::Fail
}

fn after_trial(search: &mut Search) -> Step {
    let [ending, verdict] = search.args();
    match search.get(verdict) {
        Word::NIL => return Step::Fail,
        certain if certain == Word::bool(true) => {}
        _ if Ending::read(search, ending).is_shown => leftovers::show_all(search),
        _ => {
            let message = "cannot tell whether constraints on unbounded integers hold; give them ranges with `fd!`";
            return Step::when(search.raise(Error::new(ErrorKind::Unbound, message)));
        }
    }
    search.jump(deliver, [ending])
}

/// Succeeds, unless the answer is a repeat.
fn deliver(search: &mut Search) -> Step {
    let ending = Ending::read(search, search.args::<1>()[0]);
    if ending.seen == Word::NIL {
        return Step::Succeed;
    }
    if !search.has_turn() {
        return Step::AwaitTurn;
    }
    let Some(answer) = fingerprint(search, ending.answer) else { return Step::Fail };
    let is_new = ending.with_seen(search, |seen| {
        let was_covered = seen.is_covered;
        seen.is_covered |= seen.general.as_ref() == Some(&answer);
        !was_covered && seen.answers.insert(answer)
    });
    Step::when(is_new == Some(true))
}
