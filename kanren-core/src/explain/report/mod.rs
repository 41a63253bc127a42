//! What an explanation consists of, and how it prints. All of it is owned data: nothing here runs a search.

mod conflict;
mod derivation;
mod explanation;
mod failure;
mod instance;
mod layout;
mod printer;
mod privacy;
mod profile;
mod screen;
mod suspect;
mod terms;
mod wording;

pub use conflict::{Clue, Conflict};
pub(super) use derivation::Derivation;
pub use derivation::{Choice, Inference};
pub use explanation::{Explanation, Outcome};
pub(super) use failure::CallChain;
pub use failure::{Cause, Failure};
pub use instance::Instance;
pub(super) use instance::{Location, NamedVariable, Notation};
pub(super) use layout::{ELLIPSIS, GOAL_WIDTH, WIDTH, clip, counted, grouped, length};
pub(super) use printer::GoalPrinter;
pub(super) use privacy::Privacy;
pub use profile::{Profile, Usage};
pub use suspect::Suspect;
pub(super) use terms::{ellipsis, fields, is_atom, is_ellipsis, parts, rebuilt};
pub(super) use wording::{error_text, reason};
