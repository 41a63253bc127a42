//! Formulas that are not one linear comparison. One propagator works on the whole tree, with no variables for its parts,
//! and gives way to simpler ones as operands become known. Its fields are the formula, a tuple of the operands,
//! and whether it suits [`ShortBounds`].

use super::disjunction::{ShortBounds, post_simple};
use super::formula::{Factor, Formula, NoValue, Operator, Sum};
use super::interval::Interval;
use super::linear::Linear;
use super::narrowing::{narrow, project};
use super::propagator::{Kind, Propagator, event};
use super::ranges::Ranges;
use super::rule::Rule;
use super::unknown::{Unknown, overflow};
use crate::machine::{Key, Machine, Object, Word};

/// When one variable is left, a domain up to this size is tried value by value.
const TRIED_ONE_BY_ONE: u64 = 128;

/// Posts `formula`, whose operands are integers or variables.
pub(super) fn post(machine: &mut Machine, formula: &'static Formula, operands: &[Word]) -> bool {
    match formula {
        Formula::And(parts) => return parts.iter().all(|part| post(machine, part, operands)),
        Formula::Or(_) => {
            if let Some(holds) = formula.holds(&|at| machine.as_int(machine.walk(operands[at]))) {
                return holds;
            }
        }
        Formula::Compare(relation, sum) => match linearise(machine, sum, operands) {
            Ok(linear) => return linear.post(machine, *relation),
            Err(NoValue::ZeroDivisor) => return false,
            Err(NoValue::Undecided) => {}
        },
    }
    let mut mentioned = vec![Word::small(0); operands.len()];
    formula.each_operand(&mut |at| mentioned[at] = operands[at]);
    for operand in &mut mentioned {
        let Some(unknown) = Unknown::of(machine, *operand) else { return false };
        *operand = unknown.0;
    }
    let (object, is_plain) = (machine.keep(Object::Static(formula)), Word::bool(ShortBounds::suit(formula)));
    let fields = [object, machine.compound_of(Key::tuple(mentioned.len()), &mentioned), is_plain];
    let propagator = Propagator::new(machine, Kind::Formula, Word::NIL, fields);
    mentioned.into_iter().for_each(|unknown| Unknown(unknown).subscribe(machine, propagator, event::BOUNDS));
    true
}

/// The sum as a linear expression, if what is known of the operands makes it one.
fn linearise(machine: &Machine, sum: &Sum, operands: &[Word]) -> Result<Linear, NoValue> {
    let mut linear = Linear::default();
    add_scaled(&mut linear, sum, 1, &|at| machine.walk(operands[at]), machine).map(|()| linear)
}

fn add_scaled(
    linear: &mut Linear,
    sum: &Sum,
    scale: i64,
    operand: &impl Fn(usize) -> Word,
    machine: &Machine,
) -> Result<(), NoValue> {
    let known = |at| machine.as_int(operand(at));
    let times = |scale: i64, value: i128| value.checked_mul(scale.into()).ok_or(NoValue::Undecided);
    let small = |value: i128| i64::try_from(value).map_err(|_| NoValue::Undecided);
    let add = |linear: &mut Linear, value: i128| {
        linear.constant.checked_add(value).map(|sum| linear.constant = sum).ok_or(NoValue::Undecided)
    };
    add(linear, times(scale, sum.1)?)?;
    for (coefficient, factor) in sum.0 {
        let scale = small(times(scale, (*coefficient).into())?)?;
        match (factor.value(&known), factor) {
            (Ok(value), _) => add(linear, times(scale, value)?)?,
            (Err(NoValue::Undecided), Factor::Operand(at)) => linear.terms.push((scale, operand(*at))),
            (Err(NoValue::Undecided), Factor::Apply(Operator::Multiply, left, right)) => {
                let (by, other) = match left.value(&known) {
                    Ok(by) => (by, right),
                    Err(_) => (right.value(&known)?, left),
                };
                add_scaled(linear, other, small(times(scale, by)?)?, operand, machine)?;
            }
            (Err(reason), _) => return Err(reason),
        }
    }
    Ok(())
}

pub(super) fn run(machine: &mut Machine, propagator: Propagator) -> bool {
    let [formula, operands, is_plain] = propagator.fields(machine);
    let (formula, is_plain) = (machine.static_object::<Formula>(formula), is_plain == Word::bool(true));
    let short = if is_plain { ShortBounds::of(machine, operands) } else { None };
    let parts = if let Formula::Or(parts) = formula { parts } else { std::slice::from_ref(formula) };
    let (mut possible, mut count) = (formula, 0);
    for part in parts {
        let verdict = match &short {
            Some(short) => short.verdict(part),
            None => part.verdict(&|at| Unknown(machine.field(operands, at)).bounds(machine)),
        };
        match verdict {
            Some(true) => return propagator.finish(machine),
            Some(false) => {}
            None => (possible, count) = (part, count + 1),
        }
    }
    match (formula, count) {
        (_, 0) => false,
        (Formula::Or(_), 1) => propagator.finish(machine) && commit(machine, possible, operands, is_plain),
        (Formula::Or(_), _) if short.is_some_and(|short| short.open_count() > 1) => true,
        _ => Undecided { propagator, formula, operands }.narrow(machine),
    }
}

/// Posts the one alternative that is left.
fn commit(machine: &mut Machine, formula: &'static Formula, operands: Word, is_plain: bool) -> bool {
    let simple = match formula {
        Formula::And(parts) => Some(parts.iter().all(|part| commit(machine, part, operands, is_plain))),
        Formula::Compare(relation, sum) if is_plain && !has_retired(machine, operands) => {
            post_simple(machine, *relation, sum, operands)
        }
        _ => None,
    };
    simple.unwrap_or_else(|| {
        let operands = terms(machine, operands);
        post(machine, formula, &operands)
    })
}

/// An earlier part of the same alternative may have unified two operands.
fn has_retired(machine: &Machine, operands: Word) -> bool {
    machine.all_fields(operands).iter().any(|&unknown| Unknown(unknown).is_retired(machine))
}

/// A propagator whose formula may yet go either way.
struct Undecided {
    propagator: Propagator,
    formula: &'static Formula,
    operands: Word,
}

impl Undecided {
    fn unknowns(&self, machine: &Machine) -> impl Iterator<Item = Unknown> {
        machine.all_fields(self.operands).iter().map(|&unknown| Unknown(unknown))
    }

    fn narrow(&self, machine: &mut Machine) -> bool {
        // The only variable left, which may be several operands.
        let (mut last, mut is_alone, mut all_bounded) = (None, true, true);
        for unknown in self.unknowns(machine) {
            let bounds = unknown.bounds(machine);
            all_bounded &= bounds.is_bounded();
            if !bounds.is_point() {
                is_alone &= *last.get_or_insert(unknown) == unknown;
            }
        }
        let Some(last) = last else {
            let holds = self.holds(machine, Unknown(Word::NIL), 0);
            return holds.unwrap_or_else(|| machine.raise(overflow())) && self.propagator.finish(machine);
        };
        if let Formula::Compare(relation, sum) = self.formula {
            let operands = terms(machine, self.operands);
            if let Ok(linear) = linearise(machine, sum, &operands) {
                return self.propagator.finish(machine) && linear.post(machine, *relation);
            }
        }
        if is_alone && let Some(solutions) = self.solutions(machine, last) {
            return self.propagator.finish(machine) && last.intersect(machine, solutions.parts());
        }
        if matches!(self.formula, Formula::Or(_)) && all_bounded && !is_alone {
            return true;
        }
        self.narrow_bounds(machine) && (!is_alone || self.finish_if_entailed(machine, last))
    }

    /// Whether the formula holds if `last` is `value`.
    fn holds(&self, machine: &Machine, last: Unknown, value: i64) -> Option<bool> {
        self.formula.holds(&|at| match Unknown(machine.field(self.operands, at)) {
            unknown if unknown == last => Some(value),
            unknown => unknown.value(machine),
        })
    }

    fn solutions(&self, machine: &Machine, last: Unknown) -> Option<Ranges> {
        let domain = last.domain(machine);
        let verdict = |value| {
            let holds = self.holds(machine, last, value as i64)?;
            Some(if holds { Interval::point(value) } else { Interval::EMPTY })
        };
        (domain.size(machine) <= TRIED_ONE_BY_ONE).then(|| domain.ranges(machine).values().map(verdict).collect())?
    }

    fn narrow_bounds(&self, machine: &mut Machine) -> bool {
        let mut bounds: Vec<Interval> = self.unknowns(machine).map(|unknown| unknown.bounds(machine)).collect();
        let unknown = |machine: &Machine, at| Unknown(machine.field(self.operands, at));
        if let Formula::Compare(relation, sum) = self.formula {
            return narrow(*relation, sum, &mut bounds).is_some()
                && (0..bounds.len()).all(|at| unknown(machine, at).restrict(machine, bounds[at]));
        }
        (0..bounds.len())
            .filter(|&at| !bounds[at].is_point())
            .all(|at| unknown(machine, at).intersect(machine, project(self.formula, at, &bounds).parts()))
    }

    fn finish_if_entailed(&self, machine: &mut Machine, last: Unknown) -> bool {
        let holds_throughout = |&part: &Interval| {
            let bounds = |at| match Unknown(machine.field(self.operands, at)) {
                unknown if unknown == last => part,
                unknown => unknown.bounds(machine),
            };
            self.formula.verdict(&bounds) == Some(true)
        };
        !last.domain(machine).ranges(machine).parts().iter().all(holds_throughout) || self.propagator.finish(machine)
    }
}

fn terms(machine: &mut Machine, operands: Word) -> Vec<Word> {
    (0..operands.arity()).map(|at| Unknown(machine.field(operands, at)).term(machine)).collect()
}

pub(super) fn describe(machine: &mut Machine, propagator: Propagator) -> (Rule, Vec<Word>) {
    let [formula, operands] = propagator.fields(machine);
    (Rule::Formula(machine.static_object(formula)), terms(machine, operands))
}
