//! The *shadow*: what a macro expands to for rust-analyzer, which never runs it.
//!
//! In compiled steps an editor finds a name many times or not at all. The shadow is plain Rust with the same names,
//! scopes and types as the source. For `fresh!(|x: u8| edge(x, _))` it is, in outline:
//!
//! ```text
//! { let x: u8 = conjure(); let _ = edge({ let _ = x; conjure() }, { conjure() }); }
//! ```
//!
//! To complete a word, rust-analyzer expands the macro again with a marker at the cursor. It finds the marker in that
//! expansion, and takes the scope from the same *offset* in the real one. Three rules follow:
//!
//! - What comes before a token's shadow does not depend on whether the rest parses. So this is a scan from left to
//!   right that passes over what it does not know, and not a pass over the syntax tree.
//! - Only the user's own tokens have the user's spans. A copy of one is [`relocated`].
//! - No generated name is in scope at the user's tokens, since completion ignores hygiene.

mod goals;
mod items;
mod rust;
mod scope;
mod terms;

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};

use crate::diagnostic::Diagnostics;
use crate::expand::Invocation;
use crate::syntax::{Cursor, MAX_DEPTH, all_tokens, as_group};
use crate::tokens::{code, grouped};
use scope::Local;

/// Whether this is the macro server of rust-analyzer. Its `cfg` would not do: crates from a registry lack that.
pub fn is_wanted() -> bool {
    let is_server = |name: &std::ffi::OsStr| name.to_string_lossy().starts_with("rust-analyzer");
    std::env::current_exe().is_ok_and(|program| program.file_name().is_some_and(is_server))
}

/// The state of the scan.
struct Shadow<'a> {
    /// The path of `kanren_core`.
    krate: &'a TokenStream,
    /// The variables in scope, innermost last.
    locals: Vec<Local>,
    /// Whether a call is of a grammar's rule, and so has two arguments that are not written.
    in_rule: bool,
    /// Whether Rust code runs during the search, where it has a `?` and a `return` of its own.
    is_deferred: bool,
}

/// The expansion for the editor. Its errors are the compiler's own, and come after the user's tokens.
pub fn expand(input: TokenStream) -> TokenStream {
    let Some(invocation) = Invocation::parse(input.clone()).filter(|_| is_shallow(&input)) else {
        return crate::expand::expand(input);
    };
    let mut diagnostics = Diagnostics::default();
    // The real passes run only for their errors.
    if !has_fragment(&input) {
        invocation.compile(&mut diagnostics);
    }
    let (krate, name, errors) = (&invocation.krate, invocation.name.to_string(), diagnostics.into_errors_at_starts());
    let mut shadow = Shadow { krate, locals: Vec::new(), in_rule: name == "grammar", is_deferred: false };
    let input: &mut Cursor = &mut Cursor::inside(&invocation.arguments);
    if invocation.defines_relations() {
        let functions: TokenStream = shadow.relations(input, &name);
        return code!(#functions const _: () = { #errors };);
    }
    let (statements, ty): (TokenStream, TokenStream) = match name.trim_start_matches("try_") {
        "run" => shadow.query(input),
        "term" => (shadow.terms(input), code!(#krate::Term)),
        "fact" => (shadow.goals(input), code!(#krate::Fact)),
        "db" => (shadow.goals(input), code!(#krate::Db)),
        goal => (shadow.macro_body(goal, input), code!(#krate::Goal)),
    };
    let ty: TokenStream = if name.starts_with("try_") { code!(::core::result::Result<#ty, #krate::Error>) } else { ty };
    let (block, value) = (block(&statements), shadow.value_of(&ty));
    code!({ #block #errors #value })
}

/// Whether rust-analyzer has put an `expr` of a `macro_rules!` in parentheses, which the parser would take for a tuple.
/// Such parentheses open and close at one span.
fn has_fragment(arguments: &TokenStream) -> bool {
    all_tokens(arguments).any(|token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => {
            format!("{:?}", group.span_open()) == format!("{:?}", group.span_close())
        }
        _ => false,
    })
}

/// Whether the scan, which recurses at each bracket, can take these arguments.
fn is_shallow(arguments: &TokenStream) -> bool {
    let mut level: Vec<Group> = vec![as_group(arguments.clone())];
    for _ in 0..MAX_DEPTH {
        let tokens = level.iter().flat_map(Group::stream);
        level =
            tokens.filter_map(|token| if let TokenTree::Group(inner) = token { Some(inner) } else { None }).collect();
    }
    level.is_empty()
}

impl Shadow<'_> {
    /// An expression of any type.
    fn value(&self) -> TokenStream {
        self.value_of(&code!(_))
    }

    fn value_of(&self, ty: &TokenStream) -> TokenStream {
        let (krate, ty) = (self.krate, relocated(ty));
        code!(#krate::__private::conjure::<#ty>())
    }
}

/// A block of `statements`. Where nothing is typed yet, the marker's offset lies a little past the last of them, so
/// padding keeps it inside the block.
fn block(statements: &TokenStream) -> TokenStream {
    code!({ #statements (); (); (); (); (); (); (); (); })
}

/// The same tokens with the same hygiene, in a place where the editor does not take them for the user's.
fn relocated(tokens: &TokenStream) -> TokenStream {
    let relocate = |mut token: TokenTree| {
        let span: Span = Span::call_site().resolved_at(token.span());
        if let TokenTree::Group(group) = &token {
            return grouped(group.delimiter(), span, relocated(&group.stream())).into();
        }
        token.set_span(span);
        token
    };
    tokens.clone().into_iter().map(relocate).collect()
}
