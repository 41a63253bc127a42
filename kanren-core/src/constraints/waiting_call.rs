//! A call of a `#[waits]` relation, as an answer shows it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::search::Body;
use crate::term::{Namer, Term};

/// A call of a `#[waits]` relation that is left in an answer. Calls compare by their names and arguments.
#[derive(Clone)]
pub struct WaitingCall {
    relation: Arc<str>,
    /// A stored answer has only the name, which this program need not know.
    pub(super) body: Option<&'static Body>,
    args: Arc<[Term]>,
}

impl WaitingCall {
    pub(super) fn new(body: &'static Body, args: Vec<Term>) -> Self {
        Self { relation: body.site.relation.into(), body: Some(body), args: args.into() }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn stored(name: &str, args: Vec<Term>) -> Self {
        Self { relation: name.into(), body: None, args: args.into() }
    }

    /// The name of the relation.
    pub fn relation(&self) -> &str {
        &self.relation
    }

    /// Its arguments.
    pub fn arguments(&self) -> &[Term] {
        &self.args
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
