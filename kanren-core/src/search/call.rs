//! Calls of relations and of Rust functions, as generated code and the interpreter make them.
//!
//! A macro cannot see whether `name` is a compiled relation or a plain Rust function. So the first call at each site
//! goes through the function. If the goal that comes back is that very function's own body, the site remembers it and
//! jumps straight there from then on.
//!
//! A site's memory is its [`Link`], a static that all runs share. A link is *fixed* if it names its callee by path, and
//! *open* if each goal captures the callee. A call sets the search's arguments and counts the callee's suspension.

use std::any::TypeId;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::journal::CodeId;
use super::provenance::Provenance;
use super::{Arguments, Body, Capture, Goal, Role, Search, Step};
use crate::machine::{Object, Word, tag};
use crate::term::Site;

/// A Rust function or closure from terms to a goal.
pub struct Callee {
    /// The type of the function, which identifies it.
    pub(crate) function: TypeId,
    /// Its body, if it is one of the few relations that do not suspend, which must be known before the first call.
    pub(crate) builtin: Option<&'static Body>,
    pub(crate) call: Box<CallFn>,
}

type CallFn = dyn Fn(&mut Arguments<'_>) -> Goal + Send + Sync;

impl Callee {
    pub(super) fn has_captures(&self) -> bool {
        size_of_val(&*self.call) > 0
    }
}

/// What one call site has learned.
pub struct Link {
    site: Site,
    /// The type of the callee, and its body. In generic code a site may see several functions; it remembers the first
    /// that is a relation.
    known: OnceLock<(TypeId, &'static Body)>,
    /// Whether the callee has been called, whatever it turned out to be.
    is_tried: AtomicBool,
    /// In a relation, the callee. Elsewhere it may be a local closure, so the goal captures it.
    callee: Option<Named>,
}

/// A callee that is known by its path.
pub(crate) struct Named {
    pub(crate) function: fn() -> TypeId,
    /// Finds what [`Callee::builtin`] holds.
    pub(crate) builtin: fn(TypeId) -> Option<&'static Body>,
    pub(crate) call: fn(&mut Arguments<'_>) -> Goal,
}

/// A captured callee that was not known to be a relation when the goal was built.
struct Unlinked {
    link: &'static Link,
    callee: Callee,
    /// `None` if the callee has captured nothing.
    provenance: Option<Provenance>,
}

impl Unlinked {
    fn new(link: &'static Link, callee: Callee) -> Self {
        Self { link, provenance: callee.has_captures().then(Provenance::next), callee }
    }
}

/// Whether `object` is a callee that has captured something.
pub(super) fn has_captures(object: &Object) -> bool {
    object.as_any().downcast_ref().is_some_and(|Unlinked { callee, .. }| callee.has_captures())
}

impl Link {
    /// A call in a relation.
    pub(crate) const fn fixed(site: Site, callee: Named) -> Self {
        Self { site, known: OnceLock::new(), is_tried: AtomicBool::new(false), callee: Some(callee) }
    }

    /// A call in a goal macro.
    pub const fn open(site: Site) -> Self {
        Self { site, known: OnceLock::new(), is_tried: AtomicBool::new(false), callee: None }
    }

    /// The link of a function that is passed as an argument, which all its calls share.
    pub(super) fn leaked(site: Site, function: TypeId, builtin: Option<&'static Body>) -> &'static Self {
        let known = builtin.map_or_else(OnceLock::new, |body| (function, body).into());
        Box::leak(Box::new(Self { known, ..Self::open(site) }))
    }

    /// Captures the callee of an [`open`](Self::open) link: as its body if that is known, or as the link if the body's
    /// errors need the call's site too.
    #[inline]
    pub fn capture(&'static self, callee: Callee) -> Capture {
        Capture::object(match self.body_of(&callee) {
            Some(body) if body.blames_caller => Object::Static(self),
            Some(body) => Object::Static(body),
            None => Object::new(Unlinked::new(self, callee)),
        })
    }

    #[inline]
    fn body_of(&self, callee: &Callee) -> Option<&'static Body> {
        callee.builtin.or_else(|| self.known.get().filter(|known| known.0 == callee.function).map(|known| known.1))
    }

    /// The relation that a call has shown the callee to be.
    #[inline]
    pub(super) fn learned(&self) -> Option<&'static Body> {
        self.known.get().map(|known| known.1)
    }

    /// The relation that a fixed link leads to, if that is known.
    #[inline]
    pub(crate) fn body(&self) -> Option<&'static Body> {
        self.learned().or_else(|| (self.named().builtin)((self.named().function)()))
    }

    /// Whether a fixed link leads to `body`, which needs no call to tell.
    pub(crate) fn leads_to(&self, body: &Body) -> bool {
        body.function.is_some_and(|function| function() == (self.named().function)())
    }

    /// Whether a call has shown that a fixed link leads to no relation.
    pub(crate) fn has_run_plain_function(&self) -> bool {
        self.is_tried.load(Relaxed) && self.body().is_none()
    }

    /// As [`body`](Self::body), which is then remembered.
    #[inline(always)]
    fn learn_if_builtin(&self) -> Option<&'static Body> {
        if let Some(known) = self.known.get() {
            return Some(known.1);
        }
        let body: &Body = self.body()?;
        self.remember((self.named().function)(), body);
        Some(body)
    }

    fn named(&self) -> &Named {
        self.callee.as_ref().expect("the link is fixed")
    }

    fn remember(&self, function: TypeId, body: &'static Body) {
        self.known.get_or_init(|| (function, body));
    }
}

impl Search {
    /// Calls through the link of a call in a relation.
    #[inline]
    pub fn call<const N: usize>(&mut self, link: &'static Link, args: [Word; N]) -> Step {
        self.set_args(&args);
        self.follow(link)
    }

    /// Calls through `link`, when the arguments are set and no interpreter runs.
    #[inline(never)]
    pub(super) fn follow(&mut self, link: &'static Link) -> Step {
        match link.known.get() {
            Some((_, body)) if !body.blames_caller => {
                self.delay += body.suspensions();
                self.note_call(body);
                Step::Jump(body.code)
            }
            _ => self.follow_with_care(link),
        }
    }

    /// As [`call`](Self::call), also under an interpreter.
    pub(crate) fn call_linked(&mut self, link: &'static Link, args: &[Word]) -> Step {
        self.set_args(args);
        self.follow_with_care(link)
    }

    /// As [`follow`](Self::follow), also for a link that has not learned, a body that blames its caller, or an
    /// interpreter.
    #[inline(never)]
    pub(super) fn follow_with_care(&mut self, link: &'static Link) -> Step {
        let Some(body) = link.learn_if_builtin() else {
            let callee: Word = self.machine.keep(Object::Static(link));
            self.add_arg(callee);
            self.suspend();
            return Step::Jump(run_function);
        };
        self.delay += body.suspensions();
        let step: Step = self.enter_body(body);
        self.run_blaming_caller(link, body, step)
    }

    /// Runs a call inside the current step, if it is of a constraint such as `symbolo`, and tells whether that holds.
    /// This overwrites the step's arguments. `None` for any other callee, which is not run.
    #[inline(never)]
    pub fn check(&mut self, link: &'static Link, args: &[Word]) -> Option<bool> {
        self.check_body(link.learn_if_builtin()?, args)
    }

    /// As [`check`](Self::check), for what [`Link::capture`] captured, or a relation that was passed as an argument.
    #[inline(always)]
    pub fn check_captured(&mut self, callee: Word, args: &[Word]) -> Option<bool> {
        if callee.tag() == tag::OBJECT {
            return self.check_object(callee, args);
        }
        self.set_args(args);
        self.check_relation(callee)
    }

    #[inline(never)]
    fn check_object(&mut self, callee: Word, args: &[Word]) -> Option<bool> {
        self.check_body(self.object_body(callee)?, args)
    }

    #[inline(always)]
    fn check_body(&mut self, body: &'static Body, args: &[Word]) -> Option<bool> {
        if body.role != Role::Constraint {
            return None;
        }
        match *args {
            [] => self.set_args(&[]),
            [only] => self.set_args(&[only]),
            _ => self.set_args(args),
        }
        Some(matches!((body.code)(self), Step::Succeed))
    }

    /// If `body` blames its caller, takes its first step now, while the call's line is known. Otherwise gives back
    /// `step`, which enters the body.
    #[inline(always)]
    fn run_blaming_caller(&mut self, link: &'static Link, body: &Body, step: Step) -> Step {
        // Goals that have been woken come first, and steps inside steps must not nest without end.
        let is_free: bool = !self.is_wanted() && self.machine.site.is_none() && self.interpreter.is_none();
        if !(body.blames_caller && is_free && matches!(step, Step::Jump(_))) {
            return step;
        }
        (self.code, self.machine.site) = (body.code, Some(&link.site));
        self.machine.clock.advance(1);
        let step: Step = (body.code)(self);
        self.machine.site = None;
        self.machine.blame(&link.site);
        step
    }

    /// Calls a body that is known already.
    #[inline]
    pub fn call_body<const N: usize>(&mut self, body: &'static Body, args: [Word; N]) -> Step {
        self.delay += body.suspensions();
        self.note_call(body);
        self.jump(body.code, args)
    }

    /// The relation that [`Link::capture`] captured, or that was passed as an argument, if that is known.
    #[inline]
    pub(crate) fn captured_body(&self, callee: Word, arity: usize) -> Option<&'static Body> {
        if callee.tag() == tag::OBJECT { self.object_body(callee) } else { self.relation_body(callee, arity) }
    }

    #[inline]
    fn object_body(&self, callee: Word) -> Option<&'static Body> {
        match self.machine.object(callee) {
            Object::Static(known) => known.downcast_ref().or_else(|| known.downcast_ref::<Link>()?.learned()),
            Object::Shared(unlinked) => {
                unlinked.downcast_ref().and_then(|Unlinked { link, callee, .. }| link.body_of(callee))
            }
        }
    }

    /// Calls what [`Link::capture`] captured, or a relation that was passed as an argument.
    #[inline(always)]
    pub fn call_captured(&mut self, callee: Word, args: &[Word]) -> Step {
        self.set_args(args);
        if callee.tag() == tag::OBJECT { self.enter_object(callee) } else { self.enter_relation(callee, 1) }
    }

    #[inline(never)]
    fn enter_object(&mut self, callee: Word) -> Step {
        let Some(body) = self.object_body(callee) else {
            self.suspend();
            self.add_arg(callee);
            return Step::Jump(run_function);
        };
        self.delay += body.suspensions();
        let step: Step = self.enter_body(body);
        if !body.blames_caller {
            return step;
        }
        let link: &Link = match self.machine.object(callee) {
            Object::Static(_) => self.machine.static_object(callee),
            Object::Shared(_) => self.machine.shared_object::<Unlinked>(callee).link,
        };
        self.run_blaming_caller(link, body, step)
    }

    /// As [`call_body`](Self::call_body), also under an interpreter.
    pub(crate) fn call_slice(&mut self, body: &'static Body, args: &[Word]) -> Step {
        self.delay += body.suspensions();
        self.set_args(args);
        self.enter_body(body)
    }

    /// Goes on with the goal that a captured or passed callee, or that of a fixed link, gives.
    pub(crate) fn call_function(&mut self, callee: Word, args: &[Word]) -> Step {
        self.set_args(args);
        if callee.tag() != tag::OBJECT {
            return self.enter_relation(callee, 0);
        }
        self.add_arg(callee);
        Step::Jump(run_function)
    }

    /// The relation that a fixed link leads to. If that is not known, the callee is called on new variables to find
    /// out.
    pub(crate) fn discover(&mut self, link: &'static Link, arity: usize) -> Option<&'static Body> {
        link.body().or_else(|| {
            let args: Vec<Word> = (0..arity).map(|_| self.machine.var()).collect();
            let goal: Goal =
                (link.named().call)(&mut Arguments::new(&mut self.machine, &self.contexts, &args, &link.site));
            Some(goal.body).filter(|body| link.leads_to(body))
        })
    }

    /// Calls a Rust function when the branch has its turn, and goes on with its goal. This is where a link learns.
    fn run_callee(
        &mut self,
        link: &'static Link,
        callee: TypeId,
        provenance: Option<&Provenance>,
        call: &CallFn,
    ) -> Step {
        let is_first: bool = !link.is_tried.load(Relaxed);
        let Some(turn) = self.turn() else {
            // Until the site has learned, every branch that gets here is parked, so the pace hurries to this turn.
            self.pace.is_hurried |= is_first;
            return Step::AwaitTurn;
        };
        if is_first {
            link.is_tried.store(true, Relaxed);
        }
        self.pace.is_hurried = false;
        self.run_users_code(turn, |search| {
            let args: Word = search.all_args();
            search.lent_args.clear();
            search.lent_args.extend_from_slice(search.machine.all_fields(args));
            if search.journaling.is_some() {
                let code = provenance.map_or(CodeId::Type(callee), |it| CodeId::Closure(it.serial, 0));
                let terms: Vec<Word> = search.lent_args[..args.arity() - 1].to_vec();
                search.recall(code, provenance.map_or(&[], Provenance::external), false, &terms);
            }
            let goal: Goal =
                call(&mut Arguments::new(&mut search.machine, &search.contexts, &search.lent_args, &link.site));
            if search.journaling.is_some() {
                search.end_code();
            }
            if !search.machine.check_viewed_handles() {
                return Step::when(search.machine.blame(&link.site));
            }
            if goal.body.function.is_some_and(|function| function() == callee) {
                link.remember(callee, goal.body);
            } else {
                search.delay += goal.body.suspensions();
            }
            let step: Step = search.enter_with(&goal, &[]);
            search.machine.blame(&link.site);
            search.run_blaming_caller(link, goal.body, step)
        })
    }
}

/// The step after the suspension of a call through Rust. The callee is the last argument.
pub(super) fn run_function(search: &mut Search) -> Step {
    let args = search.all_args();
    let callee = search.machine.field(args, args.arity() - 1);
    if let Object::Static(_) = search.machine.object(callee) {
        let link = search.machine.static_object::<Link>(callee);
        let Named { function, call, .. } = link.named();
        search.run_callee(link, function(), None, call)
    } else {
        let unlinked = search.machine.shared_object::<Unlinked>(callee);
        search.run_callee(unlinked.link, unlinked.callee.function, unlinked.provenance.as_ref(), &*unlinked.callee.call)
    }
}
