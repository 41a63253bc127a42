//! A constraint that is left in an answer, apart from any run: how it is ordered, printed and posted again.

use std::fmt;

use super::{DeclaredType, WaitingCall, absent, differ, has_features};
use crate::fd::{Residual, Rule, declare_finite};
use crate::machine::{Machine, Sort, Word};
use crate::term::{Namer, Term, View, sorting};

/// A condition that an [`Answer`](crate::Answer) puts on its variables.
///
/// Its variables are those of the answer's term, as their [`Var`](crate::Var)s show. Print the answer, not the
/// constraint, to see them numbered alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constraint {
    /// `left != right`. When it takes several equalities to break it, the sides are tuples, or lists if that is more
    /// than 255.
    Differ(Term, Term),
    /// `symbolo(variable)`.
    Symbol(Term),
    /// `numbero(variable)`.
    Number(Term),
    /// `stringo(variable)`.
    String(Term),
    /// `integero(variable)`.
    IsInteger(Term),
    /// `absento(term, variable)`.
    Absent(Term, Term),
    /// `variable: Type`, for a variable of a finite type that is not in the answer's term.
    Typed(Term, DeclaredType),
    /// An `fd!` goal, or a relation of [`fd`](mod@crate::fd). It may bring variables that the term does not have.
    Integer(Residual),
    /// [`featureo(map, entries)`](crate::maps::featureo), where `map` is what has not been searched yet.
    Feature(Term, Term),
    /// A call of a `#[waits]` relation. It may bring variables that the term does not have.
    Waiting(WaitingCall),
}

impl Constraint {
    /// That `variable` is of `sort`.
    pub(super) fn of_sort(sort: Sort, variable: Term) -> Self {
        match sort {
            Sort::SYMBOL => Self::Symbol(variable),
            Sort::STRING => Self::String(variable),
            Sort::NUMBER => Self::Number(variable),
            _ => Self::IsInteger(variable),
        }
    }

    /// The sort that the constraint confines its variable to, if it is `symbolo` or the like.
    pub(super) fn sort(&self) -> Option<Sort> {
        match self {
            Self::Symbol(_) => Some(Sort::SYMBOL),
            Self::String(_) => Some(Sort::STRING),
            Self::Number(_) => Some(Sort::NUMBER),
            Self::IsInteger(_) => Some(Sort::INTEGER),
            _ => None,
        }
    }

    /// The terms that it is about.
    pub(super) fn terms(&self) -> Vec<Term> {
        match self {
            Self::Differ(a, b) | Self::Absent(a, b) | Self::Feature(a, b) => vec![a.clone(), b.clone()],
            Self::Symbol(x) | Self::Number(x) | Self::String(x) | Self::IsInteger(x) | Self::Typed(x, _) => {
                vec![x.clone()]
            }
            Self::Integer(residual) => residual.operands.clone(),
            Self::Waiting(call) => call.arguments().to_vec(),
        }
    }

    /// An answer lists its constraints by rank.
    pub(super) fn rank(&self) -> u8 {
        match self {
            Self::Differ(..) => 0,
            Self::Symbol(_) | Self::Number(_) | Self::String(_) | Self::IsInteger(_) => 1,
            Self::Absent(..) => 2,
            Self::Typed(..) => 3,
            Self::Integer(Residual { rule: Rule::In(_), .. }) => 4,
            Self::Integer(_) => 5,
            Self::Feature(..) => 6,
            Self::Waiting(_) => 7,
        }
    }

    /// The same constraint, in a form that does not depend on how it was posted.
    pub(super) fn normalised(self, namer: &mut Namer) -> Self {
        match self {
            Self::Integer(residual) => Self::Integer(residual.normalised(namer)),
            Self::Feature(map, entries) => {
                let View::List(list) = entries.view() else { return Self::Feature(map, entries) };
                let mut by_key: Vec<Term> = list.items().cloned().collect();
                sorting::sort_by(&mut by_key, Ord::cmp);
                Self::Feature(map, Term::list(by_key))
            }
            other => other,
        }
    }

    /// Posts the constraint, with these words for its [terms](Self::terms). `false` if it cannot hold.
    pub(super) fn post(&self, machine: &mut Machine, terms: &[Word]) -> bool {
        match self {
            Self::Differ(..) => differ(machine, [terms[0], terms[1]]),
            Self::Symbol(_) | Self::Number(_) | Self::String(_) | Self::IsInteger(_) => {
                self.sort().is_some_and(|sort| machine.confine(terms[0], sort))
            }
            Self::Absent(..) => absent(machine, terms[0], terms[1]),
            Self::Typed(_, ty) => declare_finite(machine, None, terms[0], ty.schema.expect(NOT_STORED)),
            Self::Integer(residual) => residual.post(machine, terms),
            Self::Feature(..) => has_features(machine, terms[0], terms[1]),
            Self::Waiting(call) => {
                // Calling the relation anew gives it a closure that suits the search at hand.
                machine.call_next(call.body.expect(NOT_STORED), terms);
                true
            }
        }
    }

    /// Writes the goal that would post it.
    pub(super) fn write(&self, out: &mut dyn fmt::Write, namer: &mut Namer) -> fmt::Result {
        let relation: &str = match self {
            Self::Differ(left, right) => {
                namer.write(out, left)?;
                out.write_str(" != ")?;
                return namer.write(out, right);
            }
            Self::Typed(variable, ty) => {
                namer.write(out, variable)?;
                return write!(out, ": {}", ty.name());
            }
            Self::Integer(residual) => return residual.write(out, namer),
            Self::Symbol(_) => "symbolo",
            Self::Number(_) => "numbero",
            Self::String(_) => "stringo",
            Self::IsInteger(_) => "integero",
            Self::Absent(..) => "absento",
            Self::Feature(..) => "featureo",
            Self::Waiting(call) => call.relation(),
        };
        namer.write_call(out, relation, &self.terms())
    }

    /// The address of the relation or type that the constraint names, which tells apart two that have one name.
    pub(super) fn origin(&self) -> Option<usize> {
        match self {
            Self::Typed(_, ty) => ty.schema.map(|schema| std::ptr::from_ref(schema).addr()),
            Self::Waiting(call) => call.body.map(|body| std::ptr::from_ref(body).addr()),
            _ => None,
        }
    }

    /// Whether it means what `other` does, if their variables are the same.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        self == other && self.origin() == other.origin()
    }

    /// The name of the relation, if this is a call that still waits.
    pub(crate) fn waiting_relation(&self) -> Option<&str> {
        match self {
            Self::Feature(..) => Some("featureo"),
            Self::Waiting(call) => Some(call.relation()),
            _ => None,
        }
    }
}

/// An answer that `serde` has read knows types and relations only by name.
const NOT_STORED: &str = "a stored answer is never posted";

/// It prints with its own variables numbered from `_0`.
impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &mut Namer::default())
    }
}
