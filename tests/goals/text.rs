//! The relations on strings.

use kanren_core::prelude::*;

use crate::support::{NONE, failure, in_every_search, shown};

#[test]
fn charso_waits_for_either_side() {
    assert_eq!(
        in_every_search(run!(|l| fresh!(|s| {
            text::charso(s, l);
            s == "né"
        }))),
        ["['n', 'é']"]
    );
    assert_eq!(
        in_every_search(run!(|s| fresh!(|c| {
            text::charso(s, [c, 'k']);
            c == 'o'
        }))),
        [r#""ok""#]
    );
    assert_eq!(failure(run!(|s| text::charso(s, ['a', ..]))), ErrorKind::Unbound);
}

#[test]
fn concato_agrees_with_rust_whichever_strings_are_known() {
    let words = ["", "a", "é", "aé", "éa", "a long string, é"];
    for (a, b) in words.into_iter().flat_map(|a| words.map(|b| (a, b))) {
        let ab = format!("{a}{b}");
        assert_eq!(in_every_search(run!(|q| text::concato(a, b, q))), [format!("{ab:?}")]);
        assert_eq!(in_every_search(run!(|q| text::concato(a, q, ab))), [format!("{b:?}")]);
        assert_eq!(in_every_search(run!(|q| text::concato(q, b, ab))), [format!("{a:?}")]);
        let cuts = run!(|a: String, b: String| text::concato(a, b, ab)).to_vec().unwrap();
        assert_eq!(cuts.len(), ab.chars().count() + 1);
        assert!(cuts.iter().all(|(a, b)| format!("{a}{b}") == ab) && cuts.is_sorted_by(|x, y| x.0 < y.0));
    }
    assert_eq!(in_every_search(run!(|q| text::concato("b", q, "ab"))), NONE);
    assert_eq!(in_every_search(run!(|half| text::concato(half, half, "abab"))), [r#""ab""#]);
}

#[test]
fn concato_waits_and_refuses_what_is_no_string() {
    assert_eq!(
        in_every_search(run!(|q| fresh!(|b| {
            text::concato("a", b, q);
            b == "b"
        }))),
        [r#""ab""#]
    );
    assert_eq!(shown(run!(|b, ab| text::concato("a", b, ab))), [r#"(_0, _1) where concato("a", _0, _1)"#]);
    assert_eq!(run!(|ab: String| text::concato("a", _, ab)).first().unwrap_err().kind(), ErrorKind::Unbound);
    assert_eq!(failure(run!(|q| text::concato(['a'], "b", q))), ErrorKind::Conversion);
    assert_eq!(
        failure(run!(|q| fresh!(|b| {
            text::concato("a", b, q);
            b == 1
        }))),
        ErrorKind::Conversion
    );
}
