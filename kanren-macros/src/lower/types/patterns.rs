//! Gives the variables of a pattern the static types of their places.

use proc_macro2::{Ident, Span, TokenStream};

use super::{MAX_TYPED_TUPLE, rust_pattern};
use crate::ir::{Data, Term, Var};
use crate::lower::Lowering;
use crate::tokens::{code, number, probed_type, settled_type, type_of_field};

impl Lowering<'_> {
    /// An expression of type `Of<T>`, where `T` is the type that is declared for `var` or for its place in a pattern. Like
    /// that for its kind, it may be evaluated.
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
        let by_kind = || self.scope[subject].kind.as_ref().map(|kind| code!(__k::parts::of_kind(#kind).declared()));
        self.type_parts(pattern, self.declared_type(subject).or_else(by_kind), first_new);
    }

    fn needs_type(&self, var: Var, first_new: Var) -> bool {
        var >= first_new && self.scope[var].kind.is_none()
    }

    fn type_parts(&mut self, pattern: &Term, ty: Option<TokenStream>, first_new: Var) {
        if !pattern.vars().into_iter().any(|var| self.needs_type(var, first_new)) {
            return;
        }
        if let &Term::Var(var, _) = pattern {
            self.scope[var].kind = ty.as_ref().map(|ty| code!(__k::kind(#ty)));
            self.scope[var].type_of_place = ty;
            return;
        }
        for (at, part) in pattern.children().into_iter().enumerate() {
            self.type_parts(part, type_of_part(pattern, at, ty.as_ref()), first_new);
        }
    }
}

/// An expression for the type of child `at` of `pattern`, whose own type `ty` gives.
fn type_of_part(pattern: &Term, at: usize, ty: Option<&TokenStream>) -> Option<TokenStream> {
    let content = |ty: &TokenStream| code!(__k::parts::ask(#ty).content().content());
    let (subject, open, canonical, part) = match pattern {
        Term::List(items, ..) if at == items.len() => return ty.map(content).map(|list| code!(#list.tail())),
        Term::List(..) => {
            let [open, canonical] = [code!(_), code!(__k::Any)].map(|item| code!(__k::of::<::std::vec::Vec<#item>>()));
            (content(ty?), open, canonical, code!(__k::parts::type_of(&__value[0])))
        }
        Term::Tuple(fields, _) if fields.len() <= MAX_TYPED_TUPLE => {
            let [open, canonical] = [code!(_), code!(__k::Any)].map(|field| {
                let fields = fields.iter().map(|_| &field);
                code!(__k::of::<(#(#fields,)*)>())
            });
            let at = number(at);
            (content(ty?), open, canonical, code!(__k::parts::type_of(&__value.#at)))
        }
        Term::Data(data @ Data { constructor, .. }) if ty.is_some() || !constructor.is_of_prelude() => {
            let span: Span = constructor.path.span();
            let names = (0..data.fields.len()).map(|other| if other == at { code!(__field) } else { code!(_) });
            let (fields, subject) = (rust_pattern(data, names), content(ty.unwrap_or(&code!(__k::of::<__k::Any>()))));
            let [open, canonical] =
                [probed_type(constructor), settled_type(constructor)].map(|it| code!(@span=> #it.of()));
            let (owner, value) = (
                code!(__k::parts::ask(__k::parts::type_of(__value))),
                Ident::new("__field", Span::mixed_site().located_at(span)),
            );
            let ty: TokenStream = type_of_field(&owner, &constructor.path.last, &data.fields[at].0, &value);
            let part = code!(@span=> if let #fields = __value { #ty } else { __k::never() });
            (subject, open, canonical, part)
        }
        _ => return None,
    };
    Some(code!(#subject.and(#open).and(#canonical).owner().part(|__value| #part).declared()))
}
