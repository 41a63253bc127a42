//! Right programs that the checks of Rust code must not refuse. The wrong ones are in `mistakes/silent.rs`.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use kanren_core::prelude::*;

use crate::support::{NONE, answers, shown};

/// Each test holds, beside the logic variables `x` and `char`, in a query and in a relation.
macro_rules! all_hold {
    (|$x:ident, $char:ident, $n:ident| $($test:block)+) => {$({
        defrel! { fn holds($x, $char, $n) { [$x, $char] == [[], []]; pred!(|$n: i64| $test) } }
        assert_eq!(shown(run!(|$x, $char, $n| { $n == 2; pred!(|$n: i64| $test); holds($x, $char, $n) })).len(), 1);
    })+};
}

#[derive(Clone, Copy)]
struct Point {
    x: i64,
}

impl Point {
    const fn x(self) -> i64 {
        self.x
    }
}

#[test]
#[allow(clippy::pedantic, clippy::nursery, clippy::all, reason = "odd spellings are under test")]
fn a_name_that_is_not_the_logic_variable_is_no_use_of_it() {
    macro_rules! declare {
        ($name:ident = $value:expr) => {
            let $name = $value;
        };
    }
    macro_rules! with {
        ($name:ident in $value:expr => $body:expr) => {
            (|$name: i64| $body)($value)
        };
    }
    all_hold! { |x, char, n|
        { Point { x: n }.x == Point { x: 2 }.x() }
        { let Point { x } = Point { x: n }; Point { x }.x == 2 }
        { let x; x = n; x == 2 }
        { let Some(x) = Some(n) else { return false }; x == 2 }
        { [2].iter().any(|x| *x == n) && [(1, 2)].into_iter().all(move |(_, x): (i64, i64)| x == n) }
        { let mut sum = 0; for x in 0..=n { sum += x } sum == 3 }
        { if let Some(x) = Some(n) { x == 2 } else { false } }
        { match n { 0 => { false } x @ 1..=5 if x > 1 => x == 2, _ => false } }
        { matches!(Some(n), Some(x) if x == 2) }
        { 'x: loop { break 'x n == 2 } }
        { fn x(x: i64) -> i64 { x } x(n) == 2 && [n].map(x) == [2] }
        { mod x { pub const N: i64 = 2; } x::N == n }
        { "a".parse::<char>() == Ok(97_u8 as char) && Vec::<char>::new().is_empty() && n == 2 }
        { format!("{x}{{x}}{n:x}{}", "{x}", x = 1) == "1{x}2{x}" }
        { assert_eq!("{x}".replace("{x}", "{x}"), "{x}"); stringify!(x) == "x" && n == 2 }
        { declare!(x = n); x == 2 }
        { with!(x in n => x == 2) }
        { term!([:x, n]).to_string() == "[:x, 2]" }
        { run!(|x: i64| x == n).to_vec().unwrap() == [2] }
    }
}

#[test]
fn a_function_may_share_its_name_with_a_logic_variable() {
    const fn double(n: i64) -> i64 {
        2 * n
    }
    assert_eq!(answers(run!(|double| double == { [1].map(|double| double + 1)[0] + double(2) })), ["6"]);
}

#[test]
fn captured_values_may_be_read_moved_and_changed_through_a_lock() {
    struct Settings {
        names: Vec<&'static str>,
        _unshareable: std::rc::Rc<()>,
    }
    #[allow(non_upper_case_globals)]
    static calls: AtomicI64 = AtomicI64::new(0);
    let settings = Settings { names: vec!["a"], _unshareable: ().into() };
    let (log, sizes, mut later) = (Arc::new(Mutex::new(Vec::new())), HashMap::from([(1, 10)]), vec![3, 4]);
    later.push(5);
    let (own_log, base, text) = (Arc::clone(&log), vec![1], String::from("n"));
    let query = run!(|n, size, item| {
        n == 1;
        project!(|n: i64| {
            size == { sizes[&n] + calls.fetch_add(0, Relaxed) };
            pred!(|| settings.names.contains(&"a"));
            pred!(|| {
                own_log.lock().unwrap().push(n);
                let (mut base, mut own) = (base, text.clone());
                base.push(n);
                write!(own, "{n}").is_ok() && base.len() == 2
            });
            each!(item, later.into_iter().skip(2))
        })
    });
    assert_eq!(shown(query), ["(1, 10, 5)"]);
    assert_eq!(*log.lock().unwrap(), [1]);

    // Outside the search, code is ordinary Rust.
    let mut next = 0..5;
    assert_eq!(shown(run!(|q| q == [{ next.next() }, { next.next() }])), ["[Some(0), Some(1)]"]);
}

#[test]
fn a_result_that_is_asked_for_is_a_term() {
    type Status = Result<i64, String>;
    #[derive(Logic)]
    struct Reply(Status);
    fn down() -> Status {
        Err("down".to_owned())
    }
    db_rel!(seen(status: Status));
    defrel! {
        fn failed(status: Status) { status == Err(_) }

        fn everywhere(why, list: Vec<Status>) {
            { down() } == Err(why);
            (1, [Some({ down() })]) == (_, [Some(Err(why))]);
            { down() } != Ok(_);
            Reply({ down() }) == _;
            list == [{ down() }];
            failed({ down() });
            each!(Err(why), [down(), Ok(1)]);
            matche!(({ down() }) { (_) => fail(), (Err(why)) });
        }
    }
    assert_eq!(answers(run!(|why| everywhere(why, _))), ["\"down\""]);
    let status = down();
    assert_eq!(
        answers(
            run!(|q| {
                q == status;
                status == { down() };
                seen(q)
            })
            .with_db(&db![seen({ down() })])
        )
        .len(),
        1
    );
}

#[test]
fn a_value_whose_type_is_inferred_late_is_not_taken_for_a_result() {
    fn same<T: kanren_core::ToTerm + Clone>(value: &T) -> Query {
        run!(|q| q == { value.clone() })
    }
    let (n, items) = (1, [1, 2]);
    assert_eq!(
        answers(run!(|q| {
            q == { items[n] };
            each!(q, items.map(|item| item * 2))
        })),
        ["2"]
    );
    assert_eq!(answers(same(&Ok::<u8, u8>(1))), ["Ok(1)"]);
}

#[test]
fn a_literal_at_the_end_of_its_type_is_inside_it() {
    db_rel!(sized(a: u8, b: i8, c: u16, d: i16, e: u32, f: i32, g: u64, h: i64));
    let db = db![
        sized(255, 127, 65_535, 32_767, 4_294_967_295, 2_147_483_647, 9_223_372_036_854_775_807, 128),
        sized(0, -128, 0, -32_768, 0, -2_147_483_648, 0, -9_223_372_036_854_775_808),
    ];
    assert_eq!(answers(run!(|q| sized(255, q, 65_535, _, _, _, _, _)).with_db(&db)), ["127"]);
    let small = 1_u8;
    assert_eq!(
        answers(run!(|_| fresh!(|n: u8| {
            n != 300;
            fd!(n < 300);
            n == 1;
            small == 300
        }))),
        NONE
    );
}

#[test]
fn a_renamed_variant_may_have_any_number_of_fields() {
    #[derive(Logic, Debug, PartialEq)]
    enum Row {
        Wide(u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8, u8),
        Empty(),
    }
    use Row::{Empty as Wide, Wide as Empty};
    assert_eq!(
        term!(Empty(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13)),
        term!({ Empty(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13) })
    );
    assert_eq!(term!(Wide()).to_string(), "Empty");
}

#[test]
fn a_renamed_variant_means_what_it_does_in_rust() {
    #[derive(Logic, Debug, PartialEq)]
    enum Op<T> {
        Neg(T),
        Not(T),
        Add(T, T),
    }
    use Op::{Add as Neg, Neg as Not, Not as Add};
    defne! { fn operand(op, x) { (Not(x), _), (Neg(.., x), _) } }
    assert_eq!(
        run!(|q: Op<i64>| membero(q, [Not(1), Add(2), Neg(3, 4)])).to_vec().unwrap(),
        [Not(1), Add(2), Neg(3, 4)]
    );
    let query = run!(|x| fresh!(|op| {
        membero(op, [Op::Neg(1), Op::Not(2), Op::Add(3, 4)]);
        operand(op, x)
    }));
    assert_eq!(crate::support::in_every_search(query), ["1", "4"]);
    assert_eq!(term!(Not(1)).to_string(), "Neg(1)");
}
