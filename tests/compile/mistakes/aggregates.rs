use kanren_core::prelude::*;

defrel! {
    #[tabled(min = cots)]
    fn misspelt(x, cost) { x == cost }

    #[tabled(min = cost, keep = (path, stpes))]
    fn misspelt_witness(cost, path, steps) { (cost, path) == steps }

    #[tabled(min = x, max = cost)]
    fn both(x, cost) { x == cost }

    #[tabled(keep = x)]
    fn no_cost(x) { x == 1 }

    #[tabled(min = cost, keep = cost)]
    fn twice(cost) { cost == 1 }

    #[tabled(min = cost, keep = x, keep = y)]
    fn two_keeps(x, y, cost) { (x, y) == cost }

    #[tabled(min(cost))]
    fn no_equals(cost) { cost == 1 }

    #[tabled(max = (x, cost))]
    fn two_costs(x, cost) { x == cost }

    #[tabled(join = x)]
    fn no_function(x: i64) { x == 1 }

    #[tabled(join = x, with = i64::max)]
    fn no_type(x) { x == 1 }

    #[tabled(join = x, with = i64::max, keep = y)]
    fn joined_and_kept(x: i64, y) { x == y }

    #[tabled(min = x, with = i64::max)]
    fn least_with(x: i64) { x == 1 }

    #[tabled(join = x, with = |a, b| a + b)]
    fn no_path(x: i64) { x == 1 }

    fn unknown_summary(n) { findall!(average(n), |x| x == 1) }
    fn no_result(n) { findall!(count(), |x| x == n) }

    fn two_keys(n, a, b) { findall!(count(n) by a, b, |x| x == (a, b)) }
    fn inner_key(n) { findall!(count(n) by x, |x| x == 1) }

    fn counted_as_text(n: String) { findall!(count(n), |x| x == 1) }
    fn summed_as_float(total: f64) { findall!(sum(total), |x: i64| x == 1) }
    fn typed_key(shop: String, n) { findall!(count(n) by shop, |x: i64| x == shop) }
}

fn main() {}
