//! Conjunctions and disjunctions that are put together at run time.
//!
//! [`Goal::all`] and [`Goal::any`] capture their *members* as one object. Each step enters one member, and leaves a
//! frame or a fork for the next. A goal is *prompt* if it never suspends.

use std::sync::Arc;

use super::ir::Flow;
use super::{Body, Capture, Captured, Goal, Role, Search, Step};
use crate::machine::{Object, Word};
use crate::term::Site;

/// The goals of [`Goal::all`] or [`Goal::any`].
pub(crate) struct Members(Box<[Goal]>);

impl Members {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Goes on with member `at`, if there is one.
    pub(crate) fn enter(&self, search: &mut Search, at: usize) -> Option<Step> {
        Some(search.enter_goal(self.0.get(at)?))
    }
}

impl Goal {
    /// Holds when all of `goals` do, as in a block. With none, it succeeds.
    pub fn all(goals: impl IntoIterator<Item = Goal>) -> Self {
        ALL.goal([Capture::object(Object::new(Members(goals.into_iter().collect())))])
    }

    /// Holds for each answer of each of `goals`, as in [`conde!`](crate::conde). With none, it fails.
    pub fn any(goals: impl IntoIterator<Item = Goal>) -> Self {
        let goals: Box<[Self]> = goals.into_iter().collect();
        let body: &Body = if goals.iter().all(Self::is_prompt) { &PROMPT } else { &ANY };
        body.goal([Capture::object(Object::new(Members(goals)))])
    }

    /// Whether it gives all its answers without suspending, unless it wakes a goal that does.
    fn is_prompt(&self) -> bool {
        match self.body.role {
            Role::Goal => self.body.ir.is_some_and(|ir| ir.node.flow() == Flow::Inline),
            role => role == Role::Constraint || std::ptr::eq(self.body, &PROMPT),
        }
    }

    /// Its two members, if it is a disjunction of just those.
    fn sides(&self) -> Option<&[Self; 2]> {
        let [Capture(Captured::Object(members))] = self.captures() else { return None };
        members.as_any().downcast_ref::<Members>()?.0[..].try_into().ok()
    }
}

static ALL: Body = Body::new(Role::All, Site::builtin("Goal::all"), |search| all_from(search, search.state(), 0));
static ANY: Body = Body::new(Role::Any, Site::builtin("Goal::any"), |search| any_from(search, search.state(), 0));
static PROMPT: Body = Body::new(Role::Any, Site::builtin("Goal::any"), any_unfolded);

/// Runs a disjunction of prompt goals. In a fold to the left, such as `any([any([a, b]), c])`, each answer would pass
/// every fork above it. Where nothing suspends, the flat `any([a, b, c])` has the same order.
fn any_unfolded(search: &mut Search) -> Step {
    let mut list: Word = search.state();
    let goals: Arc<Members> = search.machine.shared_object(list);
    // A member could wake a goal in the store, which may suspend.
    let folds: Vec<&[Goal; 2]> = match search.machine.has_loose_ends() {
        true => Vec::new(),
        false => std::iter::successors(goals.0.first().and_then(Goal::sides), |[left, _]| left.sides()).collect(),
    };
    if let Some([first, _]) = folds.last() {
        let later = folds.iter().rev().map(|[_, right]| right).chain(&goals.0[1..]);
        let content: Box<[Goal]> = [first].into_iter().chain(later).cloned().collect();
        list = search.machine.keep(Object::new(Members(content)));
    }
    any_from(search, list, 0)
}

fn all_from(search: &mut Search, list: Word, at: usize) -> Step {
    let goals = search.machine.shared_object::<Members>(list);
    if at + 1 < goals.len() {
        search.push_with(|search| go_on(search, all_from), (list, at + 1));
    }
    goals.enter(search, at).unwrap_or(Step::Succeed)
}

fn any_from(search: &mut Search, list: Word, at: usize) -> Step {
    let goals = search.machine.shared_object::<Members>(list);
    if at + 1 < goals.len() {
        search.or_else(|search| go_on(search, any_from), (list, at + 1));
    }
    goals.enter(search, at).unwrap_or(Step::Fail)
}

fn go_on(search: &mut Search, from: fn(&mut Search, Word, usize) -> Step) -> Step {
    let (list, at) = search.state();
    from(search, list, at)
}
