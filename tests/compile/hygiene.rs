//! Generated code beside the user's own names, and in every place where Rust code may stand.

use kanren_core::prelude::*;

use crate::support::answers;

#[allow(dead_code, unused_macros, non_camel_case_types, clippy::upper_case_acronyms)]
mod crowded {
    //! Takes for itself every name that generated code might want.

    use kanren_core::{Logic, db, db_rel, defne, defrel, run, term};

    macro_rules! taken {
        ($($name:ident)*) => { $(struct $name;)* };
    }
    taken!(Ok Err Some None Result Option Term Goal Error Search Step Word Any Kind Clone Copy Sized Send Fn Box Vec);
    taken!(String Default Into From Iterator IntoIterator FromIterator DECLARED BODY FIELDS CLAUSE T N Db u64 usize f64 str);
    taken!(search fail succeed symbolo args value item case found expected);
    mod core {}
    mod std {}
    macro_rules! file { () => { not text }; }
    macro_rules! line { () => { not a number }; }

    #[derive(Logic)]
    enum Reply<Kind> {
        Ok(Kind),
        Err { term: i64, nesting: i64 },
        Kind,
        Both,
        FIELDS,
        Error,
    }

    db_rel!(known(reply));

    defne! {
        fn replyo(reply: Reply<i64>, code) {
            (Reply::Ok(n), _) => when!(|n: i64| code == { n + 1 }),
            (Reply::Err { term, .. }, [term, 1.5, "a long string", ..]),
            (Reply::Kind, :kind),
        }
    }

    defrel! {
        #[tabled]
        fn codeo(code) {
            fresh!(|reply| { conda!(known(reply)); not!(reply == Reply::Both); replyo(reply, code) })
        }
    }

    pub fn codes() -> kanren_core::Query<kanren_core::Answer> {
        let _built = term!([Reply::Ok(1.5), :a, (_,)]);
        let db =
            db![known(Reply::Ok(1)), known(Reply::Err { term: 7, nesting: 0 }), known(Reply::Kind), known(Reply::Both)];
        run!(9, |q| conde!(
            codeo(q),
            {
                each!(q, 0..1);
                fd!(q in [0, 1] && q * q < 1 && q in 0..9)
            },
            findall!(q, |x| x == 1)
        ))
        .with_db(&db)
    }
}

#[test]
fn the_users_items_do_not_disturb_generated_code() {
    assert_eq!(answers(crowded::codes()), ["0", "2", ":kind", "[1]", "[7, 1.5, \"a long string\", .._0]"]);
}

#[test]
fn generated_code_does_not_capture_the_users_variables() {
    defrel! { fn echoo(__search, __words) { project!(|__search: i64| __words == { __search + 1 }) } }
    let (__args, __value, __item, __relation, __capture_1, __found) = (1, 2, 3, 4, 5, 6);
    let query = run!(|__columns, __piece| {
        __columns == [__args, __value, __item, __relation, __capture_1, __found];
        fresh!(|__step_0| {
            each!(__step_0, [__args + __item]);
            echoo(__step_0, __piece)
        })
    });
    assert_eq!(answers(query), ["([1, 2, 3, 4, 5, 6], 5)"]);
}

#[test]
fn a_relation_named_like_a_builtin_is_the_users() {
    defrel! {
        fn fail() { succeed() }
        fn symbolo(x) { x == 1 }
        fn not(x) { x == 2 }
    }
    assert_eq!(
        answers(run!(|q| {
            fail();
            conde!(symbolo(q), not(q))
        })),
        ["1", "2"]
    );
}

#[test]
fn a_variable_may_share_its_name_with_a_relation_or_a_keyword() {
    defne! { fn list(list, r#type) { ([r#type, ..], _) } }
    assert_eq!(answers(run!(|membero| { list(membero, :r#if); membero(1, [1]) })), ["[:if, .._0]"]);
}

#[derive(Logic, Clone, Debug, PartialEq)]
enum Tree<T> {
    Leaf,
    Node(Box<Self>, T),
}

#[allow(clippy::use_self, reason = "both spellings are under test")]
impl<T: Logic + Clone + Send + Sync> Tree<T> {
    fn top(&self) -> Option<T> {
        run!(|item: T| self == Self::Node(_, item)).first().unwrap()
    }

    fn emptyo(tree: Term<Self>) -> Goal {
        all!(tree == Self::Leaf; tree == Tree::<T>::Leaf)
    }

    fn singles(item: &T) -> Vec<Self> {
        run!(|tree: Self| fresh!(|below| {
            tree == Tree::<T>::Node(below, item);
            Self::emptyo(below)
        }))
        .to_vec()
        .unwrap()
    }
}

fn others<T: Logic + Clone + PartialEq + Send + Sync>(items: &[T], unwanted: T) -> Vec<T> {
    run!(|item: T| {
        membero(item, items);
        pred!(|item: T| item != unwanted)
    })
    .to_vec()
    .unwrap()
}

#[test]
fn macros_work_in_generic_functions_and_methods() {
    assert_eq!(Tree::singles(&'a'), [Tree::Node(Box::new(Tree::Leaf), 'a')]);
    assert_eq!(Tree::singles(&1_u8)[0].top(), Some(1));
    assert_eq!(Tree::<bool>::Leaf.top(), None);
    assert_eq!((others(&[1, 2], 1), others(&['a', 'b'], 'b')), (vec![2], vec!['a']));
}

#[test]
fn a_crate_with_its_own_edition_names_and_lints_uses_every_macro() {
    assert_eq!(answers(neighbour::ask!(|q| neighbour::everythingo(q))), ["[1, 2, 3]"]);
    assert_eq!(neighbour::multiples(3, 2).to_vec().unwrap(), [(3, Some(3)), (6, Some(6))]);
    assert_eq!(neighbour::first_multiple(2).to_vec().unwrap(), [Some(4)]);
}

#[test]
fn relations_are_passed_between_crates() {
    defrel! { fn vowelo(c: char) { membero(c, ['a', 'e']) } }
    assert_eq!(answers(run!(|q| neighbour::findo(vowelo, ['x', 'e', 'a'], q))), ["Some('e')"]);
    assert_eq!(answers(run!(|q| neighbour::aboveo(1, [1, 5, 7], q))), ["Some(5)"]);
    assert_eq!(answers(run!(|q| mapo(neighbour::lasto, [[1, 2], [3]], q))), ["[2, 3]"]);
}

#[test]
fn a_macro_passes_relations_closures_and_their_types_as_fragments() {
    macro_rules! apply {
        ($ty:ty, $relation:path, $closure:expr) => {{
            defrel! { fn applied(f: $ty, x) { f([1, 2], x) } }
            answers(run!(|a, b| {
                applied($relation, a);
                applied($closure, b)
            }))
        }};
    }
    assert_eq!(apply!(fn(_, _), firsto, |l, n| lengtho(l, n)), ["(1, 2)"]);
}

/// A warning would fail the build here.
#[deny(deprecated, unused_variables)]
mod quiet {
    use kanren_core::prelude::*;

    defne! {
        #[allow(unused_variables)]
        pub fn allowed_here(l) { ([head, ..]) }

        #[expect(deprecated)]
        pub fn expected_here(l) { ([_, ..l]) }

        pub fn correct(l, n) {
            ([_first, _first], 0),
            ([x, ..], _) => pred!(|x: i64| x > 0),
            ([word], _) => project!(|word: i64| n == { format!("{word}") }),
        }
    }

    defrel! {
        pub fn alwayso() { conde!(succeed(), alwayso()) }
        pub fn non_emptyo(l, _unused) { fresh!(|x| membero(x, l)) }
    }

    #[allow(warnings, deprecated, unused_variables)]
    pub fn allowed_around(l: &Term) -> Goal {
        fresh!(|m, unused| matche!((m) { ([_, ..m]), ({ l }) }))
    }
}

#[test]
fn allow_silences_warnings_and_correct_programs_draw_none() {
    use quiet::{allowed_around, allowed_here, alwayso, correct, expected_here, non_emptyo};
    let query = run!(1, |q| {
        conde!(expected_here(q), correct([1], q));
        alwayso();
        allowed_here([q]);
        non_emptyo([q], _);
        rust!(allowed_around(&q));
        q == "1"
    });
    assert_eq!(crate::support::shown(query), ["\"1\""]);
}

/// The compiler tells names apart by the `Debug` text of their spans, which Rust may change. Then one of these fails.
#[test]
fn rust_names_are_told_apart_by_hygiene_and_each_is_captured_once() {
    struct Counted(std::cell::Cell<u32>);
    impl kanren_core::ToTerm for Counted {
        type Kind = i64;

        fn to_term(&self) -> Result<Term, kanren_core::Error> {
            self.0.set(self.0.get() + 1);
            Ok(term!(0))
        }
    }
    macro_rules! beside_its_own {
        ($outer:ident) => {{
            let value = 2;
            run!(|q| q == [$outer, value, $outer, value])
        }};
    }

    let value = 1;
    assert_eq!(answers(beside_its_own!(value)), ["[1, 2, 1, 2]"], "two names were taken for one");
    let value = Counted(0.into());
    assert_eq!(answers(beside_its_own!(value)), ["[0, 2, 0, 2]"]);
    assert_eq!(value.0.get(), 1, "one name was taken for two");
}

#[test]
fn a_logic_variable_of_a_macro_is_not_its_callers() {
    macro_rules! declared {
        ($out:tt) => {
            fresh!(|x| {
                x == 1;
                $out == [x]
            })
        };
    }
    macro_rules! side_by_side {
        ($own:ident, $out:tt) => {
            fresh!(|x, $own| {
                (x, $own) == (1, 2);
                when!(|x: i64, $own: i64| $out == ({ x - $own }, { format!("{x}") }))
            })
        };
    }
    macro_rules! matched {
        ($name:ident, $parameter:ident) => {
            defne! { fn $name(pair, $parameter) { ((x, x, $parameter), _) } }
        };
    }
    macro_rules! computed {
        ($value:expr) => {
            run!(|x| x == $value)
        };
    }
    matched!(third, x);
    assert_eq!(answers(run!(|x| declared!(x))), ["[1]"]);
    assert_eq!(answers(run!(|q| side_by_side!(x, q))), ["(-1, \"1\")"]);
    assert_eq!(answers(run!(|q| third((1, 1, 2), q))), ["2"]);
    let x = 5;
    assert_eq!([answers(computed!(x)), answers(computed!(x + 1))], [["5"], ["6"]]);
}
