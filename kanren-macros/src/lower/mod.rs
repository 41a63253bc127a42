//! From the syntax tree to the IR: resolves names, and writes the type checks and warnings.
//!
//! One [`Lowering`] makes one [`Unit`]: a relation, or an outermost goal macro. Each file here adds methods to it for
//! one form. They give IR, and on the way add variables to its `scope` and Rust statements to its lists.
//!
//! - A *capture* is a value that a goal takes from the Rust code around its macro. Its *holder* is a Rust local.
//! - A *kind* is what a Rust type counts as in the static checks, such as `i64` for every integer: see `types`.
//! - A *piece* is a stretch of the user's Rust code that runs during the search: see `rust`.
//! - In generated code, `__k` is the engine's support module. `emit` binds `__search`, and `__words` to a goal's terms.

mod argument;
mod arithmetic;
mod call;
mod closure;
mod context;
mod control;
mod declaration;
mod entry;
mod fact;
mod fd;
mod findall;
mod goal;
mod lint;
mod rule;
pub mod rust;
mod scope;
mod source;
mod tabled;
mod term;
mod types;
mod waits;

use proc_macro2::{Ident, Span, TokenStream};

use crate::constant_ir::constant_ir;
use crate::diagnostic::Diagnostics;
use crate::flatten::flatten;
use crate::ir::{Goal, Lifted, Term, Unit, Var};
use crate::syntax::ast::{self, Binding, spelling};
use crate::tokens::{self, code, local, never_run};
use declaration::{Finiteness, Schema};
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
    /// Items, and statements that borrow from the Rust code around, in the order written.
    setup: Vec<TokenStream>,
    /// Statements that are type-checked and never run.
    checks: Vec<TokenStream>,
    /// Statements that move from the Rust code around, and so come last.
    moves: Vec<rust::moves::Move>,
    /// Statements that make closures of the captures, and so follow even the moves.
    closures: Vec<TokenStream>,
    /// The bodies of the closures that are passed as relations.
    lifted: Vec<Lifted>,
    links: call::Links,
    /// Whether the goal in hand is in a closure, and so in another body than the relation's own.
    is_in_closure: bool,
    /// Each logic variable that has the name of a function that is called, with the place of the call.
    called_terms: Vec<(Var, Span)>,
    /// While under `project!` or the like, its pieces of Rust code.
    pieces: Option<rust::Pieces>,
    /// Goals that compute the `{ expression }`s of the terms just lowered.
    evaluations: Vec<Goal>,
    /// In the innermost clause, the last name in the patterns that was in use already. It serves only for advice.
    reused: Option<Ident>,
    /// The schemas that have been written, each after the text of its type and what was asked of that type.
    schemas: Vec<(String, Finiteness, Schema)>,
    /// The number of the last generated name.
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
            setup: Vec::new(),
            checks: Vec::new(),
            moves: Vec::new(),
            closures: Vec::new(),
            lifted: Vec::new(),
            links: call::Links::default(),
            is_in_closure: false,
            called_terms: Vec::new(),
            pieces: None,
            evaluations: Vec::new(),
            reused: None,
            schemas: Vec::new(),
            next_local: 0,
        }
    }

    pub fn relation(mut self, relation: &'a ast::Relation, siblings: &'a [ast::Relation]) -> Unit {
        (self.relation, self.siblings) = (Some(relation), siblings);
        // Only calls tell types apart. Inside the relation, a type parameter goes with anything.
        let names: &[Ident] = &relation.type_parameters;
        self.setup.push(code!(#(#[allow(dead_code)] type #names = __k::Term;)*));
        self.unit(&relation.parameters, &relation.body)
    }

    /// A goal whose first arguments are `parameters`.
    pub fn unit(mut self, parameters: &[Binding], goal: &ast::Goal) -> Unit {
        self.parameters = parameters.iter().map(|parameter| self.declare(parameter)).collect();
        let is_tabled = self.relation.is_some_and(|relation| relation.is_tabled);
        let least: Finiteness = if self.relation.is_some() { Finiteness::Whole } else { Finiteness::Parts };
        let vars: Vec<Var> = self.parameters.clone();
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
        self.setup.push(self.constant_ir(&mut goal, &self.parameters, &self.captures, is_tabled));
        let goal = flatten(goal);
        self.warn_of_left_recursion(&goal);
        self.warn_of_unused_parameters();
        self.finish(goal)
    }

    /// The items that hold `goal` for the interpreter.
    fn constant_ir(
        &self,
        goal: &mut Goal,
        parameters: &[Var],
        captures: &[(Var, Ident)],
        is_tabled: bool,
    ) -> TokenStream {
        let inputs = parameters.iter().copied().chain(captures.iter().map(|&(var, _)| var));
        constant_ir(goal, &self.scope.written_names(), inputs, is_tabled)
    }

    /// Terms outside any goal. The unit has only their captures.
    pub fn terms(mut self, terms: &[ast::Term]) -> (Vec<Term>, Unit) {
        let terms = self.each_term(terms, Place::Argument);
        terms.iter().for_each(|term| self.check(None, term));
        (terms, self.finish(Goal::SUCCEED))
    }

    fn finish(mut self, goal: Goal) -> Unit {
        self.refuse_relations_as_terms();
        let Self { setup, checks, moves, closures, parameters, captures, lifted, links, .. } = self;
        let links: TokenStream = links.into_items();
        let (checks, warnings) = (never_run(&checks), self.diagnostics.take_warnings());
        let moves: Vec<TokenStream> = rust::moves::statements(moves);
        let setup = code!(#warnings #(#setup)* #links #checks #(#moves)* #(#closures)*);
        Unit { names: self.scope.names(), parameters, captures, setup, goal, lifted }
    }

    /// Brings a new variable into scope, and has the compiler check that its types are those of terms.
    fn declare(&mut self, binding: &Binding) -> Var {
        if binding.is_context {
            return self.misplaced_context(binding);
        }
        for ty in binding.relation.as_deref().unwrap_or(std::slice::from_ref(&binding.ty)) {
            if let Some(ty) = ty
                && !types::is_integer(ty)
            {
                let kind: TokenStream = kind_of_type(ty);
                self.checks.push(code!(#kind;));
            }
        }
        self.scope.declare(binding)
    }

    /// A generated name that no other call gives.
    fn local(&mut self, stem: &str) -> Ident {
        self.next_local += 1;
        local(stem, self.next_local)
    }

    /// As [`capture_term`](Self::capture_term), for anything that the program cannot use as a term.
    fn capture_object(&mut self, name: &str) -> (Var, Ident) {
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

    /// An expression for a `&'static` value of `ty` that only mentions types, in a test with these `args`. Outside a
    /// relation the types may be generic, which a step cannot name, so there the value is captured.
    fn constant(&mut self, ty: &TokenStream, value: TokenStream, args: &mut Vec<Term>) -> TokenStream {
        if self.relation.is_some() {
            let (name, inlined) = (self.local("constant"), tokens::inlined());
            self.setup.push(code!(#inlined fn #name() -> &'static #ty { #value }));
            return code!(#name());
        }
        let ((var, holder), at) = (self.capture_object("constant"), args.len());
        self.setup.push(code!(let #holder = __k::Capture::constant(#value);));
        args.push(Term::var(var));
        code!(__search.machine.static_object(__words[#at]))
    }

    fn is_capture(&self, var: Var) -> bool {
        self.captures.iter().any(|&(capture, _)| capture == var)
    }

    /// An expression for the engine's `Site`, by which an error at run time names this place and these `variables`.
    fn site(&self, span: Span, variables: &[Var]) -> TokenStream {
        let names: Vec<String> = variables.iter().map(|&var| self.scope[var].name.clone()).collect();
        tokens::site(&self.relation.map(|relation| spelling(&relation.name)).unwrap_or_default(), span, &names)
    }
}

fn as_terms(vars: &[Var]) -> Vec<Term> {
    vars.iter().map(|&var| Term::var(var)).collect()
}
