//! Constraints and waiting goals. All of them hang on variables as watchers, so their cost follows the variables that
//! are bound and not the number of constraints.
//!
//! Each kind has one file, with its record and its [`Kind`], and one entry in the list below.

mod absence;
mod aggregate;
mod commitment;
mod conclusion;
mod disequality;
mod feature;
mod integer;
mod kind;
mod listener;
mod mention;
mod projection;
mod rivals;
mod simplify;
mod snapshot;
mod sorts;
mod summary;
mod typed;
mod waiting;
mod waiting_call;

pub(crate) use absence::absent;
pub use aggregate::{every, gather, gathered};
pub use commitment::commit;
pub use conclusion::conclude;
pub(crate) use conclusion::{conclude_proof, conclude_query, conclude_table};
pub use disequality::differ;
pub(crate) use feature::has_features;
use kind::{Kind, kinds};
pub(crate) use listener::Listener;
use projection::Projection;
pub(crate) use snapshot::Snapshot;
pub use summary::{Summary, detach, grouped, summarize, summarized};
pub use typed::DeclaredType;
pub(crate) use waiting::first_unbound;
pub use waiting::when_ground;
pub use waiting_call::{WaitingCall, call_when};

use crate::fd::{self, Residual};
use crate::term::Term;

// An answer lists its constraints in this order.
kinds! {
    disequality::Disequality => {
        /// `left != right`. When it takes several equalities to break it, the sides are tuples, or lists if that is more
        /// than 255.
        Differ(left: Term, right: Term),
    }
    sorts::Sorted => {
        /// `symbolo(variable)`.
        Symbol(variable: Term),
        /// `numbero(variable)`.
        Number(variable: Term),
        /// `stringo(variable)`.
        String(variable: Term),
        /// `integero(variable)`.
        IsInteger(variable: Term),
    }
    absence::Absence => {
        /// `absento(term, variable)`.
        Absent(needle: Term, variable: Term),
    }
    fd::TypedVar => {
        /// `variable: Type`, for a variable of a finite type that is not in the answer's term.
        Typed(variable: Term, ty: DeclaredType),
    }
    fd::IntVar => {
        /// An `fd!` goal, or a relation of [`fd`](mod@crate::fd). It may bring variables that the term does not have.
        Integer(residual: Residual),
    }
    feature::Feature => {
        /// [`featureo(map, entries)`](crate::maps::featureo), where `map` is what has not been searched yet.
        Feature(map: Term, entries: Term),
    }
    waiting_call::Postponed => {
        /// A call of a `#[waits]` relation. It may bring variables that the term does not have.
        Waiting(call: WaitingCall),
    }
    fd::Selector => {}
    fd::Pending => {}
    integer::Undecided => {}
    waiting::Waiter => {}
    listener::Listener => {}
    mention::Mention => {}
    mention::Indexed => {}
}
