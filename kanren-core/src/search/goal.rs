//! Goals as Rust values. A [`Goal`] is a static [`Body`] with the values that it has captured. To enter a goal is to
//! copy those into the heap, as the arguments of the body's first step.

use std::any::TypeId;
use std::cell::RefCell;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::encoded::EncodedIr;
use super::relation::Stateful;
use super::whereabouts::Author;
use super::{Code, Search, Step};
use crate::convert::ToTerm;
use crate::machine::{Object, Word};
use crate::term::{Error, Site, Term};

/// Something that may hold in zero or more ways. Relations and goal macros make goals, and [`run!`](crate::run) runs
/// them. A clone is O(1).
///
/// ```
/// use kanren_core::prelude::*;
///
/// fn below(limit: i64, x: Term) -> Goal {
///     Goal::any((0..limit).map(|i| all!(x == i)))
/// }
///
/// assert_eq!(run!(|q: i64| rust!(below(3, q))).to_vec()?, [0, 1, 2]);
/// # Ok::<(), kanren_core::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a goal does nothing until a query runs it"]
pub struct Goal {
    pub(crate) body: &'static Body,
    /// `None` for no captures, which saves an allocation.
    captures: Option<Arc<[Capture]>>,
}

/// The compiled code of a relation or of a goal macro. Its arguments are the goal's captures.
pub struct Body {
    /// The first step.
    pub code: Code,
    pub(crate) site: Site,
    /// For a relation, the type of its Rust function. A call site that sees this can skip the function from then on.
    pub(crate) function: Option<fn() -> TypeId>,
    pub(crate) role: Role,
    /// Whether an error in its first step is the fault of the call, whose line it then names.
    pub(crate) blames_caller: bool,
    /// For a fact relation, the type of each column that has one.
    pub(crate) columns: &'static [Option<Fit>],
    /// What the code does, if the macros wrote it.
    pub(crate) ir: Option<&'static EncodedIr>,
    pub(super) author: Author,
}

/// Makes a term what the type of its column would write, or refuses it.
pub type Fit = fn(&mut Term) -> Result<(), Error>;

/// What a [`Body`] is the body of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// A goal macro.
    Goal,
    /// [`Goal::all`], whose one argument holds the [`Members`](super::Members).
    All,
    /// [`Goal::any`], likewise.
    Any,
    /// A relation that is one step, and neither forks nor suspends.
    Constraint,
    Relation,
    Facts,
}

impl Body {
    pub(crate) const fn new(role: Role, site: Site, code: Code) -> Self {
        Self {
            code,
            site,
            function: None,
            role,
            blames_caller: false,
            columns: &[],
            ir: None,
            author: if matches!(role, Role::Relation | Role::Facts) { Author::Library } else { Author::Nobody },
        }
    }

    /// The body of a goal macro.
    pub const fn inline(site: Site, code: Code) -> Self {
        Self::new(Role::Goal, site, code)
    }

    /// The body of the relation whose Rust function has the type that `function` gives.
    pub const fn relation(site: Site, function: fn() -> TypeId, code: Code) -> Self {
        let mut body = Self::new(Role::Relation, site, code);
        body.function = Some(function);
        body
    }

    /// The body of a relation that refuses some arguments with an error.
    #[must_use]
    pub const fn blaming_caller(mut self) -> Self {
        self.blames_caller = true;
        self
    }

    /// How often entering the body suspends: once for a relation other than a constraint, and else never.
    #[inline(always)]
    pub(crate) fn suspensions(&self) -> u64 {
        matches!(self.role, Role::Relation | Role::Facts).into()
    }

    /// Whether it is a relation whose inside the user did not write.
    pub(crate) fn is_opaque(&self) -> bool {
        self.ir.map_or(self.is_relation(), |ir| ir.is_library)
    }

    pub(crate) fn is_fact_relation(&self) -> bool {
        self.role == Role::Facts
    }

    pub(crate) fn is_relation(&self) -> bool {
        !matches!(self.role, Role::Goal | Role::All | Role::Any)
    }

    /// The goal that runs this body on `captures`.
    #[inline(never)]
    pub fn goal<const N: usize>(&'static self, captures: [Capture; N]) -> Goal {
        Goal { body: self, captures: (N > 0).then(|| Arc::new(captures) as Arc<[Capture]>) }
    }
}

/// Something that a goal takes from the Rust code around it.
#[derive(Clone)]
pub struct Capture(pub(crate) Captured);

#[derive(Clone)]
pub(crate) enum Captured {
    Term(Term),
    Object(Object),
    /// A relation that is passed as an argument, and has captured Rust values.
    Relation(Arc<Stateful>),
    /// A value that does not convert. It is reported when the goal is reached.
    Invalid(Error),
}

impl Capture {
    /// A relation's argument.
    #[inline]
    pub fn term<T: ?Sized>(term: Term<T>) -> Self {
        Self(Captured::Term(term.cast()))
    }

    /// What the macros know of a type, which only the code around the goal can name.
    #[inline]
    pub fn constant<T: Send + Sync>(value: &'static T) -> Self {
        Self::object(Object::Static(value))
    }

    /// A Rust value.
    #[inline]
    pub fn value<T: ToTerm + ?Sized>(value: &T) -> Self {
        Self(value.to_term().map_or_else(Captured::Invalid, Captured::Term))
    }

    pub(crate) fn object(object: Object) -> Self {
        Self(Captured::Object(object))
    }

    /// Whether it is a function or Rust code that has captured Rust values.
    pub(super) fn has_rust_values(&self) -> bool {
        matches!(&self.0, Captured::Object(object) if super::call::has_captures(object) || super::host::has_captures(object))
    }
}

impl Goal {
    pub(crate) fn captures(&self) -> &[Capture] {
        self.captures.as_deref().unwrap_or_default()
    }
}

impl Search {
    /// Ends the step by going on with `goal`.
    pub(super) fn enter_goal(&mut self, goal: &Goal) -> Step {
        self.delay += goal.body.suspensions();
        self.enter_with(goal, &[])
    }

    /// Goes on with `goal`, without suspending. Its captures follow the `first` arguments.
    pub(crate) fn enter_with(&mut self, goal: &Goal, first: &[Word]) -> Step {
        self.set_args(first);
        if self.add_captures(goal.captures()) {
            self.enter_body(goal.body)
        } else {
            Step::when(self.machine.blame(&goal.body.site))
        }
    }

    /// Adds `captures` to the arguments that have been set; `false` after raising an error.
    #[inline]
    pub(super) fn add_captures(&mut self, captures: &[Capture]) -> bool {
        for capture in captures {
            let word = match &capture.0 {
                Captured::Term(term) => self.machine.import(term),
                Captured::Object(object) => Some(self.machine.keep(object.clone())),
                Captured::Relation(relation) => Some(self.import_relation(relation)),
                Captured::Invalid(error) => self.machine.or_raise(Err(error.clone())),
            };
            let Some(word) = word else { return false };
            self.add_arg(word);
        }
        true
    }
}

thread_local! {
    /// While a goal is being dropped, the captures of the goals inside it.
    static DROP_QUEUE: RefCell<Option<Vec<Arc<[Capture]>>>> = const { RefCell::new(None) };
}

// Goals nest through `Goal::all` and through users' closures, so the only way to drop them flat is to queue them.
impl Drop for Goal {
    fn drop(&mut self) {
        let may_nest =
            |capture: &Capture| matches!(capture.0, Captured::Object(Object::Shared(_)) | Captured::Relation(_));
        let Some(captures) = self.captures.take_if(|captures| captures.iter().any(may_nest)) else { return };
        // If the thread is ending and the queue has gone, the captures are dropped the usual way.
        let _ = DROP_QUEUE.try_with(|shared| {
            if let Some(queue) = &mut *shared.borrow_mut() {
                return queue.push(captures);
            }
            shared.replace(Some(Vec::new()));
            let _closing = CloseQueue(shared);
            let mut next = Some(captures);
            while let Some(captures) = next {
                drop(captures);
                next = shared.borrow_mut().as_mut().and_then(Vec::pop);
            }
        });
    }
}

/// Closes the queue even if a captured value panics when dropped.
struct CloseQueue<'a>(&'a RefCell<Option<Vec<Arc<[Capture]>>>>);

impl Drop for CloseQueue<'_> {
    fn drop(&mut self) {
        self.0.take();
    }
}

// Users' code gets a clone of its captures each time that it runs, so a panic leaves a goal as it was.
impl UnwindSafe for Goal {}
impl RefUnwindSafe for Goal {}

impl fmt::Debug for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Goal({})", self.body.site)
    }
}

/// Defines relations that suspend on entry, as those written in the language do.
macro_rules! relations {
    ($($(#[$doc:meta])* $visibility:vis fn $name:ident($($parameter:ident),*) |$search:ident| $step:expr;)+) => {$(
        $(#[$doc])*
        $visibility fn $name($($parameter: Term),*) -> Goal {
            static BODY: Body = Body::relation(Site::builtin(stringify!($name)), || $name.type_id(), |$search| {
                let [$($parameter),*] = $search.args();
                $step
            })
            .blaming_caller();
            BODY.goal([$(Capture::term($parameter)),*])
        }
    )+};
}
pub(crate) use relations;
