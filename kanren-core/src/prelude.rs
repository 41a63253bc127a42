//! What most programs need: `use kanren_core::prelude::*;`.

pub use crate::library::*;
pub use crate::{Answer, CancelToken, Db, ErrorKind, Goal, Logic, Query, Tables, Term};
pub use crate::{all, conda, conde, condu, everyg, findall, fresh, matcha, matche, matchu, not, onceo, run};
pub use crate::{db, db_rel, fact, try_fact};
pub use crate::{defna, defne, defnu, defrel, grammar, tabled};
pub use crate::{each, fd, pred, project, rust, term, try_term, when};
