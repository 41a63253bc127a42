//! `featureo(map, entries)`, where both are lists of `(key, value)` that may be partly unbound.
//!
//! Each entry is looked up by itself. A lookup that meets a variable waits on it as a residual goal, and goes on from
//! there. So `featureo([(:a, 1), ..rest], [(:a, x), (:b, y)])` binds `x`, and leaves `(:b, y)` waiting on `rest`.
//!
//! A `bool` result is `false` if the call fails or has raised an error.

use super::delay::first_unbound;
use super::disequality::are_same;
use super::{Constraint, Kind, Projection};
use crate::machine::{Field, Heap, Key, Machine, Ref, ResidualGoal, Slot, Sort, Watcher, Word, record};
use crate::term::Site;

static SITE: Site = Site::builtin("featureo");

record! {
    /// What is left of a call, or of one of its entries. The watcher is in the store, and hangs on one variable.
    pub(super) struct Feature {
        /// `None` once woken. A lookup that must wait again gets a new watcher.
        lookup: Slot<Option<Ref<Lookup>>>,
    }

    struct Lookup {
        /// A cell as old as the call.
        birth: Word,
        /// The tuple `(map, entries)`, less the pairs of the map that have been passed.
        terms: Word,
        obstacle: Obstacle,
        /// The parts of an open key that have not been looked at.
        unseen: Word,
    }

    #[derive(PartialEq)]
    enum Obstacle {
        /// The map has an open end. There is one entry, and its key is ground.
        EndOfMap,
        /// The list of entries has an open end.
        EndOfEntries,
        /// The next pair of the map or of the entries, or a part of its key, is unbound.
        OpenKey,
    }
}

/// Makes the first pair of `map` with the key of each of `entries` have its value, now or when that is known.
pub(crate) fn has_features(machine: &mut Machine, map: Word, entries: Word) -> bool {
    let birth: Word = machine.var();
    Lookups { machine, birth }.look_up_all(map, entries)
}

/// The lookups that one call of `featureo` makes.
struct Lookups<'a> {
    machine: &'a mut Machine,
    birth: Word,
}

/// The start of a list of pairs.
enum First {
    /// Its key is ground.
    Pair { key: Word, value: Word, rest: Word },
    /// The pair or its key has the unbound `var`. `unseen` is a list of what follows that in the key.
    OpenKey { var: Word, unseen: Word },
    /// The list is empty, or no list of pairs. Or a limit has been raised.
    None,
}

impl Lookups<'_> {
    fn look_up_all(&mut self, map: Word, mut entries: Word) -> bool {
        let mut visited: usize = 0;
        loop {
            entries = self.machine.walk(entries);
            if entries.is_var() {
                return self.wait(entries, [map, entries], Obstacle::EndOfEntries, Word::NIL);
            }
            if !entries.is(Key::PAIR) {
                return entries == Word::NIL;
            }
            let [entry, rest] = self.machine.fields(entries);
            let only: Word = self.machine.pair(entry, Word::NIL);
            if !self.look_up(map, only, &mut visited) {
                return false;
            }
            entries = rest;
        }
    }

    /// `entry` is a list of one. `visited` counts the pairs that are passed, for the limits.
    fn look_up(&mut self, mut map: Word, entry: Word, visited: &mut usize) -> bool {
        let (key, value): (Word, Word) = match self.first(entry) {
            First::Pair { key, value, .. } => (key, value),
            First::OpenKey { var, unseen } => return self.wait(var, [map, entry], Obstacle::OpenKey, unseen),
            First::None => return false,
        };
        while self.machine.tally(visited) {
            map = self.machine.walk(map);
            if map.is_var() {
                return self.wait_at_end(map, entry, visited);
            }
            match self.first(map) {
                First::Pair { key: found, value: own, .. } if are_same(self.machine, found, key) => {
                    return self.machine.unify(own, value);
                }
                First::Pair { rest, .. } => map = rest,
                First::OpenKey { var, unseen } => return self.wait(var, [map, entry], Obstacle::OpenKey, unseen),
                First::None => return false,
            }
        }
        false
    }

    fn first(&mut self, list: Word) -> First {
        if !list.is(Key::PAIR) {
            if list.is_of(Sort::STRING) {
                self.machine.not_a_list(SITE.relation, list);
            }
            return First::None;
        }
        let [pair, rest] = self.machine.fields(list);
        let pair: Word = self.machine.walk(pair);
        if pair.is_var() {
            return First::OpenKey { var: pair, unseen: Word::NIL };
        }
        if !pair.is(Key::tuple(2)) {
            return First::None;
        }
        let [key, value] = self.machine.fields(pair);
        let (key, value): (Word, Word) = (self.machine.walk(key), self.machine.walk(value));
        if !key.is_ground() {
            let parts: Word = self.machine.pair(key, Word::NIL);
            if let Some((var, unseen)) = first_unbound(self.machine, parts) {
                return First::OpenKey { var, unseen };
            }
        }
        if self.machine.has_fault() { First::None } else { First::Pair { key, value, rest } }
    }

    /// Two lookups that ask one open end for one key become one: their values are unified, and the lookup that waits
    /// already takes the earlier birth.
    fn wait_at_end(&mut self, end: Word, entry: Word, visited: &mut usize) -> bool {
        let [key, value] = pair_of(self.machine, entry);
        let others: Vec<(Feature, Lookup)> = at_end(self.machine, end).collect();
        let rival = others.into_iter().find(|(_, other)| {
            let [other_key, _] = other.pair(self.machine);
            !self.machine.tally(visited) || are_same(self.machine, other_key, key)
        });
        let Some((feature, other)) = rival else {
            return self.wait(end, [end, entry], Obstacle::EndOfMap, Word::NIL);
        };
        if self.birth.index() < other.birth.index() {
            let merged: Ref<Lookup> = self.machine.add(Lookup { birth: self.birth, ..other });
            self.machine.set(feature.lookup, Some(merged));
        }
        let [_, other_value] = other.pair(self.machine);
        !self.machine.has_fault() && self.machine.unify(value, other_value)
    }

    fn wait(&mut self, var: Word, terms: [Word; 2], obstacle: Obstacle, unseen: Word) -> bool {
        let terms: Word = self.machine.tuple(terms);
        let lookup: Ref<Lookup> = self.machine.add(Lookup { birth: self.birth, terms, obstacle, unseen });
        let feature: Feature = Feature { lookup: self.machine.slot(Some(lookup)) };
        self.machine.add_residual_goal(feature);
        self.machine.watch(var, feature);
        true
    }
}

/// The key and value in a list of one pair.
fn pair_of(heap: &Heap, entry: Word) -> [Word; 2] {
    heap.fields(heap.walk(heap.field(entry, 0)))
}

/// The lookups that have come to `end`, the unbound end of a map.
fn at_end(heap: &Heap, end: Word) -> impl Iterator<Item = (Feature, Lookup)> {
    let open = heap.chain_of(end).only(heap).filter_map(|feature: Feature| Some((feature, feature.lookup(heap)?)));
    open.filter(|(_, lookup)| lookup.obstacle == Obstacle::EndOfMap)
}

impl Lookup {
    /// The key and value of a lookup that is at the end of its map.
    fn pair(self, heap: &Heap) -> [Word; 2] {
        pair_of(heap, heap.field(self.terms, 1))
    }
}

impl Feature {
    fn lookup(self, heap: &Heap) -> Option<Lookup> {
        self.lookup.get(heap).map(|lookup| heap.read(lookup))
    }
}

impl Watcher for Feature {
    fn wake(self, machine: &mut Machine, value: Word) -> bool {
        let Lookup { birth, terms, obstacle, unseen } = self.lookup(machine).expect("it hangs on one variable");
        let [map, entries] = machine.fields(terms);
        machine.set(self.lookup, None);
        let mut call: Lookups<'_> = Lookups { machine, birth };
        // A key that is bound piece by piece is looked through once.
        if unseen != Word::NIL {
            let parts: Word = call.machine.pair(value, unseen);
            if let Some((var, unseen)) = first_unbound(call.machine, parts) {
                return call.wait(var, [map, entries], obstacle, unseen);
            }
        }
        call.look_up_all(map, entries)
    }

    fn is_open(self, heap: &Heap) -> bool {
        self.lookup.get(heap).is_some()
    }

    fn residual_goal(self, heap: &Heap) -> Option<ResidualGoal> {
        let Lookup { birth, terms, obstacle, .. } = self.lookup(heap)?;
        let need: Option<&str> = (obstacle == Obstacle::OpenKey).then_some("a key to become ground");
        Some(ResidualGoal { birth, site: &SITE, terms, need, is_undefined: false })
    }
}

impl Kind for Feature {
    /// All that is asked of one open end shows as one constraint.
    fn show(self, machine: &mut Machine, projection: &mut Projection) -> Option<()> {
        let lookup: Lookup = self.lookup(machine).expect("the lookup still waits");
        let [map, entries] = machine.fields(lookup.terms);
        let (map, mut entries): (Word, Word) = (machine.walk(map), machine.walk(entries));
        if lookup.obstacle == Obstacle::EndOfMap {
            if !projection.seen.insert(self.lookup.word()) {
                return Some(());
            }
            let all: Vec<(Feature, Lookup)> = at_end(machine, map).collect();
            projection.seen.extend(all.iter().map(|(feature, _)| feature.lookup.word()));
            entries = all.iter().fold(Word::NIL, |rest, (_, lookup)| {
                let pair: [Word; 2] = lookup.pair(machine);
                let pair: Word = machine.tuple(pair);
                machine.pair(pair, rest)
            });
        }
        projection.keep(machine, &[map, entries], |terms| Constraint::Feature(terms[0].clone(), terms[1].clone()))
    }
}
