//! Lowering `#[tabled]`.

use proc_macro2::Span;

use super::Lowering;
use crate::ir::{Closure, Goal, Native, Task, Term};
use crate::tokens::code;

impl Lowering<'_> {
    /// The goal of a relation with this `body`. If it is tabled, that only looks the call up, so its calls of itself do
    /// too. The body becomes a closure, which the table runs on a tuple of arguments of its own.
    pub(super) fn through_table(&mut self, body: Goal) -> Goal {
        if !self.relation.is_some_and(|relation| relation.is_tabled) {
            return body;
        }
        let arguments = Term::Tuple(self.parameters.iter().copied().map(Term::var).collect(), Span::call_site());
        let tuple = self.scope.hidden("arguments");
        let body = Goal::All(vec![Goal::Unify(Term::var(tuple), arguments.clone()), body]);
        Goal::Native(Native {
            step: code!(__k::call_tabled(__search, &__BODY, __goal, __words)),
            args: vec![arguments],
            shortcut: None,
            goal: Some(Closure { outer: Vec::new(), parameter: Some(tuple), body: Box::new(body) }),
            task: Task::Table,
        })
    }
}
