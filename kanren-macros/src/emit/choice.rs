//! Disjunctions.
//!
//! An arm that fails without suspending leaves no trace in the order of answers, so forking can be put off and often
//! avoided. First the arguments' tags rule arms out. Then the head of an arm, its leading unifications and tests, is
//! tried in place; only if it holds, and other arms remain, does the step fork.

use proc_macro2::TokenStream;

use super::matching::Pattern;
use super::step::{Step, conjuncts};
use super::{Block, Emitter};
use crate::ir::{Goal, Term, Var, Vars};
use crate::tokens::{code, with_constant};

/// How many parts of one pattern are looked at to rule an arm out.
const LOOK_AHEAD: usize = 5;

impl<'a> Emitter<'a> {
    /// Writes a whole step. When a fork runs it again, `__resumed` has a bit for each arm that is left.
    pub(super) fn disjunction(&mut self, arms: &'a [Goal], block: &mut Block, step: &mut Step) {
        let (mut tested, mut candidates, mut attempts) = (Vars::new(), Vec::new(), TokenStream::new());
        let parameters = self.names(&step.parameters);
        for (at, arm) in arms.iter().enumerate() {
            let goals = conjuncts(std::slice::from_ref(arm));
            let (head, body) = goals
                .split_at(goals.iter().take_while(|goal| matches!(goal, Goal::Unify(..) | Goal::Test { .. })).count());
            let (bit, tests) = (1_u32 << at, self.tests(head, block, &mut tested));
            candidates.push(if tests.is_empty() { code!(#bit) } else { code!((if #(#tests)&&* { #bit } else { 0 })) });

            let (mut inner, is_last) = (block.nested(), at + 1 == arms.len());
            if !is_last {
                inner.fail = code!(break '__arm);
            }
            head.iter().for_each(|goal| self.inline(goal, &mut inner));
            let (head_may_fail, mut rest) = (inner.may_fail, Block { fail: block.fail.clone(), ..inner.nested() });
            self.conjunction(body, &mut rest, step);
            let (head, rest) = (inner.code, rest.code);
            let start = code!(__arms &= !#bit; let __attempt = __search.attempt(__arms != 0););
            let forking = code!(#head __search.fork(__attempt, __arms, [#(#parameters),*]); #rest);
            attempts.extend(match (is_last, head_may_fail) {
                (true, _) => code!(if __arms != 0 { #head #rest }),
                (false, false) => code!(if __arms & #bit != 0 { #start #forking }),
                (false, true) => code! {
                    if __arms & #bit != 0 {
                        #start
                        '__arm: { #forking }
                        if __arms == 0 || !__search.retract(__attempt) {
                            return __k::Step::Fail;
                        }
                    }
                },
            });
        }
        let tested = self.names(&Vec::from_iter(tested));
        block.push(code! {
            #(let #tested = __search.walk(#tested);)*
            let mut __arms = if __resumed != 0 { __resumed } else { #(#candidates)|* };
            #attempts
            return __k::Step::Fail;
        });
    }

    /// Conditions that must hold, before anything is bound, for `head` to hold. Notes the variables that they read.
    fn tests(&mut self, head: &[Goal], block: &Block, tested: &mut Vars) -> Vec<TokenStream> {
        let sides =
            head.iter().filter_map(|goal| if let Goal::Unify(left, right) = goal { Some((left, right)) } else { None });
        let oriented = sides.filter_map(|sides| match sides {
            (Term::Var(var, _), pattern) | (pattern, Term::Var(var, _)) if block.defined.contains(var) => {
                Some((*var, pattern))
            }
            _ => None,
        });
        let test = |(var, pattern): (Var, &Term)| {
            let name = self.name(var);
            let test = self.may_match(&code!(#name), Pattern::of(pattern), block, &mut { LOOK_AHEAD })?;
            tested.insert(var);
            Some(test)
        };
        oriented.filter_map(test).collect()
    }

    /// A condition on the walked `word`, which has no effects, if there is one worth testing.
    fn may_match(
        &mut self,
        word: &TokenStream,
        pattern: Pattern<'_>,
        block: &Block,
        budget: &mut usize,
    ) -> Option<TokenStream> {
        let test = match (pattern.term, pattern.atom()) {
            _ if *budget == 0 => return None,
            (Term::Var(var, _), _) if block.defined.contains(var) => {
                let other = self.name(*var);
                code!(#word.may_meet(__search.walk(#other)))
            }
            (Term::Constant(path), _) => with_constant(path, |value| code!(#word.may_be_constant(#value))),
            (_, Some(atom)) => code!(#word.may_be(#atom)),
            _ => {
                let mut setup = block.nested();
                let layout = self.layout(pattern, &mut setup)?;
                *budget -= 1;
                let (key, setup, mut fields) = (layout.key, setup.code, Vec::new());
                for (position, field) in layout.fields {
                    let test = self.may_match(&code!(__part), field, block, budget);
                    fields.extend(
                        test.map(|test| code!({ let __part = __search.walk(__search.field(#word, #position)); #test })),
                    );
                }
                return Some(code!(({ #setup #word.is_var() || #word.is(#key) #(&& #fields)* })));
            }
        };
        *budget -= 1;
        Some(code!((#test)))
    }
}
