//! A place in the source that may be wrong.

use std::fmt;

use super::instance::Location;
use super::layout::{GOAL_WIDTH, clip, indented};

/// A place in the source that may be wrong: a goal, the patterns of a clause, or a fact.
///
/// It prints as the place and, on the next lines, the reason, which says what to try.
#[derive(Clone, Debug)]
pub struct Suspect {
    pub(crate) text: String,
    file: &'static str,
    line: u32,
    reasons: Vec<String>,
}

impl Suspect {
    /// The text of the goal, the patterns or the fact.
    pub fn source(&self) -> &str {
        &self.text
    }

    /// The file that holds it.
    pub fn file(&self) -> &str {
        self.file
    }

    /// The line where it starts. For a fact that was loaded, that is the line of its `db_rel!`.
    pub fn line(&self) -> u32 {
        self.line
    }

    pub(crate) fn new(location: Location, reasons: Vec<String>) -> Self {
        Self { text: location.text.to_owned(), file: location.file, line: location.line, reasons }
    }

    pub(crate) fn lines(&self) -> Vec<String> {
        let heading: String = format!("{}  at {}:{}", clip(&self.text, GOAL_WIDTH), self.file, self.line);
        [vec![heading], indented(self.reasons.clone())].concat()
    }
}

impl fmt::Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines().join("\n"))
    }
}
