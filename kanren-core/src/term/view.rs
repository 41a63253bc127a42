//! Taking a term apart.

use std::fmt;

use super::{BigInt, Constructor, Repr, Shape, Term, TextKind, Var};

/// The outermost layer of a [`Term`], for matching on.
///
/// ```
/// use kanren_core::{View, prelude::*};
///
/// let term = term!([1, "two", ..]);
/// let View::List(list) = term.view() else { panic!() };
/// assert!(matches!(list.items().next().map(Term::view), Some(View::Int(1))));
/// assert!(matches!(list.tail().map(Term::view), Some(View::Var(_))));
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum View<'a> {
    /// A logic variable. A plain function's parameter that holds a compound is only a handle, and viewing it stops the
    /// query; use [`project!`](crate::project) to see inside it.
    Var(&'a Var),
    /// The `_` in a [`Constraint::Differ`](crate::Constraint::Differ).
    Wildcard,
    /// An integer that fits in `i64`.
    Int(i64),
    /// Any other integer.
    BigInt(&'a BigInt),
    /// A float.
    Float(f64),
    /// `true` or `false`.
    Bool(bool),
    /// A character.
    Char(char),
    /// A string.
    Str(&'a str),
    /// A symbol's name.
    Symbol(&'a str),
    /// A list, which may be empty or have a tail.
    List(List<'a>),
    /// A tuple's fields.
    Tuple(&'a [Term]),
    /// A struct or an enum's variant.
    Data(Data<'a>),
}

impl<T> Term<T> {
    /// The outermost layer of the term.
    #[inline]
    pub fn view(&self) -> View<'_> {
        let text = |kind, text| if kind == TextKind::Symbol { View::Symbol(text) } else { View::Str(text) };
        match &self.repr {
            Repr::Var(var) => {
                var.note_viewed();
                View::Var(var)
            }
            Repr::Wildcard => View::Wildcard,
            &Repr::Int(value) => View::Int(value),
            Repr::BigInt(value) => View::BigInt(value),
            &Repr::Float(value) => View::Float(value),
            &Repr::Bool(value) => View::Bool(value),
            &Repr::Char(value) => View::Char(value),
            Repr::ShortText { kind, length, bytes } => {
                text(*kind, str::from_utf8(&bytes[..usize::from(*length)]).expect("text is UTF-8"))
            }
            Repr::LongText(kind, long) => text(*kind, long),
            Repr::Nil => View::List(List { fields: &[] }),
            Repr::Unit(constructor) => View::Data(Data { constructor, fields: &[] }),
            Repr::Node(node) => match node.shape {
                Shape::List => View::List(List { fields: &node.fields }),
                Shape::Tuple => View::Tuple(&node.fields),
                Shape::Data(constructor) => View::Data(Data { constructor, fields: &node.fields }),
            },
        }
    }
}

/// A list inside a [`Term`].
#[derive(Clone, Copy)]
pub struct List<'a> {
    /// Nothing for the empty list; otherwise one or more items, then the tail.
    fields: &'a [Term],
}

impl<'a> List<'a> {
    /// The items, from the front.
    pub fn items(self) -> impl Iterator<Item = &'a Term> + Clone {
        self.pieces().flat_map(|piece| piece.fields.split_last().map_or(&[][..], |(_, items)| items))
    }

    /// What stands after `..`, if the list does not end in `[]`.
    pub fn tail(self) -> Option<&'a Term> {
        self.pieces().last()?.fields.last()
    }

    /// This list and each that is the tail of the one before, since `[1, ..[2]]` is not flattened when it is built.
    fn pieces(self) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(Some(self), |piece| match piece.fields.last()?.view() {
            View::List(next) => Some(next),
            _ => None,
        })
    }

    /// The first item, and what follows it.
    pub(super) fn split_first(self) -> Option<(View<'a>, View<'a>)> {
        let (first, rest) = self.fields.split_first()?;
        Some((first.view(), if let [tail] = rest { tail.view() } else { View::List(List { fields: rest }) }))
    }
}

impl fmt::Debug for List<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("List").field("items", &self.items().collect::<Vec<_>>()).field("tail", &self.tail()).finish()
    }
}

/// A struct or an enum's variant inside a [`Term`].
#[derive(Clone, Copy)]
pub struct Data<'a> {
    pub(crate) constructor: &'static Constructor,
    fields: &'a [Term],
}

impl<'a> Data<'a> {
    /// The name of the struct or variant, such as `Some`.
    pub fn name(self) -> &'a str {
        &self.constructor.identity.name
    }

    /// The path of its type, such as `core::option::Option`.
    pub fn type_path(self) -> &'a str {
        &self.constructor.identity.type_path
    }

    /// The fields, in the order of their declaration.
    pub fn fields(self) -> &'a [Term] {
        self.fields
    }

    /// The field at `place` in the constructor's layout: the order that the heap has, which may not be the declared
    /// one.
    #[inline(always)]
    pub(crate) fn field_in_layout(self, place: usize) -> &'a Term {
        &self.fields[self.constructor.field_at(place)]
    }

    /// The names of the fields; none if they are positional.
    pub fn field_names(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.constructor.identity.field_names.iter().map(String::as_str)
    }

    /// The field with this name.
    pub fn field(self, name: &str) -> Option<&'a Term> {
        self.field_names().position(|field| field == name).map(|at| &self.fields[at])
    }
}

impl fmt::Debug for Data<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Data").field("name", &self.name()).field("fields", &self.fields).finish()
    }
}
