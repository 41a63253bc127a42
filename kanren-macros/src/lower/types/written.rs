//! What the spelling of a type shows: in `Vec<(u8, Op)>`, the items are pairs of a `u8` and an `Op`. Leaving that to
//! the compiler gives the same types, but takes much of a typed relation's build time.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::{MAX_TYPED_TUPLE, kind_of_type};
use crate::ir::{Data, Term};
use crate::lower::Lowering;
use crate::syntax::{all_tokens, as_group, split};
use crate::tokens::code;

/// A longer list is likely to hold literals, which have a shorter check.
const MAX_ITEMS: usize = 8;

/// The children of a list or a tuple, each with its type, if the spelling of the term's type `ty` shows those.
pub(super) fn written_parts<'t>(term: &'t Term, ty: &TokenStream) -> Option<Vec<(&'t Term, TokenStream)>> {
    // Such a type may mean something else where it is written again.
    if all_tokens(ty).any(|token| matches!(&token, TokenTree::Ident(name) if name == "_")) {
        return None;
    }
    match (term, &Vec::from_iter(ty.clone())[..]) {
        (
            Term::List(items, tail, _),
            [TokenTree::Ident(head), TokenTree::Punct(open), item @ .., TokenTree::Punct(_)],
        ) if head == "Vec" && open.as_char() == '<' && items.len() <= MAX_ITEMS => {
            let item: TokenStream = split(&as_group(item.iter().cloned().collect()), ",").pop()?;
            let mut parts: Vec<(&Term, TokenStream)> = items.iter().map(|term| (term, item.clone())).collect();
            parts.extend(tail.as_deref().map(|tail| (tail, ty.clone())));
            Some(parts)
        }
        (Term::Tuple(fields, _), [TokenTree::Group(tuple)]) if tuple.delimiter() == Delimiter::Parenthesis => {
            let types: Vec<TokenStream> = split(tuple, ",");
            (types.len() == fields.len() && (2..=MAX_TYPED_TUPLE).contains(&types.len()))
                .then(|| fields.iter().zip(types).collect())
        }
        _ => None,
    }
}

/// Whether the constructor is spelt as `Op::Push` is, and `ty` as `Op`.
pub(super) fn is_constructor_of(Data { constructor, .. }: &Data, ty: &TokenStream) -> bool {
    let (path, ty) = (Vec::from_iter(constructor.path.tokens.clone()), Vec::from_iter(ty.clone()));
    matches!((&path[..], &ty[..]), ([TokenTree::Ident(owner), _, _, _], [TokenTree::Ident(ty)]) if owner == ty)
}

impl Lowering<'_> {
    /// Checks `term` against a type that is written out.
    pub(super) fn check_written(&mut self, ty: &TokenStream, term: &Term) {
        if let Some(parts) = written_parts(term, ty) {
            return parts.iter().for_each(|(part, ty)| self.check_written(ty, part));
        }
        match term {
            Term::Var(var, _)
                if self.scope[*var].written_type().is_some_and(|own| own.to_string() == ty.to_string()) => {}
            Term::Data(data) if is_constructor_of(data, ty) => self.check_fields_of(&code!(__k::of::<#ty>()), data),
            _ => self.check(Some(kind_of_type(ty)), term),
        }
    }

    /// Checks `term` against the kind of `leader`.
    pub(super) fn check_against(&mut self, leader: &Term, term: &Term) {
        let written = if let Term::Var(var, _) = leader { self.scope[*var].written_type().cloned() } else { None };
        match written {
            Some(ty) => self.check_written(&ty, term),
            None => self.check(self.kind(leader), term),
        }
    }
}
