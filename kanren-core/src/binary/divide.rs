//! Long division. A number is a list of bits, lowest first, with no zero at the end. Its *width* is its length.

use super::add::{minuso, pluso};
use super::compare::lto;
use super::multiply::mulo;
use super::width::{as_wide, narrower, split};
use crate::{defne, defrel};

defne! {
    /// `n == m * quotient + remainder` and `remainder < m`, so dividing by zero has no answer.
    ///
    /// Ends when `n` and `m` are known.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// use kanren_core::binary::{divo, from_int, to_int};
    ///
    /// let (two, five, seventeen) = (from_int(2), from_int(5), from_int(17));
    /// let (quotient, remainder) = &run!(|q: Term, r: Term| divo(seventeen, five, q, r)).to_vec()?[0];
    /// assert_eq!((to_int(quotient)?, to_int(remainder)?), (3, 2));
    ///
    /// assert_eq!(run!(|n: Term| divo(n, five, two, two)).first()?, Some(from_int(12)));
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn divo(n, m, quotient, remainder) {
        (_, _, [], n) => lto(n, m),
        (_, _, [1], _) => { as_wide(m, n); pluso(remainder, m, n); lto(remainder, m) },
        (_, _, _, _) => {
            quotient == [_, ..];
            narrower(m, n);
            lto(remainder, m);
            divide_wide(n, m, quotient, remainder);
        },
    }
}

defrel! {
    /// As `divo`, where `n` is wider than `m`. Cuts `n` and the quotient one bit past the width of the remainder,
    /// solves for the low parts, and then divides the high part of `n`.
    fn divide_wide(n, m, quotient, remainder) {
        fresh!(|n_low, n_high, quotient_low, quotient_high, product| {
            split(n, remainder, n_low, n_high);
            split(quotient, remainder, quotient_low, quotient_high);
            conde!(
                {
                    n_high == [];
                    quotient_high == [];
                    minuso(n_low, remainder, product);
                    mulo(m, quotient_low, product);
                },
                fresh!(|total, excess, remainder_high| {
                    n_high == [_, ..];
                    mulo(m, quotient_low, product);
                    pluso(remainder, product, total);
                    minuso(total, n_low, excess);
                    split(excess, remainder, [], remainder_high);
                    divo(n_high, m, quotient_high, remainder_high);
                }),
            );
        })
    }
}
