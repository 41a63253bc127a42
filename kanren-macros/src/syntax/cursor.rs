//! A position in the tokens of one group. `at…` methods look, and `eat…` methods also move past what they find.
//!
//! A `macro_rules!` fragment such as `$x:expr` arrives as one *invisible* group, with no brackets.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

use super::Parsed;
use crate::diagnostic::mistake;

pub struct Cursor {
    tokens: Vec<TokenTree>,
    pub position: usize,
    /// What to blame for something missing at the end.
    end: Span,
}

impl Cursor {
    pub fn inside(group: &Group) -> Self {
        let tokens: Vec<TokenTree> = group.stream().into_iter().collect();
        Self { end: tokens.last().map_or(group.span(), TokenTree::span), tokens, position: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.position >= self.tokens.len()
    }

    pub fn peek(&self) -> Option<&TokenTree> {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> Option<&TokenTree> {
        self.tokens.get(self.position + ahead)
    }

    pub fn span(&self) -> Span {
        self.peek().map_or(self.end, TokenTree::span)
    }

    /// The span of the token before this one.
    pub fn last_span(&self) -> Span {
        self.tokens[..self.position].last().map_or(self.end, TokenTree::span)
    }

    pub fn advance(&mut self) -> Option<TokenTree> {
        let token = self.peek().cloned()?;
        self.position += 1;
        Some(token)
    }

    /// Whether the punctuation `operator` comes next.
    pub fn at(&self, operator: &str) -> bool {
        self.at_ahead(0, operator)
    }

    pub fn at_any(&self, operators: &[&str]) -> bool {
        operators.iter().any(|operator| self.at(operator))
    }

    pub fn at_ahead(&self, ahead: usize, operator: &str) -> bool {
        operator.chars().enumerate().all(|(at, wanted)| {
            matches!(self.peek_at(ahead + at), Some(TokenTree::Punct(punct))
                if punct.as_char() == wanted && (at + 1 == operator.len() || punct.spacing() == Spacing::Joint))
        })
    }

    pub fn eat(&mut self, operator: &str) -> bool {
        let found = self.at(operator);
        self.position += if found { operator.len() } else { 0 };
        found
    }

    pub fn expect(&mut self, operator: &str, message: &str) -> Parsed<()> {
        if self.eat(operator) { Ok(()) } else { mistake(self.span(), message) }
    }

    pub fn at_word(&self, word: &str) -> bool {
        matches!(self.peek(), Some(TokenTree::Ident(ident)) if ident == word)
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.at_word(word) && self.advance().is_some()
    }

    pub fn at_ident(&self) -> bool {
        matches!(self.peek(), Some(TokenTree::Ident(_)))
    }

    /// Whether a name and then parentheses come after `ahead` tokens.
    pub fn at_call(&self, ahead: usize) -> bool {
        matches!((self.peek_at(ahead), self.peek_at(ahead + 1)),
            (Some(TokenTree::Ident(_)), Some(TokenTree::Group(group))) if group.delimiter() == Delimiter::Parenthesis)
    }

    /// Whether a term or a goal could start here, so that only a separator is missing before it.
    pub fn at_operand(&self) -> bool {
        match self.peek() {
            Some(TokenTree::Punct(_)) => self.at(":") && !self.at("::") && !self.at(":-"),
            Some(TokenTree::Ident(word)) => !["as", "else", "if", "in", "is"].iter().any(|infix| word == infix),
            token => token.is_some(),
        }
    }

    pub fn ident(&mut self) -> Option<Ident> {
        let Some(TokenTree::Ident(ident)) = self.peek().cloned() else { return None };
        self.position += 1;
        Some(ident)
    }

    pub fn at_group(&self, delimiter: Delimiter) -> bool {
        matches!(self.peek(), Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
    }

    pub fn group(&mut self, delimiter: Delimiter) -> Option<Group> {
        if self.at_group(delimiter) { self.any_group() } else { None }
    }

    pub fn any_group(&mut self) -> Option<Group> {
        let Some(TokenTree::Group(group)) = self.peek().cloned() else { return None };
        self.position += 1;
        Some(group)
    }

    /// Replaces the invisible group that comes next, from a `macro_rules!` fragment, by its tokens.
    pub fn open_invisible(&mut self) {
        while let Some(group) = self.group(Delimiter::None) {
            self.position -= 1;
            self.tokens.splice(self.position..=self.position, group.stream());
        }
    }

    /// As [`open_invisible`](Self::open_invisible), if the tokens inside the fragment pass `test`.
    pub fn open_invisible_if(&mut self, test: fn(&Self) -> bool) {
        if let Some(TokenTree::Group(group)) = self.peek()
            && group.delimiter() == Delimiter::None
            && test(&Self::inside(group))
        {
            self.open_invisible();
        }
    }

    pub fn skip_past(&mut self, separator: &str) {
        while !self.eat(separator) && self.advance().is_some() {}
    }

    /// The tokens from `start` up to here.
    pub fn since(&self, start: usize) -> TokenStream {
        self.tokens[start..self.position].iter().cloned().collect()
    }

    /// The tokens that are left, less a final comma.
    pub fn rest(&mut self) -> TokenStream {
        let start = self.position;
        while !self.is_last(",") && self.advance().is_some() {}
        let rest = self.since(start);
        self.eat(",");
        rest
    }

    fn is_last(&self, operator: &str) -> bool {
        self.at(operator) && self.peek_at(operator.len()).is_none()
    }

    /// Moves past a type or generic arguments: up to the first place outside all `<...>` where `ends` holds.
    pub fn skip_balanced(&mut self, ends: impl Fn(&Self) -> bool) {
        let mut depth = 0_usize;
        while !self.is_empty() && (depth > 0 || !ends(self)) {
            if !self.eat("->") {
                if self.at("<") {
                    depth += 1;
                } else if self.at(">") {
                    depth = depth.saturating_sub(1);
                }
                self.position += 1;
            }
        }
    }

    /// Checks that nothing but a comma is left.
    pub fn finish(&mut self, message: &str) -> Parsed<()> {
        if self.is_empty() || self.is_last(",") { Ok(()) } else { mistake(self.span(), message) }
    }
}

/// The types in `group`, between its separators.
pub fn split(group: &Group, separator: &str) -> Vec<TokenStream> {
    let (mut input, mut types) = (Cursor::inside(group), Vec::new());
    while !input.is_empty() {
        let start: usize = input.position;
        input.skip_balanced(|input| input.at(separator));
        types.push(input.since(start));
        input.eat(separator);
    }
    types
}
