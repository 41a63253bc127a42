//! Facts that are not program text are hidden.

use kanren_core::explain::Outcome;
use kanren_core::prelude::*;
use kanren_core::{Error, Explanation};

use crate::assert_says;

db_rel!(token(user, secret), pin(user, number), role(user, role));

#[derive(Logic)]
enum Role {
    Visitor,
    Overlord,
}

/// What no explanation below may show.
const SECRETS: [&str; 5] = ["roberto", "tk-", "4711", "4712", "Overlord"];

fn data() -> Db {
    let mut db = Db::new();
    db.load(token, [("annabel", "tk-93f1"), ("roberto", "tk-07aa")].map(Ok::<_, Error>)).unwrap();
    let (number, highest) = (4711, Role::Overlord);
    db.extend([fact!(pin("annabel", number)), fact!(role("annabel", highest))]);
    db
}

/// The text, and all that the accessors can give.
fn everything(explanation: &Explanation) -> String {
    format!("{explanation}\n{explanation:?}")
}

defne! {
    fn known(secret) { ("one"), ("two") }

    fn looping(secret) { (_) => { secret != 1; looping(secret) } }

    #[tabled]
    fn tabled(user, secret) { (_, _) => token(user, secret) }
}

#[test]
fn no_part_of_an_explanation_shows_data() {
    let queries = [
        run!(|_| token("annabel", "guess")),
        run!(|_| role("annabel", Role::Visitor)),
        run!(|_| fresh!(|secret| {
            token(_, secret);
            secret == "guess"
        })),
        run!(|_| fresh!(|secret| {
            token(_, secret);
            known(secret)
        })),
        run!(|_| fresh!(|secret| {
            tabled(_, secret);
            membero(secret, [])
        })),
        run!(|_| fresh!(|secret, other| {
            token(_, secret);
            other != secret;
            token(_, other);
            other == secret
        })),
        run!(|_| fresh!(|n, m| {
            pin(_, n);
            fd!(m == n + 1);
            m == 0
        })),
        run!(|_| fresh!(|n, m| {
            pin(_, n);
            fd!(m in 0..=n);
            fd!(m * 2 == 10001)
        })),
        run!(|_| not!(token(_, _))),
        run!(|secret| {
            token("annabel", secret);
            secret == 1
        }),
        run!(|_| fresh!(|secret| {
            token(_, secret);
            looping(secret)
        })),
        run!(|_| fresh!(|secret| {
            token(_, secret);
            pred!(|secret: i64| secret > 0)
        })),
        run!(|_| fresh!(|secret| {
            token(_, secret);
            pred!(|secret: String| Err::<bool, _>(secret)?)
        })),
    ];
    for query in queries.map(|query| query.with_db(&data()).max_steps(3_000)) {
        let said = everything(&query.explain());
        assert!(SECRETS.iter().all(|secret| !said.contains(secret)), "{said}");
        assert_says(&said, "`show_data()` shows it");
        assert!(query.explain().to_string().lines().count() <= 24, "{said}");

        let said = everything(&query.show_data().explain());
        assert!(SECRETS.iter().any(|secret| said.contains(secret)) && !said.contains("show_data"), "{said}");
    }
}

#[test]
fn an_edit_gives_no_value_away() {
    let said = everything(&run!(|_| pin("annabel", 4710)).with_db(&data()).explain());
    assert!(!said.contains("4711") && said.contains("4710"), "{said}");
    // Only a trial reads the data here.
    let said = everything(
        &run!(|secret| {
            1 == 2;
            token("annabel", secret)
        })
        .with_db(&data())
        .explain(),
    );
    assert!(!said.contains("tk-") && said.contains("it ends with 1 answer"), "{said}");
}

#[test]
fn a_real_answer_shows_its_own_data_and_no_other() {
    let query = run!(|user| token(user, _)).with_db(&data());
    for explanation in [query.explain(), query.why("annabel")] {
        let said = everything(&explanation);
        assert!(said.contains(r#"token("annabel", "tk-93f1")"#) && !said.contains("tk-07aa"), "{said}");
    }
}

#[test]
fn a_given_value_does_not_bring_out_what_the_query_would_not_give() {
    let queries = [
        run!(1, |user| token(user, _)),
        run!(|user| onceo!(token(user, _))),
        run!(|user| conde!(onceo!(token(user, _)), each!(user, 0..))),
    ];
    for query in queries {
        let said = everything(&query.with_db(&data()).max_steps(20_000).why("roberto"));
        assert!(!said.contains("tk-07aa"), "{said}");
    }
    let first = run!(1, |user, secret| token(user, secret)).with_db(&data());
    let said = everything(&first.why(term!(("roberto", _))));
    assert!(!said.contains("tk-07aa") && said.contains("it comes later"), "{said}");
}

#[test]
fn the_querys_own_values_and_literal_facts_still_show() {
    let (mut db, guess) = (data(), "my-guess");
    db.insert(fact!(token("annabel", "written")));
    let explanation = run!(|_| token("annabel", guess)).with_db(&db).explain();
    assert_says(&explanation, r#"tried token("annabel", "my-guess")"#);
    assert_says(&explanation, r#"nearest: token("annabel", "written")"#);

    let literals = db![role("annabel", Role::Overlord), pin("annabel", Some(1))];
    let explanation = run!(|_| {
        pin(_, _);
        role("annabel", Role::Visitor)
    })
    .with_db(&literals)
    .explain();
    assert!(explanation.to_string().contains("Overlord") && !explanation.to_string().contains("show_data"));
}

#[test]
fn data_that_no_run_reads_hides_nothing() {
    let explanation = run!(|n| {
        fd!(n == 6 * 7);
        n == 0
    })
    .with_db(&data())
    .explain();
    assert!(matches!(explanation.outcome(), Outcome::Empty));
    assert_says(explanation, "42 is not 0");
}

#[test]
fn hiding_data_leaves_the_advice_on_effects_whole() {
    // The answer lies past the query's count, so the test has never run on it.
    let query = run!(1, |n| {
        pin("annabel", _);
        membero(n, [1, 2]);
        pred!(|n: i64| std::hint::black_box(n) > 0)
    });
    assert_says(query.with_db(&data()).why(2), "put it in a `#[pure]` relation");
}
