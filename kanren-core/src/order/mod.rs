//! [`Query::any_order`]: a search that chooses which goal of a conjunction runs next.
//!
//! 1. A body's outline is made into *routines*, once (`analysis`, `layout`, `prepare`).
//! 2. A branch has an *agenda* of pending calls. To run one is to enter a clause: its primitive goals run, and its other
//!    goals take the call's place (`engine`, `control`).
//! 3. New calls, and those whose variables have been bound, are probed and ranked (`clause`, `rank`). The best runs next,
//!    but now and then the oldest does (`agenda`).
//!
//! That last is what makes a query end if any order does. On an endless branch every call runs at last, with a clause
//! that fails none of the others, and the same clauses would make an endless branch in any other order. The ranking
//! decides only speed.
//!
//! Forks, turns, tables, guards and limits are those of the default search. Under an observer, the interpreter runs the
//! calls that the agenda chooses (`observed`).

mod agenda;
mod analysis;
mod bodies;
mod call;
mod clause;
mod control;
mod engine;
mod layout;
mod mailbox;
mod observed;
mod prepare;
mod queue;
mod rank;
mod routine;
mod template;

use call::Call;
use engine::Engine;
use routine::RoutineId;

use crate::machine::Word;
use crate::query::{Query, Strategy};
use crate::search::{Search, Step};

impl<T> Query<T> {
    /// Lets the engine choose which goal of a conjunction runs next, in the query and in every relation that it reaches.
    ///
    /// For pure relations the answers are those of the default search, each as often, in an order that is the same on
    /// every run but may change in a release. If they are also untabled, and the query ends with the goals in some order,
    /// then it ends. No time is promised: goals that are in a good order run several times faster without this.
    ///
    /// ```
    /// use kanren_core::prelude::*;
    ///
    /// // As written, this would try longer and longer lists for ever.
    /// let query = run!(|l: Vec<i64>| { membero(1, l); membero(2, l); l == [_, _] });
    /// let mut lists = query.any_order().to_vec()?;
    /// lists.sort();
    /// assert_eq!(lists, [[1, 2], [2, 1]]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    ///
    /// `project!`, `conda!`, `condu!` and `onceo!` wait until what they look at is ground. `lvaro`, `nonlvaro` and
    /// `copy_termo` are the error [`Unsupported`](crate::ErrorKind::Unsupported). Of this and
    /// [`depth_first`](Self::depth_first), the later call wins.
    pub fn any_order(mut self) -> Self {
        self.request.strategy = Strategy::AnyOrder(install);
        self
    }
}

/// Makes the goal that `search` enters next the first call of an agenda.
fn install(search: &mut Search) {
    let launch: fn(&mut Search) = if search.interpreter.is_some() {
        observed::install(search);
        observed::begin_deferred
    } else {
        mailbox::install(search);
        |search| search.push(start, [])
    };
    search.launcher = Some(launch);
    launch(search);
}

fn start(search: &mut Search) -> Step {
    Engine::start(search, |engine| engine.receive(Call::first(RoutineId::placeholder(), Word::NIL), None))
}
