//! The shortcuts that compiled steps take, against the interpreter, which takes none.

use crate::generate_computing::source;
use crate::support::tunings;
use kanren_core::__private::Tuning;
use kanren_core::prelude::*;
use std::cell::RefCell;

type Start = fn() -> Query<Answer>;

thread_local! {
    static EFFECTS: RefCell<Vec<i64>> = const { RefCell::new(Vec::new()) };
}

#[allow(warnings, clippy::all)]
mod generated {
    use super::{EFFECTS, Start};
    use kanren_core::prelude::*;

    fn halved(value: i64) -> i64 {
        value / 2
    }

    fn noted(value: i64) -> i64 {
        EFFECTS.with_borrow_mut(|effects| effects.push(value));
        halved(value)
    }

    fn checked(value: i64) -> Result<i64, &'static str> {
        if value == 3 { Err("three") } else { Ok(value) }
    }

    include!(concat!(env!("OUT_DIR"), "/computing.rs"));
}

/// The answers and any error, each with how many effects came before it, and all the effects.
fn history(query: Query<Answer>) -> (Vec<(String, usize)>, Vec<i64>) {
    let seen = |text: String| (text, EFFECTS.with_borrow(Vec::len));
    let answers = query.iter().map(|answer| seen(answer.map_or_else(|error| error.to_string(), |a| a.to_string())));
    (answers.collect(), EFFECTS.take())
}

#[test]
fn shortcuts_change_no_answer_error_or_effect() {
    let (mut answers, mut effects) = (0, 0);
    for &(seed, start) in generated::PROGRAMS {
        for query in [start(), start().depth_first()] {
            let expected = history(Tuning { interpreted: true, run_ahead: Some(0), ..Tuning::default() }.apply(&query));
            for (setting, tuning) in tunings().into_iter().chain([("the default", Tuning::default())]) {
                assert_eq!(history(tuning.apply(&query)), expected, "seed {seed}, {setting}:\n{}", source(seed));
            }
            (answers, effects) = (answers + expected.0.len(), effects + expected.1.len());
        }
    }
    let least = 10 * generated::PROGRAMS.len();
    assert!(answers > least && effects > least, "only {answers} answers and {effects} effects were compared");
}
