//! Procedures: the code of a pending goal, with what the selection rule needs to know of it.
//!
//! A run numbers the procedures that it meets, since the heap can hold a number. The analysis of a body's clauses is
//! made once for the process, and kept in its IR.

use std::any::Any;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::clauses::Clauses;
use crate::fd::{label, maximize, minimize};
use crate::interpret::{BodyGoal, Runnable};
use crate::library::{copy_termo, lengtho, lvaro, nonlvaro, permuteo, pure_lengtho, pure_permuteo};
use crate::machine::record;
use crate::search::ir::{BodyIr, Condition, Form, GoalIr, Pattern, Source, Task};
use crate::search::{Body, Goal, Role, Search};
use crate::term::{Error, ErrorKind, Site, Term};

#[derive(Clone, Copy)]
pub(super) struct Procedure {
    pub(super) code: Runnable,
    pub(super) kind: GoalKind,
    /// Whether it is effectful Rust code, or waits and then runs some that is written inside it.
    pub(super) has_effects: bool,
}

#[derive(Clone, Copy)]
pub(super) enum GoalKind {
    /// A relation or a goal macro.
    Rules(&'static BodyIr, &'static Clauses),
    Disjunction(&'static Clauses),
    Facts(&'static Body),
    /// A relation of the engine that is one step, and does not fork.
    Constraint(&'static Body),
    /// Any other goal that does not fork: it holds once, fails, or gives a goal to take its place.
    Step,
    /// [`Goal::all`].
    All,
    /// [`Goal::any`].
    Any,
    /// `each!`, or the groups of a `findall!`.
    Each,
    /// `everyg!`.
    Every,
    /// A goal that waits until its input is ground.
    WhenGround,
    /// The body of a `#[waits]` relation.
    Until(&'static Condition),
    /// A look-up in a table.
    Table,
    /// A soft cut whose test is a search: the goal of `not!` or `findall!`, or the test of a committed choice.
    Subsearch(Subsearch),
    /// `fd::label`.
    Label,
    /// `fd::minimize` or `fd::maximize`.
    Optimum,
}

#[derive(Clone, Copy)]
pub(super) enum Subsearch {
    /// Nothing comes of it until its test has ended.
    Closed,
    /// The same, for a `findall!` with this key.
    Grouped(&'static Pattern),
    /// A `conda!`, which passes on the answers of its test as they come.
    Streaming,
}

record! {
    #[derive(PartialEq, Eq)]
    pub(super) struct ProcedureId(usize)
}

impl ProcedureId {
    pub(super) const FIRST: Self = Self(0);
}

/// The procedures that a run has met.
#[derive(Clone)]
pub(super) struct Procedures {
    list: Vec<Procedure>,
    /// By the address of the body or the goal.
    ids: FxHashMap<usize, ProcedureId>,
    /// The entry of `ids` that was found last, or at first no address. A recursion mostly asks for it again.
    last: (usize, ProcedureId),
}

/// The clauses of a body, and of each disjunction in it.
struct Analysis {
    body: Clauses,
    disjunctions: Vec<(&'static GoalIr, Clauses)>,
}

impl Default for Procedures {
    /// With room for a small query, so that neither grows.
    fn default() -> Self {
        Self {
            list: Vec::with_capacity(7),
            ids: FxHashMap::with_capacity_and_hasher(7, FxBuildHasher),
            last: (usize::MAX, ProcedureId::FIRST),
        }
    }
}

impl Procedures {
    #[inline]
    pub(super) fn get(&self, id: ProcedureId) -> &Procedure {
        &self.list[id.0]
    }

    /// The procedure of `goal`; `None` after raising an error.
    #[inline]
    pub(super) fn find(&mut self, search: &mut Search, goal: &BodyGoal) -> Option<ProcedureId> {
        let wanted: usize = address(goal.code);
        if self.last.0 != wanted {
            let id: ProcedureId = self.ids.get(&wanted).copied().or_else(|| self.meet(search, goal))?;
            self.last = (wanted, id);
        }
        Some(self.last.1)
    }

    /// Numbers a procedure that is new to the run; `None` after raising an error.
    #[cold]
    fn meet(&mut self, search: &mut Search, goal: &BodyGoal) -> Option<ProcedureId> {
        let (kind, has_effects): (GoalKind, bool) = match goal.code {
            Runnable::Body(body) => {
                search.machine.or_raise(refuse_if_unordered(body, goal.source))?;
                (self.kind_of_body(search, body), false)
            }
            Runnable::Function => (GoalKind::Step, false),
            Runnable::Goal(node) => {
                let kind: GoalKind = kind_of_goal(node);
                let waits: bool = matches!(kind, GoalKind::WhenGround | GoalKind::Until(_));
                (kind, if waits { node.contains(&GoalIr::is_effectful) } else { node.is_effectful() })
            }
            Runnable::Disjunction(_) => unreachable!("a disjunction is met with its body"),
        };
        Some(self.add(Procedure { code: goal.code, kind, has_effects }))
    }

    fn add(&mut self, procedure: Procedure) -> ProcedureId {
        let id: ProcedureId = ProcedureId(self.list.len());
        self.list.push(procedure);
        self.ids.insert(address(procedure.code), id);
        id
    }

    fn kind_of_body(&mut self, search: &mut Search, body: &'static Body) -> GoalKind {
        match (pure_form(body).ir, body.role) {
            (Some(ir), _) => {
                let analysis = ir.analysis.get_or_init(|| Box::new(Analysis::of(search, ir)));
                let Analysis { body, disjunctions } = analysis.downcast_ref().expect("no other analysis is kept");
                for (node, clauses) in disjunctions {
                    let (code, kind) = (Runnable::Disjunction(node), GoalKind::Disjunction(clauses));
                    self.add(Procedure { code, kind, has_effects: false });
                }
                GoalKind::Rules(ir, body)
            }
            (_, Role::Facts) => GoalKind::Facts(body),
            (_, Role::All) => GoalKind::All,
            (_, Role::Any) => GoalKind::Any,
            _ if is_body_of(body, &label) => GoalKind::Label,
            _ if is_body_of(body, &minimize) || is_body_of(body, &maximize) => GoalKind::Optimum,
            _ => GoalKind::Constraint(body),
        }
    }
}

impl Analysis {
    fn of(search: &mut Search, ir: &'static BodyIr) -> Self {
        let (mut nodes, mut disjunctions) = (vec![&ir.node], Vec::new());
        while let Some(node) = nodes.pop() {
            if let GoalIr::Any(..) = node {
                disjunctions.push((node, Clauses::of_disjunction(search, node)));
            }
            nodes.extend(node.parts());
        }
        Self { body: Clauses::of_body(search, ir), disjunctions }
    }
}

/// The key of a procedure. All calls of Rust functions share one, which no body or goal can have.
#[inline]
fn address(code: Runnable) -> usize {
    match code {
        Runnable::Body(body) => std::ptr::from_ref(body).addr(),
        Runnable::Disjunction(node) | Runnable::Goal(node) => std::ptr::from_ref(node).addr(),
        Runnable::Function => 0,
    }
}

fn kind_of_goal(node: &'static GoalIr) -> GoalKind {
    match *node {
        GoalIr::Reads(..) | GoalIr::Native(Task::Wait, ..) => GoalKind::WhenGround,
        GoalIr::Native(Task::Until(condition), ..) => GoalKind::Until(condition),
        GoalIr::Native(Task::Each | Task::Groups, ..) => GoalKind::Each,
        GoalIr::Native(Task::Every, ..) => GoalKind::Every,
        GoalIr::Native(Task::Table, ..) => GoalKind::Table,
        GoalIr::SoftCut(_, [_, GoalIr::Native(Task::Groups, .., [_, key, ..], _)]) => {
            GoalKind::Subsearch(Subsearch::Grouped(key))
        }
        GoalIr::SoftCut(_, [first, _]) => {
            let goals: &[GoalIr] = first.parts();
            // The test is the goals up to the last step that commits or cuts.
            let test: &[GoalIr] = &goals[..goals.iter().rposition(GoalIr::is_barrier).map_or(0, |last| last + 1)];
            match test.last() {
                _ if !test.iter().any(|goal| goal.contains(&is_open_ended)) => GoalKind::Step,
                Some(GoalIr::Native(Task::Commit, ..)) => GoalKind::Subsearch(Subsearch::Streaming),
                _ => GoalKind::Subsearch(Subsearch::Closed),
            }
        }
        _ => GoalKind::Step,
    }
}

/// Whether a goal may take any number of steps, or lead to effects.
fn is_open_ended(goal: &GoalIr) -> bool {
    goal.is_effectful()
        || matches!(goal, GoalIr::Call(..) | GoalIr::Native(Task::Each | Task::Every, ..))
        || matches!(goal, GoalIr::Written(Source { form: Form::Rust, .. }))
}

fn is_body_of(body: &Body, relation: &dyn Any) -> bool {
    body.function.is_some_and(|function| function() == relation.type_id())
}

/// `body`, or for `lengtho` and `permuteo`, which ask what is known so far, a body with the same answers that does not.
fn pure_form(body: &'static Body) -> &'static Body {
    let pure: fn(Term, Term) -> Goal = match () {
        () if is_body_of(body, &lengtho) => pure_lengtho,
        () if is_body_of(body, &permuteo) => pure_permuteo,
        () => return body,
    };
    pure(Term::var(), Term::var()).body
}

/// The error for a relation that means nothing without a goal order.
fn refuse_if_unordered(body: &Body, source: Option<&Source>) -> Result<(), Error> {
    if !(is_body_of(body, &lvaro) || is_body_of(body, &nonlvaro) || is_body_of(body, &copy_termo)) {
        return Ok(());
    }
    let message = format!("`{}` depends on what has run before it, which `any_order` leaves open", body.site.relation);
    let error: Error = Error::new(ErrorKind::Unsupported, message);
    let Some(&Source { file, line, .. }) = source else { return Err(error) };
    Err(error.at(&Site { relation: "", file, line, variables: &[] }))
}
