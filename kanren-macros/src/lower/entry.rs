//! Lowering `#[__checked(..)]`, the attribute by which a library relation checks its arguments before its body runs.
//!
//! `#[__checked(list(l))]` puts the test `machine.check_list(l, site)` first in the body. A string for `l` is then an
//! error, where the clauses alone would just fail.

use proc_macro2::{Ident, TokenStream};
use quote::format_ident;

use super::Lowering;
use crate::ir::{Goal, Term};
use crate::syntax::ast::Relation;
use crate::tokens::code;

impl Lowering<'_> {
    /// `body`, after a test for each check in the relation's `#[__checked(..)]`.
    pub(super) fn after_checks(&self, body: Goal) -> Goal {
        let Some(relation) = self.relation.filter(|relation| !relation.checked.is_empty()) else { return body };
        let checks = relation.checked.iter().filter_map(|(kind, name)| self.check_of(relation, kind, name));
        Goal::All(checks.chain([body]).collect())
    }

    /// The test that calls `Machine::check_<kind>` on the parameter `name`, if the relation has such a parameter.
    fn check_of(&self, relation: &Relation, kind: &Ident, name: &Ident) -> Option<Goal> {
        let at: usize = relation.parameters.iter().position(|parameter| parameter.name == *name)?;
        let (method, site) = (format_ident!("check_{kind}"), self.site(relation.name.span(), &[]));
        // The library's own line would tell its callers nothing.
        let blame: Option<TokenStream> = relation.is_rule.then(|| code!(|| __search.machine.blame(&#site)));
        let call: TokenStream = code!(__search.machine.#method(__words[0], &#site) #blame);
        Some(Goal::test(call, vec![Term::var(self.parameters[at])]))
    }
}
