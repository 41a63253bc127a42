//! Fact relations, facts and tables.

use kanren_core::prelude::*;

#[derive(Logic)]
enum Pet {
    Dog,
}

struct Plain;

db_rel! {
    owns(owner: String, pet: Pet);
    fn with_fn(a);
    repeated(a, a);
    with_body(a) { a == 1 };
    no_columns;
    without_logic(a: Plain)
}

defrel! {
    #[tabled(all)]
    fn with_options(x) { x == 1 }

    fn swapped(pet: Pet) { owns(pet, _) }
    fn callers(x) { with_fn(x); repeated(x, x); with_body(x); with_options(x) }
}

fn main() {
    let _ = fact!(owns("ann"));
    let _ = fact!(owns("ann", 3));
    let _ = fact!(ownz("ann", Pet::Dog));
    let _ = fact!(owns("ann" Pet::Dog));
    let _ = fact!(owns("ann", Pet::Dog), owns("bob", Pet::Dog));
    let _ = fact!(owns(nobody, Pet::Dog));
    let _ = try_fact!("ann" == 1);
    let _ = db![owns("ann", Pet::Dog) owns("bob", Pet::Dog)];
    let _ = db![owns(:ann, Pet::Dog), [1, 2]];
}
