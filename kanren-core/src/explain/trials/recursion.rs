//! Finding the recursive call that does not shrink.
//!
//! Each call is compared with the calls of its relation that it is inside. `ancestor(_, :cal)` inside `ancestor(_,
//! :cal)` *repeats*. `nat([_])` inside `nat([])` has no smaller argument, and so adds one to a *streak*. When a query
//! may not end, `inquiry` has it run once more under the observer [`CallMeasurer`], which collects [`Stall`]s in the
//! machine.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::runner::Runner;
use crate::explain::report::{
    GOAL_WIDTH, GoalPrinter, Instance, Location, Notation, Privacy, Suspect, grouped, is_ellipsis, parts,
};
use crate::explain::watch::{Viewer, is_tabled, terms_among};
use crate::interpret::{Env, Observer, install, run_body};
use crate::machine::{Extension, Handle, Heap, Ref, Word, record};
use crate::query::{Request, Strategy, Wanted};
use crate::search::ir::{Form, Source};
use crate::search::{Body, Search, Step};
use crate::term::{Repr, Shape, Term};

/// The steps of the trial.
const STEPS: u64 = 50_000;
/// A call is compared with those of its relation among this many around it.
const MAX_ANCESTORS: usize = 32;
/// A streak this long is taken to be endless, in a query that was too long.
const LONG_STREAK: u64 = 8;

record! {
    /// A call, as it was when it started.
    struct MeasuredCall {
        body: Handle<Body>,
        /// A tuple with the size of each argument.
        sizes: Word,
        /// The same for calls that are the same up to the names of their variables.
        hash: Option<u64>,
        streak: u64,
        outer: Option<Ref<MeasuredCall>>,
    }

    /// The observer. `call` is the innermost call around the goal at hand.
    struct CallMeasurer {
        /// The innermost call that the user wrote.
        source: Option<Handle<Source>>,
        in_library: bool,
        call: Option<Ref<MeasuredCall>>,
    }
}

/// A goal whose calls did not shrink, with how many of them were repeats, and their longest streak.
pub(crate) struct Stall {
    goal: Instance,
    body: &'static Body,
    repeats: u64,
    streak: u64,
}

impl Extension for Vec<Stall> {}

/// The goal that most likely keeps the search for the `wanted` answer from ending.
pub(crate) fn find(runner: &mut Runner, wanted: Option<&Wanted>) -> Option<Stall> {
    let mut run = runner.start(runner.focused(wanted), STEPS, |search| {
        search.machine.extensions.put(Box::<Vec<Stall>>::default());
        install(search, CallMeasurer { source: None, in_library: false, call: None });
    });
    runner.sample(&mut run, usize::MAX);
    let stalls: Box<Vec<Stall>> = run.search.machine.extensions.take()?;
    let endless = stalls.into_iter().filter(|stall| stall.repeats > 0 || stall.streak >= LONG_STREAK);
    endless.max_by_key(|stall| (stall.repeats, stall.streak))
}

impl Stall {
    pub(crate) fn suspect(self, request: &Request, privacy: &mut Privacy) -> Suspect {
        let Self { mut goal, body, repeats, streak } = self;
        privacy.hide_goal(&mut goal);
        let call: String = GoalPrinter::default().goal(&goal, GOAL_WIDTH / 2);
        let reason: String = match repeats {
            _ if body.is_opaque() => format!("it recurses without shrinking, as in {call}: too little is known yet"),
            0 => {
                format!(
                    "this call does not shrink: {} calls deep, no argument of {call} has got smaller",
                    grouped(streak)
                )
            }
            _ => format!("this call does not shrink: it repeats {call}, which it is inside"),
        };
        let tabled: Option<String> = (repeats > 0 && body.is_relation() && !body.is_opaque())
            .then(|| format!("`#[tabled]` on `{}`, ", body.site.relation));
        let order = (!matches!(request.strategy, Strategy::AnyOrder(_))).then_some("`.any_order()` on the query, ");
        let others: String = tabled.unwrap_or_default() + order.unwrap_or_default();
        let or: &str = if others.is_empty() { "" } else { "or " };
        Suspect::new(goal.location, vec![reason, format!("try {others}{or}a goal before it that bounds it")])
    }
}

/// The magnitude of an integer, capped to fit in a word, or else how many parts are no variables. It is -1, for
/// unknown, if the copy has been cut short.
fn size(term: &Term) -> i64 {
    let weight = |part: &Term| match &part.repr {
        Repr::Var(_) => 0,
        Repr::Node(node) if matches!(node.shape, Shape::List) => node.fields.len() as i64 - 1,
        _ => 1,
    };
    match term.repr {
        Repr::Int(value) => value.saturating_abs().min(1 << 58),
        _ if parts(term).any(is_ellipsis) => -1,
        _ => parts(term).map(weight).sum(),
    }
}

impl CallMeasurer {
    /// Measures a call of `body`, compares it with those around it, and notes a stall if it does not shrink.
    fn enter(self, search: &mut Search, body: &'static Body, args: Word) -> Ref<MeasuredCall> {
        let (heap, mut viewer): (&Heap, _) = (&search.machine, Viewer::default());
        let values: Vec<Term> = terms_among(heap, args).into_iter().map(|arg| viewer.view(heap, arg)).collect();
        let sizes: Vec<i64> = values.iter().map(size).collect();
        // The constraints of a variable may be what shrinks.
        let is_plain: bool =
            sizes.iter().all(|&size| size >= 0) && viewer.variables.keys().all(|&var| heap.chain_of(var).is_empty());
        // A number in a record must fit in 60 bits.
        let hash: Option<u64> = is_plain.then(|| FxBuildHasher.hash_one(Term::tuple(values.clone())) >> 8);

        let around = heap.follow(self.call, |call| call.outer).take(MAX_ANCESTORS);
        let own: Vec<MeasuredCall> = around.filter(|call| std::ptr::eq(call.body.as_static(heap), body)).collect();
        let repeats: bool = hash.is_some() && own.iter().any(|call| call.hash == hash);
        let streak: u64 = own.first().map_or(0, |parent| {
            let before = heap.all_fields(parent.sizes).iter().map(|size| size.as_small());
            let shrinks: bool = sizes.iter().zip(before.clone()).any(|(now, before)| (0..before).contains(now));
            // Under a call with an argument of unknown size, the streak neither ends nor grows.
            if shrinks { 0 } else { parent.streak + u64::from(before.min().is_none_or(|least| least >= 0)) }
        });
        if let Some(source) = self.source.filter(|_| repeats || streak > 0).map(|source| source.as_static(heap)) {
            let name: &str = match source.form {
                Form::Call(name) if !body.is_relation() => name,
                _ => body.site.relation,
            };
            let goal: Instance = Instance { location: Location::from(source), notation: Notation::Call(name), values };
            note(
                search.machine.extensions.get().expect("the run has its stalls"),
                Stall { goal, body, repeats: repeats.into(), streak },
            );
        }
        let sizes: Word = search.machine.tuple_of(&sizes.into_iter().map(Word::small).collect::<Vec<_>>());
        let body: Handle<Body> = Handle::of_static(&mut search.machine, body);
        search.machine.add(MeasuredCall { body, sizes, hash, streak, outer: self.call })
    }
}

/// Keeps one stall for each goal: its first repeat, or else the end of its longest streak.
fn note(stalls: &mut Vec<Stall>, new: Stall) {
    let Some(known) = stalls.iter_mut().find(|known| known.goal.location == new.goal.location) else {
        return stalls.push(new);
    };
    let totals: (u64, u64) = (known.repeats + new.repeats, known.streak.max(new.streak));
    if known.repeats == 0 && (new.repeats > 0 || new.streak > known.streak) {
        *known = new;
    }
    (known.repeats, known.streak) = totals;
}

impl Observer for CallMeasurer {
    fn written(self, search: &mut Search, source: &'static Source, _: Env) -> Option<Self> {
        let is_call: bool = !self.in_library && matches!(source.form, Form::Call(_) | Form::Rust);
        Some(if is_call { Self { source: Some(Handle::of_static(&mut search.machine, source)), ..self } } else { self })
    }

    fn body(self, search: &mut Search, body: &'static Body, args: Word) -> Step {
        let call: Option<Ref<MeasuredCall>> = match body.ir {
            // A table ends any repeat that goes through it.
            _ if is_tabled(body) => None,
            Some(_) => Some(self.enter(search, body, args)),
            None => self.call,
        };
        run_body(search, Self { in_library: body.is_opaque(), call, ..self }, body, args)
    }
}
