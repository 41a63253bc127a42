//! Parses goals: blocks, calls, comparisons and the goal macros. Much of it tells what was meant by what is no goal.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

use super::advice::{BRACES, after_goal, not_a_goal, stray_operator};
use super::ast::{Binding, Closure, Commitment, Goal, GoalKind, Literal, Path, Query, Term};
use super::embedded::{expression, macro_arguments, path};
use super::grammar::terminal;
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

const GOAL_MACROS: &[&str] = &[
    "all", "conda", "conde", "condu", "each", "everyg", "fd", "findall", "fresh", "matcha", "matche", "matchu", "not",
    "onceo", "pred", "project", "rust", "when",
];
/// The macros whose arguments, without the `!`, would read as a call that ends in a closure.
const BINDERS: [&str; 6] = ["everyg", "findall", "fresh", "pred", "project", "when"];

pub fn is_goal_macro(name: &str) -> bool {
    GOAL_MACROS.contains(&name)
}

impl Parser<'_> {
    pub fn goal(&mut self, input: &mut Cursor) -> Parsed<Goal> {
        let (start, span) = (input.position, input.span());
        let kind: GoalKind = match self.compound_goal(input)? {
            Some(kind) => kind,
            None => {
                input.position = start;
                self.comparison(input)?
            }
        };
        Ok(Goal { kind, span, tokens: input.since(start) })
    }

    /// A block, a macro or a call. `None` for anything else, such as a look-alike on the left of `==`.
    fn compound_goal(&mut self, input: &mut Cursor) -> Parsed<Option<GoalKind>> {
        // Whether a comparison's operator, even a misspelt one, comes after `ahead` tokens.
        let compares = |input: &Cursor, ahead| {
            ["==", "!=", "=/=", "="].iter().any(|&operator| input.at_ahead(ahead, operator))
                && !input.at_ahead(ahead, "=>")
        };
        if !compares(input, 1) {
            input.open_invisible();
        }
        let start = input.position;
        if let Some(block) = input.group(Delimiter::Brace) {
            return Ok(if compares(input, 0) { None } else { Some(GoalKind::All(self.block(&block)?)) });
        }
        if let Some(group) = input.any_group() {
            let is_term = compares(input, 0) || self.in_rule && group.delimiter() == Delimiter::Bracket;
            return if is_term { Ok(None) } else { mistake(group.span(), misplaced_brackets(&group, input)) };
        }
        let Some(callee) = path(input) else { return Ok(None) };
        if let Some(arguments) = macro_arguments(input) {
            return Ok(match callee.last.to_string().as_str() {
                _ if self.in_rule && !compares(input, 0) => Some(self.macro_in_rule(&callee.last, &arguments)?),
                name if is_goal_macro(name) => Some(self.goal_macro(&callee.last, &arguments)?),
                _ if compares(input, 0) => None,
                name @ ("term" | "vec" | "format") => return mistake(callee.span(), is_a_term(&format!("`{name}!`"))),
                name @ ("run" | "defrel" | "defne" | "defna" | "defnu" | "db_rel" | "db" | "fact") => {
                    let message = format!("`{name}!` is not a goal; it belongs in the Rust code outside");
                    return mistake(callee.span(), message);
                }
                _ => Some(GoalKind::Rust { code: input.since(start), span: callee.span() }),
            });
        }
        match input.group(Delimiter::Parenthesis) {
            Some(arguments) if !compares(input, 0) && !callee.is_capitalised() => {
                self.call(callee, &arguments).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// A call, unless it turns out to be a goal macro without its `!`.
    fn call(&mut self, callee: Path, arguments: &Group) -> Parsed<GoalKind> {
        let before = self.diagnostics.error_count();
        let (mut args, clean) = self.terms(arguments, Self::argument)?;
        let looks_like_binder: bool =
            matches!(args.last(), Some(Term::Closure(_))) && BINDERS.iter().any(|name| callee.last == name);
        if clean && !(callee.is_name && looks_like_binder) {
            Ok(GoalKind::Call { callee, args, parentheses: arguments.span(), is_rule: self.in_rule })
        } else if callee.is_name && is_goal_macro(&callee.last.to_string()) {
            self.diagnostics.forget_since(before);
            mistake(callee.span(), format!("`{0}` is a macro: write `{0}!(..)`", callee.last))
        } else {
            // Without the call, nothing tells a relation from an unknown variable.
            args.retain(|arg| !matches!(arg, Term::Closure(_) | Term::Path(_)));
            Ok(GoalKind::remains(args, arguments.span()))
        }
    }

    /// A term or a closure.
    fn argument(&mut self, input: &mut Cursor) -> Parsed<Term> {
        let is_closure = |input: &Cursor| input.at("|") || input.at_word("move") && input.at_ahead(1, "|");
        input.open_invisible_if(is_closure);
        if !is_closure(input) {
            return self.term(input);
        }
        let (start, span) = (input.position, input.span());
        let parameters: Vec<Binding> = self.between_bars(input, "mapo(|x, y| goal, xs, ys)")?;
        // Even in a rule, a closure is an ordinary relation.
        let in_rule: bool = std::mem::take(&mut self.in_rule);
        let body: Parsed<Goal> = self.goal(input);
        self.in_rule = in_rule;
        Ok(Term::Closure(Box::new(Closure { parameters, body: body?, tokens: input.since(start), span })))
    }

    /// `a == b` or `a != b`. In a rule, a term alone is a terminal.
    fn comparison(&mut self, input: &mut Cursor) -> Parsed<GoalKind> {
        let span = input.span();
        if let Some(message) = not_a_goal(input) {
            return mistake(span, message);
        }
        let left = self.term(input)?;
        let operator = input.span();
        let unifies = if input.eat("==") {
            true
        } else if input.eat("!=") {
            false
        } else if input.eat("=/=") {
            self.diagnostics.error(operator, "\"never equal\" is written `!=`, not `=/=`");
            false
        } else if !input.at("=>") && input.eat("=") {
            self.diagnostics.error(operator, "unification is written `==`, not `=`");
            true
        } else if let Some(message) = stray_operator(input) {
            return mistake(operator, if input.at(".") { after_goal(input, message) } else { message });
        } else if input.at(":") && !input.at(":-") && matches!(left, Term::Path(_)) {
            return mistake(operator, "a type goes where a variable is declared, as in `fresh!(|x: Type| ..)`");
        } else if self.in_rule {
            return terminal(left, span);
        } else {
            return mistake(span, lone_term(&left));
        };
        let right = self.term(input)?;
        Ok(if unifies { GoalKind::Unify(left, right) } else { GoalKind::Differ(left, right) })
    }

    pub fn block(&mut self, block: &Group) -> Parsed<Vec<Goal>> {
        self.inside(block, |parser, input| Ok(parser.sequence(input)))
    }

    fn sequence(&mut self, input: &mut Cursor) -> Vec<Goal> {
        self.goals(input, ";", "expected `;` between goals that hold together")
    }

    fn arms(&mut self, input: &mut Cursor) -> Vec<Goal> {
        self.goals(input, ",", &format!("expected `,` between alternatives; {BRACES}"))
    }

    /// `usual` is the message for a missing `separator`, unless there is better advice.
    fn goals(&mut self, input: &mut Cursor, separator: &str, usual: &str) -> Vec<Goal> {
        let mut goals: Vec<Goal> = Vec::new();
        self.separated(input, separator, &|input| after_goal(input, usual).to_owned(), &mut |parser, input| {
            parser.goal(input).map(|goal| goals.push(goal))
        });
        goals
    }

    /// The goal that ends a macro's arguments.
    pub(super) fn last_goal(&mut self, input: &mut Cursor) -> Parsed<Box<Goal>> {
        let goal = self.goal(input)?;
        self.diagnostics.recover(input.finish(after_goal(input, &format!("expected one goal here; {BRACES}"))));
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
                GoalKind::Commit(self.arms(input).into_iter().map(split).collect(), Commitment::new(name == "condu"))
            }
            "onceo" => GoalKind::Commit(vec![vec![*self.last_goal(input)?]], Commitment::new(true)),
            "not" => GoalKind::Not(self.last_goal(input)?),
            "fresh" => GoalKind::Fresh(self.between_bars(input, "fresh!(|x, y| goal)")?, self.last_goal(input)?),
            "matche" | "matcha" | "matchu" => self.matche(name, input)?,
            "findall" => self.find_all(input)?,
            "everyg" => {
                let usage = "everyg!(list, |x| goal)";
                let (list, bars) = (self.first_term(input, usage)?, input.span());
                let Ok([item]) = <[_; 1]>::try_from(self.between_bars(input, usage)?) else {
                    return mistake(bars, format!("expected one variable, for each item of the list, as in `{usage}`"));
                };
                GoalKind::Every(list, item, self.last_goal(input)?)
            }
            "project" | "when" => {
                let bindings = self.between_bars(input, &format!("{name}!(|x: i64| goal)"))?;
                GoalKind::Project { bindings, waits: name == "when", body: self.last_goal(input)? }
            }
            "pred" => {
                let usage = "pred!(|x: i64| x > 3)";
                let (bindings, span) = (self.between_bars(input, usage)?, input.span());
                let body =
                    Box::new(Goal::implied(GoalKind::Predicate(expression(rust_code(input, usage)?, span)), span));
                GoalKind::Project { bindings, waits: true, body }
            }
            "each" => {
                let (item, tries) = (self.first_term(input, "each!(x, 0..10)")?, input.eat_word("try"));
                let span = input.span();
                GoalKind::Each { item, tries, iterator: expression(rust_code(input, "each!(x, 0..10)")?, span) }
            }
            "fd" => GoalKind::Integers(self.integer_expression(input)?),
            "rust" => {
                let span = input.span();
                GoalKind::Rust { code: rust_code(input, "rust!(make_goal(x))")?, span }
            }
            _ => return mistake(span, format!("`{name}!` is not a goal")),
        })
    }

    /// A macro's first argument, and the comma after it.
    fn first_term(&mut self, input: &mut Cursor, usage: &str) -> Parsed<Term> {
        let expected = format!("expected a term and then `,`, as in `{usage}`");
        if input.at("|") {
            return mistake(input.span(), expected);
        }
        let term = self.term(input)?;
        input.expect(",", &expected).map(|()| term)
    }

    fn matche(&mut self, name: &str, input: &mut Cursor) -> Parsed<GoalKind> {
        let example: String = format!("{name}!((x, y) {{ (a, b) => goal, .. }})");
        let usage: String = format!("expected terms in parentheses and then clauses in braces: `{example}`");
        input.open_invisible();
        let Some(subjects) = input.group(Delimiter::Parenthesis) else { return mistake(input.span(), usage) };
        input.open_invisible();
        let Some(clauses) = input.group(Delimiter::Brace) else { return mistake(input.span(), usage) };
        input.finish("expected nothing after the clauses")?;
        let (subjects, clean) = self.terms(&subjects, Self::term)?;
        if !clean {
            return Ok(GoalKind::remains(subjects, clauses.span()));
        }
        let clauses = self.clauses(&clauses, &format!("this `{name}!`"), "term", subjects.len())?;
        Ok(GoalKind::Match(subjects, clauses, Commitment::of_clauses(name)))
    }

    /// The arguments of `run!`.
    pub fn query(&mut self, input: &mut Cursor) -> Parsed<Query> {
        let usage = "run!(|q| goal)";
        if input.at("*") && input.at_ahead(1, ",") {
            self.diagnostics.error(input.span(), "for all the answers leave the count out: `run!(|q| goal)`");
            input.skip_past(",");
        }
        if input.peek_at(1).is_none() {
            input.open_invisible();
        }
        let (start, first) = (input.position, input.span());
        let mut at_most = None;
        if !input.at("|") && !input.at_word("move") {
            input.skip_balanced(|input| input.at(","));
            if input.is_empty() {
                // A `<` in the count was a comparison or a shift.
                input.position = start;
                while !input.at(",") && input.advance().is_some() {}
            }
            let count = input.since(start);
            let has_comma = input.eat(",");
            input.open_invisible();
            if count.is_empty() || !has_comma || !(input.at("|") || input.at_word("move")) {
                let usage = "expected `run!(|q| goal)` for all the answers, or `run!(3, |q| goal)` for at most three";
                return mistake(first, usage);
            }
            at_most = Some(expression(count, first));
        }
        let span = input.span();
        let variables = self.between_bars(input, usage)?;
        if variables.is_empty() {
            let message = "a query needs a variable to answer with; to ask only whether a goal holds, write `|_|`";
            return mistake(span, message);
        }
        Ok(Query { at_most, variables, goal: *self.last_goal(input)? })
    }
}

/// Explains brackets or parentheses that stand where a goal belongs. If they start a clause, skips all of `input`.
fn misplaced_brackets(group: &Group, input: &mut Cursor) -> String {
    let inside: Cursor = Cursor::inside(group);
    let is_word = |token: &TokenTree| matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_));
    if input.at("=>") {
        input.rest();
        "expected a goal, but this is a clause; clauses belong in `defne!` or `matche!`".to_owned()
    } else if group.delimiter() == Delimiter::Bracket {
        format!("expected a goal, but this is a list; {BRACES}")
    } else if inside.at("==") || inside.at_ident() && inside.peek_at(1).is_some_and(is_word) {
        "a goal is written `a == b` or `name(a, b)`, with no parentheses around it".to_owned()
    } else {
        format!("expected a goal, but parentheses make a term; {BRACES}")
    }
}

fn is_a_term(what: &str) -> String {
    format!("expected a goal, but {what} is a term; compare it with `==`, or pass it to a relation")
}

/// Explains a term that stands where a goal belongs.
fn lone_term(term: &Term) -> String {
    match term {
        Term::Path(Path { last, .. }) if last == "succeed" || last == "fail" => {
            format!("`{last}` is a relation, so call it: `{last}()`")
        }
        Term::Path(Path { last, is_name: true, .. }) if !last.to_string().starts_with(char::is_uppercase) => format!(
            "expected a goal, but `{last}` is a term; compare it with `==`, \
             or if it is a Rust `Goal`, write `rust!({last})`"
        ),
        Term::Literal(Literal::Bool(holds), _) => {
            format!("expected a goal, but `{holds}` is a term; write `{}()`", if *holds { "succeed" } else { "fail" })
        }
        Term::Data { constructor, .. } if !constructor.braced => {
            is_a_term(&format!("`{}(..)`, with its capital letter,", constructor.path.last))
        }
        _ => is_a_term("this"),
    }
}

/// The rest of `input`, which must not be empty.
fn rust_code(input: &mut Cursor, usage: &str) -> Parsed<TokenStream> {
    let (span, code) = (input.span(), input.rest());
    if code.is_empty() {
        return mistake(span, format!("expected a Rust expression, as in `{usage}`"));
    }
    Ok(code)
}
