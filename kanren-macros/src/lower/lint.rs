//! Complaints about programs that compile and cannot do what was meant.

use proc_macro2::Span;

use super::Lowering;
use crate::ir::{Call, Goal, Native, Target, Task, Term, Var};

/// The most steps that matching a clause against its own parameters may take.
const MAX_STEPS: usize = 2000;

impl Lowering<'_> {
    /// Warns of a clause such as `([x, ..], _)` in `fn f(x, y)`, whose patterns cannot unify with its subjects.
    pub(super) fn warn_if_unmatchable(&mut self, subjects: &[Term], patterns: &[Term], span: Span) {
        let mut trial = Trial { bindings: Vec::new(), steps_left: MAX_STEPS };
        let mut pairs = subjects.iter().zip(patterns);
        if !pairs.all(|(subject, pattern)| trial.may_unify(Part::of(subject), Part::of(pattern))) {
            let message = "this clause can never match: in a pattern, a parameter's name means that parameter; \
                           for a new variable choose another name";
            self.diagnostics.warn(span, "CLAUSE", message);
        }
    }

    pub(super) fn warn_of_left_recursion(&mut self, goal: &Goal) {
        let Some(relation) = self.relation else { return };
        if let Some(span) = first_call_repeating(goal, &self.parameters) {
            let message = format!(
                "`{}` calls itself first with the same arguments, so its search never ends; \
                 put a goal that makes progress before the call, or mark the relation `#[tabled]`",
                relation.name
            );
            self.diagnostics.warn(span, "CALL", &message);
        }
    }

    /// `f(x)` calls a function even where a variable is called `f`. But if nothing reads a parameter of that name, the
    /// parameter was meant to be a relation.
    pub(super) fn refuse_calls_of_terms(&mut self, body: &Goal) {
        for (var, span) in std::mem::take(&mut self.called_terms) {
            if self.relation.is_some() && self.parameters.contains(&var) && !reads(body, var) {
                let name: &str = &self.scope[var].name;
                let remedy: String = format!("to take a relation, declare it as in `{name}: fn(_, _)`");
                self.diagnostics
                    .error(span, format!("the parameter `{name}` is a term, and cannot be called; {remedy}"));
            }
        }
    }

    /// A query may ask only whether its goal holds, so this is for relations alone.
    pub(super) fn warn_of_unused_parameters(&mut self) {
        if self.relation.is_some() {
            self.scope.leave(0).iter().for_each(|name| self.diagnostics.warn_unused(name));
        }
    }
}

/// Whether `goal` does more with `var` than to pass it on to the relation itself.
fn reads(goal: &Goal, var: Var) -> bool {
    match goal {
        Goal::Call(Call { target: Target::Itself(_), args }) => {
            // The parameters are the first variables, so a parameter's number is its position.
            let is_passed_on = |at: usize, arg: &Term| Var(at) == var && matches!(arg, Term::Var(..));
            args.iter().enumerate().any(|(at, arg)| arg.vars().contains(&var) && !is_passed_on(at, arg))
        }
        Goal::All(goals) | Goal::Any(goals) => goals.iter().any(|goal| reads(goal, var)),
        Goal::Written(_, goal) | Goal::Reads { goal, .. } => reads(goal, var),
        Goal::SoftCut { first, otherwise, .. } => reads(first, var) || reads(otherwise, var),
        _ => !goal.always_holds() && goal.uses().contains(&var),
    }
}

/// A call of the relation itself on its own parameters, with nothing before it that could fail.
fn first_call_repeating(goal: &Goal, parameters: &[Var]) -> Option<Span> {
    match goal {
        Goal::Call(Call { target: Target::Itself(span), args }) => {
            let is_own = |(arg, parameter): (&Term, &Var)| matches!(arg, Term::Var(var, _) if var == parameter);
            args.iter().zip(parameters).all(is_own).then_some(*span)
        }
        // An arm that is only the call repeats the answers of those before it, as `alwayso` is meant to.
        Goal::Any(arms) => (arms.iter().enumerate())
            .filter(|&(at, arm)| at == 0 || effective(arm).count() > 1 || matches!(arm, Goal::Any(_)))
            .find_map(|(_, arm)| first_call_repeating(arm, parameters)),
        Goal::Native(Native { task: Task::Until, goal: Some(closure), .. }) => {
            first_call_repeating(&closure.body, parameters)
        }
        Goal::All(_) => first_call_repeating(effective(goal).next()?, parameters),
        _ => None,
    }
}

/// The goals of a conjunction, less those that always hold or only check an argument.
fn effective(goal: &Goal) -> impl Iterator<Item = &Goal> {
    let goals = if let Goal::All(goals) = goal { goals.as_slice() } else { std::slice::from_ref(goal) };
    goals.iter().filter(|goal| !goal.always_holds() && !matches!(goal, Goal::Test { is_repeatable: true, .. }))
}

/// A term, or what is left of a list after `skipped` items.
#[derive(Clone, Copy)]
struct Part<'a> {
    term: &'a Term,
    skipped: usize,
}

impl<'a> Part<'a> {
    fn of(term: &'a Term) -> Self {
        Self { term, skipped: 0 }
    }

    /// The parts directly inside. A list has two, its first item and its rest, unless it is empty.
    fn fields(self) -> Vec<Self> {
        match self.term {
            Term::List(items, tail, _) => match (&items[self.skipped..], tail) {
                ([], _) => Vec::new(),
                ([item], Some(tail)) => vec![Self::of(item), Self::of(tail)],
                ([item, ..], _) => vec![Self::of(item), Self { skipped: self.skipped + 1, ..self }],
            },
            other => other.children().into_iter().map(Self::of).collect(),
        }
    }
}

/// Unification at compile time. Where it cannot tell, it says that the terms may unify.
struct Trial<'a> {
    bindings: Vec<(Var, Part<'a>)>,
    steps_left: usize,
}

impl<'a> Trial<'a> {
    fn walk(&self, mut part: Part<'a>) -> Part<'a> {
        while let Term::Var(var, _) = part.term
            && let Some(&(_, value)) = self.bindings.iter().find(|(bound, _)| bound == var)
        {
            part = value;
        }
        part
    }

    fn may_unify(&mut self, left: Part<'a>, right: Part<'a>) -> bool {
        let mut pending = vec![(left, right)];
        while let Some((left, right)) = pending.pop()
            && self.spend()
        {
            let (left, right) = (self.walk(left), self.walk(right));
            match (left.term, right.term) {
                (Term::Blank, _) | (_, Term::Blank) => {}
                (Term::Var(one, _), Term::Var(other, _)) if one == other => {}
                (&Term::Var(var, _), _) | (_, &Term::Var(var, _)) => {
                    let value = if matches!(left.term, Term::Var(own, _) if *own == var) { right } else { left };
                    if self.occurs(var, value) {
                        return false;
                    }
                    self.bindings.push((var, value));
                }
                (Term::Constant(_) | Term::Data(_), _) | (_, Term::Constant(_) | Term::Data(_)) => {}
                (Term::Literal(one, _), Term::Literal(other, _)) if one == other => {}
                (Term::List(..), Term::List(..)) | (Term::Tuple(..), Term::Tuple(..))
                    if left.fields().len() == right.fields().len() =>
                {
                    pending.extend(left.fields().into_iter().zip(right.fields()));
                }
                _ => return false,
            }
        }
        true
    }

    fn occurs(&mut self, var: Var, part: Part<'a>) -> bool {
        let mut pending = vec![part];
        while let Some(part) = pending.pop()
            && self.spend()
        {
            let part = self.walk(part);
            if matches!(part.term, Term::Var(found, _) if *found == var) {
                return true;
            }
            pending.extend(part.fields());
        }
        false
    }

    /// Counts a step. `false` once the steps have run out.
    fn spend(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }
}
