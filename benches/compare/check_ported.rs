//! What makes one answer right, for each ported program.

use crate::value::Value;

/// Whether `answer` is `expected`, in Prolog's spelling or with capitals for constructors.
fn is(answer: &Value, expected: impl ToString) -> Option<bool> {
    fn same(a: &Value, b: &Value) -> bool {
        match (a, b) {
            (Value::Word(a), Value::Word(b)) => a.eq_ignore_ascii_case(b),
            (Value::List(a), Value::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
            _ => false,
        }
    }
    Some(same(answer, &Value::parse(&expected.to_string())?))
}

pub fn sat(answer: &Value) -> Option<bool> {
    let model: Vec<i64> = answer.numbers()?;
    let seeds = std::iter::successors(Some(5), |seed| Some((seed * 75 + 74) % 65537)).skip(1);
    let literals: Vec<i64> = seeds.take(240).map(|s| (s % 20 + 1) * (1 - s / 32 % 2 * 2)).collect();
    let holds = |clause: &[i64]| clause.iter().any(|literal| model.contains(literal));
    Some(literals.chunks(3).all(holds) && model.iter().all(|literal| !model.contains(&-literal)))
}

pub fn knights(answer: &Value) -> Option<bool> {
    let route: Vec<Vec<i64>> = answer.items()?.iter().map(Value::numbers).collect::<Option<_>>()?;
    let jumps: bool = route.windows(2).all(|w| ((w[0][0] - w[1][0]) * (w[0][1] - w[1][1])).abs() == 2);
    Some(jumps && route.len() == 12 && (1..=4).all(|x| (1..=3).all(|y| route.contains(&vec![x, y]))))
}

pub fn infer(answer: &Value) -> Option<bool> {
    is(answer, "int")
}

/// The busy beaver of four states halts after 107 steps.
pub fn turing(answer: &Value) -> Option<bool> {
    is(answer, 30 * 107)
}

/// The length depends on how ties are broken, so this is what both Prologs give.
pub fn huffman(answer: &Value) -> Option<bool> {
    is(answer, 705)
}

pub fn blocks(answer: &Value) -> Option<bool> {
    let mut on: Vec<(&str, &str)> = vec![("c", "a"), ("b", "d")];
    for action in answer.items()? {
        let blocks: Vec<&str> = action.items()?[1..].iter().map(Value::word).collect::<Option<_>>()?;
        if on.iter().any(|(upper, lower)| blocks.contains(lower) && *upper != blocks[0]) {
            return Some(false);
        }
        on.retain(|&(upper, _)| upper != blocks[0]);
        on.extend(blocks.get(1).map(|&lower| (blocks[0], lower)));
    }
    Some([("a", "b"), ("b", "c"), ("c", "d")].iter().all(|pair| on.contains(pair)))
}

pub fn life(answer: &Value) -> Option<bool> {
    let grid = |cell: &dyn Fn(i64, i64) -> i64| -> Vec<Vec<i64>> {
        (1..=16).map(|y| (1..=16).map(|x| cell(x, y)).collect()).collect()
    };
    let mut cells = grid(&|x, y| (x * x * 7 + y * y * y * 3 + x * y) % 11 % 2);
    for _ in 0..20 {
        let at = |x: i64, y: i64| if x % 17 == 0 || y % 17 == 0 { 0 } else { cells[y as usize - 1][x as usize - 1] };
        let block = |x: i64, y: i64| (0..9).map(|i| at(x + i % 3 - 1, y + i / 3 - 1)).sum::<i64>();
        cells = grid(&|x, y| i64::from(block(x, y) == 3 || block(x, y) - at(x, y) == 3));
    }
    is(answer, format!("{cells:?}"))
}

pub fn parser(answer: &Value) -> Option<bool> {
    is(answer, (1..=8).fold(7, |value, depth| 2 * value * depth % 9973))
}

pub fn subset(answer: &Value) -> Option<bool> {
    Some(answer.numbers()?.iter().sum::<i64>() == 300)
}

pub fn lcs(answer: &Value) -> Option<bool> {
    let letter = |place: usize, k: usize| place * place * k % 13 % 4;
    let mut best = vec![[0; 101]; 101];
    for (i, j) in (1..=100).flat_map(|i| (1..=100).map(move |j| (i, j))) {
        let diagonal: i64 = best[i - 1][j - 1] + i64::from(letter(i, 3) == letter(j, 5));
        best[i][j] = diagonal.max(best[i - 1][j]).max(best[i][j - 1]);
    }
    is(answer, best[100][100])
}

/// The first of the five derivatives, by the quotient rule.
pub fn deriv(answer: &Value) -> Option<bool> {
    let (u, du) = ("mul(add(x, 1), lg(x))", "add(mul(add(1, 0), lg(x)), mul(add(x, 1), quo(1, x)))");
    let (v, dv) = ("sub(mul(x, x), 2)", "sub(add(mul(1, x), mul(x, 1)), 0)");
    is(answer, format!("quo(sub(mul({du}, {v}), mul({u}, {dv})), mul({v}, {v}))"))
}
