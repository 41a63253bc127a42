//! Seeded random programs. Small vocabularies make terms meet often, so most programs have answers.

use crate::program::{
    Clause, Constraint, Goal, Kind, NIL, Program, QUERY_VARIABLES, Relation, Shape, Term, cons, tuple,
};
use fastrand::Rng;

const COMMON_ATOMS: [&str; 5] = ["0", "1", ":a", ":b", "[]"];
const RARE_ATOMS: [&str; 8] = ["-2", "9223372036854775807", "1.5", "true", "'a'", "\"a\"", "\"b\"", "Leaf"];

/// How a program reaches the engine.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// As source, through the macros.
    Compiled,
    /// Put together at run time from goals. Such a program has no clauses, has wildcards in a few shapes
    /// only, and needs `rust!` to get one goal inside another's macro.
    Composed,
}

pub fn program(seed: u64, style: Style) -> Program {
    generate(Generator::new(seed, style))
}

/// A program without committed choice. Those of one seed differ only in the `order` of the goals of each conjunction.
pub fn pure_program(seed: u64, style: Style, order: u64) -> Program {
    let mut program = generate(Generator { is_pure: true, ..Generator::new(seed, style) });
    let mut rng = Rng::with_seed(order);
    program.relations.iter_mut().for_each(|relation| shuffle(&mut relation.body, &mut rng));
    shuffle(&mut program.query, &mut rng);
    program
}

fn shuffle(goal: &mut Goal, rng: &mut Rng) {
    if let Goal::All(goals) = goal {
        rng.shuffle(goals);
    }
    match goal {
        Goal::All(goals) | Goal::Any(goals) => goals.iter_mut().for_each(|goal| shuffle(goal, rng)),
        Goal::Fresh(_, body) | Goal::Rust(body) => shuffle(body, rng),
        Goal::Match(_, clauses) => clauses.iter_mut().flat_map(|it| &mut it.goal).for_each(|goal| shuffle(goal, rng)),
        _ => {}
    }
}

fn generate(mut generator: Generator) -> Program {
    generator.arities = (0..generator.rng.usize(2..=4)).map(|_| generator.rng.usize(1..=3)).collect();
    let relations = generator.arities.clone().into_iter().map(|arity| generator.relation(arity)).collect();
    generator.in_rust = false;
    let mut goals = vec![generator.call(QUERY_VARIABLES), generator.choice(QUERY_VARIABLES, 1)];
    if generator.is_pure {
        goals.extend((0..QUERY_VARIABLES).map(|variable| {
            let items = generator.several(0, 3, |this| if this.percent(70) { Term::Blank } else { this.atom() });
            Goal::Unify(Term::Var(variable), items.into_iter().fold(NIL, |rest, item| cons(item, rest)))
        }));
    }
    Program { relations, query: Goal::All(goals) }
}

/// `term`, put in a list if it is a derived value that would meet one, which is a compile error.
fn fitted(subject: &Term, term: Term) -> Term {
    match (subject, &term) {
        (Term::Node(..), Term::Atom("Leaf") | Term::Node(Shape::Variant(_), _)) => cons(term, NIL),
        _ => term,
    }
}

fn differ(subject: Term, term: Term) -> Constraint {
    Constraint::Differ(subject.clone(), fitted(&subject, term))
}

pub struct Generator {
    pub rng: Rng,
    style: Style,
    arities: Vec<usize>,
    /// Whether some variables are Rust values, which a `rust!` here would move away from the other goals.
    in_rust: bool,
    is_pure: bool,
}

impl Generator {
    pub fn new(seed: u64, style: Style) -> Self {
        Generator { rng: Rng::with_seed(seed), style, arities: Vec::new(), in_rust: false, is_pure: false }
    }

    fn percent(&mut self, chance: u32) -> bool {
        self.rng.u32(..100) < chance
    }

    fn several<T>(&mut self, least: usize, most: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(least..=most)).map(|_| make(self)).collect()
    }

    fn variable(&mut self, scope: usize) -> Term {
        Term::Var(self.rng.usize(..scope))
    }

    fn atom(&mut self) -> Term {
        let atoms = if self.percent(85) { &COMMON_ATOMS[..] } else { &RARE_ATOMS[..] };
        Term::Atom(atoms[self.rng.usize(..atoms.len())])
    }

    /// A term whose leaves are atoms or come from `leaf`.
    fn tree(&mut self, depth: u32, leaf: &mut dyn FnMut(&mut Self) -> Term) -> Term {
        if depth == 0 || self.percent(55) {
            return if self.percent(65) { leaf(self) } else { self.atom() };
        }
        let first = self.tree(depth - 1, leaf);
        match self.rng.u32(..12) {
            0..=3 => cons(first, leaf(self)),
            4..=5 => cons(first, NIL),
            6..=7 => cons(first, cons(self.tree(depth - 1, leaf), NIL)),
            8..=9 => tuple([first, self.tree(depth - 1, leaf)]),
            10 => Term::Node(Shape::Variant("Twig"), [first].into()),
            _ => Term::Node(Shape::Variant("Fork"), [first, self.tree(depth - 1, leaf)].into()),
        }
    }

    fn term(&mut self, scope: usize, depth: u32) -> Term {
        self.tree(depth, &mut |this| if this.percent(10) { Term::Blank } else { this.variable(scope) })
    }

    fn term_without_blanks(&mut self, scope: usize, depth: u32) -> Term {
        self.tree(depth, &mut |this| this.variable(scope))
    }

    /// The left side of a comparison.
    fn subject(&mut self, scope: usize) -> Term {
        if self.percent(80) { self.variable(scope) } else { cons(self.variable(scope), self.variable(scope)) }
    }

    pub fn unification(&mut self, scope: usize) -> Goal {
        let (subject, value) = (self.subject(scope), self.term(scope, 2));
        // Left to chance, the occurs check would fail most of them.
        let value =
            value.map_leaves(&mut |leaf| if *leaf == subject && self.percent(85) { Term::Blank } else { leaf.clone() });
        Goal::Unify(subject.clone(), fitted(&subject, value))
    }

    pub fn constraint(&mut self, scope: usize) -> Constraint {
        match self.rng.u32(..10) {
            0..=2 => differ(self.subject(scope), self.term_without_blanks(scope, 2)),
            3 => {
                let sides = [self.variable(scope), self.variable(scope)];
                Constraint::Differ(tuple(sides), tuple([0, 1].map(|_| self.term_without_blanks(scope, 1))))
            }
            4..=5 => self.wildcard_disequality(scope),
            6..=7 => Constraint::Kind(Kind::ALL[self.rng.usize(..3)], self.variable(scope)),
            _ => Constraint::Absent(self.term_without_blanks(scope, 1), self.subject(scope)),
        }
    }

    fn wildcard_disequality(&mut self, scope: usize) -> Constraint {
        if self.style == Style::Compiled {
            let pattern =
                self.tree(2, &mut |this| if this.percent(50) { Term::Wildcard } else { this.variable(scope) });
            return differ(self.subject(scope), pattern);
        }
        let (left, right) = (self.term_without_blanks(scope, 1), self.term_without_blanks(scope, 1));
        let (open_head, open_tail) = (cons(Term::Wildcard, left), cons(right.clone(), Term::Wildcard));
        let pair = tuple([self.variable(scope), self.variable(scope)]);
        match self.rng.u32(..5) {
            0 => Constraint::Differ(self.subject(scope), open_head),
            1 => Constraint::Differ(self.subject(scope), open_tail),
            2 => Constraint::Differ(self.variable(scope), cons(Term::Wildcard, Term::Wildcard)),
            3 => Constraint::Differ(pair, tuple([open_head, right])),
            _ => Constraint::Differ(pair, tuple([open_head, open_tail])),
        }
    }

    fn call(&mut self, scope: usize) -> Goal {
        let relation = self.rng.usize(..self.arities.len());
        let arity = self.arities[relation];
        let argument = |_| if self.percent(70) { self.variable(scope) } else { self.term(scope, 1) };
        Goal::Call(relation, (0..arity).map(argument).collect())
    }

    fn choice(&mut self, scope: usize, depth: u32) -> Goal {
        Goal::Any(self.several(2, 3, |this| this.goal(scope, depth)))
    }

    /// A goal to stand inside another's macro.
    fn inner(&mut self, scope: usize, depth: u32) -> Goal {
        let goal = self.goal(scope, depth);
        if self.style == Style::Composed { Goal::Rust(Box::new(goal)) } else { goal }
    }

    fn arms(&mut self, scope: usize, depth: u32) -> Vec<Vec<Goal>> {
        match self.style {
            Style::Compiled => self.several(1, 3, |this| this.several(1, 3, |this| this.goal(scope, depth))),
            Style::Composed => self.several(2, 2, |this| this.several(2, 2, |this| this.inner(scope, depth))),
        }
    }

    fn goal(&mut self, scope: usize, depth: u32) -> Goal {
        let Some(depth) = depth.checked_sub(1) else { return self.simple_goal(scope) };
        match self.rng.u32(..20) {
            0..=3 => Goal::All(self.several(2, 3, |this| this.goal(scope, depth))),
            4..=7 => self.choice(scope, depth),
            8..=9 => {
                let count = if self.style == Style::Composed { 1 } else { self.rng.usize(1..=2) };
                Goal::Fresh(count, Box::new(self.inner(scope + count, depth)))
            }
            10..=11 if self.style == Style::Compiled => {
                let subjects = self.several(1, 2, |this| this.subject(scope));
                self.matching(subjects, scope, depth)
            }
            12..=14 if self.is_pure => Goal::All(vec![self.call(scope), self.unification(scope)]),
            12 => Goal::Conda(self.arms(scope, depth)),
            13 => Goal::Condu(self.arms(scope, depth)),
            14 => Goal::Once(Box::new(self.inner(scope, depth))),
            15 if !self.in_rust => {
                self.in_rust = true;
                let body = self.goal(scope, depth);
                self.in_rust = false;
                Goal::Rust(Box::new(body))
            }
            _ => self.simple_goal(scope),
        }
    }

    fn simple_goal(&mut self, scope: usize) -> Goal {
        match self.rng.u32(..40) {
            0 => Goal::Succeed,
            1 => Goal::Fail,
            2..=3 => Goal::Each(self.variable(scope), self.rng.usize(..4)),
            4..=15 => self.unification(scope),
            16..=23 => Goal::Constrain(self.constraint(scope)),
            _ => self.call(scope),
        }
    }

    fn matching(&mut self, subjects: Vec<Term>, scope: usize, depth: u32) -> Goal {
        let clauses = self.several(2, 4, |this| this.clause(&subjects, scope, depth));
        Goal::Match(subjects, clauses)
    }

    fn clause(&mut self, subjects: &[Term], scope: usize, depth: u32) -> Clause {
        let mut locals = 0;
        let mut leaf = |this: &mut Self| match this.rng.u32(..10) {
            0..=1 => Term::Blank,
            2 => this.variable(scope),
            3..=4 if locals > 0 => Term::Var(scope + this.rng.usize(..locals)),
            _ => {
                locals += 1;
                Term::Var(scope + locals - 1)
            }
        };
        let patterns = subjects
            .iter()
            .map(|subject| fitted(subject, if self.percent(35) { leaf(self) } else { self.tree(2, &mut leaf) }))
            .collect();
        Clause { locals, patterns, goal: self.percent(70).then(|| self.goal(scope + locals, depth)) }
    }

    fn relation(&mut self, arity: usize) -> Relation {
        let plain = self.percent(20);
        self.in_rust = plain;
        let body = if self.style == Style::Compiled && self.percent(55) {
            self.matching((0..arity).map(Term::Var).collect(), arity, 1)
        } else if self.is_pure {
            // A recursion that ends if its first argument is known, and the goal that looks at that comes first.
            let (rest, item) = (Term::Var(arity), self.term(arity, 1));
            let Goal::Call(relation, mut arguments) = self.call(arity + 1) else { unreachable!("it is a call") };
            arguments[0] = rest.clone();
            let step = Goal::All(vec![Goal::Unify(Term::Var(0), cons(item, rest)), Goal::Call(relation, arguments)]);
            let step = if self.style == Style::Composed { Goal::Rust(Box::new(step)) } else { step };
            Goal::Any(vec![self.goal(arity, 1), Goal::Fresh(1, Box::new(step))])
        } else {
            // A way out in front, so that recursion has answers to build on.
            Goal::Any(vec![self.unification(arity), self.goal(arity, 2), self.goal(arity, 1)])
        };
        Relation { arity, plain, body }
    }
}
