//! The relations of `prolog/binary.pl`, clause for clause.

use crate::lists::app;
use proto_vulcan::prelude::*;

relations! {
    positive(n) {
        n == [_ | _]
    }

    above_one(n) {
        n == [_, _ | _]
    }

    full_adder(carry, a, b, low, high) {
        conde {
            [carry == 0, a == 0, b == 0, low == 0, high == 0],
            [carry == 1, a == 0, b == 0, low == 1, high == 0],
            [carry == 0, a == 1, b == 0, low == 1, high == 0],
            [carry == 1, a == 1, b == 0, low == 0, high == 1],
            [carry == 0, a == 0, b == 1, low == 1, high == 0],
            [carry == 1, a == 0, b == 1, low == 0, high == 1],
            [carry == 0, a == 1, b == 1, low == 0, high == 1],
            [carry == 1, a == 1, b == 1, low == 1, high == 1],
        }
    }

    adder(carry, n, m, sum) {
        conde {
            [carry == 0, m == [], sum == n],
            |b, m1| { carry == 0, n == [], m == [b | m1], sum == [b | m1] },
            [carry == 1, m == [], adder(0, n, [1], sum)],
            |b, m1| { carry == 1, n == [], m == [b | m1], adder(0, [1], [b | m1], sum) },
            |low, high| {
                n == [1],
                m == [1],
                sum == [low, high],
                full_adder(carry, 1, 1, low, high),
            },
            [n == [1], add_bits(carry, [1], m, sum)],
            [m == [1], above_one(n), above_one(sum), adder(carry, [1], n, sum)],
            [above_one(n), add_bits(carry, n, m, sum)],
        }
    }

    add_bits(carry, n, m, sum) {
        |a, n1, b, m1, c, sum1, next| {
            n == [a | n1],
            m == [b | m1],
            sum == [c | sum1],
            positive(m1),
            positive(sum1),
            full_adder(carry, a, b, c, next),
            adder(next, n1, m1, sum1),
        }
    }

    add(n, m, sum) {
        adder(0, n, m, sum)
    }

    mul(n, m, p) {
        conde {
            [n == [], p == []],
            [n == [_ | _], m == [], p == []],
            [n == [1], p == m, positive(m)],
            [m == [1], p == n, above_one(n)],
            |n1, p1| {
                n == [0 | n1],
                p == [0 | p1],
                positive(n1),
                positive(p1),
                above_one(m),
                mul(n1, m, p1),
            },
            |n1, m1| {
                n == [1 | n1],
                m == [0 | m1],
                positive(n1),
                positive(m1),
                mul([0 | m1], [1 | n1], p),
            },
            |n1, m1, half| {
                n == [1 | n1],
                m == [1 | m1],
                positive(n1),
                positive(m1),
                bounded(half, p, [1 | n1], [1 | m1]),
                mul(n1, [1 | m1], half),
                add([0 | half], [1 | m1], p),
            },
        }
    }

    bounded(q, p, n, m) {
        conde {
            [q == [], p == [_ | _]],
            |q1, p1, m1| {
                q == [_ | q1],
                p == [_ | p1],
                n == [],
                m == [_ | m1],
                bounded(q1, p1, m1, []),
            },
            |q1, p1, n1| { q == [_ | q1], p == [_ | p1], n == [_ | n1], bounded(q1, p1, n1, m) },
        }
    }

    as_wide(n, m) {
        conde {
            [n == [], m == []],
            [n == [1], m == [1]],
            |n1, m1| { n == [_ | n1], m == [_ | m1], positive(n1), positive(m1), as_wide(n1, m1) },
        }
    }

    narrower(n, m) {
        conde {
            [n == [], m == [_ | _]],
            [n == [1], m == [_, _ | _]],
            |n1, m1| { n == [_ | n1], m == [_ | m1], positive(n1), positive(m1), narrower(n1, m1) },
        }
    }

    no_wider(n, m) {
        conde {
            as_wide(n, m),
            narrower(n, m),
        }
    }

    less(n, m) {
        conde {
            narrower(n, m),
            [as_wide(n, m), add(n, [_ | _], m)],
        }
    }

    at_most(n, m) {
        conde {
            m == n,
            less(n, m),
        }
    }

    split(n, width, low, high) {
        conde {
            [n == [], low == [], high == []],
            |b, n1| { n == [0, b | n1], width == [], low == [], high == [b | n1] },
            [n == [1 | high], width == [], low == [1]],
            |b, n1, width1| {
                n == [0, b | n1],
                width == [_ | width1],
                low == [],
                split([b | n1], width1, [], high),
            },
            |n1, width1| {
                n == [1 | n1],
                width == [_ | width1],
                low == [1],
                split(n1, width1, [], high),
            },
            |b, n1, width1, low1| {
                n == [b | n1],
                width == [_ | width1],
                low == [b | low1],
                positive(low1),
                split(n1, width1, low1, high),
            },
        }
    }

    divide(n, m, q, r) {
        conde {
            [q == [], r == n, less(n, m)],
            [q == [1], as_wide(m, n), add(r, m, n), less(r, m)],
            |n_low, n_high, q_low, q_high| {
                positive(q),
                narrower(m, n),
                less(r, m),
                split(n, r, n_low, n_high),
                split(q, r, q_low, q_high),
                divide_halves(n_high, q_high, n_low, q_low, m, r),
            },
        }
    }

    divide_halves(n_high, q_high, n_low, q_low, m, r) {
        conde {
            |product| {
                n_high == [],
                q_high == [],
                add(r, product, n_low),
                mul(m, q_low, product),
            },
            |product, total, excess, r_high| {
                positive(n_high),
                mul(m, q_low, product),
                add(r, product, total),
                add(n_low, excess, total),
                split(excess, r, [], r_high),
                divide(n_high, m, q_high, r_high),
            },
        }
    }

    log2(n, width, q) {
        conde {
            [n == [1], q == []],
            [q == [1], above_one(n), split(n, width, _, [1])],
            |q1, twice| {
                q == [0 | q1],
                positive(q1),
                narrower(width, n),
                app(width, [1 | width], twice),
                log2(n, twice, q1),
            },
            |q1, high, twice| {
                q == [1 | q1],
                positive(q1),
                positive(high),
                split(n, width, _, high),
                app(width, [1 | width], twice),
                log2(high, twice, q1),
            },
        }
    }

    repeated_mul(n, q, power) {
        conde {
            [n == [_ | _], q == [], power == [1]],
            [q == [1], power == n],
            |fewer, lower| {
                above_one(q),
                add(fewer, [1], q),
                repeated_mul(n, fewer, lower),
                mul(lower, n, power),
            },
        }
    }

    logarithm(n, base, q, r) {
        conde {
            [q == [], at_most(n, base), add(r, [1], n)],
            [q == [1], above_one(base), as_wide(n, base), add(r, base, n)],
            [base == [1], q == [_ | _], add(r, [1], n)],
            [base == [], q == [_ | _], r == n],
            |a, b, rest| {
                n == [a, b | rest],
                base == [0, 1],
                positive(rest),
                log2([a, b | rest], [], q),
                split([a, b | rest], rest, r, _),
            },
            [at_most([1, 1], base), narrower(base, n), wide_base(n, base, q, r)],
        }
    }

    wide_base(n, base, q, r) {
        |base_log, base_width, above, limit, n_log, n_width, above_least, spare, least, least_power, most, range, extra, extra_power, power, next| {
            log2(base, [], base_log),
            add(base_log, [1], base_width),
            narrower(q, n),
            add(q, [1], above),
            mul(base_width, above, limit),
            less(n_log, limit),
            log2(n, [], n_log),
            add(n_log, [1], n_width),
            divide(n_width, base_width, above_least, spare),
            add(least, [1], above_least),
            no_wider(least, q),
            repeated_mul(base, least, least_power),
            divide(n_width, base_log, most, spare),
            add(least, range, most),
            add(least, extra, q),
            at_most(extra, range),
            repeated_mul(base, extra, extra_power),
            mul(least_power, extra_power, power),
            mul(base, power, next),
            add(power, r, n),
            less(n, next),
        }
    }
}
