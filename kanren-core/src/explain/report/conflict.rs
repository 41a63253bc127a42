//! A set of goals that cannot all hold, and its paragraph of text. `trials::conflict` finds the set, and `screen`
//! prints it.

use super::instance::{Instance, Notation};
use super::layout::{GOAL_WIDTH, best, clip, table};
use super::printer::GoalPrinter;

/// A conflict is not printed in fewer rows than this, unless it has fewer goals.
const MIN_ROWS: usize = 4;

/// Goals of a query that cannot all hold, whatever its other goals say.
#[derive(Clone, Debug)]
pub struct Conflict {
    pub(crate) clues: Vec<Clue>,
}

impl Conflict {
    /// The goals, in the order in which they run.
    pub fn clues(&self) -> &[Clue] {
        &self.clues
    }

    /// Whether each goal [is needed](Clue::is_needed).
    pub fn is_minimal(&self) -> bool {
        self.clues.iter().all(Clue::is_needed)
    }
}

/// One goal of a [`Conflict`].
#[derive(Clone, Debug)]
pub struct Clue {
    pub(crate) goal: Instance,
    pub(crate) is_needed: bool,
    pub(crate) is_suspect: bool,
    /// Whether Rust code made the goal, so that its source text may not tell it from others.
    pub(crate) is_generated: bool,
    pub(crate) is_alternative: bool,
}

impl Clue {
    /// The goal, with the values that it saw when it was first reached.
    pub fn goal(&self) -> &Instance {
        &self.goal
    }

    /// Whether the other goals of the conflict were seen not to conflict without this one. If not, their search was too
    /// long to finish, or came to effectful Rust code with new values.
    pub fn is_needed(&self) -> bool {
        self.is_needed
    }

    /// Whether the whole query was seen to have an answer without this one goal. If just one goal is wrong, it is such
    /// a one.
    pub fn is_suspect(&self) -> bool {
        self.is_suspect
    }

    /// Whether it stands in one of several clauses or arms, or is the patterns of one. The conflict then has a goal in
    /// each of the others too.
    pub fn is_alternative(&self) -> bool {
        self.is_alternative
    }

    fn text(&self) -> String {
        let goal: &Instance = &self.goal;
        match goal.notation {
            Notation::Clause => format!("the clause {}", clip(goal.source(), GOAL_WIDTH)),
            _ if !self.is_generated => clip(goal.source(), GOAL_WIDTH),
            Notation::Comparison(_) if goal.in_rule().is_none() => {
                format!(
                    "{}, as {}",
                    clip(goal.source(), GOAL_WIDTH / 2),
                    GoalPrinter::default().goal(goal, GOAL_WIDTH / 2)
                )
            }
            _ => GoalPrinter::default().goal(goal, GOAL_WIDTH),
        }
    }
}

// `is_about_one` says that the question is `why_not` or `why`. The "it" of the text is then the answer asked about.
impl Conflict {
    pub(crate) fn heading(&self, is_about_one: bool) -> String {
        let (these, this) = if is_about_one { ("For it, these", "For it, this") } else { ("These", "This") };
        match self.clues.len() {
            1 => format!("{this} goal cannot hold, whatever the others say:"),
            count if self.clues.iter().any(Clue::is_alternative) => {
                format!("{these} {count} goals rule out every clause and arm:")
            }
            2 => format!("{these} two goals cannot both hold:"),
            count => format!("{these} {count} goals cannot all hold:"),
        }
    }

    /// The goals and the notes under them, unless too few of the goals fit in `room` lines.
    pub(crate) fn lines(&self, room: usize, is_about_one: bool) -> Option<Vec<String>> {
        let (clues, notes) = (&self.clues, self.notes(is_about_one));
        let room: usize = room.checked_sub(notes.len()).filter(|&room| room >= clues.len().min(MIN_ROWS))?;
        let shown = best(clues.len(), if clues.len() > room { room - 1 } else { room }, |at| !clues[at].is_suspect);
        let row = |&at: &usize| {
            let mark: char = if clues[at].is_suspect && !clues.iter().all(Clue::is_suspect) { '*' } else { ' ' };
            vec![format!("{mark} {}", clues[at].text()), format!("at {}", clues[at].goal.location)]
        };
        let mut lines: Vec<String> = table(shown.iter().map(row).collect());
        if shown.len() < clues.len() {
            lines.push(format!("  and {} more; `conflict()` lists them all", clues.len() - shown.len()));
        }
        Some([lines, notes].concat())
    }

    /// An empty line and the sentences that go under the goals, or nothing.
    fn notes(&self, is_about_one: bool) -> Vec<String> {
        let (clues, mut notes) = (&self.clues, vec![String::new()]);
        let suspects: usize = clues.iter().filter(|clue| clue.is_suspect).count();
        if suspects > 0 && clues.len() > 1 {
            let which: &str = match suspects {
                2 if clues.len() == 2 => "either of them",
                _ if suspects == clues.len() => "any one of them",
                1 => "the one marked *",
                _ => "any one marked *",
            };
            let effect: &str = if is_about_one { "it is an answer" } else { "the query has an answer" };
            notes.push(format!("Without {which}, {effect}."));
        }
        match clues.iter().filter(|clue| !clue.is_needed).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => notes.push(format!(
                "The goal at line {} may play no part; the search without it was undecided.",
                only.goal.line()
            )),
            _ => notes.push("Some of them may play no part; the search without them was undecided.".to_owned()),
        }
        if notes.len() > 1 { notes } else { Vec::new() }
    }
}
