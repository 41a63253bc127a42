//! Keeps what a goal looked like, and where it stood, for explanations.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

use super::Lowering;
use crate::ir::{Form, Goal, Source, Var};
use crate::syntax::ast::{self, Clause, Criterion, GoalKind, spelling};

/// Text is cut off after about this many bytes.
const MAX_TEXT: usize = 200;

impl Lowering<'_> {
    /// `lowered`, marked as the user's `goal`. The variables from `first_inner` on are its own.
    pub(super) fn written(&self, goal: &ast::Goal, first_inner: Var, lowered: Goal) -> Goal {
        if goal.tokens.is_empty() || matches!(goal.kind, GoalKind::All(_) | GoalKind::Fresh(..)) {
            return lowered;
        }
        let text = one_line(&goal.tokens);
        let named = || self.named_in(&text, first_inner, &lowered);
        let form = match &goal.kind {
            GoalKind::Unify(..) | GoalKind::Tokens(..) | GoalKind::Differ(..) => Form::Comparison,
            GoalKind::Call { callee, .. } => Form::Call(spelling(&callee.last)),
            GoalKind::Any(_) | GoalKind::Match(..) | GoalKind::Commit(..) => Form::Choice,
            GoalKind::Rust { .. } => Form::Rust,
            GoalKind::Not(_) => Form::Not(named()),
            GoalKind::FindAll(..) => Form::FindAll(named()),
            _ => Form::Other(named()),
        };
        let takes_tokens: bool = matches!(goal.kind, GoalKind::Tokens(..) | GoalKind::Call { is_rule: true, .. });
        self.marked(form, text, takes_tokens, goal.span, lowered)
    }

    /// `goals`, which start with the unifications of the patterns, marked as the user's `clause`.
    pub(super) fn written_clause(&self, clause: &Clause, goals: Vec<Goal>) -> Goal {
        self.marked(Form::Clause(clause.patterns.len()), one_line(&clause.head), false, clause.span, Goal::All(goals))
    }

    fn marked(&self, form: Form, text: String, takes_tokens: bool, span: Span, goal: Goal) -> Goal {
        let (file, line) = compiler_span(span).map(|span| (span.file(), span.line())).unwrap_or_default();
        Goal::Written(Source { form, text, takes_tokens, file, line, scope: self.scope.in_scope() }, Box::new(goal))
    }

    /// `check`, which compares a caller's values with the best answer's, marked as the attribute that asks for it.
    pub(super) fn written_criterion(&self, Criterion { arguments, .. }: &Criterion, check: Goal) -> Goal {
        let text: String = format!("#[tabled({})]", one_line(&arguments.stream()));
        self.marked(Form::Comparison, text, false, arguments.span(), check)
    }

    /// The variables from outside `goal` that its text names.
    fn named_in(&self, text: &str, first_inner: Var, goal: &Goal) -> Vec<(String, Var)> {
        let outer: Vec<Var> = self.outer_vars(first_inner, goal.uses());
        let mut named: Vec<(String, Var)> = Vec::new();
        for word in text.split(|next: char| !next.is_alphanumeric() && next != '_') {
            if let Some(&var) = outer.iter().find(|&&var| self.scope[var].name == word)
                && named.iter().all(|(name, _)| name != word)
            {
                named.push((word.to_owned(), var));
            }
        }
        named
    }
}

/// Only the compiler's own spans know their places.
fn compiler_span(span: Span) -> Option<proc_macro::Span> {
    proc_macro::is_available().then(|| span.unwrap())
}

/// The tokens as they were typed, with any white space or comment between two of them as one space.
pub(super) fn one_line(tokens: &TokenStream) -> String {
    let mut line = Line::default();
    line.write(tokens);
    line.text
}

#[derive(Default)]
struct Line {
    text: String,
    /// The line and column where the last token ended.
    end: Option<(usize, usize)>,
    /// Whether the text has been cut off.
    is_full: bool,
}

impl Line {
    fn write(&mut self, tokens: &TokenStream) {
        for token in tokens.clone() {
            if self.is_full {
                return;
            }
            let TokenTree::Group(group) = token else {
                // An outermost macro's name is not the user's token, so its place cannot show that the `!` touches it.
                let is_bang =
                    matches!(&token, TokenTree::Punct(it) if it.as_char() == '!' && it.spacing() == Spacing::Alone);
                if is_bang && self.text.chars().all(char::is_alphabetic) {
                    self.text.push('!');
                } else {
                    self.push(&token.to_string(), token.span());
                }
                continue;
            };
            let (open, close) = match group.delimiter() {
                Delimiter::Parenthesis => ("(", ")"),
                Delimiter::Bracket => ("[", "]"),
                Delimiter::Brace => ("{", "}"),
                Delimiter::None => {
                    self.write(&group.stream());
                    continue;
                }
            };
            self.push(open, group.span_open());
            self.write(&group.stream());
            self.push(close, group.span_close());
        }
    }

    /// Adds a token, after a space unless it touched the last one in the source. A trailing comma is dropped.
    fn push(&mut self, token: &str, span: Span) {
        if self.is_full {
            return;
        }
        let place = |span: proc_macro::Span| (span.line(), span.column());
        let span = compiler_span(span);
        let touches = span.is_some_and(|span| Some(place(span.start())) == self.end);
        // These read better close even across lines, and so do the pieces that a `macro_rules!` put together.
        let is_close = self.text.is_empty()
            || self.text.ends_with(['(', '['])
            || matches!(token, ")" | "]" | "," | ";")
            || token == "(" && self.text.ends_with(|last: char| last.is_alphanumeric() || last == '!');
        if !touches && matches!(token, ")" | "]") && self.text.ends_with(',') {
            self.text.pop();
        }
        if !touches && !is_close {
            self.text.push(' ');
        }
        self.end = span.map(|span| place(span.end()));
        for next in token.chars() {
            self.is_full = self.text.len() >= MAX_TEXT;
            if self.is_full {
                return self.text.push('…');
            }
            self.text.push(if next.is_control() { ' ' } else { next });
        }
    }
}
