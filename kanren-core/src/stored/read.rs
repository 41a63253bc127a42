//! From the stored form, which may have come from anywhere, to terms and answers.
//!
//! New constructors and formulas are kept for good, so input that has any is read twice. The first reading keeps
//! nothing: it checks the input, and adds up what the second will keep.

use super::allowance::Budget;
use super::format::{Node, StoredAnswer, StoredConstraint, StoredConstructor, StoredRule, StoredTerm};
use super::{Checked, allowance, integers};
use crate::constraints::{Constraint, DeclaredType, Reified, WaitingCall};
use crate::fd::Residual;
use crate::query::Answer;
use crate::term::{Constructor, Identity, Repr, Term, View};

/// What a constructor takes beside its names. At this price the allowance runs out long before constructor ids do.
const CONSTRUCTOR_BYTES: usize = 320;

pub(super) fn term(stored: &StoredTerm<'_>) -> Checked<Term> {
    Reader::read(&stored.constructors, |reader| reader.term(&stored.term))
}

pub(super) fn answer(stored: &StoredAnswer<'_>) -> Checked<Answer> {
    Reader::read(&stored.constructors, |reader| {
        let term = reader.term(&stored.term)?;
        let constraints = read_each("constraint", &stored.constraints, |constraint| reader.constraint(constraint))?;
        Ok(Answer(Reified { term, constraints, bytes: 0 }))
    })
}

/// The error says which of `items`, each a `what`, is at fault.
fn read_each<S, T>(what: &str, items: &[S], mut read: impl FnMut(&S) -> Checked<T>) -> Checked<Vec<T>> {
    let read = |(at, item)| read(item).map_err(|problem| format!("{what} {at}: {problem}"));
    items.iter().enumerate().map(read).collect()
}

struct Reader {
    constructors: Vec<Listed>,
    /// By their stored numbers.
    variables: Vec<Term>,
    budget: Budget,
}

/// An entry of the input's list of constructors.
enum Listed {
    /// One that the process has, and where its terms hold each stored field. `None` if that is the stored order.
    Kept(&'static Constructor, Option<Box<[u8]>>),
    /// One that is new, in the first reading. A tuple of this arity stands in for its terms.
    New(usize),
}

impl Reader {
    /// Runs `read`, and again if the first reading met anything new and the allowance covers that.
    fn read<T>(constructors: &[StoredConstructor<'_>], read: impl Fn(&mut Self) -> Checked<T>) -> Checked<T> {
        let mut first = Self::new(constructors, Budget::Counting(0))?;
        let value: T = read(&mut first)?;
        let Budget::Counting(bytes @ 1..) = first.budget else { return Ok(value) };
        drop(value);
        allowance::spend(bytes)?;
        read(&mut Self::new(constructors, Budget::Paid)?)
    }

    fn new(constructors: &[StoredConstructor<'_>], mut budget: Budget) -> Checked<Self> {
        let constructors = read_each("constructor", constructors, |stored| constructor(stored, &mut budget))?;
        Ok(Self { constructors, variables: Vec::new(), budget })
    }

    fn constraint(&mut self, stored: &StoredConstraint<'_>) -> Checked<Constraint> {
        Ok(match stored {
            StoredConstraint::Differ(left, right) => Constraint::Differ(self.term(left)?, self.term(right)?),
            StoredConstraint::Symbol(variable) => Constraint::Symbol(self.variable(variable)?),
            StoredConstraint::Number(variable) => Constraint::Number(self.variable(variable)?),
            StoredConstraint::IsInteger(variable) => Constraint::IsInteger(self.variable(variable)?),
            StoredConstraint::String(variable) => Constraint::String(self.variable(variable)?),
            StoredConstraint::Absent(needle, variable) => {
                Constraint::Absent(self.term(needle)?, self.variable(variable)?)
            }
            StoredConstraint::Integer(rule, operands) => {
                let operands = operands.iter().map(|nodes| self.operand(nodes, rule)).collect::<Checked<Vec<_>>>()?;
                Constraint::Integer(Residual {
                    rule: integers::read(rule, operands.len(), &mut self.budget)?,
                    operands,
                })
            }
            StoredConstraint::Feature(map, entries) => Constraint::Feature(self.term(map)?, self.term(entries)?),
            StoredConstraint::Typed(_, name)
                if !name.chars().all(|c| c.is_alphanumeric() || "_<>[]();, ".contains(c)) =>
            {
                return Err(is_not(name, "a Rust type"));
            }
            StoredConstraint::Typed(variable, name) => {
                Constraint::Typed(self.variable(variable)?, DeclaredType::stored(name))
            }
            // The name is printed as it is, like a constructor's name.
            StoredConstraint::Waiting(name, _) if !is_name(name) => return Err(is_not(name, "a Rust name")),
            StoredConstraint::Waiting(name, args) => {
                Constraint::Waiting(WaitingCall::stored(name, read_each("argument", args, |arg| self.term(arg))?))
            }
        })
    }

    fn operand(&mut self, nodes: &[Node<'_>], rule: &StoredRule) -> Checked<Term> {
        let term = self.term(nodes)?;
        match term.view() {
            View::Var(_) | View::Int(_) => Ok(term),
            View::Bool(_) | View::Data(_) if matches!(rule, StoredRule::Element) => Ok(term),
            _ => Err(format!("expected a variable or an integer, found `{}`", term.abridged())),
        }
    }

    fn variable(&mut self, nodes: &[Node<'_>]) -> Checked<Term> {
        let term = self.term(nodes)?;
        match term.view() {
            View::Var(_) => Ok(term),
            _ => Err(format!("expected a variable, found `{}`", term.abridged())),
        }
    }

    fn term(&mut self, nodes: &[Node<'_>]) -> Checked<Term> {
        let mut stack = Vec::new();
        read_each("node", nodes, |node| self.node(node, &mut stack).map(|term| stack.push(term)))?;
        let [term] = stack.try_into().map_err(|all: Vec<_>| format!("the nodes make {} terms, not one", all.len()))?;
        Ok(term)
    }

    /// The term that ends in `node`, whose parts are on top of `stack`.
    fn node(&mut self, node: &Node<'_>, stack: &mut Vec<Term>) -> Checked<Term> {
        Ok(match *node {
            Node::Var(number) => self.numbered(number)?,
            Node::Wildcard => Repr::Wildcard.term(),
            Node::Int(value) => Repr::Int(value).term(),
            Node::BigInt(ref text) => {
                Repr::parse_integer(text).ok_or_else(|| is_not(text, "an `i128` or a `u128`"))?.term()
            }
            Node::Float(ref text) => Repr::Float(float(text).ok_or_else(|| is_not(text, "a float"))?).term(),
            Node::Bool(value) => Repr::Bool(value).term(),
            Node::Char(value) => Repr::Char(value).term(),
            Node::String(ref text) => Term::string(text),
            Node::Symbol(ref name) => Term::symbol(name),
            Node::List(count) => Term::list(take(stack, count)?),
            Node::ListWithTail(count) => {
                let tail = stack.pop().ok_or("it needs a tail, and no term comes before it")?;
                Term::list_with_tail(take(stack, count)?, tail)
            }
            Node::Tuple(count) => Term::tuple(take(stack, count)?),
            Node::Data(at) => match self.constructors.get(at).ok_or_else(|| format!("there is no constructor {at}"))? {
                &Listed::New(arity) => Term::tuple(take(stack, arity)?),
                Listed::Kept(constructor, places) => {
                    let mut fields: Vec<Term> = take(stack, constructor.arity())?.collect();
                    if let Some(places) = places {
                        fields.clone().into_iter().zip(places).for_each(|(field, &at)| fields[usize::from(at)] = field);
                    }
                    Term::from_layout(constructor, fields)
                }
            },
        })
    }

    /// The variable with this stored `number`, which is made when it first appears.
    fn numbered(&mut self, number: usize) -> Checked<Term> {
        let next = self.variables.len();
        if number == next {
            self.variables.push(Term::var());
        }
        self.variables.get(number).cloned().ok_or_else(|| format!("variable {number} appears before variable {next}"))
    }
}

/// Pops the last `count` terms, and gives them in order.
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

fn constructor(stored: &StoredConstructor<'_>, budget: &mut Budget) -> Checked<Listed> {
    let &StoredConstructor { ref type_path, ref name, arity, ref fields } = stored;
    if !fields.is_empty() && fields.len() != usize::from(arity) {
        return Err(format!("its arity is {arity}, but the number of its field names is {}", fields.len()));
    }
    // Names are printed as they are, so one must not be able to pass for other syntax.
    let names = || fields.iter().map(String::as_str).chain([&**name]);
    if let Some(name) = names().find(|name| !is_name(name)) {
        return Err(is_not(name, "a Rust name"));
    }
    if let Some((_, field)) = fields.iter().enumerate().find(|&(at, field)| fields[..at].contains(field)) {
        return Err(format!("it has two fields named {}", Term::string(field).abridged()));
    }
    // The table of constructors holds each name twice.
    let bytes = 2 * (type_path.len() + names().map(|name| size_of::<String>() + name.len()).sum::<usize>());
    let identity =
        Identity { type_path: type_path.to_string(), name: name.to_string(), arity, field_names: fields.to_vec() };
    if !Constructor::exists(&identity) && !budget.may_keep(CONSTRUCTOR_BYTES + bytes) {
        return Ok(Listed::New(arity.into()));
    }
    let constructor = Constructor::intern(identity).ok_or("the process has no room for another constructor")?;
    Ok(Listed::Kept(constructor, constructor.positions_of(fields)))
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
