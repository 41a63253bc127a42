//! What single features cost: `cargo bench -p kanren-benches --bench costs [-- FILTER]`.
//!
//! Every timed run checks its answer. Where a benchmark has several sizes, a steady rate of items
//! a second shows linear time, and `max alloc` is the most memory that one run held.

#[path = "compare/ours/graph.rs"]
mod graph;
mod growth;

use divan::{AllocProfiler, Bencher, black_box};
use kanren_core::prelude::*;

#[global_allocator]
static ALLOCATOR: AllocProfiler = AllocProfiler::system();

fn main() {
    divan::main();
}

fn upto(len: usize) -> Vec<i64> {
    (1..).take(len).collect()
}

/// Times `run`, which does `items` pieces of work and must give the one answer `expected`.
fn expect<T: PartialEq + Sync>(
    bencher: Bencher,
    items: usize,
    expected: T,
    run: impl Fn() -> Result<Vec<T>, kanren_core::Error>,
) {
    let expected = [expected];
    bencher.counter(items).bench_local(|| assert!(run().unwrap() == expected, "wrong answers"));
}

#[divan::bench_group(max_time = 1)]
mod embedding {
    use super::*;

    #[derive(Logic, Clone, PartialEq)]
    struct Point {
        x: i64,
        y: i64,
    }

    #[derive(Logic)]
    enum Move {
        Left(i64),
        Right(i64),
        Stay,
    }

    defne! {
        fn last_move(moves, at, end) {
            ([], end, _),
            ([Move::Left(to), ..rest], _, _) => last_move(rest, to, end),
            ([Move::Right(to), ..rest], _, _) => last_move(rest, to, end),
            ([Move::Stay, ..rest], _, _) => last_move(rest, at, end),
        }

        fn last_tagged(moves, at, end) {
            ([], end, _),
            ([[:left, to], ..rest], _, _) => last_tagged(rest, to, end),
            ([[:right, to], ..rest], _, _) => last_tagged(rest, to, end),
            ([[:stay], ..rest], _, _) => last_tagged(rest, at, end),
        }
    }

    fn points(len: usize) -> Vec<Point> {
        upto(len).into_iter().map(|x| Point { x, y: -x }).collect()
    }

    /// From `run!` to a typed answer.
    #[divan::bench]
    fn trivial_query() {
        let n = black_box(7_i64);
        assert_eq!(run!(|q: i64| q == n).first().unwrap(), Some(7));
    }

    #[divan::bench(args = [1_000, 100_000])]
    fn convert_in(bencher: Bencher, len: usize) {
        let points = points(len);
        expect(bencher, len, -1, || run!(|y: i64| points == [Point { y, .. }, ..]).to_vec());
    }

    #[divan::bench(args = [1_000, 100_000])]
    fn convert_out(bencher: Bencher, len: usize) {
        let points = points(len);
        let query = run!(|q: Vec<Point>| q == points);
        expect(bencher, len, points, || query.to_vec());
    }

    #[divan::bench]
    fn match_derived_enum(bencher: Bencher) {
        let moves: Vec<_> = (1..=1000).flat_map(|i| [Move::Left(-i), Move::Right(i), Move::Stay]).collect();
        let query = run!(|end: i64| last_move(moves, 0, end));
        expect(bencher, moves.len(), 1000, || query.to_vec());
    }

    #[divan::bench]
    fn match_tagged_list(bencher: Bencher) {
        let moves: Vec<_> =
            (1..=1000_i64).flat_map(|i| [term!([:left, { -i }]), term!([:right, i]), term!([:stay])]).collect();
        let query = run!(|end: i64| last_tagged(moves, 0, end));
        expect(bencher, moves.len(), 1000, || query.to_vec());
    }
}

#[divan::bench_group(max_time = 1)]
mod lists {
    use super::*;

    defne! {
        /// Holds a frame for each element, since the recursive call is not last.
        fn copy_after(list, copy) {
            ([], []),
            ([x, ..rest], _) => fresh!(|tail| { copy_after(rest, tail); copy == [x, ..tail] }),
        }

        fn as_long(list, other) {
            ([], []),
            ([_, ..xs], [_, ..ys]) => as_long(xs, ys),
        }

        fn equal_one_by_one(list, other) {
            ([], []),
            ([x, ..xs], [x, ..ys]) => equal_one_by_one(xs, ys),
        }
    }

    fn plain_append(front: Term, back: Term, out: Term) -> Goal {
        conde!(
            {
                front == [];
                back == out
            },
            fresh!(|x, rest, tail| {
                front == [x, ..rest];
                out == [x, ..tail];
                plain_append(rest, back, tail)
            }),
        )
    }

    #[divan::bench(args = [100_000, 1_000_000])]
    fn append(bencher: Bencher, len: usize) {
        let query = run!(|q: Vec<i64>| appendo({ upto(len - 1) }, [len], q));
        expect(bencher, len, upto(len), || query.to_vec());
    }

    #[divan::bench(args = [100_000])]
    fn append_as_plain_function(bencher: Bencher, len: usize) {
        let query = run!(|q: Vec<i64>| plain_append({ upto(len - 1) }, [len], q));
        expect(bencher, len, upto(len), || query.to_vec());
    }

    #[divan::bench(args = [100_000, 1_000_000])]
    fn deep_recursion(bencher: Bencher, len: usize) {
        let query = run!(|q: Vec<i64>| copy_after({ upto(len) }, q));
        expect(bencher, len, upto(len), || query.to_vec());
    }

    /// An item is a pair of variables.
    #[divan::bench(args = [250, 500, 1_000])]
    fn distinct_then_bound(bencher: Bencher, len: usize) {
        let values = upto(len);
        let query = run!(|q: Vec<i64>| {
            as_long(values, q);
            distincto(q);
            equal_one_by_one(values, q)
        });
        expect(bencher, len * (len - 1) / 2, values, || query.to_vec());
    }
}

/// The same loop, with `fd!` or with `==` as its step.
#[divan::bench_group(max_time = 1)]
mod arithmetic {
    use super::*;

    const STEPS: usize = 10_000;

    defne! {
        fn count(list, so_far, end) {
            ([], end, _),
            ([_, ..rest], _, _) => fresh!(|next| { fd!(next == so_far + 1); count(rest, next, end) }),
        }

        fn last(list, so_far, end) {
            ([], end, _),
            ([x, ..rest], _, _) => fresh!(|next| { next == x; last(rest, next, end) }),
        }
    }

    #[divan::bench]
    fn addition(bencher: Bencher) {
        let query = run!(|end: usize| count({ upto(STEPS) }, 0, end));
        expect(bencher, STEPS, STEPS, || query.to_vec());
    }

    #[divan::bench]
    fn unification(bencher: Bencher) {
        let query = run!(|end: usize| last({ upto(STEPS) }, 0, end));
        expect(bencher, STEPS, STEPS, || query.to_vec());
    }
}

/// `mapo` against its recursion written out, and clauses that commit against those that do not.
#[divan::bench_group(max_time = 1)]
mod relations {
    use super::*;

    const LEN: usize = 100_000;

    defne! {
        fn succo(n, next) { (_, _) => fd!(next == n + 1) }

        fn each_succo(xs, ys) {
            ([], []),
            ([x, ..more_xs], [y, ..more_ys]) => { succo(x, y); each_succo(more_xs, more_ys) },
        }

        fn each_plus(n, xs, ys) {
            (_, [], []),
            (_, [x, ..more_xs], [y, ..more_ys]) => { fd!(y == x + n); each_plus(n, more_xs, more_ys) },
        }

        fn greatest(list, so_far, end) {
            ([], _, _) => end == so_far,
            ([x, ..rest], _, _) if fd!(x > so_far) => greatest(rest, x, end),
            ([x, ..rest], _, _) if fd!(x <= so_far) => greatest(rest, so_far, end),
        }
    }

    defna! {
        fn greatest_committed(list, so_far, end) {
            ([], _, _) => end == so_far,
            ([x, ..rest], _, _) if fd!(x > so_far) => greatest_committed(rest, x, end),
            ([_, ..rest], _, _) => greatest_committed(rest, so_far, end),
        }
    }

    #[divan::bench(args = ["relation", "relation written out", "closure", "closure with Rust code", "closure written out"])]
    fn map(bencher: Bencher, way: &str) {
        let xs: Vec<i64> = (0..).take(LEN).collect();
        let query = match way {
            "relation" => run!(|ys: Vec<i64>| mapo(succo, xs, ys)),
            "relation written out" => run!(|ys: Vec<i64>| each_succo(xs, ys)),
            "closure" => run!(|ys: Vec<i64>| fresh!(|n| {
                n == 1;
                mapo(|x, y| fd!(y == x + n), xs, ys)
            })),
            "closure with Rust code" => run!(|ys: Vec<i64>| mapo(|x, y| project!(|x: i64| y == { x + 1 }), xs, ys)),
            _ => run!(|ys: Vec<i64>| each_plus(1, xs, ys)),
        };
        expect(bencher, LEN, upto(LEN), || query.to_vec());
    }

    #[divan::bench(args = ["defna", "defne"])]
    fn clauses(bencher: Bencher, way: &str) {
        let list: Vec<i64> = [upto(LEN / 2), upto(LEN / 2)].concat();
        let query = match way {
            "defna" => run!(|end: usize| greatest_committed(list, 0, end)),
            _ => run!(|end: usize| greatest(list, 0, end)),
        };
        expect(bencher, LEN, LEN / 2, || query.to_vec());
    }
}

#[divan::bench_group(max_time = 2)]
mod facts {
    use super::*;
    use crate::graph::{self, edge, reach};

    /// Edges that join `nodes` nodes in rings of `ring`, with the first column indexed.
    fn rings(nodes: i64, ring: i64) -> Db {
        let db = graph::load((0..nodes).map(|i| (i, i - i % ring + (i + 1) % ring)));
        assert_eq!(run!(|q: i64| edge(0, q)).with_db(&db).to_vec().unwrap(), [1]);
        db
    }

    /// With 10^6 facts, `max alloc` in MB is the peak in bytes a fact.
    #[divan::bench(args = [100_000, 1_000_000])]
    fn load_and_index(bencher: Bencher, len: usize) {
        bencher.counter(len).bench(|| assert_eq!(rings(len as i64, 10).len(), len));
    }

    /// One query for each lookup. The keys jump about, so that the processor's cache does not flatter the index.
    #[divan::bench(args = [10_000, 1_000_000])]
    fn indexed_lookup(bencher: Bencher, len: i64) {
        let db = rings(len, len);
        let mut key = 0;
        bencher.bench_local(|| {
            key = (key + 618_031) % len;
            assert_eq!(run!(|q: i64| edge(key, q)).with_db(&db).to_vec().unwrap(), [(key + 1) % len]);
        });
    }

    /// Reaches `ring` of 10^6 nodes.
    #[divan::bench(args = [100, 10_000, 1_000_000])]
    fn reach_from_one_node(bencher: Bencher, ring: usize) {
        let query = run!(|q: usize| reach(0, q)).with_db(&rings(1_000_000, ring as i64));
        bencher.counter(ring).bench_local(|| {
            let reached = query.to_vec().unwrap();
            assert_eq!((reached.len(), reached.iter().sum()), (ring, ring * (ring - 1) / 2));
        });
    }
}
