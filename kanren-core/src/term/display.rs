//! Printing terms in the syntax of the macros. What is left to print is kept on a stack, so a term may be of any depth.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::{List, Term, Var, View};

/// Numbers variables in order of appearance, across as many terms as it is given.
#[derive(Clone, Default)]
pub(crate) struct Namer(FxHashMap<Var, usize>);

/// Output that is still owed.
enum Piece<'a> {
    Term(View<'a>),
    Text(&'a str),
    /// What follows an item of a list: more items, or a tail.
    AfterItem(View<'a>),
}

impl Namer {
    pub(crate) fn number(&mut self, var: &Var) -> usize {
        let next = self.0.len();
        self.0.get(var).copied().unwrap_or_else(|| *self.0.entry(var.clone()).or_insert(next))
    }

    pub(crate) fn write<T>(&mut self, out: &mut dyn Write, term: &Term<T>) -> fmt::Result {
        // Viewing a variable that is a handle to a value stops the query. Printing one, to see what it is, must not.
        Var::unnoticed(|| self.write_pieces(out, term))
    }

    fn write_pieces<T>(&mut self, out: &mut dyn Write, term: &Term<T>) -> fmt::Result {
        let mut owed = Vec::new();
        self.open(out, term.view(), &mut owed)?;
        while let Some(piece) = owed.pop() {
            match piece {
                Piece::Term(view) => self.open(out, view, &mut owed)?,
                Piece::Text(text) => out.write_str(text)?,
                Piece::AfterItem(View::List(rest)) => next_item(out, ", ", rest, &mut owed)?,
                Piece::AfterItem(View::Wildcard) => out.write_str(", ..]")?,
                Piece::AfterItem(tail) => owed.extend([Piece::Text("]"), Piece::Term(tail), Piece::Text(", ..")]),
            }
        }
        Ok(())
    }

    /// Writes `name(args...)`.
    pub(crate) fn write_call(&mut self, out: &mut dyn Write, name: &str, args: &[Term]) -> fmt::Result {
        write!(out, "{name}(")?;
        for (at, arg) in args.iter().enumerate() {
            out.write_str(if at == 0 { "" } else { ", " })?;
            self.write(out, arg)?;
        }
        out.write_char(')')
    }

    /// Writes the start of a term and notes the rest in `owed`, last piece first.
    fn open<'a>(&mut self, out: &mut dyn Write, view: View<'a>, owed: &mut Vec<Piece<'a>>) -> fmt::Result {
        match view {
            View::Var(var) => write!(out, "_{}", self.number(var)),
            View::Wildcard => out.write_char('_'),
            View::Int(value) => write!(out, "{value}"),
            View::BigInt(value) => write!(out, "{value}"),
            View::Float(value) => write!(out, "{value:?}"),
            View::Bool(value) => write!(out, "{value}"),
            View::Char(value) => write!(out, "{value:?}"),
            View::Str(text) => write!(out, "{text:?}"),
            View::Symbol(name) if is_identifier(name) => write!(out, ":{name}"),
            View::Symbol(name) => write!(out, ":{name:?}"),
            View::List(list) => {
                out.write_char('[')?;
                next_item(out, "", list, owed)
            }
            View::Tuple(fields) => {
                owe_fields(owed, fields, &[], if fields.len() == 1 { ",)" } else { ")" });
                out.write_char('(')
            }
            View::Data(data) if data.fields().is_empty() => out.write_str(data.name()),
            View::Data(data) => {
                let names = &data.constructor.identity.field_names;
                let (open, close) = if names.is_empty() { ("(", ")") } else { (" { ", " }") };
                owe_fields(owed, data.fields(), names, close);
                write!(out, "{}{open}", data.name())
            }
        }
    }
}

fn next_item<'a>(out: &mut dyn Write, separator: &str, list: List<'a>, owed: &mut Vec<Piece<'a>>) -> fmt::Result {
    let Some((item, rest)) = list.split_first() else { return out.write_char(']') };
    owed.extend([Piece::AfterItem(rest), Piece::Term(item)]);
    out.write_str(separator)
}

fn owe_fields<'a>(owed: &mut Vec<Piece<'a>>, fields: &'a [Term], names: &'a [String], close: &'a str) {
    owed.push(Piece::Text(close));
    for (at, field) in fields.iter().enumerate().rev() {
        owed.push(Piece::Term(field.view()));
        if let Some(name) = names.get(at) {
            owed.extend([Piece::Text(": "), Piece::Text(name)]);
        }
        if at > 0 {
            owed.push(Piece::Text(", "));
        }
    }
}

fn is_identifier(name: &str) -> bool {
    name != "_"
        && name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|next| next.is_alphabetic() || next.is_ascii_digit() || next == '_')
}

impl<T> fmt::Display for Term<T> {
    #[expect(clippy::recursive_format_impl, reason = "the inner call has no width, so it goes no deeper")]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.width().is_none() {
            return Namer::default().write(f, self);
        }
        f.pad(&self.to_string())
    }
}

impl<T> fmt::Debug for Term<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<T> Term<T> {
    /// The start of the term's text, for a message.
    pub(crate) fn abridged(&self) -> String {
        start_of(self, 80, char::len_utf8).unwrap_or_else(|start| start + "…")
    }
}

/// What `value` prints. The error is the start of that, if the `size`s of its characters use up `room` before the end.
pub(crate) fn start_of(value: impl fmt::Display, room: usize, size: fn(char) -> usize) -> Result<String, String> {
    let mut out = Limited { text: String::new(), room, size };
    if write!(out, "{value}").is_ok() { Ok(out.text) } else { Err(out.text) }
}

/// Output that fails once its room is used up, so that a huge term is not printed to its end.
struct Limited {
    text: String,
    room: usize,
    size: fn(char) -> usize,
}

impl Write for Limited {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for next in text.chars() {
            if self.room == 0 {
                return Err(fmt::Error);
            }
            self.room = self.room.saturating_sub((self.size)(next));
            self.text.push(next);
        }
        Ok(())
    }
}
