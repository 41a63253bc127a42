//! Goals over whole lists, as steps that generated code calls: `everyg!`, and `findall!` without a summary or groups.
//!
//! `findall!` runs its goal under a soft cut that never commits. Each answer goes into the *bag* and fails, and when
//! none is left the soft cut's second goal reads the bag. The bag is the soft cut's commit flag: a cell that all
//! branches share, which here holds a list, latest answer first.

use super::Reified;
use crate::machine::{Common, Field, Key, Object, Sort, Word, tag};
use crate::search::{Frame, Search, Step};
use crate::term::Site;

/// Adds an answer to the bag, and ends the branch.
pub fn gather(search: &mut Search, [bag, answer]: [Word; 2]) -> Step {
    let mut item = search.machine.walk(answer);
    // Only a word marked ground means the same in the branch that will read the bag. Any other is copied out.
    if !item.is_ground() {
        let Some(reified @ Reified { bytes, .. }) = Reified::take(&mut search.machine, item) else {
            return Step::Fail;
        };
        item = search.machine.keep_heavy(Object::new(reified), bytes);
    }
    let bag = Common::from_word(bag);
    let rest = bag.get(&search.machine);
    let items = search.machine.pair(item, rest);
    bag.set(&mut search.machine, items);
    Step::Fail
}

/// Unifies `list` with the answers in the bag.
pub fn gathered(search: &mut Search, [bag, list]: [Word; 2]) -> Step {
    let (mut latest_first, mut answers) = (Common::<Word>::from_word(bag).get(&search.machine), Word::NIL);
    while latest_first != Word::NIL {
        let [mut item, rest] = search.machine.fields(latest_first);
        if item.tag() == tag::OBJECT {
            let Some(restored) = search.machine.shared_object::<Reified>(item).restore(&mut search.machine) else {
                return Step::Fail;
            };
            item = restored;
        }
        (latest_first, answers) = (rest, search.machine.pair(item, answers));
    }
    Step::when(search.machine.unify(list, answers))
}

/// Runs the closure `goal` on each item of `list`. Where the list is unknown, it tries each length.
pub fn every(search: &mut Search, site: &'static Site, goal: Frame, [list]: [Word; 1]) -> Step {
    let step: Step = each_item(search, goal, list);
    search.machine.blame(site);
    step
}

fn each_item(search: &mut Search, goal: Frame, list: Word) -> Step {
    let list = search.machine.walk(list);
    if list.is_var() {
        search.or_else(lengthen, (goal, list));
        return Step::when(search.machine.bind(list, Word::NIL));
    }
    if !list.is(Key::PAIR) {
        return Step::when(list == Word::NIL || list.is_of(Sort::STRING) && search.machine.not_a_list("everyg!", list));
    }
    let [item, rest] = search.machine.fields(list);
    search.push_with(every_remaining, (goal, rest));
    search.enter_closure(goal, Some(item))
}

fn every_remaining(search: &mut Search) -> Step {
    let (goal, list) = search.state();
    each_item(search, goal, list)
}

/// The other side of the fork in [`each_item`]: gives the unbound list one more item.
fn lengthen(search: &mut Search) -> Step {
    let [_, list] = search.args();
    let (item, rest) = (search.machine.var(), search.machine.var());
    let longer = search.machine.pair(item, rest);
    search.suspend();
    if search.machine.unify(list, longer) { Step::Jump(every_remaining) } else { Step::Fail }
}
