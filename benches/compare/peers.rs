//! The systems under comparison, and how to build and start a worker of each.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

const PEERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Peer {
    Kanren,
    /// kanren without `.parallel()`.
    Sequential,
    GnuProlog,
    SwiProlog,
    Logru,
    ProtoVulcan,
    Canrun,
    Ascent,
    Gecode,
}

impl Peer {
    /// For a crate, this is also the name of its worker.
    pub fn name(self) -> &'static str {
        match self {
            Self::Kanren => "kanren",
            Self::Sequential => "one thread",
            Self::GnuProlog => "GNU Prolog",
            Self::SwiProlog => "SWI-Prolog",
            Self::Logru => "logru",
            Self::ProtoVulcan => "proto-vulcan",
            Self::Canrun => "canrun",
            Self::Ascent => "ascent",
            Self::Gecode => "Gecode",
        }
    }
}

/// A set of Prolog files. A worker loads only its own, so that its memory is its own.
#[derive(Clone, Copy, Debug)]
pub enum Program {
    Search,
    Computing,
    Ported,
    Integers,
    Tabling,
}

impl Program {
    fn files(self, solver: &'static str) -> Vec<&'static str> {
        match self {
            Self::Search => vec!["lists.pl", "binary.pl", "search.pl", "serve.pl"],
            Self::Computing => vec!["computing.pl", "serve.pl"],
            Self::Ported => vec!["ported.pl", "serve.pl"],
            Self::Integers => vec![solver, "integers.pl", "serve.pl"],
            Self::Tabling => vec!["closure.pl", "serve.pl"],
        }
    }
}

/// Builds each worker once, on first use.
#[derive(Default)]
pub struct Launcher {
    built: HashMap<PathBuf, Result<(), String>>,
    versions: BTreeSet<String>,
}

impl Launcher {
    /// The command that starts a worker, or why the peer is skipped.
    pub fn command(&mut self, peer: Peer, program: Program) -> Result<Command, String> {
        let prolog = Path::new(PEERS).join("prolog");
        match peer {
            Peer::Kanren | Peer::Sequential => this_program("--worker"),
            Peer::Gecode => {
                self.note_version("minizinc", "--solvers", "Gecode")?;
                this_program("--gecode")
            }
            Peer::SwiProlog => {
                self.note_version("swipl", "--version", "Prolog")?;
                let mut worker = Command::new("swipl");
                worker.current_dir(prolog).args(["-O", "-f", "none"]).args(program.files("fd_swi.pl"));
                Ok(worker)
            }
            Peer::GnuProlog => {
                self.note_version("gplc", "--version", "Prolog")?;
                let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("gprolog-{program:?}"));
                let mut build = Command::new("gplc");
                build.current_dir(prolog).args(["--no-top-level", "-o"]).arg(&path);
                let mut worker = self.build(build.args(program.files("fd_gnu.pl")), path)?;
                // Its stacks do not grow. This is in KiB, and only the pages it touches count.
                worker.env("GLOBALSZ", "262144");
                Ok(worker)
            }
            Peer::Logru | Peer::ProtoVulcan | Peer::Canrun | Peer::Ascent => {
                let mut build = Command::new(env!("CARGO"));
                build.current_dir(PEERS).args(["build", "--release", "--locked", "--target-dir", "target"]);
                let path = Path::new(PEERS).join("target/release").join(peer.name());
                let worker = self.build(build.args(["--bin", peer.name()]), path)?;
                self.versions.extend(pinned_version(peer.name()));
                Ok(worker)
            }
        }
    }

    /// A line that names the version of each peer that ran.
    pub fn versions(&self) -> String {
        let versions = Vec::from_iter(self.versions.iter().map(String::as_str));
        if versions.is_empty() { String::new() } else { format!("Peers: {}.", versions.join("; ")) }
    }

    fn build(&mut self, build: &mut Command, worker: PathBuf) -> Result<Command, String> {
        let built = self.built.entry(worker.clone()).or_insert_with(|| match build.stdout(io::stderr()).status() {
            Ok(status) if status.success() => Ok(()),
            _ => Err("did not build".to_owned()),
        });
        built.clone().map(|()| Command::new(worker))
    }

    /// Takes the first line with this `name` that a tool prints.
    fn note_version(&mut self, tool: &str, option: &str, name: &str) -> Result<(), String> {
        let output = Command::new(tool).arg(option).stdin(Stdio::null()).output();
        let output = output.map_err(|_| format!("no `{tool}`"))?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let line: &str = text.lines().find(|line| line.contains(name)).ok_or(format!("no {name}"))?;
        self.versions.insert(line.split(" (org.").next().unwrap_or(line).trim().to_owned());
        Ok(())
    }
}

fn this_program(role: &str) -> Result<Command, String> {
    let mut worker = Command::new(env::current_exe().map_err(|error| error.to_string())?);
    worker.arg(role);
    Ok(worker)
}

fn pinned_version(name: &str) -> Option<String> {
    let line = include_str!("../peers/Cargo.toml").lines().find(|line| line.starts_with(name))?;
    let (version, _) = line.split_once("\"=")?.1.split_once('"')?;
    Some(format!("{name} {version}"))
}
