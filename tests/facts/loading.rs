//! Loading records from a reader that may fail.

use std::convert::Infallible;

use kanren_core::prelude::*;
use kanren_core::{Error, LoadError, ToTerm};
use serde::Deserialize;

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
    assert!(refusal(("nut", u64::MAX)).contains("does not fit in `i64`"));
}
