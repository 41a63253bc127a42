//! What a Rust type says of its terms at run time: which values a finite type has, and where other types hold such parts.

use std::any::{TypeId, type_name};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::kind::{Of, Typed};
use super::{Logic, without_modules};
use crate::term::{Constructor, Type, lock};

/// One type, with its type arguments. Each has one for the life of the process.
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
    /// A pointer, whose terms are those of its target. No schema has this: it is the target's that is found.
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

    /// That of a struct or an enum.
    pub fn data(variants: &[Variant<'_>]) -> Self {
        Self::Data(
            variants
                .iter()
                .map(|&(constructor, fields)| (constructor, fields.iter().map(|part| part()).collect()))
                .collect(),
        )
    }
}

/// The schema of a field or an item. It is looked up late, since a type may hold itself.
pub type Part = LazyLock<&'static Schema>;

/// How much of a type a variable is held to.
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
        static ALL: Mutex<BTreeMap<TypeId, &'static Schema>> = Mutex::new(BTreeMap::new());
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
        let mut is_finite: FxHashMap<*const Self, bool> = FxHashMap::default();
        if self.visit(&mut is_finite) {
            return Finiteness::Whole;
        }
        let has_parts: bool = is_finite.values().any(|&is_finite| is_finite) || self.holds_array(&mut Vec::new());
        if has_parts { Finiteness::Parts } else { Finiteness::None }
    }

    /// Notes for this type, and each inside it, whether it is finite. One that is met inside itself is recursive, and still
    /// has its first note, `false`. This recurses only as deep as the program's types nest.
    fn visit(&'static self, is_finite: &mut FxHashMap<*const Self, bool>) -> bool {
        if let Some(&known) = is_finite.get(&std::ptr::from_ref(self)) {
            return known;
        }
        is_finite.insert(self, false);
        let infinite_parts: usize = self.parts().into_iter().filter(|part| !part.visit(is_finite)).count();
        let verdict: bool = infinite_parts == 0 && !matches!(self.layout, Layout::Opaque | Layout::List(_));
        is_finite.insert(self, verdict);
        verdict
    }

    fn holds_array(&'static self, seen: &mut Vec<*const Self>) -> bool {
        if seen.contains(&std::ptr::from_ref(self)) {
            return false;
        }
        seen.push(self);
        matches!(self.layout, Layout::Array(..)) || self.parts().into_iter().any(|part| part.holds_array(seen))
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
