use kanren_core::prelude::*;
use std::collections::HashSet;
use std::fmt::Write;

defrel! { fn compared(size, user, owner) { pred!(|size: i64| size < 10 && user == owner) } }

defrel! { fn printed(n, id, key) { project!(|n: i64| key == { format!("{n}/{id}") }) } }

fn shadowed(n: i64) -> Query {
    run!(|q| fresh!(|n| q == { n + 1 }))
}

macro_rules! is_long {
    ($value:expr) => {
        $value.to_string().len() > 3
    };
}

defrel! { fn inside_a_macro(user) { pred!(|| is_long!(user)) } }

macro_rules! takes_the_callers {
    ($goal:expr) => {
        defrel! { fn unhygienic(x) { x == 1; x == $goal } }
    };
}
takes_the_callers!([x]);

fn inserted(mut seen: HashSet<i64>) -> Query {
    run!(|x| pred!(|x: i64| seen.insert(x)))
}

fn counted(mut count: i64) -> Query {
    run!(|x| project!(|| x == { count += 1; count }))
}

fn pulled(mut state: (std::ops::Range<i64>, String)) -> Query {
    run!(|x| each!(x, state.0.next()))
}

fn written(mut log: String) -> Query {
    run!(|x| rust!({ write!(log, "{x}").unwrap(); succeed() }))
}

fn numbered() -> Query {
    let mut last = 0;
    let mut next = move || {
        last += 1;
        last
    };
    run!(|x| project!(|| x == { next() }))
}

fn status() -> Result<String, String> {
    Ok(String::new())
}

defrel! { fn iterated(name) { each!(name, status()) } }

defrel! { fn as_items(name) { each!(name, [status()]) } }

defrel! { fn as_a_term(state) { state == { status() } } }

defrel! { fn in_a_list(state) { membero(state, [{ status() }]) } }

defrel! { fn as_a_subject() { matche!(({ status() }) { (_) }) } }

fn when_built() -> Query {
    run!(|_| "banned" == { status() })
}

db_rel!(age(name: String, years: u8));

defrel! { fn too_large(n: u8) { n == 256 } }

defne! { fn negative(n: u32) { (-1) } }

defrel! { fn argument(name) { age(name, 300) } }

defrel! { fn own_argument(n: i8) { n == 0; own_argument(128) } }

fn parameter(n: Term<u16>) -> Goal {
    all!((1, 65_536) == (1, n))
}

fn column() -> Db {
    db![age("Ada", 300)]
}

fn without_braces(user: Term, row: Term) -> Goal {
    matche!((row) { ((user, _)) })
}

fn main() {}
