//! Lowering terms from the syntax tree to the IR, which is mostly deciding what each name means.
//!
//! A name in scope is that logic variable, and a new lowercase name in a pattern declares one. Any other name is
//! Rust's. A goal outside a relation *captures* the value when the goal is built. A relation captures nothing, so there
//! a capitalised name or a path is a constant, and a lowercase name is an error.

use proc_macro2::{Ident, Span, TokenStream};

use super::Lowering;
use super::argument::USES_OF_A_RELATION;
use super::scope::Role;
use crate::ir::{Data, Path, Term, Var};
use crate::syntax::ast::{self, Binding, spelling};
use crate::tokens::{case, code, with_constant, with_value};

/// Where a term stands, which decides what `_` and a new name mean in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Argument,
    Pattern,
    Disequality,
}

impl Lowering<'_> {
    pub(super) fn term(&mut self, term: &ast::Term, place: Place) -> Term {
        match term {
            ast::Term::Blank if place == Place::Disequality => Term::Wildcard,
            ast::Term::Blank => Term::Blank,
            ast::Term::Path(path) if path.large_integer().is_some() => Term::Constant(path.clone()),
            ast::Term::Literal(literal, span) => Term::Literal(literal.clone(), *span),
            ast::Term::Path(path) => self.path(path, place),
            ast::Term::Closure(_) => unreachable!("only an argument is a closure"),
            ast::Term::Rust(code, span) => self.rust_value(code, *span),
            ast::Term::List { items, tail: Some(tail), .. } if items.is_empty() => self.term(tail, place),
            ast::Term::List { items, tail, span } => Term::List(
                self.each_term(items, place),
                tail.as_ref().map(|tail| Box::new(self.term(tail, place))),
                *span,
            ),
            ast::Term::Tuple(fields, span) => Term::Tuple(self.each_term(fields, place), *span),
            ast::Term::Data { constructor, fields } => Term::Data(Data {
                captured: (constructor.path.is_contextual && self.relation.is_none()).then(|| {
                    let ((var, holder), case) = (self.capture_object("Case"), case(constructor));
                    self.setup.push(code!(let #holder = __k::Capture::case(#case);));
                    var
                }),
                constructor: constructor.clone(),
                fields: fields.iter().map(|(field, term)| (field.clone(), self.term(term, place))).collect(),
                wildcards: place == Place::Disequality,
            }),
        }
    }

    pub(super) fn each_term(&mut self, terms: &[ast::Term], place: Place) -> Vec<Term> {
        terms.iter().map(|term| self.term(term, place)).collect()
    }

    fn path(&mut self, path: &Path, place: Place) -> Term {
        let (spelled, span) = (spelling(&path.last), path.span());
        if path.is_name {
            if let Some(name) = self.scope.resolve(&path.last) {
                if place == Place::Pattern {
                    self.reused = Some(path.last.clone());
                }
                return Term::Var(name.var, span);
            }
            if place == Place::Pattern && !path.is_capitalised() {
                return Term::Var(self.scope.declare(&Binding::untyped(path.last.clone())), span);
            }
        }
        if self.relation.is_none() && !(path.is_name && spelled == "None") {
            let known: Option<Var> = self.scope.captured(path, Role::Value);
            // An argument may have been captured as a relation. Here the compiler must check that it is a term.
            if known.is_some_and(|var| self.scope[var].passed.is_some()) {
                let capture: TokenStream = term_capture(path);
                self.checks.push(code!(#capture;));
            }
            Term::Var(known.unwrap_or_else(|| self.capture_path(path)), span)
        } else if path.is_lowercase_name() && spelled.starts_with(|first: char| first.is_lowercase() || first == '_') {
            self.unknown_variable(&path.last)
        } else {
            Term::Constant(path.clone())
        }
    }

    /// Captures the Rust local or constant at `path`, and gives the variable that stands for it.
    fn capture_path(&mut self, path: &Path) -> Var {
        let (name, span) = (spelling(&path.last), path.span());
        let capture: TokenStream = match path.is_capitalised() {
            true => with_constant(path, |value| code!(@span=> __k::capture_constant(#value))),
            false => self.suggesting(path, term_capture(path)),
        };
        let var: Var = self.bind_capture(&capture, &name);
        self.note_path(path, var);
        var
    }

    /// Notes that the captured `var` holds what `path` names.
    pub(super) fn note_path(&mut self, path: &Path, var: Var) {
        self.scope.note_captured(path, Role::Value, var);
        self.scope[var].is_written = true;
        self.scope[var].path = (path.is_lowercase_name()).then(|| path.tokens.clone());
    }

    /// A relation captures nothing, and constants are capitalised, so `name` can only be a slip.
    fn unknown_variable(&mut self, name: &Ident) -> Term {
        let is_relation: bool = self.siblings.iter().any(|sibling| spelling(&sibling.name) == spelling(name));
        let remedy = match self.scope.similar(&spelling(name)).map(spelling) {
            _ if self.scope.has_spelling(&spelling(name)) => {
                format!("as in Rust, a macro and its caller do not see each other's `{name}`, so pass the name in")
            }
            Some(similar) => format!("did you mean `{similar}`? `fresh!(|{name}| ..)` makes a new one"),
            None if is_relation => format!("the relation `{name}` is no term; {USES_OF_A_RELATION}"),
            None => format!(
                "make it a parameter, or declare it with `fresh!(|{name}| ..)`; a symbol is written `:{name}`, \
                 and a relation is no term"
            ),
        };
        self.diagnostics.error(name.span(), format!("unknown variable `{name}`; {remedy}"));
        if let Some(reused) = self.reused.take().filter(|_| self.scope.similar(&spelling(name)).is_none()) {
            let note: String = format!(
                "perhaps `{name}` was meant here: `{reused}` is in use already, so this pattern makes no new variable"
            );
            self.diagnostics.error(reused.span(), note);
        }
        // The name is declared, so that its other uses do not repeat the error.
        Term::Var(self.scope.declare(&Binding::untyped(name.clone())), name.span())
    }

    /// Takes a Rust value when the goal is built.
    pub(super) fn capture_value(&mut self, value: &TokenStream, name: &str, span: Span) -> Var {
        self.bind_capture(&with_value(value, span, &code!(@span=> __k::capture)), name)
    }

    /// A new variable for a captured value. `captured` is an expression that gives the value's `Capture`, and its kind
    /// for the static type checks.
    pub(super) fn bind_capture(&mut self, captured: &TokenStream, name: &str) -> Var {
        let ((var, holder), kind) = (self.capture_term(name), self.local("kind"));
        self.setup.push(code!(let (#holder, #kind) = #captured;));
        self.scope[var].kind = Some(code!(#kind));
        var
    }
}

/// An expression for the `Capture` and the kind of the Rust value at `path`, which must be a term.
fn term_capture(path: &Path) -> TokenStream {
    let tokens: &TokenStream = &path.tokens;
    code!(@path.span()=> __k::value(&#tokens).term())
}
