//! Tables under `not!`, `findall!` and committed choice.

use kanren_core::prelude::*;

use crate::graphs::{checked, closure, edge, graph, left, printed, random_edges, right};
use crate::support::*;

defrel! {
    #[tabled]
    pub fn wins(x) { fresh!(|y| { edge(x, y); not!(wins(y)) }) }

    #[tabled]
    fn liar() { not!(liar()) }

    #[tabled]
    fn yin(x) { not!(yang(x)) }

    #[tabled]
    fn yang(x) { yin(x) }

    #[tabled]
    fn own_answers(x) { conde!(x == 1, findall!(x, |y| own_answers(y))) }

    #[tabled]
    fn unless_known(x) { conda!({ unless_known(x) }, { x == 1 }) }

    #[tabled]
    fn three(x) { membero(x, [1, 2, 3]) }

    #[tabled]
    fn after_a_glance(x) { onceo!(three(_)); three(x) }
}

#[test]
fn a_glance_leaves_no_short_table() {
    assert_eq!(
        answers(run!(|y| {
            onceo!(three(_));
            three(y)
        })),
        ["1", "2", "3"]
    );
    assert_eq!(answers(run!(|y| after_a_glance(y))), ["1", "2", "3"]);
    assert_eq!(
        answers(run!(|y| {
            not!(not!(three(_)));
            findall!(y, |x| three(x))
        })),
        ["[1, 2, 3]"]
    );
    assert_eq!(answers(run!(|y| conda!({ three(y) }, { y == 0 }))), ["1", "2", "3"]);
    assert_eq!(answers(run!(|y| condu!({ three(y) }, { y == 0 }))), ["1"]);
    assert_eq!(answers(run!(|y| conda!({ three(4) }, { y == 0 }))), ["0"]);
}

#[test]
fn a_table_that_is_half_read_is_not_taken_for_complete() {
    for seed in 0..30 {
        let edges = random_edges(&mut fastrand::Rng::with_seed(seed), 6);
        let (paths, db) = (closure(&edges), graph(edges));
        let from = |x: i64| paths.iter().filter(move |path| path.0 == x);
        for path in [left, right] {
            let counts = run!(|x, y, count| fresh!(|all| {
                path(x, y);
                findall!(all, |z| path(y, z));
                lengtho(all, count)
            }));
            let expected = paths.iter().map(|&(x, y)| (x, y, from(y).count()));
            assert_eq!(checked(seed, counts.with_db(&db)), printed(expected), "seed {seed}");

            let one_way = run!(|x, y| {
                onceo!(path(0, _));
                path(x, y);
                not!(path(y, x))
            });
            let expected = paths.iter().filter(|&&(x, y)| from(0).count() > 0 && !paths.contains(&(y, x)));
            assert_eq!(checked(seed, one_way.with_db(&db)), printed(expected), "seed {seed}");
        }
    }
}

#[test]
fn recursion_through_a_guard_is_an_error_that_names_the_relation() {
    let cases = [
        (
            run!(|q| {
                q == 1;
                liar()
            }),
            "`liar`",
        ),
        (
            run!(|q| {
                q == 1;
                yin(q)
            }),
            "`yin`",
        ),
        (
            run!(|q| {
                q == 1;
                yang(q)
            }),
            "`yang`",
        ),
        (run!(|q| own_answers(q)), "`own_answers`"),
        (run!(|q| unless_known(q)), "`unless_known`"),
    ];
    for (query, name) in cases {
        for error in [query.to_vec().unwrap_err(), query.depth_first().to_vec().unwrap_err()] {
            assert_eq!(error.kind(), ErrorKind::Unsupported);
            assert!(error.to_string().contains(&format!("the table of {name}")), "{error}");
        }
    }
}
