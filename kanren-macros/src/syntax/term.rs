//! Terms and patterns.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;

use super::ast::{Constructor, Field, Path, Term};
use super::goal::is_goal_macro;
use super::literal::literal;
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::{Diagnostics, mistake};

/// The most fields of a tuple.
const MAX_FIELDS: usize = 255;

impl Parser<'_> {
    pub fn term(&mut self, input: &mut Cursor) -> Parsed<Term> {
        let span = input.span();
        if let Some(literal) = literal(input)? {
            return Ok(Term::Literal(literal, span));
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
            return Ok(Term::Blank);
        }
        let start = input.position;
        match path(input) {
            Some(path) => self.after_path(path, start, input),
            None => mistake(span, not_a_term(input)),
        }
    }

    /// Terms with commas between them.
    pub fn terms(&mut self, input: &mut Cursor) -> Vec<Term> {
        self.separated(input, ",", after_term, Self::term)
    }

    /// A `macro_rules!` fragment: a term if it reads as one, and otherwise a Rust expression.
    fn fragment(&mut self, group: &Group, input: &mut Cursor) -> Parsed<Term> {
        if input.at_group(Delimiter::Parenthesis) || input.at_group(Delimiter::Brace) || input.at("::") {
            input.position -= 1;
            input.open_invisible();
            return self.term(input);
        }
        let mut trial = Diagnostics::default();
        let parsed = Parser { diagnostics: &mut trial, depth: self.depth }
            .inside(group, |parser, input| Ok(Some(parser.term(input)?).filter(|_| input.is_empty())));
        match parsed {
            Ok(Some(term)) if trial.error_count() == 0 => Ok(term),
            _ => rust_value(group),
        }
    }

    fn list(&mut self, input: &mut Cursor, span: Span) -> Term {
        let mut tail = None;
        let items = self.separated(input, ",", after_term, |parser, input| {
            let dots = input.span();
            if !input.eat("..") {
                return parser.term(input).map(Some);
            }
            let rest = if input.is_empty() || input.at(",") { Term::Blank } else { parser.term(input)? };
            if input.at(",") && input.peek_at(1).is_some() {
                return mistake(
                    dots,
                    "a list's tail must come last, as in `[x, ..rest]`; `appendo` can split off the end",
                );
            }
            tail = Some(Box::new(rest));
            Ok(None)
        });
        Term::List { items: items.into_iter().flatten().collect(), tail, span }
    }

    fn tuple(&mut self, input: &mut Cursor, span: Span) -> Parsed<Term> {
        let mut has_comma = false;
        let mut fields = self.separated(input, ",", after_term, |parser, input| {
            let field = parser.term(input);
            has_comma |= input.at(",");
            field
        });
        match fields.len() {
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
                _ => Ok(Term::Rust(input.since(start), path.span())),
            };
        }
        if input.at_group(Delimiter::Parenthesis) && !path.is_capitalised() {
            let name = &path.last;
            return mistake(
                path.span(),
                format!(
                    "expected a term, but `{name}(..)` is a call; for a Rust function's value write `{{ {name}(..) }}`, \
                     and for a relation, {SEPARATE}"
                ),
            );
        }
        let braced = input.at_group(Delimiter::Brace) && path.is_capitalised();
        let Some(group) = input.group(if braced { Delimiter::Brace } else { Delimiter::Parenthesis }) else {
            return Ok(Term::Path(path));
        };
        let mut constructor = Constructor { path, braced, partial: false, span: group.span() };
        let (fields, clean) =
            self.cleanly(|parser| parser.inside(&group, |parser, input| Ok(parser.fields(input, &mut constructor))));
        let fields = fields?;
        Ok(if clean { Term::Data { constructor, fields } } else { Term::Blank })
    }

    pub fn whole_term(&mut self, input: &mut Cursor) -> Parsed<Term> {
        let term = self.term(input)?;
        input.finish("expected one term; a Rust expression goes in braces, and several terms in a list or a tuple")?;
        Ok(term)
    }

    fn fields(&mut self, input: &mut Cursor, constructor: &mut Constructor) -> Vec<(Field, Term)> {
        let (mut count, mut dots_at) = (0, None);
        let fields = self.separated(input, ",", after_term, |parser, input| {
            let span = input.span();
            if input.eat("..") {
                if dots_at.replace(count).is_some()
                    || constructor.braced && !input.is_empty()
                    || !(input.is_empty() || input.at(","))
                {
                    return mistake(span, "`..` stands alone for the other fields, once, and last between braces");
                }
                return Ok(None);
            }
            count += 1;
            if constructor.braced {
                parser.named_field(input)
            } else {
                Ok((Field::Index(count - 1, span), parser.term(input)?))
            }
            .map(Some)
        });
        constructor.partial = dots_at.is_some();
        let place = |(at, (field, term))| match dots_at {
            Some(dots_at) if at >= dots_at => (Field::FromEnd(count - at - 1), term),
            _ => (field, term),
        };
        fields.into_iter().flatten().enumerate().map(place).collect()
    }

    fn named_field(&mut self, input: &mut Cursor) -> Parsed<(Field, Term)> {
        let span = input.span();
        let field = match input.advance() {
            Some(TokenTree::Ident(name)) if !input.at(":") => {
                return Ok((Field::Named(name.clone()), Term::name(name)));
            }
            Some(TokenTree::Ident(name)) => Some(Field::Named(name)),
            Some(TokenTree::Literal(index)) => {
                index.to_string().parse::<u8>().ok().map(|index| Field::Index(index.into(), span))
            }
            _ => None,
        };
        match field {
            Some(field) if input.eat(":") => Ok((field, self.term(input)?)),
            _ => mistake(span, "expected a field, as in `color: term`, or `..` for the other fields"),
        }
    }
}

const SEPARATE: &str = "make it a goal of its own and share a variable with it";

fn rust_value(group: &Group) -> Parsed<Term> {
    let tokens: Vec<TokenTree> = group.stream().into_iter().collect();
    let is_statement = |token: &TokenTree| match token {
        TokenTree::Punct(punct) => punct.as_char() == ';',
        TokenTree::Ident(word) => word == "for" || word == "while",
        _ => false,
    };
    if tokens.is_empty() {
        return mistake(group.span(), "expected a Rust expression between the braces; the empty list is `[]`");
    }
    // Without its braces a lone expression is borrowed, not moved.
    let code = if tokens.iter().any(is_statement) { group.to_token_stream() } else { group.stream() };
    Ok(Term::Rust(code, group.span()))
}

/// The group of a macro call, when the `!` comes next.
pub fn macro_arguments(input: &mut Cursor) -> Option<Group> {
    (matches!(input.peek_at(1), Some(TokenTree::Group(_))) && input.eat("!")).then(|| input.any_group())?
}

/// The path that comes next, if one does.
pub fn path(input: &mut Cursor) -> Option<Path> {
    let (start, mut plain) = (input.position, TokenStream::new());
    let starts_with_self = input.at_word("Self");
    let mut last = None;
    loop {
        let segment = input.position;
        let has_colons = input.eat("::");
        if has_colons && last.is_some() && input.eat("<") {
            input.skip_balanced(|input| input.at(">"));
            input.eat(">");
        } else if let Some(name) = (has_colons || last.is_none()).then(|| input.ident()).flatten() {
            plain.extend(input.since(segment));
            last = Some(name);
        } else {
            input.position = segment;
            let is_name = segment == start + 1;
            return Some(Path { tokens: input.since(start), plain, last: last?, is_name, starts_with_self });
        }
    }
}

fn not_a_term(input: &Cursor) -> String {
    let name = match input.peek_at(1) {
        Some(TokenTree::Ident(name)) => name.to_string(),
        _ => "name".to_owned(),
    };
    if input.at("'") {
        format!("a symbol is written `:{name}`, not `'{name}`")
    } else if input.at("?") {
        format!("a variable is written `{name}`, with no `?`; patterns and `fresh!` make new ones")
    } else if input.at("..") {
        "`..` stands only at the end of a list, or among a constructor's fields; for any one term write `_`".to_owned()
    } else if input.at("&") || input.at("*") {
        "a Rust value is borrowed for you: write its name alone, or the whole expression in braces".to_owned()
    } else {
        "expected a term, such as `x`, `_`, `1`, `:red`, `[a, ..rest]` or `{ rust_value }`".to_owned()
    }
}

/// Explains what follows a term, if it is a habit from Rust or from another logic language.
pub fn stray_operator(input: &Cursor) -> Option<&'static str> {
    let starts_operator = |operators: &str| operators.chars().any(|operator| input.at(&operator.to_string()));
    Some(if input.at("|") {
        "a list's tail is written `[first, ..rest]`, not with `|`; alternatives go in `conde!` or in separate clauses"
    } else if input.at("@") {
        "a list's tail is written `..rest`, not `rest @ ..`"
    } else if input.at("..") {
        "expected `,` before the tail, as in `[first, ..rest]`; a range of integers is `fd!(x in 1..=9)`"
    } else if input.at(".") {
        "a list's tail is written `[first, ..rest]`, not with `.`; a Rust field or method goes in braces, as in `{ a.b }`"
    } else if starts_operator("+-*/%<>") {
        "terms have no arithmetic: use `fd!(..)` on logic variables, or a Rust expression in braces, as in `{ n + 1 }`"
    } else {
        return None;
    })
}

fn after_term(input: &Cursor) -> String {
    if input.at("==") || input.at("!=") {
        return format!("expected a term, but this is a goal; {SEPARATE}");
    }
    stray_operator(input).unwrap_or("expected `,` between terms").to_owned()
}
