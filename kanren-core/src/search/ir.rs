//! The IR: the body of a relation or a goal, as static data.
//!
//! Compiled steps hide what was written: they rule clauses out, try heads in place and turn calls into loops. So the
//! macros also describe each body as it stands in the source. The interpreter runs this IR, and explanations and the
//! choice of a goal order read it.

use std::any::Any;
use std::panic::RefUnwindSafe;
use std::sync::OnceLock;

use super::whereabouts::Author;
use super::{Body, EncodedIr, Frame, Link, Search, Step};
use crate::machine::{Case, Field, Heap, Root, Slot, Word};
use crate::term::Site;

/// A variable's number within its body.
pub type Local = u32;

/// The IR of a [`Body`].
pub struct BodyIr {
    /// How many variables there are.
    pub locals: u32,
    /// Their names, with a space between each two. A name is empty unless the user wrote it.
    pub names: &'static str,
    /// The variables that take the arguments.
    pub inputs: &'static [Local],
    /// Whether those are the first variables, in order, as a relation's are.
    pub inputs_are_first: bool,
    /// Whether the body only looks its call up in a table.
    pub is_tabled: bool,
    /// What the body does.
    pub node: GoalIr,
    /// Room for what a later layer works out from all this, once.
    pub analysis: OnceLock<Box<dyn Any + Send + Sync>>,
}

// An analysis never changes once it is made.
impl RefUnwindSafe for BodyIr {}

/// A goal.
#[repr(u8)] // A plain tag is cheaper to match than one in a niche.
pub enum GoalIr {
    /// `left == right`.
    Unify(Pattern, Pattern),
    /// `left != right`.
    Differ(Pattern, Pattern),
    /// A check of some terms, which neither forks nor suspends. For `==` or `!=` on integers, the last field is the
    /// opposite check.
    Test(Test, &'static [Pattern], Option<Test>),
    /// Starts the goal under `not!` or `findall!`.
    OpenScope,
    /// Suspends once.
    Suspend,
    /// A call, with its arguments.
    Call(Target, &'static [Pattern]),
    /// A step of the engine or a piece of Rust code, with its terms and its closure.
    Native(Task, Native, Purity, &'static [Pattern], Option<&'static Deferred>),
    /// And.
    All(&'static [GoalIr], Flow),
    /// Or.
    Any(&'static [GoalIr], Flow),
    /// The answers of the first goal and then, unless the first commits, those of the second. The variable gets the
    /// commit flag.
    SoftCut(Local, &'static [GoalIr; 2]),
    /// A goal that the user wrote.
    Written(&'static Source),
    /// A goal that looks at the values of these variables, which the site names. In the written order, the goal takes
    /// them as they are, bound or not.
    Reads(&'static Site, &'static [Local], &'static GoalIr),
}

/// The code of a [`GoalIr::Test`].
pub type Test = fn(&mut Search, &[Word]) -> bool;

/// The code of a [`GoalIr::Native`], which takes a closure, if there is one, and some terms.
pub type Native = fn(&mut Search, Frame, &[Word]) -> Step;

/// What a [`GoalIr::Native`] does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    /// It holds at most once, or goes on with a goal that Rust code gives.
    Once,
    /// It holds once for each item of an iterator.
    Each,
    /// It holds once for each group of a `findall!`. Its second term is the key.
    Groups,
    /// It runs its closure once its terms, which are variables, are ground.
    Wait,
    /// It runs its closure once its terms, the arguments of a relation, meet this.
    Until(&'static Condition),
    /// It runs its closure on each item of a list.
    Every,
    /// It looks a tuple up in a table, which runs the closure on a copy.
    Table,
    /// It commits the soft cut of a `conda!` on an answer of the test, and keeps the test's other answers.
    Commit,
    /// It does anything else with an answer under a soft cut: reifies it, collects it for `findall!`, or cuts.
    Settle,
}

/// What running a [`GoalIr::Native`] may do outside the search.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Purity {
    /// Nothing: it is a step of the engine, arithmetic, or `#[pure]` code.
    Pure,
    /// It only builds a goal or lists items, from nothing that the search found: a `rust!` of a name or of one call by
    /// path, or an `each!` over a name, a range or an array of literals.
    Harmless,
    /// Anything, so it may run only where the written program would run it.
    Effectful,
}

/// Where compiled code has a boundary between steps, around a goal. The goals that it wakes run only at a boundary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    /// It runs inside a step, and leaves at most one branch.
    Inline,
    /// It may end the step that it starts in.
    Ends,
    /// It starts a step of its own.
    Starts,
}

impl GoalIr {
    /// The goals directly inside it.
    pub(crate) fn parts(&self) -> &'static [Self] {
        match *self {
            Self::All(parts, _) | Self::Any(parts, _) => parts,
            Self::SoftCut(_, parts) => parts,
            Self::Written(Source { node, .. })
            | Self::Native(.., Some(Deferred { node, .. }))
            | Self::Reads(.., node) => std::slice::from_ref(node),
            _ => &[],
        }
    }

    /// Whether it is one piece of Rust code that may have effects. The goals inside it are not looked at.
    pub fn is_effectful(&self) -> bool {
        matches!(self, Self::Native(_, _, Purity::Effectful, ..))
    }

    /// Whether it or a goal inside it passes `test`. The macros limit how deep this recurses.
    pub(crate) fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.contains(test))
    }

    /// Whether the goal is a step of a soft cut that no goal may be moved across, or a conjunction that has one. This
    /// has nothing to do with the barrier of a fork.
    pub(crate) fn is_barrier(&self) -> bool {
        match self {
            Self::OpenScope | Self::Native(Task::Commit | Task::Settle, ..) => true,
            Self::All(goals, _) => goals.iter().any(Self::is_barrier),
            _ => false,
        }
    }

    /// Whether a soft cut of this goal and `otherwise` is a `not!`: this is a scope, and `otherwise` just holds.
    pub(crate) fn is_negated(&self, otherwise: &Self) -> bool {
        match self {
            Self::All([first, ..], _) => first.is_negated(otherwise),
            _ => matches!((self, otherwise), (Self::OpenScope, Self::All([], _))),
        }
    }

    /// If it is the soft cut of a `not!`, the conjuncts that are negated.
    pub(crate) fn negated(&self) -> Option<Vec<&'static Self>> {
        let &Self::SoftCut(_, [first, otherwise]) = self else { return None };
        let (mut pending, mut found): (Vec<&Self>, Vec<&Self>) = (vec![first], Vec::new());
        loop {
            match pending.pop()? {
                Self::Native(Task::Settle, ..) => return first.is_negated(otherwise).then_some(found),
                Self::All(parts, _) => pending.extend(parts.iter().rev()),
                other => found.push(other),
            }
        }
    }

    pub(crate) fn flow(&self) -> Flow {
        match self {
            Self::Unify(..) | Self::Differ(..) | Self::Test(..) | Self::OpenScope | Self::Suspend => Flow::Inline,
            Self::Call(..) => Flow::Ends,
            Self::Native(..) | Self::SoftCut(..) => Flow::Starts,
            Self::All(_, flow) | Self::Any(_, flow) => *flow,
            Self::Written(source) => source.node.flow(),
            Self::Reads(.., node) => node.flow(),
        }
    }
}

/// What a relation that is marked `#[waits]` waits for.
pub struct Condition {
    /// The relation.
    pub relation: &'static Body,
    /// The positions of the parameters that it names.
    pub awaited: &'static [usize],
    /// Whether these arguments meet it.
    pub holds: fn(&Heap, &[Word]) -> bool,
}

impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.relation, other.relation)
    }
}

impl Eq for Condition {}

/// What a call calls.
pub enum Target {
    /// The relation that holds the call.
    Body(&'static Body),
    /// What the link leads to.
    Link(&'static Link),
    /// The callee that the variable holds.
    Captured(Local),
}

/// A goal that is passed as a value.
pub struct Deferred {
    /// The variables that it shares with the goals around it. The others are new each time that it runs.
    pub outer: &'static [Local],
    /// The variable that takes its argument.
    pub parameter: Option<Local>,
    /// What it does.
    pub node: GoalIr,
}

/// A goal or a clause, with its text and place.
pub struct Source {
    /// What kind of goal it is.
    pub form: Form,
    /// The text, on one line. For a clause, its patterns.
    pub text: &'static str,
    /// Whether it takes tokens in a rule of a grammar. A call then has them as its last two arguments, which are not
    /// written, and a comparison has them on its left.
    pub takes_tokens: bool,
    /// The file that holds it.
    pub file: &'static str,
    /// The line where it starts.
    pub line: u32,
    /// A bit for each of the first 56 variables, which is set if its name is in scope.
    pub scope: u64,
    /// What it does.
    pub node: GoalIr,
}

impl Source {
    pub(crate) fn has_in_scope(&self, local: Local) -> bool {
        self.scope.checked_shr(local).is_some_and(|bits| bits & 1 == 1)
    }
}

/// The kinds of goal that are explained differently. Those that have no arguments to show list their variables.
pub enum Form {
    /// `==` or `!=`.
    Comparison,
    /// A call of this name.
    Call(&'static str),
    /// A clause, whose goal starts with this many unifications of its patterns. It has a pattern for each of the
    /// variables, but one that matches anything needs no unification.
    Clause(u32, &'static [Local]),
    /// `conde!`, `matche!` or a committed choice.
    Choice,
    /// `rust!`, or a macro of the user's.
    Rust,
    /// `not!`.
    Not(Named),
    /// `findall!`.
    FindAll(Named),
    /// Any other goal.
    Other(Named),
}

/// Variables, each with its name.
pub type Named = &'static [(&'static str, Local)];

/// A term.
#[repr(u8)] // As for `GoalIr`.
pub enum Pattern {
    /// A variable of the body.
    Var(Local),
    /// In a unification, a variable that no goal can have reached before, in any order. It needs no occurs check.
    New(Local),
    /// A variable that is used nowhere else.
    Blank,
    /// The `_` of a disequality.
    Wildcard,
    /// An integer.
    Int(i64),
    /// The float with these bits.
    Float(u64),
    /// `true` or `false`.
    Bool(bool),
    /// A character.
    Char(char),
    /// A string.
    String(&'static str),
    /// A symbol.
    Symbol(&'static str),
    /// A path's value.
    Constant(fn(&mut Search) -> Word),
    /// A list that ends in `[]`.
    List(&'static [Pattern]),
    /// A list whose last pattern is its tail.
    Tailed(&'static [Pattern]),
    /// A tuple.
    Tuple(&'static [Pattern]),
    /// A struct or a variant with some of its fields, and whether the others are wildcards.
    Data(CaseOf, &'static [(Position, Pattern)], bool),
}

impl Pattern {
    /// The variable that it is, if it is one of the body's.
    #[inline(always)]
    pub(crate) fn variable(&self) -> Option<Local> {
        if let Self::Var(local) | Self::New(local) = *self { Some(local) } else { None }
    }

    /// The items and the tail, if it is a list with items.
    #[inline(always)]
    pub(crate) fn as_list(&self) -> Option<(&'static [Self], &'static Self)> {
        match *self {
            Self::List(items @ [_, ..]) => Some((items, &Self::List(&[]))),
            Self::Tailed([items @ .., tail]) => Some((items, tail)),
            _ => None,
        }
    }

    /// The sides of a unification: the one to build, which is best a known variable, and the one to match against that.
    #[inline(always)]
    pub(crate) fn subject_first<'a>(left: &'a Self, right: &'a Self) -> (&'a Self, &'a Self) {
        match (left, right) {
            (Self::Var(_), _) => (left, right),
            (Self::New(_), _) | (_, Self::Var(_)) => (right, left),
            _ => (left, right),
        }
    }
}

/// The word for a pattern that has no parts and is no variable.
pub(crate) fn constant(search: &mut Search, pattern: &Pattern) -> Word {
    let heap: &mut Heap = &mut search.machine;
    match *pattern {
        Pattern::List([]) => Word::NIL,
        Pattern::Wildcard => Word::WILDCARD,
        Pattern::Int(value) => heap.int(value),
        Pattern::Float(bits) => heap.float(f64::from_bits(bits)),
        Pattern::Bool(value) => Word::bool(value),
        Pattern::Char(value) => Word::char(value),
        Pattern::String(text) => heap.string(text),
        Pattern::Symbol(name) => heap.symbol(name),
        Pattern::Constant(evaluate) => evaluate(search),
        _ => unreachable!("the pattern is a constant"),
    }
}

/// Where a constructor comes from.
pub enum CaseOf {
    /// Its path.
    Path(fn() -> Case),
    /// The variable that captured it.
    Captured(Local),
}

/// Which field of a constructor.
pub enum Position {
    /// The one whose name has this hash.
    Named(u64),
    /// Counted from the first.
    Index(usize),
    /// The one with this many behind it.
    FromEnd(usize),
}

impl Position {
    pub(crate) fn within(&self, case: Case) -> usize {
        match *self {
            Self::Named(hash) => case.named(hash),
            Self::Index(at) => at,
            Self::FromEnd(after) => case.before(after),
        }
    }
}

/// Takes over from a body's compiled code, once its arguments are set and its suspensions counted.
pub(crate) type Interpreter = fn(&mut Search, &'static Body) -> Step;

impl Body {
    /// The body, with its IR.
    #[must_use]
    pub const fn with_ir(mut self, ir: &'static EncodedIr) -> Self {
        self.ir = Some(ir);
        if matches!(self.author, Author::Library) && !ir.is_library {
            self.author = Author::User;
        }
        self
    }
}

impl Search {
    /// Ends the step by going on with `body`, whose arguments are set.
    #[inline(always)]
    pub(super) fn enter_body(&mut self, body: &'static Body) -> Step {
        self.note_call(body);
        match self.interpreter {
            None => Step::Jump(body.code),
            Some(interpreter) => interpreter(self, body),
        }
    }

    /// What `slot` holds in each branch that is yet to run. The search cannot go on afterwards.
    pub(crate) fn read_in_other_branches<T: Field>(&mut self, slot: Slot<T>) -> Vec<T> {
        let mut versions = Vec::new();
        self.tree.visit(&mut |root| {
            if let Root::Version(version) = root {
                versions.push(*version);
            }
        });
        let read = |version| {
            self.machine.enter_branch(version);
            slot.get(&self.machine)
        };
        versions.into_iter().map(read).collect()
    }
}
