//! Every macro, in a crate that imports nothing and asks for every lint.

#![no_implicit_prelude]
#![forbid(unsafe_code)]
#![warn(missing_docs, rust_2018_idioms, rust_2024_compatibility, let_underscore_drop, trivial_casts)]
#![warn(trivial_numeric_casts, unreachable_pub, unused_lifetimes, unused_qualifications, unused_results)]
#![warn(clippy::pedantic, clippy::nursery)]

pub mod expressions;

/// Lets a crate use the language without depending on it.
pub use ::logic::run as ask;

/// A shape that may gain variants.
#[derive(::logic::Logic, Clone, Debug, PartialEq, Eq)]
#[logic(crate = ::logic)]
#[non_exhaustive]
pub enum Shape<T: ::core::clone::Clone = u8> {
    /// Nothing.
    Dot,
    /// A radius.
    Circle(T),
    /// A rectangle that may gain fields.
    #[non_exhaustive]
    Rectangle {
        /// Across.
        width: T,
        /// Down.
        height: T,
    },
}

/// An account that keeps its balance to itself.
#[derive(::logic::Logic, Debug, PartialEq, Eq)]
#[logic(crate = "::logic")]
pub struct Account {
    /// Whose it is.
    pub owner: ::std::string::String,
    balance: i64,
}

::logic::db_rel!(
    /// The accounts that exist.
    pub accounto(account: Account)
);

/// One account.
#[must_use]
pub fn accounts() -> ::logic::Db {
    let mut db = ::logic::db![accounto(Account { owner: "ann", balance: 5 })];
    let _known = db.remove(&::logic::fact!(accounto(Account { owner: "bob", balance: 0 })));
    db
}

::logic::defne! {
    /// `width` is how wide `shape` is.
    pub fn widtho(shape: Shape, width: u8) {
        (Shape::Dot, 0),
        (Shape::Circle(radius), _) => when!(|radius: u8| width == { 2 * radius }),
        (Shape::Rectangle { width, .. }, _),
    }

    /// `last` ends `list`.
    #[tabled]
    pub fn lasto(list, last) {
        ([last], _),
        ([_, ..rest], _) => lasto(rest, last),
    }
}

::logic::grammar! {
    /// A word of `length` letters.
    #[waits(length || (length && first))]
    pub fn word(length: u8, first) {
        (1, _) => { [first]; goal!(::logic::maps::featureo([(first, 1)], [('a', _)])) },
        (2, 'b') => { "b"; word(1, _); letters::a() },
    }
}

/// Rules in another module.
pub mod letters {
    ::logic::grammar! {
        /// One letter.
        pub fn a() { () => "a" }
    }
}

::logic::defrel! {
    /// Holds for `[1, 2, 3]` alone.
    pub fn everythingo(list: ::std::vec::Vec<i64>) {
        findall!(list, |x| { each!(x, 0..5); x != 0; not!(x == 4) });
        everyg!(list, |x| pred!(|x: i64| x > 0));
        conda!({ list == []; ::logic::prelude::fail() }, onceo!(::logic::prelude::membero(_, list)));
        fresh!(|n| { fd!(list in 1..=3 && n in [2, 5]); fd!(2 * n == 4 && (n * n > abs(n) || !(n % 2 == 0))) });
        condu!(conde!(lasto(list, 3), lasto(list, 3)));
        matche!((list) { ([first, ..]) => project!(|first: i64| (first, 1.5, 'c', true, :a, "b") == ({ first }, _, _, _, _, _)) });
        fresh!(|shape| { widtho(shape, 0); rust!(dot(&shape)) })
    }
}

::logic::defna! {
    /// `found` is the first of `list` that passes `test`.
    pub fn findo<T>(test: fn(T), list: ::std::vec::Vec<T>, found: ::core::option::Option<T>) {
        (_, [], _) => found == ::core::option::Option::None,
        (_, [first, ..], _) if test(first) => found == ::core::option::Option::Some(first),
        (_, [_, ..rest], _) => findo(test, rest, found),
    }

    /// `found` is the first of `list` that is above `low`, or else its first symbol.
    pub fn aboveo(low, list, found) {
        (_, [first, ..], _) if ::logic::prelude::symbolo(first) => findo(::logic::prelude::symbolo, list, found),
        (_, _, _) => findo(|item| fd!(item > low), list, found),
    }
}

/// A query that passes a closure with Rust code.
pub fn first_multiple(of: i64) -> ::logic::Query<::core::option::Option<i64>> {
    ::logic::run!(|found: ::core::option::Option<i64>| findo(|n| pred!(|n: i64| n % of == 0), [3, 4, 6], found))
}

fn dot(shape: &::logic::Term) -> ::logic::Goal {
    let dot = ::logic::term!(Shape::Dot);
    ::logic::all!(shape == dot; ::logic::conde!(rust!(::logic::all!()), ::logic::prelude::fail()))
}

/// A query whose Rust code captures from around it.
pub fn multiples(of: i64, count: usize) -> ::logic::Query<(i64, ::core::option::Option<i64>)> {
    ::logic::run!(count, |n: i64, same: ::core::option::Option<i64>| {
        each!(n, 1..);
        pred!(|n: i64| n % of == 0);
        same == ::core::option::Option::Some(n)
    })
}
