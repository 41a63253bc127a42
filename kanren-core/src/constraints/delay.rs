//! Delayed goals, as with Prolog's `when/2`.
//!
//! `when!`, `pred!`, `not!` and `findall!` wait until their terms are ground. Such a goal watches one variable at a
//! time, so a term that is bound piece by piece is looked through once. A call of a `#[waits]` relation has a condition
//! of its own, and watches each argument that the condition names. Only such a call can be left in an answer.
//!
//! Either goal is also put in the store, so that a branch cannot end without noticing it. When its time comes, its
//! closure is handed to the search, which runs it before the next step.

use rustc_hash::FxHashSet;

use super::{Constraint, Kind, Projection, WaitingCall};
use crate::machine::{Field, Handle, Heap, Machine, Ref, ResidualGoal, Slot, Watcher, Word, record};
use crate::search::ir::Condition;
use crate::search::{Frame, Passed, Search, Step};
use crate::term::{Error, ErrorKind, Site};

record! {
    /// The watcher. Its copies, in the store and on each variable, share one slot.
    pub(super) struct DelayedGoal {
        /// `None` once the goal has been woken, so that the store keeps nothing of it alive.
        goal: Slot<Option<Ref<Goal>>>,
        /// Of a goal that waits for ground terms, a list of the parts that have not been looked at.
        unseen: Word,
    }

    struct Goal {
        closure: Frame,
        /// A tuple of the terms that must become ground, or of the arguments of the call.
        terms: Word,
        /// Without a condition, the site has the names of the terms.
        site: Handle<Site>,
        /// `None` for a goal that waits for ground terms.
        condition: Option<Handle<Condition>>,
    }
}

/// Runs `closure` once all of `terms` are ground. The site has their names.
pub fn when_ground(search: &mut Search, site: &'static Site, closure: Frame, terms: &[Word]) -> Step {
    let machine: &mut Machine = &mut search.machine;
    if terms.iter().all(|&term| machine.walk(term).is_ground()) {
        return search.enter_closure(closure, None);
    }
    let parts: Word = machine.list(terms, Word::NIL);
    let Some((var, unseen)) = first_unbound(machine, parts) else {
        return if machine.has_fault() { Step::Fail } else { search.enter_closure(closure, None) };
    };
    let delayed: DelayedGoal = DelayedGoal::new(machine, closure, terms, site, None);
    machine.add_to_store(delayed);
    machine.watch(var, DelayedGoal { unseen, ..delayed });
    Step::Succeed
}

/// Runs `closure`, the body of a relation, once its `args` meet its condition.
pub fn call_when(search: &mut Search, condition: &'static Condition, closure: Frame, args: &[Word]) -> Step {
    let machine: &mut Machine = &mut search.machine;
    if (condition.holds)(machine, args) {
        return search.enter_closure(closure, None);
    }
    let handle: Handle<Condition> = Handle::of_static(machine, condition);
    let delayed: DelayedGoal = DelayedGoal::new(machine, closure, args, &condition.relation.site, Some(handle));
    machine.add_residual_goal(delayed);
    for &at in condition.awaited {
        let arg: Word = machine.walk(args[at]);
        if arg.is_var() {
            machine.watch(arg, delayed);
        }
    }
    Step::Succeed
}

/// The first unbound variable in `term`, and a list of what is left to look at. Also `None` after raising a limit.
pub(crate) fn first_unbound(machine: &mut Machine, term: Word) -> Option<(Word, Word)> {
    let mut found = None;
    machine.traverse([term], |machine, walk, [part]| {
        if part.is_var() {
            // The walk lists its last part first. That is the rest of the list `term`, so it serves as the tail.
            let mut pending = walk.pending().iter();
            let last = pending.next().map_or(Word::NIL, |&[last]| last);
            found = Some((part, pending.fold(last, |rest, &[part]| machine.pair(part, rest))));
        } else if !part.is_ground() {
            walk.enter(machine, [part], |_, [field]| !field.is_ground());
        }
        found.is_none()
    });
    found
}

impl DelayedGoal {
    fn new(
        machine: &mut Machine,
        closure: Frame,
        terms: &[Word],
        site: &'static Site,
        condition: Option<Handle<Condition>>,
    ) -> Self {
        let goal: Goal =
            Goal { closure, terms: machine.tuple_of(terms), site: Handle::of_static(machine, site), condition };
        let goal: Ref<Goal> = machine.add(goal);
        Self { goal: machine.slot(Some(goal)), unseen: Word::NIL }
    }

    /// The goal, if it still waits.
    fn goal(self, heap: &Heap) -> Option<Goal> {
        self.goal.get(heap).map(|goal| heap.read(goal))
    }
}

impl Watcher for DelayedGoal {
    fn wake(self, machine: &mut Machine, value: Word) -> bool {
        let Some(Goal { closure, terms, condition, .. }) = self.goal(machine) else { return true };
        // The variable to watch next, and what is unseen after it. `None` if the goal can run.
        let next: Option<(Word, Word)> = match condition {
            None => {
                let parts: Word = machine.pair(value, self.unseen);
                first_unbound(machine, parts)
            }
            Some(_) if value.is_var() => Some((value, Word::NIL)),
            Some(condition) if (condition.as_static(machine).holds)(machine, machine.all_fields(terms)) => None,
            Some(_) => return true,
        };
        if let Some((var, unseen)) = next {
            machine.watch(var, Self { unseen, ..self });
        } else {
            machine.set(self.goal, None);
            machine.make_ready(closure);
        }
        !machine.has_fault()
    }

    fn is_open(self, heap: &Heap) -> bool {
        self.goal.get(heap).is_some()
    }

    fn residual_goal(self, heap: &Heap) -> Option<ResidualGoal> {
        let Goal { terms, site, .. } = self.goal(heap).filter(|goal| goal.condition.is_some())?;
        Some(ResidualGoal {
            birth: self.goal.word(),
            site: site.as_static(heap),
            terms,
            need: None,
            is_undefined: false,
        })
    }
}

impl Kind for DelayedGoal {
    fn terms(self, machine: &mut Machine, _: &mut FxHashSet<Word>) -> Vec<Word> {
        self.goal(machine).map(|goal| goal.terms).into_iter().collect()
    }

    fn birth(self, heap: &Heap) -> Option<Word> {
        self.is_open(heap).then(|| self.goal.word())
    }

    fn show(self, machine: &mut Machine, projection: &mut Projection) -> Option<()> {
        let Goal { terms, site, condition, .. } = self.goal(machine).expect("the goal still waits");
        let Some(&Condition { relation, .. }) = condition.map(|condition| condition.as_static(machine)) else {
            let message: &str = "`copy_termo` cannot copy a goal that waits for a variable of its term; bind the \
                                 variable first, or make the goal a `#[waits]` relation";
            return machine.or_raise(Err(Error::new(ErrorKind::Unbound, message).at(site.as_static(machine))));
        };
        let args: Vec<Word> = machine.all_fields(terms).to_vec();
        projection.keep(machine, &args, |args| Constraint::Waiting(WaitingCall::new(relation, args)))
    }

    fn unfinished(self, machine: &mut Machine) -> Option<Error> {
        let Goal { site, terms, .. } = self.goal(machine).filter(|goal| goal.condition.is_none())?;
        let site: &Site = site.as_static(machine);
        let unbound =
            site.variables.iter().enumerate().find(|&(at, _)| !machine.is_ground_now(machine.field(terms, at)));
        let name: &str = unbound.map_or("a variable", |(_, name)| name);
        let awaited: String = match unbound.and_then(|(at, _)| Passed::open_term(machine, machine.field(terms, at))) {
            Some(held) => format!("`{held}`, which the closure `{name}` holds,"),
            None => format!("`{name}`"),
        };
        let message: String = format!("a goal waits for {awaited} to become ground, and nothing is left to bind it");
        Some(Error::new(ErrorKind::Unbound, message).at(site))
    }
}
