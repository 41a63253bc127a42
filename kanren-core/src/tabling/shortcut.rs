//! Feeding a consumer without running it.
//!
//! In `path(x, z); edge(z, y)` the rest of the rule never looks at `x`, which only passes through to the answer. So
//! what the rest gave for one `z` holds for every `x`, and can be copied from table to table. For a call at the end of
//! a rule every column passes through.
//!
//! The columns that the rest does look at are the *key*, and the answers of one task are the *outcome* for its key. The
//! task is *watched* as it runs, and later rows with that key *replay* its outcome into the consumer's table.
//!
//! A shortcut takes the same time and ends the same time slices as the tasks that it stands for, so it never shows in
//! the order.

use hashbrown::HashTable;

use super::RunTables;
use super::rows::{Rows, hash};
use super::solve::TimeSlice;
use super::table::Consumer;
use crate::machine::{Field, Machine, Object, Word, tag};
use crate::search::Frame;
use crate::term::Seed;

/// How many words of a consumer's continuation are looked through before giving up.
const MAX_WORDS: usize = 256;
/// How many words all shortcuts may remember before any has paid.
pub(super) const FIRST_CREDIT: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Shortcut {
    /// The callee's columns that the consumer looks at.
    key: Vec<usize>,
    /// For each of the owner's columns, the callee's column that passes through to it, if one does.
    passed: Vec<Option<usize>>,
    /// For each outcome, the values of the key and then the owner's answers.
    cells: Vec<Word>,
    outcomes: HashTable<Outcome>,
    seed: Seed,
    /// The outcome that was remembered last. Without a key, it is the only one.
    latest: Option<Outcome>,
    /// The outcome of the running task, for as long as the task is sure to give all its answers before it ends.
    pending: Option<Outcome>,
}

#[derive(Clone, Copy)]
struct Outcome {
    /// Where the outcome starts in `cells`, and how many answers follow its key.
    start: u32,
    answers: u32,
}

#[inline(always)]
fn is_ground(row: &[Word]) -> bool {
    row.iter().all(|cell| cell.is_ground())
}

/// The unbound variables that the words `pending` reach, short of the frame `finish`. `None` if others may matter too:
/// the walk met a constraint, a slot or a Rust value, or gave up.
fn reached(machine: &Machine, mut pending: Vec<Word>, finish: Frame) -> Option<Vec<Word>> {
    let mut found = Vec::new();
    for _ in 0..MAX_WORDS {
        let Some(word) = pending.pop().map(|word| machine.walk(word)) else { return Some(found) };
        match word.tag() {
            tag::VAR if machine.chain_of(word).is_empty() => found.push(word),
            tag::COMPOUND | tag::RECORD if word != finish.word() => pending.extend(machine.all_fields(word)),
            // A goal that Rust code built may hold any variable.
            tag::OBJECT if matches!(machine.object(word), Object::Shared(_)) => return None,
            tag::VAR | tag::SLOT => return None,
            _ => {}
        }
    }
    None
}

impl Shortcut {
    /// The shortcut for `consumer`, whose version is current, if it ignores a column. `outputs` is the list that the
    /// frame `finish` records.
    pub(super) fn find(machine: &Machine, consumer: &Consumer, finish: Frame, outputs: Word) -> Option<Box<Self>> {
        let (inputs, outputs) =
            (Vec::from_iter(machine.items(consumer.variables)), Vec::from_iter(machine.items(outputs)));
        let is_plain = |&input: &Word| input.is_var() && machine.chain_of(input).is_empty();
        if machine.has_loose_ends() || inputs.len() > MAX_WORDS || !inputs.iter().all(is_plain) {
            return None;
        }
        let mut roots: Vec<Word> = outputs.iter().copied().filter(|output| !inputs.contains(output)).collect();
        roots.push(consumer.cont.word());
        let used = reached(machine, roots, finish)?;
        let key: Vec<usize> = (0..inputs.len()).filter(|&at| used.contains(&inputs[at])).collect();
        let source = |output: &Word| inputs.iter().position(|input| input == output && !used.contains(input));
        let passed = outputs.iter().map(source).collect();
        (key.len() < inputs.len()).then(|| Box::new(Self { key, passed, ..Self::default() }))
    }

    /// The remembered outcome for the key of the callee's answer `row`.
    #[inline(always)]
    fn recall(&self, row: &[Word]) -> Option<Outcome> {
        let stored = |outcome: &Outcome| &self.cells[outcome.start as usize..];
        let found = match self.key[..] {
            _ if !is_ground(row) => None,
            [] => self.latest.as_ref(),
            [only] => self.outcomes.find(hash(self.seed, [row[only]]), |outcome| stored(outcome)[0] == row[only]),
            _ => {
                let key = self.key.iter().map(|&at| row[at]);
                self.outcomes.find(hash(self.seed, key.clone()), |outcome| {
                    key.clone().zip(stored(outcome)).all(|(value, &known)| value == known)
                })
            }
        };
        found.copied()
    }

    /// Starts noting what the consumer gives for `row`, unless remembering has not paid so far.
    pub(super) fn watch(&mut self, row: &[Word], has_credit: bool) {
        if is_ground(row) && (has_credit || self.latest.is_none()) {
            self.pending = u32::try_from(self.cells.len()).ok().map(|start| Outcome { start, answers: 0 });
            self.cells.extend(self.key.iter().map(|&at| row[at]));
        }
    }

    /// Adds an answer to the outcome of the task that is being watched, if one is.
    #[inline]
    pub(super) fn note(&mut self, answer: &[Word]) {
        let Some(outcome) = &mut self.pending else { return };
        // The constraints of an answer are stored with all its columns.
        if outcome.answers as usize == MAX_WORDS || answer.iter().any(|cell| cell.tag() == tag::SLOT) {
            return self.forget();
        }
        outcome.answers += 1;
        self.cells.extend_from_slice(answer);
    }

    /// Stops watching the running task, since it may give answers that will not be noted.
    #[inline]
    pub(super) fn forget(&mut self) {
        if let Some(outcome) = self.pending.take() {
            self.cells.truncate(outcome.start as usize);
        }
    }

    /// Keeps what a task that has ended gave, and tells how many words that takes.
    fn remember(&mut self, outcome: Outcome) -> usize {
        let code =
            |outcome: &Outcome| hash(self.seed, self.cells[outcome.start as usize..][..self.key.len()].iter().copied());
        if !self.key.is_empty() {
            self.outcomes.insert_unique(code(&outcome), outcome, code);
        }
        let own = if self.latest.replace(outcome).is_none() { size_of::<Self>() / size_of::<Word>() } else { 1 };
        own + self.cells.len() - outcome.start as usize
    }
}

impl RunTables {
    /// The shortcut of the consumer whose task is running.
    #[inline]
    pub(super) fn shortcut(feeding: &mut Option<Consumer>) -> Option<&mut Shortcut> {
        feeding.as_mut()?.shortcut.as_deref_mut()
    }

    /// Keeps the outcome of the task that has just ended, if that was watched to its end.
    #[inline]
    pub(super) fn remember_outcome(&mut self) {
        if let Some(shortcut) = Self::shortcut(&mut self.feeding)
            && let Some(outcome) = shortcut.pending.take()
        {
            let (words, owner) = (shortcut.remember(outcome), self.running());
            self.remembered += words;
            self.add_bytes(owner, 2 * words * size_of::<Word>());
        }
    }

    /// Feeds `consumer` for as long as the outcomes are known and the time slice lasts; `true` if the last answer ends
    /// the slice.
    pub(super) fn replay(&mut self, consumer: &mut Consumer, slice: TimeSlice) -> bool {
        match self.tables[consumer.owner].answers.width() {
            1 => self.replay_into(consumer, slice, [Word::NIL; 1]),
            2 => self.replay_into(consumer, slice, [Word::NIL; 2]),
            width => self.replay_into(consumer, slice, vec![Word::NIL; width]),
        }
    }

    /// `answer` is room for one answer of the consumer's table.
    #[inline(never)]
    fn replay_into(
        &mut self,
        consumer: &mut Consumer,
        slice: TimeSlice,
        mut answer: impl AsRef<[Word]> + AsMut<[Word]>,
    ) -> bool {
        let Some(shortcut) = consumer.shortcut.as_deref() else { return false };
        let width = answer.as_ref().len();
        let mut own = std::mem::replace(&mut self.tables[consumer.owner].answers, Rows::new(width));
        // The table may be its own callee, and then it is read as it grows.
        let other = (consumer.callee != consumer.owner).then(|| &self.tables[consumer.callee].answers);
        let (had, passed) = (own.len(), &shortcut.passed[..width]);
        let (mut cursor, mut time, mut is_over) = (consumer.cursor as usize, self.time, false);
        while !is_over && time < slice.until && cursor < other.unwrap_or(&own).len() {
            let Some(outcome) = shortcut.recall(other.unwrap_or(&own).get(cursor)) else { break };
            // A task that might give way before its last answer has to run.
            let count = outcome.answers as usize;
            if count > 1 && slice.is_over(own.len() + count - 1, time + count as u64) {
                break;
            }
            for known in
                shortcut.cells[outcome.start as usize + shortcut.key.len()..][..count * width].chunks_exact(width)
            {
                let source = other.unwrap_or(&own).get(cursor);
                for (at, value) in answer.as_mut().iter_mut().enumerate() {
                    *value = passed[at].map_or(known[at], |from| source[from]);
                }
                own.insert(&answer, &mut self.bytes);
            }
            (cursor, time) = (cursor + 1, time + 1 + count as u64);
            is_over = count > 0 && slice.is_over(own.len(), time);
        }
        let has_grown = own.len() > had;
        self.tables[consumer.owner].answers = own;
        if has_grown {
            self.wake_consumers(consumer.owner);
        }
        self.replayed += (time - self.time) as usize;
        (consumer.cursor, self.time) = (cursor as u32, time);
        is_over
    }
}
