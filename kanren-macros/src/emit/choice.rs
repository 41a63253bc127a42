//! Disjunctions.
//!
//! An arm that fails without suspending leaves no trace in the order of answers, so forking can be put off and often
//! avoided. First the arguments' tags, and then the arms' leading tests, rule arms out. Then the head of an arm, its
//! leading unifications and tests, is tried in place; only if it holds, and other arms remain, does the step fork.

use proc_macro2::{Literal, TokenStream};

use super::step::{Step, conjuncts};
use super::{Block, Emitter};
use crate::ir::Goal;
use crate::tokens::code;

/// More arms than this are tried by a loop, which takes less code than a test for each.
const MAX_IN_A_ROW: usize = 3;

impl<'a> Emitter<'a> {
    /// Writes a whole step. When a fork runs it again, `__resumed` has a bit for each arm that is left.
    pub(super) fn disjunction(&mut self, arms: &'a [Goal], block: &mut Block, step: &mut Step) {
        let arms: Vec<&[Goal]> = arms.chunks(1).map(conjuncts).collect();
        self.selection(&arms, block);
        let parameters = self.names(&step.parameters);
        let write = |(at, goals): (usize, &&'a [Goal])| {
            let mut inner: Block = block.nested();
            if at + 1 < arms.len() {
                inner.fail = code!(break '__arm);
                inner.fork = Some(code!(__search.fork(__attempt, __arms, [#(#parameters),*]);));
            }
            self.conjunction(goals, &mut inner, step);
            inner
        };
        let arms: Vec<Block> = arms.iter().enumerate().map(write).collect();
        block.push(if arms.len() > MAX_IN_A_ROW { in_a_loop(&arms) } else { in_a_row(&arms) });
    }
}

fn attempt() -> TokenStream {
    code!(let __attempt = __search.machine.attempt(__arms != 0);)
}

fn retraction() -> TokenStream {
    code!(if __arms == 0 || !__search.machine.retract(__attempt) {
        return __k::Step::Fail;
    })
}

fn in_a_row(arms: &[Block]) -> TokenStream {
    let (attempt, retraction) = (attempt(), retraction());
    let tries = arms.iter().enumerate().map(|(at, Block { code: arm, has_fallible_head, .. })| {
        let bit: u32 = 1 << at;
        match (at + 1 == arms.len(), has_fallible_head) {
            (true, _) => code!(if __arms != 0 { #arm }),
            (false, false) => code!(if __arms & #bit != 0 { __arms &= !#bit; #attempt #arm }),
            (false, true) => code!(if __arms & #bit != 0 { __arms &= !#bit; #attempt '__arm: { #arm } #retraction }),
        }
    });
    code!(#(#tries)* return __k::Step::Fail;)
}

fn in_a_loop(arms: &[Block]) -> TokenStream {
    let (attempt, retraction) = (attempt(), retraction());
    let (numbers, arms) = ((0..arms.len()).map(Literal::usize_unsuffixed), arms.iter().map(|arm| &arm.code));
    code! {
        loop {
            let __first = __k::take_first(&mut __arms);
            #attempt
            '__arm: { match __first { #(#numbers => { #arms })* _ => {} } }
            #retraction
        }
    }
}
