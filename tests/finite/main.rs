//! Finite types, and conditions in `fd!`.

mod brute_force;
mod conditions;
#[path = "../support/grids.rs"]
mod generated_grids;
mod grids;
#[path = "../support/maps.rs"]
mod maps;
mod meetings;
#[path = "../support/mod.rs"]
mod support;
mod types;

use std::fmt::Debug;

use kanren_core::prelude::*;

#[derive(Logic, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[rustfmt::skip]
enum Color { Red, Blue, Green }

#[derive(Logic, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[rustfmt::skip]
enum House { First, Second, Third }

#[derive(Logic, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[rustfmt::skip]
enum Kind { Knight, Knave }

#[derive(Logic, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[rustfmt::skip]
enum Coin { Dime = 10, Penny = 1, Debt = -5, Nickel = 5 }

/// The sorted answers, which must be the same under every search and tuning.
#[track_caller]
fn values<T: Ord + Debug + 'static>(query: Query<T>) -> Vec<T> {
    let sorted = |query: Query<T>| {
        let mut all = query.max_steps(2_000_000).to_vec().unwrap();
        all.sort();
        all
    };
    let expected = sorted(query.clone());
    let tuned = support::tunings().into_iter().map(|(_, tuning)| tuning.apply(&query));
    for (way, other) in
        tuned.chain([query.clone().depth_first(), query.clone().any_order(), query.clone().parallel()]).enumerate()
    {
        assert_eq!(sorted(other), expected, "way {way}");
    }
    expected
}
