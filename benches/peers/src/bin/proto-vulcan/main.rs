//! proto-vulcan, a miniKanren with interleaving search.

/// Writes `name(a, b) { goal }` as a relation whose body is built when it is reached.
macro_rules! relations {
    ($($name:ident($($parameter:ident),*) { $($goal:tt)* })*) => {$(
        pub fn $name($($parameter: LTerm),*) -> Goal<DefaultUser, DefaultEngine<DefaultUser>> {
            proto_vulcan_closure!($($goal)*)
        }
    )*};
}

mod binary;
mod lists;

use binary::logarithm;
use kanren_peers::Job;
use lists::{app, nrev, zebra};
use proto_vulcan::prelude::*;

fn prepare(name: &str) -> Option<Job> {
    let upto = |n: isize| (1..=n).map(LTerm::from).collect::<LTerm>();
    let (thirty, thousand) = (upto(30), upto(1000));
    macro_rules! job {
        ($query:expr, $($variable:ident),*) => {{
            let query = $query;
            Job::new(move || query.run().collect(), |answer| {
                let values = [$(answer.$variable.to_string()),*];
                if values.len() == 1 { values.concat() } else { format!("[{}]", values.join(",")) }
            })
        }};
    }
    Some(match name {
        "nrev30" => job!(proto_vulcan_query!(|q| { nrev(thirty, q) }), q),
        "zebra" => job!(proto_vulcan_query!(|q| { zebra(q) }), q),
        "splits" => job!(proto_vulcan_query!(|x, y| { app(x, y, thousand) }), x, y),
        "power" => job!(proto_vulcan_query!(|q| { logarithm(q, [1, 1], [1, 0, 1], []) }), q),
        "logarithm" => job!(proto_vulcan_query!(|q| { logarithm([1, 1, 0, 0, 1, 1, 1, 1], [1, 1], q, []) }), q),
        _ => return None,
    })
}

fn main() -> std::io::Result<()> {
    kanren_peers::serve(prepare)
}
