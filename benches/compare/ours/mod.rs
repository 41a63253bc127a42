//! kanren's side of each workload.

mod computing;
mod graph;
mod integers;
#[path = "../../../examples/synthesis/interpreter.rs"]
mod interpreter;
mod lists;
mod models;
mod ported;
mod quines;
#[path = "../../../examples/type_inference/typing.rs"]
mod typing;

use crate::job::Job;
use crate::problems::{JOBS, LONG_LIST, PRODUCT, SUDOKU, scattered};
use graph::reach;
use integers::{job_shop, queens, send_more, sudoku};
use kanren_core::binary;
use kanren_core::prelude::*;
use lists::{app, nrev, zebra};
use quines::evalo;
use typing::{Ty, typeo};

pub fn prepare(name: &str) -> Option<Job> {
    let (base, search) = name.split_once('/').unwrap_or((name, "default"));
    if base == "closure" {
        return Some(closure());
    }
    let query = match search {
        "default" => query(base)?,
        "depth-first" => query(base)?.depth_first(),
        "parallel" => query(base)?.parallel(),
        _ => return None,
    };
    Some(Job::new(move || query.to_vec().expect("the query ends without an error"), Answer::to_string))
}

fn query(name: &str) -> Option<Query<Answer>> {
    let upto = |n: i64| Vec::from_iter(1..=n);
    Some(match name {
        "nrev30" => run!(|q| nrev({ upto(30) }, q)),
        "splits" => run!(|x, y| app(x, y, { upto(1000) })),
        "zebra" => run!(|q| zebra(q)),
        "power" => run!(|q| binary::expo([1, 1], [1, 0, 1], q)),
        "logarithm" => run!(|q| binary::logo([1, 1, 0, 0, 1, 1, 1, 1], [1, 1], q, [])),
        "tak" => run!(|q| computing::tak(18, 12, 6, q)),
        "fib" => run!(|q| computing::fib(21, q)),
        "qsort" => run!(|q| computing::qsort({ scattered(1000, 1009) }, q, [])),
        "placing" => run!(|q| computing::placing({ upto(8) }, [], q)),
        "sieve" => run!(|q| computing::sieve({ Vec::from_iter(2..=2000) }, q)),
        "lookups" => run!(|keys| {
            keys == { upto(300) };
            computing::lookups(keys, { Vec::from_iter((1..=300).zip(1..)) })
        }),
        "unique" => run!(|q| computing::unique({ scattered(500, 251) }, [], q)),
        "slow_sort" => run!(|q| computing::slow_sort({ scattered(8, 11) }, q)),
        "loop_inline" => run!(|q| computing::loop_inline(100_000, q)),
        "loop_pure" => run!(|q| computing::loop_pure(100_000, q)),
        "loop_effects" => run!(|q| computing::loop_effects(100_000, q)),
        "quines" => run!(100, |q| evalo(q, [], q)),
        "twines" => run!(15, |p, q| {
            p != q;
            evalo(p, [], q);
            evalo(q, [], p)
        }),
        "thrines" => run!(2, |p, q, r| {
            p != q;
            q != r;
            r != p;
            evalo(p, [], q);
            evalo(q, [], r);
            evalo(r, [], p);
        }),
        "synthesis" => run!(1, |definition| interpreter::synthesizeo(definition)),
        "inhabitants" => run!(100, |expr| typeo([], expr, { composition() })),
        "factors" => run!(|x, y| binary::mulo(x, y, { binary::from_int(PRODUCT.unsigned_abs()) })),
        "one_branch" => run!(|q| nrev({ upto(LONG_LIST) }, q)),
        "queens" => run!(|rows| queens(10, rows)),
        "send_more" => run!(|digits| send_more(digits)),
        "sudoku" => {
            let clues: Vec<_> = SUDOKU.chars().map(|clue| clue.to_digit(10).filter(|&digit| digit > 0)).collect();
            run!(|cells| sudoku(clues, cells))
        }
        "job_shop" => run!(|q| fresh!(|end, starts| {
            q == [end, ..starts];
            job_shop({ JOBS }, end, starts)
        })),
        "shop" => models::shop(),
        "tour" => models::tour(),
        "roster" => models::roster(),
        _ => return ported::query(name),
    })
}

/// `(a -> b) -> (b -> c) -> a -> c`
fn composition() -> Ty {
    let fun = |from, to| Ty::Fun(Box::new(from), Box::new(to));
    let arrow = |from, to| fun(Ty::Named(from), Ty::Named(to));
    fun(arrow('a', 'b'), fun(arrow('b', 'c'), arrow('a', 'c')))
}

fn closure() -> Job {
    let db = graph::load((0..1000).flat_map(|i| [(i, (i + 1) % 1000), (i, (7 * i + 3) % 1000)]));
    let query = run!(|x: i64, y: i64| reach(x, y)).with_db(&db);
    Job::new(move || query.to_vec().expect("the query ends without an error"), |pair| format!("{pair:?}"))
}
