//! Turns any bytes into a program that ends, and in which no goal waits for ever.

use super::program::{Caller, Expr, Formula, Graph, Program, Range, Shape, Source, Test, node};

/// Bytes past the end count as zero, which is always the simplest choice.
pub fn program(choices: &[u8]) -> Program {
    let mut chooser = Chooser { choices, fuel: 12 };
    let mut edges: Vec<_> = (0..chooser.below(9)).map(|_| (chooser.value(), chooser.value())).collect();
    edges.sort();
    edges.dedup();
    let scope = Scope { size: 3, may_wait: true, may_label: true };
    let ranges = [(); 3].map(|()| chooser.range(scope));
    let mut goals = chooser.formulas(scope, 3);
    for (variable, range) in ranges.iter().enumerate() {
        chooser.insert(&mut goals, Formula::Ground(variable, range.clone()));
    }
    Program { edges, ranges, goals }
}

#[derive(Clone, Copy)]
struct Scope {
    size: usize,
    /// False in a table whose arguments may stay unbound.
    may_wait: bool,
    /// False in the test of a committed choice, which does not label integers.
    may_label: bool,
}

impl Scope {
    /// The scope of a body that starts when its two arguments are ground.
    const GROUND: Scope = Scope { size: 2, may_wait: true, may_label: true };

    fn wider(self) -> Scope {
        Scope { size: self.size + 1, ..self }
    }
}

struct Chooser<'a> {
    choices: &'a [u8],
    /// How many more goals may be compound, which keeps brute force quick.
    fuel: usize,
}

impl Chooser<'_> {
    fn below(&mut self, limit: usize) -> usize {
        self.choices.split_off_first().map_or(0, |&byte| usize::from(byte) % limit)
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn insert(&mut self, goals: &mut Vec<Formula>, goal: Formula) {
        goals.insert(self.below(goals.len() + 1), goal);
    }

    fn integer(&mut self) -> Expr {
        Expr::Int(self.pick(&[0, 1, 2, 3, 1, 2, -1]))
    }

    fn shape(&mut self) -> Shape {
        self.pick(&[Shape::Cons, Shape::Tuple, Shape::Fork])
    }

    /// Mostly small integers, so that goals of different kinds often agree.
    fn value(&mut self) -> Expr {
        match self.below(20) {
            0..13 => self.integer(),
            13 => Expr::Symbol,
            14 => Expr::Text,
            15 => Expr::Nil,
            16 => Expr::Leaf,
            17 => node(Shape::Cons, self.integer(), Expr::Nil),
            18 => node(self.shape(), self.integer(), Expr::Symbol),
            _ => node(self.shape(), self.integer(), self.integer()),
        }
    }

    fn range(&mut self, scope: Scope) -> Range {
        let sources = [Source::Each, Source::Member, Source::Or, Source::Domain, Source::Domain];
        let source = self.pick(if scope.may_label { &sources } else { &sources[..3] });
        self.range_from(source)
    }

    fn range_from(&mut self, source: Source) -> Range {
        let mut values: Vec<_> = (0..2 + self.below(4))
            .map(|_| if source == Source::Domain { self.integer() } else { self.value() })
            .collect();
        values.sort();
        values.dedup();
        Range { values, source }
    }

    fn variable(&mut self, scope: Scope) -> Expr {
        Expr::Var(scope.size - 1 - self.below(scope.size))
    }

    fn operand(&mut self, scope: Scope) -> Expr {
        if self.below(5) < 4 { self.variable(scope) } else { self.value() }
    }

    fn term(&mut self, scope: Scope) -> Expr {
        if self.below(8) < 7 {
            self.operand(scope)
        } else {
            node(self.shape(), self.operand(scope), self.operand(scope))
        }
    }

    fn arguments(&mut self, scope: Scope) -> (Expr, Expr) {
        (self.term(scope), self.term(scope))
    }

    fn formulas(&mut self, scope: Scope, most: usize) -> Vec<Formula> {
        (0..=self.below(most)).map(|_| self.formula(scope)).collect()
    }

    fn boxed(&mut self, scope: Scope) -> Box<Formula> {
        Box::new(self.formula(scope))
    }

    /// A range for the last variable of `scope`, and a body that grounds it at some point.
    fn grounding(&mut self, scope: Scope) -> (Range, Box<Formula>) {
        let range = self.range(scope);
        self.grounding_in(range, scope)
    }

    fn grounding_in(&mut self, range: Range, scope: Scope) -> (Range, Box<Formula>) {
        let mut goals = self.formulas(scope, 3);
        self.insert(&mut goals, Formula::Ground(scope.size - 1, range.clone()));
        (range, Box::new(Formula::All(goals)))
    }

    fn formula(&mut self, scope: Scope) -> Formula {
        let choice = self.below(if scope.may_wait { 31 } else { 22 });
        if choice < 11 || self.fuel == 0 {
            return self.simple(scope);
        }
        self.fuel -= 1;
        match choice {
            11 if self.below(2) > 0 => self.closure(scope),
            11 => Formula::All(self.formulas(scope, 3)),
            12..15 => Formula::Any([vec![self.formula(scope)], self.formulas(scope, 2)].concat()),
            15 | 16 if scope.size < 5 => {
                let (range, body) = self.grounding(scope.wider());
                Formula::Fresh(range, body)
            }
            17 if self.below(3) > 0 => self.closure(scope),
            15..18 => Formula::Every((0..self.below(3)).map(|_| self.term(scope)).collect(), self.boxed(scope.wider())),
            18 => {
                let (arguments, body) =
                    (self.arguments(scope), self.boxed(Scope { size: 2, may_wait: false, ..scope }));
                Formula::Tabled { arguments, body }
            }
            19..22 => {
                let (condition, arguments) = (self.below(3), self.arguments(scope));
                Formula::Waits { condition, arguments, body: self.boxed(Scope { size: 2, ..scope }) }
            }
            22 | 23 => Formula::Not { arguments: self.arguments(scope), body: self.boxed(Scope::GROUND) },
            24 => {
                let (arguments, inner) = (self.arguments(scope), Scope { may_label: scope.may_label, ..Scope::GROUND });
                let mut body = self.boxed(inner);
                // With its arguments ground, a table's body may wait.
                if self.below(2) == 1 {
                    body = Box::new(Formula::Tabled { arguments: (Expr::Var(0), Expr::Var(1)), body });
                }
                Formula::When { arguments, body }
            }
            25 => {
                let (range, body) = self.grounding(Scope::GROUND.wider());
                Formula::Count { arguments: self.arguments(scope), range, body, count: self.operand(scope) }
            }
            26 | 27 => {
                let range = self.range_from(Source::Domain);
                let (range, body) = self.grounding_in(range, Scope::GROUND.wider());
                let (arguments, is_max) = (self.arguments(scope), self.below(2) == 1);
                Formula::Optimum { arguments, range, body, is_max, best: self.variable(scope) }
            }
            28 | 29 => {
                let keys = self.range(Scope { may_label: false, ..scope });
                let (items, body) = self.grounding(Scope::GROUND);
                Formula::Group { keys, items, body, group: (self.variable(scope), self.operand(scope)) }
            }
            _ => Formula::Commit {
                arguments: self.arguments(scope),
                once: self.below(2) == 1,
                as_clauses: self.below(2) == 1,
                test: self.boxed(Scope { may_label: false, ..Scope::GROUND }),
                then: self.boxed(scope),
                otherwise: self.boxed(scope),
            },
        }
    }

    fn closure(&mut self, scope: Scope) -> Formula {
        let caller = self.pick(&[Caller::Map, Caller::Fold, Caller::Tabled]);
        let inner = Scope { size: 3, may_wait: scope.may_wait && caller != Caller::Tabled, ..scope };
        Formula::Closure { caller, arguments: self.arguments(scope), held: self.term(scope), body: self.boxed(inner) }
    }

    fn simple(&mut self, scope: Scope) -> Formula {
        use {Graph::*, Test::*};
        match self.below(12) {
            0 => Formula::Unify(self.term(scope), self.term(scope)),
            1 => {
                let pattern = if self.below(2) == 0 { Expr::Blank } else { self.operand(scope) };
                Formula::Unify(self.term(scope), node(self.shape(), self.operand(scope), pattern))
            }
            2 | 3 => {
                let graph = self.pick(&[
                    Edge,
                    LeftPath,
                    RightPath,
                    DoublePath,
                    PassedPath,
                    TurnedPath,
                    OddWalk,
                    OneWayPath,
                    Eccentricity,
                    Reach,
                ]);
                Formula::Graph(graph, self.operand(scope), self.operand(scope))
            }
            4..8 => {
                let tests = [
                    Differ,
                    DifferInPairs,
                    NoPair,
                    NoHead,
                    NoFork,
                    NoPairOrDiffer,
                    Symbol,
                    Number,
                    Text,
                    Absent,
                    Member,
                    FirstMember,
                    Apart,
                    Clauses,
                    Feature,
                    Differ,
                    Absent,
                    Odd,
                ];
                let test = self.pick(if scope.may_wait { &tests } else { &tests[..tests.len() - 1] });
                Formula::Test(test, (0..3).map(|_| self.term(scope)).collect())
            }
            _ => {
                let tests = [
                    Within, AtMost, Less, Unequal, Plus, Times, Quotient, Distance, Either, Distinct, Sum, Element,
                    Counts, Dot, Disjoint, Cumulative, Circuit,
                ];
                Formula::Test(self.pick(&tests), (0..3).map(|_| self.operand(scope)).collect())
            }
        }
    }
}
