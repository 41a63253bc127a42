//! Relations that take relations, and type parameters.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use kanren_core::prelude::*;
use kanren_core::{Error, ToTerm};

use crate::support::{NONE, answers, every_way, failure, in_every_search, on_a_small_stack, shown, with_kept_tables};

db_rel! {
    edge(from: i64, to: i64);
    line(kind, from, to);
}

defrel! {
    fn succo(n: i64, next: i64) { fd!(next == n + 1) }
    fn twice(f: fn(_, _), x, z) { fresh!(|y| { f(x, y); f(y, z) }) }
    fn four_times(f: fn(_, _), x, z) { twice(|a, b| twice(f, a, b), x, z) }
    fn holds(goal: fn()) { goal() }
    fn plus_two(x, z) { twice(succo, x, z) }
    fn joined(parts, whole) { foldo(self::flipped_concat, parts, "", whole) }
    fn flipped_concat(b, a, ab) { text::concato(a, b, ab) }
    /// Its parameter is spelt almost as the relation that it calls.
    fn then_next(succ: fn(_, _), x, z) { fresh!(|y| { succ(x, y); succo(y, z) }) }
    /// Its parameter is spelt almost as the relation that it passes.
    fn reached(edges, to) { membero(_, edges); closure(edge, 1, to) }
}

defne! {
    #[tabled]
    fn closure<T>(step: fn(T, T), from: T, to: T) {
        (_, _, _) => step(from, to),
        (_, _, _) => fresh!(|mid: T| { closure(step, from, mid); step(mid, to) }),
    }

    fn filtero<T>(keep: fn(T), l: Vec<T>, out: Vec<T>) {
        (_, [], []),
        (_, [x, ..rest], [x, ..kept]) => { keep(x); filtero(keep, rest, kept) },
        (_, [x, ..rest], _) => { not!(keep(x)); filtero(keep, rest, out) },
    }

    /// Calls itself inside a closure.
    fn mirrored(tree, out) {
        (:leaf, :leaf),
        ([..children], _) => fresh!(|each| { children != :leaf; mapo(|a, b| mirrored(a, b), children, each); reverseo(each, out) }),
    }

    /// Wraps its relation once more at each level.
    fn counted(n, done: fn(_)) {
        (0, _) => done(0),
        (_, _) if fd!(n > 0) => fresh!(|m| { fd!(m == n - 1); counted(m, |k| fresh!(|j| { fd!(j == k + 1); done(j) })) }),
    }
}

grammar! {
    fn many(item: fn(_, _, _), xs) {
        (_, []) => not!(item(_)),
        (_, [x, ..more]) => { item(x); many(item, more) },
    }
    fn digit(c) { (_) => { [c]; pred!(|c: char| c.is_ascii_digit()) } }
    fn number(digits) { (_) => many(digit, digits) }
    fn repeats(c, cs) { (_, _) => many(|x, tokens, rest| { x == c; tokens == [x, ..rest] }, cs) }
}

fn doubleo(x: Term, pair: Term) -> Goal {
    all!(pair == (x, x))
}

fn cycle() -> Db {
    db![edge(1, 2), edge(2, 3), edge(3, 1), edge(3, 4), edge(5, 1)]
}

#[test]
fn any_relation_can_be_passed() {
    assert_eq!(in_every_search(run!(|n| twice(succo, 1, n))), ["3"]);
    assert_eq!(in_every_search(run!(|n| plus_two(n, 1))), ["-1"]);
    assert_eq!(in_every_search(run!(|n| then_next(plus_two, 1, n))), ["4"]);
    assert_eq!(in_every_search(run!(|n| twice(edge, 2, n)).with_db(&cycle())), ["1", "4"]);
    assert_eq!(in_every_search(run!(|q| twice(doubleo, 1, q))), ["((1, 1), (1, 1))"]);
    assert_eq!(in_every_search(run!(|q| twice(resto, [1, 2, 3], q))), ["[3]"]);
    assert_eq!(in_every_search(run!(|q| filtero(symbolo, [1, :a, "b"], q))), ["[:a]"]);
    assert_eq!(in_every_search(run!(|q| mapo(text::charso, ["a", ""], q))), ["[['a'], []]"]);
    assert_eq!(in_every_search(run!(|q| joined(["a", "b"], q))), [r#""ab""#]);
    assert_eq!(
        in_every_search(run!(|q| conde!(holds(fail), {
            holds(succeed);
            holds(|| q == 1)
        }))),
        ["1"]
    );
}

#[test]
fn a_rust_closure_or_function_pointer_can_be_passed() {
    fn through(f: impl Fn(Term, Term) -> Goal + Clone + Send + Sync + 'static) -> Vec<String> {
        [in_every_search(run!(|q| twice(f, [1], q))), in_every_search(run!(|q| twice(|a, b| f(a, b), [1], q)))].concat()
    }
    for n in 0..2 {
        assert_eq!(through(move |a, b| all!(b == [n, ..a])), vec![format!("[{n}, {n}, 1]"); 2]);
    }
    assert_eq!(through(doubleo), ["(([1], [1]), ([1], [1]))"; 2]);
    assert_eq!(through(reverseo), ["[1]"; 2]);
    let pointers: [fn(Term, Term) -> Goal; 2] = [reverseo, resto];
    assert_eq!(pointers.map(through), [vec!["[1]"; 2], vec![]]);
}

#[test]
fn a_closure_uses_the_variables_around_it() {
    assert_eq!(
        in_every_search(run!(|n, ys| {
            mapo(|x, y| fd!(y == x + n), [1, 2], ys);
            n == 10
        })),
        ["(10, [11, 12])"]
    );
    assert_eq!(in_every_search(run!(|n| mapo(|x, y| fd!(y == x + n), [1, 2], [8, 10]))), NONE);
    assert_eq!(in_every_search(run!(|n| four_times(succo, n, 10))), ["6"]);
    assert_eq!(in_every_search(run!(|q| mirrored([:leaf, [[], :leaf]], q))), ["[[:leaf, []], :leaf]"]);
    let nested =
        run!(|q| fresh!(|tag| { tag == :t; mapo(|row, out| mapo(|x, y| y == (tag, row, x), row, out), [[1]], q) }));
    assert_eq!(in_every_search(nested), ["[[(:t, [1], 1)]]"]);
}

#[test]
fn a_closures_own_variables_are_new_for_each_call() {
    assert_eq!(in_every_search(run!(|q| mapo(|_, y| fresh!(|z| y == [z, _]), [1, 2], q))), ["[[_0, _1], [_2, _3]]"]);
    assert_eq!(answers(run!(|q| mapo(|_, b: bool| b != true, [1, 2], q))), ["[false, false]"]);
}

#[test]
fn rust_code_in_a_closure_sees_its_surroundings() {
    let (limit, offset) = (2, vec![10]);
    assert_eq!(in_every_search(run!(|q| filtero(|x| pred!(|x: i64| x > limit), [1, 3], q))), ["[3]"]);
    let query = run!(|q| fresh!(|n| {
        n == 5;
        project!(|n: i64| mapo(|x, y| project!(|x: i64| y == { x + n + offset[0] }), { vec![n, 1] }, q));
    }));
    assert_eq!(in_every_search(query), ["[20, 16]"]);
    defrel! { fn later(q) { foldo(|x, a, b| b == [x, { 1 + 1 }, ..a], [{ 3 + 4 }], { vec![0] }, q) } }
    assert_eq!(in_every_search(run!(|q| later(q))), ["[7, 2, 0]"]);
}

#[test]
fn negation_and_collection_wait_for_what_a_closure_holds() {
    defrel! { fn all_of(f: fn(_), xs) { findall!(xs, |x| f(x)) } }
    assert_eq!(
        in_every_search(run!(|q| fresh!(|n| {
            filtero(|x| x != n, [1, 2], q);
            n == 1
        }))),
        ["[2]"]
    );
    assert_eq!(
        in_every_search(run!(|q| fresh!(|l| {
            all_of(|x| membero(x, l), q);
            l == [1, 2]
        }))),
        ["[1, 2]"]
    );
    let error: Error = run!(|q, l| all_of(|x| membero(x, l), q)).to_vec().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unbound);
    assert!(error.to_string().contains("`l`, which the closure `f` holds"), "{error}");
}

#[test]
fn the_closure_of_any_relation_ends_on_a_cycle() {
    assert_eq!(with_kept_tables(run!(|to| closure(edge, 1, to)).with_db(&cycle())), ["1", "2", "3", "4"]);
    assert_eq!(with_kept_tables(run!(|to| reached([0], to)).with_db(&cycle())), ["1", "2", "3", "4"]);
    assert_eq!(with_kept_tables(run!(|to| closure(|a, b| edge(b, a), 1, to)).with_db(&cycle())), ["1", "2", "3", "5"]);
}

#[test]
fn tables_tell_relations_and_their_terms_apart() {
    let db = db![edge(1, 2), edge(0, 1), line(:bus, 1, 7), line(:bus, 7, 1), line(:rail, 1, 8)];
    let query = run!(|ahead, behind| {
        closure(edge, 1, ahead);
        closure(|a, b| edge(b, a), 1, behind)
    });
    assert_eq!(with_kept_tables(query.with_db(&db)), ["(2, 0)"]);
    let expected = ["(:bus, 1)", "(:bus, 7)", "(:rail, 8)"];
    let bound = run!(|kind, to| { membero(kind, [:bus, :rail]); closure(|a, b| line(kind, a, b), 1, to) });
    assert_eq!(with_kept_tables(bound.with_db(&db)), expected);
    assert_eq!(with_kept_tables(run!(|kind, to| closure(|a, b| line(kind, a, b), 1, to)).with_db(&db)), expected);
}

#[test]
fn tables_are_kept_unless_the_argument_has_captured_a_rust_value() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    fn counting(a: Term, b: Term) -> Goal {
        CALLS.fetch_add(1, Relaxed);
        all!(membero((a, b), [(1, 2), (2, 1), (3, 3)]))
    }
    let tables = Tables::new();
    let calls = |query: Query| {
        let before = CALLS.load(Relaxed);
        (shown(query.with_tables(&tables)).len(), CALLS.load(Relaxed) > before)
    };
    assert_eq!(calls(run!(|to| closure(counting, 1, to))), (2, true));
    assert_eq!(calls(run!(|to| closure(counting, 1, to))), (2, false));

    let as_term = |banned: i64| {
        run!(|to| closure(
            |a, b| {
                counting(a, b);
                b != banned
            },
            1,
            to
        ))
    };
    assert_eq!([1, 0, 1, 0].map(as_term).map(calls), [(1, true), (2, true), (1, false), (2, false)]);

    let as_rust = |banned: i64| {
        run!(|to| closure(
            |a, b| {
                counting(a, b);
                pred!(|b: i64| b != banned)
            },
            1,
            to
        ))
    };
    let again = as_rust(1);
    assert_eq!([again.clone(), as_rust(0), again].map(calls), [(1, true), (2, true), (1, true)]);
}

#[test]
fn rust_code_cannot_bring_a_logic_variable_into_a_table() {
    fn captured(kind: Term, to: Term) -> Goal {
        all!(closure(|a, b| rust!(line(kind.clone(), a, b)), 1, to))
    }
    fn held(kind: Term, to: Term) -> Goal {
        all!(closure(
            |a, b| fresh!(|own| {
                own == kind;
                rust!(line(own, a, b))
            }),
            1,
            to
        ))
    }
    /// Its Rust code has captured a number, and makes a variable of its own.
    fn local(kind: i64, to: Term) -> Goal {
        let step = move |a: Term, b: Term| {
            let own = Term::var();
            all!(own == [kind]; line(own, a, b))
        };
        all!(closure(step, 1, to))
    }
    let db = db![line([1], 1, 7), line([2], 1, 8)];
    let late = run!(|kind, to| {
        captured(kind, to);
        membero(kind, [[1], [2]])
    });
    let early = run!(|kind, to| {
        membero(kind, [[1], [2]]);
        captured(kind, to)
    });
    for query in [late, early].into_iter().flat_map(|query| every_way(query.with_db(&db))) {
        assert_eq!(failure(query), ErrorKind::Unsupported);
    }
    let query = run!(|kind, to| {
        held(kind, to);
        membero(kind, [[1], [2]])
    });
    assert_eq!(with_kept_tables(query.with_db(&db)), ["([1], 7)", "([2], 8)"]);
    assert_eq!(with_kept_tables(run!(|to| rust!(local(2, to))).with_db(&db)), ["8"]);
}

#[test]
fn a_closure_gives_the_order_of_its_goal_written_in_place() {
    defne! {
        fn written(xs, ys) {
            ([], []),
            ([x, ..more_xs], [y, ..more_ys]) => { conde!(membero(y, [x, 0]), y == [x]); written(more_xs, more_ys) },
        }
    }
    let passed = run!(|q| conde!(mapo(|x, y| conde!(membero(y, [x, 0]), y == [x]), [1, 2], q), each!(q, 0..9)));
    assert_eq!(shown(passed), shown(run!(|q| conde!(written([1, 2], q), each!(q, 0..9)))));
}

#[test]
fn the_goals_that_a_closure_wakes_run_before_the_next() {
    defrel! {
        fn then_bind(f: fn(_), x, y) { f(x); y == 1 }
        fn in_a_test(f: fn(_), x, y) { conda!({ { f(x); y == 1 }; succeed() }, y == 2) }
    }
    assert_eq!(
        answers(run!(|x, y| {
            when!(|x| lvaro(y));
            then_bind(|a| a == 0, x, y)
        })),
        ["(0, 1)"]
    );
    assert_eq!(
        answers(run!(|x, y| {
            when!(|x| lvaro(y));
            in_a_test(|a| a == 0, x, y)
        })),
        ["(0, 1)"]
    );
}

#[test]
fn a_closure_whose_arithmetic_meets_an_unusual_value_runs_once() {
    let (step, large) = (3_i64, 1_i64 << 61);
    let sums = run!(|q| mapo(|x, y| project!(|x: i64| y == { x + step }), [1, large, 2], q));
    assert_eq!(in_every_search(sums), [format!("[4, {}, 5]", large + step)]);

    let late = run!(|q| fresh!(|n| {
        mapo(|x, y| when!(|x: i64| y == [{ x + 1 }, { x * 2 }]), [1, n, 3], q);
        membero(n, [5, 7]);
    }));
    assert_eq!(in_every_search(late), ["[[2, 2], [6, 10], [4, 6]]", "[[2, 2], [8, 14], [4, 6]]"]);

    // The first test holds before the second finds that it must wait.
    let tested = run!(|n| {
        mapo(
            |x, y| {
                pred!(|x: i64| x > 0);
                pred!(|y: i64| y % 2 == 0);
                x != y
            },
            [2],
            [n],
        );
        membero(n, [1, 2, 4]);
    });
    assert_eq!(in_every_search(tested), ["4"]);

    let wrong = run!(|_| not!(mapo(|x, y| project!(|x: i64| y == { x + 1 }), [1, "two"], _)));
    assert_eq!(failure(wrong), ErrorKind::Conversion);
}

#[test]
fn closures_of_one_text_keep_their_own_captures() {
    fn shifted(by: i64, xs: Term, ys: Term) -> Goal {
        all!(mapo(|x, y| project!(|x: i64| y == { x + by }), xs, ys))
    }
    let query = run!(|q| fresh!(|xs, ys| {
        xs == [1, 2];
        rust!(shifted(10, xs, ys));
        rust!(shifted(100, ys, q))
    }));
    assert_eq!(in_every_search(query), ["[111, 112]"]);
}

#[test]
fn a_run_lets_go_of_what_a_closure_has_captured() {
    let held = Arc::new(1_i64);
    let own = Arc::clone(&held);
    assert_eq!(shown(run!(|q| filtero(|x| pred!(|x: i64| x > *own), [1, 2], q))), ["[2]"]);
    assert_eq!(Arc::strong_count(&held), 1);
}

#[test]
fn a_rule_takes_a_rule() {
    assert_eq!(in_every_search(run!(|ds, rest| number(ds, ['1', '2', 'x'], rest))), ["(['1', '2'], ['x'])"]);
    assert_eq!(in_every_search(run!(|cs| repeats('a', cs, ['a', 'a', 'b'], _))), ["['a', 'a']"]);
}

#[test]
fn mapo_and_foldo_go_through_their_lists() {
    assert_eq!(in_every_search(run!(|l| mapo(succo, l, [1, 5]))), ["[0, 4]"]);
    assert_eq!(in_every_search(run!(|_| mapo(succo, [1, 5], [2]))), NONE);
    assert_eq!(in_every_search(run!(|l| foldo(conso, [1, 2, 3], [], l))), ["[3, 2, 1]"]);
    assert_eq!(in_every_search(run!(|l| foldo(conso, [], [9], l))), ["[9]"]);
    assert_eq!(
        failure(run!(|s, l| {
            s == "ab";
            mapo(succo, s, l)
        })),
        ErrorKind::Conversion
    );
    assert_eq!(
        failure(run!(|s, l| {
            s == "ab";
            foldo(conso, s, [], l)
        })),
        ErrorKind::Conversion
    );
}

#[test]
fn long_lists_and_deep_closures_need_no_stack() {
    on_a_small_stack(|| {
        let items = Vec::from_iter(0..20_000_i64);
        let mapped = run!(|l: Vec<i64>| mapo(succo, items, l)).max_steps(200_000).to_vec().unwrap();
        assert_eq!(mapped, [Vec::from_iter(1..=20_000)]);
        assert_eq!(run!(|q: i64| counted(20_000, |k| q == k)).max_steps(400_000).to_vec().unwrap(), [20_000]);
        let wrap = |inner: Goal, _| {
            let goal = move || inner.clone();
            all!(holds(goal))
        };
        assert_eq!(
            shown({
                let goal = (0..20_000).fold(succeed(), wrap);
                run!(|_| rust!(goal))
            })
            .len(),
            1
        );
    });
}

#[derive(Logic, Debug, PartialEq)]
enum Tree<T> {
    Leaf,
    Node(Box<Tree<T>>, T),
}

/// Its kind does not show its parameter.
struct Id<T>(i64, std::marker::PhantomData<T>);

impl<T> ToTerm for Id<T> {
    type Kind = i64;

    fn to_term(&self) -> Result<Term, Error> {
        self.0.to_term()
    }
}

defrel! {
    fn swappedo<A, B>(pair: (A, B), out: (B, A)) { fresh!(|a: A, b: B| { pair == (a, b); out == (b, a) }) }
    fn unlike<T>(a: T, b: T, c: T) { a != b; b != c; a != c }
    fn top<T>(tree: Tree<T>, x: Option<T>) { matche!((tree, x) { (Tree::Leaf, None), (Tree::Node(_, y), Some(y)) }) }
    fn entry<K, V>(map: BTreeMap<K, V>, key: &K, values: [V; 1]) { fresh!(|v| { membero((key, v), map); values == [v] }) }
    fn named<T, Unused>(_id: Id<T>, name: &str, _owner: (T, Term, u8)) { name == "x" }
    fn shown_as<T>(x: T, text: String) { when!(|x| text == { x.to_string() }) }
    #[cfg(any())]
    fn chosen<T>(x: T) { x == 1 }
    #[cfg(all())]
    fn chosen<T>(x: T) { x == 2 }
}

#[test]
fn one_relation_serves_many_types() {
    let query = run!(|a: (char, i64), b: (String, bool)| {
        swappedo((1, 'x'), a);
        swappedo(b, (true, "y"))
    });
    assert_eq!(query.to_vec().unwrap(), [(('x', 1), ("y".to_owned(), true))]);
    let (tree, map) = (Tree::Node(Box::new(Tree::Leaf), 7_u8), BTreeMap::from([('k', "v")]));
    assert_eq!(run!(|x: Option<i64>| conde!(top(tree, x), top(Tree::Leaf, x))).to_vec().unwrap(), [Some(7), None]);
    assert_eq!(run!(|v: Vec<String>| entry(map, 'k', v)).to_vec().unwrap(), [["v"]]);
    assert_eq!(run!(|name: String| named(3, name, ('a', 1.5, 2))).to_vec().unwrap(), ["x"]);
    assert_eq!(run!(|text: String| shown_as([:a], text)).to_vec().unwrap(), ["[:a]"]);
    assert_eq!(run!(|x: u8| rust!(chosen(x))).to_vec().unwrap(), [2]);
    assert_eq!(shown(run!(|q| mapo(swappedo, [(1, :a), (:b, 2)], q))), ["[(:a, 1), (2, :b)]"]);
}

#[test]
fn a_type_parameter_is_not_finite() {
    assert_eq!(shown(run!(|_| fresh!(|a: Term<bool>, b: Term<bool>, c: Term<bool>| unlike(a, b, c)))).len(), 1);
    assert_eq!(shown(run!(|_| fresh!(|a: bool, b: bool, c: bool| unlike(a, b, c)))), NONE);
}

#[test]
fn generic_rust_code_calls_relations_with_type_parameters() {
    fn mirrored<T: Logic>(items: &[T]) -> Vec<Vec<(T, T)>> {
        run!(|pairs: Vec<(T, T)>| mapo(|x: T, pair| swappedo((x, x), pair), items, pairs)).to_vec().unwrap()
    }
    fn root<T: Logic>(tree: &Tree<T>, other: &T) -> Vec<T> {
        run!(|x: T| {
            top(tree, Some(x));
            unlike(x, other, _)
        })
        .to_vec()
        .unwrap()
    }
    assert_eq!(mirrored(&['a']), [[('a', 'a')]]);
    assert_eq!(root(&Tree::Node(Box::new(Tree::Leaf), 7), &8), [7]);
}

#[test]
fn a_rust_value_may_be_spelt_almost_or_just_as_a_variable() {
    macro_rules! doubled {
        ($value:ident) => {
            run!(|items| appendo($value, $value, items))
        };
    }
    let (item, items) = ([1], [2]);
    assert_eq!([shown(doubled!(item)), shown(doubled!(items))], [["[1, 1]"], ["[2, 2]"]]);
}
