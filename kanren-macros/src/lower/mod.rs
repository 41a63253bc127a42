//! From the syntax tree to the IR: resolves names, and writes the type checks and warnings.

mod argument;
mod arithmetic;
mod call;
mod closure;
mod context;
mod control;
mod declaration;
mod entry;
mod exits;
mod fact;
mod fd;
mod findall;
mod goal;
mod lint;
mod purity;
mod rule;
pub mod rust;
mod scope;
mod source;
mod tabled;
mod term;
mod types;
mod waits;

use std::collections::BTreeMap;

use proc_macro2::{Ident, Span, TokenStream};

use crate::constant_ir::constant_ir;
use crate::diagnostic::Diagnostics;
use crate::flatten::flatten;
use crate::ir::{Goal, Lifted, Term, Unit, Var};
use crate::syntax::ast::{self, Binding, spelling};
use crate::tokens::{self, code, local, never_run};
use declaration::{Least, Schema};
use scope::Scope;
use term::Place;
pub use types::kind_of_type;

pub struct Lowering<'a> {
    diagnostics: &'a mut Diagnostics,
    scope: Scope,
    /// The relation being defined, if any. A relation captures nothing; everything else does.
    relation: Option<&'a ast::Relation>,
    /// All the relations of the same macro.
    siblings: &'a [ast::Relation],
    parameters: Vec<Var>,
    captures: Vec<(Var, Ident)>,
    /// Statements that borrow from the Rust code around, in the order written.
    borrows: Vec<TokenStream>,
    /// Statements that are type-checked and never run.
    checks: Vec<TokenStream>,
    /// Statements that move from the Rust code around, and so come last.
    moves: Vec<rust::moves::Move>,
    /// Statements that make closures of the captures, and so follow even the moves.
    closings: Vec<TokenStream>,
    lifted: Vec<Lifted>,
    links: call::Links,
    /// Whether the goal in hand is in a closure, and so in another body than the relation's own.
    is_in_closure: bool,
    /// The parameters without a type that have the name of something that is called, each with such a call.
    called_terms: Vec<(Var, Span)>,
    /// While under `project!` or the like, its pieces of Rust code.
    pieces: Option<rust::Pieces>,
    /// Goals that compute the `{ expression }`s of the terms just lowered.
    evaluations: Vec<Goal>,
    /// In the innermost clause, the last name in the patterns that was in use already.
    reused: Option<Ident>,
    /// By the text of their types.
    schemas: BTreeMap<(String, Least), Schema>,
    next_local: usize,
}

impl<'a> Lowering<'a> {
    pub fn new(diagnostics: &'a mut Diagnostics) -> Self {
        Self {
            diagnostics,
            scope: Scope::default(),
            relation: None,
            siblings: &[],
            parameters: Vec::new(),
            captures: Vec::new(),
            borrows: Vec::new(),
            checks: Vec::new(),
            moves: Vec::new(),
            closings: Vec::new(),
            lifted: Vec::new(),
            links: call::Links::default(),
            is_in_closure: false,
            called_terms: Vec::new(),
            pieces: None,
            evaluations: Vec::new(),
            reused: None,
            schemas: BTreeMap::new(),
            next_local: 0,
        }
    }

    pub fn relation(mut self, relation: &'a ast::Relation, siblings: &'a [ast::Relation]) -> Unit {
        (self.relation, self.siblings) = (Some(relation), siblings);
        // Only calls tell types apart. Inside the relation, a type parameter goes with anything.
        let names: &[Ident] = &relation.type_parameters;
        self.borrows.push(code!(#(#[allow(dead_code)] type #names = __k::Term;)*));
        self.unit(&relation.parameters, &relation.body)
    }

    /// A goal whose first arguments are `parameters`.
    pub fn unit(mut self, parameters: &[Binding], goal: &ast::Goal) -> Unit {
        self.parameters = parameters.iter().map(|parameter| self.declare(parameter)).collect();
        let is_tabled = self.relation.is_some_and(|relation| relation.is_tabled);
        let (vars, least) =
            (self.parameters.clone(), if self.relation.is_some() { Least::Whole } else { Least::Parts });
        let mut goal = self.goal(goal);
        self.refuse_calls_of_terms(&goal);
        // A table runs the body on variables of its own, and a call that waits must have its types meanwhile.
        if is_tabled {
            goal = self.after_declarations(&vars, parameters, least, goal);
            goal = self.through_table(goal);
        }
        goal = self.after_waiting(goal);
        if !is_tabled || self.relation.is_some_and(|relation| relation.waits.is_some()) {
            goal = self.after_declarations(&vars, parameters, least, goal);
        }
        let mut goal = self.after_checks(goal);
        let inputs = self.parameters.iter().copied().chain(self.captures.iter().map(|&(var, _)| var));
        self.borrows.push(constant_ir(&mut goal, &self.scope.written_names(), inputs, is_tabled));
        let goal = flatten(goal);
        self.warn_of_left_recursion(&goal);
        self.warn_of_unused_parameters();
        self.finish(goal)
    }

    /// Terms outside any goal. The unit has only their captures.
    pub fn terms(mut self, terms: &[ast::Term]) -> (Vec<Term>, Unit) {
        let terms = self.all(terms, Place::Argument);
        terms.iter().for_each(|term| self.check(None, term));
        (terms, self.finish(Goal::SUCCEED))
    }

    fn finish(mut self, goal: Goal) -> Unit {
        self.refuse_relations_as_terms();
        let Self { borrows, checks, moves, closings, parameters, captures, lifted, links, .. } = self;
        let links: TokenStream = links.into_items();
        let (checks, warnings) = (never_run(&checks), self.diagnostics.take_warnings());
        let moves: Vec<TokenStream> = rust::moves::statements(moves);
        let setup = code!(#warnings #(#borrows)* #links #checks #(#moves)* #(#closings)*);
        Unit { names: self.scope.names(), parameters, captures, setup, goal, lifted }
    }

    fn declare(&mut self, binding: &Binding) -> Var {
        if binding.is_context {
            return self.misplaced_context(binding);
        }
        for ty in binding.ty.iter().chain(binding.relation.iter().flatten().flatten()) {
            let kind = types::kind_of_type(ty);
            self.checks.extend((!types::is_integer(ty)).then(|| code!(#kind;)));
        }
        self.scope.declare(binding)
    }

    fn local(&mut self, stem: &str) -> Ident {
        self.next_local += 1;
        local(stem, self.next_local)
    }

    /// As [`capture_term`](Self::capture_term), for anything that the program cannot use as a term.
    fn capture(&mut self, name: &str) -> (Var, Ident) {
        let (var, holder) = self.capture_term(name);
        self.scope[var].is_object = true;
        (var, holder)
    }

    /// A variable that the goal gets from the Rust code around it, and the local that is to hold its `Capture`.
    fn capture_term(&mut self, name: &str) -> (Var, Ident) {
        let (var, holder) = (self.scope.hidden(name), self.local("capture"));
        self.captures.push((var, holder.clone()));
        (var, holder)
    }

    /// An expression for a `&'static` value of `ty` that only mentions types, in a test with these `args`. Outside a relation the
    /// types may be generic, which a step cannot name, so there the value is captured.
    fn constant(&mut self, ty: &TokenStream, value: TokenStream, args: &mut Vec<Term>) -> TokenStream {
        if self.relation.is_some() {
            let (name, inlined) = (self.local("constant"), tokens::inlined());
            self.borrows.push(code!(#inlined fn #name() -> &'static #ty { #value }));
            return code!(#name());
        }
        let ((var, holder), at) = (self.capture("constant"), args.len());
        self.borrows.push(code!(let #holder = __k::Capture::constant(#value);));
        args.push(Term::var(var));
        code!(__search.machine.static_object(__words[#at]))
    }

    fn is_capture(&self, var: Var) -> bool {
        self.captures.iter().any(|&(capture, _)| capture == var)
    }

    fn site(&self, span: Span, variables: &[Var]) -> TokenStream {
        let names: Vec<String> = variables.iter().map(|&var| self.scope[var].name.clone()).collect();
        tokens::site(&self.relation.map(|relation| spelling(&relation.name)).unwrap_or_default(), span, &names)
    }
}
