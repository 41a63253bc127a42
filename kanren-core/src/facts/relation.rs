//! A fact relation as a value that Rust code passes to a database.
//!
//! The value is a plain function. To learn which relation it is, `body_of` calls it and looks at the goal.

use super::fact::fact;
use crate::convert::Logic;
use crate::search::{Body, Goal};
use crate::term::{Repr, Term};

/// A relation from [`db_rel!`](crate::db_rel) with at most 16 columns, passed by its name as in `db.facts_of(edge)`.
/// `Columns` is the tuple of its columns' types.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a fact relation",
    label = "expected the name of a relation from `db_rel!`",
    note = "it may have up to 16 columns, each without a type or with one that has `Logic`"
)]
pub trait FactRelation<Columns>: Sealed<Columns> {}

/// Its items are in scope wherever [`FactRelation`] is a bound, hence their names.
#[doc(hidden)]
pub trait Sealed<Columns> {
    const __ARITY: usize;

    /// Calls the function on 0, 1, 2 and so on.
    fn __probe(&self) -> Goal;
}

fn number(value: usize) -> Term {
    Repr::Int(value as i64).term()
}

/// Implements both traits for functions of the columns before the `;`, and then again with each further column.
macro_rules! functions {
    ($($column:ident $at:literal),*; $($next:ident $next_at:literal $($later:tt)*)?) => {
        #[diagnostic::do_not_recommend]
        impl<R: Fn($(Term<$column>),*) -> Goal, $($column: Logic),*> FactRelation<($($column,)*)> for R {}

        impl<R: Fn($(Term<$column>),*) -> Goal, $($column: Logic),*> Sealed<($($column,)*)> for R {
            const __ARITY: usize = <[usize]>::len(&[$($at),*]);

            fn __probe(&self) -> Goal {
                self($(number($at).cast()),*)
            }
        }

        functions!(@more [$($column $at,)*] $($next $next_at $($later)*)?);
    };
    (@more [$($done:tt)*]) => {};
    (@more [$($done:tt)*] $next:ident $at:literal $($later:tt)*) => { functions!($($done)* $next $at; $($later)*); };
}

functions!(; A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);

/// The relation that `function` is.
#[track_caller]
pub(super) fn body_of<Columns, R: FactRelation<Columns>>(function: &R) -> &'static Body {
    let probed = match fact(function.__probe()) {
        Ok(probed) => probed,
        Err(error) => panic!("{error}"),
    };
    let (name, unchanged) = (probed.name(), probed.terms.iter().cloned().eq((0..R::__ARITY).map(number)));
    assert!(unchanged, "this function calls `{name}` with other arguments than its own; pass `{name}` itself");
    probed.relation
}
