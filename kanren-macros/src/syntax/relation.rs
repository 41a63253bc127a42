//! The `fn` items of `defrel!`, `defne!` and their like, and clauses.

use proc_macro2::{Delimiter, Group, Ident, TokenTree};

use super::advice::after_goal;
use super::ast::{Binding, Clause, Commitment, Goal, GoalKind, Relation, Term};
use super::attributes::{split_off, split_off_checks};
use super::binder::placeholders;
use super::embedded::{all_tokens, attributes, is_name, visibility};
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::{counted, mistake};

impl Parser<'_> {
    /// The arguments of the macro named `definer`, such as `defrel`. After a mistake it goes on at the next relation.
    pub fn relations(&mut self, input: &mut Cursor, definer: &str) -> Vec<Relation> {
        let mut relations = Vec::new();
        while !input.is_empty() {
            let start = input.position;
            let relation = self.relation(input, definer);
            match self.diagnostics.recover(relation) {
                Some(relation) => relations.push(relation),
                None => {
                    input.position = input.position.max(start + 1);
                    while !starts_relation(input) && input.advance().is_some() {}
                }
            }
        }
        relations
    }

    fn relation(&mut self, input: &mut Cursor, definer: &str) -> Parsed<Relation> {
        let (attributes, visibility) = (attributes(input)?, visibility(input)?);
        if !input.eat_word("fn") {
            let (span, usual) = (input.span(), "expected a relation, as in `fn name(x, y) { .. }`");
            if input.eat(",") || input.eat(";") {
                return mistake(span, "relations follow one another as Rust functions do, with nothing between them");
            }
            if input.at_call(0) && input.at_ahead(2, ":-") {
                input.position += 2;
                return mistake(input.span(), after_goal(input, usual));
            }
            if !input.at_call(0) {
                return mistake(span, usual);
            }
            self.diagnostics.error(span, "a relation starts with `fn`, as in `fn name(x, y) { .. }`");
        }
        let span = input.span();
        let Some(name) = input.ident().filter(is_name) else {
            return mistake(span, "expected the relation's name, which cannot be a keyword of Rust");
        };
        let type_parameters: Vec<Ident> = self.type_parameters(input);
        let Some(group) = input.group(Delimiter::Parenthesis) else {
            return mistake(input.span(), "expected the parameters in parentheses, as in `fn name(x, y)`");
        };
        let parameters = self.parameters(&group);

        // After a mistake the signature is kept, so that callers draw no errors of their own.
        let body = match (self.body_block(input), &parameters) {
            (Some(block), Some(_)) if definer == "defrel" => self.block(&block).map(GoalKind::All),
            (Some(block), Some(parameters)) => {
                let subjects = parameters.iter().map(|parameter| Term::name(parameter.name.clone())).collect();
                let clauses = self.clauses(&block, &format!("`{name}`"), "parameter", parameters.len());
                clauses.map(|clauses| GoalKind::Match(subjects, clauses, Commitment::of_clauses(definer)))
            }
            _ => Ok(GoalKind::All(Vec::new())),
        };
        let kind = self.diagnostics.recover(body).unwrap_or(GoalKind::All(Vec::new()));
        let parameters = parameters.unwrap_or_else(|| placeholders(&group));
        let (attributes, tabled) = split_off("tabled", attributes);
        let (is_tabled, criterion) = (!tabled.is_empty(), self.criterion(tabled, &parameters));
        let (attributes, pure) = split_off("pure", attributes);
        for arguments in pure.iter().filter(|arguments| !arguments.is_empty()) {
            self.diagnostics.error(arguments.span(), "`#[pure]` takes no arguments; remove them");
        }
        let (attributes, waits) = self.split_off_waits(attributes);
        let (attributes, checked) = split_off_checks(attributes);
        let body: Goal = Goal::implied(kind, span);
        let relation: Relation = Relation {
            attributes,
            is_tabled,
            criterion,
            is_pure: !pure.is_empty(),
            is_rule: false,
            waits,
            checked,
            visibility,
            type_parameters,
            parameters,
            body,
            name,
        };
        self.check_relation_parameters(&relation);
        Ok(relation)
    }

    fn body_block(&mut self, input: &mut Cursor) -> Option<Group> {
        input.open_invisible();
        if !input.at_group(Delimiter::Brace) {
            let usual = "expected the relation's body in braces";
            let message = if input.at("->") {
                "a relation has no return type: it always gives a `Goal`, and its results are parameters"
            } else if input.at_word("where") {
                "a type parameter stands for any term, so it has no bounds; leave the `where` clause out"
            } else if input.at(":-") {
                after_goal(input, usual)
            } else {
                usual
            };
            self.diagnostics.error(input.span(), message);
            while !input.at_group(Delimiter::Brace) && !starts_relation(input) && input.advance().is_some() {}
        }
        input.group(Delimiter::Brace)
    }

    /// Clauses of `width` patterns. The others are words for a message, such as "`f`" and "parameter".
    pub fn clauses(&mut self, block: &Group, owner: &str, column: &str, width: usize) -> Parsed<Vec<Clause>> {
        self.inside(block, |parser, input| {
            let mut clauses = Vec::new();
            while !input.is_empty() {
                input.open_invisible();
                let Some(head) = input.group(Delimiter::Parenthesis) else {
                    parser.diagnostics.error(input.span(), not_a_clause(input));
                    skip_to_clause(input);
                    continue;
                };
                let (patterns, clean) = parser.terms(&head, Self::term)?;
                let (span, fits) = (head.span(), patterns.len() == width);
                if clean && !fits {
                    let (given, wanted) = (counted(patterns.len(), "pattern"), counted(width, column));
                    let remedy = "write one for each, with `_` for any that does not matter";
                    let message = format!("this clause has {given}, but {owner} has {wanted}; {remedy}");
                    parser.diagnostics.error(span, message);
                }
                let (guard, body) = parser.guard_and_body(input);
                clauses.push(if clean && fits {
                    Clause { head: quote::quote!(#head), patterns, guard, body, span }
                } else {
                    salvaged(&head, patterns, guard, body)
                });
            }
            Ok(clauses)
        })
    }

    /// Reads from a clause's patterns to the next clause. Gives the guard and the body.
    fn guard_and_body(&mut self, input: &mut Cursor) -> (Option<Goal>, Option<Goal>) {
        let parsed: Parsed<Option<Goal>> = if input.eat_word("if") { self.goal(input).map(Some) } else { Ok(None) };
        let Some(guard) = self.diagnostics.recover(parsed) else {
            skip_to_clause(input);
            return (None, None);
        };
        let body: Option<Goal> = self.clause_body(input, guard.is_some());
        (guard, body)
    }

    fn clause_body(&mut self, input: &mut Cursor, has_guard: bool) -> Option<Goal> {
        if let Some(arrow) = ["->", ":-"].into_iter().find(|arrow| input.at(arrow)) {
            self.diagnostics.error(input.span(), format!("a clause's goal follows `=>`, not `{arrow}`"));
        }
        let has_goal = ["=>", "->", ":-"].iter().any(|arrow| input.eat(arrow));
        let is_block = input.at_group(Delimiter::Brace);
        let parsed = if has_goal { self.goal(input).map(Some) } else { Ok(None) };
        let Some(body) = self.diagnostics.recover(parsed) else {
            skip_to_clause(input);
            return None;
        };
        // As in Rust, a block needs no comma after it.
        if !(input.eat(",") || input.is_empty() || has_goal && is_block && !input.at(";")) {
            let message = match has_goal {
                true if input.at(";") => {
                    "expected `,` after the clause; goals that hold together go in braces: `=> { g; g },`"
                }
                true => after_goal(input, "expected `,` after the clause"),
                false if has_guard && input.at(";") => "a guard is one goal; several go in braces: `if { g; g }`",
                false if has_guard => after_goal(input, "expected `,` or `=> goal` after the guard"),
                false if input.at("|") => "patterns have no `|`; write one clause for each alternative",
                false => "expected `,` or `=> goal` after the patterns",
            };
            self.diagnostics.error(input.span(), message);
            if !input.at_group(Delimiter::Parenthesis) {
                skip_to_clause(input);
            }
        }
        body
    }
}

fn starts_relation(input: &Cursor) -> bool {
    input.at_word("fn") || input.at_word("pub") || input.at("#")
}

fn not_a_clause(input: &Cursor) -> &'static str {
    if input.at_ahead(1, "=>") || input.at_ahead(2, "=>") || input.at_group(Delimiter::Bracket) {
        "a clause has its patterns in parentheses, one for each parameter, as in `([], _) => goal,`"
    } else {
        "expected a clause: patterns in parentheses, then `,` or `=> goal,`; a body of goals belongs in `defrel!`"
    }
}

/// Moves to the next parentheses that follow a separator.
fn skip_to_clause(input: &mut Cursor) {
    while let Some(token) = input.advance() {
        let is_separator = matches!(token, TokenTree::Punct(punct) if ",;".contains(punct.as_char()));
        if is_separator && input.at_group(Delimiter::Parenthesis) {
            break;
        }
    }
}

/// A clause whose patterns have a mistake. Any word in them may be a variable, so that its goal can still be checked.
fn salvaged(head: &Group, patterns: Vec<Term>, guard: Option<Goal>, body: Option<Goal>) -> Clause {
    let variable = |token| match token {
        TokenTree::Ident(name) if is_name(&name) && !name.to_string().starts_with(char::is_uppercase) => {
            Some(Binding::untyped(name))
        }
        _ => None,
    };
    let span = head.span();
    let mut goals: Vec<Goal> = vec![Goal::implied(GoalKind::remains(patterns, span), span)];
    goals.extend(guard);
    goals.extend(body);
    let variables = all_tokens(&head.stream()).filter_map(variable).collect();
    let kind = GoalKind::Fresh(variables, Box::new(Goal::implied(GoalKind::All(goals), span)));
    let body: Option<Goal> = Some(Goal::implied(kind, span));
    Clause { head: quote::quote!(#head), patterns: Vec::new(), guard: None, body, span }
}
