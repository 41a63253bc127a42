//! Programs that must take steps in proportion to their input.

use crate::support::{NONE, shown};
use kanren_core::prelude::*;

/// Enough that a step for every eighth pair of items would be 500 steps an item.
const SIZE: usize = 8000;

fn numbers() -> Vec<usize> {
    (0..SIZE).collect()
}

fn variables() -> Vec<Term> {
    (0..SIZE).map(|_| Term::var()).collect()
}

/// The answers, which must come within `steps` for each item.
fn within(steps: usize, query: Query<Answer>) -> Vec<Answer> {
    query.max_steps((steps * SIZE) as u64).to_vec().unwrap()
}

defrel! {
    #[tabled]
    fn heado(l, x) { firsto(l, x) }

    fn append_by_conso(a, b, out) {
        conde!(
            { emptyo(a); b == out },
            fresh!(|head, tail, rest| { conso(head, tail, a); conso(head, rest, out); append_by_conso(tail, b, rest) }),
        )
    }

    fn reverse_by_conso(l, done, out) {
        conde!(
            { emptyo(l); done == out },
            fresh!(|head, tail, more| { conso(head, tail, l); conso(head, done, more); reverse_by_conso(tail, more, out) }),
        )
    }
}

#[test]
fn a_list_that_a_relation_built_comes_to_count_as_ground() {
    let uses: [fn(Term, Term) -> Goal; 4] = [
        |l, _| all!(heado(l, _)),
        |l, x| not!(firsto(l, [x])),
        |l, x| findall!([], |y| firsto(l, [x, y])),
        |l, _| all!(copy_termo(l, _)),
    ];
    let items = numbers();
    for using in uses {
        let query = run!(|x| fresh!(|l| {
            appendo(items, [], l);
            membero(x, items);
            rust!(using(l, x))
        }));
        assert_eq!(within(100, query).len(), SIZE);
    }
}

#[test]
fn a_list_of_unbound_items_is_taken_apart_and_built_up() {
    let items = variables();
    for query in [run!(|q| append_by_conso(items, [], q)), run!(|q| reverse_by_conso(items, [], q))] {
        let [answer] = &within(60, query)[..] else { panic!("one answer") };
        assert!(answer.to_string().ends_with(&format!(", _{}]", SIZE - 1)));
    }
}

#[test]
fn the_occurs_check_sees_what_a_large_term_has_gained() {
    let items = variables();
    let (first, last) = (&items[0], &items[SIZE - 1]);
    let query = run!(|q| fresh!(|tail, late| {
        resto(items, tail);
        conde!(
            {
                last == [late];
                q == 1
            },
            {
                first == [late];
                q == 2
            },
            q == 3
        );
        late == tail
    }));
    assert_eq!(shown(query), ["2", "3"]);
}

#[test]
fn an_answer_with_many_constraints_does_not_compare_them_all() {
    let items = numbers();
    for query in [
        run!(|x, y| everyg!(items, |i| (x, y) != (0, i))),
        run!(|x| everyg!(items, |i| x != [i, _])),
        run!(|x| everyg!(items, |i| absento([i], x))),
    ] {
        assert_eq!(within(60, query)[0].constraints().len(), SIZE);
    }
    let query = run!(|x, y| everyg!(items, |i| {
        absento(i, x);
        (x, y) != ([i], 0)
    }));
    assert_eq!(within(120, query)[0].constraints().len(), SIZE);
}

#[test]
fn no_list_is_its_own_length() {
    for query in [run!(|l| lengtho(l, l)), run!(|l| lengtho([1, 2, ..l], l))] {
        assert_eq!(shown(query.max_steps(100)), NONE);
    }
}
