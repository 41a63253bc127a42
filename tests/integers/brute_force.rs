//! Random systems of constraints give exactly the answers that enumeration does.

use fastrand::Rng;
use kanren_core::prelude::*;

use crate::support::tunings;

/// A constraint on the variables `x`, `y` and `z` and the number `k`, and the same in Rust.
pub struct Shape {
    text: &'static str,
    pub goal: fn([Term; 3], i64) -> Goal,
    pub holds: fn([i128; 3], i128) -> bool,
}

/// Each goal in braces, followed by its meaning.
macro_rules! shapes {
    (|$x:ident, $y:ident, $z:ident, $k:ident| $({ $($goal:tt)* } $holds:expr,)+) => {
        [$(Shape {
            text: stringify!($($goal)*),
            goal: |[$x, $y, $z], $k| {
                let _ = (&$x, &$y, &$z, $k);
                all!($($goal)*)
            },
            holds: |[$x, $y, $z], $k| {
                let _ = ($x, $y, $z, $k);
                $holds
            },
        }),+]
    };
}

pub fn shapes() -> Vec<Shape> {
    Vec::from(shapes! { |x, y, z, k|
        { x == y } x == y,
        { x != y } x != y,
        { x != k } x != k,
        { [x, y] == [y, z] } x == y && y == z,
        { (x, y) != (k, z) } (x, y) != (k, z),
        { not!(x == y) } x != y,
        { fd!(x == y) } x == y,
        { fd!(x == y + k) } x == y + k,
        { fd!(x != y + k) } x != y + k,
        { fd!(x != y && x != y + k && x + k != y) } x != y && x != y + k && x + k != y,
        { fd!(x < y) } x < y,
        { fd!(x + k <= y) } x + k <= y,
        { fd!(x >= k) } x >= k,
        { fd!(x + y == z) } x + y == z,
        { fd!(x + y != z + k) } x + y != z + k,
        { fd!(2 * x - 3 * y == k) } 2 * x - 3 * y == k,
        { fd!(4 * x + 6 * y + z == k) } 4 * x + 6 * y + z == k,
        { fd!(2 * x != 4 * y + k) } 2 * x != 4 * y + k,
        { fd!(3 * x - 2 * (y - z) > k) } 3 * x - 2 * (y - z) > k,
        { fd!(-4 * x <= 2 * y + k) } -4 * x <= 2 * y + k,
        { fd!(k * x == y) } k * x == y,
        { fd!(k * (x - 1) < y * k + z) } k * (x - 1) < y * k + z,
        { fd!(x * y == z) } x * y == z,
        { fd!(x * y >= k) } x * y >= k,
        { fd!(x * y * z < k) } x * y * z < k,
        { fd!(x * y != z) } x * y != z,
        { fd!(x * x == y + k) } x * x == y + k,
        { fd!((x - y) * (x - y) > k) } (x - y) * (x - y) > k,
        { fd!(x / y == z) } y != 0 && x / y == z,
        { fd!(x / y == k) } y != 0 && x / y == k,
        { fd!(x / k <= y) } k != 0 && x / k <= y,
        { fd!(k / x > y) } x != 0 && k / x > y,
        { fd!(x % y == z) } y != 0 && x % y == z,
        { fd!(x % y >= k) } y != 0 && x % y >= k,
        { fd!(x % k == y) } k != 0 && x % k == y,
        { fd!(x % 7 == k) } x % 7 == k,
        { fd!((x + k) % 3 != 0) } (x + k) % 3 != 0,
        { fd!(0 * (x / y) == 0) } y != 0,
        { fd!(abs(x - y) == k) } (x - y).abs() == k,
        { fd!(abs(x) + abs(y) <= z) } x.abs() + y.abs() <= z,
        { fd!(abs(x - y) != k) } (x - y).abs() != k,
        { fd!(min(x, y) == z) } x.min(y) == z,
        { fd!(max(x, -y) - min(z, k) <= 2) } x.max(-y) - z.min(k) <= 2,
        { fd!(max(x, y) == z + k) } x.max(y) == z + k,
        { fd!(x + k <= y || y + 2 <= x) } x + k <= y || y + 2 <= x,
        { fd!(x == k && y < z || x != k && y > z) } x == k && y < z || x != k && y > z,
        { fd!(!(x < y && (y == z || z > k))) } !(x < y && (y == z || z > k)),
        { fd!(y == 0 || x / y == k) } y == 0 || x / y == k,
        { fd!(!(x % y == 1)) } y != 0 && x % y != 1,
        { fd!(!(x in -1..k) || y in [1, k, z]) } !(-1..k).contains(&x) || [1, k, z].contains(&y),
        { fd!(x == y && y < z + k && x != z || x - z > 3) } x == y && y < z + k && x != z || x - z > 3,
        { fd!(x < -2 || x > k) } x < -2 || x > k,
        { fd!(x in y..z) } (y..z).contains(&x),
        { fd!([x, y] in k - 3..=z + 1) } [x, y].iter().all(|v| (k - 3..=z + 1).contains(v)),
        { fd!(x in [y, z, k]) } [y, z, k].contains(&x),
        { fd::distinct([x, y, z]) } x != y && y != z && x != z,
        { fd::distinct([x, k, y]) } x != y && y != k && x != k,
        { fd::sum([x, y, k, x], z) } x + y + k + x == z,
        { fd::element(x, [y, k, 2, -1], z) } usize::try_from(x).is_ok_and(|x| [y, k, 2, -1].get(x) == Some(&z)),
        { fd::label([x, y]) } true,
    })
}

const VARIABLES: usize = 4;

struct System {
    variables: Vec<Term>,
    goals: Vec<Goal>,
    /// In lexicographic order.
    solutions: Vec<Vec<i64>>,
    text: String,
}

/// `values` draws a domain.
fn system(rng: &mut Rng, shapes: &[Shape], values: fn(&mut Rng) -> Vec<i64>) -> System {
    let variables: Vec<Term> = (0..VARIABLES).map(|_| Term::var()).collect();
    let (mut goals, mut solutions, mut text) = (Vec::new(), vec![Vec::new()], String::new());
    for x in &variables {
        let domain = values(rng);
        goals.push(fd!(x in domain));
        text += &format!("{domain:?}\n");
        solutions = solutions.iter().flat_map(|start| domain.iter().map(|&v| [start, &[v][..]].concat())).collect();
    }
    for _ in 0..rng.usize(1..=4) {
        let (shape, k) = (rng.choice(shapes).unwrap(), rng.i64(-4..=6));
        let places = [(); 3].map(|()| rng.usize(..VARIABLES));
        goals.push((shape.goal)(places.map(|at| variables[at].clone()), k));
        solutions.retain(|values| (shape.holds)(places.map(|at| values[at].into()), k.into()));
        text += &format!("{} on {places:?} with k = {k}\n", shape.text);
    }
    rng.shuffle(&mut goals);
    System { variables, goals, solutions, text }
}

fn near(rng: &mut Rng, centre: i64) -> Vec<i64> {
    let (low, has_holes) = (rng.i64(-6..=2), rng.bool());
    (low..=low + rng.i64(1..7)).filter(|_| !has_holes || rng.u8(..4) > 0).map(|v| centre + v).collect()
}

/// Bit sets, intervals, and sets that change from one to the other.
fn small(rng: &mut Rng) -> Vec<i64> {
    let centre = rng.choice([0, 0, 0, 6, 6, 57]).unwrap();
    near(rng, centre)
}

/// Few values, far apart, so that only reasoning on bounds can prune.
fn scattered(rng: &mut Rng) -> Vec<i64> {
    let centres = [-1 << 40, -1 << 28, -1000, 0, 0, 1000, 1 << 28, 1 << 40];
    let mut values: Vec<i64> = (0..6).map(|_| rng.choice(centres).unwrap() + rng.i64(-2..=2)).collect();
    values.sort_unstable();
    values.dedup();
    values
}

fn extreme(rng: &mut Rng) -> Vec<i64> {
    let edges = [i64::MIN, i64::MIN + 1, -1 << 59, -2, -1, 0, 1, (1 << 59) - 1, 1 << 59, i64::MAX - 1, i64::MAX];
    edges.into_iter().filter(|_| rng.bool()).collect()
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

fn each_system(count: u64, values: fn(&mut Rng) -> Vec<i64>, check: impl Fn(&mut Rng, System)) {
    let shapes = shapes();
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let system = system(&mut rng, &shapes, values);
        check(&mut rng, system);
    }
}

fn has_exactly_its_solutions(rng: &mut Rng, System { variables, goals, solutions, text }: System) {
    let query = run!(|q: Vec<i64>| {
        q == variables;
        rust!(Goal::all(goals))
    });
    let query = match rng.u8(..32) {
        0..4 => rng.choice(tunings()).unwrap().1.apply(&query),
        4..16 => query.depth_first(),
        _ => query,
    };
    assert_eq!(sorted(query.to_vec().expect(&text)), solutions, "{text}");
}

#[test]
fn small_domains() {
    each_system(2500, small, has_exactly_its_solutions);
}

#[test]
fn scattered_domains() {
    each_system(1000, scattered, has_exactly_its_solutions);
}

#[test]
fn at_the_ends_of_i64_it_is_right_or_overflow() {
    let mut shapes = shapes();
    shapes.retain(|shape| !shape.text.contains("x * y * z") && !shape.text.contains("* (x - y)"));
    let mut overflows = 0;
    for seed in 0..600 {
        let System { variables, goals, solutions, text } = system(&mut Rng::with_seed(seed), &shapes, extreme);
        match run!(|q: Vec<i64>| {
            q == variables;
            rust!(Goal::all(goals))
        })
        .to_vec()
        {
            Ok(found) => assert_eq!(sorted(found), solutions, "{text}"),
            Err(error) if error.kind() == ErrorKind::Overflow => overflows += 1,
            Err(error) => panic!("{error}\n{text}"),
        }
    }
    assert!(overflows < 60, "{overflows} systems overflowed");
}

#[test]
fn hidden_variables_neither_add_nor_lose_answers() {
    each_system(1000, small, |_, System { variables, goals, solutions, text }| {
        if !text.contains("label") {
            let mut expected: Vec<i64> = solutions.iter().map(|values| values[0]).collect();
            expected.dedup();
            let first = &variables[0];
            let found = run!(|q: i64| {
                q == first;
                rust!(Goal::all(goals))
            })
            .to_vec()
            .expect(&text);
            assert_eq!(sorted(found), expected, "{text}");
        }
    });
}

#[test]
fn the_best_labelling_is_the_best() {
    each_system(800, small, |rng, System { variables, goals, solutions, text }| {
        if text.contains("label") {
            return;
        }
        let (x, y, weight, least) = (&variables[0], &variables[1], rng.i64(-3..=3), rng.bool());
        let query = run!(|cost: i64, a: i64, b: i64| {
            (a, b) == (x, y);
            rust!(Goal::all(goals));
            fd!(cost == a * b + weight * a);
            rust!(if least {
                fd::minimize(cost.cast(), term!([a, b]))
            } else {
                fd::maximize(cost.cast(), term!([a, b]))
            });
        });
        let costs = solutions.iter().map(|values| values[0] * values[1] + weight * values[0]);
        let (found, best) = (query.to_vec().expect(&text), if least { costs.min() } else { costs.max() });
        assert_eq!(Vec::from_iter(found.iter().map(|answer| answer.0)), Vec::from_iter(best), "{text}");
        assert!(found.iter().all(|&(_, a, b)| solutions.iter().any(|values| values[..2] == [a, b])), "{text}");
    });
}

#[test]
fn a_copy_has_the_same_solutions() {
    each_system(800, small, |rng, System { variables, mut goals, solutions, text }| {
        if !text.contains("label") && !text.contains("not!") {
            // The goals after the copy apply to the copy, so it is taken while some variables have no bounds.
            let later = goals.split_off(rng.usize(..=goals.len()));
            let originals: Vec<Term> = variables.clone();
            let query = run!(|copy: Vec<i64>| {
                rust!(Goal::all(goals));
                copy_termo(originals, copy);
                copy == variables;
                rust!(Goal::all(later));
            });
            assert_eq!(sorted(query.to_vec().expect(&text)), solutions, "{text}");
        }
    });
}

#[test]
fn wide_intervals_keep_every_solution() {
    // Too many values to try one by one, so each operator's own reasoning does the pruning.
    let shapes = shapes();
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let (shape, k, open) = (rng.choice(&shapes).unwrap(), rng.i64(-9..=9), rng.usize(..3));
        let mut values = [(); 3].map(|()| rng.i64(-12..=12));
        let (x, low, high) = (Term::var(), rng.i64(-400..-100), rng.i64(100..400));
        let goal =
            (shape.goal)(std::array::from_fn(|at| if at == open { x.clone() } else { term!({ values[at] }) }), k);
        let found = run!(|q: i64| {
            q == x;
            fd!(q in low..=high);
            rust!(goal)
        })
        .to_vec()
        .unwrap();
        let holds = |&value: &i64| {
            values[open] = value;
            (shape.holds)(values.map(i128::from), k.into())
        };
        assert_eq!(found, Vec::from_iter((low..=high).filter(holds)), "{} with seed {seed}", shape.text);
    }
}

#[test]
fn distinct_agrees_with_enumeration() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let (step, start) = rng.choice([(1, 0), (1, -3), (40, 0)]).unwrap();
        let (mut xs, mut goals, mut expected) = (Vec::new(), Vec::new(), vec![Vec::new()]);
        for _ in 0..rng.usize(..7) {
            let (x, domain) = (Term::var(), Vec::from_iter((0..7).filter(|_| rng.bool()).map(|v| start + step * v)));
            let extended = |used: &Vec<i64>| {
                Vec::from_iter(domain.iter().filter(|v| !used.contains(v)).map(|&v| [used, &[v][..]].concat()))
            };
            expected = expected.iter().flat_map(extended).collect();
            goals.push(fd!(x in domain));
            xs.push(x);
        }
        goals.push(fd::distinct(term!(xs)));
        rng.shuffle(&mut goals);
        let found = run!(|q: Vec<i64>| {
            q == xs;
            rust!(Goal::all(goals))
        })
        .to_vec()
        .unwrap();
        assert_eq!(sorted(found), expected, "seed {seed}");
    }
}
