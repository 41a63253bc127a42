//! Running inside a step what would otherwise be steps of its own: Rust code, goals that need not wait, and committed
//! choices whose test cannot fork.

use proc_macro2::{Ident, Span, TokenStream};
use syn::Lifetime;

use super::build::atom;
use super::step::{Rest, Step, conjuncts};
use super::{Block, Emitter, Mode};
use crate::ir::{Goal, Native, Shortcut, Term, Var, Vars};
use crate::tokens::code;

/// A `bool` expression for whether some goals hold. It binds nothing, and gives up by `?` if it cannot tell.
#[derive(Default)]
pub(super) struct Verdict {
    parts: Vec<TokenStream>,
    /// Whether it runs Rust code that the macros cannot see into, which may raise an error.
    pub(super) is_opaque: bool,
    /// Whether that code may have effects. It is then the last part, so nothing gives up after it has run.
    pub(super) has_effects: bool,
}

impl Verdict {
    /// An `Option<bool>`.
    pub(super) fn evaluated(&self) -> TokenStream {
        let parts = &self.parts;
        code!(__k::computed(|| ::core::option::Option::Some(true #(&& #parts)*)))
    }

    /// A `bool` that says whether the goals are sure to fail.
    pub(super) fn refutes(&self) -> TokenStream {
        let evaluated = self.evaluated();
        code!(#evaluated == ::core::option::Option::Some(false))
    }
}

impl<'a> Emitter<'a> {
    /// The verdict on `goals`, if they have one once the `defined` variables have values.
    pub(super) fn verdict(&self, goals: &[Goal], defined: &Vars) -> Option<Verdict> {
        let mut verdict = Verdict::default();
        goals.iter().try_for_each(|goal| self.add_to_verdict(goal, defined, &mut verdict)).map(|()| verdict)
    }

    /// An array of the words for `terms`, if none needs building.
    pub(super) fn words(&self, terms: &[Term], defined: &Vars) -> Option<TokenStream> {
        let word = |term: &Term| match term {
            Term::Var(var, _) => defined.contains(var).then(|| self.name(*var)).map(|name| code!(#name)),
            other => atom(other),
        };
        terms.iter().map(word).collect::<Option<Vec<_>>>().map(|words| code!([#(#words),*]))
    }

    /// The name of the one argument of a test that does not exist yet, and an `Option<Word>` for its value.
    pub(super) fn solution(
        &self,
        args: &[Term],
        solutions: &[Option<TokenStream>],
        defined: &Vars,
    ) -> Option<(Ident, TokenStream)> {
        let (at, var): (usize, Var) = args.iter().enumerate().find_map(|(at, arg)| match arg {
            Term::Var(var, _) if !defined.contains(var) => Some((at, *var)),
            _ => None,
        })?;
        let mut known: Vec<Term> = args.to_vec();
        known[at] = Term::Wildcard;
        let (solution, words) = (solutions.get(at)?.as_ref()?, self.words(&known, defined)?);
        Some((self.name(var), code!(__k::computed(|| { let __words = #words; #solution }))))
    }

    fn add_to_verdict(&self, goal: &Goal, defined: &Vars, verdict: &mut Verdict) -> Option<()> {
        let with_words = |args: &[Term], test: &TokenStream| {
            let (words, count) = (self.words(args, defined)?, args.len());
            Some(code!(({ let __words: [__k::Word; #count] = #words; #test })))
        };
        let ground = code!(__search.machine.are_ground(__words).then_some(true)?);
        if verdict.has_effects {
            return None;
        }
        let part = match goal {
            Goal::All(goals) => return goals.iter().try_for_each(|goal| self.add_to_verdict(goal, defined, verdict)),
            Goal::Test { args, verdict: Some(test), .. } => with_words(args, test)?,
            Goal::Native(Native { args, shortcut: Some(Shortcut::Test(test)), .. }) => with_words(args, test)?,
            Goal::Native(Native { args, shortcut: Some(Shortcut::Ground), goal: Some(closure), .. }) => {
                // A test that reads them all gives up by itself.
                let reads_all = |body: &Goal| args.iter().all(|arg| arg.vars().is_subset(&body.uses()));
                if !matches!(&*closure.body, body @ Goal::Native(Native { shortcut: Some(Shortcut::Test(_) | Shortcut::Code { .. }), .. }) if reads_all(body))
                {
                    verdict.parts.push(with_words(args, &ground)?);
                }
                return self.add_to_verdict(&closure.body, defined, verdict);
            }
            Goal::Native(Native { step, args, shortcut: Some(Shortcut::Code { is_pure, is_test: true }), .. }) => {
                (verdict.is_opaque, verdict.has_effects) = (true, !is_pure);
                with_words(args, &code!(#ground && #step.verdict()?))?
            }
            _ => return None,
        };
        verdict.parts.push(part);
        Some(())
    }

    /// Takes the shortcut of `goal`, which is `native`, and gives the goals that this leaves to write.
    pub(super) fn shortcut(
        &mut self,
        goal: &'a Goal,
        native: &'a Native,
        rest: &Rest<'a>,
        block: &mut Block,
    ) -> &'a [Goal] {
        let verdict = self.verdict(std::slice::from_ref(goal), &block.defined);
        if verdict.is_none() && matches!(native.shortcut, Some(Shortcut::Code { .. })) {
            // The code may keep a variable, which taking a head back would free.
            block.end_head();
        }
        let is_value = matches!(native.shortcut, Some(Shortcut::Value(_)));
        let mut words =
            self.build_all(if verdict.is_some() { &[] } else { &native.args[usize::from(is_value)..] }, block);
        words.splice(..0, is_value.then(|| code!(__k::Word::NIL)));
        let (count, mut exit) = (words.len(), block.nested());
        exit.end_head();
        self.jump(goal, rest, &mut exit, Mode::Plain);
        let (exit, words) = (exit.code, code!(let __words: [__k::Word; #count] = [#(#words),*];));
        // The goals that have been woken come first.
        let is_free = std::mem::take(&mut block.may_have_woken).then(|| code!(!__search.is_wanted() &&));
        let (outcome, then): (_, &[Goal]) = match (verdict, &native.shortcut, &native.goal) {
            (Some(verdict), ..) => (verdict.evaluated(), &[]),
            (_, Some(Shortcut::Value(value)), _) => (code!({ #words __k::computed(|| #value) }), &[]),
            (_, Some(Shortcut::Test(test)), _) => {
                (code!({ #words __k::computed(|| ::core::option::Option::Some(#test)) }), &[])
            }
            (_, Some(Shortcut::Due(test)), Some(closure)) => {
                (code!({ #words #test.then_some(true) }), std::slice::from_ref(&closure.body))
            }
            (.., Some(closure)) => (
                code!({ #words __search.machine.are_ground(__words).then_some(true) }),
                std::slice::from_ref(&closure.body),
            ),
            _ => {
                let step = &native.step;
                block.may_have_woken = true;
                (code!({ #words #step.verdict() }), &[])
            }
        };
        let outcome = code!(if #is_free true { #outcome } else { ::core::option::Option::None });
        let outcome = self.temporary(
            block,
            &code!(match #outcome { ::core::option::Option::Some(__sure) => __sure, _ => { #exit } }),
        );
        match native.args.first().filter(|_| is_value) {
            Some(&Term::Var(var, _)) if block.defined.insert(var) => {
                let name = self.name(var);
                block.push(code!(let #name = #outcome;));
            }
            Some(result) => {
                let result = self.build(result, block);
                block.fail_unless(&code!(__search.machine.unify_result(#result, #outcome)));
                block.may_have_woken = true;
            }
            None => block.fail_unless(&code!(#outcome)),
        }
        then
    }

    /// Writes a soft cut as `if` and `else`. Control comes out at the end only if its test cannot be settled in place.
    pub(super) fn branch_on_test(&mut self, soft_cut: &'a Goal, block: &mut Block, step: &mut Step) {
        let (Goal::SoftCut { otherwise, .. }, Some((test, then))) = (soft_cut, soft_cut.test_and_rest()) else {
            return;
        };
        let (mut taken, mut refused) = (block.nested(), block.nested());
        let [in_place, testing]: [Lifetime; 2] =
            [(); 2].map(|()| Lifetime { apostrophe: Span::mixed_site(), ident: self.unused_name() });
        let (mut wanted, mut start) = (block.may_have_woken.then(|| code!(|| __search.is_wanted())), None);
        (taken.fail, taken.may_have_woken, refused.may_have_woken) = (code!(break #testing), false, false);
        if let Some(verdict) = self.verdict(test, &block.defined) {
            let evaluated = verdict.evaluated();
            let holds =
                code!((match #evaluated { ::core::option::Option::Some(__holds) => __holds, _ => break #in_place }));
            taken.fail_unless(&holds);
            if verdict.is_opaque {
                refused.fail_unless(&code!(!__search.machine.has_fault()));
            }
        } else if test.iter().all(Goal::is_check) {
            // Goals that the test woke would be part of it, and might fork.
            wanted = Some(code!(#wanted || __search.machine.has_loose_ends()));
            test.iter().for_each(|goal| self.inline(goal, &mut taken));
            // Constraints that the test has left must be shown to have a solution, which takes steps.
            let may_post: bool = test.iter().any(|goal| matches!(goal, Goal::Test { .. }));
            if may_post {
                taken.push(code! {
                    if __search.machine.has_loose_ends() {
                        __search.machine.retract(__attempt);
                        break #in_place;
                    }
                });
            }
            if may_post || !matches!(conjuncts(std::slice::from_ref(otherwise)), [Goal::Any(arms)] if arms.is_empty()) {
                start = Some(code!(let __attempt = __search.machine.attempt(true);));
                refused.fail_unless(&code!(__search.machine.retract(__attempt)));
            }
        } else {
            return;
        }
        (taken.fail, taken.may_have_woken) = (block.fail.clone(), false);
        self.conjunction(then, &mut taken, step);
        self.conjunction(std::slice::from_ref(otherwise), &mut refused, step);
        let (taken, refused) = (taken.code, refused.code);
        // A test may always hold, and what follows it must not then be reported as unreachable.
        let taken: TokenStream = code!(if false { break #testing; } #taken);
        block.push(code!(#in_place: { if false #wanted { break #in_place; } #start #testing: { #taken } #refused }));
    }
}
