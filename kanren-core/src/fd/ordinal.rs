//! Values of `bool` and of fieldless enums as operands of integer constraints, where each stands for its discriminant.
//!
//! Such a type is an *enumeration*. An unbound variable of one is given a *selector*, a hidden integer for the position
//! of its value in the type. Where discriminants are not positions, an `fd::element` links the two.

use super::element;
use super::enumeration::Enumeration;
use super::solver::Solver;
use super::typed::{TypedVar, describe, enumeration_of};
use super::variable::IntVar;
use crate::machine::Word;

/// Puts their discriminants in place of `operands` that are of an enumeration. They must all be of one type, and an
/// unbound variable without a type is an integer. `false` after raising an error.
#[inline]
pub(super) fn to_integers(solver: &mut Solver, operands: &mut [Word]) -> bool {
    operands.iter_mut().for_each(|operand| *operand = solver.walk(*operand));
    let first = operands.iter().find_map(|&operand| Some((operand, enumeration_of(solver, operand)?)));
    first.is_none_or(|(first, enumeration)| to_discriminants(solver, operands, first, enumeration))
}

#[inline(never)]
fn to_discriminants(solver: &mut Solver, operands: &mut [Word], first: Word, enumeration: Enumeration) -> bool {
    if let Some(&other) = operands.iter().find(|&&operand| enumeration_of(solver, operand) != Some(enumeration)) {
        let remedy: &str = "`fd!` compares values of one type, and takes an unbound variable without a type for an \
                            integer; declare its type, or write `as i64`";
        let wanted: String = format!("a value like {}", describe(solver, first));
        let found: String = describe(solver, other);
        return solver.clash(&wanted, &found, remedy);
    }
    for operand in operands {
        let Some(integer) = discriminant(solver, *operand, enumeration) else { return false };
        *operand = integer;
    }
    true
}

/// The integer, or integer variable, that `as i64` makes of a walked term of this type. `None` if the branch fails.
fn discriminant(solver: &mut Solver, term: Word, enumeration: Enumeration) -> Option<Word> {
    let Some(typed) = TypedVar::find(solver, term) else {
        return Some(solver.int(enumeration.discriminant(enumeration.position(term)?)));
    };
    let selector: Word = typed.select(solver)?.term(solver);
    let positions = 0..enumeration.len();
    if positions.clone().all(|position| enumeration.discriminant(position) == position as i64) {
        return Some(selector);
    }
    let mut operands: Vec<Word> = vec![selector, solver.var()];
    operands.extend(positions.map(|position| solver.int(enumeration.discriminant(position))));
    element::post(solver, &operands).then(|| operands[1])
}

/// Makes `integer` be `value as i64`. If the value `is_condition`, it must be a `bool`.
pub(super) fn cast(solver: &mut Solver, [value, integer]: [Word; 2], is_condition: bool) -> bool {
    let value: Word = solver.walk(value);
    let enumeration: Option<Enumeration> = enumeration_of(solver, value);
    if is_condition && enumeration != Some(Enumeration::Bool) {
        let found: String = describe(solver, value);
        return solver.clash("a `bool`", &found, "declare the variable as a `bool`, or compare it, as in `x != 0`");
    }
    let cast: Option<Word> = match enumeration {
        Some(enumeration) => discriminant(solver, value, enumeration),
        None => IntVar::of(solver, value).map(|_| value),
    };
    cast.is_some_and(|cast| solver.unify(integer, cast))
}
