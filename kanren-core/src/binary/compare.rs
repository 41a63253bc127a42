//! The order of numbers. A number is a list of bits, lowest first, with no zero at the end. Its *width* is its length.

use super::add::pluso;
use super::width::{as_wide, narrower};
use crate::defrel;

defrel! {
    /// `n < m`. Ends when either is known, since one open answer stands for all the wider numbers.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// use kanren_core::binary::{from_int, lto};
    ///
    /// let (one, three) = (from_int(1), from_int(3));
    /// assert_eq!(run!(|n| lto(n, three)).to_vec()?.len(), 3);
    /// // Every number of two bits or more.
    /// assert_eq!(run!(|m| lto(one, m)).to_vec()?[0].to_string(), "[_0, _1, .._2]");
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn lto(n, m) {
        conde!(
            narrower(n, m),
            { as_wide(n, m); fresh!(|gap| { gap == [_, ..]; pluso(n, gap, m) }) },
        )
    }

    /// `n <= m`. Ends when either is known.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// use kanren_core::binary::{from_int, leo};
    ///
    /// let three = from_int(3);
    /// assert_eq!(run!(|n| leo(n, three)).to_vec()?.len(), 4);
    /// assert_eq!(run!(|m: Term| leo(three, m)).first()?, Some(three));
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn leo(n, m) { conde!(n == m, lto(n, m)) }
}
