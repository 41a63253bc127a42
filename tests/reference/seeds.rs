//! Which seeds to try.

use std::ops::Range;

/// The range in the environment variable `name`, written `100..300`, or else `default`.
pub fn seeds(name: &str, default: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var(name) else { return default };
    let range = text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    range.unwrap_or_else(|| panic!("{name} is {text:?}, but must be a range such as 100..300"))
}
