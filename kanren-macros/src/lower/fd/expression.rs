//! From the expressions of `fd!` to formulas on integers.
//!
//! A finite value and a condition each stand for an integer in a hidden variable, so the engine's formulas need no case for
//! them. For `(x < y) as i64`, that variable is the `t` of `t == 1 && x < y || t == 0 && x >= y`.

use proc_macro2::{Span, TokenStream};

use super::Auxiliaries;
use super::formula::{Factor, Formula, Sum};
use super::posting::posting;
use crate::ir::{Goal, Literal, Term, Var};
use crate::lower::Lowering;
use crate::lower::term::Place;
use crate::lower::types::kind_of_integers;
use crate::syntax::ast;
use crate::syntax::fd::{Comparison, Expression, Kind, Operator};
use crate::tokens::code;

/// The operands of one formula.
pub(super) struct Operands<'a> {
    pub(super) terms: Vec<Term>,
    /// For each, the first of the operands that it is compared with, directly or through others. `None` if one of those must
    /// be an integer.
    classes: Vec<Option<usize>>,
    auxiliaries: &'a mut Auxiliaries,
}

impl<'a> Operands<'a> {
    pub(super) fn new(auxiliaries: &'a mut Auxiliaries) -> Self {
        Self { terms: Vec::new(), classes: Vec::new(), auxiliaries }
    }

    /// The groups of operands that may be values of one enumeration.
    pub(super) fn classes(&self) -> Vec<Vec<usize>> {
        let members = |first: usize| (first..self.terms.len()).filter(|&at| self.classes[at] == Some(first)).collect();
        (0..self.terms.len()).filter(|&at| self.classes[at] == Some(at)).map(members).collect()
    }

    fn position(&mut self, term: Term) -> usize {
        self.auxiliaries.note(&term);
        let is_same = |known: &Term| matches!((known, &term), (Term::Var(one, _), Term::Var(other, _)) if one == other);
        self.terms.iter().position(is_same).unwrap_or_else(|| {
            self.classes.push(Some(self.terms.len()));
            self.terms.push(term);
            self.terms.len() - 1
        })
    }

    fn relabel(&mut self, old: Option<usize>, new: Option<usize>) {
        self.classes.iter_mut().filter(|class| **class == old).for_each(|class| *class = new);
    }

    fn integer(&mut self, term: Term) -> Sum {
        if let Term::Literal(Literal::Int(value), _) = term {
            return Sum::constant(value);
        }
        let at: usize = self.position(term);
        self.relabel(self.classes[at], None);
        Sum::of(Factor::Operand(at))
    }

    fn compared(&mut self, sides: [Term; 2]) -> [Sum; 2] {
        let positions: [usize; 2] = sides.map(|side| self.position(side));
        let [left, right] = positions.map(|at| self.classes[at]);
        self.relabel(left.max(right), left.min(right));
        positions.map(|at| Sum::of(Factor::Operand(at)))
    }
}

impl Auxiliaries {
    pub(super) fn note(&mut self, term: &Term) {
        if let &Term::Var(var, span) = term
            && self.variables.iter().all(|&(known, _)| known != var)
        {
            self.variables.push((var, span));
        }
    }
}

impl Lowering<'_> {
    /// A term for the expression: itself, or a new variable that one more goal makes equal to it.
    pub(super) fn named(&mut self, expression: &Expression, auxiliaries: &mut Auxiliaries) -> Term {
        let (mut operands, span) = (Operands::new(auxiliaries), expression.span);
        let sum: Sum = self.sum(expression, &mut operands);
        match (&sum.terms[..], i64::try_from(sum.constant)) {
            ([], Ok(value)) => return Term::Literal(Literal::Int(value), span),
            ([(1, Factor::Operand(0))], Ok(0)) => return operands.terms.remove(0),
            _ => {}
        }
        let value: Term = Term::Var(self.scope.hidden("value"), span);
        let formula: Formula = Formula::compare(Comparison::Equal, operands.integer(value.clone()), sum);
        let test: Goal = self.post(&formula, &operands, span);
        auxiliaries.goals.push(test);
        value
    }

    pub(super) fn formula(&mut self, condition: &Expression, operands: &mut Operands) -> Formula {
        let mut all = |parts: &[Expression]| parts.iter().map(|part| self.formula(part, operands)).collect();
        match &condition.kind {
            Kind::And(parts) => Formula::And(all(parts)),
            Kind::Or(parts) => Formula::Or(all(parts)),
            Kind::Not(inner) => self.formula(inner, operands).negated(),
            Kind::Xor(sides) => self.compare_conditions(Comparison::Unequal, sides, operands),
            Kind::Compare(comparison, sides) if sides.iter().any(Expression::is_condition) => {
                self.compare_conditions(*comparison, sides, operands)
            }
            Kind::Compare(comparison, sides) => {
                let [left, right]: [Sum; 2] = match &**sides {
                    [Expression { kind: Kind::Term(left), span }, Expression { kind: Kind::Term(right), .. }] => {
                        let sides: [Term; 2] = [left, right].map(|side| self.term(side, Place::Argument));
                        self.compare_terms(sides, *span, operands)
                    }
                    _ => sides.each_ref().map(|side| self.sum(side, operands)),
                };
                Formula::compare(*comparison, left, right)
            }
            Kind::InRange { subject, ends, is_inclusive } => self.written_range(subject, ends, *is_inclusive, operands),
            Kind::InList(subject, ast::Term::List { items, tail: None, span }) => {
                self.written_list(subject, items, *span, operands)
            }
            Kind::Term(term) if !matches!(term, ast::Term::Literal(..)) => {
                Formula::compare(Comparison::Equal, self.truth(condition, operands), Sum::constant(1))
            }
            other => {
                let message = if let Kind::InList(..) = other {
                    "inside another condition, the list after `in` must be written out, as in `x in [1, 3, 4]`"
                } else {
                    "expected a condition, but this is an integer; compare it, as in `x + 1 == y` or `!(x in 1..=9)`"
                };
                self.diagnostics.error(condition.span, message);
                Formula::And(Vec::new())
            }
        }
    }

    fn compare_conditions(
        &mut self,
        comparison: Comparison,
        sides: &[Expression; 2],
        operands: &mut Operands,
    ) -> Formula {
        // As two cases it propagates better, but that doubles its size, so it is done only at the innermost level.
        if matches!(comparison, Comparison::Equal | Comparison::Unequal)
            && !sides.iter().any(Expression::compares_conditions)
        {
            let [left, right]: [Formula; 2] = sides.each_ref().map(|side| self.formula(side, operands));
            let right: Formula = if comparison == Comparison::Equal { right } else { right.negated() };
            let neither: Formula = Formula::And(vec![left.clone().negated(), right.clone().negated()]);
            return Formula::Or(vec![Formula::And(vec![left, right]), neither]);
        }
        let [left, right]: [Sum; 2] = sides.each_ref().map(|side| self.truth(side, operands));
        Formula::compare(comparison, left, right)
    }

    /// The two sides of a comparison of terms, which may be values of an enumeration unless one is plainly an integer.
    fn compare_terms(&mut self, sides: [Term; 2], span: Span, operands: &mut Operands) -> [Sum; 2] {
        let is_integer = |side: &Term| match *side {
            Term::Var(var, _) => self.is_integer(var),
            _ => matches!(side, Term::Literal(Literal::Int(_), _)),
        };
        if sides.iter().any(is_integer) {
            return sides.map(|side| self.integer(side, span, operands));
        }
        sides.iter().for_each(|side| self.check_ordinal(side, span));
        self.check_pair(&sides[0], &sides[1]);
        operands.compared(sides)
    }

    fn written_range(
        &mut self,
        subject: &Expression,
        ends: &[Option<Expression>; 2],
        is_inclusive: bool,
        operands: &mut Operands,
    ) -> Formula {
        let subjects: Vec<Sum> = match self.written_terms(subject) {
            Some(terms) => terms.into_iter().map(|x| self.integer(x, subject.span, operands)).collect(),
            None => vec![self.sum(subject, operands)],
        };
        let comparisons = [Comparison::AtLeast, if is_inclusive { Comparison::AtMost } else { Comparison::Less }];
        let mut parts: Vec<Formula> = Vec::new();
        for (comparison, end) in comparisons.into_iter().zip(ends) {
            let Some(end) = end.as_ref().map(|end| self.sum(end, operands)) else { continue };
            parts.extend(subjects.iter().map(|x| Formula::compare(comparison, x.clone(), end.clone())));
        }
        Formula::And(parts)
    }

    fn written_list(
        &mut self,
        subject: &Expression,
        items: &[ast::Term],
        span: Span,
        operands: &mut Operands,
    ) -> Formula {
        let (subjects, items): (Option<Vec<Term>>, Vec<Term>) =
            (self.written_terms(subject), self.all(items, Place::Argument));
        let equal = |[x, item]: [Sum; 2]| Formula::compare(Comparison::Equal, x, item);
        let Some(subjects) = subjects else {
            let x: Sum = self.sum(subject, operands);
            return Formula::Or(
                items.into_iter().map(|item| equal([x.clone(), self.integer(item, span, operands)])).collect(),
            );
        };
        let is_among = |x: Term| {
            Formula::Or(
                items.iter().map(|item| equal(self.compare_terms([x.clone(), item.clone()], span, operands))).collect(),
            )
        };
        Formula::And(subjects.into_iter().map(is_among).collect())
    }

    /// The left side of an `in` inside another condition, if it is a term or a list of them.
    fn written_terms(&mut self, subject: &Expression) -> Option<Vec<Term>> {
        let terms: &[ast::Term] = match &subject.kind {
            Kind::Term(ast::Term::List { items, tail: None, .. }) => items,
            Kind::Term(term) => std::slice::from_ref(term),
            _ => return None,
        };
        // A `_` is used more than once, and must be one variable.
        let terms: Vec<Term> = self.all(terms, Place::Argument);
        Some(
            terms
                .into_iter()
                .map(|term| if let Term::Blank = term { Term::var(self.scope.hidden("_")) } else { term })
                .collect(),
        )
    }

    fn sum(&mut self, expression: &Expression, operands: &mut Operands) -> Sum {
        match &expression.kind {
            Kind::Term(term) => {
                let term: Term = self.term(term, Place::Argument);
                self.integer(term, expression.span, operands)
            }
            Kind::Sum(terms) => {
                terms.iter().fold(Sum::default(), |sum, (sign, term)| sum.plus(self.sum(term, operands).times(*sign)))
            }
            Kind::Abs(inner) => Sum::of(Factor::Abs(self.sum(inner, operands))),
            Kind::Apply(operator, sides) => {
                self.sum(&sides[0], operands).apply(*operator, self.sum(&sides[1], operands))
            }
            Kind::Cast(inner) => match &inner.kind {
                Kind::Term(term) => self.cast(term, false, inner.span, operands),
                _ if inner.is_condition() => self.truth(inner, operands),
                _ => self.sum(inner, operands),
            },
            _ => {
                let message: &str =
                    "expected an integer, but this is a condition; to count it, write `(condition) as i64`";
                self.diagnostics.error(expression.span, message);
                Sum::default()
            }
        }
    }

    fn integer(&mut self, term: Term, span: Span, operands: &mut Operands) -> Sum {
        match term {
            Term::Var(..) | Term::Constant(_) => self.check(Some(kind_of_integers()), &term),
            Term::Blank | Term::Literal(Literal::Int(_), _) => {}
            _ => self.diagnostics.error(term.span().unwrap_or(span), "expected an integer"),
        }
        operands.integer(term)
    }

    /// Checks a term that is compared or cast.
    pub(super) fn check_ordinal(&mut self, term: &Term, span: Span) {
        let span: Span = term.span().unwrap_or(span);
        match term {
            &Term::Var(var, _) if self.is_integer(var) => {}
            Term::Var(..) | Term::Constant(_) => {
                self.checks.extend(self.kind(term).map(|kind| code!(@span=> __k::fd::ordinal({ #kind });)));
            }
            Term::Blank | Term::Literal(Literal::Int(_) | Literal::Bool(_), _) => {}
            _ => self.diagnostics.error(span, "`fd!` works only on integers, `bool`s and enums without fields"),
        }
    }

    /// `term as i64`. If it `is_condition`, it must be a `bool`.
    fn cast(&mut self, term: &ast::Term, is_condition: bool, span: Span, operands: &mut Operands) -> Sum {
        let term: Term = self.term(term, Place::Argument);
        self.check_ordinal(&term, span);
        self.check(is_condition.then(|| code!(__k::of::<::core::primitive::bool>())), &term);
        let own: Option<Var> = if let Term::Var(var, _) = term { Some(var) } else { None };
        let known = operands
            .auxiliaries
            .casts
            .iter()
            .find(|&&(var, as_condition, _)| (Some(var), as_condition) == (own, is_condition));
        if let Some(&(.., result)) = known {
            return operands.integer(Term::Var(result, span));
        }
        let (result, site): (Var, TokenStream) = (self.scope.hidden("value"), self.site(span, &[]));
        operands.auxiliaries.casts.extend(own.map(|own| (own, is_condition, result)));
        operands.auxiliaries.note(&term);
        let call = code!(__k::fd::cast(&mut __search.machine, &#site, __k::words(__words), #is_condition));
        let solution = code!(__k::fd::known_cast(&__search.machine, __words[0], #is_condition));
        operands.auxiliaries.goals.push(posting(
            call,
            vec![term, Term::Var(result, span)],
            None,
            vec![None, Some(solution)],
        ));
        operands.integer(Term::Var(result, span))
    }

    /// A condition as 0 or 1.
    fn truth(&mut self, condition: &Expression, operands: &mut Operands) -> Sum {
        match &condition.kind {
            Kind::Term(term) if !matches!(term, ast::Term::Literal(..)) => {
                self.cast(term, true, condition.span, operands)
            }
            Kind::Not(inner) => Sum::constant(1).plus(self.truth(inner, operands).times(-1)),
            Kind::And(parts) if parts.is_empty() => Sum::constant(1),
            Kind::Or(parts) if parts.is_empty() => Sum::constant(0),
            _ => {
                let mut own: Operands = Operands::new(operands.auxiliaries);
                // The first operand is the result.
                own.integer(Term::Blank);
                let formula: Formula = self.formula(condition, &mut own);
                let negation: Option<Formula> = (!formula.is_total()).then(|| formula.clone().negated());
                let holds: Term = self.reify(formula, &mut own, condition.span);
                let fails: Option<Term> = negation.map(|negation| self.reify(negation, &mut own, condition.span));
                let holds: Sum = operands.integer(holds);
                // Where the condition is undefined, it neither holds nor fails, and this divides by zero.
                fails.map_or(holds.clone(), |fails| {
                    holds.clone().apply(Operator::Divide, holds.plus(operands.integer(fails)))
                })
            }
        }
    }

    /// A new variable that is 1 if `formula` holds and 0 if not. It takes the place of the first operand.
    fn reify(&mut self, formula: Formula, operands: &mut Operands, span: Span) -> Term {
        operands.terms[0] = Term::Var(self.scope.hidden("value"), span);
        let is = |comparison: Comparison, value: i64| {
            Formula::compare(comparison, Sum::of(Factor::Operand(0)), Sum::constant(value))
        };
        let (computed, others) = (formula.computed(), 1..operands.terms.len());
        let cases = [(1, formula.clone()), (0, formula.complement())]
            .map(|(value, case)| Formula::And(vec![is(Comparison::Equal, value), case]));
        let whole: Formula =
            Formula::And(vec![is(Comparison::AtLeast, 0), is(Comparison::AtMost, 1), Formula::Or(cases.into())]);
        let mut test: Goal = self.post(&whole, operands, span);
        if let Goal::Test { solutions, .. } = &mut test {
            let known = code!(#(__k::fd::known(&__search.machine, __words[#others])?;)*);
            *solutions =
                vec![Some(code!(__k::computed(|| { #known __k::fd::small(#computed as ::core::primitive::i64) })))];
        }
        operands.auxiliaries.goals.push(test);
        operands.terms[0].clone()
    }
}
