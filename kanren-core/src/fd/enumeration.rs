//! The types whose values are all atoms: `bool` and fieldless enums. The solver knows such a value by its *position*
//! among the variants, from 0, with `false` before `true`.

use crate::convert::schema::{Layout, Schema};
use crate::machine::{Key, Word};
use crate::term::{Constructor, Type};

#[derive(Clone, Copy)]
pub(super) enum Enumeration {
    Bool,
    Enum(&'static Type),
}

impl Enumeration {
    #[inline]
    pub(super) fn of_schema(schema: &Schema) -> Option<Self> {
        if let Layout::Bool = schema.layout { Some(Self::Bool) } else { schema.fieldless.map(Self::Enum) }
    }

    /// The type of a walked value, and the value's position in it.
    #[inline]
    pub(super) fn of_value(value: Word) -> Option<(Self, usize)> {
        if !value.is_compound() {
            return Some((Self::Bool, [false, true].into_iter().position(|own| value == Word::bool(own))?));
        }
        // Lower ids are those of built-in compounds, such as lists.
        let id: u32 = Some(value.id()).filter(|&id| id >= Constructor::FIRST_ID)?;
        let declaration = Constructor::by_id(id).declaration().filter(|declaration| declaration.ty.is_fieldless)?;
        Some((Self::Enum(declaration.ty), declaration.position))
    }

    /// The position of a walked value, if it is of this type.
    #[inline]
    pub(super) fn position(self, value: Word) -> Option<usize> {
        Self::of_value(value).filter(|&(own, _)| own == self).map(|(_, position)| position)
    }

    pub(super) fn len(self) -> usize {
        match self {
            Self::Bool => 2,
            Self::Enum(ty) => ty.variants.len(),
        }
    }

    pub(super) fn value(self, position: usize) -> Word {
        match self {
            Self::Bool => Word::bool(position == 1),
            Self::Enum(ty) => Key::of(ty.variants[position]).unit(),
        }
    }

    /// What `as i64` gives.
    pub(super) fn discriminant(self, position: usize) -> i64 {
        match self {
            Self::Bool => position as i64,
            Self::Enum(ty) => ty.variants[position].declaration().expect("its type is registered").discriminant,
        }
    }
}

impl PartialEq for Enumeration {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Enum(own), Self::Enum(other)) => std::ptr::eq(own, other),
            (own, other) => matches!((own, other), (Self::Bool, Self::Bool)),
        }
    }
}
