//! Explanations, traces, profiles and search trees.

#[path = "../support/mod.rs"]
mod support;

mod conflicts;
mod data;
mod derivations;
mod effects;
mod extensions;
mod failures;
mod limits;
mod missing;
mod parses;
mod passed;
mod questions;
mod sources;
mod suspects;
mod traces;
mod trees;
mod types;

use kanren_core::__private::Tuning;
use kanren_core::Explanation;
use kanren_core::explain::Outcome;
use kanren_core::prelude::*;

/// The explanation, which must fit on a screen and be the same however often the collector runs.
#[track_caller]
fn explained<T>(query: Query<T>) -> Explanation {
    let explanation = query.explain();
    let text = explanation.to_string();
    assert!(text.lines().count() <= 24, "{text}");
    assert_eq!(Tuning { collect_every_step: true, ..Tuning::default() }.apply(&query).explain().to_string(), text);
    explanation
}

/// The explanation of a query that has no answer.
#[track_caller]
fn empty<T>(query: Query<T>) -> Explanation {
    assert!(query.first().unwrap().is_none());
    let explanation = explained(query);
    assert!(matches!(explanation.outcome(), Outcome::Empty), "{explanation}");
    explanation
}

#[track_caller]
fn assert_says(text: impl ToString, phrase: &str) {
    let text = text.to_string();
    assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
}

defne! {
    fn lookupo(env, key, value) {
        ([(key, value), ..], _, _),
        ([(other, _), ..rest], _, _) => { key != other; lookupo(rest, key, value) },
    }

    fn naturalo(n) {
        ([]),
        ([:s, ..smaller]) => naturalo(smaller),
    }
}

db_rel!(edge(from, to));

defrel! {
    #[tabled]
    fn patho(from, to) { conde!(edge(from, to), fresh!(|stop| { patho(from, stop); edge(stop, to) })) }
}
