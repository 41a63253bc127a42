//! The edits that are worth trying, and their scores before they are tried.
//!
//! `repairs` asks for the edits of each *site* of the survey: a goal, the patterns of a clause, or a fact. A score is
//! the logarithm of a likelihood, in bits. The kinds of *slip*, or mistake, are taken to be about as common as one
//! another, so an edit is the less likely, the more edits of its kind the program has. The rest is evidence from the
//! text, with heuristic weights.
//!
//! Take `([h, ..t], [h, ..r]) => copy(t, t)`, in a program with 28 edits of variables. Each starts at -log2(28 + 4), or
//! -5. `copy(t, r)` gains 3 since the call repeats `t`, and 4 since nothing uses `r`, which makes it 2.

use std::cmp::Reverse;
use std::sync::Arc;

use super::edit::{Change, Edit, Evidence};
use super::nearest::distance;
use super::site::{Arm, MutationSite, SiteGoal, SiteKind};
use super::survey::Survey;
use crate::explain::report::{fields, is_atom, parts, rebuilt};
use crate::explain::watch::MAX_PARTS;
use crate::search::ir::{GoalIr, Local};
use crate::term::{Constructor, Repr, Shape, Term, View, sorting};

/// No more sites are looked at once there are this many edits.
const MAX_EDITS: usize = 20_000;
/// The most constants or variables that are tried in one place.
const MAX_CHOICES: usize = 24;
/// The most constants that are kept to choose from.
const MAX_CONSTANTS: usize = 500;
/// Among no more fields than this, any two may be swapped, and otherwise only neighbours.
const FEW_FIELDS: usize = 8;

#[derive(Clone, Copy)]
enum Slip {
    Spelling,
    Constant,
    Number,
    Variable,
    Order,
    Comparison,
    /// A list's `..` is missing or extra.
    Dots,
    /// A list has an item too many or too few, or brackets that it should not.
    Brackets,
    /// The goal or the part asks for too much. Where another edit helps too, this says less.
    Excess,
}

impl Slip {
    const COUNT: usize = Self::Excess as usize + 1;

    /// What an edit of this kind starts with.
    fn score(self) -> f32 {
        match self {
            Self::Order => 1.0,
            Self::Brackets => -3.0,
            Self::Excess => -4.0,
            _ => 0.0,
        }
    }
}

/// What the program is written in.
#[derive(Default)]
struct Vocabulary {
    /// In the order of their terms, which decides among edits of equal score.
    constants: Vec<Constant>,
    /// The atoms that the query took from Rust, or that are the answer in question.
    asked: Vec<Term>,
    /// The constructors that have fields, in the order of their ids.
    constructors: Vec<&'static Constructor>,
}

struct Constant {
    term: Term,
    /// How often the program has it.
    count: u32,
}

impl Vocabulary {
    fn learn(&mut self, term: &Term) {
        for part in parts(term).take(MAX_PARTS) {
            match part.view() {
                View::Data(data) if !data.fields().is_empty() => {
                    if let Err(at) = self.constructors.binary_search_by_key(&data.constructor.id, |known| known.id) {
                        self.constructors.insert(at, data.constructor);
                    }
                }
                View::Symbol(_) | View::Str(_) | View::Char(_) | View::Data(_) => match self.position(part) {
                    Ok(at) => self.constants[at].count += 1,
                    Err(_) if self.constants.len() >= MAX_CONSTANTS => {}
                    Err(at) => self.constants.insert(at, Constant { term: part.clone(), count: 1 }),
                },
                _ => {}
            }
        }
    }

    fn position(&self, term: &Term) -> Result<usize, usize> {
        self.constants.binary_search_by(|known| known.term.cmp(term))
    }
}

/// Lists the edits of one site. `path` leads to the part at hand.
struct Editor<'a> {
    vocabulary: &'a Vocabulary,
    site: &'a Arc<MutationSite>,
    path: Vec<usize>,
    edits: &'a mut Vec<(Slip, Edit)>,
}

/// The edits of the sites that were reached, the likeliest first.
pub(super) fn ranked_edits(survey: &Survey) -> Vec<Edit> {
    let (mut vocabulary, mut edits) = (Vocabulary::default(), Vec::new());
    survey.given.iter().for_each(|term| vocabulary.learn(term));
    survey.sites_of_run().for_each(|site| vocabulary.learn(&site.terms));
    vocabulary.asked = survey.given.iter().filter(|term| is_atom(term)).cloned().collect();
    let mut omitted = None;
    for site in survey.sites.iter().filter(|site| site.goal.as_ref().is_none_or(|goal| survey.has_reached(goal.source)))
    {
        let mut editor: Editor<'_> = Editor { vocabulary: &vocabulary, site, path: Vec::new(), edits: &mut edits };
        // One goal of the source may have several sites, and is omitted only once.
        let source = site.goal.as_ref().map(|goal| std::ptr::from_ref(goal.source));
        if !site.location.takes_tokens && (source.is_none() || std::mem::replace(&mut omitted, source) != source) {
            editor.add(Slip::Excess, Change::Omit, 0.0);
        }
        if let (SiteKind::Comparison { .. }, _) | (_, Some(GoalIr::Test(.., Some(_)))) =
            (&site.kind, site.goal.as_ref().map(|goal| goal.node))
        {
            editor.add(Slip::Comparison, Change::Flip, 0.0);
        }
        let first: usize = editor.edits.len();
        editor.part(&site.terms, None);
        // One of two arms that are alike is probably a copy that was never changed.
        if is_repeated_arm(survey, site) {
            edits[first..].iter_mut().for_each(|(_, edit)| edit.score += 5.0);
        }
    }
    let mut counts: [f32; Slip::COUNT] = [0.0; Slip::COUNT];
    edits.iter().for_each(|&(slip, _)| counts[slip as usize] += 1.0);
    let weigh = |(slip, edit): (Slip, Edit)| {
        let score: f32 = edit.score + slip.score() - (counts[slip as usize] + 4.0).log2();
        Edit { score, ..edit }
    };
    let mut edits: Vec<Edit> = edits.into_iter().map(weigh).collect();
    sorting::sort_by(&mut edits, |one, other| other.score.total_cmp(&one.score));
    edits
}

impl Editor<'_> {
    fn add(&mut self, slip: Slip, change: Change, score: f32) -> &mut Edit {
        let mut edit: Edit = Edit { site: self.site.clone(), path: self.path.clone(), change, score, evidence: None };
        if self.path.len() <= 1 {
            edit.score += agreement(self.site, &edit.terms()) - agreement(self.site, &self.site.terms);
        }
        self.edits.push((slip, edit));
        &mut self.edits.last_mut().expect("an edit has been added").1
    }

    fn replace(&mut self, slip: Slip, new: Term, score: f32) -> &mut Edit {
        self.add(slip, Change::Replace(new), score)
    }

    /// The edits of `part` and of all inside it. `outer` is the shape that it is a field of.
    fn part(&mut self, part: &Term, outer: Option<Shape>) {
        match (&part.repr, &self.site.goal) {
            _ if self.edits.len() >= MAX_EDITS => {}
            (Repr::Node(node), _) => {
                self.compound(part, node.shape);
                for (at, field) in node.fields.iter().enumerate() {
                    self.path.push(at);
                    self.part(field, Some(node.shape));
                    self.path.pop();
                }
            }
            (Repr::Var(_), Some(goal)) => self.variable(part, goal),
            (Repr::Nil, _) if matches!(outer, Some(Shape::List)) => {}
            (Repr::Wildcard, _) => {}
            _ => self.constant(part),
        }
    }

    fn compound(&mut self, part: &Term, shape: Shape) {
        let (all, is_root) = (fields(part), self.path.is_empty());
        let items: &[Term] = if let Shape::List = shape { &all[..all.len() - 1] } else { all };
        let is_unwritten = |term: &Term| self.site.goal.as_ref().is_some_and(|goal| goal.variables.is_blank(term));
        let may_swap: bool = match shape {
            Shape::Data(constructor) => constructor.identity.field_names.is_empty(),
            _ => !is_root || !matches!(self.site.kind, SiteKind::Comparison { .. } | SiteKind::Other),
        };
        for (at, item) in items.iter().enumerate().filter(|_| may_swap) {
            let reach: usize = if items.len() <= FEW_FIELDS { items.len() } else { 1 };
            for (other_at, other) in items.iter().enumerate().skip(at + 1).take(reach) {
                let is_same = is_same(item, other) || is_unwritten(item) && is_unwritten(other);
                if !is_same && !(is_root && (self.is_implicit(item) || self.is_implicit(other))) {
                    self.add(Slip::Order, Change::Swap(at, other_at), if other_at == at + 1 { 0.0 } else { -1.5 });
                }
            }
        }
        match shape {
            Shape::List => self.list(part, items, &all[items.len()]),
            Shape::Data(own) => {
                let is_sibling = |other: &&&Constructor| {
                    other.id != own.id
                        && other.identity.type_path == own.identity.type_path
                        && other.arity() == own.arity()
                };
                for sibling in self.vocabulary.constructors.iter().filter(is_sibling).take(MAX_CHOICES) {
                    self.replace(Slip::Constant, Term::data(sibling, all.to_vec()), 0.0);
                }
            }
            Shape::Tuple => {}
        }
    }

    /// Whether `term` is an operand, or the tokens of a rule, that the user did not write.
    fn is_implicit(&self, term: &Term) -> bool {
        let is_nameless =
            |goal: &SiteGoal| goal.variables.name(term) == Some("") || matches!(term.repr, Repr::Wildcard);
        (self.site.location.takes_tokens || matches!(self.site.kind, SiteKind::Operands))
            && self.site.goal.as_ref().is_some_and(is_nameless)
    }

    /// The edits of a list's `..` and of its length.
    fn list(&mut self, list: &Term, items: &[Term], tail: &Term) {
        let Some(goal) = self.site.goal.as_ref().filter(|_| !self.is_implicit(tail)) else { return };
        let (front, last) = (&items[..items.len() - 1], &items[items.len() - 1]);
        if let Repr::Nil = tail.repr {
            self.replace(Slip::Dots, Term::list_with_tail(items.to_vec(), Term::var()), 0.0);
            if matches!(last.repr, Repr::Var(_)) {
                let slip: Slip = if front.is_empty() { Slip::Brackets } else { Slip::Dots };
                self.replace(slip, Term::list_with_tail(front.to_vec(), last.clone()), 0.0);
            }
        } else {
            let closed: &[Term] = if goal.variables.is_blank(tail) { items } else { fields(list) };
            self.replace(Slip::Dots, Term::list(closed.to_vec()), -2.0);
        }
        for at in (0..items.len()).filter(|_| (2..=FEW_FIELDS).contains(&items.len())) {
            self.replace(Slip::Brackets, rebuilt(list, |fields| drop(fields.remove(at))), 0.0);
        }
        if items.iter().any(|item| goal.variables.is_blank(item)) {
            for at in [0, items.len()] {
                self.replace(Slip::Brackets, rebuilt(list, |fields| fields.insert(at, Term::var())), 0.0);
            }
        }
    }

    /// The edits of a variable or a `_`. A replacement's score has a part for the variable that leaves and one for the
    /// variable that comes. To be used only once is suspicious, so it is good to end that, and bad to cause it.
    fn variable(&mut self, part: &Term, goal: &SiteGoal) {
        let own: Option<Local> = goal.variables.local(part);
        if let (Some(own), SiteKind::Operands) = (own, &self.site.kind) {
            for by in [1, -1] {
                self.add(Slip::Number, Change::Shift(own, by), -2.0);
            }
        }
        if goal.variables.name(part) == Some("") {
            return;
        }
        let uses = |local: Local| goal.uses[local as usize];
        let is_meant_for_use = |local: Local| !goal.variables.names[local as usize].starts_with('_');
        // A clause that repeats a variable tests two terms, but a goal that does so has most often mistaken one.
        let repeats = |local: Local| match self.site.kind {
            SiteKind::Head(_) => 0,
            _ => fields(&self.site.terms).iter().filter(|term| goal.variables.local(term) == Some(local)).count(),
        };
        let leaving: f32 = match own {
            None => -3.0,
            Some(own) if uses(own) == 1 && is_meant_for_use(own) => 2.0,
            Some(own) if uses(own) == 2 && is_meant_for_use(own) => -4.0,
            Some(own) if repeats(own) > 1 => 3.0,
            Some(_) => 0.0,
        };
        let is_other = |&local: &Local| Some(local) != own && goal.source.has_in_scope(local);
        let is_named = |&local: &Local| !goal.variables.names[local as usize].is_empty();
        let mut others: Vec<Local> = (0..goal.uses.len() as Local).filter(is_other).filter(is_named).collect();
        sorting::sort_by_key(&mut others, |&local| uses(local));
        // A `_` is rarely a slip, and there are many.
        for other in others.into_iter().filter(|&other| own.is_some() || uses(other) <= 1).take(MAX_CHOICES) {
            let is_unused: bool = uses(other) <= 1 && is_meant_for_use(other);
            let (coming, evidence): (f32, _) = match repeats(other) {
                _ if is_unused => (4.0, Some(Evidence::Unused)),
                0 => (0.0, None),
                _ => (-3.0, None),
            };
            self.replace(Slip::Variable, goal.variables.term(other), leaving + coming).evidence = evidence;
        }
        if own.is_some() && !matches!(self.site.kind, SiteKind::Operands) {
            self.replace(Slip::Variable, Term::var(), leaving - 3.0);
            if self.path.len() == 1 {
                self.replace(Slip::Brackets, Term::list([part.clone()]), 0.0);
            }
        }
    }

    /// The edits of an atom: a neighbouring integer, another constant of the program, a made-up one, or `_`.
    fn constant(&mut self, part: &Term) {
        let count: u32 = self.vocabulary.position(part).map_or(0, |at| self.vocabulary.constants[at].count);
        match part.view() {
            View::Int(value) => {
                for near in [1, -1].into_iter().filter_map(|by| value.checked_add(by)) {
                    self.replace(Slip::Number, Repr::Int(near).term(), 0.0);
                }
            }
            View::Bool(value) => _ = self.replace(Slip::Constant, Repr::Bool(!value).term(), 0.0),
            _ if count > 1 => _ = self.add(Slip::Constant, Change::Renew, 0.0),
            _ => {}
        }
        let mut others: Vec<(&Constant, bool)> = Vec::new();
        for other in self.vocabulary.constants.iter().filter(|other| other.term != *part) {
            let is_near: bool = is_misspelling(part, &other.term);
            if is_near || is_of_one_sort(part, &other.term) {
                others.push((other, is_near));
            }
        }
        sorting::sort_by_key(&mut others, |&(_, is_near)| Reverse(is_near));
        for (Constant { term: other, count: other_count }, is_near) in others.into_iter().take(MAX_CHOICES) {
            if is_near && count == 1 {
                self.replace(Slip::Spelling, other.clone(), 4.0).evidence = Some(Evidence::Unique);
            } else {
                // A constant is seldom written only once, and least of all one that the query asks for.
                let need: f32 = if self.vocabulary.asked.contains(other) { 3.0 } else { 1.0 };
                let score: f32 = if *other_count == 1 { need } else { 0.0 } - if count == 1 { 1.0 } else { 0.0 };
                self.replace(Slip::Constant, other.clone(), score);
            }
        }
        if self.site.goal.is_some() && !matches!(self.site.kind, SiteKind::Operands) {
            self.replace(Slip::Excess, Term::var(), 1.0);
        }
    }
}

/// Whether `site` is a whole arm or clause, and another of the same disjunction is written alike.
fn is_repeated_arm(survey: &Survey, site: &MutationSite) -> bool {
    let Some(innermost) = site.arms().last() else { return false };
    let is_alone = |arms: &[Arm]| survey.sites.iter().filter(|other| other.arms().starts_with(arms)).count() == 1;
    let is_twin = |other: &MutationSite| {
        let is_sibling: bool = other.arms().last().is_some_and(|arm| arm.disjunction == innermost.disjunction);
        is_sibling && other.location.text == site.location.text && other.arms() != site.arms()
    };
    survey.sites.iter().any(|other| is_twin(other) && is_alone(other.arms())) && is_alone(site.arms())
}

/// How well a call's `arguments` agree with the callee's parameters: 1 for each variable that has the name of its own
/// parameter, and -1 for each that has the name of another.
fn agreement(site: &MutationSite, arguments: &Term) -> f32 {
    let Some((goal, callee)) = site.goal.as_ref().and_then(|goal| Some((goal, goal.callee?))) else { return 0.0 };
    let parameters: Vec<&str> = match callee.ir {
        Some(_) if callee.is_opaque() => return 0.0,
        Some(ir) => ir.inputs.iter().filter_map(|&local| ir.names.split(' ').nth(local as usize)).collect(),
        None => callee.site.variables.to_vec(),
    };
    let weigh = |(argument, parameter): (&Term, &&str)| match goal.variables.name(argument) {
        Some(name) if name == *parameter => 1.0,
        Some(name) if parameters.contains(&name) => -1.0,
        _ => 0.0,
    };
    fields(arguments).iter().zip(&parameters).map(weigh).sum()
}

/// Whether two parts are written alike. Terms are equal up to the names of their variables, so `x` equals `y`, but `(x,
/// y)` does not equal `(x, x)`.
fn is_same(one: &Term, other: &Term) -> bool {
    Term::tuple([one.clone(), other.clone()]) == Term::tuple([one.clone(), one.clone()])
}

fn is_of_one_sort(one: &Term, other: &Term) -> bool {
    match (one.view(), other.view()) {
        (View::Data(one), View::Data(other)) => one.type_path() == other.type_path(),
        (one, other) => std::mem::discriminant(&one) == std::mem::discriminant(&other),
    }
}

/// Whether two texts are one slip of the fingers apart. Any two very short ones are, which says nothing.
fn is_misspelling(one: &Term, other: &Term) -> bool {
    distance(one, other).is_some_and(|(edits, length)| edits == 0 || edits == 1 && length > 2)
}
