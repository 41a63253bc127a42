//! Static types: for each two terms that must agree, adds to `checks` some Rust that is compiled and never run.
//!
//! A *kind* is what a Rust type counts as here: `i64` for every integer, `String` for text, `Vec<_>` for every list,
//! and `Any` for a term without a type. A macro cannot see kinds, so it handles *expressions* of the engine's empty
//! type `Of<Kind>`, and the compiler does the rest. For `x: u8`, the goal `x == "a"` asks for the [`common_kind`] of
//! `of::<i64>()` and `kind_of("")`, which does not compile.
//!
//! Checking goes from a known kind down into a term. Where no kind is known, only constructors are checked.

mod calls;
mod facing;
mod patterns;
mod written;

use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::quote_spanned;

use super::Lowering;
use crate::ir::{Data, Field, Literal, Term};
use crate::syntax::arithmetic::Scalar;
use crate::tokens::{code, grouped, settled_type, type_of_field};
pub use calls::relation_type;

/// The engine has no kinds for longer tuples.
const MAX_TYPED_TUPLE: usize = 12;

pub fn kind_of_integers() -> TokenStream {
    code!(__k::of::<::core::primitive::i64>())
}

pub fn is_integer(ty: &TokenStream) -> bool {
    Scalar::written_as(ty).is_some_and(Scalar::is_integer)
}

pub fn kind_of_type(ty: &TokenStream) -> TokenStream {
    if is_integer(ty) {
        return kind_of_integers();
    }
    // Spanning just what the type does, an error here is one that the compiler knows from the type's other uses.
    let spans: Vec<Span> = ty.clone().into_iter().map(|token| token.span()).collect();
    let (first, last) = (*spans.first().unwrap_or(&Span::call_site()), *spans.last().unwrap_or(&Span::call_site()));
    let (open, close) = (quote_spanned!(first=> <), quote_spanned!(last=> >::Kind));
    code!(@first=> __k::of::<#open #ty as __k::ToTerm #close>())
}

fn kind_of_literal(literal: &Literal) -> TokenStream {
    match literal {
        Literal::Int(_) => kind_of_integers(),
        Literal::Float(_) => code!(__k::kind_of(&0_f64)),
        Literal::Bool(_) => code!(__k::kind_of(&true)),
        Literal::Char(_) => code!(__k::kind_of(&' ')),
        Literal::String(_) => code!(__k::kind_of("")),
        Literal::Symbol(_) => code!(__k::of::<__k::Symbol>()),
    }
}

/// An expression for what is known of a term that has both kinds. If they clash, the array is a mismatch at `span`,
/// which the compiler words with the user's types alone.
pub fn common_kind(expected: &TokenStream, found: &TokenStream, span: Span) -> TokenStream {
    code! {@span=> {
        let (__expected, __found, __both) = __k::meet({ #expected }, { #found }).sides();
        let _ = [__expected, __found];
        __both
    }}
}

impl Lowering<'_> {
    /// The kind of a variable or a constructor, if it is known. Literals, lists and tuples do not set one.
    pub(super) fn kind(&self, term: &Term) -> Option<TokenStream> {
        match term {
            Term::Var(var, _) => self.scope[*var].kind.clone(),
            Term::Constant(path) => {
                let (span, path) = (path.span(), &path.tokens);
                Some(code!(@span=> __k::kind(__k::probe_value(&#path).settle().of())))
            }
            Term::Data(Data { constructor, .. }) => {
                let settled = settled_type(constructor);
                Some(code!(@constructor.path.span()=> __k::kind(#settled.of())))
            }
            _ => None,
        }
    }

    /// Checks two terms that are to be unified or compared.
    pub(super) fn check_pair(&mut self, left: &Term, right: &Term) {
        let is_typed_var = |term: &Term| matches!(term, Term::Var(var, _) if self.scope[*var].kind.is_some());
        let is_untyped =
            |term: &Term| matches!(term, Term::Var(..) | Term::Blank | Term::Wildcard) && !is_typed_var(term);
        match (left, right) {
            (Term::List(one, one_tail, _), Term::List(other, other_tail, _)) => {
                let shared = one.len().min(other.len());
                one.iter().zip(other).for_each(|(left, right)| self.check_pair(left, right));
                match (one_tail, other_tail) {
                    (Some(left), Some(right)) if one.len() == other.len() => self.check_pair(left, right),
                    _ => {
                        self.check_rest(&one[shared..], one_tail.as_deref(), other_tail.as_deref());
                        self.check_rest(&other[shared..], other_tail.as_deref(), one_tail.as_deref());
                    }
                }
            }
            (Term::Tuple(one, _), Term::Tuple(other, _)) if one.len() == other.len() => {
                one.iter().zip(other).for_each(|(left, right)| self.check_pair(left, right));
            }
            _ if is_untyped(left) || is_untyped(right) => {
                self.check(None, left);
                self.check(None, right);
            }
            _ => {
                // One side is checked against the kind of the other: a typed variable's, or else a constructor's.
                let is_constructor: bool = matches!(left, Term::Constant(_) | Term::Data(_));
                let right_leads = !is_typed_var(left) && (is_typed_var(right) || !is_constructor);
                let (leader, follower) = if right_leads { (right, left) } else { (left, right) };
                self.check(None, leader);
                self.check_against(leader, follower);
                if let (Term::Data(one), Term::Data(other)) = (left, right) {
                    self.check_like_fields(one, other);
                }
            }
        }
    }

    /// Checks the `items` and `tail` that one list has left over against `facing`, the tail of the shorter list.
    fn check_rest(&mut self, items: &[Term], tail: Option<&Term>, facing: Option<&Term>) {
        match (items.iter().find_map(Term::span), facing.and_then(|facing| self.kind(facing))) {
            (Some(span), Some(list)) => self.check_list(&list, items, tail, span),
            _ => items.iter().chain(tail).for_each(|term| self.check(None, term)),
        }
    }

    /// Checks the variables that face each other in two uses of one constructor, whose type may leave them open.
    fn check_like_fields(&mut self, one: &Data, other: &Data) {
        if one.constructor.path.last != other.constructor.path.last {
            return;
        }
        for (field, left) in &one.fields {
            match term_in_field(other, field).map(|right| (left, right)) {
                Some((Term::Data(left), Term::Data(right))) => self.check_like_fields(left, right),
                Some((left @ Term::Var(..), right) | (right, left @ Term::Var(..))) if self.kind(left).is_some() => {
                    self.check(self.kind(left), right);
                }
                _ => {}
            }
        }
    }

    /// Checks `term` against the kind that `expected` gives.
    pub(super) fn check(&mut self, expected: Option<TokenStream>, term: &Term) {
        let Some(span) = term.span() else { return };
        self.refuse_result(expected.as_ref(), term);
        let found = match (term, &expected) {
            (Term::Data(data), _) => return self.check_data(expected, data),
            (Term::List(items, tail, _), Some(list)) => return self.check_list(list, items, tail.as_deref(), span),
            (Term::Tuple(fields, _), Some(tuple)) if fields.len() <= MAX_TYPED_TUPLE => {
                let (names, any) = (self.field_names(fields.iter(), span), fields.iter().map(|_| code!(__k::Any)));
                let both = common_kind(tuple, &code!(__k::of::<(#(#any,)*)>()), span);
                self.checks.push(code!(@span=> let (#(#names,)*) = __k::sample(#both);));
                return self.check_fields(&names, fields.iter());
            }
            (Term::List(..) | Term::Tuple(..), _) => {
                return term.children().into_iter().for_each(|child| self.check(None, child));
            }
            (_, None) => None,
            (Term::Literal(literal, _), _) => Some(kind_of_literal(literal)),
            _ => self.kind(term),
        };
        if let Some((expected, found)) = expected.zip(found) {
            self.check_kinds(&expected, &found, span);
        }
    }

    /// Checks that two kinds agree, unless they are written alike.
    pub(super) fn check_kinds(&mut self, expected: &TokenStream, found: &TokenStream, span: Span) {
        if expected.to_string() != found.to_string() {
            let both: TokenStream = common_kind(expected, found, span);
            self.checks.push(code!(#both;));
        }
    }

    fn check_list(&mut self, expected: &TokenStream, items: &[Term], tail: Option<&Term>, span: Span) {
        let (item, list) = (self.local("item"), common_kind(expected, &code!(__k::ANY_LIST), span));
        self.checks.push(code!(@span=> let #item = __k::item(#list);));
        let mut checked_literal = None;
        for term in items {
            // One check does for a run of like literals, however long.
            if let Term::Literal(literal, _) = term
                && checked_literal.replace(std::mem::discriminant(literal)) == Some(std::mem::discriminant(literal))
            {
                continue;
            }
            self.check(Some(code!(#item)), term);
        }
        // Only where a list is expected must the tail be one.
        if let Some(tail) = tail {
            self.check(Some(expected.clone()), tail);
        }
    }

    fn check_data(&mut self, expected: Option<TokenStream>, data @ Data { constructor, .. }: &Data) {
        let (span, settled) = (constructor.path.span(), settled_type(constructor));
        let ty = match expected {
            Some(expected) => {
                let both = common_kind(&expected, &code!(@span=> __k::kind(__settled.of())), span);
                code!(@span=> { let __settled = #settled; __settled.narrowed(#both) })
            }
            None => code!(@span=> #settled.of()),
        };
        self.check_fields_of(&ty, data);
    }

    /// Matches the constructor as a Rust pattern against the type that `ty` gives, which has the compiler check its
    /// fields and give their types.
    fn check_fields_of(&mut self, ty: &TokenStream, data @ Data { constructor, fields, .. }: &Data) {
        let span: Span = constructor.path.span();
        let names = self.field_names(fields.iter().map(|(_, term)| term), span);
        let pattern: TokenStream = rust_pattern(data, names.iter().map(|name| code!(#name)));
        let outer_checks = std::mem::take(&mut self.checks);
        // All come first, since a constructor among the fields has an `__owner` of its own.
        for (name, (field, _)) in names.iter().zip(fields).filter(|_| !constructor.is_of_prelude()) {
            let ty = type_of_field(&code!(__k::parts::ask(__owner)), &constructor.path.last, field, name);
            self.checks.push(code!(@name.span()=> let #name = __k::sample(#ty);));
        }
        self.check_fields(&names, fields.iter().map(|(_, term)| term));
        let inner = std::mem::replace(&mut self.checks, outer_checks);
        self.checks.push(code!(@span=> let __owner = #ty; if let #pattern = __k::sample(__owner) { #(#inner)* }));
    }

    /// A name for each of `terms`, in its place or else at `span`.
    fn field_names<'t>(&mut self, terms: impl Iterator<Item = &'t Term>, span: Span) -> Vec<Ident> {
        let name = |term: &Term| {
            let mut name = self.local("field");
            name.set_span(Span::mixed_site().located_at(term.span().unwrap_or(span)));
            name
        };
        terms.map(name).collect()
    }

    /// Checks each of `terms` against the kind of the Rust value that its name is bound to.
    fn check_fields<'t>(&mut self, names: &[Ident], terms: impl Iterator<Item = &'t Term>) {
        for (name, term) in names.iter().zip(terms) {
            self.check(Some(code!(@name.span()=> __k::kind_of(#name))), term);
        }
    }
}

/// The constructor as a Rust pattern, with these patterns for its fields.
fn rust_pattern(Data { constructor, fields, .. }: &Data, names: impl Iterator<Item = TokenStream>) -> TokenStream {
    let mut patterns: Vec<TokenStream> = (fields.iter().zip(names))
        .map(|((field, _), name)| match field {
            Field::Named(field) => code!(#field: #name),
            Field::Index(index, span) if constructor.braced => {
                let index = syn::Index { index: *index as u32, span: *span };
                code!(#index: #name)
            }
            Field::Index(..) | Field::FromEnd(_) => code!(#name),
        })
        .collect();
    if constructor.partial {
        patterns.insert(fields.iter().take_while(|(field, _)| !matches!(field, Field::FromEnd(_))).count(), code!(..));
    }
    let delimiter = if constructor.braced { Delimiter::Brace } else { Delimiter::Parenthesis };
    let (path, patterns) = (&constructor.path.tokens, grouped(delimiter, constructor.span, code!(#(#patterns),*)));
    code!(#path #patterns)
}

/// The term that `data` has for `field`, if it names that field in the same way.
fn term_in_field<'t>(data: &'t Data, field: &Field) -> Option<&'t Term> {
    let is_same = |own: &Field| match (own, field) {
        (Field::Named(one), Field::Named(other)) => one == other,
        (Field::Index(one, _), Field::Index(other, _)) | (Field::FromEnd(one), Field::FromEnd(other)) => one == other,
        _ => false,
    };
    data.fields.iter().find(|(own, _)| is_same(own)).map(|(_, term)| term)
}
