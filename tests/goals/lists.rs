//! The library's list relations in every direction, against brute force over all short lists.

use crate::support::{NONE, answers, failure, shown};
use kanren_core::prelude::*;
use std::collections::BTreeMap;

/// An argument: a list, or an element or number held as a list of one.
type Value = Vec<i64>;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Item,
    List,
}
use Sort::{Item, List};

const LONGEST: usize = 3;

fn universe(sort: Sort) -> Vec<Value> {
    let longer = |lists: &Vec<Value>| lists.iter().flat_map(|l| (0..3).map(move |x| [&l[..], &[x]].concat())).collect();
    match sort {
        Item => (0..=LONGEST as i64).map(|x| vec![x]).collect(),
        List => {
            std::iter::successors(Some(vec![vec![]]), |lists| Some(longer(lists))).take(LONGEST + 1).flatten().collect()
        }
    }
}

fn to_term(sort: Sort, value: &Value) -> Term {
    if sort == Item { term!({ value[0] }) } else { term!(value) }
}

/// For each of `modes`, which say what is known (`+`) and unknown (`-`), and each choice of the known arguments:
/// the search ends, and gives each row of the universe as many times as `count` says.
#[track_caller]
fn check<const N: usize>(
    sorts: [Sort; N],
    modes: &[&str],
    relation: impl Fn([Term; N]) -> Goal,
    count: impl Fn([&[i64]; N]) -> usize,
) {
    let universes = sorts.map(universe);
    let rows = universes.iter().fold(vec![vec![]], |rows: Vec<Vec<&Value>>, values| {
        rows.iter().flat_map(|row| values.iter().map(move |value| [&row[..], &[value]].concat())).collect()
    });
    for mode in modes {
        let mut expected: BTreeMap<[Option<&Value>; N], Vec<Vec<Term>>> = BTreeMap::new();
        for row in &rows {
            let known = std::array::from_fn(|i| (mode.as_bytes()[i] == b'+').then_some(row[i]));
            let times = count(std::array::from_fn(|i| &row[i][..]));
            let terms = || (0..N).map(|i| to_term(sorts[i], row[i])).collect();
            expected.entry(known).or_default().extend(std::iter::repeat_with(terms).take(times));
        }
        let allowed: [Vec<Term>; N] =
            std::array::from_fn(|i| universes[i].iter().map(|v| to_term(sorts[i], v)).collect());
        for (known, mut expected) in expected {
            let arguments: [Term; N] =
                std::array::from_fn(|i| known[i].map_or_else(Term::var, |v| to_term(sorts[i], v)));
            // Only after the relation has run are its open answers narrowed to the universe.
            let unknown = (0..N).filter(|&i| known[i].is_none());
            let narrow = unknown.map(|i| membero(arguments[i].clone(), term!({ &allowed[i] })));
            let goal = Goal::all([relation(arguments.clone()), Goal::all(narrow)]);
            let query = run!(|row: Vec<Term>| {
                row == arguments;
                rust!(goal)
            })
            .max_steps(1_000_000);
            for mut found in [query.to_vec().unwrap(), query.depth_first().to_vec().unwrap()] {
                found.sort();
                expected.sort();
                assert_eq!(found, expected, "given {known:?}");
            }
        }
    }
}

#[test]
fn a_list_is_built_and_taken_apart() {
    let conses = |[x, tail, l]: [&[i64]; 3]| usize::from([x, tail].concat() == l);
    check([Item, List, List], &["++-", "--+", "+-+", "---"], |[x, tail, l]| conso(x, tail, l), conses);
    check([List, Item], &["+-", "-+", "--"], |[l, x]| firsto(l, x), |[l, x]| l.starts_with(x).into());
    check([List, List], &["+-", "-+", "--"], |[l, tail]| resto(l, tail), |[l, tail]| (l.get(1..) == Some(tail)).into());
    check([List], &["+", "-"], |[l]| emptyo(l), |[l]| l.is_empty().into());
}

#[test]
fn membero_holds_for_each_place_and_member1o_for_the_first() {
    let places = |[x, l]: [&[i64]; 2]| l.iter().filter(|item| **item == x[0]).count();
    check([Item, List], &["++", "-+"], |[x, l]| membero(x, l), places);
    check([Item, List], &["++", "-+"], |[x, l]| member1o(x, l), |row| places(row).min(1));
}

#[test]
fn appendo_joins_and_splits() {
    let joins = |[a, b, out]: [&[i64]; 3]| usize::from(out.strip_prefix(a) == Some(b));
    check([List, List, List], &["--+", "+-+", "-++", "+--"], |[a, b, out]| appendo(a, b, out), joins);
}

#[test]
fn rembero_removes_the_first_occurrence() {
    let removes = |[x, l, out]: [&[i64]; 3]| {
        let place = l.iter().position(|item| *item == x[0]);
        usize::from(place.is_some_and(|at| [&l[..at], &l[at + 1..]].concat() == out))
    };
    check([Item, List, List], &["++-", "-+-", "+-+", "--+", "-++"], |[x, l, out]| rembero(x, l, out), removes);
}

#[test]
fn reverseo_ends_when_either_side_is_known() {
    let mirrors = |[l, out]: [&[i64]; 2]| l.iter().eq(out.iter().rev()).into();
    check([List, List], &["++", "+-", "-+"], |[l, out]| reverseo(l, out), mirrors);
    assert_eq!(
        answers(run!(|l| {
            l == [_, _, _];
            reverseo(l, l)
        })),
        ["[_0, _1, _0]"]
    );
}

#[test]
fn lengtho_ends_when_either_side_is_known() {
    check([List, Item], &["++", "+-", "-+"], |[l, n]| lengtho(l, n), |[l, n]| (l.len() as i64 == n[0]).into());
    assert_eq!(answers(run!(|l| lengtho(l, -1))), NONE);
    for length in [term!(:three), term!(1.0), term!([1])] {
        assert_eq!(failure(run!(|l| lengtho(l, length))), ErrorKind::Conversion);
    }
    assert_eq!(answers(run!(|rest| lengtho([1, 2, ..rest], 1))), NONE);
    assert_eq!(answers(run!(|n| lengtho([n, n], n))), ["2"]);
}

#[test]
fn permuteo_gives_each_ordering_once() {
    let sorted = |l: &[i64]| {
        let mut l = l.to_vec();
        l.sort();
        l
    };
    check([List, List], &["++", "+-", "-+"], |[l, out]| permuteo(l, out), |[l, out]| (sorted(l) == sorted(out)).into());
    assert_eq!(shown(run!(|out| permuteo([1, 2, 3, 4, 5], out))).len(), 120);
    assert_eq!(answers(run!(|a, b| permuteo([a, 1, b], [1, 2, 1]))), ["(1, 2)", "(2, 1)"]);
    assert_eq!(answers(run!(|rest| permuteo([1, 2, 3], [2, ..rest]))), ["[1, 3]", "[3, 1]"]);
}

#[test]
fn permuteo_starts_at_once_on_a_long_list() {
    let (long, same) = (Vec::from_iter(0..200), [7; 200]);
    for query in [run!(3, |out| permuteo(long, out)), run!(3, |l| permuteo(l, long))] {
        assert_eq!(shown(query.max_steps(1_000_000)).len(), 3);
    }
    assert_eq!(shown(run!(|l| permuteo(l, same)).max_steps(1_000_000)).len(), 1);
}

#[test]
fn distincto_holds_whether_elements_are_bound_before_or_after() {
    let distinct = |[l]: [&[i64]; 1]| (0..l.len()).all(|i| !l[..i].contains(&l[i])).into();
    check([List], &["+"], |[l]| distincto(l), distinct);
    check(
        [List],
        &["-"],
        |[l]| {
            all!({
                fresh!(|n| {
                    membero(n, [0, 1, 2, 3]);
                    lengtho(l, n)
                });
                distincto(l)
            })
        },
        distinct,
    );
}

#[test]
fn with_nothing_known_lists_come_shortest_first() {
    assert_eq!(shown(run!(3, |l, n| lengtho(l, n))), ["([], 0)", "([_0], 1)", "([_0, _1], 2)"]);
    assert_eq!(shown(run!(3, |l, out| reverseo(l, out))), ["([], [])", "([_0], [_0])", "([_0, _1], [_1, _0])"]);
    assert_eq!(shown(run!(3, |l, out| permuteo(l, out))), ["([], [])", "([_0], [_0])", "([_0, _1], [_0, _1])"]);
    assert_eq!(shown(run!(2, |a, out| appendo(a, [1], out))), ["([], [1])", "([_0], [_0, 1])"]);
}

#[test]
fn the_variable_tests_see_the_moment_they_run() {
    assert_eq!(
        answers(run!(|q| {
            lvaro(q);
            q == 1;
            nonlvaro(q)
        })),
        ["1"]
    );
    assert_eq!(
        answers(run!(|q| {
            q == [_];
            lvaro(q)
        })),
        NONE
    );
    assert_eq!(
        answers(run!(|x, y| {
            x == y;
            nonlvaro(x)
        })),
        NONE
    );
}

#[test]
fn a_copy_keeps_the_sharing_but_not_the_variables() {
    assert_eq!(answers(run!(|x, y, copy| copy_termo([x, y, x, 1], copy))), ["(_0, _1, [_2, _3, _2, 1])"]);
    assert_eq!(
        answers(run!(|x, copy| {
            copy_termo([x], copy);
            x == 1
        })),
        ["(1, [_0])"]
    );
}

#[test]
fn selecto_takes_each_place() {
    let taken = crate::support::in_every_search(run!(|x, rest| selecto(x, [1, 2, 1], rest)));
    assert_eq!(taken, ["(1, [1, 2])", "(1, [2, 1])", "(2, [1, 1])"]);
    assert_eq!(answers(run!(|l| selecto(0, l, [1, 2]))), ["[0, 1, 2]", "[1, 0, 2]", "[1, 2, 0]"]);
}

#[test]
fn ntho_ends_if_the_index_or_the_length_is_known() {
    use crate::support::{failure, in_every_search};
    assert_eq!(in_every_search(run!(|x| ntho(1, ['a', 'b', 'a'], x))), ["'b'"]);
    assert_eq!(in_every_search(run!(|i| ntho(i, ['a', 'b', 'a'], 'a'))), ["0", "2"]);
    assert_eq!(in_every_search(run!(|l| ntho(2, l, :x))), ["[_0, _1, :x, .._2]"]);
    assert_eq!(in_every_search(run!(|i| { fd!(i < 2); ntho(i, _, :x) })), ["0", "1"]);
    assert!(in_every_search(run!(|x| conde!(ntho(3, [1, 2, 3], x), ntho(-1, _, x)))).is_empty());
    assert_eq!(failure(run!(|x| ntho(0, "abc", x))), ErrorKind::Conversion);
    assert_eq!(failure(run!(|x| ntho(1.0, [1, 2], x))), ErrorKind::Conversion);

    let long = Vec::from_iter(0..5000);
    assert_eq!(run!(|i: i64| ntho(i, long, 4999)).max_steps(100_000).to_vec().unwrap(), [4999]);
}
