//! Lowering `#[tabled]`.

use proc_macro2::{Span, TokenStream};

use super::control::running;
use super::{Lowering, as_terms};
use crate::ir::{Closure, Goal, Task, Term, Var};
use crate::syntax::ast::{Criterion, Relation, spelling};
use crate::tokens::code;

impl Lowering<'_> {
    /// The goal of a tabled relation with this `body`. The goal only looks the call up, so the relation's calls of
    /// itself do too. The body becomes a closure, which the table runs on a tuple of arguments of its own.
    pub(super) fn through_table(&mut self, body: Goal) -> Goal {
        let Some(relation) = self.relation else { return body };
        let Some(criterion @ Criterion { cost, keep, .. }) = &relation.criterion else {
            return self.lookup(code!(::core::option::Option::None), &self.parameters.clone(), body);
        };
        // The best is found first, on new variables, and then unified with what the caller gave.
        let mut arguments: Vec<Var> = self.parameters.clone();
        let (mut given, mut found): (Vec<Var>, Vec<Var>) = (Vec::new(), Vec::new());
        for &at in [*cost].iter().chain(keep) {
            arguments[at] = self.scope.twin(self.parameters[at]);
            given.push(self.parameters[at]);
            found.push(arguments[at]);
        }
        let as_one = |vars: &[Var]| if let [only] = *vars { Term::var(only) } else { tuple(vars) };
        let check: Goal = self.written_criterion(criterion, Goal::Unify(as_one(&given), as_one(&found)));
        let check: Goal = self.reading(vec![arguments[*cost]], check, relation.name.span());
        Goal::All(vec![self.lookup(describe(criterion, relation), &arguments, body), check])
    }

    /// The call of the table on `arguments`. `criterion` is an expression for the engine's `Option<&Criterion>`.
    fn lookup(&mut self, criterion: TokenStream, arguments: &[Var], body: Goal) -> Goal {
        let own: Var = self.scope.hidden("arguments");
        let body: Goal = Goal::All(vec![Goal::Unify(Term::var(own), tuple(&self.parameters)), body]);
        let is_rule: bool = self.relation.is_some_and(|relation| relation.is_rule);
        let function: TokenStream = if is_rule { code!(call_tabled_rule) } else { code!(call_tabled) };
        let step: TokenStream = code!(__k::#function(__search, &__BODY, #criterion, __goal, __words));
        let closure: Closure = Closure { outer: Vec::new(), parameter: Some(own), body: Box::new(body) };
        running(step, vec![tuple(arguments)], closure, Task::Table, None)
    }
}

fn tuple(vars: &[Var]) -> Term {
    Term::Tuple(as_terms(vars), Span::call_site())
}

/// The criterion as an expression for the engine.
fn describe(Criterion { is_max, join, cost, keep, .. }: &Criterion, relation: &Relation) -> TokenStream {
    let better: TokenStream = if *is_max { code!(Greater) } else { code!(Less) };
    let ty: &Option<TokenStream> = &relation.parameters[*cost].ty;
    let join: TokenStream = match join {
        Some(with) => code!(::core::option::Option::Some(|__values| __k::Criterion::joined::<#ty>(__values, #with))),
        None => code!(::core::option::Option::None),
    };
    let names = relation.parameters.iter().map(|parameter| spelling(&parameter.name));
    code!(::core::option::Option::Some(&__k::Criterion {
        better: ::core::cmp::Ordering::#better,
        join: #join,
        cost: #cost,
        keep: &[#(#keep),*],
        names: &[#(#names),*],
    }))
}
