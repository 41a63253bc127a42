//! What makes one answer right, for each workload. A check gives `None` for an answer of the wrong shape.

use crate::lambda;
use crate::problems::{
    DAYS, JOBS, LAWRENCE, LONG_LIST, PEOPLE, PRODUCT, STAFFING, SUDOKU, TOWNS, distances, scattered,
};
use crate::scheme::evaluate;
use crate::value::Value;

pub type Check = fn(&Value) -> Option<bool>;

/// Whether every pair of different places `i < j` below `len` passes.
fn all_pairs(len: usize, passes: impl Fn(usize, usize) -> bool) -> bool {
    (0..len).all(|j| (0..j).all(|i| passes(i, j)))
}

fn is_permutation(mut numbers: Vec<i64>, len: i64) -> bool {
    numbers.sort_unstable();
    numbers.into_iter().eq(1..=len)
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
    Some(answer.binary()? == i64::from(243_i64.ilog(3)))
}

fn number(answer: &Value) -> Option<i64> {
    answer.word()?.parse().ok()
}

pub fn zero(answer: &Value) -> Option<bool> {
    Some(number(answer)? == 0)
}

pub fn tak(answer: &Value) -> Option<bool> {
    fn tak(x: i64, y: i64, z: i64) -> i64 {
        if x <= y { z } else { tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y)) }
    }
    Some(number(answer)? == tak(18, 12, 6))
}

pub fn fib(answer: &Value) -> Option<bool> {
    Some(number(answer)? == (0..21).fold((0, 1), |(a, b), _| (b, a + b)).0)
}

fn sorts(answer: &Value, mut numbers: Vec<i64>) -> Option<bool> {
    numbers.sort_unstable();
    Some(answer.numbers()? == numbers)
}

pub fn qsort(answer: &Value) -> Option<bool> {
    sorts(answer, scattered(1000, 1009))
}

pub fn slow_sort(answer: &Value) -> Option<bool> {
    sorts(answer, scattered(8, 11))
}

pub fn sieve(answer: &Value) -> Option<bool> {
    Some(answer.numbers()?.into_iter().eq((2..=2000).filter(|n| (2..*n).all(|divisor| n % divisor != 0))))
}

pub fn lookups(answer: &Value) -> Option<bool> {
    Some(answer.numbers()?.into_iter().eq(1..=300))
}

/// The modulus is prime, so the numbers repeat after that many.
pub fn unique(answer: &Value) -> Option<bool> {
    Some(answer.numbers()?.into_iter().rev().eq(scattered(251, 251)))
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

pub fn queens<const N: i64>(answer: &Value) -> Option<bool> {
    let rows = answer.numbers()?;
    Some(all_pairs(rows.len(), |i, j| rows[i].abs_diff(rows[j]) != (j - i) as u64) && is_permutation(rows, N))
}

pub fn send_more(answer: &Value) -> Option<bool> {
    // 9567 + 1085 = 10652
    Some(answer.numbers()? == [9, 5, 6, 7, 1, 0, 8, 2])
}

/// The places of the cells in each row, column and box.
fn sudoku_units() -> impl Iterator<Item = [usize; 9]> {
    let kinds: [fn(usize, usize) -> usize; 3] =
        [|n, i| 9 * n + i, |n, i| 9 * i + n, |n, i| 27 * (n / 3) + 3 * (n % 3) + 9 * (i / 3) + i % 3];
    kinds.into_iter().flat_map(|place| (0..9).map(move |n| std::array::from_fn(|i| place(n, i))))
}

pub fn sudoku(answer: &Value) -> Option<bool> {
    let cells: [i64; 81] = answer.numbers()?.try_into().ok()?;
    let keeps_clues = SUDOKU.bytes().zip(cells).all(|(clue, cell)| clue == b'0' || i64::from(clue - b'0') == cell);
    Some(keeps_clues && sudoku_units().all(|unit| is_permutation(unit.map(|place| cells[place]).into(), 9)))
}

/// The shortest schedule is known to take 55.
pub fn job_shop(answer: &Value) -> Option<bool> {
    is_schedule(answer, &JOBS, 55)
}

/// The shortest schedule is known to take 655.
pub fn shop(answer: &Value) -> Option<bool> {
    is_schedule(answer, &LAWRENCE, 655)
}

/// The finish, then each task's start.
fn is_schedule<const STEPS: usize>(answer: &Value, jobs: &[[(i64, i64); STEPS]], least: i64) -> Option<bool> {
    let (numbers, tasks) = (answer.numbers()?, jobs.as_flattened());
    let (&end, starts) = numbers.split_first().filter(|(_, starts)| starts.len() == tasks.len())?;
    let before = |i: usize, j: usize| starts[i] + tasks[i].1 <= starts[j];
    let compatible = |i: usize, j: usize| match i / STEPS == j / STEPS {
        true => before(i, j),
        false => tasks[i].0 != tasks[j].0 || before(i, j) || before(j, i),
    };
    let in_time = starts.iter().zip(tasks).all(|(&start, (_, length))| start >= 0 && start + length <= end);
    Some(end == least && in_time && all_pairs(tasks.len(), compatible))
}

/// The length, then the town after each. Gecode proves that the shortest is 387.
pub fn tour(answer: &Value) -> Option<bool> {
    let [total, next @ ..]: [i64; TOWNS + 1] = answer.numbers()?.try_into().ok()?;
    let route = std::iter::successors(Some(next[0]), |&town| next.get(town as usize).copied());
    let visits_all: bool = is_permutation(route.take(TOWNS).map(|town| town + 1).collect(), TOWNS as i64);
    let length = || distances().iter().zip(next).map(|(row, to)| row[to as usize]).sum::<i64>();
    Some(visits_all && total == length() && total == 387)
}

pub fn roster(answer: &Value) -> Option<bool> {
    let shifts: [i64; PEOPLE * DAYS] = answer.numbers()?.try_into().ok()?;
    let staff = |day: usize, shift: i64| shifts.chunks(DAYS).filter(|own| own[day] == shift).count();
    let is_fair = |own: &[i64]| {
        own.iter().filter(|&&shift| shift == 3).count() <= 5
            && own.windows(6).all(|days| days.contains(&0))
            && own.windows(2).all(|days| days[1] == 0 || days[1] >= days[0])
    };
    let is_staffed: bool = (0..DAYS).all(|day| [1, 2, 3].map(|shift| staff(day, shift)) == STAFFING);
    Some(shifts.iter().all(|shift| (0..=3).contains(shift)) && is_staffed && shifts.chunks(DAYS).all(is_fair))
}

/// The graph holds a ring, so every pair of nodes is in its closure.
pub fn closure(answer: &Value) -> Option<bool> {
    let pair: [i64; 2] = answer.numbers()?.try_into().ok()?;
    Some(pair.iter().all(|node| (0..1000).contains(node)))
}
