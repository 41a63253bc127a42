//! An access policy: users in nested groups, roles that inherit from one another, and a deny rule that beats them all.
//!
//! One relation answers "may she?", "who may?" and "what may she?".

use std::thread;

use kanren_core::prelude::*;
use kanren_core::{Error, Symbol};

use Action::{Delete, Read, Write};

#[derive(Logic, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Read,
    Write,
    Delete,
}

db_rel! {
    user(name: Symbol);
    /// A user or a group is directly in `group`.
    member(who: Symbol, group: Symbol);
    /// `role` may do all that `lesser` may.
    inherits(role: Symbol, lesser: Symbol);
    allows(role: Symbol, action: Action);
    /// A user, or everyone in a group, has `role` on `resource`.
    grant(who: Symbol, role: Symbol, resource: Symbol);
    /// No grant lets this user, or anyone in this group, do this.
    deny(who: Symbol, action: Action, resource: Symbol);
}

defrel! {
    /// `who` is `group`, or is in it at any depth. Tabling makes it end where groups contain each other.
    #[tabled]
    fn withino(who: Symbol, group: Symbol) {
        conde!(who == group, fresh!(|inner| { withino(who, inner); member(inner, group) }))
    }

    /// `role` allows `action`, itself or by inheritance.
    #[tabled]
    fn permitso(role: Symbol, action: Action) {
        conde!(allows(role, action), fresh!(|lesser| { inherits(role, lesser); permitso(lesser, action) }))
    }

    /// The policy. Tabling gives each answer once, however many grants lead to it.
    #[tabled]
    fn mayo(who: Symbol, action: Action, resource: Symbol) {
        user(who);
        fresh!(|group, role| { withino(who, group); grant(group, role, resource); permitso(role, action) });
        not!(fresh!(|group| { withino(who, group); deny(group, action, resource) }));
    }
}

fn organisation() -> Db {
    db![
        user(:alice), user(:bob), user(:carol), user(:dave),

        member(:alice, :admins), member(:bob, :backend), member(:carol, :contractors), member(:dave, :staff),
        member(:admins, :staff), member(:backend, :staff), member(:contractors, :oncall),
        // A cycle: each of these groups contains the other.
        member(:backend, :oncall), member(:oncall, :backend),

        allows(:viewer, Read), allows(:editor, Write), allows(:owner, Delete),
        inherits(:editor, :viewer), inherits(:owner, :editor),

        grant(:staff, :viewer, :wiki), grant(:admins, :owner, :wiki),
        grant(:backend, :editor, :code), grant(:oncall, :editor, :servers), grant(:admins, :owner, :servers),

        deny(:contractors, Write, :servers),
    ]
}

fn sorted<T: Ord>(query: Query<T>, db: &Db) -> Result<Vec<T>, Error> {
    let mut answers = query.with_db(db).to_vec()?;
    answers.sort();
    Ok(answers)
}

fn may_she(db: &Db) -> Result<String, Error> {
    let may = run!(|_q| mayo(:carol, Write, :servers)).with_db(db).first()?.is_some();
    Ok(format!("May :carol write to :servers? {}", if may { "Yes" } else { "No" }))
}

fn who_may(db: &Db) -> Result<String, Error> {
    let users = sorted(run!(|who: Symbol| mayo(who, Write, :servers)), db)?;
    Ok(format!("Who may write to :servers? {users:?}"))
}

fn what_may_she(db: &Db) -> Result<String, Error> {
    let rights = sorted(run!(|resource: Symbol, action: Action| mayo(:carol, action, resource)), db)?;
    Ok(format!("What may :carol do? {rights:?}"))
}

fn main() -> Result<(), Error> {
    let mut db = organisation();
    // Each question gets a thread, and the facts as they are at this moment.
    let ask = |db: &Db| {
        [may_she, who_may, what_may_she].map(|question| {
            let snapshot = db.clone();
            thread::spawn(move || question(&snapshot))
        })
    };

    let before = ask(&db);
    db.remove(&fact!(member(:carol, :contractors)));
    db.insert(fact!(member(:carol, :backend)));
    let after = ask(&db);

    for (heading, threads) in [("While :carol is a contractor", before), ("Once she has joined :backend", after)] {
        println!("{heading}:");
        for thread in threads {
            println!("  {}", thread.join().expect("no question panics")?);
        }
    }
    Ok(())
}
