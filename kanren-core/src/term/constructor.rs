//! The structs and enum variants that terms are made of, numbered once for the whole process.
//!
//! Named fields match by name, but a run's heap holds fields by position, and stored data may arrive before its type is
//! first used. So the order that the process meets first is the *layout*, which the heap, hashing and equality follow.
//! A type that declares another order gets a second `Constructor` with the same id, whose `places` lead to the layout.

use std::any::Any;
use std::panic::RefUnwindSafe;
use std::sync::{LazyLock, Mutex, OnceLock};

use super::{Declaration, SeededMap, Term, lock, sorting};

const PAGE: usize = 1 << 10;

type Page = Box<[OnceLock<&'static Constructor>]>;
/// Pages are made as they are needed, and reading takes no lock.
static BY_ID: [OnceLock<Page>; PAGE] = [const { OnceLock::new() }; PAGE];
/// The keys have their field names sorted.
static BY_NAME: LazyLock<Mutex<SeededMap<Identity, &'static Constructor>>> = LazyLock::new(Mutex::default);

/// A struct, or one variant of an enum. All instances of a generic type share their constructors.
pub struct Constructor {
    pub(crate) id: u32,
    pub(crate) identity: Identity,
    /// The position of each field in the layout, if that has another order.
    pub(crate) places: Option<Box<[u8]>>,
    pub(super) declaration: OnceLock<Declaration>,
    /// What to run, if it stands for a relation that is passed as an argument.
    pub(crate) relation: OnceLock<&'static dyn Attachment>,
}

/// A relation's code, whose type belongs to the search and cannot be named in this layer.
pub(crate) trait Attachment: Any + Send + Sync + RefUnwindSafe {}

/// Constructors are told apart by name, so that a stored term finds its constructor again.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Identity {
    pub(crate) type_path: String,
    pub(crate) name: String,
    pub(crate) arity: u8,
    /// Empty when the fields are positional.
    pub(crate) field_names: Vec<String>,
}

impl Identity {
    fn sorted(&self) -> Self {
        let mut sorted: Self = self.clone();
        sorting::sort_by(&mut sorted.field_names, Ord::cmp);
        sorted
    }
}

impl Constructor {
    /// Constructors are numbered from here; lower numbers are the machine's own.
    pub(crate) const FIRST_ID: u32 = 3 << 14;

    /// The constructor with this identity, with its fields in the order of the layout. `None` once about a million
    /// exist.
    pub(crate) fn intern(identity: Identity) -> Option<&'static Self> {
        let (key, mut by_name) = (identity.sorted(), lock(&BY_NAME));
        if let Some(known) = by_name.get(&key) {
            return Some(known);
        }
        let id = Self::FIRST_ID as usize + by_name.len();
        let page = BY_ID.get(id / PAGE)?.get_or_init(|| (0..PAGE).map(|_| OnceLock::new()).collect());
        let new: &Self = page[id % PAGE].get_or_init(|| Self::leak(id as u32, identity, None));
        by_name.insert(key, new);
        Some(new)
    }

    /// A constructor that lasts for the process, and is in neither table.
    pub(super) fn leak(id: u32, identity: Identity, places: Option<Box<[u8]>>) -> &'static Self {
        Box::leak(Box::new(Self { id, identity, places, declaration: OnceLock::new(), relation: OnceLock::new() }))
    }

    /// Whether [`intern`](Self::intern) would keep nothing new.
    #[cfg(feature = "serde")]
    pub(crate) fn exists(identity: &Identity) -> bool {
        lock(&BY_NAME).contains_key(&identity.sorted())
    }

    /// The constructor with this id, with its fields in the order of the layout.
    pub(crate) fn by_id(id: u32) -> &'static Self {
        let id = id as usize;
        BY_ID[id / PAGE].get().and_then(|page| page[id % PAGE].get()).expect("ids come from interned constructors")
    }

    #[inline]
    pub(crate) fn arity(&self) -> usize {
        self.identity.arity.into()
    }

    /// What its Rust type says of it. `None` if it comes from stored data, and no type in use declares it.
    #[inline]
    pub(crate) fn declaration(&self) -> Option<&Declaration> {
        self.declaration.get()
    }

    /// The same constructor with its fields in declared order, if that is known.
    #[inline]
    pub(crate) fn as_declared(&'static self) -> &'static Self {
        self.declaration().map_or(self, |declaration| declaration.constructor)
    }

    /// Where this constructor has each of `names`, which are its fields in some order. `None` if the order is its own.
    pub(crate) fn positions_of(&self, names: &[String]) -> Option<Box<[u8]>> {
        let own: &[String] = &self.identity.field_names;
        let position = |name| own.iter().position(|field| field == name).expect("the fields are the same") as u8;
        (own != names).then(|| names.iter().map(position).collect())
    }

    /// The position in the layout of this constructor's field `at`.
    #[inline(always)]
    pub(crate) fn place(&self, at: usize) -> usize {
        self.places.as_ref().map_or(at, |places| places[at].into())
    }

    /// Which of this constructor's fields the layout has at `place`.
    #[inline(always)]
    pub(crate) fn field_at(&self, place: usize) -> usize {
        let Some(places) = &self.places else { return place };
        places.iter().position(|&own| usize::from(own) == place).expect("each place has a field")
    }
}

impl Term {
    /// The struct or variant whose `fields` are given in the order of the layout.
    #[inline]
    pub(crate) fn from_layout(constructor: &'static Constructor, fields: Vec<Term>) -> Self {
        let constructor: &Constructor = constructor.as_declared();
        match &constructor.places {
            None => Self::data(constructor, fields),
            Some(places) => Self::data(constructor, places.iter().map(|&at| fields[usize::from(at)].clone()).collect()),
        }
    }
}
