//! What is stored comes back the same, from a text format and from a binary one.

use std::fmt::Debug;

use fastrand::Rng;
use kanren_core::prelude::*;
use kanren_core::{Symbol, View};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Shape;
use crate::support::*;

#[track_caller]
fn round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) -> T {
    assert_eq!(&postcard::from_bytes::<T>(&postcard::to_allocvec(value).unwrap()).unwrap(), value);
    assert_eq!(&serde_json::from_value::<T>(serde_json::to_value(value).unwrap()).unwrap(), value);
    let back = serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap();
    assert_eq!(&back, value);
    back
}

fn random_term(rng: &mut Rng, variables: &[Term], depth: u32) -> Term {
    let text: String =
        (0..rng.usize(..20)).map(|_| if rng.bool() { rng.char(..'\u{80}') } else { rng.char(..) }).collect();
    let choice = rng.u32(..if depth == 0 { 8 } else { 14 });
    let mut parts = |count| Vec::from_iter((0..count).map(|_| random_term(rng, variables, depth - 1)));
    match choice {
        0 => variables[rng.usize(..variables.len())].clone(),
        1 => term!({ rng.i64(..) >> rng.u32(..64) }),
        2 => term!({ f64::from_bits(rng.u64(..)) }),
        3 => term!({ rng.bool() }),
        4 => term!({ rng.char(..) }),
        5 => term!(text),
        6 => Term::symbol(&text),
        7 => term!(Shape::Dot),
        8 | 9 => Term::list(parts(text.len() % 4)),
        10 => Term::list_with_tail(parts(2), parts(1).remove(0)),
        11 => Term::tuple(parts(text.len() % 4)),
        12 => term!(Shape::Line({ parts(1).remove(0) }, _)),
        _ => term!(Some(Shape::Circle { radius: { parts(1).remove(0) } })),
    }
}

#[test]
fn random_terms() {
    let (mut rng, variables) = (Rng::with_seed(1), [(); 3].map(|()| Term::var()));
    for _ in 0..1500 {
        round_trip(&random_term(&mut rng, &variables, 4));
    }
}

#[test]
fn numbers_keep_every_bit() {
    for integer in [i64::MIN, i64::MAX, 1 << 53, (1 << 53) - 1, -(1 << 53)] {
        assert_eq!(round_trip(&term!(integer)).get::<i64>().unwrap(), integer);
    }
    let odd = [-0.0, f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, 5e-324, 0.1 + 0.2];
    for float in odd.into_iter().chain([f64::from_bits(0x7ff0_0000_0000_0123)]) {
        assert_eq!(round_trip(&term!(float)).get::<f64>().unwrap().to_bits(), float.to_bits());
    }
}

#[test]
fn variables_keep_their_identity_within_one_value() {
    let x = Term::var();
    let back = round_trip(&term!((x, _, x)));
    assert_eq!(shown(run!(|q| back == (1, 2, q))), ["1"]);
    let View::Tuple([first, ..]) = back.view() else { panic!("{back}") };
    assert_eq!(
        shown(run!(|q| {
            first == 1;
            x == q
        })),
        ["_0"]
    );
}

#[test]
fn typed_terms_and_symbols() {
    let circle: Term<Shape> = term!(Shape::Circle { radius: 1.5 }).cast();
    assert_eq!(round_trip(&circle).get::<Shape>().unwrap(), Shape::Circle { radius: 1.5 });
    assert_eq!(serde_json::to_string(&round_trip(&Symbol::new("pall mall"))).unwrap(), r#""pall mall""#);
}

#[test]
fn answers_keep_their_constraints() {
    let query = run!(|a, b, c, d| {
        conde!((a, b) != (1, c), d != [Shape::Dot, ..], absento(Some(a), d), a == 1);
        conde!(
            {
                symbolo(b);
                numbero(c)
            },
            stringo(c),
            succeed()
        );
    });
    let answers = query.to_vec().unwrap();
    assert_eq!(answers.len(), 12);
    assert_eq!(format!("{:?}", round_trip(&answers)), format!("{answers:?}"));
}

#[test]
fn answers_keep_their_integer_constraints() {
    let query = run!(|x, y, z| {
        conde!(
            fd!(x >= 3 && x != 5 && x != 40),
            fd!(2 * x + y == z - 9223372036854775807),
            fresh!(|hidden| {
                fd!(x < hidden);
                fd!(hidden + z != y)
            }),
            fd!(abs(x - 1) * y == z % 7 || min(x, y) / 2 > max(z, 3) && x * x != y),
            fd::distinct([x, y, z, 4]),
        )
    });
    let answers = query.to_vec().unwrap();
    assert!(answers.len() == 5 && answers.iter().all(|answer| !answer.constraints().is_empty()));
    assert_eq!(format!("{:?}", round_trip(&answers)), format!("{answers:?}"));
}

#[test]
fn deep_and_long_terms_need_no_stack() {
    on_a_small_stack(|| {
        round_trip(&(0..15_000).fold(term!(0), |inner, _| term!([Some(inner)])));
        round_trip(&(0..15_000).fold(Term::var(), |tail, _| term!([1, ..tail])));
    });
}

#[test]
fn a_relation_is_saved_and_loaded_line_by_line() {
    db_rel!(drawn(name, shape: Shape));
    let db = db![drawn(:a, Shape::Dot), drawn("a", Shape::Line(1, 2))];
    let saved: String = db.facts_of(drawn).map(|fact| serde_json::to_string(fact.terms()).unwrap() + "\n").collect();
    let mut loaded = Db::new();
    loaded.load(drawn, saved.lines().map(serde_json::from_str::<Vec<Term>>)).unwrap();
    assert_eq!(loaded, db);
}
