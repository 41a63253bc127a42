//! Disjunctions.
//!
//! An arm that fails without suspending leaves no trace in the order of answers, so forking can be put off and often
//! avoided. First the arguments' tags, and then the arms' leading tests, rule arms out. Then the head of an arm, its
//! leading unifications and tests, is tried in place; only if it holds, and other arms remain, does the step fork.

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
        let (mut heads, mut guards, mut attempts) = (Vec::new(), TokenStream::new(), TokenStream::new());
        let parameters = self.names(&step.parameters);
        for (at, arm) in arms.iter().enumerate() {
            let goals = conjuncts(std::slice::from_ref(arm));
            let (bit, is_last) = (1_u32 << at, at + 1 == arms.len());
            heads.push(requirements(&goals[..goals.iter().take_while(|goal| goal.is_check()).count()], block));
            guards.extend(
                self.guards(goals, block, at == 0)
                    .map(|test| code!(if __arms & #bit != 0 && !#test { __arms &= !#bit; })),
            );
            let mut inner = block.nested();
            if !is_last {
                (inner.fail, inner.fork) =
                    (code!(break '__arm), Some(code!(__search.fork(__attempt, __arms, [#(#parameters),*]);)));
            }
            self.conjunction(goals, &mut inner, step);
            let (start, arm) =
                (code!(__arms &= !#bit; let __attempt = __search.machine.attempt(__arms != 0);), inner.code);
            attempts.extend(match (is_last, inner.has_fallible_head) {
                (true, _) => code!(if __arms != 0 { #arm }),
                (false, false) => code!(if __arms & #bit != 0 { #start #arm }),
                (false, true) => code! {
                    if __arms & #bit != 0 {
                        #start
                        '__arm: { #arm }
                        if __arms == 0 || !__search.machine.retract(__attempt) {
                            return __k::Step::Fail;
                        }
                    }
                },
            });
        }
        let selection = self.selection(&heads, &guards, block);
        block.push(code!(#selection #attempts return __k::Step::Fail;));
    }

    /// Sets `__arms`. The outermost layer of the most telling argument comes first, and often settles it.
    fn selection(&mut self, heads: &[Vec<(Var, &Term)>], guards: &TokenStream, block: &Block) -> TokenStream {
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
        // The first arm's head is tried before any fork, so testing it further saves only a call to unify two terms.
        let is_further = |var, pattern: &Term| {
            !(heads[0].iter().any(|(_, own)| std::ptr::eq(*own, pattern))
                && (pattern.children().is_empty() || pattern.vars().is_disjoint(&block.defined)))
                && (!is_first(var, pattern) || !pattern.children().is_empty())
        };
        let (walks, thorough) = mask(LOOK_AHEAD, &is_further);
        let narrow = [
            (!walks.is_empty()).then(|| code!(#walks __arms &= #thorough;)),
            (!guards.is_empty()).then(|| guards.clone()),
        ];
        let narrow = narrow.into_iter().flatten().map(|test| code!(if __arms & __arms.wrapping_sub(1) != 0 { #test }));
        code! {
            #walk
            let mut __arms: ::core::primitive::u32 = __resumed;
            if __arms == 0 {
                __arms = #quick;
                #(#narrow)*
            }
        }
    }

    /// A condition without effects that is false only if one of the leading tests of `goals` is sure to fail.
    fn guards(&mut self, goals: &[Goal], block: &Block, is_first: bool) -> Option<TokenStream> {
        let (mut known, mut may_wake, mut tests) = (block.nested(), false, TokenStream::new());
        let is_test = |goal: &&Goal| !matches!(goal, Goal::Unify(..)) && !goal.is_declaration();
        let leading = goals
            .iter()
            .take_while(|goal| goal.is_check() || self.verdict(std::slice::from_ref(goal), &goal.uses()).is_some());
        let tested: Vars = leading.filter(is_test).flat_map(Goal::uses).collect();
        for goal in goals {
            let refuted = match (goal, self.verdict(std::slice::from_ref(goal), &known.defined)) {
                (Goal::Unify(Term::Var(var, _), pattern) | Goal::Unify(pattern, Term::Var(var, _)), _)
                    if known.defined.contains(var) =>
                {
                    may_wake |= !matches!(pattern, Term::Blank);
                    let name = self.name(*var);
                    self.read_pattern(&code!(#name), Pattern::of(pattern), &tested, &mut known);
                    continue;
                }
                (Goal::Differ(left, right), _) if !is_first && !self.outlined => {
                    let words = self.words(&[left.clone(), right.clone()], &known.defined);
                    words.map(|words| code!(__search.machine.are_identical(#words)))
                }
                (Goal::Test { .. }, Some(verdict)) if !goal.is_declaration() => Some(verdict.refutes()),
                // Rust code that is false may not hide what comes before it: other such code, or goals that it waits for.
                (Goal::Native(_) | Goal::All(_), Some(verdict))
                    if !(verdict.has_effects || verdict.is_opaque && is_first) =>
                {
                    let (evaluated, has_waiters) =
                        (verdict.evaluated(), may_wake.then(|| code!(|| __search.machine.has_loose_ends())));
                    let has_raised = verdict.is_opaque.then(|| code!(|| __search.machine.dismiss_fault()));
                    known.push(code!(if false #has_waiters { break '__may true } let __verdict = #evaluated;));
                    known.push(code!(if __verdict.is_none() #has_raised { break '__may true }));
                    Some(code!(__verdict == ::core::option::Option::Some(false)))
                }
                _ if goal.is_check() => None,
                _ => break,
            };
            may_wake |= goal.is_check();
            if let Some(refuted) = refuted {
                let before = std::mem::take(&mut known.code);
                tests.extend(code!(#before if #refuted { break '__may false }));
            }
        }
        (!tests.is_empty()).then(|| code!(('__may: { #tests true })))
    }

    /// Gives those of the pattern's variables that are `wanted` the parts of `word` that they would match.
    fn read_pattern(&mut self, word: &TokenStream, pattern: Pattern<'_>, wanted: &Vars, block: &mut Block) {
        if pattern.to_term().vars().iter().all(|var| !wanted.contains(var) || block.defined.contains(var)) {
            return;
        }
        if let Term::Var(var, _) = *pattern.term {
            let name = self.name(var);
            block.defined.insert(var);
            block.push(code!(let #name = #word;));
        } else if let Some(layout) = self.layout(pattern, block) {
            let (key, walk) = (layout.key, self.operation("walk"));
            let word = self.temporary(block, &code!(#walk(#word)));
            block.push(code!(if !#word.is(#key) { break '__may true }));
            for (position, field) in layout.fields {
                self.read_pattern(&code!(__search.machine.field(#word, #position)), field, wanted, block);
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
