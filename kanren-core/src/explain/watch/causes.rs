//! Finding out why two terms do not unify, and which constraints are to blame.
//!
//! A watcher does not know the goal that made it. So `observer` notes each goal that may leave a constraint as a
//! *posting*, in a list that belongs to the branch. After `x != 1`, `x == 1` fails though nothing clashes. Each posting
//! on `x` is then tried again with `x` bound to 1, and those that fail are blamed. All of that is undone afterwards.

use std::any::Any;

use rustc_hash::FxHashSet;

use super::goals::GoalRef;
use super::view::Viewer;
use crate::explain::report::{Cause, Instance};
use crate::fd;
use crate::interpret::{Env, holds};
use crate::machine::{Handle, Heap, Machine, Ref, Slot, Word, record};
use crate::search::ir::GoalIr;
use crate::search::{Search, Step};

/// A branch remembers at least this many of its latest constraints, and at most twice as many.
const REMEMBERED: usize = 256;
/// The most constraints that are blamed for one failure.
const MAX_BLAMED: usize = 8;

record! {
    /// The list of the branch's postings, latest first.
    pub(crate) struct Postings(Slot<Option<Ref<Posting>>>)

    struct Posting {
        /// The user's goal that posted the constraint.
        goal: GoalRef,
        /// The disequality or the test that the goal came down to, if any, and its environment.
        check: Option<Handle<GoalIr>>,
        env: Option<Env>,
        /// How many postings come before this one.
        number: usize,
        earlier: Option<Ref<Posting>>,
    }
}

impl Postings {
    pub(crate) fn new(heap: &mut Heap) -> Self {
        Self(heap.slot(None))
    }

    /// The entries, latest first.
    fn entries(self, heap: &Heap) -> impl Iterator<Item = Posting> {
        heap.follow(self.0.get(heap), |entry| entry.earlier)
    }

    /// Notes that `goal` may have left a constraint, by way of `check` if there is one.
    pub(crate) fn add(self, machine: &mut Machine, goal: GoalRef, check: Option<(&'static GoalIr, Env)>) {
        if self.entries(machine).next().is_some_and(|latest| latest.number + 1 == 2 * REMEMBERED) {
            let kept: Vec<Posting> = self.entries(machine).take(REMEMBERED).collect();
            machine.set(self.0, None);
            kept.into_iter().rev().for_each(|entry| self.push(machine, entry));
        }
        let (check, env) = check.map(|(node, env)| (Handle::of_static(machine, node), env)).unzip();
        self.push(machine, Posting { goal, check, env, number: 0, earlier: None });
    }

    fn push(self, machine: &mut Machine, entry: Posting) {
        let number = self.entries(machine).next().map_or(0, |latest| latest.number + 1);
        let earlier = self.0.get(machine);
        let latest = machine.add(Posting { number, earlier, ..entry });
        machine.set(self.0, Some(latest));
    }

    /// The postings whose goals are `wanted`, earliest first.
    fn matching(self, search: &mut Search, wanted: &dyn Fn(&mut Search, GoalRef) -> bool) -> Vec<Posting> {
        let mut entries: Vec<Posting> = self.entries(&search.machine).collect();
        entries.reverse();
        entries.retain(|entry| wanted(search, entry.goal));
        entries
    }

    /// The postings that share with `words` a variable that has a watcher, earliest first.
    fn on(self, search: &mut Search, words: &[Word]) -> Vec<Posting> {
        let mut variables: FxHashSet<Word> = search.machine.variables(words).unwrap_or_default().into_iter().collect();
        variables.retain(|&var| !search.machine.chain_of(var).is_empty());
        if variables.is_empty() {
            return Vec::new();
        }
        self.matching(search, &|search, goal| {
            let words: Vec<Word> = goal.words(search);
            search.machine.variables(&words).is_some_and(|own| own.iter().any(|var| variables.contains(var)))
        })
    }

    /// The other goals that have put constraints on the variables of `goal`.
    pub(crate) fn bearing_on(self, search: &mut Search, viewer: &mut Viewer, goal: GoalRef) -> Vec<Instance> {
        let words = goal.words(search);
        let entries = self.on(search, &words);
        instances(search, viewer, entries)
    }

    /// The goals that have put constraints on terms that are `wanted`, earliest first.
    pub(super) fn goals_where(
        self,
        search: &mut Search,
        viewer: &mut Viewer,
        wanted: impl Fn(&Heap, &[Word]) -> bool,
    ) -> Vec<Instance> {
        let entries: Vec<Posting> = self.matching(search, &|search, goal| {
            let words: Vec<Word> = goal.words_and_variables(search);
            wanted(&search.machine, &words)
        });
        instances(search, viewer, entries)
    }

    /// Why `left` and `right` do not unify. The branch is left as it was.
    pub(crate) fn clash(self, search: &mut Search, viewer: &mut Viewer, left: Word, right: Word) -> Cause {
        tentatively(search, |search| match unify_up_to_clash(&mut search.machine, [left, right]) {
            [var, value] | [value, var] if var.is_var() => self.refusal(search, viewer, var, value),
            [left, right] => {
                Cause::Clash { left: viewer.view(&search.machine, left), right: viewer.view(&search.machine, right) }
            }
        })
    }

    /// Why the unbound `var` cannot be `value`.
    fn refusal(self, search: &mut Search, viewer: &mut Viewer, var: Word, value: Word) -> Cause {
        if !search.machine.is_free_of(value, var) {
            let heap: &Heap = &search.machine;
            return Cause::Cycle { variable: viewer.view(heap, var), term: viewer.view(heap, value) };
        }
        let mut blamed = self.on(search, &[var, value]);
        let is_broken = |entry: &&Posting| {
            !tentatively(search, |search| {
                search.machine.without_waking(|machine| machine.unify(var, value)) && entry.holds_again(search)
            })
        };
        let broken: Vec<Posting> = blamed.iter().filter(is_broken).copied().collect();
        if !broken.is_empty() {
            blamed = broken;
        }
        Cause::Constraint { value: viewer.view(&search.machine, value), goals: instances(search, viewer, blamed) }
    }
}

impl Posting {
    /// Posts the constraint again, and says whether it holds. One that cannot be posted within a step counts as
    /// holding.
    fn holds_again(self, search: &mut Search) -> bool {
        if let Some((check, env)) = self.check.zip(self.env) {
            return holds(search, check.as_static(&search.machine), env);
        }
        let Some(call) = self.goal.as_call() else { return true };
        let body = call.site(&search.machine).body;
        // Any other relation may fork, which cannot be taken back.
        let integer_checks = [
            fd::distinct.type_id(),
            fd::sum.type_id(),
            fd::element.type_id(),
            fd::count.type_id(),
            fd::dot.type_id(),
            fd::disjoint.type_id(),
            fd::cumulative.type_id(),
            fd::circuit.type_id(),
        ];
        let is_check = body.function.is_none_or(|function| integer_checks.contains(&function()));
        !is_check || {
            search.load_args(call.args(&search.machine));
            !matches!((body.code)(search), Step::Fail)
        }
    }
}

/// Runs `work`, and takes back what it did to the branch.
pub(crate) fn tentatively<T>(search: &mut Search, work: impl FnOnce(&mut Search) -> T) -> T {
    // To retract clears the list of woken goals, so those that woke before are set aside.
    let (woken, attempt) = (std::mem::take(search.machine.ready()), search.machine.attempt(true));
    let result: T = work(search);
    search.machine.retract(attempt);
    *search.machine.ready() = woken;
    result
}

/// Unifies `sides` one part at a time, and gives the first two parts that do not unify.
fn unify_up_to_clash(machine: &mut Machine, sides: [Word; 2]) -> [Word; 2] {
    let mut clash: [Word; 2] = sides;
    machine.traverse(sides, |machine, walk, [left, right]| {
        if left.has_subterms() && right.is(left.key()) {
            walk.enter(machine, [left, right], |_, [left, right]| left != right);
            return true;
        }
        let attempt = machine.attempt(true);
        let unifies: bool = machine.unify(left, right);
        if !unifies {
            machine.retract(attempt);
            clash = [left, right];
        }
        unifies
    });
    clash
}

/// The goals of the first `entries`, as they stand now. A run of postings by one goal counts once.
fn instances(search: &mut Search, viewer: &mut Viewer, mut entries: Vec<Posting>) -> Vec<Instance> {
    entries.dedup_by_key(|entry| entry.goal.location(&search.machine));
    entries.iter().take(MAX_BLAMED).map(|entry| entry.goal.instance(search, viewer)).collect()
}
