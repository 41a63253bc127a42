//! Relations on lists, written in the language.

use crate::defne;

defne! {
    /// `x` is an item of `l`, once for each place where it stands.
    pub fn membero(x, l) {
        (_, [x, ..]),
        (_, [_, ..rest]) => membero(x, rest),
    }

    /// `out` is `a` followed by `b`.
    pub fn appendo(a, b, out) {
        ([], _, b),
        ([first, ..rest], _, [first, ..more]) => appendo(rest, b, more),
    }
}
