//! What a Rust type says of its terms at run time: which values a finite type has, and where other types hold such
//! parts.
//!
//! Generated code asks for the schema of each declared type, and the integer solver holds variables to it. Schemas are
//! made at first use, and kept in a table for the whole process.

use std::any::{TypeId, type_name};
use std::cell::RefCell;
use std::sync::{LazyLock, Mutex, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::kind::{Of, Typed};
use super::{Logic, without_modules};
use crate::term::{Constructor, Type, lock};

/// The description of one type, with its type arguments. A type has only one, so addresses tell types apart.
pub struct Schema {
    name: &'static str,
    pub(crate) layout: Layout,
    /// The type itself, if none of its variants has a field.
    pub(crate) fieldless: Option<&'static Type>,
    finiteness: OnceLock<Finiteness>,
}

/// The outermost layer of a type's terms.
pub enum Layout {
    /// Nothing is known.
    Opaque,
    /// A pointer, whose terms are those of its target. No schema has this layout: a pointer gets the schema of its
    /// target.
    Pointer(Part),
    /// `bool`.
    Bool,
    /// A list of any length.
    List(Part),
    /// A list of this length.
    Array(Part, usize),
    /// A tuple.
    Tuple(Vec<Part>),
    /// A struct, or the variants of an enum as they are declared, each with its fields.
    Data(Vec<(&'static Constructor, Vec<Part>)>),
}

/// A constructor, and what gives each of its fields.
type Variant<'a> = (&'static Constructor, &'a [fn() -> Part]);

impl Layout {
    fn declared(&self) -> Option<&'static Type> {
        let Self::Data(variants) = self else { return None };
        Some(variants.first()?.0.declaration()?.ty)
    }

    /// The layout of a struct or an enum.
    pub fn data(variants: &[Variant<'_>]) -> Self {
        let parts = |fields: &[fn() -> Part]| fields.iter().map(|part| part()).collect();
        Self::Data(variants.iter().map(|&(constructor, fields)| (constructor, parts(fields))).collect())
    }
}

/// The schema of a field or an item. It is looked up late, since a type may hold itself.
pub type Part = LazyLock<&'static Schema>;

/// How much of a type is finite, and so constrains a variable that is declared with it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Finiteness {
    /// The type constrains nothing.
    None,
    /// It has finite parts or arrays inside it.
    Parts,
    /// It has finitely many values.
    Whole,
}

impl Schema {
    pub(super) fn of<T: Logic>() -> &'static Self {
        Self::find(TypeId::of::<T>(), type_name::<T>(), T::__layout)
    }

    /// Goals are built on many threads at once, so each thread asks its own table first.
    fn find(id: TypeId, name: &'static str, layout: fn() -> Layout) -> &'static Self {
        static ALL: Mutex<FxHashMap<TypeId, &'static Schema>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));
        thread_local!(static MET: RefCell<FxHashMap<TypeId, &'static Schema>> = RefCell::default());
        if let Ok(Some(schema)) = MET.try_with(|met| met.borrow().get(&id).copied()) {
            return schema;
        }
        let schema: &Self = match layout() {
            Layout::Pointer(target) => *target,
            layout => {
                let fieldless: Option<&Type> = layout.declared().filter(|ty| ty.is_fieldless);
                let new = || &*Box::leak(Box::new(Self { name, layout, fieldless, finiteness: OnceLock::new() }));
                lock(&ALL).entry(id).or_insert_with(new)
            }
        };
        let _ = MET.try_with(|met| met.borrow_mut().insert(id, schema));
        schema
    }

    pub(crate) fn name(&self) -> String {
        without_modules(self.name)
    }

    #[inline]
    pub(crate) fn finiteness(&'static self) -> Finiteness {
        *self.finiteness.get_or_init(|| self.classify())
    }

    fn classify(&'static self) -> Finiteness {
        let mut has_parts: bool = false;
        match self.is_finite(&mut FxHashMap::default(), &mut has_parts) {
            true => Finiteness::Whole,
            false if has_parts => Finiteness::Parts,
            false => Finiteness::None,
        }
    }

    /// Visits this type and each inside it, and sets `has_parts` if any is finite or an array. A type that is met
    /// inside itself is recursive, and is still `known` as `false`. This recurses only as deep as the program's types
    /// nest.
    fn is_finite(&'static self, known: &mut FxHashMap<*const Self, bool>, has_parts: &mut bool) -> bool {
        if let Some(&is_finite) = known.get(&std::ptr::from_ref(self)) {
            return is_finite;
        }
        known.insert(self, false);
        let mut is_finite: bool = !matches!(self.layout, Layout::Opaque | Layout::List(_));
        for part in self.parts() {
            is_finite &= part.is_finite(known, has_parts);
        }
        known.insert(self, is_finite);
        *has_parts |= is_finite || matches!(self.layout, Layout::Array(..));
        is_finite
    }

    fn parts(&self) -> Vec<&'static Self> {
        match &self.layout {
            Layout::Opaque | Layout::Pointer(_) | Layout::Bool => Vec::new(),
            Layout::List(item) | Layout::Array(item, _) => vec![**item],
            Layout::Tuple(fields) => fields.iter().map(|field| **field).collect(),
            Layout::Data(variants) => variants.iter().flat_map(|(_, fields)| fields).map(|field| **field).collect(),
        }
    }
}

/// Where a relation keeps what [`Of::schema`] gave.
pub type SchemaCache = OnceLock<Option<&'static Schema>>;

impl<T: Logic> Of<T> {
    /// The schema of a declared type, if at least `least` of it is finite.
    #[inline(always)]
    pub fn schema(self, least: Finiteness, cache: Option<&SchemaCache>) -> Option<&'static Schema> {
        if least == Finiteness::Whole && !T::__TARGET_MAY_BE_FINITE {
            return None;
        }
        let find = || Some(Schema::of::<T>()).filter(|schema| schema.finiteness() >= least);
        cache.map_or_else(find, |cache| *cache.get_or_init(find))
    }

    /// For an unsigned integer, or lists of those: how many levels of lists there are.
    #[inline(always)]
    pub fn unsigned_depth(self) -> &'static Option<u32> {
        const { &T::__UNSIGNED_DEPTH }
    }
}

// Method lookup lands here for a type that only goes into terms, such as `&str`.
impl<T: ?Sized> Typed<T> {
    /// As [`Of::schema`].
    pub fn schema(&self, _: Finiteness, _: Option<&SchemaCache>) -> Option<&'static Schema> {
        None
    }

    /// As [`Of::unsigned_depth`].
    pub fn unsigned_depth(&self) -> &'static Option<u32> {
        &None
    }
}
