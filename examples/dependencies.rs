//! A package resolver: picks one version of each package that is needed, within every range that is asked of it. It
//! also tells why a package is pulled in, and how much a package brings with it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use kanren_core::prelude::*;
use kanren_core::{Error, Symbol};

#[derive(Logic, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Version(u32, u32);

/// A package in the range `from..below`.
#[derive(Logic)]
struct Need {
    package: Symbol,
    from: Version,
    below: Version,
}

db_rel! {
    release(package: Symbol, version: Version);
    requires(package: Symbol, version: Version, need: Need);
    download(package: Symbol, kilobytes: u64);
}

defne! {
    /// `picks` adds to `picked` what it takes to meet `needs`, and the needs of all that it adds.
    fn resolveo(needs: Vec<Need>, picked: Vec<(Symbol, Version)>, picks: Vec<(Symbol, Version)>) {
        ([], _, picked),
        ([Need { package, from, below }, ..rest], _, _) => fresh!(|version, more, all| conda!(
            // A package is picked only once, which is also what ends a cycle.
            {
                membero((package, version), picked);
                in_rangeo(version, from, below);
                resolveo(rest, picked, picks);
            },
            {
                release(package, version);
                in_rangeo(version, from, below);
                findall!(more, |need| requires(package, version, need));
                appendo(more, rest, all);
                resolveo(all, [(package, version), ..picked], picks);
            },
        )),
    }
}

defrel! {
    fn in_rangeo(version: Version, from: Version, below: Version) {
        pred!(|version: Version, from: Version, below: Version| (from..below).contains(&version))
    }

    /// Some release of `package` needs `other`.
    fn needso(package: Symbol, other: Symbol) { requires(package, _, Need { package: other, .. }) }

    /// `chain` is a shortest way by which `package` pulls in `other`, from the far end. Keeping only the best for each
    /// `other` is what ends a cycle, though chains could grow for ever.
    #[tabled(min = links, keep = chain)]
    fn chaino(package: Symbol, other: Symbol, links: u32, chain: Vec<Symbol>) {
        conde!(
            (other, links, chain) == (package, 0, [package]),
            fresh!(|between, fewer, start| {
                chaino(package, between, fewer, start);
                needso(between, other);
                fd!(links == fewer + 1);
                chain == [other, ..start];
            }),
        )
    }

    fn in_cycleo(package: Symbol) { fresh!(|other| { needso(package, other); chaino(other, package, _, _) }) }

    /// The size of `package` with all that it may pull in. Each counts once, however many chains lead to it.
    fn closure_sizeo(package: Symbol, total: u64) {
        findall!(sum(total), |size| fresh!(|other| { chaino(package, other, _, _); download(other, size) }))
    }
}

/// The releases from `major.minor` on that have the same major version.
fn like(package: &str, major: u32, minor: u32) -> Need {
    Need { package: Symbol::new(package), from: Version(major, minor), below: Version(major + 1, 0) }
}

fn registry() -> Db {
    // Facts are answered in this order, so the newest release is tried first.
    let releases = [
        ("web", Version(2, 1), vec![like("http", 1, 2), like("log", 2, 0)]),
        ("web", Version(2, 0), vec![like("http", 1, 0), like("log", 1, 1)]),
        ("http", Version(1, 2), vec![like("tls", 1, 1)]),
        ("http", Version(1, 0), vec![like("tls", 1, 0)]),
        ("tls", Version(1, 1), vec![like("http", 1, 2), like("log", 2, 0)]),
        ("tls", Version(1, 0), vec![like("http", 1, 0)]),
        ("orm", Version(3, 0), vec![like("log", 1, 0)]),
        ("metrics", Version(1, 0), vec![like("log", 2, 0)]),
        ("log", Version(2, 0), vec![]),
        ("log", Version(1, 4), vec![]),
        ("log", Version(1, 0), vec![]),
    ];
    let mut db = db![
        download(:web, 300), download(:http, 120), download(:tls, 800), download(:orm, 450), download(:metrics, 40),
        download(:log, 40),
    ];
    for (package, version, needs) in releases {
        let package = Symbol::new(package);
        db.insert(fact!(release(package, version)));
        db.extend(needs.iter().map(|need| fact!(requires(package, version, need))));
    }
    db
}

/// Every way to meet `needs`. Depth-first, the first has the newest releases.
fn solutions(db: &Db, needs: &[Need]) -> Query<Vec<(Symbol, Version)>> {
    run!(|picks: Vec<(Symbol, Version)>| resolveo(needs, [], picks)).with_db(db).depth_first()
}

/// The versions that each package has in any solution for `need` alone.
fn options(db: &Db, need: &Need) -> Result<BTreeMap<Symbol, BTreeSet<Version>>, Error> {
    let mut options = BTreeMap::<_, BTreeSet<_>>::new();
    for (package, version) in solutions(db, std::slice::from_ref(need)).to_vec()?.concat() {
        options.entry(package).or_default().insert(version);
    }
    Ok(options)
}

fn report_conflicts(db: &Db, left: &Need, right: &Need) -> Result<(), Error> {
    let right_options = options(db, right)?;
    for (package, ours) in options(db, left)? {
        if let Some(theirs) = right_options.get(&package).filter(|theirs| theirs.is_disjoint(&ours)) {
            let [package, left, right] = [&package, &left.package, &right.package].map(Symbol::as_str);
            let (ours, theirs) = (joined(&ours, " or "), joined(theirs, " or "));
            println!("  {left} takes {package} {ours}, but {right} takes {package} {theirs}");
        }
    }
    Ok(())
}

fn install(db: &Db, needs: &[Need]) -> Result<(), Error> {
    println!("install {}", joined(needs, " and "));
    if let Some(picks) = solutions(db, needs).first()? {
        let picks = picks.iter().rev().map(|(package, version)| format!("{} {version}", package.as_str()));
        println!("  {}", joined(picks, ", "));
        return Ok(());
    }
    println!("  no solution");
    for (at, left) in needs.iter().enumerate() {
        needs[at + 1..].iter().try_for_each(|right| report_conflicts(db, left, right))?;
    }
    Ok(())
}

fn why(db: &Db, package: &str, other: &str) -> Result<(), Error> {
    let query = run!(|chain: Vec<Symbol>| chaino({ Symbol::new(package) }, { Symbol::new(other) }, _, chain));
    match query.with_db(db).first()? {
        Some(chain) => {
            println!("{package} pulls in {other}: {}", joined(chain.iter().rev().map(Symbol::as_str), " > "))
        }
        None => println!("{package} does not pull in {other}"),
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let db = registry();
    let cyclic = run!(|all: Vec<Symbol>| findall!(set(all), |package| in_cycleo(package))).with_db(&db).to_vec()?;
    println!("in a cycle: {}", joined(cyclic.iter().flatten().map(Symbol::as_str), ", "));

    for (package, other) in [("web", "log"), ("http", "log"), ("orm", "tls")] {
        why(&db, package, other)?;
    }
    let sizes = run!(|package: Symbol, total: u64| {
        membero(package, [:web, :orm]);
        closure_sizeo(package, total)
    });
    for (package, total) in sizes.with_db(&db).depth_first().to_vec()? {
        println!("{} with all that it pulls in: {total} kB", package.as_str());
    }

    install(&db, &[like("web", 2, 0)])?;
    install(&db, &[like("web", 2, 0), like("orm", 3, 0)])?;
    install(&db, &[like("orm", 3, 0), like("metrics", 1, 0)])
}

fn joined(items: impl IntoIterator<Item: ToString>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}..{}", self.package.as_str(), self.from, self.below)
    }
}
