//! Running a query with edits.
//!
//! The source does not change. An observer skips the goals that are omitted and puts the edited terms in place of a
//! goal's own, and bodies that cannot lead to such a goal run compiled. A fact is edited in a copy of the database.
//!
//! `repairs` runs a [`Mutant`] with one or two edits. `conflict` runs one that omits a set of *clues*, the leaves of a
//! tree of the query's goals (see `clues`). A *source* is a goal as the user wrote it, with its IR.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::clues::{ClueId, ClueKey, ClueTree};
use super::edit::{Change, Edit};
use super::runner::{Runner, Sample};
use super::site::{SiteGoal, SiteKind};
use crate::constraints::differ;
use crate::explain::report::fields;
use crate::facts::Fact;
use crate::fd::compiled::{Relation, linear};
use crate::interpret::{Env, Observer, holds, install, run_body, run_compiled};
use crate::machine::{Extension, Hole, Machine, Word, record};
use crate::query::{Request, Wanted};
use crate::search::ir::{Form, GoalIr, Local, Pattern, Source, Target};
use crate::search::{Body, Role, Search, Step};
use crate::term::{Site, Term};

/// About how many compiled steps take as long as one interpreted goal.
const GOAL_COST: u64 = 10;

/// A program with changes.
pub(super) struct Mutant {
    /// No two are of the same source.
    pub(super) edits: Vec<Edit>,
    pub(super) omitted: Option<Omissions>,
}

/// A set of clues to omit.
pub(super) struct Omissions {
    pub(super) tree: Arc<ClueTree>,
    pub(super) listed: FxHashSet<ClueId>,
    /// Whether the set is all but the listed ones. It then has the goals that the survey did not reach, too.
    pub(super) is_complement: bool,
}

/// A mutant that is running.
struct RunningMutant {
    edits: Vec<GoalEdit>,
    omitted: Option<Omissions>,
    /// By the address of each body that has been entered, whether it may lead to an edit.
    leads: FxHashMap<usize, bool>,
    /// How many goals have been interpreted.
    goals: u64,
}

/// An edit of a goal, with the goal's terms after it.
#[derive(Clone)]
struct GoalEdit {
    edit: Edit,
    terms: Term,
}

impl Extension for RunningMutant {}

impl RunningMutant {
    fn of(search: &mut Search) -> &mut Self {
        search.machine.extensions.get().expect("the run has its mutant")
    }
}

impl Mutant {
    /// Up to `count` answers that are `wanted`, in at most `steps`.
    pub(super) fn run(self, runner: &mut Runner, wanted: Option<&Wanted>, steps: u64, count: usize) -> Sample {
        let (mut request, mut edits): (Request, _) = (runner.focused(wanted), Vec::new());
        for edit in self.edits {
            let terms: Term = edit.terms();
            let SiteKind::Fact(fact) = &edit.site.kind else {
                edits.push(GoalEdit { edit, terms });
                continue;
            };
            let db = Arc::make_mut(request.db.get_or_insert_default());
            db.remove(fact);
            if !matches!(edit.change, Change::Omit) {
                db.extend(Fact::new(fact.relation, fields(&terms).into()).ok());
            }
        }
        let mutator: Mutator = Mutator { clue: self.omitted.is_some().then_some(0), ..Mutator::OUTSIDE };
        let mutant: RunningMutant =
            RunningMutant { edits, omitted: self.omitted, leads: FxHashMap::default(), goals: 0 };
        let mut run = runner.start(request, steps, |search| {
            search.machine.extensions.put(Box::new(mutant));
            install(search, mutator);
        });
        let sample: Sample = runner.first_answers(&mut run, count);
        runner.spent += GOAL_COST * RunningMutant::of(&mut run.search).goals;
        sample
    }
}

record! {
    /// The observer, which knows what applies to the goal at hand.
    struct Mutator {
        /// If clues are omitted, the inner node of the clue tree that the goal is directly in.
        clue: Option<ClueId>,
        /// The position in [`RunningMutant::edits`] of the edit of the innermost source.
        edit: Option<usize>,
        /// Whether the innermost source is a clause whose patterns are omitted.
        skips_head: bool,
        /// In a body that is edited, the variable that the edit brings in, which a closure might not have captured.
        newcomer: Option<Local>,
        /// Whether that variable is in scope at the innermost source.
        sees_newcomer: bool,
    }
}

impl Mutator {
    const OUTSIDE: Self = Self { clue: None, edit: None, skips_head: false, newcomer: None, sees_newcomer: false };

    /// Goes into the child at `key` in the clue tree; `None` if that is an omitted clue.
    fn descend(self, mutant: &RunningMutant, key: ClueKey) -> Option<Self> {
        let Some((parent, omitted)) = self.clue.zip(mutant.omitted.as_ref()) else { return Some(self) };
        let id: Option<ClueId> = omitted.tree.ids.get(&(parent, key)).copied();
        // A clue that is divided into smaller ones is entered. Any other is kept or omitted whole.
        let clue: Option<ClueId> = id.filter(|&id| omitted.tree.nodes[id].is_divided);
        let is_listed: bool = id.is_some_and(|id| omitted.listed.contains(&id));
        (clue.is_some() || is_listed == omitted.is_complement).then_some(Self { clue, ..self })
    }

    /// The edit of the innermost source, if `node` is the part of that source that the edit changes.
    fn edit(self, search: &mut Search, node: &GoalIr) -> Option<GoalEdit> {
        let at: usize = self.edit?;
        let found: &GoalEdit = &RunningMutant::of(search).edits[at];
        std::ptr::eq(found.edit.site.goal.as_ref()?.node, node).then(|| found.clone())
    }
}

/// The words for the edited `terms` in `env`. `has_wildcards` says that a `_` is every term, as in `!=`, and not a new
/// variable.
fn build(machine: &mut Machine, edit: &Edit, terms: &Term, env: Env, has_wildcards: bool) -> Vec<Word> {
    let mut fill = |machine: &mut Machine, hole: Hole<'_>| {
        let local: Option<Local> = match hole {
            Hole::Var(var) => edit.site.goal.as_ref().and_then(|goal| goal.variables.locals.get(var).copied()),
            Hole::Wildcard if !matches!(edit.site.kind, SiteKind::Comparison { .. }) => return Some(Word::WILDCARD),
            Hole::Wildcard => None,
        };
        Some(match (local, &edit.change) {
            (Some(local), &Change::Shift(shifted, by)) if local == shifted => {
                plus(machine, env.get(machine, local), by)
            }
            (Some(local), _) => env.get(machine, local),
            (None, _) if has_wildcards => Word::WILDCARD,
            (None, _) => machine.var(),
        })
    };
    // If a term does not import, a limit has been raised, which ends the run.
    fields(terms).iter().map(|term| machine.import_with(term, &mut fill).unwrap_or(Word::NIL)).collect()
}

/// `value + by`. What is no integer is left as it is, so that the edit changes nothing.
fn plus(machine: &mut Machine, value: Word, by: i64) -> Word {
    static SITE: Site = Site::builtin("fd!");
    let (sum, is_integer) = (machine.var(), value.is_var() || machine.as_int(value).is_some());
    if is_integer && linear(machine, &SITE, [value, sum], Relation::Equals, &[1, -1], by.into(), false) {
        sum
    } else {
        value
    }
}

impl Observer for Mutator {
    fn member(self, search: &mut Search, at: usize, _: usize) -> Option<Self> {
        self.descend(RunningMutant::of(search), ClueKey::Member(at))
    }

    fn written(mut self, search: &mut Search, source: &'static Source, _: Env) -> Option<Self> {
        let mutant: &mut RunningMutant = RunningMutant::of(search);
        mutant.goals += 1;
        let is_here = |goal: &SiteGoal| std::ptr::eq(goal.source, source);
        self.edit = mutant.edits.iter().position(|it| it.edit.site.goal.as_ref().is_some_and(is_here));
        self.sees_newcomer = self.newcomer.is_some_and(|local| source.has_in_scope(local));
        self.skips_head = false;
        let is_omitted: bool = self.edit.is_some_and(|at| matches!(mutant.edits[at].edit.change, Change::Omit));
        let inner = self.descend(mutant, ClueKey::Written(std::ptr::from_ref(source).addr())).filter(|_| !is_omitted);
        // To omit a clause is to skip its patterns, and its goals still run.
        if let Form::Clause(..) = source.form { Some(Self { skips_head: inner.is_none(), ..self }) } else { inner }
    }

    fn check(self, search: &mut Search, node: &'static GoalIr, env: Env) -> bool {
        let is_head = |search: &mut Search, at: usize| {
            matches!(RunningMutant::of(search).edits[at].edit.site.kind, SiteKind::Head(_))
        };
        let Some(GoalEdit { edit, terms }) = self.edit(search, node).filter(|_| !self.skips_head) else {
            // The first unification of an edited head stands for them all.
            return self.skips_head || self.edit.is_some_and(|at| is_head(search, at)) || holds(search, node, env);
        };
        let is_flipped: bool = matches!(edit.change, Change::Flip);
        let differs: bool = matches!((node, is_flipped), (GoalIr::Differ(..), false) | (GoalIr::Unify(..), true));
        let (words, machine) = (build(&mut search.machine, &edit, &terms, env, differs), &mut search.machine);
        match (&edit.site.kind, node) {
            (SiteKind::Head(subjects), _) => {
                subjects.iter().zip(words).all(|(&subject, pattern)| machine.unify(env.get(machine, subject), pattern))
            }
            (_, GoalIr::Test(test, _, opposite)) => opposite.filter(|_| is_flipped).unwrap_or(*test)(search, &words),
            _ if differs => differ(machine, [words[0], words[1]]),
            _ => machine.unify(words[0], words[1]),
        }
    }

    fn arguments(self, search: &mut Search, node: &'static GoalIr, patterns: &[Pattern], env: Env) -> Vec<Word> {
        match self.edit(search, node) {
            Some(GoalEdit { edit, terms }) => build(&mut search.machine, &edit, &terms, env, false),
            None => env.build_all(search, patterns),
        }
    }

    fn also_shared(self) -> Option<Local> {
        self.newcomer.filter(|_| self.sees_newcomer)
    }

    fn body(self, search: &mut Search, body: &'static Body, args: Word) -> Step {
        let RunningMutant { edits, leads, .. } = RunningMutant::of(search);
        let mut goals = edits.iter().filter_map(|GoalEdit { edit, .. }| Some((edit, edit.site.goal.as_ref()?)));
        let is_ahead = || goals.clone().any(|(_, goal)| may_lead(body, goal.body));
        if self.clue.is_none() && !*leads.entry(std::ptr::from_ref(body).addr()).or_insert_with(is_ahead) {
            return run_compiled(search, Self::OUTSIDE, body, args);
        }
        let newcomer: Option<Local> = goals.find_map(|(edit, goal)| match &edit.change {
            Change::Replace(new) if std::ptr::eq(body, goal.body) => goal.variables.local(new),
            _ => None,
        });
        run_body(search, Self { clue: self.clue, newcomer, ..Self::OUTSIDE }, body, args)
    }
}

/// Whether the compiled code of `body` might jump into `target`. Goals from Rust code come back to the observer anyway.
fn may_lead(body: &'static Body, target: &Body) -> bool {
    let (mut seen, mut bodies, mut nodes) = (FxHashSet::default(), vec![body], Vec::<&GoalIr>::new());
    while let Some(body) = bodies.pop() {
        if std::ptr::eq(body, target) || body.role == Role::All {
            return true;
        }
        if !body.is_opaque() && seen.insert(std::ptr::from_ref(body)) {
            nodes.extend(body.ir.map(|ir| &ir.node));
        }
        while let Some(node) = nodes.pop() {
            match node {
                GoalIr::Call(Target::Body(_), _) => {}
                GoalIr::Call(Target::Link(link), _) if link.body().is_some() => bodies.extend(link.body()),
                GoalIr::Call(..) => return true,
                _ => nodes.extend(node.parts()),
            }
        }
    }
    false
}
