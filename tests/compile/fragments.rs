//! The language inside a user's `macro_rules!`.

use kanren_core::prelude::*;

use crate::support::{NONE, answers};

#[derive(Logic, Clone, Debug, PartialEq)]
enum Pet {
    Cat,
    Fish(u8),
    Dog { name: String },
}

#[test]
fn an_expression_is_a_term_if_it_reads_as_one_and_otherwise_a_rust_value() {
    macro_rules! value {
        ($e:expr) => {
            answers(run!(|q| conde!(
                {
                    q == $e;
                    [$e] == [q]
                },
                { $e != $e }
            )))
        };
    }
    let (n, words) = (2, ["a", "b"]);
    assert_eq!(value!(n), ["2"]);
    assert_eq!(value!(-1), ["-1"]);
    assert_eq!(value!(n * 3 + 1), ["7"]);
    assert_eq!(value!(words[1]), ["\"b\""]);
    assert_eq!(value!(words.len()), ["2"]);
    assert_eq!(value!([0; 2]), ["[0, 0]"]);
    assert_eq!(value!((n, [Pet::Cat])), ["(2, [Cat])"]);
    assert_eq!(value!(Some(Box::new(n))), ["Some(2)"]);
    assert_eq!(value!(vec![n]), ["[2]"]);
    assert_eq!(value!(if n > 1 { 'y' } else { 'n' }), ["'y'"]);
    assert_eq!(value!(Pet::Dog { name: "Rex".to_owned() }), ["Dog { name: \"Rex\" }"]);
}

#[test]
fn an_expression_or_a_block_is_a_goal() {
    macro_rules! either {
        ($q:ident, $first:expr, $second:block) => {
            answers(run!(|$q| conde!($first, $second)))
        };
    }
    assert_eq!(
        either!(x, x == 1, {
            membero(x, [2, 3]);
            x != 2
        }),
        ["1", "3"]
    );
    assert_eq!(either!(x, membero(x, [Some(_)]), { fail() }), ["Some(_0)"]);
    assert_eq!(
        either!(x, fresh!(|y| x == [y, ..y]), {
            x == 1;
            x == 2
        }),
        ["[_0, .._0]"]
    );
}

#[test]
fn an_expression_is_a_count_or_rust_code() {
    macro_rules! first {
        ($count:expr, $n:ident in $items:expr, $test:expr) => {
            run!($count, |$n: i64| {
                each!($n, $items);
                pred!(|$n: i64| $test)
            })
            .to_vec()
            .unwrap()
        };
    }
    assert_eq!(first!(1 << 1, n in 1.., n % 3 == 0), [3, 6]);
}

#[test]
fn an_expression_keeps_its_grouping_among_integers() {
    macro_rules! doubled {
        ($n:ident in $range:expr, $sum:expr) => {
            run!(|q: i64| fresh!(|$n| fd!($n in $range && q == 2 * $sum))).to_vec().unwrap()
        };
    }
    let items = [(); 3];
    assert_eq!(doubled!(n in 1..=1, n + 1), [4]);
    assert_eq!(doubled!(_n in 1..2, items.len() - 1), [4]);
}

#[test]
fn a_literal_is_a_term_or_names_a_symbol() {
    macro_rules! listed {
        ($($value:literal),*; $name:literal $word:ident; $negated:literal) => {
            answers(run!(|q| q == [$($value,)* :$name, :$word, -$negated]))
        };
    }
    assert_eq!(listed!(-1, 2.5, true, 'c', "s"; "a b" red; -4), [r#"[-1, 2.5, true, 'c', "s", :"a b", :red, 4]"#]);
}

#[test]
fn a_path_or_a_type_is_a_relation_or_a_constructor() {
    macro_rules! using {
        ($relation:path, $unit:path, $tuple:path, $braced:path, $ty:ty, $field:ident) => {
            answers(run!(|q| fresh!(|pet: $ty| {
                $relation(pet, [$unit, $tuple(1), $braced { $field: "Rex" }, <$ty>::Cat]);
                q == pet
            })))
        };
    }
    assert_eq!(
        using!(membero, Pet::Cat, Pet::Fish, self::Pet::Dog, Pet, name),
        ["Cat", "Cat", "Dog { name: \"Rex\" }", "Fish(1)"]
    );
}

#[test]
fn fragments_make_up_relations() {
    macro_rules! relations {
        ($(#[$meta:meta])* $vis:vis $name:ident($parameter:ident: $ty:ty) $body:block; $table:ident [$($pattern:pat),*] $item:item) => {
            defrel! { $(#[$meta])* $vis fn $name($parameter: $ty) $body $item }
            defne! { $vis fn $table(x) { $(($pattern),)* } }
        };
    }
    relations! { #[inline] small(n: u8) { membero(n, [1, 2]) }; listed [[], Pet::Fish(_), -3] fn one(x: u8) { x == 1 } }
    mod inner {
        use kanren_core::prelude::*;
        relations! { pub(super) large(n: u64) { n == 99 }; pairs [(_, _)] fn _unused() {} }
    }
    assert_eq!(answers(run!(|q| conde!(small(q), one(q), inner::large(q)))), ["1", "1", "2", "99"]);
    assert_eq!(answers(run!(|q| conde!(listed(q), inner::pairs(q)))), ["(_0, _1)", "-3", "Fish(_0)", "[]"]);
}

#[test]
fn fragments_make_up_facts_and_derived_types() {
    macro_rules! table {
        ($vis:vis $name:ident, $record:ident, $ty:ty: $($value:expr),*) => {{
            #[derive(Logic, Debug, PartialEq)]
            $vis struct $record($ty);
            db_rel!($vis $name(record: $record));
            run!(|q: $ty| $name($record(q))).with_db(&db![$($name($record($value))),*]).to_vec().unwrap()
        }};
    }
    assert_eq!(table!(ageo, Age, u8: 1, 2 + 3), [1, 5]);
}

#[test]
fn a_macro_of_the_user_is_a_goal() {
    macro_rules! between {
        ($x:ident, $low:literal, $high:literal) => {
            each!($x, $low..=$high)
        };
    }
    defrel! { fn digit(d) { between!(d, 0, 9) } }
    assert_eq!(
        answers(run!(|q| {
            digit(q);
            between!(q, 8, 12)
        })),
        ["8", "9"]
    );
    assert_eq!(
        answers(run!(|q| {
            digit(q);
            between!(q, 10, 12)
        })),
        NONE
    );
}

#[test]
fn rust_values_of_one_spelling_stay_apart() {
    macro_rules! beside_one {
        ($e:expr) => {{
            let x = 1;
            (answers(run!(|q| q == [x, $e, x, $e])), term!([x, $e, x]).to_string())
        }};
    }
    let x = 2;
    assert_eq!(beside_one!(x), (vec!["[1, 2, 1, 2]".to_owned()], "[1, 2, 1]".to_owned()));
}
