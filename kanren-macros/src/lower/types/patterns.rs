//! Gives the variables of a pattern the static types of their places, which it stores in the scope.
//!
//! Against `l: Vec<(u8, Op)>`, the pattern `[(n, op), ..]` makes `n` a `u8` and `op` an `Op`. Where the spelling of the
//! type shows that, `written` reads it off. Otherwise a place's type is an expression that has the compiler infer it.
//! Only the variables from `first_new` on are typed: the others were in scope before the clause.

use proc_macro2::{Ident, Span, TokenStream};

use super::written::{is_constructor_of, written_parts};
use super::{MAX_TYPED_TUPLE, kind_of_type, rust_pattern};
use crate::ir::{Data, Term, Var};
use crate::lower::Lowering;
use crate::lower::scope::Variable;
use crate::syntax::arithmetic::Scalar;
use crate::tokens::{code, inferred, number, probed_type, settled_type, type_of_field};

impl Lowering<'_> {
    /// An expression of type `Of<T>`, where `T` is the type that is declared for `var` or for its place in a pattern.
    /// Like the expression for a kind, it is safe to evaluate at run time.
    pub(in crate::lower) fn declared_type(&self, var: Var) -> Option<TokenStream> {
        let variable = &self.scope[var];
        variable.ty.as_ref().map(|ty| code!(__k::of::<#ty>())).or_else(|| variable.type_of_place.clone())
    }

    /// Types the variables of `pattern`, from `first_new` on, after the `subject` that it is matched with.
    pub(in crate::lower) fn type_pattern(&mut self, subject: &Term, pattern: &Term, first_new: Var) {
        let &Term::Var(subject, _) = subject else { return };
        // A type that is written out lets arithmetic run inline.
        if let &Term::Var(var, _) = pattern
            && self.needs_type(var, first_new)
        {
            self.scope[var].ty = self.scope[subject].ty.clone();
        }
        if let Some(ty) = self.scope[subject].written_type().cloned() {
            return self.type_written(pattern, &ty, first_new);
        }
        let by_kind = || self.scope[subject].kind.as_ref().map(|kind| code!(__k::parts::of_kind(#kind).declared()));
        self.type_parts(pattern, self.declared_type(subject).or_else(by_kind), first_new);
    }

    /// As [`type_parts`](Self::type_parts), for a type that is written out, which saves the compiler some inference.
    fn type_written(&mut self, pattern: &Term, ty: &TokenStream, first_new: Var) {
        if let Some(parts) = written_parts(pattern, ty) {
            return parts.iter().for_each(|(part, ty)| self.type_written(part, ty, first_new));
        }
        match pattern {
            &Term::Var(var, _) if self.needs_type(var, first_new) => {
                let variable: &mut Variable = &mut self.scope[var];
                (variable.kind, variable.type_of_place) = (Some(kind_of_type(ty)), Some(code!(__k::of::<#ty>())));
                variable.written_place = Some(ty.clone());
                if Scalar::written_as(ty).is_some() {
                    variable.ty = Some(ty.clone());
                }
            }
            Term::Data(data) if is_constructor_of(data, ty) => {
                for (at, (_, part)) in data.fields.iter().enumerate() {
                    let (pattern, field) = field_at(data, at, &code!(__k::of::<#ty>()));
                    let field = inferred(code!(if let #pattern = __k::conjure::<&#ty>() { __k::same(__type, #field) }));
                    self.type_parts(part, Some(field), first_new);
                }
            }
            _ => self.type_parts(pattern, Some(code!(__k::of::<#ty>())), first_new),
        }
    }

    fn needs_type(&self, var: Var, first_new: Var) -> bool {
        var >= first_new && self.scope[var].kind.is_none()
    }

    fn has_untyped(&self, pattern: &Term, first_new: Var) -> bool {
        pattern.vars().into_iter().any(|var| self.needs_type(var, first_new))
    }

    /// Types the variables of `pattern`, whose own type the expression `ty` gives, if that is known.
    fn type_parts(&mut self, pattern: &Term, ty: Option<TokenStream>, first_new: Var) {
        if let &Term::Var(var, _) = pattern
            && self.needs_type(var, first_new)
        {
            self.scope[var].kind = ty.as_ref().map(|ty| code!(__k::kind(#ty)));
            self.scope[var].type_of_place = ty;
            return;
        }
        for (at, part) in pattern.children().into_iter().enumerate() {
            if self.has_untyped(part, first_new) {
                self.type_parts(part, type_of_part(pattern, at, ty.as_ref()), first_new);
            }
        }
    }
}

/// An expression for the type of child `at` of `pattern`, whose own type `ty` gives.
fn type_of_part(pattern: &Term, at: usize, ty: Option<&TokenStream>) -> Option<TokenStream> {
    let content = |ty: &TokenStream| code!(__k::parts::ask(#ty).content().content());
    // `open` is the pattern's type with its arguments left to inference, and `canonical` has them filled in. `part`
    // picks the child's type from a `__value` of that shape.
    let (subject, open, canonical, part) = match pattern {
        Term::List(items, ..) if at == items.len() => return ty.map(content).map(|list| code!(#list.tail())),
        Term::List(..) => {
            let list_of = |item: TokenStream| code!(__k::of::<::std::vec::Vec<#item>>());
            (content(ty?), list_of(code!(_)), list_of(code!(__k::Any)), code!(__k::parts::type_of(&__value[0])))
        }
        Term::Tuple(fields, _) if fields.len() <= MAX_TYPED_TUPLE => {
            let tuple_of = |field: TokenStream| {
                let fields = fields.iter().map(|_| &field);
                code!(__k::of::<(#(#fields,)*)>())
            };
            let at = number(at);
            (content(ty?), tuple_of(code!(_)), tuple_of(code!(__k::Any)), code!(__k::parts::type_of(&__value.#at)))
        }
        Term::Data(data @ Data { constructor, .. }) if ty.is_some() || !constructor.is_of_prelude() => {
            let span: Span = constructor.path.span();
            let subject: TokenStream = content(ty.unwrap_or(&code!(__k::of::<__k::Any>())));
            let of = |probe: TokenStream| code!(@span=> #probe.of());
            let (open, canonical) = (of(probed_type(constructor)), of(settled_type(constructor)));
            let (pattern, field) = field_at(data, at, &code!(__k::parts::type_of(__value)));
            (subject, open, canonical, code!(@span=> if let #pattern = __value { #field } else { __k::never() }))
        }
        _ => return None,
    };
    Some(inferred(code! {
        let __owner = #subject.and(#open).and(#canonical).owner();
        let __value = __owner.sample();
        __k::same(__type, __owner.part(#part).declared());
    }))
}

/// A Rust pattern that picks field `at` of the constructor, and an expression for that field's type. `owner` is an
/// expression for the type that the constructor makes.
fn field_at(
    data @ Data { constructor, fields, .. }: &Data,
    at: usize,
    owner: &TokenStream,
) -> (TokenStream, TokenStream) {
    let span: Span = constructor.path.span();
    let pattern =
        rust_pattern(data, (0..fields.len()).map(|other| if other == at { code!(__field) } else { code!(_) }));
    let (value, (field, _)) = (Ident::new("__field", Span::mixed_site().located_at(span)), &fields[at]);
    (pattern, type_of_field(&code!(__k::parts::ask(#owner)), &constructor.path.last, field, &value))
}
