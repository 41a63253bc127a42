//! [`Query::any_order`]: a selection rule, which chooses the goal of a conjunction that runs next. The interpreter runs
//! it.
//!
//! A branch has a *resolvent*: the goals that are pending. Running one may put its body goals in its place.
//!
//! | File, after those that it uses | Job |
//! |---|---|
//! | `recursion`, `clauses`, `procedure` | What is known of a goal's code before it runs. |
//! | `line`, `pending` | A pending goal, and its place in the written order. |
//! | `probe`, `rank`, `assess` | Which clauses a goal may use, whether it may run yet, and how good a choice it is. |
//! | `queue`, `ageing`, `resolvent` | Keeping the goals, and choosing one. |
//! | `inbox`, `observed`, `speculation`, `solve` | Handing goals to the interpreter, and taking in what it leaves. |
//!
//! The best goal runs next, but now and then the oldest does. That makes a query end if it does in any order: on an
//! endless branch every goal runs at last, with a clause that fails none of the others, and the same clauses would make
//! an endless branch in any other order. The ranking decides only speed.

mod ageing;
mod assess;
mod clauses;
mod inbox;
mod line;
mod observed;
mod pending;
mod probe;
mod procedure;
mod queue;
mod rank;
mod recursion;
mod resolvent;
mod solve;
mod speculation;

use crate::query::{Query, Strategy};

impl<T> Query<T> {
    /// Lets the engine choose which goal of a conjunction runs next, in the query and in every relation that it
    /// reaches.
    ///
    /// For pure relations the answers are those of the default search, each as often, in an order that is the same on
    /// every run but may change in a release. If they are also untabled, and the query ends with the goals in some
    /// order, then it ends. No time is promised: goals that are in a good order run several times faster without this.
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
    /// Rust code that may have effects waits for the calls written before it. `project!`, `conda!`, `condu!` and
    /// `onceo!` wait until what they look at is ground. `lvaro`, `nonlvaro` and `copy_termo` are the error
    /// [`Unsupported`](crate::ErrorKind::Unsupported). Of this and [`depth_first`](Self::depth_first), the later call
    /// wins.
    pub fn any_order(mut self) -> Self {
        self.request.strategy = Strategy::AnyOrder(solve::install);
        self
    }
}
