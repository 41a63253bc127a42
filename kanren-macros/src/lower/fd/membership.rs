//! Lowering `subject in low..high` and `subject in list`, where that is a whole condition of `fd!`.
//!
//! The subject is one value or lists of values, and may be unbound until later. So the engine is told its *depth*: how
//! many levels of lists its type has. With `rows: Vec<Vec<u8>>`, the subject of `rows in 1..=9` has depth 2, and the
//! engine waits for those lists where it would take an unbound `rows` for an integer.
//!
//! The depth and the checks come from *kinds*, which are expressions for static types (see `types`). The methods here
//! add such checks to the [`Lowering`], and hidden variables and the user's to the condition's [`Extras`].

use proc_macro2::{Span, TokenStream};

use super::Extras;
use super::posting::posting;
use crate::ir::{Goal, Literal, Term};
use crate::lower::Lowering;
use crate::lower::term::Place;
use crate::lower::types::{common_kind, kind_of_integers};
use crate::syntax::ast;
use crate::syntax::fd::{Expression, Kind};
use crate::tokens::code;

/// What all the tests for one `in` share. In each test, `emit` binds `__words` to a subject and then `right_side`.
struct Membership {
    /// The two ends of the range, or the list.
    right_side: Vec<Term>,
    /// Code that posts the constraint. It sees `__words`, and the subject's `__depth`.
    call: TokenStream,
    /// Code for an `Option<bool>`: whether the constraint holds, if known integers tell that without posting it.
    verdict: Option<TokenStream>,
}

impl Lowering<'_> {
    /// `subject in low..high`, where either end may be left out.
    pub(super) fn in_range(
        &mut self,
        subject: &Expression,
        [low, high]: &[Option<Expression>; 2],
        is_inclusive: bool,
        extras: &mut Extras,
    ) -> Goal {
        let (span, subject): (Span, Term) = (subject.span, self.subject(subject, extras));
        self.check_items(&subject, Some(&kind_of_integers()), span);
        // The engine takes a wildcard for an end that is left out.
        let mut end = |end: &Option<Expression>| end.as_ref().map_or(Term::Wildcard, |end| self.term_for(end, extras));
        let (low, high): (Term, Term) = (end(low), end(high));
        if matches!(low, Term::Literal(Literal::Int(0..), _)) {
            // This range keeps the subject's variables from being negative, so they need no other test for that.
            let bounded = subject.vars();
            extras.may_be_unsigned.retain(|(var, _)| !bounded.contains(var));
        }
        let (site, words) = (self.site(span, &[]), code!(__k::words(&__words)));
        let call = code!(__k::fd::within(&mut __search.machine, &#site, #words, #is_inclusive, __depth));
        let verdict = code!(__k::fd::is_within(&__search.machine, #words, #is_inclusive));
        self.tests_by_depth(subject, &Membership { right_side: vec![low, high], call, verdict: Some(verdict) })
    }

    /// `subject in list`.
    pub(super) fn in_list(&mut self, subject: &Expression, list: &ast::Term, extras: &mut Extras) -> Goal {
        let (span, subject): (Span, Term) = (subject.span, self.subject(subject, extras));
        let list: Term = self.term(list, Place::Argument);
        // The first part of the subject that has a kind sets the kind of all the values, on both sides.
        let mut item_kind: Option<TokenStream> = None;
        subject.each_part(&mut |part| item_kind = item_kind.take().or_else(|| self.kind_of_items(part)));
        self.check_items(&subject, item_kind.as_ref(), span);
        self.check_items(&list, None, span);
        self.check(Some(item_kind.map_or_else(|| code!(__k::ANY_LIST), |item| code!(__k::fd::list(#item)))), &list);
        let site: TokenStream = self.site(span, &[]);
        let call = code!(__k::fd::among(&mut __search.machine, &#site, __k::words(&__words), __depth));
        self.tests_by_depth(subject, &Membership { right_side: vec![list], call, verdict: None })
    }

    /// Lowers the left side of `in`. Arithmetic, as in `x + 1 in 0..9`, is put in a hidden variable.
    fn subject(&mut self, subject: &Expression, extras: &mut Extras) -> Term {
        let Kind::Term(term) = &subject.kind else { return self.term_for(subject, extras) };
        let term: Term = self.term(term, Place::Argument);
        term.each_part(&mut |part| extras.note_variable(part));
        term
    }

    /// One test for `subject`, or one for each part of a written list such as `[x, row]`, whose depths may differ.
    fn tests_by_depth(&mut self, subject: Term, membership: &Membership) -> Goal {
        let may_differ: bool = self.may_have_list_variable(&subject);
        match subject {
            Term::List(items, tail, _) if may_differ => {
                let mut tests: Vec<Goal> = items.into_iter().map(|it| self.tests_by_depth(it, membership)).collect();
                match tail {
                    Some(tail) if self.may_have_list_variable(&tail) => {
                        tests.push(self.tests_by_depth(*tail, membership))
                    }
                    // A tail is a list, though no type says so.
                    Some(tail) => tests.push(self.membership_test(*tail, 1, membership)),
                    None => {}
                }
                Goal::All(tests)
            }
            _ => self.membership_test(subject, 0, membership),
        }
    }

    /// The test that posts the constraint on `subject`. Its depth is `usual_depth`, unless its kind gives one.
    fn membership_test(&mut self, subject: Term, usual_depth: u32, membership: &Membership) -> Goal {
        let Membership { right_side, call, verdict } = membership;
        let kind: Option<(TokenStream, Span)> = self.kind_if_may_be_list(&subject).zip(subject.span());
        let mut args: Vec<Term> = vec![subject];
        args.extend_from_slice(right_side);
        let depth: TokenStream = match kind {
            // The engine's `subject` gives a pair: the depth, and the kind of the items.
            Some((kind, span)) => {
                self.constant(&code!(::core::primitive::u32), code!(@span=> __k::fd::subject({ #kind }).0), &mut args)
            }
            None => code!(&#usual_depth),
        };
        posting(code!({ let __depth = #depth; #call }), args, verdict.clone(), Vec::new())
    }

    fn may_have_list_variable(&self, term: &Term) -> bool {
        let mut found: bool = false;
        term.each_part(&mut |part| found |= self.kind_if_may_be_list(part).is_some());
        found
    }

    /// The kind of a variable, unless it has none or is plainly an integer. Only the compiler can tell a list.
    fn kind_if_may_be_list(&self, term: &Term) -> Option<TokenStream> {
        let &Term::Var(var, _) = term else { return None };
        self.scope[var].kind.clone().filter(|_| self.integer_type(var).is_none())
    }

    /// The kind of the values under all the lists of a variable or a constant: the second of the engine's pair.
    fn kind_of_items(&self, term: &Term) -> Option<TokenStream> {
        let kind: TokenStream = self.kind(term).filter(|_| matches!(term, Term::Var(..) | Term::Constant(_)))?;
        Some(code!(@term.span()?=> __k::fd::subject({ #kind }).1))
    }

    /// Has the compiler check that the values under all the lists of `term` suit `fd!`, and have the `expected` kind.
    fn check_items(&mut self, term: &Term, expected: Option<&TokenStream>, span: Span) {
        match (term, self.kind_of_items(term)) {
            (Term::List(..), _) => term.children().into_iter().for_each(|part| self.check_items(part, expected, span)),
            (&Term::Var(var, _), _) if self.integer_type(var).is_some() => self.check(expected.cloned(), term),
            (_, Some(items)) => {
                let check: TokenStream = match expected {
                    Some(expected) => common_kind(expected, &items, term.span().unwrap_or(span)),
                    None => items,
                };
                self.checks.push(code!(#check;));
            }
            _ => {
                self.check_integer_like(term, span);
                self.check(expected.cloned(), term);
            }
        }
    }
}
