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

/// The patterns that `head` unifies existing variables with.
fn requirements<'t>(head: &'t [Goal], block: &Block) -> Vec<(Var, &'t Term)> {
    let requirement = |goal: &'t Goal| match goal {
        Goal::Unify(Term::Var(var, _), pattern) | Goal::Unify(pattern, Term::Var(var, _))
            if block.defined.contains(var) =>
        {
            Some((*var, pattern))
        }
        _ => None,
    };
    let tells = |(_, pattern): &(Var, &Term)| match pattern {
        Term::Var(var, _) => block.defined.contains(var),
        other => !matches!(other, Term::Blank),
    };
    head.iter().filter_map(requirement).filter(tells).collect()
}

impl<'a> Emitter<'a> {
    /// Writes a whole step. When a fork runs it again, `__resumed` has a bit for each arm that is left.
    pub(super) fn disjunction(&mut self, arms: &'a [Goal], block: &mut Block, step: &mut Step) {
        let (mut heads, mut attempts) = (Vec::new(), TokenStream::new());
        let parameters = self.names(&step.parameters);
        for (at, arm) in arms.iter().enumerate() {
            let goals = conjuncts(std::slice::from_ref(arm));
            let (head, body) = goals.split_at(goals.iter().take_while(|goal| goal.is_check()).count());
            let bit = 1_u32 << at;
            heads.push(requirements(head, block));
            let (mut inner, is_last) = (block.nested(), at + 1 == arms.len());
            if !is_last {
                inner.fail = code!(break '__arm);
            }
            head.iter().for_each(|goal| self.inline(goal, &mut inner));
            let (head_may_fail, mut rest) = (inner.may_fail, Block { fail: block.fail.clone(), ..inner.nested() });
            self.conjunction(body, &mut rest, step);
            let (head, rest) = (inner.code, rest.code);
            let start = code!(__arms &= !#bit; let __attempt = __search.machine.attempt(__arms != 0););
            let forking = code!(#head __search.fork(__attempt, __arms, [#(#parameters),*]); #rest);
            attempts.extend(match (is_last, head_may_fail) {
                (true, _) => code!(if __arms != 0 { #head #rest }),
                (false, false) => code!(if __arms & #bit != 0 { #start #forking }),
                (false, true) => code! {
                    if __arms & #bit != 0 {
                        #start
                        '__arm: { #forking }
                        if __arms == 0 || !__search.machine.retract(__attempt) {
                            return __k::Step::Fail;
                        }
                    }
                },
            });
        }
        let selection = self.selection(&heads, block);
        block.push(code!(#selection #attempts return __k::Step::Fail;));
    }

    /// Sets `__arms`. The outermost layer of the most telling argument comes first, and often settles it.
    fn selection(&mut self, heads: &[Vec<(Var, &Term)>], block: &Block) -> TokenStream {
        let telling = |var: &Var| {
            heads
                .iter()
                .filter(|head| head.iter().any(|(tested, pattern)| tested == var && !matches!(pattern, Term::Var(..))))
                .count()
        };
        let first = block.defined.iter().copied().rev().max_by_key(telling);
        let mut mask = |look_ahead: usize, is_tested: &dyn Fn(Var, &Term) -> bool| {
            let mut tested = Vars::new();
            let mut candidate = |(at, head): (usize, &Vec<(Var, &Term)>)| {
                let mut tests = Vec::new();
                for &(var, pattern) in head.iter().filter(|&&(var, pattern)| is_tested(var, pattern)) {
                    let name = self.name(var);
                    tests.extend(self.may_match(&code!(#name), Pattern::of(pattern), block, &mut { look_ahead }));
                    tested.insert(var);
                }
                let bit = 1_u32 << at;
                if tests.is_empty() { code!(#bit) } else { code!((if #(#tests)&&* { #bit } else { 0 })) }
            };
            let candidates: Vec<TokenStream> = heads.iter().enumerate().map(&mut candidate).collect();
            let tested = self.names(&Vec::from_iter(tested));
            (code!(#(let #tested = __search.machine.walk(#tested);)*), code!(#(#candidates)|*))
        };
        let is_first = |var, pattern: &Term| Some(var) == first && !matches!(pattern, Term::Var(..));
        let (walk, quick) = mask(1, &is_first);
        // Testing the first arm further would save nothing, since its head is tried before any fork.
        let is_further = |var, pattern: &Term| {
            !heads[0].iter().any(|(_, own)| std::ptr::eq(*own, pattern))
                && (!is_first(var, pattern) || !pattern.children().is_empty())
        };
        let (walks, thorough) = mask(LOOK_AHEAD, &is_further);
        let narrow =
            (!walks.is_empty()).then(|| code!(if __arms & __arms.wrapping_sub(1) != 0 { #walks __arms &= #thorough; }));
        code! {
            #walk
            let mut __arms: ::core::primitive::u32 = __resumed;
            if __arms == 0 {
                __arms = #quick;
                #narrow
            }
        }
    }

    /// A condition on the walked `word`, which has no effects, if there is one worth testing.
    fn may_match(
        &mut self,
        word: &TokenStream,
        pattern: Pattern<'_>,
        block: &Block,
        budget: &mut usize,
    ) -> Option<TokenStream> {
        let walk = self.operation("walk");
        let test = match (pattern.term, pattern.atom()) {
            _ if *budget == 0 => return None,
            (Term::Var(var, _), _) if block.defined.contains(var) => {
                let other = self.name(*var);
                code!(#word.may_meet(#walk(#other)))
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
                        test.map(|test| code!({ let __part = #walk(__search.machine.field(#word, #position)); #test })),
                    );
                }
                return Some(code!(({ #setup #word.is_var() || #word.is(#key) #(&& #fields)* })));
            }
        };
        *budget -= 1;
        Some(code!((#test)))
    }
}
