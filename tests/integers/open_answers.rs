//! Open answers whose constraints mention hidden integers, checked by putting values in.

use fastrand::Rng;
use kanren_core::prelude::*;

use crate::support::*;

const HIDDEN: usize = 3;
/// What each shown variable is tried at.
const VALUES: [i64; 5] = [0, 1, 2, 3, 9];

/// One of the two shown variables, a hidden integer, or a number.
#[derive(Clone, Copy, Debug)]
enum Operand {
    Variable(usize),
    Number(i64),
}

#[derive(Clone, Copy, Debug)]
enum Condition {
    /// The first two, as a pair, differ from the last two.
    Differ([Operand; 4]),
    /// The first is neither of the others.
    Absent([Operand; 3]),
    /// Between hidden integers.
    Less(usize, usize),
}

/// Each hidden integer is from 1 to one of `highs`.
#[derive(Clone, Debug)]
struct Program {
    highs: [i64; HIDDEN],
    conditions: Vec<Condition>,
}

impl Program {
    fn random(rng: &mut Rng) -> Self {
        let operand = |rng: &mut Rng| {
            if rng.u8(..3) == 0 { Operand::Number(rng.i64(1..=2)) } else { Operand::Variable(rng.usize(..2 + HIDDEN)) }
        };
        let condition = |rng: &mut Rng| match rng.u8(..8) {
            0 => Condition::Less(2 + rng.usize(..HIDDEN), 2 + rng.usize(..HIDDEN)),
            1..=3 => Condition::Absent([(); 3].map(|()| operand(rng))),
            _ => Condition::Differ([(); 4].map(|()| operand(rng))),
        };
        let count = rng.usize(1..=6);
        Self { highs: [(); HIDDEN].map(|()| rng.i64(2..=3)), conditions: (0..count).map(|_| condition(rng)).collect() }
    }

    fn allows(&self, x: i64, y: i64) -> bool {
        let [a, b, c] = self.highs.map(|high| 1..=high);
        let mut labellings =
            a.flat_map(|a| b.clone().map(move |b| (a, b))).flat_map(|(a, b)| c.clone().map(move |c| [x, y, a, b, c]));
        labellings.any(|values| {
            let value = |operand| match operand {
                Operand::Variable(at) => values[at],
                Operand::Number(number) => number,
            };
            self.conditions.iter().all(|&condition| match condition {
                Condition::Differ(operands) => operands.map(value)[..2] != operands.map(value)[2..],
                Condition::Absent(operands) => !operands.map(value)[1..].contains(&value(operands[0])),
                Condition::Less(low, high) => values[low] < values[high],
            })
        })
    }

    /// The ranges come before the other conditions if `ranges_first`.
    fn goal(&self, variables: Vec<Term>, ranges_first: bool) -> Goal {
        let term = |operand| match operand {
            Operand::Variable(at) => variables[at].clone(),
            Operand::Number(number) => term!(number),
        };
        let ranges = variables[2..].iter().zip(self.highs).map(|(hidden, high)| fd!(hidden in 1..=high));
        let conditions = self.conditions.iter().map(|&condition| match condition {
            Condition::Differ(operands) => {
                let [a, b, c, d] = operands.map(term);
                all!((a, b) != (c, d))
            }
            Condition::Absent(operands) => {
                let [needle, a, b] = operands.map(term);
                all!(absento(needle, (a, b)))
            }
            Condition::Less(low, high) => fd!({ variables[low] } < { variables[high] }),
        });
        let mut goals = [Goal::all(ranges), Goal::all(conditions)];
        goals.rotate_left(usize::from(!ranges_first));
        Goal::all(goals)
    }
}

fn posed(seed: Term, x: Term, y: Term) -> Goal {
    fresh!(|a, b, c| project!(|seed: u64| rust!({
        let variables = [&x, &y, &a, &b, &c].map(Term::clone).to_vec();
        Program::random(&mut Rng::with_seed(seed)).goal(variables, seed.is_multiple_of(2))
    })))
}

defrel! {
    #[tabled]
    fn through_a_table(seed, x, y) { posed(seed, x, y) }
    fn through_a_copy(seed, x, y) { fresh!(|a, b| { posed(seed, a, b); copy_termo((a, b), (x, y)) }) }
    fn through_a_list(seed, x, y) { fresh!(|all| { findall!(all, |a, b| posed(seed, a, b)); membero((x, y), all) }) }
}

#[test]
fn a_copied_answer_allows_just_the_values_that_its_goal_does() {
    let mut refused = 0;
    for seed in 0..400_u64 {
        let program = Program::random(&mut Rng::with_seed(seed));
        let pairs = VALUES.into_iter().flat_map(|x| VALUES.map(|y| (x, y)));
        let expected: Vec<(i64, i64)> = pairs.filter(|&(x, y)| program.allows(x, y)).collect();
        refused += usize::from(!expected.is_empty() && expected.len() < VALUES.len().pow(2));
        for through in [through_a_table, through_a_copy, through_a_list] {
            let query = run!(|x: i64, y: i64| {
                through(seed, x, y);
                membero(x, VALUES);
                membero(y, VALUES)
            });
            let mut found = query.to_vec().unwrap();
            found.sort_unstable();
            assert_eq!(found, expected, "seed {seed}: {program:?}");
        }
    }
    assert!(refused > 100, "only {refused} programs tell values apart");
}

#[test]
fn a_hidden_integer_is_shown_only_if_it_may_run_out_of_values() {
    let not_five = run!(|y| fresh!(|x| {
        fd!(x in 1..=2);
        (x, y) != (1, 5);
        (x, y) != (2, 5)
    }));
    assert_eq!(answers(not_five), ["_0 where (_0, _1) != (5, 1), (_0, _1) != (5, 2), fd!(_1 in 1..=2)"]);
    assert_eq!(
        answers(run!(|y| fresh!(|x| {
            fd!(x in 1..=2);
            (x, y) != (7, 5)
        }))),
        ["_0"]
    );
    assert_eq!(
        answers(run!(|y| fresh!(|x, z| {
            fd!(x in 1..=2);
            (x, y, z) != (1, 5, 0)
        }))),
        ["_0"]
    );
    assert_eq!(
        answers(run!(|y| fresh!(|x, z| {
            fd!(x > z && z > 0);
            absento(x, y)
        }))),
        ["_0"]
    );
}

defrel! {
    /// Only 0 is its own double, though the bounds of `x` do not say so.
    #[tabled]
    fn not_zero(y) { fresh!(|x, z| { fd!(x + z == 0 && x - z == 0); y != x }) }
}

#[test]
fn an_unbounded_hidden_integer_may_have_few_values_too() {
    assert_eq!(
        answers(run!(|y| {
            not_zero(y);
            membero(y, [0, 1])
        })),
        ["1"]
    );
}
