//! What the test targets share.
#![allow(dead_code, reason = "no one target uses all of it")]

use kanren_core::__private::Tuning;
use kanren_core::prelude::*;
use kanren_core::{Error, ToTerm};

pub const NONE: [&str; 0] = [];

/// An integer whose conversion to a term is the error `Overflow`, unless it is `Some`.
#[derive(Clone, Copy)]
pub struct Checked(pub Option<i64>);

pub const TOO_LARGE: Checked = Checked(None);

impl ToTerm for Checked {
    type Kind = i64;

    fn to_term(&self) -> Result<Term, Error> {
        self.0.ok_or_else(|| Error::new(ErrorKind::Overflow, "it is too large"))?.to_term()
    }
}

/// Settings of the engine that must change neither the answers nor their order.
pub fn tunings() -> Vec<(&'static str, Tuning)> {
    let run_ahead = |steps| Tuning { run_ahead: Some(steps), ..Tuning::default() };
    vec![
        ("collecting at every step", Tuning { collect_every_step: true, ..Tuning::default() }),
        ("interpreted", Tuning { interpreted: true, ..Tuning::default() }),
        ("the plain search", run_ahead(0)),
        ("running 3 steps ahead", run_ahead(3)),
        ("running 1000 steps ahead", run_ahead(1000)),
    ]
}

/// Each answer as it prints, constraints included.
#[track_caller]
pub fn shown(query: Query<Answer>) -> Vec<String> {
    query.to_vec().unwrap().iter().map(Answer::to_string).collect()
}

/// As `shown`, sorted. The search must end, with the same answers under every tuning, depth-first and in parallel.
#[track_caller]
pub fn answers(query: Query<Answer>) -> Vec<String> {
    let (mut interleaved, mut depth_first) = (shown(query.clone()), shown(query.clone().depth_first()));
    for (name, tuning) in tunings() {
        assert_eq!(shown(tuning.apply(&query)), interleaved, "{name}");
    }
    interleaved.sort();
    depth_first.sort();
    assert_eq!(depth_first, interleaved, "depth-first");
    let restless = Tuning { collect_every_step: true, ..Tuning::default() };
    let mut parallel = shown(restless.apply(&query).parallel());
    parallel.sort();
    assert_eq!(parallel, interleaved, "parallel");
    interleaved
}

/// As `answers`, and the same with the goals in any order.
#[track_caller]
pub fn in_every_search(query: Query<Answer>) -> Vec<String> {
    let mut in_any_order = shown(query.clone().any_order());
    in_any_order.sort();
    assert_eq!(answers(query), in_any_order, "in any order");
    in_any_order
}

/// The kind of error that a query ends in.
#[track_caller]
pub fn failure(query: Query<Answer>) -> ErrorKind {
    query.to_vec().unwrap_err().kind()
}

/// Runs `work` where recursion with the size of a term, goal or search would overflow.
pub fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap()
}

/// The query under every search and tuning.
pub fn every_way(query: Query) -> Vec<Query> {
    let tuned = tunings().into_iter().map(|(_, tuning)| tuning.apply(&query));
    tuned
        .chain([query.clone(), query.clone().depth_first(), query.clone().any_order(), query.clone().parallel()])
        .collect()
}

/// As `answers`, and also in any goal order, and from tables that an earlier run has left.
#[track_caller]
pub fn with_kept_tables(query: Query<Answer>) -> Vec<String> {
    let mut reordered = shown(query.clone().any_order());
    reordered.sort();
    assert_eq!(reordered, answers(query.clone()), "any order");
    let mut observed = shown(Tuning { interpreted: true, ..Tuning::default() }.apply(&query.clone().any_order()));
    observed.sort();
    assert_eq!(observed, reordered, "any order, interpreted");
    for query in [query.clone(), query.any_order()].map(|query| query.with_tables(&kanren_core::Tables::new())) {
        query.first().unwrap();
        for mut kept in [shown(query.clone()), shown(query)] {
            kept.sort();
            assert_eq!(kept, reordered, "kept tables");
        }
    }
    reordered
}
