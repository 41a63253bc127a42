//! Relations on lists that take a relation. `#[__checked]` makes a string in place of a list an error.

use crate::defne;

defne! {
    /// `mapo<A, B>(f: fn(A, B), xs: Vec<A>, ys: Vec<B>)`: `f` holds of each pair of items. Ends if `f` does and the
    /// length of either list is known.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|ns: Vec<usize>| mapo(lengtho, [[:a], []], ns)).to_vec()?, [[1, 0]]);
    /// assert_eq!(run!(|n: i64| mapo(|x, y| fd!(y == x + n), [1, 2], [8, 9])).to_vec()?, [7]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[__checked(list(xs), list(ys))]
    pub fn mapo<A, B>(f: fn(A, B), xs: Vec<A>, ys: Vec<B>) {
        (_, [], []),
        (_, [x, ..more_xs], [y, ..more_ys]) => { f(x, y); mapo(f, more_xs, more_ys) },
    }

    /// `foldo<T, S>(f: fn(T, S, S), xs: Vec<T>, first: S, last: S)`: `f(item, before, after)` leads from `first` to
    /// `last`, through the items from left to right.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let number = run!(|n: i64| foldo(|digit, before, after| fd!(after == 10 * before + digit), [1, 2, 3], 0, n));
    /// assert_eq!(number.to_vec()?, [123]);
    /// assert_eq!(run!(|l: Vec<i64>| foldo(conso, [1, 2], [], l)).to_vec()?, [[2, 1]]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[__checked(list(xs))]
    pub fn foldo<T, S>(f: fn(T, S, S), xs: Vec<T>, first: S, last: S) {
        (_, [], _, first),
        (_, [x, ..rest], _, _) => fresh!(|next| { f(x, first, next); foldo(f, rest, next, last) }),
    }
}
