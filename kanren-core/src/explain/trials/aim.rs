//! What the user wants of the query, and how well the answers after an edit meet that.
//!
//! `question` chooses the [`Aim`]. For each edit that it tries, `repairs` has a [`Judge`] compare the query's first
//! answers, a [`Sample`], with those before the edit. Scores are in bits, as in `prior`, and the weights are heuristic.
//! An *open* answer is one with a variable.

use std::collections::HashSet;

use super::runner::{Ending, Sample};
use crate::constraints::Reified;
use crate::explain::report::{ELLIPSIS, Privacy, clip, counted};
use crate::query::Wanted;
use crate::term::Term;

/// How much the answers after an edit count, beside the text of the program.
const ANSWER_WEIGHT: f32 = 1.5;
/// The most characters of an answer in the words for an effect.
const ANSWER_WIDTH: usize = 30;

pub(crate) enum Aim {
    /// The query should have an answer.
    Any,
    /// The query should have answers, and end.
    End,
    /// The query should have this answer.
    Gain(Wanted),
    /// The query should give this answer as it is, and soon. So far it is one of many, or a case of an open one.
    Show(Wanted),
    /// The query should not have this answer, or should have it less often.
    Lose(Wanted),
}

impl Aim {
    pub(crate) fn wanted(&self) -> Option<&Wanted> {
        if let Self::Gain(wanted) | Self::Show(wanted) | Self::Lose(wanted) = self { Some(wanted) } else { None }
    }
}

/// An aim, and what the query gives as it stands.
pub(super) struct Judge<'a> {
    pub(super) aim: &'a Aim,
    pub(super) before: &'a Sample,
    /// Whether the query asks only whether its goal holds, as `run!(|_| ..)` does.
    pub(super) is_yes_or_no: bool,
}

impl Judge<'_> {
    pub(super) fn has_open_answer(&self, sample: &Sample) -> bool {
        !self.is_yes_or_no && sample.answers.iter().any(|answer| !answer.term.is_ground())
    }

    /// What an edit must do to the query when that is narrowed to the wanted answer, which is quick to see:
    /// `Some(true)` if the query must then have an answer, `Some(false)` if it must have none, and `None` if only all
    /// its answers tell.
    pub(super) fn demand(&self) -> Option<bool> {
        match self.aim {
            Aim::Any | Aim::Gain(_) | Aim::Show(_) => Some(true),
            Aim::Lose(wanted) if self.before.count(&wanted.term) <= 1 && !self.has_open_answer(self.before) => {
                Some(false)
            }
            Aim::Lose(_) | Aim::End => None,
        }
    }

    /// What the answers `after` an edit that meets the [`demand`](Self::demand) add to its score; `None` if it does not
    /// help. A program that is right tends to end, and to give few answers, none of them open or repeated.
    pub(super) fn score(&self, after: &Sample) -> Option<f32> {
        let [old, distinct] = [self.before, after].map(|sample| sample.answers.iter().collect::<HashSet<&Reified>>());
        let asked: Option<&Term> = self.aim.wanted().map(|wanted| &wanted.term);
        let new: usize = distinct.difference(&old).filter(|answer| Some(&answer.term) != asked).count();
        let (count, ends) = (after.answers.len(), after.is_complete());
        let bits = |count: usize| (1.0 + count as f32).log2();
        let unless = |holds: bool, cost: f32| if holds { 0.0 } else { cost };
        let flaws: f32 = unless(ends, 4.0)
            + unless(!matches!(after.end, Ending::Stopped(_)), 3.0)
            + unless(distinct.len() == count, 2.0)
            + unless(!self.has_open_answer(after), 3.0);
        // Answers that are new, or lost, beside the one asked about count against the edit.
        let cost: f32 = match self.aim {
            Aim::End if !ends || count == 0 => return None,
            Aim::Any | Aim::End => bits(distinct.len()),
            Aim::Gain(Wanted { term, .. }) | Aim::Show(Wanted { term, .. }) => {
                let is_exact: bool = is_exact(after, term);
                if matches!(self.aim, Aim::Show(_)) && !(is_exact && ends) || ends && after.fitting(term).is_none() {
                    return None;
                }
                1.5 * bits(new) + 0.3 * bits(count) + unless(is_exact, 3.0)
            }
            Aim::Lose(Wanted { term, .. }) => {
                let (left, is_seen) = (after.count(term), ends || self.demand().is_some());
                let is_lost: bool =
                    if left == 0 { after.fitting(term).is_none() } else { left < self.before.count(term) };
                if !is_seen || count == 0 || !is_lost {
                    return None;
                }
                unless(new == 0, 3.0) + bits(new) + 0.5 * bits(old.difference(&distinct).count().min(count))
            }
        };
        Some(-ANSWER_WEIGHT * (cost + flaws))
    }

    /// What an edit that helps was seen to do, in words that follow "then". Their "it" is the query, or the answer
    /// asked about.
    pub(super) fn effect(&self, after: &Sample, privacy: &mut Privacy) -> String {
        let (answers, ends) = (counted(after.answers.len() as u64, "answer"), after.is_complete());
        let mut is_brief = |answer: &Reified| {
            !clip(answer, ANSWER_WIDTH).ends_with(ELLIPSIS)
                && answer.constraints.is_empty()
                && !privacy.withholds(&answer.term)
        };
        match (self.aim, &after.answers[..]) {
            (Aim::Any | Aim::End, _) if self.is_yes_or_no => "the query holds".to_owned(),
            (Aim::Any | Aim::End, [only]) if ends && is_brief(only) => format!("the only answer is {only}"),
            (Aim::Any | Aim::End, _) if ends => format!("it ends with {answers}"),
            (Aim::Any | Aim::End, _) => "there is an answer".to_owned(),
            (Aim::Lose(wanted), _) => match after.count(&wanted.term) {
                0 if ends => format!("it is gone, and the query has {answers}"),
                0 => "it is gone".to_owned(),
                1 => "it comes only once".to_owned(),
                _ => "it comes less often".to_owned(),
            },
            (Aim::Gain(wanted) | Aim::Show(wanted), _) if !ends || !is_exact(after, &wanted.term) => {
                "it is an answer".to_owned()
            }
            (_, [_]) => "it is the only answer".to_owned(),
            _ => format!("it is one of {answers}"),
        }
    }
}

/// Whether `term` is an answer as it is. An open answer covers many, and is seldom what was meant.
fn is_exact(sample: &Sample, term: &Term) -> bool {
    sample.count(term) > 0 || !term.is_ground()
}
