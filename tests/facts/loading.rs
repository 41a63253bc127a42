//! Loading records from a reader that may fail.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::convert::Infallible;

use kanren_core::prelude::*;
use kanren_core::{Error, LoadError, ToTerm};
use serde::Deserialize;
use serde_json::json;

use crate::edge;

db_rel!(stock(item: String, count: u8), known(item));

#[derive(Deserialize, Logic)]
struct Record {
    count: i64,
    note: Option<String>,
    item: String,
}

fn load_csv(db: &mut Db, text: &str) -> Result<usize, LoadError> {
    db.load(stock, csv::Reader::from_reader(text.as_bytes()).deserialize::<Record>())
}

fn refusal(record: impl ToTerm) -> String {
    Db::new().load(stock, [Ok::<_, Infallible>(record)]).unwrap_err().to_string()
}

#[test]
fn csv_records_load_by_field_name() {
    let mut db = db![stock("nail", 9)];
    assert_eq!(load_csv(&mut db, "note,item,count\n,\"nut, small\",3\nold,nail,9\n,bolt,0\n").unwrap(), 2);
    assert_eq!(format!("{db:?}"), r#"{stock("nail", 9), stock("nut, small", 3), stock("bolt", 0)}"#);
}

#[test]
fn tuples_lists_and_single_values_load_by_position() {
    let mut db = Db::new();
    db.load(edge, csv::Reader::from_reader(&b"a,b\n1,2\n"[..]).deserialize::<(u8, f64)>()).unwrap();
    db.load(edge, csv::Reader::from_reader(&b"a,b\n1,2\n"[..]).deserialize::<Vec<String>>()).unwrap();
    db.load(known, std::io::BufRead::lines(&b"nut\n"[..])).unwrap();
    assert_eq!(db, db![edge(1, 2.0), edge("1", "2"), known("nut")]);
}

#[test]
fn a_bad_record_is_named_and_changes_nothing() {
    let mut db = db![stock("nail", 9)];
    let unreadable = load_csv(&mut db, "item,count,note\nnut,3,\nbolt,many,\n").unwrap_err();
    assert_eq!(unreadable.record(), 2);
    assert!(unreadable.get_ref().is::<csv::Error>());

    let unfit = load_csv(&mut db, "item,count,note\nnut,3,\nbolt,4,\npin,300,\n").unwrap_err();
    assert_eq!(unfit.to_string(), "record 3 for `stock`: `count`: expected `u8`, found `300`");
    assert_eq!(unfit.get_ref().downcast_ref::<Error>().map(Error::kind), Some(ErrorKind::Conversion));
    assert_eq!(db, db![stock("nail", 9)]);
}

#[test]
fn a_record_must_fit_the_columns() {
    #[derive(Logic)]
    struct Other {
        item: String,
    }
    assert!(refusal(("nut", 1, 2)).ends_with("does not have one value for each of the columns (item, count)"));
    assert!(refusal(Other { item: "nut".into() }).ends_with("has no field `count`"));
    assert!(refusal(("nut", Term::var())).contains("a fact holds no variables"));
    assert!(refusal(("nut", crate::support::TOO_LARGE)).contains("it is too large"));
}

/// The facts that `records` give, or why they give none.
fn loaded<C>(relation: impl kanren_core::FactRelation<C>, records: impl IntoIterator<Item: ToTerm>) -> String {
    let mut db = Db::new();
    match db.load(relation, records.into_iter().map(Ok::<_, Infallible>)) {
        Ok(_) => format!("{db:?}"),
        Err(error) => error.to_string(),
    }
}

#[test]
fn maps_and_json_objects_load_by_key() {
    let object = json!({ "to": "a", "from": "b" });
    let symbols = HashMap::from([(kanren_core::Symbol::new("to"), "a"), ("from".into(), "b"), ("via".into(), "c")]);
    for db in [
        loaded(edge, [&object]),
        loaded(edge, [object.as_object().unwrap()]),
        loaded(edge, [Box::new(BTreeMap::from([("to", "a"), ("from", "b")]))]),
        loaded(edge, [symbols]),
        loaded(edge, [vec![("to", "a"), ("via", "c"), ("from", "b")]]),
        loaded(edge, [json!(["b", "a"])]),
    ] {
        assert_eq!(db, r#"{edge("b", "a")}"#);
    }
    assert_eq!(loaded(known, [json!({ "item": [1] })]), "{known([1])}");
    assert!(loaded(edge, [json!({ "to": 1, "form": 2 })]).ends_with("has no key `from`"));
    assert!(loaded(known, [json!({})]).ends_with("has no key `item`"));
}

#[test]
fn a_record_needs_exactly_one_reading() {
    #[derive(Logic)]
    struct Chain {
        link: Option<Box<Chain>>,
    }
    db_rel!(route(stops: Vec<Term>), name(text: String), chained(link: Chain), anything(link: Term));
    for refusal in [
        loaded(route, [vec![vec![1, 2]]]),
        loaded(known, [[1]]),
        loaded(edge, [term!({ json!({ "from": 1, "to": 2 }) })]),
        loaded(edge, [[("from", 1), ("to", 2)]]),
        loaded(anything, [Chain { link: None }]),
    ] {
        assert!(refusal.contains("can be read") && refusal.contains("tuple"), "{refusal}");
    }
    assert!(loaded(known, [[1, 2]]).contains("does not have one value for each"));
    assert!(loaded(route, [vec![term!(1), term!(2)]]).contains("does not have one value for each"));

    assert_eq!(loaded(route, [vec![1, 2], vec![3], vec![]]), "{route([1, 2]), route([3]), route([])}");
    assert_eq!(loaded(route, [([1, 2],)]), "{route([1, 2])}");
    assert_eq!(loaded(route, [vec![term!([1, 2])]]), "{route([1, 2])}");
    assert_eq!(loaded(name, [["ann"]]), r#"{name("ann")}"#);
    assert_eq!(loaded(chained, [Chain { link: None }]), "{chained(Chain { link: None })}");
    assert_eq!(loaded(edge, [[("a", 1), ("b", 2)]]), r#"{edge(("a", 1), ("b", 2))}"#);
}

#[test]
fn a_repeat_within_one_call_is_refused_unless_it_is_to_be_merged() {
    let rows = |rows: &'static [(i64, i64)]| rows.iter().map(Ok::<_, Infallible>);
    let mut db = db![edge(1, 2)];
    for (repeating, record) in [(&[(3, 4), (5, 6), (3, 4)][..], 3), (&[(1, 2), (1, 2)], 2)] {
        let error = db.load(edge, rows(repeating)).unwrap_err();
        assert!(error.record() == record && error.to_string().contains("`load_distinct`"), "{error}");
    }
    // These differ only in a field that is no column.
    assert_eq!(load_csv(&mut db, "item,count,note\nnut,3,old\nnut,3,new\n").unwrap_err().record(), 2);
    assert_eq!(db, db![edge(1, 2)]);

    assert_eq!(db.load(edge, rows(&[(3, 4), (1, 2)])).unwrap(), 1);
    assert_eq!(db.load_distinct(edge, rows(&[(5, 6), (1, 2), (5, 6), (1, 2)])).unwrap(), 1);
    assert_eq!(db, db![edge(1, 2), edge(3, 4), edge(5, 6)]);
}

#[test]
fn a_typed_column_converts_what_was_stored_in_an_older_form() {
    #[derive(Logic, PartialEq, Eq, PartialOrd, Ord)]
    enum Level {
        Low,
        High,
    }
    db_rel!(old(ratio: f32, levels: BTreeSet<Level>, ports: Vec<u16>, weight: f64));
    let row = vec![term!({ f64::from(0.1_f32) }), term!([Level::High, Level::Low]), term!([22.0, 80]), term!(10)];
    assert_eq!(loaded(old, [row]), "{old(0.1, [Low, High], [22, 80], 10.0)}");
    assert!(refusal(("nut", 1.5)).ends_with("`count`: expected `u8`, found `1.5`"));
}
