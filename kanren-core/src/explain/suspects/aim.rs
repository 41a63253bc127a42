//! What the user wants of the query, and how well the answers after an edit meet that.

use rustc_hash::FxHashSet;

use crate::constraints::Snapshot;
use crate::explain::print::{ELLIPSIS, clip, counted};
use crate::explain::sample::{End, Sample};
use crate::query::{Request, Wanted};
use crate::term::Term;

/// The most characters of an answer in the words for an effect.
const ANSWER_WIDTH: usize = 30;

pub(in crate::explain) enum Aim {
    /// That it has an answer.
    Any,
    /// That it has answers, and ends.
    End,
    /// That it has this answer.
    Gain(Wanted),
    /// That it gives this answer as it is, and soon. So far it is one of many, or a case of an open one.
    Show(Wanted),
    /// That it does not have this answer, or has it less often.
    Lose(Wanted),
}

impl Aim {
    fn wanted(&self) -> Option<&Wanted> {
        if let Self::Gain(wanted) | Self::Show(wanted) | Self::Lose(wanted) = self { Some(wanted) } else { None }
    }

    pub(super) fn answer(&self) -> Option<&Term> {
        self.wanted().map(|wanted| &wanted.term)
    }

    /// The query, narrowed to the answer that is asked about.
    pub(super) fn focused(&self, request: &Request) -> Request {
        Request { wanted: self.wanted().cloned(), ..request.clone() }
    }

    /// Whether the focused query must have an answer after an edit, or must have none. That is quick to see.
    pub(super) fn demand(&self, before: &Sample) -> Option<bool> {
        match self {
            Self::Any | Self::Gain(_) | Self::Show(_) => Some(true),
            Self::Lose(Wanted { term, .. }) if before.count(term) <= 1 && !before.has_open_answers() => Some(false),
            Self::Lose(_) | Self::End => None,
        }
    }

    /// For an edit that meets the [`demand`](Self::demand): what its answers add to its odds, and its effect in words.
    /// `None` if it does not help.
    ///
    /// A program that is right tends to end, and to give few answers, none of them open or repeated.
    pub(super) fn judge(&self, before: &Sample, after: &Sample) -> Option<(f32, String)> {
        let (old, distinct): (FxHashSet<&Snapshot>, FxHashSet<&Snapshot>) =
            (before.answers.iter().collect(), after.answers.iter().collect());
        let is_unasked = |answer: &&&Snapshot| !old.contains(*answer) && Some(&answer.term) != self.answer();
        let (new, lost) = (distinct.iter().filter(is_unasked).count(), old.difference(&distinct).count());
        let (count, ends) = (after.answers.len(), matches!(after.end, End::Complete));
        let bits = |count: usize| (1.0 + count as f32).log2();
        let unless = |holds: bool, cost: f32| if holds { 0.0 } else { cost };
        let flaws: f32 = unless(ends, 4.0)
            + unless(!matches!(after.end, End::Stopped(_)), 3.0)
            + unless(distinct.len() == count, 2.0)
            + unless(!after.has_open_answers(), 3.0);
        let answers: String = counted(count as u64, "answer");
        let (cost, effect): (f32, String) = match self {
            Self::End if !ends || count == 0 => return None,
            Self::Any | Self::End => {
                let effect: String = match &after.answers[..] {
                    _ if after.is_yes_or_no => "then the query holds".to_owned(),
                    [only] if ends && !clip(only, ANSWER_WIDTH).ends_with(ELLIPSIS) => {
                        format!("then the only answer is {only}")
                    }
                    _ if ends => format!("then it ends with {answers}"),
                    _ => "then there is an answer".to_owned(),
                };
                (bits(new), effect)
            }
            Self::Gain(Wanted { term, .. }) | Self::Show(Wanted { term, .. }) => {
                // An open answer covers many, and is seldom what was meant.
                let is_exact: bool = after.count(term) > 0 || !term.is_ground();
                if matches!(self, Self::Show(_)) && !(is_exact && ends) || ends && !after.has(term) {
                    return None;
                }
                let effect: String = match count {
                    1 if ends && is_exact => "then it is the only answer".to_owned(),
                    _ if ends && is_exact => format!("then it is one of {answers}"),
                    _ => "then it is an answer".to_owned(),
                };
                (1.5 * bits(new) + 0.3 * bits(count) + unless(is_exact, 3.0), effect)
            }
            Self::Lose(Wanted { term, .. }) => {
                let left: usize = after.count(term);
                let is_seen: bool = ends || self.demand(before).is_some();
                if !is_seen || count == 0 || left >= before.count(term).max(1) || left == 0 && after.has(term) {
                    return None;
                }
                let effect: String = match left {
                    0 if ends => format!("then it is gone, and the query has {answers}"),
                    0 => "then it is gone".to_owned(),
                    _ => format!("then it comes {}", if left == 1 { "only once" } else { "less often" }),
                };
                (unless(new == 0, 3.0) + bits(new) + 0.5 * bits(lost.min(count)), effect)
            }
        };
        Some((-cost - flaws, effect))
    }
}
