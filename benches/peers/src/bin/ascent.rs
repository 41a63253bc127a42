//! ascent, a Datalog compiled by a macro.

use kanren_peers::Job;

ascent::ascent! {
    struct Closure;
    relation edge(i64, i64);
    relation reach(i64, i64);

    reach(x, y) <-- reach(x, z), edge(z, y);
    reach(x, y) <-- edge(x, y);
}

fn closure() -> Vec<(i64, i64)> {
    let edge = (0..1000).flat_map(|i| [(i, (i + 1) % 1000), (i, (7 * i + 3) % 1000)]).collect();
    let mut program = Closure { edge, ..Closure::default() };
    program.run();
    program.reach
}

fn main() -> std::io::Result<()> {
    kanren_peers::serve(|name| (name == "closure").then(|| Job::new(closure, |pair| format!("{pair:?}"))))
}
