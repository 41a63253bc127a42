//! The structs and enum variants that terms are made of, numbered once for the whole process.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, OnceLock};

use super::lock;

const PAGE: usize = 1 << 10;
/// Constructors are numbered from here; lower numbers are the machine's own.
const FIRST_ID: usize = 16;

type Page = Box<[OnceLock<&'static Constructor>]>;
static BY_ID: [OnceLock<Page>; PAGE] = [const { OnceLock::new() }; PAGE];
static BY_NAME: Mutex<BTreeMap<Identity, &'static Constructor>> = Mutex::new(BTreeMap::new());
static DECLARED: Mutex<BTreeSet<(String, &str)>> = Mutex::new(BTreeSet::new());

/// A struct, or one variant of an enum. All instances of a generic type share their constructors.
pub struct Constructor {
    pub(crate) id: u32,
    pub(crate) identity: Identity,
}

/// Constructors are told apart by name, so that a stored term finds its constructor again.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Identity {
    pub(crate) type_path: String,
    pub(crate) name: String,
    pub(crate) arity: u8,
    /// Empty when the fields are positional.
    pub(crate) field_names: Vec<String>,
}

impl Constructor {
    /// The constructor with this identity; `None` once about a million exist.
    pub(crate) fn intern(identity: Identity) -> Option<&'static Self> {
        let mut by_name = lock(&BY_NAME);
        if let Some(known) = by_name.get(&identity) {
            return Some(known);
        }
        let id = FIRST_ID + by_name.len();
        let page = BY_ID.get(id / PAGE)?.get_or_init(|| (0..PAGE).map(|_| OnceLock::new()).collect());
        let new: &Self = page[id % PAGE].get_or_init(|| Box::leak(Box::new(Self { id: id as u32, identity })));
        by_name.insert(new.identity.clone(), new);
        Some(new)
    }

    /// The constructor with this identity, if it exists already.
    #[cfg(feature = "serde")]
    pub(crate) fn find(identity: &Identity) -> Option<&'static Self> {
        lock(&BY_NAME).get(identity).copied()
    }

    pub(crate) fn by_id(id: u32) -> &'static Self {
        let id = id as usize;
        BY_ID[id / PAGE].get().and_then(|page| page[id % PAGE].get()).expect("ids come from interned constructors")
    }

    #[inline]
    pub(crate) fn arity(&self) -> usize {
        self.identity.arity.into()
    }
}

/// The fields of a [`Declared`] constructor.
pub enum Fields {
    /// This many, by position.
    Positional(u8),
    /// By name.
    Named(&'static [&'static str]),
}

/// A constructor as `#[derive(Logic)]` writes it into a `static`.
pub struct Declared {
    name: &'static str,
    fields: Fields,
    interned: OnceLock<&'static Constructor>,
}

impl Declared {
    /// Describes the struct or variant `name`.
    pub const fn new(name: &'static str, fields: Fields) -> Self {
        Self { name, fields, interned: OnceLock::new() }
    }

    /// The constructor, which belongs to the type named `type_name`, with or without type arguments.
    #[inline]
    pub fn get(&self, type_name: &'static str) -> &'static Constructor {
        self.interned.get_or_init(|| self.intern(type_name))
    }

    #[cold]
    fn intern(&self, type_name: &str) -> &'static Constructor {
        let (arity, field_names) = match self.fields {
            Fields::Positional(arity) => (arity, Vec::new()),
            Fields::Named(names) => (names.len() as u8, names.iter().map(|&name| name.to_owned()).collect()),
        };
        let mut type_path = without_arguments(type_name).to_owned();
        // Types in two blocks of one function, or in two versions of one crate, have one path and must stay apart.
        let mut declared = lock(&DECLARED);
        while !declared.insert((type_path.clone(), self.name)) {
            type_path.push('\'');
        }
        Constructor::intern(Identity { type_path, name: self.name.to_owned(), arity, field_names })
            .expect("a process has room for a million constructors")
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
            '>' if !type_name[..at].ends_with('-') => depth += 1,
            '<' if depth == 1 => return &type_name[..at],
            '<' => depth -= 1,
            _ => {}
        }
    }
    type_name
}
