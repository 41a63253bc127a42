//! One grammar parses arithmetic with precedence, and prints it with no more parentheses than it needs.
//!
//! Give it expressions as arguments, or none to see a few.

use kanren_core::Error;
use kanren_core::prelude::*;

#[derive(Logic, Debug, Clone, PartialEq)]
enum Expr {
    Num(i64),
    Add(Box<Expr>, Box<Expr>),
    Sub(Box<Expr>, Box<Expr>),
    Mul(Box<Expr>, Box<Expr>),
}
use Expr::*;

// The operators group to the left, so their rules are left-recursive, and those need tables.
grammar! {
    #[tabled]
    fn sum(tree: Expr) {
        (Add(left, right)) => { sum(left); "+"; product(right) },
        (Sub(left, right)) => { sum(left); "-"; product(right) },
        (_) => product(tree),
    }

    #[tabled]
    fn product(tree: Expr) {
        (Mul(left, right)) => { product(left); "*"; factor(right) },
        (_) => factor(tree),
    }

    fn factor(tree: Expr) {
        (Num(n)) => number(n),
        (_) => { "("; sum(tree); ")" },
    }

    #[tabled]
    fn number(n: i64) {
        (_) => digit(n),
        (_) => fresh!(|tens, last| {
            fd!(n == 10 * tens + last && tens > 0 && last in 0..=9);
            number(tens);
            digit(last);
        }),
    }

    fn digit(n: i64) {
        (_) => fresh!(|c| { [c]; goal!(each!((c, n), ('0'..='9').zip(0..))) }),
    }
}

fn main() -> Result<(), Error> {
    let mut sources: Vec<String> = std::env::args().skip(1).collect();
    if sources.is_empty() {
        sources = ["1 + 2 * 30", "((8 - 4)) - 2", "8 - (4 - 2)", "(1 + 2) * (3)", "1 + * 2"].map(String::from).into();
    }
    for source in sources {
        let tokens: Vec<char> = source.chars().filter(|next| !next.is_whitespace()).collect();
        let Some(tree) = run!(|tree: Expr| sum(tree, tokens, [])).first()? else {
            println!("{source}\n  is not an expression");
            continue;
        };
        // There is an answer for each way to add parentheses, and the first has the fewest.
        let printed: Option<Vec<char>> = run!(|text: Vec<char>| sum(tree, text, [])).first()?;
        println!("{source}\n  parses as {tree:?}\n  prints as {}", String::from_iter(printed.unwrap_or_default()));
    }
    Ok(())
}
