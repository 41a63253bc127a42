//! Logarithms and powers. A number is a list of bits, lowest first, with no zero at the end. Its *width* is its length.

use super::add::pluso;
use super::compare::{leo, lto};
use super::divide::divo;
use super::multiply::mulo;
use super::width::{as_wide, narrower, no_wider, split};
use crate::library::appendo;
use crate::{defne, defrel};

defne! {
    /// `n == base.pow(exponent) + remainder`, with the largest such `exponent`. Ends when `n` and `base` are known.
    ///
    /// The bases 0 and 1 have no largest exponent, so every positive one is an answer. So is `1.pow(0) == 1`,
    /// while `0.pow(0)` has no value.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// use kanren_core::binary::{from_int, logo, to_int};
    ///
    /// let (two, three, fourteen) = (from_int(2), from_int(3), from_int(14));
    /// let (exponent, remainder) = &run!(|e: Term, r: Term| logo(fourteen, two, e, r)).to_vec()?[0];
    /// assert_eq!((to_int(exponent)?, to_int(remainder)?), (3, 6));
    ///
    /// assert_eq!(run!(|n: Term| logo(n, two, three, two)).first()?, Some(from_int(10)));
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn logo(n, base, exponent, remainder) {
        // Not `leo(n, base)`: a base above one goes into itself once, which the next clause covers.
        (_, _, [], _) => { conde!({ n == [1]; base == [1] }, lto(n, base)); pluso(remainder, [1], n) },
        (_, _, [1], _) => { base == [_, _, ..]; as_wide(n, base); pluso(remainder, base, n) },
        (_, [1], _, _) => { exponent == [_, ..]; pluso(remainder, [1], n) },
        (_, [], _, _) => { exponent == [_, ..]; remainder == n },
        (_, [0, 1], _, _) => fresh!(|ruler| {
            ruler == [_, ..];
            n == [_, _, ..ruler];
            log_two(n, [], exponent);
            split(n, ruler, remainder, _);
        }),
        (_, _, _, _) => { leo([1, 1], base); narrower(base, n); log_above_two(n, base, exponent, remainder) },
    }

    /// `exponent` is the logarithm of `n`, rounded down, to the base `2.pow(ones.len() + 1)`. Each call finds the
    /// lowest bit of the exponent, and squares the base.
    fn log_two(n, ones, exponent) {
        ([1], _, []),
        (_, _, _) => { n == [_, _, ..]; exponent == [1]; split(n, ones, _, [1]) },
        (_, _, [0, ..half]) => fresh!(|squared| {
            half == [_, ..];
            narrower(ones, n);
            appendo(ones, [1, ..ones], squared);
            log_two(n, squared, half);
        }),
        (_, _, [1, ..half]) => fresh!(|high, squared| {
            half == [_, ..];
            high == [_, ..];
            split(n, ones, _, high);
            appendo(ones, [1, ..ones], squared);
            log_two(high, squared, half);
        }),
    }

    /// `base.pow(exponent) == power`, for a known `exponent`.
    fn multiply_repeatedly(base, exponent, power) {
        (_, _, _) => { base == [_, ..]; exponent == []; power == [1] },
        (_, [1], base),
        (_, _, _) => fresh!(|previous, previous_power| {
            exponent == [_, _, ..];
            pluso(previous, [1], exponent);
            multiply_repeatedly(base, previous, previous_power);
            mulo(previous_power, base, power);
        }),
    }
}

defrel! {
    /// `base.pow(exponent) == power`: [`logo`] with no remainder.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// use kanren_core::binary::{expo, from_int};
    ///
    /// let (two, three, nine) = (from_int(2), from_int(3), from_int(9));
    /// assert_eq!(run!(|power: Term| expo(three, two, power)).to_vec()?, [from_int(9)]);
    /// assert_eq!(run!(|exponent: Term| expo(three, exponent, nine)).to_vec()?, [two]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn expo(base, exponent, power) { logo(power, base, exponent, []) }

    /// As `logo`, for a base of three or more that is narrower than `n`.
    /// The widths of the two put the exponent between `least` and `most`, and only those are tried.
    fn log_above_two(n, base, exponent, remainder) {
        fresh!(|base_log, base_width, n_log, n_width, above_least, least| {
            log_two(base, [], base_log);
            pluso(base_log, [1], base_width);
            narrower(exponent, n);
            fresh!(|next, next_width| {
                pluso(exponent, [1], next);
                mulo(base_width, next, next_width);
                lto(n_log, next_width);
            });
            log_two(n, [], n_log);
            pluso(n_log, [1], n_width);
            divo(n_width, base_width, above_least, _);
            pluso(least, [1], above_least);
            no_wider(least, exponent);
            fresh!(|least_power, most, range, offset| {
                multiply_repeatedly(base, least, least_power);
                divo(n_width, base_log, most, _);
                pluso(least, range, most);
                pluso(least, offset, exponent);
                leo(offset, range);
                fresh!(|factor, power, next_power| {
                    multiply_repeatedly(base, offset, factor);
                    mulo(least_power, factor, power);
                    mulo(base, power, next_power);
                    pluso(power, remainder, n);
                    lto(n, next_power);
                });
            });
        })
    }
}
