//! Reads an answer back from the text that a user sees.

use crate::program::{Constraint, Kind, NIL, Shape, Term, cons};

/// The term and the constraints of a printed answer. `_7` is the variable 7.
pub fn answer(text: &str) -> (Term, Vec<Constraint>) {
    // Atoms are `&'static str`, and these tests end soon.
    let mut reader = Reader(text.to_owned().leak());
    let term = reader.term();
    let mut constraints = Vec::new();
    while reader.eat(if constraints.is_empty() { " where " } else { ", " }) {
        constraints.push(reader.constraint());
    }
    assert_eq!(reader.0, "", "text is left over in {text}");
    (term, constraints)
}

struct Reader(&'static str);

impl Reader {
    fn eat(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, prefix: &str) {
        assert!(self.eat(prefix), "expected {prefix:?} at {:?}", self.0);
    }

    fn constraint(&mut self) -> Constraint {
        match self.term() {
            left if self.eat(" != ") => Constraint::Differ(left, self.term()),
            Term::Node(Shape::Variant("absento"), parts) => Constraint::Absent(parts[0].clone(), parts[1].clone()),
            Term::Node(Shape::Variant(name), parts) => {
                let kind = Kind::ALL.into_iter().find(|kind| kind.relation() == name).expect("a known constraint");
                Constraint::Kind(kind, parts[0].clone())
            }
            other => panic!("{other:?} is not a constraint"),
        }
    }

    fn term(&mut self) -> Term {
        if self.eat("[") {
            return if self.eat("]") { NIL } else { self.list() };
        }
        let word;
        (word, self.0) = self.0.split_at(self.0.find(['(', ')', ']', ',', ' ']).unwrap_or(self.0.len()));
        if self.eat("(") {
            let mut parts = vec![self.term()];
            while self.eat(", ") {
                parts.push(self.term());
            }
            self.expect(")");
            return Term::Node(if word.is_empty() { Shape::Tuple } else { Shape::Variant(word) }, parts.into());
        }
        match word.strip_prefix('_') {
            Some("") => Term::Wildcard,
            Some(number) => Term::Var(number.parse().expect("a variable's number")),
            None => Term::Atom(word),
        }
    }

    fn list(&mut self) -> Term {
        let head = self.term();
        let tail = if self.eat("]") {
            NIL
        } else if self.eat(", ..]") {
            Term::Wildcard
        } else if self.eat(", ..") {
            let tail = self.term();
            self.expect("]");
            tail
        } else {
            self.expect(", ");
            self.list()
        };
        cons(head, tail)
    }
}
