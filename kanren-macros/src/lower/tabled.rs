//! Lowering `#[tabled]`.

use proc_macro2::{Span, TokenStream};

use super::Lowering;
use crate::ir::{Closure, Goal, Native, Purity, Task, Term, Var};
use crate::syntax::ast::{Criterion, Relation, spelling};
use crate::tokens::code;

impl Lowering<'_> {
    /// The goal of a relation with this `body`. If it is tabled, that only looks the call up, so its calls of itself do
    /// too. The body becomes a closure, which the table runs on a tuple of arguments of its own.
    pub(super) fn through_table(&mut self, body: Goal) -> Goal {
        let Some(relation) = self.relation.filter(|relation| relation.is_tabled) else { return body };
        let Some(criterion @ Criterion { cost, keep, .. }) = &relation.criterion else {
            return self.lookup(code!(::core::option::Option::None), self.parameters.clone(), body);
        };
        // The best is found first, on new variables, and then unified with what the caller gave.
        let mut arguments: Vec<Var> = self.parameters.clone();
        let results: Vec<usize> = [*cost].into_iter().chain(keep.iter().copied()).collect();
        results.iter().for_each(|&at| arguments[at] = self.scope.twin(arguments[at]));
        let [given, found] = [&self.parameters, &arguments].map(|vars| match results[..] {
            [only] => Term::var(vars[only]),
            _ => tuple(results.iter().map(|&at| vars[at])),
        });
        let check: Goal = self.written_criterion(criterion, Goal::Unify(given, found));
        let check: Goal = self.reading(vec![arguments[*cost]], check, relation.name.span());
        Goal::All(vec![self.lookup(describe(criterion, relation), arguments, body), check])
    }

    fn lookup(&mut self, criterion: TokenStream, arguments: Vec<Var>, body: Goal) -> Goal {
        let own: Var = self.scope.hidden("arguments");
        let body: Goal = Goal::All(vec![Goal::Unify(Term::var(own), tuple(self.parameters.iter().copied())), body]);
        let is_rule: bool = self.relation.is_some_and(|relation| relation.is_rule);
        let function: TokenStream = if is_rule { code!(call_tabled_rule) } else { code!(call_tabled) };
        Goal::Native(Native {
            step: code!(__k::#function(__search, &__BODY, #criterion, __goal, __words)),
            args: vec![tuple(arguments)],
            goal: Some(Closure { outer: Vec::new(), parameter: Some(own), body: Box::new(body) }),
            shortcut: None,
            task: Task::Table,
            purity: Purity::Pure,
        })
    }
}

fn tuple(vars: impl IntoIterator<Item = Var>) -> Term {
    Term::Tuple(vars.into_iter().map(Term::var).collect(), Span::call_site())
}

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
