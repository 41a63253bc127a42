//! Checking that what a grammar calls as a rule can be one.

use proc_macro2::TokenStream;

use crate::diagnostic::counted;
use crate::ir::Path;
use crate::syntax::ast::Relation;
use crate::tokens::code;

/// How many of a rule's parameters are not written.
const UNWRITTEN: usize = 2;
/// The most parameters of a function that the engine can check to be a rule.
const MAX_CHECKED: usize = 12;

/// An expression for the function `callee`, which draws our own message unless it takes `count` terms.
pub(super) fn as_rule(callee: &Path, count: usize) -> Option<TokenStream> {
    let (path, blanks) = (&callee.tokens, std::iter::repeat_n(code!(_), count));
    (count <= MAX_CHECKED).then(|| code!(@callee.span()=> __k::Candidate::<_, (#(#blanks),*)>::new(#path).checked()))
}

/// The message for a call of `rule` with `given` arguments, the unwritten ones included.
pub(super) fn wrong_count(rule: &Relation, names: &[String], given: usize, is_in_rule: bool) -> String {
    let written: &[String] = &names[..names.len() - UNWRITTEN];
    let head: String = format!("the rule `{}({})`", rule.name, written.join(", "));
    if is_in_rule {
        let (wanted, given): (String, usize) = (counted(written.len(), "argument"), given - UNWRITTEN);
        format!("{head} takes {wanted}, but this call has {given}; the tokens are passed for you")
    } else {
        format!("under `goal!`, {head} takes two more arguments: the tokens, and those left over")
    }
}
