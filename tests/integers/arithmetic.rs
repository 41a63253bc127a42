//! The forms of `fd!`, and how integers mix with the rest of the language.

use kanren_core::prelude::*;

use crate::support::*;

defne! {
    fn fibonaccio(n, f) {
        (0, 0),
        (1, 1),
        (_, _) => fresh!(|a, b, n1, n2| {
            fd!(n > 1 && n1 == n - 1 && n2 == n - 2 && f == a + b);
            fibonaccio(n1, a);
            fibonaccio(n2, b);
        }),
    }
}

#[test]
fn either_side_computes_the_other() {
    assert_eq!(answers(run!(|n| fd!(n == 4 + 1))), ["5"]);
    assert_eq!(answers(run!(|m| fd!(5 == m + 1))), ["4"]);
    assert_eq!(answers(run!(|x| fd!(3 * x == 12))), ["4"]);
    assert_eq!(answers(run!(|x| fd!(3 * x == 13))), NONE);
    assert_eq!(answers(run!(|x| fd!(x * x == 49))), ["-7", "7"]);
    assert_eq!(answers(run!(|f| fibonaccio(12, f))), ["144"]);
}

#[test]
fn division_truncates_and_zero_divides_nothing() {
    assert_eq!(answers(run!(|q, r| fd!(q == -7 / 2 && r == -7 % 2))), ["(-3, -1)"]);
    assert_eq!(answers(run!(|q, r| fd!(q == 7 / -2 && r == 7 % -2))), ["(-3, 1)"]);
    assert_eq!(answers(run!(|q| fd!(q == 1 / 0))), NONE);
    assert_eq!(answers(run!(|q| fd!(1 % 0 != q))), NONE);
    assert_eq!(answers(run!(|x| fd!(x / 3 == -1))), ["-3", "-4", "-5"]);
}

#[test]
fn precedence_is_rusts() {
    assert_eq!(answers(run!(|q| fd!(q == 2 + 3 * 4 - 10 / 5 % 3 - -1))), ["13"]);
    assert_eq!(answers(run!(|q| fd!(q == 100 / 10 / 5 * -(1 - 2)))), ["2"]);
    assert_eq!(answers(run!(|q| fd!(q == 1 || q == 2 && q == 3))), ["1"]);
    assert_eq!(answers(run!(|q| fd!(q in 0..3 && !(q < 1) && !!(q != 2)))), ["1"]);
}

#[test]
fn ranges_take_rust_values() {
    const LIMIT: u8 = 2;
    let (n, odd) = (2_usize, vec![1, 3]);
    assert_eq!(answers(run!(|x| fd!(x in 1..=n))), ["1", "2"]);
    assert_eq!(answers(run!(|x| fd!(x in n - 1..n + 1))), ["1", "2"]);
    assert_eq!(answers(run!(|x| fd!(x in -LIMIT..0))), ["-1", "-2"]);
    assert_eq!(answers(run!(|x| fd!(x in (0..{ odd.len() })))), ["0", "1"]);
    assert_eq!(answers(run!(|x| fd!(x in odd))), ["1", "3"]);
    assert_eq!(answers(run!(|x| fd!(x + 1 in odd))), ["0", "2"]);
    assert_eq!(answers(run!(|x| fd!(x in 3.. && x in ..=4))), ["3", "4"]);
    assert_eq!(answers(run!(|x| fd!(x in 3..3))), NONE);
    assert_eq!(answers(run!(|x| fd!(x in []))), NONE);
}

#[test]
fn a_macro_can_pass_its_fragments() {
    macro_rules! doubled {
        ($range:expr, $value:expr) => {
            run!(|x| fd!(x in $range && x == 2 * $value))
        };
    }
    assert_eq!(answers(doubled!(0..=9, 1 + 2)), ["6"]);
    assert_eq!(answers(doubled!([2, 8], "four".len())), ["8"]);
}

#[test]
fn all_of_i64_is_in_range() {
    let everything = run!(2, |x: i64| fd!(x in i64::MIN..=i64::MAX));
    assert_eq!(everything.to_vec().unwrap(), [i64::MIN, i64::MIN + 1]);
    assert_eq!(run!(|x: i64| fd!(x + 1 == i64::MAX)).to_vec().unwrap(), [i64::MAX - 1]);
    assert_eq!(run!(|x: i64| fd!(x == -9223372036854775808)).to_vec().unwrap(), [i64::MIN]);
    assert_eq!(run!(|x: i64| fd!(x == i64::MAX * 4 / 8)).to_vec().unwrap(), [i64::MAX / 2]);
    assert_eq!(run!(|x: i64| fd!(x == i64::MIN % -1)).to_vec().unwrap(), [0]);
}

#[test]
fn a_value_that_does_not_fit_is_overflow() {
    for query in [
        run!(|x| fd!(x == i64::MAX + 1)),
        run!(|x| fd!(x == -i64::MIN)),
        run!(|x| fd!(x == abs(i64::MIN))),
        run!(|x| fd!(x == i64::MIN / -1)),
        run!(|x| fd!(x == i64::MAX * i64::MAX * i64::MAX)),
        run!(|x| fd!(x == u64::MAX)),
        run!(|x| fresh!(|y| {
            fd!(x == 2 * y);
            y == i64::MAX
        })),
        run!(|x, y| fd!(x == y + 1 && y in i64::MAX - 1..=i64::MAX)),
        run!(|x| fd!(x > i64::MAX)),
    ] {
        assert_eq!(failure(query), ErrorKind::Overflow);
    }
    let error = run!(|x| fd!(x == i64::MAX + 1)).to_vec().unwrap_err();
    assert!(error.to_string().contains("arithmetic.rs"), "{error}");
    assert_eq!(answers(run!(|x| fd!(x in 0..=9 && x == i64::MAX + 1))), NONE);
    assert_eq!(answers(run!(|x, y| fd!(x > 0 && x >= 2 * y && y >= 2 * x && x < 9))), NONE);
}

#[test]
fn an_integer_is_nothing_else() {
    assert_eq!(
        answers(run!(|x| {
            fd!(x > 0);
            symbolo(x)
        })),
        NONE
    );
    assert_eq!(
        answers(run!(|x| {
            stringo(x);
            fd!(x > 0)
        })),
        NONE
    );
    assert_eq!(
        answers(run!(|x, y| {
            symbolo(y);
            fd!(x > 0);
            x == y
        })),
        NONE
    );
    assert_eq!(
        failure(run!(|x| {
            fd!(x - x == 0);
            x == 1.0
        })),
        ErrorKind::Conversion
    );
    assert_eq!(failure(run!(|x| { x == :a; fd!(x == 1 || 1 == 1) })), ErrorKind::Conversion);
    assert_eq!(
        failure(run!(|x| {
            fd!(x > 0);
            x == [1]
        })),
        ErrorKind::Conversion
    );
    assert_eq!(
        answers(run!(|x| {
            numbero(x);
            absento(2, x);
            fd!(x in 1..=2)
        })),
        ["1"]
    );
}

#[test]
fn a_disequality_prunes() {
    assert_eq!(
        answers(run!(|x| {
            fd!(x in 1..=2);
            x != 2;
            nonlvaro(x)
        })),
        ["1"]
    );
    assert_eq!(
        answers(run!(|x| {
            x != 1;
            fd!(x in 1..=2);
            nonlvaro(x)
        })),
        ["2"]
    );
}

#[test]
fn unifying_variables_shows_contradictions_without_domains() {
    assert_eq!(
        answers(run!(|x, y| {
            fd!(x < y);
            x == y
        })),
        NONE
    );
    assert_eq!(
        answers(run!(|x, y| {
            fd!(x != y);
            y == x
        })),
        NONE
    );
    assert_eq!(
        answers(run!(|x, y| {
            fd::distinct([x, 1, y]);
            x == y
        })),
        NONE
    );
    assert_eq!(
        answers(run!(|x, y| {
            fd!(x + y == 6);
            x == y
        })),
        ["(3, 3)"]
    );
}

#[test]
fn alternatives_bound_a_variable() {
    assert_eq!(answers(run!(|x| fd!(x == 1 || x == 1000))), ["1", "1000"]);
    assert_eq!(answers(run!(|x, y| fd!(x == 1 && y == 2 || x == 3 && y == 4))), ["(1, 2)", "(3, 4)"]);
}

#[test]
fn a_clause_that_fails_takes_its_constraints_back() {
    let query = run!(|x| {
        fd!(x in 1..=4);
        conde!(
            {
                fd!(x > 2);
                fd!(x < 2)
            },
            fd!(x < 2),
            fd!(x > 3)
        )
    });
    assert_eq!(answers(query), ["1", "4"]);
}
