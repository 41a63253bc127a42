//! Running inside a step what would otherwise be steps of its own: Rust code, goals that need not wait, and committed
//! choices whose test cannot fork.
//!
//! Each shortcut is an `Option`. `None` means that it cannot decide, perhaps because a variable is unbound, and the code then
//! takes an *exit* that the caller has written, which runs the goal in a step of its own. *Loose ends* are what a branch has yet
//! to prove or run: constraints, and goals that wait or have been woken.

use proc_macro2::{Ident, Span, TokenStream};
use syn::Lifetime;

use super::build::atom;
use super::step::{Step, conjuncts};
use super::{Block, Emitter};
use crate::ir::{Call, Goal, Native, Shortcut, Target, Term, Var, Vars};
use crate::tokens::code;

/// An expression for whether some goals hold. It binds nothing, and gives up if it cannot tell.
#[derive(Default)]
pub(super) struct Verdict {
    /// Each is an `Option<bool>`.
    parts: Vec<TokenStream>,
    /// Whether it runs Rust code that the macros cannot see into, which may raise an error.
    pub(super) is_opaque: bool,
    /// Whether that code may have effects. It is then the last part, so nothing gives up after it has run.
    pub(super) has_effects: bool,
}

impl Verdict {
    /// An `Option<bool>`.
    pub(super) fn evaluated(&self) -> TokenStream {
        let holds: TokenStream = code!(::core::option::Option::Some(true));
        let both = |later, part| code!((match #part { #holds => #later, __verdict => __verdict }));
        self.parts.iter().rev().cloned().reduce(both).unwrap_or(holds)
    }

    /// A condition for `if`: that the goals are sure to fail.
    pub(super) fn refutes(&self) -> TokenStream {
        let evaluated = self.evaluated();
        code!(let ::core::option::Option::Some(false) = #evaluated)
    }
}

/// A statement that names an `array` of `count` words `__words`. A length that is written out is dear to compile.
pub(super) fn bind_words(array: &TokenStream, count: usize) -> TokenStream {
    let ty: Option<TokenStream> = (count == 0).then(|| code!(: [__k::Word; 0]));
    code!(let __words #ty = #array;)
}

/// The test of a soft cut, while it is written to run in place.
struct Trial<'l> {
    /// The block to leave if the test needs steps after all.
    in_place: &'l Lifetime,
    /// Whether code that leaves that block has been written.
    may_give_up: bool,
    /// Whether code since the last check for loose ends may have made some.
    may_have_constrained: bool,
    /// Whether code with effects has been written, after which the test may not give up.
    has_run_effects: bool,
}

impl Trial<'_> {
    fn give_up(&mut self, block: &mut Block) {
        let in_place: &Lifetime = self.in_place;
        block.push(code!(__search.machine.retract(__attempt); break #in_place;));
        self.may_give_up = true;
    }

    /// Gives up if the test has touched constraints or woken goals. Those are part of it, and to prove them takes steps.
    fn check_loose_ends(&mut self, block: &mut Block) {
        if std::mem::take(&mut self.may_have_constrained) {
            let mut exit: Block = block.nested();
            self.give_up(&mut exit);
            let exit: TokenStream = exit.code;
            block.push(code!(if __search.machine.has_touched_loose_ends(__attempt) { #exit }));
        }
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
        Some((self.name(var), code!(({ let __words = #words; #solution }))))
    }

    fn add_to_verdict(&self, goal: &Goal, defined: &Vars, verdict: &mut Verdict) -> Option<()> {
        let with_words = |args: &[Term], test: &TokenStream| {
            let binding: TokenStream = bind_words(&self.words(args, defined)?, args.len());
            Some(code!(({ #binding #test })))
        };
        let ground = code!(__search.machine.are_ground(__words));
        if verdict.has_effects {
            return None;
        }
        let part = match goal {
            Goal::All(goals) => return goals.iter().try_for_each(|goal| self.add_to_verdict(goal, defined, verdict)),
            Goal::Test { args, verdict: Some(test), .. }
            | Goal::Native(Native { args, shortcut: Some(Shortcut::Test(test)), .. }) => with_words(args, test)?,
            Goal::Native(Native { args, shortcut: Some(Shortcut::Ground), goal: Some(closure), .. }) => {
                // A test that reads them all gives up by itself.
                let reads_all = |body: &Goal| args.iter().all(|arg| arg.vars().is_subset(&body.uses()));
                if !matches!(&*closure.body, body @ Goal::Native(Native { shortcut: Some(Shortcut::Test(_) | Shortcut::Code { .. }), .. }) if reads_all(body))
                {
                    verdict.parts.push(with_words(args, &code!(#ground.then_some(true)))?);
                }
                return self.add_to_verdict(&closure.body, defined, verdict);
            }
            Goal::Native(Native { step, args, shortcut: Some(Shortcut::Code { is_pure, is_test: true }), .. }) => {
                (verdict.is_opaque, verdict.has_effects) = (true, !is_pure);
                with_words(args, &code!(if #ground { #step.verdict() } else { ::core::option::Option::None }))?
            }
            _ => return None,
        };
        verdict.parts.push(part);
        Some(())
    }

    /// Takes the shortcut of `goal`, which is `native`, and gives the goals that this leaves to write. `give_up` writes what
    /// happens if the shortcut cannot decide.
    pub(super) fn shortcut(
        &mut self,
        goal: &'a Goal,
        native: &'a Native,
        block: &mut Block,
        give_up: impl FnOnce(&mut Self, &mut Block),
    ) -> &'a [Goal] {
        let verdict = self.verdict(std::slice::from_ref(goal), &block.defined);
        if verdict.is_none() && matches!(native.shortcut, Some(Shortcut::Code { .. })) {
            // The code may keep a variable, which taking a head back would free.
            block.end_head();
        }
        let is_value = matches!(native.shortcut, Some(Shortcut::Value(_)));
        let mut words =
            self.build_all(if verdict.is_some() { &[] } else { &native.args[usize::from(is_value)..] }, block);
        // The first word is the result, which a `Value` shortcut gives and does not read.
        words.splice(..0, is_value.then(|| code!(__k::Word::NIL)));
        let (count, mut exit) = (words.len(), block.nested());
        give_up(self, &mut exit);
        block.walked = None;
        let (words, mut may_wake) = (bind_words(&code!([#(#words),*]), count), false);
        let (outcome, then): (_, &[Goal]) = match (verdict, &native.shortcut, &native.goal) {
            (Some(verdict), ..) => (verdict.evaluated(), &[]),
            (_, Some(Shortcut::Value(outcome) | Shortcut::Test(outcome)), _) => (code!({ #words #outcome }), &[]),
            (_, Some(Shortcut::Due(test)), Some(closure)) => {
                (code!({ #words #test.then_some(true) }), std::slice::from_ref(&closure.body))
            }
            (.., Some(closure)) => (
                code!({ #words __search.machine.are_ground(__words).then_some(true) }),
                std::slice::from_ref(&closure.body),
            ),
            _ => {
                let step = &native.step;
                may_wake = true;
                (code!({ #words #step.verdict() }), &[])
            }
        };
        let outcome: Ident = self.decided(&outcome, &exit, block);
        block.may_have_woken = may_wake;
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

    /// Runs `call` inside the step. `give_up` takes its arguments, and writes what happens if it is no constraint.
    pub(super) fn check(
        &mut self,
        call: &Call,
        block: &mut Block,
        give_up: impl FnOnce(&mut Self, &[TokenStream], &mut Block),
    ) {
        let args: Vec<TokenStream> = self.build_all(&call.args, block);
        let mut exit: Block = block.nested();
        give_up(self, &args, &mut exit);
        let outcome: TokenStream = match &call.target {
            Target::Link(link) => code!(__search.check(&#link, &[#(#args),*])),
            Target::Captured(callee) => {
                let callee: Ident = self.name(*callee);
                code!(__search.check_captured(#callee, &[#(#args),*]))
            }
            _ => code!(::core::option::Option::None),
        };
        let holds: Ident = self.decided(&outcome, &exit, block);
        block.fail_unless(&code!(#holds));
        (block.may_have_woken, block.walked) = (!args.is_empty(), None);
    }

    /// The name of the value of `outcome`, an `Option`. If there is none, or goals have been woken, the step takes the `exit`.
    fn decided(&mut self, outcome: &TokenStream, Block { code: exit, .. }: &Block, block: &mut Block) -> Ident {
        let mut outcome: TokenStream = outcome.clone();
        if std::mem::take(&mut block.may_have_woken) {
            outcome = code!(if __search.is_wanted() { ::core::option::Option::None } else { #outcome });
        }
        self.temporary(block, &code!(match #outcome { ::core::option::Option::Some(__sure) => __sure, _ => { #exit } }))
    }

    /// Writes a soft cut as `if` and `else`. Control comes out at the end only if its test cannot be decided in place.
    ///
    /// ```text
    /// 'in_place: {
    ///     if goals have been woken { break 'in_place }
    ///     if its patterns may match { 'testing: { the test, which may break either; what follows it } undo the test }
    ///     otherwise
    /// }
    /// ```
    pub(super) fn branch_on_test(&mut self, soft_cut: &'a Goal, block: &mut Block, step: &mut Step) {
        let (Goal::SoftCut { otherwise, .. }, Some((test, then))) = (soft_cut, soft_cut.test_and_rest()) else {
            return;
        };
        let mut may_match: Vec<Option<TokenStream>> = std::mem::take(&mut block.may_match);
        if may_match.is_empty() {
            may_match = self.committed_selection(soft_cut, block);
        }
        let (mut taken, mut refused) = (block.nested(), block.nested());
        let (is_selected, mut retraction) = (may_match.pop().flatten().unwrap_or_else(|| code!(true)), block.nested());
        if matches!(&**otherwise, Goal::SoftCut { .. }) && otherwise.has_shortcut() {
            refused.may_match = may_match;
        }
        let mut label = || Lifetime { apostrophe: Span::mixed_site(), ident: self.unused_name() };
        let (in_place, testing): (Lifetime, Lifetime) = (label(), label());
        let (mut wanted, mut start) = (block.may_have_woken.then(|| code!(|| __search.is_wanted())), None);
        (taken.fail, taken.may_have_woken, refused.may_have_woken) = (code!(break #testing), false, false);
        if let Some(verdict) = self.verdict(test, &block.defined) {
            let evaluated = verdict.evaluated();
            let holds =
                code!((match #evaluated { ::core::option::Option::Some(__holds) => __holds, _ => break #in_place }));
            taken.fail_unless(&holds);
            if verdict.is_opaque {
                retraction.fail_unless(&code!(!__search.machine.has_fault()));
            }
        } else {
            let mut trial =
                Trial { in_place: &in_place, may_give_up: false, may_have_constrained: false, has_run_effects: false };
            if !self.try_in_place(test, &mut trial, &mut taken) {
                return;
            }
            trial.check_loose_ends(&mut taken);
            if trial.has_run_effects {
                // The test must not give up after them.
                wanted = Some(code!(#wanted || __search.machine.has_loose_ends()));
            }
            let is_last: bool =
                matches!(conjuncts(std::slice::from_ref(otherwise)), [Goal::Any(arms)] if arms.is_empty());
            if trial.may_give_up || !is_last {
                start = Some(code!(let __attempt = __search.machine.attempt(true);));
                taken.push(code!(__search.machine.confirm(__attempt);));
                retraction.fail_unless(&code!(__search.machine.retract(__attempt)));
            }
        }
        (taken.fail, taken.may_have_woken) = (block.fail.clone(), false);
        self.conjunction(then, &mut taken, step);
        self.conjunction(std::slice::from_ref(otherwise), &mut refused, step);
        let (taken, retraction, refused) = (taken.code, retraction.code, refused.code);
        // A test may always hold, and what follows it must not then be reported as unreachable.
        let taken: TokenStream = code!(if false { break #testing; } #taken);
        block.push(code!(#in_place: {
            if false #wanted { break #in_place; }
            if #is_selected { #start #testing: { #taken } #retraction }
            #refused
        }));
    }

    /// Writes `goals`, which are part of the test of a soft cut; `false` if they cannot be tried and taken back.
    fn try_in_place(&mut self, goals: &'a [Goal], trial: &mut Trial<'_>, block: &mut Block) -> bool {
        goals.iter().all(|goal| match goal {
            Goal::All(inner) => {
                let is_written: bool = self.try_in_place(inner, trial, block);
                trial.check_loose_ends(block);
                is_written
            }
            Goal::Unify(..) | Goal::Differ(..) | Goal::OpenScope => {
                self.inline(goal, block);
                trial.may_have_constrained = true;
                true
            }
            // To give up now would run the effects again.
            _ if trial.has_run_effects => false,
            Goal::Test { .. } => {
                self.inline(goal, block);
                trial.may_have_constrained = true;
                true
            }
            Goal::Constraint(call) => {
                self.check(call, block, |_, _, exit| trial.give_up(exit));
                trial.may_have_constrained |= !call.args.is_empty();
                trial.check_loose_ends(block);
                true
            }
            Goal::Native(native) => {
                let verdict: Option<Verdict> = self.verdict(std::slice::from_ref(goal), &block.defined);
                if verdict.is_none() && matches!(native.shortcut, Some(Shortcut::Code { .. })) {
                    return false;
                }
                trial.check_loose_ends(block);
                trial.has_run_effects = verdict.is_some_and(|verdict| verdict.has_effects);
                let then: &[Goal] = self.shortcut(goal, native, block, |_, exit| trial.give_up(exit));
                trial.may_have_constrained = block.may_have_woken;
                self.try_in_place(then, trial, block)
            }
            _ => false,
        })
    }
}
