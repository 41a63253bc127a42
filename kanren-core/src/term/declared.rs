//! Rust types as `#[derive(Logic)]` describes them. The first use of a type registers all its constructors together,
//! for the whole process: it interns them, and gives each its [`Declaration`]. A type *pins* its name with
//! `#[logic(name)]`.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Constructor, Error, ErrorKind, Identity, lock, sorting};

/// The paths and names that types have taken. The lock is held throughout a registration.
static PATHS: Mutex<FxHashSet<String>> = Mutex::new(FxHashSet::with_hasher(FxBuildHasher));
/// See [`Type::count`].
static REGISTERED: AtomicUsize = AtomicUsize::new(0);

/// A type with `N` constructors, as `#[derive(Logic)]` writes it into a `static`.
pub struct Declared<const N: usize> {
    variants: [DeclaredVariant; N],
    is_pinned: bool,
    constructors: OnceLock<[&'static Constructor; N]>,
    /// For each constructor, its key in the heap once a step has asked for that, and until then zero.
    pub keys: [AtomicU32; N],
}

/// A struct, or one variant of an enum.
pub struct DeclaredVariant {
    /// Without its type.
    pub name: &'static str,
    /// Their names or their number.
    pub fields: Fields,
    /// The discriminant, if one is written.
    pub discriminant: Option<i128>,
}

/// The fields of a [`DeclaredVariant`].
pub enum Fields {
    /// This many, by position.
    Positional(u8),
    /// By name.
    Named(&'static [&'static str]),
}

/// What a registered type says of one of its constructors.
#[derive(Clone, Copy)]
pub(crate) struct Declaration {
    pub(crate) ty: &'static Type,
    /// How many of the type's variants are written before it.
    pub(crate) position: usize,
    /// How many of the type's variants have a lower discriminant. This is the order of `#[derive(PartialOrd)]`.
    pub(crate) rank: usize,
    /// As `as i64` gives it.
    pub(crate) discriminant: i64,
    /// With its fields in declared order.
    pub(super) constructor: &'static Constructor,
}

/// A registered struct or enum.
pub(crate) struct Type {
    /// In the order in which they are written.
    pub(crate) variants: Box<[&'static Constructor]>,
    pub(crate) naming: Naming,
    /// Whether no variant has a field.
    pub(crate) is_fieldless: bool,
    /// How many types were registered before this one.
    pub(super) number: usize,
}

/// What stored terms know a type by.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Naming {
    /// Only its Rust path, which may change.
    Path,
    /// The name in `#[logic(name)]`.
    Pinned,
    /// Nothing: it pins a name that another type has.
    Taken,
}

impl<const N: usize> Declared<N> {
    /// Describes a type. `is_pinned` says that [`get`](Self::get) is given the name in `#[logic(name)]`.
    pub const fn new(variants: [DeclaredVariant; N], is_pinned: bool) -> Self {
        Self { variants, is_pinned, constructors: OnceLock::new(), keys: [const { AtomicU32::new(0) }; N] }
    }

    /// Constructor `at` of the type, which is named `type_name`, with or without type arguments.
    #[inline]
    pub fn get(&self, at: usize, type_name: &'static str) -> &'static Constructor {
        self.constructors.get().unwrap_or_else(|| self.register(type_name))[at]
    }

    #[cold]
    fn register(&self, type_name: &'static str) -> &[&'static Constructor; N] {
        self.constructors.get_or_init(|| {
            let ty: &Type = Type::register(type_name, &self.variants, self.is_pinned);
            std::array::from_fn(|at| ty.variants[at])
        })
    }
}

impl DeclaredVariant {
    fn constructor(&self, type_path: &str) -> &'static Constructor {
        let (arity, field_names) = match self.fields {
            Fields::Positional(arity) => (arity, Vec::new()),
            Fields::Named(names) => (names.len() as u8, names.iter().map(|&name| name.to_owned()).collect()),
        };
        let identity = Identity { type_path: type_path.to_owned(), name: self.name.to_owned(), arity, field_names };
        let first = Constructor::intern(identity.clone()).expect("a process has room for a million constructors");
        match first.positions_of(&identity.field_names) {
            None => first,
            places => Constructor::leak(first.id, identity, places),
        }
    }
}

impl Type {
    #[cold]
    fn register(type_name: &str, variants: &[DeclaredVariant], is_pinned: bool) -> &'static Self {
        let (mut paths, mut path) = (lock(&PATHS), without_arguments(type_name).to_owned());
        let naming: Naming = match (is_pinned, paths.contains(&path)) {
            (false, _) => Naming::Path,
            (true, false) => Naming::Pinned,
            (true, true) => Naming::Taken,
        };
        // Types in two blocks of one function, or in two versions of one crate, have one path. Each later one gets a
        // `'` more.
        while !paths.insert(path.clone()) {
            path.push('\'');
        }
        let constructors = variants.iter().map(|variant| variant.constructor(&path)).collect();
        let is_fieldless: bool =
            variants.iter().all(|own| matches!(own.fields, Fields::Positional(0) | Fields::Named([])));
        let ty: &Self =
            Box::leak(Box::new(Self { variants: constructors, naming, is_fieldless, number: Self::count() }));

        let discriminants: Vec<i128> = discriminants(variants);
        let mut sorted: Vec<i128> = discriminants.clone();
        sorting::sort_by(&mut sorted, Ord::cmp);
        for (position, (&constructor, discriminant)) in ty.variants.iter().zip(discriminants).enumerate() {
            let rank: usize = sorted.partition_point(|&other| other < discriminant);
            let declaration = Declaration { ty, position, rank, discriminant: discriminant as i64, constructor };
            // If the fields were first met in another order, the interned constructor is a second one with this id.
            for same in [constructor, Constructor::by_id(constructor.id)] {
                same.declaration.get_or_init(|| declaration);
            }
        }
        REGISTERED.fetch_add(1, SeqCst);
        ty
    }

    /// How many types have been registered in full.
    pub(super) fn count() -> usize {
        REGISTERED.load(SeqCst)
    }
}

/// A variant without a written discriminant has one more than the variant before it.
fn discriminants(variants: &[DeclaredVariant]) -> Vec<i128> {
    let follow = |previous: &mut i128, variant: &DeclaredVariant| {
        *previous = variant.discriminant.unwrap_or(previous.wrapping_add(1));
        Some(*previous)
    };
    variants.iter().scan(-1, follow).collect()
}

impl Constructor {
    /// Refuses a constructor whose type pins a name that another type has, since stored data could be of either.
    #[inline]
    pub fn check_name(&self) -> Result<(), Error> {
        let is_taken: bool = self.declaration().is_some_and(|declaration| declaration.ty.naming == Naming::Taken);
        if is_taken { Err(self.name_taken()) } else { Ok(()) }
    }

    #[cold]
    fn name_taken(&self) -> Error {
        let (name, type_name) = (&self.identity.name, self.identity.type_path.trim_end_matches('\''));
        let message: String = format!(
            "the type of `{name}` has the name \"{type_name}\", which another type has already; \
             give each a `#[logic(name = \"…\")]` of its own"
        );
        Error::new(ErrorKind::Conversion, message)
    }
}

/// Cuts the final `<...>`. Earlier ones belong to the path of a type declared inside a method.
fn without_arguments(type_name: &str) -> &str {
    if !type_name.ends_with('>') {
        return type_name;
    }
    let mut depth = 0;
    for (at, character) in type_name.char_indices().rev() {
        match character {
            // The `>` of `->` closes nothing.
            '>' if !type_name[..at].ends_with('-') => depth += 1,
            '<' if depth == 1 => return &type_name[..at],
            '<' => depth -= 1,
            _ => {}
        }
    }
    type_name
}
