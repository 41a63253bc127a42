//! Unification and the occurs check, on terms too large for native recursion.

use super::{fork, machine, numbers};
use crate::machine::{Common, Limits, Machine, Word};
use crate::term::{Error, ErrorKind};

/// Makes a term of some size around its innermost part.
type Shape = fn(&mut Machine, usize, Word) -> Word;

fn nest(machine: &mut Machine, depth: usize, core: Word, layer: fn(&mut Machine, Word) -> Word) -> Word {
    (0..depth).fold(core, |inner, _| layer(machine, inner))
}

fn leftward(machine: &mut Machine, depth: usize, core: Word) -> Word {
    nest(machine, depth, core, |machine, inner| machine.tuple([inner, Word::small(1), Word::NIL]))
}

/// As a tree, it has 2^depth leaves.
fn doubled(machine: &mut Machine, depth: usize, core: Word) -> Word {
    nest(machine, depth, core, |machine, inner| machine.tuple([inner, inner]))
}

/// Each level has a branch with a variable of its own.
fn bushy(machine: &mut Machine, depth: usize, core: Word) -> Word {
    nest(machine, depth, core, |machine, inner| {
        let var = machine.var();
        let twig = machine.tuple([var]);
        machine.tuple([twig, inner, twig])
    })
}

const SHAPES: [Shape; 4] = [numbers, leftward, doubled, bushy];
const SIZES: [usize; 6] = [1, 3, 95, 96, 97, 3000];

fn each_term(test: impl Fn(&mut Machine, &dyn Fn(&mut Machine, Word) -> Word)) {
    for (shape, size) in SHAPES.into_iter().flat_map(|shape| SIZES.map(|size| (shape, size))) {
        let mut machine = machine();
        test(&mut machine, &|machine, core| shape(machine, size, core));
        assert!(
            machine.fault.is_none() && machine.clock.now() < 100 * size as u64,
            "size {size}: {} steps",
            machine.clock.now()
        );
    }
}

fn on_a_small_stack(work: fn()) {
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

fn limited_to(max_steps: u64) -> Machine {
    Machine::new(Limits { max_steps, ..Limits::default() }, super::KINDS)
}

fn fault(machine: &Machine) -> Option<ErrorKind> {
    machine.fault.as_ref().map(Error::kind)
}

#[test]
fn the_innermost_part_decides_whether_terms_unify() {
    on_a_small_stack(|| {
        each_term(|machine, around| {
            let var = machine.var();
            let [open, one, two] = [var, Word::small(1), Word::small(2)].map(|core| around(machine, core));
            assert!(!machine.unify(one, two));
            assert!(machine.unify(open, two));
            assert_eq!(machine.walk(var), Word::small(2));
        });
    });
}

#[test]
fn a_variable_is_found_at_any_depth() {
    on_a_small_stack(|| {
        each_term(|machine, around| {
            let [inside, outside] = [machine.var(), machine.var()];
            let term = around(machine, inside);
            assert!(!machine.unify(inside, term) && !machine.unify(term, inside));
            assert!(machine.unify(outside, term));
        });
    });
}

#[test]
fn a_failure_leaves_no_work_for_the_next_unification() {
    let mut machine = machine();
    let [watched, other] = [machine.var(), machine.var()];
    machine.watch(watched, super::Equation { sides: [Word::small(1), Word::small(2)] });
    let [left, right] = [(watched, 1), (Word::NIL, 2)].map(|(first, number)| {
        let deep = leftward(&mut machine, 200, Word::small(number));
        machine.tuple([first, deep, Word::small(number)])
    });
    let attempt = machine.attempt(true);
    assert!(!machine.unify(left, right) && machine.retract(attempt));
    assert!(machine.unify(other, Word::NIL));
    assert_eq!(machine.chain_of(watched).links(&machine).count(), 1);
}

#[test]
fn watchers_wake_after_a_large_unification_is_whole() {
    for expected in [1, 2] {
        let mut machine = machine();
        let [first, last] = [machine.var(), machine.var()];
        machine.watch(first, super::Equation { sides: [last, Word::small(expected)] });
        let [left, right] = [[first, last], [Word::NIL, Word::small(1)]].map(|[first, last]| {
            let rest = numbers(&mut machine, 500, last);
            machine.pair(first, rest)
        });
        assert_eq!(machine.unify(left, right), expected == 1);
    }
}

#[test]
fn of_two_variables_the_younger_is_bound_unless_it_is_watched() {
    for (is_watched, swapped) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut machine = machine();
        let old = machine.var();
        fork(&mut machine);
        let young = machine.var();
        if is_watched {
            machine.watch(young, super::Equation { sides: [Word::NIL; 2] });
        }
        assert!(if swapped { machine.unify(young, old) } else { machine.unify(old, young) });
        assert_eq!(machine.walk(old), if is_watched { young } else { old });
        assert_eq!(machine.trail.entries.len(), usize::from(is_watched));
    }
}

#[test]
fn variables_joined_in_a_row_make_short_chains() {
    for (is_watched, is_backward) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut machine = machine();
        let mut vars = Vec::from_iter((0..2000).map(|_| machine.var()));
        if is_watched {
            vars.iter().for_each(|&var| machine.watch(var, super::Equation { sides: [Word::NIL; 2] }));
        }
        if is_backward {
            vars.reverse();
        }
        assert!(vars.windows(2).all(|pair| machine.unify(pair[0], pair[1])));
        let bound_to = |var: &Word| Some(machine.heap.cells[var.index()]).filter(|cell| cell.is_var());
        assert!(vars.iter().all(|&var| std::iter::successors(Some(var), bound_to).count() < 40));
    }
}

#[test]
fn the_store_is_pruned_as_its_watchers_close() {
    let mut machine = machine();
    let vars = Vec::from_iter((0..2000).map(|_| machine.var()));
    for &var in &vars {
        let equation = super::Equation { sides: [var, Word::NIL] };
        machine.watch(var, equation);
        machine.add_to_store(equation);
    }
    for (closed, &var) in vars.iter().enumerate() {
        let (listed, open) = (machine.stored().links(&machine).count(), vars.len() - closed);
        assert!(machine.open_links().count() == open && listed <= 2 * open + 128, "{listed} for {open}");
        assert!(machine.bind(var, Word::NIL));
    }
}

#[test]
fn only_a_variable_that_another_branch_sees_is_trailed() {
    let mut machine = machine();
    let old = [machine.var(), machine.var(), machine.var()];
    let start = fork(&mut machine);
    let young = [machine.var(), machine.var(), machine.var()];
    let attempt = machine.attempt(false);
    for [first, second, third] in [young, old] {
        assert!(machine.bind(first, Word::NIL) && machine.unify(second, Word::NIL));
        machine.watch(third, super::Equation { sides: [Word::NIL; 2] });
    }
    assert_eq!(Vec::from_iter(machine.changed_since(attempt)), [old[2], old[1], old[0]]);
    assert!(machine.is_within(4, start) && !machine.is_within(3, start));
}

#[test]
fn a_slot_is_trailed_once_between_forks() {
    let mut machine = machine();
    let (own, shared) = (machine.slot(Word::NIL), Common::new(&mut machine, Word::NIL));
    let version = fork(&mut machine);
    (0..3).for_each(|value| machine.set(own, Word::small(value)));
    shared.set(&mut machine, Word::small(7));
    assert_eq!(machine.trail.entries.len(), 1);
    machine.enter_branch(version);
    assert_eq!([own.get(&machine), shared.get(&machine)], [Word::NIL, Word::small(7)]);
}

#[test]
fn a_step_limit_stops_work_on_one_large_term() {
    let works: [fn(&mut Machine, Word, Word) -> bool; 3] = [
        |machine, left, right| machine.unify(left, right),
        |machine, left, _| {
            let var = machine.var();
            machine.unify(var, left)
        },
        |machine, left, _| machine.all_parts(left, |_| true, |_, _| true),
    ];
    // Eight nodes are a step.
    for (work, max_steps) in works.into_iter().flat_map(|work| [(work, 500), (work, 1500)]) {
        let mut machine = limited_to(max_steps);
        let [left, right] = [machine.var(), machine.var()].map(|tail| numbers(&mut machine, 8000, tail));
        let attempt = machine.attempt(true);
        assert_eq!(work(&mut machine, left, right), max_steps > 1000);
        assert_eq!(fault(&machine), (max_steps < 1000).then_some(ErrorKind::StepLimit));
        assert!(machine.clock.now().abs_diff(max_steps.min(1000)) < 50, "{} steps", machine.clock.now());
        assert_eq!(machine.retract(attempt), max_steps > 1000);
    }
}

#[test]
fn a_wide_term_takes_steps_by_its_size() {
    let mut machine = machine();
    let [left, right] = [(); 2].map(|()| {
        let fields: [Word; 250] = std::array::from_fn(|_| leftward(&mut machine, 1, Word::NIL));
        machine.tuple(fields)
    });
    assert!(machine.unify(left, right) && machine.clock.now() <= 250 / 8, "{} steps", machine.clock.now());
}

#[test]
fn small_terms_and_ground_terms_take_no_steps() {
    let mut machine = limited_to(0);
    let [tail, first, second] = [machine.var(), machine.var(), machine.var()];
    let [small, ground] = [numbers(&mut machine, 50, tail), numbers(&mut machine, 5000, Word::NIL)];
    let mixed = machine.tuple([ground, small, ground]);
    assert!(machine.unify(first, mixed) && machine.unify(second, ground));
    assert_eq!(machine.clock.now(), 0);
}

#[test]
fn a_visit_sees_each_part_once_even_when_its_test_visits_too() {
    let mut machine = machine();
    let [term, other] = [Word::small(-1), Word::NIL].map(|core| bushy(&mut machine, 10, core));
    let mut parts = 0;
    assert!(machine.all_parts(
        term,
        |_| true,
        |machine, _| {
            parts += 1;
            machine.all_parts(other, |_| true, |_, _| true)
                && !machine.all_parts(other, |_| true, |_, part| part != Word::NIL)
        }
    ));
    // A level is a tuple, and twice a twig and its variable.
    assert_eq!(parts, 10 * 5 + 1);
    assert!(!machine.all_parts(term, |_| true, |_, part| part != term));
    assert!(!machine.all_parts(term, |_| true, |_, part| part != Word::small(-1)));
}
