//! Programs that a careless engine runs in quadratic time, each at two sizes. The rate of items should hold steady,
//! except where the manual says that it does not.

use divan::Bencher;
use kanren_core::prelude::*;

fn numbers(len: usize) -> Vec<usize> {
    (0..len).collect()
}

fn variables(len: usize) -> Vec<Term> {
    (0..len).map(|_| Term::var()).collect()
}

/// Times a query on `items` items, which must give `count` answers.
fn answers<T>(bencher: Bencher, items: usize, count: usize, query: Query<T>) {
    bencher.counter(items).bench_local(|| assert_eq!(query.to_vec().unwrap().len(), count));
}

/// Times a query on `items` items, whose one answer must be `expected`.
fn gives<T: PartialEq + Sync>(bencher: Bencher, items: usize, expected: T, query: Query<T>) {
    crate::expect(bencher, items, expected, || query.to_vec());
}

#[divan::bench_group(max_time = 0.3)]
mod terms {
    use super::*;

    defne! {
        #[tabled]
        fn nonempty(list) { ([_, ..]) }

        fn all_same(list) { ([_]), ([a, b, ..rest]) => { a == b; all_same([b, ..rest]) } }
    }

    defrel! {
        fn append(a, b, out) {
            conde!(
                { emptyo(a); b == out },
                fresh!(|head, tail, rest| { conso(head, tail, a); conso(head, rest, out); append(tail, b, rest) }),
            )
        }
    }

    fn on_a_computed_list(bencher: Bencher, len: usize, goal: fn(Term) -> Goal) {
        let items: Vec<usize> = numbers(len);
        let query: Query<usize> = run!(|x: usize| fresh!(|list| {
            appendo(items, [], list);
            membero(x, items);
            rust!(goal(list))
        }));
        answers(bencher, len, len, query);
    }

    #[divan::bench(args = [1_000, 10_000])]
    fn tabled_calls_on_a_computed_list(bencher: Bencher, len: usize) {
        on_a_computed_list(bencher, len, nonempty);
    }

    #[divan::bench(args = [2_000, 20_000])]
    fn negations_on_a_computed_list(bencher: Bencher, len: usize) {
        on_a_computed_list(bencher, len, |list| not!(emptyo(list)));
    }

    #[divan::bench(args = [3_000, 30_000])]
    fn append_by_conso_of_unbound_items(bencher: Bencher, len: usize) {
        answers(bencher, len, 1, run!(|q| append({ variables(len) }, [], q)));
    }

    #[divan::bench(args = [2_000, 20_000])]
    fn variables_joined_in_a_row(bencher: Bencher, len: usize) {
        let query: Query<Vec<usize>> = run!(|list: Vec<usize>| {
            list == { variables(len) };
            all_same(list);
            firsto(list, 7)
        });
        gives(bencher, len, vec![7; len], query);
    }
}

#[divan::bench_group(max_time = 0.3)]
mod choices {
    use super::*;

    defrel! {
        fn count_down(n) { conda!(n == 0, project!(|n: usize| count_down({ n - 1 }))) }
    }

    defne! {
        fn member(x, list) { (_, [x, ..]), (_, [_, ..rest]) => member(x, rest) }
    }

    #[divan::bench(args = [5_000, 50_000])]
    fn recursion_in_the_last_arm_of_conda(bencher: Bencher, depth: usize) {
        answers(bencher, depth, 1, run!(|_| count_down(depth)));
    }

    #[divan::bench(args = [5_000, 50_000])]
    fn a_choice_for_each_item(bencher: Bencher, len: usize) {
        let items: Vec<usize> = numbers(len);
        let query = run!(|_| everyg!(items, |x| conde!(pred!(|x: i64| x % 2 == 0), pred!(|x: i64| x % 2 == 1))));
        answers(bencher, len, 1, query);
    }

    #[divan::bench(args = [2_000, 20_000])]
    fn folded_to_the_left(bencher: Bencher, len: usize) {
        let x: Term = Term::var();
        let choices: Goal = (0..len).fold(fail(), |choices, i| Goal::any([choices, all!(x == i)]));
        let query: Query<usize> = run!(|q: usize| {
            q == x;
            rust!(choices)
        });
        answers(bencher, len, len, query);
    }

    #[divan::bench(args = [1_000, 10_000])]
    fn profile_of_member(bencher: Bencher, len: usize) {
        let query: Query<Answer> = run!(|x| member(x, { numbers(len) }));
        bencher.counter(len).bench_local(|| assert_eq!(query.profile().answers(), len as u64));
    }
}

#[divan::bench_group(max_time = 0.3)]
mod constraints {
    use super::*;

    fn leaves_as_many(bencher: Bencher, len: usize, query: Query<Answer>) {
        bencher.counter(len).bench_local(|| assert_eq!(query.first().unwrap().unwrap().constraints().len(), len));
    }

    #[divan::bench(args = [2_000, 20_000])]
    fn answers_after_settled_ones(bencher: Bencher, len: usize) {
        let (items, xs): (Vec<usize>, Vec<Term>) = (numbers(len), variables(len));
        let query: Query<usize> = run!(|x: usize| {
            fd!(xs in 0..len);
            xs == items;
            membero(x, items)
        });
        answers(bencher, len, len, query);
    }

    #[divan::bench(args = [2_000, 20_000])]
    fn absences_in_one_answer(bencher: Bencher, len: usize) {
        leaves_as_many(bencher, len, run!(|x| everyg!({ numbers(len) }, |i| absento(i, x))));
    }

    #[divan::bench(args = [1_000, 10_000])]
    fn disequalities_in_one_answer(bencher: Bencher, len: usize) {
        leaves_as_many(bencher, len, run!(|x, y| everyg!({ numbers(len) }, |i| (x, y) != (0, i))));
    }
}

#[divan::bench_group(max_time = 0.3)]
mod integers {
    use super::*;

    defne! {
        fn length(list, n) {
            ([], 0),
            ([_, ..rest], _) => fresh!(|m| { fd!(n > 0 && m == n - 1); length(rest, m) }),
        }

        fn spaced(list, gap, last) {
            ([last], _, _),
            ([a, b, ..rest], _, _) => { fd!(a + gap <= b); spaced([b, ..rest], gap, last) },
        }
    }

    #[divan::bench(args = [500, 5_000])]
    fn length_with_a_bound(bencher: Bencher, len: usize) {
        gives(bencher, len, len, run!(|n: usize| length({ numbers(len) }, n)));
    }

    #[divan::bench(args = [500, 5_000])]
    fn first_labelling_of_a_chain(bencher: Bencher, len: usize) {
        let query: Query<Vec<usize>> = run!(1, |xs: Vec<usize>| {
            xs == { variables(len) };
            fd!(xs in 0..2 * len);
            spaced(xs, 1, _)
        });
        gives(bencher, len, numbers(len), query);
    }

    #[divan::bench(args = [500, 5_000])]
    fn shortest_plan(bencher: Bencher, len: usize) {
        let starts: Vec<Term> = variables(len);
        let query: Query<usize> = run!(|last: usize| {
            fd!(starts in 0..10 * len);
            spaced(starts, 3, last);
            fd::minimize(last, starts)
        });
        gives(bencher, len, 3 * (len - 1), query);
    }

    #[divan::bench(args = [500, 5_000])]
    fn greatest_sum(bencher: Bencher, len: usize) {
        let bits: Vec<Term> = variables(len);
        let query: Query<usize> = run!(|total: usize| {
            fd!(bits in 0..=1);
            fd::sum(bits, total);
            fd::maximize(total, bits)
        });
        gives(bencher, len, len, query);
    }

    /// Quadratic.
    #[divan::bench(args = [500, 5_000])]
    fn first_labelling_under_distinct(bencher: Bencher, len: usize) {
        let query: Query<Vec<usize>> = run!(1, |xs: Vec<usize>| {
            xs == { variables(len) };
            fd!(xs in 0..len);
            fd::distinct(xs)
        });
        gives(bencher, len, numbers(len), query);
    }

    /// Quadratic in the constraints alone. Some sizes, such as 150, need a search that does not end in any useful time.
    #[divan::bench(args = [10, 100])]
    fn first_queens(bencher: Bencher, len: usize) {
        let rows: Vec<Term> = variables(len);
        let peaceful: Goal = Goal::all((0..len).flat_map(|i| (i + 1..len).map(move |j| (i, j))).map(|(i, j)| {
            let (a, b, gap): (&Term, &Term, usize) = (&rows[i], &rows[j], j - i);
            fd!(a != b && a != b + gap && a + gap != b)
        }));
        let query: Query<Vec<usize>> = run!(1, |q: Vec<usize>| {
            q == rows;
            fd!(q in 0..len);
            rust!(peaceful)
        });
        answers(bencher, len, 1, query);
    }
}

/// The size is the width of the range, and the time should hardly depend on it.
#[divan::bench_group(max_time = 0.3)]
mod refutations {
    use super::*;

    #[divan::bench(args = [1_000_000, 1_000_000_000])]
    fn more_than_its_magnitude(bencher: Bencher, n: i64) {
        answers(bencher, 1, 0, run!(|x| fd!(x in -n..=n && x == abs(x) + 1)));
    }

    #[divan::bench(args = [1_000_000, 1_000_000_000])]
    fn sum_below_and_above(bencher: Bencher, n: i64) {
        answers(bencher, 1, 0, run!(|x, y| fd!([x, y] in 0..=n && x + y < n && x + y > n)));
    }

    #[divan::bench(args = [1_000_000, 1_000_000_000])]
    fn apart_and_close(bencher: Bencher, n: i64) {
        let query = run!(|x, y| fd!([x, y] in 0..=n && (x + 5 <= y || y + 5 <= x) && x - y < 3 && y - x < 3));
        answers(bencher, 1, 0, query);
    }
}
