use kanren_core::prelude::*;

#[derive(Logic)]
enum User {
    Level(u8),
    Named { name: String, level: u8 },
}

defrel! { fn banned(name: String) { name == "eve" } }

defne! { fn field(user) { (User::Level(n)) => not!(banned(n)) } }

defne! { fn item(levels: Vec<u8>) { ([first, ..]) => banned(first) } }

defne! { fn tail(names: Vec<String>) { ([_, ..rest]) => banned(rest) } }

defne! { fn nested(pair: Option<(char, String)>) { (Some((initial, _))) => banned(initial) } }

defne! { fn twice(user) { (User::Named { name: same, level: same }) } }

defne! { fn between_bars(user) { (User::Level(n)) => pred!(|n: String| n.is_empty()) } }

defne! { fn too_large(user) { (User::Level(n)) => n == 300 } }

fn in_a_function(levels: Term<Vec<u8>>) -> Goal {
    matche!((levels) { ([first]) => banned(first) })
}

fn main() {}
