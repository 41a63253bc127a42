//! Copying owned terms into the heap.

use super::log::ANCIENT;
use super::{Key, MAX_ARITY, Machine, Word, tag};
use crate::term::{Error, ErrorKind, Node, Origin, Repr, Shape, Term, Var};

/// A place in a term that the importer must decide about.
pub(crate) enum Hole<'a> {
    Var(&'a Var),
    Wildcard,
}

impl Machine {
    /// The word for `term`. A variable of this run stands for itself, and a free one for the same new variable
    /// throughout the run. `None` after raising an error.
    #[inline]
    pub(crate) fn import(&mut self, term: &Term) -> Option<Word> {
        self.import_with(term, &mut |machine, hole| match hole {
            Hole::Var(var) => machine.import_var(var),
            Hole::Wildcard => Some(machine.var()),
        })
    }

    #[inline]
    fn import_var(&mut self, var: &Var) -> Option<Word> {
        let word = match var.origin() {
            Origin::Run { run, word } if run == self.run => Word(word),
            Origin::Free => self.adopt(var),
            origin => self.inherited(var, &origin)?,
        };
        // `not!` and the like wait for the variables that they can see. One that only their Rust code holds comes in
        // here, too late to wait for, and binding it would give a wrong answer.
        let born = if var.birth().family == self.family { var.birth().time } else { 0 };
        if born < self.scope_began() && !self.all_subterms(word, |_, part| !part.is_var()) {
            let message = "Rust code under `not!` or `findall!` has captured a logic variable that is not ground yet; \
                           name it in a goal there, as in `when!(|x| ..)`, so that it is waited for";
            return self.or_raise(Err(Error::new(ErrorKind::Unbound, message)));
        }
        Some(word)
    }

    /// A variable of another machine is known only if this one is a copy of that.
    fn inherited(&mut self, var: &Var, origin: &Origin) -> Option<Word> {
        let word = self.adopted.get(var).copied().ok_or_else(|| {
            let complaint = match origin {
                Origin::Ended => "a logic variable was used after the query that held its value had ended",
                _ => "a logic variable of a running query was used in another",
            };
            let message = format!("{complaint}; pass its value instead, from `project!` or `when!`");
            Error::new(ErrorKind::ForeignVariable, message)
        });
        self.or_raise(word)
    }

    /// The time at which the innermost `not!` or the like began, or zero.
    #[inline]
    fn scope_began(&self) -> u64 {
        self.get(self.scope_start).as_small().cast_unsigned()
    }

    /// Runs users' code. Under `not!` or the like, the variables that it makes are local to that goal.
    #[inline]
    pub(crate) fn run_users_code<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        let _dated = (self.scope_began() > 0).then(|| self.now().begin());
        code(self)
    }

    fn adopt(&mut self, var: &Var) -> Word {
        *self.adopted.entry(var.clone()).or_insert_with(|| {
            // Any branch may meet it, so it is older than them all.
            self.heap.push(ANCIENT);
            Word::pointer(tag::VAR, self.heap.len() - 1)
        })
    }

    /// The word for `term`, where `fill` gives the word for each variable and wildcard.
    #[inline]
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

    #[inline]
    fn import_leaf(&mut self, leaf: &Repr, fill: &mut impl FnMut(&mut Self, Hole<'_>) -> Option<Word>) -> Option<Word> {
        Some(match leaf {
            Repr::Var(var) => fill(self, Hole::Var(var))?,
            Repr::Wildcard => fill(self, Hole::Wildcard)?,
            &Repr::Int(value) => self.int(value),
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
            self.heap[cell] = self.lay_out(node, &mut pending, &mut visited, fill)?;
        }
        Some(word)
    }

    /// Allocates one node and fills in its leaves.
    fn lay_out<'a>(
        &mut self,
        node: &'a Node,
        pending: &mut Vec<(&'a Node, usize)>,
        visited: &mut usize,
        fill: &mut impl FnMut(&mut Self, Hole<'_>) -> Option<Word>,
    ) -> Option<Word> {
        let (start, count) = (self.heap.len(), node.fields.len());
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
        // A list's items alternate with the links between them, and its tail takes the place of the last link.
        let last_cell = start + stride * count - (2 * stride - 1);
        if count > MAX_ARITY {
            let room = self.check_room(8 * stride * count);
            self.or_raise(room)?;
        }
        self.heap.resize(last_cell + 1, Word::NIL);
        let mut ground = true;
        for (at, field) in node.fields.iter().enumerate().rev() {
            let cell = last_cell.min(start + stride * at);
            if stride == 2 && at + 2 < count {
                self.heap[cell + 1] = Key::PAIR.at(cell + 2, ground);
            }
            ground &= field.is_ground();
            match &field.repr {
                Repr::Node(inner) => pending.push((inner, cell)),
                leaf => self.heap[cell] = self.import_leaf(leaf, fill)?,
            }
            self.tally(visited).then_some(())?;
        }
        Some(key.at(start, ground))
    }
}
