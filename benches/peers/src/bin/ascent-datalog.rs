//! The rules of `benches/datalog`, in ascent.

#[path = "../../../datalog/facts.rs"]
mod facts;

use std::time::Instant;

ascent::ascent! {
    struct Rules;
    relation address(u32, u32);
    relation copy(u32, u32);
    relation load(u32, u32);
    relation store(u32, u32);
    relation points_to(u32, u32);
    points_to(p, x) <-- address(p, x);
    points_to(p, x) <-- copy(p, q), points_to(q, x);
    points_to(p, x) <-- load(p, q), points_to(q, r), points_to(r, x);
    points_to(p, x) <-- store(q, r), points_to(q, p), points_to(r, x);

    relation parent(u32, u32);
    relation same_generation(u32, u32);
    same_generation(x, y) <-- parent(x, p), parent(y, p), if x != y;
    same_generation(x, y) <-- parent(x, p), same_generation(p, q), parent(y, q);

    relation next(u32, u32);
    relation assigns(u32, u32);
    relation reaches(u32, u32);
    reaches(definition, at) <-- assigns(definition, _), next(definition, at);
    reaches(definition, at) <--
        reaches(definition, before), assigns(definition, variable), !assigns(before, variable), next(before, at);
}

fn measure(name: &str, mut rules: Rules) {
    let start = Instant::now();
    rules.run();
    let (seconds, pairs) =
        (start.elapsed().as_secs_f64(), [rules.points_to, rules.same_generation, rules.reaches].concat());
    let sum: u64 = pairs.iter().map(|&(x, y)| u64::from(x) * u64::from(y)).sum();
    println!("{name} {} {sum} {seconds}", pairs.len());
}

fn main() {
    for _ in 0..3 {
        let ([address, copy, load, store], [next, assigns]) = (facts::pointers(), facts::flow());
        measure("points_to", Rules { address, copy, load, store, ..Rules::default() });
        measure("same_generation", Rules { parent: facts::families(), ..Rules::default() });
        measure("reaches", Rules { next, assigns, ..Rules::default() });
    }
}
