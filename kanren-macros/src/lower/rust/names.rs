//! The variables that a piece of Rust code sees, and those that it may not use or change.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};

use super::scan::{is, is_group};
use super::usage::{Usage, format_names};
use crate::lower::Lowering;
use crate::lower::scope::Name;
use crate::syntax::arithmetic::Scalar;
use crate::syntax::ast::{is_same_name, spelling};
use crate::syntax::{all_tokens, is_name};
use crate::tokens::code;

impl Lowering<'_> {
    /// The logic variables that `code` mentions, which now count as used, and then the contexts.
    pub(super) fn names_in(&mut self, code: &TokenStream) -> Vec<Name> {
        let mut names: Vec<Name> = Vec::new();
        for token in mentions(code) {
            if let Some(name) =
                self.scope.resolve(&token).filter(|name| names.iter().all(|known| known.var != name.var))
                && !self.scope[name.var].is_context
            {
                names.push(Name { token, ..name });
            }
        }
        names.extend(self.contexts_in(code));
        names
    }

    /// For code outside `rust!` and `each!`, which may use only projected logic variables. Gives the names that `code`
    /// sees, and statements that *bar* the other variables that it mentions. Gives `None` after reporting a use of one.
    ///
    /// A barred variable is declared with no value, so the compiler finds uses that [`Usage`] cannot, as in a macro.
    pub(super) fn projected_in(&mut self, code: &TokenStream) -> Option<(Vec<Name>, TokenStream)> {
        let (names, others): (Vec<Name>, Vec<Name>) =
            self.names_in(code).into_iter().partition(|it| it.projected.is_some());
        if others.is_empty() {
            return Some((names, TokenStream::new()));
        }
        let (free, errors) = (Usage::of(code, Vec::new()).free, self.diagnostics.error_count());
        for used in others.iter().filter_map(|name| free.iter().find(|used| is_same_name(used, &name.token))) {
            let name: String = spelling(used);
            let message: String = format!(
                "`{name}` is a logic variable, and Rust code sees only those between the bars around it; \
                 name it there, as in `when!(|{name}| ..)`, or rename it if a Rust variable is meant"
            );
            self.diagnostics.error(used.span(), message);
        }
        // A function of the same name must stay in sight.
        let barred = others.iter().map(|name| &name.token).filter(|token| !is_called(token, code));
        let statements: TokenStream = code!(#(#[allow(unused_variables)] let #barred: __k::Term;)*);
        (self.diagnostics.error_count() == errors).then_some((names, statements))
    }

    /// What `output` makes of `code`, with a check that the code changes no Rust variable that it captures.
    ///
    /// Each run gets clones of those variables, so a change would be lost. Where the code may make one, a copy of it
    /// that never runs has immutable stand-ins for the variables, and the compiler refuses the change. `output` takes
    /// the statements that declare the stand-ins, and the code.
    pub(super) fn without_changes(
        &self,
        code: &TokenStream,
        names: &[Name],
        output: impl Fn(&TokenStream, &TokenStream) -> TokenStream,
    ) -> TokenStream {
        let real: TokenStream = output(&TokenStream::new(), code);
        if self.relation.is_some() {
            return real;
        }
        let Usage { places, with_stand_ins, .. } =
            Usage::of(code, names.iter().map(|name| name.token.clone()).collect());
        if places.is_empty() {
            return real;
        }
        let declare = |(stand_in, place)| code!(let #stand_in = __k::parts::stand_in(&#place););
        let copy: TokenStream = output(&places.into_iter().map(declare).collect(), &with_stand_ins);
        code!(if true { #real } else { #copy })
    }
}

/// The words in `code` that may be variables: identifiers, and names in what may be format strings.
pub fn mentions(code: &TokenStream) -> Vec<Ident> {
    words(code, false)
}

/// The words in `code` that may be variables of the Rust code around the macro. One that is called may be a closure.
pub(super) fn rust_variables(code: &TokenStream) -> BTreeSet<String> {
    let words = words(code, true).into_iter().filter(|word| is_name(word) || word == "self");
    let is_no_variable =
        |word: &str| word.starts_with("__") || word.starts_with(char::is_uppercase) || Scalar::named(word).is_some();
    words.map(|word| spelling(&word)).filter(|word| !is_no_variable(word)).collect()
}

/// The identifiers that are no field, method or part of a path, and the names in format strings.
fn words(code: &TokenStream, with_callees: bool) -> Vec<Ident> {
    let (mut found, mut streams) = (Vec::new(), vec![code.clone()]);
    while let Some(stream) = streams.pop() {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let is = |at: usize, text: &str| tokens.get(at).is_some_and(|token| is(token, text));
        let joins =
            |at: usize| matches!(tokens.get(at), Some(TokenTree::Punct(punct)) if punct.spacing() == Spacing::Joint);
        for (at, token) in tokens.iter().enumerate() {
            let (one_back, two_back) = (at.wrapping_sub(1), at.wrapping_sub(2));
            let is_member = is(one_back, ".") && !is(two_back, ".");
            let is_in_path = is(two_back, ":") && joins(two_back) && is(one_back, ":")
                || is(at + 1, ":") && joins(at + 1) && is(at + 2, ":");
            let is_called = is_group(tokens.get(at + 1), Delimiter::Parenthesis);
            match token {
                TokenTree::Group(group) => streams.push(group.stream()),
                TokenTree::Ident(name) if !(is_member || is_in_path || is_called && !with_callees) => {
                    found.push(name.clone())
                }
                TokenTree::Literal(literal) => found.extend(format_names(literal)),
                _ => {}
            }
        }
    }
    found
}

/// Whether `code` calls a function of this `name`.
fn is_called(name: &Ident, code: &TokenStream) -> bool {
    let has_call = |stream: TokenStream| {
        Vec::from_iter(stream).windows(2).any(|pair| {
            is_group(pair.last(), Delimiter::Parenthesis) && matches!(pair, [TokenTree::Ident(word), _] if word == name)
        })
    };
    has_call(code.clone())
        || all_tokens(code).any(|token| matches!(token, TokenTree::Group(it) if has_call(it.stream())))
}
