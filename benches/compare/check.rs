//! What makes one answer right, for each workload. A check gives `None` for an answer of the wrong shape.

use crate::lambda;
use crate::problems::{LONG_LIST, PRODUCT};
use crate::scheme::evaluate;
use crate::value::Value;

pub type Check = fn(&Value) -> Option<bool>;

/// Whether every pair of different places `i < j` below `len` passes.
fn all_pairs(len: usize, passes: impl Fn(usize, usize) -> bool) -> bool {
    (0..len).all(|j| (0..j).all(|i| passes(i, j)))
}

pub fn nrev30(answer: &Value) -> Option<bool> {
    Some(answer.numbers()?.into_iter().eq((1..=30).rev()))
}

pub fn long_nrev(answer: &Value) -> Option<bool> {
    Some(answer.numbers()?.into_iter().eq((1..=LONG_LIST).rev()))
}

pub fn zebra(answer: &Value) -> Option<bool> {
    let solution = "[[norwegian, yellow, water, dunhill, cats], [dane, blue, tea, blend, horses], \
        [english, red, milk, pallmall, birds], [german, green, coffee, prince, fish], \
        [swede, white, bier, bluemasters, dogs]]";
    Some(*answer == Value::parse(solution)?)
}

pub fn split(answer: &Value) -> Option<bool> {
    let [front, back] = answer.items()? else { return None };
    Some(front.numbers()?.into_iter().chain(back.numbers()?).eq(1..=1000))
}

pub fn power(answer: &Value) -> Option<bool> {
    Some(answer.binary()? == 3_i64.pow(5))
}

pub fn logarithm(answer: &Value) -> Option<bool> {
    Some(answer.binary()? == 243_i64.ilog(3).into())
}

pub fn factors(answer: &Value) -> Option<bool> {
    let [x, y] = answer.items()? else { return None };
    Some(x.binary()? * y.binary()? == PRODUCT)
}

pub fn quine(answer: &Value) -> Option<bool> {
    Some(evaluate(answer)? == *answer)
}

/// `N` different programs, each of which evaluates to the next.
pub fn cycle<const N: usize>(answer: &Value) -> Option<bool> {
    let programs: &[Value; N] = answer.items()?.try_into().ok()?;
    let leads_on = |i: usize| evaluate(&programs[i]).as_ref() == Some(&programs[(i + 1) % N]);
    Some((0..N).all(leads_on) && all_pairs(N, |i, j| programs[i] != programs[j]))
}

pub fn synthesis(answer: &Value) -> Option<bool> {
    let append = "[append, [lambda, [l, s], [if, [null?, l], s, [cons, [car, l], [append, [cdr, l], s]]]]]";
    Some(*answer == Value::parse(append)?)
}

pub fn inhabitant(answer: &Value) -> Option<bool> {
    Some(lambda::composes(answer))
}

/// The graph holds a ring, so every pair of nodes is in its closure.
pub fn closure(answer: &Value) -> Option<bool> {
    let pair: [i64; 2] = answer.numbers()?.try_into().ok()?;
    Some(pair.iter().all(|node| (0..1000).contains(node)))
}
