//! The order of summaries, groups, best tables, sets and maps. It is `Term`'s own, except that variants go as declared:
//! by their *rank* in their enum. A variant from stored data has no rank until its type is used, and to order it
//! against another of that type is an error.

use std::cmp::Ordering;

use super::compare::{KnownTypes, Token};
use super::{Constructor, Error, ErrorKind, Repr, Term};

/// This many items are sorted in one go.
const SHORT: usize = 256;

/// Compares terms for one sort, and remembers whether two of them had no order.
pub(crate) struct Ranking {
    /// The types that were registered when the sort began.
    known: KnownTypes,
    error: Option<Error>,
}

impl Ranking {
    /// Sorts `items` by what `compare` gets from the ranking.
    #[inline]
    pub(crate) fn sort<T>(items: &mut [T], compare: impl Fn(&mut Self, &T, &T) -> Ordering) -> Result<(), Error> {
        let mut ranking = Self { known: KnownTypes::now(), error: None };
        ranking.sort_at_once(items, &compare);
        ranking.error.map_or(Ok(()), Err)
    }

    /// As [`sort`](Self::sort), but slower, and an error from `check` stops it. It is a quicksort that splits at the
    /// median, and calls `check` before each pass over a part.
    pub(crate) fn sort_in_passes<T>(
        items: &mut [T],
        compare: impl Fn(&mut Self, &T, &T) -> Ordering,
        mut check: impl FnMut() -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut ranking = Self { known: KnownTypes::now(), error: None };
        let mut parts: Vec<&mut [T]> = vec![items];
        while let Some(part) = parts.pop() {
            check()?;
            if part.len() <= SHORT {
                ranking.sort_at_once(part, &compare);
            } else if !part.is_sorted_by(|one, other| compare(&mut ranking, one, other).is_le()) {
                let (lesser, _, greater) =
                    part.select_nth_unstable_by(part.len() / 2, |one, other| compare(&mut ranking, one, other));
                parts.extend([greater, lesser]);
            }
        }
        ranking.error.map_or(Ok(()), Err)
    }

    /// Both sorts come here, so that they share one compiled copy of std's.
    #[inline]
    fn sort_at_once<T>(&mut self, items: &mut [T], compare: &impl Fn(&mut Self, &T, &T) -> Ordering) {
        items.sort_unstable_by(|one, other| compare(self, one, other));
    }

    #[inline]
    pub(crate) fn compare(&mut self, ours: &Term, theirs: &Term) -> Ordering {
        ours.integer_order(theirs).unwrap_or_else(|| self.compare_tokens(ours, theirs))
    }

    fn compare_tokens(&mut self, ours: &Term, theirs: &Term) -> Ordering {
        let Some(difference) = self.known.first_difference(ours, theirs) else { return Ordering::Equal };
        if self.error.is_none() {
            self.error = check_ranks(self.known, difference).err();
        }
        self.known.order(difference)
    }
}

/// Refuses two variants of one type, unless both have a rank.
fn check_ranks(known: KnownTypes, difference: [Token<'_>; 2]) -> Result<(), Error> {
    let [Token::Data(ours), Token::Data(theirs)] = difference else { return Ok(()) };
    let (ours, theirs): (&Constructor, &Constructor) = (Constructor::by_id(ours), Constructor::by_id(theirs));
    let are_declared: bool = known.declaration(ours).is_some() && known.declaration(theirs).is_some();
    let (ours, theirs) = (&ours.identity, &theirs.identity);
    if ours.type_path != theirs.type_path || are_declared {
        return Ok(());
    }
    let message: String = format!(
        "the stored variants `{}` and `{}` have no order, since no type \"{}\" that this process has used declares \
         both; convert them to their type first, with `get` or by loading them into a typed column",
        ours.name, theirs.name, ours.type_path
    );
    Err(Error::new(ErrorKind::Conversion, message))
}

impl Term {
    /// The order for choosing a least or a greatest. It is an error if the terms first differ in a NaN, or in a number
    /// and what is no number.
    #[inline]
    pub(crate) fn rank_against(&self, other: &Self) -> Result<Ordering, Error> {
        self.integer_order(other).map_or_else(|| self.rank_by_tokens(other), Ok)
    }

    fn rank_by_tokens(&self, other: &Self) -> Result<Ordering, Error> {
        let known = KnownTypes::now();
        let Some(difference) = known.first_difference(self, other) else { return Ok(Ordering::Equal) };
        check_ranks(known, difference)?;
        if difference.iter().any(|token| matches!(*token, Token::Float(bits) if f64::from_bits(bits).is_nan())) {
            return Err(Error::nan_has_no_rank());
        }
        let is_number = |token: Token<'_>| matches!(token, Token::Int(_) | Token::BigInt(_) | Token::Float(_));
        if is_number(difference[0]) != is_number(difference[1]) {
            let (ours, theirs) = (self.abridged(), other.abridged());
            let message: String = format!(
                "`min` or `max` meets a number and what is none, in `{ours}` and `{theirs}`; \
                 keep only the numbers, with `numbero`"
            );
            return Err(Error::new(ErrorKind::Conversion, message));
        }
        Ok(known.order(difference))
    }

    /// Refuses a candidate for the least or the greatest that starts with a NaN, even if it meets no other.
    pub(crate) fn check_rankable(&self) -> Result<(), Error> {
        let mut first: &Self = self;
        loop {
            match &first.repr {
                Repr::Float(value) if value.is_nan() => return Err(Error::nan_has_no_rank()),
                Repr::Node(node) if !node.fields.is_empty() => first = &node.fields[0],
                _ => return Ok(()),
            }
        }
    }
}

impl Error {
    #[cold]
    pub(crate) fn nan_has_no_rank() -> Self {
        let message: &str = "`min` or `max` meets a NaN, which is neither less nor greater than a number; \
                             leave it out, with `pred!(|x: f64| !x.is_nan())`";
        Self::new(ErrorKind::Conversion, message)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_sort_in_passes_sorts_and_can_be_stopped() {
        let sorted: Vec<Term> = (0..20_000).map(|value| Repr::Int(value).term()).collect();
        let mut items: Vec<Term> = sorted.clone();
        fastrand::Rng::with_seed(1).shuffle(&mut items);

        let compared = Cell::new(0);
        let counting = |ranking: &mut Ranking, one: &Term, other: &Term| {
            compared.set(compared.get() + 1);
            ranking.compare(one, other)
        };
        let stop = || if compared.get() > 0 { Err(Error::new(ErrorKind::Timeout, "")) } else { Ok(()) };
        assert!(Ranking::sort_in_passes(&mut items, counting, stop).is_err());
        // A whole sort compares each item about fourteen times.
        assert!(compared.get() < 5 * items.len());

        Ranking::sort_in_passes(&mut items, Ranking::compare, || Ok(())).unwrap();
        assert_eq!(items, sorted);
    }
}
