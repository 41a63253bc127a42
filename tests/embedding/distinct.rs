//! `Query::distinct`.

use crate::support::{every_way, shown};
use kanren_core::prelude::*;

#[test]
fn the_first_of_each_answer_is_given_under_every_search() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..10 {
        let items: Vec<(u8, String)> = (0..40).map(|_| (rng.u8(..4), "long text ".repeat(rng.usize(..3)))).collect();
        let firsts = items.iter().enumerate().filter(|(at, item)| !items[..*at].contains(item));
        let mut expected: Vec<String> = firsts.map(|(_, item)| format!("{item:?}")).collect();
        let query = run!(|n, text| membero((n, text), items)).distinct();
        assert_eq!(shown(query.clone()), expected);
        expected.sort();
        for query in every_way(query) {
            let mut found = shown(query);
            found.sort();
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn the_count_is_of_what_is_left() {
    let query = run!(2, |n: i64| membero(n, [3, 3, 3, 1, 2])).distinct();
    assert_eq!(query.to_vec().unwrap(), [3, 1]);
    assert_eq!(query.to_vec().unwrap(), [3, 1], "each reading starts afresh");
    assert_eq!(query.trace(|_| {}).unwrap(), [3, 1]);
    assert_eq!(query.profile().answers(), 2);
}

#[test]
fn constraints_tell_answers_apart_only_where_they_show() {
    let goal = |q: Term| conde!(q != 1, q != 2, q != 1, q == [_, _], q == [_, _], fresh!(|x| q == [x, x]));
    assert_eq!(
        shown(run!(|q| goal(q)).distinct().depth_first()),
        ["_0 where _0 != 1", "_0 where _0 != 2", "[_0, _1]", "[_0, _0]"]
    );
    assert_eq!(run!(|q: Term| goal(q)).distinct().to_vec().unwrap().len(), 3);
    assert_eq!(run!(|_| membero(_, [1, 2, 3])).distinct().to_vec().unwrap().len(), 1);
}

#[test]
fn limits_stop_endless_repeats_and_an_endless_set() {
    let repeats = run!(|n: i64| each!(n, std::iter::repeat(1))).distinct().max_steps(10_000);
    let found: Vec<_> = repeats.iter().map(|answer| answer.map_err(|error| error.kind())).collect();
    assert_eq!(found, [Ok(1), Err(ErrorKind::StepLimit)]);

    let endless = run!(|n: i64| each!(n, 0_i64..1_000_000)).distinct().max_memory(1 << 20);
    assert_eq!(endless.iter().find_map(Result::err).unwrap().kind(), ErrorKind::MemoryLimit);
}
