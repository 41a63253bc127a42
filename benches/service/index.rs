//! A generated package index of the size and shape of Debian's.

use std::fmt::Write;

use kanren_core::prelude::*;

pub const PACKAGES: usize = 64_000;
const EDGES: usize = 275_000;
const MAINTAINERS: usize = 1000;
/// Every fifth package is one of data or documents, which depend only on their like.
const DATA: usize = 5;

db_rel! {
    pub depends(package, dependency);
    pub maintains(maintainer, package);
}

pub struct Index {
    pub names: Vec<String>,
    pub maintainers: Vec<usize>,
    /// For each package, those that depend on it directly.
    users: Vec<Vec<usize>>,
}

impl Index {
    /// Each package depends on earlier ones, and mostly on the first few.
    pub fn generate(random: &mut fastrand::Rng) -> Self {
        let name = |at| match at {
            1 => "libc6".to_owned(),
            _ => format!(
                "{}{}{at}",
                ["lib", "python3-", "", "golang-github-"][at % 4],
                ["core", "x", "util-dev"][at % 3]
            ),
        };
        let (mut users, mut edges) = (vec![Vec::new(); PACKAGES], std::collections::BTreeSet::new());
        while edges.len() < EDGES {
            let package = random.usize(1..PACKAGES);
            let earlier = (package as f64 * random.f64().powi(4)) as usize;
            edges.insert((package, if package.is_multiple_of(DATA) { earlier - earlier % DATA } else { earlier }));
        }
        edges.into_iter().for_each(|(package, dependency)| users[dependency].push(package));
        let maintainers = (0..PACKAGES).map(|_| random.usize(..MAINTAINERS)).collect();
        Self { names: (0..PACKAGES).map(name).collect(), maintainers, users }
    }

    /// All that depend on `package` at any depth, nearest first.
    pub fn needing(&self, package: usize) -> Vec<usize> {
        let (mut found, mut seen, mut next) = (vec![package], vec![false; PACKAGES], 0);
        while let Some(&package) = found.get(next) {
            found.extend(self.users[package].iter().filter(|&&user| !std::mem::replace(&mut seen[user], true)));
            next += 1;
        }
        found.split_off(1)
    }

    fn edges(&self) -> impl Iterator<Item = (&String, &String)> {
        let with_users = self.names.iter().zip(&self.users);
        with_users.flat_map(move |(name, users)| users.iter().map(move |&user| (&self.names[user], name)))
    }

    pub fn db(&self) -> Db {
        let maintained = self.maintainers.iter().zip(&self.names).map(|(who, name)| fact!(maintains(who, name)));
        self.edges().map(|(user, name)| fact!(depends(user, name))).chain(maintained).collect()
    }

    pub fn prolog(&self) -> String {
        let mut text = String::new();
        self.edges().for_each(|(user, name)| writeln!(text, "depends('{user}', '{name}').").unwrap());
        for (who, name) in self.maintainers.iter().zip(&self.names) {
            writeln!(text, "maintains({who}, '{name}').").unwrap();
        }
        text
    }
}
