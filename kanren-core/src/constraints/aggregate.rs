//! Goals over whole lists: `findall!` and `everyg!`.

use super::Snapshot;
use crate::machine::{Key, Object, Word, tag};
use crate::search::{Search, Step};

/// Adds an answer to the bag in a guard's token, and ends the branch.
pub fn gather(search: &mut Search, [bag, answer]: [Word; 2]) -> Step {
    let mut item = search.walk(answer);
    // Only a word marked ground means the same in the branch that will read the bag.
    if !item.is_ground() {
        let Some(snapshot) = Snapshot::take(search, item) else { return Step::Fail };
        let bytes = snapshot.bytes;
        item = search.keep_heavy(Object::new(snapshot), bytes);
    }
    let rest = search.get(bag);
    let items = search.pair(item, rest);
    search.set_for_all(bag, items);
    Step::Fail
}

/// Unifies `list` with the answers in the bag.
pub fn gathered(search: &mut Search, [bag, list]: [Word; 2]) -> Step {
    let (mut latest_first, mut answers) = (search.get(bag), Word::NIL);
    while latest_first != Word::NIL {
        let [mut item, rest] = search.fields(latest_first);
        if item.tag() == tag::OBJECT {
            let Some(restored) = search.shared_object::<Snapshot>(item).restore(search) else { return Step::Fail };
            item = restored;
        }
        (latest_first, answers) = (rest, search.pair(item, answers));
    }
    Step::when(search.unify(list, answers))
}

/// Runs the closure `goal` on each item of `list`. Where the list is unknown, it tries each length.
pub fn every(search: &mut Search, goal: Word, [list]: [Word; 1]) -> Step {
    let list = search.walk(list);
    if list.is_var() {
        search.or_else(lengthen, [goal, list]);
        return Step::when(search.bind(list, Word::NIL));
    }
    if !list.is(Key::PAIR) {
        return Step::when(list == Word::NIL);
    }
    let [item, rest] = search.fields(list);
    search.push(every_remaining, [goal, rest]);
    search.enter_closure(goal, Some(item))
}

fn every_remaining(search: &mut Search) -> Step {
    let [goal, list] = search.args();
    every(search, goal, [list])
}

fn lengthen(search: &mut Search) -> Step {
    let [_, list] = search.args();
    let (item, rest) = (search.var(), search.var());
    let longer = search.pair(item, rest);
    search.suspend();
    if search.unify(list, longer) { Step::Jump(every_remaining) } else { Step::Fail }
}
