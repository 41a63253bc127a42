//! The order of summaries, groups, sets and maps, against Rust's own.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use fastrand::Rng;
use kanren_core::prelude::*;

use crate::support::*;

#[derive(Logic, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Level {
    Low,
    Medium,
    High,
}

const BASE: i16 = -300;

#[derive(Logic, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Code {
    Last = 1 << 20,
    First = BASE as isize,
    Second,
    Third = Self::Second as isize + size_of::<Result<u8, u8>>() as isize,
}

#[derive(Logic, Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u64)]
enum Event<T> {
    Top(T) = u64::MAX,
    Start { when: u8, code: Code } = 1,
    Middle(Result<Level, Option<Level>>),
}

fn event(rng: &mut Rng) -> Event<Level> {
    let level = [Level::Low, Level::Medium, Level::High][rng.usize(..3)];
    let code = [Code::Last, Code::First, Code::Second, Code::Third][rng.usize(..4)];
    match rng.u8(..5) {
        0 => Event::Top(level),
        1 | 2 => Event::Start { when: rng.u8(..2), code },
        3 => Event::Middle(Ok(level)),
        _ => Event::Middle(Err(rng.bool().then_some(level))),
    }
}

defrel! {
    #[tabled(min = x)]
    fn least(xs, x) { membero(x, xs) }
    #[tabled(max = x)]
    fn greatest(xs, x) { membero(x, xs) }
}

#[test]
fn variants_go_as_partial_ord_has_them() {
    type E = Event<Level>;
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let events: Vec<E> = (0..rng.usize(1..8)).map(|_| event(rng)).collect();
        let sorted = Vec::from_iter(BTreeSet::from_iter(events.clone()));
        let (first, last) = (&sorted[..1], &sorted[sorted.len() - 1..]);
        assert_eq!(run!(|m: E| findall!(min(m), |x| membero(x, events))).to_vec().unwrap(), first);
        assert_eq!(run!(|m: E| findall!(max(m), |x| membero(x, events))).to_vec().unwrap(), last);
        assert_eq!(run!(|m: E| least(events, m)).to_vec().unwrap(), first);
        assert_eq!(run!(|m: E| greatest(events, m)).to_vec().unwrap(), last);
        assert_eq!(
            run!(|k: E| findall!(count(_) by k, |x| membero((k, x), { Vec::from_iter(events.iter().zip(0..9)) })))
                .to_vec()
                .unwrap(),
            sorted
        );
        assert_eq!(run!(|s: Vec<E>| findall!(set(s), |x| membero(x, events))).first().unwrap().unwrap(), sorted);
        assert_eq!(term!({ HashSet::<&E>::from_iter(&events) }), term!(sorted));
    }
}

#[test]
fn a_collection_does_not_show_in_its_term() {
    #[derive(Logic, PartialEq, Eq, Hash)]
    struct Backwards(i64);
    impl Ord for Backwards {
        fn cmp(&self, other: &Self) -> Ordering {
            other.0.cmp(&self.0)
        }
    }
    impl PartialOrd for Backwards {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }
    let items = || [2, 1, 3].map(Backwards);
    let expected = term!([Backwards(1), Backwards(2), Backwards(3)]);
    assert_eq!([term!({ BTreeSet::from(items()) }), term!({ HashSet::from(items()) })], [expected.clone(), expected]);

    let entries = || [(term!(Level::High), 1), (term!(Level::Low), 2)];
    let expected = term!([(Level::Low, 2), (Level::High, 1)]);
    assert_eq!(
        [term!({ BTreeMap::from(entries()) }), term!({ HashMap::from(entries()) })],
        [expected.clone(), expected]
    );
}

#[test]
fn numbers_sort_by_their_exact_value() {
    let (edge, top) = (1_i64 << 53, i64::MAX as f64);
    let rising = [
        term!(true),
        term!(f64::NEG_INFINITY),
        term!(i64::MIN),
        term!({ i64::MIN as f64 }),
        term!(-0.5),
        term!(0),
        term!(0.0),
        term!(1),
        term!(1.0),
        term!(1.5),
        term!(edge),
        term!({ edge as f64 }),
        term!({ edge + 1 }),
        term!({ (edge + 2) as f64 }),
        term!(i64::MAX),
        term!(top),
        term!(f64::INFINITY),
        term!(f64::NAN),
        term!('a'),
    ];
    for (at, one) in rising.iter().enumerate() {
        for (other_at, other) in rising.iter().enumerate() {
            assert_eq!(one.cmp(other), at.cmp(&other_at), "{one} against {other}");
        }
    }
    let falling = Vec::from_iter(rising.iter().rev());
    assert_eq!(run!(|s: Vec<Term>| findall!(set(s), |x| membero(x, falling))).first().unwrap().unwrap(), rising);
    assert_eq!(answers(run!(|m| findall!(min(m), |x| membero(x, [2, 1.0, 1, 1.5])))), ["1"]);
    assert_eq!(answers(run!(|m| greatest([1, 2.5, 2], m))), ["2.5"]);
}

#[test]
fn there_is_no_best_of_what_has_no_order() {
    let nan = f64::NAN;
    for items in [
        term!([nan]),
        term!([1.0, nan]),
        term!([{ -nan }, 1]),
        term!([(nan, :only)]),
        term!([(1, 2.0), (1, nan)]),
        term!([3, :null, 7]),
        term!(["3", 7.5]),
        term!([(1, :a), (None, :b)]),
    ] {
        for query in [
            run!(|m| findall!(min(m), |x| membero(x, items))),
            run!(|m| findall!(max(m), |x| membero(x, items))),
            run!(|m| least(items, m)),
            run!(|_| not!(greatest(items, 0))),
        ] {
            let error = query.to_vec().unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Conversion, "{items}");
            assert_eq!(error.location().map(|(file, _)| file), Some(file!()), "{error}");
        }
    }
    // What only comes along is never ranked.
    assert_eq!(answers(run!(|m| least([(2, :a), (1, nan)], m))), ["(1, NaN)"]);
    assert_eq!(answers(run!(|m| findall!(min(m), |x| membero(x, [(2, :a), (1, nan)])))), ["(1, NaN)"]);
}
