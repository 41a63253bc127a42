//! The normal form of `fd!`: linear parts are collected into sums, and every comparison is of a sum with zero.
//!
//! `2 * x < y * z` is `Compare(AtMost, 2·x - 1·(y * z) + 1)`. A formula is written out in two ways: as constant data
//! for the engine to post, by `ToTokens`, and as Rust that computes it from known operands, by `computed`. In that
//! code, `__words` holds the operands.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident};

use crate::syntax::fd::{Comparison, Operator};
use crate::tokens::code;

/// How a sum compares with zero.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Relation {
    Equals,
    Differs,
    AtMost,
}

#[derive(Clone)]
pub enum Formula {
    Compare(Relation, Sum),
    And(Vec<Formula>),
    Or(Vec<Formula>),
}

#[derive(Clone, PartialEq, Default)]
pub struct Sum {
    /// Each factor after its coefficient.
    pub terms: Vec<(i64, Factor)>,
    pub constant: i128,
}

/// What a coefficient multiplies in a sum.
#[derive(Clone, PartialEq)]
pub enum Factor {
    /// The term at this position among the formula's operands.
    Operand(usize),
    Abs(Sum),
    Square(Sum),
    Apply(Operator, Sum, Sum),
}

/// Folding keeps constants below this, so that no source is long enough to overflow a sum of them.
const MAX_CONSTANT: u128 = 1 << 100;

impl Formula {
    pub fn compare(comparison: Comparison, left: Sum, right: Sum) -> Self {
        // On integers, `a < b` is `a - b + 1 <= 0`.
        let (relation, less, more, margin) = match comparison {
            Comparison::Equal => (Relation::Equals, left, right, 0),
            Comparison::Unequal => (Relation::Differs, left, right, 0),
            Comparison::AtMost => (Relation::AtMost, left, right, 0),
            Comparison::Less => (Relation::AtMost, left, right, 1),
            Comparison::AtLeast => (Relation::AtMost, right, left, 0),
            Comparison::Greater => (Relation::AtMost, right, left, 1),
        };
        Self::Compare(relation, less.plus(more.times(-1)).plus(Sum::constant(margin)))
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Compare(Relation::Equals, sum) => Self::Compare(Relation::Differs, sum),
            Self::Compare(Relation::Differs, sum) => Self::Compare(Relation::Equals, sum),
            Self::Compare(Relation::AtMost, sum) => Self::compare(Comparison::Greater, sum, Sum::default()),
            Self::And(parts) => Self::Or(parts.into_iter().map(Self::negated).collect()),
            Self::Or(parts) => Self::And(parts.into_iter().map(Self::negated).collect()),
        }
    }

    /// The formula that holds just when this one does not. Unlike the negation, it holds where this is undefined.
    pub fn complement(self) -> Self {
        match self {
            Self::Compare(_, ref sum) => {
                let mut cases: Vec<Self> = sum.undefined_cases();
                cases.push(self.negated());
                if cases.len() == 1 { cases.remove(0) } else { Self::Or(cases) }
            }
            Self::And(parts) => Self::Or(parts.into_iter().map(Self::complement).collect()),
            Self::Or(parts) => Self::And(parts.into_iter().map(Self::complement).collect()),
        }
    }

    /// Whether the formula is defined for all values.
    pub fn is_total(&self) -> bool {
        match self {
            Self::Compare(_, sum) => sum.undefined_cases().is_empty(),
            Self::And(parts) | Self::Or(parts) => parts.iter().all(Self::is_total),
        }
    }
}

impl Sum {
    pub fn constant(constant: i64) -> Self {
        Self { terms: Vec::new(), constant: constant.into() }
    }

    pub fn of(factor: Factor) -> Self {
        Self { terms: vec![(1, factor)], constant: 0 }
    }

    fn as_constant(&self) -> Option<i64> {
        self.constant.try_into().ok().filter(|_| self.terms.is_empty())
    }

    /// A term that cancels out stays, with coefficient zero: it must still be an integer, and not divide by zero.
    pub fn plus(mut self, other: Self) -> Self {
        self.constant += other.constant;
        for (coefficient, factor) in other.terms {
            let like = self.terms.iter_mut().find(|(_, own)| *own == factor);
            match like.and_then(|(own, _)| Some((own.checked_add(coefficient)?, own))) {
                Some((sum, own)) => *own = sum,
                None => self.terms.push((coefficient, factor)),
            }
        }
        self
    }

    /// The sum times `by`. If a coefficient or the constant would grow too large, the product is left for run time.
    pub fn times(self, by: i64) -> Self {
        let terms = self.terms.iter().map(|(coefficient, factor)| Some((coefficient.checked_mul(by)?, factor.clone())));
        let constant = self.constant.checked_mul(by.into()).filter(|constant| constant.unsigned_abs() < MAX_CONSTANT);
        match terms.collect::<Option<_>>().zip(constant) {
            Some((terms, constant)) => Self { terms, constant },
            None => Self::of(Factor::Apply(Operator::Multiply, Self::constant(by), self)),
        }
    }

    pub fn apply(self, operator: Operator, other: Self) -> Self {
        match (operator, self.as_constant(), other.as_constant()) {
            (Operator::Multiply, Some(by), _) => other.times(by),
            (Operator::Multiply, _, Some(by)) => self.times(by),
            (Operator::Multiply, ..) if self == other => Self::of(Factor::Square(self)),
            (Operator::Power, _, Some(2)) => Self::of(Factor::Square(self)),
            _ => Self::of(Factor::Apply(operator, self, other)),
        }
    }

    /// The conditions under which the sum is undefined: a divisor is zero, or an exponent is negative.
    fn undefined_cases(&self) -> Vec<Formula> {
        let mut cases: Vec<Formula> = Vec::new();
        for (_, factor) in &self.terms {
            match factor {
                Factor::Operand(_) => {}
                Factor::Abs(sum) | Factor::Square(sum) => cases.append(&mut sum.undefined_cases()),
                Factor::Apply(operator, left, right) => {
                    cases.append(&mut left.undefined_cases());
                    cases.append(&mut right.undefined_cases());
                    let with_zero: Comparison = match (operator, right.as_constant()) {
                        (Operator::Divide | Operator::Remainder, None | Some(0)) => Comparison::Equal,
                        (Operator::Power, None | Some(..0)) => Comparison::Less,
                        _ => continue,
                    };
                    cases.push(Formula::compare(with_zero, right.clone(), Self::default()));
                }
            }
        }
        cases
    }

    pub fn is_linear(&self) -> bool {
        self.terms.iter().all(|(_, factor)| matches!(factor, Factor::Operand(_)))
    }

    /// Whether the engine's `fd::holds` and `fd::solve` can compute the sum, which takes far less code.
    pub fn is_plain(&self) -> bool {
        self.is_linear() && i64::try_from(self.constant).is_ok()
    }

    /// A plain sum, as the last arguments of `fd::holds` and `fd::solve`.
    pub fn as_arguments(&self) -> TokenStream {
        let terms = self.terms.iter().filter_map(|(coefficient, factor)| match factor {
            Factor::Operand(at) => Some(code!((#coefficient, __words[#at]))),
            _ => None,
        });
        let constant: i64 = self.constant as i64;
        code!(&__search.machine, [#(#terms),*], #constant)
    }

    /// An `i64` expression for the sum, which gives up by `?` if an operand is unknown or a result does not fit.
    fn computed(&self) -> TokenStream {
        let Ok(constant) = i64::try_from(self.constant) else { return code!(::core::option::Option::<i64>::None?) };
        let terms = self.terms.iter().map(|(coefficient, factor)| {
            let factor = factor.computed();
            match coefficient {
                1 => code!(.checked_add(#factor)?),
                -1 => code!(.checked_sub(#factor)?),
                _ => code!(.checked_add(#factor.checked_mul(#coefficient)?)?),
            }
        });
        code!((#constant) #(#terms)*)
    }
}

impl Formula {
    /// An `Option<Word>` expression for the one value of operand `at` that solves the formula, if that is plain to see.
    pub fn solved_for(&self, at: usize) -> Option<TokenStream> {
        let Self::Compare(Relation::Equals, sum) = self else { return None };
        let unknown: usize =
            sum.terms.iter().position(|term| matches!(*term, (1 | -1, Factor::Operand(own)) if own == at))?;
        let mut rest: Sum = sum.clone();
        let (coefficient, _) = rest.terms.remove(unknown);
        let sign: i64 = -coefficient;
        if rest.is_plain() {
            let rest: TokenStream = rest.as_arguments();
            return Some(code!(__k::fd::solve(#sign, #rest)));
        }
        let rest: TokenStream = rest.computed();
        Some(code!(__k::computed(|| __k::fd::small(#rest.checked_mul(#sign)?))))
    }

    /// A `bool` expression for whether the formula holds, which gives up as [`Sum::computed`] does.
    pub fn computed(&self) -> TokenStream {
        match self {
            Self::Compare(relation, sum) => {
                let sum = sum.computed();
                code!(#relation.holds(#sum as ::core::primitive::i128))
            }
            Self::And(parts) => parts.iter().map(Self::computed).fold(code!(true), |all, part| code!((#all & #part))),
            Self::Or(parts) => parts.iter().map(Self::computed).fold(code!(false), |any, part| code!((#any | #part))),
        }
    }
}

impl Factor {
    /// As [`Sum::computed`].
    pub fn computed(&self) -> TokenStream {
        let method = |receiver: &Sum, call: TokenStream| {
            let receiver: TokenStream = receiver.computed();
            code!(#receiver.#call)
        };
        match self {
            Self::Operand(at) => code!(__k::fd::known(&__search.machine, __words[#at])?),
            Self::Abs(sum) => method(sum, code!(checked_abs()?)),
            Self::Square(sum) => method(sum, code!(checked_pow(2)?)),
            Self::Apply(operator, left, right) => {
                let (left, right) = (left.computed(), right.computed());
                match operator {
                    Operator::Multiply => code!(#left.checked_mul(#right)?),
                    Operator::Divide => code!(#left.checked_div(#right)?),
                    Operator::Remainder => code!(#left.checked_rem(#right)?),
                    Operator::Power => code!(__k::fd::power(#left, #right)?),
                    Operator::Min => code!(#left.min(#right)),
                    Operator::Max => code!(#left.max(#right)),
                }
            }
        }
    }
}

impl ToTokens for Relation {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = format_ident!("{}", format!("{self:?}"));
        tokens.extend(code!(__k::fd::Relation::#name));
    }
}

impl ToTokens for Formula {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Compare(relation, sum) => code!(__k::fd::Formula::Compare(#relation, #sum)),
            Self::And(parts) => code!(__k::fd::Formula::And(&[#(#parts),*])),
            Self::Or(parts) => code!(__k::fd::Formula::Or(&[#(#parts),*])),
        });
    }
}

impl ToTokens for Sum {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (terms, constant) = (self.terms.iter().map(|(by, factor)| code!((#by, #factor))), self.constant);
        tokens.extend(code!(__k::fd::Sum(&[#(#terms),*], #constant)));
    }
}

impl ToTokens for Factor {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::Operand(at) => code!(__k::fd::Factor::Operand(#at)),
            Self::Abs(sum) => code!(__k::fd::Factor::Abs(#sum)),
            Self::Square(sum) => code!(__k::fd::Factor::Square(#sum)),
            Self::Apply(operator, left, right) => {
                let name = format_ident!("{}", format!("{operator:?}"));
                code!(__k::fd::Factor::Apply(__k::fd::Operator::#name, #left, #right))
            }
        });
    }
}
