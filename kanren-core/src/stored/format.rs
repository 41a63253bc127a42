//! Version 1 of the stored form.
//!
//! Binary formats know fields and variants by their position, so nothing here may be reordered or renamed. A new variant
//! goes at the end of its enum.

use std::borrow::Cow;

use serde::de::{Error as _, Unexpected};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::fd::parts::Relation;

pub(super) struct Version;

const VERSION: u32 = 1;

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(VERSION)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            VERSION => Ok(Self),
            other => Err(D::Error::custom(format_args!(
                "this was stored in format version {other}, and this release of kanren reads only version {VERSION}"
            ))),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Term", expecting = "a stored term", deny_unknown_fields)]
pub(super) struct StoredTerm<'a> {
    pub(super) version: Version,
    pub(super) constructors: Vec<StoredConstructor<'a>>,
    pub(super) term: Nodes<'a>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Answer", expecting = "a stored answer", deny_unknown_fields)]
pub(super) struct StoredAnswer<'a> {
    pub(super) version: Version,
    pub(super) constructors: Vec<StoredConstructor<'a>>,
    pub(super) term: Nodes<'a>,
    pub(super) constraints: Vec<StoredConstraint<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Constructor", expecting = "a constructor", deny_unknown_fields)]
pub(super) struct StoredConstructor<'a> {
    #[serde(rename = "type")]
    pub(super) type_path: Cow<'a, str>,
    pub(super) name: Cow<'a, str>,
    pub(super) arity: u8,
    /// Empty when the fields are positional.
    pub(super) fields: Cow<'a, [String]>,
}

/// A term in postfix order. Being flat, it takes no recursion to write or read, here or in a serializer.
pub(super) type Nodes<'a> = Vec<Node<'a>>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Node<'a> {
    /// Numbered in order of appearance.
    Var(usize),
    Wildcard,
    Int(i64),
    /// In decimal: an integer that a reader of JSON might round.
    BigInt(String),
    /// In decimal, since JSON has no infinities and its readers may round. A NaN is `0x` and its bits.
    Float(String),
    Bool(bool),
    Char(char),
    String(Cow<'a, str>),
    Symbol(Cow<'a, str>),
    /// Of this many items.
    List(usize),
    /// Of this many items, and then a tail.
    ListWithTail(usize),
    Tuple(usize),
    /// Of the constructor at this position.
    Data(usize),
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Constraint", rename_all = "snake_case")]
pub(super) enum StoredConstraint<'a> {
    Differ(Nodes<'a>, Nodes<'a>),
    Symbol(Nodes<'a>),
    Number(Nodes<'a>),
    String(Nodes<'a>),
    Absent(Nodes<'a>, Nodes<'a>),
    /// With its operands.
    Integer(StoredRule, Vec<Nodes<'a>>),
    /// A map and its entries.
    Feature(Nodes<'a>, Nodes<'a>),
    /// The name of a relation, and the arguments.
    Waiting(Cow<'a, str>, Vec<Nodes<'a>>),
    IsInteger(Nodes<'a>),
    Typed(Nodes<'a>, Cow<'a, str>),
}

/// An integer constraint, whose operands go by their positions.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Rule", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum StoredRule {
    /// The first and last value of each range, where it has one.
    In(Vec<(Option<Wide>, Option<Wide>)>),
    Linear(#[serde(with = "StoredRelation")] Relation, StoredSum),
    Formula(Vec<FormulaNode>),
    Distinct,
    Element,
    Count,
    Circuit,
    Disjoint,
    Cumulative,
}

/// How a sum compares with zero.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Relation", rename = "Relation", expecting = "enum StoredRelation", rename_all = "snake_case")]
enum StoredRelation {
    Equals,
    Differs,
    AtMost,
}

#[derive(Clone, Serialize, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename = "Sum", expecting = "a sum", deny_unknown_fields)]
pub(super) struct StoredSum {
    pub(super) coefficients: Vec<Wide>,
    pub(super) constant: Wide,
}

/// A formula is in postfix order too. `Compare`, `And` and `Or` make a condition, and the other operations a factor.
#[derive(Clone, Serialize, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
pub(super) enum FormulaNode {
    Operand(usize),
    Abs,
    Square,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    /// Of a factor for each coefficient.
    Sum(StoredSum),
    Compare(#[serde(with = "StoredRelation")] Relation),
    And(usize),
    Or(usize),
    Power,
}

/// An integer in decimal, since not every format has 128 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Wide(pub(super) i128);

impl Serialize for Wide {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0.to_string())
    }
}

impl<'de> Deserialize<'de> for Wide {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let invalid = || D::Error::invalid_value(Unexpected::Str(&text), &"an integer under 2^127 in size");
        text.parse().ok().filter(|&value| value != i128::MIN).map(Self).ok_or_else(invalid)
    }
}
