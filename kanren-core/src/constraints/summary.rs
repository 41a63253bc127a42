//! `findall!` with a summary such as `count`, or in groups, as steps that generated code calls.
//!
//! The goal runs under a soft cut that never commits. Each answer is folded into its group by [`summarize`] and fails,
//! and then the soft cut's second goal, [`summarized`] or [`grouped`], gives the results. The groups are one Rust
//! object that all the branches share, through the [`Bag`]. It lies outside the heap, so its growth is counted by hand
//! toward the memory limit.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::Mutex;

use super::Reified;
use crate::machine::{Common, Exporter, Field, Handle, Limits, Machine, Sort, Values, Word, record};
use crate::search::{Search, Step};
use crate::term::{Error, ErrorKind, Ranking, Repr, SeededMap, Site, Term, lock};

/// What `findall!` makes of the answers of one group.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "they are named as the user writes them")]
pub enum Summary {
    List,
    Count,
    Sum,
    /// A sum of what is declared as a float, which is a float even if there is nothing to add.
    FloatSum,
    Min,
    Max,
    Set,
}

/// A summary of the answers so far.
enum Fold {
    List(Vec<Reified>),
    Count(i64),
    Sum(Sum),
    /// `better` is how a better item compares with a worse. `best` has the bytes that the item takes.
    Best {
        better: Ordering,
        best: Option<(Term, usize)>,
    },
    Set(BTreeSet<Term>),
}

/// The integers and the floats are added apart, so that no integer is rounded before the end.
#[derive(Default)]
struct Sum {
    /// Wide enough that only the total can overflow, whatever the order.
    integers: i128,
    floats: Option<f64>,
}

/// What the first node of a `BTreeSet<Term>` takes, with what the allocator adds.
const SET_BYTES: usize = 11 * size_of::<Term>() + 32;

struct Group {
    key: Term,
    fold: Fold,
}

/// All the groups of one `findall!`. Without `by` there is one, whose key is `[]`.
#[derive(Default)]
struct Groups {
    list: Vec<Group>,
    /// Places in the list. A key that fits in a word is found without being copied.
    by_word: SeededMap<Word, usize>,
    by_term: SeededMap<Term, usize>,
}

/// What a group takes in the list and in a map, which both grow by doubling.
const GROUP_BYTES: usize = 2 * (size_of::<Group>() + size_of::<(Term, usize)>());

/// The soft cut's commit flag, a cell that all branches share. It is `[]` until there is an answer, and then the handle
/// of the [`Groups`].
type Bag = Common<Word>;

impl Fold {
    fn new(summary: Summary) -> Self {
        match summary {
            Summary::List => Self::List(Vec::new()),
            Summary::Count => Self::Count(0),
            Summary::Sum => Self::Sum(Sum::default()),
            Summary::FloatSum => Self::Sum(Sum { floats: Some(0.0), ..Sum::default() }),
            Summary::Min => Self::Best { better: Ordering::Less, best: None },
            Summary::Max => Self::Best { better: Ordering::Greater, best: None },
            Summary::Set => Self::Set(BTreeSet::new()),
        }
    }

    /// Folds `item` in, and counts the change in memory for `owner`, the handle of the groups. `None` after raising an
    /// error.
    #[inline]
    fn add(&mut self, machine: &mut Machine, owner: Word, item: Word) -> Option<()> {
        match self {
            Self::List(items) => {
                let (item, before) = (Reified::take(machine, item)?, items.capacity());
                let bytes: usize = item.bytes;
                items.push(item);
                count_memory(machine, owner, bytes + size_of::<Reified>() * (items.capacity() - before))?;
            }
            Self::Count(count) => {
                check_countable(machine, item)?;
                *count += 1;
            }
            Self::Sum(sum) => {
                let (item, _) = copy_ground(machine, item, "an item")?;
                machine.or_raise(sum.add(&item))?;
            }
            Self::Best { better, best } => {
                let (item, bytes) = copy_ground(machine, item, "an item")?;
                let order: Result<Ordering, Error> = match best {
                    Some((best, _)) => item.rank_against(best),
                    None => Ok(*better),
                };
                if machine.or_raise(order)? == *better {
                    machine.or_raise(item.check_rankable())?;
                    let beaten: usize = best.replace((item, bytes)).map_or(0, |(_, bytes)| bytes);
                    if bytes != beaten {
                        machine.remove_weight(owner, beaten);
                        count_memory(machine, owner, bytes)?;
                    }
                }
            }
            Self::Set(items) => {
                let (item, bytes) = copy_ground(machine, item, "an item")?;
                let place: usize = if items.is_empty() { SET_BYTES } else { 2 * size_of::<Term>() };
                if items.insert(item) {
                    count_memory(machine, owner, place + bytes)?;
                }
            }
        }
        Some(())
    }

    /// The summary as a term. `None` for the `min` or `max` of nothing, or after raising an error.
    fn value(&self, machine: &mut Machine) -> Option<Word> {
        let items: Vec<Word> = match self {
            &Self::Count(count) => return Some(machine.int(count)),
            Self::Sum(sum) => return sum.value(machine),
            Self::Best { best, .. } => return best.as_ref().and_then(|(term, _)| machine.import(term)),
            Self::List(items) => items.iter().map(|item| item.restore(machine)).collect::<Option<_>>()?,
            Self::Set(items) => {
                let mut items: Vec<&Term> = items.iter().collect();
                machine.or_raise(sort(&machine.clock.limits, &mut items, |item| item))?;
                items.into_iter().map(|item| machine.import(item)).collect::<Option<_>>()?
            }
        };
        if machine.charge(items.len()) { Some(machine.list(&items, Word::NIL)) } else { None }
    }
}

/// Refuses an item with an integer that labelling has left open, since it stands for endless others. `None` after
/// raising an error.
#[inline(always)]
fn check_countable(machine: &mut Machine, item: Word) -> Option<()> {
    let is_integer = |machine: &Machine, var: Word| {
        machine.chain_of(var).has_domain(Values::Integers) || machine.chain_of(var).sort() == Some(Sort::INTEGER)
    };
    if machine.walk(item).is_ground() || !machine.variables(&[item])?.into_iter().any(|var| is_integer(machine, var)) {
        return Some(());
    }
    let message: &str = "`count` cannot count an integer without bounds; give it a range, as in `fd!(n in 0..100)`";
    machine.or_raise(Err(Error::new(ErrorKind::Unbound, message)))
}

/// Sorts `items` by their keys. That may take longer than finding them did, so it obeys the limits on time.
fn sort<T>(limits: &Limits, items: &mut [T], key: impl Fn(&T) -> &Term) -> Result<(), Error> {
    let compare = |ranking: &mut Ranking, one: &T, other: &T| ranking.compare(key(one), key(other));
    if limits.is_timed() {
        Ranking::sort_in_passes(items, compare, || limits.check_time())
    } else {
        Ranking::sort(items, compare)
    }
}

/// Counts `bytes` more for the object `owner`. `None` after raising a limit.
#[inline]
fn count_memory(machine: &mut Machine, owner: Word, bytes: usize) -> Option<()> {
    machine.add_weight(owner, bytes);
    // Smaller items cannot get far past the limit before the search next looks at it.
    if bytes < 1024 { Some(()) } else { machine.or_raise(machine.check_room(0)) }
}

impl Sum {
    #[inline]
    fn add(&mut self, item: &Term) -> Result<(), Error> {
        match item.repr {
            Repr::Int(value) => self.integers += i128::from(value),
            Repr::Float(value) => *self.floats.get_or_insert(0.0) += value,
            Repr::BigInt(ref value) => {
                let message: String = format!("`sum` meets {value}, which does not fit in `i64`");
                return Err(Error::new(ErrorKind::Overflow, message));
            }
            _ => {
                let message: String = format!(
                    "`sum` takes integers and floats, and found `{}`; keep only the numbers, with `numbero`",
                    item.abridged()
                );
                return Err(Error::new(ErrorKind::Conversion, message));
            }
        }
        Ok(())
    }

    /// `None` after raising an error.
    fn value(&self, machine: &mut Machine) -> Option<Word> {
        let total: i128 = self.integers;
        if let Some(floats) = self.floats {
            return Some(machine.float(floats + total as f64));
        }
        let overflow = |_| Error::new(ErrorKind::Overflow, format!("the sum, {total}, does not fit in `i64`"));
        machine.or_raise(total.try_into().map_err(overflow)).map(|total| machine.int(total))
    }
}

/// A copy of `word`, and its bytes. `None` after raising an error, which calls the term `what` if it is not ground.
#[inline(always)]
fn copy_ground(machine: &mut Machine, word: Word, what: &str) -> Option<(Term, usize)> {
    let (term, bytes) = Exporter::copy(machine, word)?;
    if term.is_ground() {
        return Some((term, bytes));
    }
    machine.or_raise(Err(not_ground(&term, what)))
}

#[cold]
fn not_ground(term: &Term, what: &str) -> Error {
    let message: String = format!("`findall!` needs {what} to be ground, and an answer has `{}`", term.abridged());
    Error::new(ErrorKind::Unbound, message)
}

impl Groups {
    /// Folds `item` into the group of `key`, which may be new. `owner` is the handle of these groups. `None` after
    /// raising an error.
    #[inline]
    fn add(&mut self, machine: &mut Machine, owner: Word, summary: Summary, key: Word, item: Word) -> Option<()> {
        let (key, next) = (machine.walk(key), self.list.len());
        let (at, copy) = if key.extent() == 0 {
            (*self.by_word.entry(key).or_insert(next), None)
        } else {
            let (term, bytes) = copy_ground(machine, key, "its key")?;
            (*self.by_term.entry(term.clone()).or_insert(next), Some((term, bytes)))
        };
        if at == next {
            let (term, bytes) = copy.unwrap_or_else(|| (key.export_small(), 0));
            self.list.push(Group { key: term, fold: Fold::new(summary) });
            count_memory(machine, owner, GROUP_BYTES + bytes)?;
        }
        self.list[at].fold.add(machine, owner, item)
    }
}

/// Unifies `copy` with `term` on new variables. They have none of the constraints and waiting goals of the old, which
/// belong outside the `findall!`.
pub fn detach(search: &mut Search, [term, copy]: [Word; 2]) -> Step {
    let machine: &mut Machine = &mut search.machine;
    let detached: Option<Word> = Exporter::copy(machine, term)
        .and_then(|(term, bytes)| Reified { term, constraints: Vec::new(), bytes }.restore(machine));
    Step::when(detached.is_some_and(|detached| machine.unify(copy, detached)))
}

/// Adds an answer to its group in the bag, and ends the branch.
pub fn summarize(search: &mut Search, site: &'static Site, summary: Summary, [bag, key, item]: [Word; 3]) -> Step {
    let (machine, bag) = (&mut search.machine, Bag::from_word(bag));
    if bag.get(machine) == Word::NIL {
        let groups: Handle<Mutex<Groups>> = Handle::new(machine, Mutex::default());
        bag.set(machine, groups.word());
    }
    let groups: Word = bag.get(machine);
    if lock(&machine.shared_object::<Mutex<Groups>>(groups)).add(machine, groups, summary, key, item).is_none() {
        machine.blame(site);
    }
    Step::Fail
}

/// Unifies `result` with the summary of all the answers in the bag.
pub fn summarized(search: &mut Search, site: &'static Site, summary: Summary, [bag, result]: [Word; 2]) -> Step {
    let machine: &mut Machine = &mut search.machine;
    let value: Option<Word> = match Bag::from_word(bag).get(machine) {
        Word::NIL => Fold::new(summary).value(machine),
        groups => lock(&machine.shared_object::<Mutex<Groups>>(groups)).list[0].fold.value(machine),
    };
    Step::when(value.is_some_and(|value| machine.unify(result, value)) || machine.blame(site))
}

record! {
    /// The arguments of the step that gives the groups.
    struct Cursor {
        site: Handle<Site>,
        groups: Handle<Mutex<Groups>>,
        key: Word,
        result: Word,
        /// How many groups have been given.
        at: usize,
    }
}

/// Unifies `key` and `result` with each group in the bag, in the order of their keys.
pub fn grouped(search: &mut Search, site: &'static Site, [bag, key, result]: [Word; 3]) -> Step {
    let groups: Handle<Mutex<Groups>> = match Bag::from_word(bag).get(&search.machine) {
        Word::NIL => return Step::Fail,
        groups => Handle::from_word(groups),
    };
    let sorted: Result<(), Error> =
        sort(&search.machine.clock.limits, &mut lock(groups.get(&search.machine)).list, |group| &group.key);
    if search.machine.or_raise(sorted).is_none() {
        return Step::when(search.machine.blame(site));
    }
    let site: Handle<Site> = Handle::of_static(&mut search.machine, site);
    search.jump_with(next_group, Cursor { site, groups, key, result, at: 0 })
}

fn next_group(search: &mut Search) -> Step {
    let cursor @ Cursor { site, key, result, at, .. } = search.state();
    let groups = search.machine.shared_object::<Mutex<Groups>>(cursor.groups.word());
    let list: &[Group] = &lock(&groups).list;
    if at + 1 < list.len() {
        search.or_else(next_group, Cursor { at: at + 1, ..cursor });
    }
    let (machine, Group { key: own_key, fold }) = (&mut search.machine, &list[at]);
    let holds: bool = machine.import(own_key).is_some_and(|own_key| machine.unify(key, own_key))
        && fold.value(machine).is_some_and(|value| machine.unify(result, value));
    Step::when(holds || machine.blame(site.as_static(machine)))
}
