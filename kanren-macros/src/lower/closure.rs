//! Lowering `|x, y| goal` by lambda lifting.
//!
//! The goal becomes a body of its own, whose arguments are the closure's parameters, then the terms that it *holds*,
//! and then the captures that are no terms. So `|x, y| fd!(y == x + n)` is a body with the parameters `x, y, n`, and
//! the argument is the term `(code, n)`, where `code` stands for that body and those captures.

use proc_macro2::{Ident, TokenStream};

use super::argument::Argument;
use super::declaration::Finiteness;
use super::source::one_line;
use super::types::relation_type;
use super::{Lowering, as_terms};
use crate::flatten::flatten;
use crate::ir::{Goal, Lifted, Native, Shortcut, Term, Unit, Var, Vars};
use crate::syntax::ast::Closure;
use crate::tokens::code;

impl Lowering<'_> {
    pub(super) fn closure_argument(&mut self, Closure { parameters, body, tokens, span }: &Closure) -> Argument {
        let first_inner: Var = self.scope.next_var();
        // The evaluations so far belong to the call that takes the closure, and must not run inside it.
        let outside = (std::mem::take(&mut self.evaluations), std::mem::replace(&mut self.is_in_closure, true));
        let (vars, goal): (Vec<Var>, Goal) =
            self.scoped(|this| (parameters.iter().map(|parameter| this.declare(parameter)).collect(), this.goal(body)));
        (self.evaluations, self.is_in_closure) = outside;
        let goal: Goal = self.after_declarations(&vars, parameters, Finiteness::Whole, goal);

        let uses: Vars = goal.uses();
        let is_object = |(var, _): &&(Var, Ident)| self.scope[*var].is_object && uses.contains(var);
        let captures: Vec<(Var, Ident)> = self.captures.iter().filter(is_object).cloned().collect();
        let mut held: Vec<Var> = self.outer_vars(first_inner, uses);
        held.retain(|&var| !self.scope[var].is_object);
        let (name, site, text, arity) = (self.local("LIFTED"), self.site(*span, &held), one_line(tokens), vars.len());
        let unit: Unit = self.lift([vars, held.clone()].concat(), captures, goal);
        let holders = unit.captures.iter().map(|(_, holder)| code!(::core::clone::Clone::clone(&#holder)));
        let is_check: bool = is_check(&unit.goal, &unit.captures);
        let capture: TokenStream =
            code!(__k::Capture::closure(&#name, #text, #arity, #is_check, || (), &[#(#holders),*]));
        let code: Term = if unit.captures.is_empty() {
            self.fixed_term(&capture, *span)
        } else {
            let (var, holder) = self.capture_term("_closure");
            self.closures.push(code!(let #holder = #capture;));
            Term::var(var)
        };
        self.lifted.push(Lifted { name, site, unit });

        let mut fields: Vec<Term> = as_terms(&held);
        fields.insert(0, code);
        let term: Term = if held.is_empty() { fields.remove(0) } else { Term::Tuple(fields, *span) };
        let types: Vec<Option<TokenStream>> = parameters.iter().map(|parameter| parameter.ty.clone()).collect();
        Argument::passed(term, relation_type(&types), *span)
    }

    fn lift(&self, parameters: Vec<Var>, captures: Vec<(Var, Ident)>, mut goal: Goal) -> Unit {
        let setup: TokenStream = self.constant_ir(&mut goal, &parameters, &captures, false);
        Unit { names: self.scope.names(), parameters, captures, setup, goal: flatten(goal), lifted: Vec::new() }
    }
}

/// Whether the flattened `goal` can run inside its caller's step: it is arithmetic, and then checks that only hold or
/// fail. The arithmetic may give up and be run again. Only the arithmetic may use the `captures`.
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
