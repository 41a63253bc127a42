//! A number for each step that a run has put in a frame, since the heap cannot hold a function in safe Rust.

use super::{Code, succeed};

const BUCKETS: usize = 64;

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
        let latest: u32 = self.buckets[bucket(code)];
        if std::ptr::fn_addr_eq(self.get(latest), code) { latest } else { self.find_or_add(code) }
    }

    pub(super) fn newest_first(&self) -> impl Iterator<Item = Code> {
        self.entries.iter().rev().map(|&(code, _)| code)
    }

    #[cold]
    fn find_or_add(&mut self, code: Code) -> u32 {
        let latest: &mut u32 = &mut self.buckets[bucket(code)];
        let mut number: u32 = *latest;
        while let (known, next) = self.entries[number as usize]
            && !std::ptr::fn_addr_eq(known, code)
        {
            if number == 0 {
                self.entries.push((code, std::mem::replace(latest, self.entries.len() as u32)));
                return *latest;
            }
            number = next;
        }
        number
    }
}

#[inline(always)]
fn bucket(code: Code) -> usize {
    code as usize / 16 % BUCKETS
}
