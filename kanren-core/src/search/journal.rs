//! Record and replay of effectful Rust code, so that an explanation can run a query many times without repeating its
//! effects.
//!
//! The first run executes such code, and the *journal* records each output under the code and its inputs. Then the
//! journal is *sealed*, and later runs only replay. For `pred!(|file: i64| delete(file))`, a run that deletes file 7
//! records `(that closure, 7) -> true`. A later run that comes there with 7 goes on as if the test had held. One that
//! comes with 8 stops, *undecided*.
//!
//! An output may hold logic variables that the first run *lent* to the code. Those are recorded by their position among
//! the inputs, so that a replay can put its own variables in their place.

use std::any::TypeId;
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

use super::host::Outcome;
use super::items::Items;
use super::provenance::{LentToMaker, Provenance};
use super::{Output, Search};
use crate::machine::{Exporter, Word};
use crate::term::{Error, ErrorKind, Seed, Term, Var, lock};

/// What a record or an item of `each!` is taken to weigh, apart from its inputs.
const RECORD_BYTES: usize = 256;

/// Which Rust code is about to run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum CodeId {
    /// A function, or a closure that captures nothing.
    Type(TypeId),
    /// The serial number of a closure, and the number of a piece of it.
    Closure(u64, usize),
}

/// The code, and the tuple of its inputs.
type CallKey = (CodeId, Term);

/// The recorded outputs of effectful code. Clones share the records.
#[derive(Clone)]
pub(crate) struct Journal(Arc<Mutex<Records>>);

struct Records {
    /// The outputs for one key are in the order of their calls.
    outputs: HashMap<CallKey, Vec<Recording>>,
    /// How many more bytes may be recorded. After that, code runs unrecorded.
    room: usize,
    is_sealed: bool,
    was_undecided: bool,
}

#[derive(Clone)]
struct Recording {
    output: Result<Recorded, Error>,
    /// The variables of the recording run that the output may hold, each with its position among the words of the
    /// inputs.
    external: Vec<(usize, Var)>,
}

#[derive(Clone)]
enum Recorded {
    /// Makes a copy of a value, a test's result or a goal.
    Whole(Arc<dyn Fn() -> Outcome + Send + Sync>),
    Items(Arc<Mutex<Tape>>),
}

/// The items that were asked for, and then `None` if the iterator ended.
type Tape = Vec<Option<Result<Term, Error>>>;

impl Journal {
    /// A journal of about `room` bytes at most. Effectful code runs until it is sealed.
    pub(crate) fn new(room: usize) -> Self {
        Self(Arc::new(Mutex::new(Records { outputs: HashMap::new(), room, is_sealed: false, was_undecided: false })))
    }

    /// From now on, no run with this journal runs effectful code.
    pub(crate) fn seal(&self) {
        lock(&self.0).is_sealed = true;
    }

    pub(crate) fn is_sealed(&self) -> bool {
        lock(&self.0).is_sealed
    }

    /// Whether a run has stopped undecided since the last time that this was asked.
    pub(crate) fn take_undecided(&self) -> bool {
        std::mem::take(&mut lock(&self.0).was_undecided)
    }

    /// Notes that a run has stopped undecided, and gives the error that stops it.
    fn undecided(&self) -> Error {
        lock(&self.0).was_undecided = true;
        let message = "to tell, Rust code that may have effects would have to run on values that the query did not give \
                       it; if it has none, put it in a `#[pure]` relation";
        Error::new(ErrorKind::Unsupported, message)
    }

    /// Counts `bytes` as used; `false` if the journal is full.
    fn take_room(&self, bytes: usize) -> bool {
        let room: &mut usize = &mut lock(&self.0).room;
        *room = room.saturating_sub(bytes);
        *room > 0
    }

    /// Splits `output` into one for the current run and a recording for the later ones.
    fn share(&self, output: Outcome) -> (Outcome, Recorded) {
        let copy: Arc<dyn Fn() -> Outcome + Send + Sync> = match output {
            Outcome::Value(term) => Arc::new(move || Outcome::Value(term.clone())),
            Outcome::Holds(holds) => Arc::new(move || Outcome::Holds(holds)),
            Outcome::Goal(goal) => Arc::new(move || Outcome::Goal(goal.clone())),
            Outcome::Items(items) => return self.share_items(items),
        };
        (copy(), Recorded::Whole(copy))
    }

    fn share_items(&self, items: Items) -> (Outcome, Recorded) {
        let (journal, tape) = (self.clone(), Arc::new(Mutex::new(Vec::new())));
        let recorded: Recorded = Recorded::Items(Arc::clone(&tape));
        let next = move || {
            if journal.is_sealed() {
                return Some(Err(journal.undecided()));
            }
            let item: Option<Result<Term, Error>> = items.next();
            if journal.take_room(RECORD_BYTES) {
                lock(&tape).push(item.clone());
            }
            item
        };
        (Outcome::Items(Items::of(std::iter::from_fn(next))), recorded)
    }

    fn play(&self, recorded: Recorded) -> Outcome {
        let tape = match recorded {
            Recorded::Whole(copy) => return copy(),
            Recorded::Items(tape) => tape,
        };
        let journal: Self = self.clone();
        let item = move |at: usize| lock(&tape).get(at).cloned().unwrap_or_else(|| Some(Err(journal.undecided())));
        Outcome::Items(Items::of((0..).map_while(item)))
    }
}

/// One run's use of a journal.
pub(crate) struct Journaling {
    journal: Journal,
    /// How many calls the run has made with each key.
    calls: HashMap<CallKey, usize>,
    running: Option<Running>,
}

/// The Rust code that is running.
struct Running {
    afterwards: Afterwards,
    /// The words that the code may get as variables: its arguments and, if it is effectful, the variables in them.
    words: Vec<Word>,
    /// The variables that the code's closure may have captured.
    held: Vec<Var>,
    /// When the code started, on the clock.
    start: u64,
}

enum Afterwards {
    /// The code is effectful, and its output is recorded under this key.
    Record(CallKey),
    /// The code has no effects, but may make effectful closures. Their `Provenance` gets the variables that the code
    /// was lent.
    TellClosures(LentToMaker),
}

impl Drop for Journaling {
    fn drop(&mut self) {
        Provenance::end();
    }
}

impl Search {
    pub(crate) fn use_journal(&mut self, journal: &Journal) {
        (self.machine.prepares_users_code, self.machine.checks_users_code) = (true, true);
        self.journaling = Some(Box::new(Journaling { journal: journal.clone(), calls: HashMap::new(), running: None }));
    }

    /// Whether the run belongs to an explanation.
    #[inline(always)]
    pub fn has_journal(&self) -> bool {
        self.journaling.is_some()
    }

    /// The output to go on with in place of running `code` on `args`. If there is none, the code runs, and
    /// [`record`](Self::record) gets its output. `held` are the variables that its closure may have captured.
    #[cold]
    pub(super) fn recall(
        &mut self,
        code: CodeId,
        held: &[Var],
        is_effectful: bool,
        args: &[Word],
    ) -> Option<Result<Output, Error>> {
        let (mut words, start): (Vec<Word>, u64) =
            (args.iter().map(|&arg| self.machine.walk(arg)).collect(), self.machine.clock.now());
        if !is_effectful {
            // Such code can see only atoms.
            let atom = |&word: &Word| (!word.is_var() && !word.has_subterms()).then(|| self.machine.export_atom(word));
            let atoms: Vec<Option<Term>> = words.iter().map(atom).collect();
            let afterwards: Afterwards =
                Afterwards::TellClosures(Provenance::begin(Seed::default().hash_one((code, atoms))));
            self.journaling.as_mut()?.running = Some(Running { afterwards, words, held: held.to_vec(), start });
            return None;
        }
        let journal: Journal = self.journaling.as_ref()?.journal.clone();
        let is_sealed: bool = journal.is_sealed();
        if !is_sealed && !journal.take_room(RECORD_BYTES) {
            return None;
        }
        let (mut exporter, tuple) = (Exporter::default(), self.machine.tuple_of(args));
        let Some(inputs) = exporter.export(&mut self.machine, tuple) else {
            return self.machine.take_fault().err().map(Err);
        };
        words.extend(exporter.variables.iter().map(|&(word, _)| word));

        let (key, journaling) = ((code, inputs), self.journaling.as_mut()?);
        let calls: &mut usize = journaling.calls.entry(key.clone()).or_default();
        let earlier: usize = std::mem::replace(calls, *calls + 1);
        if !is_sealed {
            journal.take_room(exporter.bytes);
            journaling.running =
                Some(Running { afterwards: Afterwards::Record(key), words, held: held.to_vec(), start });
            return None;
        }
        words.extend(held.iter().map(|var| Word(var.word())));
        // The nth call with a key gets the nth output, or else the last.
        let recording: Option<Recording> =
            lock(&journal.0).outputs.get(&key).and_then(|all| all.get(earlier).or(all.last()).cloned());
        let mut adopts = |(at, var): &(usize, Var)| words.get(*at).is_some_and(|&word| self.machine.adopt(var, word));
        Some(match recording {
            Some(Recording { output, external }) if external.iter().all(&mut adopts) => {
                output.map(|recorded| Output(journal.play(recorded)))
            }
            _ => Err(journal.undecided()),
        })
    }

    /// Notes that Rust code has returned. For effectful code, this gives its key and the variables that its output may
    /// hold.
    #[cold]
    pub(super) fn end_code(&mut self) -> Option<(CallKey, Vec<(usize, Var)>)> {
        let Running { afterwards, words, held, start } = self.journaling.as_mut()?.running.take()?;
        let mut external: Vec<(usize, Var)> = Vec::new();
        for var in self.machine.lent_since(start) {
            if let Some(at) = words.iter().position(|word| word.0 == var.word()) {
                external.push((at, var.clone()));
            }
        }
        // A replay lists the captured variables after its words too.
        for (at, var) in held.into_iter().enumerate() {
            external.push((words.len() + at, var));
        }
        match afterwards {
            Afterwards::Record(key) => Some((key, external)),
            Afterwards::TellClosures(lent_to_maker) => {
                lent_to_maker.get_or_init(|| external.into_iter().map(|(_, var)| var).collect());
                Provenance::end();
                None
            }
        }
    }

    /// Takes note of the `output` of the code that has just run, and gives it back.
    #[cold]
    pub(super) fn record(&mut self, output: Result<Output, Error>) -> Result<Output, Error> {
        let (Some((key, mut external)), Some(Journaling { journal, .. })) =
            (self.end_code(), self.journaling.as_deref())
        else {
            return output;
        };
        // An output without variables needs none put in their place.
        match &output {
            Ok(Output(Outcome::Holds(_))) => external.clear(),
            Ok(Output(Outcome::Value(term))) if term.is_ground() => external.clear(),
            _ => {}
        }
        let (output, recorded) = match output.map(|output| journal.share(output.0)) {
            Ok((outcome, recorded)) => (Ok(Output(outcome)), Ok(recorded)),
            Err(error) => (Err(error.clone()), Err(error)),
        };
        lock(&journal.0).outputs.entry(key).or_default().push(Recording { output: recorded, external });
        output
    }
}
