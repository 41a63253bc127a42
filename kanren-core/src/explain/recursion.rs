//! Finding the recursive call that does not shrink.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::call::{is_tabled, terms_among};
use super::instance::{Instance, Shape};
use super::print::{Printer, grouped};
use super::suspects::Suspect;
use super::view::Viewer;
use super::wording::GOAL_WIDTH;
use crate::interpret::{Env, Observer, install, run_body};
use crate::machine::{Extension, Field, Handle, Heap, Ref, Word, record};
use crate::query::{Request, Run, Strategy};
use crate::search::outline::{Form, Source};
use crate::search::{Body, Search, Step};

/// The steps of the run.
const STEPS: u64 = 50_000;
/// A call is compared with those of its relation among this many around it.
const MAX_ANCESTORS: usize = 32;
/// The most parts of an argument that are looked at.
const MAX_PARTS: u64 = 100;
/// Recursion that goes this deep without shrinking is taken to be endless, in a query that was too long.
const DEEP: u64 = 8;

record! {
    /// A call, as it was when it started.
    struct Entered {
        body: Handle<Body>,
        /// A tuple with the size of each argument. That of one that is too large to tell is negative.
        sizes: Word,
        /// The same for calls that are the same up to the names of their variables.
        hash: Option<u64>,
        /// How many calls of the relation, one inside another, have led here without shrinking.
        streak: u64,
        outer: Option<Ref<Entered>>,
    }

    struct Descent {
        /// The innermost goal that the user wrote.
        source: Option<Handle<Source>>,
        in_library: bool,
        call: Option<Ref<Entered>>,
    }
}

/// What was seen of one goal's calls.
struct Stall {
    goal: Instance,
    body: &'static Body,
    /// How many were the same as a call that they were inside.
    repeats: u64,
    streak: u64,
}

/// By the addresses of the goals.
#[derive(Default)]
struct Stalls {
    all: Vec<Stall>,
    positions: FxHashMap<usize, usize>,
}

impl Extension for Stalls {}

/// The call that most likely keeps the query from ending.
pub(super) fn endless_call(request: &Request) -> Option<Suspect> {
    let mut request: Request = request.clone();
    request.limits.max_steps = request.limits.max_steps.min(STEPS);
    let mut run: Run = Run::start_with(&request, false, |search| {
        search.machine.extensions.put(Box::<Stalls>::default());
        install(search, Descent { source: None, in_library: false, call: None });
    });
    while let Ok(Some(_)) = run.next() {}
    let stalls: Box<Stalls> = run.search.machine.extensions.take().expect("the run has its stalls");
    let endless = stalls.all.into_iter().filter(|stall| stall.repeats > 0 || stall.streak >= DEEP);
    let Stall { goal, body, repeats, streak } = endless.max_by_key(|stall| (stall.repeats, stall.streak))?;

    let call: String = Printer::default().goal(&goal, GOAL_WIDTH / 2);
    let reason: String = match repeats {
        _ if body.is_opaque() => format!("it recurses without shrinking, as in {call}: too little is known yet"),
        0 => {
            format!("this call does not shrink: {} calls deep, no argument of {call} has got smaller", grouped(streak))
        }
        _ => format!("this call does not shrink: it repeats {call}, which it is inside"),
    };
    let tabled: Option<String> = (repeats > 0 && body.is_relation() && !body.is_opaque())
        .then(|| format!("`#[tabled]` on `{}`, ", body.site.relation));
    let order = (!matches!(request.strategy, Strategy::AnyOrder(_))).then_some("`.any_order()` on the query, ");
    let others: String = tabled.unwrap_or_default() + order.unwrap_or_default();
    let or: &str = if others.is_empty() { "" } else { "or " };
    Some(Suspect::new(goal.place, vec![reason, format!("try {others}{or}a goal before it that bounds it")]))
}

/// The size of each argument, and the hash of the call if all of it could be seen. An integer's size is its magnitude.
fn measure(heap: &Heap, args: &[Word]) -> (Vec<i64>, Option<u64>) {
    let (mut hasher, mut variables, mut is_plain) = (FxHasher::default(), Vec::<Word>::new(), true);
    let size = |&arg: &Word| {
        let (mut pending, mut size) = (vec![arg], 0);
        for _ in 0..MAX_PARTS {
            let Some(part) = pending.pop().map(|part| heap.walk(part)) else {
                return heap.as_int(heap.walk(arg)).map_or(size, |value| value.saturating_abs().min(1 << 58));
            };
            size += i64::from(!part.is_var());
            if part.is_var() {
                // Its constraints may be what shrinks.
                is_plain &= heap.chain_of(part).is_empty();
                variables.extend((!variables.contains(&part)).then_some(part));
                variables.iter().position(|&known| known == part).hash(&mut hasher);
            } else if part.has_subterms() {
                (part.id(), part.arity()).hash(&mut hasher);
                pending.extend(heap.all_fields(part).iter().rev());
            } else {
                heap.export_atom(part).hash(&mut hasher);
            }
        }
        is_plain = false;
        -1
    };
    let sizes: Vec<i64> = args.iter().map(size).collect();
    (sizes, is_plain.then(|| hasher.finish() >> 8))
}

impl Descent {
    fn enter(self, search: &mut Search, body: &'static Body, args: Word) -> Ref<Entered> {
        let heap: &Heap = &search.machine;
        let args: Vec<Word> = terms_among(heap, args);
        let (sizes, hash) = measure(heap, &args);
        let around = heap.follow(self.call, |call| call.outer).take(MAX_ANCESTORS);
        let own: Vec<Entered> = around.filter(|call| std::ptr::eq(call.body.as_static(heap), body)).collect();
        let repeats: bool = hash.is_some() && own.iter().any(|call| call.hash == hash);
        let streak: u64 = own.first().map_or(0, |parent| {
            let pairs =
                || sizes.iter().zip(heap.all_fields(parent.sizes)).map(|(&now, before)| (now, before.as_small()));
            match pairs().any(|(_, before)| before < 0) {
                _ if pairs().any(|(now, before)| (0..before).contains(&now)) => 0,
                true => parent.streak,
                false => parent.streak + 1,
            }
        });
        if let Some(source) = self.source.filter(|_| repeats || streak > 0).map(|source| source.as_static(heap)) {
            let mut stalls: Box<Stalls> = search.machine.extensions.take().expect("the run has its stalls");
            let at: usize = *stalls.positions.entry(std::ptr::from_ref(source).addr()).or_insert(stalls.all.len());
            let name = if let (Form::Call(name), false) = (&source.form, body.is_relation()) {
                name
            } else {
                body.site.relation
            };
            let goal =
                || Instance::new(&search.machine, &mut Viewer::default(), source.into(), Shape::Call(name), &args);
            stalls.all.extend((at == stalls.all.len()).then(|| Stall { goal: goal(), body, repeats: 0, streak: 0 }));
            let stall: &mut Stall = &mut stalls.all[at];
            if stall.repeats == 0 && (repeats || streak > stall.streak) {
                (stall.goal, stall.body) = (goal(), body);
            }
            (stall.repeats, stall.streak) = (stall.repeats + u64::from(repeats), stall.streak.max(streak));
            search.machine.extensions.put(stalls);
        }
        let sizes: Word = search.machine.tuple_of(&sizes.into_iter().map(Word::small).collect::<Vec<_>>());
        let body: Handle<Body> = Handle::of_static(&mut search.machine, body);
        search.machine.add(Entered { body, sizes, hash, streak, outer: self.call })
    }
}

impl Observer for Descent {
    fn pack(self, search: &mut Search) -> Word {
        search.machine.add(self).word()
    }

    fn unpack(search: &mut Search, packed: Word) -> Self {
        search.machine.read(Ref::from_word(packed))
    }

    fn written(self, search: &mut Search, source: &'static Source, _: Env) -> Option<Self> {
        let is_call: bool = !self.in_library && matches!(source.form, Form::Call(_) | Form::Rust);
        Some(if is_call { Self { source: Some(Handle::of_static(&mut search.machine, source)), ..self } } else { self })
    }

    fn body(self, search: &mut Search, body: &'static Body, args: Word) -> Step {
        let call: Option<Ref<Entered>> = match body.outline {
            // A table ends any repeat that goes through it.
            _ if is_tabled(body) => None,
            Some(_) => Some(self.enter(search, body, args)),
            None => self.call,
        };
        run_body(search, Self { in_library: body.is_opaque(), call, ..self }, body, args)
    }
}
