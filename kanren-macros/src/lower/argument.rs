//! Lowering the arguments of a call, each a term or a relation.
//!
//! In `mapo(succo, xs, ys)` a macro cannot see that `mapo` takes a relation, or that `succo` is one. So a lower-case path
//! that is no logic variable is left to the compiler: its type decides what it is captured as, and the type of the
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
    /// If it may be a relation: an expression for its `Relation` type, or else for its kind.
    pub(super) passed: Option<TokenStream>,
    pub(super) span: Option<Span>,
}

impl Argument {
    fn term(term: Term) -> Self {
        Self { span: term.span(), term, passed: None }
    }

    pub(super) fn passed(term: Term, ty: TokenStream, span: Span) -> Self {
        Self { term, passed: Some(ty), span: Some(span) }
    }
}

impl Lowering<'_> {
    /// The arguments of a call. In the first of `absento`, `_` stands for every term, which no other function could take.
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
            _ => return Argument::term(self.term(arg, place)),
        };
        let span: Span = path.span();
        if let Some(var) = self.scope.resolve_relation(path) {
            let ty: TokenStream = relation_type(self.scope[var].relation.iter().flatten());
            return Argument::passed(Term::Var(var, span), ty, span);
        }
        if path.is_name && self.scope.find(&path.last).is_some() {
            return Argument::term(self.term(arg, place));
        }
        if self.relation.is_some() {
            return self.named_argument(path);
        }
        let var: Var = self.scope.captured(path, Role::Value).unwrap_or_else(|| self.capture_argument(path));
        Argument { term: Term::Var(var, span), passed: self.scope[var].passed.clone(), span: Some(span) }
    }

    /// Captures the Rust value or the relation at `path`.
    fn capture_argument(&mut self, path: &Path) -> Var {
        let var: Var = self.bind_capture(&self.suggesting(path, argument_capture(path)), &spelling(&path.last));
        self.note_path(path, var);
        let passed: Option<TokenStream> = self.scope[var].kind.take();
        (self.scope[var].kind, self.scope[var].passed) = (Some(code!(__k::kind(#passed))), passed);
        var
    }

    /// In a relation, which captures nothing, `path` is an item or else a misspelt variable.
    fn named_argument(&mut self, path: &Path) -> Argument {
        let capture: TokenStream = self.suggesting(path, argument_capture(path));
        let term: Term = self.fixed_term(&code!(#capture.0), path.span());
        Argument::passed(term, code!(#capture.1), path.span())
    }

    /// `expression`, which names `path` and nothing else of the user's. If Rust knows no such name, its message suggests
    /// the variable that was meant.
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
        self.borrows.push(code!(static #name: __k::Fixed = __k::Fixed::new(|| #capture);));
        Term::Constant(Path::name(name))
    }

    pub(super) fn refuse_relations_as_terms(&mut self) {
        for name in std::mem::take(&mut self.scope.relations_as_terms) {
            self.diagnostics.error(name.span(), format!("`{name}` is a relation and no term; {USES_OF_A_RELATION}"));
        }
    }
}

fn argument_capture(path: &Path) -> TokenStream {
    let (tokens, name): (&TokenStream, String) = (&path.tokens, spelling(&path.last));
    code!(@path.span()=> __k::value(&#tokens).argument(#name))
}

fn has_wildcard(term: &Term) -> bool {
    let mut found: bool = false;
    term.each_part(&mut |part| {
        found |= matches!(part, Term::Wildcard) || matches!(part, Term::Data(data) if data.constructor.partial);
    });
    found
}
