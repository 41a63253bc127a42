//! How stored structs and variants find their types. Each test has types of its own, since their first use matters.

use std::collections::{BTreeSet, HashSet};

use kanren_core::View;
use kanren_core::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

fn opened(ty: &str, name: &str, fields: &[&str], parts: &[Value]) -> Term {
    let nodes =
        Vec::from_iter(parts.iter().flat_map(|part| part.as_array().unwrap().clone()).chain([json!({ "data": 0 })]));
    let constructor = json!({ "type": ty, "name": name, "arity": parts.len(), "fields": fields });
    serde_json::from_value(json!({ "version": 1, "constructors": [constructor], "term": nodes })).unwrap()
}

fn int(value: i64) -> Value {
    json!([{ "int": value }])
}

#[test]
fn a_type_without_a_name_opens_but_is_not_stored() {
    #[derive(Logic, Debug, PartialEq)]
    struct Ban(u32);
    let path = std::any::type_name::<Ban>();
    assert_eq!(opened(path, "Ban", &[], &[int(7)]).get::<Ban>().unwrap(), Ban(7));

    let answer = run!(|q| q != Ban(1)).first().unwrap().unwrap();
    for error in [serde_json::to_string(&term!([Some(Ban(7))])), serde_json::to_string(&answer)].map(Result::unwrap_err)
    {
        assert!(error.to_string().contains("#[logic(name") && error.to_string().contains(path), "{error}");
    }
    let unknown = opened("gone::Ban", "Ban", &[], &[int(7)]);
    assert_eq!(serde_json::from_str::<Term>(&serde_json::to_string(&unknown).unwrap()).unwrap(), unknown);
}

/// Checks a type whose fields were stored in another order. `$first` runs before anything is opened.
macro_rules! fields_match_by_name {
    ($test:ident, $name:literal, $first:expr) => {
        #[test]
        fn $test() {
            #[derive(Logic, Debug, Clone, PartialEq)]
            #[logic(name = $name)]
            struct Person { age: i64, tags: Vec<i64>, id: i64 }
            db_rel!(known(person));
            defrel! { #[tabled(min = person)] fn youngest(person) { known(person) } }

            let person = |id| Person { age: 50 - id, tags: vec![id], id };
            if $first {
                term!({ person(0) });
            }
            let tags = |id| json!([{ "int": id }, { "list": 1 }]);
            let stored = |id| opened($name, "Person", &["id", "age", "tags"], &[int(id), int(50 - id), tags(id)]);
            let old: Vec<Term> = (0..9).map(stored).collect();
            let db: Db = old.iter().map(|person| fact!(known(person))).collect();
            let (hashed, ordered) = (HashSet::<&Term>::from_iter(&old), BTreeSet::from_iter(&old));

            let query = run!(|age| known(Person { id: 7, age, .. })).with_db(&db);
            for query in [query.clone(), query.any_order()] {
                assert_eq!(shown(query), ["43"]);
            }
            for (id, old) in (0..).zip(&old) {
                let new = term!({ person(id) });
                assert_eq!(old.get::<Person>().unwrap(), person(id));
                assert!(*old == new && hashed.contains(&new) && ordered.contains(&new) && db.contains(&fact!(known(new))));
                assert_eq!(shown(run!(|q| { q == old; q == new; known(new) }).with_db(&db)), [format!("{:?}", person(id))]);
                let both = serde_json::to_string(&term!((old, new))).unwrap();
                assert_eq!(serde_json::from_str::<Term>(&both).unwrap().get::<(Person, Person)>().unwrap(), (person(id), person(id)));
            }
            let written = term!(Person { id: 1, tags: [], age: 2 });
            assert!(matches!(written.view(), View::Data(data) if data.fields() == [term!(2), term!([]), term!(1)]));
            for query in [run!(|p: Person| youngest(p)), run!(|p: Person| findall!(min(p), |x| known(x)))] {
                assert_eq!(query.with_db(&db).to_vec().unwrap(), [person(8)]);
            }
        }
    };
}

fields_match_by_name!(fields_match_when_the_type_is_used_first, "test.TypeFirst", true);
fields_match_by_name!(fields_match_when_the_data_is_opened_first, "test.DataFirst", false);

#[test]
fn stored_variants_have_a_rank_once_their_type_is_used() {
    #[derive(Logic)]
    #[logic(name = "test.Size")]
    enum Size {
        Small,
        Medium,
        Large,
    }
    defrel! { #[tabled(max = x)] fn largest(xs, x) { membero(x, xs) } }

    let [small, large, gone] = ["Small", "Large", "Gone"].map(|name| opened("test.Size", name, &[], &[]));
    let queries = |items: Term| {
        [
            run!(|m| findall!(max(m), |x| membero(x, items))),
            run!(|m| findall!(set([_, m]), |x| membero(x, items))),
            run!(|m| fresh!(|keys| {
                findall!(keys, |k| findall!(count(_) by k, |x| { membero(k, items); x == 1 }));
                keys == [_, m]
            })),
            run!(|m| largest(items, m)),
        ]
    };
    let (before, set) = (small.cmp(&large), BTreeSet::from([&small, &large]));
    assert_eq!(queries(term!([small, large])).map(failure), [ErrorKind::Conversion; 4]);
    assert_eq!(try_term!(set).unwrap_err().kind(), ErrorKind::Conversion);

    term!(Size::Medium);
    assert_eq!(queries(term!([small, large])).map(shown), [["Large"]; 4]);
    assert_eq!(queries(term!([small, gone])).map(failure), [ErrorKind::Conversion; 4]);
    assert_eq!((small.cmp(&large), term!(set)), (before, term!([Size::Small, Size::Large])));
}

#[test]
fn every_use_of_a_second_type_with_one_name_is_an_error() {
    #[derive(Logic, Debug, PartialEq)]
    #[logic(name = "test.Decision")]
    enum Refund {
        Granted(u32),
    }
    #[derive(Logic, Debug)]
    #[logic(name = "test.Decision")]
    enum Loan {
        Granted(u32),
        Denied,
    }

    let (refund, loan) = (term!(Refund::Granted(5)), Loan::Granted(5));
    let mut errors = vec![
        try_term!(loan).unwrap_err(),
        try_term!(Loan::Granted(5)).unwrap_err(),
        try_term!(Loan::Denied).unwrap_err(),
        refund.get::<Loan>().unwrap_err(),
    ];
    for query in [
        run!(|_| not!(refund == Loan::Granted(_))),
        run!(|_| not!(refund == Loan::Denied)),
        run!(|_| matche!((refund) { (Loan::Granted(_)), (Loan::Denied), (_) => fail() })),
    ] {
        errors.extend([query.clone(), query.clone(), query.any_order()].map(|query| query.to_vec().unwrap_err()));
    }
    for error in errors {
        assert!(error.kind() == ErrorKind::Conversion && error.to_string().contains("\"test.Decision\""), "{error}");
    }
    assert_eq!(opened("test.Decision", "Granted", &[], &[int(5)]).get::<Refund>().unwrap(), Refund::Granted(5));
}

#[test]
fn a_wildcard_opens_but_stands_in_no_goal_or_fact() {
    db_rel!(seen(item));
    let stored = json!({ "version": 1, "constructors": [], "term": ["wildcard", { "list": 1 }] });
    let blank: Term = serde_json::from_value(stored).unwrap();
    assert_eq!(blank.to_string(), "[_]");
    let item = blank.clone();
    for query in [run!(|_| blank == [1]), run!(|_| blank != [1]), run!(|q| each!(q, [item]))] {
        assert_eq!([failure(query.clone()), failure(query.any_order())], [ErrorKind::Conversion; 2]);
    }
    assert!(try_fact!(seen(blank)).is_err());
}
