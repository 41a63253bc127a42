//! Declarations of variables: `x, y: Type`.

use proc_macro2::{Group, Ident, TokenStream};

use super::ast::{Binding, is_same_name, spelling};
use super::context::{context_mark, referent_of};
use super::embedded::{is_name, is_unfinished, rust_syntax};
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

/// The most variables that one list declares.
const MAX_BINDINGS: usize = 200;

impl Parser<'_> {
    /// `|x, y: Type|`. `usage` shows the whole form that it belongs to.
    pub fn between_bars(&mut self, input: &mut Cursor, usage: &str) -> Parsed<Vec<Binding>> {
        input.open_invisible();
        input.eat_word("move");
        input.expect("|", &format!("expected variables between bars, as in `{usage}`"))?;
        let before = self.diagnostics.error_count();
        let mut bindings = self.bindings(input, is_same_name)?;
        self.refuse_relations(&mut bindings);
        if !input.eat("|") {
            // Without the bar, a type has run on into the goal, and its error would mislead.
            self.diagnostics.forget_since(before);
            return mistake(input.span(), format!("expected `,` or the closing `|`, as in `{usage}`"));
        }
        Ok(bindings)
    }

    /// A relation's parameters, or `None` if they cannot be read. A `_` gets a name, which clauses need.
    pub fn parameters(&mut self, group: &Group) -> Option<Vec<Binding>> {
        let mut input = Cursor::inside(group);
        // Parameters also go by their spelling, in attributes and in the signature.
        let parsed = self.bindings(&mut input, |one, other| spelling(one) == spelling(other));
        let mut parameters: Vec<Binding> = self.diagnostics.recover(parsed)?;
        self.diagnostics.recover(input.finish("expected `,` between parameters"))?;
        for (at, parameter) in parameters.iter_mut().enumerate().filter(|(_, parameter)| parameter.name == "_") {
            parameter.name = quote::format_ident!("__{at}", span = parameter.name.span());
        }
        Some(parameters)
    }

    /// Declarations up to a `|` or the end. `clash` says whether two names count as the same.
    fn bindings(&mut self, input: &mut Cursor, clash: fn(&Ident, &Ident) -> bool) -> Parsed<Vec<Binding>> {
        let mut bindings: Vec<Binding> = Vec::new();
        while !input.is_empty() && !input.at("|") {
            let is_context = context_mark(input)?;
            let mut name = self.variable(input)?;
            let span = name.span();
            if bindings.len() == MAX_BINDINGS {
                return mistake(span, format!("at most {MAX_BINDINGS} variables can be declared together; use a list"));
            }
            if name != "_" && bindings.iter().any(|earlier| clash(&earlier.name, &name)) {
                let message = format!("`{name}` is declared twice; rename one, and use `==` if they must be equal");
                self.diagnostics.error(span, message);
                name = Ident::new("_", span);
            }
            let (mut relation, mut ty) = (None, None);
            if input.eat(":") {
                input.open_invisible_if(|inside| inside.at_word("fn"));
                if input.eat_word("fn") {
                    relation = Some(self.relation_type(input)?);
                } else {
                    ty = self.diagnostics.recover(rust_type(input));
                }
            }
            if is_context {
                let usage: &str = "a context is borrowed, so its type is `&T`, as in `#[context] store: &dyn Store`";
                let Some(referent) = ty.as_ref().and_then(referent_of) else { return mistake(span, usage) };
                ty = Some(referent);
            }
            bindings.push(Binding { name, ty, is_context, relation });
            if input.at_ident() && (input.peek_at(1).is_none() || [",", "|"].iter().any(|end| input.at_ahead(1, end))) {
                self.diagnostics.error(input.span(), "expected `,` between variables");
            } else if !input.eat(",") {
                break;
            }
        }
        Ok(bindings)
    }

    fn variable(&mut self, input: &mut Cursor) -> Parsed<Ident> {
        input.open_invisible();
        let span = input.span();
        if input.eat("?") {
            self.diagnostics.error(span, "a variable is written as its name alone, with no `?`");
        } else if input.eat("&") || input.eat_word("mut") || input.eat_word("ref") {
            self.diagnostics.error(span, "a logic variable is never borrowed or assigned; write its name alone");
        }
        let span = input.span();
        match input.ident() {
            Some(name) if name == "_" || is_name(&name) => Ok(name),
            Some(name) => mistake(span, format!("`{name}` is a keyword of Rust; give the variable another name")),
            None => mistake(span, "expected a variable's name; to take a term apart, use a clause or `==`"),
        }
    }
}

/// As many parameters as a list with a mistake seems to have.
pub fn placeholders(group: &Group) -> Vec<Binding> {
    let (mut input, mut parameters) = (Cursor::inside(group), Vec::new());
    while !input.is_empty() && parameters.len() < MAX_BINDINGS {
        parameters.push(Binding::untyped(quote::format_ident!("__{}", parameters.len())));
        input.skip_balanced(|input| input.at(","));
        input.eat(",");
    }
    parameters
}

/// Reads a type, up to a `,` or a `|`.
pub(super) fn rust_type(input: &mut Cursor) -> Parsed<TokenStream> {
    let (start, span) = (input.position, input.span());
    input.skip_balanced(|input| input.at_any(&[",", "|"]));
    let tokens = input.since(start);
    match rust_syntax(<syn::Type as syn::parse::Parse>::parse, &tokens) {
        Some(ty) if !matches!(ty, syn::Type::Infer(_)) && !is_unfinished(&tokens) => Ok(tokens),
        _ => mistake(span, "expected a Rust type, then `,`; or leave the `:` off for a variable that takes anything"),
    }
}
