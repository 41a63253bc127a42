//! Version 1 of the stored form.
//!
//! Binary formats know fields and variants by their position, so nothing here may be reordered or renamed. A new
//! variant goes at the end of its enum.
//!
//! These types only mirror terms and constraints for `serde`. The module `read` checks that stored values make sense.

use std::borrow::Cow;

use serde::de::{Error as _, Unexpected};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::fd::parts::Relation;

/// Is written as [`VERSION`], and refuses to be read from any other number.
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
    /// The `_` of a `!=` constraint.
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
    /// A list of the terms before this node, this many.
    List(usize),
    /// A list of this many items, and then one more term for its tail.
    ListWithTail(usize),
    Tuple(usize),
    /// A struct or variant, whose constructor has this position in `constructors`.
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
    /// A rule and its *operands*: the variables and integers that it constrains.
    Integer(StoredRule, Vec<Nodes<'a>>),
    /// `featureo`: a map, and entries that it must have.
    Feature(Nodes<'a>, Nodes<'a>),
    /// A call that still waits: the name of the relation, and the arguments.
    Waiting(Cow<'a, str>, Vec<Nodes<'a>>),
    IsInteger(Nodes<'a>),
    /// A variable, and the name of its finite type as Rust writes it, without module paths.
    Typed(Nodes<'a>, Cow<'a, str>),
}

/// An integer constraint without its operands. An operand's position in its list gives its role, as in `fd::Rule`.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Rule", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum StoredRule {
    /// The one operand is in one of these inclusive ranges. `None` is an open end.
    In(Vec<(Option<Wide>, Option<Wide>)>),
    /// The sum has a coefficient for each operand.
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

/// A formula is in postfix order too. Each node takes its parts from those before it, and makes one of these:
///
/// - a *factor*: an operand, or an operation such as `Abs` or `Multiply` on one or two sums;
/// - a *sum*: factors times coefficients, plus a constant;
/// - a *condition*, which is true or false. The whole formula is one.
///
/// So `abs(x) - 3 <= 0` is `Operand(0), Sum([1], 0), Abs, Sum([1], -3), Compare(AtMost)`.
#[derive(Clone, Serialize, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
pub(super) enum FormulaNode {
    /// The operand at this position in the constraint's list.
    Operand(usize),
    Abs,
    Square,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    /// Takes a factor for each coefficient.
    Sum(StoredSum),
    /// Takes a sum, and compares it with zero.
    Compare(#[serde(with = "StoredRelation")] Relation),
    /// Takes this many conditions, as does `Or`.
    And(usize),
    Or(usize),
    Power,
}

/// An integer in decimal, since not every format has 128 bits. `i128::MIN` is refused, since negating it overflows.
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
