//! The shadows of goals and clauses: the plain Rust that rust-analyzer sees in their place, which never runs.
//!
//! Each method reads tokens that may be half typed, passes over what it does not know, and gives statements that
//! mention the user's names. Variables are pushed on `locals` as they are declared, and `scoped` ends them.
//! `self.value()` is an expression of any type.

use proc_macro2::{Delimiter, Group, Ident, TokenStream};

use super::scope::{Declaration, at_bars, between_bars};
use super::terms::Place;
use super::{Shadow, relocated};
use crate::syntax::ast::Path;
use crate::syntax::{Cursor, is_goal_macro};
use crate::tokens::code;

const SEPARATORS: [&str; 3] = [",", ";", "=>"];

impl Shadow<'_> {
    /// All of the input, as goals with any separators.
    pub(super) fn goals(&mut self, input: &mut Cursor) -> TokenStream {
        let mut statements = TokenStream::new();
        while !input.is_empty() {
            statements.extend(self.goal(input));
            SEPARATORS.iter().any(|separator| input.eat(separator));
        }
        statements
    }

    /// Scans up to what ends a goal.
    pub(super) fn goal(&mut self, input: &mut Cursor) -> TokenStream {
        // A group before `==` or `!=` is a term, and must not be opened as a goal or taken for a block of goals.
        let compares = |input: &Cursor| input.at_ahead(1, "==") || input.at_ahead(1, "!=");
        if !compares(input) {
            input.open_invisible();
        }
        let mut statements = TokenStream::new();
        if !compares(input)
            && let Some(block) = input.group(Delimiter::Brace)
        {
            statements.extend(self.scoped(|this| this.goals(&mut Cursor::inside(&block))));
            // As in a `match`, the next clause needs no comma before it.
            if input.at_group(Delimiter::Parenthesis) {
                return statements;
            }
        }
        while !input.is_empty() && !SEPARATORS.iter().any(|separator| input.at(separator)) {
            statements.extend(self.operand(input, None));
        }
        statements
    }

    /// A real call of `callee`, whose arguments are blocks that fit any type. A grammar's rule gets two more.
    pub(super) fn call(&mut self, callee: &Path, arguments: &Group) -> TokenStream {
        let (mut input, mut args, value) = (Cursor::inside(arguments), Vec::new(), self.value());
        while !input.is_empty() {
            let arg: TokenStream = self.argument(&mut input);
            args.push(code!({ #arg #value }));
            input.eat(",");
        }
        if self.in_rule {
            args.extend([value.clone(), value]);
        }
        let name: Ident = self.function(&callee.last);
        let path: TokenStream = if callee.is_name { code!(#name) } else { callee.tokens.clone() };
        code!(let _ = #path(#(#args),*);)
    }

    /// A term or a closure.
    fn argument(&mut self, input: &mut Cursor) -> TokenStream {
        if !at_bars(input) {
            return self.term(input, None);
        }
        // A closure is no part of a rule that it stands in.
        self.outside_rule(|this| {
            let (variables, goal) = (this.declare_all(&between_bars(input)), this.goal(input));
            let rest: TokenStream = this.term(input, None);
            code!(#variables #goal #rest)
        })
    }

    fn outside_rule(&mut self, scan: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let was_in_rule: bool = std::mem::replace(&mut self.in_rule, false);
        let block: TokenStream = self.scoped(scan);
        self.in_rule = was_in_rule;
        block
    }

    /// A macro inside another. `None` if it is the user's own.
    pub(super) fn nested_macro(&mut self, path: &Path, arguments: &Group) -> Option<TokenStream> {
        let (krate, name, input) = (self.krate, &path.last, &mut Cursor::inside(arguments));
        if name == "goal" && self.in_rule {
            return Some(self.outside_rule(|this| this.goals(input)));
        }
        if name != "term" && !is_goal_macro(&name.to_string()) {
            return None;
        }
        // The import leads the editor to the macro's docs.
        let body: TokenStream = self.macro_body(&name.to_string(), input);
        Some(code!({ use #krate::#name as _; } #body))
    }

    pub(super) fn macro_body(&mut self, name: &str, input: &mut Cursor) -> TokenStream {
        match name {
            "fd" | "term" => self.terms(input),
            "fresh" | "everyg" | "findall" => self.binder(input),
            "matche" | "matcha" | "matchu" => self.matche(input),
            "project" | "when" | "pred" => self.deferred(|this| {
                let views: TokenStream = between_bars(input).iter().map(|declared| this.project(declared)).collect();
                let body: TokenStream = if name == "pred" { this.rust(&input.rest()) } else { this.goals(input) };
                code!(#views #body)
            }),
            "each" => {
                let item: TokenStream = self.term(input, None);
                input.eat(",");
                input.eat_word("try");
                let iterator: TokenStream = self.rust_over_terms(&input.rest(), false);
                code!(#item #iterator)
            }
            "rust" => self.rust_over_terms(&input.rest(), false),
            _ => self.goals(input),
        }
    }

    /// Any terms, then variables between bars, and a goal.
    fn binder(&mut self, input: &mut Cursor) -> TokenStream {
        let mut terms = TokenStream::new();
        input.open_invisible();
        while !input.is_empty() && !at_bars(input) {
            let is_keyword: bool = input.position > 0 && input.eat_word("by");
            if !is_keyword {
                terms.extend(self.term_operand(input, None));
            }
            input.open_invisible();
        }
        let goal: TokenStream = self.goal_over(&between_bars(input), input);
        code!(#terms #goal)
    }

    fn goal_over(&mut self, variables: &[Declaration], input: &mut Cursor) -> TokenStream {
        self.scoped(|this| {
            let (variables, goal) = (this.declare_all(variables), this.goals(input));
            code!(#variables #goal)
        })
    }

    /// The statements for the arguments of `run!`, and the type of the query.
    pub(super) fn query(&mut self, input: &mut Cursor) -> (TokenStream, TokenStream) {
        input.open_invisible();
        let mut count = TokenStream::new();
        // If the bars do not come first, the count of answers is all that comes before the comma in front of them.
        while !(input.is_empty() || input.position == 0 && at_bars(input)) {
            let before: TokenStream = input.since(0);
            if input.eat(",") {
                input.open_invisible();
                if at_bars(input) {
                    count = self.rust(&before);
                    break;
                }
            } else {
                input.advance();
            }
        }
        let (variables, krate): (Vec<Declaration>, &TokenStream) = (between_bars(input), self.krate);
        let goal: TokenStream = self.goal_over(&variables, input);
        let types = variables.iter().map(|variable| variable.ty.clone().unwrap_or_else(|| code!(#krate::Term)));
        let is_typed: bool = variables.iter().any(|variable| variable.ty.is_some());
        let answer: TokenStream = if is_typed { relocated(&code!((#(#types),*))) } else { code!(#krate::Answer) };
        (code!(#count #goal), code!(#krate::Query<#answer>))
    }

    fn matche(&mut self, input: &mut Cursor) -> TokenStream {
        let (mut statements, mut places) = (TokenStream::new(), Vec::new());
        input.open_invisible();
        if let Some(subjects) = input.group(Delimiter::Parenthesis) {
            statements = self.between_commas(&subjects, &mut |this, input, _| {
                let start: usize = input.position;
                let subject: TokenStream = this.term(input, None);
                let variable = syn::parse2(input.since(start)).ok().and_then(|name: Ident| this.find(&name));
                places.push(variable.map_or_else(|| Place::Typed(this.value()), |local| local.place.clone()));
                subject
            });
        }
        input.open_invisible();
        statements.extend(input.group(Delimiter::Brace).map(|clauses| self.clauses(&clauses, &places)));
        statements.extend(self.goals(input));
        statements
    }

    /// Clauses. `places` has the type of each subject, for the variables of the pattern that is matched with it.
    pub(super) fn clauses(&mut self, clauses: &Group, places: &[Place]) -> TokenStream {
        self.between_commas(clauses, &mut |this, input, _| this.scoped(|this| this.clause(input, places)))
    }

    /// Scans up to what ends a clause.
    fn clause(&mut self, input: &mut Cursor, places: &[Place]) -> TokenStream {
        let mut statements = TokenStream::new();
        input.open_invisible();
        if let Some(head) = input.group(Delimiter::Parenthesis) {
            statements = self.between_commas(&head, &mut |this, input, at| {
                let place: Place = places.get(at).cloned().unwrap_or_else(|| Place::Typed(this.value()));
                this.term(input, Some(&place))
            });
        }
        input.eat_word("if");
        statements.extend(self.goal(input));
        while input.eat("=>") || input.eat(";") {
            statements.extend(self.goal(input));
        }
        statements
    }
}
