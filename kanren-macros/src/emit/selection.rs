//! Ruling arms of a disjunction out before any is tried.
//!
//! `__arms` has a bit for each arm that may still match. The arms' patterns are merged into one tree, so that each part of an
//! argument is read once, whichever arms ask about it. The outermost layer of the most telling argument comes first, and the
//! tests stop as soon as one arm is left. Then the arms' leading tests, their *guards*, rule out more. The code only reads.
//!
//! For the arms `[]`, `[0, ..]` and `[1, ..]`, `__arms` starts as `0b111`. A pair leaves `0b110`, and a 1 as its first item then
//! leaves `0b100`. An unbound variable rules nothing out.

use std::cmp::Reverse;

use proc_macro2::{Ident, Literal, TokenStream};

use super::matching::Pattern;
use super::step::conjuncts;
use super::{Block, Emitter, words};
use crate::ir::{Goal, Term, Var, Vars};
use crate::tokens::{code, with_constant};

/// How many layers below an argument's outermost are looked at.
const MAX_DEPTH: usize = 2;

/// What one arm requires of some part of an argument.
#[derive(Clone, Copy)]
struct Demand<'t> {
    bit: u32,
    pattern: Pattern<'t>,
}

/// The arms that require one outermost layer of a part.
struct Group<'t> {
    /// Whether the part may have that layer.
    test: TokenStream,
    /// The text of `test`, since tokens cannot be compared.
    text: String,
    /// Whether the macros know the layer, so that no part passes the tests of two such groups.
    is_literal: bool,
    arms: u32,
    /// What the arms require of each field, by its position.
    fields: Vec<(TokenStream, Vec<Demand<'t>>)>,
}

/// The patterns that the leading checks of `goals` unify existing variables with.
pub(super) fn requirements<'t>(goals: &'t [Goal], block: &Block) -> Vec<(Var, &'t Term)> {
    let requirement = |goal: &'t Goal| match goal {
        Goal::Unify(Term::Var(var, _), pattern) | Goal::Unify(pattern, Term::Var(var, _))
            if block.defined.contains(var) && !matches!(pattern, Term::Var(same, _) if same == var) =>
        {
            Some((*var, pattern))
        }
        _ => None,
    };
    goals
        .iter()
        .take_while(|goal| goal.is_check())
        .filter_map(requirement)
        .filter(|(_, term)| tells(term, block))
        .collect()
}

/// Whether the pattern can rule an arm out, which `_` and a new variable cannot.
fn tells(term: &Term, block: &Block) -> bool {
    match term {
        Term::Var(var, _) => block.defined.contains(var),
        other => !matches!(other, Term::Blank),
    }
}

/// The first arm's head is tried before any fork, so a test for its sake alone pays only if it may save a call to unify two
/// terms.
fn is_worth_testing(demands: &[Demand<'_>], depth: usize, block: &Block) -> bool {
    demands.iter().any(|&Demand { bit, pattern }| {
        let term: Term = pattern.to_term();
        bit != 1 || (depth > 0 || !term.children().is_empty()) && !term.vars().is_disjoint(&block.defined)
    })
}

fn if_several(tests: &TokenStream) -> Option<TokenStream> {
    (!tests.is_empty()).then(|| code!(if __k::several(__arms) { #tests }))
}

fn mask(arms: u32) -> Literal {
    Literal::u32_unsuffixed(arms)
}

impl Emitter<'_> {
    /// Sets `__arms`, unless a fork has left some, and notes in `block` which argument is walked.
    pub(super) fn selection(&mut self, arms: &[&[Goal]], block: &mut Block) {
        let tests: TokenStream = self.pattern_tests(arms, block);
        let guard = |(at, goals): (usize, &&[Goal])| {
            let (test, bit) = (self.guards(goals, block, at == 0)?, mask(1 << at));
            Some(code!(if __arms & #bit != 0 && !#test { __arms &= !#bit; }))
        };
        let guards: Option<TokenStream> = if_several(&arms.iter().enumerate().filter_map(guard).collect());
        let all: Literal = mask((1 << arms.len()) - 1);
        block.push(code!(let mut __arms = __resumed; if __arms == 0 { __arms = #all; #tests #guards }));
    }

    /// For `soft_cut` and those that follow it in a committed choice, a `bool` each for whether its patterns may match. The
    /// first comes last.
    pub(super) fn committed_selection(&mut self, soft_cut: &Goal, block: &mut Block) -> Vec<Option<TokenStream>> {
        let chain = std::iter::successors(Some(soft_cut), |goal| match goal {
            Goal::SoftCut { otherwise, .. } => Some(otherwise),
            _ => None,
        });
        // The first arm stands for what follows them all. Nothing rules it out, so the tests go on until it alone is left.
        let tests = chain.map_while(Goal::test_and_rest).map(|(test, _)| conjuncts(test));
        let arms: Vec<&[Goal]> = std::iter::once(&[][..]).chain(tests).take(u32::BITS as usize).collect();
        let tests: TokenStream = self.pattern_tests(&arms, block);
        if tests.is_empty() {
            return vec![None; arms.len() - 1];
        }
        let all: Literal = mask(u32::MAX >> (u32::BITS as usize - arms.len()));
        let left: Ident =
            self.temporary(block, &code!({ let mut __arms: ::core::primitive::u32 = #all; #tests __arms }));
        (1..arms.len()).rev().map(|at| mask(1 << at)).map(|bit| Some(code!(#left & #bit != 0))).collect()
    }

    /// Statements that take out of `__arms` those whose patterns cannot match.
    fn pattern_tests(&mut self, arms: &[&[Goal]], block: &mut Block) -> TokenStream {
        let mut columns: Vec<(Var, Vec<Demand<'_>>)> = block.defined.iter().map(|&var| (var, Vec::new())).collect();
        for (at, goals) in arms.iter().enumerate() {
            for (var, term) in requirements(goals, block) {
                let demands = columns.iter_mut().filter(|(column, _)| *column == var).map(|(_, demands)| demands);
                demands.for_each(|demands| demands.push(Demand { bit: 1 << at, pattern: Pattern::of(term) }));
            }
        }
        let telling =
            |demands: &[Demand<'_>]| demands.iter().filter(|it| !matches!(it.pattern.term, Term::Var(..))).count();
        columns.sort_by_key(|(_, demands)| Reverse(telling(demands)));
        let (walk, mut tests) = (self.operation("walk"), TokenStream::new());
        for (at, (var, demands)) in columns.iter().enumerate() {
            let name: Ident = self.name(*var);
            if at == 0 && telling(demands) > 0 {
                block.push(code!(let #name = #walk(#name);));
                block.walked = Some(*var);
                tests.extend(self.narrow(&name, demands, 0, block));
            } else if is_worth_testing(demands, 0, block) {
                let narrow: TokenStream = self.narrow(&name, demands, 0, block);
                tests.extend(if_several(&code!(let #name = #walk(#name); #narrow)));
            }
        }
        tests
    }

    /// Statements that rule out the arms whose `demands` the walked `word` cannot meet.
    fn narrow(&mut self, word: &Ident, demands: &[Demand<'_>], depth: usize, block: &Block) -> TokenStream {
        let (walk, mut setup) = (self.operation("walk"), block.nested());
        // `equals` has each existing variable that is a pattern here, with the arms that have it.
        let (mut groups, mut equals): (Vec<Group<'_>>, Vec<(Var, u32)>) = (Vec::new(), Vec::new());
        for &demand in demands {
            let &Term::Var(var, _) = demand.pattern.term else {
                self.add_to_group(word, demand, &mut groups, &mut setup);
                continue;
            };
            match equals.iter_mut().find(|(known, _)| *known == var) {
                Some((_, arms)) => *arms |= demand.bit,
                None => equals.push((var, demand.bit)),
            }
        }
        let mut tests: TokenStream = setup.code;
        tests.extend(outermost(&groups));
        for (var, arms) in equals {
            let (other, arms) = (self.name(var), mask(arms));
            tests.extend(code!(if !#word.may_meet(#walk(#other)) { __arms &= !#arms; }));
        }
        for Group { test, fields, .. } in groups.iter().filter(|_| depth < MAX_DEPTH) {
            let mut inner = TokenStream::new();
            for (position, demands) in fields.iter().filter(|(_, demands)| is_worth_testing(demands, depth + 1, block))
            {
                let part: Ident = self.unused_name();
                let narrow: TokenStream = self.narrow(&part, demands, depth + 1, block);
                let field: TokenStream = self.walked_field(word, position);
                inner.extend(if_several(&code!(let #part = #field; #narrow)));
            }
            tests.extend((!inner.is_empty()).then(|| code!(if #test { #inner })));
        }
        code!(if !#word.is_var() { #tests })
    }

    /// Adds `demand` to the group for its outermost layer. A constructor's test may need a statement in `setup`.
    fn add_to_group<'t>(&mut self, word: &Ident, demand: Demand<'t>, groups: &mut Vec<Group<'t>>, setup: &mut Block) {
        let (Demand { bit, pattern }, mut fields) = (demand, Vec::new());
        let test: TokenStream = if let Some(atom) = pattern.atom() {
            code!(#word.0 == #atom)
        } else if let Some((key, _)) = words::long_text(pattern.term) {
            code!(#word.is(__k::Key(#key)))
        } else if let Term::Constant(path) = pattern.term {
            let key: TokenStream = with_constant(path, |value| code!(__k::Word::unit_key(#value)));
            code!(#word.may_have(#key))
        } else if let Some(layout) = self.layout(pattern, setup) {
            let key: TokenStream = layout.key;
            fields = layout.fields;
            code!(#word.is(#key))
        } else {
            return;
        };
        let text: String = test.to_string();
        let at: usize = groups.iter().position(|group| group.text == text).unwrap_or_else(|| {
            let is_literal: bool = !matches!(pattern.term, Term::Constant(_) | Term::Data(_));
            groups.push(Group { test, text, is_literal, arms: 0, fields: Vec::new() });
            groups.len() - 1
        });
        let group: &mut Group<'t> = &mut groups[at];
        group.arms |= bit;
        for (position, pattern) in fields.into_iter().filter(|(_, field)| tells(field.term, setup)) {
            match group.fields.iter_mut().find(|(known, _)| known.to_string() == position.to_string()) {
                Some((_, demands)) => demands.push(Demand { bit, pattern }),
                None => group.fields.push((position, vec![Demand { bit, pattern }])),
            }
        }
    }

    fn walked_field(&self, word: &Ident, position: &TokenStream) -> TokenStream {
        let field: TokenStream = self.operation("walked_field");
        code!(#field(#word, #position))
    }

    /// A condition without effects that is false only if one of the leading tests of `goals` is sure to fail.
    fn guards(&mut self, goals: &[Goal], block: &Block, is_first: bool) -> Option<TokenStream> {
        let (mut known, mut may_wake, mut tests) = (block.nested(), false, TokenStream::new());
        let is_test = |goal: &&Goal| !matches!(goal, Goal::Unify(..)) && !goal.is_declaration();
        let leading = goals
            .iter()
            .take_while(|goal| goal.is_check() || self.verdict(std::slice::from_ref(goal), &goal.uses()).is_some());
        let mut tested = Vars::new();
        leading.filter(is_test).for_each(|goal| goal.add_uses(&mut tested));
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
                    if may_wake {
                        known.push(code!(if __search.machine.has_loose_ends() {
                            break '__may true;
                        }));
                    }
                    let evaluated: TokenStream = verdict.evaluated();
                    known.push(
                        code!(let ::core::option::Option::Some(__holds) = #evaluated else { break '__may true };),
                    );
                    if verdict.is_opaque {
                        known.push(code!(if __search.machine.dismiss_fault() {
                            break '__may true;
                        }));
                    }
                    Some(code!(!__holds))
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
        if wanted.is_empty()
            || pattern.to_term().vars().iter().all(|var| !wanted.contains(var) || block.defined.contains(var))
        {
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
}

/// A statement that keeps, of the arms in `groups`, only those whose tests pass.
fn outermost(groups: &[Group<'_>]) -> Option<TokenStream> {
    let tested: u32 = groups.iter().map(|group| group.arms).reduce(|all, arms| all | arms)?;
    let branches = |is_literal: bool| {
        groups.iter().filter(move |group| group.is_literal == is_literal).map(|Group { test, arms, .. }| {
            let arms: Literal = mask(*arms);
            code!(if #test { #arms } else)
        })
    };
    let (tested, literals, others) = (mask(tested), branches(true), branches(false));
    Some(code!(__arms &= !#tested | #(#literals)* { 0 } #(| #others { 0 })*;))
}
