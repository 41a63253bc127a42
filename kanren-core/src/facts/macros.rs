//! The macros for facts.

/// Declares fact relations: their answers are the facts in the query's [`Db`](crate::Db).
///
/// Each becomes an ordinary Rust function from [`Term`](crate::Term)s to a [`Goal`](crate::Goal), with the visibility,
/// docs and attributes given. Columns may have types. Put `,` or `;` between relations.
///
/// ```
/// # use kanren_core::prelude::*;
/// db_rel! {
///     /// `a` stands directly to the left of `b`.
///     pub lefto(a, b);
///     age(name: String, years: u8);
/// }
/// let db = db![lefto(:first, :second), age("Ada", 36)];
/// assert_eq!(run!(|years: u8| age("Ada", years)).with_db(&db).to_vec().unwrap(), [36]);
/// ```
#[macro_export]
macro_rules! db_rel {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate db_rel $($tokens)* } };
}

/// Builds a [`Db`](crate::Db) from facts, each written as in [`fact!`](crate::fact).
///
/// # Panics
/// Where `fact!` does.
///
/// ```
/// # use kanren_core::prelude::*;
/// db_rel!(lefto(a, b));
/// assert_eq!(db![lefto(:first, :second), lefto(:second, :third)].len(), 2);
/// ```
#[macro_export]
macro_rules! db {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate db $($tokens)* } };
}

/// Builds a [`Fact`](crate::Fact): a relation from [`db_rel!`](crate::db_rel), with a term for each column. A name is a
/// Rust value.
///
/// # Panics
/// If a term holds a variable, if a Rust value does not convert, if a value does not fit its column's type, or if the
/// relation is not from `db_rel!`. [`try_fact!`](crate::try_fact) gives the error instead.
///
/// ```
/// # use kanren_core::prelude::*;
/// db_rel!(edge(from, to));
/// let n = 1;
/// assert_eq!(fact!(edge(n, { n + 1 })).to_string(), "edge(1, 2)");
/// ```
#[macro_export]
macro_rules! fact {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate fact $($tokens)* } };
}

/// Like [`fact!`](crate::fact), but gives a `Result` where that panics.
///
/// ```
/// # use kanren_core::prelude::*;
/// db_rel!(edge(from, to));
/// assert_eq!(try_fact!(edge(1, [_])).unwrap_err().kind(), ErrorKind::Unbound);
/// ```
#[macro_export]
macro_rules! try_fact {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate try_fact $($tokens)* } };
}
