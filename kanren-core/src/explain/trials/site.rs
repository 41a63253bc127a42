//! Mutation sites: the goals, heads of clauses and facts that can be edited.
//!
//! Patterns are read into terms, so that goals and facts are edited alike. The site of `edge(x, :b)` has the terms
//! `(_0, :b)`, and a table that says that `_0` is the body's variable `x`. `survey` reads the sites of each body with
//! [`sites_of`], which builds the patterns in the heap and binds nothing, and `prior` lists their edits.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::explain::report::{GoalPrinter, Location, WIDTH, fields, is_ellipsis, parts};
use crate::explain::watch::Viewer;
use crate::facts::Fact;
use crate::interpret::Env;
use crate::machine::{Word, tag};
use crate::search::ir::{BodyIr, Form, GoalIr, Local, Pattern, Source, Target, Task};
use crate::search::{Body, Passed, Search};
use crate::term::{Repr, Term, Var};

/// The most sites of one body.
pub(super) const MAX_SITES: usize = 400;

pub(super) struct MutationSite {
    pub(super) location: Location,
    pub(super) kind: SiteKind,
    /// A tuple of the arguments, sides or patterns.
    pub(super) terms: Term,
    /// `None` for a fact.
    pub(super) goal: Option<SiteGoal>,
}

pub(super) enum SiteKind {
    Call(&'static str),
    /// `==` or `!=`.
    Comparison {
        is_equality: bool,
    },
    /// The patterns of a clause, for these variables.
    Head(&'static [Local]),
    /// One condition of `fd!`, or the variables of a piece of Rust code.
    Operands,
    /// Any other goal, which may have no terms.
    Other,
    /// A goal whose terms are too large to read.
    Opaque,
    Fact(Fact),
}

pub(super) struct SiteGoal {
    pub(super) body: &'static Body,
    pub(super) source: &'static Source,
    /// The part of the source that has the terms.
    pub(super) node: &'static GoalIr,
    pub(super) variables: Arc<BodyVariables>,
    /// The relation that the goal calls, if that is known.
    pub(super) callee: Option<&'static Body>,
    /// The arms that the goal is in, outermost first.
    pub(super) arms: Vec<Arm>,
    /// By number, how often each variable stands in the goals that may run together with this one. A parameter counts
    /// once more.
    pub(super) uses: Vec<u32>,
}

/// One arm of a disjunction or of a soft cut.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Arm {
    /// The address of the disjunction.
    pub(super) disjunction: usize,
    at: usize,
}

/// The variables of a body.
pub(super) struct BodyVariables {
    /// By number, what stands for each in the terms of a site.
    vars: Vec<Var>,
    /// By number. A name is empty if the user gave the variable none.
    pub(super) names: Vec<&'static str>,
    pub(super) locals: FxHashMap<Var, Local>,
}

impl BodyVariables {
    /// The name of `term`, if it is one of these.
    pub(super) fn name(&self, term: &Term) -> Option<&'static str> {
        self.local(term).map(|local| self.names[local as usize])
    }

    pub(super) fn local(&self, term: &Term) -> Option<Local> {
        if let Repr::Var(var) = &term.repr { self.locals.get(var).copied() } else { None }
    }

    /// Whether `term` was written as `_`.
    pub(super) fn is_blank(&self, term: &Term) -> bool {
        matches!(term.repr, Repr::Var(_) | Repr::Wildcard) && self.local(term).is_none()
    }

    pub(super) fn term(&self, local: Local) -> Term {
        Repr::Var(self.vars[local as usize].clone()).term()
    }
}

impl MutationSite {
    pub(super) fn of_fact(fact: Fact) -> Self {
        let (site, terms) = (fact.site.unwrap_or(&fact.relation.site), Term::tuple(fact.terms().iter().cloned()));
        Self {
            location: Location { text: "", file: site.file, line: site.line, takes_tokens: false },
            kind: SiteKind::Fact(fact),
            terms,
            goal: None,
        }
    }

    /// How the site would be written with these terms, if they are all that it has.
    pub(super) fn text_with(&self, terms: &Term) -> Option<String> {
        // A grammar's rule has two more arguments than are written.
        let written: usize = fields(terms).len().saturating_sub(if self.location.takes_tokens { 2 } else { 0 });
        let texts: Vec<String> = self.printer().each_within(&fields(terms)[..written], WIDTH);
        match &self.kind {
            SiteKind::Call(name) => Some(format!("{name}({})", texts.join(", "))),
            SiteKind::Fact(fact) => Some(format!("{}({})", fact.name(), texts.join(", "))),
            SiteKind::Comparison { is_equality } => Some(texts.join(if *is_equality { " == " } else { " != " })),
            SiteKind::Head(_) => Some(format!("({})", texts.join(", "))),
            SiteKind::Operands | SiteKind::Other | SiteKind::Opaque => None,
        }
    }

    pub(super) fn printer(&self) -> GoalPrinter {
        let Some(SiteGoal { variables, .. }) = &self.goal else { return GoalPrinter::default() };
        let shown = variables.names.iter().map(|&name| if name.is_empty() { "{…}" } else { name });
        GoalPrinter::naming(variables.vars.iter().cloned().zip(shown).collect())
    }

    pub(super) fn arms(&self) -> &[Arm] {
        self.goal.as_ref().map_or(&[], |goal| &goal.arms)
    }
}

struct SiteReader<'a> {
    search: &'a mut Search,
    body: &'static Body,
    /// A new variable for each of the body's, but for those that stand for constants.
    env: Env,
    viewer: Viewer,
    variables: Arc<BodyVariables>,
    arms: Vec<Arm>,
    sites: Vec<MutationSite>,
}

/// The sites of `body`, which is being entered on the tuple `args`.
pub(super) fn sites_of(search: &mut Search, body: &'static Body, ir: &'static BodyIr, args: Word) -> Vec<MutationSite> {
    let names: Vec<&'static str> = ir.names.split(' ').collect();
    // A goal outside a relation captures the constants and constructors that it names, and the code of its closures.
    let is_fixed = |&(local, word): &(Local, Word)| {
        let name: &str = names[local as usize];
        let is_closure: bool = name.is_empty() && Passed::of_code(word).is_some();
        word.tag() == tag::OBJECT || !body.is_relation() && (name.starts_with(char::is_uppercase) || is_closure)
    };
    let inputs = ir.inputs.iter().copied().zip(search.machine.all_fields(args).iter().copied());
    let fixed: Vec<(Local, Word)> = inputs.filter(is_fixed).collect();
    let (env, mut viewer) = (Env::new(search, ir.locals as usize, fixed), Viewer::default());
    let variable = |local: Local| match env.get(&search.machine, local) {
        word if word.is_var() => (viewer.variable(word), names[local as usize]),
        _ => (Var::free(), ""),
    };
    let (vars, names): (Vec<Var>, Vec<&'static str>) = (0..ir.locals).map(variable).unzip();
    let locals: FxHashMap<Var, Local> = vars.iter().cloned().zip(0..).collect();
    let variables: Arc<BodyVariables> = Arc::new(BodyVariables { vars, names, locals });
    let mut reader = SiteReader { search, body, env, viewer, variables, arms: Vec::new(), sites: Vec::new() };
    reader.node(&ir.node, None);
    count_uses(&mut reader.sites, ir);
    reader.sites
}

/// Fills in [`SiteGoal::uses`].
fn count_uses(sites: &mut [MutationSite], ir: &BodyIr) {
    let mut occurrences: Vec<(Local, Vec<Arm>)> = Vec::new();
    for MutationSite { kind, terms, goal, .. } in &*sites {
        let Some(SiteGoal { variables, arms, .. }) = goal else { continue };
        for local in parts(terms).filter_map(|part| variables.local(part)) {
            occurrences.push((local, arms.clone()));
        }
        // A pattern other than `_` is a use of the variable that it is matched against.
        let subjects: &[Local] = if let SiteKind::Head(subjects) = kind { subjects } else { &[] };
        for (&subject, _) in subjects.iter().zip(fields(terms)).filter(|(_, pattern)| !variables.is_blank(pattern)) {
            occurrences.push((subject, arms.clone()));
        }
    }
    for SiteGoal { arms: own, uses, .. } in sites.iter_mut().filter_map(|site| site.goal.as_mut()) {
        // Two goals exclude each other if the first place where their arms differ is one disjunction.
        let may_join = |arms: &[Arm]| {
            own.iter()
                .zip(arms)
                .find(|(one, other)| one != other)
                .is_none_or(|(one, other)| one.disjunction != other.disjunction)
        };
        let joined = occurrences.iter().filter(|(_, arms)| may_join(arms)).map(|(local, _)| local);
        *uses = vec![0; ir.locals as usize];
        joined.chain(ir.inputs).for_each(|&local| uses[local as usize] += 1);
    }
}

/// The kind and the patterns of the site that `node`, a part of `source`, makes, if it makes one.
fn editable(node: &'static GoalIr, source: &'static Source) -> Option<(SiteKind, Vec<&'static Pattern>)> {
    let (kind, args): (SiteKind, &[Pattern]) = match (node, &source.form) {
        (GoalIr::Unify(left, right) | GoalIr::Differ(left, right), Form::Comparison) if !source.takes_tokens => {
            return Some((SiteKind::Comparison { is_equality: matches!(node, GoalIr::Unify(..)) }, vec![left, right]));
        }
        (GoalIr::Unify(left, right), _) => return Some((SiteKind::Other, vec![left, right])),
        (GoalIr::Call(_, args), Form::Call(name)) => (SiteKind::Call(name), args),
        (GoalIr::Native(Task::Once, .., args, _), Form::FindAll(_))
        | (GoalIr::Native(Task::Each | Task::Groups | Task::Every, .., args, _), _) => (SiteKind::Other, args),
        (GoalIr::Test(_, args, _) | GoalIr::Native(Task::Once, .., args, _), _) => (SiteKind::Operands, args),
        _ => return None,
    };
    Some((kind, args.iter().collect()))
}

impl SiteReader<'_> {
    /// Adds the sites in `node`, which is a part of `source`. The macros limit how deep this recurses.
    fn node(&mut self, node: &'static GoalIr, source: Option<&'static Source>) {
        match node {
            _ if self.sites.len() >= MAX_SITES => {}
            GoalIr::Written(source) => self.source(source),
            GoalIr::Any(..) | GoalIr::SoftCut(..) => {
                for (at, arm) in node.parts().iter().enumerate() {
                    self.arms.push(Arm { disjunction: std::ptr::from_ref(node).addr(), at });
                    self.node(arm, source);
                    self.arms.pop();
                }
            }
            _ => {
                if let Some(source) = source
                    && let Some((kind, patterns)) = editable(node, source)
                {
                    self.add(kind, &patterns, source, node);
                }
                node.parts().iter().for_each(|part| self.node(part, source));
            }
        }
    }

    fn source(&mut self, source: &'static Source) {
        match (&source.form, &source.node) {
            // An attribute has no terms to edit.
            _ if source.text.starts_with("#[") => {}
            (&Form::Clause(count, subjects), GoalIr::All(goals, _)) => {
                let (head, body) = goals.split_at(count as usize);
                let pattern = |&subject: &Local| {
                    let of_subject = |node: &'static GoalIr| match node {
                        GoalIr::Unify(Pattern::Var(local), pattern) if *local == subject => Some(pattern),
                        _ => None,
                    };
                    head.iter().find_map(of_subject).unwrap_or(&Pattern::Blank)
                };
                if let Some(first) = head.first() {
                    self.add(SiteKind::Head(subjects), &Vec::from_iter(subjects.iter().map(pattern)), source, first);
                }
                body.iter().for_each(|goal| self.node(goal, Some(source)));
            }
            (form, node) => {
                if matches!(form, Form::Not(_) | Form::Rust) {
                    self.add(SiteKind::Other, &[], source, node);
                }
                self.node(node, Some(source));
            }
        }
    }

    fn add(&mut self, kind: SiteKind, patterns: &[&Pattern], source: &'static Source, node: &'static GoalIr) {
        let term = |pattern: &Pattern| match (self.env.build(self.search, pattern), pattern) {
            (word, &Pattern::Var(local)) if word.tag() == tag::OBJECT => self.variables.term(local),
            (word, _) => self.viewer.view(&self.search.machine, word),
        };
        let terms: Term = Term::tuple(patterns.iter().copied().map(term));
        // What is too large to copy can still be left out.
        let (kind, terms) =
            if parts(&terms).any(is_ellipsis) { (SiteKind::Opaque, Term::tuple([])) } else { (kind, terms) };
        let callee: Option<&Body> = match *node {
            GoalIr::Call(Target::Body(body), _) => Some(body),
            GoalIr::Call(Target::Link(link), _) => link.body(),
            GoalIr::Call(Target::Captured(local), args) => {
                self.search.captured_body(self.env.get(&self.search.machine, local), args.len())
            }
            _ => None,
        };
        let (variables, arms) = (Arc::clone(&self.variables), self.arms.clone());
        let goal: SiteGoal = SiteGoal { body: self.body, source, node, variables, callee, arms, uses: Vec::new() };
        self.sites.push(MutationSite { location: source.into(), kind, terms, goal: Some(goal) });
    }
}
