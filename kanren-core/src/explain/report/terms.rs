//! Helpers for the owned terms of an explanation.

use super::layout::ELLIPSIS;
use crate::search::Passed;
use crate::term::{Constructor, Identity, Repr, Term, View};

/// The fields of a compound. The last field of a list is its tail.
pub(crate) fn fields(term: &Term) -> &[Term] {
    if let Repr::Node(node) = &term.repr { &node.fields } else { &[] }
}

/// `term` and every term inside it, in the order in which they print.
pub(crate) fn parts(term: &Term) -> impl Iterator<Item = &Term> {
    let mut pending: Vec<&Term> = vec![term];
    std::iter::from_fn(move || {
        let part: &Term = pending.pop()?;
        pending.extend(fields(part).iter().rev());
        Some(part)
    })
}

/// The compound `term` with other fields.
pub(crate) fn rebuilt(term: &Term, change: impl FnOnce(&mut Vec<Term>)) -> Term {
    let Repr::Node(node) = &term.repr else { unreachable!("only a compound has fields") };
    let mut fields: Vec<Term> = node.fields.clone();
    change(&mut fields);
    Term::node(node.shape, fields)
}

/// Whether `term` is a number, a text, a `bool` or a variant without fields.
pub(crate) fn is_atom(term: &Term) -> bool {
    !matches!(term.repr, Repr::Var(_) | Repr::Wildcard | Repr::Nil | Repr::Node(_))
        && !is_ellipsis(term)
        && as_relation(term).is_none()
}

/// If `term` is a relation that was passed as an argument: its name or its text, and the terms that it holds, with
/// their names.
pub(crate) fn as_relation(term: &Term) -> Option<(&str, impl Iterator<Item = (&'static str, &Term)>)> {
    // Such a relation is a constructor for its code, or a tuple of that and the terms that it holds.
    let (code, held): (&Term, &[Term]) = match term.view() {
        View::Tuple([code, held @ ..]) => (code, held),
        _ => (term, &[]),
    };
    let View::Data(code) = code.view() else { return None };
    let names: &[&str] = Passed::of(code.constructor)?.held();
    (names.len() == held.len()).then(|| (&*code.constructor.identity.name, names.iter().copied().zip(held)))
}

/// The term that prints as `…`.
pub(crate) fn ellipsis() -> Term {
    let identity =
        Identity { type_path: module_path!().to_owned(), name: ELLIPSIS.to_owned(), arity: 0, field_names: Vec::new() };
    Repr::Unit(Constructor::intern(identity).expect("a process has room for a million constructors")).term()
}

pub(crate) fn is_ellipsis(term: &Term) -> bool {
    matches!(term.repr, Repr::Unit(constructor) if constructor.identity.name == ELLIPSIS)
}
