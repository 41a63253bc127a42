//! The routine of a body. The relations of the engine whose place matters get their treatment here.

use std::any::Any;

use super::prepare::prepare;
use super::routine::{Routine, RoutineId};
use crate::fd::{label, maximize, minimize};
use crate::library::{copy_termo, lengtho, lvaro, nonlvaro, permuteo, pure_lengtho, pure_permuteo};
use crate::search::{Body, Goal, Role, Search};
use crate::term::{Error, ErrorKind, Term};

fn is_body_of(body: &Body, relation: &dyn Any) -> bool {
    body.function.is_some_and(|function| function() == relation.type_id())
}

/// A body with the same answers as `body`, for those of the library that ask what is known so far.
pub(super) fn pure_form(body: &'static Body) -> &'static Body {
    let pure: fn(Term, Term) -> Goal = match () {
        () if is_body_of(body, &lengtho) => pure_lengtho,
        () if is_body_of(body, &permuteo) => pure_permuteo,
        () => return body,
    };
    pure(Term::var(), Term::var()).body
}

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
        let is = |relation: &dyn Any| is_body_of(body, relation);
        if is(&lvaro) || is(&nonlvaro) || is(&copy_termo) {
            let name = body.site.relation;
            let message = format!("`{name}` depends on what has run before it, which `any_order` leaves open");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let pure: &Body = pure_form(body);
        let made = match (pure.outline, body.role) {
            (Some(outline), _) => prepare(search, pure, outline),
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
