//! The public relations. Those on lists are each a [`Request`], whose [`Demand`] says what its three terms mean.

use std::any::Any;

use super::declare::impose_types;
use super::optimize::optimize;
use super::pending::{Demand, Request};
use super::propagate::solve;
use crate::machine::{Machine, Word};
use crate::search::{Body, Capture, Goal, Search, Step, relations};
use crate::term::{Site, Term};

fn post(search: &mut Search, demand: Demand, terms: [Word; 3]) -> Step {
    let machine: &mut Machine = &mut search.machine;
    Step::when(impose_types(machine) && solve(machine, |solver| Request::new(demand, terms).post(solver)))
}

relations! {
    /// The items of the list `xs` all differ. Here and in [`element`] and [`count`], they are integers, or else all
    /// `bool`s or all values of one fieldless enum.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let query = run!(|x: i64, y: i64| { fd!([x, y] in 1..=3); fd::distinct([x, y, 2]) });
    /// assert_eq!(query.to_vec().unwrap(), [(1, 3), (3, 1)]);
    /// ```
    pub fn distinct(xs) |search| post(search, Demand::Distinct, [xs, Word::NIL, Word::NIL]);

    /// The integers of the list `xs` add up to `total`.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|x: i64| fd::sum([1, x, x], 9)).to_vec().unwrap(), [4]);
    /// ```
    pub fn sum(xs, total) |search| post(search, Demand::Sum, [xs, total, Word::NIL]);

    /// `x` is the item at position `i` of the list `xs`, counting from 0.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|i: usize| fd::element(i, [7, 9, 7], 7)).to_vec().unwrap(), [0, 2]);
    /// ```
    pub fn element(i, xs, x) |search| post(search, Demand::Element, [xs, i, x]);

    /// `n` items of the list `xs` equal `value`. Counts over one list reason together.
    ///
    /// Here and in [`dot`], [`disjoint`] and [`cumulative`], a variable that is left without bounds is the error
    /// [`Unbound`](crate::ErrorKind::Unbound), and lists of different lengths fail.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|x: i64| fd::count([7, x, 9], 7, 2)).to_vec().unwrap(), [7]);
    /// ```
    pub fn count(xs, value, n) |search| post(search, Demand::Count, [xs, n, value]);

    /// `total` is the sum of the products of `weights` and `xs`. It waits until the weights are known.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let query = run!(|x: i64, y: i64| { fd!([x, y] in 0..=9); fd::dot([5, 7], [x, y], 31) });
    /// assert_eq!(query.to_vec().unwrap(), [(2, 3)]);
    /// ```
    pub fn dot(weights, xs, total) |search| post(search, Demand::Dot, [xs, weights, total]);

    /// No two of the tasks with these `starts` and `lengths` overlap. No length is negative, and a task of length 0
    /// overlaps nothing.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let query = run!(|start: i64| { fd!(start in 0..=5); fd::disjoint([2, start], [3, 2]) });
    /// assert_eq!(query.to_vec().unwrap(), [0, 5]);
    /// ```
    pub fn disjoint(starts, lengths) |search| post(search, Demand::Disjoint, [starts, lengths, Word::NIL]);

    /// At no moment do the running tasks need more than `capacity`. No length, need or capacity is negative.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let query = run!(|start: i64| { fd!(start in 0..=3); fd::cumulative([0, 1, start], [4, 2, 1], [1, 1, 2], 3) });
    /// assert_eq!(query.to_vec().unwrap(), [0, 3]);
    /// ```
    pub fn cumulative(starts, lengths, needs, capacity) |search| {
        let rest: Word = search.machine.tuple([needs, capacity]);
        post(search, Demand::Cumulative, [starts, lengths, rest])
    };

    /// Following `next`, whose indexes count from 0, visits every place once and comes back. It gives the items their
    /// range.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let query = run!(|next: [usize; 3]| fd::circuit(next));
    /// assert_eq!(query.to_vec().unwrap(), [[1, 2, 0], [2, 0, 1]]);
    /// ```
    pub fn circuit(next) |search| post(search, Demand::Circuit, [next, Word::NIL, Word::NIL]);

    /// Tries every value of the variables in `xs`, at any depth, in an order that is the same on every run.
    ///
    /// A query labels its answers by itself. Use this where a later goal needs values, or to have an answer for each
    /// labelling of variables that are not shown. A variable that has no bounds yet is labelled at the end of the
    /// branch; if it has none then, the error is [`Unbound`](crate::ErrorKind::Unbound).
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let query = run!(|q: String| fresh!(|n| {
    ///     fd!(n in 1..=3);
    ///     fd::label([n]);
    ///     project!(|n: usize| q == { "*".repeat(n) });
    /// }));
    /// assert_eq!(query.to_vec().unwrap(), ["*", "**", "***"]);
    /// ```
    pub fn label(xs) |search| search.jump(super::label::label, [xs]);

    /// Gives the variables in `xs` one labelling for which `cost` is least.
    ///
    /// It searches where it stands, so the constraints must come before it. If a limit stops it, the error has the
    /// [best labelling so far](crate::Error::best_labelling).
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let query = run!(|x: i64, cost: i64| { fd!(x in -9..=9 && cost == x * x - 6 * x); fd::minimize(cost, [x]) });
    /// assert_eq!(query.to_vec().unwrap(), [(3, -9)]);
    /// ```
    pub fn minimize(cost, xs) |search| optimize(search, [cost, xs], 1);

    /// As [`minimize`], for the greatest `cost`.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let query = run!(|x: i64| { fd!(x * x <= 1_000_000_000); fd::maximize(x, [x]) });
    /// assert_eq!(query.to_vec().unwrap(), [31_622]);
    /// ```
    pub fn maximize(cost, xs) |search| optimize(search, [cost, xs], -1);
}
