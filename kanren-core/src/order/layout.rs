//! Giving the variables of a clause their registers, and turning its patterns into templates.

use rustc_hash::FxHashMap;

use super::template::{Late, Register, Template};
use crate::interpret::atom;
use crate::machine::{Heap, Key, Word};
use crate::search::Search;
use crate::search::outline::{CaseOf, Local, Pattern};

/// The variables that a clause has met. Patterns must come in the order in which they will be used.
pub(super) struct Layout {
    registers: FxHashMap<Local, Register>,
    pub(super) count: usize,
}

impl Layout {
    pub(super) fn new(parameters: &[Local]) -> Self {
        Self { registers: parameters.iter().copied().zip(0..).collect(), count: parameters.len() }
    }

    pub(super) fn variable(&mut self, local: Local) -> Template {
        if let Some(&register) = self.registers.get(&local) {
            return Template::Known(register);
        }
        self.registers.insert(local, self.count);
        self.count += 1;
        Template::New(self.count - 1)
    }

    pub(super) fn templates(&mut self, search: &mut Search, patterns: &'static [Pattern]) -> Vec<Template> {
        patterns.iter().map(|pattern| self.template(search, pattern)).collect()
    }

    pub(super) fn template(&mut self, search: &mut Search, pattern: &'static Pattern) -> Template {
        match *pattern {
            Pattern::Var(local) => self.variable(local),
            Pattern::Blank => Template::Blank,
            Pattern::List([]) => Template::Atom(Word::NIL),
            Pattern::List(items) => {
                Template::List(self.templates(search, items).into_iter().chain([Template::Atom(Word::NIL)]).collect())
            }
            Pattern::Tailed(parts) => Template::List(self.templates(search, parts).into()),
            Pattern::Tuple(fields) => compound(Key::tuple(fields.len()), self.templates(search, fields)),
            Pattern::Data(CaseOf::Path(case), given, wildcards) => {
                let case = case();
                if case.constructor.check_name().is_err() {
                    return Template::Late(Box::new(Late::Refused(case)));
                }
                let field = |at| match given.iter().find(|(position, _)| position.within(case) == at) {
                    Some((_, pattern)) => self.template(search, pattern),
                    None if wildcards => Template::Atom(Word::WILDCARD),
                    None => Template::Blank,
                };
                compound(case.key(), (0..case.fields.len()).map(field).collect())
            }
            Pattern::Data(CaseOf::Captured(case), given, wildcards) => {
                let fields = given.iter().map(|(position, field)| (position, self.template(search, field))).collect();
                Template::Late(Box::new(Late::Data { case: self.registers[&case], fields, wildcards }))
            }
            Pattern::Constant(evaluate) => {
                let value = evaluate(search);
                // One that does not convert is an error only where it is reached.
                if search.machine.take_fault().is_ok() && !(value.is_var() || value.has_subterms()) {
                    return of_atom(&search.machine, value);
                }
                Template::Late(Box::new(Late::Constant(evaluate)))
            }
            _ => {
                let atom = atom(&mut search.machine, pattern);
                of_atom(&search.machine, atom)
            }
        }
    }
}

fn compound(key: Key, fields: Vec<Template>) -> Template {
    if fields.is_empty() { Template::Atom(key.unit()) } else { Template::Compound(key, fields.into()) }
}

/// An atom that is too big for a word is a compound of pieces.
fn of_atom(heap: &Heap, atom: Word) -> Template {
    if !atom.is_compound() {
        return Template::Atom(atom);
    }
    compound(atom.key(), heap.all_fields(atom).iter().map(|&piece| of_atom(heap, piece)).collect())
}
