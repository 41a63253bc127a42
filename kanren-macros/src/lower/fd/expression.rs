//! From the expressions of `fd!` to formulas on integers.
//!
//! A finite value and a condition each stand for an integer in a hidden variable, so the engine's formulas need no case
//! for them. For `(x < y) as i64`, that variable is the `t` of `t == 1 && x < y || t == 0 && x >= y`.
//!
//! A [`Formula`] names its terms by their positions among its [`Operands`]. The methods here add to those as they meet
//! terms, add the definitions of hidden variables to the condition's [`Extras`], and add type checks to `checks`.

use proc_macro2::{Span, TokenStream};

use super::formula::{Factor, Formula, Sum};
use super::posting::posting;
use super::{Cast, Extras};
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
    /// For each operand, its *class*: operands that are compared, directly or through others, may be values of one
    /// enumeration. A class goes by the position of its first operand, and is `None` once one must be an integer.
    classes: Vec<Option<usize>>,
    extras: &'a mut Extras,
}

impl<'a> Operands<'a> {
    pub(super) fn new(extras: &'a mut Extras) -> Self {
        Self { terms: Vec::new(), classes: Vec::new(), extras }
    }

    /// The groups of operands that may be values of one enumeration.
    pub(super) fn classes(&self) -> Vec<Vec<usize>> {
        let members = |first: usize| (first..self.terms.len()).filter(|&at| self.classes[at] == Some(first)).collect();
        (0..self.terms.len()).filter(|&at| self.classes[at] == Some(at)).map(members).collect()
    }

    /// The position of `term`, which is added unless it is a variable that is there already.
    fn position(&mut self, term: Term) -> usize {
        self.extras.note_variable(&term);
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

    /// `term` as a sum. It must be an integer, and so must all of its class.
    fn integer(&mut self, term: Term) -> Sum {
        if let Term::Literal(Literal::Int(value), _) = term {
            return Sum::constant(value);
        }
        let at: usize = self.position(term);
        self.relabel(self.classes[at], None);
        Sum::of(Factor::Operand(at))
    }

    /// Two terms that are compared, as sums. Their classes become one.
    fn compared(&mut self, left: Term, right: Term) -> (Sum, Sum) {
        let (left, right): (usize, usize) = (self.position(left), self.position(right));
        // `None` is the least, so it spreads.
        let (one, other) = (self.classes[left], self.classes[right]);
        self.relabel(one.max(other), one.min(other));
        (Sum::of(Factor::Operand(left)), Sum::of(Factor::Operand(right)))
    }
}

impl Lowering<'_> {
    /// A term for an integer `expression`. Unless that is a constant or one operand, the term is a new hidden variable.
    pub(super) fn term_for(&mut self, expression: &Expression, extras: &mut Extras) -> Term {
        let (mut operands, span) = (Operands::new(extras), expression.span);
        let sum: Sum = self.sum(expression, &mut operands);
        match (&sum.terms[..], i64::try_from(sum.constant)) {
            ([], Ok(value)) => return Term::Literal(Literal::Int(value), span),
            ([(1, Factor::Operand(0))], Ok(0)) => return operands.terms.remove(0),
            _ => {}
        }
        let value: Term = Term::Var(self.scope.hidden("value"), span);
        let formula: Formula = Formula::compare(Comparison::Equal, operands.integer(value.clone()), sum);
        let test: Goal = self.post(&formula, &operands, span);
        extras.definitions.push(test);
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
                let (left, right): (Sum, Sum) = match &**sides {
                    [Expression { kind: Kind::Term(left), span }, Expression { kind: Kind::Term(right), .. }] => {
                        let (left, right) = (self.term(left, Place::Argument), self.term(right, Place::Argument));
                        self.compare_terms(left, right, *span, operands)
                    }
                    [left, right] => (self.sum(left, operands), self.sum(right, operands)),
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
        [left, right]: &[Expression; 2],
        operands: &mut Operands,
    ) -> Formula {
        // `a == b` propagates better as `a && b || !a && !b`. That doubles the size, so only the innermost gets it.
        if matches!(comparison, Comparison::Equal | Comparison::Unequal)
            && !left.compares_conditions()
            && !right.compares_conditions()
        {
            let (left, right): (Formula, Formula) = (self.formula(left, operands), self.formula(right, operands));
            let right: Formula = if comparison == Comparison::Equal { right } else { right.negated() };
            let neither: Formula = Formula::And(vec![left.clone().negated(), right.clone().negated()]);
            return Formula::Or(vec![Formula::And(vec![left, right]), neither]);
        }
        Formula::compare(comparison, self.truth(left, operands), self.truth(right, operands))
    }

    /// The two sides of a comparison of terms, which may be values of an enumeration unless one is plainly an integer.
    fn compare_terms(&mut self, left: Term, right: Term, span: Span, operands: &mut Operands) -> (Sum, Sum) {
        let is_integer = |side: &Term| match *side {
            Term::Var(var, _) => self.integer_type(var).is_some(),
            _ => matches!(side, Term::Literal(Literal::Int(_), _)),
        };
        if is_integer(&left) || is_integer(&right) {
            return (self.integer(left, span, operands), self.integer(right, span, operands));
        }
        self.check_integer_like(&left, span);
        self.check_integer_like(&right, span);
        self.check_pair(&left, &right);
        operands.compared(left, right)
    }

    /// `subject in low..high` inside another condition, as a comparison of each subject with each end.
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

    /// `subject in [a, b]` inside another condition, as `subject == a || subject == b`.
    fn written_list(
        &mut self,
        subject: &Expression,
        items: &[ast::Term],
        span: Span,
        operands: &mut Operands,
    ) -> Formula {
        let (subjects, items): (Option<Vec<Term>>, Vec<Term>) =
            (self.written_terms(subject), self.each_term(items, Place::Argument));
        let Some(subjects) = subjects else {
            let sum: Sum = self.sum(subject, operands);
            let equal = |item| Formula::compare(Comparison::Equal, sum.clone(), self.integer(item, span, operands));
            return Formula::Or(items.into_iter().map(equal).collect());
        };
        let is_among = |subject: Term| {
            let equal = |item: &Term| {
                let (left, right) = self.compare_terms(subject.clone(), item.clone(), span, operands);
                Formula::compare(Comparison::Equal, left, right)
            };
            Formula::Or(items.iter().map(equal).collect())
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
        let mut terms: Vec<Term> = self.each_term(terms, Place::Argument);
        // A `_` is used more than once, and must be one variable.
        for blank in terms.iter_mut().filter(|term| matches!(term, Term::Blank)) {
            *blank = Term::var(self.scope.hidden("_"));
        }
        Some(terms)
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

    /// Checks that a term which is compared or cast is an integer, a `bool` or a value of an enum without fields.
    pub(super) fn check_integer_like(&mut self, term: &Term, span: Span) {
        let span: Span = term.span().unwrap_or(span);
        match term {
            &Term::Var(var, _) if self.integer_type(var).is_some() => {}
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
        self.check_integer_like(&term, span);
        self.check(is_condition.then(|| code!(__k::of::<::core::primitive::bool>())), &term);
        let operand: Option<Var> = if let Term::Var(var, _) = term { Some(var) } else { None };
        let is_same = |cast: &&Cast| Some(cast.operand) == operand && cast.is_condition == is_condition;
        if let Some(&Cast { result, .. }) = operands.extras.casts.iter().find(is_same) {
            return operands.integer(Term::Var(result, span));
        }
        let (result, site): (Var, TokenStream) = (self.scope.hidden("value"), self.site(span, &[]));
        operands.extras.casts.extend(operand.map(|operand| Cast { operand, is_condition, result }));
        operands.extras.note_variable(&term);
        let call = code!(__k::fd::cast(&mut __search.machine, &#site, __k::words(__words), #is_condition));
        let solution = code!(__k::fd::known_cast(&__search.machine, __words[0], #is_condition));
        let test: Goal = posting(call, vec![term, Term::Var(result, span)], None, vec![None, Some(solution)]);
        operands.extras.definitions.push(test);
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
                let mut own: Operands = Operands::new(operands.extras);
                // This blank keeps the first place for the result, which `reify` puts there.
                own.integer(Term::Blank);
                let formula: Formula = self.formula(condition, &mut own);
                let negation: Option<Formula> = (!formula.is_total()).then(|| formula.clone().negated());
                let holds: Term = self.reify(formula, &mut own, condition.span);
                let fails: Option<Term> = negation.map(|negation| self.reify(negation, &mut own, condition.span));
                let holds: Sum = operands.integer(holds);
                let Some(fails) = fails else { return holds };
                // `x / y > 0` neither holds nor fails for `y == 0`. Then `holds / (holds + fails)` is undefined too.
                holds.clone().apply(Operator::Divide, holds.plus(operands.integer(fails)))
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
        let holds: Formula = Formula::And(vec![is(Comparison::Equal, 1), formula.clone()]);
        let fails: Formula = Formula::And(vec![is(Comparison::Equal, 0), formula.complement()]);
        let whole: Formula =
            Formula::And(vec![is(Comparison::AtLeast, 0), is(Comparison::AtMost, 1), Formula::Or(vec![holds, fails])]);
        let mut test: Goal = self.post(&whole, operands, span);
        // Once the other operands are known, the result is computed and nothing is posted.
        if let Goal::Test { solutions, .. } = &mut test {
            let known = code!(#(__k::fd::known(&__search.machine, __words[#others])?;)*);
            *solutions =
                vec![Some(code!(__k::computed(|| { #known __k::fd::small(#computed as ::core::primitive::i64) })))];
        }
        operands.extras.definitions.push(test);
        operands.terms[0].clone()
    }
}
