//! Frames: a step that is yet to run, with its arguments.
//!
//! A frame is a compound of its code, the next frame, and the arguments. The registers have the same layout, so a step
//! reads its arguments alike from either, and taking up a frame copies nothing. Where another compound has its id, a
//! frame has the arms of a disjunction that remain to be tried.

use super::{Code, Search, Step};
use crate::machine::{Key, REGISTERS, Word, tag};

/// The code and the next frame come before the arguments.
const HEADER: usize = 2;

impl Search {
    /// The arguments of the current step.
    #[inline]
    pub fn args<const N: usize>(&self) -> [Word; N] {
        self.fields(self.args.with_index(self.args.index() + HEADER))
    }

    /// The arguments of the current step, as the fields of a compound that is valid until arguments are next set.
    pub(crate) fn all_args(&self) -> Word {
        Self::args_of(self.args)
    }

    fn args_of(frame: Word) -> Word {
        Key::tuple(frame.arity() - HEADER).at(frame.index() + HEADER, false)
    }

    /// The arms that the current step, a disjunction, has left to try; zero if it is starting.
    #[inline]
    pub fn arms(&self) -> u32 {
        self.args.id()
    }

    /// Ends the step by going on with `code`.
    #[inline]
    pub fn jump<const N: usize>(&mut self, code: Code, args: [Word; N]) -> Step {
        Step::Jump(self.then(code, args))
    }

    #[inline(always)]
    pub(super) fn then<const N: usize>(&mut self, code: Code, args: [Word; N]) -> Code {
        self.cells()[HEADER..HEADER + N].copy_from_slice(&args);
        self.set_arg_count(N);
        code
    }

    #[inline(always)]
    pub(crate) fn set_arg(&mut self, at: usize, word: Word) {
        self.cells()[..REGISTERS][HEADER + at] = word;
    }

    /// Makes the first `count` registers the arguments.
    #[inline(always)]
    pub(crate) fn set_arg_count(&mut self, count: usize) {
        self.args = Key::tuple(HEADER + count).at(0, false);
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
        self.clock += 1;
        self.clock < self.alarm
    }

    /// Makes `code` the first thing to run when the current goal holds.
    #[inline(never)]
    pub fn push<const N: usize>(&mut self, code: Code, args: [Word; N]) {
        self.cont = self.frame(code, 0, self.cont, &args);
    }

    /// A goal as a value: its code, and all or the first of its arguments.
    #[inline]
    pub fn closure<const N: usize>(&mut self, code: Code, args: [Word; N]) -> Word {
        self.frame(code, 0, Word::NIL, &args)
    }

    #[inline(always)]
    pub(crate) fn frame(&mut self, code: Code, arms: u32, next: Word, args: &[Word]) -> Word {
        let code = self.code_word(code);
        let cells = self.cells();
        let index = cells.len();
        cells.extend_from_slice(&[code, next]);
        cells.extend_from_slice(args);
        Key::new(arms, HEADER + args.len()).at(index, false)
    }

    #[inline(always)]
    fn code_word(&mut self, code: Code) -> Word {
        self.codes.push(code);
        Word::pointer(tag::CODE, self.codes.len() - 1)
    }

    #[inline(always)]
    fn code_of(&self, frame: Word) -> Code {
        self.codes[self.field(frame, 0).index()]
    }

    #[inline(always)]
    pub(super) fn next_of(&self, frame: Word) -> Word {
        self.field(frame, 1)
    }

    /// Takes up `frame`, and gives its code.
    #[inline(always)]
    pub(super) fn pop(&mut self, frame: Word) -> Code {
        let [code, next] = self.fields(frame);
        self.args = frame;
        self.cont = next;
        self.codes[code.index()]
    }

    /// A frame that runs `code` on the current arguments.
    pub(super) fn save_step(&mut self, code: Code) -> Word {
        self.reframe(self.args, code)
    }

    pub(super) fn push_closure(&mut self, closure: Word) {
        self.cont = self.reframe(closure, self.code_of(closure));
    }

    /// A copy of `frame` that runs `code` and then the current continuation.
    fn reframe(&mut self, frame: Word, code: Code) -> Word {
        let header = [self.code_word(code), self.cont];
        let cells = self.cells();
        let index = cells.len();
        cells.extend_from_slice(&header);
        cells.extend_from_within(frame.index() + HEADER..frame.index() + frame.arity());
        frame.with_index(index)
    }

    /// Ends the step by going on with a closure, which gets `last` after its own arguments.
    pub(crate) fn enter_closure(&mut self, closure: Word, last: Option<Word>) -> Step {
        let args = Self::args_of(closure);
        self.cells().copy_within(args.index()..args.index() + args.arity(), HEADER);
        if let Some(last) = last {
            self.set_arg(args.arity(), last);
        }
        self.set_arg_count(args.arity() + usize::from(last.is_some()));
        Step::Jump(self.code_of(closure))
    }
}
