//! Lowering the arguments of a call, each a term or a relation.
//!
//! In `mapo(succo, xs, ys)` a macro cannot see that `mapo` takes a relation, or that `succo` is one. So a lower-case
//! path that is no logic variable is left to the compiler: its type decides what it is captured as, and the type of the
//! parameter must agree. At run time a relation is a term too, which the program can only call or pass on.

use proc_macro2::{Ident, Span, TokenStream};

use super::Lowering;
use super::scope::Role;
use super::term::Place;
use super::types::relation_type;
use crate::ir::{Path, Term, Var};
use crate::syntax::ast::{self, Relation, spelling};
use crate::tokens::{code, hidden};

/// The remedy for a relation that stands where a term belongs.
pub(super) const USES_OF_A_RELATION: &str = "call it, or pass it whole to a parameter with a type such as `fn(_, _)`";

pub(super) struct Argument {
    pub(super) term: Term,
    /// `None` if the argument is surely a term.
    pub(super) passed: Option<Passed>,
}

/// An argument that may be a relation.
pub(super) struct Passed {
    /// An expression for its `Relation` type if it is one, or else for its kind.
    pub(super) ty: TokenStream,
    pub(super) span: Span,
}

impl Argument {
    pub(super) fn passed(term: Term, ty: TokenStream, span: Span) -> Self {
        Self { term, passed: Some(Passed { ty, span }) }
    }

    /// The place of the argument, or else that of the call's `parentheses`.
    pub(super) fn span(&self, parentheses: Span) -> Span {
        self.passed.as_ref().map(|passed| passed.span).or(self.term.span()).unwrap_or(parentheses)
    }
}

impl Lowering<'_> {
    /// The arguments of a call. In the first of `absento`, and of no other function, `_` stands for every term.
    pub(super) fn arguments(&mut self, callee: &Path, args: &[ast::Term]) -> Vec<Argument> {
        let is_parameter: bool = self.scope.resolve_relation(callee).is_some();
        let known: Option<&Relation> = self.known_relation(callee).filter(|it| it.parameters.len() == args.len());
        let is_absento: bool = callee.last == "absento" && args.len() == 2 && !is_parameter && known.is_none();
        let lower = |(at, arg): (usize, &ast::Term)| {
            let wants_term: bool = is_parameter || known.is_some_and(|known| known.parameters[at].relation.is_none());
            self.argument(arg, if is_absento && at == 0 { Place::Disequality } else { Place::Argument }, wants_term)
        };
        let args: Vec<Argument> = args.iter().enumerate().map(lower).collect();
        if is_absento && has_wildcard(&args[0].term) {
            let path: &TokenStream = &callee.tokens;
            self.checks.push(code!(@callee.span()=> __k::same_function(&__k::absento, &#path);));
        }
        args
    }

    /// `wants_term` says that the parameter is known to be no relation.
    fn argument(&mut self, arg: &ast::Term, place: Place, wants_term: bool) -> Argument {
        let path: &Path = match arg {
            ast::Term::Closure(closure) => return self.closure_argument(closure),
            ast::Term::Path(path) if !path.is_capitalised() && !wants_term => path,
            _ => return Argument { term: self.term(arg, place), passed: None },
        };
        let span: Span = path.span();
        if let Some(var) = self.scope.resolve_relation(path) {
            let ty: TokenStream = relation_type(self.scope[var].relation.as_deref().unwrap_or_default());
            return Argument::passed(Term::Var(var, span), ty, span);
        }
        if path.is_name && self.scope.find(&path.last).is_some() {
            return Argument { term: self.term(arg, place), passed: None };
        }
        if self.relation.is_some() {
            // A relation captures nothing, so `path` is an item or else a misspelt variable.
            let capture_and_type: TokenStream = self.suggesting(path, argument_capture(path));
            let term: Term = self.fixed_term(&code!(#capture_and_type.0), span);
            return Argument::passed(term, code!(#capture_and_type.1), span);
        }
        let var: Var = self.scope.captured(path, Role::Value).unwrap_or_else(|| self.capture_argument(path));
        Argument { term: Term::Var(var, span), passed: self.scope[var].passed.clone().map(|ty| Passed { ty, span }) }
    }

    /// Captures the Rust value or the relation at `path`.
    fn capture_argument(&mut self, path: &Path) -> Var {
        let var: Var = self.bind_capture(&self.suggesting(path, argument_capture(path)), &spelling(&path.last));
        self.note_path(path, var);
        let passed: Option<TokenStream> = self.scope[var].kind.take();
        (self.scope[var].kind, self.scope[var].passed) = (Some(code!(__k::kind(#passed))), passed);
        var
    }

    /// `expression`, which names `path` and nothing else of the user's. If Rust knows no such name, its message
    /// suggests the variable that was meant.
    pub(super) fn suggesting(&self, path: &Path, expression: TokenStream) -> TokenStream {
        let spelled: String = spelling(&path.last);
        let meant = self.scope.similar(&spelled).filter(|meant| path.is_name && spelling(meant) != spelled);
        let Some(name) = meant.map(hidden) else { return expression };
        // The compiler suggests a name only if it sees one, and points to it only if it is an item.
        let decoy: TokenStream =
            code!(@name.span()=> #[allow(dead_code, non_upper_case_globals)] const #name: () = (););
        code!(::core::convert::identity({ #decoy #expression }))
    }

    /// The term that the expression `capture` gives, which is evaluated once for the process.
    pub(super) fn fixed_term(&mut self, capture: &TokenStream, span: Span) -> Term {
        let mut name: Ident = self.local("FIXED");
        name.set_span(Span::mixed_site().located_at(span));
        self.setup.push(code!(static #name: __k::Fixed = __k::Fixed::new(|| #capture);));
        Term::Constant(Path::name(name))
    }

    /// Reports each place where `Scope::resolve` has found a relation parameter.
    pub(super) fn refuse_relations_as_terms(&mut self) {
        for name in std::mem::take(&mut self.scope.relations_as_terms) {
            self.diagnostics.error(name.span(), format!("`{name}` is a relation and no term; {USES_OF_A_RELATION}"));
        }
    }
}

/// An expression for a pair: the `Capture` of what `path` names, and its type as [`Passed`] has it.
fn argument_capture(path: &Path) -> TokenStream {
    let (tokens, name): (&TokenStream, String) = (&path.tokens, spelling(&path.last));
    code!(@path.span()=> __k::value(&#tokens).argument(#name))
}

/// Whether a `_` or a constructor's `..` is anywhere in `term`.
fn has_wildcard(term: &Term) -> bool {
    let mut found: bool = false;
    term.each_part(&mut |part| {
        found |= matches!(part, Term::Wildcard) || matches!(part, Term::Data(data) if data.constructor.partial);
    });
    found
}
