//! Lowering `#[waits]`.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;

use super::Lowering;
use crate::ir::{Goal, Native, Purity, Shortcut, Task, Term, Var};
use crate::syntax::ast::Condition;
use crate::tokens::{code, number};

impl Lowering<'_> {
    /// The goal of a relation with this `body`, which becomes a closure if the relation waits.
    pub(super) fn after_waiting(&mut self, body: Goal) -> Goal {
        let Some(condition) = self.relation.and_then(|relation| relation.waits.as_ref()) else { return body };
        let mut awaited: BTreeSet<usize> = BTreeSet::new();
        let test: TokenStream = self.test(condition, &mut awaited);
        let awaited = awaited.into_iter().map(number);
        self.borrows.push(code! {
            #[inline]
            #[allow(unused_parens)]
            fn __is_due(__heap: &__k::Heap, __words: &[__k::Word]) -> ::core::primitive::bool {
                #test
            }
            static __CONDITION: __k::ir::Condition = __k::ir::Condition {
                relation: &__BODY,
                awaited: &[#(#awaited),*],
                holds: __is_due,
            };
        });
        Goal::Native(Native {
            step: code!(__k::call_when(__search, &__CONDITION, __goal, &__words)),
            args: self.parameters.iter().copied().map(Term::var).collect(),
            goal: Some(self.closure(Var(self.parameters.len()), None, body)),
            task: Task::Until,
            purity: Purity::Pure,
            shortcut: Some(Shortcut::Due(code!(__is_due(&__search.machine, &__words)))),
        })
    }

    /// A `bool` that says whether the arguments in `__words` meet `condition`.
    fn test(&mut self, condition: &Condition, awaited: &mut BTreeSet<usize>) -> TokenStream {
        match condition {
            Condition::Bound(name) => {
                let var: Option<Var> = self.scope.resolve(name).map(|name| name.var);
                let Some(at) = self.parameters.iter().position(|&parameter| Some(parameter) == var) else {
                    self.diagnostics.error(name.span(), format!("`{name}` is not a parameter of this relation"));
                    return code!(true);
                };
                awaited.insert(at);
                let at = number(at);
                code!(!__heap.walk(__words[#at]).is_var())
            }
            Condition::All(parts) | Condition::Any(parts) => {
                let tests: Vec<TokenStream> = parts.iter().map(|part| self.test(part, awaited)).collect();
                match (condition, &tests[..]) {
                    (_, [only]) => only.clone(),
                    (Condition::All(_), _) => code!((#(#tests)&&*)),
                    _ => code!((#(#tests)||*)),
                }
            }
        }
    }
}
