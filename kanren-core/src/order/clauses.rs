//! A body or a disjunction, seen as clauses: what each demands of the arguments, and how each recurses.
//!
//! A body whose only goal, beside unifications, disequalities and tests, is a disjunction has a clause for each arm. So
//! `l == [x, ..rest]; conde!(x == y, membero(y, rest))` has two clauses, which both demand that `l` is a pair. Any
//! other body has one.
//!
//! The analysis is made once for each body, and never changes. `probe` and `assess` read it. A *primitive* goal is a
//! unification, a disequality or a test, and a [`Mask`] is a set of clauses or of arguments, with a bit for each.

use super::recursion::{Depths, MASK_BITS, Mask, Occurrence, conjuncts, each_variable, equations};
use crate::machine::{Key, Word};
use crate::search::ir::{BodyIr, CaseOf, GoalIr, Local, Pattern, Target, constant};
use crate::search::{Role, Search};
use crate::term::sorting;

/// The arms from this one on have no bits of their own in a [`Mask`]. They count as two clauses that demand nothing.
pub(super) const MAX_ARMS: usize = MASK_BITS - 2;

pub(super) struct Clauses {
    /// The variables that hold the arguments. For a disjunction, those in its primitive goals that are not new there.
    pub(super) parameters: Box<[Local]>,
    pub(super) clauses: Box<[Clause]>,
    /// The disjunction whose arms the clauses stand for, unless the body is one clause.
    pub(super) disjunction: Option<&'static GoalIr>,
    /// The primitive goals of the body around that disjunction.
    pub(super) common: Box<[&'static GoalIr]>,
    /// No variable of the parameters or the clauses has this number, or a higher one.
    pub(super) variable_count: usize,
    /// The clauses that call other relations, and not their own.
    pub(super) calling_others: Mask,
    /// The arguments that are smaller in every call of the relation by itself.
    pub(super) measure: Mask,
    indexes: Box<[ArgumentIndex]>,
}

#[derive(Default)]
pub(super) struct Clause {
    /// Its unifications of a variable with a pattern.
    pub(super) equations: Box<[(Local, &'static Pattern)]>,
    /// Its disequalities and tests.
    pub(super) checks: Box<[&'static GoalIr]>,
    /// The variables of its primitive goals, other than the parameters, lowest first.
    pub(super) variables: Box<[Local]>,
    /// For each call of its own relation, the arguments that are smaller than its own.
    pub(super) recursions: Box<[Mask]>,
}

/// The clauses that each principal functor of one argument allows.
struct ArgumentIndex {
    argument: usize,
    cases: Box<[(Word, Mask)]>,
    /// The clauses that any other functor allows.
    otherwise: Mask,
}

impl Clauses {
    pub(super) fn of_body(search: &mut Search, ir: &'static BodyIr) -> Self {
        let (common, others): (Vec<_>, Vec<_>) = conjuncts(&ir.node).into_iter().partition(|goal| is_primitive(goal));
        let (disjunction, bodies): (_, Vec<Vec<&GoalIr>>) = match others[..] {
            [any @ GoalIr::Any(arms, _)] => {
                (Some(any), arms.iter().map(|arm| [common.clone(), conjuncts(arm)].concat()).collect())
            }
            _ => (None, vec![conjuncts(&ir.node)]),
        };
        let mut this: Self = Self::new(search, ir.inputs.into(), disjunction, &bodies);
        let mut measure: Option<Mask> = None;
        for (at, goals) in bodies.iter().enumerate() {
            let (at, recursions) = (at.min(MAX_ARMS), Depths::of(ir.inputs).recursions(goals));
            this.calling_others |= Mask::from(recursions.is_empty() && goals.iter().any(|goal| may_call(goal))) << at;
            this.clauses[at].recursions = [&this.clauses[at].recursions[..], &recursions].concat().into();
            for smaller in recursions {
                measure = Some(measure.unwrap_or(smaller) & smaller);
            }
        }
        this.measure = measure.unwrap_or(0);
        if disjunction.is_some() {
            this.common = common.into();
        }
        this
    }

    pub(super) fn of_disjunction(search: &mut Search, disjunction: &'static GoalIr) -> Self {
        let bodies: Vec<Vec<&GoalIr>> = disjunction.parts().iter().map(conjuncts).collect();
        let goals: Vec<&GoalIr> = bodies.concat();
        let new: Vec<Local> = variables(&goals, &|occurrence| occurrence.is_new);
        let shared: Vec<Local> = variables(&goals, &|occurrence| new.binary_search(&occurrence.local).is_err());
        Self::new(search, shared.into(), Some(disjunction), &bodies)
    }

    fn new(
        search: &mut Search,
        parameters: Box<[Local]>,
        disjunction: Option<&'static GoalIr>,
        bodies: &[Vec<&'static GoalIr>],
    ) -> Self {
        let clause = |goals: &Vec<&'static GoalIr>| Clause {
            equations: equations(goals).collect(),
            checks: goals
                .iter()
                .copied()
                .filter(|goal| matches!(goal, GoalIr::Differ(..) | GoalIr::Test(..)))
                .collect(),
            variables: variables(goals, &|occurrence| !parameters.contains(&occurrence.local)).into(),
            recursions: [].into(),
        };
        let mut clauses: Vec<Clause> = bodies.iter().take(MAX_ARMS).map(clause).collect();
        clauses.resize_with(bodies.len().min(MASK_BITS), Clause::default);
        let last_own: Option<&Local> = clauses.iter().filter_map(|clause| clause.variables.last()).max();
        Self {
            variable_count: last_own.max(parameters.iter().max()).map_or(0, |&last| last as usize + 1),
            indexes: parameters
                .iter()
                .enumerate()
                .filter_map(|(at, &local)| ArgumentIndex::on(search, at, local, &clauses))
                .collect(),
            parameters,
            clauses: clauses.into(),
            disjunction,
            common: [].into(),
            calling_others: 0,
            measure: 0,
        }
    }

    #[inline(always)]
    pub(super) fn arms(&self) -> &'static [GoalIr] {
        if let Some(GoalIr::Any(arms, _)) = self.disjunction { arms } else { &[] }
    }

    /// The clauses that the principal functors of the walked `args` allow.
    #[inline]
    pub(super) fn candidates(&self, args: &[Word]) -> Mask {
        let mut mask: Mask = (1 << self.clauses.len()) - 1;
        for ArgumentIndex { argument, cases, otherwise } in &self.indexes {
            if !args[*argument].is_var() {
                let functor: Word = principal_functor(args[*argument]);
                mask &= cases.iter().find(|(case, _)| *case == functor).map_or(*otherwise, |&(_, allowed)| allowed);
            }
        }
        mask
    }
}

impl ArgumentIndex {
    /// The index on the argument at `argument`, which `parameter` holds, if some clause demands a functor of it.
    fn on(search: &mut Search, argument: usize, parameter: Local, clauses: &[Clause]) -> Option<Self> {
        let demand = |clause: &Clause| {
            let mut patterns = clause.equations.iter().filter(|(subject, _)| *subject == parameter);
            patterns.find_map(|(_, pattern)| demanded_functor(search, pattern))
        };
        let demands: Vec<Option<Word>> = clauses.iter().map(demand).collect();
        // A bit for each clause that demands this functor, or demands none.
        let allowed =
            |case| demands.iter().rev().fold(0, |mask, &own| mask << 1 | Mask::from(own.is_none() || own == case));
        let mut cases: Vec<(Word, Mask)> = Vec::new();
        for &functor in demands.iter().flatten() {
            if cases.iter().all(|&(case, _)| case != functor) {
                cases.push((functor, allowed(Some(functor))));
            }
        }
        (!cases.is_empty()).then(|| Self { argument, cases: cases.into(), otherwise: allowed(None) })
    }
}

/// A walked word without its fields.
#[inline]
fn principal_functor(word: Word) -> Word {
    if word.is_compound() { word.key().unit() } else { word }
}

/// The principal functor of every term that `pattern` matches, if that is the same in every run.
fn demanded_functor(search: &mut Search, pattern: &Pattern) -> Option<Word> {
    match *pattern {
        Pattern::Var(_) | Pattern::New(_) | Pattern::Blank | Pattern::Data(CaseOf::Captured(_), ..) => None,
        Pattern::List([_, ..]) | Pattern::Tailed(_) => Some(Key::PAIR.unit()),
        Pattern::Tuple(fields) => Some(Key::tuple(fields.len()).unit()),
        // A constructor or a constant that is refused is an error only where it is reached.
        Pattern::Data(CaseOf::Path(case), ..) => case().check_name().ok().map(|()| case().key().unit()),
        _ => {
            let value: Word = constant(search, pattern);
            (search.machine.take_fault().is_ok() && !value.is_var()).then(|| principal_functor(value))
        }
    }
}

/// Whether the goal runs as soon as its clause is entered.
fn is_primitive(goal: &GoalIr) -> bool {
    matches!(goal, GoalIr::Unify(..) | GoalIr::Differ(..) | GoalIr::Test(..))
}

/// The variables that have a `wanted` occurrence in the primitive goals among `goals`, lowest first.
fn variables(goals: &[&'static GoalIr], wanted: &dyn Fn(&Occurrence) -> bool) -> Vec<Local> {
    let mut found: Vec<Local> = Vec::new();
    let mut add = |occurrence: Occurrence| {
        if wanted(&occurrence) {
            found.push(occurrence.local);
        }
    };
    for goal in goals {
        match goal {
            GoalIr::Unify(left, right) | GoalIr::Differ(left, right) => {
                each_variable(left, 0, &mut add);
                each_variable(right, 0, &mut add);
            }
            GoalIr::Test(_, args, _) => args.iter().for_each(|arg| each_variable(arg, 0, &mut add)),
            _ => {}
        }
    }
    sorting::sort_by(&mut found, Ord::cmp);
    found.dedup();
    found
}

/// Whether a goal may lead to a call of a relation that is more than a constraint.
fn may_call(goal: &GoalIr) -> bool {
    match goal {
        GoalIr::Call(Target::Link(link), _) => link.body().is_none_or(|body| body.role != Role::Constraint),
        _ => !is_primitive(goal),
    }
}
