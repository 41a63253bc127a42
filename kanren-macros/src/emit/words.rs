//! The engine's words for literals, as `machine/word.rs` lays them out.
//!
//! Constant expressions would do, but the compiler takes far longer over one than over a number. The differential tests hold
//! these to the interpreter, which has the engine make its words.

use crate::ir::{Literal, Term};

/// The most bytes of text, and the most bits of an integer, that fit in a word.
const SHORT_TEXT: usize = 7;
const SMALL_INT_BITS: u32 = 60;
/// Longer text is left to the engine.
const LONGEST_TEXT: usize = 32 * SHORT_TEXT;

const INT: u64 = 0x7;
const TEXT: u64 = 0x9;
const CONSTANT: u64 = 0xb;
const TEXT_HASH_BITS: u32 = 14;

pub const NIL: u64 = key(2, 0) as u64;
pub const PAIR: u32 = key(1, 2);

const fn key(id: u32, arity: usize) -> u32 {
    id << 12 | (arity as u32) << 4 | 0x3
}

pub const fn tuple(arity: usize) -> u32 {
    key(0, arity)
}

/// The word for the term, if it fits in one.
pub fn atom(term: &Term) -> Option<u64> {
    let constant = |sort: u64, value: u32| u64::from(value) << 32 | sort << 4 | CONSTANT;
    match *term {
        Term::Wildcard => Some(constant(0, 0)),
        Term::List(ref items, None, _) if items.is_empty() => Some(NIL),
        Term::Tuple(ref fields, _) if fields.is_empty() => Some(tuple(0).into()),
        Term::Literal(Literal::Int(value), _) if matches!(value >> (SMALL_INT_BITS - 1), 0 | -1) => {
            Some((value << 4) as u64 | INT)
        }
        Term::Literal(Literal::Bool(value), _) => Some(constant(1, value.into())),
        Term::Literal(Literal::Char(value), _) => Some(constant(2, value.into())),
        _ => text(term).filter(|(_, bytes)| bytes.len() <= SHORT_TEXT).map(|(kind, bytes)| short_text(kind, bytes)),
    }
}

/// The key and the pieces of text that is too long for a word.
pub fn long_text(term: &Term) -> Option<(u32, Vec<u64>)> {
    let (kind, bytes) = text(term).filter(|(_, bytes)| (SHORT_TEXT + 1..=LONGEST_TEXT).contains(&bytes.len()))?;
    let ends: [u64; 2] = [*bytes.first_chunk()?, *bytes.last_chunk()?].map(u64::from_le_bytes);
    let hash: u64 = ends.iter().fold(bytes.len() as u64, |hash, end| (hash ^ end).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let id: u64 = (kind + 1) << TEXT_HASH_BITS | hash >> (u64::BITS - TEXT_HASH_BITS);
    let pieces: Vec<u64> = bytes.chunks(SHORT_TEXT).map(|piece| short_text(kind, piece)).collect();
    Some((key(id as u32, pieces.len()), pieces))
}

/// The number of the kind of text, and its bytes.
fn text(term: &Term) -> Option<(u64, &[u8])> {
    match term {
        Term::Literal(Literal::String(text), _) => Some((0, text.as_bytes())),
        Term::Literal(Literal::Symbol(name), _) => Some((1, name.as_bytes())),
        _ => None,
    }
}

fn short_text(kind: u64, bytes: &[u8]) -> u64 {
    let packed: u64 = bytes.iter().rev().fold(0, |packed, &byte| packed << 8 | u64::from(byte));
    packed << 8 | kind << 7 | (bytes.len() as u64) << 4 | TEXT
}
