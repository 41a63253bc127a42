//! The interpreter: runs bodies from their IR instead of their compiled steps, and tells an [`Observer`] of each goal.
//!
//! | File | Job |
//! |---|---|
//! | `observer` | What the interpreter tells, and asks, of each goal. |
//! | `terms` | Environments; building and matching patterns. |
//! | `goals` | What each kind of goal does. |
//! | `selection` | Leaving the order of a conjunction to a [`Selection`] rule. |
//!
//! Without a selection rule, the interpreter forks, suspends and lets woken goals run exactly where compiled code does,
//! so it gives the same answers in the same order. This file has the ways into a body: after [`install`], the search
//! calls [`enter`] in place of each body's compiled code. Some steps refund the clock, so that the interpreter's own
//! work does not count toward the limit on steps.

mod goals;
mod observer;
mod selection;
mod terms;

pub(crate) use goals::holds;
pub(crate) use observer::{Observer, Unobserved};
pub(crate) use selection::{BodyGoal, Evaluate, Runnable, Selection, enter_unobserved, select};
pub(crate) use terms::Env;

use crate::machine::{Extension, Field, Handle, Root, Slot, Word};
use crate::search::{Body, Members, Role, Search, Step};

/// How a run is interpreted.
#[derive(Clone, Copy)]
struct Interpretation {
    evaluator: &'static dyn Evaluate,
    selection: Option<&'static Selection>,
    /// The packed observer for the next body that the branch enters. It waits here since a call may go through a Rust
    /// function, which cannot carry one.
    next_observer: Slot<Word>,
}

impl Extension for Interpretation {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        Root::visit(&mut self.next_observer, visitor);
    }

    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(Box::new(*self))
    }
}

impl Interpretation {
    fn of(search: &Search) -> Self {
        *search.machine.extensions.peek().expect("the interpreter is installed")
    }
}

/// Makes `search` interpret every body that it enters from now on.
pub(crate) fn install<O: Observer>(search: &mut Search, observer: O) {
    let packed: Word = observer.pack(search);
    let next_observer: Slot<Word> = search.machine.slot(packed);
    let evaluator: &dyn Evaluate = &selection::Evaluator::<O>::NEW;
    search.machine.extensions.put(Box::new(Interpretation { evaluator, selection: None, next_observer }));
    search.interpreter = Some(enter::<O>);
}

fn set_next_observer<O: Observer>(search: &mut Search, observer: O) {
    if O::IS_PRESENT {
        let packed: Word = observer.pack(search);
        search.machine.set(Interpretation::of(search).next_observer, packed);
    }
}

/// Takes over a body that the search was about to enter: a callee, or a goal that Rust code gave.
fn enter<O: Observer>(search: &mut Search, body: &'static Body) -> Step {
    let Interpretation { selection, next_observer, .. } = Interpretation::of(search);
    let args: Vec<Word> = search.machine.all_fields(search.all_args()).to_vec();
    let (args, observer) = (search.machine.tuple_of(&args), next_observer.get(&search.machine));
    match selection {
        Some(selection) => (selection.add)(search, &[BodyGoal::new(Runnable::Body(body), args, observer)]),
        None => observe_body::<O>(search, body, args, observer),
    }
}

/// Goes on with [`Observer::body`], as a step of its own.
fn observe_body<O: Observer>(search: &mut Search, body: &'static Body, args: Word, observer: Word) -> Step {
    let start = |search: &mut Search| {
        let [body, args, observer] = search.args();
        let body: &Body = search.machine.static_object(body);
        O::unpack(search, observer).body(search, body, args)
    };
    let body: Handle<Body> = Handle::of_static(&mut search.machine, body);
    search.jump(start, [body.word(), args, observer])
}

/// Interprets `body`, or runs its compiled steps if it has no IR.
pub(crate) fn run_body<O: Observer>(search: &mut Search, observer: O, body: &'static Body, args: Word) -> Step {
    match (body.ir, Interpretation::of(search).selection) {
        (Some(ir), None) => {
            let env: Env = Env::of_call(search, ir, args);
            goals::run(search, observer, &ir.node, env)
        }
        (Some(_), Some(selection)) => {
            let observer: Word = observer.pack(search);
            (selection.unfold)(search, observer)
        }
        (None, _) if body.role == Role::All => run_members(search, observer, search.machine.field(args, 0), 0),
        (None, _) => run_compiled(search, observer, body, args),
    }
}

/// Runs the compiled steps of `body`. The observer sees the goals that Rust code gives to them.
pub(crate) fn run_compiled<O: Observer>(search: &mut Search, observer: O, body: &'static Body, args: Word) -> Step {
    // Compiled steps would keep the written order.
    if body.ir.is_some() && Interpretation::of(search).selection.is_some() {
        return run_body(search, observer, body, args);
    }
    set_next_observer(search, observer);
    search.load_args(args);
    search.machine.clock.refund();
    Step::Jump(body.code)
}

/// Runs the members of a [`Goal::all`](crate::Goal::all), from the one at `at` on.
fn run_members<O: Observer>(search: &mut Search, observer: O, list: Word, at: usize) -> Step {
    let goals = search.machine.shared_object::<Members>(list);
    if at + 1 < goals.len() {
        let rest = |search: &mut Search| {
            let (list, (at, observer)) = search.state();
            let observer: O = O::unpack(search, observer);
            run_members(search, observer, list, at)
        };
        let packed: Word = observer.pack(search);
        search.push_with(rest, (list, (at + 1, packed)));
    }
    let member: Option<O> = if at < goals.len() { observer.member(search, at, goals.len()) } else { None };
    let Some(observer) = member else { return Step::Succeed };
    set_next_observer(search, observer);
    goals.enter(search, at).unwrap_or(Step::Succeed)
}
