//! The engine's own data in the heap.
//!
//! What a branch needs lives in the heap, so that the trail and the collector look after it. Each kind of record is
//! declared once, with [`record!`], and is reached through a typed pointer. None is ever part of a term.

use std::marker::PhantomData;

use super::{Heap, Word, tag};

/// A value that fits in one word.
pub(crate) trait Field: Copy {
    fn word(self) -> Word;

    fn from_word(word: Word) -> Self;
}

/// A value that fits in a fixed number of cells.
pub(crate) trait Record: Copy {
    const LEN: usize;

    fn read(cells: &[Word]) -> Self;

    fn write(self, cells: &mut [Word]);
}

/// Makes a struct a [`Record`], or a newtype or a plain enum a [`Field`].
macro_rules! record {
    ($($(#[$about:meta])* $visibility:vis $keyword:ident $name:ident $body:tt)+) => {
        $($crate::machine::record!(@one $keyword [$(#[$about])* #[derive(Clone, Copy)] $visibility] $name $body);)+
    };
    (@one struct [$($head:tt)*] $name:ident {$($(#[$about:meta])* $visibility:vis $field:ident: $ty:ty),* $(,)?}) => {
        $($head)* struct $name { $($(#[$about])* $visibility $field: $ty),* }

        impl $crate::machine::Record for $name {
            const LEN: usize = 0 $(+ <$ty>::LEN)*;

            #[inline(always)]
            fn read(_cells: &[$crate::machine::Word]) -> Self {
                $(let ($field, _cells) = (<$ty as $crate::machine::Record>::read(_cells), &_cells[<$ty>::LEN..]);)*
                Self { $($field),* }
            }

            #[inline(always)]
            fn write(self, _cells: &mut [$crate::machine::Word]) {
                $($crate::machine::Record::write(self.$field, _cells); let _cells = &mut _cells[<$ty>::LEN..];)*
            }
        }
    };
    (@one struct [$($head:tt)*] $name:ident ($visibility:vis $ty:ty)) => {
        $($head)* struct $name($visibility $ty);

        $crate::machine::record!(@field [] $name, |this| $crate::machine::Field::word(this.0), |word| {
            Self($crate::machine::Field::from_word(word))
        });
    };
    (@one enum [$($head:tt)*] $name:ident {$($(#[$about:meta])* $variant:ident),+ $(,)?}) => {
        $($head)* enum $name { $($(#[$about])* $variant),+ }

        $crate::machine::record!(@field [] $name, |this| $crate::machine::Word::small(this as i64), |word| {
            [$(Self::$variant),+][word.as_small() as usize]
        });
    };
    (@field [$($generics:tt)*] $ty:ty, |$this:ident| $to:expr, |$word:ident| $from:expr) => {
        impl<$($generics)*> $crate::machine::Field for $ty {
            #[inline(always)]
            fn word(self) -> $crate::machine::Word {
                let $this = self;
                $to
            }

            #[inline(always)]
            fn from_word($word: $crate::machine::Word) -> Self {
                $from
            }
        }
    };
}
pub(crate) use record;

record!(@field [] Word, |this| this, |word| word);
record!(@field [] bool, |this| Word::bool(this), |word| word == Word::bool(true));
// Numbers in records must fit in 60 bits.
record!(@field [] i64, |this| Word::small(this), |word| word.as_small());
record!(@field [] u32, |this| Word::small(this.into()), |word| word.as_small() as Self);
record!(@field [] u64, |this| Word::small(this as i64), |word| word.as_small() as Self);
record!(@field [] usize, |this| Word::small(this as i64), |word| word.as_small() as Self);
record!(@field [F: Field] Option<F>, |this| this.map_or(Word::NONE, F::word), |word| {
    (word != Word::NONE).then(|| F::from_word(word))
});

impl<F: Field> Record for F {
    const LEN: usize = 1;

    #[inline(always)]
    fn read(cells: &[Word]) -> Self {
        Self::from_word(cells[0])
    }

    #[inline(always)]
    fn write(self, cells: &mut [Word]) {
        cells[0] = self.word();
    }
}

impl<const N: usize> Record for [Word; N] {
    const LEN: usize = N;

    #[inline(always)]
    fn read(cells: &[Word]) -> Self {
        *cells.first_chunk().expect("the record has `N` words")
    }

    #[inline(always)]
    fn write(self, cells: &mut [Word]) {
        cells[..N].copy_from_slice(&self);
    }
}

/// A header, and what follows it.
impl<A: Record, B: Record> Record for (A, B) {
    const LEN: usize = A::LEN + B::LEN;

    #[inline(always)]
    fn read(cells: &[Word]) -> Self {
        (A::read(cells), B::read(&cells[A::LEN..]))
    }

    #[inline(always)]
    fn write(self, cells: &mut [Word]) {
        self.0.write(cells);
        self.1.write(&mut cells[A::LEN..]);
    }
}

/// Declares a word that points to a `T`.
macro_rules! pointer {
    ($($(#[$about:meta])* $name:ident: $tag:ident;)+) => {$(
        $(#[$about])*
        pub(crate) struct $name<T>(pub(super) Word, pub(super) PhantomData<fn() -> T>);

        impl<T> Copy for $name<T> {}

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        record!(@field [T] $name<T>, |this| this.0, |word| {
            debug_assert_eq!(word.tag(), tag::$tag);
            Self(word, PhantomData)
        });
    )+};
}

pointer! {
    /// A record in the heap. Its *label* is 20 bits that the pointer has room for.
    Ref: RECORD;
    /// A cell whose value each branch may change for itself.
    Slot: SLOT;
    /// A cell that all branches share.
    Common: SLOT;
    /// A Rust value that the heap keeps alive.
    Handle: OBJECT;
}

impl<R> PartialEq for Ref<R> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<R> Ref<R> {
    #[inline(always)]
    pub(crate) fn label(self) -> u32 {
        self.0.label()
    }

    /// The same cells as another record: a header, or the whole that its label says a header belongs to.
    #[inline(always)]
    pub(crate) fn cast<T>(self) -> Ref<T> {
        Ref(self.0, PhantomData)
    }
}

impl<T: Field> Slot<T> {
    /// What the slot holds in this branch. [`Machine::set`](super::Machine::set) changes that.
    #[inline(always)]
    pub(crate) fn get(self, heap: &Heap) -> T {
        T::from_word(heap.cells[self.0.index()])
    }
}

impl<T: Field> Common<T> {
    pub(crate) fn new(heap: &mut Heap, value: T) -> Self {
        Self(heap.slot(value).0, PhantomData)
    }

    pub(crate) fn get(self, heap: &Heap) -> T {
        T::from_word(heap.cells[self.0.index()])
    }

    pub(crate) fn set(self, heap: &mut Heap, value: T) {
        heap.cells[self.0.index()] = value.word();
    }
}

impl Heap {
    #[inline(always)]
    pub(crate) fn add<R: Record>(&mut self, record: R) -> Ref<R> {
        self.add_labelled(0, record, [])
    }

    /// Adds a record whose `label` tells what the `body` behind its `header` is.
    #[inline(always)]
    pub(crate) fn add_labelled<H: Record, B: Record>(&mut self, label: u32, header: H, body: B) -> Ref<H> {
        let (record, rest) = self.add_header(label, header, B::LEN);
        body.write(rest);
        record
    }

    /// As [`add_labelled`](Self::add_labelled), where the caller writes the body, of `length` words.
    #[inline(always)]
    pub(crate) fn add_header<H: Record>(&mut self, label: u32, header: H, length: usize) -> (Ref<H>, &mut [Word]) {
        let index: usize = self.allocate(H::LEN + length);
        let cells: &mut [Word] = &mut self.cells[index..index + H::LEN + length];
        header.write(cells);
        (Ref(Word::record(label, H::LEN + length, index), PhantomData), &mut cells[H::LEN..])
    }

    /// A copy of a record that starts with `header`, which has another.
    #[inline]
    pub(crate) fn with_header<R: Record>(&mut self, record: Ref<R>, header: R) -> Ref<R> {
        let (old, length): (usize, usize) = (record.0.index(), record.0.arity());
        let copy: Ref<R> = self.add_header(record.label(), header, length - R::LEN).0;
        self.cells.copy_within(old + R::LEN..old + length, copy.0.index() + R::LEN);
        copy
    }

    #[inline(always)]
    pub(crate) fn read<R: Record>(&self, record: Ref<R>) -> R {
        R::read(&self.cells[record.0.index()..record.0.index() + R::LEN])
    }

    /// Changes a record for every branch.
    #[inline(always)]
    pub(crate) fn overwrite<R: Record>(&mut self, record: Ref<R>, value: R) {
        value.write(&mut self.cells[record.0.index()..record.0.index() + R::LEN]);
    }

    /// The records of a chain, in which each tells the `next`.
    #[inline(always)]
    pub(crate) fn follow<R: Record>(
        &self,
        mut link: Option<Ref<R>>,
        next: impl Fn(R) -> Option<Ref<R>>,
    ) -> impl Iterator<Item = R> {
        std::iter::from_fn(move || Some(self.read(link?)).inspect(|&record| link = next(record)))
    }

    #[inline]
    pub(crate) fn slot<T: Field>(&mut self, value: T) -> Slot<T> {
        // Beside the value is the stamp of the last branch to trail a change, which need not trail another.
        let index: usize = self.append(&[value.word(), self.fresh.0]);
        Slot(Word::pointer(tag::SLOT, index), PhantomData)
    }
}
