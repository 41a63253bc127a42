//! The machine on its own, with the tests in the place of the search.

mod branches;
mod collecting;
mod model;
mod thresholds;
mod unifying;

use super::{Behaviour, Heap, Limits, Machine, Numbered, Root, Roots, Version, Watcher, Word, record};

record! {
    /// Two terms, which are unified once its variable has a value.
    struct Equation {
        sides: [Word; 2],
    }
}

impl Numbered for Equation {
    const KIND: u32 = 0;
}

impl Watcher for Equation {
    fn wake(self, machine: &mut Machine, value: Word) -> bool {
        if value.is_var() {
            machine.watch(value, self);
        }
        value.is_var() || machine.unify(self.sides[0], self.sides[1])
    }

    fn is_open(self, heap: &Heap) -> bool {
        heap.walk(self.sides[0]).is_var()
    }
}

const KINDS: &[Behaviour] = &[Behaviour::of::<Equation>()];

fn machine() -> Machine {
    Machine::new(Limits::default(), KINDS)
}

/// What a test holds through a collection.
#[derive(Default)]
struct Held {
    words: Vec<Word>,
    versions: Vec<Version>,
    bytes: usize,
}

impl Roots for Held {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        self.words.iter_mut().for_each(|word| visitor(Root::Word(word)));
        self.versions.iter_mut().for_each(|version| visitor(Root::Version(version)));
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}

/// Collects, and gives what `words` and `versions` have become.
fn collect<const N: usize, const M: usize>(
    machine: &mut Machine,
    words: [Word; N],
    versions: [Version; M],
) -> ([Word; N], [Version; M]) {
    let mut held = Held { words: words.into(), versions: versions.into(), bytes: 0 };
    machine.collect(&mut held).unwrap();
    machine.check(&mut held);
    (held.words.try_into().unwrap(), held.versions.try_into().unwrap())
}

/// The version of a new sibling of the current branch.
fn fork(machine: &mut Machine) -> Version {
    machine.renew_stamp();
    machine.version()
}

/// `[0, 1, ..., ..tail]`.
fn numbers(machine: &mut Machine, count: usize, tail: Word) -> Word {
    machine.list(&Vec::from_iter((0..count as i64).map(Word::small)), tail)
}
