//! Making routines from an outline.

use super::analysis::{Conjunct, Mentions, Parts, alternatives, equations};
use super::clause::{Check, Clause, MASK_BITS, Mask, Rules, Spawn};
use super::layout::Layout;
use super::routine::{Callee, Guard, Routine, RoutineId, Waiter};
use super::template::Template;
use crate::machine::Word;
use crate::search::outline::{Deferred, Local, Outline, Pattern, Plan, Target, Task};
use crate::search::{Body, Role, Search};
use crate::term::Site;

/// The routine for a body that the macros wrote.
pub(super) fn prepare(search: &mut Search, body: &'static Body, outline: &'static Outline) -> RoutineId {
    let mut mentions = Mentions::default();
    mentions.add(outline.inputs.iter().copied());
    mentions.add_plan(&outline.plan);
    let goals = Conjunct { plan: &outline.plan, source: None }.members();
    let mut preparer = Preparer { search, site: &body.site, mentions, spare: outline.locals };
    preparer.rules(outline.inputs, &alternatives(goals), true)
}

struct Preparer<'a> {
    search: &'a mut Search,
    site: &'static Site,
    /// Those of the whole body.
    mentions: Mentions,
    /// No variable of the body has this number, or a higher one.
    spare: Local,
}

impl Preparer<'_> {
    /// `is_body` says that the clauses are those of the body itself, and not of a disjunction in it.
    fn rules(&mut self, parameters: &[Local], alternatives: &[Vec<Conjunct>], is_body: bool) -> RoutineId {
        let (own, others) = alternatives.split_at(alternatives.len().min(MASK_BITS - 1));
        let (mut clauses, mut delegating) = (Vec::new(), 0);
        for goals in own {
            let mut clause = self.clause(parameters, goals);
            if is_body {
                clause.recursions = Parts::of(parameters).recursions(goals).into();
                delegating |= Mask::from(clause.recursions.is_empty() && goals.iter().any(may_call)) << clauses.len();
            }
            clauses.push(clause);
        }
        if !others.is_empty() {
            let rest = Some(self.rules(parameters, others, is_body));
            let args = (0..parameters.len()).map(Template::Known).collect();
            let spawns = [Spawn { routine: rest, callee: None, args, is_recursive: false }].into();
            delegating |= Mask::from(is_body) << clauses.len();
            clauses.push(Clause { spawns, ..self.clause(parameters, &[]) });
        }
        RoutineId::new(Routine::Rules(Rules::new(parameters.len(), clauses, delegating)))
    }

    fn clause(&mut self, parameters: &[Local], goals: &[Conjunct]) -> Clause {
        let (mut layout, search) = (Layout::new(parameters), &mut *self.search);
        let sides = equations(goals, parameters.iter().copied()).into_iter();
        let equations = sides.map(|sides| sides.map(|side| layout.template(search, side))).collect();
        let check = |goal: &Conjunct| match goal.plan {
            Plan::Differ(left, right) => Some(Check::Differ([left, right].map(|side| layout.template(search, side)))),
            Plan::Test(test, args, _) => Some(Check::Test(*test, layout.templates(search, args).into())),
            _ => None,
        };
        let checks = goals.iter().filter_map(check).collect();
        let others = goals.iter().rev().filter(|goal| !goal.is_primitive());
        let spawns = others.map(|&goal| self.spawn(&mut layout, goal)).collect();
        Clause { arity: parameters.len(), registers: layout.count, equations, checks, spawns, recursions: [].into() }
    }

    fn spawn(&mut self, layout: &mut Layout, goal: Conjunct) -> Spawn {
        let (mut callee, site) = (None, self.site_of(goal));
        let (routine, patterns, locals): (_, &[Pattern], _) = match *goal.plan {
            Plan::Call(ref target, args) => {
                let (function, holder) = match *target {
                    Target::Body(body) => (Callee::Body(body), None),
                    Target::Link(link) => (Callee::Link(link), None),
                    Target::Captured(holder) => (Callee::Captured, Some(holder)),
                };
                callee = Some(function);
                (RoutineId::new(Routine::Function(function, site)), args, Vec::from_iter(holder))
            }
            Plan::Any(..) => {
                let shared = self.mentions.shared(&[goal]);
                (self.rules(&shared, &alternatives(vec![goal]), false), &[], shared)
            }
            Plan::Guard(token, [first, otherwise]) => {
                let (guard, shared) = self.guard(token, &goal.inner(first), &goal.inner(otherwise));
                (RoutineId::new(Routine::Guard(guard)), &[], shared)
            }
            Plan::Reads(site, awaited, plan) => {
                let goals = goal.inner(plan);
                let locals = [awaited, &self.mentions.shared(&goals)].concat();
                let (waiter, body) = (Waiter::Site(site), self.clause(&locals, &goals));
                (RoutineId::new(Routine::Wait { waiter, awaited: awaited.len(), body }), &[], locals)
            }
            Plan::Native(
                task @ (Task::Wait | Task::Until(_)),
                step,
                _,
                awaited,
                Some(Deferred { outer, plan, .. }),
            ) => {
                let parameters: Vec<Local> = awaited.iter().map(|_| self.spare).chain(outer.iter().copied()).collect();
                let waiter =
                    if let Task::Until(condition) = task { Waiter::Relation(condition) } else { Waiter::Step(step) };
                let body = self.clause(&parameters, &goal.inner(plan));
                (RoutineId::new(Routine::Wait { waiter, awaited: awaited.len(), body }), awaited, outer.to_vec())
            }
            Plan::Native(Task::Every, .., list, Some(Deferred { outer, parameter: Some(item), plan })) => {
                (self.every(outer, *item, &goal.inner(plan)), list, outer.to_vec())
            }
            Plan::Native(Task::Table, step, _, args, Some(Deferred { parameter: Some(tuple), plan, .. })) => {
                let producer = self.clause(&[*tuple], &goal.inner(plan));
                (RoutineId::new(Routine::Table(step, producer)), args, Vec::new())
            }
            Plan::Native(Task::Each, step, _, args, None) => (RoutineId::new(Routine::Each(step)), args, Vec::new()),
            Plan::Native(_, step, _, args, None) => (RoutineId::new(Routine::Once(step, site)), args, Vec::new()),
            _ => unreachable!("the macros write no other goal"),
        };
        let mut args = layout.templates(self.search, patterns);
        args.extend(locals.into_iter().map(|local| layout.variable(local)));
        Spawn {
            routine: Some(routine),
            callee,
            args: args.into(),
            is_recursive: matches!(callee, Some(Callee::Body(_))),
        }
    }

    /// The guard and its parameters.
    fn guard(&mut self, token: Local, first: &[Conjunct], otherwise: &[Conjunct]) -> (Guard, Vec<Local>) {
        let is_step = |goal: &Conjunct| matches!(goal.plan, Plan::Native(Task::Commit | Task::Settle, ..));
        let opens_scope = matches!(first, [Conjunct { plan: Plan::OpenScope, .. }, ..]);
        let first = &first[usize::from(opens_scope)..];
        let (test, rest) = first.split_at(first.iter().position(is_step).expect("a guard takes its test's answers"));
        let (steps, then) = rest.split_at(rest.iter().take_while(|goal| is_step(goal)).count());

        let parts = [test, then, otherwise].into_iter().chain(steps.chunks(1));
        let mut parameters: Vec<Local> = parts.flat_map(|part| self.mentions.shared(part)).collect();
        parameters.sort_unstable();
        parameters.dedup();
        parameters.retain(|&local| local != token);
        parameters.insert(0, token);
        let mut step = |step: &[Conjunct]| self.clause(&parameters, step);
        let steps = steps.chunks(1).map(&mut step).collect();
        let [test, then, otherwise] = [test, then, otherwise].map(step);
        (Guard { opens_scope, test, steps, then, otherwise }, parameters)
    }

    /// `everyg!` as a relation on the list and the `outer` variables.
    fn every(&mut self, outer: &[Local], item: Local, goals: &[Conjunct]) -> RoutineId {
        // The item and the rest of the list get the registers after the arguments, as if they were arguments too.
        let (arity, list) = (outer.len() + 1, || Template::Known(0));
        let mut longer = self.clause(&[&[self.spare], outer, &[item, self.spare]].concat(), goals);
        let split = [list(), Template::List([Template::New(arity), Template::New(arity + 1)].into())];
        let args = [arity + 1].into_iter().chain(1..arity).map(Template::Known).collect();
        let again = Spawn { routine: None, callee: None, args, is_recursive: true };
        longer.equations = [split].into_iter().chain(longer.equations).collect();
        longer.spawns = [again].into_iter().chain(longer.spawns).collect();
        (longer.arity, longer.recursions) = (arity, [1].into());
        let equations = [[list(), Template::Atom(Word::NIL)]].into();
        let empty = Clause { equations, ..self.clause(&vec![self.spare; arity], &[]) };
        RoutineId::new(Routine::Rules(Rules::new(arity, vec![empty, longer], 0)))
    }

    fn site_of(&self, goal: Conjunct) -> Site {
        let (file, line) = goal.source.map_or((self.site.file, self.site.line), |source| (source.file, source.line));
        Site { relation: self.site.relation, file, line, variables: &[] }
    }
}

/// Whether a goal may lead to a call of a relation that is more than a constraint.
fn may_call(goal: &Conjunct) -> bool {
    match goal.plan {
        Plan::Call(Target::Link(link), _) => link.body().is_none_or(|body| body.role != Role::Constraint),
        _ => !goal.is_primitive(),
    }
}
