//! A number for each step that a run has put in a frame, since the heap cannot hold a function in safe Rust.

use super::{Code, succeed};

const BUCKETS: usize = 128;

/// A hash table of chains that is cheap to make, and whose usual lookup is two loads.
#[derive(Clone)]
pub(super) struct Codes {
    /// The latest entry of each chain.
    buckets: [u32; BUCKETS],
    /// Each with the next in its chain. All chains end in the first.
    entries: Vec<(Code, u32)>,
}

impl Codes {
    pub(super) fn new() -> Self {
        let mut entries: Vec<(Code, u32)> = Vec::with_capacity(16);
        entries.push((succeed, 0));
        Self { buckets: [0; BUCKETS], entries }
    }

    #[inline(always)]
    pub(super) fn get(&self, number: u32) -> Code {
        self.entries[number as usize].0
    }

    #[inline(always)]
    pub(super) fn number(&mut self, code: Code) -> u32 {
        let mut number: u32 = self.buckets[bucket(code)];
        while let (known, next) = self.entries[number as usize]
            && !std::ptr::fn_addr_eq(known, code)
        {
            if number == 0 {
                return self.add(code);
            }
            number = next;
        }
        number
    }

    #[cold]
    fn add(&mut self, code: Code) -> u32 {
        let number: u32 = self.entries.len() as u32;
        self.entries.push((code, std::mem::replace(&mut self.buckets[bucket(code)], number)));
        number
    }
}

#[inline(always)]
fn bucket(code: Code) -> usize {
    code as usize / 16 % BUCKETS
}
