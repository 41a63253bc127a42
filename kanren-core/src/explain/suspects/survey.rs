//! The run that finds which spots take part.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::aim::Aim;
use super::spot::{Spot, spots_of};
use crate::explain::call::terms_among;
use crate::explain::view::{Viewer, is_small};
use crate::facts::Fact;
use crate::interpret::{Env, Observer, install, run_body, run_compiled};
use crate::machine::{Extension, Word};
use crate::query::{Request, Run};
use crate::search::outline::Source;
use crate::search::{Body, Search, Step};
use crate::term::Term;

/// The steps of the run. A goal that is not reached in those is not edited.
const STEPS: u64 = 30_000;
/// The most answers that it waits for.
const ANSWERS: usize = 64;
/// No more bodies are read once there are this many spots.
const MAX_SPOTS: usize = 1000;
/// All the facts of a relation with no more than this are spots.
const FEW_FACTS: usize = 200;

#[derive(Default)]
pub(super) struct Survey {
    pub(super) spots: Vec<Arc<Spot>>,
    /// The terms that the program was given from Rust, and the answer that is asked about.
    pub(super) data: Vec<Term>,
    /// The addresses of the sources and the bodies that were reached.
    reached: FxHashSet<usize>,
    bodies: FxHashSet<usize>,
    fact_relations: Vec<&'static Body>,
}

impl Extension for Survey {}

impl Survey {
    pub(super) fn has_reached(&self, spot: &Spot) -> bool {
        spot.goal.as_ref().is_none_or(|goal| self.reached.contains(&std::ptr::from_ref(goal.source).addr()))
    }
}

/// Of a large relation, the spots are the `facts` given and the first that hold one of the `values`.
pub(super) fn take(request: &Request, aim: &Aim, mut facts: Vec<Fact>, values: &[&Term]) -> Survey {
    let mut request: Request = aim.focused(request);
    request.limits.max_steps = request.limits.max_steps.min(STEPS);
    let mut run: Run = Run::start_with(&request, false, |search| {
        search.machine.extensions.put(Box::<Survey>::default());
        install(search, Surveyor);
    });
    // How it ends is known already.
    (0..ANSWERS).find(|_| !matches!(run.next(), Ok(Some(_))));
    let mut survey: Survey = *run.search.machine.extensions.take().expect("the run has its survey");

    for (db, &relation) in request.db.iter().flat_map(|db| survey.fact_relations.iter().map(move |it| (db, it))) {
        let is_large: bool = db.rows(relation).nth(FEW_FACTS).is_some();
        if is_large && (values.is_empty() || request.limits.check_time().is_err()) {
            continue;
        }
        let rows = db.rows(relation).filter(|terms| !is_large || terms.iter().any(|term| values.contains(&term)));
        facts.extend(rows.take(FEW_FACTS).filter_map(|terms| db.find(relation, terms)));
    }
    let mut seen: FxHashSet<Fact> = FxHashSet::default();
    facts.retain(|fact| fact.terms().iter().all(is_small) && seen.insert(fact.clone()));
    survey.spots.extend(facts.into_iter().take(MAX_SPOTS).map(|fact| Arc::new(Spot::of_fact(fact))));
    survey.data.extend(aim.answer().filter(|answer| is_small(answer)).cloned());
    survey
}

#[derive(Clone, Copy)]
struct Surveyor;

impl Observer for Surveyor {
    const WATCHES: bool = false;

    fn pack(self, _: &mut Search) -> Word {
        Word::NIL
    }

    fn unpack(_: &mut Search, _: Word) -> Self {
        Self
    }

    fn written(self, search: &mut Search, source: &'static Source, _: Env) -> Option<Self> {
        let survey: &mut Survey = search.machine.extensions.get().expect("the run has its survey");
        survey.reached.insert(std::ptr::from_ref(source).addr());
        Some(self)
    }

    fn body(self, search: &mut Search, body: &'static Body, args: Word) -> Step {
        let mut survey: Box<Survey> = search.machine.extensions.take().expect("the run has its survey");
        if survey.spots.len() < MAX_SPOTS && survey.bodies.insert(std::ptr::from_ref(body).addr()) {
            survey.fact_relations.extend(body.is_fact_relation().then_some(body));
            if let Some(outline) = body.outline.filter(|_| !body.is_opaque()) {
                survey.spots.extend(spots_of(search, body, outline, args).into_iter().map(Arc::new));
            }
            if !body.is_relation() && survey.data.len() < MAX_SPOTS {
                // The query's own variables come first, and may be bound to the answer.
                let given = terms_among(&search.machine, args).into_iter().filter(|word| !word.is_var());
                survey.data.extend(given.map(|word| Viewer::default().view(&search.machine, word)));
            }
        }
        search.machine.extensions.put(survey);
        if body.is_opaque() { run_compiled(search, self, body, args) } else { run_body(search, self, body, args) }
    }
}
