//! How many bits numbers have. Bounding widths before values is what makes the arithmetic end. A number is a list of
//! bits, lowest first, with no zero at the end.

use crate::{defne, defrel};

defrel! {
    pub(super) fn no_wider(n, m) { conde!(as_wide(n, m), narrower(n, m)) }
}

defne! {
    pub(super) fn as_wide(n, m) {
        ([], []),
        ([1], [1]),
        ([_, ..n_rest], [_, ..m_rest]) => { n_rest == [_, ..]; m_rest == [_, ..]; as_wide(n_rest, m_rest) },
    }

    pub(super) fn narrower(n, m) {
        ([], [_, ..]),
        ([1], [_, _, ..]),
        ([_, ..n_rest], [_, ..m_rest]) => { n_rest == [_, ..]; m_rest == [_, ..]; narrower(n_rest, m_rest) },
    }

    /// `low` is the first bits of `n`, one more of them than `ruler` has, and `high` is the others.
    /// Both are numbers, so neither ends in a zero.
    pub(super) fn split(n, ruler, low, high) {
        ([], _, [], []),
        ([0, bit, ..rest], [], [], [bit, ..rest]),
        ([1, ..high], [], [1], _),
        ([0, bit, ..rest], [_, ..shorter], [], _) => split([bit, ..rest], shorter, [], high),
        ([1, ..rest], [_, ..shorter], [1], _) => split(rest, shorter, [], high),
        ([bit, ..rest], [_, ..shorter], [bit, ..low_rest], _) => {
            low_rest == [_, ..];
            split(rest, shorter, low_rest, high);
        },
    }
}
