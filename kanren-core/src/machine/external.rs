//! External references: the logic variables that Rust code holds, and the words of the heap that they stand for.
//!
//! The run *lends* Rust code a `Var` for a word, and the collector keeps that word up to date. An argument is lent as a
//! *handle*, which may stand for a whole compound, so passing a list to a plain function copies nothing. A `Var` that
//! belongs to no run is *free*. The run *adopts* a free variable when it first meets it, by making a heap variable for
//! it.
//!
//! A *fence* keeps a variable that Rust code has captured from entering a scope unnoticed. In `not!(rust!(goal))`, the
//! `not!` cannot see a variable inside `goal`, and so cannot wait for it. Each variable has the time of its birth, and
//! importing one from before the fence is an error unless it is ground.

use rustc_hash::FxHashMap;

use super::{Heap, Machine, Root, Slot, Stamp, Word};
use crate::term::{Birth, Error, ErrorKind, Origin, Repr, Term, Var};

pub(super) struct ExternalRefs {
    /// The id of this run. Zero until one is needed.
    run: u64,
    /// The `run` of the first machine that this one descends from, as a parallel search copies machines.
    family: u64,
    /// Words that Rust code holds as variables.
    lent: Vec<Var>,
    /// The variable that this run has made for each free one.
    adopted: FxHashMap<Var, Word>,
    /// The time when the innermost scope began, or zero. A variable that Rust code has held since before then may enter
    /// the scope only if it is ground.
    fence: Slot<u64>,
    /// The same for a table's body, which such a variable may not enter at all: its value is no part of the table's
    /// call.
    table_fence: Slot<u64>,
    /// Whether the run replays what Rust code gave in another, whose fences have checked that already.
    is_replay: bool,
}

impl ExternalRefs {
    pub(super) fn new(heap: &mut Heap) -> Self {
        let (fence, table_fence) = (heap.slot(0), heap.slot(0));
        Self {
            run: 0,
            family: 0,
            lent: Vec::new(),
            adopted: FxHashMap::default(),
            fence,
            table_fence,
            is_replay: false,
        }
    }

    /// For a copy of the machine. Goals in the heap may hold this run's variables, so the copy adopts them.
    #[cfg(feature = "parallel")]
    pub(super) fn duplicate(&self) -> Self {
        let mut adopted = self.adopted.clone();
        adopted.extend(self.lent.iter().filter(|var| var.is_shared()).map(|var| (var.clone(), Word(var.word()))));
        Self { run: 0, lent: Vec::new(), adopted, ..*self }
    }

    pub(super) fn bytes(&self) -> usize {
        Var::BYTES * (self.lent.len() + self.adopted.len())
    }

    /// Forgets the variables that Rust code has dropped.
    pub(super) fn prune(&mut self) {
        self.lent.retain(Var::is_shared);
        self.adopted.retain(|var, _| var.is_shared());
    }

    pub(super) fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        for var in &self.lent {
            let mut word = Word(var.word());
            visitor(Root::Word(&mut word));
            var.relocate(word.0);
        }
        self.adopted.values_mut().for_each(|word| visitor(Root::Word(word)));
        Root::visit(&mut self.fence, visitor);
        Root::visit(&mut self.table_fence, visitor);
    }

    /// The birth of a variable at `time`. The run gets its id here, if it has none.
    fn birth(&mut self, time: u64) -> Birth {
        if self.run == 0 {
            self.run = Var::new_run();
            self.family = if self.family == 0 { self.run } else { self.family };
        }
        Birth { family: self.family, time }
    }
}

impl Drop for ExternalRefs {
    fn drop(&mut self) {
        self.lent.iter().for_each(|var| var.release(!Word(var.word()).is_var()));
    }
}

impl Machine {
    /// A term for Rust code to pass back into this run, in O(1): a small atom as it is, anything else as a variable.
    pub(crate) fn lend(&mut self, word: Word) -> Term {
        let word = self.walk(word);
        // Text of several blocks would be dear to copy.
        let long_text = word.is_compound() && word.arity() == super::MAX_ARITY;
        if word.is_var() || word.has_subterms() || long_text {
            Repr::Var(self.lent_just_now(word).unwrap_or_else(|| self.external_ref(word, true))).term()
        } else {
            self.export_atom(word)
        }
    }

    /// The handle that an earlier argument of the same call got for the unbound `word`, so that the two are equal.
    fn lent_just_now(&self, word: Word) -> Option<Var> {
        let is_of_this_call = |var: &&Var| word.is_var() && var.birth().time == self.clock.now();
        let latest = self.external.lent.iter().rev().take(super::MAX_ARITY);
        latest.take_while(is_of_this_call).find(|var| var.word() == word.0).cloned()
    }

    pub(super) fn lend_var(&mut self, word: Word) -> Var {
        self.external_ref(word, false)
    }

    fn external_ref(&mut self, word: Word, is_handle: bool) -> Var {
        self.checks_users_code = true;
        let external = &mut self.external;
        let birth = external.birth(self.clock.now());
        // Most external references end with the call that they were made for.
        while external.lent.pop_if(|var| !var.is_shared()).is_some() {}
        let var = Var::of_run(external.run, word.0, birth, is_handle);
        external.lent.push(var.clone());
        var
    }

    /// Whether Rust code may still hold a variable that stands for a word of this run.
    pub(crate) fn has_external_refs(&mut self) -> bool {
        while self.external.lent.pop_if(|var| !var.is_shared()).is_some() {}
        !self.external.lent.is_empty() || self.external.is_replay
    }

    /// The variables that Rust code was given at `time` or later, and still holds.
    pub(crate) fn lent_since(&self, time: u64) -> impl Iterator<Item = &Var> {
        self.external.lent.iter().rev().take_while(move |var| var.birth().time >= time).filter(|var| var.is_shared())
    }

    /// Makes `var`, which another run lent, stand for `word`; `false` if it stands for another word already.
    pub(crate) fn adopt(&mut self, var: &Var, word: Word) -> bool {
        (self.external.is_replay, self.checks_users_code) = (true, true);
        *self.external.adopted.entry(var.clone()).or_insert(word) == word
    }

    /// Checks the handles that Rust code has just looked at. `false`, with an error raised, if one stands for a value,
    /// since the code took it for an unbound variable.
    #[inline(always)]
    pub(crate) fn check_viewed_handles(&mut self) -> bool {
        !Var::any_viewed() || self.are_viewed_handles_unbound()
    }

    #[cold]
    fn are_viewed_handles_unbound(&mut self) -> bool {
        let mut are_unbound: bool = true;
        Var::sift_viewed(|var| {
            let word: Option<Word> = match var.origin() {
                Origin::Run { run, word } if run == self.external.run => Some(Word(word)),
                _ => self.external.adopted.get(var).copied(),
            };
            are_unbound &= word.is_none_or(|word| self.walk(word).is_var());
            word.is_some()
        });
        let message = "Rust code compared, hashed or viewed an argument that is only a handle to its value; \
                       get the value with `project!(|x| ..)` or `when!(|x| ..)`, or compare with `==` in a goal";
        are_unbound || self.raise(Error::new(ErrorKind::Unsupported, message))
    }

    /// The word for a variable that Rust code gives. `None` after raising an error.
    pub(super) fn import_var(&mut self, var: &Var) -> Option<Word> {
        let word = match var.origin() {
            Origin::Run { run, word } if run == self.external.run => Word(word),
            // Any branch may meet it, so it is older than them all.
            Origin::Free => {
                *self.external.adopted.entry(var.clone()).or_insert_with(|| self.heap.var_of(Stamp::ANCIENT))
            }
            origin => self.inherited(var, &origin)?,
        };
        // A scope waits for the variables that it can see. One that only its Rust code holds comes in here, too late to
        // wait for, and binding it would give a wrong answer.
        let born = if var.birth().family == self.external.family { var.birth().time } else { 0 };
        if born >= self.external.fence.get(self) || self.external.is_replay {
            return Some(word);
        }
        let error: Error = if born < self.external.table_fence.get(self) {
            let message = "Rust code in a table has captured a logic variable from outside it, so the table cannot tell its \
                           values apart; make it a term of the closure, as in `|x| fresh!(|own| { own == captured; .. })`";
            Error::new(ErrorKind::Unsupported, message)
        } else if self.is_ground_now(word) {
            return Some(word);
        } else {
            let message = "Rust code under `not!` or `findall!` has captured a logic variable that is not ground yet; \
                           name it in a goal there, as in `when!(|x| ..)`, so that it is waited for";
            Error::new(ErrorKind::Unbound, message)
        };
        self.or_raise(Err(error))
    }

    /// The word for a variable of another run, which this one must have adopted, as a copy or a replay does. `None`
    /// after raising an error.
    fn inherited(&mut self, var: &Var, origin: &Origin) -> Option<Word> {
        let word = self.external.adopted.get(var).copied().ok_or_else(|| {
            let complaint = match origin {
                Origin::Ended => "a logic variable was used after the query that held its value had ended",
                _ => "a logic variable of a running query was used in another",
            };
            let message = format!("{complaint}; pass its value instead, from `project!` or `when!`");
            Error::new(ErrorKind::ForeignVariable, message)
        });
        self.or_raise(word)
    }

    /// Sets the fence, in this branch, for a scope that starts now.
    pub(super) fn fence_external_refs(&mut self) {
        self.prepares_users_code = true;
        self.set(self.external.fence, self.clock.now());
    }

    /// Keeps the variables that Rust code holds by now out of the table's body that is starting.
    pub(crate) fn fence_table(&mut self) {
        self.fence_external_refs();
        self.set(self.external.table_fence, self.clock.now());
    }

    /// Whether the branch is under `not!` or `findall!`, or in a table's body.
    pub(crate) fn is_in_scope(&self) -> bool {
        self.external.fence.get(self) > 0
    }

    /// For as long as the result is kept, the variables that Rust code makes are local to the innermost scope.
    #[inline]
    pub(crate) fn date_new_variables(&mut self) -> Option<impl Sized + use<>> {
        (self.prepares_users_code && self.is_in_scope()).then(|| self.external.birth(self.clock.now()).begin())
    }
}
