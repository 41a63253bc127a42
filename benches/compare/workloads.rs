//! The catalogue: each workload, who runs it, and what its answers must be.

use crate::check::{self, Check};
use crate::check_ported;
use crate::peers::Peer::{self, Ascent, Canrun, Gecode, GnuProlog, Logru, ProtoVulcan, Sequential, SwiProlog};
use crate::peers::Program;
use crate::value::Value;
use std::collections::HashSet;

pub struct Section {
    pub title: &'static str,
    pub program: Program,
    pub workloads: &'static [Workload],
}

pub struct Workload {
    /// After a `/` comes the search that kanren uses, if not its default.
    pub name: &'static str,
    pub peers: &'static [Peer],
    answers: usize,
    check: Check,
}

const LISTS: &[Peer] = &[GnuProlog, SwiProlog, Logru, ProtoVulcan, Canrun];
/// canrun puts off every choice until the unifications are done, and this arithmetic depends on its goal order.
const BINARY: &[Peer] = &[GnuProlog, SwiProlog, Logru, ProtoVulcan];
const PROLOGS: &[Peer] = &[GnuProlog, SwiProlog];

pub const SECTIONS: &[Section] = &[
    Section {
        title: "Search",
        program: Program::Search,
        workloads: &[
            Workload::new("nrev30", LISTS, 1, check::nrev30),
            Workload::new("splits", LISTS, 1001, check::split),
            Workload::new("zebra", LISTS, 1, check::zebra),
            Workload::new("zebra/depth-first", LISTS, 1, check::zebra),
            Workload::new("power", BINARY, 1, check::power),
            Workload::new("logarithm", BINARY, 1, check::logarithm),
        ],
    },
    Section {
        title: "Programs that compute",
        program: Program::Computing,
        workloads: &[
            Workload::new("tak", PROLOGS, 1, check::tak),
            Workload::new("tak/depth-first", PROLOGS, 1, check::tak),
            Workload::new("fib", PROLOGS, 1, check::fib),
            Workload::new("fib/depth-first", PROLOGS, 1, check::fib),
            Workload::new("qsort", PROLOGS, 1, check::qsort),
            Workload::new("qsort/depth-first", PROLOGS, 1, check::qsort),
            Workload::new("placing", PROLOGS, 92, check::queens::<8>),
            Workload::new("placing/depth-first", PROLOGS, 92, check::queens::<8>),
            Workload::new("sieve", PROLOGS, 1, check::sieve),
            Workload::new("sieve/depth-first", PROLOGS, 1, check::sieve),
            Workload::new("lookups", PROLOGS, 1, check::lookups),
            Workload::new("lookups/depth-first", PROLOGS, 1, check::lookups),
            Workload::new("unique", PROLOGS, 1, check::unique),
            Workload::new("unique/depth-first", PROLOGS, 1, check::unique),
            Workload::new("slow_sort", PROLOGS, 1, check::slow_sort),
            Workload::new("slow_sort/depth-first", PROLOGS, 1, check::slow_sort),
        ],
    },
    Section {
        title: "Ported programs",
        program: Program::Ported,
        workloads: &[
            Workload::new("sat", PROLOGS, 5, check_ported::sat),
            Workload::new("sat/depth-first", PROLOGS, 5, check_ported::sat),
            Workload::new("knights", PROLOGS, 16, check_ported::knights),
            Workload::new("knights/depth-first", PROLOGS, 16, check_ported::knights),
            Workload::new("infer", PROLOGS, 1, check_ported::infer),
            Workload::new("infer/depth-first", PROLOGS, 1, check_ported::infer),
            Workload::new("turing", PROLOGS, 1, check_ported::turing),
            Workload::new("turing/depth-first", PROLOGS, 1, check_ported::turing),
            Workload::new("huffman", PROLOGS, 1, check_ported::huffman),
            Workload::new("huffman/depth-first", PROLOGS, 1, check_ported::huffman),
            Workload::new("blocks", PROLOGS, 21, check_ported::blocks),
            Workload::new("blocks/depth-first", PROLOGS, 21, check_ported::blocks),
            Workload::new("life", PROLOGS, 1, check_ported::life),
            Workload::new("life/depth-first", PROLOGS, 1, check_ported::life),
            Workload::new("parser", PROLOGS, 1, check_ported::parser),
            Workload::new("parser/depth-first", PROLOGS, 1, check_ported::parser),
            Workload::new("subset", PROLOGS, 370, check_ported::subset),
            Workload::new("subset/depth-first", PROLOGS, 370, check_ported::subset),
            Workload::new("lcs", PROLOGS, 1, check_ported::lcs),
            Workload::new("lcs/depth-first", PROLOGS, 1, check_ported::lcs),
            Workload::new("deriv", PROLOGS, 1, check_ported::deriv),
            Workload::new("deriv/depth-first", PROLOGS, 1, check_ported::deriv),
        ],
    },
    Section {
        title: "Rust code",
        program: Program::Computing,
        workloads: &[
            Workload::new("loop_inline", &[], 1, check::zero),
            Workload::new("loop_pure", &[], 1, check::zero),
            Workload::new("loop_effects", &[], 1, check::zero),
        ],
    },
    // These need a complete search together with `!=`, `symbolo` or `absento`.
    Section {
        title: "Programs run backwards",
        program: Program::Search,
        workloads: &[
            Workload::new("quines", &[], 100, check::quine),
            Workload::new("twines", &[], 15, check::cycle::<2>),
            Workload::new("thrines", &[], 2, check::cycle::<3>),
            Workload::new("synthesis", &[], 1, check::synthesis),
            Workload::new("inhabitants", &[], 100, check::inhabitant),
        ],
    },
    Section {
        title: "Threads",
        program: Program::Search,
        workloads: &[
            Workload::new("factors/parallel", &[Sequential], 60, check::factors),
            Workload::new("one_branch/parallel", &[Sequential], 1, check::long_nrev),
        ],
    },
    Section {
        title: "Finite domains",
        program: Program::Integers,
        workloads: &[
            Workload::new("queens", PROLOGS, 724, check::queens::<10>),
            Workload::new("send_more", PROLOGS, 1, check::send_more),
            Workload::new("sudoku", PROLOGS, 1, check::sudoku),
            Workload::new("job_shop", PROLOGS, 1, check::job_shop),
        ],
    },
    Section {
        title: "Constraint models",
        program: Program::Integers,
        workloads: &[
            Workload::new("shop", &[Gecode], 1, check::shop),
            Workload::new("tour", &[Gecode], 1, check::tour),
            Workload::new("roster", &[Gecode], 1, check::roster),
        ],
    },
    Section {
        title: "Tabling",
        program: Program::Tabling,
        workloads: &[Workload::new("closure", &[SwiProlog, Ascent], 1_000_000, check::closure)],
    },
];

impl Workload {
    const fn new(name: &'static str, peers: &'static [Peer], answers: usize, check: Check) -> Self {
        Self { name, peers, answers, check }
    }

    /// The name by which the peers know it.
    pub fn base_name(&self) -> &'static str {
        self.name.split_once('/').map_or(self.name, |(base, _)| base)
    }

    pub fn check_count(&self, count: usize) -> Result<(), String> {
        let Self { name, answers, .. } = self;
        if count == *answers { Ok(()) } else { Err(format!("{name} has {answers} answers, not {count}")) }
    }

    /// The answers must be as many as expected, all different, and each right.
    pub fn check_answers(&self, lines: &[String]) -> Result<(), String> {
        self.check_count(lines.len())?;
        let mut seen = HashSet::new();
        for line in lines {
            if Value::parse(line).and_then(|answer| (self.check)(&answer)) != Some(true) {
                return Err(format!("{line:.200} is no answer"));
            }
            if !seen.insert(line) {
                return Err(format!("{line:.200} came twice"));
            }
        }
        Ok(())
    }
}
