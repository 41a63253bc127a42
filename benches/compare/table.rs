//! Results as Markdown.

use crate::Row;
use crate::worker::{MEMORY_CAP, Outcome, ROUNDS, TIME_CAP};
use std::collections::BTreeSet;
use std::{env, fs, iter, thread};

pub fn legend() -> String {
    let cpuinfo = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpuinfo.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    format!(
        "Each cell gives the time to collect the answers (wall clock, best of up to {ROUNDS} rounds), a peer's time\n\
         over kanren's in bold, and the process's peak memory. A dash: not written for that system.\n\
         Machine: {}, {} cores.\n",
        model.map_or(env::consts::ARCH, |(_, name)| name),
        thread::available_parallelism().map_or(1, usize::from),
    )
}

pub fn markdown(rows: &[Row]) -> String {
    let peers: BTreeSet<_> = rows.iter().flat_map(|row| &row.peers).map(|&(peer, _)| peer).collect();
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let header = ["Workload", "kanren"].into_iter().chain(peers.iter().map(|peer| peer.name()));
    let mut table = line(header.map(str::to_owned).collect());
    table += &format!("|---|{}\n", "--:|".repeat(peers.len() + 1));
    for row in rows {
        let theirs = peers.iter().map(|wanted| match row.peers.iter().find(|(peer, _)| peer == wanted) {
            Some((_, outcome)) => cell(outcome, ratio(outcome, &row.ours)),
            None => "–".to_owned(),
        });
        table += &line([row.name.to_owned(), cell(&row.ours, None)].into_iter().chain(theirs).collect());
    }
    table
}

/// The peer's time over ours.
pub fn ratio(peer: &Outcome, ours: &Outcome) -> Option<f64> {
    match (peer, ours) {
        (Outcome::Timed { seconds: theirs, .. }, Outcome::Timed { seconds: ours, .. }) => Some(theirs / ours),
        _ => None,
    }
}

pub fn progress(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Wrong(reason) => format!("wrong: {reason}"),
        _ => cell(outcome, None),
    }
}

fn cell(outcome: &Outcome, ratio: Option<f64>) -> String {
    match outcome {
        Outcome::Timed { seconds, peak } => {
            let ratio = ratio.map(|ratio| format!("**{}x**", figure(ratio)));
            let peak = peak.map(|peak| format!("{peak:.0} MiB"));
            iter::once(time(*seconds)).chain(ratio).chain(peak).collect::<Vec<_>>().join(", ")
        }
        Outcome::Skipped(reason) => format!("skipped ({reason})"),
        Outcome::OverTime => format!("over {} s", TIME_CAP.as_secs()),
        Outcome::OverMemory => format!("over {MEMORY_CAP} MiB"),
        Outcome::Crashed => "crashed".to_owned(),
        Outcome::Wrong(_) => "wrong answers".to_owned(),
    }
}

pub fn time(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{} s", figure(seconds)),
        1e-3.. => format!("{} ms", figure(seconds * 1e3)),
        _ => format!("{} µs", figure(seconds * 1e6)),
    }
}

/// About three significant digits.
pub fn figure(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}")
}
