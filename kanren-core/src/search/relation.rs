//! Relations as arguments.
//!
//! A relation that is passed is an ordinary term, so tables tell such arguments apart, and `not!` waits for their
//! variables, with no help from here. Static types keep the program from using it as one.
//!
//! | Argument | Term |
//! |---|---|
//! | `succo`, or a closure that holds no terms | Its *code*: a constructor of its own, without fields. |
//! | `\|x, y\| fd!(y == x + n)` | The tuple of its code and the terms that it holds: `(code, n)`. |
//!
//! The constructor leads to a [`Passed`], which says what to run. Rust values cannot be compared, so code that has
//! captured any has one field, a serial number, by which the run finds those values.

use std::any::{Any, TypeId};
use std::panic::RefUnwindSafe;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::call::run_function;
use super::{Body, Callee, Capture, Captured, Frame, Link, Search, Step};
use crate::machine::{Extension, Heap, Key, Machine, Word};
use crate::term::{Attachment, Constructor, Identity, Repr, Site};

/// What the captures of one closure are taken to weigh, with their place in the run's map.
const CAPTURES_BYTES: usize = 256;

/// Adds captures to the arguments; `false` after raising an error.
type AddCaptures = fn(&mut Search, &[Capture]) -> bool;

/// A relation, or one closure of the program's text.
pub(crate) struct Passed {
    arity: usize,
    target: Target,
    /// The captures that are no terms. They are empty if they differ from one goal to the next.
    captures: Box<[Capture]>,
}

#[derive(Clone, Copy)]
enum Target {
    /// The one capture is the function, which the link may know to be a compiled relation.
    Function(&'static Link),
    /// The body takes the arguments, the terms that the closure holds, and the captures.
    Closure(&'static Body),
    /// A closure that only computes, unifies and tests, and so can be tried inside its caller's step.
    Check(&'static Body),
}

// Users' code gets a clone of its captures each time that it runs.
impl RefUnwindSafe for Passed {}
impl Attachment for Passed {}

/// The code of a relation that has captured Rust values.
pub(crate) struct Stateful {
    constructor: &'static Constructor,
    serial: i64,
    captures: Box<[Capture]>,
}

/// The stateful relations that a run has met.
#[derive(Clone, Default)]
struct StatefulBySerial(FxHashMap<i64, Arc<Stateful>>);

impl Extension for StatefulBySerial {
    fn bytes(&self) -> usize {
        CAPTURES_BYTES * self.0.len()
    }

    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(Box::new(self.clone()))
    }
}

impl Capture {
    /// The function `callee`, which takes `arity` terms, as an argument.
    pub(crate) fn relation(name: &'static str, arity: usize, callee: Callee) -> Self {
        let (key, builtin, is_stateful) = (callee.function, callee.builtin, callee.has_captures());
        let target = || Target::Function(Link::leaked(Site::builtin(name), key, builtin));
        Self::of_code((key, name, is_stateful), arity, target, |target| match target {
            Target::Function(link) => [link.capture(callee)].into(),
            _ => unreachable!("a function and a closure have different types"),
        })
    }

    /// The code of the closure with this `text`. Each instance of generic code has its own type for `mark`. With
    /// `is_check`, the closure only computes, unifies and tests.
    pub fn closure(
        body: &'static Body,
        text: &'static str,
        arity: usize,
        is_check: bool,
        mark: impl Any,
        captures: &[Self],
    ) -> Self {
        let is_stateful: bool = captures.iter().any(Self::has_rust_values);
        let target = || if is_check { Target::Check(body) } else { Target::Closure(body) };
        Self::of_code((mark.type_id(), text, is_stateful), arity, target, |_| captures.into())
    }

    /// The capture for the code with this type and name. Its constructor is made once for the process.
    fn of_code(
        (ty, name, is_stateful): (TypeId, &'static str, bool),
        arity: usize,
        target: impl FnOnce() -> Target,
        captures: impl FnOnce(Target) -> Box<[Self]>,
    ) -> Self {
        static SERIAL: AtomicI64 = AtomicI64::new(0);
        if !is_stateful {
            let passed = || {
                let target: Target = target();
                Passed { arity, target, captures: captures(target) }
            };
            return Self::term(Repr::Unit(constructor((ty, None), name, passed)).term());
        }
        // Pointers to different functions have one type, so the name counts too.
        let constructor =
            constructor((ty, Some(name)), name, || Passed { arity, target: target(), captures: [].into() });
        let target: Target = Passed::of(constructor).expect("the constructor is a relation's").target;
        let stateful = Stateful { constructor, serial: SERIAL.fetch_add(1, Relaxed), captures: captures(target) };
        Self(Captured::Relation(Arc::new(stateful)))
    }
}

/// The constructor for the code that `key` identifies. Only stateful code has a name in its key, and its
/// constructor has a field for the serial number.
fn constructor(
    key: (TypeId, Option<&'static str>),
    name: &str,
    passed: impl FnOnce() -> Passed,
) -> &'static Constructor {
    type Known = FxHashMap<(TypeId, Option<&'static str>), &'static Constructor>;
    static KNOWN: RwLock<Known> = RwLock::new(Known::with_hasher(FxBuildHasher));
    if let Some(known) = KNOWN.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
        return known;
    }
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    let type_path: String = format!("relation {}", known.len());
    known.entry(key).or_insert_with(|| {
        let identity =
            Identity { type_path, name: name.to_owned(), arity: key.1.is_some().into(), field_names: Vec::new() };
        let constructor = Constructor::intern(identity).expect("a process has room for a million constructors");
        constructor.relation.get_or_init(|| Box::leak(Box::new(passed())));
        constructor
    })
}

impl Passed {
    /// What `constructor` is the code of, if anything.
    #[inline]
    pub(crate) fn of(constructor: &Constructor) -> Option<&'static Self> {
        (*constructor.relation.get()? as &dyn Any).downcast_ref()
    }

    /// As [`of`](Self::of), for a walked word.
    #[inline]
    pub(crate) fn of_code(code: Word) -> Option<&'static Self> {
        if code.is_compound() && code.id() >= Constructor::FIRST_ID {
            Self::of(Constructor::by_id(code.id()))
        } else {
            None
        }
    }

    /// The names of the terms that it holds.
    pub(crate) fn held(&self) -> &'static [&'static str] {
        if let Target::Closure(body) | Target::Check(body) = self.target { body.site.variables } else { &[] }
    }

    /// If `value` is a closure, the name of a term that it holds and that is not ground.
    pub(crate) fn open_term(machine: &mut Machine, value: Word) -> Option<&'static str> {
        let value: Word = machine.walk(value);
        let (code, held) = Self::parts(machine, value);
        let mut names = (1..1 + held).zip(Self::of_code(code)?.held());
        names.find(|&(at, _)| !machine.is_ground_now(machine.field(value, at))).map(|(_, name)| *name)
    }

    /// The walked code of the walked argument `value`, and how many terms it holds.
    #[inline(always)]
    fn parts(heap: &Heap, value: Word) -> (Word, usize) {
        let holds_terms: bool = value.arity() > 1 && value.is(Key::tuple(value.arity()));
        if holds_terms { (heap.walk(heap.field(value, 0)), value.arity() - 1) } else { (value, 0) }
    }

    /// Whether the relation takes `arity` arguments and holds `held` terms. Only an edit that an explanation tries can
    /// make this false.
    #[inline(always)]
    fn fits(&self, arity: usize, held: usize) -> bool {
        self.arity == arity && self.held().len() == held
    }
}

impl Search {
    /// The code of a relation that has captured Rust values, which the run keeps from now on.
    pub(super) fn import_relation(&mut self, stateful: &Arc<Stateful>) -> Word {
        let mut known: Box<StatefulBySerial> = self.machine.extensions.take().unwrap_or_default();
        known.0.entry(stateful.serial).or_insert_with(|| Arc::clone(stateful));
        self.machine.extensions.put(known);
        self.machine.compound(Key::of(stateful.constructor), [Word::small(stateful.serial)])
    }

    /// Whether an argument may bring Rust values, and the logic variables in them, into a table.
    pub(crate) fn has_stateful_relations(&self) -> bool {
        self.machine.extensions.peek::<StatefulBySerial>().is_some()
    }

    /// The compiled relation that the argument `value` is, if that is known.
    pub(super) fn relation_body(&self, value: Word, arity: usize) -> Option<&'static Body> {
        let (code, held) = Passed::parts(&self.machine, self.machine.walk(value));
        let passed: &Passed = Passed::of_code(code).filter(|passed| passed.fits(arity, held))?;
        if let Target::Function(link) = passed.target { link.learned() } else { None }
    }

    /// The relation that the walked `value` is, if it takes the arguments that are set, and its walked code.
    #[inline(always)]
    fn passed(&mut self, value: Word) -> Option<(&'static Passed, Word)> {
        let (code, held) = Passed::parts(&self.machine, value);
        let passed: &Passed = match self.last_passed {
            Some((id, passed)) if code.is_compound() && code.id() == id => passed,
            _ => self.look_up_passed(code)?,
        };
        passed.fits(self.all_args().arity(), held).then_some((passed, code))
    }

    #[inline(never)]
    fn look_up_passed(&mut self, code: Word) -> Option<&'static Passed> {
        let passed: &Passed = Passed::of_code(code)?;
        self.last_passed = Some((code.id(), passed));
        Some(passed)
    }

    /// Runs the argument `value` inside the current step, on the arguments that are set, and tells whether it holds.
    /// `None` if it needs a real call.
    #[inline(never)]
    pub(super) fn check_relation(&mut self, value: Word) -> Option<bool> {
        let value: Word = self.machine.walk(value);
        let (passed, code) = self.passed(value)?;
        let Target::Check(body) = passed.target else { return None };
        if !self.add_inputs(passed, value, code, Self::add_scalars) {
            return Some(false);
        }
        let cont: Frame = self.cont;
        match (body.code)(self) {
            Step::Succeed if self.cont == cont => Some(true),
            Step::Fail => Some(false),
            // Its arithmetic has met an unusual value. The frames that it left are dropped, and a call starts it again.
            _ => {
                self.cont = cont;
                None
            }
        }
    }

    /// Calls the argument `value` on the arguments that are set. A closure does not suspend, and a function that is not
    /// known to be a compiled relation does so `suspensions` times.
    #[inline(never)]
    pub(super) fn enter_relation(&mut self, value: Word, suspensions: u64) -> Step {
        let value: Word = self.machine.walk(value);
        let Some((passed, code)) = self.passed(value) else {
            return Step::when(self.not_a_relation(value));
        };
        if let Target::Function(link) = passed.target
            && link.learned().is_some()
        {
            return if self.interpreter.is_none() { self.follow(link) } else { self.follow_with_care(link) };
        }
        let is_ready: bool = self.add_inputs(passed, value, code, Self::add_captures);
        match passed.target {
            _ if !is_ready => Step::Fail,
            Target::Closure(body) | Target::Check(body) => self.enter_body(body),
            Target::Function(_) => {
                self.delay += suspensions;
                Step::Jump(run_function)
            }
        }
    }

    /// Adds the terms that `value` holds to the arguments, and has `add` do so for its captures.
    #[inline(always)]
    fn add_inputs(&mut self, passed: &Passed, value: Word, code: Word, add: AddCaptures) -> bool {
        for at in 0..passed.held().len() {
            self.add_arg(self.machine.field(value, 1 + at));
        }
        match code.arity() {
            0 => passed.captures.is_empty() || add(self, &passed.captures),
            _ => self.add_stateful(code, add),
        }
    }

    /// As [`add_captures`](Self::add_captures), but without the Rust code, which inline arithmetic does not need.
    fn add_scalars(&mut self, captures: &[Capture]) -> bool {
        captures.iter().all(|capture| match capture.0 {
            Captured::Object(_) => {
                self.add_arg(Word::NIL);
                true
            }
            _ => self.add_captures(std::slice::from_ref(capture)),
        })
    }

    #[cold]
    fn not_a_relation(&mut self, value: Word) -> bool {
        self.machine.mismatch("a relation", value, "pass its name, or a closure")
    }

    /// Adds the captures that the serial number in `code` stands for to the arguments.
    #[inline(never)]
    fn add_stateful(&mut self, code: Word, add: AddCaptures) -> bool {
        let serial: Option<i64> = self.machine.as_int(self.machine.walk(self.machine.field(code, 0)));
        let last: Option<Arc<Stateful>> = self.last_stateful.take().filter(|last| Some(last.serial) == serial);
        let stateful = last.or_else(|| {
            self.machine.extensions.peek().and_then(|StatefulBySerial(known)| known.get(&serial?).cloned())
        });
        // No other run could know the call, so a table that has made it is not worth keeping.
        self.contexts.note_impure();
        let Some(stateful) = stateful else { return self.not_a_relation(code) };
        let is_added: bool = add(self, &stateful.captures);
        self.last_stateful = Some(stateful);
        is_added
    }
}
