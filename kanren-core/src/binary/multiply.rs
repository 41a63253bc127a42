//! Multiplication, by shifting and adding. A number is a list of bits, lowest first, with no zero at the end.

use super::add::pluso;
use crate::{defne, defrel};

defne! {
    /// `n * m == product`. Ends when `product` is known, or both `n` and `m`.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// use kanren_core::binary::{from_int, mulo, to_int};
    ///
    /// let (six, seven) = (from_int(6), from_int(7));
    /// assert_eq!(to_int(&run!(|product: Term| mulo(six, seven, product)).to_vec()?[0])?, 42);
    /// // A prime: only 1 * 7 and 7 * 1.
    /// assert_eq!(run!(|n, m| mulo(n, m, seven)).to_vec()?.len(), 2);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn mulo(n, m, product) {
        ([], _, []),
        ([_, ..], [], []),
        ([1], [_, ..], m),
        ([_, _, ..], [1], n),
        ([0, ..n_half], _, _) => fresh!(|product_half| {
            n_half == [_, ..];
            product == [0, ..product_half];
            product_half == [_, ..];
            m == [_, _, ..];
            mulo(n_half, m, product_half);
        }),
        ([1, ..n_half], _, _) => fresh!(|m_half| {
            n_half == [_, ..];
            m == [0, ..m_half];
            m_half == [_, ..];
            mulo(m, n, product);
        }),
        ([1, ..n_half], _, _) => fresh!(|m_half| {
            n_half == [_, ..];
            m == [1, ..m_half];
            m_half == [_, ..];
            multiply_odd(n_half, n, m, product);
        }),
    }

    /// `partial` is narrower than `product`, and no wider than `n` and `m` together. That bound makes the search end.
    fn bounded(partial, product, n, m) {
        ([], [_, ..], _, _),
        ([_, ..partial_rest], [_, ..product_rest], _, _) => matche!((n, m) {
            ([], [_, ..m_rest]) => bounded(partial_rest, product_rest, m_rest, []),
            ([_, ..n_rest], _) => bounded(partial_rest, product_rest, n_rest, m),
        }),
    }
}

defrel! {
    /// `n * m == product`, where `n == 2 * n_half + 1`.
    fn multiply_odd(n_half, n, m, product) {
        fresh!(|partial| {
            bounded(partial, product, n, m);
            mulo(n_half, m, partial);
            pluso([0, ..partial], m, product);
        })
    }
}
