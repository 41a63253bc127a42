//! Terms and patterns.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Group, Span, TokenTree};

use super::advice::{SEPARATE, after_item, after_term, field_access, not_a_term};
use super::ast::{Constructor, Field, Path, Term, spelling};
use super::embedded::{expression, is_name, macro_arguments, path};
use super::goal::is_goal_macro;
use super::literal::{large_integer, literal};
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

/// The most fields of a tuple or a constructor.
const MAX_FIELDS: usize = 255;

impl Parser<'_> {
    pub fn term(&mut self, input: &mut Cursor) -> Parsed<Term> {
        let span = input.span();
        if let Some(constant) = large_integer(input) {
            return Ok(Term::Path(constant));
        }
        if let Some(literal) = literal(input)? {
            return Ok(Term::Literal(literal, input.last_span()));
        }
        if let Some(group) = input.any_group() {
            return match group.delimiter() {
                Delimiter::Bracket => self.inside(&group, |parser, input| Ok(parser.list(input, span))),
                Delimiter::Parenthesis => self.inside(&group, |parser, input| parser.tuple(input, span)),
                Delimiter::Brace => rust_value(&group),
                Delimiter::None => self.fragment(&group, input),
            };
        }
        if input.eat_word("_") {
            return Ok(self.blank(span));
        }
        let start = input.position;
        match path(input) {
            Some(path) => self.after_path(path, start, input),
            None => mistake(span, not_a_term(input)),
        }
    }

    /// The terms in `group`, with commas between them, and whether they are without a mistake. `item` parses one.
    pub fn terms(
        &mut self,
        group: &Group,
        item: fn(&mut Self, &mut Cursor) -> Parsed<Term>,
    ) -> Parsed<(Vec<Term>, bool)> {
        let (mut terms, before) = (Vec::new(), self.diagnostics.error_count());
        self.inside(group, |parser, input| {
            parser
                .separated(input, ",", &after_term, &mut |parser, input| item(parser, input).map(|it| terms.push(it)));
            Ok((terms, parser.diagnostics.error_count() == before))
        })
    }

    /// A `macro_rules!` fragment: a term if it reads as one, and otherwise a Rust expression.
    fn fragment(&mut self, group: &Group, input: &mut Cursor) -> Parsed<Term> {
        let is_continued = input.at_group(Delimiter::Parenthesis) || input.at_group(Delimiter::Brace) || input.at("::");
        if is_continued && !group.stream().is_empty() {
            input.position -= 1;
            input.open_invisible();
            return self.term(input);
        }
        let term = self.on_trial(group, |parser, input| Ok(Some(parser.term(input)?).filter(|_| input.is_empty())));
        term.flatten().map_or_else(|| rust_value(group), Ok)
    }

    /// The `_` or `..` at `span`.
    fn blank(&mut self, span: Span) -> Term {
        if self.wants_ground {
            let message = "a fact holds no variables, so this panics; give the value, or write a rule with `defne!`";
            self.diagnostics.warn(span, "VARIABLE", message);
        }
        Term::Blank
    }

    fn list(&mut self, input: &mut Cursor, span: Span) -> Term {
        let (mut items, mut tail) = (Vec::new(), None);
        self.separated(input, ",", &after_item, &mut |parser, input| {
            let dots = input.span();
            if input.at("...") {
                return mistake(dots, "a list's tail is written with two dots, as in `[first, ..rest]`");
            }
            if input.at_ident() && input.at_ahead(1, ".") && !input.at_ahead(1, "..") && input.peek_at(3).is_none() {
                input.advance();
                return mistake(input.span(), after_item(input));
            }
            if !input.eat("..") {
                return parser.term(input).map(|item| items.push(item));
            }
            let rest = if input.is_empty() || input.at(",") { parser.blank(dots) } else { parser.term(input)? };
            if input.at(",") && input.peek_at(1).is_some() {
                let message = "a list's tail must come last, as in `[x, ..rest]`; `appendo` can split off the end";
                return mistake(dots, message);
            }
            tail = Some(Box::new(rest));
            Ok(())
        });
        Term::List { items, tail, span }
    }

    fn tuple(&mut self, input: &mut Cursor, span: Span) -> Parsed<Term> {
        let (mut fields, mut has_comma, before) = (Vec::new(), false, self.diagnostics.error_count());
        self.separated(input, ",", &after_term, &mut |parser, input| {
            fields.push(parser.term(input)?);
            has_comma |= input.at(",");
            Ok(())
        });
        match fields.len() {
            // After a mistake a field may be missing, which a type check would report again.
            _ if self.diagnostics.error_count() > before => Ok(Term::Blank),
            1 if !has_comma => Ok(fields.remove(0)),
            0..=MAX_FIELDS => Ok(Term::Tuple(fields, span)),
            _ => mistake(span, format!("a tuple has at most {MAX_FIELDS} fields; use a list")),
        }
    }

    fn after_path(&mut self, path: Path, start: usize, input: &mut Cursor) -> Parsed<Term> {
        if let Some(arguments) = macro_arguments(input) {
            return match path.last.to_string().as_str() {
                "term" => self.inside(&arguments, Self::whole_term),
                name if is_goal_macro(name) => {
                    mistake(path.span(), format!("expected a term, but `{name}!` is a goal; {SEPARATE}"))
                }
                _ => Ok(Term::Rust(expression(input.since(start), path.span()), path.span())),
            };
        }
        if input.at_group(Delimiter::Parenthesis) && !path.is_capitalised() {
            let name = path.tokens.to_string().replace(' ', "");
            let remedy = match name.as_str() {
                "Box::new" | "Rc::new" | "Arc::new" => "pointers are transparent in terms, so leave it out".to_owned(),
                _ => format!("for a Rust function's value write `{{ {name}(..) }}`, and for a relation, {SEPARATE}"),
            };
            return mistake(path.span(), format!("expected a term, but `{name}(..)` is a call; {remedy}"));
        }
        if let Some(message) = field_access(&path, input) {
            return mistake(input.span(), message);
        }
        let braced = input.at_group(Delimiter::Brace) && path.is_capitalised();
        let Some(group) = input.group(if braced { Delimiter::Brace } else { Delimiter::Parenthesis }) else {
            return Ok(Term::Path(path));
        };
        if path.tokens.clone().into_iter().next().is_some_and(|first| first.to_string() == "<") {
            let message = "a constructor with fields cannot start with `<..>`; name its type, or an alias of it";
            return mistake(path.span(), message);
        }
        let mut constructor = Constructor { path, braced, partial: false, span: group.span() };
        let before: usize = self.diagnostics.error_count();
        let fields = self.inside(&group, |parser, input| Ok(parser.fields(input, &mut constructor)))?;
        if fields.len() > MAX_FIELDS {
            return mistake(constructor.path.span(), format!("a constructor has at most {MAX_FIELDS} fields"));
        }
        Ok(if self.diagnostics.error_count() == before { Term::Data { constructor, fields } } else { Term::Blank })
    }

    pub fn whole_term(&mut self, input: &mut Cursor) -> Parsed<Term> {
        let term = self.term(input)?;
        input.finish("expected one term; a Rust expression goes in braces, and several terms in a list or a tuple")?;
        Ok(term)
    }

    /// The fields of `constructor`, which is marked as partial if `..` is among them.
    fn fields(&mut self, input: &mut Cursor, constructor: &mut Constructor) -> Vec<(Field, Term)> {
        let (mut fields, mut dots_at, mut named) = (Vec::new(), None, BTreeSet::new());
        self.separated(input, ",", &after_term, &mut |parser, input| {
            let span = input.span();
            if input.eat("..") {
                let is_in_place: bool = input.is_empty() || !constructor.braced && input.at(",");
                if dots_at.replace(fields.len()).is_some() || !is_in_place {
                    return mistake(span, "`..` stands alone for the other fields, once, and last between braces");
                }
            } else if constructor.braced {
                fields.push(parser.named_field(input, &mut named)?);
            } else {
                fields.push((Field::Index(fields.len(), span), parser.term(input)?));
            }
            Ok(())
        });
        if let Some(dots_at) = dots_at {
            constructor.partial = true;
            for (behind, (field, _)) in fields[dots_at..].iter_mut().rev().enumerate() {
                *field = Field::FromEnd(behind);
            }
        }
        fields
    }

    /// A field between braces. `named` holds those before it.
    fn named_field(&mut self, input: &mut Cursor, named: &mut BTreeSet<String>) -> Parsed<(Field, Term)> {
        input.open_invisible();
        let span = input.span();
        let usage = || mistake(span, "expected a field, as in `color: term`, or `..` for the other fields");
        let (field, text) = match input.advance() {
            Some(TokenTree::Ident(name)) if is_name(&name) => (Field::Named(name.clone()), spelling(&name)),
            Some(TokenTree::Literal(index)) => match index.to_string().parse::<u8>() {
                Ok(index) => (Field::Index(index.into(), span), index.to_string()),
                Err(_) => return usage(),
            },
            _ => return usage(),
        };
        if !named.insert(text.clone()) {
            return mistake(span, format!("the field `{text}` is given twice; leave one out"));
        }
        let term = match &field {
            _ if input.eat(":") => self.term(input)?,
            Field::Named(name) => Term::name(name.clone()),
            _ => return usage(),
        };
        Ok((field, term))
    }
}

fn rust_value(group: &Group) -> Parsed<Term> {
    if group.stream().is_empty() {
        return mistake(group.span(), "expected a Rust expression between the braces; the empty list is `[]`");
    }
    Ok(Term::Rust(expression(group.stream(), group.span()), group.span()))
}
