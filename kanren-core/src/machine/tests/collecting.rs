//! What a collection frees.

use std::sync::Arc;

use super::{collect, fork, machine, numbers};
use crate::machine::{Exporter, Field, Key, MAX_ARITY, Machine, Object, Word, tag};
use crate::term::Term;

/// The cells in use, less those of a new machine.
fn cells(machine: &Machine) -> usize {
    machine.used().len() - super::machine().used().len()
}

#[test]
fn exactly_the_cells_that_are_reached_stay() {
    // Compounds of each width lie across the marker's words in every way.
    for width in [1, 2, 63, 64, 65, MAX_ARITY] {
        let (mut machine, mut kept) = (machine(), Word::NIL);
        for _ in 0..70 {
            (0..1 + width % 2).for_each(|_| _ = machine.var());
            let fields = Vec::from_iter((1..width as i64).map(Word::small).chain([kept]));
            kept = machine.compound_of(Key::tuple(width), &fields);
        }
        let before = Exporter::default().export(&mut machine, kept);
        let ([kept], []) = collect(&mut machine, [kept], []);
        assert_eq!(cells(&machine), 70 * width);
        assert_eq!(Exporter::default().export(&mut machine, kept), before);
    }
}

/// A list whose cells each point to a later one.
fn built_from_the_front(machine: &mut Machine, length: usize) -> Word {
    let list = machine.var();
    let end = (0..length).fold(list, |end, _| {
        let rest = machine.var();
        let pair = machine.pair(Word::small(1), rest);
        assert!(machine.bind(end, pair));
        rest
    });
    assert!(machine.bind(end, Word::NIL));
    list
}

#[test]
fn variables_that_are_bound_for_good_go() {
    let mut machine = machine();
    let list = built_from_the_front(&mut machine, 100);
    let ([list], []) = collect(&mut machine, [list], []);
    assert_eq!((cells(&machine), machine.items(list).count()), (200, 100));
}

#[test]
fn a_binding_that_every_branch_has_leaves_the_trail() {
    let mut machine = machine();
    let [common, own] = [machine.var(), machine.var()];
    fork(&mut machine);
    assert!(machine.bind(common, Word::small(1)));
    let version = fork(&mut machine);
    assert!(machine.bind(own, Word::small(2)));
    let ([common, own], [version]) = collect(&mut machine, [common, own], [version]);
    assert_eq!((common, machine.walk(own), machine.trail.entries.len()), (Word::small(1), Word::small(2), 1));

    // Then the branch that bound `own` ends.
    machine.enter_branch(version);
    let ([own], []) = collect(&mut machine, [own], []);
    assert_eq!((machine.walk(own), machine.trail.entries.len()), (own, 0));
}

#[test]
fn a_binding_of_a_variable_that_is_gone_goes_with_its_value() {
    let mut machine = machine();
    let var = machine.var();
    let version = fork(&mut machine);
    let value = numbers(&mut machine, 10, Word::NIL);
    assert!(machine.bind(var, value));
    collect(&mut machine, [], [version]);
    assert_eq!((cells(&machine), machine.trail.entries.len()), (0, 0));
}

#[test]
fn a_long_branch_keeps_no_trail_of_its_own_variables() {
    let mut machine = machine();
    let old = machine.var();
    let version = fork(&mut machine);
    assert!(machine.bind(old, Word::NIL));
    let ([old], [version]) = collect(&mut machine, [old], [version]);
    machine.renew_stamp();
    let own = machine.var();
    // A fork whose other side ends at once.
    fork(&mut machine);
    assert!(machine.bind(own, Word::small(1)));
    assert_eq!(machine.trail.entries.len(), 2);
    let ([_, own], _) = collect(&mut machine, [old, own], [version]);
    assert_eq!((own, machine.trail.entries.len()), (Word::small(1), 1));
}

#[test]
fn an_object_lives_for_as_long_as_a_word_does() {
    let (mut machine, [dead, live]) = (machine(), [Arc::new(1), Arc::new(2)]);
    let empty = machine.bytes_in_use();
    let [_, word] = [&dead, &live].map(|object| machine.keep_heavy(Object::Shared(object.clone()), 10_000));
    let holder = machine.tuple([word, word]);
    let ([holder], []) = collect(&mut machine, [holder], []);
    assert_eq!([Arc::strong_count(&dead), Arc::strong_count(&live)], [1, 2]);
    assert_eq!(machine.fields(holder).map(|word| *machine.shared_object::<i32>(word)), [2, 2]);
    assert!((10_000..11_000).contains(&(machine.bytes_in_use() - empty)));
}

#[test]
fn a_word_lives_for_as_long_as_rust_code_holds_it() {
    let mut machine = machine();
    let empty = machine.bytes_in_use();
    numbers(&mut machine, 5, Word::NIL);
    let (list, free) = (numbers(&mut machine, 3, Word::NIL), Term::var());
    let (lent, var) = (machine.lend(list), machine.import(&free).unwrap());
    let ([var], []) = collect(&mut machine, [var], []);
    let list = machine.import(&lent).unwrap();
    assert_eq!((cells(&machine), machine.items(list).count(), machine.import(&free)), (7, 3, Some(var)));
    assert!(machine.bytes_in_use() > empty + 8 * 7 + 2 * 32, "the handles count too");
    drop((lent, free));
    collect(&mut machine, [], []);
    assert_eq!(machine.bytes_in_use(), empty);
}

#[test]
fn a_term_that_is_searched_often_for_nothing_is_marked_ground() {
    for (searches, is_open) in [(1, false), (100, false), (100, true)] {
        let mut machine = machine();
        let end = machine.var();
        let (forward, backward) = (built_from_the_front(&mut machine, 300), numbers(&mut machine, 300, end));
        assert!(is_open || machine.bind(end, Word::NIL));
        let term = machine.tuple([forward, backward]);
        assert!((0..searches).all(|_| machine.variables(&[term]).unwrap().len() == usize::from(is_open)));
        let ([term], []) = collect(&mut machine, [term], []);
        assert_eq!(machine.fields(term).map(Word::is_ground), [searches > 1, searches > 1 && !is_open]);
    }
}

#[test]
fn a_record_keeps_its_word_when_terms_are_marked_ground() {
    let mut machine = machine();
    let frame = machine.add([Word::small(0), Word::NIL]).word();
    let holder = machine.tuple([frame]);
    machine.collector.visits = 1 << 20;
    let ([frame, holder], []) = collect(&mut machine, [frame, holder], []);
    assert_eq!(machine.field(holder, 0), frame);
}

#[test]
fn the_check_of_the_heap_notices_damage() {
    let damages: [fn(&mut Machine) -> Word; 4] = [
        |machine| Key::PAIR.at(machine.used().len() - 1, false),
        |machine| {
            let var = machine.var();
            Key::PAIR.at(machine.pair(var, Word::NIL).index(), true)
        },
        |_| Word::pointer(tag::OBJECT, 0),
        |_| Word::pointer(tag::TRAILED, 0),
    ];
    for damage in damages {
        let check = move || {
            let mut machine = machine();
            let words = vec![damage(&mut machine)];
            machine.check(&mut super::Held { words, ..Default::default() });
        };
        assert!(std::panic::catch_unwind(check).is_err());
    }
}
