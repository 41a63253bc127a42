//! Calls of relations that are marked `#[waits]`.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::kind::Part;
use super::{Constraint, Kind, Projection};
use crate::machine::{Field, Handle, Heap, Machine, Proviso, Ref, Slot, Watcher, Word, record};
use crate::search::outline::Condition;
use crate::search::{Body, Frame, Search, Step};
use crate::term::{Namer, Term};

record! {
    /// It is on the roster, and hangs once on each unbound argument that its condition names.
    pub(super) struct Postponed {
        /// `None` once it has been let go, so that the roster keeps nothing of it alive.
        call: Slot<Option<Ref<Call>>>,
    }

    struct Call {
        condition: Handle<Condition>,
        closure: Frame,
        /// A tuple.
        args: Word,
    }
}

/// Runs `closure`, the body of a relation, once its `args` meet its condition.
pub fn call_when(search: &mut Search, condition: &'static Condition, closure: Frame, args: &[Word]) -> Step {
    let machine: &mut Machine = &mut search.machine;
    if (condition.holds)(machine, args) {
        return search.enter_closure(closure, None);
    }
    let call: Call = Call { condition: Handle::of_static(machine, condition), closure, args: machine.tuple_of(args) };
    let call: Ref<Call> = machine.add(call);
    let postponed: Postponed = Postponed { call: machine.slot(Some(call)) };
    machine.enrol_proviso(postponed);
    for &at in condition.awaited {
        let arg: Word = machine.walk(args[at]);
        if arg.is_var() {
            machine.watch(arg, postponed);
        }
    }
    Step::Succeed
}

impl Postponed {
    fn call(self, heap: &Heap) -> Option<(&'static Condition, Call)> {
        let call: Call = heap.read(self.call.get(heap)?);
        Some((call.condition.as_static(heap), call))
    }
}

impl Watcher for Postponed {
    fn wake(self, machine: &mut Machine, value: Word) -> bool {
        let Some((condition, call)) = self.call(machine) else { return true };
        if value.is_var() {
            machine.watch(value, self);
        } else if (condition.holds)(machine, machine.all_fields(call.args)) {
            machine.set(self.call, None);
            machine.make_ready(call.closure);
        }
        true
    }

    fn is_open(self, heap: &Heap) -> bool {
        self.call.get(heap).is_some()
    }

    fn proviso(self, heap: &Heap) -> Option<Proviso> {
        let (condition, call) = self.call(heap)?;
        Some(Proviso { birth: self.call.word(), site: &condition.relation.site, terms: call.args, need: None })
    }
}

impl Kind for Postponed {
    fn show(self, machine: &mut Machine, projection: &mut Projection) -> Option<()> {
        let (Condition { relation, .. }, call) = self.call(machine).expect("the call still waits");
        let args: Vec<Word> = machine.all_fields(call.args).to_vec();
        let call = |args: Vec<Term>| WaitingCall { relation: Relation::Compiled(relation), args: args.into() };
        projection.keep(machine, &args, |args| Constraint::Waiting(call(args)))
    }

    /// Calling it anew gives it a closure that suits the search at hand.
    fn post(constraint: &Constraint, machine: &mut Machine, args: &[Word]) -> bool {
        machine.summon(call_of(constraint).body().expect("a stored answer is never posted"), args);
        true
    }

    fn print(constraint: &Constraint, out: &mut dyn fmt::Write, namer: &mut Namer) -> fmt::Result {
        let call: &WaitingCall = call_of(constraint);
        namer.write_call(out, call.relation(), call.arguments())
    }

    fn origin(constraint: &Constraint) -> usize {
        call_of(constraint).body().map_or(0, |body| std::ptr::from_ref(body).addr())
    }
}

fn call_of(constraint: &Constraint) -> &WaitingCall {
    let Constraint::Waiting(call) = constraint else { unreachable!("the constraint is a call") };
    call
}

/// A call of a `#[waits]` relation that is left in an answer. Calls compare by their names and arguments.
#[derive(Clone)]
pub struct WaitingCall {
    relation: Relation,
    args: Arc<[Term]>,
}

#[derive(Clone)]
enum Relation {
    Compiled(&'static Body),
    /// A name from a stored answer, which this program need not know.
    #[cfg(feature = "serde")]
    Stored(Arc<str>),
}

impl WaitingCall {
    #[cfg(feature = "serde")]
    pub(crate) fn stored(name: &str, args: Vec<Term>) -> Self {
        Self { relation: Relation::Stored(name.into()), args: args.into() }
    }

    /// The name of the relation.
    pub fn relation(&self) -> &str {
        match &self.relation {
            Relation::Compiled(body) => body.site.relation,
            #[cfg(feature = "serde")]
            Relation::Stored(name) => name,
        }
    }

    /// Its arguments.
    pub fn arguments(&self) -> &[Term] {
        &self.args
    }

    fn body(&self) -> Option<&'static Body> {
        match self.relation {
            Relation::Compiled(body) => Some(body),
            #[cfg(feature = "serde")]
            Relation::Stored(_) => None,
        }
    }
}

impl Part for WaitingCall {
    fn terms(&self) -> &[Term] {
        &self.args
    }
}

impl PartialEq for WaitingCall {
    fn eq(&self, other: &Self) -> bool {
        (self.relation(), self.arguments()) == (other.relation(), other.arguments())
    }
}

impl Eq for WaitingCall {}

impl Hash for WaitingCall {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.relation(), self.arguments()).hash(state);
    }
}

impl fmt::Debug for WaitingCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Namer::default().write_call(f, self.relation(), self.arguments())
    }
}
