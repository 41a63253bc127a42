//! Lowering `#[context]` bindings, by which Rust code borrows a value that the query was given.
//!
//! Each is in scope as a variable that no term may use, so that names hide each other as they are written. A *piece* is
//! one stretch of Rust code under the binding: see `rust`.

use proc_macro2::{TokenStream, TokenTree};

use super::Lowering;
use super::rust::mentions;
use super::scope::Name;
use crate::ir::{Goal, Var};
use crate::syntax::all_tokens;
use crate::syntax::ast::{Binding, is_same_name, spelling};
use crate::tokens::{code, local};

impl Lowering<'_> {
    pub(super) fn context(&mut self, Binding { name, ty, .. }: &Binding) -> Name {
        let var = self.scope.hidden(&spelling(name));
        (self.scope[var].ty, self.scope[var].is_context) = (ty.clone(), true);
        Name { token: name.clone(), var, projected: Some(code!(&#ty)) }
    }

    /// Reports a context where only logic variables are declared, and declares it as one.
    pub(super) fn misplaced_context(&mut self, Binding { name, .. }: &Binding) -> Var {
        let message =
            "`#[context]` belongs between the bars of `project!`, `when!` or `pred!`, where Rust code reads it";
        self.diagnostics.error(name.span(), message);
        let var = self.scope.declare(&Binding::untyped(name.clone()));
        self.scope[var].used = true;
        var
    }

    /// The logic variables among the `names` that `goal` is under. Reports each context that `goal` uses as a term.
    pub(super) fn without_contexts(&mut self, names: Vec<Name>, goal: &Goal) -> Vec<Var> {
        let mut vars: Vec<Var> = Vec::new();
        for Name { token, var, .. } in names {
            if !self.scope[var].is_context {
                vars.push(var);
            } else if goal.uses().contains(&var) {
                let message = format!("`{token}` is a context, which only Rust code can read; write `{{ {token} }}`");
                self.diagnostics.error(token.span(), message);
            }
        }
        vars
    }

    /// The contexts that `code` mentions. Unlike a logic variable, one may be called.
    pub(super) fn contexts_in(&self, code: &TokenStream) -> Vec<Name> {
        let is_mentioned = |name: &&Name| {
            all_tokens(code).any(|token| matches!(token, TokenTree::Ident(word) if is_same_name(&word, &name.token)))
                || mentions(code).iter().any(|word| is_same_name(word, &name.token))
        };
        self.scope.visible_contexts().filter(is_mentioned).cloned().collect()
    }

    /// Statements that bind `contexts` in a piece.
    pub(super) fn borrowed_contexts(&self, contexts: &[Name]) -> TokenStream {
        let borrow = |name @ Name { token, var, .. }: &Name| {
            let (holder, ty, lend) = (local("context", var.0), &self.scope[*var].ty, lend(name));
            code!(@token.span()=> let #holder = __args.context::<#ty>()?; #lend)
        };
        contexts.iter().map(borrow).collect()
    }

    /// For code that outlives its piece: statements that take a share in the contexts among `names`, and statements
    /// that bind the contexts again from those shares.
    pub(super) fn owned_contexts(&self, names: &[Name]) -> (TokenStream, TokenStream) {
        let own = |name: &Name| {
            let holder = local("context", name.var.0);
            (code!(let #holder = ::core::clone::Clone::clone(#holder);), lend(name))
        };
        names.iter().filter(|name| self.scope[name.var].is_context).map(own).unzip()
    }
}

/// Statements that bind the user's name for a context to a reference into its `Arc`.
fn lend(Name { token, var, projected }: &Name) -> TokenStream {
    let holder = local("context", var.0);
    let read = (token != "_").then(|| code!(let _ = &#token;));
    code!(let #token: #projected = __k::Arc::as_ref(&#holder); #read)
}
