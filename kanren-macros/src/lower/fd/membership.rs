//! `in` as a goal of its own, where either side may be a list that is known only at run time.

use proc_macro2::{Span, TokenStream};

use super::Auxiliaries;
use super::posting::posting;
use crate::ir::{Goal, Literal, Term, Var};
use crate::lower::Lowering;
use crate::lower::term::Place;
use crate::lower::types::kind_of_integers;
use crate::syntax::ast;
use crate::syntax::fd::{Expression, Kind};
use crate::tokens::code;

const SIGNED: [&str; 6] = ["i8", "i16", "i32", "i64", "i128", "isize"];
const UNSIGNED: [&str; 6] = ["u8", "u16", "u32", "u64", "u128", "usize"];

impl Lowering<'_> {
    pub(super) fn in_range(
        &mut self,
        subject: &Expression,
        ends: &[Option<Expression>; 2],
        is_inclusive: bool,
        auxiliaries: &mut Auxiliaries,
    ) -> Goal {
        let (span, subject): (Span, Term) = (subject.span, self.subject(subject, auxiliaries));
        self.check_items(&subject, Some(&kind_of_integers()), span);
        let ends: [Term; 2] =
            ends.each_ref().map(|end| end.as_ref().map_or(Term::Wildcard, |end| self.named(end, auxiliaries)));
        if matches!(ends[0], Term::Literal(Literal::Int(0..), _)) {
            auxiliaries.variables.retain(|(var, _)| !subject.vars().contains(var));
        }
        let (call, verdict) = self.within(is_inclusive, span);
        self.each_subject(subject, &ends, Some(verdict), &call)
    }

    pub(super) fn in_list(&mut self, subject: &Expression, list: &ast::Term, auxiliaries: &mut Auxiliaries) -> Goal {
        let (span, subject): (Span, Term) = (subject.span, self.subject(subject, auxiliaries));
        let (mut first, list): (Option<TokenStream>, Term) = (None, self.term(list, Place::Argument));
        subject.each_part(&mut |part| first = first.take().or_else(|| self.kind_of_items(part)));
        self.check_items(&subject, first.as_ref(), span);
        self.check_items(&list, None, span);
        self.check(Some(first.map_or_else(|| code!(__k::ANY_LIST), |item| code!(__k::fd::list(#item)))), &list);
        let site: TokenStream = self.site(span, &[]);
        let call = code!(__k::fd::among(&mut __search.machine, &#site, __k::words(&__words), __depth));
        self.each_subject(subject, &[list], None, &call)
    }

    /// The test that keeps a variable from being negative, if it may be declared as unsigned.
    pub(super) fn not_negative(&mut self, var: Var, span: Span) -> Option<Goal> {
        let ty: TokenStream = self.declared_type(var).filter(|_| !self.is_written_as(var, &SIGNED))?;
        let mut args: Vec<Term> = vec![Term::Var(var, span)];
        let depth: TokenStream = match self.is_written_as(var, &UNSIGNED) {
            true => code!(&::core::option::Option::Some(0)),
            false => self.constant(
                &code!(::core::option::Option<::core::primitive::u32>),
                code!(#ty.unsigned_depth()),
                &mut args,
            ),
        };
        let site: TokenStream = self.site(span, &[]);
        let call = code!(__k::fd::not_negative(#depth, &mut __search.machine, &#site, __words[0]));
        let verdict = code!(__k::fd::is_not_negative(#depth, &__search.machine, __words[0]));
        Some(Goal::declaration(call, args, verdict))
    }

    /// Whether the type of `var` is written as one of Rust's integers.
    pub(super) fn is_integer(&self, var: Var) -> bool {
        self.is_written_as(var, &SIGNED) || self.is_written_as(var, &UNSIGNED)
    }

    fn is_written_as(&self, var: Var, types: &[&str]) -> bool {
        self.scope[var].ty.as_ref().is_some_and(|ty| types.contains(&&*ty.to_string()))
    }

    /// The call that posts a range, which sees `__depth`, and its verdict.
    fn within(&self, is_inclusive: bool, span: Span) -> (TokenStream, TokenStream) {
        let (site, words) = (self.site(span, &[]), code!(__k::words(&__words)));
        let call = code!(__k::fd::within(&mut __search.machine, &#site, #words, #is_inclusive, __depth));
        (call, code!(__k::fd::is_within(&__search.machine, #words, #is_inclusive)))
    }

    /// The tests for `subject in ..`, whose other terms are `ends`. `call` sees `__depth`: how many levels of lists the subject is
    /// declared with, which the engine waits for. Each part of a written list may have a depth of its own.
    fn each_subject(&mut self, subject: Term, ends: &[Term], verdict: Option<TokenStream>, call: &TokenStream) -> Goal {
        let has_rows = |term: &Term| {
            let mut found: bool = false;
            term.each_part(&mut |part| found |= self.list_kind(part).is_some());
            found
        };
        if let (true, Term::List(items, tail, span)) = (has_rows(&subject), &subject) {
            let rest = tail.as_deref().cloned().map(|tail| match has_rows(&tail) {
                true => tail,
                false => Term::List(Vec::new(), Some(tail.into()), *span),
            });
            let parts: Vec<Term> = items.iter().cloned().chain(rest).collect();
            return Goal::All(
                parts.into_iter().map(|part| self.each_subject(part, ends, verdict.clone(), call)).collect(),
            );
        }
        let (subject, least): (Term, u32) = match subject {
            Term::List(items, Some(tail), _) if items.is_empty() => (*tail, 1),
            other => (other, 0),
        };
        let mut args: Vec<Term> = [std::slice::from_ref(&subject), ends].concat();
        let declared = self
            .list_kind(&subject)
            .zip(subject.span())
            .map(|(kind, span)| code!(@span=> __k::fd::subject({ #kind }).0));
        let depth: TokenStream =
            declared.map_or(code!(&#least), |depth| self.constant(&code!(::core::primitive::u32), depth, &mut args));
        posting(code!({ let __depth = #depth; #call }), args, verdict, Vec::new())
    }

    /// The kind of a variable that may be declared as a list.
    fn list_kind(&self, term: &Term) -> Option<TokenStream> {
        let &Term::Var(var, _) = term else { return None };
        self.scope[var].kind.clone().filter(|_| !self.is_integer(var))
    }

    /// The left side of `in`, which may be a list.
    fn subject(&mut self, subject: &Expression, auxiliaries: &mut Auxiliaries) -> Term {
        let Kind::Term(term) = &subject.kind else { return self.named(subject, auxiliaries) };
        let term: Term = self.term(term, Place::Argument);
        term.each_part(&mut |part| auxiliaries.note(part));
        term
    }

    /// The kind of what a variable or a constant holds under all its lists.
    fn kind_of_items(&self, term: &Term) -> Option<TokenStream> {
        let kind: TokenStream = self.kind(term).filter(|_| matches!(term, Term::Var(..) | Term::Constant(_)))?;
        Some(code!(@term.span()?=> __k::fd::subject({ #kind }).1))
    }

    /// Checks what `term` holds under all its lists against the `expected` kind.
    fn check_items(&mut self, term: &Term, expected: Option<&TokenStream>, span: Span) {
        match (term, self.kind_of_items(term)) {
            (Term::List(..), _) => term.children().into_iter().for_each(|part| self.check_items(part, expected, span)),
            (&Term::Var(var, _), _) if self.is_integer(var) => self.check(expected.cloned(), term),
            (_, Some(items)) => {
                let met = expected
                    .map(|expected| crate::lower::types::meeting(expected, &items, term.span().unwrap_or(span)));
                let check: TokenStream = met.unwrap_or(items);
                self.checks.push(code!(#check;));
            }
            _ => {
                self.check_ordinal(term, span);
                self.check(expected.cloned(), term);
            }
        }
    }
}
