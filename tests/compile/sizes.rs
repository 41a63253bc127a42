//! Macros with a great deal in them. The limits are tested beside the compiler, in `kanren-macros`.

use kanren_core::prelude::*;

use crate::support::answers;

/// Calls `$then!` with every triple of digits that starts with one of `$first`, in order.
macro_rules! triples {
    ($then:ident $($first:literal)*) => { triples!(@second $then [$(($first [0 1 2 3 4 5 6 7 8 9]))*]); };
    (@second $then:ident [$(($a:tt [$($b:tt)*]))*]) => { triples!(@third $then $($(($a $b [0 1 2 3 4 5 6 7 8 9]))*)*); };
    (@third $then:ident $(($a:tt $b:tt [$($c:tt)*]))*) => { $then! { $($(($a, $b, $c))*)* } };
}

macro_rules! long_relations {
    ($(($a:tt, $b:tt, $c:tt))*) => {
        defrel! {
            fn last_digito(x) { conde!($(x == $c),*) }
            fn unlisted(x) { $(x != ($a, $b, $c);)* }
            fn listo(l) { l == [$(($a, $b, $c)),*] }
        }
    };
}

triples!(long_relations 0 1 2 3 4 5 6 7 8 9);

#[test]
fn a_thousand_arms_goals_or_items_compile() {
    let all: Vec<(u16, u16, u16)> = (0..1000).map(|n| (n / 100, n / 10 % 10, n % 10)).collect();
    assert_eq!(run!(|q: u16| last_digito(q)).to_vec().unwrap(), all.iter().map(|triple| triple.2).collect::<Vec<_>>());
    assert_eq!(run!(|q: Vec<(u16, u16, u16)>| listo(q)).to_vec().unwrap(), [all]);
    assert_eq!(
        answers(run!(|q| {
            membero(q, [9, 10]);
            unlisted((9, 9, q))
        })),
        ["10"]
    );
}

#[test]
fn a_goal_mentions_a_rust_value_or_function_more_often_than_a_step_holds_values() {
    macro_rules! long_function {
        ($($triple:tt)*) => {
            fn unlisted(x: Term) -> Goal {
                let differo = |x: Term, other: Term| all!(x != other);
                all!($(differo(x, $triple);)*)
            }
        };
    }
    triples!(long_function 0 1 2);
    assert_eq!(
        answers(run!(|q| {
            membero(q, [0, 2, 3]);
            unlisted((q, 9, 9))
        })),
        ["3"]
    );
}

/// Wraps `$inner` in a list and a `Some` for each `$level`.
macro_rules! nested {
    ($then:ident $name:ident $inner:tt) => { $then! { $name $inner } };
    ($then:ident $name:ident $inner:tt $level:tt $($more:tt)*) => { nested! { $then $name [Some($inner)] $($more)* } };
}

macro_rules! deep_relation {
    ($name:ident $pattern:tt) => {
        defne! { fn innermosto(term, $name) { ($pattern, _) } }
    };
}

nested!(deep_relation x x . . . . . . . . . . . . . . . . . . . . . . . . .);

#[test]
fn a_pattern_fifty_deep_compiles() {
    let deep = (0..25).fold(term!(7), |inner, _| term!([Some(inner)]));
    assert_eq!(answers(run!(|q| innermosto(deep, q))), ["7"]);
    assert_eq!(answers(run!(|q| innermosto(q, 7))), [deep.to_string()]);
}
