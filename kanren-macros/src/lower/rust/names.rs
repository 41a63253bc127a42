//! The variables that a piece of Rust code sees, and those that it may not use or change.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};

use super::is_punct;
use super::usage::{Usage, format_names};
use crate::lower::Lowering;
use crate::lower::scope::Name;
use crate::syntax::arithmetic::Scalar;
use crate::syntax::ast::{is_same_name, spelling};
use crate::syntax::{all_tokens, is_name};
use crate::tokens::code;

impl Lowering<'_> {
    /// The logic variables that `code` mentions, and then the contexts.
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

    /// For `code` outside `rust!` and `each!`, which may not use a logic variable that is not projected: the names that it
    /// sees, or `None` after an error. Statements follow that bar the others, by declaring them with no value. The compiler
    /// then finds the uses that [`Usage`] cannot, as in a macro of the user's.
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

    /// The `output` for `code`, which sees `names`. It gets clones of what it captures, so a change to those would be lost. If
    /// it may make one, a copy that never runs has immutable stand-ins for them, and the compiler refuses that.
    /// `output` takes statements to put just before the code, and the code.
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

fn words(code: &TokenStream, with_callees: bool) -> Vec<Ident> {
    let (mut found, mut streams) = (Vec::new(), vec![code.clone()]);
    while let Some(stream) = streams.pop() {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let is = |at: usize, wanted: char| tokens.get(at).is_some_and(|token| is_punct(token, wanted));
        let joins =
            |at: usize| matches!(tokens.get(at), Some(TokenTree::Punct(punct)) if punct.spacing() == Spacing::Joint);
        for (at, token) in tokens.iter().enumerate() {
            let (one_back, two_back) = (at.wrapping_sub(1), at.wrapping_sub(2));
            let is_member = is(one_back, '.') && !is(two_back, '.');
            let is_in_path = is(two_back, ':') && joins(two_back) && is(one_back, ':')
                || is(at + 1, ':') && joins(at + 1) && is(at + 2, ':');
            let is_called = matches!(tokens.get(at + 1), Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis);
            match token {
                TokenTree::Group(group) => streams.push(group.stream()),
                TokenTree::Ident(name) if !(is_member || is_in_path || is_called && !with_callees) => {
                    found.push(name.clone())
                }
                TokenTree::Literal(_) => found.extend(format_names(token)),
                _ => {}
            }
        }
    }
    found
}

/// Whether `code` calls a function of this `name`.
fn is_called(name: &Ident, code: &TokenStream) -> bool {
    let groups =
        all_tokens(code).filter_map(|token| if let TokenTree::Group(it) = token { Some(it.stream()) } else { None });
    groups.chain([code.clone()]).any(|stream| {
        Vec::from_iter(stream).windows(2).any(|pair| match pair {
            [TokenTree::Ident(word), TokenTree::Group(args)] => {
                args.delimiter() == Delimiter::Parenthesis && word == name
            }
            _ => false,
        })
    })
}
