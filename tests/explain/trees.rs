//! The search tree as DOT.

use kanren_core::explain::SearchTree;
use kanren_core::prelude::*;

use crate::{assert_says, lookupo, naturalo};

/// The label and the class of each node.
fn nodes(tree: &SearchTree) -> Vec<(String, String)> {
    let node = |line: &str| {
        let (label, rest) = line.split_once("[label=\"")?.1.split_once("\", class=\"")?;
        Some((label.to_owned(), rest.split_once('"')?.0.to_owned()))
    };
    tree.to_string().lines().filter(|line| !line.contains(" -> ")).filter_map(node).collect()
}

#[test]
fn branches_are_marked_by_how_they_ended() {
    let tree = run!(|q| { lookupo([(:a, 1), (:b, 2)], _, q); q != 1 }).search_tree(100);
    let expected = [
        ("run!(|q| ..)", "succeeded"),
        ("lookupo([(:a, 1), (:b, 2)], _, _)", "succeeded"),
        (r"q != 1\n✗ the two sides are equal", "failed"),
        ("lookupo([(:b, 2)], _, _)", "succeeded"),
        ("✓ 2", "succeeded"),
        ("lookupo([], _, _)", "failed"),
        ("✗ no clause matches", "failed"),
    ];
    assert_eq!(nodes(&tree), expected.map(|(label, class)| (label.to_owned(), class.to_owned())));
    assert!(tree.is_complete() && tree.error().is_none());
    assert_says(&tree, r#"n1 -> n2 [label=" clause 1""#);
    assert_says(&tree, r#"n1 -> n3 [label=" clause 2""#);
}

#[test]
fn an_endless_tree_is_cut_and_says_so() {
    for size in [0, 1, 2, 7, 50] {
        let tree = run!(|q| { naturalo(q); q == :never }).search_tree(size);
        assert_eq!(nodes(&tree).len(), size.max(1));
        assert!(!tree.is_complete() && tree.error().is_none());
        // What was cut off might have held an answer.
        assert_eq!(nodes(&tree)[0].1, "unfinished");
    }
}

#[test]
fn branches_after_the_last_wanted_answer_are_unfinished() {
    let tree = run!(1, |q| conde!(lookupo([(1, 1), (2, 2), (3, 3)], 3, q), naturalo(q))).search_tree(100);
    let class = |start: &str| nodes(&tree).into_iter().find(|(label, _)| label.starts_with(start)).unwrap().1;
    assert_eq!([class("lookupo"), class("naturalo")], ["unfinished", "succeeded"]);
}

#[test]
fn users_text_stays_text() {
    let tree = run!(|q| q == :"\"]; x -> y [\\N &lt;<b>").search_tree(10);
    assert_says(&tree, r#"[label="✓ :\"\\\"]; x -> y [\\\\N &amp;lt;<b>\"", class="#);
    assert_eq!(tree.to_string().lines().count(), 7);
}
