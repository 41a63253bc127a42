//! What only the signature of a relation has: type parameters, and parameters that are relations.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};

use super::ast::{Binding, Relation, spelling};
use super::binder::rust_type;
use super::embedded::is_name;
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

/// The types of a passed relation's parameters make a tuple, and the engine's traits go no further.
const MAX_ARITY: usize = 12;

impl Parser<'_> {
    /// Reads `<A, B>`, if that comes next.
    pub(super) fn type_parameters(&mut self, input: &mut Cursor) -> Vec<Ident> {
        let mut names: Vec<Ident> = Vec::new();
        if !input.eat("<") {
            return names;
        }
        let is_end = |input: &Cursor| input.is_empty() || input.at(">");
        while !is_end(input) && !input.at_group(Delimiter::Parenthesis) {
            input.open_invisible();
            let span: Span = input.span();
            let mut complaint: Option<(Span, &str)> = None;
            match input.ident().filter(is_name) {
                Some(name) if names.contains(&name) => complaint = Some((span, "this name is taken; choose another")),
                Some(name) => names.push(name),
                None => complaint = Some((span, "a relation has only type parameters, as in `fn name<A, B>(..)`")),
            }
            if !is_end(input) && !input.at(",") {
                let usual: &str = if input.at_any(&[":", "="]) {
                    "a type parameter stands for any term, so it has no bounds or default; write its name alone"
                } else {
                    "expected `,` or `>` after a type parameter"
                };
                complaint.get_or_insert((input.span(), usual));
                input.skip_balanced(|input| input.at_any(&[",", ">"]));
            }
            if let Some((span, message)) = complaint {
                self.diagnostics.error(span, message);
            }
            input.eat(",");
        }
        input.eat(">");
        names
    }

    /// Reads what follows `fn` in a type, and gives the types of its parameters.
    pub(super) fn relation_type(&mut self, input: &mut Cursor) -> Parsed<Vec<Option<TokenStream>>> {
        let Some(group) = input.group(Delimiter::Parenthesis) else {
            return mistake(input.span(), "expected the relation's parameters, as in `fn(A, B)` or `fn(_, _)`");
        };
        if input.at("->") {
            self.diagnostics.error(input.span(), "a relation has no return type; its results are parameters");
            input.skip_balanced(|input| input.at(","));
        }
        Ok(self.parameter_types(&group))
    }

    fn parameter_types(&mut self, group: &Group) -> Vec<Option<TokenStream>> {
        let (mut input, mut types) = (Cursor::inside(group), Vec::new());
        while !input.is_empty() {
            if input.at_ident() && input.at_ahead(1, ":") && !input.at_ahead(1, "::") {
                input.position += 2;
            }
            if input.at_word("fn") {
                let message: &str = "a relation that is passed takes only terms; let a closure hold the other relation";
                self.diagnostics.error(input.span(), message);
            } else if input.eat_word("_") {
                types.push(None);
            } else {
                types.push(self.diagnostics.recover(rust_type(&mut input)));
            }
            input.skip_balanced(|input| input.at(","));
            input.eat(",");
        }
        if types.len() > MAX_ARITY {
            let message: String = format!("a relation that is passed has at most {MAX_ARITY} parameters; use a tuple");
            self.diagnostics.error(group.span(), message);
            types.truncate(MAX_ARITY);
        }
        types
    }

    /// Refuses `fn` types where only terms are declared.
    pub(super) fn refuse_relations(&mut self, bindings: &mut [Binding]) {
        for binding in bindings {
            if binding.relation.take().is_some() {
                let message: &str = "only a parameter of `defrel!`, `defne!` and their like can be a relation; \
                                     this holds a term, so give it a term's type or none";
                self.diagnostics.error(binding.name.span(), message);
            }
        }
    }

    /// Refuses the attributes that would take a relation parameter for a term.
    pub(super) fn check_relation_parameters(&mut self, relation: &Relation) {
        for (at, parameter) in relation.parameters.iter().enumerate().filter(|(_, it)| it.relation.is_some()) {
            let remedy: &str = if relation.waits.is_some() {
                "a call that waits is shown and stored with its arguments; remove `#[waits]`, or wait with `when!`"
            } else if relation.criterion.as_ref().is_some_and(|it| it.cost == at || it.keep.contains(&at)) {
                "`#[tabled]` compares and keeps only terms; name another parameter there"
            } else {
                continue;
            };
            let message: String = format!("`{}` is a relation and no term, but {remedy}", spelling(&parameter.name));
            self.diagnostics.error(parameter.name.span(), message);
        }
    }
}
