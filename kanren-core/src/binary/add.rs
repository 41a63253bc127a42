//! Addition and subtraction, by a ripple-carry adder. A number is a list of bits, lowest first, with no final zero.

use crate::{defne, defrel};

defrel! {
    /// `n + m == sum`. Ends when `sum` is known, or both `n` and `m`.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// use kanren_core::binary::{from_int, pluso, to_int};
    ///
    /// let (two, three) = (from_int(2), from_int(3));
    /// assert_eq!(to_int(&run!(|sum: Term| pluso(two, three, sum)).to_vec()?[0])?, 5);
    /// assert_eq!(run!(|n, m| pluso(n, m, three)).to_vec()?.len(), 4);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn pluso(n, m, sum) { add(0, n, m, sum) }

    /// `n - m == difference`, so there is no answer if `m` is larger than `n`.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// use kanren_core::binary::{from_int, minuso, to_int};
    ///
    /// let (two, five) = (from_int(2), from_int(5));
    /// assert_eq!(to_int(&run!(|difference: Term| minuso(five, two, difference)).to_vec()?[0])?, 3);
    /// assert_eq!(to_int(&run!(|n: Term| minuso(n, two, five)).to_vec()?[0])?, 7);
    /// assert!(run!(|difference| minuso(two, five, difference)).first()?.is_none());
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn minuso(n, m, difference) { pluso(m, difference, n) }
}

defne! {
    /// `carry + n + m == sum`, where `carry` is a bit. No two clauses overlap, so no answer repeats.
    fn add(carry, n, m, sum) {
        (0, _, [], n),
        (0, [], [_, ..], m),
        (1, _, [], _) => add(0, n, [1], sum),
        (1, [], [_, ..], _) => add(0, [1], m, sum),
        (_, [1], [1], [low, high]) => add_bits(carry, 1, 1, low, high),
        (_, [1], _, _) => add_wide(carry, n, m, sum),
        (_, [_, _, ..], [1], [_, _, ..]) => add(carry, [1], n, sum),
        (_, [_, _, ..], _, _) => add_wide(carry, n, m, sum),
    }

    /// As `add`, where `n` is positive and `m` is above one.
    fn add_wide(carry, n, m, sum) {
        (_, [n_bit, ..n_rest], [m_bit, ..m_rest], _) => fresh!(|sum_bit, sum_rest, carried| {
            m_rest == [_, ..];
            sum == [sum_bit, ..sum_rest];
            sum_rest == [_, ..];
            add_bits(carry, n_bit, m_bit, sum_bit, carried);
            add(carried, n_rest, m_rest, sum_rest);
        }),
    }

    /// `carry + a + b == low + 2 * high`, all of them bits.
    fn add_bits(carry, a, b, low, high) {
        (0, 0, 0, 0, 0),
        (1, 0, 0, 1, 0),
        (0, 1, 0, 1, 0),
        (1, 1, 0, 0, 1),
        (0, 0, 1, 1, 0),
        (1, 0, 1, 0, 1),
        (0, 1, 1, 0, 1),
        (1, 1, 1, 1, 1),
    }
}
