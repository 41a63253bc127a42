//! A sort and a type checker, each written once and run both ways. No one order of their goals ends in both directions,
//! so the queries leave the order to the engine.

#[path = "type_inference/typing.rs"]
mod typing;

use kanren_core::Error;
use kanren_core::prelude::*;
use typing::{Expr, Ty, typeo};

defne! {
    /// Insertion sort.
    fn sorto(l: Vec<i64>, sorted: Vec<i64>) {
        ([], []),
        ([x, ..rest], _) => fresh!(|others| { sorto(rest, others); inserto(x, others, sorted) }),
    }

    fn inserto(x: i64, l: Vec<i64>, out: Vec<i64>) {
        (_, [], [x]),
        (_, [y, ..], [x, ..l]) => fd!(x <= y),
        (_, [y, ..rest], [y, ..others]) => { fd!(x > y); inserto(x, rest, others) },
    }

    /// The term has no numbers, takes the names of its lambdas from `names`, and applies only variables, at most as often
    /// as `uses` is long.
    fn smallo(expr: Expr, names: Vec<String>, uses) {
        (Expr::Var(_), _, _),
        (Expr::Lam { name, body }, [name, ..unused], _) => smallo(body, unused, uses),
        (Expr::App(Expr::Var(_), argument), _, [_, ..fewer]) => smallo(argument, names, fewer),
    }
}

fn main() -> Result<(), Error> {
    show("[3, 1, 2] sorts to", run!(|sorted| sorto([3, 1, 2], sorted)))?;
    show("What sorts to [1, 2, 3]", run!(|l| sorto(l, [1, 2, 3])))?;

    let identity: Expr = Expr::Lam { name: "x".into(), body: Expr::Var("x".into()).into() };
    show("The type of λx. x", run!(|ty| typeo([], identity, ty)))?;
    let function: Ty = Ty::Fun(Ty::Named('a').into(), Ty::Named('a').into());
    let numerals: Query = run!(|expr| {
        typeo([], expr, Ty::Fun(function, function));
        smallo(expr, ["x", "y"], [_, _]);
    });
    show("Every small term of the type (a -> a) -> a -> a", numerals)
}

/// Prints all the answers, and whether the written order would have got to the end of them.
fn show(question: &str, query: Query) -> Result<(), Error> {
    let ends_as_written: bool = query.clone().max_steps(100_000).to_vec().is_ok();
    println!("{question}{}:", if ends_as_written { "" } else { " (endless as written)" });
    let mut answers: Vec<Term> = query.any_order().to_vec()?.into_iter().map(Answer::into_term).collect();
    answers.sort();
    answers.iter().for_each(|answer| println!("  {answer}"));
    Ok(())
}
