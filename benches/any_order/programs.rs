//! Small programs, each with its goals as one would write them and reversed. The goals of a conjunction stand in
//! parentheses, after its variables.

use kanren_core::prelude::*;

use Node::{Add, App, Fun, Lam, Mul, Num, Paren, S, Var};

/// Peano numbers, which end in `:z`, lambda terms, types and sums.
#[derive(Logic)]
enum Node {
    S(Term),
    Var(Term),
    Lam(Term),
    App(Term, Term),
    Fun(Term, Term),
    Num(Term),
    Add(Term, Term),
    Mul(Term, Term),
    Paren(Term),
}

db_rel!(works(person, department));
db_rel!(lives(person, city));
db_rel!(located(department, city));
db_rel!(parent(old, young));

pub fn db() -> Db {
    let mut db: Db = Db::default();
    db.extend((0..60).flat_map(|n: i64| [fact!(works(n, { n % 12 })), fact!(lives(n, { n % 20 }))]));
    db.extend((0..12).map(|n: i64| fact!(located(n, { n % 6 }))));
    db.extend((1..31).map(|n: i64| fact!(parent({ (n - 1) / 2 }, n))));
    db
}

fn unary(n: usize) -> Term {
    (0..n).fold(term!(:z), |less, _| term!(S(less)))
}

fn unaries(numbers: &[usize]) -> Term {
    Term::list(numbers.iter().copied().map(unary))
}

fn binary(n: u32) -> Vec<u32> {
    (0..=n.ilog2()).map(|bit| n >> bit & 1).collect()
}

fn chars(text: &str) -> Vec<char> {
    text.chars().collect()
}

/// A query's name, how many answers it has, and the query.
pub type Program = (&'static str, usize, Query<Answer>);

/// Makes the modules `written` and `reversed` from relations and queries.
macro_rules! both_ways {
    (
        $(fn $relation:ident $parameters:tt {$(
            $patterns:tt $(=> $(|$($v:ident),*|)? ($($a:tt)*) $(($($b:tt)*) $(($($c:tt)*) $(($($d:tt)*))?)?)?)?,
        )*})*
        ---
        $($name:ident has $count:literal $(of the first $limit:literal)?: |$($w:ident),*|
            ($($e:tt)*) $(($($f:tt)*) $(($($g:tt)*))?)?;)*
    ) => {
        both_ways!(@module written
            [$(fn $relation $parameters {$(
                $patterns $(=> fresh!(|$($($v),*)?| { $($a)*; $($($b)*; $($($c)*; $($($d)*;)?)?)? }))?,
            )*})*]
            $($name $count [$($limit,)? |$($w),*| { $($e)*; $($($f)*; $($($g)*;)?)? }])*
        );
        both_ways!(@module reversed
            [$(fn $relation $parameters {$(
                $patterns $(=> fresh!(|$($($v),*)?| { $($($($($d)*;)? $($c)*;)? $($b)*;)? $($a)* }))?,
            )*})*]
            $($name $count [$($limit,)? |$($w),*| { $($($($g)*;)? $($f)*;)? $($e)* }])*
        );
    };
    (@module $module:ident [$($relations:tt)*] $($name:ident $count:literal [$($query:tt)*])*) => {
        pub mod $module {
            use super::*;

            defne! { $($relations)* }

            pub fn programs() -> Vec<Program> {
                vec![$((stringify!($name), $count, run!($($query)*))),*]
            }
        }
    };
}

both_ways! {
    fn append(l, s, out) {
        ([], _, s),
        ([h, ..t], _, [h, ..r]) => (append(t, s, r)),
    }
    fn nrev(l, out) {
        ([], []),
        ([h, ..t], _) => |r| (nrev(t, r)) (append(r, [h], out)),
    }
    fn length(l, n) {
        ([], :z),
        ([_, ..t], S(m)) => (length(t, m)),
    }
    fn member(x, l) {
        (_, [x, ..]),
        (_, [_, ..t]) => (member(x, t)),
    }

    fn le(a, b) {
        (:z, _),
        (S(x), S(y)) => (le(x, y)),
    }
    fn gt(a, b) {
        (S(_), :z),
        (S(x), S(y)) => (gt(x, y)),
    }
    fn insert(x, l, out) {
        (_, [], [x]),
        (_, [y, ..t], [x, y, ..t]) => (le(x, y)),
        (_, [y, ..t], [y, ..r]) => (gt(x, y)) (insert(x, t, r)),
    }
    fn isort(l, out) {
        ([], []),
        ([h, ..t], _) => |s| (isort(t, s)) (insert(h, s, out)),
    }
    fn select(x, l, rest) {
        (_, [x, ..rest], _),
        (_, [h, ..t], [h, ..r]) => (select(x, t, r)),
    }
    fn perm(l, out) {
        ([], []),
        (_, [h, ..t]) => |r| (select(h, l, r)) (perm(r, t)),
    }
    fn sorted(l) {
        ([]),
        ([_]),
        ([x, y, ..t]) => (le(x, y)) (sorted([y, ..t])),
    }

    fn plus(a, b, sum) {
        (:z, _, b),
        (S(x), _, S(z)) => (plus(x, b, z)),
    }
    fn times(a, b, product) {
        (:z, _, :z),
        (S(x), _, _) => |w| (times(x, b, w)) (plus(b, w, product)),
    }
    fn safe(queens) {
        ([]),
        ([q, ..others]) => (spares(q, others, S(:z))) (safe(others)),
    }
    fn spares(q, others, d) {
        (_, [], _),
        (_, [r, ..rest], _) => |a, b| ({ a != r; b != q }) (plus(d, q, a)) (plus(d, r, b)) (spares(q, rest, S(d))),
    }

    fn full_adder(d, a, b, sum, carry) {
        (0, 0, 0, 0, 0), (1, 0, 0, 1, 0), (0, 1, 0, 1, 0), (1, 1, 0, 0, 1),
        (0, 0, 1, 1, 0), (1, 0, 1, 0, 1), (0, 1, 1, 0, 1), (1, 1, 1, 1, 1),
    }
    fn adder(d, n, m, r) {
        (0, _, [], n),
        (0, [], [_, ..], m),
        (1, _, [], _) => (adder(0, n, [1], r)),
        (1, [], [_, ..], _) => (adder(0, [1], m, r)),
        (_, [1], [1], [a, c]) => (full_adder(d, 1, 1, a, c)),
        (_, [1], _, _) => (long_adder(d, [1], m, r)),
        (_, [_, _, ..], [1], [_, _, ..]) => (adder(d, [1], n, r)),
        (_, [_, _, ..], _, _) => (long_adder(d, n, m, r)),
    }
    fn long_adder(d, n, m, r) {
        (_, [a, ..x], [b, ..y], [c, ..z]) => |e|
            ({ y == [_, ..]; z == [_, ..] }) (full_adder(d, a, b, c, e)) (adder(e, x, y, z)),
    }
    fn mul(n, m, p) {
        ([], _, []),
        ([_, ..], [], []),
        ([1], [_, ..], m),
        ([_, _, ..], [1], n),
        ([0, ..x], [_, _, ..], [0, ..z]) => ({ x == [_, ..]; z == [_, ..] }) (mul(x, m, z)),
        ([1, _, ..], [0, _, ..], _) => (mul(m, n, p)),
        ([1, ..x], [1, _, ..], _) => |q| (x == [_, ..]) (bound(q, p, n, m)) (mul(x, m, q)) (adder(0, [0, ..q], m, p)),
    }
    fn bound(q, p, n, m) {
        ([], [_, ..], _, _),
        ([_, ..x], [_, ..y], [], [_, ..z]) => (bound(x, y, z, [])),
        ([_, ..x], [_, ..y], [_, ..z], _) => (bound(x, y, z, m)),
    }

    fn nth(n, l, x) {
        (:z, [x, ..], _),
        (S(m), [_, ..t], _) => (nth(m, t, x)),
    }
    fn typed(env, term, ty) {
        (_, Var(n), _) => (nth(n, env, ty)),
        (_, Lam(body), Fun(a, r)) => (typed([a, ..env], body, r)),
        (_, App(f, x), _) => |a| (typed(env, f, Fun(a, ty))) (typed(env, x, a)),
    }

    fn sum(e, text, rest) {
        (_, _, _) => (product(e, text, rest)),
        (Add(a, b), _, _) => |more| (product(a, text, ['+', ..more])) (sum(b, more, rest)),
    }
    fn product(e, text, rest) {
        (_, _, _) => (factor(e, text, rest)),
        (Mul(a, b), _, _) => |more| (factor(a, text, ['*', ..more])) (product(b, more, rest)),
    }
    fn factor(e, text, rest) {
        (Num(x), [x, ..rest], _) => (digit(x)),
        (Paren(inner), ['(', ..more], _) => (sum(inner, more, [')', ..rest])),
    }
    fn digit(x) { ('1'), ('2'), ('3'), }
    fn show(e, text) {
        (Num(x), [x]) => (digit(x)),
        (Add(a, b), _) => |left, right| (show(a, left)) (show(b, right)) (append(left, ['+', ..right], text)),
    }

    fn eval(e, env, value) {
        ([:quote, value], _, _) => (absento(:closure, value)) (unshadowed(:quote, env)),
        ([:list, ..items], _, _) => (absento(:closure, items)) (unshadowed(:list, env)) (eval_each(items, env, value)),
        (_, _, _) => (symbolo(e)) (lookup(e, env, value)),
        ([f, a], _, _) => |x, body, scope, w|
            (eval(f, env, [:closure, x, body, scope])) (eval(a, env, w)) (eval(body, [(x, w), ..scope], value)),
        ([:lambda, [x], body], _, [:closure, x, body, env]) => (symbolo(x)) (unshadowed(:lambda, env)),
    }
    fn unshadowed(x, env) {
        (_, [(y, _), ..rest]) => (y != x) (unshadowed(x, rest)),
        (_, []),
    }
    fn eval_each(items, env, values) {
        ([], _, []),
        ([e, ..es], _, [v, ..vs]) => (eval(e, env, v)) (eval_each(es, env, vs)),
    }
    fn lookup(x, env, value) {
        (_, [(x, value), ..], _),
        (_, [(y, _), ..rest], _) => (y != x) (lookup(x, rest, value)),
    }

    fn ancestor(x, y) {
        (_, _) => (parent(x, y)),
        (_, _) => |z| (parent(x, z)) (ancestor(z, y)),
    }
    fn left_ancestor(x, y) {
        (_, _) => (parent(x, y)),
        (_, _) => |z| (left_ancestor(x, z)) (parent(z, y)),
    }

    fn colour(c) { (:red), (:green), (:blue), }
    fn clash(colours) {
        ((a, b, c, d)) => ({ colour(a); colour(b); colour(c); colour(d) })
            ({ a != b; a != c; a != d; b != c; b != d; c != d }),
    }
    fn up(n) { (_) => (up(S(n))), }
    fn ones(l) { ([1, ..t]) => (ones(t)), }
    fn nat(n) {
        (:z),
        (S(m)) => (nat(m)),
    }
    fn bit(b) { (0), (1), }
    fn bits(l) {
        ([]),
        ([b, ..t]) => (bit(b)) (bits(t)),
    }
    fn wander(l, out) {
        ([_, ..out], _),
        ([_, ..t], _) => (wander([0, 0, ..t], out)),
    }
    fn at_the_end(l, out) {
        ([_], [1, 0, 1]),
        ([_, ..t], _) => (at_the_end(t, out)),
    }
    fn ping(l) {
        ([]),
        ([0, ..t]) => (pong(t)),
        ([1, ..t]) => (pong(t)),
    }
    fn pong(l) { (_) => (ping(l)), }
    ---
    append has 1: |out| (append([1, 2, 3], [4, 5], out));
    split has 4: |x, y| (append(x, y, [1, 2, 3]));
    split_in_three has 21: |x, y, z, xy| (append(xy, z, [1, 2, 3, 4, 5])) (append(x, y, xy));
    reverse has 1: |out| (nrev([0, 1, 2, 3, 4, 5, 6, 7, 8, 9], out));
    reverse_backwards has 1: |l| (nrev(l, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]));
    length has 1: |n| (length([1, 2, 3, 4, 5], n));
    length_backwards has 1: |l| (length(l, { unary(5) }));
    palindrome has 1: |l| (length(l, { unary(5) })) (nrev(l, l));
    insertion_sort has 1: |out| (isort({ unaries(&[3, 7, 1, 5, 0, 6, 2, 4]) }, out));
    insertion_sort_backwards has 120: |l| (isort(l, { unaries(&[0, 1, 2, 3, 4]) }));
    permutation_sort_of_7 has 1: |l| (perm({ unaries(&[3, 1, 5, 0, 6, 2, 4]) }, l)) (sorted(l));
    permutation_sort_of_8 has 1: |l| (perm({ unaries(&[3, 7, 1, 5, 0, 6, 2, 4]) }, l)) (sorted(l));
    permutation_sort_backwards has 120: |l| (perm(l, { unaries(&[0, 1, 2, 3, 4]) })) (sorted({ unaries(&[0, 1, 2, 3, 4]) }));
    times has 1: |p| (times({ unary(6) }, { unary(7) }, p));
    divide has 1: |x| (times(x, { unary(7) }, { unary(42) }));
    factors has 8: |x, y| (y == S(_)) (times(x, y, { unary(24) }));
    square_root has 1: |x| (times(x, x, { unary(36) }));
    binary_split has 101: |x, y| (adder(0, x, y, { binary(100) }));
    binary_times has 1: |p| (mul({ binary(29) }, { binary(37) }, p));
    binary_factors has 8: |x, y| (mul(x, y, { binary(105) }));
    queens_6 has 4: |l| (perm({ unaries(&[1, 2, 3, 4, 5, 6]) }, l)) (safe(l));
    queens_8 has 92: |l| (perm({ unaries(&[1, 2, 3, 4, 5, 6, 7, 8]) }, l)) (safe(l));
    infer_s has 1: |ty| (typed([], Lam(Lam(Lam(App(App(Var(S(S(:z))), Var(:z)), App(Var(S(:z)), Var(:z)))))), ty));
    reject_omega has 0: |ty| (typed([], Lam(App(Var(:z), Var(:z))), ty));
    inhabit_b has 1 of the first 1: |e| (typed([], e, Fun(Fun(:b, :c), Fun(Fun(:a, :b), Fun(:a, :c)))));
    inhabit_s has 1 of the first 1: |e| (typed([], e, Fun(Fun(:a, Fun(:b, :c)), Fun(Fun(:a, :b), Fun(:a, :c)))));
    parse has 1: |e| (sum(e, { chars("1*(2+3)+2*2") }, []));
    parse_long has 1: |e| (sum(e, { chars(&("1*(2+3)+".repeat(8) + "2")) }, []));
    print has 1: |text| (sum(Add(Mul(Num('1'), Paren(Add(Num('2'), Num('3')))), Mul(Num('2'), Num('2'))), text, []));
    show has 1: |text| (show(Add(Add(Num('1'), Num('2')), Add(Num('3'), Add(Num('1'), Num('2')))), text));
    show_backwards has 14: |e| (show(e, { chars("1+2+3+1+2") }));
    evaluate has 1: |half, value| (half == [:lambda, [:x], [:list, :x, [:list, [:quote, :quote], :x]]])
        (eval([half, [:quote, half]], [], value));
    programs_99 has 99 of the first 99: |e| (eval(e, [], [:i, :love, :you]));
    quine has 1 of the first 1: |e| (eval(e, [], e));
    twine has 1 of the first 1: |p, q| (p != q) (eval(p, [], q)) (eval(q, [], p));
    join has 3: |person, department| (lives(person, 3)) (works(person, department)) (located(department, _));
    cyclic_join has 6: |person, department, city| (located(department, city)) (works(person, department)) (lives(person, city));
    chained_join has 8: |x, y, z| (parent(0, x)) (parent(x, y)) (parent(y, z));
    descendants has 14: |y| (ancestor(1, y));
    ancestors has 4: |x| (ancestor(x, 30));
    left_recursion has 14: |y| (left_ancestor(1, y));
    endless_chain has 0: |q| (clash(q)) (up(:z));
    endless_producer has 0: |l| (member(l, [[1, 1, 0], [1, 0]])) (ones(l));
    self_feeding has 0: |x| (clash(_)) (append([0, ..x], _, x));
    endless_choice has 0: |n| (clash(_)) (nat(n));
    endless_bush has 0: |l| (clash(_)) (bits(l));
    endless_reader has 0: |l| (clash(_)) (wander([0], l));
    endless_mutual has 0: |l| (clash(_)) (ping(l));
    late_binding has 1: |long, l| (length(long, { unary(200) })) (at_the_end(long, l)) (bits(l));
    late_clash has 0: |n| (times({ unary(9) }, { unary(9) }, n)) (times({ unary(8) }, { unary(10) }, n)) (up(:z));
    failure_beside_a_bush has 0: |l| (ancestor(1, 2)) (bits(l));
    failure_beside_permutations has 0: |l| (ancestor(3, 2)) (perm([1, 2, 3, 4, 5, 6], l));
    cycle_beside_a_bush has 0: |x, l| (ancestor(x, x)) (bits(l));
    cycle_beside_a_choice has 0: |x, n| (ancestor(x, x)) (nat(n));
}
