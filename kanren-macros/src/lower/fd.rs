//! Lowering `fd!`. Each condition joined by `&&` becomes a test of its own, which posts it.

use proc_macro2::{Span, TokenStream};

use super::Lowering;
use super::formula::{Factor, Formula, Relation, Sum};
use super::term::Place;
use crate::ir::{Goal, Literal, Term};
use crate::syntax::ast;
use crate::syntax::fd::{Comparison, Expression, Kind};
use crate::tokens::code;

/// The engine keeps the operands of a formula that is not linear in one tuple.
const MAX_OPERANDS: usize = 255;
/// Each solution is as long as its equation, so only this many are worked out.
const MAX_SOLVED: usize = 8;

const INTEGERS: [&str; 12] = ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"];

fn posting(
    call: TokenStream,
    args: Vec<Term>,
    verdict: Option<TokenStream>,
    solutions: Vec<Option<TokenStream>>,
) -> Goal {
    let count: usize = args.len();
    let function: TokenStream = code!((|__search: &mut __k::Search, __words: [__k::Word; #count]| #call));
    Goal::Test { function, args, verdict, solutions, opposite: None, is_repeatable: false }
}

impl Lowering<'_> {
    pub(super) fn integer_goal(&mut self, condition: &Expression) -> Goal {
        let (span, mut goals) = (condition.span, Vec::new());
        let goal = match &condition.kind {
            Kind::And(parts) => Goal::All(parts.iter().map(|part| self.integer_goal(part)).collect()),
            Kind::InRange { subject, ends, is_inclusive } => {
                let subject: Term = self.subject(subject, &mut goals);
                let ends: Vec<Term> = ends
                    .iter()
                    .map(|end| end.as_ref().map_or(Term::Wildcard, |end| self.named(end, &mut goals)))
                    .collect();
                let (site, words) = (self.site(span, &[]), code!(__k::words(&__words)));
                let verdict = code!(__k::fd::is_within(&__search.machine, #words, #is_inclusive)?);
                let call = code!(__k::fd::within(&mut __search.machine, &#site, #words, #is_inclusive, __depth));
                self.each_subject(subject, &ends, Some(verdict), &call)
            }
            Kind::InList(subject, list) => {
                let (subject, list) = (self.subject(subject, &mut goals), self.term(list, Place::Argument));
                self.check(Some(code!(__k::of::<::std::vec::Vec<i64>>())), &list);
                let site: TokenStream = self.site(span, &[]);
                let call = code!(__k::fd::among(&mut __search.machine, &#site, __k::words(&__words), __depth));
                self.each_subject(subject, &[list], None, &call)
            }
            _ => {
                let mut operands = Vec::new();
                let formula = self.formula(condition, &mut operands);
                let mut test: Goal = self.post(&formula, operands, span);
                if let (Goal::Test { opposite, args, .. }, Formula::Compare(Relation::Equals | Relation::Differs, _)) =
                    (&mut test, &formula)
                {
                    let (site, formula) = (self.site(span, &[]), formula.negated());
                    let call = code!(__k::fd::formula(&mut __search.machine, &#site, __words, const { &#formula }));
                    *opposite = (args.len() <= MAX_OPERANDS).then_some(call);
                }
                test
            }
        };
        goals.push(goal);
        self.after_evaluations(|_| Goal::All(goals))
    }

    fn post(&mut self, formula: &Formula, operands: Vec<Term>, span: Span) -> Goal {
        let site: TokenStream = self.site(span, &[]);
        let general = code!(__k::fd::formula(&mut __search.machine, &#site, &__words, const { &#formula }));
        let (computed, all) = (formula.computed(), 0..operands.len());
        let verdict = code!(({ #(__k::fd::known(&__search.machine, __words[#all])?;)* #computed }));
        let Formula::Compare(relation, Sum { terms, constant }) = formula else {
            self.check_count(&operands, span);
            let known = code!(__k::computed(|| ::core::option::Option::Some(#verdict)));
            return posting(code!(#known.unwrap_or_else(|| #general)), operands, Some(verdict), Vec::new());
        };
        // The parts that are not linear are often known, and then what is left is.
        let (coefficients, words): (Vec<i64>, Vec<TokenStream>) = (terms.iter())
            .map(|(coefficient, factor)| match (factor, factor.computed()) {
                (Factor::Operand(at), _) => (coefficient, code!(__words[#at])),
                (_, value) => (coefficient, code!(__k::fd::small(#value)?)),
            })
            .unzip();
        let linear = |words| code!(__k::fd::linear(&mut __search.machine, &#site, #words, #relation, &[#(#coefficients),*], #constant));
        let call = if terms.iter().all(|term| matches!(term.1, Factor::Operand(_))) {
            linear(code!([#(#words),*]))
        } else {
            self.check_count(&operands, span);
            let linear = linear(code!(__known));
            code!((match __k::computed(|| ::core::option::Option::Some([#(#words),*])) {
                ::core::option::Option::Some(__known) => #linear,
                ::core::option::Option::None => #general,
            }))
        };
        let solutions: Vec<Option<TokenStream>> =
            (0..operands.len().min(MAX_SOLVED)).map(|at| formula.solved_for(at)).collect();
        posting(call, operands, Some(verdict), solutions)
    }

    fn check_count(&mut self, operands: &[Term], span: Span) {
        if operands.len() > MAX_OPERANDS {
            let message = format!("this has more than {MAX_OPERANDS} operands; name a part of it with a variable");
            self.diagnostics.error(span, message);
        }
    }

    /// The tests for `subject in ..`, whose other terms are `ends`. `call` sees `__depth`: how many levels of lists the subject is
    /// declared with, which the engine waits for. Each part of a written list may have a depth of its own.
    fn each_subject(&mut self, subject: Term, ends: &[Term], verdict: Option<TokenStream>, call: &TokenStream) -> Goal {
        let mut has_rows: bool = false;
        subject.each_part(&mut |part| has_rows |= self.list_kind(part).is_some());
        if let (true, Term::List(items, tail, span)) = (has_rows, &subject) {
            let is_declared = |tail: &Term| self.list_kind(tail).is_some();
            let rest = tail.as_deref().cloned().map(|tail| match is_declared(&tail) {
                true => tail,
                false => Term::List(Vec::new(), Some(tail.into()), *span),
            });
            let parts: Vec<Term> = items.iter().cloned().chain(rest).collect();
            return Goal::All(
                parts.into_iter().map(|part| self.each_subject(part, ends, verdict.clone(), call)).collect(),
            );
        }
        let kind: Option<TokenStream> = self.list_kind(&subject);
        let (subject, least): (Term, u32) = match subject {
            Term::List(items, Some(tail), _) if items.is_empty() => (*tail, 1),
            other => (other, 0),
        };
        let mut args: Vec<Term> = [&[subject], ends].concat();
        let depth = kind.map_or(code!(&#least), |kind| self.constant(code!(__k::fd::integers({ #kind })), &mut args));
        posting(code!({ let __depth = #depth; #call }), args, verdict, Vec::new())
    }

    /// The kind of a variable that may be declared as a list.
    fn list_kind(&self, term: &Term) -> Option<TokenStream> {
        let Term::Var(var, _) = term else { return None };
        let is_integer = |ty: &TokenStream| INTEGERS.contains(&&*ty.to_string());
        self.scope[*var].kind.clone().filter(|_| !self.scope[*var].ty.as_ref().is_some_and(is_integer))
    }

    /// The left side of `in`, which may be a list.
    fn subject(&mut self, subject: &Expression, goals: &mut Vec<Goal>) -> Term {
        let Kind::Term(term) = &subject.kind else { return self.named(subject, goals) };
        let term = self.term(term, Place::Argument);
        self.check_integers(&term, subject.span);
        term
    }

    fn check_integers(&mut self, term: &Term, span: Span) {
        match (term, self.kind(term)) {
            (Term::List(..), _) => term.children().into_iter().for_each(|part| self.check_integers(part, span)),
            (Term::Var(..) | Term::Constant(_), Some(kind)) => {
                self.checks.push(code!(@term.span().unwrap_or(span)=> __k::fd::integers({ #kind });));
            }
            _ => self.check_integer(term, span),
        }
    }

    fn check_integer(&mut self, term: &Term, span: Span) {
        match term {
            Term::Var(..) | Term::Constant(_) => self.check(Some(code!(__k::of::<i64>())), term),
            Term::Blank | Term::Literal(Literal::Int(_), _) => {}
            _ => self.diagnostics.error(term.span().unwrap_or(span), "expected an integer; `fd!` works only on those"),
        }
    }

    /// A term for the expression: itself, or a new variable that one more of `goals` makes equal to it.
    fn named(&mut self, expression: &Expression, goals: &mut Vec<Goal>) -> Term {
        let (mut operands, span) = (Vec::new(), expression.span);
        let sum = self.sum(expression, &mut operands);
        match (&sum.terms[..], i64::try_from(sum.constant)) {
            ([], Ok(value)) => return Term::Literal(Literal::Int(value), span),
            ([(1, Factor::Operand(0))], Ok(0)) => return operands.remove(0),
            _ => {}
        }
        let value = Term::Var(self.scope.hidden("value"), span);
        let formula = Formula::compare(Comparison::Equal, Sum::of(Factor::Operand(operands.len())), sum);
        operands.push(value.clone());
        goals.push(self.post(&formula, operands, span));
        value
    }

    fn formula(&mut self, condition: &Expression, operands: &mut Vec<Term>) -> Formula {
        let mut all = |parts: &[Expression]| parts.iter().map(|part| self.formula(part, operands)).collect();
        match &condition.kind {
            Kind::And(parts) => Formula::And(all(parts)),
            Kind::Or(parts) => Formula::Or(all(parts)),
            Kind::Not(inner) => self.formula(inner, operands).negated(),
            Kind::Compare(comparison, sides) => {
                Formula::compare(*comparison, self.sum(&sides[0], operands), self.sum(&sides[1], operands))
            }
            Kind::InRange { subject, ends, is_inclusive } => {
                let subjects = self.subjects(subject, operands);
                let comparisons =
                    [Comparison::AtLeast, if *is_inclusive { Comparison::AtMost } else { Comparison::Less }];
                let mut parts = Vec::new();
                for (comparison, end) in comparisons.into_iter().zip(&**ends) {
                    let Some(end) = end.as_ref().map(|end| self.sum(end, operands)) else { continue };
                    parts.extend(subjects.iter().map(|x| Formula::compare(comparison, x.clone(), end.clone())));
                }
                Formula::And(parts)
            }
            Kind::InList(subject, ast::Term::List { items, tail: None, span }) => {
                let subjects = self.subjects(subject, operands);
                let items: Vec<Sum> = items.iter().map(|item| self.operand(item, *span, operands)).collect();
                let equals = |x: &Sum, item: &Sum| Formula::compare(Comparison::Equal, x.clone(), item.clone());
                let is_among = |x| Formula::Or(items.iter().map(|item| equals(x, item)).collect());
                Formula::And(subjects.iter().map(is_among).collect())
            }
            other => {
                let message = if let Kind::InList(..) = other {
                    "under `||` or `!`, the list after `in` must be written out, as in `x in [1, 3, 4]`"
                } else {
                    "expected a condition, but this is an integer; compare it, as in `x + 1 == y` or `!(x in 1..=9)`"
                };
                self.diagnostics.error(condition.span, message);
                Formula::And(Vec::new())
            }
        }
    }

    /// The left side of an `in` under `||` or `!`.
    fn subjects(&mut self, subject: &Expression, operands: &mut Vec<Term>) -> Vec<Sum> {
        match &subject.kind {
            Kind::Term(ast::Term::List { items, tail: None, span }) => {
                items.iter().map(|item| self.operand(item, *span, operands)).collect()
            }
            _ => vec![self.sum(subject, operands)],
        }
    }

    fn sum(&mut self, expression: &Expression, operands: &mut Vec<Term>) -> Sum {
        match &expression.kind {
            Kind::Term(term) => self.operand(term, expression.span, operands),
            Kind::Sum(terms) => {
                terms.iter().fold(Sum::default(), |sum, (sign, term)| sum.plus(self.sum(term, operands).times(*sign)))
            }
            Kind::Abs(inner) => Sum::of(Factor::Abs(self.sum(inner, operands))),
            Kind::Apply(operator, sides) => {
                self.sum(&sides[0], operands).apply(*operator, self.sum(&sides[1], operands))
            }
            _ => {
                let message = "expected an integer, but this is a condition; to count it, write \
                    `b == 1 && condition || b == 0 && !(condition)`";
                self.diagnostics.error(expression.span, message);
                Sum::default()
            }
        }
    }

    fn operand(&mut self, term: &ast::Term, span: Span, operands: &mut Vec<Term>) -> Sum {
        let term = self.term(term, Place::Argument);
        self.check_integer(&term, span);
        let known = match term {
            Term::Literal(Literal::Int(value), _) => return Sum::constant(value),
            Term::Var(var, _) => {
                operands.iter().position(|known| matches!(known, Term::Var(other, _) if *other == var))
            }
            _ => None,
        };
        Sum::of(Factor::Operand(known.unwrap_or_else(|| {
            operands.push(term);
            operands.len() - 1
        })))
    }
}
