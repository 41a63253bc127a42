//! A number for each step that a run has put in a frame, since the heap cannot hold a function in safe Rust.

use super::Code;
use crate::machine::{Spare, spare};

/// The size of the hash table. A thread keeps it for the next run, whose steps are often the same.
const SLOTS: usize = 512;
const SPARE: Spare<Option<Code>> = spare!(Option<Code>, SLOTS * size_of::<Code>());
/// How many slots a step may take.
const PROBES: usize = 4;

/// A hash table in which a step's number is its slot, so the usual lookup is one load. Steps that find no slot come after it.
#[derive(Clone)]
pub(super) struct Codes {
    slots: Box<[Option<Code>]>,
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
        let mut slots: Vec<Option<Code>> = SPARE.take();
        slots.resize(SLOTS, None);
        Self { slots: slots.into(), overflow: rustc_hash::FxHashMap::default() }
    }

    #[inline(always)]
    pub(super) fn get(&self, number: u32) -> Code {
        let Some(code) = self.slots[number as usize] else { unreachable!("the number was given out") };
        code
    }

    /// The number of `code`, if it has its first slot.
    #[inline(always)]
    pub(super) fn find(&self, code: Code) -> Option<u32> {
        let slot: usize = first_slot(code);
        match self.slots[slot] {
            Some(known) if known as usize == code as usize => Some(slot as u32),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn number(&mut self, code: Code) -> u32 {
        match self.find(code) {
            Some(number) => number,
            None => self.probe(code),
        }
    }

    #[cold]
    #[inline(never)]
    fn probe(&mut self, code: Code) -> u32 {
        for slot in (first_slot(code)..).take(PROBES).map(|slot| slot % SLOTS) {
            if *self.slots[slot].get_or_insert(code) as usize == code as usize {
                return slot as u32;
            }
        }
        let next: usize = SLOTS + self.overflow.len();
        let number: u32 = *self.overflow.entry(code as usize).or_insert(next as u32);
        if next == self.slots.len() {
            self.slots = [&self.slots[..], &vec![None; next]].concat().into();
        }
        self.slots[number as usize] = Some(code);
        number
    }
}

#[inline(always)]
fn first_slot(code: Code) -> usize {
    code as usize / 16 % SLOTS
}
