//! `#[logic(text)]` and `#[logic(skip)]`.

use std::fmt;
use std::str::FromStr;

use crate::std_types::{comes_back, refusal};
use crate::support::in_every_search;
use kanren_core::prelude::*;

/// Stands for a type of another crate.
#[derive(Clone, Debug, Default, PartialEq)]
struct Version(u32);

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl FromStr for Version {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        text.trim_start_matches('v').parse().map(Self).map_err(drop)
    }
}

#[derive(Logic, Clone, Debug, PartialEq)]
struct Release {
    #[logic(skip)]
    cached: Version,
    #[logic(text)]
    version: Version,
    id: u8,
}

#[derive(Logic, Debug, PartialEq)]
enum Event<T> {
    Port(#[logic(text)] u16, bool),
    Tagged(#[logic(text)] T),
    Noted(#[logic(skip)] Version, u8, char),
    Seen(u8, #[logic(skip)] Vec<T>),
    Idle(#[logic(skip)] Version),
}

fn release(version: u32, id: u8) -> Release {
    Release { cached: Version(0), version: Version(version), id }
}

#[test]
fn a_text_field_is_a_string_whatever_its_type() {
    assert_eq!(term!({ release(2, 1) }).to_string(), r#"Release { version: "v2", id: 1 }"#);
    comes_back((release(2, 1), Event::<u8>::Port(80, true), Event::Tagged(1.5)));
    assert_eq!(run!(|q: Event<u8>| q == Event::Port("80", true)).to_vec().unwrap(), [Event::Port(80, true)]);
    assert_eq!(refusal::<Release>(term!(Release { version: "soon", id: 1, .. })), ErrorKind::Conversion);
    assert_eq!(refusal::<Release>(term!(Release { id: 1, .. })), ErrorKind::Unbound);
}

#[test]
fn a_variable_in_a_text_field_is_a_string_between_bars() {
    defne! {
        fn width(release: Release, n) { (Release { version, .. }, _) => when!(|version| n == { version.len() }) }
        fn digits(event, n) { (Event::Port(port, _), _) => when!(|port| n == { port.len() }) }
    }
    assert_eq!(in_every_search(run!(|n| width({ release(10, 1) }, n))), ["3"]);
    assert_eq!(in_every_search(run!(|n| digits({ Event::<u8>::Port(8080, true) }, n))), ["4"]);
}

#[test]
fn text_sorts_as_text_and_a_column_holds_one_spelling() {
    let releases = [release(9, 1), release(10, 1)];
    assert_eq!(
        run!(|first: Release| findall!(min(first), |it| membero(it, releases))).to_vec().unwrap(),
        releases[1..]
    );
    db_rel!(known(release: Release));
    let (mut db, spelt) = (Db::new(), term!(Release { version: "007", id: 1, .. }));
    db.insert(fact!(known(spelt)));
    assert!(run!(|_| known({ release(7, 1) })).with_db(&db).exists().unwrap());
}

#[test]
fn a_skipped_field_is_left_out_and_comes_back_as_its_default() {
    let (old, new) = (Release { cached: Version(4), ..release(2, 1) }, Release { cached: Version(5), ..release(2, 1) });
    assert_eq!(run!(|q: Release| all!(q == old; q == new)).to_vec().unwrap(), [release(2, 1)]);

    let events = [Event::Noted(Version(3), 1, 'c'), Event::Seen(2, vec![9_u8]), Event::Idle(Version(3))];
    assert_eq!(term!(events).to_string(), "[Noted(1, 'c'), Seen(2), Idle]");
    let expected = [Event::Noted(Version(0), 1, 'c'), Event::Seen(2, vec![]), Event::Idle(Version(0))];
    assert_eq!(term!(events).get::<Vec<Event<u8>>>().unwrap(), expected);
    let query = run!(|a, b, c| events == [Event::Noted(.., a, b), Event::Seen(c, ..), Event::Idle(..)]);
    assert_eq!(in_every_search(query), ["(1, 'c', 2)"]);
}

#[test]
fn a_type_is_finite_by_the_fields_of_its_terms() {
    #[derive(Logic, Debug, PartialEq)]
    struct Switch(bool, #[logic(skip)] String);
    assert_eq!(run!(|_switch: Switch| succeed()).to_vec().unwrap(), [false, true].map(|on| Switch(on, String::new())));

    #[derive(Logic, Debug)]
    struct Spelt(#[logic(text)] bool);
    assert_eq!(run!(|_spelt: Spelt| succeed()).first().unwrap_err().kind(), ErrorKind::Unbound);
}
