//! From tokens to a syntax tree. A mistake is noted and skipped, so parsing always gives a tree.
//!
//! Each file adds methods to [`Parser`], which move a [`Cursor`] past what they read. A method either notes a mistake
//! in the parser's diagnostics and goes on, or gives it as an `Err` for a caller to `recover` from.

mod advice;
mod aliases;
pub mod arithmetic;
pub mod ast;
pub mod attributes;
mod binder;
mod context;
mod criterion;
mod cursor;
pub mod embedded;
pub mod facts;
pub mod fd;
mod findall;
mod goal;
mod grammar;
mod literal;
mod relation;
mod signature;
mod term;
mod waits;

use proc_macro2::{Delimiter, Group, TokenStream};

use crate::diagnostic::{Diagnostics, Mistake, mistake};
pub use aliases::may_be_alias;
pub use context::referent_of;
pub use cursor::{Cursor, split};
pub use embedded::{all_tokens, bare_block, expression, is_name, is_unfinished, opaque, path, unwrapped};
pub use goal::is_goal_macro;

/// How deep brackets may nest. Every later pass recurses to this depth.
pub const MAX_DEPTH: usize = 128;

pub type Parsed<T> = Result<T, Mistake>;

pub struct Parser<'a> {
    pub diagnostics: &'a mut Diagnostics,
    /// How many groups the parser is inside.
    depth: usize,
    /// Whether a goal is part of a rule of `grammar!`.
    in_rule: bool,
    /// Whether the terms are those of a fact that panics if it holds a variable.
    pub wants_ground: bool,
}

impl<'a> Parser<'a> {
    pub fn new(diagnostics: &'a mut Diagnostics) -> Self {
        Self { diagnostics, depth: 0, in_rule: false, wants_ground: false }
    }

    /// Parses the inside of a group.
    pub fn inside<T>(&mut self, group: &Group, parse: impl FnOnce(&mut Self, &mut Cursor) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            let remedy = "name an inner part with a variable or a relation";
            return mistake(group.span_open(), format!("this is nested more than {MAX_DEPTH} deep; {remedy}"));
        }
        self.depth += 1;
        let parsed = parse(self, &mut Cursor::inside(group));
        self.depth -= 1;
        parsed
    }

    /// Runs `item` on each item up to the end of `input`, and skips to the next `separator` after a mistake. `missing`
    /// explains a token that stands where a separator should.
    fn separated(
        &mut self,
        input: &mut Cursor,
        separator: &str,
        missing: &dyn Fn(&Cursor) -> String,
        item: &mut dyn FnMut(&mut Self, &mut Cursor) -> Parsed<()>,
    ) {
        let mut last_message: String = String::new();
        while !input.is_empty() {
            let parsed = item(self, input);
            if self.diagnostics.recover(parsed).is_none() {
                input.skip_past(separator);
                continue;
            }
            if input.is_empty() || input.eat(separator) {
                continue;
            }
            // Advice on foreign syntax starts with other words, and then what follows is no item.
            let message = missing(input);
            let is_only_missing = message.starts_with("expected") && input.at_operand();
            // `[a b c]` is one habit, not two mistakes.
            if message != last_message {
                self.diagnostics.error(input.span(), &message);
                last_message = message;
            }
            if !(input.eat(",") || input.eat(";") || is_only_missing) {
                input.skip_past(separator);
            }
        }
    }

    /// Parses the inside of a group, or gives `None` on any mistake. Either way, the diagnostics stay as they were.
    fn on_trial<T>(&mut self, group: &Group, parse: impl FnOnce(&mut Self, &mut Cursor) -> Parsed<T>) -> Option<T> {
        let noted = std::mem::take(self.diagnostics);
        let parsed = self.inside(group, parse).ok();
        let trial = std::mem::replace(self.diagnostics, noted);
        parsed.filter(|_| trial.error_count() == 0)
    }
}

/// The arguments of a macro as a group, as they would stand if it were nested in another.
pub fn as_group(tokens: TokenStream) -> Group {
    Group::new(Delimiter::Parenthesis, tokens)
}
