//! A variable of a finite type stands for one of that type's values.

use kanren_core::prelude::*;

use crate::maps::{apart, planar_map};
use crate::support::*;
use crate::{Coin, Color, Color::*, House, House::*, Kind, Kind::*, values};

#[derive(Logic, Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Door {
    number: i64,
    color: Color,
}

defne! {
    fn lefto(a: House, b: House) { (First, Second), (Second, Third) }
    fn righto(x, y, l) { (_, _, [x, y, ..]), (_, _, [_, ..rest]) => righto(x, y, rest) }
}

defrel! {
    fn coloro(house: House, color: Color) {
        conde!(
            { house == First; color == Red },
            fresh!(|red: House| { lefto(red, house); coloro(red, Red); color == Blue }),
        )
    }
}

fn ways(query: Query<Answer>) -> usize {
    in_every_search(query).len()
}

#[test]
fn which_house_is_green() {
    let query = run!(|green: House| fresh!(|red: House, blue: House| {
        red == First;
        lefto(red, blue);
        distincto([red, green, blue]);
    }));
    assert_eq!(values(query), [Third]);
}

#[test]
fn the_green_house_is_neither_red_nor_blue() {
    assert_eq!(
        values(run!(|house: House| {
            not!(coloro(house, Red));
            not!(coloro(house, Blue))
        })),
        [Third]
    );
}

#[test]
fn the_last_house_of_the_street_gets_the_colour_that_is_left() {
    let query = run!(|street: Vec<Color>| {
        street == [Red, _, _];
        righto(Red, Blue, street);
        distincto(street)
    });
    assert_eq!(values(query), [[Red, Blue, Green]]);
}

#[test]
fn an_array_has_its_length() {
    let query = run!(|street: [Color; 3]| {
        street == [Red, ..];
        righto(Red, Blue, street);
        membero(Green, street)
    });
    assert_eq!(values(query), [[Red, Blue, Green]]);
    assert_eq!(values(run!(|n: usize| fresh!(|street: [Color; 3]| lengtho(street, n)))), [3]);
}

#[test]
fn values_come_in_declared_order() {
    assert_eq!(run!(|_c: Color| succeed()).to_vec().unwrap(), [Red, Blue, Green]);
    assert_eq!(run!(|c: Color| c != Blue).to_vec().unwrap(), [Red, Green]);
}

#[test]
fn tuples_options_and_bools_are_finite() {
    assert_eq!(values(run!(|b: bool| b != true)), [false]);
    assert_eq!(values(run!(|c: Option<Color>| c != Some(Blue))), [None, Some(Red), Some(Green)]);
    assert_eq!(values(run!(|c: Option<Color>| c != Some(_))), [None]);
    assert_eq!(
        values(run!(|pair: (bool, Kind)| {
            pair != (true, _);
            pair != (false, Knight)
        })),
        [(false, Knave)]
    );
}

#[test]
fn the_last_value_binds_at_once() {
    let query = run!(|q| fresh!(|c: Color| {
        c != Red;
        c != Green;
        nonlvaro(c);
        q == c
    }));
    assert_eq!(shown(query), ["Blue"]);
}

#[test]
fn a_type_does_not_fork() {
    assert_eq!(
        shown(run!(|_| fresh!(|c: Color| {
            c != Red;
            lvaro(c)
        })))
        .len(),
        1
    );
}

#[test]
fn there_is_no_fourth_colour() {
    assert_eq!(
        ways(run!(|_| fresh!(|c: Color| {
            c != Red;
            c != Blue;
            c != Green
        }))),
        0
    );
    assert_eq!(ways(run!(|_| fresh!(|a: Color, b: Color, c: Color, d: Color| distincto([a, b, c, d])))), 0);
    assert_eq!(
        ways(run!(|_| fresh!(|a: bool, b: bool, c: bool| {
            a != b;
            b != c;
            a != c
        }))),
        0
    );
}

#[test]
fn distincto_propagates() {
    let query = run!(|q| fresh!(|a: Color, b: Color, c: Color| {
        a != Green;
        b != Green;
        distincto([a, b, c]);
        nonlvaro(c);
        q == c;
    }));
    assert_eq!(shown(query), ["Green"]);
}

#[test]
fn a_term_of_another_type_is_an_error() {
    assert_eq!(
        failure(run!(|_| fresh!(|c: Color, any| {
            c == any;
            any == First
        }))),
        ErrorKind::Conversion
    );
    assert_eq!(
        failure(run!(|_| fresh!(|any| {
            any == 7;
            not!(fresh!(|c: Color| c == any))
        }))),
        ErrorKind::Conversion
    );
}

#[test]
fn hidden_variables_do_not_multiply_answers() {
    assert_eq!(values(run!(|c: Color| fresh!(|other: Color, _spare: bool| c != other))), [Red, Blue, Green]);
    assert_eq!(ways(run!(|_| fresh!(|a: Color, b: Color, c: Color| distincto([a, b, c])))), 1);
}

#[test]
fn a_variable_with_only_its_type_stays_open_in_an_answer() {
    let query = run!(|q| fresh!(|free: Color, limited: Color| {
        q == (free, limited);
        limited != Blue
    }));
    assert_eq!(shown(query), ["(_0, Red)", "(_0, Green)"]);
}

#[test]
fn a_term_type_asks_for_nothing() {
    assert_eq!(
        ways(run!(|_| fresh!(|c: Term<Color>| {
            c != Red;
            c != Blue;
            c != Green
        }))),
        1
    );
}

#[test]
fn finite_parts_count_at_any_depth() {
    let query = run!(|doors: Vec<Door>| fresh!(|last| {
        doors == [Door { number: 1, color: Red }, Door { number: 2, color: last }];
        last != Red;
        last != Green;
    }));
    assert_eq!(values(query), [[Door { number: 1, color: Red }, Door { number: 2, color: Blue }]]);
    let unpainted = run!(|_| fresh!(|doors: Vec<Door>, c| {
        c != Red;
        c != Blue;
        c != Green;
        doors == [_, Door { color: c, .. }, ..];
    }));
    assert_eq!(ways(unpainted), 0);
}

#[test]
fn what_is_not_finite_is_never_guessed() {
    #[derive(Logic, Debug)]
    enum Nat {
        Zero,
        Next(Box<Nat>),
    }
    assert_eq!(run!(|l: Vec<Color>| l == [Red, ..]).first().unwrap_err().kind(), ErrorKind::Unbound);
    assert_eq!(run!(|n: Nat| n != Nat::Zero).first().unwrap_err().kind(), ErrorKind::Unbound);
    assert_eq!(run!(|door: Door| door == Door { color: Red, .. }).first().unwrap_err().kind(), ErrorKind::Unbound);
}

#[test]
fn parameters_and_their_patterns_are_finite() {
    defrel! { fn cool(c: Color) { c != Red } }
    defne! { fn mixed(pair: (Color, Color)) { ((a, b)) => { a != b; a != Red; b != Red } } }
    assert_eq!(in_every_search(run!(|q| cool(q))), ["Blue", "Green"]);
    assert_eq!(in_every_search(run!(|q| mixed(q))), ["(Blue, Green)", "(Green, Blue)"]);
}

#[test]
fn a_goal_that_waits_gets_each_value() {
    assert_eq!(values(run!(|c: Color| pred!(|c: Color| c > Red))), [Blue, Green]);
    assert_eq!(values(run!(|n: i64| fresh!(|c: Color| when!(|c: Color| n == { c as i64 * 10 })))), [0, 10, 20]);
}

#[test]
fn negation_knows_the_type() {
    assert_eq!(
        ways(run!(|_| not!(fresh!(|c: Color| {
            c != Red;
            c != Blue;
            c != Green
        })))),
        1
    );
    assert_eq!(
        ways(run!(|_| not!(fresh!(|a: bool, b: bool, c: bool| {
            a != b;
            b != c;
            a != c
        })))),
        1
    );
    assert_eq!(
        ways(run!(|_| not!(fresh!(|a: Color, b: Color, c: Color| {
            a != b;
            b != c;
            a != c
        })))),
        0
    );
}

#[test]
fn findall_labels_its_variables() {
    assert_eq!(run!(|l: Vec<Color>| findall!(l, |c: Color| c != Blue)).to_vec().unwrap(), [[Red, Green]]);
    assert_eq!(values(run!(|n: usize| findall!(count(n), |c: Color| c != Red))), [2]);
    assert_eq!(values(run!(|n: usize| findall!(count(n), |a: Color, b: Color| a != b))), [6]);
    assert_eq!(values(run!(|n: usize| findall!(count(n), |a: Color| fresh!(|b: Color| a != b)))), [3]);
}

#[test]
fn tables_know_the_type() {
    defrel! {
        #[tabled]
        fn clash(a: Color, b: Color) { conde!(clash(b, a), { a == Red; b != Red }) }
        #[tabled]
        fn impossible() { fresh!(|a: bool, b: bool, c: bool| { a != b; b != c; a != c }) }
    }
    assert_eq!(values(run!(|a: Color, b: Color| clash(a, b))), [(Red, Blue), (Red, Green), (Blue, Red), (Green, Red)]);
    assert_eq!(ways(run!(|_| impossible())), 0);
}

#[test]
fn a_copy_has_the_type_too() {
    let query = run!(|copy| fresh!(|c: Color| {
        c != Red;
        copy_termo(c, copy);
        c == Blue
    }));
    assert_eq!(shown(query), ["Blue", "Green"]);
    let query = run!(|copy| fresh!(|c: Color| {
        copy_termo(c, copy);
        copy != Red;
        copy != Blue;
        copy != Green
    }));
    assert_eq!(shown(query), NONE);
}

#[test]
fn whoever_is_no_knight_is_a_knave() {
    // A says that B is a knave. B says that A and C are of one kind.
    let query = run!(|a: Kind, b: Kind, c: Kind| {
        conde!(
            {
                a == Knight;
                b == Knave
            },
            {
                a != Knight;
                b != Knave
            }
        );
        conde!(
            {
                b == Knight;
                a == c
            },
            {
                b != Knight;
                not!(a == c)
            }
        );
    });
    assert_eq!(values(query), [(Knight, Knave, Knave), (Knave, Knight, Knave)]);
    // A says that B is a knight. B says that A is a knave.
    let paradox = run!(|_| fresh!(|a: Kind, b: Kind| {
        conde!(
            {
                a == Knight;
                b == Knight
            },
            {
                a != Knight;
                b != Knight
            }
        );
        conde!(
            {
                b == Knight;
                a == Knave
            },
            {
                b != Knight;
                a != Knave
            }
        );
    }));
    assert_eq!(ways(paradox), 0);
}

#[test]
fn an_unsigned_variable_is_not_negative() {
    assert_eq!(values(run!(|n: u8| fd!(n < 3))), [0, 1, 2]);
    assert_eq!(values(run!(|taken: i64| fresh!(|left: u32| fd!(taken in 1..=3 && taken + left == 2)))), [1, 2]);
}

#[test]
fn four_colours_do_for_a_hundred_regions() {
    let (regions, borders): (Vec<Term>, _) = ((0..100).map(|_| Term::var()).collect(), planar_map(100));
    let apart = apart(&regions, &borders);
    let maps = run!(|map: Vec<Coin>| {
        map == regions;
        rust!(apart)
    })
    .to_vec()
    .unwrap();
    // Three regions that touch decide all the others.
    assert_eq!(maps.len(), 4 * 3 * 2);
    assert!(maps.iter().all(|map| borders.iter().all(|&(a, b)| map[a] != map[b])));
}

#[test]
fn three_colours_do_not() {
    let regions: Vec<Term> = (0..100).map(|_| Term::var()).collect();
    let apart = apart(&regions, &planar_map(100));
    assert_eq!(
        shown(run!(|_| fresh!(|map: Vec<Color>| {
            map == regions;
            rust!(apart)
        }))),
        NONE
    );
}

#[test]
fn a_recursion_down_a_typed_list_stays_linear() {
    defne! {
        fn striped(last: Kind, l: Vec<Kind>) {
            (_, []),
            (_, [next, ..rest]) => { next != last; striped(next, rest) },
        }
    }
    let row: Vec<Kind> = [Knave, Knight].repeat(10_000);
    assert_eq!(shown(run!(|_| striped(Knight, row)).max_steps(1_000_000)).len(), 1);
    let unknown: Vec<Term> = row.iter().map(|_| Term::var()).collect();
    assert!(
        run!(|l: Vec<Kind>| {
            l == unknown;
            striped(Knight, l)
        })
        .max_steps(1_000_000)
        .to_vec()
        .unwrap()
            == [row]
    );
}

#[test]
fn a_recursion_that_declares_each_tail_stays_linear() {
    defrel! {
        fn all_knaves(l: Vec<Kind>) {
            conde!(l == [], fresh!(|k: Kind, rest: Vec<Kind>| { l == [k, ..rest]; k != Knight; all_knaves(rest) }))
        }
    }
    let unknown: Vec<Term> = (0..20_000).map(|_| Term::var()).collect();
    assert!(
        run!(|l: Vec<Kind>| {
            l == unknown;
            all_knaves(l)
        })
        .max_steps(1_000_000)
        .to_vec()
        .unwrap()
            == [vec![Knave; 20_000]]
    );
}
