//! Prints terms as S-expressions, for the examples that work on Lisp programs.

use kanren_core::prelude::*;
use kanren_core::{Var, View};

/// The term as Lisp writes it. Its variables become the symbols `x0`, `x1` and so on.
pub fn sexp(term: &Term) -> String {
    write(term, &mut Vec::new())
}

fn write<'a>(term: &'a Term, seen: &mut Vec<&'a Var>) -> String {
    match term.view() {
        View::Symbol(name) => name.to_owned(),
        View::Bool(value) => if value { "#t" } else { "#f" }.to_owned(),
        View::Var(var) => {
            let number = seen.iter().position(|other| *other == var).unwrap_or_else(|| {
                seen.push(var);
                seen.len() - 1
            });
            format!("x{number}")
        }
        View::List(list) => {
            let items: Vec<String> = list.items().map(|item| write(item, seen)).collect();
            match (&items[..], list.tail()) {
                ([quote, datum], None) if quote == "quote" => format!("'{datum}"),
                (_, None) => format!("({})", items.join(" ")),
                (_, Some(tail)) => format!("({} . {})", items.join(" "), write(tail, seen)),
            }
        }
        _ => term.to_string(),
    }
}
