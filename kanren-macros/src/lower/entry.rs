//! Lowering `#[__checked(..)]`, the attribute by which a library relation checks its arguments before its body runs.
//!
//! `#[__checked(list(l))]` puts the test `machine.check_list(l, site)` first in the body. A string for `l` is then an
//! error, where the clauses alone would just fail.

use proc_macro2::TokenStream;
use quote::format_ident;

use super::Lowering;
use crate::ir::{Goal, Term};
use crate::syntax::ast::ArgumentCheck;
use crate::tokens::code;

impl Lowering<'_> {
    /// `body`, after a test for each check in the relation's `#[__checked(..)]`.
    pub(super) fn after_checks(&self, body: Goal) -> Goal {
        let Some(relation) = self.relation.filter(|relation| !relation.checked.is_empty()) else { return body };
        let (site, mut goals) = (self.site(relation.name.span(), &[]), Vec::new());
        // A rule is the user's, and is blamed at its own line. The library's line would tell its callers nothing.
        let blame: Option<TokenStream> = relation.is_rule.then(|| code!(|| __search.machine.blame(&#site)));
        for ArgumentCheck { expected, parameter } in &relation.checked {
            let Some(at) = relation.parameters.iter().position(|known| known.name == *parameter) else { continue };
            let method = format_ident!("check_{expected}");
            let call: TokenStream = code!(__search.machine.#method(__words[0], &#site) #blame);
            goals.push(Goal::test(call, vec![Term::var(self.parameters[at])]));
        }
        goals.push(body);
        Goal::All(goals)
    }
}
