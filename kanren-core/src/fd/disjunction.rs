//! A fast path for the commonest `||`: linear comparisons of a few variables, as in a schedule. `nonlinear.rs`
//! uses it while each domain is *inline*: held in one word, with 29-bit ends.

use super::formula::{Factor, Formula, Relation, Sum};
use super::interval::Interval;
use super::solver::Solver;
use super::variable::IntVar;
use super::{linear, pairs};
use crate::machine::{Field, Heap, Word};

const MAX_OPERANDS: usize = 8;

/// The ends of each operand's domain. Sums of their 16-bit multiples cannot overflow.
pub(super) struct InlineEnds {
    ends: [(i64, i64); MAX_OPERANDS],
}

impl InlineEnds {
    /// Whether the formula is one that [`decide`](Self::decide) can take.
    pub(super) fn suit(formula: &Formula) -> bool {
        let is_simple = |(by, factor): &(i64, Factor)| {
            matches!(factor, Factor::Operand(..MAX_OPERANDS)) && i16::try_from(*by).is_ok()
        };
        match formula {
            Formula::Compare(_, Sum(terms, constant)) => {
                terms.iter().all(is_simple) && i32::try_from(*constant).is_ok()
            }
            Formula::And(parts) | Formula::Or(parts) => parts.iter().all(Self::suit),
        }
    }

    /// `operands` is a tuple of integer variables. `None` unless their domains are inline.
    #[inline(always)]
    pub(super) fn of(heap: &Heap, operands: Word) -> Option<Self> {
        let mut bounds = [(0, 0); MAX_OPERANDS];
        for (bounds, &integer) in bounds.iter_mut().zip(heap.all_fields(operands)) {
            *bounds = IntVar::from_word(integer).domain(heap).inline_ends()?;
        }
        Some(Self { ends: bounds })
    }

    /// How many operands are not fixed.
    pub(super) fn open_count(&self) -> usize {
        self.ends.iter().filter(|(low, high)| low != high).count()
    }

    /// As [`Formula::decide`].
    #[inline(always)]
    pub(super) fn decide(&self, formula: &Formula) -> Option<bool> {
        formula.combine(&|relation, Sum(terms, constant)| {
            let (mut low, mut high) = (*constant as i64, *constant as i64);
            for (coefficient, at) in plain(terms) {
                // The remainder changes nothing, and saves a check of the index.
                let (least, most) = self.ends[at % MAX_OPERANDS];
                let (least, most) = if coefficient > 0 { (least, most) } else { (most, least) };
                (low, high) = (low + coefficient * least, high + coefficient * most);
            }
            relation.decide(Interval::between(low, high))
        })
    }
}

/// Each coefficient, with the position of its operand.
fn plain(terms: &[(i64, Factor)]) -> impl Iterator<Item = (i64, usize)> {
    terms.iter().filter_map(|(by, factor)| if let Factor::Operand(at) = factor { Some((*by, *at)) } else { None })
}

/// Posts a comparison that [suits](InlineEnds::suit), and gives whether it can hold. `None`, with nothing done, unless
/// it comes to `x - y + c` or less.
#[inline(always)]
pub(super) fn post_simple(solver: &mut Solver, relation: Relation, sum: &Sum, operands: Word) -> Option<bool> {
    let &Sum(terms, mut constant) = sum;
    let (mut added, mut taken) = (None, None);
    for (coefficient, at) in plain(terms) {
        let integer = IntVar::from_word(solver.field(operands, at));
        match (integer.value(solver), coefficient) {
            (Some(value), _) => constant += i128::from(coefficient) * i128::from(value),
            (None, 1) if added.is_none() => added = Some(integer),
            (None, -1) if taken.is_none() => taken = Some(integer),
            _ => return None,
        }
    }
    Some(match (added, taken) {
        (None, None) => relation.holds(constant),
        (Some(x), None) => linear::post_single(solver, relation, 1, x, constant),
        (None, Some(y)) => linear::post_single(solver, relation, -1, y, constant),
        (Some(x), Some(y)) if x != y => pairs::post(solver, relation, x, y, i32::try_from(constant).ok()?.into()),
        _ => return None,
    })
}
