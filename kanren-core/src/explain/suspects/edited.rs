//! Running a query with one edit.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::{Change, Edit};
use super::spot::{Goal, Kind, fields};
use crate::constraints::differ;
use crate::facts::Fact;
use crate::fd::compiled::{Relation, linear};
use crate::interpret::{Env, Observer, holds, install, run_body, run_compiled};
use crate::machine::{Extension, Field, Hole, Ref, Word, record};
use crate::query::{Request, Run};
use crate::search::outline::{Local, Pattern, Plan, Source, Target};
use crate::search::{Body, Role, Search, Step};
use crate::term::Term;

/// About how many compiled steps take as long as one interpreted goal.
const GOAL_COST: u64 = 10;
/// How many times further than usual the branches of a hasty run go ahead.
const HASTE: u64 = 8;

/// The edit of a run.
struct Applied {
    edit: Edit,
    terms: Term,
    /// By the addresses of bodies, whether they may lead to the edit. The others run compiled.
    leads: FxHashMap<usize, bool>,
    /// How many goals have been interpreted.
    goals: u64,
}

impl Extension for Applied {}

impl Applied {
    fn of(search: &mut Search) -> &mut Self {
        search.machine.extensions.get().expect("the run has its edit")
    }

    fn goal(&self) -> &Goal {
        self.edit.spot.goal.as_ref().expect("a fact is edited in the database")
    }
}

pub(super) fn start(request: &Request, edit: &Edit, steps: u64) -> Run {
    let terms: Term = edit.terms();
    if let Kind::Fact(fact) = &edit.spot.kind {
        let mut request: Request = request.clone();
        let db = Arc::make_mut(request.db.get_or_insert_default());
        db.remove(fact);
        db.extend(
            Fact::new(fact.relation, fields(&terms).into()).ok().filter(|_| !matches!(edit.change, Change::Omit)),
        );
        return hasty_run(&request, steps, |_| {});
    }
    hasty_run(request, steps, |search| {
        let applied: Applied = Applied { edit: edit.clone(), terms, leads: FxHashMap::default(), goals: 0 };
        search.machine.extensions.put(Box::new(applied));
        install(search, Edited::OUTSIDE);
    })
}

/// A run of at most `steps`, for which speed matters more than the steps to its first answer. `prepare` is as for
/// [`Run::start_with`].
fn hasty_run(request: &Request, steps: u64, prepare: impl FnOnce(&mut Search)) -> Run {
    let (mut request, steps) = (request.clone(), steps.min(request.limits.max_steps));
    // The limit decides how far branches run ahead.
    request.limits.max_steps = steps.saturating_mul(HASTE);
    Run::start_with(&request, true, |search| {
        search.machine.clock.limits.max_steps = steps;
        prepare(search);
    })
}

/// The time that a run has taken, in compiled steps.
pub(super) fn cost(run: &Run) -> u64 {
    let machine = &run.search.machine;
    machine.clock.now() + GOAL_COST * machine.extensions.peek::<Applied>().map_or(0, |applied| applied.goals)
}

record! {
    struct Edited {
        /// Whether the innermost source is the one that is edited.
        is_here: bool,
        /// In the body that is edited, the variable that the edit brings in, which a closure may not have captured.
        newcomer: Option<Local>,
        /// Whether that is in scope at the innermost source.
        sees_newcomer: bool,
    }
}

impl Edited {
    const OUTSIDE: Self = Self { is_here: false, newcomer: None, sees_newcomer: false };

    /// The terms that `plan` has now, if it is the one that is edited. `has_wildcards` says what `_` means there.
    fn terms(self, search: &mut Search, plan: &Plan, env: Env, has_wildcards: bool) -> Option<Vec<Word>> {
        let applied: &Applied = self.is_here.then(|| &*Applied::of(search))?;
        std::ptr::eq(applied.goal().plan, plan).then_some(())?;
        let (terms, variables) = (applied.terms.clone(), applied.goal().variables.clone());
        let shift = if let Change::Shift(local, by) = applied.edit.change { Some((local, by)) } else { None };
        let is_comparison: bool = matches!(applied.edit.spot.kind, Kind::Comparison { .. });
        let mut word = |term: &Term| {
            let word = search.machine.import_with(term, &mut |machine, hole| match hole {
                Hole::Var(var) if variables.locals.contains_key(var) => {
                    let (local, value) = (variables.locals[var], env.get(machine, variables.locals[var]));
                    let Some((_, by)) = shift.filter(|&(shifted, _)| shifted == local) else { return Some(value) };
                    static SITE: crate::term::Site = crate::term::Site::builtin("fd!");
                    let sum: Word = machine.var();
                    // What is no integer is left as it is, so that the edit changes nothing.
                    let is_integer: bool = value.is_var() || machine.as_int(value).is_some();
                    Some(if is_integer && linear(machine, &SITE, [value, sum], Relation::Equals, &[1, -1], by.into()) {
                        sum
                    } else {
                        value
                    })
                }
                Hole::Wildcard if !is_comparison => Some(Word::WILDCARD),
                _ => Some(if has_wildcards { Word::WILDCARD } else { machine.var() }),
            });
            // A limit has been raised, which ends the run.
            word.unwrap_or(Word::NIL)
        };
        Some(fields(&terms).iter().map(&mut word).collect())
    }
}

impl Observer for Edited {
    fn pack(self, search: &mut Search) -> Word {
        search.machine.add(self).word()
    }

    fn unpack(search: &mut Search, packed: Word) -> Self {
        search.machine.read(Ref::from_word(packed))
    }

    fn written(self, search: &mut Search, source: &'static Source, _: Env) -> Option<Self> {
        let applied: &mut Applied = Applied::of(search);
        applied.goals += 1;
        let is_here: bool = std::ptr::eq(applied.goal().source, source);
        let sees_newcomer: bool = self.newcomer.is_some_and(|local| source.has_in_scope(local));
        let is_omitted: bool = is_here && matches!(applied.edit.change, Change::Omit);
        (!is_omitted || matches!(applied.edit.spot.kind, Kind::Head(_))).then_some(Self {
            is_here,
            sees_newcomer,
            ..self
        })
    }

    fn check(self, search: &mut Search, plan: &'static Plan, env: Env) -> bool {
        if !self.is_here {
            return holds(search, plan, env);
        }
        let edit: &Edit = &Applied::of(search).edit;
        let is_flipped: bool = matches!(edit.change, Change::Flip);
        if let Kind::Head(subjects) = edit.spot.kind {
            // The first unification of the head stands for them all.
            let patterns =
                (!matches!(edit.change, Change::Omit)).then(|| self.terms(search, plan, env, false)).flatten();
            return subjects
                .iter()
                .zip(patterns.unwrap_or_default())
                .all(|(&subject, pattern)| search.machine.unify(env.get(&search.machine, subject), pattern));
        }
        let differs: bool = matches!((plan, is_flipped), (Plan::Differ(..), false) | (Plan::Unify(..), true));
        match (plan, self.terms(search, plan, env, differs)) {
            (_, None) => holds(search, plan, env),
            (Plan::Test(test, _, opposite), Some(terms)) => {
                opposite.filter(|_| is_flipped).unwrap_or(*test)(search, &terms)
            }
            (_, Some(sides)) if differs => differ(&mut search.machine, [sides[0], sides[1]]),
            (_, Some(sides)) => search.machine.unify(sides[0], sides[1]),
        }
    }

    fn arguments(self, search: &mut Search, plan: &'static Plan, patterns: &[Pattern], env: Env) -> Vec<Word> {
        self.terms(search, plan, env, false).unwrap_or_else(|| env.build_all(search, patterns))
    }

    fn also_shared(self) -> Option<Local> {
        self.newcomer.filter(|_| self.sees_newcomer)
    }

    fn body(self, search: &mut Search, body: &'static Body, args: Word) -> Step {
        let applied: &mut Applied = Applied::of(search);
        let target: &Body = applied.goal().body;
        if *applied.leads.entry(std::ptr::from_ref(body).addr()).or_insert_with(|| may_lead(body, target)) {
            let newcomer: Option<Local> = match &applied.edit.change {
                Change::Replace(new) if std::ptr::eq(body, target) => applied.goal().variables.local(new),
                _ => None,
            };
            run_body(search, Self { newcomer, ..Self::OUTSIDE }, body, args)
        } else {
            run_compiled(search, Self::OUTSIDE, body, args)
        }
    }
}

/// Whether the compiled code of `body` might jump into `target`. Goals from Rust code come back to the observer anyway.
fn may_lead(body: &'static Body, target: &Body) -> bool {
    let (mut seen, mut bodies, mut plans) = (FxHashSet::default(), vec![body], Vec::<&Plan>::new());
    while let Some(body) = bodies.pop() {
        if std::ptr::eq(body, target) || body.role == Role::All {
            return true;
        }
        if !body.is_opaque() && seen.insert(std::ptr::from_ref(body)) {
            plans.extend(body.outline.map(|outline| &outline.plan));
        }
        while let Some(plan) = plans.pop() {
            match plan {
                Plan::Call(Target::Body(_), _) => {}
                Plan::Call(Target::Link(link), _) if link.body().is_some() => bodies.extend(link.body()),
                Plan::Call(..) => return true,
                _ => plans.extend(plan.parts()),
            }
        }
    }
    false
}
