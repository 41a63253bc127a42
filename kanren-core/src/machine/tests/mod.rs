//! The machine on its own, with the tests in the place of the search.

mod branches;
mod collecting;
mod model;
mod thresholds;
mod unifying;

use super::{Limits, Machine, Root, Roots, Version, Watch, Word};

/// A watcher is two terms, which are unified once its variable has a value.
fn wake(machine: &mut Machine, var: Word, mut chain: Word) -> bool {
    let value = machine.walk(var);
    while let Some(watcher) = machine.link(chain) {
        chain = watcher.next;
        if value.is_var() {
            machine.watch(value, Watch::Goal, watcher.words);
        } else if !machine.unify(watcher.words[0], watcher.words[1]) {
            return false;
        }
    }
    true
}

fn machine() -> Machine {
    Machine::new(Limits::default(), wake)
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

    fn keep_code(&mut self, index: usize) -> usize {
        index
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
    (held.words.try_into().unwrap(), held.versions.try_into().unwrap())
}

/// The version and stamp of a new sibling of the current branch.
fn fork(machine: &mut Machine) -> (Version, Word) {
    machine.renew_stamp();
    (machine.version(), machine.sibling_stamp())
}

/// `[0, 1, ..., ..tail]`.
fn numbers(machine: &mut Machine, count: usize, tail: Word) -> Word {
    machine.list(&Vec::from_iter((0..count as i64).map(Word::small)), tail)
}
