//! Pure arithmetic on natural numbers written as lists of bits.
//!
//! A number is its bits, lowest first, with no zero at the end: `[]` is 0 and `[0, 1, 1]` is 6. The relations use
//! only unification, so they run in every direction and need no bounds. An open answer stands for many numbers:
//! `[0, _0, .._1]` is every positive even one. Where bounds are known, the module `fd` is far faster.
//!
//! ```
//! use kanren_core::binary::{from_int, leo, mulo, to_int};
//! use kanren_core::prelude::*;
//!
//! let number = from_int(35);
//! let mut factors = Vec::new();
//! for pair in run!(|n: Term, m: Term| { mulo(n, m, number); leo(n, m) }) {
//!     let (n, m) = pair?;
//!     factors.push((to_int(&n)?, to_int(&m)?));
//! }
//! factors.sort();
//! assert_eq!(factors, [(1, 35), (5, 7)]);
//! # Ok::<(), kanren_core::Error>(())
//! ```
//!
//! The algorithms are those of Kiselyov, Byrd, Friedman and Shan, *Pure, Declarative, and Constructive Arithmetic
//! Relations*, with the clauses and goals in the order of *The Reasoned Schemer*, 2nd edition. Its tests for a positive
//! number and for one above 1 are written out, as `[_, ..]` and `[_, _, ..]`, so that they take part in choosing
//! clauses.

mod add;
mod compare;
mod divide;
mod multiply;
mod power;
mod width;

pub use add::{minuso, pluso};
pub use compare::{leo, lto};
pub use divide::divo;
pub use multiply::mulo;
pub use power::{expo, logo};

use crate::{Error, ErrorKind, Term, term};

/// The list of bits for `number`.
///
/// ```
/// assert_eq!(kanren_core::binary::from_int(6).to_string(), "[0, 1, 1]");
/// ```
pub fn from_int(number: u64) -> Term {
    let width = u64::BITS - number.leading_zeros();
    Term::list((0..width).map(|place| if number >> place & 1 == 1 { term!(1) } else { term!(0) }))
}

/// The number for a list of bits.
///
/// ```
/// use kanren_core::{binary::to_int, prelude::*};
///
/// assert_eq!(to_int(&term!([0, 1, 1]))?, 6);
/// assert_eq!(to_int(&term!([0, ..])).unwrap_err().kind(), ErrorKind::Unbound);
/// # Ok::<(), kanren_core::Error>(())
/// ```
///
/// # Errors
/// [`Unbound`](ErrorKind::Unbound) if the list is open, [`Conversion`](ErrorKind::Conversion) if it holds anything
/// but bits or ends in a zero, and [`Overflow`](ErrorKind::Overflow) if the number does not fit.
pub fn to_int(bits: &Term) -> Result<u64, Error> {
    let digits: Vec<i64> = bits.get()?;
    if digits.last() == Some(&0) || digits.iter().any(|digit| !matches!(digit, 0 | 1)) {
        let message = format!("expected a list of bits that does not end in 0, found `{}`", bits.abridged());
        return Err(Error::new(ErrorKind::Conversion, message));
    }
    if digits.len() > u64::BITS as usize {
        let message = format!("a number of {} bits does not fit in `u64`", digits.len());
        return Err(Error::new(ErrorKind::Overflow, message));
    }
    Ok(digits.iter().rev().fold(0, |number, &digit| number << 1 | u64::from(digit == 1)))
}
