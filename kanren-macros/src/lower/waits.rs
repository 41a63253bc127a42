//! Lowering `#[waits]`: the condition becomes a Rust function, and the body a closure that runs once that is true.

use proc_macro2::TokenStream;

use super::control::running;
use super::{Lowering, as_terms};
use crate::ir::{Closure, Goal, Shortcut, Task, Var};
use crate::syntax::ast::Condition;
use crate::tokens::{code, number};

impl Lowering<'_> {
    /// The goal of a relation with this `body`, which becomes a closure if the relation waits.
    pub(super) fn after_waiting(&mut self, body: Goal) -> Goal {
        let Some(condition) = self.relation.and_then(|relation| relation.waits.as_ref()) else { return body };
        let mut awaited: Vec<usize> = Vec::new();
        let test: TokenStream = self.test(condition, &mut awaited);
        let awaited = (0..self.parameters.len()).filter(|at| awaited.contains(at)).map(number);
        self.setup.push(code! {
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
        // The parameters are the first variables.
        let closure: Closure = self.closure(Var(self.parameters.len()), None, body);
        let step: TokenStream = code!(__k::call_when(__search, &__CONDITION, __goal, &__words));
        let shortcut: Shortcut = Shortcut::Due(code!(__is_due(&__search.machine, &__words)));
        running(step, as_terms(&self.parameters), closure, Task::Until, Some(shortcut))
    }

    /// A `bool` that says whether the arguments in `__words` meet `condition`. Adds the positions of the parameters
    /// that the condition names to `awaited`.
    fn test(&mut self, condition: &Condition, awaited: &mut Vec<usize>) -> TokenStream {
        match condition {
            Condition::Bound(name) => {
                let var: Option<Var> = self.scope.resolve(name).map(|name| name.var);
                let Some(at) = self.parameters.iter().position(|&parameter| Some(parameter) == var) else {
                    self.diagnostics.error(name.span(), format!("`{name}` is not a parameter of this relation"));
                    return code!(true);
                };
                awaited.push(at);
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
