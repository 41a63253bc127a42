//! `findall!` with a summary, or in groups.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::Snapshot;
use crate::machine::{Common, Exporter, Field, Handle, Machine, Word, record};
use crate::search::{Search, Step};
use crate::term::{Error, ErrorKind, Repr, Site, Term, lock};

/// What `findall!` makes of the answers of one group.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "they are named as the user writes them")]
pub enum Summary {
    List,
    Count,
    Sum,
    /// Of what is declared as a float, so that it is one even if there is nothing to add.
    FloatSum,
    Min,
    Max,
    Set,
}

/// A summary of the answers so far.
enum Fold {
    List(Vec<Snapshot>),
    Count(i64),
    Sum(Option<Sum>),
    /// How a better item compares with a worse, and the best.
    Best(Ordering, Option<Term>),
    Set(BTreeSet<Term>),
}

#[derive(Clone, Copy)]
enum Sum {
    /// Wide enough that only the total can overflow, whatever the order.
    Integers(i128),
    Floats(f64),
}

/// All the groups of one `findall!`, each with its key. One without `by` has the key `[]`.
#[derive(Default)]
struct Groups {
    list: Vec<(Term, Fold)>,
    /// Places in the list. A key that fits in a word is found without being copied.
    by_word: FxHashMap<Word, usize>,
    by_term: FxHashMap<Term, usize>,
}

/// The token of the guard around the goal. It is `[]` until there is an answer.
type Bag = Common<Word>;

impl Fold {
    fn new(summary: Summary) -> Self {
        match summary {
            Summary::List => Self::List(Vec::new()),
            Summary::Count => Self::Count(0),
            Summary::Sum => Self::Sum(None),
            Summary::FloatSum => Self::Sum(Some(Sum::Floats(0.0))),
            Summary::Min => Self::Best(Ordering::Less, None),
            Summary::Max => Self::Best(Ordering::Greater, None),
            Summary::Set => Self::Set(BTreeSet::new()),
        }
    }

    /// Gives how much more memory it takes. `None` after raising an error.
    #[inline]
    fn add(&mut self, machine: &mut Machine, item: Word) -> Option<usize> {
        match self {
            Self::List(items) => {
                items.push(Snapshot::take(machine, item)?);
                return items.last().map(|item| 2 * size_of_val(item) + item.bytes);
            }
            Self::Count(count) => *count += 1,
            Self::Sum(sum) => {
                let (item, _) = ground(machine, item, "an item")?;
                *sum = Some(machine.or_raise(Sum::plus(*sum, &item))?);
            }
            Self::Best(better, best) => {
                let (item, bytes) = ground(machine, item, "an item")?;
                let order: Ordering =
                    machine.or_raise(best.as_ref().map_or(Ok(*better), |best| item.rank_against(best)))?;
                // Each stands in for the one before, so the first is taken to weigh what all do.
                if order == *better && best.replace(item).is_none() {
                    return Some(bytes);
                }
            }
            Self::Set(items) => {
                let (item, bytes) = ground(machine, item, "an item")?;
                return Some(if items.insert(item) { 2 * size_of::<Term>() + bytes } else { 0 });
            }
        }
        Some(0)
    }

    /// `None` if there is none, or after raising an error.
    fn value(&self, machine: &mut Machine) -> Option<Word> {
        let items: Vec<Word> = match self {
            &Self::Count(count) => return Some(machine.int(count)),
            Self::Sum(None) => return Some(Word::small(0)),
            &Self::Sum(Some(Sum::Floats(total))) => return Some(machine.float(total)),
            &Self::Sum(Some(Sum::Integers(total))) => {
                let overflow = |_| Error::new(ErrorKind::Overflow, format!("the sum, {total}, does not fit in `i64`"));
                return machine.or_raise(total.try_into().map_err(overflow)).map(|total| machine.int(total));
            }
            Self::Best(_, best) => return machine.import(best.as_ref()?),
            Self::List(items) => items.iter().map(|item| item.restore(machine)).collect::<Option<_>>()?,
            Self::Set(items) => items.iter().map(|item| machine.import(item)).collect::<Option<_>>()?,
        };
        machine.charge(items.len()).then(|| machine.list(&items, Word::NIL))
    }
}

impl Sum {
    #[inline]
    fn plus(sum: Option<Self>, item: &Term) -> Result<Self, Error> {
        let message: String = match (sum, &item.repr) {
            (None, &Repr::Int(value)) => return Ok(Self::Integers(value.into())),
            (None, &Repr::Float(value)) => return Ok(Self::Floats(value)),
            (Some(Self::Integers(total)), &Repr::Int(value)) => return Ok(Self::Integers(total + i128::from(value))),
            (Some(Self::Floats(total)), &Repr::Float(value)) => return Ok(Self::Floats(total + value)),
            (_, Repr::Int(_)) => format!("the integer `{item}` is in a sum of floats; make them all of one kind"),
            (_, Repr::Float(_)) => {
                format!("the float `{item}` is in a sum of integers; make them all of one kind")
            }
            _ => format!("`sum` takes integers or floats, and found `{}`", item.abridged()),
        };
        Err(Error::new(ErrorKind::Conversion, message))
    }
}

/// A copy of `word`, and its memory. `None` after raising an error.
#[inline(always)]
fn ground(machine: &mut Machine, word: Word, what: &str) -> Option<(Term, usize)> {
    let (term, bytes) = Exporter::copy(machine, word)?;
    if term.is_ground() {
        return Some((term, bytes));
    }
    machine.or_raise(Err(open_term(&term, what)))
}

#[cold]
fn open_term(term: &Term, what: &str) -> Error {
    Error::new(
        ErrorKind::Unbound,
        format!("`findall!` needs {what} to be ground, and an answer has `{}`", term.abridged()),
    )
}

impl Groups {
    /// Gives how much more memory they take. `None` after raising an error.
    #[inline]
    fn add(&mut self, machine: &mut Machine, summary: Summary, key: Word, item: Word) -> Option<usize> {
        let (key, next) = (machine.walk(key), self.list.len());
        let (at, copy) = if key.extent() == 0 {
            (*self.by_word.entry(key).or_insert(next), None)
        } else {
            let (term, bytes) = ground(machine, key, "its key")?;
            (*self.by_term.entry(term.clone()).or_insert(next), Some((term, bytes)))
        };
        if at < next {
            return self.list[at].1.add(machine, item);
        }
        let (term, bytes) = copy.unwrap_or_else(|| (key.export_small(), 0));
        self.list.push((term, Fold::new(summary)));
        Some(self.list[at].1.add(machine, item)? + bytes + size_of::<(Term, Fold)>() + 2 * size_of::<(Term, usize)>())
    }
}

/// Unifies `copy` with `term` on new variables. They have none of the constraints and waiting goals of the old, which
/// belong outside the `findall!`.
pub fn detach(search: &mut Search, [term, copy]: [Word; 2]) -> Step {
    let machine: &mut Machine = &mut search.machine;
    let detached: Option<Word> = Exporter::copy(machine, term)
        .and_then(|(term, bytes)| Snapshot { term, constraints: Vec::new(), bytes }.restore(machine));
    Step::when(detached.is_some_and(|detached| machine.unify(copy, detached)))
}

/// Adds an answer to its group in a guard's token, and ends the branch.
pub fn summarize(search: &mut Search, site: &'static Site, summary: Summary, [bag, key, item]: [Word; 3]) -> Step {
    let (machine, bag) = (&mut search.machine, Bag::from_word(bag));
    if bag.get(machine) == Word::NIL {
        let groups: Handle<Mutex<Groups>> = Handle::new(machine, Mutex::default());
        bag.set(machine, groups.word());
    }
    let groups: Word = bag.get(machine);
    let added: Option<usize> = lock(&machine.shared_object::<Mutex<Groups>>(groups)).add(machine, summary, key, item);
    match added {
        Some(bytes) => machine.add_weight(groups, bytes),
        None => _ = machine.blame(site),
    }
    Step::Fail
}

/// Unifies `result` with the summary of all the answers in the bag.
pub fn summarized(search: &mut Search, site: &'static Site, summary: Summary, [bag, result]: [Word; 2]) -> Step {
    let machine: &mut Machine = &mut search.machine;
    let value: Option<Word> = match Bag::from_word(bag).get(machine) {
        Word::NIL => Fold::new(summary).value(machine),
        groups => lock(&machine.shared_object::<Mutex<Groups>>(groups)).list[0].1.value(machine),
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
        /// How many it has given.
        at: usize,
    }
}

/// Unifies `key` and `result` with each group in the bag, in the order of their keys.
pub fn grouped(search: &mut Search, site: &'static Site, [bag, key, result]: [Word; 3]) -> Step {
    let groups: Handle<Mutex<Groups>> = match Bag::from_word(bag).get(&search.machine) {
        Word::NIL => return Step::Fail,
        groups => Handle::from_word(groups),
    };
    lock(groups.get(&search.machine)).list.sort_unstable_by(|one, other| one.0.cmp(&other.0));
    let site: Handle<Site> = Handle::of_static(&mut search.machine, site);
    search.jump_with(next_group, Cursor { site, groups, key, result, at: 0 })
}

fn next_group(search: &mut Search) -> Step {
    let cursor @ Cursor { site, key, result, at, .. } = search.state();
    let groups = search.machine.shared_object::<Mutex<Groups>>(cursor.groups.word());
    let list: &[(Term, Fold)] = &lock(&groups).list;
    if at + 1 < list.len() {
        search.or_else(next_group, Cursor { at: at + 1, ..cursor });
    }
    let (machine, (own_key, fold)) = (&mut search.machine, &list[at]);
    let holds: bool = machine.import(own_key).is_some_and(|own_key| machine.unify(key, own_key))
        && fold.value(machine).is_some_and(|value| machine.unify(result, value));
    Step::when(holds || machine.blame(site.as_static(machine)))
}
