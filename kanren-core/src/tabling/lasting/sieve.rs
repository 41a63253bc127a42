//! Reading only those answers of a large kept table that the next goal can use.
//!
//! In `needed_by("libc", x); depends("git", x)` the table has thousands of answers and the facts allow a few. So the facts
//! are asked first, and their values are looked up in the table. Any other answer would have failed at once.

use super::kept::Kept;
use super::packed::Packed;
use crate::facts::column_of_next_call;
use crate::machine::{Heap, Word};
use crate::search::Search;
use crate::tabling::rows::hash;
use crate::tabling::store::is_atom;
use crate::term::Seed;

/// A table with fewer answers is read whole.
pub(super) const WORTH_SIEVING: usize = 64;
/// The facts must have this many times fewer rows than the table has answers.
const ADVANTAGE: usize = 4;

/// The hash of each answer of a table with one column, and where that answer starts. It is sorted.
pub(super) struct Sieve(Box<[(u32, u32)]>);

/// Of an atom, or of a compound's fields and then its key.
fn short_hash(fields: &[Word], last: Word) -> u32 {
    hash(Seed::default(), [last].into_iter().chain(fields.iter().copied())) as u32
}

impl Sieve {
    /// `None` unless each answer is an atom, or one compound of atoms as long text is.
    fn new(answers: &Packed) -> Option<Self> {
        let entry = |(cursor, words): (usize, &[Word])| {
            let (last, fields) = words.split_last()?;
            let is_flat: bool = (is_atom(*last) || last.is_compound()) && fields.iter().all(|&field| is_atom(field));
            is_flat.then_some((short_hash(fields, *last), u32::try_from(cursor).ok()?))
        };
        let mut entries: Box<[(u32, u32)]> = answers.iter().map(entry).collect::<Option<_>>()?;
        entries.sort_unstable();
        Some(Self(entries))
    }

    /// Where the answers start that may be the ground `value`.
    fn find(&self, heap: &Heap, value: Word) -> impl Iterator<Item = u32> + use<'_> {
        let (fields, last): (&[Word], Word) =
            if is_atom(value) { (&[], value) } else { (heap.all_fields(value), value.with_index(0)) };
        let hash: u32 = short_hash(fields, last);
        let first: usize = self.0.partition_point(|entry| entry.0 < hash);
        self.0[first..].iter().take_while(move |entry| entry.0 == hash).map(|entry| entry.1)
    }
}

/// For a call with these `variables`, a list of where the answers start that are worth giving, and then where the last
/// ends. `None` if all are. It overwrites the step's arguments.
#[inline(never)]
pub(super) fn sieved(search: &mut Search, kept: &Kept, variables: &[Word]) -> Option<Word> {
    let &[variable] = variables else { return None };
    // Binding it would wake something before the facts are asked.
    if !search.machine.chain_of(variable).is_empty() {
        return None;
    }
    let values: Vec<Word> = column_of_next_call(search, variable, kept.answers.len() / ADVANTAGE)?;
    let sieve: &Sieve = kept.sieve.get_or_init(|| Sieve::new(&kept.answers)).as_ref()?;
    let mut cursors: Vec<u32> = values.iter().flat_map(|&value| sieve.find(&search.machine, value)).collect();
    cursors.sort_unstable();
    cursors.dedup();
    let cursors = cursors.into_iter().map(|cursor| cursor as usize).chain([kept.answers.end()]);
    let cursors: Vec<Word> = cursors.map(|cursor| Word::small(cursor as i64)).collect();
    Some(search.machine.list(&cursors, Word::NIL))
}
