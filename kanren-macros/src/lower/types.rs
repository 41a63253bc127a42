//! Static types: describes each meeting of two terms in Rust that is compiled and never run.
//!
//! Checking goes from a known kind down into a term. Where no kind is known, only constructors are checked.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use syn::spanned::Spanned;

use super::Lowering;
use crate::ir::{Data, Field, Literal, Term};
use crate::tokens::{code, grouped, settled_type};

/// Rust has no kinds for longer tuples.
const MAX_TYPED_TUPLE: usize = 12;

pub fn kind_of_type(ty: &TokenStream) -> TokenStream {
    code!(@ty.span()=> __k::kind(__k::of::<#ty>()))
}

pub fn never_run(statements: &[TokenStream]) -> TokenStream {
    if statements.is_empty() { TokenStream::new() } else { code!(if false { #(#statements)* __k::never() }) }
}

fn kind_of_literal(literal: &Literal) -> TokenStream {
    match literal {
        Literal::Int(_) => code!(__k::kind_of(&0_i64)),
        Literal::Float(_) => code!(__k::kind_of(&0_f64)),
        Literal::Bool(_) => code!(__k::kind_of(&true)),
        Literal::Char(_) => code!(__k::kind_of(&' ')),
        Literal::String(_) => code!(__k::kind_of("")),
        Literal::Symbol(_) => code!(__k::of::<__k::Symbol>()),
    }
}

/// The expression with its outermost tokens at `span`, so that a mismatch is blamed there.
fn blamed(kind: &TokenStream, span: Span) -> TokenStream {
    code!(@span=> { #kind })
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
                let settled = settled_type(constructor, &constructor.path.tokens);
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
            (Term::List(..), Term::List(..)) | (Term::Tuple(..), Term::Tuple(..))
                if left.children().len() == right.children().len() && has_tail(left) == has_tail(right) =>
            {
                left.children()
                    .into_iter()
                    .zip(right.children())
                    .for_each(|(left, right)| self.check_pair(left, right));
            }
            _ if is_untyped(left) || is_untyped(right) => {
                [left, right].into_iter().for_each(|side| self.check(None, side))
            }
            _ => {
                let right_leads = !is_typed_var(left) && (is_typed_var(right) || self.kind(left).is_none());
                let (leader, follower) = if right_leads { (right, left) } else { (left, right) };
                self.check(None, leader);
                self.check(self.kind(leader), follower);
            }
        }
    }

    /// Checks `term` against the kind that `expected` gives.
    pub(super) fn check(&mut self, expected: Option<TokenStream>, term: &Term) {
        let Some(span) = term.span() else { return };
        let expected = expected.map(|kind| blamed(&kind, span));
        let found = match (term, &expected) {
            (Term::Data(data), _) => return self.check_data(expected, data),
            (Term::List(items, tail, _), Some(list)) => return self.check_list(list, items, tail.as_deref(), span),
            (Term::Tuple(fields, _), Some(tuple)) if fields.len() <= MAX_TYPED_TUPLE => {
                let (names, any) = (self.field_names(fields.len()), fields.iter().map(|_| code!(__k::Any)));
                self.checks
                    .push(code!(@span=> let (#(#names,)*) = __k::sample(__k::meet(#tuple, __k::of::<(#(#any,)*)>()));));
                return self.check_fields(&names, fields.iter());
            }
            (Term::List(..) | Term::Tuple(..), _) => {
                return term.children().into_iter().for_each(|child| self.check(None, child));
            }
            (_, None) => return,
            (Term::Literal(literal, _), _) => Some(kind_of_literal(literal)),
            _ => self.kind(term),
        };
        self.checks
            .extend(found.map(|found| blamed(&found, span)).map(|found| code!(@span=> __k::meet(#expected, #found);)));
    }

    fn check_list(&mut self, expected: &TokenStream, items: &[Term], tail: Option<&Term>, span: Span) {
        let (list, item) = (self.local("list"), self.local("item"));
        let blamed_list = blamed(&code!(#list), span);
        self.checks.push(code!(@span=> let #list = #expected; let #item = __k::item(#blamed_list);));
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
        if let Some(tail) = tail {
            self.check(Some(code!(#list)), tail);
        }
    }

    /// Matches the constructor as a Rust pattern, which has the compiler check its fields and give their types.
    fn check_data(&mut self, expected: Option<TokenStream>, Data { constructor, fields, .. }: &Data) {
        let (span, path, names) = (constructor.path.span(), &constructor.path.tokens, self.field_names(fields.len()));
        let expected = expected.unwrap_or_else(|| code!(__k::of::<__k::Any>()));
        let mut patterns: Vec<TokenStream> = (fields.iter().zip(&names))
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
            patterns
                .insert(fields.iter().take_while(|(field, _)| !matches!(field, Field::FromEnd(_))).count(), code!(..));
        }
        let delimiter = if constructor.braced { Delimiter::Brace } else { Delimiter::Parenthesis };
        let (patterns, settled) =
            (grouped(delimiter, constructor.span, code!(#(#patterns),*)), settled_type(constructor, path));

        let outer_checks = std::mem::take(&mut self.checks);
        self.check_fields(&names, fields.iter().map(|(_, term)| term));
        let inner = std::mem::replace(&mut self.checks, outer_checks);
        self.checks
            .push(code!(@span=> if let #path #patterns = __k::sample(#settled.against(#expected)) { #(#inner)* }));
    }

    fn field_names(&mut self, count: usize) -> Vec<Ident> {
        (0..count).map(|_| self.local("field")).collect()
    }

    fn check_fields<'t>(&mut self, names: &[Ident], terms: impl Iterator<Item = &'t Term>) {
        names.iter().zip(terms).for_each(|(name, term)| self.check(Some(code!(__k::kind_of(#name))), term));
    }
}

fn has_tail(term: &Term) -> bool {
    matches!(term, Term::List(_, Some(_), _))
}
