//! What the peers' workers share.

#[path = "../../compare/job.rs"]
mod job;

pub use job::Job;
use std::{io, thread};

/// Serves on a 1 GiB stack, because several peers recurse with the size of a term.
pub fn serve(prepare: fn(&str) -> Option<Job>) -> io::Result<()> {
    let worker = thread::Builder::new().stack_size(1 << 30).spawn(move || job::serve(prepare))?;
    worker.join().map_err(|_| io::Error::other("the workload panicked"))?
}
