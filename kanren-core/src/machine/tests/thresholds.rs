//! When a collection is due, and when memory has run out.

use super::{Held, KINDS, collect, fork, machine, numbers};
use crate::machine::{Extension, Limits, Machine, Word};
use crate::term::ErrorKind;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

fn limited_to(max_memory: usize) -> Machine {
    Machine::new(Limits { max_memory, ..Limits::default() }, KINDS)
}

/// The memory in use at which the next collection runs, to the nearest KiB.
fn threshold(machine: &Machine) -> usize {
    let (mut low, mut high) = (0, usize::MAX / 2);
    while low < high {
        let middle = low.midpoint(high);
        if machine.wants_collection(middle) { high = middle } else { low = middle + 1 }
    }
    (low + machine.bytes_in_use() + KIB / 2) / KIB * KIB
}

/// Collects with `live` bytes in use in all, and says whether that is within the limit.
fn collect_with(machine: &mut Machine, live: usize, has_garbage: bool) -> Result<(), ErrorKind> {
    let mut held = Held { bytes: live - machine.bytes_in_use(), ..Held::default() };
    numbers(machine, if has_garbage { 200 } else { 100 }, Word::NIL);
    machine.collect(&mut held).map_err(|error| error.kind())
}

#[test]
fn the_heap_may_grow_by_more_when_it_is_small_or_has_little_garbage() {
    assert_eq!(threshold(&machine()), 384 * KIB);
    let cases = [
        (4 * KIB, true, 384 * KIB),
        (64 * KIB, true, 2 * MIB),
        (512 * KIB, true, 4 * MIB),
        (512 * KIB, false, 16 * MIB),
        (8 * MIB, true, 32 * MIB),
        (8 * MIB, false, 64 * MIB),
        (100 * MIB, false, 400 * MIB),
        (500 * MIB, true, 768 * MIB),
        (600 * MIB, true, 960 * MIB),
    ];
    for (live, has_garbage, expected) in cases {
        let mut machine = machine();
        collect_with(&mut machine, live, has_garbage).unwrap();
        assert_eq!(threshold(&machine), expected, "with {live} bytes live");
    }
}

#[test]
fn live_data_may_take_seven_eighths_of_the_limit() {
    assert_eq!(threshold(&limited_to(100 * KIB)), 50 * KIB);
    for (limit, most) in [(80 * KIB, 70 * KIB), (usize::MAX, (24_u64 << 30).min(usize::MAX as u64) as usize / 8 * 7)] {
        assert_eq!(collect_with(&mut limited_to(limit), most, true), Ok(()));
        assert_eq!(collect_with(&mut limited_to(limit), most + 1, true), Err(ErrorKind::MemoryLimit));
    }
}

#[cfg(feature = "parallel")]
#[test]
fn what_other_threads_use_comes_off_the_limit() {
    let mut machine = limited_to(MIB);
    machine.share_memory(MIB - 100 * KIB);
    assert_eq!(threshold(&machine), 75 * KIB);
    assert_eq!(collect_with(&mut machine, 88 * KIB, true), Err(ErrorKind::MemoryLimit));
}

#[test]
fn the_trail_and_extensions_count_as_memory() {
    struct Heavy;
    impl Extension for Heavy {
        fn bytes(&self) -> usize {
            1000
        }
    }
    let mut machine = machine();
    let (empty, var) = (machine.bytes_in_use(), machine.var());
    fork(&mut machine);
    assert!(machine.bind(var, Word::NIL));
    machine.extensions.put(Box::new(Heavy));
    assert_eq!(machine.bytes_in_use() - empty, 8 + 16 + 1000);
}

#[test]
fn a_heap_that_was_large_gives_its_room_back() {
    let mut machine = machine();
    machine.heap.resize(MIB);
    collect(&mut machine, [], []);
    assert_eq!(machine.heap.cells.len() * size_of::<Word>(), 2 * threshold(&machine));
}

#[test]
fn time_lost_in_switching_branches_brings_a_collection_on() {
    let mut machine = limited_to(100 * KIB);
    let vars = Vec::from_iter((0..100).map(|_| machine.var()));
    let start = fork(&mut machine);
    assert!(vars.into_iter().all(|var| machine.bind(var, Word::NIL)));
    let (end, mut redone) = (machine.version(), 0);
    while !machine.wants_collection(0) && redone < MIB {
        [start, end].into_iter().for_each(|version| machine.enter_branch(version));
        redone += 100;
    }
    assert!(redone.abs_diff(50 * KIB) <= 100, "{redone} entries were redone");
    collect(&mut machine, [], []);
    machine.collector.visits = 16 * KIB;
    assert!(!machine.wants_collection(0));
    machine.collector.visits = 17 * KIB;
    assert!(machine.wants_collection(0));
}
