//! Errors from Rust code: `?`, and `each!` with `try`.

use crate::support::{answers, tunings};
use kanren_core::{Error, ToTerm, prelude::*};
use std::error::Error as _;
use std::fmt;
use std::num::ParseIntError;

#[derive(Debug, PartialEq)]
struct Down(i64);

impl fmt::Display for Down {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "store {} is down", self.0)
    }
}

impl std::error::Error for Down {}

fn read(key: i64) -> Result<i64, Down> {
    if key < 0 { Err(Down(key)) } else { Ok(key * 10) }
}

macro_rules! in_place {
    ($value:expr) => {
        $value
    };
}

macro_rules! in_a_closure {
    ($value:expr) => {
        (|| Some($value))()
    };
}

macro_rules! relation_giving {
    ($name:ident, $key:ident, $value:expr) => {
        defrel! { fn $name($key: i64, out: i64) { project!(|$key| out == { $value }) } }
    };
}

relation_giving!(from_a_fragment, key, read(key)?);

// Each gives ten times its key.
defrel! {
    fn untyped(key, out) { project!(|key: i64| out == { read(key)? }) }
    fn typed(key: i64, out: i64) { when!(|key| out == { read(key)? }) }
    fn tested(key: i64, out: i64) { membero(out, [10, 20]); pred!(|key, out| read(key)? == out) }
    fn iterated(key: i64, out: i64) { project!(|key| each!(out, [read(key)?])) }
    fn tried(key: i64, out: i64) { project!(|key| each!(out, try [key].map(read))) }
    fn built(key: i64, out: i64) { project!(|key| rust!(fresh!(|x| { x == { read(key)? }; x == out }))) }
    fn formatted(key: i64, out: i64) { project!(|key| out == { format!("{}", read(key)?).parse::<i64>()? }) }
    fn wrapped(key: i64, out: i64) { project!(|key| out == { in_place!(read(key)?) }) }
    fn computed(key: i64, out: i64) { project!(|key| fd!(out == { read(key)? })) }
    #[tabled]
    fn tabled(key: i64, out: i64) { conde!(tabled(key, out), typed(key, out)) }
}

type Relation = fn(Term<i64>, Term<i64>) -> Goal;

const RELATIONS: [Relation; 11] = [
    |key, out| untyped(key.cast(), out.cast()),
    |key, out| all!(project!(|key: i64| out == { read(key)? })),
    typed,
    tested,
    iterated,
    tried,
    built,
    formatted,
    wrapped,
    computed,
    from_a_fragment,
];

fn errors(query: &Query<Answer>) -> Vec<Error> {
    let tuned = tunings().into_iter().map(|(_, tuning)| tuning.apply(query));
    let all =
        tuned.chain([query.clone(), query.clone().depth_first(), query.clone().parallel(), query.clone().any_order()]);
    all.map(|query| query.to_vec().unwrap_err()).collect()
}

#[test]
fn a_question_mark_gives_the_value_of_an_ok() {
    for relation in RELATIONS {
        assert_eq!(answers(run!(|q| relation(2, q))), ["20"]);
    }
}

#[test]
fn an_error_stops_the_query_and_is_never_taken_for_a_failure() {
    for relation in RELATIONS.into_iter().chain([tabled as Relation]) {
        for query in [
            run!(|q| relation(-1, q)),
            run!(|_| not!(relation(-1, _))),
            run!(|q| conda!(relation(-1, _), q == 0)),
            run!(|_| condu!(relation(-1, _), succeed())),
            run!(|q| findall!(q, |x| relation(-1, x))),
        ] {
            for error in errors(&query) {
                assert_eq!((error.kind(), error.downcast_ref()), (ErrorKind::User, Some(&Down(-1))));
                assert_eq!(error.source().unwrap().downcast_ref(), Some(&Down(-1)));
                let text = error.to_string();
                assert!(!text.contains("is down") && text.contains("errors.rs:"), "{text}");
                assert!(format!("{error:?}").ends_with("): store -1 is down"), "{error:?}");
            }
        }
    }
}

#[test]
fn try_gives_the_items_before_the_first_error() {
    let (query, line) = (run!(|q: i64| each!(q, try [1, 2, -3, 4, -5].into_iter().map(read))), line!());
    let seen: Vec<_> = query
        .iter()
        .map(|answer| answer.map_err(|error| (error.source().unwrap().to_string(), error.location())))
        .collect();
    assert_eq!(seen, [Ok(10), Ok(20), Err(("store -3 is down".to_owned(), Some((file!(), line))))]);
}

#[test]
fn any_error_that_can_be_boxed_will_do() {
    let message = |query| errors(&query)[0].source().unwrap().to_string();
    assert_eq!(message(run!(|_| pred!(|| None.ok_or("borrowed")?))), "borrowed");
    assert_eq!(message(run!(|_| pred!(|| Err("owned".to_owned())?))), "owned");
    let inferred_late = run!(|_| pred!(|| {
        let number = "x".parse()?;
        i64::is_positive(number)
    }));
    assert!(errors(&inferred_late)[0].downcast_ref::<ParseIntError>().is_some());
}

#[test]
fn an_error_that_converts_into_ours_passes_through() {
    #[derive(Debug)]
    struct Both;
    struct OnlyOurs;
    impl fmt::Display for Both {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("both")
        }
    }
    impl std::error::Error for Both {}
    impl From<Both> for Error {
        fn from(_: Both) -> Self {
            Self::new(ErrorKind::Overflow, "both")
        }
    }
    impl From<OnlyOurs> for Error {
        fn from(_: OnlyOurs) -> Self {
            Self::new(ErrorKind::Overflow, "ours")
        }
    }

    for query in [
        run!(|_| pred!(|| Err(Both)?)),
        run!(|_| pred!(|| Err(OnlyOurs)?)),
        run!(|_| pred!(|| crate::support::TOO_LARGE.to_term()? == term!(0))),
        run!(|_| pred!(|| in_place!(crate::support::TOO_LARGE.to_term()? == term!(0)))),
        run!(|q| each!(q, try [Err::<i64, _>(Both)])),
        run!(|q| project!(|| q == { if read(1)? == 10 { return Err(OnlyOurs.into()) } else { 1 } })),
    ] {
        assert_eq!(errors(&query)[0].kind(), ErrorKind::Overflow);
    }
}

#[test]
fn return_gives_the_value_of_code_that_also_has_a_question_mark() {
    let tested = run!(|n| {
        membero(n, [-1, 1, 2]);
        pred!(|n: i64| {
            if n < 0 {
                return true;
            }
            read(n)? == 20
        })
    });
    assert_eq!(answers(tested), ["-1", "2"]);
    let built = run!(|n| {
        membero(n, [-1, 1]);
        project!(|n: i64| rust!(if n < 0 { return succeed() } else { read(n).map(|_| fail())? }))
    });
    assert_eq!(answers(built), ["-1"]);
}

#[test]
fn inner_closures_functions_and_futures_keep_their_own_exits() {
    let query = run!(|n| {
        membero(n, [1, 2]);
        pred!(|n: i64| {
            fn first<T: ?Sized + AsRef<[i64]>>(items: &T) -> Option<i64> {
                Some(*items.as_ref().first()? + 1)
            }
            let annotated = |n: i64| -> Option<i64> { Some(n.checked_sub(1)? + 1) };
            let (bare, ten) = (move |a: i64, b| Ok::<i64, ()>(a).ok()?.checked_add(b), read(1)?);
            let returning = || 1 + if n > 0 { return 1 } else { 0 };
            drop(async move { Some(n.checked_add(1)? + 1) });
            let matched = match n {
                1 | 3 => read(0)?,
                _ => read(n)? | read(0)?,
            };
            let all = [first(&[n]), annotated(n), bare(n, ten), in_a_closure!(n.checked_neg()? * 2)];
            n < 0 || read(n)? == matched && all == [3, 2, 12, -4].map(Some) && returning() == 1
        })
    });
    assert_eq!(answers(query), ["2"]);
    assert_eq!(answers(run!(|_| pred!(|| in_a_closure!(i64::MIN.checked_neg()? + 1).is_none()))).len(), 1);
}

#[test]
fn a_variable_in_a_typed_answer_says_what_to_do() {
    let error = run!(|items: Vec<i64>| items == [1, _]).first().unwrap_err();
    assert!(error.to_string().contains("write `items: Term` or give no type"), "{error}");
}

#[test]
fn an_error_says_whether_it_is_a_limit() {
    let (endless, token) = (run!(|l| membero(0, l)), kanren_core::CancelToken::new());
    token.cancel();
    for query in [
        endless.clone().max_steps(100),
        endless.clone().max_memory(1 << 16),
        endless.clone().timeout(std::time::Duration::ZERO),
        endless.cancel_on(&token),
    ] {
        assert!(query.to_vec().unwrap_err().is_limit());
    }
    let error = term!(:a).get::<u8>().unwrap_err();
    assert_eq!((error.is_limit(), error.location()), (false, None));
}
