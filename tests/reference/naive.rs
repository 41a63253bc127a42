//! The naive search: streams of closures, as in *The Reasoned Schemer*, 2nd edition.

use crate::program::{Clause, Goal, Program, QUERY_VARIABLES, Term};
use crate::store::Store;
use std::cell::Cell;
use std::rc::Rc;

/// A run stops at the first of these, which keeps endless and exploding programs quick.
const MOST_ANSWERS: usize = 12;
const MOST_WORK: usize = 6000;
const LARGEST_SCOPE: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Interleaved,
    DepthFirst,
}

pub struct Outcome {
    /// The first answers, in order. The query's variables are the first ones of each store.
    pub answers: Vec<Store>,
    /// Whether the search ended, so that there are no others.
    pub ended: bool,
}

pub fn run(program: &Program, order: Order) -> Outcome {
    let search = Search { program, order, work: &Cell::new(0) };
    let mut store = Store::default();
    let scope = (0..QUERY_VARIABLES).map(|_| store.fresh()).collect();
    let mut stream = search.solve(&program.query, &scope, store);
    let mut answers = Vec::new();
    while answers.len() < MOST_ANSWERS && search.work.get() < MOST_WORK {
        stream = match stream {
            Stream::Empty => return Outcome { answers, ended: true },
            Stream::Suspended(resume) => resume(),
            Stream::Answer(store, rest) => {
                answers.push(store);
                *rest
            }
        };
    }
    Outcome { answers, ended: false }
}

enum Stream<'a> {
    Empty,
    Answer(Store, Box<Stream<'a>>),
    Suspended(Resume<'a>),
}

type Resume<'a> = Box<dyn FnOnce() -> Stream<'a> + 'a>;

fn suspend<'a>(resume: impl FnOnce() -> Stream<'a> + 'a) -> Stream<'a> {
    Stream::Suspended(Box::new(resume))
}

fn at_most_one<'a>(store: Option<Store>) -> Stream<'a> {
    store.map_or(Stream::Empty, |store| Stream::Answer(store, Box::new(Stream::Empty)))
}

fn first_only(stream: Stream<'_>) -> Stream<'_> {
    match stream {
        Stream::Empty => Stream::Empty,
        Stream::Answer(store, _) => at_most_one(Some(store)),
        Stream::Suspended(resume) => suspend(|| first_only(resume())),
    }
}

type Scope = Rc<[Term]>;

fn extend(scope: &Scope, count: usize, store: &mut Store) -> Scope {
    scope.iter().cloned().chain((0..count).map(|_| store.fresh())).collect()
}

#[derive(Clone, Copy)]
struct Search<'a> {
    program: &'a Program,
    order: Order,
    work: &'a Cell<usize>,
}

impl<'a> Search<'a> {
    fn or(self, left: Stream<'a>, right: Stream<'a>) -> Stream<'a> {
        match (left, self.order) {
            (Stream::Empty, _) => right,
            (Stream::Answer(store, rest), _) => Stream::Answer(store, Box::new(self.or(*rest, right))),
            (Stream::Suspended(resume), Order::Interleaved) => suspend(move || self.or(right, resume())),
            (Stream::Suspended(resume), Order::DepthFirst) => suspend(move || self.or(resume(), right)),
        }
    }

    fn any(self, streams: impl DoubleEndedIterator<Item = Stream<'a>>) -> Stream<'a> {
        streams.rev().reduce(|right, left| self.or(left, right)).unwrap_or(Stream::Empty)
    }

    /// Runs `goals` on each answer of `stream`.
    fn and(self, stream: Stream<'a>, goals: &'a [Goal], scope: Scope) -> Stream<'a> {
        let [first, rest @ ..] = goals else { return stream };
        match stream {
            Stream::Empty => Stream::Empty,
            Stream::Suspended(resume) => suspend(move || self.and(resume(), goals, scope)),
            Stream::Answer(store, others) => {
                let answers = self.and(self.solve(first, &scope, store), rest, scope.clone());
                self.or(answers, self.and(*others, goals, scope))
            }
        }
    }

    fn solve(self, goal: &'a Goal, scope: &Scope, mut store: Store) -> Stream<'a> {
        let held: usize = scope.iter().map(|term| store.resolve(term).size()).sum();
        self.work.set(self.work.get() + if held < LARGEST_SCOPE { held + store.size() } else { MOST_WORK });
        if self.work.get() >= MOST_WORK {
            // `run` sees the work too, and discards the whole stream that this is part of.
            return Stream::Empty;
        }
        match goal {
            Goal::Succeed => at_most_one(Some(store)),
            Goal::Fail => Stream::Empty,
            Goal::Unify(a, b) => {
                let (a, b) = (store.instantiate(a, scope), store.instantiate(b, scope));
                at_most_one(store.unify(&a, &b))
            }
            Goal::Constrain(constraint) => at_most_one(store.constrain(constraint, scope)),
            Goal::All(goals) => self.and(at_most_one(Some(store)), goals, scope.clone()),
            Goal::Any(goals) => self.any(goals.iter().map(|goal| self.solve(goal, scope, store.clone()))),
            Goal::Fresh(count, body) => self.solve(body, &extend(scope, *count, &mut store), store),
            Goal::Match(subjects, clauses) => {
                let subjects: Vec<Term> = subjects.iter().map(|subject| store.instantiate(subject, scope)).collect();
                self.any(clauses.iter().map(|clause| self.clause(clause, &subjects, scope, store.clone())))
            }
            Goal::Conda(arms) => self.commit(arms, |test| test, scope.clone(), store),
            Goal::Condu(arms) => self.commit(arms, first_only, scope.clone(), store),
            Goal::Once(body) => first_only(self.solve(body, scope, store)),
            Goal::Call(relation, arguments) => {
                let scope = arguments.iter().map(|argument| store.instantiate(argument, scope)).collect();
                suspend(move || self.solve(&self.program.relations[*relation].body, &scope, store))
            }
            Goal::Rust(body) => {
                let scope = scope.clone();
                suspend(move || self.solve(body, &scope, store))
            }
            Goal::Each(item, count) => self.each(store.instantiate(item, scope), &["0", "1", "2"][..*count], store),
        }
    }

    fn clause(self, clause: &'a Clause, subjects: &[Term], scope: &Scope, mut store: Store) -> Stream<'a> {
        let scope = extend(scope, clause.locals, &mut store);
        let matched = subjects.iter().zip(&clause.patterns).try_fold(store, |mut store, (subject, pattern)| {
            let pattern = store.instantiate(pattern, &scope);
            store.unify(subject, &pattern)
        });
        self.and(at_most_one(matched), clause.goal.as_slice(), scope)
    }

    fn commit(
        self,
        arms: &'a [Vec<Goal>],
        keep: fn(Stream<'a>) -> Stream<'a>,
        scope: Scope,
        store: Store,
    ) -> Stream<'a> {
        let [arm, others @ ..] = arms else { return Stream::Empty };
        let test = keep(self.solve(&arm[0], &scope, store.clone()));
        self.if_else(test, &arm[1..], scope.clone(), Box::new(move || self.commit(others, keep, scope, store)))
    }

    fn if_else(self, test: Stream<'a>, then: &'a [Goal], scope: Scope, otherwise: Resume<'a>) -> Stream<'a> {
        match test {
            Stream::Empty => otherwise(),
            Stream::Answer(..) => self.and(test, then, scope),
            Stream::Suspended(resume) => suspend(move || self.if_else(resume(), then, scope, otherwise)),
        }
    }

    /// Suspends before every pull from the iterator, the one that finds it empty too.
    fn each(self, item: Term, values: &'static [&'static str], store: Store) -> Stream<'a> {
        suspend(move || {
            let [first, rest @ ..] = values else { return Stream::Empty };
            self.or(at_most_one(store.clone().unify(&item, &Term::Atom(first))), self.each(item, rest, store))
        })
    }
}
