//! Goals as Rust values.

use std::any::TypeId;
use std::cell::RefCell;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::outline::Outline;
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
    /// `None` if there are none.
    captures: Option<Arc<[Capture]>>,
}

/// The compiled code of a relation or of a goal macro. Its arguments are the goal's captures.
pub struct Body {
    /// The first step.
    pub code: Code,
    pub(crate) site: Site,
    /// For a relation, the type of its Rust function. A call site that sees this can skip the function from then on.
    pub(crate) function: Option<fn() -> TypeId>,
    /// One for a relation, and otherwise zero.
    pub(crate) suspensions: u64,
    pub(crate) is_fact_relation: bool,
    /// What the code does, if the macros wrote it.
    pub(crate) outline: Option<&'static Outline>,
}

impl Body {
    /// The body of a goal macro, or of a relation that does not suspend.
    pub const fn inline(site: Site, code: Code) -> Self {
        Self { code, site, function: None, suspensions: 0, is_fact_relation: false, outline: None }
    }

    /// The body of the relation whose Rust function has the type that `function` gives.
    pub const fn relation(site: Site, function: fn() -> TypeId, code: Code) -> Self {
        Self { code, site, function: Some(function), suspensions: 1, is_fact_relation: false, outline: None }
    }

    /// Whether it is that of [`Goal::all`], whose one argument holds the goals.
    pub(crate) fn is_goal_all(&self) -> bool {
        std::ptr::eq(self, &ALL)
    }

    /// Whether it is a relation's, and not that of a goal macro or of [`Goal::all`] or [`Goal::any`].
    pub(crate) fn is_relation(&self) -> bool {
        !self.site.relation.is_empty() && !self.is_goal_all() && !std::ptr::eq(self, &ANY)
    }

    /// The goal that runs this body on `captures`.
    #[inline(never)]
    pub fn goal<const N: usize>(&'static self, captures: [Capture; N]) -> Goal {
        Goal { body: self, captures: (N > 0).then(|| Arc::new(captures) as Arc<[Capture]>) }
    }
}

/// Something that a goal takes from the Rust code around it.
pub struct Capture(pub(crate) Captured);

pub(crate) enum Captured {
    Term(Term),
    Object(Object),
    /// A value that does not convert. It is reported when the goal is reached.
    Invalid(Error),
}

impl Capture {
    /// A relation's argument.
    #[inline]
    pub fn term<T>(term: Term<T>) -> Self {
        Self(Captured::Term(term.cast()))
    }

    /// A Rust value.
    #[inline]
    pub fn value<T: ToTerm + ?Sized>(value: &T) -> Self {
        Self(value.to_term().map_or_else(Captured::Invalid, Captured::Term))
    }

    pub(crate) fn object(object: Object) -> Self {
        Self(Captured::Object(object))
    }
}

impl Goal {
    /// Holds when all of `goals` do, as in a block. With none, it succeeds.
    pub fn all(goals: impl IntoIterator<Item = Goal>) -> Self {
        ALL.goal([Capture::object(Object::new(Vec::from_iter(goals)))])
    }

    /// Holds for each answer of each of `goals`, as in [`conde!`](crate::conde). With none, it fails.
    pub fn any(goals: impl IntoIterator<Item = Goal>) -> Self {
        ANY.goal([Capture::object(Object::new(Vec::from_iter(goals)))])
    }

    pub(crate) fn captures(&self) -> &[Capture] {
        self.captures.as_deref().unwrap_or_default()
    }
}

static ALL: Body = Body::inline(Site::builtin("Goal::all"), |search| all_from(search, search.args::<1>()[0], 0));
static ANY: Body = Body::inline(Site::builtin("Goal::any"), |search| any_from(search, search.args::<1>()[0], 0));

fn all_from(search: &mut Search, list: Word, at: usize) -> Step {
    let goals = search.shared_object::<Vec<Goal>>(list);
    if at + 1 < goals.len() {
        search.push(|search| go_on(search, all_from), [list, Word::small(at as i64 + 1)]);
    }
    goals.get(at).map_or(Step::Succeed, |goal| search.enter(goal))
}

fn any_from(search: &mut Search, list: Word, at: usize) -> Step {
    let goals = search.shared_object::<Vec<Goal>>(list);
    if at + 1 < goals.len() {
        search.or_else(|search| go_on(search, any_from), [list, Word::small(at as i64 + 1)]);
    }
    goals.get(at).map_or(Step::Fail, |goal| search.enter(goal))
}

fn go_on(search: &mut Search, from: fn(&mut Search, Word, usize) -> Step) -> Step {
    let [list, at] = search.args();
    from(search, list, at.as_small() as usize)
}

impl Search {
    /// Ends the step by going on with `goal`.
    pub(crate) fn enter(&mut self, goal: &Goal) -> Step {
        self.delay += goal.body.suspensions;
        self.enter_after(goal, 0)
    }

    /// Goes on with `goal`, without suspending. Its captures follow the `given` arguments that are set already.
    pub(crate) fn enter_after(&mut self, goal: &Goal, given: usize) -> Step {
        for (at, capture) in goal.captures().iter().enumerate() {
            let word = match &capture.0 {
                Captured::Term(term) => self.import(term),
                Captured::Object(object) => Some(self.keep(object.clone())),
                Captured::Invalid(error) => self.or_raise(Err(error.clone())),
            };
            let Some(word) = word else { return self.fail_at(&goal.body.site) };
            self.set_arg(given + at, word);
        }
        self.set_arg_count(given + goal.captures().len());
        self.enter_body(goal.body)
    }

    /// Fails, and blames `site` for any error that has been raised.
    #[cold]
    pub(crate) fn fail_at(&mut self, site: &'static Site) -> Step {
        self.fault = self.fault.take().map(|error| error.at(site));
        Step::Fail
    }
}

thread_local! {
    /// While a goal is being dropped, the captures of the goals inside it.
    static DOOMED: RefCell<Option<Vec<Arc<[Capture]>>>> = const { RefCell::new(None) };
}

// Goals nest through `Goal::all` and through users' closures, so the only way to drop them flat is to queue them.
impl Drop for Goal {
    fn drop(&mut self) {
        let may_nest = |capture: &Capture| matches!(capture.0, Captured::Object(Object::Shared(_)));
        let Some(captures) = self.captures.take_if(|captures| captures.iter().any(may_nest)) else { return };
        // If the thread is ending and the queue has gone, the captures are dropped the usual way.
        let _ = DOOMED.try_with(|doomed| {
            if let Some(queue) = &mut *doomed.borrow_mut() {
                return queue.push(captures);
            }
            doomed.replace(Some(Vec::new()));
            let _closing = CloseQueue(doomed);
            let mut next = Some(captures);
            while let Some(captures) = next {
                drop(captures);
                next = doomed.borrow_mut().as_mut().and_then(Vec::pop);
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
            });
            BODY.goal([$(Capture::term($parameter)),*])
        }
    )+};
}
pub(crate) use relations;
