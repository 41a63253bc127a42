//! Constraints and waiting goals. All of them hang on variables as watchers, so their cost follows the variables that
//! are bound and not the number of constraints.
//!
//! Each kind has one file, with its record and its [`Kind`], and one entry in the list below.

mod absence;
mod aggregate;
mod commitment;
mod condition;
mod constraint;
mod delay;
mod disequality;
mod feature;
mod integer;
mod kind;
mod listener;
mod mention;
mod projection;
mod reification;
mod reified;
mod simplify;
mod subsumption;
mod summary;
mod typed;
mod waiting_call;
mod well_founded;

pub(crate) use absence::absent;
pub use aggregate::{every, gather, gathered};
pub use commitment::commit;
pub(crate) use condition::{PassedOver, delay_negation};
pub use constraint::Constraint;
pub(crate) use delay::first_unbound;
pub use delay::{call_when, when_ground};
pub use disequality::differ;
pub(crate) use feature::has_features;
use kind::{Kind, kinds};
pub(crate) use listener::Listener;
use projection::Projection;
pub use reification::reify;
pub(crate) use reification::{reify_for_query, reify_for_table, reify_proof};
pub(crate) use reified::Reified;
pub use summary::{Summary, detach, grouped, summarize, summarized};
pub use typed::DeclaredType;
pub use waiting_call::WaitingCall;
pub(crate) use well_founded::{Atom, Literal, Program, Truth};

use crate::fd;

kinds! {
    disequality::Disequality,
    absence::Absence,
    fd::TypedVar,
    fd::IntVar,
    fd::Selector,
    fd::Pending,
    fd::NeedsBounds,
    integer::Undecided,
    feature::Feature,
    delay::DelayedGoal,
    listener::Listener,
    mention::Mention,
    mention::Indexed,
    condition::Condition,
}
