//! What can be read off an outline: its conjunctions, their variables, and how its recursion shrinks.
//!
//! The macros limit how deep all this recurses.

use std::collections::{BTreeMap, BTreeSet};

use super::clause::{MASK_BITS, Mask};
use crate::search::outline::{CaseOf, Local, Pattern, Plan, Source, Target, Task};

/// A member of a conjunction, with the innermost goal that the user wrote around it.
#[derive(Clone, Copy)]
pub(super) struct Conjunct {
    pub(super) plan: &'static Plan,
    pub(super) source: Option<&'static Source>,
}

impl Conjunct {
    /// Its members, of which none is a conjunction.
    pub(super) fn members(self) -> Vec<Self> {
        match self.plan {
            Plan::Suspend => Vec::new(),
            Plan::Written(source) => Self { plan: &source.plan, source: Some(source) }.members(),
            Plan::All(goals, _) | Plan::Any(goals @ [_], _) => goals.iter().flat_map(|goal| self.inner(goal)).collect(),
            Plan::Reads(_, [], plan) => self.inner(plan),
            _ => vec![self],
        }
    }

    /// The members of a part of it.
    pub(super) fn inner(self, plan: &'static Plan) -> Vec<Self> {
        Self { plan, ..self }.members()
    }

    pub(super) fn is_primitive(&self) -> bool {
        matches!(self.plan, Plan::Unify(..) | Plan::Differ(..) | Plan::Test(..))
    }
}

/// A conjunction as a disjunction of them. Only primitive goals are repeated to that end, so that a probe sees them.
pub(super) fn alternatives(goals: Vec<Conjunct>) -> Vec<Vec<Conjunct>> {
    let mut others = goals.iter().enumerate().filter(|(_, goal)| !goal.is_primitive());
    let (Some((at, &choice @ Conjunct { plan: Plan::Any(arms, _), .. })), None) = (others.next(), others.next()) else {
        return vec![goals];
    };
    arms.iter().flat_map(|arm| alternatives([&goals[..at], &choice.inner(arm), &goals[at + 1..]].concat())).collect()
}

/// The sides of the unifications among `goals`. As far as can be, the first side is a variable that is `known`, or is in
/// an earlier one: then the second is matched and not built, however the goals were written.
pub(super) fn equations(goals: &[Conjunct], known: impl IntoIterator<Item = Local>) -> Vec<[&'static Pattern; 2]> {
    let sides = |goal: &Conjunct| if let Plan::Unify(left, right) = goal.plan { Some([left, right]) } else { None };
    let (mut left, mut ordered) = (Vec::from_iter(goals.iter().filter_map(sides)), Vec::new());
    let mut known = BTreeSet::from_iter(known);
    while !left.is_empty() {
        let is_known = |side: &&Pattern| matches!(side, Pattern::Var(local) if known.contains(local));
        let mut next = left.remove(left.iter().position(|sides| sides.iter().any(is_known)).unwrap_or(0));
        next.sort_by_key(|side| (!is_known(side), matches!(side, Pattern::Var(_))));
        next.iter().for_each(|side| each_local(side, 0, &mut |local, _| _ = known.insert(local)));
        ordered.push(next);
    }
    ordered
}

/// Shows `visit` each variable of a pattern that is `depth` deep in a term, with its own depth.
fn each_local(pattern: &Pattern, depth: usize, visit: &mut impl FnMut(Local, usize)) {
    match *pattern {
        Pattern::Var(local) => visit(local, depth),
        Pattern::List(parts) | Pattern::Tailed(parts) => {
            let items = parts.len() - usize::from(matches!(pattern, Pattern::Tailed(_)));
            parts.iter().enumerate().for_each(|(at, part)| each_local(part, depth + items.min(at + 1), visit));
        }
        Pattern::Tuple(fields) => fields.iter().for_each(|field| each_local(field, depth + 1, visit)),
        Pattern::Data(ref case, fields, _) => {
            if let CaseOf::Captured(local) = *case {
                visit(local, depth);
            }
            fields.iter().for_each(|(_, field)| each_local(field, depth + 1, visit));
        }
        _ => {}
    }
}

/// How often each variable is mentioned.
#[derive(Default)]
pub(super) struct Mentions(BTreeMap<Local, usize>);

impl Mentions {
    pub(super) fn add(&mut self, locals: impl IntoIterator<Item = Local>) {
        locals.into_iter().for_each(|local| *self.0.entry(local).or_default() += 1);
    }

    pub(super) fn add_plan(&mut self, plan: &Plan) {
        match plan {
            Plan::Unify(left, right) | Plan::Differ(left, right) => self.add_patterns([left, right]),
            Plan::Test(_, args, _) => self.add_patterns(*args),
            Plan::OpenScope | Plan::Suspend => {}
            Plan::Call(target, args) => {
                self.add(if let Target::Captured(callee) = *target { Some(callee) } else { None });
                self.add_patterns(*args);
            }
            Plan::Native(.., args, deferred) => {
                self.add_patterns(*args);
                if let Some(deferred) = deferred {
                    self.add(deferred.outer.iter().copied().chain(deferred.parameter));
                    self.add_plan(&deferred.plan);
                }
            }
            Plan::All(plans, _) | Plan::Any(plans, _) => plans.iter().for_each(|plan| self.add_plan(plan)),
            Plan::Guard(token, plans) => {
                self.add([*token]);
                plans.iter().for_each(|plan| self.add_plan(plan));
            }
            Plan::Written(source) => self.add_plan(&source.plan),
            Plan::Reads(_, locals, plan) => {
                self.add(locals.iter().copied());
                self.add_plan(plan);
            }
        }
    }

    fn add_patterns<'a>(&mut self, patterns: impl IntoIterator<Item = &'a Pattern>) {
        patterns.into_iter().for_each(|pattern| each_local(pattern, 0, &mut |local, _| self.add([local])));
    }

    /// The variables of `goals` that have mentions here besides theirs.
    pub(super) fn shared(&self, goals: &[Conjunct]) -> Vec<Local> {
        let mut own = Self::default();
        goals.iter().for_each(|goal| own.add_plan(goal.plan));
        own.0.into_iter().filter(|(local, count)| *count < self.0[local]).map(|(local, _)| local).collect()
    }
}

/// The variables that are parts of a relation's arguments: each with the position of the argument, and its depth there.
#[derive(Clone)]
pub(super) struct Parts(BTreeMap<(Local, usize), usize>);

impl Parts {
    pub(super) fn of(parameters: &[Local]) -> Self {
        Self(parameters.iter().take(MASK_BITS).enumerate().map(|(at, &local)| ((local, at), 0)).collect())
    }

    /// For each call of the relation by itself in `goals`, the arguments that are made of deeper parts of its own.
    pub(super) fn recursions(mut self, goals: &[Conjunct]) -> Vec<Mask> {
        for [subject, pattern] in equations(goals, self.0.keys().map(|&(local, _)| local)) {
            let &Pattern::Var(subject) = subject else { continue };
            for ((_, at), depth) in Vec::from_iter(self.0.range((subject, 0)..(subject + 1, 0)).map(|(a, b)| (*a, *b)))
            {
                each_local(pattern, depth, &mut |local, depth| _ = self.0.entry((local, at)).or_insert(depth));
            }
        }
        let within = |goal: &Conjunct| {
            let inner = match goal.plan {
                Plan::Call(Target::Body(_), args) => return vec![self.smaller(args)],
                Plan::Any(plans, _) => plans,
                Plan::Guard(_, plans) => &plans[..],
                Plan::Reads(.., plan) => std::slice::from_ref(*plan),
                Plan::Native(Task::Wait | Task::Until(_) | Task::Every, .., Some(deferred)) => {
                    std::slice::from_ref(&deferred.plan)
                }
                _ => &[],
            };
            inner.iter().flat_map(|plan| self.clone().recursions(&goal.inner(plan))).collect()
        };
        goals.iter().flat_map(within).collect()
    }

    fn smaller(&self, args: &[Pattern]) -> Mask {
        let is_smaller = |&(at, arg): &(usize, &Pattern)| {
            let mut verdict = None;
            each_local(arg, 0, &mut |local, depth| {
                verdict = Some(verdict != Some(false) && self.0.get(&(local, at)).is_some_and(|&was| depth < was));
            });
            verdict == Some(true)
        };
        args.iter().enumerate().filter(is_smaller).fold(0, |mask, (at, _)| mask | 1 << at)
    }
}
