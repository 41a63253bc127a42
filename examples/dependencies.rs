//! A package resolver: picks one version of each package that is needed, within every range that is asked of it.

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

    /// Some release of `package` needs `other`, directly or not.
    #[tabled]
    fn pulls_ino(package: Symbol, other: Symbol) {
        conde!(
            requires(package, _, Need { package: other, .. }),
            fresh!(|between| { pulls_ino(package, between); requires(between, _, Need { package: other, .. }) }),
        )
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
    let mut db = Db::new();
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

fn main() -> Result<(), Error> {
    let db = registry();
    let cyclic = run!(|package: Symbol| pulls_ino(package, package)).with_db(&db).to_vec()?;
    println!("in a cycle: {}", joined(BTreeSet::from_iter(cyclic.iter().map(Symbol::as_str)), ", "));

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
