//! `.any_order()` against the default search in the best hand order:
//! `cargo bench -p kanren-benches --bench any_order [-- [--once] FILTER...]`.
//!
//! A filter is `programs`, `einstein`, `joins`, `scale` or the name of a program. Every timed run checks how many answers
//! it gives. `--once` times each query once, for a profiler.

#[allow(dead_code, reason = "only the zebra is wanted")]
#[path = "../compare/ours/lists.rs"]
mod lists;
mod programs;

use std::env;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use kanren_core::prelude::*;

/// An order in which the default search takes more steps counts as not ending.
const MOST_STEPS: u64 = 20_000_000;
/// A query is run again until it has had this long.
const TIME: Duration = Duration::from_millis(100);

static IS_ONCE: LazyLock<bool> = LazyLock::new(|| env::args().any(|argument| argument == "--once"));

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !env::args().any(|argument| argument == "--bench") {
        return;
    }
    small();
    let sections: [(&str, fn()); 3] = [("einstein", einstein), ("joins", joins), ("scale", scale)];
    sections.into_iter().filter(|(name, _)| is_wanted(name)).for_each(|(_, section)| section());
}

fn is_wanted(name: &str) -> bool {
    let filters: Vec<String> = env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    filters.is_empty() || filters.iter().any(|filter| filter == name)
}

#[inline(never)]
fn timed_run(query: &Query<Answer>, answers: usize) -> Duration {
    let start: Instant = Instant::now();
    assert_eq!(query.to_vec().expect("the query ends").len(), answers);
    start.elapsed()
}

/// The least time of several runs, in microseconds.
fn time(query: &Query<Answer>, answers: usize) -> f64 {
    let (start, mut best): (Instant, Duration) = (Instant::now(), timed_run(query, answers));
    while !*IS_ONCE && start.elapsed() < TIME {
        best = best.min(timed_run(query, answers));
    }
    best.as_secs_f64() * 1e6
}

/// As [`time`], in any order and after a first run, which prepares the relations and builds the indexes.
fn time_any_order(query: &Query<Answer>, answers: usize) -> f64 {
    let query: Query<Answer> = query.clone().any_order();
    query.to_vec().expect("the query ends");
    time(&query, answers)
}

/// The time of the default search in the best of `orders`, if one ends.
fn time_best_order(orders: &[Query<Answer>], answers: usize) -> Option<f64> {
    let ends_within = |steps: u64| {
        let ends = |query: &&Query<Answer>| (*query).clone().max_steps(steps).max_memory(200 << 20).to_vec().is_ok();
        orders.iter().filter(ends).map(|query| time(query, answers)).min_by(f64::total_cmp)
    };
    [MOST_STEPS / 400, MOST_STEPS / 20, MOST_STEPS].into_iter().find_map(ends_within)
}

fn summarise(what: &str, mut ratios: Vec<f64>) {
    ratios.sort_by(f64::total_cmp);
    if let (Some(least), Some(median), Some(most)) = (ratios.first(), ratios.get(ratios.len() / 2), ratios.last()) {
        println!("\n{} {what}: least {least:.2}x, median {median:.2}x, most {most:.2}x\n", ratios.len());
    }
}

fn small() {
    let (db, mut ratios): (Db, Vec<f64>) = (programs::db(), Vec::new());
    let both = programs::written::programs().into_iter().zip(programs::reversed::programs());
    let both: Vec<_> = both.filter(|((name, ..), _)| is_wanted("programs") || is_wanted(name)).collect();
    if both.is_empty() {
        return;
    }
    println!("| Program | Best hand order | Any order, written | Any order, reversed | Worse of these |");
    println!("|---|--:|--:|--:|--:|");
    for ((name, answers, written), (_, _, reversed)) in both {
        let orders: [Query<Answer>; 2] = [written.with_db(&db), reversed.with_db(&db)];
        let best: Option<f64> = time_best_order(&orders, answers);
        let [written, reversed]: [f64; 2] = orders.map(|query| time_any_order(&query, answers));
        let ratio: Option<f64> = best.map(|best| written.max(reversed) / best);
        ratios.extend(ratio);
        let best: String = best.map_or("ends in neither".to_owned(), |best| format!("{best:.1} µs"));
        let ratio: String = ratio.map(|ratio| format!("{ratio:.2}x")).unwrap_or_default();
        println!("| {name} | {best} | {written:.1} µs | {reversed:.1} µs | {ratio} |");
    }
    summarise("programs against their best hand order", ratios);
}

defne! {
    fn righto(x, y, l) {
        (_, _, [x, y, ..]),
        (_, _, [_, ..rest]) => righto(x, y, rest),
    }

    fn nexto(x, y, l) {
        (_, _, _) => righto(x, y, l),
        (_, _, _) => righto(y, x, l),
    }
}

/// The goals of the standard zebra.
fn clues(hs: &Term) -> [Goal; 17] {
    let has = |house: Term| membero(house, hs.clone());
    let next = |one: Term, other: Term| nexto(one, other, hs.clone());
    [
        all!(hs == [[_, _, _, _, _], [_, _, _, _, _], [_, _, _, _, _], [_, _, _, _, _], [_, _, _, _, _]]),
        all!(hs == [_, _, [_, _, :milk, _, _], _, _]),
        all!(hs == [[:norwegian, _, _, _, _], ..]),
        has(term!([:english, :red, _, _, _])),
        has(term!([:swede, _, _, _, :dogs])),
        has(term!([:dane, _, :tea, _, _])),
        has(term!([_, :green, :coffee, _, _])),
        has(term!([_, _, _, :pallmall, :birds])),
        has(term!([_, :yellow, _, :dunhill, _])),
        has(term!([_, _, :bier, :bluemasters, _])),
        has(term!([:german, _, _, :prince, _])),
        has(term!([_, _, _, _, :fish])),
        righto(term!([_, :green, _, _, _]), term!([_, :white, _, _, _]), hs.clone()),
        next(term!([_, _, _, :blend, _]), term!([_, _, _, _, :cats])),
        next(term!([_, _, _, _, :horses]), term!([_, _, _, :dunhill, _])),
        next(term!([:norwegian, _, _, _, _]), term!([_, :blue, _, _, _])),
        next(term!([_, _, _, :blend, _]), term!([_, _, :water, _, _])),
    ]
}

fn einstein() {
    let standard: f64 = time_best_order(&[run!(|hs| lists::zebra(hs))], 1).expect("the standard order ends");
    println!("The standard order takes {standard:.1} µs.");
    let shuffled = |seed: u64| {
        let hs: Term = Term::var();
        let mut goals: [Goal; 17] = clues(&hs);
        fastrand::Rng::with_seed(seed).shuffle(&mut goals);
        let puzzle: Goal = Goal::all(goals);
        time_any_order(
            &run!(|q| {
                q == hs;
                rust!(puzzle)
            }),
            1,
        ) / standard
    };
    summarise("shuffles against the standard order", (0..60).map(shuffled).collect());
}

db_rel!(bought(customer, product));
db_rel!(made_by(product, maker));
db_rel!(based_in(maker, town));

fn joins() {
    const ROWS: i64 = 100_000;
    let mut db: Db = Db::default();
    db.extend((0..ROWS).map(|n| fact!(bought(n, { n * 7 % ROWS }))));
    db.extend((0..ROWS).map(|n| fact!(made_by(n, { n * 11 % ROWS }))));
    db.extend((0..ROWS).map(|n| fact!(based_in(n, { n % 100 }))));
    for (what, town, answers) in
        [("the whole join", Term::var(), ROWS), ("the join for one town", term!(7), ROWS / 100)]
    {
        let orders: [Query<Answer>; 6] = [
            run!(|c| fresh!(|p, m| {
                bought(c, p);
                made_by(p, m);
                based_in(m, town)
            })),
            run!(|c| fresh!(|p, m| {
                bought(c, p);
                based_in(m, town);
                made_by(p, m)
            })),
            run!(|c| fresh!(|p, m| {
                made_by(p, m);
                bought(c, p);
                based_in(m, town)
            })),
            run!(|c| fresh!(|p, m| {
                made_by(p, m);
                based_in(m, town);
                bought(c, p)
            })),
            run!(|c| fresh!(|p, m| {
                based_in(m, town);
                bought(c, p);
                made_by(p, m)
            })),
            run!(|c| fresh!(|p, m| {
                based_in(m, town);
                made_by(p, m);
                bought(c, p)
            })),
        ]
        .map(|query| query.with_db(&db));
        let best: f64 = time_best_order(&orders, answers as usize).expect("some order ends");
        let ratios: Vec<f64> = orders.iter().map(|query| time_any_order(query, answers as usize) / best).collect();
        summarise(&format!("orders of {what} against the best, which takes {best:.0} µs"), ratios);
    }
}

/// A steady time for each item shows linear time.
fn scale() {
    println!("| Query | Items | Any order, for each item |\n|---|--:|--:|");
    let row = |name: &str, items: usize, query: Query<Answer>| {
        println!("| {name} | {items} | {:.0} ns |", time_any_order(&query, 1) * 1e3 / items as f64);
    };
    for items in [1_000, 10_000, 100_000] {
        let list: Vec<usize> = (0..items).collect();
        row("one recursion", items, run!(|q| fresh!(|l| appendo(list, [], l))));
        row(
            "two, the reader first",
            items,
            run!(|q| fresh!(|a, b| {
                appendo(a, [], b);
                appendo(list, [], a)
            })),
        );
    }
    for items in [100, 1_000, 10_000] {
        // Each goal can be decided only after the one behind it.
        let links: Vec<Term> = (0..items).map(|_| Term::var()).chain([term!(0)]).collect();
        let chain: Goal = Goal::all(links.windows(2).map(|pair| all!(righto({ &pair[1] }, { &pair[0] }, [0, 1, 0]))));
        row("a chain of goals", items, run!(|q| rust!(chain)));
        let choices: Goal = Goal::all((0..items).map(|_| all!(membero(_, [0]))));
        row("independent goals", items, run!(|q| rust!(choices)));
    }
}
