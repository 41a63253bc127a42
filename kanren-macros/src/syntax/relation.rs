//! The `fn` items of `defrel!` and `defne!`, and clauses.

use proc_macro2::{Delimiter, Group, TokenStream};

use super::ast::{Binding, Clause, Goal, GoalKind, Relation, Term};
use super::binder::bindings;
use super::goal::after_goal;
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::{counted, mistake};

/// What a relation's body is made of.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Goals,
    Clauses,
}

impl Parser<'_> {
    pub fn relations(&mut self, input: &mut Cursor, clauses: bool) -> Vec<Relation> {
        let mut relations = Vec::new();
        while !input.is_empty() {
            let start = input.position;
            let relation = self.relation(input, if clauses { Style::Clauses } else { Style::Goals });
            match self.diagnostics.recover(relation) {
                Some(relation) => relations.push(relation),
                None => {
                    input.position = start;
                    while input.group(Delimiter::Brace).is_none() && input.advance().is_some() {}
                }
            }
        }
        relations
    }

    fn relation(&mut self, input: &mut Cursor, style: Style) -> Parsed<Relation> {
        let (attributes, visibility) = (attributes(input)?, visibility(input));
        if !input.eat_word("fn") {
            let span = input.span();
            while !input.at(":-") && !input.at_group(Delimiter::Brace) && input.advance().is_some() {}
            let usual = "expected a relation, as in `fn name(x, y) { .. }`";
            return if input.at(":-") { mistake(input.span(), after_goal(input, usual)) } else { mistake(span, usual) };
        }
        let span = input.span();
        let Some(name) = input.ident().filter(|name| syn::parse2::<syn::Ident>(quote::quote!(#name)).is_ok()) else {
            return mistake(span, "expected the relation's name");
        };
        if input.at("<") {
            return mistake(
                input.span(),
                "relations are not generic; leave the type off a parameter, and it takes anything",
            );
        }
        let Some(group) = input.group(Delimiter::Parenthesis) else {
            return mistake(input.span(), "expected the parameters in parentheses, as in `fn name(x, y)`");
        };
        let parameters = self.diagnostics.recover(parameters(&group));
        if !input.at_group(Delimiter::Brace) {
            let usual = "expected the relation's body in braces; it needs no return type";
            self.diagnostics
                .error(input.span(), if input.at(":-") { after_goal(input, usual) } else { usual.to_owned() });
            while !input.at_group(Delimiter::Brace) && !input.at_word("fn") && input.advance().is_some() {}
        }
        // After a mistake the signature is kept, so that callers draw no errors of their own.
        let (block, mut kind) = (input.group(Delimiter::Brace), GoalKind::All(Vec::new()));
        if let (Some(block), Some(parameters)) = (block, &parameters) {
            kind = match style {
                Style::Goals => GoalKind::All(self.block(&block)?),
                Style::Clauses => {
                    let clauses = self.clauses(&block, &format!("`{name}`"), "parameter", parameters.len())?;
                    GoalKind::Match(
                        parameters.iter().map(|parameter| Term::name(parameter.name.clone())).collect(),
                        clauses,
                    )
                }
            };
        }
        let parameters = parameters.unwrap_or_else(|| placeholders(&group));
        Ok(Relation { attributes, visibility, parameters, body: Goal { kind, span }, name })
    }

    /// The clauses of `owner`, which has `width` of `column`.
    pub fn clauses(&mut self, block: &Group, owner: &str, column: &str, width: usize) -> Parsed<Vec<Clause>> {
        self.inside(block, |parser, input| {
            let mut clauses = Vec::new();
            while !input.is_empty() {
                let (clause, clean) = parser.cleanly(|parser| parser.clause(input));
                match parser.diagnostics.recover(clause) {
                    None => input.skip_past(","),
                    // The clause may have lost the variables that its goal uses.
                    Some(_) if !clean => {}
                    Some(clause) if clause.patterns.len() == width => clauses.push(clause),
                    Some(Clause { patterns, span, .. }) => parser.diagnostics.error(
                        span,
                        format!(
                            "this clause has {}, but {owner} has {}; write one for each, with `_` for any that does not matter",
                            counted(patterns.len(), "pattern"),
                            counted(width, column),
                        ),
                    ),
                }
            }
            Ok(clauses)
        })
    }

    fn clause(&mut self, input: &mut Cursor) -> Parsed<Clause> {
        input.open_invisible();
        let Some(group) = input.group(Delimiter::Parenthesis) else {
            let usage = "expected a clause: patterns in parentheses, then `,` or `=> goal,`; a body of goals belongs in `defrel!`";
            return mistake(input.span(), usage);
        };
        let patterns = self.inside(&group, |parser, input| Ok(parser.terms(input)))?;
        let has_goal = input.eat("=>");
        let is_block = input.at_group(Delimiter::Brace);
        let body = has_goal.then(|| self.goal(input)).transpose()?;
        if !(input.eat(",") || input.is_empty() || has_goal && is_block) {
            let usual = match has_goal {
                true if input.at(";") => {
                    "expected `,` after the clause; goals that hold together go in braces: `=> { g; g },`"
                }
                true => "expected `,` after the clause",
                false if input.at_word("if") => "a clause has no guard; put the condition in its goal, after `=>`",
                false => "expected `,` or `=> goal` after the patterns",
            };
            return mistake(input.span(), after_goal(input, usual));
        }
        Ok(Clause { patterns, body, span: group.span() })
    }
}

/// Outer attributes and doc comments.
pub fn attributes(input: &mut Cursor) -> Parsed<TokenStream> {
    let start = input.position;
    while input.eat("#") {
        if input.group(Delimiter::Bracket).is_none() {
            return mistake(input.span(), "expected an attribute, as in `#[tabled]`");
        }
    }
    Ok(input.since(start))
}

pub fn visibility(input: &mut Cursor) -> TokenStream {
    input.open_invisible();
    let start = input.position;
    if input.eat_word("pub") {
        input.group(Delimiter::Parenthesis);
    }
    input.since(start)
}

/// A relation's parameters. A `_` gets a name, which clauses need.
pub fn parameters(group: &Group) -> Parsed<Vec<Binding>> {
    let mut input = Cursor::inside(group);
    let mut parameters = bindings(&mut input)?;
    input.finish("expected `,` between parameters")?;
    for (at, parameter) in parameters.iter_mut().enumerate().filter(|(_, parameter)| parameter.name == "_") {
        parameter.name = quote::format_ident!("__{at}", span = parameter.name.span());
    }
    Ok(parameters)
}

/// As many parameters as a list with a mistake seems to have.
fn placeholders(group: &Group) -> Vec<Binding> {
    let (mut input, mut parameters) = (Cursor::inside(group), Vec::new());
    while !input.is_empty() {
        parameters.push(Binding { name: quote::format_ident!("__{}", parameters.len()), ty: None });
        input.skip_balanced(|input| input.at(","));
        input.eat(",");
    }
    parameters
}
