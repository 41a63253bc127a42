//! One reading of every system's printed answers.

const PUNCTUATION: [char; 7] = ['[', '(', '{', ',', '}', ')', ']'];

/// A tuple reads as a list, and both `Name(a, b)` and `Name { x: a, y: b }` as the list `[Name, a, b]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Word(String),
    List(Vec<Value>),
}

impl Value {
    /// Reads an answer, without the constraints that kanren prints after it.
    pub fn parse(line: &str) -> Option<Self> {
        let term = line.split(" where ").next()?;
        let mut open = vec![Vec::new()];
        for piece in term.split_inclusive(PUNCTUATION) {
            let word = piece.trim_end_matches(PUNCTUATION);
            let word = word.split_once(": ").map_or(word, |(_field, word)| word).trim_matches([' ', ':', '"']);
            if piece.ends_with(['[', '(', '{']) {
                open.push(Vec::new());
            }
            if !word.is_empty() {
                open.last_mut()?.push(Self::Word(word.to_owned()));
            }
            if piece.ends_with([']', ')', '}']) {
                let items = open.pop()?;
                open.last_mut()?.push(Self::List(items));
            }
        }
        let [whole] = <[_; 1]>::try_from(open).ok()?;
        <[_; 1]>::try_from(whole).ok().map(|[value]| value)
    }

    pub fn word(&self) -> Option<&str> {
        match self {
            Self::Word(word) => Some(word),
            Self::List(_) => None,
        }
    }

    pub fn items(&self) -> Option<&[Self]> {
        match self {
            Self::Word(_) => None,
            Self::List(items) => Some(items),
        }
    }

    pub fn numbers(&self) -> Option<Vec<i64>> {
        self.items()?.iter().map(|item| item.word()?.parse().ok()).collect()
    }

    /// The number that a list of bits stands for, least significant first.
    pub fn binary(&self) -> Option<i64> {
        let push = |number, &bit| matches!(bit, 0 | 1).then_some(2 * number + bit);
        self.numbers()?.iter().rev().try_fold(0, push)
    }
}
