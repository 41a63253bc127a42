//! A call of a `#[waits]` relation, as an answer shows it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::search::Body;
use crate::term::{Namer, Term};

/// A call of a `#[waits]` relation that is left in an answer. Calls compare by their names and arguments.
#[derive(Clone)]
pub struct WaitingCall {
    relation: Relation,
    args: Arc<[Term]>,
}

#[derive(Clone)]
enum Relation {
    Compiled(&'static Body),
    /// A name from a stored answer, which this program need not know.
    #[cfg(feature = "serde")]
    Stored(Arc<str>),
}

impl WaitingCall {
    pub(super) fn new(relation: &'static Body, args: Vec<Term>) -> Self {
        Self { relation: Relation::Compiled(relation), args: args.into() }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn stored(name: &str, args: Vec<Term>) -> Self {
        Self { relation: Relation::Stored(name.into()), args: args.into() }
    }

    /// The name of the relation.
    pub fn relation(&self) -> &str {
        match &self.relation {
            Relation::Compiled(body) => body.site.relation,
            #[cfg(feature = "serde")]
            Relation::Stored(name) => name,
        }
    }

    /// Its arguments.
    pub fn arguments(&self) -> &[Term] {
        &self.args
    }

    pub(super) fn body(&self) -> Option<&'static Body> {
        match self.relation {
            Relation::Compiled(body) => Some(body),
            #[cfg(feature = "serde")]
            Relation::Stored(_) => None,
        }
    }
}

impl PartialEq for WaitingCall {
    fn eq(&self, other: &Self) -> bool {
        (self.relation(), self.arguments()) == (other.relation(), other.arguments())
    }
}

impl Eq for WaitingCall {}

impl Hash for WaitingCall {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.relation(), self.arguments()).hash(state);
    }
}

impl fmt::Debug for WaitingCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Namer::default().write_call(f, self.relation(), self.arguments())
    }
}
