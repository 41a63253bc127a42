//! What `why_not` costs: `cargo bench -p kanren-benches --bench questions`.
//!
//! Every timed run checks its suspects. A steady or rising rate of items a second shows linear time.

use divan::Bencher;
use kanren_core::Explanation;
use kanren_core::prelude::*;

fn main() {
    divan::main();
}

db_rel!(edge(from, to));

defne! {
    fn righto(x, y, l) {
        (_, _, [x, y, ..]),
        (_, _, [_, ..rest]) => righto(x, y, rest),
    }
}

defrel! {
    fn nexto(x, y, l) { conde!(righto(x, y, l), righto(y, x, l)) }

    /// Einstein's puzzle, with the milk in the wrong house. A house is (owner, colour, drink, smoke, pet).
    fn spoiledo(street) {
        street == [(:norwegian, _, _, _, _), _, _, _, _];
        membero((:brit, :red, _, _, _), street);
        membero((:swede, _, _, _, :dogs), street);
        membero((:dane, _, :tea, _, _), street);
        righto((_, :green, _, _, _), (_, :white, _, _, _), street);
        membero((_, :green, :coffee, _, _), street);
        membero((_, _, _, :pallmall, :birds), street);
        membero((_, :yellow, _, :dunhill, _), street);
        street == [_, _, _, (_, _, :milk, _, _), _];
        nexto((_, _, _, :blend, _), (_, _, _, _, :cats), street);
        nexto((_, _, _, _, :horses), (_, _, _, :dunhill, _), street);
        membero((_, _, :beer, :bluemaster, _), street);
        membero((:german, _, _, :prince, _), street);
        nexto((:norwegian, _, _, _, _), (_, :blue, _, _, _), street);
        nexto((_, _, _, :blend, _), (_, _, :water, _, _), street);
    }
}

fn assert_suspects(explanation: &Explanation, text: &str) {
    assert!(explanation.suspects().iter().any(|suspect| suspect.source().contains(text)), "{explanation}");
}

#[divan::bench(sample_count = 5)]
fn einstein() {
    let query: Query = run!(|q| fresh!(|street| { spoiledo(street); membero((q, _, _, _, :fish), street) }));
    assert_suspects(&query.why_not(term!(:german)), ":milk");
}

#[divan::bench(args = [1_000, 10_000, 100_000], sample_count = 3)]
fn conjunction(bencher: Bencher, len: i64) {
    let avoid = move |x: Term| Goal::all((0..len).map(|i| all!(x != i)));
    let query: Query = run!(|q| avoid(q));
    bencher.counter(len as u64).bench_local(|| assert_suspects(&query.why_not(len - 1), "x != i"));
}

fn misspelt(len: i64) -> Query {
    let mut db: Db = (0..len).map(|at| fact!(edge(at, { at + 1 }))).collect();
    db.extend([fact!(edge(:start, :middle)), fact!(edge(:midlle, :end))]);
    run!(|q| fresh!(|stop| { edge(:start, stop); edge(stop, q) })).with_db(&db).show_data()
}

#[divan::bench(args = [10_000, 100_000, 500_000], sample_count = 3)]
fn facts(bencher: Bencher, len: i64) {
    let query: Query = misspelt(len);
    bencher.counter(len as u64).bench_local(|| assert_suspects(&query.why_not(term!(:end)), ":midlle"));
}
