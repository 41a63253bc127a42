//! Running a query again with changes, to learn what is wrong with it.
//!
//! Every such *trial* goes through one [`Runner`], which bounds it and keeps it from running effectful code. A `survey`
//! lists the *mutation sites* and the clues of the program. A `mutant` is the program with some edits. The `repairs`
//! are the single edits that give what the user wants, and a `conflict` is what is left after omitting all that can be.

mod aim;
mod clues;
pub(super) mod conflict;
mod consistency;
mod edit;
pub(super) mod missing;
mod mutant;
pub(super) mod nearest;
mod prior;
pub(super) mod recursion;
mod repairs;
mod runner;
mod site;
mod survey;

pub(super) use aim::Aim;
pub(super) use repairs::Repairs;
pub(super) use runner::{Ending, MAX_ANSWERS, MAX_STEPS, Runner, Sample};
pub(super) use survey::Survey;
