//! Symbols as Rust values.

use std::fmt;

use super::{Term, View};

/// A symbol, such as `:red`, as a Rust value. Symbols are not interned, so making them at run time leaks nothing.
///
/// ```
/// use kanren_core::{Symbol, prelude::*};
///
/// let color = run!(|q: Symbol| q == :red).first()?;
/// assert_eq!(color, Some(Symbol::new("red")));
/// # Ok::<(), kanren_core::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub(crate) Term);

impl Symbol {
    /// The symbol with this name, which may be any text.
    pub fn new(name: &str) -> Self {
        Self(Term::symbol(name))
    }

    /// The name, without the colon.
    pub fn as_str(&self) -> &str {
        let View::Symbol(name) = self.0.view() else { unreachable!("a `Symbol` holds a symbol") };
        name
    }
}

impl From<&str> for Symbol {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl AsRef<str> for Symbol {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
