//! A farmer takes a wolf, a goat and a cabbage over a river, one at a time.

use kanren_core::prelude::*;

use Bank::{Far, Near};
use Cargo::{Cabbage, Goat, Nothing, Wolf};

#[derive(Logic, Clone, Copy, Debug, PartialEq)]
enum Bank {
    Near,
    Far,
}

#[derive(Logic, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Cargo {
    Nothing,
    Wolf,
    Goat,
    Cabbage,
}

/// Where the farmer, the wolf, the goat and the cabbage are.
#[derive(Logic, Clone, Copy, Debug, PartialEq)]
struct State(Bank, Bank, Bank, Bank);

impl State {
    const START: Self = Self(Near, Near, Near, Near);
    const END: Self = Self(Far, Far, Far, Far);

    fn is_safe(self) -> bool {
        let Self(farmer, wolf, goat, cabbage) = self;
        goat == farmer || (goat != wolf && goat != cabbage)
    }
}

defne! {
    fn oppositeo(a: Bank, b: Bank) { (Near, Far), (Far, Near) }

    fn crossingo(before: State, cargo: Cargo, after: State) {
        (State(from, w, g, c), Nothing, State(to, w, g, c)) => oppositeo(from, to),
        (State(from, from, g, c), Wolf, State(to, to, g, c)) => oppositeo(from, to),
        (State(from, w, from, c), Goat, State(to, w, to, c)) => oppositeo(from, to),
        (State(from, w, g, from), Cabbage, State(to, w, g, to)) => oppositeo(from, to),
    }

    /// `plan` leads from `state` to the end, and never to a state in `seen` or to one state twice.
    fn plano(state: State, seen: Vec<State>, plan: Vec<Cargo>) {
        (State::END, _, []),
        (_, _, [cargo, ..rest]) => fresh!(|next| {
            crossingo(state, cargo, next);
            pred!(|next: State| next.is_safe());
            not!(membero(next, seen));
            plano(next, [next, ..seen], rest);
        }),
    }
}

/// The same plans by plain search. Bit `n` of a state is set when the `n`th of the four is on the far bank.
fn plans_by_search(path: &[u8]) -> Vec<Vec<Cargo>> {
    let here = path[path.len() - 1];
    if here == 0b1111 {
        return vec![Vec::new()];
    }
    let mut plans = Vec::new();
    for (bit, cargo) in [Nothing, Wolf, Goat, Cabbage].into_iter().enumerate() {
        let next = here ^ (1 | 1 << bit);
        if (here >> bit) & 1 == here & 1 && state(next).is_safe() && !path.contains(&next) {
            plans.extend(plans_by_search(&[path, &[next]].concat()).iter().map(|rest| [&[cargo], &rest[..]].concat()));
        }
    }
    plans
}

fn state(bits: u8) -> State {
    let bank = |bit: u8| if (bits >> bit) & 1 == 0 { Near } else { Far };
    State(bank(0), bank(1), bank(2), bank(3))
}

fn sorted(mut plans: Vec<Vec<Cargo>>) -> Vec<Vec<Cargo>> {
    plans.sort();
    plans
}

#[test]
fn the_goat_goes_first_and_last_and_comes_back_once() {
    let plans = run!(|plan: Vec<Cargo>| plano(State::START, [State::START], plan)).to_vec().unwrap();
    let taking = |first, second| [Goat, Nothing, first, Goat, second, Nothing, Goat];
    assert_eq!(sorted(plans), [taking(Wolf, Cabbage), taking(Cabbage, Wolf)]);
}

#[test]
fn every_search_finds_all_plans_from_every_state() {
    for bits in 0..16 {
        let start = state(bits);
        let query = run!(|plan: Vec<Cargo>| plano(start, [start], plan));
        for query in [query.clone().depth_first(), query.clone().parallel(), query] {
            assert_eq!(sorted(query.to_vec().unwrap()), sorted(plans_by_search(&[bits])), "{start:?}");
        }
    }
}

#[test]
fn trying_each_length_in_turn_finds_a_shortest_plan() {
    let query = run!(|trips: usize| fresh!(|plan| {
        lengtho(plan, trips);
        plano(State::START, [], plan)
    }));
    assert_eq!(query.depth_first().first().unwrap(), Some(7));
}

#[test]
fn a_plan_run_backwards_gives_its_start() {
    let query = run!(|start: State| { plano(start, [], [Nothing, Goat]) });
    assert_eq!(query.to_vec().unwrap(), [State(Far, Far, Near, Far)]);
}
