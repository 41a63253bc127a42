//! The shadows of terms and patterns: a statement for each name, constructor and piece of Rust code in them.
//!
//! The shadow is what rust-analyzer sees, and never runs. The input may be half typed, so the scan passes over what it
//! does not know. In a pattern, a new name is declared in the current scope, with the type of its [`Place`].
//! `self.value()` is an expression of any type.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;

use super::{Shadow, relocated};
use crate::syntax::ast::{self, Path};
use crate::syntax::embedded::macro_arguments;
use crate::syntax::{Cursor, as_group, path};
use crate::tokens::{code, grouped, type_of_field};

/// The functions of `fd!` and the summaries of `findall!`, which are no names of Rust's.
const BUILT_IN: [&str; 6] = ["abs", "count", "max", "min", "set", "sum"];

/// Where a pattern stands, which gives its new variables their types.
#[derive(Clone)]
pub enum Place {
    Untyped,
    /// With an expression of its type.
    Typed(TokenStream),
}

/// A field of a constructor or a tuple.
struct Field {
    /// The field in a Rust pattern that ignores it: `_`, `name: _`, `name` or `..`.
    blank: TokenStream,
    /// Its name and a colon, between braces.
    label: Option<TokenStream>,
    /// Its name, or its position from the start or the end.
    key: ast::Field,
    term: Group,
    comma: Option<TokenStream>,
}

impl Shadow<'_> {
    /// All of the input, as terms with anything between them.
    pub(super) fn terms(&mut self, input: &mut Cursor) -> TokenStream {
        let mut statements = TokenStream::new();
        while !input.is_empty() {
            statements.extend(self.term_operand(input, None));
        }
        statements
    }

    /// Scans up to a comma. A pattern has a `place`.
    pub(super) fn term(&mut self, input: &mut Cursor, place: Option<&Place>) -> TokenStream {
        let mut statements = TokenStream::new();
        while !input.is_empty() && !input.at(",") {
            statements.extend(self.term_operand(input, place));
        }
        statements
    }

    /// As [`operand`](Self::operand), where no goal can stand.
    pub(super) fn term_operand(&mut self, input: &mut Cursor, place: Option<&Place>) -> TokenStream {
        if input.at_call(0) && BUILT_IN.iter().any(|name| input.at_word(name)) {
            input.advance();
        }
        self.operand(input, place)
    }

    /// Scans one term, call or macro, or passes over a token that starts none.
    pub(super) fn operand(&mut self, input: &mut Cursor, place: Option<&Place>) -> TokenStream {
        let start: usize = input.position;
        if let Some(group) = input.any_group() {
            return self.group(&group, place);
        }
        let Some(path) = half_typed_path(input) else {
            // The word after these is a symbol, a method or a type of `fd!`.
            let takes_word: bool = input.at(":") || input.at(".") || input.at_word("as");
            if !input.eat("..") && input.advance().is_some() && takes_word {
                input.open_invisible();
                input.ident();
            }
            return TokenStream::new();
        };
        if let Some(arguments) = macro_arguments(input) {
            if path.last == "term" && place.is_some() {
                return self.term(&mut Cursor::inside(&arguments), place);
            }
            return self
                .nested_macro(&path, &arguments)
                .unwrap_or_else(|| self.rust_over_terms(&input.since(start), true));
        }
        let is_braced: bool = path.is_capitalised() && input.at_group(Delimiter::Brace);
        match (input.group(if is_braced { Delimiter::Brace } else { Delimiter::Parenthesis }), place) {
            (Some(fields), _) if path.is_capitalised() => self.compound(Some(&path), &fields, place),
            (Some(arguments), _) => self.call(&path, &arguments),
            (None, Some(place)) if path.is_name && !path.is_capitalised() && self.find(&path.last).is_none() => {
                self.declare_at(&path.last, place)
            }
            (None, _) => {
                let value: TokenStream = if path.is_name { self.variable(&path.last) } else { path.tokens };
                code!(let _ = #value;)
            }
        }
    }

    fn group(&mut self, group: &Group, place: Option<&Place>) -> TokenStream {
        let krate: &TokenStream = self.krate;
        match (group.delimiter(), place) {
            (Delimiter::Brace, _) => self.rust(&group.stream()),
            (Delimiter::Bracket, Some(Place::Typed(list))) => self.between_commas(group, &mut |this, input, _| {
                let part: TokenStream = if input.at("..") { code!(tail) } else { code!(item) };
                this.term(input, Some(&Place::Typed(code!(#krate::__private::editor::#part(#list)))))
            }),
            (Delimiter::Parenthesis, Some(Place::Typed(_))) => self.compound(None, group, place),
            (_, Some(_)) => self.between_commas(group, &mut |this, input, _| this.term(input, place)),
            (_, None) => self.terms(&mut Cursor::inside(group)),
        }
    }

    /// What `scan` gives for each part of `group`, whose position it is told.
    pub(super) fn between_commas(
        &mut self,
        group: &Group,
        scan: &mut dyn FnMut(&mut Self, &mut Cursor, usize) -> TokenStream,
    ) -> TokenStream {
        let (mut input, mut statements, mut at) = (Cursor::inside(group), TokenStream::new(), 0);
        while !input.is_empty() {
            statements.extend(scan(self, &mut input, at));
            input.eat(",");
            at += 1;
        }
        statements
    }

    /// A tuple, or a constructor and its fields. The shadow of a constructor is always a Rust pattern, since a Rust
    /// expression would not allow `..`.
    fn compound(&mut self, constructor: Option<&Path>, group: &Group, place: Option<&Place>) -> TokenStream {
        let (fields, value): (Vec<Field>, TokenStream) = (fields(group), self.value());
        let path: Option<&TokenStream> = constructor.map(|path| &path.tokens);
        // The Rust pattern that binds the `chosen` field to `__part`, and ignores the others.
        let pattern = |chosen: Option<usize>| {
            let field = |(at, Field { blank, label, comma, .. }): (usize, &Field)| {
                if chosen == Some(at) { code!(#label __part #comma) } else { code!(#blank #comma) }
            };
            let fields = grouped(group.delimiter(), Span::mixed_site(), fields.iter().enumerate().map(field).collect());
            code!(#path #fields)
        };
        let whole: TokenStream = pattern(None);
        let mut statements: TokenStream = path.map(|_| code!(if let #whole = #value {})).unwrap_or_default();
        let is_generic: bool =
            constructor.is_some_and(|path| ["Some", "Ok", "Err"].iter().any(|name| path.last == name));
        for (at, field) in fields.iter().enumerate() {
            let part_of = |subject: &TokenStream| self.part_of(subject, &pattern(Some(at)), constructor, &field.key);
            let place: Option<Place> = place.map(|place| match place {
                Place::Untyped if is_generic => Place::Untyped,
                Place::Untyped => part_of(&value),
                Place::Typed(subject) => part_of(subject),
            });
            statements.extend(self.term(&mut Cursor::inside(&field.term), place.as_ref()));
        }
        statements
    }

    /// The place of `__part` when `pattern` is matched with `subject`. If the pattern has a `constructor`, the part is
    /// its field `key`.
    fn part_of(
        &self,
        subject: &TokenStream,
        pattern: &TokenStream,
        constructor: Option<&Path>,
        key: &ast::Field,
    ) -> Place {
        let (krate, value, pattern) = (self.krate, self.value(), relocated(pattern));
        let (owner, part) =
            (code!(__k::parts::ask(__k::parts::type_of(&__whole))), Ident::new("__part", Span::mixed_site()));
        let ty: TokenStream = match constructor {
            Some(path) => type_of_field(&owner, &path.last, key, &part),
            None => code!(__k::parts::type_of(#part)),
        };
        Place::Typed(code!({
            use #krate::__private as __k;
            let __whole = #value;
            let __part = &if let #pattern = __whole { __part } else { #value };
            __k::editor::infer(#subject, &__whole);
            __k::editor::value(#ty)
        }))
    }
}

/// The path that comes next. One that ends in `::` gets a last segment, as it does when the editor adds its marker to
/// complete the word.
fn half_typed_path(input: &mut Cursor) -> Option<Path> {
    let path: Path = path(input)?;
    if !input.eat("::") {
        return Some(path);
    }
    let (start, last) = (path.tokens, Ident::new("missing", Span::call_site()));
    Some(Path { tokens: code!(#start::#last), last, is_name: false, ..path })
}

fn fields(group: &Group) -> Vec<Field> {
    let (mut input, mut fields) = (Cursor::inside(group), Vec::new());
    while !input.is_empty() {
        input.open_invisible();
        let name: Option<TokenTree> = match input.peek() {
            Some(TokenTree::Ident(_) | TokenTree::Literal(_)) if group.delimiter() == Delimiter::Brace => {
                input.peek().cloned()
            }
            _ => None,
        };
        let is_shorthand: bool = !input.at_ahead(1, ":");
        let blank: TokenStream = match &name {
            Some(name) if is_shorthand => name.to_token_stream(),
            Some(name) => code!(#name: _),
            None if input.at("..") => code!(..),
            None => code!(_),
        };
        if name.is_some() && !is_shorthand {
            input.position += 2;
        }
        let start: usize = input.position;
        while !input.is_empty() && !input.at(",") {
            // A path may have commas between its generic arguments.
            if path(&mut input).is_none() {
                input.advance();
            }
        }
        let term: Group = as_group(input.since(start));
        let comma: Option<TokenStream> = input.eat(",").then(|| code!(,));
        let key: ast::Field = match &name {
            Some(TokenTree::Ident(name)) => ast::Field::Named(name.clone()),
            _ => ast::Field::Index(fields.len(), Span::call_site()),
        };
        fields.push(Field { blank, key, label: name.map(|name| code!(#name:)), term, comma });
    }
    if let Some(dots) = fields.iter().position(|field| Cursor::inside(&field.term).at("..")) {
        fields[dots..].iter_mut().rev().enumerate().for_each(|(after, field)| field.key = ast::Field::FromEnd(after));
    }
    fields
}
