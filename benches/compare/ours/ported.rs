//! The programs of `ported.pl`, clause for clause. The engine is not tuned to them, so they show what a port can expect.

use kanren_core::prelude::*;

use Expr::{Add, Ap, Fst, Lam, Lg, Mul, Num, Pair, Plus, Quo, Ref, Sub};
use Other::{Drop, Fun, Leaf, Node, Prod, Stack};

#[derive(Logic)]
enum Expr {
    Num(Term),
    Ref(Term),
    Lam(Term, Term),
    Ap(Term, Term),
    Plus(Term, Term),
    Pair(Term, Term),
    Fst(Term),
    Add(Term, Term),
    Sub(Term, Term),
    Mul(Term, Term),
    Quo(Term, Term),
    Lg(Term),
}

#[derive(Logic)]
enum Other {
    Fun(Term, Term),
    Prod(Term, Term),
    Leaf(Term),
    Node(Term, Term),
    Stack(Term, Term),
    Drop(Term),
}

pub fn query(name: &str) -> Option<Query<Answer>> {
    Some(match name {
        "sat" => run!(|q| fresh!(|clauses| {
            cnf(80, 5, clauses);
            dpll(clauses, q)
        })),
        "knights" => run!(|q| fresh!(|x, y| {
            mem(x, [1, 2, 3, 4]);
            mem(y, [1, 2, 3]);
            tour(11, x, y, [(x, y)], q)
        })),
        "infer" => run!(|q| fresh!(|program| { prog(8, program); ty([(0, :int)], program, q) })),
        "turing" => run!(|q| beavers(30, 0, q)),
        "huffman" => run!(|q| huffman(q)),
        "blocks" => run!(|q| { q == [_, _, _, _, _]; plan([[:c, :a], [:b, :d], [:e]], [:a, :b, :c, :d], q) }),
        "life" => run!(|q| fresh!(|side, grid| {
            range(1, 16, side);
            board(side, side, grid);
            life(20, grid, q)
        })),
        "parser" => run!(|q| fresh!(|tokens, tree| {
            text(8, tokens, []);
            expr(tree, tokens, []);
            value(tree, q)
        })),
        "subset" => run!(|q| subset_sum([31, 7, 59, 23, 41, 11, 67, 19, 53, 29, 13, 61, 37, 17, 43, 47], 300, q)),
        "lcs" => run!(|q| fresh!(|places, a, b, zeros, last| {
            range(1, 100, places);
            word(places, 3, a);
            word(places, 5, b);
            dead(places, zeros);
            lcs(a, b, zeros, last);
            app(_, [q], last);
        })),
        "deriv" => run!(|q| fresh!(|second, third, fourth| {
            d(Quo(Mul(Add(:x, 1), Lg(:x)), Sub(Mul(:x, :x), 2)), q);
            d(q, second);
            d(second, third);
            d(third, fourth);
            d(fourth, _);
        })),
        _ => return None,
    })
}

defne! {
    fn mem(x, l) { (_, [x, ..]), (_, [_, ..rest]) => mem(x, rest) }
    fn app(a, b, ab) { ([], _, b), ([x, ..rest], _, [x, ..more]) => app(rest, b, more) }
    fn sel(x, l, out) { (_, [x, ..out], _), (_, [y, ..rest], [y, ..more]) => sel(x, rest, more) }
    fn len(l, so_far, n) {
        ([], n, _),
        ([_, ..rest], _, _) => fresh!(|next| { fd!(next == so_far + 1); len(rest, next, n) }),
    }
}
defnu! {
    fn range(low, high, l) {
        (_, _, []) if fd!(low > high),
        (_, _, [low, ..rest]) => fresh!(|next| { fd!(next == low + 1); range(next, high, rest) }),
    }
}

// sat
defnu! {
    fn cnf(n, seed, clauses) {
        (0, _, []),
        (_, _, [[a, b, c], ..rest]) => fresh!(|s1, s2, s3, m| {
            lit(seed, s1, a);
            lit(s1, s2, b);
            lit(s2, s3, c);
            fd!(m == n - 1);
            cnf(m, s3, rest);
        }),
    }
    fn dpll(clauses, model) {
        ([], []),
        (_, [l, ..rest]) if mem([l], clauses) => fresh!(|left| { assign(clauses, l, left); dpll(left, rest) }),
        ([[l, ..c], ..cs], [k, ..rest]) => fresh!(|left| {
            conde!(k == l, fd!(k == 0 - l));
            assign([[l, ..c], ..cs], k, left);
            dpll(left, rest);
        }),
    }
    fn assign(clauses, l, left) {
        ([], _, []),
        ([c, ..cs], _, _) if mem(l, c) => assign(cs, l, left),
        ([c, ..cs], _, [[k, ..ks], ..more]) => fresh!(|n| { fd!(n == 0 - l); del(c, n, [k, ..ks]); assign(cs, l, more) }),
    }
    fn del(l, y, out) {
        ([], _, []),
        ([x, ..rest], _, _) if fd!(x == y) => del(rest, y, out),
        ([x, ..rest], _, [x, ..more]) => del(rest, y, more),
    }
}
defrel! {
    fn lit(seed, next, l) {
        fresh!(|v| {
            fd!(next == (seed * 75 + 74) % 65537);
            fd!(v == next % 20 + 1);
            condu!({ fd!(next / 32 % 2 == 0); l == v }, fd!(l == 0 - v));
        })
    }
}

// knights
defne! {
    fn jump(dx, dy) { (1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2) }
    fn tour(n, x, y, seen, route) {
        (0, _, _, route, _),
        (_, _, _, _, _) => fresh!(|dx, dy, u, v, m| {
            fd!(n > 0);
            jump(dx, dy);
            fd!(u == x + dx);
            fd!(u >= 1);
            fd!(u <= 4);
            fd!(v == y + dy);
            fd!(v >= 1);
            fd!(v <= 3);
            not!(mem((u, v), seen));
            fd!(m == n - 1);
            tour(m, u, v, [(u, v), ..seen], route);
        }),
    }
}

// infer
defnu! {
    fn look(x, env, out) {
        (_, [(y, t), ..], _) if fd!(x == y) => out == t,
        (_, [_, ..rest], _) => look(x, rest, out),
    }
    fn prog(n, program) {
        (0, Plus(Ref(0), Num(1))),
        (_, Ap(Lam(n, Fst(Pair(Ap(Ref(n), p), p))), Lam(99, Plus(Ref(99), Ref(0))))) =>
            fresh!(|m| { fd!(m == n - 1); prog(m, p) }),
    }
}
defne! {
    fn ty(env, e, out) {
        (_, Num(_), :int),
        (_, Ref(x), _) => look(x, env, out),
        (_, Lam(x, body), Fun(s, t)) => ty([(x, s), ..env], body, t),
        (_, Ap(f, a), _) => fresh!(|s| { ty(env, f, Fun(s, out)); ty(env, a, s) }),
        (_, Plus(a, b), :int) => { ty(env, a, :int); ty(env, b, :int) },
        (_, Pair(a, b), Prod(s, t)) => { ty(env, a, s); ty(env, b, t) },
        (_, Fst(a), _) => ty(env, a, Prod(out, _)),
    }
}

// turing
defne! {
    fn rule(state, read, write, side, next) {
        (:a, 0, 1, :right, :b), (:a, 1, 1, :left, :b),
        (:b, 0, 1, :left, :a), (:b, 1, 0, :left, :c),
        (:c, 0, 1, :right, :halt), (:c, 1, 1, :left, :d),
        (:d, 0, 1, :right, :d), (:d, 1, 0, :right, :a),
    }
    fn shift(side, left, written, right, new_left, cell, new_right) {
        (:left, [], _, _, [], 0, [written, ..right]),
        (:left, [cell, ..new_left], _, _, _, _, [written, ..right]),
        (:right, _, _, [], [written, ..left], 0, []),
        (:right, _, _, [cell, ..new_right], [written, ..left], _, _),
    }
}
defnu! {
    fn turing(state, left, cell, right, steps, total) {
        (:halt, _, _, _, total, _),
        (_, _, _, _, _, _) => fresh!(|written, side, next, l, c, r, more| {
            rule(state, cell, written, side, next);
            shift(side, left, written, right, l, c, r);
            fd!(more == steps + 1);
            turing(next, l, c, r, more, total);
        }),
    }
    fn beavers(n, steps, total) {
        (0, total, _),
        (_, _, _) => fresh!(|more, m| { turing(:a, [], 0, [], steps, more); fd!(m == n - 1); beavers(m, more, total) }),
    }
}

// huffman
defnu! {
    fn ins(trees, w, x, out) {
        ([(v, u), ..rest], _, _, [(v, u), ..more]) if fd!(v < w) => ins(rest, w, x, more),
        (_, _, _, [(w, x), ..trees]),
    }
    fn huff(trees, tree) {
        ([(_, tree)], _),
        ([(v, a), (w, b), ..rest], _) => fresh!(|s, fewer| {
            fd!(s == v + w);
            ins(rest, s, Node(a, b), fewer);
            huff(fewer, tree);
        }),
    }
}
defne! {
    fn leaves(items, trees) {
        ([], []),
        ([x, ..xs], _) => fresh!(|w, rest| { fd!(w == x * x * 37 % 101 + 1); leaves(xs, rest); ins(rest, w, Leaf(x), trees) }),
    }
    fn path(tree, x, bits, rest) {
        (Leaf(x), _, rest, _),
        (Node(a, _), _, [0, ..more], _) => path(a, x, more, rest),
        (Node(_, b), _, [1, ..more], _) => path(b, x, more, rest),
    }
    fn coded(items, tree, bits) {
        ([], _, []),
        ([x, ..xs], _, _) => fresh!(|rest| { onceo!(path(tree, x, bits, rest)); coded(xs, tree, rest) }),
    }
    fn decoded(bits, tree, items) {
        ([], _, []),
        ([b, ..bs], _, [x, ..xs]) => fresh!(|rest| { path(tree, x, [b, ..bs], rest); decoded(rest, tree, xs) }),
    }
    fn huffman(n) {
        (_) => fresh!(|items, trees, tree, bits| {
            range(1, 100, items);
            leaves(items, trees);
            huff(trees, tree);
            coded(items, tree, bits);
            decoded(bits, tree, items);
            len(bits, 0, n);
        }),
    }
}

// blocks
defne! {
    fn act(piles, after, action) {
        (_, [[b, ..to], from, ..rest], Stack(b, c)) =>
            fresh!(|others| { sel([b, ..from], piles, others); sel(to, others, rest); to == [c, ..] }),
        (_, [[b], [c, ..under], ..rest], Drop(b)) => sel([b, c, ..under], piles, rest),
    }
    fn plan(piles, goal, actions) {
        (_, _, []) => mem(goal, piles),
        (_, _, [action, ..rest]) => fresh!(|after| { act(piles, after, action); plan(after, goal, rest) }),
    }
}

// life
defnu! {
    fn life(n, grid, out) {
        (0, out, _),
        (_, [top, ..rest], _) => fresh!(|edge, padded, next, m| {
            dead(top, edge);
            app(rest, [edge], padded);
            rows(edge, top, padded, next);
            fd!(m == n - 1);
            life(m, next, out);
        }),
    }
    fn cells(above, here, below, left, out) {
        ([a], [b], [c], _, [x]) => fresh!(|n| { fd!(n == left + a + c); fate(b, n, x) }),
        ([a, d, ..ups], [b, e, ..mids], [c, f, ..lows], _, [x, ..xs]) => fresh!(|n, m| {
            fd!(n == left + a + c + d + e + f);
            fate(b, n, x);
            fd!(m == a + b + c);
            cells([d, ..ups], [e, ..mids], [f, ..lows], m, xs);
        }),
    }
    fn fate(cell, neighbours, out) { (_, 3, _) => out == 1, (1, 2, _) => out == 1, (_, _, 0) }
}
defne! {
    fn dead(like, zeros) { ([], []), ([_, ..rest], [0, ..more]) => dead(rest, more) }
    fn rows(above, here, grid, out) {
        (_, _, [], []),
        (_, _, [below, ..rest], [r, ..more]) => { cells(above, here, below, 0, r); rows(here, below, rest, more) },
    }
    fn board(ys, xs, grid) {
        ([], _, []),
        ([y, ..rest], _, [r, ..more]) => { line(xs, y, r); board(rest, xs, more) },
    }
    fn line(xs, y, out) {
        ([], _, []),
        ([x, ..rest], _, [c, ..more]) => { fd!(c == (x * x * 7 + y * y * y * 3 + x * y) % 11 % 2); line(rest, y, more) },
    }
}

// parser
defne! {
    fn expr(tree, tokens, rest) {
        (_, _, _) => fresh!(|first, more| { term(first, tokens, more); sums(first, tree, more, rest) }),
    }
    fn sums(left, tree, tokens, rest) {
        (_, _, [:plus, ..after], _) =>
            fresh!(|right, more| { term(right, after, more); sums(Add(left, right), tree, more, rest) }),
        (tree, _, rest, _),
    }
    fn term(tree, tokens, rest) {
        (_, _, _) => fresh!(|first, more| { factor(first, tokens, more); prods(first, tree, more, rest) }),
    }
    fn prods(left, tree, tokens, rest) {
        (_, _, [:times, ..after], _) =>
            fresh!(|right, more| { factor(right, after, more); prods(Mul(left, right), tree, more, rest) }),
        (tree, _, rest, _),
    }
    fn factor(tree, tokens, rest) {
        (Num(n), [Num(n), ..rest], _),
        (_, [:open, ..after], _) => expr(tree, after, [:close, ..rest]),
    }
    fn value(tree, out) {
        (Num(out), _),
        (Add(a, b), _) => fresh!(|x, y| { value(a, x); value(b, y); fd!(out == (x + y) % 9973) }),
        (Mul(a, b), _) => fresh!(|x, y| { value(a, x); value(b, y); fd!(out == x * y % 9973) }),
    }
}
defnu! {
    fn text(n, tokens, rest) {
        (0, [Num(7), ..rest], _),
        (_, [:open, ..left], _) => fresh!(|m, right| {
            fd!(m == n - 1);
            text(m, left, [:plus, ..right]);
            text(m, right, [:close, :times, Num(n), ..rest]);
        }),
    }
}

// subset and lcs
defne! {
    fn subset_sum(items, n, chosen) {
        (_, 0, []),
        ([x, ..xs], _, [x, ..more]) => fresh!(|m| { fd!(x <= n); fd!(m == n - x); subset_sum(xs, m, more) }),
        ([_, ..xs], _, _) => { fd!(n > 0); subset_sum(xs, n, chosen) },
    }
    fn lcs(xs, ys, above, last) {
        ([], _, last, _),
        ([x, ..rest], _, _, _) => fresh!(|here| { row(ys, x, above, 0, 0, here); lcs(rest, ys, here, last) }),
    }
    fn row(ys, x, above, diagonal, left, here) {
        ([], _, [], _, _, []),
        ([y, ..rest], _, [u, ..us], _, _, [v, ..vs]) => {
            condu!({ fd!(x == y); fd!(v == diagonal + 1) }, fd!(v == max(u, left)));
            row(rest, x, us, u, v, vs);
        },
    }
    fn word(places, k, letters) {
        ([], _, []),
        ([x, ..xs], _, [c, ..cs]) => { fd!(c == x * x * k % 13 % 4); word(xs, k, cs) },
    }
}

// deriv
defnu! {
    fn d(e, out) {
        (Add(u, v), Add(du, dv)) => { d(u, du); d(v, dv) },
        (Sub(u, v), Sub(du, dv)) => { d(u, du); d(v, dv) },
        (Mul(u, v), Add(Mul(du, v), Mul(u, dv))) => { d(u, du); d(v, dv) },
        (Quo(u, v), Quo(Sub(Mul(du, v), Mul(u, dv)), Mul(v, v))) => { d(u, du); d(v, dv) },
        (Lg(u), Quo(du, u)) => d(u, du),
        (:x, 1),
        (_, 0),
    }
}
