//! Shortest routes with ascent's lattice. `benches/aggregates.rs` gives the file of facts.

use std::time::Instant;

use ascent::Dual;

ascent::ascent! {
    struct Routes;
    relation road(u64, u64, u64);
    lattice route(u64, Dual<u64>);

    route(to, Dual(*km)) <-- road(0, to, km);
    route(to, Dual(before + last)) <-- route(mid, ?Dual(before)), road(mid, to, last);
}

fn main() -> std::io::Result<()> {
    let text: String = std::fs::read_to_string(std::env::args().nth(1).unwrap_or_default())?;
    let numbers: Vec<u64> = text.split(|next: char| !next.is_ascii_digit()).flat_map(str::parse).collect();
    for _ in 0..3 {
        let road: Vec<(u64, u64, u64)> = numbers.chunks(3).map(|road| (road[0], road[1], road[2])).collect();
        let (mut program, start) = (Routes { road, ..Routes::default() }, Instant::now());
        program.run();
        let (seconds, sum) = (start.elapsed().as_secs_f64(), program.route.iter().map(|it| it.1.0).sum::<u64>());
        println!("routes {} {sum} {seconds}", program.route.len());
    }
    Ok(())
}
