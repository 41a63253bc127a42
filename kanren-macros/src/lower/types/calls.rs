//! Checks the arguments of a call against the callee's parameters, which may be relations or have type parameters.
//!
//! For a generic callee, the kinds that the arguments show by themselves first settle the type parameters: in
//! `unlike(color, pet)`, `T` is the kind of `color`. Each argument is then checked as for any other callee.

use proc_macro2::{Ident, Span, TokenStream};

use super::{MAX_TYPED_TUPLE, kind_of_literal, kind_of_type};
use crate::ir::{Term, Var};
use crate::lower::Lowering;
use crate::lower::argument::{Argument, Passed};
use crate::tokens::{code, local};

/// An expression of type `Of<Relation<..>>`, for a relation whose parameters have these types.
pub fn relation_type(types: &[Option<TokenStream>]) -> TokenStream {
    let types = types.iter().map(|ty| ty.clone().unwrap_or_else(|| code!(__k::Any)));
    code!(__k::of::<__k::Relation<(#(#types,)*)>>())
}

impl Lowering<'_> {
    /// Checks `arguments` against the types that the locals `types` get from the callee.
    pub(in crate::lower) fn check_call(&mut self, types: &[Ident], arguments: &[Argument], may_be_generic: bool) {
        // The kind that each argument shows by itself, if any.
        let mut shown: Vec<Option<TokenStream>> = Vec::new();
        for (at, (ty, Argument { term, passed })) in types.iter().zip(arguments).enumerate() {
            let Some(passed) = passed else {
                shown.push(self.shown_kind(term));
                continue;
            };
            let found: Ident = local("found", at);
            let kind: TokenStream = passed_kind(&code!(#ty), passed);
            self.checks.push(code!(let #found = #kind;));
            shown.push(Some(code!(#found)));
        }
        let mut expected: Vec<TokenStream> = types.iter().map(|ty| code!(#ty.kind())).collect();
        // Type parameters matter only if two kinds may clash. A variable, a literal or a constructor shows one kind,
        // and a relation, a list or a tuple may show several.
        let weight = |(it, kind): (&Argument, &Option<TokenStream>)| match kind {
            Some(_) if it.passed.is_some() || !it.term.children().is_empty() && !matches!(it.term, Term::Data(_)) => 2,
            other => usize::from(other.is_some()),
        };
        if may_be_generic && arguments.iter().zip(&shown).map(weight).sum::<usize>() > 1 {
            let (first, names) = (&types[0], Vec::from_iter((0..types.len()).map(|at| local("wanted", at))));
            let shown = shown.iter().map(|kind| kind.clone().unwrap_or_else(any));
            self.checks
                .push(code!(let (#(#names,)*) = __k::instance(#first, (#(#expected,)*), (#(#shown,)*)).kinds();));
            expected = names.iter().map(|name| code!(#name)).collect();
        }
        for (((ty, argument), expected), found) in types.iter().zip(arguments).zip(expected).zip(shown) {
            if let (Some(passed), Some(found)) = (&argument.passed, found) {
                self.check_kinds(&expected, &found, passed.span);
            } else {
                self.check(Some(expected), &argument.term);
                self.check_range(&code!(#ty), &argument.term);
            }
        }
    }

    /// Checks an argument of the relation's call of itself.
    pub(in crate::lower) fn check_against_parameter(&mut self, parameter: Var, argument: &Argument, call: Span) {
        let span: Span = argument.span(call);
        match (&self.scope[parameter].relation, &argument.passed) {
            (Some(types), Some(passed)) => {
                let ty: TokenStream = relation_type(types);
                self.check_kinds(&code!(#ty.kind()), &passed_kind(&ty, passed), span);
            }
            (Some(_), None) => {
                let name: &str = &self.scope[parameter].name;
                let remedy: String = format!("pass `{name}` on, or another relation's name, or `|x, y| goal`");
                self.diagnostics.error(span, format!("expected a relation for `{name}`, but this is a term; {remedy}"));
            }
            (None, Some(_)) => self.check_against_type(None, argument),
            (None, None) => {
                self.check_facing(&Term::var(parameter), &argument.term, true);
                self.check_against(&Term::var(parameter), &argument.term);
            }
        }
    }

    /// Checks an argument whose parameter is known to be a term, of type `ty` if it has one.
    pub(in crate::lower) fn check_against_type(&mut self, ty: Option<&TokenStream>, argument: &Argument) {
        if let Some(Passed { span, .. }) = argument.passed {
            let remedy: &str = "to take one, give the parameter a type such as `fn(_, _)`";
            return self.diagnostics.error(span, format!("expected a term, but a closure is a relation; {remedy}"));
        }
        self.check(ty.map(kind_of_type), &argument.term);
        if let Some(ty) = ty {
            self.check_range(&code!(__k::of::<#ty>()), &argument.term);
        }
    }

    /// What `term` shows of its kind by itself. A list that mixes kinds of literals shows nothing of its items.
    fn shown_kind(&self, term: &Term) -> Option<TokenStream> {
        match term {
            Term::Literal(literal, _) => Some(kind_of_literal(literal)),
            Term::Tuple(fields, _) if fields.len() <= MAX_TYPED_TUPLE => {
                let kinds: Vec<Option<TokenStream>> = fields.iter().map(|field| self.shown_kind(field)).collect();
                let is_shown: bool = kinds.iter().any(Option::is_some);
                let kinds = kinds.into_iter().map(|kind| kind.unwrap_or_else(any));
                is_shown.then(|| code!(__k::kind_of(&(#(__k::sample(#kinds),)*))))
            }
            Term::List(items, tail, _) => {
                let first = items.iter().find_map(|item| Some((item, self.shown_kind(item)?)));
                match first.filter(|(first, _)| items.iter().all(|other| are_alike(first, other))) {
                    Some((_, item)) => Some(code!(__k::kind_of(&[__k::sample(#item)]))),
                    None => self.shown_kind(tail.as_deref()?),
                }
            }
            _ => self.kind(term),
        }
    }
}

/// An expression for the kind of an argument that may be a relation, which is an error unless its `parameter` agrees.
fn passed_kind(parameter: &TokenStream, Passed { ty, span }: &Passed) -> TokenStream {
    code!(@*span=> __k::parts::ask(#parameter).and(#ty).passed())
}

fn any() -> TokenStream {
    code!(__k::of::<__k::Any>())
}

/// Whether two items of a list are written as if they had one type.
fn are_alike(one: &Term, other: &Term) -> bool {
    match (one, other) {
        (Term::Literal(one, _), Term::Literal(other, _)) => {
            std::mem::discriminant(one) == std::mem::discriminant(other)
        }
        (Term::Tuple(one, _), Term::Tuple(other, _)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| are_alike(one, other))
        }
        (Term::List(one, ..), Term::List(other, ..)) => {
            one.first().is_none_or(|first| other.iter().all(|item| are_alike(first, item)))
        }
        (Term::Var(..) | Term::Blank, _) | (_, Term::Var(..) | Term::Blank) => true,
        (Term::Constant(_) | Term::Data(_), Term::Constant(_) | Term::Data(_)) => true,
        _ => false,
    }
}
