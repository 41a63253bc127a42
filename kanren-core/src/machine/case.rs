//! A constructor of a derived type, as a step matches and builds it.
//!
//! Generated code gets a [`Case`] from the type. The first use registers the type, and leaves the constructor's key in a
//! static that the derive has declared. Where a step needs only the key, it asks a [`CachedKey`] of its own.

use std::sync::atomic::{AtomicU32, Ordering};

use super::{Key, Machine};
use crate::convert::derived::{Foreign, Given, Variant};
use crate::convert::kind::never;
use crate::term::{Constructor, Error, Term};

/// A constructor with its layout, which the optimiser sees as constants.
#[derive(Clone, Copy)]
pub struct Case {
    key: Key,
    /// Of a [renamed](Self::or_renamed) variant, this tells only the type.
    constructor: fn() -> &'static Constructor,
    /// The hash of each field's name, in declared order.
    pub(crate) fields: &'static [u64],
    is_pinned: bool,
    /// Whether the heap has the fields in another order, which stored data brought before the type was first used.
    is_reordered: bool,
}

/// The key of a constructor that a body names. Making a [`Case`] takes some checks, which are free only when optimised.
pub struct CachedKey {
    /// Zero until the checks have passed.
    key: AtomicU32,
    case: fn() -> Case,
}

impl CachedKey {
    /// For the constructor that `case` gives.
    pub const fn new(case: fn() -> Case) -> Self {
        Self { key: AtomicU32::new(0), case }
    }
}

impl Machine {
    /// Gives `case`, a constructor. If its type may not be used, the step ends in that error.
    #[inline(always)]
    pub fn admit(&mut self, case: Case) -> Case {
        if let Err(error) = case.check_name() {
            self.raise(error);
        }
        case
    }

    /// As [`admit`](Self::admit), for the key alone.
    #[inline]
    pub fn admit_key(&mut self, cached: &CachedKey) -> Key {
        match cached.key.load(Ordering::Acquire) {
            0 => self.admit_new_key(cached),
            known => Key(known),
        }
    }

    #[cold]
    fn admit_new_key(&mut self, cached: &CachedKey) -> Key {
        let case: Case = (cached.case)();
        match case.check_name() {
            Ok(()) => cached.key.store(case.key.0, Ordering::Release),
            Err(error) => _ = self.raise(error),
        }
        case.key
    }
}

impl<T> Given<T> {
    /// The variant `NAME` of the type.
    #[inline(always)]
    pub fn case<const NAME: u64>(&self) -> Case
    where
        T: Variant<NAME>,
    {
        let (key, is_reordered): (Key, bool) = match T::key().load(Ordering::Acquire) {
            0 => look_up(T::constructor, T::key()),
            known => (Key(known), false),
        };
        Case { key, constructor: T::constructor, fields: T::FIELDS, is_pinned: T::IS_PINNED, is_reordered }
    }
}

/// The key, and whether the fields are reordered. If they are not, the key is left in `cache`.
#[cold]
fn look_up(constructor: fn() -> &'static Constructor, cache: &AtomicU32) -> (Key, bool) {
    let (key, is_reordered): (Key, bool) = (Key::of(constructor()), constructor().places.is_some());
    if !is_reordered {
        cache.store(key.0, Ordering::Release);
    }
    (key, is_reordered)
}

#[cold]
fn reordered_place(constructor: fn() -> &'static Constructor, at: usize) -> usize {
    constructor().place(at)
}

impl<T> Foreign<T> {
    /// Stands in for [`Given::case`].
    pub fn case<const NAME: u64>(&self) -> Case {
        never()
    }
}

impl Case {
    /// The key of its terms.
    #[inline]
    pub fn key(self) -> Key {
        self.key
    }

    /// The variant that is declared as `path`. That is this one, which is written as `suffix`, unless `use … as` has given
    /// another variant its name. The optimiser knows both texts, so nothing is left of the test.
    #[inline(always)]
    pub fn or_renamed(self, path: &'static str, suffix: &'static str) -> Self {
        let path: &str = path.strip_suffix("::{{constructor}}").unwrap_or(path);
        if path.ends_with(suffix) || path.ends_with(">") { self } else { self.sibling(path) }
    }

    #[cold]
    fn sibling(self, path: &str) -> Self {
        static POSITIONAL: [u64; 255] = [0; 255];
        let name: Option<&str> = path.rsplit("::").next();
        let mut variants =
            (self.constructor)().declaration().into_iter().flat_map(|declaration| &declaration.ty.variants);
        match variants.find(|variant| Some(&*variant.identity.name) == name) {
            Some(variant) => Self { key: Key::of(variant), fields: &POSITIONAL[..variant.arity()], ..self },
            None => self,
        }
    }

    /// The position in the layout of the field whose name has this hash.
    #[inline(always)]
    pub fn named(self, name: u64) -> usize {
        let at = self.fields.iter().position(|&field| field == name).expect("the compiler has checked the field");
        if self.is_reordered { reordered_place(self.constructor, at) } else { at }
    }

    /// As [`Constructor::check_name`], at no cost to a type that pins none.
    #[inline(always)]
    pub(crate) fn check_name(self) -> Result<(), Error> {
        if self.is_pinned { (self.constructor)().check_name() } else { Ok(()) }
    }

    /// The position of the field that has `after` others behind it.
    #[inline(always)]
    pub fn before(self, after: usize) -> usize {
        self.fields.len() - after - 1
    }

    /// The term with these fields at these positions, and a new variable for every other.
    pub fn term<const N: usize>(self, given: [(usize, Term); N]) -> Result<Term, Error> {
        self.check_name()?;
        let mut fields = vec![None; self.fields.len()];
        for (at, field) in given {
            fields[at] = Some(field);
        }
        let fields: Vec<Term> = fields.into_iter().map(|field| field.unwrap_or_else(Term::var)).collect();
        Ok(Term::from_layout(Constructor::by_id(self.key.unit().id()), fields))
    }
}
