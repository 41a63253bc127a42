//! A workload as its worker process sees it. The Rust peers include this file too.
//!
//! A worker reads requests, each a line that ends in a full stop so that Prolog can read it, and
//! ends each reply with the line `done COUNT`. It has no clock: the harness times the replies.
//!
//! | Request | The worker |
//! |---|---|
//! | `NAME.`, first | Prepares that workload. |
//! | `20.` | Collects all its answers 20 times. `COUNT` is how many a run gave. |
//! | `show.` | Prints the answers, one a line, as nested lists. |

use std::hint::black_box;
use std::io::{self, BufWriter, Write};
use std::rc::Rc;

/// A prepared workload.
pub struct Job {
    count: Box<dyn Fn() -> usize>,
    show: Box<dyn Fn() -> Vec<String>>,
}

impl Job {
    /// `run` is what gets timed; `show` prints one of its answers for checking.
    pub fn new<T>(run: impl Fn() -> Vec<T> + 'static, show: impl Fn(&T) -> String + 'static) -> Self {
        let run = Rc::new(run);
        let timed = Rc::clone(&run);
        Self {
            count: Box::new(move || black_box(timed()).len()),
            show: Box::new(move || run().iter().map(&show).collect()),
        }
    }

    /// Runs at least once, and gives the number of answers that every run had.
    pub fn repeat(&self, runs: u64) -> usize {
        let count = (self.count)();
        for _ in 1..runs {
            assert_eq!((self.count)(), count, "two runs gave different numbers of answers");
        }
        count
    }
}

/// Answers requests until the input ends.
pub fn serve(prepare: impl FnOnce(&str) -> Option<Job>) -> io::Result<()> {
    let mut requests = io::stdin().lines();
    let mut out = BufWriter::new(io::stdout().lock());
    let name = requests.next().ok_or(io::ErrorKind::UnexpectedEof)??;
    let job =
        prepare(name.trim_end_matches('.')).ok_or_else(|| io::Error::other(format!("no workload is named {name}")))?;
    let mut count = 0;
    loop {
        writeln!(out, "done {count}")?;
        out.flush()?;
        let Some(request) = requests.next() else { return Ok(()) };
        match request?.trim_end_matches('.') {
            "show" => (job.show)().iter().try_for_each(|answer| writeln!(out, "{answer}"))?,
            runs => count = job.repeat(runs.parse().map_err(io::Error::other)?),
        }
    }
}
