//! Lowering `|x, y| goal` by lambda lifting.
//!
//! The goal becomes a body of its own, whose arguments are the closure's parameters, then the terms that it *holds*, and
//! then the captures that are no terms. So `|x, y| fd!(y == x + n)` is a body with the parameters `x, y, n`, and the
//! argument is the term `(code, n)`, where `code` stands for that body and those captures.

use proc_macro2::{Ident, TokenStream};

use super::Lowering;
use super::argument::Argument;
use super::declaration::Least;
use super::source::one_line;
use super::types::relation_type;
use crate::constant_ir::constant_ir;
use crate::flatten::flatten;
use crate::ir::{Goal, Lifted, Native, Shortcut, Term, Unit, Var};
use crate::syntax::ast::Closure;
use crate::tokens::code;

impl Lowering<'_> {
    pub(super) fn closure_argument(&mut self, Closure { parameters, body, tokens, span }: &Closure) -> Argument {
        let first_inner: Var = self.scope.next_var();
        let outside = (std::mem::take(&mut self.evaluations), std::mem::replace(&mut self.is_in_closure, true));
        let (vars, goal): (Vec<Var>, Goal) =
            self.scoped(|this| (parameters.iter().map(|parameter| this.declare(parameter)).collect(), this.goal(body)));
        (self.evaluations, self.is_in_closure) = outside;
        let goal: Goal = self.after_declarations(&vars, parameters, Least::Whole, goal);

        let mut held: Vec<Var> = self.outer(first_inner, goal.uses());
        held.retain(|&var| !self.scope[var].is_object);
        let is_object = |(var, _): &&(Var, Ident)| self.scope[*var].is_object && goal.uses().contains(var);
        let objects: Vec<(Var, Ident)> = self.captures.iter().filter(is_object).cloned().collect();
        let (name, site, text, arity) = (self.local("LIFTED"), self.site(*span, &held), one_line(tokens), vars.len());
        let unit: Unit = self.lift([vars, held.clone()].concat(), objects, goal);
        let holders = unit.captures.iter().map(|(_, holder)| code!(::core::clone::Clone::clone(&#holder)));
        let is_check: bool = is_check(&unit.goal, &unit.captures);
        let capture: TokenStream =
            code!(__k::Capture::closure(&#name, #text, #arity, #is_check, || (), &[#(#holders),*]));
        let code: Term = if unit.captures.is_empty() {
            self.fixed_term(&capture, *span)
        } else {
            let (var, holder) = self.capture_term("_closure");
            self.closings.push(code!(let #holder = #capture;));
            Term::var(var)
        };
        self.lifted.push(Lifted { name, site, unit });

        let term: Term = match held.is_empty() {
            true => code,
            false => Term::Tuple([code].into_iter().chain(held.into_iter().map(Term::var)).collect(), *span),
        };
        Argument::passed(term, relation_type(parameters.iter().map(|parameter| &parameter.ty)), *span)
    }

    fn lift(&self, parameters: Vec<Var>, captures: Vec<(Var, Ident)>, mut goal: Goal) -> Unit {
        let inputs = parameters.iter().copied().chain(captures.iter().map(|&(var, _)| var));
        let setup: TokenStream = constant_ir(&mut goal, &self.scope.written_names(), inputs, false);
        Unit { names: self.scope.names(), parameters, captures, setup, goal: flatten(goal), lifted: Vec::new() }
    }
}

/// Whether the flattened `goal` is one step that holds or fails, or else gives up in its leading arithmetic, which may run
/// again. Only that arithmetic may use the `captures`.
fn is_check(goal: &Goal, captures: &[(Var, Ident)]) -> bool {
    let goals: &[Goal] = if let Goal::All(goals) = goal { goals } else { std::slice::from_ref(goal) };
    let is_free = |check: &Goal| captures.iter().all(|(var, _)| !check.uses().contains(var));
    match &goals[goals.iter().take_while(|goal| is_arithmetic(goal)).count()..] {
        [Goal::Native(Native { shortcut: Some(Shortcut::Ground), goal: Some(closure), .. })] => {
            is_check(&closure.body, captures)
        }
        checks => checks.iter().all(|check| check.is_check() && is_free(check)),
    }
}

fn is_arithmetic(goal: &Goal) -> bool {
    match goal {
        Goal::Native(Native { shortcut: Some(Shortcut::Ground), goal: Some(closure), .. }) => {
            is_arithmetic(&closure.body)
        }
        _ => matches!(goal, Goal::Native(Native { shortcut: Some(Shortcut::Test(_) | Shortcut::Value(_)), .. })),
    }
}
