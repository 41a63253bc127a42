//! However far branches run ahead, answers, effects and errors come in the book's order.

use std::sync::Arc;

use fastrand::Rng;

use super::program::{Event, Node, Run, marked};
use super::streams;
use crate::machine::Limits;
use crate::search::Pace;

const PROGRAMS: usize = 3;

/// Of every 40 leaves, about `failures` fail. How long it takes to fail shows only where many do.
fn random(rng: &mut Rng, depth: u32, failures: u8) -> Arc<Node> {
    let kind = if depth == 0 { rng.u8(..40) } else { rng.u8(30..100) };
    let (number, mark) = (rng.usize(..PROGRAMS), rng.u8(..));
    let mut part = || random(rng, depth - 1, failures);
    Arc::new(match kind {
        0 if mark < 64 => Node::Raise,
        _ if kind < failures => Node::Fail,
        ..12 => Node::Show,
        12..15 => Node::Wake(mark, mark % 4 != 0),
        15..32 => Node::Mark(mark),
        32..40 => Node::Call(number),
        40..56 => Node::Suspend(1 + u64::from(mark % 4), part()),
        56..70 => Node::And(part(), part()),
        70..91 => Node::Or(part(), part()),
        91..94 => Node::Then(part(), part()),
        _ => Node::SoftCut { test: part(), once: mark % 2 == 0, otherwise: part() },
    })
}

/// A tree of forks whose leaves all fail, after various numbers of suspensions.
fn barren(rng: &mut Rng, depth: u32) -> Arc<Node> {
    let inner = if depth == 0 { Node::Fail } else { Node::Or(barren(rng, depth - 1), barren(rng, depth - 1)) };
    Node::Suspend(rng.u64(..3) * rng.u64(..3), inner.into()).into()
}

#[test]
fn a_tree_that_fails_takes_as_long_as_its_stream() {
    for seed in 0..100 {
        // The second program is a clock, which answers at each of its turns.
        let waiting = Node::Then(barren(&mut Rng::with_seed(seed), 3), Node::Mark(1).into());
        let programs =
            [Node::Or(waiting.into(), Node::Call(1).into()), Node::Or(Node::Mark(2).into(), Node::Call(1).into())]
                .map(Arc::new);
        let mut expected = streams::events(&programs, true, 200);
        expected.truncate(1 + expected.iter().position(|&event| event == Event::Answer(marked(0, 1))).unwrap());
        for allowance in [0, 3, 5, 9, 20, 1000] {
            let mut run = Run::new(&programs, Pace::fixed(allowance), Limits::default(), false);
            assert!(expected.iter().all(|_| run.advance()));
            assert_eq!(run.events(), expected, "seed {seed}, allowance {allowance}");
        }
    }
}

/// Only And and Or, with suspensions so short that answers are often parked just behind a branch that fails.
fn tight(rng: &mut Rng, depth: u32) -> Arc<Node> {
    let inner = match if depth == 0 { rng.u8(..3) } else { rng.u8(3..6) } {
        0 => Node::Fail,
        1 | 2 => Node::Mark(rng.u8(..)),
        3 => Node::And(tight(rng, depth - 1), tight(rng, depth - 1)),
        _ => Node::Or(tight(rng, depth - 1), tight(rng, depth - 1)),
    };
    Node::Suspend(rng.u64(..2), inner.into()).into()
}

#[test]
fn an_answer_passes_the_forks_around_it_one_by_one() {
    for seed in 0..600 {
        let programs = [tight(&mut Rng::with_seed(seed), 4)];
        let mut run = Run::new(&programs, Pace::fixed(1000), Limits::default(), false);
        while run.advance() {}
        assert_eq!(run.events(), streams::events(&programs, true, usize::MAX), "seed {seed}");
    }
}

#[test]
fn answers_that_run_ahead_keep_their_places() {
    let mut compared = 0;
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        // Two generators with tests that most answers fail, and then anything.
        let mut main = random(rng, 2, 7);
        for _ in 0..2 {
            let test = Node::Suspend(rng.u64(..3), Node::Sift(rng.i64(1..5)).into());
            main = Node::And(tight(rng, 3), Node::And(test.into(), main).into()).into();
        }
        let programs = [main, tight(rng, 2), barren(rng, 2)];
        let mut expected = streams::events(&programs, true, 80);
        while expected.pop_if(|event| matches!(event, Event::Shown(_))).is_some() {}
        for (allowance, collects) in [(9, false), (30, false), (30, true), (200, false), (10_000, false)] {
            let mut run = Run::new(&programs, Pace::fixed(allowance), Limits::default(), collects);
            while run.events().len() < expected.len() && run.advance() {}
            assert_eq!(run.events(), expected, "seed {seed}, allowance {allowance}");
        }
        compared += expected.len();
    }
    assert!(compared > 1000, "only {compared} events were compared");
}

#[test]
fn events_come_in_the_order_of_the_streams() {
    let limits = Limits { max_steps: 30_000, ..Limits::default() };
    let mut paces = Vec::from([0, 2, 7, 12, 40, 300].map(|allowance| (Pace::fixed(allowance), false)));
    paces.extend([(Pace::interleaved(false, &limits), false), (Pace::fixed(5), true), (Pace::DEPTH_FIRST, false)]);
    let mut compared = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let programs = Vec::from_iter((0..PROGRAMS).map(|_| random(rng, 5, if seed % 2 == 0 { 7 } else { 24 })));
        for (at, &(pace, collects)) in paces.iter().enumerate() {
            let mut expected = streams::events(&programs, !pace.depth_first, if collects { 15 } else { 80 });
            // The engine returns only with an answer or at its end.
            while expected.pop_if(|event| matches!(event, Event::Shown(_))).is_some() {}
            let mut run = Run::new(&programs, pace, limits.clone(), collects);
            while run.events().len() < expected.len() && run.advance() {}
            assert_eq!(run.events(), expected, "seed {seed}, pace {at}");
            compared += expected.len();
        }
    }
    assert!(compared > 10_000, "only {compared} events were compared");
}
