//! The macros, and a database as a collection.

use kanren_core::Symbol;
use kanren_core::prelude::*;

use crate::edge;
use crate::support::*;

#[derive(Logic, Clone, Debug, PartialEq)]
struct Person {
    name: String,
    born: u16,
}

db_rel! {
    /// Docs and attributes pass through.
    #[inline]
    pub(crate) lives(who: Person, city: Symbol);
    raining(),
    r#type(_, r#as),
}

mod other {
    kanren_core::db_rel!(pub edge(from, to));
}

#[test]
fn typed_columns_take_derived_values_and_patterns() {
    let ada = Person { name: "Ada".into(), born: 1815 };
    let db = db![lives(ada, :london), lives(Person { name: "Alan", born: 1912 }, :wilmslow)];
    assert_eq!(run!(|who: Person| lives(who, :london)).with_db(&db).to_vec().unwrap(), [ada]);
    assert_eq!(shown(run!(|city| lives(Person { born: 1912, .. }, city)).with_db(&db)), [":wilmslow"]);
}

#[test]
fn a_relation_may_have_no_columns_or_odd_names() {
    let mut db = db![raining(), raining(), r#type(1, 2)];
    assert_eq!(format!("{db:?}"), "{raining(), type(1, 2)}");
    assert_eq!(shown(run!(|_q| raining()).with_db(&db)).len(), 1);
    assert!(db.remove(&fact!(raining())));
    assert_eq!(shown(run!(|_q| raining()).with_db(&db)), NONE);
}

#[test]
fn relations_of_one_name_are_different() {
    let db = db![edge(1, 2), other::edge(1, 3), other::edge(1, 2)];
    assert_eq!(shown(run!(|q| edge(1, q)).with_db(&db)), ["2"]);
    assert_eq!(shown(run!(|q| other::edge(1, q)).with_db(&db)), ["3", "2"]);
    assert_ne!(fact!(edge(1, 2)), fact!(other::edge(1, 2)));
}

#[test]
fn a_relation_is_an_ordinary_function() {
    fn flipped(relation: fn(Term, Term) -> Goal, a: Term, b: Term) -> Goal {
        all!(relation(b, a))
    }
    let query = run!(|q| rust!(flipped(edge, term!(2), q)));
    assert_eq!(shown(query.with_db(&db![edge(1, 2)])), ["1"]);
}

#[test]
fn a_query_without_a_database_names_the_relation() {
    let error = run!(|q| edge(q, 1)).first().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoDatabase);
    assert!(error.to_string().contains("`edge`") && error.to_string().contains("with_db"), "{error}");
    assert_eq!(shown(run!(|q| edge(q, 1)).with_db(&db![])), NONE);
}

#[test]
fn answers_before_a_missing_database_still_come() {
    let mut answers = run!(|q: i64| conde!(edge(q, _), q == 1)).into_iter();
    assert_eq!(answers.next().unwrap().unwrap(), 1);
    assert_eq!(answers.next().unwrap().unwrap_err().kind(), ErrorKind::NoDatabase);
}

#[test]
fn what_is_not_a_fact_is_an_error() {
    let (open, huge) = (term!([1, _]), crate::support::TOO_LARGE);
    let message = try_fact!(edge(1, open)).unwrap_err().to_string();
    assert_eq!(message, "a fact holds no variables, but column `to` of `edge` is `[1, _0]`");
    assert_eq!(try_fact!(edge(huge, 1)).unwrap_err().kind(), ErrorKind::Overflow);
    assert!(try_fact!(membero(1, [1])).unwrap_err().to_string().starts_with("`membero` has no facts"));
}

#[test]
fn a_fact_knows_where_it_was_written() {
    let (mut db, line) = (db![edge(1, 2)].union(&db![edge(3, 4)]), line!());
    let locations = |db: &Db| db.iter().map(|fact| fact.location()).collect::<Vec<_>>();
    assert_eq!(locations(&db), [Some((file!(), line)); 2]);
    // The loaded fact takes the row of the removed one.
    db.remove(&fact!(edge(1, 2)));
    db.load(edge, [Ok::<_, String>((5, 6))]).unwrap();
    assert_eq!(locations(&db), [Some((file!(), line)), None]);
}

#[test]
#[should_panic = "a fact holds no variables"]
#[allow(deprecated, reason = "the macro warns of this")]
fn fact_panics_on_a_variable() {
    fact!(edge(_, 1));
}

#[test]
#[should_panic = "it is too large"]
fn db_panics_on_overflow() {
    db![edge(1, crate::support::TOO_LARGE)];
}

#[test]
#[should_panic = "pass `edge` itself"]
fn listing_refuses_a_function_that_only_calls_a_fact_relation() {
    db![edge(1, 2)].facts_of(|a: Term, b: Term| edge(b, a)).count();
}

#[test]
fn a_database_lists_one_relation_after_another() {
    let db = db![edge(1, 2), raining(), edge(0, 1)];
    let mut facts = (&db).into_iter();
    assert_eq!((facts.len(), facts.next(), facts.len()), (3, Some(fact!(edge(1, 2))), 2));
    assert_eq!(format!("{facts:?}"), "[edge(0, 1), raining()]");
    assert_eq!([db.facts_of(edge).len(), db.facts_of(raining).len(), db.facts_of(other::edge).len()], [2, 1, 0]);
    assert_eq!(Db::from_iter(db.clone()), db);
}

#[test]
fn a_union_keeps_the_order_of_both_and_changes_neither() {
    let (left, right) = (db![edge(1, 2), edge(2, 3)], db![raining(), edge(0, 1), edge(1, 2)]);
    assert_eq!(format!("{:?}", left.union(&right)), "{edge(1, 2), edge(2, 3), edge(0, 1), raining()}");
    assert_eq!(left.union(&right), right.union(&left));
    assert_eq!((left.len(), right.len()), (2, 3));
    assert_ne!(left, db![edge(1, 2), edge(3, 2)]);
    assert_ne!(left, db![other::edge(1, 2), other::edge(2, 3)]);
}

#[test]
fn a_written_fact_fits_its_columns() {
    db_rel!(age(name: &str, years: u8), weight(kilos: f64), mixed(items: Vec<kanren_core::Any>, json: serde_json::Value));
    let (large, number, symbol) = (300, term!(10), term!(:ada));
    let (error, line) = (try_fact!(age("Ada", large)).unwrap_err(), line!());
    assert_eq!((error.kind(), error.location()), (ErrorKind::Conversion, Some((file!(), line))));
    assert!(error.to_string().starts_with("`years`: expected `u8`, found `300`"), "{error}");
    assert!(try_fact!(age(symbol, 36)).is_err() && try_fact!(lives(number, :london)).is_err());

    let through_a_function = |years: Term| age(term!("Ada").cast(), years.cast());
    assert!(try_fact!(through_a_function(large)).is_err());
    assert_eq!(fact!(weight(number)), fact!(weight(10.0)));
    assert_eq!(fact!(mixed([1, :a], 2)).to_string(), "mixed([1, :a], 2)");
}

#[test]
fn a_fact_has_one_zero() {
    on_a_small_stack(|| {
        for depth in [0, 2, 20_000] {
            let [minus, plus] =
                [-0.0, 0.0].map(|zero| (0..depth).fold(term!(zero), |inner, _| term!(([inner], -1.5, ()))));
            let db: Db = (0..9).map(|at| fact!(edge(at, minus))).collect();
            assert!(db.contains(&fact!(edge(1, plus))));
            assert_eq!(run!(|at| edge(at, plus)).with_db(&db).to_vec().unwrap().len(), 9);
        }
    });
}

#[test]
fn a_part_at_any_depth_is_held_as_its_type_would_write_it() {
    #[derive(Logic)]
    enum Chain {
        End(f64),
        Link(u8, Box<Chain>),
    }
    db_rel!(held(chain: Chain));
    for depth in [0, 3, 100] {
        let chain = |end: Term| (0..depth).fold(term!(Chain::End(end)), |rest, _| term!(Chain::Link(1, rest)));
        assert_eq!(fact!(held({ chain(term!(2)) })).terms(), [chain(term!(2.0))]);
    }
}
