//! From the stored form, which may have come from anywhere, to terms and answers.

use super::format::{Node, Nodes, StoredAnswer, StoredConstraint, StoredConstructor, StoredTerm};
use super::{Checked, allowance, integers};
use crate::constraints::{Constraint, Snapshot, WaitingCall};
use crate::fd::Residual;
use crate::query::Answer;
use crate::term::{Constructor, Identity, Repr, Term, View};

/// What a constructor takes beside its names. With the allowance, it leaves most ids to the program's own types.
const CONSTRUCTOR_BYTES: usize = 256;

pub(super) fn term(stored: StoredTerm<'_>) -> Checked<Term> {
    Reader::new(stored.constructors)?.term(stored.term)
}

pub(super) fn answer(stored: StoredAnswer<'_>) -> Checked<Answer> {
    let mut reader = Reader::new(stored.constructors)?;
    let term = reader.term(stored.term)?;
    let constraints = read_each("constraint", stored.constraints, |constraint| reader.constraint(constraint))?;
    Ok(Answer(Snapshot { term, constraints, bytes: 0 }))
}

/// The error says which of `items`, each a `what`, is at fault.
fn read_each<S, T>(what: &str, items: Vec<S>, mut read: impl FnMut(S) -> Checked<T>) -> Checked<Vec<T>> {
    let read = |(at, item)| read(item).map_err(|problem| format!("{what} {at}: {problem}"));
    items.into_iter().enumerate().map(read).collect()
}

struct Reader {
    constructors: Vec<&'static Constructor>,
    variables: Vec<Term>,
}

impl Reader {
    fn new(constructors: Vec<StoredConstructor<'_>>) -> Checked<Self> {
        Ok(Self { constructors: read_each("constructor", constructors, constructor)?, variables: Vec::new() })
    }

    fn constraint(&mut self, stored: StoredConstraint<'_>) -> Checked<Constraint> {
        Ok(match stored {
            StoredConstraint::Differ(left, right) => Constraint::Differ(self.term(left)?, self.term(right)?),
            StoredConstraint::Symbol(variable) => Constraint::Symbol(self.variable(variable)?),
            StoredConstraint::Number(variable) => Constraint::Number(self.variable(variable)?),
            StoredConstraint::String(variable) => Constraint::String(self.variable(variable)?),
            StoredConstraint::Absent(needle, variable) => {
                Constraint::Absent(self.term(needle)?, self.variable(variable)?)
            }
            StoredConstraint::Integer(rule, operands) => {
                let operands = operands.into_iter().map(|nodes| self.operand(nodes)).collect::<Checked<Vec<_>>>()?;
                Constraint::Integer(Residual { rule: integers::read(rule, operands.len())?, operands })
            }
            StoredConstraint::Feature(map, entries) => Constraint::Feature(self.term(map)?, self.term(entries)?),
            // It is printed as it is, like a constructor's name.
            StoredConstraint::Waiting(name, _) if !is_name(&name) => return Err(is_not(&name, "a Rust name")),
            StoredConstraint::Waiting(name, args) => {
                Constraint::Waiting(WaitingCall::stored(&name, read_each("argument", args, |arg| self.term(arg))?))
            }
        })
    }

    fn operand(&mut self, nodes: Nodes<'_>) -> Checked<Term> {
        let term = self.term(nodes)?;
        match term.view() {
            View::Var(_) | View::Int(_) => Ok(term),
            _ => Err(format!("expected a variable or an integer, found `{}`", term.abridged())),
        }
    }

    fn variable(&mut self, nodes: Nodes<'_>) -> Checked<Term> {
        let term = self.term(nodes)?;
        match term.view() {
            View::Var(_) => Ok(term),
            _ => Err(format!("expected a variable, found `{}`", term.abridged())),
        }
    }

    fn term(&mut self, nodes: Nodes<'_>) -> Checked<Term> {
        let mut stack = Vec::new();
        read_each("node", nodes, |node| self.node(node, &mut stack).map(|term| stack.push(term)))?;
        let [term] = stack.try_into().map_err(|all: Vec<_>| format!("the nodes make {} terms, not one", all.len()))?;
        Ok(term)
    }

    /// The term that ends in `node`, whose parts are on top of `stack`.
    fn node(&mut self, node: Node<'_>, stack: &mut Vec<Term>) -> Checked<Term> {
        Ok(match node {
            Node::Var(number) => self.numbered(number)?,
            Node::Wildcard => Repr::Wildcard.term(),
            Node::Int(value) => Repr::Int(value).term(),
            Node::BigInt(text) => Repr::Int(text.parse().map_err(|_| is_not(&text, "an `i64`"))?).term(),
            Node::Float(text) => Repr::Float(float(&text).ok_or_else(|| is_not(&text, "a float"))?).term(),
            Node::Bool(value) => Repr::Bool(value).term(),
            Node::Char(value) => Repr::Char(value).term(),
            Node::String(text) => Term::string(&text),
            Node::Symbol(name) => Term::symbol(&name),
            Node::List(count) => Term::list(take(stack, count)?),
            Node::ListWithTail(count) => {
                let tail = stack.pop().ok_or("it needs a tail, and no term comes before it")?;
                Term::list_with_tail(take(stack, count)?, tail)
            }
            Node::Tuple(count) => Term::tuple(take(stack, count)?),
            Node::Data(at) => {
                let constructor = *self.constructors.get(at).ok_or_else(|| format!("there is no constructor {at}"))?;
                Term::data(constructor, take(stack, constructor.arity())?.collect())
            }
        })
    }

    fn numbered(&mut self, number: usize) -> Checked<Term> {
        let next = self.variables.len();
        if number == next {
            self.variables.push(Term::var());
        }
        self.variables.get(number).cloned().ok_or_else(|| format!("variable {number} appears before variable {next}"))
    }
}

fn take(stack: &mut Vec<Term>, count: usize) -> Checked<impl Iterator<Item = Term>> {
    let len = stack.len();
    let start =
        len.checked_sub(count).ok_or_else(|| format!("it needs {count} of the terms before it, and has {len}"))?;
    Ok(stack.drain(start..))
}

fn float(text: &str) -> Option<f64> {
    match text.strip_prefix("0x") {
        Some(bits) => u64::from_str_radix(bits, 16).ok().map(f64::from_bits),
        None => text.parse().ok().filter(|value: &f64| value.is_finite() || matches!(text, "inf" | "-inf")),
    }
}

fn constructor(
    StoredConstructor { type_path, name, arity, fields }: StoredConstructor<'_>,
) -> Checked<&'static Constructor> {
    if !fields.is_empty() && fields.len() != usize::from(arity) {
        return Err(format!("its arity is {arity}, but the number of its field names is {}", fields.len()));
    }
    // Names are printed as they are, so one must not be able to pass for other syntax.
    let names = || fields.iter().map(String::as_str).chain([&*name]);
    if let Some(name) = names().find(|name| !is_name(name)) {
        return Err(is_not(name, "a Rust name"));
    }
    // The table of constructors holds each name twice.
    let bytes = 2 * (type_path.len() + names().map(|name| size_of::<String>() + name.len()).sum::<usize>());
    let identity = Identity { type_path: type_path.into(), name: name.into(), arity, field_names: fields.into() };
    if let Some(known) = Constructor::find(&identity) {
        return Ok(known);
    }
    allowance::spend(CONSTRUCTOR_BYTES + bytes, "constructors")?;
    Constructor::intern(identity).ok_or_else(|| "the process has no room for another constructor".to_owned())
}

fn is_name(name: &str) -> bool {
    let fits = |next: char| {
        next == '_' || next.is_alphanumeric() || !(next.is_ascii() || next.is_whitespace() || next.is_control())
    };
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(fits)
}

fn is_not(text: &str, what: &str) -> String {
    format!("{} is not {what}", Term::string(text).abridged())
}
