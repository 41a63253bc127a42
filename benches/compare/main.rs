//! Times kanren beside other logic systems, checks every answer, and prints Markdown tables.

mod chart;
mod check;
mod check_ported;
mod gecode;
mod job;
mod lambda;
mod ours;
mod peers;
mod problems;
mod scheme;
mod table;
mod value;
mod worker;
mod workloads;

use peers::{Launcher, Peer};
use std::collections::HashMap;
use std::error::Error;
use std::process::ExitCode;
use std::time::Instant;
use std::{env, fs};
use worker::Outcome;
use workloads::{SECTIONS, Section, Workload};

const USAGE: &str = "\
usage: cargo bench -p kanren-benches --bench compare -- [OPTION...] [FILTER...]

Runs the workloads whose names contain a FILTER, or all of them.

  --exact      a FILTER must be the whole name
  --list       print the names and stop
  --no-peers   time kanren alone
  --chart      also write docs/speed.svg
  --runs N     run each workload N times in this process, with no peers, for a profiler";

#[derive(Default)]
struct Options {
    filters: Vec<String>,
    exact: bool,
    list: bool,
    no_peers: bool,
    chart: bool,
    runs: Option<u64>,
}

impl Options {
    fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut options = Self::default();
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                "--bench" => {}
                "--exact" => options.exact = true,
                "--list" => options.list = true,
                "--no-peers" => options.no_peers = true,
                "--chart" => options.chart = true,
                "--runs" => {
                    let runs = arguments.next().and_then(|n| n.parse().ok()).filter(|&n| n > 0);
                    options.runs = Some(runs.ok_or("--runs needs a positive number")?);
                }
                flag if flag.starts_with('-') => return Err(format!("unknown option {flag}\n\n{USAGE}")),
                _ => options.filters.push(argument),
            }
        }
        if options.chart && (options.no_peers || options.runs.is_some()) {
            return Err("--chart needs the peers, which --no-peers and --runs leave out".into());
        }
        Ok(options)
    }

    fn selects(&self, workload: &Workload) -> bool {
        let matches =
            |filter: &String| if self.exact { workload.name == filter } else { workload.name.contains(filter) };
        self.filters.is_empty() || self.filters.iter().any(matches)
    }
}

/// One workload's results.
struct Row {
    name: &'static str,
    ours: Outcome,
    peers: Vec<(Peer, Outcome)>,
}

fn main() -> ExitCode {
    let result = match env::args().nth(1).as_deref() {
        Some("--worker") => job::serve(ours::prepare).map_err(Into::into),
        Some("--gecode") => job::serve(gecode::prepare).map_err(Into::into),
        // `cargo test --all-targets` passes no argument, and `cargo bench` always passes one.
        None | Some("--help" | "-h") => {
            println!("{USAGE}");
            Ok(())
        }
        Some(_) => run(),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<(), Box<dyn Error>> {
    let options = Options::parse(env::args().skip(1))?;
    let all = SECTIONS.iter().flat_map(|section| section.workloads);
    let selected: Vec<_> = all.filter(|workload| options.selects(workload)).collect();
    if selected.is_empty() {
        return Err(format!("no workload matches {:?}; --list prints the names", options.filters).into());
    }
    if options.list {
        selected.iter().for_each(|workload| println!("{}", workload.name));
        Ok(())
    } else if let Some(runs) = options.runs {
        selected.iter().try_for_each(|workload| profile(workload, runs))
    } else {
        compare(&options)
    }
}

/// Only counts the answers, so that a profile shows the search and not the checker.
fn profile(workload: &Workload, runs: u64) -> Result<(), Box<dyn Error>> {
    let job = ours::prepare(workload.name).ok_or("kanren has no such workload")?;
    let start = Instant::now();
    workload.check_count(job.repeat(runs))?;
    println!("{} {}", workload.name, table::time(start.elapsed().as_secs_f64() / runs as f64));
    Ok(())
}

fn compare(options: &Options) -> Result<(), Box<dyn Error>> {
    let mut launcher = Launcher::default();
    let mut all = Vec::new();
    println!("{}", table::legend());
    for section in SECTIONS {
        let rows = measure_section(section, options, &mut launcher);
        if !rows.is_empty() {
            println!("### {}\n\n{}", section.title, table::markdown(&rows));
        }
        all.extend(rows);
    }
    println!("{}", launcher.versions());

    let failed = |row: &&Row| {
        !matches!(row.ours, Outcome::Timed { .. })
            || row.peers.iter().any(|(_, outcome)| matches!(outcome, Outcome::Wrong(_)))
    };
    if let Some(row) = all.iter().find(failed) {
        return Err(format!("{}: kanren did not finish, or an answer was wrong", row.name).into());
    }
    if options.chart {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/speed.svg");
        fs::write(path, chart::svg(&all)).map_err(|error| format!("cannot write {path}: {error}"))?;
    }
    Ok(())
}

fn measure_section(section: &Section, options: &Options, launcher: &mut Launcher) -> Vec<Row> {
    // A peer has one search, so its result serves every variant of a workload.
    let mut measured = HashMap::new();
    let mut rows = Vec::new();
    for workload in section.workloads.iter().filter(|workload| options.selects(workload)) {
        let mut measure = |peer: Peer, name| {
            let outcome = measured.entry((peer, name)).or_insert_with(|| {
                let mut outcome = match launcher.command(peer, section.program) {
                    Ok(command) => worker::measure(command, name, workload),
                    Err(reason) => Outcome::Skipped(reason),
                };
                // Its memory is not its worker's.
                if let (Peer::Gecode, Outcome::Timed { peak, .. }) = (peer, &mut outcome) {
                    *peak = None;
                }
                eprintln!("{name}, {}: {}", peer.name(), table::progress(&outcome));
                outcome
            });
            outcome.clone()
        };
        let ours = measure(Peer::Kanren, workload.name);
        let peers = workload.peers.iter().filter(|&&peer| !options.no_peers || peer == Peer::Sequential);
        let peers = peers.map(|&peer| (peer, measure(peer, workload.base_name()))).collect();
        rows.push(Row { name: workload.name, ours, peers });
    }
    rows
}
