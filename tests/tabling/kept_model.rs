//! Random histories of updates and questions that share one `Tables`, against a search of the graph.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::panic::{catch_unwind, resume_unwind};
use std::sync::Arc;

use kanren_core::__private::Tuning;
use kanren_core::{Tables, prelude::*};

use crate::graphs::closure;

type Pairs = BTreeSet<(i64, i64)>;
type Relation = fn(Term<Node>, Term<Node>) -> Goal;

/// A node is a compound with long text in it, so that it is no single word.
#[derive(Logic, Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
struct Node(i64, String);

fn node(number: i64) -> Node {
    Node(number, format!("node number {number}"))
}

db_rel!(road(from: Node, to: Node), toll(from: Node, to: Node), unread(from: Node, to: Node));

/// What goes wrong when Rust code next meets a node. It changes no answer, so the code still depends only on its arguments.
#[derive(Clone, Copy, Debug)]
enum Fault {
    Error(i64),
    Panic(i64),
}

thread_local!(static FAULT: Cell<Option<Fault>> = const { Cell::new(None) });

fn survives(Node(number, _): Node) -> Result<bool, &'static str> {
    match FAULT.get() {
        Some(Fault::Error(at)) if at == number => Err("down"),
        Some(Fault::Panic(at)) if at == number => resume_unwind(Box::new(at)),
        _ => Ok(true),
    }
}

defrel! {
    #[tabled]
    fn by_road(x: Node, y: Node) { conde!(road(x, y), fresh!(|z| { by_road(x, z); road(z, y) })) }

    #[tabled]
    fn by_toll(x: Node, y: Node) { conde!(toll(x, y), fresh!(|z| { toll(x, z); by_toll(z, y) })) }

    #[tabled]
    fn by_both(x: Node, y: Node) { conde!(by_road(x, y), by_toll(x, y), fresh!(|z| { by_both(x, z); hop(z, y) })) }

    #[tabled]
    fn hop(x: Node, y: Node) { conde!(road(x, y), toll(x, y)) }

    #[tabled]
    fn only_by_road(x: Node, y: Node) { by_road(x, y); not!(by_toll(x, y)) }

    #[tabled]
    fn checked(x: Node, y: Node) {
        conde!(road(x, y), fresh!(|z| { checked(x, z); road(z, y) }));
        pred!(|y| survives(y)?);
    }

    #[tabled]
    fn unchecked_toll(x: Node, y: Node) { by_toll(x, y); not!(checked(x, y)) }

    #[tabled]
    fn closed(y: Node) { pred!(|y, #[context] closed: &i64| y.0 == *closed) }

    #[tabled]
    fn detour(x: Node, y: Node) { conde!(road(x, y), fresh!(|z| { detour(x, z); not!(closed(z)); road(z, y) })) }
}

/// A database, and the same as sets: the roads, the tolls and what no rule reads.
#[derive(Clone, Default)]
struct World {
    db: Db,
    sets: [Pairs; 3],
}

impl World {
    fn toggle(&mut self, random: &mut fastrand::Rng, nodes: i64) {
        let (relation, mut pair) = (random.usize(..3), (random.i64(0..nodes), random.i64(0..nodes)));
        if random.u8(..4) == 0 {
            pair = random.choice(&self.sets[relation]).copied().unwrap_or(pair);
        }
        let (x, y) = (node(pair.0), node(pair.1));
        let fact = &[fact!(road(x, y)), fact!(toll(x, y)), fact!(unread(x, y))][relation];
        if self.db.remove(fact) {
            self.sets[relation].remove(&pair);
        } else {
            self.db.insert(fact.clone());
            self.sets[relation].insert(pair);
        }
    }

    fn random(random: &mut fastrand::Rng, nodes: i64) -> Self {
        let mut world = Self::default();
        (0..random.i64(0..8 * nodes)).for_each(|_| world.toggle(random, nodes));
        world
    }

    /// Each relation with its pairs, when the node `closed` is.
    fn relation(&self, number: usize, closed: i64) -> (Relation, Pairs) {
        let [roads, tolls, _] = &self.sets;
        match number {
            0 => (by_road, closure(roads)),
            1 => (by_toll, closure(tolls)),
            2 => (by_both, closure(&(roads | tolls))),
            3 => (only_by_road, &closure(roads) - &closure(tolls)),
            4 => (checked, closure(roads)),
            5 => (unchecked_toll, &closure(tolls) - &closure(roads)),
            _ => {
                let onward = closure(&roads.iter().copied().filter(|road| road.0 != closed).collect());
                let further = |&(x, z): &(i64, i64)| onward.range((z, 0)..(z + 1, 0)).map(move |pair| (x, pair.1));
                (detour, roads | &roads.iter().flat_map(further).collect())
            }
        }
    }

    /// Asks one question in some way that may end early, and checks all that it gives.
    fn ask(&self, tables: &Tables, random: &mut fastrand::Rng, nodes: i64) -> Result<(), String> {
        let (number, closed) = (random.usize(..7), random.i64(0..nodes));
        let (relation, mut expected) = self.relation(number, closed);
        let [from, to] = [2, 4].map(|odds| (random.u8(..odds) == 0).then(|| random.i64(0..nodes.min(4))));
        expected.retain(|&(x, y)| from.is_none_or(|from| from == x) && to.is_none_or(|to| to == y));
        let [start, end] = [from, to].map(|given| given.map_or_else(Term::var, |given| term!({ node(given) })));
        let query = run!(|x: Node, y: Node| {
            (x, y) == (start, end);
            relation(x, y)
        });
        let query = query.with_db(&self.db).with_tables(tables).with_context(Arc::new(closed));

        let (way, fault) = (random.u8(..12), random.u8(..8));
        let query = match way {
            0 => query.depth_first(),
            1 => query.parallel(),
            2 if nodes < 6 => Tuning { collect_every_step: true, ..Tuning::default() }.apply(&query),
            3 => Tuning { interpreted: true, ..Tuning::default() }.apply(&query),
            4 | 5 => query.max_steps(1 << random.u8(2..13)),
            6 | 7 => query.any_order(),
            _ => query,
        };
        let wanted = if random.bool() { usize::MAX } else { random.usize(1..=expected.len().max(1)) };
        let fault = [Fault::Error(closed), Fault::Panic(closed)].get(usize::from(fault)).copied();
        let case = format!("relation {number} from {from:?} to {to:?}, way {way}, {wanted} wanted, {fault:?}");

        FAULT.set(fault);
        let outcome = catch_unwind(|| Vec::from_iter(query.iter().take(wanted)));
        FAULT.set(None);
        let Ok(outcome) = outcome else {
            return matches!(fault, Some(Fault::Panic(_))).then_some(()).ok_or(format!("{case}: a panic"));
        };
        for answer in &outcome {
            match answer.as_ref().map_err(kanren_core::Error::kind) {
                Ok((x, y)) if *x == node(x.0) && *y == node(y.0) && expected.remove(&(x.0, y.0)) => {}
                Err(ErrorKind::StepLimit) if matches!(way, 4 | 5) => return Ok(()),
                Err(ErrorKind::User) if fault.is_some() => return Ok(()),
                _ => return Err(format!("{case}: {answer:?} is wrong or comes twice")),
            }
        }
        (outcome.len() == wanted || expected.is_empty())
            .then_some(())
            .ok_or(format!("{case}: {expected:?} are missing"))
    }
}

fn live(seed: u64, tables: &Tables, mut worlds: Vec<World>, nodes: i64) {
    let mut random = fastrand::Rng::with_seed(seed);
    for event in 0..80 {
        let at = random.usize(..worlds.len()).saturating_sub(1);
        match random.u8(..40) {
            0..4 => worlds[at].toggle(&mut random, nodes),
            4 => worlds.push(worlds[at].clone()),
            5 => worlds[at] = World::random(&mut random, nodes),
            6 if random.u8(..4) == 0 => tables.clear(),
            _ => worlds[at]
                .ask(tables, &mut random, nodes)
                .unwrap_or_else(|why| panic!("seed {seed}, event {event}: {why}")),
        }
    }
}

/// Tables that may be too small for all that is asked, and two databases.
fn setting(seed: u64) -> (Tables, Vec<World>, i64) {
    let mut random = fastrand::Rng::with_seed(!seed);
    let tables = if seed.is_multiple_of(3) { Tables::new().max_memory(1 << random.u8(9..16)) } else { Tables::new() };
    // The largest have tables of several hundred answers, which run ahead when they are resumed.
    let nodes = [3, 5, 5, 9, 20][random.usize(..5)];
    (tables, Vec::from_iter((0..2).map(|_| World::random(&mut random, nodes))), nodes)
}

#[test]
fn no_history_gives_a_stale_or_partial_answer() {
    for seed in 0..120 {
        let (tables, worlds, nodes) = setting(seed);
        live(seed, &tables, worlds, nodes);
    }
}

#[test]
fn nor_do_histories_on_several_threads() {
    for seed in 0..12 {
        let (tables, worlds, nodes) = &setting(seed);
        std::thread::scope(|scope| {
            for thread in 0..4 {
                scope.spawn(move || live(4 * seed + thread, tables, worlds.clone(), *nodes));
            }
        });
    }
}
