//! JSON values as terms.

use serde_json::{Map, Number, Value};

use super::nesting::{Nesting, Outcome};
use super::scalars::whole;
use super::{Form, ToTerm, through_nesting};
use crate::term::{Any, Error, ErrorKind, Repr, Term};

/// `null` is the symbol `:null`, an array is a list, and an object is, like any map, a list of `(key, value)` sorted by
/// key. So `{}` and `[]` are the same term. A value of any depth converts.
///
/// ```
/// use kanren_core::prelude::*;
///
/// let user = serde_json::json!({ "name": "Ada", "roles": ["admin", "author"] });
/// let roles = run!(|role: String| fresh!(|roles| { membero(("roles", roles), user); membero(role, roles) }));
/// assert_eq!(roles.to_vec()?, ["admin", "author"]);
/// # Ok::<(), kanren_core::Error>(())
/// ```
impl ToTerm for Value {
    type Kind = Any;
    through_nesting!(to_term);

    fn __encode<'a>(&'a self, nesting: &mut Nesting<'a>) -> Outcome<Term> {
        match self {
            Self::Null => Ok(Term::symbol("null")),
            Self::Bool(value) => value.__encode(nesting),
            Self::Number(number) => number.__encode(nesting),
            Self::String(text) => text.__encode(nesting),
            Self::Array(items) => nesting.level(|nesting| items.__encode(nesting)),
            Self::Object(entries) => nesting.level(|nesting| entries.__encode(nesting)),
        }
    }

    fn __form(&self) -> Form {
        if self.is_object() { Form::Map } else { Form::Open }
    }
}

impl ToTerm for Map<String, Value> {
    type Kind = Vec<(String, Any)>;
    through_nesting!(to_term);

    fn __encode<'a>(&'a self, nesting: &mut Nesting<'a>) -> Outcome<Term> {
        // Any crate in the build can turn on `preserve_order`, which must not change the term.
        let mut entries = Vec::from_iter(self);
        entries.sort_unstable_by_key(|&(key, _)| key);
        let entry = |(key, value): (&String, &'a Value), nesting: &mut Nesting<'a>| {
            Ok(Term::tuple([Term::string(key), value.__encode(nesting)?]))
        };
        nesting.each(entries.into_iter(), entry).map(Term::list)
    }

    fn __form(&self) -> Form {
        Form::Map
    }
}

/// JSON has one kind of number, so a whole one below 2^53 in size is an integer, however it is written.
impl ToTerm for Number {
    type Kind = Any;

    fn to_term(&self) -> Result<Term, Error> {
        match (self.as_i64(), self.as_f64()) {
            (Some(integer), _) => integer.to_term(),
            (_, Some(float)) if self.is_f64() => Ok(whole(float).map_or(Repr::Float(float), Repr::Int).term()),
            _ => Repr::parse_integer(&self.to_string()).map(Repr::term).ok_or_else(|| {
                Error::new(ErrorKind::Overflow, format!("{self} does not fit in any of Rust's numbers"))
            }),
        }
    }
}
