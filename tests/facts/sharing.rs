//! What snapshots share, measured in bytes allocated, and how threads see them.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use allocation_counter::measure;
use kanren_core::prelude::*;

use crate::{edge, path, successors};

const COUNT: i64 = 50_000;
/// Far less than the rows or an index of `COUNT` facts, which take over a megabyte each.
const A_FEW_PAGES: u64 = 100_000;

#[test]
fn a_fact_with_one_index_takes_under_150_bytes() {
    // The indexes are at their emptiest just after growing, so try sizes on both sides of that.
    for count in [20_000, 25_500, 32_000] {
        let held = measure(|| assert_eq!(successors(&path(count), 7), [8])).bytes_max;
        assert!(held < 150 * count as u64, "{held} bytes for {count} facts");
    }
}

#[test]
fn an_update_after_a_clone_copies_neither_rows_nor_indexes() {
    let mut db = path(COUNT);
    assert_eq!(successors(&db, 7), [8]);
    assert_eq!(measure(|| drop(db.clone())).count_total, 0);
    let snapshot = db.clone();
    let allocated = measure(|| {
        db.insert(fact!(edge(7, 0)));
        db.remove(&fact!(edge(7, 8)));
        assert_eq!((successors(&db, 7), successors(&snapshot, 7)), (vec![0], vec![8]));
    });
    assert!(allocated.bytes_total < A_FEW_PAGES, "{allocated:?}");
}

#[test]
fn an_index_is_built_once_for_clones_that_changed_before_it_was_wanted() {
    let base = path(COUNT);
    let what_if = |node: i64| {
        let mut db = base.clone();
        db.insert(fact!(edge(node, 0)));
        assert_eq!(successors(&db, node), [node + 1, 0]);
    };
    assert!(measure(|| what_if(1)).bytes_total > 10 * A_FEW_PAGES);
    assert!(measure(|| what_if(2)).bytes_total < A_FEW_PAGES);
    assert!(measure(|| assert_eq!(successors(&base, 2), [3])).bytes_total < A_FEW_PAGES);
}

#[test]
fn an_adapted_index_sees_changes_anywhere_in_a_large_table() {
    let (base, nodes) = (path(270_000), [5, 5000, 265_000]);
    let mut db = base.clone();
    assert!(nodes.iter().all(|node| db.remove(&fact!(edge(node, { node + 1 })))));
    db.extend(nodes.iter().rev().map(|node| fact!(edge(node, -1))));
    for node in nodes {
        assert_eq!((successors(&base, node), successors(&db, node)), (vec![node + 1], vec![-1]));
    }
}

#[test]
fn clones_far_apart_each_get_a_right_index() {
    let small = path(100);
    let mut large = small.clone();
    large.extend((0..COUNT).map(|i| fact!(edge({ i % 100 }, { -i }))));
    assert_eq!(successors(&small, 7), [8]);
    assert_eq!(successors(&large, 7), Vec::from_iter([8].into_iter().chain((7..COUNT).step_by(100).map(|i| -i))));
}

#[test]
fn removed_facts_leave_room_for_new_ones() {
    let mut db = path(1000);
    let mut slide = |nodes: std::ops::Range<i64>| {
        for i in nodes {
            assert!(db.remove(&fact!(edge({ i - 1000 }, { i - 999 }))) && db.insert(fact!(edge(i, { i + 1 }))));
        }
    };
    let grown = measure(|| slide(1000..30_000)).bytes_current;
    assert!(grown < A_FEW_PAGES as i64, "{grown}");
}

#[test]
fn queries_that_time_out_still_finish_an_index_between_them() {
    let query = run!(|to: i64| edge(7, to)).with_db(&path(COUNT)).timeout(Duration::from_millis(1));
    let outcome = (0..5000).map(|_| query.to_vec()).find(|outcome| match outcome {
        Ok(_) => true,
        Err(error) => error.kind() != ErrorKind::Timeout,
    });
    assert_eq!(outcome.expect("one query in 5000 is in time").unwrap(), [8]);
}

#[test]
fn threads_race_for_one_index() {
    let db = &path(COUNT);
    thread::scope(|scope| {
        for node in 0..8 {
            scope.spawn(move || assert_eq!(successors(db, node), [node + 1]));
        }
    });
}

#[test]
fn a_parallel_search_carries_its_calls_to_other_threads() {
    let query = run!(|x: i64, z: i64| fresh!(|y| {
        edge(x, y);
        edge(y, z)
    }))
    .with_db(&path(COUNT));
    let mut pairs = query.parallel().to_vec().unwrap();
    pairs.sort_unstable();
    assert!(pairs.into_iter().eq((0..COUNT - 1).map(|x| (x, x + 2))));
}

#[test]
fn readers_see_each_snapshot_as_it_was_published() {
    thread::scope(|scope| {
        let readers = [(); 3].map(|()| {
            let (sender, snapshots) = mpsc::channel::<(i64, Db)>();
            scope.spawn(move || {
                for (round, db) in snapshots {
                    assert_eq!(successors(&db, -1), Vec::from_iter((round - 4).max(0)..=round));
                }
            });
            sender
        });
        let mut db = path(3000);
        for round in 0..300 {
            db.insert(fact!(edge(-1, round)));
            db.remove(&fact!(edge(-1, { round - 5 })));
            readers[round as usize % 3].send((round, db.clone())).unwrap();
        }
    });
}

#[test]
fn a_running_query_keeps_its_snapshot() {
    let mut db = path(200);
    let mut seen = Vec::new();
    for node in run!(|node: i64| edge(node, _)).with_db(&db) {
        let node = node.unwrap();
        db.remove(&fact!(edge({ node + 1 }, { node + 2 })));
        db.insert(fact!(edge({ -node }, 0)));
        seen.push(node);
    }
    assert_eq!(seen, Vec::from_iter(0..200));
}
