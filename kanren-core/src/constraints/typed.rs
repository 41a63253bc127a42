//! Declared types, as constraints. What they do to variables is in [`fd`](mod@crate::fd), and this file tells the store
//! and answers how to treat two records. A [`TypedVar`] hangs on a variable that has a type. A [`Selector`] hangs on
//! the hidden integer that says which constructor that variable has, and leads back to its `TypedVar`.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::kind::methods;
use super::projection::Purpose;
use super::{Constraint, Kind, Projection};
use crate::convert::schema::Schema;
use crate::fd::finite::{select, typed_variables};
use crate::fd::{IntVar, Residual, Rule, Selector, TypedVar};
use crate::machine::{Chain, Heap, Machine, Numbered, Watcher, Word};

/// The finite type of a variable that an [`Answer`](crate::Answer) has only in its constraints, as
/// [`Constraint::Typed`].
#[derive(Clone)]
pub struct DeclaredType {
    name: Arc<str>,
    /// A stored answer has only the name, which this program need not know.
    pub(super) schema: Option<&'static Schema>,
}

impl DeclaredType {
    #[cfg(feature = "serde")]
    pub(crate) fn stored(name: &str) -> Self {
        Self { name: name.into(), schema: None }
    }

    /// The type as it is written in Rust, without module paths.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl PartialEq for DeclaredType {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for DeclaredType {}

impl Hash for DeclaredType {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for DeclaredType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl Watcher for TypedVar {
    fn wake(self, machine: &mut Machine, value: Word) -> bool {
        self.bound_to(machine, value)
    }

    fn is_open(self, heap: &Heap) -> bool {
        self.variable(heap).is_var()
    }
}

impl Kind for TypedVar {
    /// If the type's values are all atoms, the selector shows as the index of the variable among them. An answer of the
    /// query leaves the type out if that index says it, if the variable is in the term itself, or if the type is not
    /// finite.
    fn residuals(self, machine: &mut Machine, host: Word, projection: &mut Projection) -> Option<()> {
        let (schema, indexed) = (self.schema(machine), self.selector(machine).zip(self.values(machine)));
        let goes_unsaid: bool = indexed.is_some() || projection.in_term.contains(&host) || !self.is_finite(machine);
        if projection.purpose != Purpose::Answer || !goes_unsaid {
            let ty: DeclaredType = DeclaredType { name: schema.name().into(), schema: Some(schema) };
            projection.keep(machine, &[host], |mut terms| Constraint::Typed(terms.swap_remove(0), ty))?;
        }
        let Some((selector, values)) = indexed else { return Some(()) };
        let operands: Vec<Word> = [&[selector, host], &values[..]].concat();
        projection.keep(machine, &operands, |operands| Constraint::Integer(Residual { rule: Rule::Element, operands }))
    }

    fn announce(self, machine: &mut Machine, projection: &mut Projection) -> Option<()> {
        if projection.shows_any() && self.is_finite(machine) {
            projection.note_finite(self.variable(machine));
        }
        Some(())
    }

    fn terms(self, machine: &mut Machine, _: &mut FxHashSet<Word>) -> Vec<Word> {
        self.selector(machine).into_iter().collect()
    }
}

impl Watcher for Selector {
    fn wake(self, machine: &mut Machine, value: Word) -> bool {
        self.bound_to(machine, value)
    }

    fn is_open(self, heap: &Heap) -> bool {
        self.0.is_open(heap)
    }
}

impl Kind for Selector {
    /// An answer that shows a selector shows its variable too.
    fn residuals(self, machine: &mut Machine, _: Word, projection: &mut Projection) -> Option<()> {
        if !projection.is_host_hidden {
            projection.show(machine, self.0.variable(machine))?;
        }
        Some(())
    }

    fn terms(self, machine: &mut Machine, _: &mut FxHashSet<Word>) -> Vec<Word> {
        vec![self.0.variable(machine)]
    }
}

/// Gives selectors to the variables that a constraint mentions besides their type, so that they are labelled. `false`
/// if the branch fails. A constraint such as `(x, y) != (Red, Red)` hangs only on its first variable, which may be one
/// of `answer` that has no type.
pub(super) fn select_mentioned(machine: &mut Machine, answer: Word) -> bool {
    select(machine, |machine| {
        let mut hosts: Vec<Word> = typed_variables(machine);
        if !hosts.iter().any(|&host| TypedVar::all_on(machine, host).any(|typed| typed.can_be_selected(machine))) {
            return Some(Vec::new());
        }
        hosts.extend(machine.variables(&[answer])?);
        let mut mentioned: Vec<Word> = Vec::new();
        for host in hosts {
            let is_domain = |link: &Chain| [TypedVar::KIND, IntVar::KIND, Selector::KIND].contains(&link.kind());
            let links = machine.chain_of(host).links(machine).filter(|link| !is_domain(link) && machine.is_open(*link));
            for link in links.collect::<Vec<Chain>>() {
                mentioned.push(host);
                mentioned.extend((methods(link.kind()).terms)(link, machine, &mut FxHashSet::default()));
            }
        }
        machine.variables(&mentioned)
    })
}
