//! What can be edited. Patterns are read into terms, so that goals and facts are edited alike.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::explain::instance::Place;
use crate::explain::print::{Printer, WIDTH};
use crate::explain::view::{Viewer, is_whole};
use crate::facts::Fact;
use crate::interpret::Env;
use crate::machine::{Word, tag};
use crate::search::outline::{Form, Local, Outline, Pattern, Plan, Source, Task};
use crate::search::{Body, Search};
use crate::term::{Repr, Term, Var};

/// The most spots of one body.
const MAX_SPOTS: usize = 400;

pub(super) struct Spot {
    pub(super) place: Place,
    pub(super) kind: Kind,
    /// A tuple of the arguments, sides or patterns.
    pub(super) terms: Term,
    /// `None` for a fact.
    pub(super) goal: Option<Goal>,
}

pub(super) enum Kind {
    Call(&'static str),
    /// `==` or `!=`.
    Comparison {
        is_equality: bool,
    },
    /// The patterns of a clause, for these variables.
    Head(&'static [Local]),
    /// One condition of `fd!`, or the variables of a piece of Rust code.
    Operands,
    /// The terms of any other goal. It may have none.
    Other,
    Fact(Fact),
}

pub(super) struct Goal {
    pub(super) body: &'static Body,
    pub(super) source: &'static Source,
    /// The part of the source that has the terms.
    pub(super) plan: &'static Plan,
    pub(super) variables: Arc<Variables>,
    /// How often each variable stands in the goals that may run together with this one. A parameter has one more.
    pub(super) uses: Vec<u32>,
}

/// The variables of a body.
pub(super) struct Variables {
    /// By number, each with its name, which is empty if the user gave it none.
    pub(super) all: Vec<(Var, &'static str)>,
    pub(super) locals: FxHashMap<Var, Local>,
}

impl Variables {
    /// The name of `term`, if it is one of these.
    pub(super) fn name(&self, term: &Term) -> Option<&'static str> {
        self.local(term).map(|local| self.all[local as usize].1)
    }

    pub(super) fn local(&self, term: &Term) -> Option<Local> {
        if let Repr::Var(var) = &term.repr { self.locals.get(var).copied() } else { None }
    }

    pub(super) fn term(&self, local: Local) -> Term {
        Repr::Var(self.all[local as usize].0.clone()).term()
    }
}

impl Spot {
    pub(super) fn of_fact(fact: Fact) -> Self {
        let (site, terms) = (fact.site.unwrap_or(&fact.relation.site), Term::tuple(fact.terms().iter().cloned()));
        Self {
            place: Place { text: "", file: site.file, line: site.line, takes_tokens: false },
            kind: Kind::Fact(fact),
            terms,
            goal: None,
        }
    }

    pub(super) fn text(&self) -> String {
        if let Kind::Fact(_) = self.kind {
            self.with(&self.terms).unwrap_or_default()
        } else {
            self.place.text.to_owned()
        }
    }

    /// How it would be written with these terms, if they are all that it has.
    pub(super) fn with(&self, terms: &Term) -> Option<String> {
        // A grammar's rule has two more arguments than are written.
        let written: usize = fields(terms).len().saturating_sub(if self.place.takes_tokens { 2 } else { 0 });
        let texts: Vec<String> = self.printer().each_within(&fields(terms)[..written], WIDTH);
        match &self.kind {
            Kind::Call(name) => Some(format!("{name}({})", texts.join(", "))),
            Kind::Fact(fact) => Some(format!("{}({})", fact.name(), texts.join(", "))),
            Kind::Comparison { is_equality } => Some(texts.join(if *is_equality { " == " } else { " != " })),
            Kind::Head(_) => Some(format!("({})", texts.join(", "))),
            Kind::Operands | Kind::Other => None,
        }
    }

    pub(super) fn printer(&self) -> Printer {
        let named = self.goal.iter().flat_map(|goal| &goal.variables.all);
        Printer::naming(named.map(|(var, name)| (var.clone(), if name.is_empty() { "{…}" } else { *name })).collect())
    }
}

/// The fields of a compound. The last of a list's is its tail.
pub(super) fn fields(term: &Term) -> &[Term] {
    if let Repr::Node(node) = &term.repr { &node.fields } else { &[] }
}

/// Calls `visit` on `term` and each of its parts, which are as few as a viewer copies.
pub(super) fn each_part<'a>(term: &'a Term, visit: &mut impl FnMut(&'a Term)) {
    visit(term);
    fields(term).iter().for_each(|field| each_part(field, visit));
}

/// Which arm a goal is in, of each disjunction around it.
type Arms = Vec<(*const Plan, usize)>;

struct Reader<'a> {
    search: &'a mut Search,
    /// It has a new variable for each of the body's, but for those that stand for constants.
    env: Env,
    viewer: Viewer,
    variables: Arc<Variables>,
    arms: Arms,
    read: Vec<(Kind, Term, &'static Source, &'static Plan, Arms)>,
}

/// The spots of `body`, which is being entered on the tuple `args`.
pub(super) fn spots_of(search: &mut Search, body: &'static Body, outline: &'static Outline, args: Word) -> Vec<Spot> {
    let names: Vec<&'static str> = outline.names.split(' ').collect();
    // A goal outside a relation captures the constants and constructors that it names.
    let is_fixed = |&(local, word): &(Local, Word)| {
        word.tag() == tag::OBJECT || !body.is_relation() && names[local as usize].starts_with(char::is_uppercase)
    };
    let inputs = outline.inputs.iter().copied().zip(search.machine.all_fields(args).iter().copied());
    let fixed: Vec<(Local, Word)> = inputs.filter(is_fixed).collect();
    let (env, mut viewer) = (Env::new(search, outline.locals as usize, fixed), Viewer::default());
    let variable = |local: Local| match env.get(&search.machine, local) {
        word if word.is_var() => (viewer.variable(word), names[local as usize]),
        _ => (Var::free(), ""),
    };
    let all: Vec<(Var, &'static str)> = (0..outline.locals).map(variable).collect();
    let locals = all.iter().zip(0..).map(|((var, _), local)| (var.clone(), local)).collect();
    let variables: Arc<Variables> = Arc::new(Variables { all, locals });
    let mut reader = Reader { search, env, viewer, variables: variables.clone(), arms: Vec::new(), read: Vec::new() };
    reader.plan(&outline.plan, None);

    let mut occurrences: Vec<(Local, &Arms)> = Vec::new();
    for (kind, terms, .., arms) in &reader.read {
        each_part(terms, &mut |part| occurrences.extend(variables.local(part).map(|local| (local, arms))));
        if let Kind::Head(subjects) = kind {
            let matched = subjects.iter().zip(fields(terms)).filter(|(_, pattern)| !is_blank(&variables, pattern));
            occurrences.extend(matched.map(|(&subject, _)| (subject, arms)));
        }
    }
    let uses_beside = |own: &Arms| {
        let mut uses: Vec<u32> = vec![0; outline.locals as usize];
        let may_join = |arms: &Arms| {
            own.iter().zip(arms).find(|(one, other)| one != other).is_none_or(|(one, other)| one.0 != other.0)
        };
        let joined = occurrences.iter().filter(|(_, arms)| may_join(arms)).map(|(local, _)| local);
        joined.chain(outline.inputs).for_each(|&local| uses[local as usize] += 1);
        uses
    };
    let uses: Vec<Vec<u32>> = reader.read.iter().map(|(.., arms)| uses_beside(arms)).collect();
    let spot = |((kind, terms, source, plan, _), uses): ((Kind, Term, &'static Source, _, _), _)| {
        let goal: Goal = Goal { body, source, plan, variables: variables.clone(), uses };
        Spot { place: source.into(), kind, terms, goal: Some(goal) }
    };
    reader.read.into_iter().zip(uses).map(spot).collect()
}

/// Whether `term` was written as `_`.
pub(super) fn is_blank(variables: &Variables, term: &Term) -> bool {
    matches!(term.repr, Repr::Var(_) | Repr::Wildcard) && variables.local(term).is_none()
}

impl Reader<'_> {
    /// The macros limit how deep this recurses.
    fn plan(&mut self, plan: &'static Plan, source: Option<&'static Source>) {
        match (plan, source.map(|source| &source.form)) {
            _ if self.read.len() >= MAX_SPOTS => {}
            (Plan::Written(source), _) => self.source(source),
            (Plan::All(goals, _), _) => goals.iter().for_each(|goal| self.plan(goal, source)),
            (Plan::Any(arms, _), _) => self.choice(plan, arms, source),
            (Plan::Guard(_, arms), _) => self.choice(plan, &arms[..], source),
            (Plan::Reads(.., inner), _) => self.plan(inner, source),
            (Plan::Call(_, args), Some(Form::Call(name))) => self.add(Kind::Call(name), *args, source, plan),
            (Plan::Unify(left, right) | Plan::Differ(left, right), Some(Form::Comparison))
                if source.is_some_and(|source| !source.takes_tokens) =>
            {
                self.add(Kind::Comparison { is_equality: matches!(plan, Plan::Unify(..)) }, [left, right], source, plan)
            }
            (Plan::Unify(left, right), _) => self.add(Kind::Other, [left, right], source, plan),
            (Plan::Test(_, args, ..), _) => self.add(Kind::Operands, *args, source, plan),
            (Plan::Native(task, .., args, deferred), form) => {
                match task {
                    Task::Once if !matches!(form, Some(Form::FindAll(_))) => {
                        self.add(Kind::Operands, *args, source, plan)
                    }
                    Task::Once | Task::Each | Task::Every => self.add(Kind::Other, *args, source, plan),
                    _ => {}
                }
                deferred.iter().for_each(|deferred| self.plan(&deferred.plan, source));
            }
            _ => {}
        }
    }

    fn choice(&mut self, whole: &'static Plan, arms: &'static [Plan], source: Option<&'static Source>) {
        for (at, arm) in arms.iter().enumerate() {
            self.arms.push((whole, at));
            self.plan(arm, source);
            self.arms.pop();
        }
    }

    fn source(&mut self, source: &'static Source) {
        match (&source.form, &source.plan) {
            // An attribute has no terms to edit.
            _ if source.text.starts_with("#[") => {}
            (&Form::Clause(count, subjects), Plan::All(goals, _)) => {
                let (head, body) = goals.split_at(count as usize);
                let pattern = |&subject: &Local| {
                    let of_subject = |plan: &'static Plan| match plan {
                        Plan::Unify(Pattern::Var(local), pattern) if *local == subject => Some(pattern),
                        _ => None,
                    };
                    head.iter().find_map(of_subject).unwrap_or(&Pattern::Blank)
                };
                if let Some(first) = head.first() {
                    self.add(Kind::Head(subjects), subjects.iter().map(pattern), Some(source), first);
                }
                body.iter().for_each(|goal| self.plan(goal, Some(source)));
            }
            (form, plan) => {
                if matches!(form, Form::Not(_) | Form::Rust) {
                    self.add(Kind::Other, [], Some(source), plan);
                }
                self.plan(plan, Some(source));
            }
        }
    }

    fn add(
        &mut self,
        kind: Kind,
        patterns: impl IntoIterator<Item = &'static Pattern>,
        source: Option<&'static Source>,
        plan: &'static Plan,
    ) {
        let Some(source) = source else { return };
        let term = |pattern: &Pattern| match (self.env.build(self.search, pattern), pattern) {
            (word, &Pattern::Var(local)) if word.tag() == tag::OBJECT => self.variables.term(local),
            (word, _) => self.viewer.view(&self.search.machine, word),
        };
        let terms: Term = Term::tuple(patterns.into_iter().map(term));
        // What is too large to copy can still be left out.
        let (kind, terms) = if is_whole(&terms) { (kind, terms) } else { (Kind::Other, Term::tuple([])) };
        self.read.push((kind, terms, source, plan, self.arms.clone()));
    }
}
