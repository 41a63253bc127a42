//! Goals.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

use super::ast::{Goal, GoalKind, Query, Term};
use super::binder::between_bars;
use super::term::{macro_arguments, path, stray_operator};
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

const GOAL_MACROS: &[&str] = &[
    "all", "conda", "conde", "condu", "each", "everyg", "findall", "fresh", "matche", "not", "onceo", "pred",
    "project", "rust", "when",
];

pub fn is_goal_macro(name: &str) -> bool {
    GOAL_MACROS.contains(&name)
}

impl Parser<'_> {
    pub fn goal(&mut self, input: &mut Cursor) -> Parsed<Goal> {
        let (start, span) = (input.position, input.span());
        let kind = match self.compound_goal(input)? {
            Some(kind) => kind,
            None => {
                input.position = start;
                self.comparison(input)?
            }
        };
        Ok(Goal { kind, span })
    }

    /// A block, a macro or a call, unless what looks like one is the left side of a comparison.
    fn compound_goal(&mut self, input: &mut Cursor) -> Parsed<Option<GoalKind>> {
        let compares =
            |input: &Cursor, ahead| ["==", "!=", "=/=", "="].iter().any(|&operator| input.at_ahead(ahead, operator));
        if !compares(input, 1) {
            input.open_invisible();
        }
        let start = input.position;
        if let Some(block) = input.group(Delimiter::Brace) {
            return (!compares(input, 0)).then(|| self.block(&block).map(GoalKind::All)).transpose();
        }
        let Some(callee) = path(input) else { return Ok(None) };
        if let Some(arguments) = macro_arguments(input) {
            return Ok(match callee.last.to_string().as_str() {
                name if is_goal_macro(name) => Some(self.goal_macro(&callee.last, &arguments)?),
                _ if compares(input, 0) => None,
                _ => Some(GoalKind::Rust { code: input.since(start), suspends: false }),
            });
        }
        match input.group(Delimiter::Parenthesis) {
            Some(arguments) if !compares(input, 0) && !callee.is_capitalised() => {
                if callee.is_name && is_goal_macro(&callee.last.to_string()) && starts_with_bar(&arguments) {
                    return mistake(callee.span(), format!("this is a macro: write `{}!`", callee.last));
                }
                let (args, clean) =
                    self.cleanly(|parser| parser.inside(&arguments, |parser, input| Ok(parser.terms(input))));
                let call = GoalKind::Call { callee, args: args?, parentheses: arguments.span() };
                Ok(Some(if clean { call } else { GoalKind::All(Vec::new()) }))
            }
            _ => Ok(None),
        }
    }

    fn comparison(&mut self, input: &mut Cursor) -> Parsed<GoalKind> {
        let span = input.span();
        if input.is_empty() || input.at(",") || input.at(";") {
            return mistake(span, "expected a goal, such as `x == 1` or `membero(x, l)`");
        }
        if input.at("!") {
            return mistake(span, "negation is written `not!(goal)`, and \"never equal\" is `a != b`");
        }
        if input.at_group(Delimiter::Bracket) && (input.peek_at(1).is_none() || input.at_ahead(1, ",")) {
            return mistake(
                span,
                "expected a goal, but this is a list; goals that hold together go in braces: `{ g; g }`",
            );
        }
        if let Some(keyword) =
            ["let", "if", "match", "for", "return"].into_iter().find(|&keyword| input.at_word(keyword))
        {
            let remedy = "`fresh!` makes variables, `conde!` and `matche!` choose, and `rust!(..)` runs Rust code";
            return mistake(span, format!("`{keyword}` is not a goal; {remedy}"));
        }
        let left = self.term(input)?;
        if input.eat("==") {
            return Ok(GoalKind::Unify(left, self.term(input)?));
        }
        if input.eat("!=") {
            return Ok(GoalKind::Differ(left, self.term(input)?));
        }
        if input.at("=/=") {
            mistake(input.span(), "\"never equal\" is written `!=`, not `=/=`")
        } else if input.at("=") && !input.at("=>") {
            mistake(input.span(), "unification is written `==`, not `=`")
        } else if let Some(message) = stray_operator(input) {
            mistake(input.span(), message)
        } else if let Term::Path(path) = left {
            let name = path.last;
            mistake(
                span,
                format!(
                    "expected a goal, but `{name}` is a term; compare it with `==`, or if it is a Rust `Goal`, write `rust!({name})`"
                ),
            )
        } else {
            mistake(span, "expected a goal, but this is a term; compare it with `==`, or pass it to a relation")
        }
    }

    pub fn block(&mut self, block: &Group) -> Parsed<Vec<Goal>> {
        self.inside(block, |parser, input| Ok(parser.sequence(input)))
    }

    fn sequence(&mut self, input: &mut Cursor) -> Vec<Goal> {
        self.separated(
            input,
            ";",
            |input| after_goal(input, "expected `;` between goals that hold together"),
            Self::goal,
        )
    }

    fn arms(&mut self, input: &mut Cursor) -> Vec<Goal> {
        let message = "expected `,` between alternatives; goals that hold together go in braces: `{ g; g }`";
        self.separated(input, ",", |input| after_goal(input, message), Self::goal)
    }

    /// The goal that ends a macro's arguments.
    fn last_goal(&mut self, input: &mut Cursor) -> Parsed<Box<Goal>> {
        let goal = self.goal(input)?;
        input
            .finish(&after_goal(input, "expected one goal here; goals that hold together go in braces: `{ g; g }`"))?;
        Ok(Box::new(goal))
    }

    pub fn goal_macro(&mut self, name: &Ident, arguments: &Group) -> Parsed<GoalKind> {
        self.inside(arguments, |parser, input| parser.macro_body(&name.to_string(), arguments.span(), input))
    }

    fn macro_body(&mut self, name: &str, span: Span, input: &mut Cursor) -> Parsed<GoalKind> {
        Ok(match name {
            "all" => GoalKind::All(self.sequence(input)),
            "conde" => GoalKind::Any(self.arms(input)),
            "conda" | "condu" => {
                let split = |arm: Goal| if let GoalKind::All(goals) = arm.kind { goals } else { vec![arm] };
                GoalKind::Commit { arms: self.arms(input).into_iter().map(split).collect(), once: name == "condu" }
            }
            "onceo" => GoalKind::Commit { arms: vec![vec![*self.last_goal(input)?]], once: true },
            "not" => GoalKind::Not(self.last_goal(input)?),
            "fresh" => GoalKind::Fresh(between_bars(input, "fresh!(|x, y| goal)")?, self.last_goal(input)?),
            "matche" => self.matche(input)?,
            "findall" => {
                let usage = "findall!(list, |x| goal)";
                GoalKind::FindAll(self.first_term(input, usage)?, between_bars(input, usage)?, self.last_goal(input)?)
            }
            "everyg" => {
                let usage = "everyg!(list, |x| goal)";
                let (list, bars) = (self.first_term(input, usage)?, input.span());
                let Ok([item]) = <[_; 1]>::try_from(between_bars(input, usage)?) else {
                    return mistake(bars, format!("expected one variable, for each item of the list, as in `{usage}`"));
                };
                GoalKind::Every(list, item, self.last_goal(input)?)
            }
            "project" | "when" => {
                let bindings = between_bars(input, &format!("{name}!(|x: i64| goal)"))?;
                GoalKind::Project { bindings, waits: name == "when", body: self.last_goal(input)? }
            }
            "pred" => {
                let usage = "pred!(|x: i64| x > 3)";
                let (bindings, span) = (between_bars(input, usage)?, input.span());
                let body = Box::new(Goal { kind: GoalKind::Verdict(rust_code(input, usage)?), span });
                GoalKind::Project { bindings, waits: true, body }
            }
            "each" => GoalKind::Each(self.first_term(input, "each!(x, 0..10)")?, rust_code(input, "each!(x, 0..10)")?),
            "rust" => GoalKind::Rust { code: rust_code(input, "rust!(make_goal(x))")?, suspends: true },
            _ => return mistake(span, format!("`{name}!` is not a goal")),
        })
    }

    fn first_term(&mut self, input: &mut Cursor, usage: &str) -> Parsed<Term> {
        let expected = format!("expected a term and then `,`, as in `{usage}`");
        if input.at("|") {
            return mistake(input.span(), expected);
        }
        let term = self.term(input)?;
        input.expect(",", &expected).map(|()| term)
    }

    fn matche(&mut self, input: &mut Cursor) -> Parsed<GoalKind> {
        let usage =
            "expected terms in parentheses and then clauses in braces: `matche!((x, y) { (a, b) => goal, .. })`";
        let Some(subjects) = input.group(Delimiter::Parenthesis) else { return mistake(input.span(), usage) };
        let Some(clauses) = input.group(Delimiter::Brace) else { return mistake(input.span(), usage) };
        input.finish("expected nothing after the clauses")?;
        let (subjects, clean) =
            self.cleanly(|parser| parser.inside(&subjects, |parser, input| Ok(parser.terms(input))));
        let subjects = subjects?;
        let clauses =
            if clean { self.clauses(&clauses, "this `matche!`", "term", subjects.len())? } else { Vec::new() };
        Ok(GoalKind::Match(subjects, clauses))
    }

    /// The arguments of `run!`.
    pub fn query(&mut self, input: &mut Cursor) -> Parsed<Query> {
        let usage = "run!(|q| goal)";
        if input.at("*") && input.at_ahead(1, ",") {
            return mistake(input.span(), "for all the answers leave the count out: `run!(|q| goal)`");
        }
        if input.peek_at(1).is_none() {
            input.open_invisible();
        }
        let start = input.position;
        let mut at_most = None;
        if !input.at("|") && !input.at_word("move") {
            input.skip_balanced(|input| input.at(","));
            if input.is_empty() {
                // A `<` in the count was a comparison or a shift.
                input.position = start;
                while !input.at(",") && input.advance().is_some() {}
            }
            at_most = Some(input.since(start)).filter(|count| !count.is_empty());
            if !input.eat(",") {
                input.position = start;
            }
        }
        let span = input.span();
        let variables = between_bars(input, usage)?;
        if variables.is_empty() {
            return mistake(
                span,
                "a query needs a variable to answer with; to ask only whether a goal holds, write `|_|`",
            );
        }
        Ok(Query { at_most, variables, goal: *self.last_goal(input)? })
    }
}

fn starts_with_bar(arguments: &Group) -> bool {
    matches!(arguments.stream().into_iter().next(), Some(TokenTree::Punct(punct)) if punct.as_char() == '|')
}

fn rust_code(input: &mut Cursor, usage: &str) -> Parsed<TokenStream> {
    let (span, code) = (input.span(), input.rest());
    if code.is_empty() { mistake(span, format!("expected a Rust expression, as in `{usage}`")) } else { Ok(code) }
}

/// Explains what follows a goal, or else gives `usual`.
pub fn after_goal(input: &Cursor, usual: &str) -> String {
    if input.at("&&") {
        "\"and\" is written `{ g; g }`, not `&&`"
    } else if input.at("||") {
        "\"or\" is written `conde!(g, g)`, not `||`"
    } else if input.at(":-") {
        "a rule is written `fn name(x) { goal }` in `defrel!`, or `(pattern) => goal` in `defne!`, not with `:-`"
    } else {
        stray_operator(input).unwrap_or(usual)
    }
    .to_owned()
}
