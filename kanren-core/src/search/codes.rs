//! A number for each step that a run has put in a frame, since the heap cannot hold a function in safe Rust.

use super::Code;
use crate::machine::{Spare, spare};

/// The size of the hash table. A thread keeps it for the next run, whose steps are often the same.
const SLOTS: usize = 1024;
const SPARE: Spare<Code> = spare!(Code, SLOTS * size_of::<Code>());
/// What a slot holds until a step takes it. A function may have several addresses, so all slots get it from here.
static VACANT: Code = |_| unreachable!("the number was given out");

/// A hash table in which a step's number is its slot, so the usual lookup is one load. A step may take either of two
/// neighbouring slots, so that no program is slowed by where the linker has put two of its steps.
#[derive(Clone)]
pub(super) struct Codes {
    /// The table, and then the steps that found no slot in it.
    slots: Box<[Code]>,
    /// The numbers of the steps that found no slot, by their addresses.
    overflow: rustc_hash::FxHashMap<usize, u32>,
}

impl Drop for Codes {
    fn drop(&mut self) {
        if self.overflow.is_empty() {
            SPARE.keep(std::mem::take(&mut self.slots).into_vec());
        }
    }
}

impl Codes {
    pub(super) fn new() -> Self {
        let mut slots: Vec<Code> = SPARE.take();
        slots.resize(SLOTS, VACANT);
        Self { slots: slots.into(), overflow: rustc_hash::FxHashMap::default() }
    }

    #[inline(always)]
    pub(super) fn get(&self, number: u32) -> Code {
        self.slots[number as usize]
    }

    /// The number of `code`, if it is in the table.
    #[inline(always)]
    pub(super) fn find(&self, code: Code) -> Option<u32> {
        self.slot_holding(code, first_slot(code))
    }

    #[inline(always)]
    fn slot_holding(&self, code: Code, first: usize) -> Option<u32> {
        if self.slots[first] as usize == code as usize {
            Some(first as u32)
        } else if self.slots[first ^ 1] as usize == code as usize {
            Some(first as u32 ^ 1)
        } else {
            None
        }
    }

    /// The number of `code`, which gets one if it is new.
    #[inline(always)]
    pub(super) fn number(&mut self, code: Code) -> u32 {
        match self.find(code) {
            Some(number) => number,
            None => self.add(code),
        }
    }

    #[cold]
    #[inline(never)]
    fn add(&mut self, code: Code) -> u32 {
        let number: u32 = self.slot_holding(VACANT, first_slot(code)).unwrap_or_else(|| {
            let next: usize = SLOTS + self.overflow.len();
            if next == self.slots.len() {
                self.slots = [&self.slots[..], &vec![VACANT; next]].concat().into();
            }
            *self.overflow.entry(code as usize).or_insert(next as u32)
        });
        self.slots[number as usize] = code;
        number
    }
}

#[inline(always)]
fn first_slot(code: Code) -> usize {
    code as usize / 16 % SLOTS
}
