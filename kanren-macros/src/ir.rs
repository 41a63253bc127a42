//! The small language that all the macros lower to.
//!
//! `lower` builds it, and `constant_ir`, `flatten` and `emit` read it in that order. Variables are numbered, and no goal
//! introduces them: the emitter makes each one where it is first needed.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};

pub use crate::syntax::ast::{Constructor, Field, Literal, Path};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Var(pub usize);

pub type Vars = BTreeSet<Var>;

#[derive(Clone)]
pub enum Term {
    Var(Var, Span),
    /// A variable that is used nowhere else.
    Blank,
    /// The `_` of a disequality.
    Wildcard,
    Literal(Literal, Span),
    /// A path that is evaluated in place, such as `Color::Red`.
    Constant(Path),
    /// `None` ends the list with `[]`. There are items, unless it is the empty list.
    List(Vec<Term>, Option<Box<Term>>, Span),
    Tuple(Vec<Term>, Span),
    Data(Data),
}

#[derive(Clone)]
pub struct Data {
    pub constructor: Constructor,
    /// Holds the constructor if its path starts with `Self`, which the steps, being items, cannot name.
    pub captured: Option<Var>,
    pub fields: Vec<(Field, Term)>,
    /// Whether the fields left out are wildcards.
    pub wildcards: bool,
}

pub enum Goal {
    Unify(Term, Term),
    Differ(Term, Term),
    /// A call of the engine that only holds or fails, and so runs inside a step. It may post a constraint, as `fd!` does.
    Test {
        /// A `bool` expression, which sees `__search` and the slice `__words` of `args`. Once the constant IR is written, it
        /// is the name of a function of those.
        call: TokenStream,
        args: Vec<Term>,
        /// An `Option<bool>` expression that decides the test from known values, and posts nothing.
        verdict: Option<TokenStream>,
        /// For each of the first arguments, an `Option<Word>` expression for its value, if the others can give it one.
        solutions: Vec<Option<TokenStream>>,
        /// For `==` or `!=` in `fd!`, a `bool` that posts the other one.
        opposite: Option<TokenStream>,
        /// Whether running it again at once changes nothing.
        is_repeatable: bool,
    },
    /// Starts the goal under `not!` or `findall!`.
    OpenScope,
    /// A place where the book's search changes branch.
    Suspend,
    Call(Call),
    /// A call that the step first tries to run in place: of what seems, by its name, to be a constraint of the library, or
    /// of a relation that is a parameter and may be a simple closure. A wrong guess costs only time.
    Constraint(Call),
    Native(Native),
    All(Vec<Goal>),
    Any(Vec<Goal>),
    /// The answers of `first` and then, unless `first` commits the soft cut, those of `otherwise`.
    SoftCut {
        /// The variable for the commit flag, which tells the other branches of `first` that the commit has happened.
        flag: Var,
        first: Box<Goal>,
        otherwise: Box<Goal>,
    },
    /// What the user wrote a goal as. Only the constant IR, which the interpreter runs, keeps this; flattening drops
    /// it.
    Written(Source, Box<Goal>),
    /// A goal that looks at the values of `vars`, which `site` names. This, too, is only for the constant IR.
    Reads {
        site: TokenStream,
        vars: Vec<Var>,
        goal: Box<Goal>,
    },
}

/// Where a goal was written and how, for explanations.
pub struct Source {
    pub form: Form,
    pub text: String,
    /// Whether the goal is of a grammar, and so has two hidden arguments.
    pub takes_tokens: bool,
    pub file: String,
    pub line: usize,
    /// The variables whose names are in scope.
    pub scope: Vec<Var>,
}

/// What a goal was written as. The pairs are the variables that its text names.
pub enum Form {
    Comparison,
    Call(String),
    /// With the number of its patterns.
    Clause(usize),
    Choice,
    Rust,
    Not(Vec<(String, Var)>),
    FindAll(Vec<(String, Var)>),
    Other(Vec<(String, Var)>),
}

pub struct Call {
    pub target: Target,
    pub args: Vec<Term>,
}

pub enum Target {
    /// The relation that is being defined.
    Itself(Span),
    /// Through the static link that this expression names.
    Link(TokenStream),
    /// A captured function, or a parameter that is a relation.
    Captured(Var),
}

/// A call of the engine that is a step of its own, so the goals woken before it have run.
pub struct Native {
    /// An expression of type `Step`. It can use `__search`, the array `__words` of `args`, and `__goal`.
    pub step: TokenStream,
    pub args: Vec<Term>,
    pub goal: Option<Closure>,
    pub task: Task,
    pub purity: Purity,
    pub shortcut: Option<Shortcut>,
}

/// What a [`Native`] does. The variants are those of `Task` in the engine's `search/ir.rs`, which describes each.
#[derive(Clone, Copy, Debug)]
pub enum Task {
    Once,
    Each,
    Groups,
    Wait,
    /// Its condition is the static `__CONDITION`.
    Until,
    Every,
    Table,
    Commit,
    Settle,
}

/// What a [`Native`] may do outside the search. The variants are those of `Purity` in the engine's `search/ir.rs`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Purity {
    Pure,
    Harmless,
    Effectful,
}

/// How a [`Native`] can often do without a step of its own. The expressions see what the step does.
pub enum Shortcut {
    /// It commits a soft cut, which a test that cannot fork does not need.
    Commit,
    /// It runs its goal at once if its arguments are ground.
    Ground,
    /// It runs its goal at once if this `bool` is true.
    Due(TokenStream),
    /// An `Option<bool>` without effects for whether it holds.
    Test(TokenStream),
    /// An `Option<Word>` without effects for the value of its first argument.
    Value(TokenStream),
    /// Its step runs Rust code and then holds or fails, or else only waits for its turn. A test binds nothing, and gives
    /// the code no logic variable if its arguments are ground.
    Code { is_pure: bool, is_test: bool },
}

/// A goal that is passed as a value.
pub struct Closure {
    /// The variables that it shares with the goals around it.
    pub outer: Vec<Var>,
    pub parameter: Option<Var>,
    pub body: Box<Goal>,
}

/// One relation, or one outermost goal macro.
pub struct Unit {
    /// Each variable's name.
    pub names: Vec<String>,
    pub parameters: Vec<Var>,
    /// Each with the local variable that holds its `Capture`. They follow the parameters as arguments.
    pub captures: Vec<(Var, Ident)>,
    /// Statements that declare links, evaluate captures, check types and raise warnings.
    pub setup: TokenStream,
    pub goal: Goal,
    pub lifted: Vec<Lifted>,
}

/// A closure that is passed as a relation, as a body of its own.
pub struct Lifted {
    /// The static that holds the body.
    pub name: Ident,
    pub site: TokenStream,
    pub unit: Unit,
}

impl Data {
    /// Whether all the constructor's fields are there, in their order.
    pub fn is_positional(&self) -> bool {
        let Self { constructor, fields, .. } = self;
        let is_in_place =
            |(at, (field, _)): (usize, &(Field, Term))| matches!(field, Field::Index(index, _) if *index == at);
        !constructor.braced && !constructor.partial && !fields.is_empty() && fields.iter().enumerate().all(is_in_place)
    }
}

impl Term {
    pub fn var(var: Var) -> Self {
        Self::Var(var, Span::call_site())
    }

    pub fn span(&self) -> Option<Span> {
        match self {
            Self::Var(_, span) | Self::Literal(_, span) | Self::List(.., span) | Self::Tuple(_, span) => Some(*span),
            Self::Constant(path) | Self::Data(Data { constructor: Constructor { path, .. }, .. }) => Some(path.span()),
            Self::Blank | Self::Wildcard => None,
        }
    }

    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::List(items, tail, _) => items.iter().chain(tail.as_deref()).collect(),
            Self::Tuple(fields, _) => fields.iter().collect(),
            Self::Data(data) => data.fields.iter().map(|(_, field)| field).collect(),
            _ => Vec::new(),
        }
    }

    /// The logic variables in the term.
    pub fn vars(&self) -> Vars {
        let mut vars = Vars::new();
        self.each_part(&mut |part| vars.extend(if let Self::Var(var, _) = part { Some(*var) } else { None }));
        vars
    }

    pub fn each_part(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.each_part(visit));
    }

    fn add_uses(&self, uses: &mut Vars) {
        self.each_part(&mut |part| match part {
            Self::Var(var, _) | Self::Data(Data { captured: Some(var), .. }) => drop(uses.insert(*var)),
            _ => {}
        });
    }
}

impl Goal {
    pub const SUCCEED: Self = Self::All(Vec::new());
    pub const FAIL: Self = Self::Any(Vec::new());

    /// A repeatable test.
    pub fn test(call: TokenStream, args: Vec<Term>) -> Self {
        Self::Test { call, args, verdict: None, solutions: Vec::new(), opposite: None, is_repeatable: true }
    }

    /// A test that holds a variable to its type.
    pub fn declaration(call: TokenStream, args: Vec<Term>, verdict: TokenStream) -> Self {
        Self::Test { call, args, verdict: Some(verdict), solutions: Vec::new(), opposite: None, is_repeatable: true }
    }

    /// The same native step, known to do `task`.
    pub fn doing(self, task: Task) -> Self {
        if let Self::Native(native) = self { Self::Native(Native { task, ..native }) } else { self }
    }

    /// Whether the goal gives a variable its type. For most types that compiles to nothing, so no work is done to prepare it.
    pub fn is_declaration(&self) -> bool {
        matches!(self, Self::Test { is_repeatable: true, verdict: Some(_), .. })
    }

    /// Whether this part of a clause's head is a `_`, or a parameter's own name.
    pub fn always_holds(&self) -> bool {
        match self {
            Self::Unify(Term::Var(subject, _), Term::Var(pattern, _)) => subject == pattern,
            other => matches!(other, Self::Unify(_, Term::Blank)),
        }
    }

    /// Whether the goal runs inside a step, and leaves at most one branch.
    pub fn is_inline(&self) -> bool {
        match self {
            Self::All(goals) => goals.iter().all(Self::is_inline),
            Self::Any(arms) => matches!(&arms[..], [only] if only.is_inline()),
            Self::Written(_, goal) | Self::Reads { goal, .. } => goal.is_inline(),
            _ => self.is_check() || matches!(self, Self::Suspend),
        }
    }

    /// Whether the goal only holds or fails, so that it can be tried and taken back.
    pub fn is_check(&self) -> bool {
        matches!(self, Self::Unify(..) | Self::Differ(..) | Self::Test { .. } | Self::OpenScope)
    }

    /// For a soft cut that is committed once its test holds: that test, and the goals after it.
    pub fn test_and_rest(&self) -> Option<(&[Self], &[Self])> {
        let Self::SoftCut { first, .. } = self else { return None };
        let goals = if let Self::All(goals) = &**first { goals } else { std::slice::from_ref(&**first) };
        let commit = goals
            .iter()
            .position(|goal| matches!(goal, Self::Native(Native { shortcut: Some(Shortcut::Commit), .. })))?;
        Some((&goals[..commit], &goals[commit + 1..]))
    }

    /// Whether the goal may be able to do without a step of its own.
    pub fn has_shortcut(&self) -> bool {
        match self {
            Self::Native(native) => !matches!(native.shortcut, None | Some(Shortcut::Commit)),
            Self::Constraint(_) => true,
            Self::SoftCut { .. } => self.test_and_rest().is_some_and(|(test, _)| test.iter().all(Self::may_be_tested)),
            _ => false,
        }
    }

    /// Whether the goal can be tried inside a step, as part of the test of a soft cut.
    fn may_be_tested(&self) -> bool {
        match self {
            Self::All(goals) => goals.iter().all(Self::may_be_tested),
            Self::Native(Native { goal, .. }) => {
                self.has_shortcut() && goal.iter().all(|closure| closure.body.may_be_tested())
            }
            Self::Constraint(_) => true,
            _ => self.is_check(),
        }
    }

    /// Whether the goal commits a soft cut, or reifies or collects an answer under one, or is a conjunction with such a goal.
    pub fn consumes_answer(&self) -> bool {
        match self {
            Self::All(goals) => goals.iter().any(Self::consumes_answer),
            _ => matches!(self, Self::Native(Native { task: Task::Commit | Task::Settle, .. })),
        }
    }

    /// Whether the goal, or one inside it, has a shortcut.
    pub fn holds_shortcut(&self) -> bool {
        match self {
            Self::All(goals) => goals.iter().any(Self::holds_shortcut),
            Self::SoftCut { first, otherwise, .. } => {
                self.has_shortcut() || first.holds_shortcut() || otherwise.holds_shortcut()
            }
            _ => self.has_shortcut(),
        }
    }

    /// Every variable that the goal mentions.
    pub fn uses(&self) -> Vars {
        let mut uses = Vars::new();
        self.add_uses(&mut uses);
        uses
    }

    pub fn add_uses(&self, uses: &mut Vars) {
        let terms: Vec<&Term> = match self {
            Self::Unify(left, right) | Self::Differ(left, right) => vec![left, right],
            Self::Test { args, .. } => args.iter().collect(),
            Self::OpenScope | Self::Suspend => Vec::new(),
            Self::Call(Call { target, args }) | Self::Constraint(Call { target, args }) => {
                uses.extend(if let Target::Captured(callee) = target { Some(*callee) } else { None });
                args.iter().collect()
            }
            Self::Native(Native { args, goal, .. }) => {
                uses.extend(goal.iter().flat_map(|closure| &closure.outer));
                args.iter().collect()
            }
            Self::All(goals) | Self::Any(goals) => return goals.iter().for_each(|goal| goal.add_uses(uses)),
            Self::Written(_, goal) | Self::Reads { goal, .. } => return goal.add_uses(uses),
            Self::SoftCut { first, otherwise, .. } => {
                return [first, otherwise].iter().for_each(|goal| goal.add_uses(uses));
            }
        };
        terms.into_iter().for_each(|term| term.add_uses(uses));
    }
}
