//! Macros with a great deal in them. The limits are tested beside the compiler, in `kanren-macros`.

use kanren_core::prelude::*;

use crate::support::answers;

/// Calls `$then!` with every triple of digits, in order.
macro_rules! thousand {
    ($then:ident) => { thousand!(@ $then [] [0 1 2 3 4 5 6 7 8 9]); };
    (@ $then:ident [] [$($digit:tt)*]) => { thousand!(@tens $then [$($digit)*] [$($digit)*]); };
    (@tens $then:ident [$($digit:tt)*] $digits:tt) => { thousand!(@hundreds $then [$(($digit $digits))*] $digits); };
    (@hundreds $then:ident [$(($a:tt [$($b:tt)*]))*] $digits:tt) => { thousand!(@all $then $($(($a $b $digits))*)*); };
    (@all $then:ident $(($a:tt $b:tt [$($c:tt)*]))*) => { $then! { $($(($a, $b, $c))*)* } };
}

macro_rules! relations {
    ($($triple:tt)*) => {
        defrel! {
            fn one_of_themo(x) { conde!($(x == $triple),*) }
            fn none_of_themo(x) { $(x != $triple;)* }
            fn all_of_themo(l) { l == [$($triple),*] }
        }

        /// Outside a relation, each `x` and each `differo` is taken from the Rust code around.
        fn unlike_themo(x: Term) -> Goal {
            let differo = |x: Term, other: Term| all!(x != other);
            all!($(differo(x, $triple);)*)
        }
    };
}

thousand!(relations);

#[test]
fn a_thousand_arms_goals_or_items_compile() {
    let all: Vec<(u16, u16, u16)> = (0..1000).map(|n| (n / 100, n / 10 % 10, n % 10)).collect();
    assert_eq!(run!(|q: (u16, u16, u16)| one_of_themo(q)).to_vec().unwrap(), all);
    assert_eq!(run!(|q: Vec<(u16, u16, u16)>| all_of_themo(q)).to_vec().unwrap(), [all]);
    assert_eq!(
        answers(run!(|q| {
            membero(q, [9, 10]);
            none_of_themo((9, 9, q))
        })),
        ["10"]
    );
    assert_eq!(
        answers(run!(|q| {
            membero(q, [9, 10]);
            unlike_themo((9, 9, q))
        })),
        ["10"]
    );
}

/// Wraps `$inner` in a list and a `Some` for each `$level`.
macro_rules! nested {
    ($then:ident $inner:tt) => { $then! { $inner } };
    ($then:ident $inner:tt $level:tt $($more:tt)*) => { nested! { $then [Some($inner)] $($more)* } };
}

macro_rules! deep_relation {
    ($pattern:tt) => {
        defne! { fn innermosto(term, x) { ($pattern, _) } }
    };
}

nested!(deep_relation x . . . . . . . . . . . . . . . . . . . . . . . . .);

#[test]
fn a_pattern_fifty_deep_compiles() {
    let deep = (0..25).fold(term!(7), |inner, _| term!([Some(inner)]));
    assert_eq!(answers(run!(|q| innermosto(deep, q))), ["7"]);
    assert_eq!(answers(run!(|q| innermosto(q, 7))), [deep.to_string()]);
}
