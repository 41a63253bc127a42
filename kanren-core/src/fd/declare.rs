//! Giving a term a type, as `|c: Color|` does: each of its unbound variables gets a watcher, a [`TypedVar`].
//!
//! A `bool` or a fieldless enum constrains its variable at once. The parts of any other type are *imposed* only when
//! something needs them: an integer constraint, a copy, or labelling. Until then a term that has been bound stands in
//! the branch's log, so `street: Vec<House>` costs a puzzle nothing while it searches.
//!
//! A `bool` result is `false` if a variable has no value left, or after raising an error.

use rustc_hash::FxHashSet;

use super::backlog;
use super::enumeration::Enumeration;
use super::propagate::solve;
use super::typed::{Declaration, TypedVar};
use crate::convert::schema::{Finiteness, Layout, Schema};
use crate::machine::{Field, Handle, Heap, Key, Machine, Ref, Values, Word, record};
use crate::term::Site;

/// The log is imposed when it is this long, so that it keeps few terms alive.
const MAX_LOG: usize = 1024;
/// A term is not due if it is within this many tails of one of this many latest entries, which covers it. So a
/// recursion that declares each tail of a list is linear.
const NEAR: usize = 8;

record! {
    /// A term of the log.
    struct Entry {
        term: Word,
        declaration: Declaration,
        /// Whether its type has yet to be imposed. Other entries are kept to cover their tails.
        is_due: bool,
        /// How many entries there are from this one back, and how many of those are due.
        length: usize,
        due: usize,
        earlier: Option<Ref<Entry>>,
    }
}

/// Makes `term` be of a type, if that has anything finite.
#[inline(always)]
pub fn declare(schema: Option<&'static Schema>, machine: &mut Machine, site: &'static Site, term: Word) -> bool {
    schema.is_none_or(|schema| declare_finite(machine, Some(site), term, schema))
}

/// Whether [`declare`] has nothing to do.
#[inline(always)]
pub fn is_declared(heap: &Heap, term: Word, schema: Option<&'static Schema>) -> bool {
    schema.is_none_or(|schema| has_type(heap, heap.walk(term), schema))
}

#[inline]
fn has_type(heap: &Heap, term: Word, schema: &'static Schema) -> bool {
    match Enumeration::of_schema(schema) {
        _ if term.is_var() => TypedVar::all_on(heap, term).any(|typed| std::ptr::eq(typed.schema(heap), schema)),
        Some(enumeration) => enumeration.position(term).is_some(),
        None => term.is_ground(),
    }
}

#[inline(never)]
pub(crate) fn declare_finite(
    machine: &mut Machine,
    site: Option<&'static Site>,
    term: Word,
    schema: &'static Schema,
) -> bool {
    let term: Word = machine.walk(term);
    if has_type(machine, term, schema) {
        return true;
    }
    machine.note_type();
    let declaration: Declaration = Declaration {
        schema: Handle::of_static(machine, schema),
        site: site.map(|site| Handle::of_static(machine, site)),
        // A new cell, whose place in the heap marks this moment.
        birth: machine.var(),
    };
    match (Enumeration::of_schema(schema), &schema.layout) {
        (_, Layout::Array(..)) => impose(machine, term, declaration, &mut Imposed::default()),
        _ if term.is_var() => attach(machine, term, declaration),
        (Some(_), _) => declaration.raise_wrong_type(machine, term),
        (None, _) => log(machine, term, declaration),
    }
}

/// Gives an unbound variable a type.
fn attach(machine: &mut Machine, var: Word, declaration: Declaration) -> bool {
    let schema: &Schema = declaration.schema.as_static(machine);
    let known: Option<TypedVar> =
        TypedVar::all_on(machine, var).find(|typed| std::ptr::eq(typed.schema(machine), schema));
    if let Some(known) = known {
        known.backdate(machine, declaration.since(var));
        return true;
    }
    match (Enumeration::of_schema(schema), &schema.layout) {
        (_, Layout::Data(variants)) if variants.is_empty() => false,
        (Some(only), _) if only.len() == 1 => machine.bind(var, only.value(0)),
        _ => TypedVar::new(machine, var, declaration).move_to(machine, var),
    }
}

impl TypedVar {
    /// Wakes when its variable is bound to `value`: checks the constructor, binds the selector (the hidden integer for
    /// that constructor's position) if there is one, and logs the value for the sake of its fields.
    pub(crate) fn bound_to(self, machine: &mut Machine, value: Word) -> bool {
        // An earlier watcher of the same variable may have led to a binding.
        let value: Word = machine.walk(value);
        if value.is_var() {
            return self.move_to(machine, value);
        }
        let (declaration, position) = (self.declaration(machine), self.position(machine, value));
        let is_selected: bool = match (self.selector(machine), position) {
            (None, _) if self.enumeration(machine).is_none() => true,
            (_, None) => return declaration.raise_wrong_type(machine, value),
            (selector, Some(position)) => {
                selector.is_none_or(|own| machine.unify_atom(own, Word::small(position as i64)))
            }
        };
        is_selected && (value.is_ground() || log(machine, value, declaration))
    }

    /// Hangs this watcher on the unbound `var`. If one there has the same type, that `heir` serves for both.
    fn move_to(self, machine: &mut Machine, var: Word) -> bool {
        let (schema, enumeration) = (self.schema(machine), self.enumeration(machine));
        let is_same = |other: &Self| match enumeration {
            Some(_) => other.enumeration(machine) == enumeration,
            None => std::ptr::eq(other.schema(machine), schema),
        };
        let heir: Option<Self> = Self::all_on(machine, var).find(is_same);
        if let Some(heir) = heir {
            heir.backdate(machine, self.since(machine));
            return match (self.selector(machine), heir.selector(machine)) {
                (Some(own), Some(other)) => machine.unify(own, other),
                (Some(own), None) => {
                    heir.set_selector(machine, own);
                    true
                }
                (None, _) => true,
            };
        }
        let other: Option<Self> = Self::find(machine, var);
        let clashes: bool = other.is_some_and(|other| enumeration.or(other.enumeration(machine)).is_some());
        if clashes || machine.chain_of(var).has_domain(Values::Integers) {
            return self.declaration(machine).raise_wrong_type(machine, var);
        }
        let excluded: Vec<usize> = machine.excluded_from(var).filter_map(|term| enumeration?.position(term)).collect();
        machine.watch_domain(var, Values::Typed, self) && (excluded.is_empty() || self.exclude(machine, &excluded))
    }

    /// Rules out the constructors at these positions in the type.
    pub(super) fn exclude(self, machine: &mut Machine, positions: &[usize]) -> bool {
        solve(machine, |solver| {
            self.select(solver).is_some_and(|selector| positions.iter().all(|&at| selector.remove(solver, at as i128)))
        })
    }
}

fn entries(heap: &Heap, latest: Option<Ref<Entry>>) -> impl Iterator<Item = Entry> {
    heap.follow(latest, |entry| entry.earlier)
}

/// Notes that the type is to be imposed on a compound.
fn log(machine: &mut Machine, term: Word, declaration: Declaration) -> bool {
    let (earlier, schema) = (backlog::log(machine), declaration.schema.as_static(machine));
    let is_covered: bool = entries(machine, earlier).take(NEAR).any(|entry| {
        std::ptr::eq(entry.declaration.schema.as_static(machine), schema)
            && is_tail_of(machine, term, entry.term, schema)
    });
    push(machine, term, declaration, !is_covered) < MAX_LOG || impose_types(machine)
}

/// Adds an entry to the log, and gives the log's length.
fn push(machine: &mut Machine, term: Word, declaration: Declaration, is_due: bool) -> usize {
    let earlier: Option<Ref<Entry>> = backlog::log(machine);
    let (length, due) = earlier.map(|entry| machine.read(entry)).map_or((0, 0), |entry| (entry.length, entry.due));
    let entry: Entry = Entry { term, declaration, is_due, length: length + 1, due: due + usize::from(is_due), earlier };
    let entry: Ref<Entry> = machine.add(entry);
    backlog::set_log(machine, Some(entry.word()));
    length + 1
}

/// Whether `term` is `whole`, or lies a few steps inside it along fields of the same type.
fn is_tail_of(heap: &Heap, term: Word, whole: Word, schema: &'static Schema) -> bool {
    let mut level: Vec<Word> = vec![whole];
    for at in 0..NEAR {
        let Some(&part) = level.get(at) else { break };
        let fields = typed_fields(heap, part, schema).into_iter();
        level.extend(fields.filter(|&(_, own)| std::ptr::eq(own, schema)).map(|(field, _)| field));
    }
    level.contains(&term)
}

/// The walked fields of a walked term, each with its type. A term of another type has none.
fn typed_fields(heap: &Heap, term: Word, schema: &'static Schema) -> Vec<(Word, &'static Schema)> {
    let field = |at: usize| heap.walk(heap.field(term, at));
    match &schema.layout {
        Layout::List(item) if term.is(Key::PAIR) => vec![(field(0), **item), (field(1), schema)],
        Layout::Array(item, _) => heap.items(term).map(|own| (own, **item)).collect(),
        Layout::Tuple(parts) if term.is(Key::tuple(parts.len())) => {
            parts.iter().enumerate().map(|(at, part)| (field(at), **part)).collect()
        }
        Layout::Data(variants) => {
            let Some((constructor, parts)) = variants.iter().find(|(own, _)| term.is(Key::of(own))) else {
                return Vec::new();
            };
            parts.iter().enumerate().map(|(at, part)| (field(constructor.place(at)), **part)).collect()
        }
        _ => Vec::new(),
    }
}

/// The compounds that have been gone through, each with its type.
type Imposed = FxHashSet<(Word, *const Schema)>;

/// Gives their types to the variables of the terms in the log. `false` if one has no value left, or after raising an
/// error.
#[inline(always)]
pub(crate) fn impose_types(machine: &mut Machine) -> bool {
    !machine.may_have_types() || impose_log(machine)
}

#[inline(never)]
fn impose_log(machine: &mut Machine) -> bool {
    // A binding here may log more.
    while let Some(latest) = backlog::log(machine)
        && let Entry { length, due, .. } = machine.read(latest)
        && (due > 0 || length >= MAX_LOG)
    {
        let log: Vec<Entry> = entries(machine, Some(latest)).collect();
        backlog::set_log(machine, None);
        // The latest entries stay, no longer due, to cover their tails.
        log.iter().take(NEAR).rev().for_each(|entry| _ = push(machine, entry.term, entry.declaration, false));
        // What was there before the first entry that is due has been imposed already.
        let (recent, older) = log.split_at(log.iter().rposition(|entry| entry.is_due).map_or(0, |oldest| oldest + 1));
        let key = |entry: &Entry| (entry.term, std::ptr::from_ref(entry.declaration.schema.as_static(machine)));
        let mut imposed: Imposed = older.iter().map(key).collect();
        let mut due = recent.iter().rev().filter(|entry| entry.is_due);
        if !due.all(|entry| impose(machine, entry.term, entry.declaration, &mut imposed)) {
            return false;
        }
    }
    true
}

/// Walks `term` beside its type, and gives each unbound variable the type of its place.
fn impose(machine: &mut Machine, term: Word, declaration: Declaration, imposed: &mut Imposed) -> bool {
    let mut pending: Vec<(Word, &'static Schema)> = vec![(term, declaration.schema.as_static(machine))];
    while let Some((part, schema)) = pending.pop() {
        let part: Word = machine.walk(part);
        if part.is_ground() || schema.finiteness() == Finiteness::None {
            continue;
        }
        if let Layout::Array(_, length) = schema.layout
            && !fix_length(machine, part, length)
        {
            return false;
        }
        let part: Word = machine.walk(part);
        if part.is_var() {
            let own: Declaration = Declaration { schema: Handle::of_static(machine, schema), ..declaration };
            if !attach(machine, part, own) {
                return false;
            }
        } else if imposed.insert((part, schema)) {
            pending.extend(typed_fields(machine, part, schema).into_iter().rev());
        }
        // Each part counts as one step, or 8 nodes, on the clock.
        if !machine.charge(8) {
            return false;
        }
    }
    true
}

/// Unifies `list` with a list of `length` new variables, if the memory limit has room for about four words each.
fn fix_length(machine: &mut Machine, list: Word, length: usize) -> bool {
    let room = machine.check_room(length.saturating_mul(4 * size_of::<Word>()));
    if machine.or_raise(room).is_none() {
        return false;
    }
    let items: Vec<Word> = (0..length).map(|_| machine.var()).collect();
    let items: Word = machine.list(&items, Word::NIL);
    machine.unify(items, list)
}
