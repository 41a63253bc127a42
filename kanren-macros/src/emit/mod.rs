//! From the IR to Rust: one small function for each step of a goal.
//!
//! An [`Emitter`] has the queue of steps that a unit still needs, and a [`Block`] has the code of the step in hand. The files
//! here add statements to blocks and steps to the queue, and change nothing else. In the code that they write, `__search` is
//! the engine's `Search`, and each logic variable is a local that holds a word.

mod build;
mod choice;
mod clauses;
mod conjunction;
mod item;
mod matching;
mod owned;
mod selection;
mod shortcut;
mod signature;
mod step;
mod template;
mod words;

use std::collections::BTreeMap;

use proc_macro2::{Ident, Span, TokenStream};

use crate::diagnostic::Diagnostics;
use crate::ir::{Goal, Unit, Var, Vars};
use crate::tokens::{code, local};
pub use item::{goal_expression, query_expression, relation_item};
pub use owned::{owned_terms, term_expression};

/// The most words that one step hands to another.
const MAX_LIVE: usize = 250;

/// Whether a step tries goals' shortcuts in line, or gives each such goal its own step. See `step.rs`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Quick,
    Plain,
}

/// A step that has been referred to and not yet written.
struct Pending<'a> {
    name: Ident,
    parameters: Vec<Var>,
    /// A conjunction.
    goals: &'a [Goal],
    mode: Mode,
}

/// Writes the steps of one unit.
struct Emitter<'a> {
    unit: &'a Unit,
    pending: Vec<Pending<'a>>,
    /// The name of each step, by where its goals start and end, its parameters and its mode.
    steps: BTreeMap<([*const Goal; 2], Vec<Var>, Mode), Ident>,
    /// How many local names have been made up.
    temporaries: usize,
    too_many_live: bool,
    /// Whether the step being written calls the commonest operations and does not inline them, being large or plain.
    outlined: bool,
}

/// Straight-line code that is being written, and what is known at its end.
#[derive(Clone)]
struct Block {
    code: TokenStream,
    /// The logic variables that have a local by now.
    defined: Vars,
    /// The locals that hold a constructor's `Case` or `Key` by now.
    cases: Vec<Ident>,
    /// A variable whose local has been walked since the last binding, so that matching it needs no second walk.
    walked: Option<Var>,
    /// The statement that a failure runs: a return or, in the head of an arm, a jump to the next arm.
    fail: TokenStream,
    /// Whether the code so far uses `fail`.
    may_fail: bool,
    /// Whether a binding may have woken goals, which must run before the next that starts a step.
    may_have_woken: bool,
    /// The fork that is put off until an arm's *head* has held: its leading unifications and tests, which can be undone.
    fork: Option<TokenStream>,
    /// Whether the head, which has ended, may fail.
    has_fallible_head: bool,
    /// After a refused arm of a committed choice, what [`Emitter::committed_selection`] has left for the next ones.
    may_match: Vec<Option<TokenStream>>,
}

impl Block {
    fn new(defined: Vars) -> Self {
        let (code, fail) = (TokenStream::new(), code!(return __k::Step::Fail));
        Self {
            code,
            defined,
            cases: Vec::new(),
            walked: None,
            fail,
            may_fail: false,
            may_have_woken: false,
            fork: None,
            has_fallible_head: false,
            may_match: Vec::new(),
        }
    }

    /// Ends the head of an arm, if the block is in one, by writing its fork. This comes before any code that cannot be undone.
    fn end_head(&mut self) {
        if let Some(fork) = self.fork.take() {
            (self.fail, self.has_fallible_head) = (code!(return __k::Step::Fail), self.may_fail);
            self.push(fork);
        }
    }

    fn push(&mut self, statements: TokenStream) {
        self.code.extend(statements);
    }

    fn fail_unless(&mut self, condition: &TokenStream) {
        let fail = &self.fail;
        self.code.extend(code!(if !#condition { #fail }));
        self.may_fail = true;
    }

    /// An empty block that knows what this one does.
    fn nested(&self) -> Self {
        Self { code: TokenStream::new(), may_fail: false, ..self.clone() }
    }
}

/// The functions for the steps of `unit`, and the name of the first.
fn steps(unit: &Unit, diagnostics: &mut Diagnostics) -> (TokenStream, Ident) {
    let mut emitter = Emitter {
        unit,
        pending: Vec::new(),
        steps: BTreeMap::new(),
        temporaries: 0,
        too_many_live: false,
        outlined: false,
    };
    let parameters = unit.parameters.iter().copied().chain(unit.captures.iter().map(|(var, _)| *var)).collect();
    let entry = emitter.schedule(parameters, std::slice::from_ref(&unit.goal), Mode::Quick);
    let mut functions = TokenStream::new();
    while let Some(pending) = emitter.pending.pop() {
        functions.extend(emitter.step(&pending, pending.name == entry));
    }
    if emitter.too_many_live {
        let remedy = "put some in a list, or split it into relations";
        diagnostics.error(
            Span::call_site(),
            format!("this needs more than {MAX_LIVE} variables, values and calls at once; {remedy}"),
        );
    }
    (functions, entry)
}

impl<'a> Emitter<'a> {
    /// The name of a step that runs `goals` on `parameters`.
    fn schedule(&mut self, parameters: Vec<Var>, goals: &'a [Goal], mode: Mode) -> Ident {
        self.too_many_live |= parameters.len() > MAX_LIVE;
        let mode = if goals.iter().any(Goal::holds_shortcut) { mode } else { Mode::Quick };
        let (place, name) = (goals.as_ptr_range(), local("step", self.steps.len()));
        let known = self.steps.entry(([place.start, place.end], parameters.clone(), mode)).or_insert_with(|| {
            self.pending.push(Pending { name: name.clone(), parameters, goals, mode });
            name
        });
        known.clone()
    }

    /// The engine's method for one of the commonest operations, in the form that suits the step's size.
    fn operation(&self, name: &str) -> TokenStream {
        let method = Ident::new(&format!("{name}{}", if self.outlined { "_outlined" } else { "" }), Span::mixed_site());
        code!(__search.machine.#method)
    }

    fn name(&self, var: Var) -> Ident {
        local(&format!("var_{}", self.unit.names[var.0]), var.0)
    }

    fn names(&self, vars: &[Var]) -> Vec<Ident> {
        vars.iter().map(|&var| self.name(var)).collect()
    }

    /// Evaluates `value` now, and gives its name.
    fn temporary(&mut self, block: &mut Block, value: &TokenStream) -> Ident {
        let name = self.unused_name();
        block.push(code!(let #name = #value;));
        name
    }

    fn unused_name(&mut self) -> Ident {
        self.temporaries += 1;
        Ident::new(&format!("__{}", self.temporaries), Span::mixed_site())
    }
}
