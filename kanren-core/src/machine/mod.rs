//! The state of one run: its heap, the bindings of every branch, unification and the collector.
//!
//! The machine knows nothing of goals. Search, constraints and the rest keep their data in its heap, and tell the
//! collector about the words that they hold elsewhere.

mod agenda;
mod atoms;
mod collect;
mod compact;
#[cfg(feature = "parallel")]
mod duplicate;
mod export;
mod heap;
mod import;
mod limits;
mod log;
mod objects;
mod occurs;
mod outlined;
pub(crate) mod roster;
#[cfg(test)]
mod tests;
mod unify;
mod watchers;
mod word;

use rustc_hash::FxHashMap;

pub(crate) use atoms::Sort;
pub(crate) use collect::{Root, Roots};
pub(crate) use export::Exporter;
pub(crate) use import::Hole;
pub use limits::CancelToken;
pub(crate) use limits::Limits;
pub use log::Attempt;
pub(crate) use log::Version;
pub(crate) use objects::{Extension, Object, Pinned};
pub(crate) use watchers::{Watch, Watcher};
pub use word::{Key, Word};
pub(crate) use word::{MAX_ARITY, tag};

use crate::term::{Error, Var};

/// The first cells of the heap never move; the search passes arguments in them.
pub(crate) const REGISTERS: usize = MAX_ARITY;

/// Reacts to the binding of `var`, whose cell held `watchers`; `false` if the binding cannot stand.
pub(crate) type Wake = fn(&mut Machine, var: Word, watchers: Word) -> bool;

/// The state of one run.
pub struct Machine {
    heap: Vec<Word>,
    /// What a new variable's cell holds. It changes at every fork, so a cell that still equals it belongs to a variable
    /// that no other branch can see.
    fresh: Word,
    last_stamp: u64,
    log: log::Log,

    /// Work done so far, in steps.
    pub(crate) clock: u64,
    /// The search looks up from its work when the clock reaches this. Zero asks it to do so at once.
    pub(crate) alarm: u64,
    next_poll: u64,
    /// When a search that shares its threads with others must stop for a while.
    pub(crate) slice_end: u64,
    pub(crate) limits: Limits,
    /// Why the current branch stopped, if not by plain failure.
    pub(crate) fault: Option<Error>,

    wake: Wake,
    /// Watched variables that have been bound, each with its watchers.
    woken: Vec<(Word, Word)>,
    waking: bool,
    /// Frames of waiting goals that may now run.
    pub(crate) ready: Vec<Word>,
    /// A slot with the goals of this branch that have had to wait.
    pub(crate) waiting: Word,
    /// A slot with the integer variables of this branch.
    pub(crate) integers: Word,
    /// A slot with the time at which the innermost `not!` or the like began.
    pub(crate) scope_start: Word,
    pub(crate) agenda: agenda::Agenda,

    /// How many more compounds a traversal may enter by native recursion.
    recursion_left: u32,
    /// What unification has put off on running out of that.
    unfinished: Vec<(Word, Word)>,
    /// The stack of a visit to every part of a term.
    unvisited: Vec<Word>,

    /// Zero until Rust code is given a variable.
    run: u64,
    /// The `run` of the first machine that this one descends from.
    family: u64,
    /// Words that Rust code holds as variables.
    lent: Vec<Var>,
    /// The variable that this run has made for each free one.
    adopted: FxHashMap<Var, Word>,
    objects: objects::Objects,
    extensions: objects::Extensions,
    collector: collect::Collector,
}

impl Machine {
    pub(crate) fn new(limits: Limits, wake: Wake) -> Self {
        let mut heap = Vec::with_capacity(2 * REGISTERS);
        heap.resize(REGISTERS, Word(0));
        let mut machine = Self {
            heap,
            fresh: log::ANCIENT,
            last_stamp: 0,
            log: log::Log::default(),
            clock: 0,
            alarm: 1,
            next_poll: 0,
            slice_end: u64::MAX,
            collector: collect::Collector::new(limits.max_memory),
            limits,
            fault: None,
            wake,
            woken: Vec::new(),
            waking: false,
            ready: Vec::new(),
            waiting: Word::NIL,
            integers: Word::NIL,
            scope_start: Word::NIL,
            agenda: agenda::Agenda::default(),
            recursion_left: 0,
            unfinished: Vec::new(),
            unvisited: Vec::new(),
            run: 0,
            family: 0,
            lent: Vec::new(),
            adopted: FxHashMap::default(),
            objects: objects::Objects::default(),
            extensions: objects::Extensions::default(),
        };
        machine.renew_stamp();
        machine.waiting = machine.slot(Word::NIL);
        machine.integers = machine.slot(Word::NIL);
        machine.scope_start = machine.slot(Word::small(0));
        machine
    }

    /// Stops the current branch with `error`. Gives `false`, so that a check can end with it.
    #[cold]
    pub(crate) fn raise(&mut self, error: Error) -> bool {
        if self.fault.is_none() || error.is_limit() {
            self.fault = Some(error);
        }
        self.alarm = 0;
        false
    }

    /// The value, or `None` after raising the error.
    #[inline]
    pub(crate) fn or_raise<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.raise(error)).ok()
    }
}
