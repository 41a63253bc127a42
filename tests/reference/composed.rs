//! Random programs put together at run time, from `Goal::all`, `Goal::any` and closures around each macro.

use crate::Tree;
use crate::compare::{agrees_with_plain_search, agrees_with_reference};
use crate::generate::{Style, program};
use crate::program::{self as data, Constraint, Kind, Program, Shape};
use crate::seeds::seeds;
use kanren_core::prelude::*;
use std::sync::Arc;

#[test]
fn composed_programs_give_the_reference_answers_in_order() {
    let seeds = seeds("KANREN_SEEDS", 0..400);
    let compare = |seed| {
        let program = Arc::new(program(seed, Style::Composed));
        agrees_with_reference(seed, &program, &query(&program))
    };
    let answers: usize = seeds.clone().map(compare).sum();
    assert!(answers > 4 * seeds.count(), "only {answers} answers were compared");
}

#[test]
fn composed_programs_keep_their_order_in_long_runs() {
    let seeds = seeds("KANREN_SEEDS", 0..60);
    let compare = |seed| {
        let program = Arc::new(program(seed, Style::Composed));
        agrees_with_plain_search(seed, &program, &query(&program))
    };
    let answers: usize = seeds.clone().map(compare).sum();
    assert!(answers > 20 * seeds.count(), "only {answers} answers were compared");
}

/// The program as a query. The `rust!` in front suspends once, which changes no order.
pub fn query(program: &Arc<Program>) -> Query<Answer> {
    let program = Arc::clone(program);
    run!(|a, b, c| rust!(Scope { variables: vec![a, b, c], program: program.clone() }.goal(&program.query)))
}

#[derive(Clone)]
struct Scope {
    program: Arc<Program>,
    variables: Vec<Term>,
}

impl Scope {
    fn term(&self, term: &data::Term) -> Term {
        match term {
            data::Term::Var(index) => self.variables[*index].clone(),
            data::Term::Blank => term!(_),
            data::Term::Wildcard => unreachable!("`differ` takes the wildcards out"),
            data::Term::Atom(text) => atom(text),
            data::Term::Node(shape, parts) => {
                let (first, last) = (self.term(&parts[0]), self.term(&parts[parts.len() - 1]));
                match shape {
                    Shape::Cons => term!([first, ..last]),
                    Shape::Tuple => term!((first, last)),
                    Shape::Variant("Twig") => term!(Tree::Twig(first)),
                    Shape::Variant(_) => term!(Tree::Fork(first, last)),
                }
            }
        }
    }

    fn goal(&self, goal: &data::Goal) -> Goal {
        match goal {
            data::Goal::Succeed => succeed(),
            data::Goal::Fail => fail(),
            data::Goal::Unify(a, b) => all!({ self.term(a) } == { self.term(b) }),
            data::Goal::Constrain(Constraint::Differ(a, b)) => self.differ(self.term(a), b),
            data::Goal::Constrain(Constraint::Kind(Kind::Symbol, a)) => symbolo(self.term(a)),
            data::Goal::Constrain(Constraint::Kind(Kind::Number, a)) => numbero(self.term(a)),
            data::Goal::Constrain(Constraint::Kind(Kind::String, a)) => stringo(self.term(a)),
            data::Goal::Constrain(Constraint::Absent(a, b)) => absento(self.term(a), self.term(b)),
            data::Goal::All(goals) => Goal::all(goals.iter().map(|goal| self.goal(goal))),
            data::Goal::Any(goals) => Goal::any(goals.iter().map(|goal| self.goal(goal))),
            data::Goal::Fresh(_, body) => {
                let (scope, body) = (self.clone(), inside_rust(body).clone());
                // One call by its path is not effectful, so `.any_order()` may move it.
                fresh!(|variable| rust!(Scope::goal_with(scope, variable, body)))
            }
            data::Goal::Match(..) => unreachable!("clauses cannot be put together at run time"),
            data::Goal::Conda(arms) => {
                let [a, b, c, d] = self.arms(arms);
                conda!(
                    {
                        rust!(a);
                        rust!(b)
                    },
                    {
                        rust!(c);
                        rust!(d)
                    }
                )
            }
            data::Goal::Condu(arms) => {
                let [a, b, c, d] = self.arms(arms);
                condu!(
                    {
                        rust!(a);
                        rust!(b)
                    },
                    {
                        rust!(c);
                        rust!(d)
                    }
                )
            }
            data::Goal::Once(body) => {
                let body = self.goal(inside_rust(body));
                onceo!(rust!(body))
            }
            data::Goal::Call(relation, arguments) => self.call(*relation, arguments),
            data::Goal::Rust(body) => {
                let body = self.goal(body);
                all!(rust!(body))
            }
            data::Goal::Each(item, count) => {
                let (item, count) = (self.term(item), *count);
                each!(item, 0..count)
            }
        }
    }

    fn goal_with(mut self, variable: Term, goal: data::Goal) -> Goal {
        self.variables.push(variable);
        self.goal(&goal)
    }

    fn arms(&self, arms: &[Vec<data::Goal>]) -> [Goal; 4] {
        [0, 1, 2, 3].map(|i| self.goal(inside_rust(&arms[i / 2][i % 2])))
    }

    /// Calls a closure of three parameters, of which the relation uses as many as it has.
    fn call(&self, relation: usize, arguments: &[data::Term]) -> Goal {
        let [a, b, c] = [0, 1, 2].map(|i| arguments.get(i).map_or(term!([]), |argument| self.term(argument)));
        let program = Arc::clone(&self.program);
        let closure = move |a: Term, b: Term, c: Term| {
            let relation = &program.relations[relation];
            Scope { program: Arc::clone(&program), variables: [a, b, c][..relation.arity].to_vec() }
                .goal(&relation.body)
        };
        all!(closure(a, b, c))
    }

    /// A wildcard exists only in source, so each shape that the generator makes has its own line.
    fn differ(&self, subject: Term, pattern: &data::Term) -> Goal {
        use data::Term::{Node, Wildcard};
        let open_head = |term: &data::Term| match term {
            Node(Shape::Cons, pair) if pair[0] == Wildcard => Some(self.term(&pair[1])),
            _ => None,
        };
        let open_tail = |term: &data::Term| match term {
            Node(Shape::Cons, pair) if pair[1] == Wildcard => Some(self.term(&pair[0])),
            _ => None,
        };
        if *pattern == data::cons(Wildcard, Wildcard) {
            all!(subject != [_, ..])
        } else if let Some(tail) = open_head(pattern) {
            all!(subject != [_, ..tail])
        } else if let Some(head) = open_tail(pattern) {
            all!(subject != [head, ..])
        } else if let Node(Shape::Tuple, pair) = pattern
            && let Some(tail) = open_head(&pair[0])
        {
            match open_tail(&pair[1]) {
                Some(head) => all!(subject != ([_, ..tail], [head, ..])),
                None => all!(subject != ([_, ..tail], { self.term(&pair[1]) })),
            }
        } else {
            all!(subject != { self.term(pattern) })
        }
    }
}

fn inside_rust(goal: &data::Goal) -> &data::Goal {
    let data::Goal::Rust(inner) = goal else { unreachable!("the generator puts `rust!` inside every macro") };
    inner
}

fn atom(text: &str) -> Term {
    match text {
        "[]" => term!([]),
        ":a" => term!(:a),
        ":b" => term!(:b),
        "1.5" => term!(1.5),
        "true" => term!(true),
        "'a'" => term!('a'),
        "\"a\"" => term!("a"),
        "\"b\"" => term!("b"),
        "Leaf" => term!(Tree::Leaf),
        integer => term!({ integer.parse::<i64>().expect("every other atom is an integer") }),
    }
}
