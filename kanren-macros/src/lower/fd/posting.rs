//! The goals that post the formulas of `fd!`.
//!
//! Each is a `Goal::Test`, whose call posts the constraint. It also has two shortcuts for operands that are known: a
//! *verdict*, which evaluates the formula, and *solutions*, which compute the one unknown of an equation such as
//! `n == m + 1`. In all three, `emit` binds `__words` to the operands.

use proc_macro2::{Span, TokenStream};

use super::expression::Operands;
use super::formula::{Factor, Formula, Relation, Sum};
use crate::ir::{Goal, Term};
use crate::lower::Lowering;
use crate::tokens::code;

/// The engine keeps the operands of a formula that is not linear in one tuple.
const MAX_OPERANDS: usize = 255;
/// Each solution is as long as its equation, so only this many are worked out.
const MAX_SOLVED: usize = 8;

/// A test that posts a constraint.
pub(super) fn posting(
    call: TokenStream,
    args: Vec<Term>,
    verdict: Option<TokenStream>,
    solutions: Vec<Option<TokenStream>>,
) -> Goal {
    Goal::Test { call, args, verdict, solutions, opposite: None, is_repeatable: false }
}

impl Lowering<'_> {
    /// As [`post`](Self::post). For `==` and `!=`, the test also tells explanations how to post the other one.
    pub(super) fn post_with_opposite(&mut self, formula: Formula, operands: &Operands, span: Span) -> Goal {
        let mut test: Goal = self.post(&formula, operands, span);
        if let (Goal::Test { opposite, args, .. }, Formula::Compare(Relation::Equals | Relation::Differs, _)) =
            (&mut test, &formula)
        {
            let call: TokenStream = general_call(&self.site(span, &[]), &formula.negated());
            *opposite = (args.len() <= MAX_OPERANDS).then(|| self.on_integers(call, operands, span));
        }
        test
    }

    /// The test that posts `formula`.
    pub(super) fn post(&mut self, formula: &Formula, operands: &Operands, span: Span) -> Goal {
        let (site, count): (TokenStream, usize) = (self.site(span, &[]), operands.terms.len());
        let verdict: TokenStream = match formula {
            Formula::Compare(relation, sum) if sum.terms.len() == count && sum.is_plain() => {
                let sum: TokenStream = sum.as_arguments();
                code!(__k::fd::holds(#relation, #sum))
            }
            _ => {
                let (computed, all) = (formula.computed(), 0..count);
                code!(__k::computed(|| {
                    #(__k::fd::known(&__search.machine, __words[#all])?;)*
                    ::core::option::Option::Some(#computed)
                }))
            }
        };
        // Operands that are only compared with each other may be values of an enumeration.
        let is_compared: bool = !operands.classes().is_empty();
        let linear = |Sum { terms, constant }: &Sum, relation: &Relation, words: TokenStream| {
            let coefficients = terms.iter().map(|(coefficient, _)| coefficient);
            code!(__k::fd::linear(
                &mut __search.machine, &#site, #words, #relation, &[#(#coefficients),*], #constant, #is_compared
            ))
        };
        if count > MAX_OPERANDS && !matches!(formula, Formula::Compare(_, sum) if sum.is_linear()) {
            let message = format!("this has more than {MAX_OPERANDS} operands; name a part of it with a variable");
            self.diagnostics.error(span, message);
        }
        let call: TokenStream = match formula {
            Formula::Compare(relation, sum) if sum.is_linear() => linear(sum, relation, factors(sum)),
            // The parts that are not linear are often known, and then what is left is linear.
            Formula::Compare(relation, sum) => {
                let (words, linear, general) =
                    (factors(sum), linear(sum, relation, code!(__known)), general_call(&site, formula));
                code!((match __k::computed(|| ::core::option::Option::Some(#words)) {
                    ::core::option::Option::Some(__known) => #linear,
                    ::core::option::Option::None => #general,
                }))
            }
            _ => {
                let general: TokenStream = self.on_integers(general_call(&site, formula), operands, span);
                code!(#verdict.unwrap_or_else(|| #general))
            }
        };
        let solutions: Vec<Option<TokenStream>> = (0..count.min(MAX_SOLVED)).map(|at| formula.solved_for(at)).collect();
        posting(call, operands.terms.clone(), Some(verdict), solutions)
    }

    /// `call`, after integers have been put in place of the finite values among `__words`.
    fn on_integers(&self, call: TokenStream, operands: &Operands, span: Span) -> TokenStream {
        let classes: Vec<Vec<usize>> = operands.classes();
        if classes.is_empty() {
            return call;
        }
        let (site, count) = (self.site(span, &[]), operands.terms.len());
        let classes = classes.iter().map(|class| code!(&[#(#class),*]));
        let goal = code!(|__search: &mut __k::Search, __words: [__k::Word; #count]| #call);
        code!(__k::fd::on_integers(__search, &#site, __k::words(&__words[..]), &[#(#classes),*], #goal))
    }
}

/// The call that can post any formula.
fn general_call(site: &TokenStream, formula: &Formula) -> TokenStream {
    code!(__k::fd::formula(&mut __search.machine, &#site, &__words[..], const { &#formula }))
}

/// An array of the words for the factors of a sum, which gives up by `?` on one that is neither an operand nor known.
fn factors(sum: &Sum) -> TokenStream {
    let words = sum.terms.iter().map(|(_, factor)| match (factor, factor.computed()) {
        (Factor::Operand(at), _) => code!(__words[#at]),
        (_, value) => code!(__k::fd::small(#value)?),
    });
    code!([#(#words),*])
}
