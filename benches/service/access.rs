//! Authorisation over 100,000 tuples, with a write now and then.

use std::cell::RefCell;

use kanren_core::{Fact, Tables, prelude::*};

use crate::ratios::{best, report};

const USERS: u32 = 20_000;
const GROUPS: u32 = 2_000;
const FOLDERS: u32 = 5_000;
const DOCUMENTS: u32 = 25_000;
/// How many different checks there are, and how many are made in a round.
const QUESTIONS: usize = 1_000;
const CHECKS: usize = 10_000;

#[derive(Logic, Clone, Copy)]
enum Subject {
    User(u32),
    Group(u32),
}

db_rel!(member(group, subject), viewer(object, subject), parent(object, folder), frozen(user));

// The last clauses never hold. They let one write spoil all the tables of a user.
defrel! {
    #[tabled]
    fn is_in(user, group) {
        conde!(
            member(group, Subject::User(user)),
            fresh!(|inner| { member(group, Subject::Group(inner)); is_in(user, inner) }),
            { frozen(user); fail() },
        )
    }

    #[tabled]
    fn can_view(user, object) {
        conde!(
            viewer(object, Subject::User(user)),
            fresh!(|group| { viewer(object, Subject::Group(group)); is_in(user, group) }),
            fresh!(|folder| { parent(object, folder); can_view(user, folder) }),
            { frozen(user); fail() },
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
        // The rounds follow on each other, so the best is that of a service which has run for a while.
        let serve = |tables: Option<&Tables>| {
            let state = RefCell::new((db.clone(), fastrand::Rng::with_seed(2), Vec::new()));
            let time = best(|| {
                let (db, random, verdicts) = &mut *state.borrow_mut();
                for count in 1..=CHECKS {
                    let (user, document) = questions[random.usize(..QUESTIONS)];
                    if count.is_multiple_of(interval) {
                        let fact = write(random, user);
                        assert!(db.remove(&fact) || db.insert(fact));
                    }
                    let query = run!(|_| can_view(user, document)).with_db(db);
                    verdicts.push(tables.into_iter().fold(query, Query::with_tables).exists().unwrap());
                }
            });
            (time, state.into_inner().2)
        };
        let (with, without) = (serve(Some(&Tables::new())), serve(None));
        assert!(with.1 == without.1);
        report(&format!("access, {name}"), with.0, "no Tables", without.0);
    }
}
