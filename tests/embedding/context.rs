//! A query's contexts, as Rust code in its relations reads them.

use crate::support::{NONE, answers, failure, in_every_search};
use kanren_core::prelude::*;
use std::sync::Arc;

type Test = dyn Fn(i64) -> bool + Send + Sync;

defrel! {
    fn scaled(n: i64, out: i64) { when!(|n, #[context] factor: &i64| out == { n * factor }) }
    fn passes(n: i64) { pred!(|#[context] test: &Test, n| test(n)) }
    fn word(out: String) { project!(|#[context] text: &str| each!(out, text.split(' '))) }
    fn greeting(out) { project!(|#[context] text: &str| out == { format!("hello, {text}") }) }
    #[tabled]
    fn power(n: i64) { conde!(n == 1, fresh!(|m| { power(m); scaled(m, n); passes(n) })) }
}

#[test]
fn each_kind_of_code_reads_the_context_of_its_type() {
    let test: Arc<Test> = Arc::new(|n| n < 30);
    let given = |query: Query<Answer>| {
        let query = query.with_context(Arc::new(3_i64)).with_context(test.clone());
        in_every_search(query.with_context::<str>("a b".into()))
    };
    assert_eq!(given(run!(|q| power(q))), ["1", "27", "3", "9"]);
    assert_eq!(given(run!(|q| word(q))), ["\"a\"", "\"b\""]);
    assert_eq!(given(run!(|q| greeting(q))), ["\"hello, a b\""]);
    assert_eq!(given(run!(|_| not!(passes(5)))), NONE);
    assert_eq!(given(run!(|q| project!(|#[context] n: &i64| rust!(scaled(term!({ *n }).cast(), q))))), ["9"]);
}

#[test]
fn a_later_context_of_a_type_replaces_the_earlier_in_that_query_alone() {
    let doubled = run!(|q| scaled(5, q)).with_context(Arc::new(2_i64));
    assert_eq!(answers(doubled.clone().with_context(Arc::new(3_i64))), ["15"]);
    assert_eq!(answers(doubled), ["10"]);
}

#[test]
fn names_of_contexts_and_of_variables_hide_each_other() {
    let query = run!(|n, inner| {
        n == 1;
        project!(|#[context] n: &i64| fresh!(|outer| {
            outer == { n };
            fresh!(|n| {
                n == 5;
                project!(|n: i64, outer: i64| inner == { n + outer })
            })
        }))
    });
    assert_eq!(answers(query.with_context(Arc::new(20_i64))), ["(1, 25)"]);
}

#[test]
fn a_missing_context_is_an_error_that_names_its_type_even_if_no_code_reads_it() {
    let error = run!(|q| scaled(1, q)).with_context(Arc::new(2_i32)).first().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoContext);
    assert!(["`i64`", "scaled", "context.rs:"].iter().all(|part| error.to_string().contains(part)), "{error}");
    assert_eq!(failure(run!(|_| not!(passes(1)))), ErrorKind::NoContext);
    assert_eq!(failure(run!(|q| project!(|#[context] _unread: &u8| q == 1))), ErrorKind::NoContext);
}

#[test]
fn an_explanation_runs_with_the_context() {
    let explanation = run!(|q| scaled(2, q)).with_context(Arc::new(21_i64)).explain().to_string();
    assert!(explanation.contains("42"), "{explanation}");
}

#[test]
fn a_context_is_dropped_with_the_query() {
    let text: Arc<str> = "a b c".into();
    let mut words = run!(|q: String| word(q)).with_context(text.clone()).into_iter();
    assert_eq!(words.next().unwrap().unwrap(), "a");
    drop(words);
    assert_eq!(Arc::strong_count(&text), 1);
}
