//! An access policy inside a service: users in nested groups, roles that inherit from one another, and deny rules.
//!
//! `Service` is the part to copy. All requests share its facts and its tables; each has a context and a timeout of its
//! own; and any error denies.

use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{io, thread};

use kanren_core::prelude::*;
use kanren_core::{Error, Symbol};

use Action::{Delete, Read, Write};

#[derive(Logic, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Read,
    Write,
    Delete,
}

struct Request {
    user: Symbol,
    action: Action,
    resource: Symbol,
    has_second_factor: bool,
    timeout: Duration,
}

/// What is too fresh to copy into facts. It is another service, so it may be slow or down.
trait Accounts: Send + Sync {
    fn is_suspended(&self, user: &Symbol) -> io::Result<bool>;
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
    /// Any number of steps, or none, lead from `from` to `to`. Tabling makes it end where groups contain each other.
    #[tabled]
    fn reacho<T>(step: fn(T, T), from: T, to: T) {
        conde!(from == to, fresh!(|between| { reacho(step, from, between); step(between, to) }))
    }

    /// What the facts say. It reads no context, so its tables last from one request to the next.
    #[tabled]
    fn entitledo(who: Symbol, action: Action, resource: Symbol) {
        user(who);
        fresh!(|group, role, lesser| {
            reacho(member, who, group);
            grant(group, role, resource);
            reacho(inherits, role, lesser);
            allows(lesser, action);
        });
        not!(fresh!(|group| { reacho(member, who, group); deny(group, action, resource) }));
    }

    /// The policy.
    fn mayo(who: Symbol, action: Action, resource: Symbol) {
        entitledo(who, action, resource);
        pred!(|action, #[context] request: &Request| action != Delete || request.has_second_factor);
        // Thanks to the `?`, a store that is down stops the query. It does not pass for "not suspended".
        not!(pred!(|who, #[context] accounts: &dyn Accounts| accounts.is_suspended(&who)?));
    }
}

struct Service {
    db: Mutex<Db>,
    tables: Tables,
    accounts: Arc<dyn Accounts>,
}

impl Service {
    fn start(db: Db, accounts: Arc<dyn Accounts>) -> Result<Self, Error> {
        // The first call with some columns bound builds their index. Here no request's timeout has to pay for that.
        let each_lookup: Query = run!(|_| conde!(
            user(:none), member(:none, _), inherits(:none, _), allows(:none, Read), grant(:none, _, :none),
            deny(:none, Read, :none),
        ));
        each_lookup.with_db(&db).to_vec()?;
        Ok(Self { db: Mutex::new(db), tables: Tables::new().max_memory(64 << 20), accounts })
    }

    /// Requests that have started keep their snapshot. Later ones fill again the tables that read what changed.
    fn update(&self, change: impl FnOnce(&mut Db)) {
        change(&mut self.db.lock().expect("no update panics"));
    }

    fn prepared<T>(&self, query: Query<T>) -> Query<T> {
        query.with_db(&self.db.lock().expect("no update panics")).with_tables(&self.tables)
    }

    /// Only an answer allows. The reason is for the log.
    fn authorize(&self, request: Request) -> Result<(), String> {
        let query: Query = run!(|_| mayo({ request.user }, { request.action }, { request.resource }));
        let query: Query = self.prepared(query).timeout(request.timeout);
        match query.with_context(Arc::new(request)).with_context(Arc::clone(&self.accounts)).exists() {
            Ok(true) => Ok(()),
            Ok(false) => Err("the policy forbids it".to_owned()),
            Err(error) => Err(match error.downcast_ref::<io::Error>() {
                Some(cause) => format!("the account store failed: {cause}"),
                None => format!("no decision: {:?}", error.kind()),
            }),
        }
    }

    /// The same rules run the other way, for an audit.
    fn entitled_to(&self, action: Action, resource: &str) -> Result<Vec<Symbol>, Error> {
        let query: Query<Symbol> = run!(|who: Symbol| entitledo(who, action, { Symbol::new(resource) }));
        let mut users: Vec<Symbol> = self.prepared(query).to_vec()?;
        users.sort();
        Ok(users)
    }
}

fn organisation() -> Db {
    db![
        user(:alice), user(:bob), user(:carol), user(:dave), user(:erin), user(:frank),

        member(:alice, :admins), member(:bob, :backend), member(:carol, :contractors),
        member(:dave, :staff), member(:erin, :staff), member(:frank, :staff),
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

/// Stands in for a remote store, and has a user for each way in which that can go.
struct Unreliable;

impl Accounts for Unreliable {
    fn is_suspended(&self, user: &Symbol) -> io::Result<bool> {
        match user.as_str() {
            "erin" => return Err(io::ErrorKind::ConnectionRefused.into()),
            "frank" => thread::sleep(Duration::from_millis(20)),
            _ => {}
        }
        Ok(user.as_str() == "dave")
    }
}

fn request(user: &str, action: Action, resource: &str) -> Request {
    let (user, resource) = (Symbol::new(user), Symbol::new(resource));
    Request { user, action, resource, has_second_factor: false, timeout: Duration::from_secs(5) }
}

/// Gives each request a thread.
fn serve<const N: usize>(service: &Service, requests: [Request; N]) {
    let handle = |request: Request| {
        let asked: String = format!("{} {:?} {}", request.user, request.action, request.resource);
        match service.authorize(request) {
            Ok(()) => format!("allow {asked}"),
            Err(reason) => format!("deny  {asked}: {reason}"),
        }
    };
    thread::scope(|scope| {
        for thread in requests.map(|request| scope.spawn(move || handle(request))) {
            println!("{}", thread.join().expect("no request panics"));
        }
    });
}

fn main() -> Result<(), Error> {
    let service: Service = Service::start(organisation(), Arc::new(Unreliable))?;
    serve(
        &service,
        [
            request("bob", Write, "servers"),
            request("carol", Write, "servers"),
            request("alice", Delete, "wiki"),
            Request { has_second_factor: true, ..request("alice", Delete, "wiki") },
            request("dave", Read, "wiki"),
            request("erin", Read, "wiki"),
            Request { timeout: Duration::from_millis(10), ..request("frank", Read, "wiki") },
        ],
    );
    println!("Entitled to write to :servers: {:?}", service.entitled_to(Write, "servers")?);

    println!("\n:carol leaves :contractors for :backend.");
    service.update(|db| {
        db.remove(&fact!(member(:carol, :contractors)));
        db.insert(fact!(member(:carol, :backend)));
    });
    serve(&service, [request("carol", Write, "servers")]);
    println!("Entitled to write to :servers: {:?}", service.entitled_to(Write, "servers")?);
    Ok(())
}
