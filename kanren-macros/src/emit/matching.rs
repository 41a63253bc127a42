//! Unification against a pattern, unrolled.
//!
//! Each compound of the pattern has a path that reads a term of that shape and a path that builds it for an unbound
//! variable; the two rejoin. A variable's first occurrence is an assignment, and only the variables that existed before
//! need an occurs check. A large step unrolls only the reading of patterns that have one layer, and leaves the rest to
//! templates.

use proc_macro2::TokenStream;
use quote::ToTokens;

use super::{Block, Emitter, template, words};
use crate::ir::{Term, Var};
use crate::tokens::{code, position};

/// Each level repeats the building of all below it, so a pattern with more compounds is built and then unified.
pub(super) const MAX_UNROLLED: usize = 12;

/// A term, or what is left of a list after `skipped` items.
#[derive(Clone, Copy)]
pub(super) struct Pattern<'t> {
    pub(super) term: &'t Term,
    skipped: usize,
}

/// How to read a compound pattern.
pub(super) struct Layout<'t> {
    pub(super) key: TokenStream,
    /// Each with its position.
    pub(super) fields: Vec<(TokenStream, Pattern<'t>)>,
}

impl<'t> Pattern<'t> {
    pub(super) fn of(term: &'t Term) -> Self {
        Self { term, skipped: 0 }
    }

    /// The word for the pattern, if it fits in one.
    pub(super) fn atom(self) -> Option<u64> {
        match self.term {
            Term::List(items, None, _) if items.len() == self.skipped => Some(words::NIL),
            term => words::atom(term),
        }
    }

    pub(super) fn to_term(self) -> Term {
        match self.term {
            Term::List(items, tail, span) => Term::List(items[self.skipped..].to_vec(), tail.clone(), *span),
            other => other.clone(),
        }
    }
}

/// How many pairs, tuples and constructors the term has.
pub(super) fn compounds(term: &Term) -> usize {
    let mut count = 0;
    term.each_part(&mut |part| match part {
        Term::List(items, ..) => count += items.len(),
        Term::Tuple(..) | Term::Data(_) => count += 1,
        _ => {}
    });
    count
}

impl Emitter<'_> {
    /// Writes `left == right`. One side, the subject, is a variable or is built, and the other is matched against it.
    pub(super) fn unify(&mut self, left: &Term, right: &Term, block: &mut Block) {
        let is_new = |term: &Term, other: &Term| matches!(term, Term::Var(var, _) if !block.defined.contains(var) && !other.vars().contains(var));
        let (subject, pattern) = match (left, right) {
            (Term::Var(var, _), Term::Var(same, _)) if var == same => return,
            (Term::Blank, _) | (_, Term::Blank) => return,
            _ if is_new(left, right) => (right, left),
            _ if is_new(right, left) => (left, right),
            (Term::Var(..), _) => (left, right),
            _ => (right, left),
        };
        // A pattern that is a new variable only names the subject, and binds nothing.
        let only_names: bool = is_new(pattern, subject);
        let is_walked: bool = matches!(subject, Term::Var(var, _) if block.walked == Some(*var));
        let word = match subject {
            Term::Var(var, _) => {
                self.define(*var, block);
                let name = self.name(*var);
                code!(#name)
            }
            _ => self.build(subject, block),
        };
        if !only_names {
            block.walked = None;
        }
        if compounds(pattern) > MAX_UNROLLED {
            let built = self.build(pattern, block);
            return block.fail_unless(&code!(__search.machine.unify(#word, #built)));
        }
        let new: Vec<Var> = pattern.vars().difference(&block.defined).copied().collect();
        let new = self.names(&new);
        block.push(code!(#(let #new;)*));
        self.match_pattern(&word, is_walked, Pattern::of(pattern), block);
    }

    /// Unifies `word` with a pattern whose new variables are declared and not yet assigned.
    fn match_pattern(&mut self, word: &TokenStream, is_walked: bool, pattern: Pattern<'_>, block: &mut Block) {
        if let Some(atom) = pattern.atom() {
            return block.fail_unless(&code!(__search.machine.unify_atom(#word, __k::Word(#atom))));
        }
        let term: Term = pattern.to_term();
        let is_long_text = |term: &Term| words::long_text(term).is_some();
        let is_outlined: bool = self.outlined && template::fits(&term);
        if is_long_text(&term) || is_outlined && compounds(&term) > 1 {
            return self.match_template(word, &term, block);
        }
        if let Some(layout) = self.layout(pattern, block) {
            let walk: TokenStream = self.operation("walk");
            if is_walked {
                return self.match_compound(word, &term, layout, is_outlined, block);
            }
            let word = self.temporary(block, &code!(#walk(#word)));
            return self.match_compound(&code!(#word), &term, layout, is_outlined, block);
        }
        match *pattern.term {
            Term::Blank => {}
            Term::Var(var, _) => {
                let name = self.name(var);
                if block.defined.insert(var) {
                    block.push(code!(#name = #word;))
                } else {
                    block.fail_unless(&code!(__search.machine.unify(#word, #name)))
                }
            }
            _ => {
                let built = self.build(pattern.term, block);
                block.fail_unless(&code!(__search.machine.unify(#word, #built)));
            }
        }
    }

    /// Writes both paths for the walked `word` and a compound `term`.
    fn match_compound(
        &mut self,
        word: &TokenStream,
        term: &Term,
        layout: Layout<'_>,
        is_outlined: bool,
        block: &mut Block,
    ) {
        let (mut reading, mut building) = (block.nested(), block.nested());
        for (position, field) in layout.fields.into_iter().filter(|(_, field)| !matches!(field.term, Term::Blank)) {
            let mut read: TokenStream = code!(__search.machine.field(#word, #position));
            if !matches!(field.term, Term::Var(var, _) if !reading.defined.contains(var)) {
                read = self.temporary(&mut reading, &read).into_token_stream();
            }
            self.match_pattern(&read, false, field, &mut reading);
        }
        if is_outlined {
            self.match_template(word, term, &mut building);
        } else {
            self.bind_to_instance(word, term, &mut building);
        }
        let (key, read, build) = (layout.key, reading.code, building.code);
        block.push(code!(if #word.is(#key) { #read } else { #build }));
        (block.defined, block.may_fail) = (reading.defined, true);
    }

    /// Binds the walked `word` to a new `term`, or fails if it is no variable.
    fn bind_to_instance(&mut self, word: &TokenStream, term: &Term, block: &mut Block) {
        let (walk, new_var, bind) = (self.operation("walk"), self.operation("var"), self.operation("bind"));
        block.fail_unless(&code!(#word.is_var()));
        for var in term.vars() {
            let name = self.name(var);
            if block.defined.insert(var) {
                block.push(code!(#name = #new_var();));
            } else {
                block.push(code!(let #name = #walk(#name);));
                block.fail_unless(&code!(__search.machine.is_free_of(#name, #word)));
            }
        }
        let built = self.build_as_is(term, block);
        block.fail_unless(&code!(#bind(#word, #built)));
    }

    /// The layout of a compound pattern. Finding a constructor's may add to `block`.
    pub(super) fn layout<'t>(&mut self, pattern: Pattern<'t>, block: &mut Block) -> Option<Layout<'t>> {
        let numbered =
            |fields: Vec<Pattern<'t>>| fields.into_iter().enumerate().map(|(at, field)| (code!(#at), field)).collect();
        Some(match pattern.term {
            Term::List(items, tail, _) => {
                let rest = match tail {
                    Some(tail) if pattern.skipped + 1 == items.len() => Pattern::of(tail),
                    _ => Pattern { skipped: pattern.skipped + 1, ..pattern },
                };
                Layout {
                    key: code!(__k::Key::PAIR),
                    fields: numbered(vec![Pattern::of(items.get(pattern.skipped)?), rest]),
                }
            }
            Term::Tuple(fields, _) => {
                let arity = fields.len();
                Layout {
                    key: code!(__k::Key::tuple(#arity)),
                    fields: numbered(fields.iter().map(Pattern::of).collect()),
                }
            }
            Term::Data(data) if data.is_positional() => {
                let fields = data.fields.iter().map(|(_, term)| Pattern::of(term));
                Layout { key: self.key(data, block), fields: numbered(fields.collect()) }
            }
            Term::Data(data) => {
                let case = self.case(data, block);
                let fields =
                    data.fields.iter().map(|(field, term)| (position(&case, field), Pattern::of(term))).collect();
                Layout { key: code!(#case.key()), fields }
            }
            _ => return None,
        })
    }
}
