//! Finding out why two terms do not unify, and which constraints are to blame.

use std::any::Any;

use super::call::Mention;
use super::failure::Cause;
use super::instance::Instance;
use super::view::{Viewer, variables_in};
use crate::fd;
use crate::interpret::{Env, holds, set_args};
use crate::machine::{Object, Word};
use crate::search::outline::Plan;
use crate::search::{Search, Step};

/// The most pairs of parts that are compared in looking for a clash.
const PATIENCE: usize = 100_000;
/// A branch remembers at least this many of its latest constraints, and at most twice as many.
const REMEMBERED: usize = 256;
/// The most constraints that are blamed for one failure.
const MAX_BLAMED: usize = 8;

/// A slot with the constraints that the branch has posted: their number, and a list with the latest first.
#[derive(Clone, Copy)]
pub(super) struct Posted(pub(super) Word);

/// One of those.
#[derive(Clone, Copy)]
struct Entry {
    /// The user's goal that posted it.
    goal: Mention,
    /// The check that it came down to, or `[]`.
    check: Word,
    env: Env,
}

impl Posted {
    pub(super) fn new(search: &mut Search) -> Self {
        let empty = search.tuple([Word::small(0), Word::NIL]);
        Self(search.slot(empty))
    }

    /// Notes that `goal` may have left a constraint, by way of `check` if there is one.
    pub(super) fn add(self, search: &mut Search, goal: Mention, check: Option<(&'static Plan, Env)>) {
        let [count, mut list] = search.fields(search.get(self.0));
        let mut count = count.as_small() as usize;
        if count == 2 * REMEMBERED {
            let kept: Vec<Word> = search.items(list).take(REMEMBERED).collect();
            (list, count) = (search.list(&kept, Word::NIL), REMEMBERED);
        }
        let [check, env] = check.map_or([Word::NIL; 2], |(plan, env)| [search.keep(Object::Static(plan)), env.0]);
        let entry = search.tuple([goal.0, check, env]);
        let list = search.pair(entry, list);
        let posted = search.tuple([Word::small(count as i64 + 1), list]);
        search.set(self.0, posted);
    }

    /// The constraints that share a variable with `words`, earliest first.
    fn on(self, search: &mut Search, words: &[Word]) -> Vec<Entry> {
        let mut variables = variables_in(search, words);
        variables.retain(|&var| search.watchers(var).next().is_some() || search.chain_of(var).confined_to().is_some());
        if variables.is_empty() {
            return Vec::new();
        }
        let read = |[goal, check, env]: [Word; 3]| Entry { goal: Mention(goal), check, env: Env(env) };
        let list = search.field(search.get(self.0), 1);
        let mut entries: Vec<Entry> = search.items(list).map(|entry| read(search.fields(entry))).collect();
        entries.reverse();
        entries.retain(|entry| {
            let words = entry.goal.words(search);
            !variables_in(search, &words).is_disjoint(&variables)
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
        let attempt = search.attempt(true);
        let cause = self.first_clash(search, viewer, left, right);
        search.retract(attempt);
        cause.unwrap_or_else(|| Cause::Clash { left: viewer.view(search, left), right: viewer.view(search, right) })
    }

    /// Unifies one part at a time, up to the one that fails.
    fn first_clash(self, search: &mut Search, viewer: &mut Viewer, left: Word, right: Word) -> Option<Cause> {
        let mut pending = vec![(left, right)];
        for _ in 0..PATIENCE {
            let (left, right) = pending.pop().map(|(left, right)| (search.walk(left), search.walk(right)))?;
            if left != right && left.has_subterms() && right.is(left.key()) {
                let fields = search.all_fields(left).iter().zip(search.all_fields(right));
                pending.extend(fields.rev().map(|(&left, &right)| (left, right)));
            } else if !would_hold(search, |search| search.unify(left, right)) {
                return Some(match (left.is_var(), right.is_var()) {
                    (true, _) => self.refusal(search, viewer, left, right),
                    (_, true) => self.refusal(search, viewer, right, left),
                    _ => Cause::Clash { left: viewer.view(search, left), right: viewer.view(search, right) },
                });
            } else {
                search.unify(left, right);
            }
        }
        None
    }

    /// Why the unbound `var` cannot be `value`.
    fn refusal(self, search: &mut Search, viewer: &mut Viewer, var: Word, value: Word) -> Cause {
        if !search.is_free_of(value, var) {
            return Cause::Cycle { variable: viewer.view(search, var), term: viewer.view(search, value) };
        }
        let mut suspects = self.on(search, &[var, value]);
        let objects = |entry: &&Entry| {
            !would_hold(search, |search| {
                search.without_waking(|machine| machine.unify(var, value)) && entry.holds_again(search)
            })
        };
        let broken: Vec<Entry> = suspects.iter().filter(objects).copied().collect();
        if !broken.is_empty() {
            suspects = broken;
        }
        Cause::Constraint { value: viewer.view(search, value), goals: instances(search, viewer, suspects) }
    }
}

impl Entry {
    /// Posts the constraint again, if that can be done within a step.
    fn holds_again(self, search: &mut Search) -> bool {
        if self.check != Word::NIL {
            return holds(search, search.static_object::<Plan>(self.check), self.env);
        }
        let Some(call) = self.goal.as_call() else { return true };
        let body = call.site(search).body;
        // Any other relation may fork, which cannot be taken back.
        let integer_checks = [fd::distinct.type_id(), fd::sum.type_id(), fd::element.type_id()];
        let is_check = body.function.is_none_or(|function| integer_checks.contains(&function()));
        !is_check || {
            set_args(search, call.args(search));
            !matches!((body.code)(search), Step::Fail)
        }
    }
}

/// Whether `test` holds. It leaves no trace.
pub(super) fn would_hold(search: &mut Search, test: impl FnOnce(&mut Search) -> bool) -> bool {
    let (woken, attempt) = (std::mem::take(&mut search.ready), search.attempt(true));
    let holds = test(search);
    search.retract(attempt);
    search.ready = woken;
    holds
}

fn instances(search: &mut Search, viewer: &mut Viewer, mut entries: Vec<Entry>) -> Vec<Instance> {
    entries.dedup_by_key(|entry| entry.goal.place(search));
    entries.iter().take(MAX_BLAMED).map(|entry| entry.goal.instance(search, viewer)).collect()
}
