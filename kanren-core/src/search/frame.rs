//! Frames: a step that is yet to run, with its arguments.
//!
//! A step reads its own arguments here, and says what runs next: it sets the arguments for a jump, or pushes a frame on the
//! continuation, `Search::cont`. Frames are records in the heap and never change, so branches share them. The *registers* are
//! the heap's first cells, where a jump leaves its arguments.

use super::{Code, Search, Step};
use crate::machine::{Field, Heap, Key, Record, Ref, Word, record};

record! {
    /// A `Header` and then the arguments. The registers have the same layout, so a step reads its arguments alike from
    /// either, and taking up a frame copies nothing. The label has the arms of a disjunction that remain to be tried.
    /// The first arm is never among those, so its bit says that the frame is [ordinary](Search::push_ordinary).
    #[derive(PartialEq, Eq)]
    pub struct Frame(Word)

    struct Header {
        /// Its number in [`Search::codes`].
        code: u32,
        /// What to go on with when the step's goal holds.
        next: Frame,
    }
}

impl Frame {
    /// What follows the last frame. It also stands where a step of the engine takes no closure.
    pub const NONE: Self = Self(Word::NIL);
    /// A barrier that no frame equals.
    pub(super) const NO_BARRIER: Self = Self(Word::bool(false));

    const ORDINARY: u32 = 1;

    #[inline(always)]
    pub(super) fn is_ordinary(self) -> bool {
        self.header().label() & Self::ORDINARY != 0
    }

    /// What [`new_frame`] will give, if nothing else is put in the heap first.
    #[inline(always)]
    pub(super) fn next(heap: &Heap, label: u32, count: usize) -> Self {
        Self(Word::record(label, Header::LEN + count, heap.next_index()))
    }

    #[inline(always)]
    fn header(self) -> Ref<Header> {
        Ref::from_word(self.0)
    }

    /// The arguments, as the fields of a tuple.
    #[inline(always)]
    fn args(self) -> Word {
        Key::tuple(self.0.arity() - Header::LEN).at(self.0.index() + Header::LEN, false)
    }
}

/// A frame for the step with this number, and the cells for its arguments.
#[inline(always)]
pub(super) fn new_frame<const N: usize>(
    heap: &mut Heap,
    label: u32,
    code: u32,
    next: Frame,
) -> (Frame, &mut [Word; N]) {
    let (header, args) = heap.add_header(label, Header { code, next }, N);
    (Frame(header.word()), args.try_into().expect("there are `N` cells"))
}

impl Search {
    /// The arguments of the current step.
    #[inline]
    pub fn args<const N: usize>(&self) -> [Word; N] {
        self.machine.fields(self.args.0.with_index(self.args.0.index() + Header::LEN))
    }

    /// The arguments of the current step, as the record that they were [given](Self::jump_with) as.
    #[inline(always)]
    pub(crate) fn state<R: Record>(&self) -> R {
        self.machine.read::<(Header, R)>(self.args.header().cast()).1
    }

    /// The arguments of the current step, as a tuple that is valid until arguments are next set.
    pub(crate) fn all_args(&self) -> Word {
        self.args.args()
    }

    /// The arms that the current step, a disjunction, has left to try; zero if it is starting.
    #[inline]
    pub fn arms(&self) -> u32 {
        self.args.header().label() & !Frame::ORDINARY
    }

    /// As [`arms`](Self::arms), which then are zero.
    #[inline(always)]
    pub(super) fn take_arms(&mut self) -> u32 {
        let arms: u32 = self.arms();
        self.args = Frame(Word::record(0, self.args.0.arity(), self.args.0.index()));
        arms
    }

    /// Ends the step by going on with `code`.
    #[inline]
    pub fn jump<const N: usize>(&mut self, code: Code, args: [Word; N]) -> Step {
        Step::Jump(self.then(code, args))
    }

    /// As [`jump`](Self::jump), with typed arguments.
    #[inline(always)]
    pub(crate) fn jump_with<R: Record>(&mut self, code: Code, state: R) -> Step {
        state.write(&mut self.machine.registers()[Header::LEN..]);
        self.set_arg_count(R::LEN);
        Step::Jump(code)
    }

    #[inline(always)]
    pub(super) fn then<const N: usize>(&mut self, code: Code, args: [Word; N]) -> Code {
        self.set_args(&args);
        code
    }

    #[inline(always)]
    pub(crate) fn set_args(&mut self, args: &[Word]) {
        self.machine.set_registers(Header::LEN, args);
        self.set_arg_count(args.len());
    }

    /// Makes the fields of `tuple` the arguments.
    pub(crate) fn load_args(&mut self, tuple: Word) {
        self.machine.load_registers(Header::LEN, tuple);
        self.set_arg_count(tuple.arity());
    }

    /// Adds an argument to those that have been set.
    pub(crate) fn add_arg(&mut self, word: Word) {
        let count = self.all_args().arity();
        self.machine.registers()[Header::LEN + count] = word;
        self.set_arg_count(count + 1);
    }

    #[inline(always)]
    fn set_arg_count(&mut self, count: usize) {
        self.args = Frame(Word::record(0, Header::LEN + count, 0));
    }

    /// Suspends once. Suspensions are only counted; the scheduler works out the order from the counts.
    #[inline]
    pub fn suspend(&mut self) {
        self.delay += 1;
    }

    /// Suspends for a relation's tail call to itself; `true` if it may loop without ending the step.
    #[inline]
    pub fn may_loop(&mut self) -> bool {
        self.delay += 1;
        self.machine.clock.advance(1)
    }

    /// Makes `code` the first thing to run when the current goal holds.
    #[inline]
    pub fn push<const N: usize>(&mut self, code: Code, args: [Word; N]) {
        *self.push_frame::<N>(code, 0) = args;
    }

    /// As [`push`](Self::push), for code that neither ends a soft cut nor collects its answers. Under a soft cut, only such
    /// code may run ahead for an answer that is not the first.
    #[inline]
    pub fn push_ordinary<const N: usize>(&mut self, code: Code, args: [Word; N]) {
        *self.push_frame::<N>(code, Frame::ORDINARY) = args;
    }

    /// Gives the cells for the arguments. All that needs a call is left to a last one, so that this saves no registers.
    #[inline(never)]
    fn push_frame<const N: usize>(&mut self, code: Code, label: u32) -> &mut [Word; N] {
        let Some(number) = self.number_if_room(code, N) else { return self.push_frame_slowly(code, label) };
        let (frame, args) = new_frame(&mut self.machine, label, number, self.cont);
        self.cont = frame;
        args
    }

    #[cold]
    #[inline(never)]
    fn push_frame_slowly<const N: usize>(&mut self, code: Code, label: u32) -> &mut [Word; N] {
        let (frame, args) = new_frame(&mut self.machine, label, self.codes.number(code), self.cont);
        self.cont = frame;
        args
    }

    /// The number of `code`, if a frame for it with `count` arguments can be made without a call.
    #[inline(always)]
    pub(super) fn number_if_room(&self, code: Code, count: usize) -> Option<u32> {
        if self.machine.has_room_for(Header::LEN + count) { self.codes.find(code) } else { None }
    }

    /// As [`push`](Self::push), with typed arguments.
    #[inline(always)]
    pub(crate) fn push_with(&mut self, code: Code, state: impl Record) {
        self.cont = self.frame(code, 0, self.cont, state);
    }

    /// A goal as a value: its code, and all or the first of its arguments.
    #[inline(never)]
    pub fn closure<const N: usize>(&mut self, code: Code, args: [Word; N]) -> Frame {
        self.frame(code, 0, Frame::NONE, args)
    }

    #[inline(always)]
    pub(crate) fn frame(&mut self, code: Code, arms: u32, next: Frame, state: impl Record) -> Frame {
        let header = self.header(code, next);
        Frame(self.machine.add_labelled(arms, header, state).word())
    }

    #[inline(always)]
    fn header(&mut self, code: Code, next: Frame) -> Header {
        Header { code: self.codes.number(code), next }
    }

    /// The code of `frame`, and the frame after it.
    #[inline(always)]
    pub(super) fn open(&self, frame: Frame) -> (Code, Frame) {
        let Header { code, next } = self.machine.read(frame.header());
        (self.codes.get(code), next)
    }

    /// Detects a last call. If the next frame runs `on_success`, the innermost alternative runs `otherwise`, and both
    /// have the same arguments, this gives those arguments. A step may have several addresses, and is then missed.
    pub(crate) fn sole_heir<R: Record>(&self, on_success: Code, otherwise: Code) -> Option<R> {
        let other: Frame = self.tree.path.last()?.right.branch()?.frame;
        let runs = |frame: Frame, code: Code| frame != Frame::NONE && std::ptr::fn_addr_eq(self.open(frame).0, code);
        let args = |frame: Frame| self.machine.all_fields(frame.args());
        (runs(self.cont, on_success) && runs(other, otherwise) && args(self.cont) == args(other))
            .then(|| self.machine.read::<(Header, R)>(other.header().cast()).1)
    }

    /// Takes up `frame`, and gives its code.
    #[inline(always)]
    pub(super) fn pop(&mut self, frame: Frame) -> Code {
        let code;
        (self.args, (code, self.cont)) = (frame, self.open(frame));
        code
    }

    /// A frame that runs `code` on the current arguments.
    pub(super) fn save_step(&mut self, code: Code) -> Frame {
        self.reframe(self.args, code)
    }

    /// Takes the frames that come before `base` off the continuation, and gives them as closures, first to last.
    pub(crate) fn take_frames_before(&mut self, base: Frame) -> Vec<Frame> {
        let mut frames: Vec<Frame> = Vec::new();
        while self.cont != base {
            frames.push(self.cont);
            self.cont = self.open(self.cont).1;
        }
        frames
    }

    /// Makes `closure` the first thing to run when the current goal holds.
    pub(crate) fn push_closure(&mut self, closure: Frame) {
        self.cont = self.reframe(closure, self.open(closure).0);
    }

    /// A copy of `frame` that runs `code` and then the current continuation.
    fn reframe(&mut self, frame: Frame, code: Code) -> Frame {
        let header = self.header(code, self.cont);
        Frame(self.machine.with_header(frame.header(), header).word())
    }

    /// Ends the step by going on with a closure, which gets `last` after its own arguments.
    pub(crate) fn enter_closure(&mut self, closure: Frame, last: Option<Word>) -> Step {
        self.load_args(closure.args());
        if let Some(last) = last {
            self.add_arg(last);
        }
        Step::Jump(self.open(closure).0)
    }
}
