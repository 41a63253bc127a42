//! Equality, order and hashing, all read off one flat sequence of tokens so that they agree and do not recurse.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::{Constructor, Error, ErrorKind, Namer, Repr, Term, View};

/// One node of a term, in prefix order. The order of the variants is the order of terms.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Token<'a> {
    Wildcard,
    Var(usize),
    Bool(bool),
    Int(i64),
    /// The bits, arranged to sort as `f64::total_cmp` does.
    Float(i64),
    Char(char),
    Str(&'a str),
    Symbol(&'a str),
    Nil,
    Pair,
    Tuple(usize),
    /// The id of the constructor. Ids depend on the process, so terms sort by its identity instead.
    Data(u32),
}

struct Tokens<'a> {
    next: Option<View<'a>>,
    later: Vec<View<'a>>,
    namer: Namer,
}

impl<'a> Tokens<'a> {
    fn of<T>(term: &'a Term<T>) -> Self {
        Self { next: Some(term.view()), later: Vec::new(), namer: Namer::default() }
    }

    fn descend(&mut self, fields: &'a [Term]) {
        if let Some((first, rest)) = fields.split_first() {
            self.next = Some(first.view());
            self.later.extend(rest.iter().rev().map(Term::view));
        }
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
            View::Float(value) => Token::Float(Term::float_rank(value)),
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
                self.descend(fields);
                Token::Tuple(fields.len())
            }
            View::Data(data) => {
                self.descend(data.fields());
                Token::Data(data.constructor.id)
            }
        })
    }
}

impl<T> PartialEq for Term<T> {
    fn eq(&self, other: &Self) -> bool {
        Tokens::of(self).eq(Tokens::of(other))
    }
}

impl<T> Eq for Term<T> {}

impl<T> Ord for Term<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.integer_order(other).unwrap_or_else(|| order(first_difference(self, other)))
    }
}

impl<T> Term<T> {
    /// The usual case, which needs no tokens.
    #[inline(always)]
    fn integer_order(&self, other: &Self) -> Option<Ordering> {
        if let (Repr::Int(ours), Repr::Int(theirs)) = (&self.repr, &other.repr) { Some(ours.cmp(theirs)) } else { None }
    }
}

fn first_difference<'a, T>(ours: &'a Term<T>, theirs: &'a Term<T>) -> Option<(Token<'a>, Token<'a>)> {
    // No term's tokens are the start of another's, so two that agree all the way end together.
    Tokens::of(ours).zip(Tokens::of(theirs)).find(|(ours, theirs)| ours != theirs)
}

fn order(difference: Option<(Token<'_>, Token<'_>)>) -> Ordering {
    let identity = |id| &Constructor::by_id(id).identity;
    match difference {
        Some((Token::Data(ours), Token::Data(theirs))) => identity(ours).cmp(identity(theirs)),
        differing => differing.map_or(Ordering::Equal, |(ours, theirs)| ours.cmp(&theirs)),
    }
}

impl Term {
    /// An integer that sorts as `f64::total_cmp` does.
    pub(crate) fn float_rank(value: f64) -> i64 {
        let bits: i64 = value.to_bits().cast_signed();
        if bits < 0 { bits ^ i64::MAX } else { bits }
    }

    /// As `cmp`, for choosing the best. That every integer sorts before every float would make a wrong choice there.
    #[inline]
    pub(crate) fn rank_against(&self, other: &Self) -> Result<Ordering, Error> {
        self.integer_order(other).map_or_else(|| self.rank_by_tokens(other), Ok)
    }

    fn rank_by_tokens(&self, other: &Self) -> Result<Ordering, Error> {
        let difference: Option<(Token<'_>, Token<'_>)> = first_difference(self, other);
        if let Some((Token::Int(_), Token::Float(_)) | (Token::Float(_), Token::Int(_))) = difference {
            let (ours, theirs) = (self.abridged(), other.abridged());
            let message: String =
                format!("an integer meets a float in comparing `{ours}` with `{theirs}`; make them all of one kind");
            return Err(Error::new(ErrorKind::Conversion, message));
        }
        Ok(order(difference))
    }
}

impl<T> PartialOrd for Term<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Hash for Term<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Tokens::of(self).for_each(|token| token.hash(state));
    }
}
