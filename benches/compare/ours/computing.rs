//! Programs that count, compare and call Rust. Clause and goal order are part of each workload.

use kanren_core::prelude::*;
use std::hint::black_box;

defne! {
    pub fn tak(x, y, z, out) {
        (_, _, out, _) => fd!(x <= y),
        (_, _, _, _) => fresh!(|x1, y1, z1, a, b, c| {
            fd!(x > y);
            fd!(x1 == x - 1);
            tak(x1, y, z, a);
            fd!(y1 == y - 1);
            tak(y1, z, x, b);
            fd!(z1 == z - 1);
            tak(z1, x, y, c);
            tak(a, b, c, out);
        }),
    }

    pub fn fib(n, out) {
        (0, 0),
        (1, 1),
        (_, _) => fresh!(|a, b| {
            pred!(|n: i64| n > 1);
            project!(|n: i64| { fib({ n - 1 }, a); fib({ n - 2 }, b) });
            project!(|a: i64, b: i64| out == { a + b });
        }),
    }

    pub fn qsort(l, out, tail) {
        ([], tail, _),
        ([x, ..rest], _, _) => fresh!(|low, high, sorted| {
            partition(rest, x, low, high);
            qsort(high, sorted, tail);
            qsort(low, out, [x, ..sorted]);
        }),
    }
    fn partition(l, pivot, low, high) {
        ([], _, [], []),
        ([x, ..rest], _, _, _) => fresh!(|more| conda!(
            { fd!(x <= pivot); low == [x, ..more]; partition(rest, pivot, more, high) },
            { high == [x, ..more]; partition(rest, pivot, low, more) },
        )),
    }

    pub fn placing(free, placed, out) {
        ([], _, placed),
        (_, _, _) => fresh!(|q, rest| { pick(q, free, rest); safe(q, 1, placed); placing(rest, [q, ..placed], out) }),
    }
    fn pick(x, l, rest) {
        (_, [x, ..rest], _),
        (_, [a, ..d], [a, ..r]) => pick(x, d, r),
    }
    fn safe(q, distance, placed) {
        (_, _, []),
        (_, _, [other, ..rest]) => {
            pred!(|q: i64, other: i64, distance: i64| (q - other).abs() != distance);
            project!(|distance: i64| safe(q, { distance + 1 }, rest));
        },
    }

    pub fn sieve(l, primes) {
        ([], []),
        ([p, ..rest], [p, ..more]) => fresh!(|kept| { strike(p, rest, kept); sieve(kept, more) }),
    }
    fn strike(p, l, kept) {
        (_, [], []),
        (_, [x, ..rest], _) => conda!(
            { pred!(|x: i64, p: i64| x % p == 0); strike(p, rest, kept) },
            fresh!(|more| { kept == [x, ..more]; strike(p, rest, more) }),
        ),
    }

    fn lookup(key, pairs, value) {
        (_, [(key, value), ..], _),
        (_, [(other, _), ..rest], _) => { other != key; lookup(key, rest, value) },
    }
    pub fn lookups(keys, pairs) {
        ([], _),
        ([key, ..rest], _) => { lookup(key, pairs, _); lookups(rest, pairs) },
    }

    fn mem(x, l) {
        (_, [x, ..]),
        (_, [_, ..rest]) => mem(x, rest),
    }
    pub fn unique(l, seen, out) {
        ([], _, seen),
        ([x, ..rest], _, _) => conde!(
            { mem(x, seen); unique(rest, seen, out) },
            { not!(mem(x, seen)); unique(rest, [x, ..seen], out) },
        ),
    }

    fn permute(l, out) {
        ([], []),
        (_, [x, ..more]) => fresh!(|rest| { pick(x, l, rest); permute(rest, more) }),
    }
    fn ascending(l) {
        ([_]),
        ([a, b, ..rest]) => { fd!(a <= b); ascending([b, ..rest]) },
    }
    pub fn slow_sort(l, out) {
        (_, _) => { permute(l, out); ascending(out) },
    }

    pub fn loop_inline(n, end) {
        (0, 0),
        (_, _) => { pred!(|n: i64| n > 0); project!(|n: i64| loop_inline({ n - 1 }, end)) },
    }
    #[pure]
    pub fn loop_pure(n, end) {
        (0, 0),
        (_, _) => { pred!(|n: i64| black_box(n) > 0); project!(|n: i64| loop_pure({ black_box(n) - 1 }, end)) },
    }
    pub fn loop_effects(n, end) {
        (0, 0),
        (_, _) => { pred!(|n: i64| black_box(n) > 0); project!(|n: i64| loop_effects({ black_box(n) - 1 }, end)) },
    }
}
