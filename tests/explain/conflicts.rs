//! Minimal sets of goals that cannot all hold.

use kanren_core::Explanation;
use kanren_core::explain::Clue;
use kanren_core::prelude::*;

use crate::{assert_says, empty, naturalo};

fn sources(explanation: &Explanation) -> Vec<&str> {
    explanation.conflict().expect("there is a conflict").clues().iter().map(|clue| clue.goal().source()).collect()
}

defne! {
    fn righto(x, y, l) {
        (_, _, [x, y, ..]),
        (_, _, [_, ..rest]) => righto(x, y, rest),
    }
}

defrel! {
    fn nexto(x, y, l) { conde!(righto(x, y, l), righto(y, x, l)) }

    /// Einstein's puzzle with one false clue. A house is (owner, colour, drink, smoke, pet).
    fn spoiledo(street) {
        street == [(:norwegian, _, _, _, _), _, (_, _, :milk, _, _), _, _];
        nexto((:norwegian, _, _, _, _), (_, :blue, _, _, _), street);
        righto((_, :green, _, _, _), (_, :white, _, _, _), street);
        membero((_, :green, :coffee, _, _), street);
        membero((:brit, :red, _, _, _), street);
        membero((_, :yellow, _, :dunhill, _), street);
        nexto((_, _, _, _, :horses), (_, _, _, :dunhill, _), street);
        membero((:swede, :yellow, _, _, _), street); // False.
        membero((:dane, _, :tea, _, _), street);
        membero((:swede, _, _, _, :dogs), street);
        membero((_, _, _, :pallmall, :birds), street);
        membero((_, _, :beer, :bluemaster, _), street);
        membero((:german, _, _, :prince, _), street);
        nexto((_, _, _, :blend, _), (_, _, _, _, :cats), street);
        nexto((_, _, _, :blend, _), (_, _, :water, _, _), street);
    }

    fn smallo(x) { membero(x, [1, 2, 3]); x != 3 }
}

#[test]
fn a_false_clue_in_einsteins_puzzle_is_among_the_few_shown() {
    let explanation = run!(|street| spoiledo(street)).explain();
    let (conflict, false_clue) = (explanation.conflict().unwrap(), "membero((:swede, :yellow, _, _, _), street)");
    assert!(conflict.is_minimal() && conflict.clues().len() <= 8, "{explanation}");
    assert!(conflict.clues().iter().any(|clue| clue.goal().source() == false_clue && clue.is_suspect()));
    assert_says(&explanation, &format!("* {false_clue}"));
    assert!(explanation.to_string().lines().count() <= 24);
}

#[test]
fn goals_that_play_no_part_are_left_out() {
    let explanation = empty(run!(|x, y| {
        y == 0;
        x != 2;
        fresh!(|z| {
            z == y;
            x == 1
        });
        y != 1;
        x != 1;
        fail()
    }));
    assert_eq!(sources(&explanation), ["x == 1", "x != 1"]);
    // With `fail()` still there, leaving out either gives no answer.
    assert!(!explanation.conflict().unwrap().clues().iter().any(Clue::is_suspect));
}

#[test]
fn a_called_conjunction_is_divided_only_if_that_says_more() {
    assert_eq!(
        sources(&empty(run!(|q| {
            smallo(q);
            q == 3
        }))),
        ["x != 3", "q == 3"]
    );
    assert_eq!(
        sources(&empty(run!(|q| {
            smallo(q);
            q != 1;
            q != 2
        }))),
        ["smallo(q)", "q != 1", "q != 2"]
    );
    assert_eq!(
        sources(&empty(run!(|x, y| {
            smallo(x);
            smallo(y);
            y == 3
        }))),
        ["smallo(y)", "y == 3"]
    );
}

#[test]
fn one_goal_alone_is_no_conflict() {
    assert!(empty(run!(|_| membero(3, [1, 2]))).conflict().is_none());
}

#[test]
fn it_looks_inside_arms_and_clauses() {
    let explanation = empty(run!(|x, y| {
        x == 3;
        conde!(
            {
                y == 0;
                x == 1
            },
            {
                x != 3;
                y == 1
            }
        )
    }));
    assert_eq!(sources(&explanation), ["x == 3", "x == 1", "x != 3"]);
    let clues = explanation.conflict().unwrap().clues();
    assert_eq!(clues.iter().map(Clue::is_alternative).collect::<Vec<_>>(), [false, true, true]);

    defne! {
        fn priceo(item, price) {
            (:tea, 2),
            (:cake, _) => { price != 0; fd!(price > 3) },
        }
    }
    let explanation = empty(run!(|item, price| {
        price == 3;
        priceo(item, price)
    }));
    assert_eq!(sources(&explanation), ["price == 3", "(:tea, 2)", "fd!(price > 3)"]);
}

#[test]
fn it_does_not_look_inside_a_committed_choice() {
    let explanation = empty(run!(|x| {
        x == 3;
        conda!(
            {
                x != 1;
                x == 2
            },
            x == 3
        )
    }));
    assert_eq!(sources(&explanation), ["x == 3", "conda!({ x != 1; x == 2 }, x == 3)"]);
}

#[test]
fn nor_inside_clauses_that_commit() {
    defna! { fn shapeo(x, shape) { ([], _) => shape == :empty, (_, _) => shape == :other } }
    let explanation = empty(run!(|shape| {
        shape == :empty;
        shapeo([1], shape)
    }));
    assert_eq!(sources(&explanation), ["shape == :empty", "shapeo([1], shape)"]);
    let explanation = empty(run!(|x| {
        x == 3;
        matcha!(([1]) { ([]), (_) => x == 4 })
    }));
    assert_eq!(sources(&explanation), ["x == 3", "matcha!(([1]) { ([]), (_) => x == 4 })"]);
}

#[test]
fn goals_from_a_loop_are_told_apart_by_their_values() {
    let avoid = |x: Term| Goal::all((0..500).map(|i| all!(x != i)));
    let explanation = run!(|q| {
        avoid(q);
        q == 321
    })
    .explain();
    assert_eq!(sources(&explanation), ["x != i", "q == 321"]);
    assert_says(explanation, "x != i, as _ != 321");
}

#[test]
fn a_goal_that_only_keeps_the_search_finite_is_kept_and_doubted() {
    let explanation = run!(|q| { q == [_]; naturalo(q); q == :never }).explain();
    assert!(explanation.conflict().unwrap().is_minimal(), "{explanation}");

    let explanation = run!(|q| {
        q == [_];
        naturalo(q);
        naturalo([]);
        not!(naturalo(q))
    })
    .explain();
    let clues = explanation.conflict().unwrap().clues();
    assert_eq!(clues.iter().map(Clue::is_needed).collect::<Vec<_>>(), [false, true, true], "{explanation}");
    assert_says(explanation, "may play no part");
}

/// Each clue rules out some of the values of one variable, so a set conflicts just when it rules out all of them.
#[test]
fn random_conflicts_are_minimal() {
    const VALUES: u32 = 6;
    let (mut random, everything) = (fastrand::Rng::with_seed(8), (1 << VALUES) - 1);
    let union = |masks: &[u32]| masks.iter().fold(0, |union, mask| union | mask);
    for _ in 0..60 {
        let mut masks = vec![random.u32(..everything) & random.u32(..everything)];
        while union(&masks) != everything {
            masks.push(random.u32(..everything) & random.u32(..everything));
        }
        let given = masks.clone();
        let clues = move |x: Term| {
            let allowed = |mask: u32| Vec::from_iter((0..VALUES).filter(|value| mask >> value & 1 == 0));
            let clue = |&mask: &u32| membero(x.clone(), term!([..{ allowed(mask) }]));
            Goal::all(given.iter().map(clue))
        };
        let explanation = run!(|q| clues(q)).explain();
        let mask_of = |clue: &Clue| {
            let allowed = Vec::<u32>::from_term(&clue.goal().values()[1]).unwrap();
            allowed.iter().fold(everything, |mask, value| mask & !(1 << value))
        };
        let found: Vec<u32> = explanation.conflict().unwrap().clues().iter().map(mask_of).collect();
        assert_eq!(union(&found), everything, "{explanation}");
        for at in 0..found.len() {
            assert!(masks.contains(&found[at]));
            assert_ne!(union(&found[..at]) | union(&found[at + 1..]), everything, "{explanation}");
        }
    }
}
