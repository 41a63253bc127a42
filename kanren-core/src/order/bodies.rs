//! The routine of a body. The relations of the engine whose place matters get their treatment here.

use std::any::Any;

use super::prepare::prepare;
use super::routine::{Routine, RoutineId};
use crate::fd::{label, maximize, minimize};
use crate::library::{copy_termo, lengtho, lvaro, nonlvaro, permuteo, pure_lengtho, pure_permuteo};
use crate::search::{Body, Goal, Role, Search};
use crate::term::{Error, ErrorKind, Term};

impl RoutineId {
    /// The routine of `body`, if it has been made.
    #[inline]
    pub(super) fn known(body: &Body) -> Option<Self> {
        body.routine.get().copied().map(Self)
    }

    /// The routine of `body`, unless it can have none.
    pub(super) fn of(search: &mut Search, body: &'static Body) -> Result<Self, Error> {
        if let Some(known) = Self::known(body) {
            return Ok(known);
        }
        let is = |relation: &dyn Any| body.function.is_some_and(|function| function() == relation.type_id());
        if is(&lvaro) || is(&nonlvaro) || is(&copy_termo) {
            let name = body.site.relation;
            let message = format!("`{name}` depends on what has run before it, which `any_order` leaves open");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let pure_form = |relation: fn(Term, Term) -> Goal| relation(Term::var(), Term::var()).body;
        let made = match (body.outline, body.role) {
            _ if is(&lengtho) => Self::of(search, pure_form(pure_lengtho))?,
            _ if is(&permuteo) => Self::of(search, pure_form(pure_permuteo))?,
            (Some(outline), _) => prepare(search, body, outline),
            (_, Role::Facts) => Self::new(Routine::Facts(body)),
            (_, Role::All) => Self::new(Routine::All),
            (_, Role::Any) => Self::new(Routine::Any),
            _ if is(&label) => Self::new(Routine::Label(body)),
            _ if is(&minimize) || is(&maximize) => Self::new(Routine::Optimum(body)),
            _ => Self::new(Routine::Constraint(body)),
        };
        // Another thread may have made one meanwhile.
        Ok(Self(*body.routine.get_or_init(|| made.0)))
    }
}
