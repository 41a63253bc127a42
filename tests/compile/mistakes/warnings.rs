//! Programs that compile and cannot do what was meant. Only an error shows in a snapshot, so warnings are denied.
#![deny(warnings)]

use kanren_core::prelude::*;

defne! {
    fn used_once(l, x) {
        ([frist, x, .._rest], _),
    }

    fn contains_itself(l) {
        ([]),
        ([_, ..l]) => contains_itself(l),
    }

    fn two_values(x, y) {
        (1, [x]) => y == _,
        ([y], 2),
        (y, [x]),
    }

    fn looping_clause(x) {
        (_) => { looping_clause(x); x != 1 },
        (1),
    }
}

defrel! {
    fn unused_parameter(x, y, _z) { x == 1 }
    fn unused_fresh(x) { fresh!(|y| x == 1) }
    fn looping(x) { looping(x); x == 1 }
    fn looping_arm(x) { conde!(looping_arm(x), x == 1) }
}

db_rel!(edge(from, to));

fn main() {
    let _ = (db![edge(1, 2), edge(_, 3)], fact!(edge([1, ..], 2)), try_fact!(edge(_, 1)));
    let _ = run!(|q| matche!((q) { ([_head, ..q]) }));
}
