//! `findall!` with a summary, or in groups.

use std::collections::{BTreeMap, BTreeSet};

use kanren_core::prelude::*;

use crate::support::*;

db_rel!(sale(shop, item, price));

fn sales() -> Db {
    db![sale(:west, :tea, 3), sale(:east, :tea, 3), sale(:east, :jam, 5), sale(:east, :egg, 3)]
}

fn ask(query: Query<Answer>) -> Vec<String> {
    in_every_search(query.with_db(&sales()))
}

type Summaries = (usize, i64, (i64, i64), (i64, i64), Vec<i64>);

fn folded(rows: &[(i64, i64)]) -> Option<Summaries> {
    let prices = || rows.iter().map(|row| row.0);
    Some((
        rows.len(),
        prices().sum(),
        *rows.iter().min()?,
        *rows.iter().max()?,
        Vec::from_iter(BTreeSet::from_iter(prices())),
    ))
}

#[test]
fn summaries_are_those_of_plain_folds() {
    for seed in 0..25 {
        let mut random = fastrand::Rng::with_seed(seed);
        let shops = [
            term!(2),
            term!(-1),
            term!(:a),
            term!("a shop with a long name"),
            term!((1, [0.5])),
            term!([]),
            term!(None),
        ];
        let mut groups = BTreeMap::<Term, Vec<(i64, i64)>>::new();
        let mut db = Db::new();
        for item in 0..random.i64(0..20) {
            let (shop, price) = (&shops[random.usize(..shops.len())], random.i64(-3..4) << [0, 57][random.usize(..2)]);
            groups.entry(shop.clone()).or_default().push((price, item));
            db.insert(fact!(sale(shop, item, price)));
        }

        let whole = run!(|all: Summaries| fresh!(|n, total, least, most, prices| {
            all == (n, total, least, most, prices);
            findall!(count(n), |price| sale(_, _, price));
            findall!(sum(total), |price| sale(_, _, price));
            findall!(min(least), |price, item| sale(_, item, price));
            findall!(max(most), |price, item| sale(_, item, price));
            findall!(set(prices), |price| sale(_, _, price));
        }));
        let expected = Vec::from_iter(folded(&groups.values().flatten().copied().collect::<Vec<_>>()));
        assert_eq!(whole.with_db(&db).to_vec().unwrap(), expected, "seed {seed}");

        let by_shop =
            run!(|shop: Term, rows: Vec<(i64, i64)>, all: Summaries| fresh!(|n, total, least, most, prices| {
                all == (n, total, least, most, prices);
                findall!(count(n) by shop, |price| sale(shop, _, price));
                findall!(sum(total) by shop, |price| sale(shop, _, price));
                findall!(min(least) by shop, |price, item| sale(shop, item, price));
                findall!(max(most) by shop, |price, item| sale(shop, item, price));
                findall!(set(prices) by shop, |price| sale(shop, _, price));
                findall!(rows by shop, |price, item| sale(shop, item, price));
            }));
        let expected =
            Vec::from_iter(groups.iter().map(|(shop, rows)| (shop.clone(), rows.clone(), folded(rows).unwrap())));
        assert_eq!(by_shop.clone().with_db(&db).depth_first().to_vec().unwrap(), expected, "seed {seed}");
        for query in [by_shop.clone(), by_shop.clone().any_order(), by_shop.parallel()] {
            let mut found = query.with_db(&db).to_vec().unwrap();
            found.sort();
            assert_eq!(found, expected, "seed {seed}");
        }
    }
}

#[test]
fn with_no_answers_there_is_a_zero_or_a_failure_and_no_group() {
    assert_eq!(ask(run!(|n| findall!(count(n), |x| sale(:north, x, _)))), ["0"]);
    assert_eq!(ask(run!(|n| findall!(sum(n), |x| sale(:north, _, x)))), ["0"]);
    assert_eq!(ask(run!(|n| findall!(sum(n), |x: f64| sale(:north, _, x)))), ["0.0"]);
    assert_eq!(run!(|n: f32| findall!(sum(n), |x| membero(x, []))).to_vec().unwrap(), [0.0]);
    assert_eq!(ask(run!(|l| findall!(set(l), |x| sale(:north, _, x)))), ["[]"]);
    assert_eq!(ask(run!(|m| findall!(min(m), |x| sale(:north, _, x)))), NONE);
    assert_eq!(ask(run!(|n| findall!(count(n) by :north, |x| sale(:north, x, _)))), NONE);
}

#[test]
fn groups_come_in_the_order_of_their_keys_which_are_any_terms() {
    #[derive(Logic)]
    struct Offer {
        price: i64,
        shop: Term,
    }
    let by_offer = run!(|shop, price, n| findall!(count(n) by Offer { shop, price }, |x| sale(shop, x, price)));
    assert_eq!(shown(by_offer.with_db(&sales())), ["(:east, 3, 2)", "(:west, 3, 1)", "(:east, 5, 1)"]);
    assert_eq!(ask(run!(|shop| findall!(count(1) by shop, |_| sale(shop, _, _)))), [":west"]);
    assert_eq!(ask(run!(|shop| findall!(count(3) by [shop, { 1 + 1 }], |x| sale(shop, x, _)))), [":east"]);
    let partly = run!(|key, n| {
        key == (_, 3);
        findall!(count(n) by key, |x| fresh!(|a, b| { key == (a, b); sale(a, x, b) }))
    });
    assert_eq!(ask(partly), ["((:east, 3), 2)", "((:west, 3), 1)"]);
}

#[test]
fn an_explanation_shows_the_key_and_the_result() {
    let query = run!(|shop, total| findall!(sum(total) by shop, |price| sale(shop, _, price)));
    let text = query.with_db(&sales()).explain().to_string();
    assert!(text.contains("with total = 11, shop = :east"), "{text}");
}

#[test]
fn it_waits_for_all_but_its_key() {
    let query = run!(|shop, n| fresh!(|price| {
        findall!(count(n) by shop, |x| sale(shop, x, price));
        price == 3
    }));
    assert_eq!(ask(query), ["(:east, 2)", "(:west, 1)"]);
    let query = run!(|shop, n| fresh!(|price| findall!(count(n) by shop, |x| sale(shop, x, price))));
    assert!(query.with_db(&sales()).first().unwrap_err().to_string().contains("`price`"));
}

#[test]
fn what_waits_on_the_key_outside_is_not_counted_inside() {
    fn counted(shop: Term, n: Term) -> Goal {
        findall!(count(n) by shop, |x| { sale(shop, x, _); pred!(|shop: Term| shop.is_ground()) })
    }
    let query = run!(|shop, n, copy| {
        shop != :west;
        when!(|shop: Term| membero(copy, [1, 2]));
        conde!(findall!(count(n) by shop, |x| sale(shop, x, _)), counted(shop, n));
    });
    assert_eq!(ask(query), ["(:east, 3, 1)", "(:east, 3, 1)", "(:east, 3, 2)", "(:east, 3, 2)"]);
}

#[test]
fn bounded_integers_are_labelled_and_open_items_keep_their_constraints() {
    assert_eq!(ask(run!(|r, n| findall!(sum(n) by r, |x| fd!(x in 0..5 && r == x % 2)))), ["(0, 6)", "(1, 4)"]);
    assert_eq!(ask(run!(|n| findall!(count(n), |x| conde!(x != 1, x == [_])))), ["2"]);
    let lists = run!(|k, l| findall!(l by k, |x| { membero(k, [1, 2]); x != k }));
    assert_eq!(ask(lists), ["(1, [_0]) where _0 != 1", "(2, [_0]) where _0 != 2"]);
}

#[test]
fn sums_are_of_one_kind_and_only_the_total_must_fit() {
    assert_eq!(ask(run!(|t| findall!(sum(t), |x| membero(x, [0.5, 2.0])))), ["2.5"]);
    assert_eq!(ask(run!(|t| findall!(sum(t), |x| membero(x, [i64::MAX, 1, -2])))), [(i64::MAX - 1).to_string()]);
}

#[test]
fn bad_items_and_keys_are_errors_with_their_line() {
    for (query, kind) in [
        (run!(|t| findall!(sum(t), |x| membero(x, [i64::MIN, -1]))), ErrorKind::Overflow),
        (run!(|t| findall!(sum(t) by 1, |x| membero(x, [i64::MAX, 1]))), ErrorKind::Overflow),
        (run!(|t| findall!(sum(t), |x| membero(x, [:one]))), ErrorKind::Conversion),
        (run!(|t| findall!(sum(t), |x| membero(x, [1.0, "2"]))), ErrorKind::Conversion),
        (run!(|t| findall!(min(t), |x| membero(x, [2, "1"]))), ErrorKind::Conversion),
        (run!(|t| findall!(max(t), |x| membero(x, [(f64::NAN, :a), (2, :b)]))), ErrorKind::Conversion),
        (run!(|t| findall!(sum(t), |x| membero(x, [1, _]))), ErrorKind::Unbound),
        (run!(|t| findall!(max(t), |x| membero(x, [(2, 1), (1, _)]))), ErrorKind::Unbound),
        (run!(|t| findall!(set(t), |x| x != 1)), ErrorKind::Unbound),
        (run!(|k, n| findall!(count(n) by k, |x| x == 1)), ErrorKind::Unbound),
        (run!(|n| findall!(count(n) by _, |x| x == 1)), ErrorKind::Unbound),
    ] {
        for query in [query.clone(), query.any_order()] {
            let error = query.first().unwrap_err();
            assert!(error.kind() == kind && error.to_string().contains("summaries.rs:"), "{error:?} is no {kind:?}");
        }
    }
}

#[test]
fn only_lists_sets_and_groups_take_memory() {
    let within = |query: Query<Answer>| query.max_memory(1 << 20).first().map(|it| it.unwrap().to_string());
    assert_eq!(within(run!(|n| findall!(count(n), |x| each!(x, 0..50_000)))).unwrap(), "50000");
    assert_eq!(within(run!(|n| findall!(sum(n) by 0, |x| each!(x, 0..50_000)))).unwrap(), "1249975000");
    assert_eq!(
        within(run!(|m| findall!(max(m), |x, y| {
            each!(x, 0..50_000);
            y == [x]
        })))
        .unwrap(),
        "(49999, [49999])"
    );
    for query in [run!(|l| findall!(set(l), |x| each!(x, 0..))), run!(|k| findall!(count(_) by k, |_x| each!(k, 0..)))]
    {
        assert_eq!(within(query).unwrap_err().kind(), ErrorKind::MemoryLimit);
    }
}

#[test]
fn the_words_are_still_free_as_names_and_may_come_from_a_macro() {
    assert_eq!(ask(run!(|count, by| findall!(count by by, |sum| sale(by, :jam, sum)))), ["([5], :east)"]);
    macro_rules! summary {
        ($result:ident, $summary:expr) => {
            run!(|$result| findall!($summary, |x| sale(_, _, x)))
        };
    }
    assert_eq!(ask(summary!(total, sum(total))), ["14"]);
}

#[test]
fn every_summary_by_key_obeys_max_memory() {
    let (long, text) = (term!({ vec![0; 2000] }), "x".repeat(100_000));
    for query in [
        run!(|k, m| findall!(max(m) by k, |x| { each!(k, 0..1000); membero(x, [[], long]) })),
        run!(|k, m| findall!(min(m) by k, |x| { each!(k, 0..1000); membero(x, ["y", text]) })),
        run!(|k, s| findall!(set(s) by k, |x| { each!(k, 0..i64::MAX); x == 1 })),
        run!(|k, l| findall!(l by k, |x| { each!(k, 0..i64::MAX); x == 1 })),
        run!(|k, n| findall!(count(n) by (k, k), |x| { each!(k, 0..i64::MAX); x == 1 })),
    ] {
        let query = query.max_memory(2 << 20);
        let peak =
            allocation_counter::measure(|| assert_eq!(query.first().unwrap_err().kind(), ErrorKind::MemoryLimit));
        assert!(peak.bytes_max <= 4 << 20, "{} bytes", peak.bytes_max);
    }
    // Only the best counts, and not all that led for a while.
    let query = run!(|n| findall!(max((n, _)), |x, y| {
        each!(x, 0..200);
        y == long
    }));
    assert_eq!(query.max_memory(1 << 20).first().unwrap().unwrap().to_string(), "199");
}
