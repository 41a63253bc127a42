//! Which tables last, what they save, and when they go.

use std::cell::Cell;
use std::sync::{Arc, Barrier};

use kanren_core::{Tables, prelude::*};

use crate::graphs::{edge, graph, left, right};
use crate::support::*;

thread_local!(static VISITS: Cell<usize> = const { Cell::new(0) });

/// Counts the work of tables. The relations that call this claim to be pure, so that they are kept.
fn visit() -> bool {
    VISITS.set(VISITS.get() + 1);
    true
}

/// How often Rust code runs for all the answers of `query`.
fn visits(query: Query<Answer>) -> usize {
    shown(query);
    VISITS.take()
}

db_rel!(blocked(node), colour(node, name));

defrel! {
    #[tabled]
    #[pure]
    fn walk(x, y) { conde!(edge(x, y), fresh!(|z| { walk(x, z); edge(z, y) })); pred!(|| visit()) }

    #[tabled]
    fn back_to(x, y) { conde!(edge(x, y), fresh!(|z| { walk(x, z); edge(z, y) })) }

    #[tabled]
    fn is_blocked(x) { blocked(x) }

    #[tabled]
    #[pure]
    fn free(x, y) { pred!(|| visit()); left(x, y); not!(is_blocked(y)) }

    #[tabled]
    #[pure]
    fn same(x, y) { pred!(|| visit()); x == y }

    #[tabled]
    fn above(x) { pred!(|x: i64, #[context] least: &i64| visit() && x > *least) }

    #[tabled]
    fn high(x, y) { walk(x, y); above(y) }

    #[tabled]
    #[pure]
    fn upto(n, x) { project!(|n: i64| each!(x, (0..n).filter(|_| visit()))) }
}

fn chain(length: i64) -> Db {
    graph((0..length).map(|n| (n, n + 1)))
}

#[test]
fn a_table_lasts_until_a_fact_that_it_read_changes_through_tables_and_negation() {
    let (tables, mut db) = (Tables::new(), chain(3));
    let ask = |db: &Db| {
        let mut found = run!(|y: i64| free(0, y)).with_db(db).with_tables(&tables).to_vec().unwrap();
        found.sort_unstable();
        (found, VISITS.take())
    };
    // The tables below are kept already, so `free` learns what they read from that.
    shown(run!(|y| conde!(left(0, y), is_blocked(1), is_blocked(2), is_blocked(3))).with_db(&db).with_tables(&tables));
    assert_eq!([ask(&db), ask(&db)], [(vec![1, 2, 3], 1), (vec![1, 2, 3], 0)]);
    db.insert(fact!(colour(1, :red)));
    assert_eq!(ask(&db), (vec![1, 2, 3], 0));
    let before = db.clone();
    db.insert(fact!(blocked(2)));
    assert_eq!([ask(&db), ask(&before), ask(&db)], [(vec![1, 3], 1), (vec![1, 2, 3], 0), (vec![1, 3], 0)]);
    // With no snapshot left, the facts change in place.
    drop(before);
    db.remove(&fact!(edge(2, 3)));
    assert_eq!(ask(&db), (vec![1], 1));
    assert_eq!(failure(run!(|y| free(0, y)).with_tables(&tables)), ErrorKind::NoDatabase);
}

#[test]
fn a_table_that_read_no_facts_serves_any_database_or_none() {
    let query = run!(|y| same(1, y)).with_tables(&Tables::new());
    assert_eq!([query.clone().with_db(&chain(1)), query.clone().with_db(&chain(2)), query].map(visits), [1, 0, 0]);
}

#[test]
fn each_of_very_many_relations_counts() {
    macro_rules! many {
        ($($module:ident)*) => {{
            $(mod $module { kanren_core::db_rel!(pub a(x), pub b(x), pub c(x), pub d(x), pub e(x), pub f(x), pub g(x)); })*
            defrel! {
                #[tabled]
                fn any(x) {
                    conde!($($module::a(x), $module::b(x), $module::c(x), $module::d(x), $module::e(x), $module::f(x), $module::g(x)),*)
                }
            }
            (run!(|x| any(x)), [$(fact!($module::a(1)), fact!($module::g(1))),*])
        }};
    }
    let (query, facts) = many!(m0 m1 m2 m3 m4 m5 m6 m7 m8 m9);
    for fact in facts {
        let query = query.clone().with_tables(&Tables::new());
        assert_eq!(shown(query.clone().with_db(&Db::new())), NONE);
        assert_eq!(shown(query.with_db(&Db::from_iter([fact]))), ["1"]);
    }
}

#[test]
fn each_search_has_its_own_tables_and_shares_them_with_its_threads() {
    let query = run!(|y| walk(0, y)).with_db(&chain(3)).with_tables(&Tables::new());
    let queries = [query.clone(), query.clone().depth_first(), query.clone().depth_first(), query.clone().parallel()];
    assert_eq!(queries.map(visits), [3, 3, 0, 0]);
    // Here the Rust code waits for nothing, and so runs once for the table.
    assert_eq!([query.clone().any_order(), query.any_order().parallel()].map(visits), [1, 0]);
}

#[test]
fn a_relation_counts_as_read_when_any_order_only_counts_its_facts() {
    defrel! {
        #[tabled]
        fn blocked_start(x) { edge(x, _); blocked(x) }
    }
    let (query, mut db) = (run!(|x| blocked_start(x)).with_tables(&Tables::new()).any_order(), chain(3));
    assert_eq!(shown(query.clone().with_db(&db)), NONE);
    db.insert(fact!(blocked(1)));
    assert_eq!(shown(query.with_db(&db)), ["1"]);
}

#[test]
fn a_table_that_read_a_context_is_not_kept_but_those_below_it_are() {
    let query = run!(|y| high(0, y)).with_db(&chain(3)).with_tables(&Tables::new());
    assert_eq!((shown(query.clone().with_context(Arc::new(2_i64))), VISITS.take()), (vec!["3".to_owned()], 3 + 3));
    assert_eq!((shown(query.clone().with_context(Arc::new(3_i64))), VISITS.take()), (vec![], 3));
    assert_eq!(failure(query), ErrorKind::NoContext);
}

#[test]
fn a_context_that_only_the_query_reads_keeps_no_table_from_lasting() {
    let query = run!(|y| {
        walk(0, y);
        pred!(|y: i64, #[context] least: &i64| y > *least)
    });
    let query = query.with_db(&chain(3)).with_tables(&Tables::new()).with_context(Arc::new(1_i64));
    assert_eq!([query.clone(), query].map(visits), [3, 0]);
}

#[test]
fn answers_keep_their_variables_constraints_and_shared_parts() {
    defne! {
        #[tabled]
        fn shapes(x, y) {
            ((a, [b, a]), Some(b)),
            (1.5, "some text that is long"),
            ((a, _), _) => { a != 1; symbolo(y) },
            ({ i64::MAX }, ()),
        }

        fn doubled(n, tree) { ([], :leaf), ([_, ..m], (half, half)) => doubled(m, half) }

        #[tabled]
        #[pure]
        fn huge(tree) { (_) => { pred!(|| visit()); doubled({ [0; 100] }, tree) } }
    }
    for wanted in 1..=4 {
        let (query, tables) = (run!(|x, y| shapes(x, y)), Tables::new());
        assert_eq!(query.clone().with_tables(&tables).iter().take(wanted).count(), wanted);
        assert_eq!(answers(query.clone().with_tables(&tables)), answers(query));
    }
    let leftmost = run!(|q| fresh!(|tree| {
        huge(tree);
        tree == ((_, _), _);
        q == 1
    }))
    .with_tables(&Tables::new());
    assert_eq!([leftmost.clone(), leftmost].map(visits), [1, 0]);
}

#[test]
fn calls_are_the_same_only_up_to_the_names_of_their_variables() {
    let tables = Tables::new();
    let ask = |query: Query<Answer>| (shown(query.with_tables(&tables)).join(" "), VISITS.take());
    assert_eq!(ask(run!(|x, y| same([x, y], [y, 1]))), ("(1, 1)".to_owned(), 1));
    assert_eq!(ask(run!(|b, a| same([a, b], [b, 1]))), ("(1, 1)".to_owned(), 0));
    assert_eq!(ask(run!(|x, y| same([x, y], [x, 1]))), ("(_0, 1)".to_owned(), 1));
    assert_eq!(ask(run!(|x, y| same((x, y), [x, 1]))), (String::new(), 1));
}

#[test]
fn the_answers_of_an_unfinished_table_are_read_again_without_its_work() {
    let tables = Tables::new();
    let first = |count| run!(count, |x| upto(1000, x)).with_tables(&tables);
    assert_eq!([5, 5, 3, 6].map(first).map(visits), [5, 0, 0, 6]);
    assert_eq!(shown(first(2000)), Vec::from_iter((0..1000).map(|n| n.to_string())));
}

#[test]
fn questions_that_each_stop_a_little_later_share_one_table() {
    let (tables, db) = (Tables::new(), chain(10_000));
    for y in (1..=100).map(|n| 100 * n) {
        assert!(run!(|_| back_to(0, y)).with_db(&db).with_tables(&tables).first().unwrap().is_some());
    }
    // Each on its own would take half a million in all.
    assert!(VISITS.get() < 25_000, "{}", VISITS.get());
}

#[test]
fn running_ahead_leaves_half_of_a_limit_to_the_question() {
    let (tables, db) = (Tables::new(), chain(100_000));
    let first = |count| run!(count, |y| left(0, y)).with_db(&db);
    let enough = (10..).map(|power| 1 << power).find(|&steps| first(1300).max_steps(steps).to_vec().is_ok()).unwrap();
    shown(first(1000).with_tables(&tables));
    assert_eq!(shown(first(1300).with_tables(&tables).max_steps(enough)).len(), 1300);
}

#[test]
fn a_table_with_no_work_left_is_complete_though_its_caller_stopped() {
    // The way to 3 is long, so the dead end at 100 is seen to the end first.
    let db = graph([(0, 100), (100, 101), (0, 4), (40, 3)].into_iter().chain((4..40).map(|n| (n, n + 1))));
    let tables = Tables::new();
    assert_eq!(shown(run!(|_| right(0, 3)).with_db(&db).with_tables(&tables)).len(), 1);
    let dead_end = run!(|_| right(100, 3)).with_db(&db).max_steps(5);
    assert_eq!(failure(dead_end.clone()), ErrorKind::StepLimit);
    assert_eq!(shown(dead_end.with_tables(&tables)), NONE);
}

#[test]
fn past_its_memory_it_drops_what_was_used_least_lately() {
    // An answer of one word takes two, so there is room for three tables.
    let tables = Tables::new().max_memory(58_000);
    let is_kept = |n: i64| visits(run!(|x| upto(n, x)).with_tables(&tables)) == 0;
    assert_eq!([1001, 1002, 1003, 1002, 1001].map(is_kept), [false, false, false, true, true]);
    assert_eq!([1004, 1002, 1001, 1004, 1003].map(is_kept), [false, true, true, true, false]);
    // One that could never fit pushes nothing out.
    assert_eq!([5000, 5000, 1001, 1004, 1003, 1002].map(is_kept), [false, false, true, true, true, false]);
    let _ = tables.clone().max_memory(21_000);
    assert_eq!([1002, 1003].map(is_kept), [true, false]);
}

#[test]
fn tables_of_facts_that_have_gone_do_not_pile_up() {
    let (tables, mut db) = (Tables::new(), Db::new());
    for n in 0..100 {
        db.insert(fact!(edge(0, n)));
        shown(run!(|y| left(0, y)).with_db(&db).with_tables(&tables));
    }
    assert!(format!("{tables:?}").starts_with("Tables { tables: 1,"), "{tables:?}");
}

#[test]
fn clearing_drops_all_and_a_run_from_before_adds_none() {
    let tables = Tables::new();
    let query = |n: i64| run!(|x| upto(n, x)).with_tables(&tables);
    assert_eq!([2, 2].map(query).map(visits), [2, 0]);
    let mut under_way = query(3).into_iter();
    under_way.next();
    tables.clone().clear();
    assert_eq!((under_way.count(), VISITS.take()), (2, 3));
    assert_eq!([2, 3, 3].map(query).map(visits), [2, 3, 0]);
}

#[test]
fn a_run_that_is_held_up_in_a_kept_table_holds_up_no_other() {
    let (tables, meeting) = (Tables::new(), Arc::new(Barrier::new(2)));
    shown(run!(|x| upto(3, x)).with_tables(&tables));
    let query = run!(|x| {
        upto(3, x);
        pred!(|| {
            meeting.wait();
            true
        })
    });
    let query = query.with_tables(&tables);
    std::thread::scope(|scope| [(); 2].map(|()| scope.spawn(|| assert_eq!(visits(query.clone()), 0))).len());
}

#[test]
fn an_explanation_fills_its_own_tables() {
    let query = run!(|_| left(0, 3)).with_db(&chain(3));
    let kept = query.clone().with_tables(&Tables::new());
    shown(kept.clone());
    assert_eq!(kept.explain().to_string(), query.explain().to_string());
}

#[test]
fn long_and_deep_terms_cost_neither_the_stack_nor_quadratic_memory() {
    defne! {
        #[tabled]
        #[pure]
        fn last_cell(list, cell) { ([_], list) => pred!(|| visit()), ([_, ..rest], _) => last_cell(rest, cell) }

        #[tabled]
        #[pure]
        fn numbers(list) { (_) => { pred!(|| visit()); list == { Vec::from_iter(0..100_000_i64) } } }
    }
    on_a_small_stack(|| {
        let (tables, list) = (Tables::new(), Vec::from_iter(0..20_000_i64));
        let last = run!(|cell| last_cell(list, cell)).with_tables(&tables);
        assert_eq!([last.clone(), last].map(visits), [1, 0]);
        let long = run!(|_| numbers(_)).with_tables(&tables);
        assert_eq!([long.clone(), long].map(visits), [1, 0]);
        let bytes: String = format!("{tables:?}").rsplit(':').next().unwrap().matches(char::is_numeric).collect();
        assert!(bytes.parse::<usize>().unwrap() < 20 << 20, "{tables:?}");
    });
}

#[test]
fn a_table_that_ran_impure_code_is_not_kept_nor_are_its_callers() {
    thread_local!(static NOW: Cell<i64> = const { Cell::new(0) });
    fn nowo(x: Term) -> Goal {
        all!(x == { NOW.get() })
    }
    fn later(x: Term) -> Goal {
        project!(|| x == { NOW.get() })
    }
    macro_rules! now {
        ($x:expr) => {
            nowo($x)
        };
    }
    defrel! {
        #[tabled] fn by_value(x) { x == { NOW.get() } }
        #[tabled] fn by_test(x) { membero(x, [1, 2]); pred!(|x: i64| x == NOW.get()) }
        #[tabled] fn by_items(x) { each!(x, [NOW.get()]) }
        #[tabled] fn by_range(x) { each!(x, NOW.get()..=NOW.get()) }
        #[tabled] fn by_goal(x) { rust!(nowo(x)) }
        #[tabled] fn by_macro(x) { now!(x) }
        #[tabled] fn by_closure(x) { later(x) }
        #[tabled] fn by_table(x) { by_value(x) }
        #[tabled] fn by_negation(x) { membero(x, [1, 2]); not!(not!(by_test(x))) }
    }
    for relation in [by_value, by_test, by_items, by_range, by_goal, by_macro, by_closure, by_table, by_negation] {
        let query = run!(|x| relation(x)).with_tables(&Tables::new());
        for (query, now) in
            [query.clone(), query.clone().depth_first(), query.any_order()].iter().flat_map(|it| [(it, 1), (it, 2)])
        {
            NOW.set(now);
            assert_eq!(shown(query.clone()), [now.to_string()]);
        }
    }
}

#[test]
fn a_table_that_ran_only_arithmetic_ranges_and_plain_functions_is_kept() {
    fn counted(_: Term) -> Goal {
        visit();
        succeed()
    }
    defrel! {
        #[tabled]
        fn squares(n: i64, square) {
            counted(n);
            fresh!(|x| {
                project!(|n| each!(x, 0..n + 1));
                pred!(|x: i64| x % 2 == 0);
                when!(|x: i64| square == { x * x });
            })
        }
    }
    let query = run!(|square| {
        squares(4, square);
        pred!(|square: i64| square.to_string().len() < 3)
    });
    let query = query.with_tables(&Tables::new());
    assert_eq!([query.clone(), query].map(visits), [1, 0]);
}

pub fn count_of(tables: &Tables) -> usize {
    format!("{tables:?}").split([' ', ',']).nth(3).unwrap().parse().unwrap()
}

#[test]
fn each_of_many_databases_finds_its_own_table() {
    let mut tenants: Vec<Db> = (0..300).map(|n| db![edge(0, { n + 1 }), blocked(0)]).collect();
    let tables = Tables::new();
    let ask = |db: &Db| (shown(run!(|y| free(0, y)).with_db(db).with_tables(&tables)), VISITS.take() > 0);
    for is_first in [true, false] {
        for (n, db) in tenants.iter().enumerate() {
            assert_eq!(ask(db), (vec![(n + 1).to_string()], is_first));
        }
    }
    // The tables of the facts that updates replace do not pile up.
    let before = count_of(&tables);
    for (round, db) in (0..10).flat_map(|round| (1..300).map(move |db| (round, db))) {
        tenants[db].insert(fact!(edge(0, { -1 - round })));
        let (found, is_filled) = ask(&tenants[db]);
        assert_eq!((found.len(), is_filled), (2 + round as usize, true));
        tenants[db].insert(fact!(edge(1000, round)));
        assert_eq!(ask(&tenants[db]), (found, false));
    }
    // Each new edge leaves one table of `is_blocked` that still holds.
    assert!(count_of(&tables) <= before + 10 * 300, "{before}, and then {tables:?}");
}

#[test]
fn many_databases_cost_no_more_each_than_a_few() {
    let bytes_for_each = |count: u64| {
        let tenants: Vec<Db> = (0..count).map(|n| db![blocked(n)]).collect();
        let query = run!(|x| is_blocked(x)).with_tables(&Tables::new());
        let serve = || tenants.iter().for_each(|db| _ = shown(query.clone().with_db(db)));
        allocation_counter::measure(serve).bytes_total / count
    };
    assert!(bytes_for_each(3000) < 2 * bytes_for_each(100));
}

defrel! {
    /// Its answers share their tails in a run, and would not in a kept table.
    #[tabled]
    fn ones(l) { conde!(l == [], fresh!(|rest| { ones(rest); l == [1, ..rest] })) }
}

#[test]
fn handing_tables_over_obeys_the_memory_limit_and_keeps_the_first_answers() {
    let (tables, limit) = (Tables::new(), 1 << 20);
    let endless = run!(|l| {
        ones(l);
        l == 0
    });
    let peak = |query: Query<Answer>| {
        allocation_counter::measure(|| assert_eq!(failure(query.max_memory(limit)), ErrorKind::MemoryLimit)).bytes_max
    };
    let (without, with) = (peak(endless.clone()), peak(endless.with_tables(&tables)));
    assert!(with <= without + limit as u64 / 2, "{with} bytes, and {without} without `Tables`");
    assert_eq!(count_of(&tables), 1);
    let lengths = run!(500, |l: Vec<u8>| ones(l)).with_tables(&tables).iter().map(|l| l.unwrap().len());
    assert!(lengths.eq(0..500));
}
