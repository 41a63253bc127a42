//! The closures that take Rust values from the code around a goal macro.
//!
//! Each run of a piece of code clones its closure, so a closure holds only what its own pieces use. Where two may use
//! one variable, a *maker* takes it: a closure that gives either of them, and is cloned once for each.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};

use crate::tokens::{code, number};

pub struct Move {
    /// The local that is to hold the closure's `Capture`.
    pub holder: Ident,
    /// An expression for that `Capture`.
    pub capture: TokenStream,
    /// The words in the user's code that may be Rust variables.
    pub words: BTreeSet<String>,
    pub span: Span,
}

/// Statements that give each holder its closure. Closures that share a word, even through others, have one maker.
pub fn statements(moves: Vec<Move>) -> Vec<TokenStream> {
    let mut groups: Vec<Vec<Move>> = Vec::new();
    for next in moves {
        let shares = |group: &mut Vec<Move>| group.iter().any(|member| !member.words.is_disjoint(&next.words));
        let mut joined: Vec<Move> = Vec::new();
        groups.extract_if(.., shares).for_each(|mut group| joined.append(&mut group));
        joined.push(next);
        groups.push(joined);
    }
    groups.iter().filter_map(|group| group.split_last()).map(|(last, others)| through_maker(others, last)).collect()
}

fn through_maker(others: &[Move], Move { holder, capture, span, .. }: &Move) -> TokenStream {
    if others.is_empty() {
        return code!(@*span=> let #holder = #capture;);
    }
    let (holders, captures) = (others.iter().map(|it| &it.holder), others.iter().map(|it| &it.capture));
    let (numbers, last): (Vec<_>, _) = ((0..others.len()).map(number).collect(), number(others.len()));
    code! {@*span=>
        let __maker = move |__at: ::core::primitive::usize| match __at { #(#numbers => #captures,)* _ => #capture };
        #(let #holders = ::core::clone::Clone::clone(&__maker)(#numbers);)*
        let #holder = __maker(#last);
    }
}
