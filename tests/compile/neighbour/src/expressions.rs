//! Types with expressions that `syn` parses only with its feature `full`.
//!
//! `cargo check --workspace` builds this crate without that feature, which `cargo test --workspace` turns on.

use ::core::mem::size_of;

const N: usize = 2;

/// `LENGTH` bytes.
#[derive(::logic::Logic, Debug, PartialEq, Eq)]
#[logic(crate = ::logic)]
pub struct Row<
    const LENGTH: usize = {
        if N > 1 {
            1
        } else {
            2
        }
    },
>(pub [u8; LENGTH]);

/// Has a constant.
pub trait Wide<const WIDTH: usize> {}

impl Wide<3> for u8 {}

/// Expressions as lengths and arguments, at several depths and in a bound.
#[derive(::logic::Logic, Debug, PartialEq, Eq)]
#[logic(crate = ::logic)]
pub struct Rows<T>
where
    T: Wide<{ [1, 3][N - 1] }>,
{
    /// One item.
    pub chosen: [T; if N > 1 { 1 } else { 2 }],
    /// One array of two.
    pub nested: (
        [[u8; match N {
            0 => 5,
            other => other,
        }]; const { N - 1 }],
    ),
    /// Three bytes.
    pub argument: Row<
        {
            let half = N / 2;
            half + N
        },
    >,
    /// The default.
    pub default: Row,
}

type Second<A, B> = <(A, B) as Pair>::Second;

trait Pair {
    type Second;
}

impl<A, B> Pair for (A, B) {
    type Second = B;
}

struct Three<A, B, C>(A, B, C);

impl<A, B, C> Three<A, B, C> {
    const SIZE: usize = size_of::<Self>();
}

/// Discriminants with commas and angle brackets that do and do not belong together.
#[derive(::logic::Logic, Debug, PartialEq, Eq)]
#[logic(crate = ::logic)]
#[repr(usize)]
pub enum Numbered {
    /// 1.
    Chosen = if N < 1 { 0 } else { 1 },
    /// 2.
    Compared = if N > 1 { N } else { 0 },
    /// 3.
    Turbofish = Three::<u8, u8, u8>::SIZE,
    /// 4.
    Shifted([u8; [1, 2][0]]) = 1 << N,
    /// 6.
    Qualified = <Three<u16, u16, u16>>::SIZE,
    /// 7.
    Cast = b'\x07' as Second<u8, usize>,
    /// 8.
    Next,
}

macro_rules! from_fragments {
    ($visibility:vis $item:ty, $length:expr_2021, $block:block) => {
        /// Expressions that come from a macro.
        #[derive(::logic::Logic, Debug, PartialEq, Eq)]
        #[logic(crate = ::logic)]
        #[repr(usize)]
        $visibility enum Fragments<const M: usize = $block> {
            /// One item, an array of one, three bytes and `M` bytes.
            All($item, [$item; $length], Row<$block>, Row<M>) = $length,
        }
    };
}

from_fragments!(pub u8, if N > 1 { 1 } else { 2 }, { if N > 1 { 3 } else { 4 } });

::logic::defrel! {
    /// A type written in the language may have them too.
    pub fn rowo(row: Row<{ if N > 1 { 1 } else { 2 } }>, bytes: [u8; if N > 1 { 1 } else { 2 }]) {
        row == Row::<{ if N > 1 { 1 } else { 2 } }>(bytes)
    }
}
