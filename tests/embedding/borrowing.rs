//! References between the bars, and one captured value in several pieces of code.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::support::in_every_search;
use kanren_core::prelude::*;

#[test]
fn a_reference_does_between_the_bars() {
    defrel! {
        fn hidden(name: String) { pred!(|name: &str| name.starts_with('.')) }
        fn total(items, sum) { when!(|items: &[i64]| sum == { items.iter().sum::<i64>() }) }
        fn word(text: &str, found) { when!(|text| each!(found, text.split(' '))) }
    }
    assert_eq!(in_every_search(run!(|name| all!(hidden(name); membero(name, ["src", ".git"])))), [r#"".git""#]);
    assert_eq!(in_every_search(run!(|sum| total([1, 2, 3], sum))), ["6"]);
    assert_eq!(in_every_search(run!(|found| word("to be", found))), [r#""be""#, r#""to""#]);

    let suffix = String::from("rs");
    let query = run!(|stem: String| fresh!(|file| {
        file == "src/main.rs";
        project!(|file: &Path| {
            pred!(|| file.extension() == Some(suffix.as_ref()));
            each!(stem, file.file_stem().and_then(|stem| stem.to_str()));
            rust!(all!(stem != file));
        })
    }));
    assert_eq!(query.to_vec().unwrap(), ["main"]);
    assert_eq!(run!(|_| hidden({ term!(1).cast::<String>() })).exists().unwrap_err().kind(), ErrorKind::Conversion);
}

#[test]
fn one_captured_value_serves_several_pieces() {
    let (staff, greeting) = (vec![1, 2], String::from("hello"));
    let is_staff = move |n: i64| staff.contains(&n);
    let query = run!(|host: i64, guest: i64, said: String| {
        pred!(|host: i64| is_staff(host));
        each!(guest, 0..greeting.len());
        pred!(|guest: i64| guest > 2 && !is_staff(guest));
        host == 2;
        when!(|guest: i64| said == { format!("{greeting} {guest}") });
    });
    assert_eq!(query.to_vec().unwrap(), [(2, 3, "hello 3".into()), (2, 4, "hello 4".into())]);
}

#[test]
fn a_run_of_one_piece_clones_only_what_that_piece_uses() {
    struct Counted(Arc<AtomicUsize>);
    impl Clone for Counted {
        fn clone(&self) -> Self {
            self.0.fetch_add(1, Relaxed);
            Self(self.0.clone())
        }
    }
    impl Counted {
        fn below(&self, end: usize) -> std::ops::Range<usize> {
            0..end
        }
    }
    let (clones, name) = (Arc::new(AtomicUsize::new(0)), "x".repeat(100));
    let large = Counted(clones.clone());
    let query = run!(|n: usize| all!(each!(n, large.below(name.len())); pred!(|n: usize| name.get(n..).is_some())));
    assert_eq!(query.to_vec().unwrap().len(), 100);
    assert!(clones.load(Relaxed) <= 2);
}
