//! How an owned term is laid out.

use std::sync::Arc;

use super::{BigInt, Constructor, Term, Var};

/// The most bytes of text that fit beside the tag in two words.
const SHORT_TEXT: usize = 13;
/// Terms no higher than this are dropped by plain recursion.
const LOW: u8 = 24;

#[derive(Clone)]
pub(crate) enum Repr {
    Var(Var),
    Wildcard,
    Int(i64),
    Float(f64),
    Bool(bool),
    Char(char),
    ShortText { kind: TextKind, length: u8, bytes: [u8; SHORT_TEXT] },
    LongText(TextKind, Arc<Box<str>>),
    Nil,
    Unit(&'static Constructor),
    Node(Arc<Node>),
    BigInt(Arc<BigInt>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TextKind {
    String,
    Symbol,
}

impl Repr {
    pub(crate) fn text(kind: TextKind, text: &str) -> Self {
        let mut bytes = [0; SHORT_TEXT];
        match bytes.get_mut(..text.len()) {
            Some(front) => {
                front.copy_from_slice(text.as_bytes());
                Self::ShortText { kind, length: text.len() as u8, bytes }
            }
            None => Self::LongText(kind, Arc::new(text.into())),
        }
    }

    /// The kind and the bytes of a string or a symbol.
    #[inline(always)]
    pub(crate) fn as_text(&self) -> Option<(TextKind, &[u8])> {
        match self {
            Self::ShortText { kind, length, bytes } => Some((*kind, &bytes[..usize::from(*length)])),
            Self::LongText(kind, text) => Some((*kind, text.as_bytes())),
            _ => None,
        }
    }

    /// Short text from its UTF-8 bytes, padded with zeros.
    #[inline]
    pub(crate) fn packed_text(kind: TextKind, length: usize, packed: [u8; 8]) -> Self {
        let mut bytes = [0; SHORT_TEXT];
        bytes[..8].copy_from_slice(&packed);
        Self::ShortText { kind, length: length as u8, bytes }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// One or more items, then the tail, which may be a list again.
    List,
    Tuple,
    Data(&'static Constructor),
}

pub(crate) struct Node {
    pub(crate) shape: Shape,
    pub(crate) fields: Vec<Term>,
    pub(crate) ground: bool,
    /// The longest chain of nodes below, saturating.
    height: u8,
}

impl Node {
    pub(super) fn new(shape: Shape, fields: Vec<Term>) -> Arc<Self> {
        let (mut ground, mut height) = (true, 0_u8);
        for field in &fields {
            match &field.repr {
                Repr::Var(_) | Repr::Wildcard => ground = false,
                Repr::Node(node) => {
                    ground &= node.ground;
                    height = height.max(node.height.saturating_add(1));
                }
                _ => {}
            }
        }
        Arc::new(Self { shape, fields, ground, height })
    }

    /// Whether plain recursion through it is safe.
    #[inline]
    pub(super) fn is_low(&self) -> bool {
        self.height <= LOW
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if self.is_low() {
            // Dropping a term is a call, which the many fields that own nothing can do without.
            for field in self.fields.drain(..) {
                if !matches!(field.repr, Repr::Var(_) | Repr::LongText(..) | Repr::Node(_) | Repr::BigInt(_)) {
                    std::mem::forget(field);
                }
            }
            return;
        }
        let mut doomed = std::mem::take(&mut self.fields);
        while let Some(term) = doomed.pop() {
            if let Repr::Node(node) = term.repr
                && let Some(mut node) = Arc::into_inner(node)
            {
                doomed.append(&mut node.fields);
            }
        }
    }
}
