//! The facts that are most like a call that none matches.

use std::cmp::Reverse;

use super::failure::Cause;
use crate::facts::Db;
use crate::query::Request;
use crate::search::Body;
use crate::term::{Term, View};

/// How many facts are shown.
const NEAREST: usize = 3;
/// How alike two terms are when one matches the other.
const MATCH: u32 = 100;
/// Swapping is tried among this many columns.
const MAX_SWAPPED: usize = 8;

/// Why no fact of `relation` answers a call with `args`; `None` if one does and only constraints rule it out.
pub(super) fn no_fact(
    db: &Db,
    relation: &'static Body,
    args: &[Term],
    constrained: bool,
    Request { limits, .. }: &Request,
) -> Option<Cause> {
    let has_facts: bool = db.rows(relation).next().is_some();
    let mut best: Vec<(_, &[Term])> = Vec::new();
    for (at, row) in db.rows(relation).enumerate() {
        if at % 1024 == 1023 && limits.check_time().is_err() {
            return None;
        }
        let score: u32 = args.iter().zip(row).map(|(arg, term)| likeness(arg, term)).sum();
        let matches = score == MATCH * args.len() as u32;
        if matches && constrained {
            return None;
        }
        let swapped = swap_that_matches(args, row).filter(|_| !matches);
        // A slip in one value is as likely as a swap, and a fact that differs in more is not.
        let rank = swapped.map_or(score, |_| score.max(MATCH * args.len() as u32 - MATCH / 2));
        if best.len() < NEAREST || best.last().is_some_and(|&((last, _), _)| rank > last) {
            best.push(((rank, swapped), row));
            best.sort_by_key(|&((rank, _), _)| Reverse(rank));
            best.truncate(NEAREST);
        }
    }
    let swapped = best.first().and_then(|&((_, swapped), _)| swapped);
    let nearest = best.iter().filter_map(|&(_, row)| db.find(relation, row)).collect();
    Some(Cause::NoFact { nearest, swapped, has_facts })
}

fn swap_that_matches(args: &[Term], row: &[Term]) -> Option<(usize, usize)> {
    let matches = |arg: usize, column: usize| likeness(&args[arg], &row[column]) == MATCH;
    let wrong = (0..args.len()).find(|&at| !matches(at, at))?;
    let mends = |&other: &usize| {
        matches(wrong, other)
            && matches(other, wrong)
            && (0..args.len()).all(|at| at == wrong || at == other || matches(at, at))
    };
    (0..args.len().min(MAX_SWAPPED)).find(mends).map(|other| (wrong.min(other), wrong.max(other)))
}

/// From zero to [`MATCH`]. It recurses only as deep as `arg`, which came from a viewer.
fn likeness(arg: &Term, term: &Term) -> u32 {
    match (arg.view(), term.view()) {
        (View::Var(_), _) => MATCH,
        (View::Str(one), View::Str(other)) | (View::Symbol(one), View::Symbol(other)) => text_likeness(one, other),
        (View::Str(one), View::Symbol(other)) | (View::Symbol(one), View::Str(other)) => {
            text_likeness(one, other) * 9 / 10
        }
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

fn average<'a>(pairs: impl Iterator<Item = (&'a Term, &'a Term)>, same_shape: bool) -> u32 {
    let start = (if same_shape { MATCH } else { 0 }, 1);
    let (sum, count) = pairs.fold(start, |(sum, count), (arg, term)| (sum + likeness(arg, term), count + 1));
    sum / count
}

/// Whether two texts are one slip of the fingers apart, or differ only in case or in being a string and a symbol.
pub(super) fn is_misspelling(one: &Term, other: &Term) -> bool {
    let (View::Str(one) | View::Symbol(one), View::Str(other) | View::Symbol(other)) = (one.view(), other.view())
    else {
        return false;
    };
    let (mut rest, mut other_rest) = (one.chars(), other.chars());
    while rest.clone().next().is_some_and(|first| other_rest.as_str().starts_with(first)) {
        (_, _) = (rest.next(), other_rest.next());
    }
    while rest.clone().next_back().is_some_and(|last| other_rest.as_str().ends_with(last)) {
        (_, _) = (rest.next_back(), other_rest.next_back());
    }
    // Any two short names are a letter apart.
    let is_word: bool = one.len().max(other.len()) > 2 || one.len() != other.len();
    one.eq_ignore_ascii_case(other)
        || match (rest.clone().take(3).count(), other_rest.clone().take(3).count()) {
            (0 | 1, 0 | 1) => is_word,
            (2, 2) => rest.eq(other_rest.rev()),
            _ => false,
        }
}

/// The share of two texts that their common start and end make up, whatever their case.
fn text_likeness(one: &str, other: &str) -> u32 {
    if one == other {
        return MATCH;
    }
    let same = |(one, other): &(u8, u8)| one.eq_ignore_ascii_case(other);
    let start = one.bytes().zip(other.bytes()).take_while(same).count();
    let end = one.bytes().rev().zip(other.bytes().rev()).take_while(same).count();
    let common = (start + end).min(one.len()).min(other.len());
    (common * (MATCH as usize * 4 / 5) / one.len().max(other.len())) as u32
}
