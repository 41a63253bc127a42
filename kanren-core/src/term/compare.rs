//! Equality, order and hashing, all read off one flat sequence of tokens so that they agree and do not recurse.
//!
//! `[x, (1, x)]` is `Pair, Var(0), Pair, Tuple(2), Int(1), Var(0), Nil`. Variables are numbered as they appear, so
//! terms compare up to renaming. Two terms are ordered by the first tokens that differ.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::{BigInt, Constructor, Declaration, Namer, Repr, Term, Type, View};

/// One node of a term, in prefix order. But for what [`KnownTypes::order`] says, the order of the variants is that of
/// terms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Token<'a> {
    Wildcard,
    Var(usize),
    Bool(bool),
    Int(i64),
    BigInt(&'a BigInt),
    /// The bits.
    Float(u64),
    Char(char),
    Str(&'a str),
    Symbol(&'a str),
    Nil,
    Pair,
    Tuple(usize),
    /// The id of the constructor.
    Data(u32),
}

/// The types whose declarations a comparison goes by: those that were registered first, up to this many. So a type that
/// another thread registers does not change the order in the middle of a sort.
#[derive(Clone, Copy)]
pub(super) struct KnownTypes {
    count: usize,
}

impl KnownTypes {
    /// For `Term`'s own order, which must not change while the process runs.
    const NONE: Self = Self { count: 0 };

    pub(super) fn now() -> Self {
        Self { count: Type::count() }
    }

    pub(super) fn declaration(self, constructor: &Constructor) -> Option<&Declaration> {
        constructor.declaration().filter(|declaration| declaration.ty.number < self.count)
    }

    pub(super) fn first_difference<'a, T>(self, ours: &'a Term<T>, theirs: &'a Term<T>) -> Option<[Token<'a>; 2]> {
        // No term's tokens are the start of another's, so two that agree all the way end together.
        Tokens::of(ours, self).zip(Tokens::of(theirs, self)).find(|(ours, theirs)| ours != theirs).map(Into::into)
    }

    /// The order of two terms whose tokens first differ in these. Numbers go by value. Variants go by their type, then
    /// by their rank if the type is known, and then by name.
    pub(super) fn order(self, difference: [Token<'_>; 2]) -> Ordering {
        // Ids depend on the process, so they take no part.
        let place = |id| {
            let constructor: &Constructor = Constructor::by_id(id);
            let rank: Option<usize> = self.declaration(constructor).map(|declaration| declaration.rank);
            (&constructor.identity.type_path, rank, &constructor.identity)
        };
        match difference {
            [Token::Data(ours), Token::Data(theirs)] => place(ours).cmp(&place(theirs)),
            [Token::Float(ours), Token::Float(theirs)] => f64::from_bits(ours).total_cmp(&f64::from_bits(theirs)),
            [Token::Int(ours), Token::Float(theirs)] => {
                let rounded: f64 = ours as f64;
                against_float(rounded, i128::from(ours).cmp(&(rounded as i128)), f64::from_bits(theirs))
            }
            [Token::BigInt(ours), Token::Float(theirs)] => {
                against_float(ours.rounded(), ours.rounding(), f64::from_bits(theirs))
            }
            [Token::BigInt(ours), Token::Int(_)] if ours.is_positive() => Ordering::Greater,
            [Token::BigInt(_), Token::Int(_)] => Ordering::Less,
            [ours @ Token::Float(_), theirs @ (Token::Int(_) | Token::BigInt(_))]
            | [ours @ Token::Int(_), theirs @ Token::BigInt(_)] => self.order([theirs, ours]).reverse(),
            [ours, theirs] => ours.cmp(&theirs),
        }
    }
}

/// The order of an integer and a float: by exact value, and the integer first if that is the same. A NaN is at the end
/// that its sign says. `rounding` is how the integer compares with its `rounded` value.
fn against_float(rounded: f64, rounding: Ordering, float: f64) -> Ordering {
    match rounded.partial_cmp(&float) {
        Some(order) => order.then(rounding).then(Ordering::Less),
        None => 0_f64.total_cmp(&float),
    }
}

struct Tokens<'a> {
    /// The next node. It is kept out of `later`, so that an atom allocates nothing.
    next: Option<View<'a>>,
    later: Vec<View<'a>>,
    namer: Namer,
    known: KnownTypes,
}

impl<'a> Tokens<'a> {
    fn of<T>(term: &'a Term<T>, known: KnownTypes) -> Self {
        Self { next: Some(term.view()), later: Vec::new(), namer: Namer::default(), known }
    }

    fn descend(&mut self, mut fields: impl DoubleEndedIterator<Item = &'a Term>) {
        self.next = fields.next().map(Term::view);
        self.later.extend(fields.rev().map(Term::view));
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        Some(match self.next.take().or_else(|| self.later.pop())? {
            View::Wildcard => Token::Wildcard,
            View::Var(var) => Token::Var(self.namer.number(var)),
            View::Bool(value) => Token::Bool(value),
            View::Int(value) => Token::Int(value),
            View::BigInt(value) => Token::BigInt(value),
            View::Float(value) => Token::Float(value.to_bits()),
            View::Char(value) => Token::Char(value),
            View::Str(text) => Token::Str(text),
            View::Symbol(name) => Token::Symbol(name),
            View::List(list) => {
                let Some((first, rest)) = list.split_first() else { return Some(Token::Nil) };
                self.next = Some(first);
                self.later.push(rest);
                Token::Pair
            }
            View::Tuple(fields) => {
                self.descend(fields.iter());
                Token::Tuple(fields.len())
            }
            View::Data(data) => {
                // Fields come in declared order if the type is known, and otherwise in the order that the heap has
                // them.
                let declared: Option<&Declaration> = self.known.declaration(data.constructor);
                let place = |at| declared.map_or(at, |declaration| declaration.constructor.place(at));
                self.descend((0..data.fields().len()).map(|at| data.field_in_layout(place(at))));
                Token::Data(data.constructor.id)
            }
        })
    }
}

impl<T> PartialEq for Term<T> {
    fn eq(&self, other: &Self) -> bool {
        Tokens::of(self, KnownTypes::NONE).eq(Tokens::of(other, KnownTypes::NONE))
    }
}

impl<T> Eq for Term<T> {}

impl<T> Ord for Term<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.integer_order(other).unwrap_or_else(|| {
            KnownTypes::NONE
                .first_difference(self, other)
                .map_or(Ordering::Equal, |tokens| KnownTypes::NONE.order(tokens))
        })
    }
}

impl<T> Term<T> {
    /// The usual case, which needs no tokens.
    #[inline(always)]
    pub(super) fn integer_order(&self, other: &Self) -> Option<Ordering> {
        if let (Repr::Int(ours), Repr::Int(theirs)) = (&self.repr, &other.repr) { Some(ours.cmp(theirs)) } else { None }
    }
}

impl<T> PartialOrd for Term<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Hash for Term<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Tokens::of(self, KnownTypes::NONE).for_each(|token| token.hash(state));
    }
}
