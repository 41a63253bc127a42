//! From terms and answers to the stored form.

use rustc_hash::FxHashMap;

use super::format::{Node, Nodes, StoredAnswer, StoredConstraint, StoredConstructor, StoredTerm, Version};
use super::{Checked, integers};
use crate::constraints::Constraint;
use crate::fd::Residual;
use crate::query::Answer;
use crate::term::{Constructor, Identity, Namer, Naming, Term, View};

/// The greatest integer that shares its `f64` with no other.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

pub(super) fn term(term: &Term) -> Checked<StoredTerm<'_>> {
    let mut writer = Writer::default();
    let term = writer.nodes(term);
    Ok(StoredTerm { version: Version, constructors: writer.constructors()?, term })
}

pub(super) fn answer(answer: &Answer) -> Checked<StoredAnswer<'_>> {
    let mut writer = Writer::default();
    let term = writer.nodes(answer.term());
    let constraints =
        answer.constraints().iter().map(|constraint| writer.constraint(constraint)).collect::<Checked<_>>()?;
    Ok(StoredAnswer { version: Version, constructors: writer.constructors()?, term, constraints })
}

/// Numbers the variables and the constructors across all the terms of one stored value.
#[derive(Default)]
struct Writer {
    namer: Namer,
    constructors: Vec<&'static Constructor>,
    /// By a constructor's id, its position in `constructors`.
    positions: FxHashMap<u32, usize>,
}

/// What is still to be written: a whole term, or the node that follows a term's parts.
enum Owed<'a> {
    Term(&'a Term),
    Node(Node<'a>),
}

impl Writer {
    fn constraint<'a>(&mut self, constraint: &'a Constraint) -> Checked<StoredConstraint<'a>> {
        Ok(match constraint {
            Constraint::Differ(left, right) => StoredConstraint::Differ(self.nodes(left), self.nodes(right)),
            Constraint::Symbol(variable) => StoredConstraint::Symbol(self.nodes(variable)),
            Constraint::Number(variable) => StoredConstraint::Number(self.nodes(variable)),
            Constraint::IsInteger(variable) => StoredConstraint::IsInteger(self.nodes(variable)),
            Constraint::String(variable) => StoredConstraint::String(self.nodes(variable)),
            Constraint::Absent(needle, variable) => StoredConstraint::Absent(self.nodes(needle), self.nodes(variable)),
            Constraint::Integer(Residual { rule, operands }) => StoredConstraint::Integer(
                integers::write(rule)?,
                operands.iter().map(|term| self.nodes(term)).collect(),
            ),
            Constraint::Typed(variable, ty) => StoredConstraint::Typed(self.nodes(variable), ty.name().into()),
            Constraint::Feature(map, entries) => StoredConstraint::Feature(self.nodes(map), self.nodes(entries)),
            Constraint::Waiting(call) => StoredConstraint::Waiting(
                call.relation().into(),
                call.arguments().iter().map(|term| self.nodes(term)).collect(),
            ),
        })
    }

    fn nodes<'a>(&mut self, term: &'a Term) -> Nodes<'a> {
        let (mut nodes, mut owed, mut parts) = (Vec::new(), vec![Owed::Term(term)], Vec::new());
        while let Some(next) = owed.pop() {
            match next {
                Owed::Node(node) => nodes.push(node),
                Owed::Term(term) => {
                    owed.push(Owed::Node(self.node(term, &mut parts)));
                    owed.extend(parts.drain(..).rev().map(Owed::Term));
                }
            }
        }
        nodes
    }

    /// The last node of `term`. The terms that go before it are put in `parts`, which is empty.
    fn node<'a>(&mut self, term: &'a Term, parts: &mut Vec<&'a Term>) -> Node<'a> {
        match term.view() {
            View::Var(var) => Node::Var(self.namer.number(var)),
            View::Wildcard => Node::Wildcard,
            View::Int(value) if value.unsigned_abs() <= MAX_SAFE_INTEGER => Node::Int(value),
            View::Int(value) => Node::BigInt(value.to_string()),
            View::BigInt(value) => Node::BigInt(value.to_string()),
            View::Float(value) if value.is_nan() => Node::Float(format!("{:#x}", value.to_bits())),
            View::Float(value) => Node::Float(format!("{value:?}")),
            View::Bool(value) => Node::Bool(value),
            View::Char(value) => Node::Char(value),
            View::Str(text) => Node::String(text.into()),
            View::Symbol(name) => Node::Symbol(name.into()),
            View::List(list) => {
                parts.extend(list.items());
                let count = parts.len();
                parts.extend(list.tail());
                if parts.len() == count { Node::List(count) } else { Node::ListWithTail(count) }
            }
            View::Tuple(fields) => {
                parts.extend(fields);
                Node::Tuple(fields.len())
            }
            View::Data(data) => {
                let (position, constructor) = self.enter(data.constructor);
                parts.extend((0..data.fields().len()).map(|at| data.field_in_layout(constructor.place(at))));
                Node::Data(position)
            }
        }
    }

    /// The position of `constructor` in the list, and the entry there. The entry gives the order of stored fields.
    fn enter(&mut self, constructor: &'static Constructor) -> (usize, &'static Constructor) {
        let position: usize = *self.positions.entry(constructor.id).or_insert_with(|| {
            self.constructors.push(constructor.as_declared());
            self.constructors.len() - 1
        });
        (position, self.constructors[position])
    }

    fn constructors(&self) -> Checked<Vec<StoredConstructor<'static>>> {
        self.constructors.iter().copied().map(stored_constructor).collect()
    }
}

fn stored_constructor(constructor: &'static Constructor) -> Checked<StoredConstructor<'static>> {
    let Identity { type_path, name, arity, field_names } = &constructor.identity;
    constructor.check_name().map_err(|error| error.to_string())?;
    if constructor.declaration().is_some_and(|declaration| declaration.ty.naming == Naming::Path) {
        return Err(format!(
            "the type `{type_path}` is known only by its path, so stored data would stop matching if it moved; \
             add `#[logic(name = \"…\")]` to it, with that path as the name if data is stored under it already"
        ));
    }
    Ok(StoredConstructor { type_path: type_path.into(), name: name.into(), arity: *arity, fields: field_names.into() })
}
