//! Which arguments a relation's calls of itself make smaller: size-change analysis (Lee, Jones and Ben-Amram), for
//! direct recursion only.
//!
//! In `appendo([x, ..rest], s, [x, ..out]) => appendo(rest, s, out)`, `rest` lies one deep in the first argument and is
//! passed at depth zero, so the first argument shrinks. So does the third. A call on a list of known length in either
//! place has finitely many steps.

use rustc_hash::FxHashMap;

use crate::search::ir::{GoalIr, Local, Pattern, Target, Task};

/// A set of arguments or of clauses, by position. It fits in a record.
pub(super) type Mask = u64;

/// How many members a [`Mask`] may have. A number in a record has 60 bits, of which one is the sign.
pub(super) const MASK_BITS: usize = 59;

/// The positions in `mask`, lowest first.
#[inline]
pub(super) fn positions(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest: Option<usize> = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// The goals of a conjunction, of which none is a conjunction. The macros limit how deep the functions here recurse.
pub(super) fn conjuncts(node: &'static GoalIr) -> Vec<&'static GoalIr> {
    match node {
        GoalIr::Suspend | GoalIr::Written(_) | GoalIr::All(..) | GoalIr::Reads(_, [], _) => {
            node.parts().iter().map(conjuncts).collect::<Vec<_>>().concat()
        }
        _ => vec![node],
    }
}

/// The unifications among `goals` that match a variable against a pattern.
pub(super) fn equations(goals: &[&'static GoalIr]) -> impl Iterator<Item = (Local, &'static Pattern)> {
    goals.iter().filter_map(|goal| {
        let GoalIr::Unify(left, right) = goal else { return None };
        let (subject, pattern) = Pattern::subject_first(left, right);
        Some((subject.variable()?, pattern))
    })
}

/// A variable in a pattern.
pub(super) struct Occurrence {
    pub(super) local: Local,
    /// How many compounds lie around it.
    depth: usize,
    /// Whether no goal can have reached the variable before.
    pub(super) is_new: bool,
}

/// Shows `visit` each variable of a pattern that lies `depth` deep in a term.
pub(super) fn each_variable(pattern: &Pattern, depth: usize, visit: &mut dyn FnMut(Occurrence)) {
    if let Some((items, tail)) = pattern.as_list() {
        items.iter().zip(depth + 1..).for_each(|(item, depth)| each_variable(item, depth, visit));
        return each_variable(tail, depth + items.len(), visit);
    }
    match *pattern {
        Pattern::Var(local) => visit(Occurrence { local, depth, is_new: false }),
        Pattern::New(local) => visit(Occurrence { local, depth, is_new: true }),
        Pattern::Tuple(fields) => fields.iter().for_each(|field| each_variable(field, depth + 1, visit)),
        Pattern::Data(_, fields, _) => {
            fields.iter().for_each(|(_, field)| each_variable(field, depth + 1, visit));
        }
        _ => {}
    }
}

/// How deep variables lie in a relation's arguments. The key is a variable and the position of an argument.
#[derive(Clone)]
pub(super) struct Depths(FxHashMap<(Local, usize), usize>);

impl Depths {
    pub(super) fn of(parameters: &[Local]) -> Self {
        Self(parameters.iter().take(MASK_BITS).enumerate().map(|(at, &local)| ((local, at), 0)).collect())
    }

    /// For each call of the relation by itself among `goals`, the arguments that it makes smaller.
    pub(super) fn recursions(mut self, goals: &[&'static GoalIr]) -> Vec<Mask> {
        for (subject, pattern) in equations(goals) {
            for at in 0..MASK_BITS {
                let Some(&depth) = self.0.get(&(subject, at)) else { continue };
                each_variable(pattern, depth, &mut |part| _ = self.0.entry((part.local, at)).or_insert(part.depth));
            }
        }
        let mut calls: Vec<Mask> = Vec::new();
        for goal in goals {
            match goal {
                GoalIr::Call(Target::Body(_), args) => calls.push(self.smaller(args)),
                // A table ends the recursion that goes through it, or is no part of the caller's branch.
                GoalIr::Native(Task::Table, ..) => {}
                _ => goal.parts().iter().for_each(|part| calls.extend(self.clone().recursions(&conjuncts(part)))),
            }
        }
        calls
    }

    /// The `args` of a recursive call that are smaller than the caller's: those that have variables, each of which lies
    /// less deep than it lay in the caller's argument at that position.
    fn smaller(&self, args: &[Pattern]) -> Mask {
        let mut smaller: Mask = 0;
        for (at, arg) in args.iter().enumerate().take(MASK_BITS) {
            let (mut has_variables, mut all_rise) = (false, true);
            each_variable(arg, 0, &mut |Occurrence { local, depth, .. }| {
                has_variables = true;
                all_rise &= self.0.get(&(local, at)).is_some_and(|&before| depth < before);
            });
            smaller |= Mask::from(has_variables && all_rise) << at;
        }
        smaller
    }
}
