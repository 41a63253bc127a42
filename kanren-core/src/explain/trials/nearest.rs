//! Finding the facts that are most like a call that none matches, for the [`Cause`] of its failure. For `parent(:bob,
//! _)`, the fact `parent(:bbo, :cal)` is near: its first argument is one swap of letters away, and its second matches.

use std::cmp::Reverse;

use crate::explain::report::{Cause, Failure};
use crate::facts::Fact;
use crate::query::Request;
use crate::search::Body;
use crate::term::{Term, View, sorting};

/// How many facts are shown.
const NEAREST: usize = 3;
/// How alike two terms are when one matches the other.
const MATCH: u32 = 100;
/// Only this many characters of a text are compared.
const MAX_COMPARED: usize = 64;

/// Makes the cause of a failed call of `relation` [`Cause::NoFact`], unless a fact may match and only constraints rule
/// it out.
pub(crate) fn explain(request: &Request, relation: &'static Body, failure: &mut Failure) {
    let (Some(db), Cause::NoAnswer { constraints }) = (&request.db, &failure.cause) else { return };
    let (nearest, matches) = find(request, relation, &failure.goal.values);
    let may_match: bool = matches || db.has_data(relation) && !request.shows_data;
    if constraints.is_empty() || !may_match {
        failure.cause = Cause::NoFact { nearest, swapped: None, has_facts: db.rows(relation).next().is_some() };
    }
}

/// Notes the first of the `swaps` of arguments after which the failed call matches a fact, and puts that fact first.
pub(crate) fn add_swap(request: &Request, failure: &mut Failure, swaps: impl Iterator<Item = (usize, usize)>) {
    let Cause::NoFact { nearest, swapped, .. } = &mut failure.cause else { return };
    let Some(relation) = nearest.first().map(|fact| fact.relation) else { return };
    for (one, other) in swaps.filter(|&(_, other)| other < failure.goal.values.len()) {
        let mut args: Vec<Term> = failure.goal.values.clone();
        args.swap(one, other);
        if let (facts, true) = find(request, relation, &args) {
            (*nearest, *swapped) = (facts, Some((one, other)));
            return;
        }
    }
}

/// The nearest facts that may be shown, and whether the first matches `args`.
fn find(request: &Request, relation: &'static Body, args: &[Term]) -> (Vec<Fact>, bool) {
    let Some(db) = &request.db else { return (Vec::new(), false) };
    let mut best: Vec<(u32, &[Term])> = Vec::new();
    for (at, row) in db.rows_with(relation, request.shows_data).enumerate() {
        if at % 1024 == 1023 && request.limits.check_time().is_err() {
            break;
        }
        best.push((args.iter().zip(row).map(|(arg, term)| likeness(arg, term)).sum(), row));
        sorting::sort_by_key(&mut best, |&(score, _)| Reverse(score));
        best.truncate(NEAREST);
    }
    let matches: bool = best.first().is_some_and(|&(score, _)| score == MATCH * args.len() as u32);
    (best.iter().filter_map(|&(_, row)| db.find(relation, row)).collect(), matches)
}

/// From zero to [`MATCH`]. Texts that differ get up to four fifths of that, and integers up to a third. It recurses
/// only as deep as `arg`, which is a copy of bounded depth.
fn likeness(arg: &Term, term: &Term) -> u32 {
    if let Some((edits, length)) = distance(arg, term).filter(|_| arg != term) {
        return (MATCH * 4 / 5) * (length - edits) as u32 / length.max(1) as u32;
    }
    match (arg.view(), term.view()) {
        (View::Var(_), _) => MATCH,
        (View::Int(one), View::Int(other)) if one != other => MATCH / 3 / (1 + one.abs_diff(other).ilog2()),
        (View::Tuple(one), View::Tuple(other)) if one.len() == other.len() => average(one.iter().zip(other), true),
        (View::Data(one), View::Data(other)) if std::ptr::eq(one.constructor, other.constructor) => {
            average(one.fields().iter().zip(other.fields()), true)
        }
        (View::List(one), View::List(other)) => {
            let length = one.items().count();
            let found = other.items().take(length + 1).count();
            average(one.items().zip(other.items()), found == length || found > length && one.tail().is_some())
        }
        _ if arg == term => MATCH,
        _ => 0,
    }
}

/// The mean likeness of the fields, with the shape as one more field.
fn average<'a>(pairs: impl Iterator<Item = (&'a Term, &'a Term)>, same_shape: bool) -> u32 {
    let start = (if same_shape { MATCH } else { 0 }, 1);
    let (sum, count) = pairs.fold(start, |(sum, count), (arg, term)| (sum + likeness(arg, term), count + 1));
    sum / count
}

/// For two strings or symbols: how many letters must be added, dropped, changed or swapped with a neighbour, whatever
/// their case, and the length of the longer.
pub(super) fn distance(one: &Term, other: &Term) -> Option<(usize, usize)> {
    let start = |term: &Term| match term.view() {
        View::Str(text) | View::Symbol(text) => {
            Some(text.chars().take(MAX_COMPARED).flat_map(char::to_lowercase).collect::<String>())
        }
        _ => None,
    };
    let (one, other) = (start(one)?, start(other)?);
    Some((strsim::osa_distance(&one, &other), one.chars().count().max(other.chars().count())))
}
