//! Finding out why two terms do not unify, and which constraints are to blame.

use std::any::Any;

use super::call::Mention;
use super::failure::Cause;
use super::instance::Instance;
use super::view::{Viewer, variables_in};
use crate::fd;
use crate::interpret::{Env, holds};
use crate::machine::{Handle, Heap, Machine, Ref, Slot, Word, record};
use crate::search::outline::Plan;
use crate::search::{Search, Step};

/// The most pairs of parts that are compared in looking for a clash.
const PATIENCE: usize = 100_000;
/// A branch remembers at least this many of its latest constraints, and at most twice as many.
const REMEMBERED: usize = 256;
/// The most constraints that are blamed for one failure.
const MAX_BLAMED: usize = 8;

record! {
    /// The latest of the constraints that the branch has posted.
    pub(super) struct Posted(Slot<Option<Ref<Entry>>>)

    struct Entry {
        /// The user's goal that posted it.
        goal: Mention,
        /// The check that it came down to, and the variables of that.
        check: Option<Handle<Plan>>,
        env: Option<Env>,
        /// How many come before it.
        number: usize,
        earlier: Option<Ref<Entry>>,
    }
}

impl Posted {
    pub(super) fn new(heap: &mut Heap) -> Self {
        Self(heap.slot(None))
    }

    /// The entries, latest first.
    fn entries(self, heap: &Heap) -> impl Iterator<Item = Entry> {
        heap.follow(self.0.get(heap), |entry| entry.earlier)
    }

    /// Notes that `goal` may have left a constraint, by way of `check` if there is one.
    pub(super) fn add(self, machine: &mut Machine, goal: Mention, check: Option<(&'static Plan, Env)>) {
        if self.entries(machine).next().is_some_and(|latest| latest.number + 1 == 2 * REMEMBERED) {
            let kept: Vec<Entry> = self.entries(machine).take(REMEMBERED).collect();
            machine.set(self.0, None);
            kept.into_iter().rev().for_each(|entry| self.push(machine, entry));
        }
        let (check, env) = check.map(|(plan, env)| (Handle::of_static(machine, plan), env)).unzip();
        self.push(machine, Entry { goal, check, env, number: 0, earlier: None });
    }

    fn push(self, machine: &mut Machine, entry: Entry) {
        let number = self.entries(machine).next().map_or(0, |latest| latest.number + 1);
        let earlier = self.0.get(machine);
        let latest = machine.add(Entry { number, earlier, ..entry });
        machine.set(self.0, Some(latest));
    }

    /// The constraints that share a variable with `words`, earliest first.
    fn on(self, search: &mut Search, words: &[Word]) -> Vec<Entry> {
        let mut variables = variables_in(&search.machine, words);
        variables.retain(|&var| !search.machine.chain_of(var).is_empty());
        if variables.is_empty() {
            return Vec::new();
        }
        let mut entries: Vec<Entry> = self.entries(&search.machine).collect();
        entries.reverse();
        entries.retain(|entry| {
            let words = entry.goal.words(search);
            !variables_in(&search.machine, &words).is_disjoint(&variables)
        });
        entries
    }

    /// The other goals that have put constraints on the variables of `goal`.
    pub(super) fn bearing_on(self, search: &mut Search, viewer: &mut Viewer, goal: Mention) -> Vec<Instance> {
        let words = goal.words(search);
        let entries = self.on(search, &words);
        instances(search, viewer, entries)
    }

    /// Why `left` and `right`, which do not unify, do not. The branch is left as it was.
    pub(super) fn clash(self, search: &mut Search, viewer: &mut Viewer, left: Word, right: Word) -> Cause {
        let attempt = search.machine.attempt(true);
        let cause = self.first_clash(search, viewer, left, right);
        search.machine.retract(attempt);
        cause.unwrap_or_else(|| differing(&search.machine, viewer, left, right))
    }

    /// Unifies one part at a time, up to the one that fails.
    fn first_clash(self, search: &mut Search, viewer: &mut Viewer, left: Word, right: Word) -> Option<Cause> {
        let mut pending = vec![[left, right]];
        for _ in 0..PATIENCE {
            let [left, right] = pending.pop()?.map(|side| search.machine.walk(side));
            if left != right && left.has_subterms() && right.is(left.key()) {
                let fields = search.machine.all_fields(left).iter().zip(search.machine.all_fields(right));
                pending.extend(fields.rev().map(|(&left, &right)| [left, right]));
            } else if !would_hold(search, |search| search.machine.unify(left, right)) {
                return Some(match (left.is_var(), right.is_var()) {
                    (true, _) => self.refusal(search, viewer, left, right),
                    (_, true) => self.refusal(search, viewer, right, left),
                    _ => differing(&search.machine, viewer, left, right),
                });
            } else {
                search.machine.unify(left, right);
            }
        }
        None
    }

    /// Why the unbound `var` cannot be `value`.
    fn refusal(self, search: &mut Search, viewer: &mut Viewer, var: Word, value: Word) -> Cause {
        if !search.machine.is_free_of(value, var) {
            let [variable, term] = [var, value].map(|word| viewer.view(&search.machine, word));
            return Cause::Cycle { variable, term };
        }
        let mut suspects = self.on(search, &[var, value]);
        let objects = |entry: &&Entry| {
            !would_hold(search, |search| {
                search.machine.without_waking(|machine| machine.unify(var, value)) && entry.holds_again(search)
            })
        };
        let broken: Vec<Entry> = suspects.iter().filter(objects).copied().collect();
        if !broken.is_empty() {
            suspects = broken;
        }
        Cause::Constraint { value: viewer.view(&search.machine, value), goals: instances(search, viewer, suspects) }
    }
}

impl Entry {
    /// Posts the constraint again, if that can be done within a step.
    fn holds_again(self, search: &mut Search) -> bool {
        if let Some((check, env)) = self.check.zip(self.env) {
            return holds(search, check.as_static(&search.machine), env);
        }
        let Some(call) = self.goal.as_call() else { return true };
        let body = call.site(&search.machine).body;
        // Any other relation may fork, which cannot be taken back.
        let integer_checks = [fd::distinct.type_id(), fd::sum.type_id(), fd::element.type_id()];
        let is_check = body.function.is_none_or(|function| integer_checks.contains(&function()));
        !is_check || {
            search.load_args(call.args(&search.machine));
            !matches!((body.code)(search), Step::Fail)
        }
    }
}

/// Whether `test` holds. It leaves no trace.
pub(super) fn would_hold(search: &mut Search, test: impl FnOnce(&mut Search) -> bool) -> bool {
    let (woken, attempt) = (std::mem::take(search.machine.ready()), search.machine.attempt(true));
    let holds = test(search);
    search.machine.retract(attempt);
    *search.machine.ready() = woken;
    holds
}

fn differing(heap: &Heap, viewer: &mut Viewer, left: Word, right: Word) -> Cause {
    Cause::Clash { left: viewer.view(heap, left), right: viewer.view(heap, right) }
}

fn instances(search: &mut Search, viewer: &mut Viewer, mut entries: Vec<Entry>) -> Vec<Instance> {
    entries.dedup_by_key(|entry| entry.goal.place(&search.machine));
    entries.iter().take(MAX_BLAMED).map(|entry| entry.goal.instance(search, viewer)).collect()
}
