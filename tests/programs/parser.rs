//! One grammar that parses, prints and fills gaps.

use kanren_core::prelude::*;

use Expr::{Add, Digit, Mul};

#[derive(Logic, Clone, Debug, PartialEq)]
enum Expr {
    Digit(u8),
    Add(Box<Expr>, Box<Expr>),
    Mul(Box<Expr>, Box<Expr>),
}

// In each, `text` is the spelling of `e` followed by `rest`. Operators group to the right. Parentheses stand only where
// they are needed, so every expression has one spelling and both directions end.
defne! {
    fn sumo(e: Expr, text: Vec<char>, rest: Vec<char>) {
        (Add(a, b), _, _) => fresh!(|after| { summando(a, text, ['+', ..after]); sumo(b, after, rest) }),
        (_, _, _) => { e != Add(..); summando(e, text, rest) },
    }

    fn summando(e: Expr, text: Vec<char>, rest: Vec<char>) {
        (Mul(a, b), _, _) => fresh!(|after| { factoro(a, text, ['*', ..after]); summando(b, after, rest) }),
        (_, _, _) => { e != Mul(..); factoro(e, text, rest) },
    }

    fn factoro(e: Expr, text: Vec<char>, rest: Vec<char>) {
        (Digit(n), [c, ..rest], _) => each!((c, n), ('0'..='9').zip(0..)),
        (_, ['(', ..inner], _) => { e != Digit(_); sumo(e, inner, [')', ..rest]) },
    }
}

fn parse(text: &str) -> Vec<Expr> {
    let text: Vec<char> = text.chars().collect();
    run!(|e: Expr| sumo(e, text, [])).to_vec().unwrap()
}

fn print(e: &Expr) -> Vec<String> {
    run!(|text: Vec<char>| sumo(e, text, [])).iter().map(|text| String::from_iter(text.unwrap())).collect()
}

/// The printer that one would write without relations. `tightness` is 0 in a sum, 1 in a product and 2 in a factor.
fn spelled(e: &Expr, tightness: u8) -> String {
    let (a, operator, b, own) = match e {
        Digit(n) => return n.to_string(),
        Add(a, b) => (a, '+', b, 0),
        Mul(a, b) => (a, '*', b, 1),
    };
    let text = format!("{}{operator}{}", spelled(a, own + 1), spelled(b, own));
    if own < tightness { format!("({text})") } else { text }
}

/// Every expression over `digits`, in their order.
fn expressions(digits: &[u8]) -> Vec<Expr> {
    if let [digit] = digits {
        return vec![Digit(*digit)];
    }
    let mut all = Vec::new();
    for (left, right) in (1..digits.len()).map(|at| digits.split_at(at)) {
        for a in expressions(left) {
            for b in expressions(right) {
                all.extend([Add, Mul].map(|join| join(a.clone().into(), b.clone().into())));
            }
        }
    }
    all
}

#[test]
fn prints_and_parses_every_expression_of_five_digits() {
    let all = expressions(&[0, 3, 5, 7, 9]);
    assert_eq!(all.len(), 14 * 2 * 2 * 2 * 2, "14 shapes with four operators each");
    for e in all {
        let text = spelled(&e, 0);
        assert_eq!(print(&e), [text.as_str()]);
        assert_eq!(parse(&text), [e]);
    }
}

#[test]
fn refuses_what_is_not_an_expression() {
    for text in ["", "1+", "*1", "12", "(1+2", "1+2)", "()", "(1)", "1 + 2", "a"] {
        assert_eq!(parse(text), [], "{text}");
    }
}

#[test]
fn a_long_sum_goes_there_and_back() {
    let text = ["1*2"; 200].join("+");
    let [e] = &parse(&text)[..] else { panic!("expected one parse") };
    assert_eq!(spelled(e, 0), text);
    assert_eq!(print(e), [text]);
}

#[test]
fn fills_the_gaps_in_a_text() {
    let query = run!(|first: char, second: char| sumo(Mul(Add(..), _), ['(', '1', first, '2', ')', second, '3'], []));
    assert_eq!(query.to_vec().unwrap(), [('+', '*')]);
}
