//! Kept tables under writes: which survive, which go, and that none is ever stale.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use kanren_core::{Fact, Tables, prelude::*};

use crate::kept::count_of;
use crate::seeds::seeds;
use crate::support::*;

#[derive(Logic)]
enum Member {
    User(i64),
    Group(i64, String),
}

db_rel!(member(group, who), banned(user));

defrel! {
    #[tabled]
    fn within(group, inner) {
        conde!(inner == group, fresh!(|mid| { member(group, Member::Group(mid, _)); within(mid, inner) }))
    }

    #[tabled]
    fn admits(group, user) { fresh!(|inner| { within(group, inner); member(inner, Member::User(user)); not!(banned(user)) }) }

    #[tabled]
    fn size(group, n) { findall!(count(n), |user| admits(group, user)) }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Row {
    User(i64, i64),
    Group(i64, i64),
    Banned(i64),
}

impl Row {
    fn fact(self) -> Fact {
        match self {
            Self::User(group, user) => fact!(member(group, Member::User(user))),
            Self::Group(group, inner) => fact!(member(group, Member::Group(inner, "member"))),
            Self::Banned(user) => fact!(banned(user)),
        }
    }
}

#[derive(Clone, Default)]
struct World {
    db: Db,
    rows: BTreeSet<Row>,
}

impl World {
    fn toggle(&mut self, random: &mut Rng, groups: i64) -> Row {
        let (group, user) = (random.i64(0..groups), random.i64(0..4 * groups));
        let row = match random.u8(..8) {
            0 | 1 if !self.rows.is_empty() => *random.choice(&self.rows).unwrap(),
            0..=2 => Row::Group(group, (group + random.i64(-1..3)).rem_euclid(groups)),
            3 => Row::Banned(user),
            _ => Row::User(group, user),
        };
        assert!(self.db.remove(&row.fact()) || self.db.insert(row.fact()));
        assert!(self.rows.remove(&row) || self.rows.insert(row));
        row
    }

    /// The groups within `group`, and their users.
    fn reached(&self, group: i64) -> (BTreeSet<i64>, BTreeSet<i64>) {
        let (mut groups, mut users, mut pending) = (BTreeSet::from([group]), BTreeSet::new(), vec![group]);
        while let Some(next) = pending.pop() {
            for &row in &self.rows {
                match row {
                    Row::Group(outer, inner) if outer == next && groups.insert(inner) => pending.push(inner),
                    Row::User(outer, user) if outer == next => _ = users.insert(user),
                    _ => {}
                }
            }
        }
        (groups, users)
    }

    fn size(&self, group: i64) -> usize {
        self.reached(group).1.into_iter().filter(|&user| !self.rows.contains(&Row::Banned(user))).count()
    }
}

/// The size of `group`, and whether it came from a kept table.
fn ask(db: &Db, tables: &Tables, group: i64) -> (usize, bool) {
    let query = run!(|n: usize| size(group, n)).with_db(db).with_tables(tables);
    match query.clone().max_steps(8).to_vec() {
        Ok(sizes) => (sizes[0], true),
        Err(_) => (query.to_vec().unwrap()[0], false),
    }
}

#[test]
fn a_table_serves_until_a_fact_changes_that_it_could_have_matched() {
    for seed in seeds("KANREN_SEEDS", 0..30) {
        let (mut random, tables, mut world) = (Rng::with_seed(seed), Tables::new(), World::default());
        let (groups, mut kept) = (random.i64(3..20), BTreeMap::new());
        // Readers may have the database itself, or a snapshot that builds its own indexes and may stay in use.
        let (is_published, mut snapshots) = (random.bool(), Vec::new());
        for turn in 0..200 {
            if random.bool() {
                let row = world.toggle(&mut random, groups);
                kept.retain(|_, (groups, users): &mut (BTreeSet<i64>, BTreeSet<i64>)| match row {
                    Row::User(group, _) | Row::Group(group, _) => !groups.contains(&group),
                    Row::Banned(user) => !users.contains(&user),
                });
                continue;
            }
            let (group, snapshot) = (random.i64(0..groups), world.db.clone());
            if is_published {
                for row in [Row::User(-1, turn), Row::Banned(-1 - turn)] {
                    world.db.insert(row.fact());
                }
            }
            let (size, was_kept) = ask(&snapshot, &tables, group);
            assert_eq!(size, world.size(group), "seed {seed}, turn {turn}");
            assert!(was_kept || !kept.contains_key(&group), "seed {seed}, turn {turn}");
            kept.insert(group, world.reached(group));
            snapshots.extend(random.bool().then_some(snapshot));
        }
    }
}

#[test]
fn no_tree_of_snapshots_gives_a_stale_answer() {
    for seed in seeds("KANREN_SEEDS", 0..30) {
        let (mut random, tables, mut worlds) = (Rng::with_seed(seed), Tables::new(), vec![World::default()]);
        let groups = random.i64(2..8);
        (0..random.i64(0..40)).for_each(|_| _ = worlds[0].toggle(&mut random, groups));
        for turn in 0..300 {
            let (at, other) = (random.usize(..worlds.len()), random.usize(..worlds.len()));
            match random.u8(..20) {
                0..7 => _ = worlds[at].toggle(&mut random, groups),
                7 | 8 => worlds.push(worlds[at].clone()),
                9 => worlds[at] = worlds[other].clone(),
                10 => {
                    let (ours, theirs) = (&worlds[at], &worlds[other]);
                    worlds[at] = World { db: ours.db.union(&theirs.db), rows: &ours.rows | &theirs.rows };
                }
                11 => worlds[at].db = worlds[at].db.iter().collect(),
                _ => {
                    let group = random.i64(0..groups);
                    assert_eq!(
                        ask(&worlds[at].db, &tables, group).0,
                        worlds[at].size(group),
                        "seed {seed}, turn {turn}"
                    );
                }
            }
        }
    }
}

fn flat(groups: i64) -> Db {
    (0..groups).flat_map(|group| (0..3).map(move |user| Row::User(group, user).fact())).collect()
}

#[test]
fn clones_that_part_and_old_snapshots_each_keep_their_tables() {
    let (tables, mut db, mut snapshots) = (Tables::new(), flat(5), Vec::new());
    let mut tenants = Vec::from_iter((0..20).map(|_| db.clone()));
    for (tenant, user) in tenants.iter_mut().zip(10..) {
        tenant.insert(Row::User(0, user).fact());
        assert_eq!(ask(tenant, &tables, 0), (4, false));
        db.insert(Row::User(0, user).fact());
        assert_eq!(ask(&db, &tables, 0).0, user as usize - 6);
        snapshots.push(db.clone());
    }
    for (tenant, (snapshot, size)) in tenants.iter_mut().zip(snapshots.iter().zip(4..)) {
        tenant.remove(&Row::User(1, 1).fact());
        db.insert(Row::User(1, size as i64).fact());
        assert_eq!([tenant, snapshot, &db].map(|db| ask(db, &tables, 0)), [(4, true), (size, true), (23, true)]);
    }
}

#[test]
fn stale_tables_go_though_nobody_asks_for_them_again() {
    let (tables, mut db) = (Tables::new(), flat(200));
    let tenant = flat(200);
    (0..200).for_each(|group| _ = (ask(&db, &tables, group), ask(&tenant, &tables, group)));
    // Each group has a table of each of the three relations. Those of `within` match no fact, and so serve both databases.
    assert_eq!(count_of(&tables), 200 + 2 * 2 * 200);
    let settle = |db: &Db| (0..3_000).for_each(|_| assert_eq!(ask(db, &tables, 0).0, 2));

    // That leaves only the tables of `within`, and those of the group that is asked about.
    db.insert(Row::Banned(0).fact());
    settle(&db);
    assert_eq!(count_of(&tables), 200 + 2 * 200 + 2);

    (0..200).for_each(|group| _ = db.insert(Row::Group(group, group).fact()));
    drop(tenant);
    settle(&db);
    assert_eq!(count_of(&tables), 3);
    tables.clear();
    assert_eq!(format!("{tables:?}"), "Tables { tables: 0, bytes: 0 }");
}

#[test]
fn short_runs_keep_few_tables_while_writes_spoil_them_unread_and_no_longer() {
    let (tables, mut db) = (Tables::new(), flat(1));
    let mut is_kept_after = |writes: usize| {
        for _ in 0..writes {
            assert!(db.remove(&Row::User(0, 9).fact()) || db.insert(Row::User(0, 9).fact()));
            ask(&db, &tables, 0);
        }
        ask(&db, &tables, 0).1
    };
    assert!(is_kept_after(100));
    is_kept_after(6_000);
    assert!((0..20).any(|_| !is_kept_after(1)));
    assert!((0..100).any(|_| is_kept_after(0)));
}

#[test]
fn a_long_chain_of_tables_is_checked_and_dropped_without_the_stack() {
    defrel! {
        #[tabled]
        fn ends_well(group) { conde!(banned(group), fresh!(|inner| { member(group, inner); ends_well(inner) })) }
    }
    on_a_small_stack(|| {
        let (tables, mut db) = (Tables::new(), Db::from_iter((0..20_000).map(|n| fact!(member(n, { n + 1 })))));
        let ask = |db: &Db| run!(|_| ends_well(0)).with_db(db).with_tables(&tables);
        assert_eq!(shown(ask(&db)), NONE);
        db.insert(fact!(banned(-1)));
        assert_eq!(shown(ask(&db).max_steps(8)), NONE);
        db.insert(fact!(banned(20_000)));
        assert_eq!(shown(ask(&db)).len(), 1);
    });
}

#[test]
fn a_table_that_asks_for_very_many_keys_depends_on_their_whole_relation() {
    defrel! {
        #[tabled]
        fn any_banned(user) { each!(user, 0..100_000); banned(user) }
    }
    let (tables, mut db) = (Tables::new(), db![banned(7)]);
    let ask =
        |db: &Db| run!(|user| any_banned(user)).with_db(db).with_tables(&tables).max_memory(2 << 20).depth_first();
    assert_eq!((shown(ask(&db)), shown(ask(&db).max_steps(8))), (vec!["7".to_owned()], vec!["7".to_owned()]));
    db.insert(fact!(banned(9)));
    assert_eq!(shown(ask(&db)), ["7", "9"]);
}
