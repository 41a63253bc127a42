//! A value of the wrong kind is an error, and so never makes a negation hold.

use kanren_core::{grammar, maps::featureo, prelude::*};
use serde_json::json;

use crate::support::*;

#[track_caller]
fn refused(query: Query, words: &str) {
    for (way, query) in every_way(query).into_iter().enumerate() {
        let error = query.max_steps(100_000).to_vec().expect_err(&format!("way {way}"));
        assert!(error.kind() == ErrorKind::Conversion && error.to_string().contains(words), "way {way}: {error}");
    }
}

#[test]
fn a_float_or_a_string_does_not_pass_a_limit() {
    for request in [json!({ "amount": 5000.5 }), json!({ "amount": "5000" }), json!({ "amount": true })] {
        refused(
            run!(|_| fresh!(|n| {
                featureo(request, [("amount", n)]);
                not!(fd!(n > 1000))
            })),
            "integero",
        );
    }
}

#[test]
fn the_value_may_come_before_the_constraint_or_after() {
    refused(run!(|x| { x == :a; fd!(x in 1..=3) }), "`:a`");
    refused(run!(|x| { fd!(x in 1..=3); x == :a }), "`:a`");
    refused(
        run!(|x, y| {
            fd!(x > 3);
            x == y;
            y == 4.5
        }),
        "`4.5`",
    );
    refused(
        run!(|l| {
            fd::sum(l, 3);
            l == [1, "2"]
        }),
        "`\"2\"`",
    );
    refused(
        run!(|x| {
            x == 1.5;
            fd!(1 == 1 || x > 0)
        }),
        "`1.5`",
    );
}

#[test]
fn the_error_names_the_line_of_the_constraint() {
    let word = term!("hi");
    #[rustfmt::skip]
    let queries = [
        (line!(), run!(|x| { x == 4.5; fd!(x > 3) })),
        (line!(), run!(|x| { fd!(x > 3); x == 4.5 })),
        (line!(), run!(|_| fd::distinct([:red, :blue]))),
        (line!(), run!(|l| { fd::sum(l, 3); l == [1.5] })),
        (line!(), run!(|_| membero('h', word))),
        (line!(), run!(|_| lengtho([1], 1.0))),
        (line!(), run!(|_| everyg!(word, |c| c != '/'))),
    ];
    // A call's first run goes through its function, and later ones do not.
    for (line, query) in queries.iter().chain(&queries) {
        let error = query.to_vec().unwrap_err().to_string();
        assert!(error.contains(&format!("wrong_kind.rs:{line}")), "{error}");
    }
}

#[test]
fn a_test_for_kind_makes_other_values_fail() {
    assert_eq!(in_every_search(run!(|x| { membero(x, [:a, 5, "b", 4.5, 2]); integero(x); fd!(x > 3) })), ["5"]);
    assert_eq!(in_every_search(run!(|x| { integero(x); fd!(x > 3); membero(x, [:a, 5, "b", 4.5, 2]) })), ["5"]);
    assert_eq!(in_every_search(run!(|x| { fd!(x > 3); numbero(x); membero(x, [:a, 5, "b", 2]) })), ["5"]);
    refused(
        run!(|x| {
            numbero(x);
            fd!(x > 3);
            x == 4.5
        }),
        "`4.5`",
    );
}

#[test]
fn integers_are_numbers_and_nothing_else() {
    assert_eq!(
        in_every_search(run!(|x| {
            numbero(x);
            integero(x);
            numbero(x)
        })),
        ["_0 where integero(_0)"]
    );
    assert_eq!(
        in_every_search(run!(|x| {
            integero(x);
            x != 1.5;
            x != 2
        })),
        ["_0 where _0 != 2, integero(_0)"]
    );
    assert_eq!(
        in_every_search(run!(|x| {
            integero(x);
            fd!(x > 0)
        })),
        ["_0 where fd!(_0 >= 1)"]
    );
    assert_eq!(
        in_every_search(run!(|x| {
            integero(x);
            x == { i64::MAX }
        })),
        [i64::MAX.to_string()]
    );
    assert_eq!(
        in_every_search(run!(|x| conde!(
            {
                integero(x);
                stringo(x)
            },
            {
                fd!(x > 0);
                symbolo(x)
            }
        ))),
        NONE
    );
}

#[test]
fn a_table_and_a_copy_keep_the_test_for_kind() {
    defrel! { #[tabled] fn large(x) { integero(x); fd!(x > 3) } }
    assert_eq!(answers(run!(|x| { large(x); membero(x, [:a, 5]) })), ["5"]);
    assert_eq!(
        answers(run!(|y| fresh!(|x| { integero(x); fd!(x > 3); copy_termo(x, y); membero(y, [:a, 5]) }))),
        ["5"]
    );
}

#[test]
fn an_integer_just_differs_from_what_is_none() {
    assert_eq!(in_every_search(run!(|x| { fd!(x in 1..=2); x != :a; x != [1]; absento("b", x) })), ["1", "2"]);
}

#[test]
fn a_range_waits_for_what_is_declared_as_a_list() {
    defrel! { fn bits(row: Vec<u8>) { fd!(row in [0, 1]) } }
    let nested = run!(|q| fresh!(|grid: Vec<Vec<i64>>| {
        grid == [_, _];
        fd!(grid in 1..=1);
        q == grid;
        q == [[_], [_, _]]
    }));
    assert_eq!(in_every_search(nested), ["[[1], [1, 1]]"]);
    let written = run!(|q| fresh!(|row: Vec<i64>, n, rest| {
        fd!([row, n, ..rest] in 2..3);
        q == (row, n, rest);
        q == ([_], _, [_])
    }));
    assert_eq!(in_every_search(written), ["([2], 2, [2])"]);
    assert_eq!(
        in_every_search(run!(|q| {
            bits(q);
            q == [_]
        })),
        ["[0]", "[1]"]
    );
    assert_eq!(
        in_every_search(run!(|q| {
            bits(q);
            q == [2]
        })),
        NONE
    );
    let undeclared = run!(|grid| {
        fd!(grid in 1..=9);
        grid == [_, _]
    })
    .to_vec()
    .unwrap_err();
    assert!(undeclared.to_string().contains("declare the type"), "{undeclared}");
}

grammar! { fn greeting() { () => "hi" } }

#[test]
fn a_string_is_no_list() {
    defne! { fn word(w) { ("hi"), ("ho") } }
    let hi = term!("hi");
    refused(run!(|_| greeting(hi, [])), "text::charso");
    refused(run!(|a| appendo(a, ['i'], hi)), "text::charso");
    refused(run!(|_| membero('i', ['h', ..hi])), "text::charso");
    refused(
        run!(|w| {
            word(w);
            membero('h', w)
        }),
        "text::charso",
    );
    let late = run!(|w| {
        membero('h', w);
        word(w)
    })
    .any_order()
    .max_steps(100_000);
    assert_eq!(failure(late), ErrorKind::Conversion);
    let shapes =
        run!(|q| conde!(conso(q, _, hi), firsto(hi, q), resto(hi, q), emptyo(hi), matche!((hi) { ([q, ..]) })));
    assert_eq!(in_every_search(shapes), NONE);
}

#[test]
fn charso_goes_both_ways() {
    assert_eq!(in_every_search(run!(|l| text::charso("hé", l))), ["['h', 'é']"]);
    assert_eq!(
        in_every_search(run!(|s| fresh!(|c| {
            text::charso(s, ['h', c]);
            c == 'i'
        }))),
        ["\"hi\""]
    );
    assert_eq!(in_every_search(run!(|_| text::charso("hi", ['h']))), NONE);
    assert_eq!(failure(run!(|s, l| text::charso(s, l))), ErrorKind::Unbound);
}

#[test]
fn a_blank_in_absento_is_every_term() {
    let pages = term!([[None, 1], [(2, Some(:secret))], []]);
    assert_eq!(
        in_every_search(run!(|q| {
            absento(Some(_), q);
            membero(q, pages)
        })),
        ["[None, 1]", "[]"]
    );
    assert_eq!(in_every_search(run!(|q| absento(_, q))), NONE);
    assert_eq!(
        in_every_search(run!(|q| {
            absento(Some(1), q);
            absento(Some(_), q)
        })),
        ["_0 where absento(Some(_), _0)"]
    );
    let both = in_every_search(run!(|q| {
        absento(Some(_), q);
        absento(1, q)
    }));
    assert_eq!(both, ["_0 where absento(1, _0), absento(Some(_), _0)"]);
}

type Use = fn(Term) -> Goal;

/// Goals that take an integer, and goals that take a list.
const USES: [&[Use]; 2] = [
    &[
        |x| fd!(x > 0),
        |x| fd!(x != 3),
        |x| fd!(x in 0..9),
        |x| fd!(1 in x..9),
        |x| fd!(x in [1, 2]),
        |x| fd!(2 in [x, 1]),
        |x| fd!(x * x == 4 || abs(x) == 3),
        |x| fd!(x - x == 0),
        |x| all!(fd::sum([x, 1], 3)),
        |x| all!(fd::sum([1, 1], x)),
        |x| all!(fd::distinct([1, x])),
        |x| all!(fd::element(x, [1, 2], 2)),
        |x| all!(fd::element(0, [1, 2], x)),
        |x| all!(fd::dot([x], [1], 1)),
        |x| all!(fd::dot([1], [x], 1)),
        |x| all!(fd::disjoint([x], [1])),
        |x| all!(fd::cumulative([0], [1], [1], x)),
        |x| all!(fd::circuit([x, 0])),
        |x| all!(fd::minimize(x, [])),
        |x| all!(lengtho([1], x)),
        |x| pred!(|x: i64| x > 0),
        |x| findall!(sum(1), |n| n == (x,)),
    ],
    &[
        |l| all!(membero('a', l)),
        |l| all!(member1o('a', l)),
        |l| all!(appendo(l, [], _)),
        |l| all!(appendo(_, ['a'], l)),
        |l| all!(rembero('a', l, _)),
        |l| all!(rembero('a', ['a'], l)),
        |l| all!(reverseo(l, _)),
        |l| all!(reverseo(_, l)),
        |l| all!(lengtho(l, 1)),
        |l| all!(permuteo(l, _)),
        |l| all!(permuteo(['a'], l)),
        |l| all!(distincto(l)),
        |l| everyg!(l, |c| c != 'b'),
        |l| all!(greeting(l, _)),
        |l| all!(fd::sum(l, 1)),
        |l| all!(fd::distinct(l)),
        |l| fd!(1 in l),
        |l| all!(featureo(l, [("key", _)])),
        |l| all!(text::charso("a", l)),
    ],
];

/// Goals whose outcome depends on whether another holds.
const AROUND: [fn(Goal) -> Goal; 7] = [
    |goal| not!(rust!(goal)),
    |goal| {
        findall!(_, |x| {
            x == 1;
            rust!(goal)
        })
    },
    |goal| {
        findall!(count(0), |x| {
            x == 1;
            rust!(goal)
        })
    },
    |goal| {
        conda!(
            {
                rust!(goal);
                fail()
            },
            succeed()
        )
    },
    |goal| {
        condu!(
            {
                rust!(goal);
                fail()
            },
            succeed()
        )
    },
    |goal| onceo!(rust!(goal)),
    |goal| Goal::any([fail(), goal]),
];

#[test]
fn no_goal_turns_an_error_into_a_failure() {
    let mut rng = fastrand::Rng::with_seed(1);
    let texts = [term!("a"), term!(""), term!("longer than a word")];
    let others = [term!(1.5), term!(2.0), term!(:a), term!('1'), term!(true), term!(None), term!((1,))];
    for (uses, wrong) in USES.into_iter().zip([&[&texts[..], &others].concat()[..], &texts]) {
        for (at, use_of) in uses.iter().enumerate() {
            for value in wrong {
                let inner = AROUND[0](use_of(value.clone()));
                let goal = (0..rng.usize(..3)).fold(inner, |goal, _| AROUND[rng.usize(..AROUND.len())](goal));
                for (way, query) in every_way(run!(|_| rust!(goal))).into_iter().enumerate() {
                    let outcome = query.max_steps(100_000).to_vec().map_err(|error| error.kind());
                    assert_eq!(outcome, Err(ErrorKind::Conversion), "way {way}: use {at} of {value}");
                }
            }
        }
    }
}
