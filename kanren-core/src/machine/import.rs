//! Copying owned terms into the heap.

use super::{Key, MAX_ARITY, Machine, Word};
use crate::term::{Constructor, Error, ErrorKind, Node, Repr, Shape, Term, Var};

/// A part of a term whose word is up to the caller of [`Machine::import_with`].
pub(crate) enum Hole<'a> {
    Var(&'a Var),
    Wildcard,
}

impl Machine {
    /// The word for `term`. A variable of this run stands for itself, and a free one for the same new variable
    /// throughout the run. `None` after raising an error.
    pub(crate) fn import(&mut self, term: &Term) -> Option<Word> {
        self.import_with(term, &mut |machine, hole| match hole {
            Hole::Var(var) => machine.import_var(var),
            Hole::Wildcard => machine.or_raise(Err(Error::wildcard())),
        })
    }

    /// The word for `term`, where `fill` gives the word for each variable and wildcard.
    pub(crate) fn import_with(
        &mut self,
        term: &Term,
        fill: &mut impl FnMut(&mut Self, Hole<'_>) -> Option<Word>,
    ) -> Option<Word> {
        match &term.repr {
            Repr::Node(node) => self.import_node(node, fill),
            leaf => self.import_leaf(leaf, fill),
        }
    }

    fn import_leaf(&mut self, leaf: &Repr, fill: &mut impl FnMut(&mut Self, Hole<'_>) -> Option<Word>) -> Option<Word> {
        Some(match leaf {
            Repr::Var(var) => fill(self, Hole::Var(var))?,
            Repr::Wildcard => fill(self, Hole::Wildcard)?,
            &Repr::Int(value) => self.int(value),
            Repr::BigInt(value) => self.big_int(**value),
            &Repr::Float(value) => self.float(value),
            &Repr::Bool(value) => Word::bool(value),
            &Repr::Char(value) => Word::char(value),
            Repr::ShortText { kind, length, bytes } => self.text(*kind, &bytes[..usize::from(*length)]),
            Repr::LongText(kind, text) => {
                let word = self.text(*kind, text.as_bytes());
                self.charge(text.len() / 8).then_some(word)?
            }
            Repr::Nil => Word::NIL,
            Repr::Unit(constructor) => Key::of(constructor).unit(),
            Repr::Node(_) => unreachable!("a node is not a leaf"),
        })
    }

    fn import_node(&mut self, root: &Node, fill: &mut impl FnMut(&mut Self, Hole<'_>) -> Option<Word>) -> Option<Word> {
        // Nodes still to import, each with the cell that is to point to it.
        let mut pending: Vec<(&Node, usize)> = Vec::new();
        let mut visited = 0;
        let word = self.lay_out(root, &mut pending, &mut visited, fill)?;
        while let Some((node, cell)) = pending.pop() {
            self.heap.cells[cell] = self.lay_out(node, &mut pending, &mut visited, fill)?;
        }
        Some(word)
    }

    /// Allocates one node and fills in its leaves. Its other fields are added to `pending`.
    fn lay_out<'a>(
        &mut self,
        node: &'a Node,
        pending: &mut Vec<(&'a Node, usize)>,
        visited: &mut usize,
        fill: &mut impl FnMut(&mut Self, Hole<'_>) -> Option<Word>,
    ) -> Option<Word> {
        let (start, count) = (self.heap.top as usize, node.fields.len());
        let (key, stride) = match node.shape {
            Shape::List => (Key::PAIR, 2),
            Shape::Data(constructor) => (Key::of(constructor), 1),
            Shape::Tuple if count == 0 => return Some(Key::tuple(0).unit()),
            Shape::Tuple if count <= MAX_ARITY => (Key::tuple(count), 1),
            Shape::Tuple => {
                let message = format!("a tuple has {count} fields, and the most is {MAX_ARITY}; use a list");
                return self.or_raise(Err(Error::new(ErrorKind::Conversion, message)));
            }
        };
        // A list's items alternate with the links between them, and its tail takes the place of the last link. So
        // `[a, b, ..t]` is the cells `a`, a pointer to the next cell, `b` and `t`.
        let last_cell = start + stride * count - (2 * stride - 1);
        if count > MAX_ARITY {
            let room = self.check_room(count.saturating_mul(8 * stride));
            self.or_raise(room)?;
        }
        self.heap.allocate(last_cell + 1 - start);
        let mut ground = true;
        for (at, field) in node.fields.iter().enumerate().rev() {
            let cell = last_cell.min(start + stride * at);
            if stride == 2 && at + 2 < count {
                self.heap.cells[cell + 1] = Key::PAIR.at(cell + 2, ground);
            }
            ground &= field.is_ground();
            match &field.repr {
                Repr::Node(inner) => pending.push((inner, cell)),
                leaf => self.heap.cells[cell] = self.import_leaf(leaf, fill)?,
            }
            if !self.tally(visited) {
                return None;
            }
        }
        if let Shape::Data(Constructor { places: Some(places), .. }) = node.shape {
            self.move_to_layout(start, places, pending);
        }
        Some(key.at(start, ground))
    }

    /// Moves the fields that were just put at `start`, and those that are `pending` for there, to their `places`. This
    /// is for a constructor whose fields lie in another order in the heap than in an owned term.
    #[cold]
    fn move_to_layout(&mut self, start: usize, places: &[u8], pending: &mut [(&Node, usize)]) {
        let fields: Vec<Word> = self.heap.cells[start..][..places.len()].to_vec();
        for (field, &place) in fields.into_iter().zip(places) {
            self.heap.cells[start + usize::from(place)] = field;
        }
        for (_, cell) in pending.iter_mut().rev().take_while(|(_, cell)| *cell >= start) {
            *cell = start + usize::from(places[*cell - start]);
        }
    }
}
