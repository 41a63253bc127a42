//! The survey: one run of the unchanged query, which lists what later trials may change.
//!
//! An observer reads the IR of each body that the run enters, and of the relations that the body is known to call. It
//! collects the *mutation sites*, which are the goals, clause heads and facts that the search for suspects edits (see
//! `site`). It also builds the tree of *clues*, which are the goals that the search for a conflict tries to omit (see
//! `clues`).

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::clues::{ClueId, ClueKey, ClueTree};
use super::runner::Runner;
use super::site::{self, MutationSite, sites_of};
use crate::explain::report::{Cause, Explanation, Failure, Inference, Instance, Notation, parts};
use crate::explain::watch::{MAX_PARTS, Viewer, terms_among};
use crate::facts::Fact;
use crate::interpret::{Env, Observer, install, run_body, run_compiled};
use crate::machine::{Extension, Word, record};
use crate::query::Wanted;
use crate::search::ir::{Form, GoalIr, Source};
use crate::search::{Body, Captured, Role, Search, Step};
use crate::term::{Repr, Term};

/// A goal that is not reached in this many steps is not edited.
const SITE_STEPS: u64 = 30_000;
/// The most answers that the survey waits for.
const ANSWERS: usize = 64;
/// No more bodies are read once there are this many sites.
const MAX_SITES: usize = 1000;
/// The most facts of one relation that are edited.
const MAX_FACTS: usize = 200;
/// The most values of failed calls that are looked for among the facts.
const MAX_VALUES: usize = 4;

pub(crate) struct Survey {
    /// The sites of the bodies that ran, of the relations that those are known to call, and of some facts.
    pub(super) sites: Vec<Arc<MutationSite>>,
    /// Whether the sites have every goal that the query could run.
    pub(super) is_whole: bool,
    pub(super) clues: Arc<ClueTree>,
    /// The values that the query took from Rust, and the answer that is asked about.
    pub(super) given: Vec<Term>,
    pub(super) fact_relations: Vec<&'static Body>,
    /// The addresses of the bodies that have been read.
    read: FxHashSet<usize>,
    /// The addresses of the sources and the bodies that ran.
    reached: FxHashSet<usize>,
}

impl Extension for Survey {}

impl Survey {
    /// Runs the query for the `wanted` answer. Sites are read for the first [`SITE_STEPS`], and clues for all `steps`
    /// if those are more.
    pub(crate) fn take(runner: &mut Runner, wanted: Option<&Wanted>, steps: u64) -> Self {
        let mut given: Vec<Term> = Vec::new();
        for capture in runner.request.goal.captures() {
            if let Captured::Term(term) = &capture.0 {
                given.push(term.clone());
            }
        }
        given.extend(wanted.map(|wanted| wanted.term.clone()));
        let survey: Self = Self {
            sites: Vec::new(),
            is_whole: true,
            clues: Arc::new(ClueTree::new(Instance::of_query(runner.request.site))),
            given,
            fact_relations: Vec::new(),
            read: FxHashSet::default(),
            reached: FxHashSet::default(),
        };
        let mut run = runner.start(runner.focused(wanted), steps.max(SITE_STEPS), |search| {
            search.machine.extensions.put(Box::new(survey));
            install(search, Surveyor { clue: Some(0), in_arm: false });
        });
        runner.sample(&mut run, ANSWERS);
        let mut survey: Self = *run.search.machine.extensions.take().expect("the run has its survey");
        survey.tree().finish();
        survey
    }

    /// Adds sites for the facts that may be shown. Of a large relation those are the ones that the `explanation` names,
    /// and the first that hold a value on which a call failed.
    pub(crate) fn add_facts(&mut self, runner: &Runner, explanation: &Explanation) {
        let (mut known, mut values): (Vec<&Fact>, Vec<&Term>) = Default::default();
        for failure in explanation.failures() {
            if let Cause::NoFact { nearest, .. } = failure.cause() {
                known.extend(nearest);
                values.extend(failure.goal().values().iter().filter(|value| value.is_ground()));
            }
        }
        let mut derived: Vec<&Fact> = Vec::new();
        for derivation in explanation.failures().iter().map(Failure::derivation).chain([explanation.derivation()]) {
            derived.extend(derivation.iter().filter_map(Inference::fact));
        }
        known.extend(derived.into_iter().take(MAX_FACTS));
        values.truncate(MAX_VALUES);
        let Some(db) = &runner.request.db else { return };
        let mut facts: Vec<Fact> = Vec::new();
        for &relation in self.fact_relations.iter().filter(|&&relation| self.has_reached(relation)) {
            let rows = || db.rows_with(relation, runner.request.shows_data);
            let is_small: bool = rows().nth(MAX_FACTS).is_none();
            let is_known = |row: &[Term]| known.iter().any(|fact| fact.terms() == row);
            let rows = rows().filter(|row| is_small || row.iter().any(|term| values.contains(&term)) || is_known(row));
            facts.extend(rows.take(MAX_FACTS).filter_map(|row| db.find(relation, row)));
        }
        facts.retain(|fact| fact.terms().iter().all(|term| parts(term).nth(MAX_PARTS).is_none()));
        self.sites.extend(facts.into_iter().take(MAX_SITES).map(|fact| Arc::new(MutationSite::of_fact(fact))));
    }

    /// Whether a source or a body has run.
    pub(super) fn has_reached<T>(&self, place: &T) -> bool {
        self.reached.contains(&std::ptr::from_ref(place).addr())
    }

    /// The sites of the facts, and of the bodies that ran. The other bodies are left out, since which are known depends
    /// on the calls that earlier queries have linked.
    pub(super) fn sites_of_run(&self) -> impl Iterator<Item = &Arc<MutationSite>> {
        self.sites.iter().filter(|site| site.goal.as_ref().is_none_or(|goal| self.has_reached(goal.body)))
    }

    /// The terms that stand in the program's goals, or that the query was given.
    pub(crate) fn text(&self) -> Vec<Term> {
        let mut terms: Vec<Term> = self.given.clone();
        for site in self.sites.iter().filter(|site| site.goal.is_some()) {
            terms.push(site.terms.clone());
            // The numbers of `fd!` and of Rust code are no terms, so they are read from the source text.
            let words = site.location.text.split(|next: char| !next.is_alphanumeric());
            terms.extend(words.filter_map(|word| Some(Repr::Int(word.parse().ok()?).term())));
        }
        terms
    }

    fn tree(&mut self) -> &mut ClueTree {
        Arc::get_mut(&mut self.clues).expect("no trial has the clues yet")
    }

    /// Reads `body`, which is being entered on the tuple `args`, and the relations that it is known to call.
    fn read(&mut self, search: &mut Search, body: &'static Body, args: Word) {
        let mut pending: Vec<(&Body, Word)> = vec![(body, args)];
        while let Some((body, args)) = pending.pop() {
            if !self.read.insert(std::ptr::from_ref(body).addr()) {
                continue;
            }
            self.is_whole &= self.sites.len() < MAX_SITES;
            if body.is_fact_relation() {
                self.fact_relations.push(body);
            } else if let Some(ir) = body.ir.filter(|_| !body.is_opaque() && self.sites.len() < MAX_SITES) {
                let sites: Vec<MutationSite> = sites_of(search, body, ir, args);
                self.is_whole &= sites.len() < site::MAX_SITES;
                let callees = sites.iter().filter_map(|site| site.goal.as_ref()?.callee);
                pending.extend(callees.map(|callee| (callee, search.machine.tuple_of(&[]))));
                self.sites.extend(sites.into_iter().map(Arc::new));
            }
        }
    }
}

record! {
    /// The observer, which knows where in the clue tree the goal at hand is. The [`Survey`] is in the machine.
    struct Surveyor {
        /// The node of the clue tree that the goal is directly in, if that node is divided into smaller clues.
        clue: Option<ClueId>,
        /// Whether the goal is in one of several arms of a disjunction in that node.
        in_arm: bool,
    }
}

impl Surveyor {
    /// Goes into the child at `key` in the clue tree. For a new child, `describe` gives its goal, and whether it may be
    /// divided.
    fn descend(
        self,
        search: &mut Search,
        key: ClueKey,
        describe: impl FnOnce(&mut Search, &Instance) -> (Instance, bool),
    ) -> Self {
        let Some(parent) = self.clue else { return self };
        with_survey(search, |survey, search| {
            let tree: &mut ClueTree = survey.tree();
            let id: Option<ClueId> = tree.ids.get(&(parent, key)).copied().or_else(|| {
                let outer = Some(&tree.nodes[parent]).filter(|outer| outer.is_divided)?;
                let (goal, may_divide) = describe(search, &outer.clue.goal);
                tree.add(parent, key, goal, may_divide, self.in_arm)
            });
            Self { clue: id.filter(|&id| tree.nodes[id].is_divided), in_arm: false }
        })
    }
}

/// Whether `node` is a committed choice. That is one clue, since to leave out one of its tests might take answers away.
fn commits(node: &GoalIr) -> bool {
    match node {
        GoalIr::Reads(..) => true,
        GoalIr::Written(_) => false,
        _ => node.parts().iter().any(commits),
    }
}

fn with_survey<T>(search: &mut Search, work: impl FnOnce(&mut Survey, &mut Search) -> T) -> T {
    let mut survey: Box<Survey> = search.machine.extensions.take().expect("the run has its survey");
    let result: T = work(&mut survey, search);
    search.machine.extensions.put(survey);
    result
}

impl Observer for Surveyor {
    fn member(self, search: &mut Search, at: usize, _: usize) -> Option<Self> {
        Some(self.descend(search, ClueKey::Member(at), |_, parent| (Instance::bare(parent.location), true)))
    }

    fn written(self, search: &mut Search, source: &'static Source, env: Env) -> Option<Self> {
        let address: usize = std::ptr::from_ref(source).addr();
        with_survey(search, |survey, _| survey.reached.insert(address));
        let is_plain_choice: bool = matches!(source.form, Form::Choice) && !commits(&source.node);
        let may_divide: bool = is_plain_choice || matches!(source.form, Form::Call(_) | Form::Rust);
        let describe = |search: &mut Search, _: &Instance| (Viewer::default().goal(search, source, env), may_divide);
        // A clause whose patterns match anything has nothing to omit.
        if let Form::Clause(0, _) = source.form {
            return Some(self);
        }
        let inner: Self = self.descend(search, ClueKey::Written(address), describe);
        // The patterns of a clause are one clue, and its goals are their siblings.
        Some(if let Form::Clause(..) = source.form { self } else { inner })
    }

    fn choice(self, _: &mut Search, arms: &'static [GoalIr], _: Env) -> Option<Self> {
        Some(Self { in_arm: self.in_arm || arms.len() > 1, ..self })
    }

    fn body(mut self, search: &mut Search, body: &'static Body, args: Word) -> Step {
        with_survey(search, |survey, search| {
            survey.reached.insert(std::ptr::from_ref(body).addr());
            survey.read(search, body, args);
            let Some(id) = self.clue.filter(|_| body.is_relation()) else { return };
            let goal: &mut Instance = &mut survey.tree().nodes[id].clue.goal;
            if goal.relation().is_none() {
                // The goal was made by Rust code, so only now is it known which relation it calls.
                let (terms, call) = (terms_among(&search.machine, args), Notation::Call(body.site.relation));
                *goal = Viewer::default().instance(&search.machine, goal.location, call, &terms);
            }
            let is_one_clue: bool = body.is_opaque() || body.ir.is_some_and(|ir| ir.is_tabled || commits(&ir.node));
            if !survey.tree().add_call(id, body) || is_one_clue {
                self.clue = None;
            }
        });
        // A `Goal::any` is one clue.
        if body.role == Role::Any {
            self.clue = None;
        }
        let is_wanted: bool = self.clue.is_some() || !body.is_opaque() && search.machine.clock.now() < SITE_STEPS;
        if is_wanted { run_body(search, self, body, args) } else { run_compiled(search, self, body, args) }
    }
}
