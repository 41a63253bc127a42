//! Drives one worker process through the protocol of [`crate::job`], under caps on time and memory.

use crate::workloads::Workload;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, mem, thread};

/// The longest that one run may take.
pub const TIME_CAP: Duration = Duration::from_secs(10);
/// The most resident memory that a worker may have, in MiB.
pub const MEMORY_CAP: u32 = 4096;
pub const ROUNDS: usize = 7;
/// A round repeats the workload for at least this long, which hides the cost of the pipe.
const ROUND: Duration = Duration::from_millis(100);
/// No round starts after this much time, so slow workers get fewer.
const BUDGET: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub enum Outcome {
    /// `peak` is resident MiB, where the system reports it.
    Timed {
        seconds: f64,
        peak: Option<f64>,
    },
    Skipped(String),
    OverTime,
    OverMemory,
    Crashed,
    Wrong(String),
}

/// Times the workload that the worker knows as `name`, and checks its answers.
pub fn measure(command: Command, name: &str, workload: &Workload) -> Outcome {
    Worker::start(command).and_then(|worker| worker.measure(name, workload)).unwrap_or_else(|outcome| outcome)
}

struct Reply {
    lines: Vec<String>,
    count: usize,
    arrived: Instant,
}

struct Worker {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<Reply>,
}

impl Worker {
    fn start(mut command: Command) -> Result<Self, Outcome> {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.map_err(|error| Outcome::Skipped(error.to_string()))?;
        let requests = child.stdin.take().expect("stdin is piped");
        let output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || {
            let mut lines = Vec::new();
            for line in output.lines().map_while(Result::ok) {
                match line.strip_prefix("done ").and_then(|count| count.parse().ok()) {
                    Some(count) => {
                        sender.send(Reply { lines: mem::take(&mut lines), count, arrived: Instant::now() }).ok()?;
                    }
                    None => lines.push(line),
                }
            }
            Some(())
        });
        Ok(Self { child, requests, replies })
    }

    fn measure(mut self, name: &str, workload: &Workload) -> Result<Outcome, Outcome> {
        self.ask(name, TIME_CAP)?;
        let begun = Instant::now();
        let (mut runs, mut rounds, mut seconds) = (1_u32, 0, f64::INFINITY);
        while rounds == 0 || rounds < ROUNDS && begun.elapsed() < BUDGET {
            let asked = Instant::now();
            let reply = self.ask(&runs.to_string(), TIME_CAP)?;
            workload.check_count(reply.count).map_err(Outcome::Wrong)?;
            let took = reply.arrived - asked;
            if took >= ROUND {
                rounds += 1;
                seconds = seconds.min(took.as_secs_f64() / f64::from(runs));
            } else {
                runs = (f64::from(runs) * (1.2 * ROUND.div_duration_f64(took)).min(100.0)).ceil() as u32;
            }
        }
        // Read before `show`, whose text is no part of the workload.
        let peak = self.peak();
        let shown = self.ask("show", 3 * TIME_CAP)?;
        workload.check_answers(&shown.lines).map_err(Outcome::Wrong)?;
        Ok(Outcome::Timed { seconds, peak })
    }

    fn ask(&mut self, request: &str, cap: Duration) -> Result<Reply, Outcome> {
        let asked = Instant::now();
        self.requests.write_all(format!("{request}.\n").as_bytes()).map_err(|_| Outcome::Crashed)?;
        loop {
            match self.replies.recv_timeout(Duration::from_millis(50)) {
                Ok(reply) => return Ok(reply),
                Err(RecvTimeoutError::Disconnected) => return Err(Outcome::Crashed),
                Err(_) if asked.elapsed() > cap => return Err(Outcome::OverTime),
                Err(_) if self.peak() > Some(MEMORY_CAP.into()) => return Err(Outcome::OverMemory),
                Err(_) => {}
            }
        }
    }

    /// The most memory that the process has had resident, in MiB. Only Linux says.
    fn peak(&self) -> Option<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
        Some(line.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Both fail only if the process is already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
