//! What most programs need: `use kanren_core::prelude::*;`.

pub use crate::library::*;
pub use crate::{Answer, Db, ErrorKind, Goal, Logic, Query, Term};
pub use crate::{all, conda, conde, condu, defne, defrel, everyg, findall, fresh, matche, not, onceo, run};
pub use crate::{db, db_rel, fact, try_fact};
pub use crate::{each, fd, pred, project, rust, term, try_term, when};
