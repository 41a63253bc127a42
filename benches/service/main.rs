//! Kept tables and contexts, each as a ratio within one run: `cargo bench -p kanren-benches --bench service [-- FILTER]`.
//!
//! Every timed run checks its answers. Each figure is the best of several rounds, so indexes are warm on both sides, and each
//! round of questions starts from empty tables.

mod access;
mod index;
#[path = "../ratios/mod.rs"]
mod ratios;

use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use index::{Index, PACKAGES, depends, maintains};
use kanren_core::{Tables, prelude::*};
use ratios::{ROUNDS, best, report};

/// How many lookups or tests a small cost is measured over.
const CALLS: i64 = 100_000;

db_rel!(successor(n, next));

defrel! {
    #[tabled]
    fn needed_by(library, package) {
        conde!(depends(package, library), fresh!(|between| { needed_by(library, between); depends(package, between) }))
    }

    fn affected(library, maintainer) { fresh!(|package| { needed_by(library, package); maintains(maintainer, package) }) }

    #[tabled]
    fn kept_successor(n, next) { successor(n, next) }

    fn by_facts(n) { conde!(n == CALLS, fresh!(|next| { successor(n, next); by_facts(next) })) }
    fn by_tables(n) { conde!(n == CALLS, fresh!(|next| { kept_successor(n, next); by_tables(next) })) }
}

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let groups: [(&str, fn()); 4] =
        [("questions", questions), ("access", access::access), ("hits", hits), ("context", context)];
    groups.iter().filter(|(name, _)| name.contains(&filter)).for_each(|(_, group)| group());
}

/// A yes-or-no question, in both languages, with its answer.
struct Question {
    query: Query,
    prolog: String,
    holds: bool,
}

fn workloads(index: &Index, random: &mut fastrand::Rng) -> [(&'static str, Vec<Question>); 3] {
    let needing_libc = index.needing(1);
    let needs_libc = |package: usize| {
        let name = &index.names[package];
        let (query, prolog) = (run!(|_| needed_by("libc6", name)), format!("needed_by(libc6, '{name}')"));
        Question { query, prolog, holds: needing_libc.contains(&package) }
    };
    // A library that some thousands of packages need.
    let library = (2..PACKAGES).find(|&library| (2000..4000).contains(&index.needing(library).len())).unwrap();
    let (name, needing) = (&index.names[library], index.needing(library));
    let is_affected = |who: usize| {
        let (query, prolog) = (run!(|_| affected(name, who)), format!("affected('{name}', {who})"));
        Question { query, prolog, holds: needing.iter().any(|&package| index.maintainers[package] == who) }
    };
    [
        ("hundred_packages", (0..100).map(|_| needs_libc(random.usize(..PACKAGES))).collect()),
        // Each is answered before the shared table is complete, and needs more of it than the one before.
        ("hundred_ever_deeper", (1..=100).map(|at| needs_libc(needing_libc[at * needing_libc.len() / 101])).collect()),
        ("thousand_with_one_subquery", (0..1000).map(is_affected).collect()),
    ]
}

fn questions() {
    let mut random = fastrand::Rng::with_seed(1);
    let index = Index::generate(&mut random);
    let (db, workloads) = (index.db(), workloads(&index, &mut random));
    let mut program = include_str!("../peers/prolog/service.pl").to_owned() + &index.prolog();
    for (name, questions) in &workloads {
        let goals = Vec::from_iter(questions.iter().map(|question| &*question.prolog));
        program += &format!("questions({name}, [{}]).\n", goals.join(", "));
    }
    let file = concat!(env!("CARGO_TARGET_TMPDIR"), "/service.pl");
    std::fs::write(file, program).unwrap();
    let rounds = ["round"; ROUNDS].join(", ");
    let peer = Command::new("swipl").args(["-O", "-g", &rounds, "-t", "halt", file]).output();
    let peer = peer.map(|output| String::from_utf8(output.stdout).unwrap()).unwrap_or_default();

    for (name, questions) in &workloads {
        let ours = best(|| {
            let tables = Tables::new();
            for Question { query, prolog, holds } in questions {
                let answer = query.clone().with_db(&db).with_tables(&tables).first().unwrap();
                assert_eq!(answer.is_some(), *holds, "{prolog}");
            }
        });
        let held = questions.iter().filter(|question| question.holds).count();
        let times = peer.lines().filter_map(|line| line.strip_prefix(name)).map(|line| {
            let seconds = line.strip_prefix(&format!(" {held} ")).expect("SWI-Prolog has the same answers");
            Duration::from_secs_f64(seconds.parse().unwrap())
        });
        match times.min() {
            Some(theirs) => report(name, ours, "SWI-Prolog", theirs),
            None => println!("{name:44}{ours:>10.2?}   SWI-Prolog did not run"),
        }
    }
}

fn hits() {
    let (db, tables) = ((0..CALLS).map(|n| fact!(successor(n, { n + 1 }))).collect::<Db>(), Tables::new());
    let one = |query: Query| assert_eq!(query.with_db(&db).depth_first().to_vec().unwrap().len(), 1);
    let walk_tables = || one(run!(|_| by_tables(0)).with_tables(&tables));
    walk_tables();
    report("hits within one query", best(walk_tables), "indexed facts", best(|| one(run!(|_| by_facts(0)))));

    let each = |ask: &dyn Fn(i64) -> Query<i64>| {
        (0..CALLS).for_each(|n| assert_eq!(ask(n).with_db(&db).depth_first().first().unwrap(), Some(n + 1)));
    };
    let ask_tables = || each(&|n| run!(|next: i64| kept_successor(n, next)).with_tables(&tables));
    let ask_facts = || each(&|n| run!(|next: i64| successor(n, next)));
    report("hits, each a query of its own", best(ask_tables), "indexed facts", best(ask_facts));

    let threads = std::thread::available_parallelism().map_or(2, usize::from);
    for (how, work) in [("within one query", &walk_tables as &(dyn Fn() + Sync)), ("each a query", &ask_tables)] {
        let together = best(|| std::thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(work))));
        report(&format!("hits {how}, on each of {threads} threads"), together, "on one thread", best(work));
    }
}

fn context() {
    let limit = Arc::new(CALLS);
    let by_context = run!(|n: i64| {
        each!(n, 0..CALLS);
        pred!(|n, #[context] limit: &i64| n + 1 == *limit)
    });
    let by_context = by_context.with_context(Arc::clone(&limit));
    let by_capture = run!(|n: i64| {
        each!(n, 0..CALLS);
        pred!(|n| n + 1 == *limit)
    });
    let time = |query: Query<i64>| best(|| assert_eq!(query.to_vec().unwrap(), [CALLS - 1]));
    report("reading a context", time(by_context), "a captured Arc", time(by_capture));
}
