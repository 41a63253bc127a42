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

/// A workload's depth-first run is a column of its row, with the ratio to the first peer.
pub fn markdown(rows: &[Row]) -> String {
    let depth_first = |row: &Row| rows.iter().find(|other| other.name.strip_suffix("/depth-first") == Some(row.name));
    let merged: Vec<&Row> = rows.iter().filter_map(depth_first).collect();
    let rows: Vec<&Row> = rows.iter().filter(|row| merged.iter().all(|other| other.name != row.name)).collect();

    let peers: BTreeSet<_> = rows.iter().flat_map(|row| &row.peers).map(|&(peer, _)| peer).collect();
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let mut header = vec!["Workload", "kanren"];
    header.extend(peers.iter().map(|peer| peer.name()).chain(merged.first().map(|_| "Depth-first")));
    let mut table = line(header.iter().map(|&title| title.to_owned()).collect());
    table += &format!("|---|{}\n", "--:|".repeat(header.len() - 1));
    for row in &rows {
        let mut cells = vec![row.name.to_owned(), cell(&row.ours, None)];
        cells.extend(peers.iter().map(|wanted| match row.peers.iter().find(|(peer, _)| peer == wanted) {
            Some((_, outcome)) => cell(outcome, ratio(outcome, &row.ours)),
            None => "–".to_owned(),
        }));
        if !merged.is_empty() {
            cells.push(depth_first(row).map_or("–".to_owned(), |row| cell(&row.ours, first_ratio(row))));
        }
        table += &line(cells);
    }
    if let (true, Some(default), Some(depth_first)) = (rows.len() == merged.len(), summary(&rows), summary(&merged)) {
        table += &format!("\nAgainst {}: {default}; depth-first, {depth_first}.\n", header[2]);
    }
    table
}

fn first_ratio(row: &Row) -> Option<f64> {
    ratio(&row.peers.first()?.1, &row.ours)
}

fn summary(rows: &[&Row]) -> Option<String> {
    let ratios: Vec<f64> = rows.iter().map(|row| first_ratio(row)).collect::<Option<_>>()?;
    let mean: f64 = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    let worst: f64 = ratios.into_iter().reduce(f64::min)?;
    Some(format!("a geometric mean of {}x and at worst {}x", figure(mean), figure(worst)))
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
