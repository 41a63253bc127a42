//! What a kept table depends on, and whether that has changed: Mokhov, Mitchell and Peyton Jones's verifying trace.
//!
//! A trace has the version of the rows that each fact call could match, and the traces of the tables that were called.
//! Tables that call each other share one, so traces form no cycle. A trace *holds* for a database that gives the same
//! versions (see `facts::version`). It remembers the result by a hash of its relations' versions, so after a write it
//! is gone through once, and otherwise not at all.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::facts::{Db, FactCall, bit_of};
use crate::machine::Limits;

/// The memory that is counted for the headers of a trace's allocations.
const OVERHEAD_BYTES: usize = 64;
/// How many traces are entered between two looks at the time.
const POLL: usize = 1024;

/// Memory that counts toward a `Tables` until this is dropped. A caller's trace keeps its callees' alive.
pub(super) struct Weight {
    total: Arc<AtomicUsize>,
    bytes: usize,
}

impl Weight {
    pub(super) fn new(total: &Arc<AtomicUsize>, bytes: usize) -> Self {
        total.fetch_add(bytes, Relaxed);
        Self { total: Arc::clone(total), bytes }
    }
}

impl Drop for Weight {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Relaxed);
    }
}

pub(super) struct Trace {
    /// The last two versions of its relations that it has held for, since older snapshots are often in use.
    held: [AtomicU64; 2],
    /// The last version that it has failed for.
    failed: AtomicU64,
    /// The set of the fact relations that it reads, itself or through its callees.
    pub(super) relations: u64,
    /// Each fact call, with the version that its rows had.
    reads: Box<[(FactCall, u64)]>,
    callees: Vec<Arc<Trace>>,
    weight: Weight,
}

/// A run's database, which traces are checked against.
pub(super) struct RunFacts {
    pub(super) db: Option<Arc<Db>>,
    pub(super) limits: Limits,
    /// The last set of relations that was asked about, and its version.
    last_set: u64,
    last_version: u64,
    /// How many reads and callees have been looked at.
    pub(super) work: usize,
}

impl RunFacts {
    pub(super) fn new(db: Option<Arc<Db>>, limits: Limits) -> Self {
        Self { db, limits, last_set: 0, last_version: 0, work: 0 }
    }

    /// The hash of the versions of a set of `relations`. `None` if the set is not empty and there is no database.
    #[inline]
    fn version(&mut self, relations: u64) -> Option<u64> {
        if relations != self.last_set {
            self.last_version = if relations == 0 { 0 } else { self.db.as_ref()?.version(relations) };
            self.last_set = relations;
        }
        Some(self.last_version)
    }
}

impl Trace {
    /// The trace of work that has just been done on `facts`. `None` if a database is missing, or time ran out.
    pub(super) fn new(
        facts: &mut RunFacts,
        calls: &[FactCall],
        callees: &[Arc<Self>],
        total: &Arc<AtomicUsize>,
    ) -> Option<Arc<Self>> {
        let mut reads: Vec<(FactCall, u64)> = Vec::with_capacity(calls.len());
        for &call in calls {
            reads.push((call, call.version(facts.db.as_ref()?, &facts.limits).ok()?));
        }
        let sets = calls.iter().map(|call| bit_of(call.relation)).chain(callees.iter().map(|callee| callee.relations));
        let relations: u64 = sets.fold(0, |all, set| all | set);
        Some(Self::holding(facts.version(relations)?, relations, reads, callees, total))
    }

    /// A trace that is known to hold for `version`.
    fn holding(
        version: u64,
        relations: u64,
        reads: Vec<(FactCall, u64)>,
        callees: &[Arc<Self>],
        total: &Arc<AtomicUsize>,
    ) -> Arc<Self> {
        let bytes: usize = OVERHEAD_BYTES + size_of::<Self>() + size_of_val(&reads[..]) + size_of_val(callees);
        Arc::new(Self {
            held: [AtomicU64::new(version), AtomicU64::new(version)],
            // Versions are hashes, so any other number stands for none.
            failed: AtomicU64::new(!version),
            relations,
            reads: reads.into(),
            callees: callees.to_vec(),
            weight: Weight::new(total, bytes),
        })
    }

    /// A new trace with the reads of all its callees in their place, which is quicker to go through. `None` if it has
    /// no callees, or those and the reads are more than `most`.
    pub(super) fn flattened(&self, mut most: usize) -> Option<Arc<Self>> {
        if self.callees.is_empty() {
            return None;
        }
        let (mut pending, mut reads): (Vec<&Self>, Vec<(FactCall, u64)>) = (vec![self], Vec::new());
        while let Some(trace) = pending.pop() {
            most = most.checked_sub(trace.reads.len() + trace.callees.len())?;
            reads.extend_from_slice(&trace.reads);
            pending.extend(trace.callees.iter().map(|callee| &**callee));
        }
        Some(Self::holding(self.held[0].load(Relaxed), self.relations, reads, &[], &self.weight.total))
    }

    pub(super) fn bytes(&self) -> usize {
        self.weight.bytes
    }

    /// Whether each call would match the same facts. `None` if there is no database or no time to tell.
    #[inline]
    pub(super) fn holds(&self, facts: &mut RunFacts) -> Option<bool> {
        self.recall(facts.version(self.relations)?).or_else(|| self.verify(facts))
    }

    /// As [`holds`](Self::holds), if that takes no work to tell.
    pub(super) fn has_held(&self, facts: &mut RunFacts) -> Option<bool> {
        self.recall(facts.version(self.relations)?)
    }

    /// Whether the trace held for `version`, if that is remembered.
    #[inline]
    fn recall(&self, version: u64) -> Option<bool> {
        let has_held: bool = self.held.iter().any(|held| held.load(Relaxed) == version);
        (has_held || self.failed.load(Relaxed) == version).then_some(has_held)
    }

    /// Checks the reads of this trace and of its callees, depth-first, and has each remember the result.
    #[inline(never)]
    fn verify(&self, facts: &mut RunFacts) -> Option<bool> {
        // Each trace that has been entered, with its version and the number of its next callee.
        let mut path: Vec<(&Self, u64, usize)> = Vec::with_capacity(8);
        let (mut next, mut entered): (&Self, usize) = (self, 0);
        'enter: loop {
            let version: u64 = facts.version(next.relations)?;
            match next.recall(version) {
                Some(true) => {}
                Some(false) => break,
                None => {
                    entered += 1;
                    if entered.is_multiple_of(POLL) {
                        facts.limits.check_time().ok()?;
                    }
                    path.push((next, version, 0));
                    if !next.has_same_reads(facts)? {
                        break;
                    }
                }
            }
            while let Some((trace, version, at)) = path.last_mut() {
                if let Some(callee) = trace.callees.get(*at) {
                    (next, *at) = (callee, *at + 1);
                    continue 'enter;
                }
                trace.held[1].store(trace.held[0].load(Relaxed), Relaxed);
                trace.held[0].store(*version, Relaxed);
                path.pop();
            }
            return Some(true);
        }
        path.into_iter().for_each(|(trace, version, _)| trace.failed.store(version, Relaxed));
        Some(false)
    }

    fn has_same_reads(&self, facts: &mut RunFacts) -> Option<bool> {
        facts.work += self.reads.len() + self.callees.len();
        let db: &Db = facts.db.as_ref()?;
        for &(call, version) in &self.reads {
            if call.version(db, &facts.limits).ok()? != version {
                return Some(false);
            }
        }
        Some(true)
    }
}

// A chain of callees may be as long as a recursion is deep.
impl Drop for Trace {
    fn drop(&mut self) {
        while let Some(callee) = self.callees.pop() {
            if let Some(mut callee) = Arc::into_inner(callee) {
                self.callees.append(&mut callee.callees);
            }
        }
    }
}
