//! Every kind of term: how it unifies, prints, compares and moves between queries.

use crate::support::{NONE, answers, failure};
use kanren_core::View;
use kanren_core::prelude::*;

fn one_of_each() -> Vec<Term> {
    let terms = term!([
        0, 1, -1, 9223372036854775807, -9223372036854775808, 1152921504606846976, 0.0, -1.0, 1.0, { f64::NAN },
        true, false, 'a', '1', "a", "", "a string too long to be stored inline", :a, :"", :"a b",
        [], [1], [[]], [1, 1], [1, ..1], (), (1,), (1, 1), (1, 1, 1), None, Some(1), Ok(1), Err(1),
    ]);
    terms.get().unwrap()
}

#[test]
fn a_term_equals_itself_and_no_other() {
    for (i, a) in one_of_each().iter().enumerate() {
        for (j, b) in one_of_each().iter().enumerate() {
            assert_eq!(
                run!(|q| {
                    q == a;
                    q == b
                })
                .first()
                .unwrap()
                .is_some(),
                i == j,
                "{a} == {b}"
            );
            assert_eq!(
                run!(|q| {
                    q != a;
                    q == b
                })
                .first()
                .unwrap()
                .is_some(),
                i != j,
                "{a} != {b}"
            );
            assert_eq!((a == b, a.cmp(b).is_eq(), a.cmp(b)), (i == j, i == j, b.cmp(a).reverse()), "{a} and {b}");
        }
    }
}

#[test]
fn every_term_comes_back_from_a_query() {
    let terms = one_of_each();
    assert_eq!(run!(|q: Term| membero(q, terms)).to_vec().unwrap(), terms);
}

#[test]
fn clauses_tell_every_kind_of_literal_apart() {
    defne! {
        fn nameo(value, name) {
            (1, :int), (9223372036854775807, :big), (1.0, :float), (-0.0, :zero), (true, :bool), ('a', :char),
            ("a", :string), (:a, :symbol), ([], :nil), ([1], :list), ((1,), :single), ((1, 1), :pair), (None, :none),
        }
    }
    let terms = one_of_each();
    assert_eq!(
        answers(run!(|value, name| {
            membero(value, terms);
            nameo(value, name)
        })),
        answers(run!(|v, n| nameo(v, n)))
    );
    assert_eq!(answers(run!(|value, name| nameo(value, name))).len(), 13);
}

#[test]
fn terms_print_as_written() {
    assert_eq!(
        term!((-9223372036854775808, 1.0, true, '\'', "a\"b\n", :if, :"pall mall", [], (1,), ())).to_string(),
        r#"(-9223372036854775808, 1.0, true, '\'', "a\"b\n", :if, :"pall mall", [], (1,), ())"#
    );
    assert_eq!(answers(run!(|x, y| x == [1, _, ..y])), ["([1, _0, .._1], _1)"]);
    assert_eq!(term!([1, ..[2, ..[]]]).to_string(), "[1, 2]");
}

#[test]
fn no_term_contains_itself() {
    assert_eq!(answers(run!(|q| q == [q])), NONE);
    assert_eq!(
        answers(run!(|x, y| {
            x == (1, y);
            y == [0, ..x]
        })),
        NONE
    );
    assert_eq!(
        answers(run!(|q, r| {
            r == q;
            matche!((q, r) { (x, Some(x)) })
        })),
        NONE
    );
    assert_eq!(answers(run!(|q| appendo([1], q, q))), NONE);
}

#[test]
fn a_value_that_does_not_convert_is_an_error() {
    let too_large = vec![Some(crate::support::TOO_LARGE)];
    assert_eq!(failure(run!(|q| q == too_large)), ErrorKind::Overflow);
    assert_eq!(
        failure(run!(|q| each!(q, [crate::support::Checked(Some(1)), crate::support::TOO_LARGE]))),
        ErrorKind::Overflow
    );
    assert!(std::panic::catch_unwind(|| term!({ crate::support::TOO_LARGE })).is_err());
}

#[test]
fn the_variables_of_an_answer_are_new_in_each_run() {
    let twins = run!(|q: Term| fresh!(|x| q == (x, x))).first().unwrap().unwrap();
    assert_eq!(answers(run!(|q| twins == (1, q))), ["1"]);
    assert_eq!(answers(run!(|q| twins == (q, 2))), ["2"]);
    assert_eq!(
        answers(run!(|q| {
            twins == (1, _);
            twins == (_, q)
        })),
        ["1"]
    );
}

#[test]
fn the_parts_of_one_answer_share_their_variables() {
    let (x, l) = run!(|x: Term, l: Term| l == [x, _]).first().unwrap().unwrap();
    let (View::Var(x), View::List(l)) = (x.view(), l.view()) else { panic!("{x} and {l}") };
    assert_eq!(Vec::from_iter(l.items().map(|item| matches!(item.view(), View::Var(var) if var == x))), [true, false]);
}

#[test]
fn a_list_may_end_in_any_term_wherever_no_list_type_is_expected() {
    #[derive(Logic)]
    struct Holder(Term);
    db_rel!(stored(any));
    defrel! { fn same(a, b) { a == b } }
    defne! { fn dotted(any: Term) { ([3, ..4]), ([[3, ..:b]]) } }
    fn plain(a: Term, b: Term) -> Goal {
        all!(a == b)
    }

    let (four, dotted_pair) = (4, term!([3, ..4]));
    for query in [
        run!(|q| same(q, [3, ..4])),
        run!(|q| plain(q, [3, ..four])),
        run!(|q| fresh!(|n: i64| {
            n == 4;
            same(q, [3, ..n])
        })),
        run!(|q| membero(q, [[3, ..4]])),
        run!(|q| same((q, 1), ([3, ..4], 1))),
        run!(|q| Some(q) == Some([3, ..4])),
        run!(|q| Holder(q) == Holder([3, ..4])),
        run!(|q| {
            dotted_pair == [3, ..4];
            q == dotted_pair
        }),
        run!(|q| {
            [2, ..dotted_pair] == [2, 3, ..4];
            q == dotted_pair
        }),
        run!(|q| { dotted(q); q != [[3, ..:b]] }),
        run!(|q| stored(q)).with_db(&db![stored([3, ..4])]),
    ] {
        assert_eq!(answers(query), ["[3, ..4]"]);
    }
    assert_eq!(answers(run!(|q| same(q, [1, ..(Some(2), "c")]))), ["[1, ..(Some(2), \"c\")]"]);
}
