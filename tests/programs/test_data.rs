//! Generators of test data for derived types.

use std::collections::BTreeSet;

use kanren_core::prelude::*;

#[derive(Logic, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Tree<T> {
    Leaf,
    Node { left: Box<Tree<T>>, key: T, right: Box<Tree<T>> },
}

impl<T: Copy> Tree<T> {
    fn keys(&self) -> Vec<T> {
        match self {
            Self::Leaf => Vec::new(),
            Self::Node { left, key, right } => [left.keys(), vec![*key], right.keys()].concat(),
        }
    }
}

defne! {
    /// Reading `tree` from left to right gives `keys`.
    fn treeo(keys, tree) {
        ([], Tree::Leaf),
        (_, Tree::Node { left, key, right }) => fresh!(|before, after| {
            appendo(before, [key, ..after], keys);
            treeo(before, left);
            treeo(after, right);
        }),
    }
}

#[derive(Logic, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Guest,
    Admin,
}

#[derive(Logic, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct User {
    name: String,
    role: Role,
    age: u8,
    email: Option<String>,
    verified: bool,
}

const NAMES: [&str; 2] = ["a", "b"];
const ROLES: [Role; 2] = [Role::Guest, Role::Admin];
const AGES: [u8; 4] = [0, 17, 18, u8::MAX];

defrel! {
    /// Only an address can be verified, and an admin is a verified adult.
    fn usero(user: User) {
        fresh!(|name, role, age, email, verified| {
            user == User { name, role, age, email, verified };
            (email, verified) != (None, true);
            conde!(role != Role::Admin, { role == Role::Admin; verified == true; pred!(|age: u8| age >= 18) });
            membero(name, NAMES);
            membero(role, ROLES);
            membero(age, AGES);
            membero(verified, [false, true]);
            conde!(email == None, when!(|name: String| email == Some({ format!("{name}@example.com") })));
        })
    }
}

fn users_by_loops() -> Vec<User> {
    let mut users = Vec::new();
    for (name, role) in NAMES.into_iter().flat_map(|name| ROLES.map(|role| (name, role))) {
        for (age, verified) in AGES.into_iter().flat_map(|age| [(age, false), (age, true)]) {
            let emails = [None, Some(format!("{name}@example.com"))];
            users.extend(emails.map(|email| User { name: name.into(), role, age, email, verified }));
        }
    }
    users.retain(|user| user.email.is_some() || !user.verified);
    users.retain(|user| user.role != Role::Admin || (user.verified && user.age >= 18));
    users.sort();
    users
}

#[test]
fn gives_each_search_tree_once() {
    for (size, catalan) in [1, 1, 2, 5, 14, 42, 132, 429].into_iter().enumerate() {
        let keys: Vec<usize> = (0..size).collect();
        let trees = run!(|tree: Tree<usize>| treeo(keys, tree)).to_vec().unwrap();
        assert!(trees.iter().all(|tree| tree.keys() == keys));
        assert_eq!((trees.len(), BTreeSet::from_iter(&trees).len()), (catalan, catalan));
    }
}

#[test]
fn gives_each_valid_user_once() {
    let mut users = run!(|user: User| usero(user)).to_vec().unwrap();
    users.sort();
    assert_eq!(users, users_by_loops());
}

#[test]
fn completes_a_partial_value() {
    let query = run!(|user: User| {
        user == User { name: "b", role: Role::Admin, .. };
        usero(user)
    });
    let mut ages: Vec<u8> = query.iter().map(|user| user.unwrap().age).collect();
    ages.sort();
    assert_eq!(ages, [18, u8::MAX]);
}

#[test]
fn a_generator_that_leaves_a_field_wrong_is_told_which() {
    let open = run!(|user: User| user == User { name: "a", .. }).to_vec().unwrap_err();
    assert_eq!(open.kind(), ErrorKind::Unbound);
    assert!(open.to_string().starts_with("`user`: `User.age`: expected `u8`"), "{open}");

    // Only the innermost field is named, however deep it is.
    let leaf = term!(Tree::Leaf);
    let mut tree = term!(Tree::Node { left: leaf, key: 300, right: leaf });
    for _ in 0..50 {
        let error = tree.get::<Tree<u8>>().unwrap_err();
        assert_eq!(error.to_string(), "`Node.key`: expected `u8`, found `300`");
        tree = term!(Tree::Node { left: tree, key: 1, right: leaf });
    }
}
