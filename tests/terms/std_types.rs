//! The standard library's types, into a query and out again.

use crate::support::answers;
use kanren_core::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

#[track_caller]
pub fn comes_back<T: Logic + PartialEq + Debug>(value: T) {
    let term = term!(value);
    assert_eq!(run!(|q: T| membero(q, [term])).to_vec().unwrap(), [value]);
}

#[track_caller]
pub fn refusal<T: Logic + Debug>(term: Term) -> ErrorKind {
    run!(|q: T| q == term).first().unwrap_err().kind()
}

#[test]
fn an_integer_that_is_never_zero_is_a_plain_one() {
    comes_back((NonZero::<u64>::MAX, NonZero::<i8>::MIN));
    assert_eq!(term!({ NonZero::<u8>::MIN }), term!(1));
    assert_eq!([0, -1].map(|n| refusal::<NonZero<u32>>(term!(n))), [ErrorKind::Conversion; 2]);
}

#[test]
fn scalars_come_back_unchanged() {
    comes_back((i8::MIN, i16::MIN, i32::MIN, i64::MIN, i64::MAX, isize::MIN, i128::from(i64::MIN)));
    comes_back((u8::MAX, u16::MAX, u32::MAX, u64::MAX, usize::MAX, 7_u128, u128::MAX, i128::MIN));
    comes_back((0.1_f32, f64::MIN_POSITIVE, f64::INFINITY, true, char::MAX, (), String::from("nul \0 and é")));
    // Either side of every width that a machine word might hold in place.
    comes_back(Vec::from_iter(
        (0..63).flat_map(|bits| [1_i64 << bits, (1 << bits) - 1, -(1 << bits), -(1 << bits) - 1]),
    ));
}

#[test]
fn containers_come_back_unchanged() {
    comes_back((Some(Some(1)), Some(None::<u8>), Ok::<u8, String>(1), Err::<u8, String>("no".into())));
    comes_back((vec![vec![1], vec![]], [[1, 2], [3, 4]], VecDeque::from([1, 2]), (1,), PhantomData::<str>));
    comes_back((Box::new(1), Rc::new(vec![2]), Arc::<str>::from("three"), Box::<[u8]>::from([4])));
    comes_back((BTreeSet::from([2, 1]), HashSet::<i64>::from_iter(0..50)));
    comes_back((BTreeMap::from([('a', 1)]), HashMap::<i64, bool>::from_iter((0..50).map(|n| (n, n % 2 == 0)))));
}

#[test]
fn widths_strings_and_lists_are_each_one_type() {
    assert_eq!(
        answers(run!(|q| {
            q == { 1_u8 };
            q == { 1_i128 };
            q == { Box::new(1_usize) };
            q == 1
        })),
        ["1"]
    );
    assert_eq!(
        answers(run!(|q| {
            q == { String::from("a") };
            q == { "a" };
            q == "a"
        })),
        ["\"a\""]
    );
    assert_eq!(
        answers(run!(|q| {
            q == { vec![1, 2] };
            q == { [1, 2] };
            q == { &[0, 1, 2][1..] };
            q == [1, 2]
        })),
        ["[1, 2]"]
    );
}

#[test]
fn maps_and_sets_are_sorted_lists() {
    assert_eq!(term!({ HashSet::<i64>::from_iter(-20..20) }), term!({ Vec::from_iter(-20..20) }));
    assert_eq!(term!({ HashMap::from([("b", 1), ("a", 2), ("ab", 3)]) }), term!([("a", 2), ("ab", 3), ("b", 1)]));
}

#[test]
fn a_term_of_another_type_is_refused() {
    let refusals = [
        refusal::<u8>(term!(256)),
        refusal::<u64>(term!(-1)),
        refusal::<i64>(term!(1.0)),
        refusal::<String>(term!(:symbol)),
        refusal::<Vec<u8>>(term!((1, 2))),
        refusal::<Vec<u8>>(term!([1, ..2])),
        term!([1]).get::<[u8; 2]>().unwrap_err().kind(),
        refusal::<(u8, u8)>(term!((1, 2, 3))),
        refusal::<Option<u8>>(term!(1)),
        refusal::<BTreeMap<u8, u8>>(term!([(1, 1), (1, 2)])),
    ];
    assert_eq!(refusals, [ErrorKind::Conversion; 10]);
    assert_eq!([refusal::<Vec<u8>>(term!([1, ..])), refusal::<Option<u8>>(term!(Some(_)))], [ErrorKind::Unbound; 2]);
}

#[test]
fn an_answer_that_does_not_convert_leaves_the_others() {
    let seen: Vec<_> =
        run!(|n: u8| membero(n, [1, 300, _, 2])).iter().map(|n| n.map_err(|error| error.kind())).collect();
    assert_eq!(seen, [Ok(1), Err(ErrorKind::Conversion), Err(ErrorKind::Unbound), Ok(2)]);
}

#[test]
fn times_are_nanoseconds() {
    let (wait, early) = (Duration::new(2, 5), UNIX_EPOCH - Duration::from_millis(1500));
    assert_eq!(
        term!((wait, early, Duration::MAX)).to_string(),
        "(2000000005, -1500000000, 18446744073709551615999999999)"
    );
    comes_back((Duration::ZERO, Duration::MAX, early, SystemTime::now()));
    assert_eq!(run!(|end: SystemTime| fd!(end == early + wait)).to_vec().unwrap(), [early + wait]);
    assert_eq!(run!(|short: Duration| fd!(short < 2)).to_vec().unwrap(), [0, 1].map(Duration::from_nanos));
    for refused in
        [refusal::<Duration>(term!(-1)), refusal::<Duration>(term!(u128::MAX)), refusal::<SystemTime>(term!(i128::MAX))]
    {
        assert_eq!(refused, ErrorKind::Conversion);
    }
}

#[test]
fn paths_and_addresses_are_strings() {
    let (path, socket) = (Path::new("src/é.rs"), SocketAddr::from((Ipv6Addr::LOCALHOST, 80)));
    assert_eq!(term!((path, Ipv4Addr::LOCALHOST, socket)), term!(("src/é.rs", "127.0.0.1", "[::1]:80")));
    comes_back((path.to_owned(), Arc::<Path>::from(path), IpAddr::from([192, 0, 2, 1]), Ipv6Addr::LOCALHOST, socket));
    assert_eq!(refusal::<Ipv4Addr>(term!("::1")), ErrorKind::Conversion);
    assert_eq!(refusal::<PathBuf>(term!(:src)), ErrorKind::Conversion);

    db_rel!(host(address: IpAddr));
    assert_eq!(fact!(host("0:0:0:0:0:0:0:1")).to_string(), r#"host("::1")"#);
}

#[test]
#[cfg(unix)]
fn a_path_that_is_not_text_is_refused() {
    let path = Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"a\xff"));
    assert_eq!(try_term!(path).unwrap_err().kind(), ErrorKind::Conversion);
}
