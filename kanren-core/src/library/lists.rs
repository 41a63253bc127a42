//! Relations on lists. Each goes through a list from the front, and `#[__checked]` makes a string there an error.

use super::{integer_varo, lvaro, nonlvaro, numbero, successoro};
use crate::{defne, defrel};

defrel! {
    /// `l` is `head` followed by the list `tail`.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let built = run!(|l: Vec<i64>| conso(1, [2, 3], l));
    /// assert_eq!(built.to_vec()?, [[1, 2, 3]]);
    ///
    /// let split = run!(|head: i64, tail: Vec<i64>| conso(head, tail, [1, 2, 3]));
    /// assert_eq!(split.to_vec()?, [(1, vec![2, 3])]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn conso(head, tail, l) { l == [head, ..tail] }

    /// `x` is the first element of `l`.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|x: i64| firsto([1, 2], x)).to_vec()?, [1]);
    /// assert_eq!(run!(|l| firsto(l, 1)).to_vec()?[0].to_string(), "[1, .._0]");
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn firsto(l, x) { l == [x, ..] }

    /// `tail` is `l` without its first element.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|tail: Vec<i64>| resto([1, 2, 3], tail)).to_vec()?, [[2, 3]]);
    /// assert_eq!(run!(|l| resto(l, [2, 3])).to_vec()?[0].to_string(), "[_0, 2, 3]");
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn resto(l, tail) { l == [_, ..tail] }

    /// `l` is the empty list.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|l| emptyo(l)).to_vec()?[0].to_string(), "[]");
    /// assert!(run!(|x| emptyo([x])).first()?.is_none());
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn emptyo(l) { l == [] }

    /// `out` is `l` backwards. Takes linear time, and ends when the length of either is known.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|out: Vec<i64>| reverseo([1, 2, 3], out)).to_vec()?, [[3, 2, 1]]);
    /// assert_eq!(run!(|l: Vec<i64>| reverseo(l, [1, 2, 3])).to_vec()?, [[3, 2, 1]]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[__checked(list(l), list(out))]
    pub fn reverseo(l, out) { reverse_onto(l, out, [], out) }

    /// `l` has `n` elements.
    ///
    /// Takes linear time, and ends when either is known. With neither, gives lists of every length in turn, up to
    /// the largest that an earlier [`fd!`](crate::fd!) allows.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|n: usize| lengtho([:a, :b], n)).to_vec()?, [2]);
    /// assert_eq!(run!(|l| lengtho(l, 2)).to_vec()?[0].to_string(), "[_0, _1]");
    /// assert_eq!(run!(3, |n: usize| lengtho(_, n)).to_vec()?, [0, 1, 2]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[__checked(list(l), count(n))]
    pub fn lengtho(l, n) {
        conda!(
            { nonlvaro(n); count_down(l, n) },
            { integer_varo(n); count_within(l, 0, n) },
            // `n` may be the end of the list.
            { numbero(n); count_up(l, 0, n) },
        )
    }

    /// `out` has the elements of `l` in some order.
    ///
    /// Each ordering comes once, even if elements repeat. Ends when the length of either list is known.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let mut orders = run!(|out: Vec<i64>| permuteo([1, 1, 2], out)).to_vec()?;
    /// orders.sort();
    /// assert_eq!(orders, [[1, 1, 2], [1, 2, 1], [2, 1, 1]]);
    ///
    /// assert_eq!(run!(|missing: i64| permuteo([3, missing, 1], [1, 2, 3])).to_vec()?, [2]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[__checked(list(l), list(out))]
    pub fn permuteo(l, out) {
        // The arms mean the same. The first two find an ordering sooner, and the last rules one out sooner.
        conda!(
            { lvaro(out); reordered(l, out) },
            { lvaro(l); reordered(out, l) },
            { same_length(l, out); drawn_from(out, l) },
        )
    }

    /// `x` is item `i` of `l`, counted from 0. Takes linear time, and ends when `i` or the length of `l` is known.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|x: char| ntho(1, ['a', 'b', 'a'], x)).to_vec()?, ['b']);
    /// assert_eq!(run!(|i: usize| ntho(i, ['a', 'b', 'a'], 'a')).to_vec()?, [0, 2]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[__checked(list(l), count(i))]
    pub fn ntho(i, l, x) { nth_from(0, i, l, x) }

    /// [`lengtho`], for a search that may not ask what is known so far.
    #[__checked(list(l), count(n))]
    pub(crate) fn pure_lengtho(l, n) { count_towards(l, 0, n) }

    /// Likewise for [`permuteo`].
    #[__checked(list(l), list(out))]
    pub(crate) fn pure_permuteo(l, out) { same_length(l, out); drawn_from(out, l) }
}

defne! {
    /// `x` is an element of `l`. Holds once for each place where it is; see also [`member1o`].
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|x: i64| membero(x, [1, 2, 1])).to_vec()?, [1, 2, 1]);
    ///
    /// let lists = run!(2, |l| membero(:a, l)).to_vec()?;
    /// assert_eq!(lists[0].to_string(), "[:a, .._0]");
    /// assert_eq!(lists[1].to_string(), "[_0, :a, .._1]");
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[__checked(list(l))]
    pub fn membero(x, l) {
        (_, [x, ..]),
        (_, [_, ..rest]) => membero(x, rest),
    }

    /// `x` is an element of `l`. Unlike [`membero`], holds only for the first place where it is.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|x: i64| member1o(x, [1, 2, 1])).to_vec()?, [1, 2]);
    ///
    /// let lists = run!(2, |l| member1o(:a, l)).to_vec()?;
    /// assert_eq!(lists[1].to_string(), "[_0, :a, .._1] where _0 != :a");
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[__checked(list(l))]
    pub fn member1o(x, l) {
        (_, [x, ..]),
        (_, [other, ..rest]) => { other != x; member1o(x, rest) },
    }

    /// `out` is `a` followed by `b`. Ends when the length of `a` or of `out` is known.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|out: Vec<i64>| appendo([1], [2, 3], out)).to_vec()?, [[1, 2, 3]]);
    ///
    /// let splits = run!(|a: Vec<i64>, b: Vec<i64>| appendo(a, b, [1, 2])).to_vec()?;
    /// assert_eq!(splits, [(vec![], vec![1, 2]), (vec![1], vec![2]), (vec![1, 2], vec![])]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[__checked(list(a), list(out))]
    pub fn appendo(a, b, out) {
        ([], _, b),
        ([head, ..tail], _, [head, ..rest]) => appendo(tail, b, rest),
    }

    /// `out` is `l` without its first `x`. Has no answer if `x` is not in `l`.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|out: Vec<i64>| rembero(1, [2, 1, 3, 1], out)).to_vec()?, [[2, 3, 1]]);
    /// assert_eq!(run!(|l: Vec<i64>| rembero(1, l, [2])).to_vec()?, [[1, 2], [2, 1]]);
    /// assert!(run!(|out| rembero(1, [2], out)).first()?.is_none());
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[__checked(list(l), list(out))]
    pub fn rembero(x, l, out) {
        (_, [x, ..out], _),
        (_, [other, ..tail], [other, ..rest]) => { other != x; rembero(x, tail, rest) },
    }

    /// `rest` is `l` without one `x`. Holds once for each place where `x` is; see also [`rembero`].
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|rest: Vec<i64>| selecto(1, [1, 2, 1], rest)).to_vec()?, [[2, 1], [1, 2]]);
    /// assert_eq!(run!(|l: Vec<i64>| selecto(0, l, [1])).to_vec()?, [[0, 1], [1, 0]]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[__checked(list(l), list(rest))]
    pub fn selecto(x, l, rest) {
        (_, [x, ..rest], _),
        (_, [other, ..tail], [other, ..kept]) => selecto(x, tail, kept),
    }

    /// No two elements of `l` are ever equal. For integers with domains, `fd::distinct` prunes more.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let others = run!(|x: i64| { distincto([1, x, 3]); membero(x, [1, 2, 3]) });
    /// assert_eq!(others.to_vec()?, [2]);
    ///
    /// let lists = run!(3, |l| distincto(l)).to_vec()?;
    /// assert_eq!(lists[2].to_string(), "[_0, _1] where _0 != _1");
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[__checked(list(l), distinct(l))]
    pub fn distincto(l) {
        ([]),
        ([first, ..rest]) => { differs_from_each(first, rest); differ_in_pairs(rest) },
    }

    #[__checked(list(l))]
    fn differ_in_pairs(l) {
        ([]),
        ([first, ..rest]) => { differs_from_each(first, rest); differ_in_pairs(rest) },
    }

    #[__checked(list(l))]
    fn differs_from_each(x, l) {
        (_, []),
        (_, [other, ..rest]) => { x != other; differs_from_each(x, rest) },
    }

    /// `out` is `l` backwards, then `done`. `bound` is as long as `l`, which ends the search if `l` is unknown.
    #[__checked(list(l), list(bound))]
    fn reverse_onto(l, bound, done, out) {
        ([], [], _, done),
        ([first, ..rest], [_, ..shorter], _, _) => reverse_onto(rest, shorter, [first, ..done], out),
    }

    #[__checked(list(l))]
    fn count_up(l, counted, n) {
        ([], _, counted),
        ([_, ..rest], _, _) => fresh!(|next| { successoro(counted, next); count_up(rest, next, n) }),
    }

    #[__checked(list(l))]
    fn count_within(l, counted, n) {
        ([], _, counted),
        ([_, ..rest], _, _) => fresh!(|next| { fd!(next == counted + 1 && next <= n); count_within(rest, next, n) }),
    }

    /// As `count_within`, but tests `counted < n` first, so a full count fails before `next` is bound.
    #[__checked(list(l))]
    fn count_towards(l, counted, n) {
        ([], _, counted),
        ([_, ..rest], _, _) => fresh!(|next| { fd!(counted < n && next == counted + 1); count_towards(rest, next, n) }),
    }

    /// `l` starts at the index `at`. Counting up leaves one bound on an unknown `i`, and no chain of equations.
    #[__checked(list(l))]
    fn nth_from(at, i, l, x) {
        (_, at, [x, ..], _),
        (_, _, [_, ..rest], _) => fresh!(|next| { fd!(at < i); successoro(at, next); nth_from(next, i, rest, x) }),
    }

    #[__checked(list(l))]
    fn count_down(l, n) {
        ([], 0),
        ([_, ..rest], _) => fresh!(|fewer| { successoro(fewer, n); count_down(rest, fewer) }),
    }

    /// Choosing after the recursion keeps interleaving from halving the first answer's share at every element.
    #[__checked(list(l))]
    fn reordered(l, out) {
        ([], []),
        ([first, ..rest], _) => fresh!(|others| { reordered(rest, others); rembero(first, out, others) }),
    }

    #[__checked(list(a), list(b))]
    fn same_length(a, b) {
        ([], []),
        ([_, ..a_rest], [_, ..b_rest]) => same_length(a_rest, b_rest),
    }

    /// Taking each element of `l` out of `pool` empties it.
    fn drawn_from(l, pool) {
        ([], []),
        ([first, ..rest], _) => fresh!(|left| { rembero(first, pool, left); drawn_from(rest, left) }),
    }
}
