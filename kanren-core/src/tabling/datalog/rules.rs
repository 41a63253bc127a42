//! Reading the IR of a tabled relation as Datalog rules.
//!
//! A body qualifies if it has only calls, `==`, `!=`, tests and `not!`, on variables and constants. A table that keeps
//! the best does not. An untabled relation is put in the place of its call, and disjunctions are multiplied out.
//!
//! Throughout, `None` means that the program is not Datalog, or is too large. Constants are added to the tables' store.

use super::Reordered;
use super::relation::Relation;
use crate::facts::Db;
use crate::machine::Word;
use crate::search::ir::{CaseOf, Deferred, GoalIr, Local, Pattern, Target, Task, Test, constant};
use crate::search::{Body, Link, Role, Search};
use crate::tabling::store::Store;
use crate::tabling::table::Table;

/// Past these, a program is left to its tables. They also end the reading of an untabled recursion.
const MAX_LITERALS: usize = 1024;
const MAX_GOALS: usize = 4096;
const MAX_DEPTH: usize = 32;
/// A join recurses once for each literal of its rule.
const MAX_LENGTH: usize = 64;
pub(super) const MAX_RELATIONS: usize = 128;

/// The place of a variable's value, or of a constant.
pub(super) type Register = usize;

#[derive(Clone)]
pub(super) enum Literal {
    /// A relation, by its place in the model.
    Atom(usize, Vec<Register>),
    Equal(Register, Register),
    Differ(Register, Register),
    Test(Test, Vec<Register>),
    /// The variables that the negation waits for, and the conjunction that it negates.
    Not(Vec<Register>, Vec<Literal>),
}

/// A disjunction of conjunctions.
type Bodies = Vec<Vec<Literal>>;

/// The rules of one relation.
#[derive(Default)]
pub(super) struct Rules {
    pub(super) head: Vec<Register>,
    pub(super) bodies: Bodies,
    /// The first value of each register: a constant, or for a variable, [`Word::NONE`].
    pub(super) registers: Vec<Word>,
}

pub(super) struct Reader<'a> {
    search: &'a mut Search,
    store: &'a mut Store,
    db: &'a Db,
    tables: &'a [Table],
    /// The model's relations, and then the new ones that have been *met*: found in a call.
    pub(super) relations: Vec<Relation>,
    registers: Vec<Word>,
    /// How many goals have been read.
    goals: usize,
}

/// One use of a body.
#[derive(Clone, Copy)]
struct Instance {
    body: &'static Body,
    /// The register of its first variable.
    base: Register,
    /// In a table's producer, the variable that takes the tuple of arguments.
    arguments: Option<Local>,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(search: &'a mut Search, store: &'a mut Store, db: &'a Db, tables: &'a [Table]) -> Self {
        Self { search, store, db, tables, relations: Vec::new(), registers: Vec::new(), goals: 0 }
    }

    /// Meets the tabled relation `body`, as a call of it would.
    pub(super) fn meet(&mut self, body: &'static Body) -> Option<()> {
        let instance: Instance = self.instance(body, 0)?;
        self.goal(&body.ir?.node, instance).map(drop)
    }

    /// The rules of a relation that has been met. A fact relation has none.
    pub(super) fn rules(&mut self, body: &'static Body) -> Option<Rules> {
        if body.role == Role::Facts {
            return Some(Rules::default());
        }
        self.registers.clear();
        let producer: &Deferred = producer(&body.ir?.node)?;
        let instance = Instance { arguments: producer.parameter, ..self.instance(body, 0)? };
        let bodies: Bodies = self.goal(&producer.node, instance)?;
        let head: Vec<Register> = body.ir?.inputs.iter().map(|&local| local as Register).collect();
        Some(Rules { head, bodies, registers: std::mem::take(&mut self.registers) })
    }

    /// Gives the variables of `body` new registers.
    fn instance(&mut self, body: &'static Body, depth: usize) -> Option<Instance> {
        let base: Register = self.registers.len();
        self.registers.resize(base + body.ir?.locals as usize, Word::NONE);
        Some(Instance { body, base, arguments: None, depth })
    }

    fn goal(&mut self, goal: &'static GoalIr, within: Instance) -> Option<Bodies> {
        self.goals += 1;
        if self.goals > MAX_GOALS || within.depth > MAX_DEPTH {
            return None;
        }
        let within = Instance { depth: within.depth + usize::from(!matches!(goal, GoalIr::Written(_))), ..within };
        let is_arguments = |side: &Pattern| side.variable().is_some_and(|local| within.arguments == Some(local));
        let literal: Literal = match goal {
            GoalIr::Suspend | GoalIr::OpenScope | GoalIr::Written(_) | GoalIr::All(..) | GoalIr::Reads(_, [], _) => {
                return self.conjunction(goal.parts(), within);
            }
            GoalIr::Any(arms, _) => {
                let arms: Option<Vec<Bodies>> = arms.iter().map(|arm| self.goal(arm, within)).collect();
                return Some(arms?.concat());
            }
            GoalIr::Unify(left, right) if is_arguments(left) || is_arguments(right) => return Some(vec![Vec::new()]),
            GoalIr::Unify(Pattern::Blank, _) | GoalIr::Unify(_, Pattern::Blank) => return Some(vec![Vec::new()]),
            GoalIr::Unify(left, right) => Literal::Equal(self.term(left, within)?, self.term(right, within)?),
            GoalIr::Differ(left, right) => Literal::Differ(self.term(left, within)?, self.term(right, within)?),
            GoalIr::Test(test, args, _) => Literal::Test(*test, self.terms(args, within)?),
            GoalIr::Call(target, args) => return self.call(target, args, within),
            GoalIr::Native(Task::Table, _, _, [Pattern::Tuple(args)], _) => self.atom(within.body, args, within)?,
            GoalIr::Native(Task::Wait, _, _, awaited, Some(deferred)) => {
                let (awaited, bodies) =
                    (self.terms(awaited, within)?, self.conjunction(deferred.node.negated()?, within)?);
                return Some(vec![bodies.into_iter().map(|body| Literal::Not(awaited.clone(), body)).collect()]);
            }
            _ => return None,
        };
        Some(vec![vec![literal]])
    }

    fn conjunction(&mut self, goals: impl IntoIterator<Item = &'static GoalIr>, within: Instance) -> Option<Bodies> {
        let mut bodies: Bodies = vec![Vec::new()];
        for goal in goals {
            let endings: Bodies = self.goal(goal, within)?;
            if bodies.len() * endings.len() > MAX_LITERALS {
                return None;
            }
            for body in std::mem::take(&mut bodies) {
                bodies.extend(endings.iter().map(|end| [&body[..], end].concat()));
            }
            let lengths = bodies.iter().map(|body| length(body));
            if lengths.clone().sum::<usize>() > MAX_LITERALS || lengths.max() > Some(MAX_LENGTH) {
                return None;
            }
        }
        Some(bodies)
    }

    fn call(&mut self, target: &Target, args: &[Pattern], within: Instance) -> Option<Bodies> {
        let body: &Body = match *target {
            Target::Body(body) => body,
            Target::Link(link) => self.callee(link, args.len())?,
            Target::Captured(_) => return None,
        };
        if body.role == Role::Facts {
            return Some(vec![vec![self.atom(body, args, within)?]]);
        }
        let (args, callee) = (self.terms(args, within)?, self.instance(body, within.depth)?);
        let inputs = body.ir?.inputs.iter().map(|&local| callee.base + local as Register);
        let passing: Vec<Literal> = inputs.zip(args).map(|(input, arg)| Literal::Equal(input, arg)).collect();
        Some(self.goal(&body.ir?.node, callee)?.into_iter().map(|body| [&passing[..], &body].concat()).collect())
    }

    /// The relation that the call site `link` leads to. What earlier runs taught the site must not show in the order of
    /// answers, so the callee must have facts or a table in this run. Only `.any_order()` may call it to find out.
    fn callee(&mut self, link: &'static Link, arity: usize) -> Option<&'static Body> {
        if self.search.machine.extensions.peek::<Reordered>().is_some() {
            return self.search.discover(link, arity);
        }
        self.db.relations().chain(self.tables.iter().map(|table| table.relation)).find(|body| link.leads_to(body))
    }

    fn atom(&mut self, body: &'static Body, args: &[Pattern], within: Instance) -> Option<Literal> {
        let known: Option<usize> = self.relations.iter().position(|relation| std::ptr::eq(relation.body, body));
        let place: usize = known.unwrap_or(self.relations.len());
        if known.is_none() {
            self.relations.push(Relation::new(body, args.len()));
        }
        (place < MAX_RELATIONS).then_some(Literal::Atom(place, self.terms(args, within)?))
    }

    fn terms(&mut self, patterns: &[Pattern], within: Instance) -> Option<Vec<Register>> {
        patterns.iter().map(|pattern| self.term(pattern, within)).collect()
    }

    fn term(&mut self, pattern: &Pattern, within: Instance) -> Option<Register> {
        let value: Word = match *pattern {
            Pattern::Var(local) | Pattern::New(local) => return Some(within.base + local as Register),
            Pattern::Blank => Word::NONE,
            Pattern::Data(CaseOf::Path(case), [], _) if case().fields.is_empty() => {
                self.search.machine.admit(case()).key().unit()
            }
            Pattern::Wildcard | Pattern::List([_, ..]) | Pattern::Tailed(_) | Pattern::Tuple(_) | Pattern::Data(..) => {
                return None;
            }
            _ => {
                let word: Word = constant(self.search, pattern);
                self.store.encode(&mut self.search.machine, word).filter(|cell| cell.is_ground())?
            }
        };
        self.registers.push(value);
        Some(self.registers.len() - 1)
    }
}

fn length(body: &[Literal]) -> usize {
    body.iter().map(|literal| if let Literal::Not(_, inner) = literal { 1 + length(inner) } else { 1 }).sum()
}

/// The producer of the table that `goal` looks up.
fn producer(goal: &'static GoalIr) -> Option<&'static Deferred> {
    match *goal {
        GoalIr::Native(Task::Table, .., producer) => producer,
        _ => goal.parts().iter().find_map(producer),
    }
}
