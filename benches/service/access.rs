//! Authorisation over 100,000 tuples, with a write now and then.

use kanren_core::{Fact, Tables, prelude::*};

use crate::ratios::{best, report};

const USERS: u32 = 20_000;
const GROUPS: u32 = 2_000;
const FOLDERS: u32 = 5_000;
const DOCUMENTS: u32 = 25_000;
/// How many different checks there are, and how many are made.
const QUESTIONS: usize = 1_000;
const CHECKS: usize = 20_000;

#[derive(Logic, Clone, Copy)]
enum Subject {
    User(u32),
    Group(u32),
}

db_rel!(member(group, subject), viewer(object, subject), parent(object, folder), frozen(serial));

defrel! {
    #[tabled]
    fn is_in(user, group) {
        conde!(member(group, Subject::User(user)), fresh!(|inner| { member(group, Subject::Group(inner)); is_in(user, inner) }))
    }

    #[tabled]
    fn can_view(user, object) {
        conde!(
            viewer(object, Subject::User(user)),
            fresh!(|group| { viewer(object, Subject::Group(group)); is_in(user, group) }),
            fresh!(|folder| { parent(object, folder); can_view(user, folder) }),
            // No fact is ever negative, but a write here makes every table of this relation stale.
            { frozen(user); frozen(-1) },
        )
    }
}

/// Groups and folders are each a forest. Documents are numbered after the folders.
fn tuples(random: &mut fastrand::Rng) -> Db {
    let mut db = Db::new();
    db.extend((50..GROUPS).map(|group| fact!(member({ group / 2 }, Subject::Group(group)))));
    db.extend((0..50_000).map(|_| fact!(member({ random.u32(..GROUPS) }, Subject::User({ random.u32(..USERS) })))));
    db.extend((1..FOLDERS).map(|folder| fact!(parent(folder, { folder / 4 }))));
    db.extend((FOLDERS..FOLDERS + DOCUMENTS).map(|document| fact!(parent(document, { random.u32(..FOLDERS) }))));
    db.extend((0..FOLDERS).map(|folder| fact!(viewer(folder, Subject::Group({ random.u32(100..GROUPS) })))));
    db.extend(
        (0..13_000)
            .map(|_| fact!(viewer({ random.u32(..FOLDERS + DOCUMENTS) }, Subject::User({ random.u32(..USERS) })))),
    );
    db
}

/// A write to some tuple, chosen without regard to the checks.
fn any_write(random: &mut fastrand::Rng, _user: u32) -> Fact {
    match random.u8(..2) {
        0 => fact!(member({ random.u32(..GROUPS) }, Subject::User({ random.u32(..USERS) }))),
        _ => fact!(viewer({ random.u32(..FOLDERS + DOCUMENTS) }, Subject::Group({ random.u32(100..GROUPS) }))),
    }
}

/// A write that spoils the tables of the next check.
fn worst_write(_: &mut fastrand::Rng, user: u32) -> Fact {
    fact!(frozen(user))
}

pub fn access() {
    let mut random = fastrand::Rng::with_seed(1);
    let db = tuples(&mut random);
    let questions = Vec::from_iter((0..QUESTIONS).map(|_| (random.u32(..USERS), FOLDERS + random.u32(..DOCUMENTS))));
    type Write = fn(&mut fastrand::Rng, u32) -> Fact;
    let rates: [(&str, usize, Write); 5] = [
        ("no writes", usize::MAX, any_write),
        ("a write for each 100 checks", 100, any_write),
        ("a write for each 10 checks", 10, any_write),
        ("a write for each check", 1, any_write),
        ("a write that spoils each check", 1, worst_write),
    ];
    for (name, interval, write) in rates {
        let serve = |tables: Option<&Tables>| {
            let (mut db, mut random) = (db.clone(), fastrand::Rng::with_seed(2));
            let check = |count: usize| {
                let (user, document) = questions[random.usize(..QUESTIONS)];
                if count.is_multiple_of(interval) {
                    let fact = write(&mut random, user);
                    assert!(db.remove(&fact) || db.insert(fact));
                }
                let query = run!(|_| can_view(user, document)).with_db(&db);
                tables.map_or(query.clone(), |tables| query.with_tables(tables)).first().unwrap().is_some()
            };
            Vec::from_iter((1..=CHECKS).map(check))
        };
        let verdicts = serve(None);
        let with_tables = best(|| assert_eq!(serve(Some(&Tables::new())), verdicts));
        report(&format!("access, {name}"), with_tables, "no Tables", best(|| assert_eq!(serve(None), verdicts)));
    }
}
