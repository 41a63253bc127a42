//! Everything that converts to a list.
//!
//! Sets and maps are lists in the order of terms, whatever order the collection has.
//!
//! `__encode` and `__decode` are the conversions proper; their [`Nesting`] keeps a deep value off the stack.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};

use super::nesting::{Nesting, Outcome};
use super::schema::Layout;
use super::{Form, Logic, ToTerm, mismatch, through_nesting};
use crate::term::{Error, ErrorKind, Ranking, Term, View};

fn encode_entry<'a, K: ToTerm, V: ToTerm>((key, value): (&'a K, &'a V), nesting: &mut Nesting<'a>) -> Outcome<Term> {
    let (key, value) = (key.__encode(nesting), value.__encode(nesting));
    Ok(Term::tuple([key?, value?]))
}

fn as_given(_: &mut [Term]) -> Result<(), Error> {
    Ok(())
}

fn sort_items(items: &mut [Term]) -> Result<(), Error> {
    Ranking::sort(items, Ranking::compare)
}

/// As [`sort_items`], but quicker, since the keys alone seldom tie.
fn sort_entries(entries: &mut [Term]) -> Result<(), Error> {
    Ranking::sort(entries, |ranking, one, other| match (one.view(), other.view()) {
        (View::Tuple([our_key, ours]), View::Tuple([their_key, theirs])) => {
            ranking.compare(our_key, their_key).then_with(|| ranking.compare(ours, theirs))
        }
        _ => unreachable!("an entry is a pair"),
    })
}

/// Each row is `[generics] type as kind of item: how to encode an item, how to order the items, form as a record`.
macro_rules! encode_as_list {
    ($([$($generics:tt)*] $rust:ty as $item:ty: $encode:expr, $arrange:expr, $form:expr;)+) => {$(
        impl<$($generics)*> ToTerm for $rust {
            type Kind = Vec<$item>;
            through_nesting!(to_term);

            fn __encode<'a>(&'a self, nesting: &mut Nesting<'a>) -> Outcome<Term> {
                let mut items = nesting.each(self.iter(), $encode)?;
                $arrange(&mut items)?;
                Ok(Term::list(items))
            }

            fn __form(&self) -> Form {
                $form
            }
        }
    )+};
}

encode_as_list! {
    [T: ToTerm] [T] as T::Kind: T::__encode, as_given, T::__form_of_list();
    [T: ToTerm, const N: usize] [T; N] as T::Kind: T::__encode, as_given, T::__form_of_list();
    [T: ToTerm] Vec<T> as T::Kind: T::__encode, as_given, T::__form_of_list();
    [T: ToTerm] VecDeque<T> as T::Kind: T::__encode, as_given, T::__form_of_list();
    [T: ToTerm] BTreeSet<T> as T::Kind: T::__encode, sort_items, Form::Open;
    [T: ToTerm, S] HashSet<T, S> as T::Kind: T::__encode, sort_items, Form::Open;
    [K: ToTerm, V: ToTerm] BTreeMap<K, V> as (K::Kind, V::Kind): encode_entry, sort_entries, Form::Map;
    [K: ToTerm, V: ToTerm, S] HashMap<K, V, S> as (K::Kind, V::Kind): encode_entry, sort_entries, Form::Map;
}

impl<T: Logic> Logic for Vec<T> {
    through_nesting!(from_term);

    fn __decode<'a>(term: &'a Term, nesting: &mut Nesting<'a>) -> Outcome<Self> {
        let View::List(list) = term.view() else { return Err(mismatch::<Self>(term).into()) };
        match list.tail() {
            Some(tail) => Err(mismatch::<Self>(tail).into()),
            None => nesting.each(list.items(), T::__decode),
        }
    }

    fn __layout() -> Layout {
        Layout::List(T::__part())
    }

    const __UNSIGNED_DEPTH: Option<u32> = if let Some(depth) = T::__UNSIGNED_DEPTH { Some(depth + 1) } else { None };
}

impl<T: Logic, const N: usize> Logic for [T; N] {
    through_nesting!(from_term);

    fn __decode<'a>(term: &'a Term, nesting: &mut Nesting<'a>) -> Outcome<Self> {
        Vec::__decode(term, nesting)?.try_into().map_err(|_| mismatch::<Self>(term).into())
    }

    fn __layout() -> Layout {
        Layout::Array(T::__part(), N)
    }

    const __MAY_BE_FINITE: bool = T::__MAY_BE_FINITE;
    const __UNSIGNED_DEPTH: Option<u32> = Vec::<T>::__UNSIGNED_DEPTH;
}

macro_rules! decode_from_list {
    ($([$($generics:tt)*] $rust:ty as $item:ty;)+) => {$(
        impl<$($generics)*> Logic for $rust {
            through_nesting!(from_term);

            fn __decode<'a>(term: &'a Term, nesting: &mut Nesting<'a>) -> Outcome<Self> {
                // A set or map may write its items back in another order.
                nesting.may_differ = true;
                let items = Vec::<$item>::__decode(term, nesting)?;
                let (count, collected) = (items.len(), Self::from_iter(items));
                if collected.len() == count { Ok(collected) } else { Err(repeated_key(term).into()) }
            }

            fn __layout() -> Layout {
                Layout::List(<$item>::__part())
            }
        }
    )+};
}

decode_from_list! {
    [T: Logic] VecDeque<T> as T;
    [T: Logic + Ord] BTreeSet<T> as T;
    [T: Logic + Eq + Hash, S: BuildHasher + Default + 'static] HashSet<T, S> as T;
    [K: Logic + Ord, V: Logic] BTreeMap<K, V> as (K, V);
    [K: Logic + Eq + Hash, V: Logic, S: BuildHasher + Default + 'static] HashMap<K, V, S> as (K, V);
}

fn repeated_key(term: &Term) -> Error {
    let message = format!("`{}` repeats a key, so a set or map would lose part of it", term.abridged());
    Error::new(ErrorKind::Conversion, message)
}
