//! How much more regular an edit makes the program.
//!
//! The *sorts* of a program are inferred much as Mycroft and O'Keefe's types are: two places have one sort if a
//! variable or a constant stands in both. A slip tends to join sorts that should be apart. In
//!
//! ```text
//! grant(:staff, :read), grant(:write, :staff)
//! ```
//!
//! `:staff` joins both columns into one sort. Swapping the arguments of the second fact makes two, which speaks for
//! the swap. `repairs` adds this score, in bits, to those of its best edits.

use std::collections::{HashMap, HashSet};

use rustc_hash::FxHashSet;

use super::edit::{Change, Edit};
use super::site::{MutationSite, SiteGoal, SiteKind};
use crate::explain::report::{fields, is_atom};
use crate::search::Body;
use crate::search::ir::Local;
use crate::term::{Repr, Shape, Term};

/// What one more sort adds to a score, and one more column of facts in which no value repeats.
const SORT_BITS: f32 = 2.5;
const KEY_BITS: f32 = 1.5;

/// What `edit` adds to its score, in a program of these `sites`.
pub(super) fn score(sites: &[&MutationSite], edit: &Edit) -> f32 {
    // To put `_` for a term, or to put it in brackets, splits sorts whether the term was wrong or not.
    let is_exchange: bool =
        matches!(&edit.change, Change::Replace(new) if fields(new).is_empty() && !edit.is_blanking());
    if !is_exchange && !matches!(edit.change, Change::Swap(..)) {
        return 0.0;
    }
    let edited: Term = edit.terms();
    let before: Vec<(&MutationSite, &Term)> = sites.iter().map(|&site| (site, &site.terms)).collect();
    let terms = sites.iter().map(|&site| if std::ptr::eq(site, &*edit.site) { &edited } else { &site.terms });
    let after: Vec<(&MutationSite, &Term)> = sites.iter().copied().zip(terms).collect();
    let more_sorts: f32 = count_sorts(&after) as f32 - count_sorts(&before) as f32;
    let more_keys: f32 = count_keys(&after, &edit.site) as f32 - count_keys(&before, &edit.site) as f32;
    SORT_BITS * more_sorts.clamp(-2.0, 2.0) + KEY_BITS * more_keys
}

/// If `site` is a fact, how many columns of its relation have no value twice.
fn count_keys(program: &[(&MutationSite, &Term)], site: &MutationSite) -> usize {
    let SiteKind::Fact(fact) = &site.kind else { return 0 };
    let is_sibling = |other: &MutationSite| matches!(&other.kind, SiteKind::Fact(other) if other.name() == fact.name());
    let rows: Vec<&[Term]> =
        program.iter().filter(|(other, _)| is_sibling(other)).map(|(_, terms)| fields(terms)).collect();
    let is_key = |&column: &usize| rows.iter().map(|row| row.get(column)).collect::<HashSet<_>>().len() == rows.len();
    (0..fact.terms().len()).filter(is_key).count()
}

/// How many sorts the variables, parameters and constants of `program` have. Each site comes with its terms.
fn count_sorts(program: &[(&MutationSite, &Term)]) -> usize {
    let mut sorts: Sorts = Sorts::default();
    for &(site, terms) in program {
        let goal: Option<&SiteGoal> = site.goal.as_ref();
        let callee: Option<&Body> =
            goal.and_then(|goal| goal.callee).filter(|it| it.is_fact_relation() || !it.is_opaque());
        let both_sides: usize = sorts.add();
        for (at, term) in fields(terms).iter().enumerate() {
            let place: usize = match (&site.kind, goal, callee) {
                (SiteKind::Fact(fact), ..) => sorts.named(parameter(fact.relation, at)),
                (SiteKind::Head(subjects), Some(goal), _) => {
                    sorts.named(Name::Variable(address(goal.body), subjects[at]))
                }
                (SiteKind::Comparison { .. }, ..) => both_sides,
                (.., Some(callee)) => sorts.named(parameter(callee, at)),
                _ => sorts.add(),
            };
            sorts.put(place, term, goal);
        }
    }
    sorts.names.values().map(|&sort| sorts.find(sort)).collect::<FxHashSet<usize>>().len()
}

/// What has the same sort wherever it stands.
#[derive(PartialEq, Eq, Hash)]
enum Name {
    /// The address of a body, and one of its variables or columns.
    Variable(usize, Local),
    Constant(Term),
}

fn address(body: &Body) -> usize {
    std::ptr::from_ref(body).addr()
}

fn parameter(relation: &Body, at: usize) -> Name {
    let input: Option<&Local> = relation.ir.and_then(|ir| ir.inputs.get(at));
    Name::Variable(address(relation), input.copied().unwrap_or(at as Local))
}

/// A constructor's id, or zero for a tuple; the arity; and the position of a field. All items of a list have `(0, 0,
/// 0)`.
type FieldKey = (u32, usize, usize);

/// A union-find forest of sorts, in which each root has the sorts of its fields.
#[derive(Default)]
struct Sorts {
    parents: Vec<usize>,
    fields: Vec<HashMap<FieldKey, usize>>,
    names: HashMap<Name, usize>,
}

impl Sorts {
    fn add(&mut self) -> usize {
        self.parents.push(self.parents.len());
        self.fields.push(HashMap::new());
        self.parents.len() - 1
    }

    fn named(&mut self, name: Name) -> usize {
        let new: usize = self.add();
        *self.names.entry(name).or_insert(new)
    }

    fn find(&self, mut sort: usize) -> usize {
        while self.parents[sort] != sort {
            sort = self.parents[sort];
        }
        sort
    }

    fn join(&mut self, one: usize, other: usize) {
        let mut pending: Vec<(usize, usize)> = vec![(one, other)];
        while let Some((one, other)) = pending.pop() {
            let (one, other) = (self.find(one), self.find(other));
            let (root, child) = (one.min(other), one.max(other));
            self.parents[child] = root;
            for (key, field) in std::mem::take(&mut self.fields[child]) {
                let known: usize = *self.fields[root].entry(key).or_insert(field);
                if known != field {
                    pending.push((known, field));
                }
            }
        }
    }

    /// Notes that `term`, from `goal` or a fact, stands in a place of `sort`.
    fn put(&mut self, sort: usize, term: &Term, goal: Option<&SiteGoal>) {
        let variable = goal.and_then(|goal| Some(Name::Variable(address(goal.body), goal.variables.local(term)?)));
        // One number may stand for quite different things.
        let is_constant: bool = is_atom(term) && !matches!(term.repr, Repr::Int(_));
        if let Some(name) = variable.or_else(|| is_constant.then(|| Name::Constant(term.clone()))) {
            let named: usize = self.named(name);
            return self.join(sort, named);
        }
        let Repr::Node(node) = &term.repr else { return };
        for (at, field) in node.fields.iter().enumerate() {
            let key: FieldKey = match node.shape {
                Shape::List if at + 1 == node.fields.len() => return self.put(sort, field, goal),
                Shape::List => (0, 0, 0),
                Shape::Tuple => (0, node.fields.len(), at),
                Shape::Data(constructor) => (constructor.id, node.fields.len(), at),
            };
            let (new, root) = (self.add(), self.find(sort));
            let inner: usize = *self.fields[root].entry(key).or_insert(new);
            self.put(inner, field, goal);
        }
    }
}
