//! What running ahead costs and saves, in steps, switches between branches, and memory.

use std::sync::Arc;

use super::program::Node::{self, And, Call, Fail, Litter, Mark, Or, Raise, Show, SoftCut, Suspend};
use super::program::{Event, Run};
use crate::machine::Limits;
use crate::search::{Pace, Step};
use crate::term::ErrorKind;

fn or(left: Node, right: Node) -> Node {
    Or(left.into(), right.into())
}

fn and(first: Node, rest: Node) -> Node {
    And(first.into(), rest.into())
}

fn once(test: Node) -> Node {
    SoftCut { test: test.into(), once: true, otherwise: Fail.into() }
}

fn after(suspensions: u64, next: Node) -> Node {
    Suspend(suspensions, next.into())
}

/// Calls that never end: one that does not fork, one that doubles, and one that doubles and gives answers.
const LOOP: Node = Call(1);
const BUSH: Node = Call(2);
const ORCHARD: Node = Call(3);
/// Ten levels of calls that each make the next twice, with leaves that succeed and with leaves that fail.
const TREE: Node = Call(4);
const BARREN: Node = Call(15);

fn start(main: Node, pace: impl Fn(&Limits) -> Pace, limits: Limits) -> Run {
    let mut programs = vec![main, LOOP, or(BUSH, BUSH), or(Mark(0), or(ORCHARD, ORCHARD))];
    for leaf in [Mark(0), Fail] {
        let first = programs.len();
        programs.extend((first + 1..=first + 10).map(|next| or(Call(next), Call(next))).chain([leaf]));
    }
    Run::new(&Vec::from_iter(programs.into_iter().map(Arc::new)), pace(&limits), limits, false)
}

fn steps(max_steps: u64) -> Limits {
    Limits { max_steps, ..Limits::default() }
}

fn plain(_: &Limits) -> Pace {
    Pace::fixed(0)
}

fn lazy(limits: &Limits) -> Pace {
    Pace::interleaved(false, limits)
}

fn exhaustive(limits: &Limits) -> Pace {
    Pace::interleaved(true, limits)
}

/// How often a step followed one of another branch. Branches are told apart by their marks.
fn switches(run: &Run) -> usize {
    run.steps().windows(2).filter(|pair| pair[0] != pair[1]).count()
}

/// The steps that it takes to get `count` answers.
fn cost(main: Node, pace: impl Fn(&Limits) -> Pace, count: usize) -> usize {
    let mut run = start(main, pace, steps(5_000_000));
    assert!((0..count).all(|_| run.advance()));
    run.steps().len()
}

#[test]
fn a_reader_that_stops_early_wastes_a_bounded_share() {
    let programs: [(fn() -> Node, _); 5] = [
        (|| ORCHARD, 3),
        (|| ORCHARD, 300),
        (|| or(BUSH, after(3000, Mark(0))), 1),
        (|| or(LOOP, or(LOOP, after(2000, Mark(0)))), 1),
        (|| or(after(500, Mark(0)), and(Show, BUSH)), 1),
    ];
    for (at, (main, count)) in programs.into_iter().enumerate() {
        let (least, spent) = (cost(main(), plain, count), cost(main(), lazy, count));
        assert!(spent < 4 * least + 500, "program {at} takes {spent} steps, and needs {least}");
    }
}

#[test]
fn less_is_done_early_when_memory_is_short() {
    let programs = [or(Call(1), after(200, Mark(0))), or(Call(1), Call(1))].map(Arc::new);
    let held = |max_memory| {
        let limits = Limits { max_memory, ..Limits::default() };
        let mut run = Run::new(&programs, lazy(&limits), limits, true);
        assert!(run.advance());
        run.search.machine.bytes_in_use() + run.search.tree.bytes()
    };
    let with_room = held(1 << 30);
    assert!(held(with_room) < with_room * 9 / 10, "{} against {with_room}", held(with_room));
}

#[test]
fn the_plain_search_switches_at_every_suspension_and_a_paced_one_seldom() {
    let run_loops = |pace: fn(&Limits) -> Pace, count: u8| {
        let loops = (1..count).fold(LOOP, |others, mark| or(and(Mark(mark), LOOP), others));
        let mut run = start(loops, |_| pace(&Limits::default()), steps(40_000));
        assert!(!run.advance());
        switches(&run)
    };
    assert!(run_loops(plain, 2) > 15_000);
    assert!(run_loops(lazy, 2) < 200 && run_loops(lazy, 8) < 400);
    assert!(run_loops(exhaustive, 2) < 5);
}

#[test]
fn a_search_for_every_answer_keeps_few_branches() {
    let room = |pace: fn(&Limits) -> Pace| {
        let mut run = start(BARREN, pace, Limits::default());
        assert!(!run.advance() && run.events() == [Event::Ended]);
        run.search.tree.bytes()
    };
    assert!(20 * room(exhaustive) < room(plain));
}

#[test]
fn an_answer_is_tested_as_soon_as_it_is_generated() {
    let [interleaved, depth_first] = [exhaustive, |_: &Limits| Pace::DEPTH_FIRST].map(|pace| {
        // Of each choice, the answer that is found first comes second in the book's order.
        let generate = (1..=8).fold(Mark(0), |rest, mark| and(or(after(3, Mark(mark)), Mark(0)), rest));
        let mut run = start(and(generate, after(1, Fail)), pace, Limits::default());
        assert!(!run.advance() && run.events() == [Event::Ended]);
        run.steps()
    });
    assert!(interleaved == depth_first);
}

#[test]
fn running_ahead_does_not_use_up_a_small_step_limit() {
    for pace in [lazy, exhaustive] {
        assert!(start(or(LOOP, or(BUSH, after(20, Mark(0)))), pace, steps(600)).advance());
    }
}

#[test]
fn a_guard_runs_little_beyond_its_first_answer() {
    for suspensions in [0, 3, 40, 1000] {
        let main = || or(once(or(BUSH, after(suspensions, Mark(0)))), Fail);
        let (least, spent) = (cost(main(), plain, 1), cost(main(), exhaustive, 1));
        assert!(spent < 4 * least + 50, "it takes {spent} steps, and needs {least}");
    }
}

#[test]
fn failures_do_not_lengthen_the_bursts_of_a_search_that_keeps_growing() {
    // Each call fails once and leaves two more.
    let thicket = || or(Fail, or(Call(1), Call(1)));
    let cost = |pace: Pace| {
        let programs = [or(Call(1), after(200, Mark(0))), thicket()].map(Arc::new);
        let mut run = Run::new(&programs, pace, Limits::default(), false);
        assert!(run.advance());
        run.search.machine.clock.now()
    };
    let (least, spent) = (cost(plain(&Limits::default())), cost(lazy(&Limits::default())));
    assert!(spent < 4 * least + 50, "it takes {spent} steps, and needs {least}");
}

#[test]
fn a_guard_holds_the_pace_down_only_for_a_while() {
    let loops = || or(and(Mark(1), LOOP), LOOP);
    for (main, most) in [(and(once(Mark(0)), loops()), 6), (once(loops()), 150)] {
        let mut run = start(main, |_| exhaustive(&Limits::default()), steps(40_000));
        assert!(!run.advance());
        assert!(switches(&run) < most, "{} switches", switches(&run));
    }
}

#[test]
fn a_guard_that_is_lifted_gives_the_burst_back() {
    let burst = |main| {
        let mut run = start(main, exhaustive, Limits::default());
        assert!(run.advance());
        run.search.burst
    };
    assert_eq!(burst(once(Mark(0))), burst(Mark(0)));
}

#[test]
fn a_cut_frees_the_forks_under_it() {
    let mut run = start(once(or(BUSH, after(200, Mark(0)))), plain, Limits::default());
    assert!(run.advance() && run.search.tree.bytes() > 0);
    assert_eq!(run.search.tree.parked_forks(), 0);
}

#[test]
fn branches_count_as_memory_and_finished_work_does_not() {
    let limits = Limits { max_memory: 64 << 10, ..steps(30_000) };
    let busy_loop = [and(once(or(Call(1), Mark(0))), Call(0)), Fail].map(Arc::new);
    let mut run = Run::new(&busy_loop, lazy(&limits), limits.clone(), false);
    assert_eq!(run.search.run(run.next_step).unwrap_err().kind(), ErrorKind::StepLimit);

    // Collecting at every step, it stops as soon as the heap and the forks take seven eighths of the limit.
    let bush = [or(Call(0), Call(0))].map(Arc::new);
    let mut run = Run::new(&bush, plain(&limits), Limits { max_memory: 16 << 10, ..limits }, true);
    assert_eq!(run.search.run(run.next_step).unwrap_err().kind(), ErrorKind::MemoryLimit);
    let live = run.search.machine.bytes_in_use() + run.search.tree.bytes();
    assert!(live.abs_diff(14 << 10) < 256, "{live} bytes are live");
}

#[test]
fn garbage_is_collected_when_there_is_much_of_it_and_not_before() {
    // Each step is so long that the limits are looked at inside it.
    let limits = Limits { max_memory: 256 << 10, ..steps(50_000) };
    let mut run = Run::new(&[and(Litter(5000), Call(0)).into()], exhaustive(&limits), limits, false);
    assert_eq!(run.search.run(run.next_step).unwrap_err().kind(), ErrorKind::StepLimit);

    let mut run = start(or(and(Litter(10_000), BUSH), BUSH), plain, steps(2000));
    assert!(!run.advance() && run.search.machine.bytes_in_use() > 10_000 * size_of::<crate::machine::Word>());
}

#[test]
fn a_lone_branch_is_seldom_paused() {
    let [never_paused, paused @ ..] = [|_: &Limits| Pace::DEPTH_FIRST, lazy, exhaustive].map(|pace| {
        let mut run = start(LOOP, |_| pace(&Limits::default()), steps(2000));
        assert!(!run.advance());
        run.search.machine.bytes_in_use()
    });
    // Each pause makes a frame of a few words.
    assert!(paused.iter().all(|bytes| bytes.abs_diff(never_paused) < 50 * 48), "{paused:?} against {never_paused}");
}

#[test]
fn an_error_waits_for_its_turn_and_a_limit_does_not() {
    let mut run = start(or(after(9, Raise), Mark(0)), exhaustive, Limits::default());
    assert!(run.advance() && !run.advance());
    assert_eq!(run.events().last(), Some(&Event::Raised));

    let mut run = start(or(Mark(0), Mark(1)), exhaustive, Limits::default());
    assert!(run.advance());
    let error = run.search.machine.clock.limits.out_of_memory();
    run.search.machine.raise(error);
    assert_eq!(run.search.run(Step::Fail).unwrap_err().kind(), ErrorKind::MemoryLimit);
}

#[cfg(feature = "parallel")]
#[test]
fn a_search_in_slices_stops_at_each_end_and_gives_the_same_answers() {
    use crate::search::Slice;
    let Run { mut search, mut next_step, .. } = start(TREE, lazy, Limits::default());
    let (mut answers, mut end) = (0, 100);
    loop {
        next_step = match search.run_until(next_step, end).unwrap() {
            Slice::Ended => break,
            Slice::Answer(_) => {
                answers += 1;
                Step::Fail
            }
            Slice::Interrupted(code) => {
                assert_eq!(search.machine.clock.now(), end + 1);
                end += 100;
                Step::Jump(code)
            }
        };
    }
    assert_eq!(answers, 1 << 10);
    assert!(end > 2000 && search.machine.clock.now() <= end);
}

#[cfg(feature = "parallel")]
#[test]
fn a_slice_may_end_before_a_step_that_has_no_arguments() {
    fn spin(search: &mut crate::search::Search) -> Step {
        search.jump(spin, [])
    }
    let mut search = Run::new(&[Fail.into()], plain(&Limits::default()), Limits::default(), true).search;
    let first = search.jump(spin, []);
    assert!(matches!(search.run_until(first, 5), Ok(crate::search::Slice::Interrupted(_))));
}
