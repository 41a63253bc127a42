//! Finding and changing the floats inside a term. The heap makes `0.0` of `-0.0`, so facts and captured scalars look
//! out for that.

use super::{Node, Repr, Term};

impl Node {
    #[inline(never)]
    fn may_hold_negative_zero(&self) -> bool {
        for field in &self.fields {
            // `is_low` says that the node is shallow enough to recurse through.
            if !self.is_low() || field.may_hold_negative_zero() {
                return true;
            }
        }
        false
    }
}

impl Term {
    /// Whether `-0.0` is in the term. One that is too deep to search quickly is taken to hold it.
    #[inline(always)]
    pub(crate) fn may_hold_negative_zero(&self) -> bool {
        match &self.repr {
            Repr::Float(value) => value.to_bits() == (-0_f64).to_bits(),
            Repr::Node(node) => node.may_hold_negative_zero(),
            _ => false,
        }
    }

    /// The term with what `change` gives for each of its floats.
    pub(crate) fn map_floats(&self, change: impl Fn(f64) -> Repr) -> Self {
        // The compounds that have been entered, each with the fields that are done.
        let mut open: Vec<(&Node, Vec<Self>)> = Vec::new();
        let mut next: &Self = self;
        loop {
            let mut done: Self = match &next.repr {
                Repr::Node(node) if !node.fields.is_empty() => {
                    open.push((node, Vec::with_capacity(node.fields.len())));
                    next = &node.fields[0];
                    continue;
                }
                &Repr::Float(value) => change(value).term(),
                _ => next.clone(),
            };
            loop {
                let Some((node, mut fields)) = open.pop() else { return done };
                fields.push(done);
                if let Some(field) = node.fields.get(fields.len()) {
                    next = field;
                    open.push((node, fields));
                    break;
                }
                done = Self::node(node.shape, fields);
            }
        }
    }
}
