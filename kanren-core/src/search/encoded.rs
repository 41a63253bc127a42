//! The IR as the macros write it: a byte string, which costs the compiler far less than nested Rust expressions.
//!
//! The bytes list the nodes in prefix order, each as a letter and then its fields. A number is in LEB128, and text and
//! lists start with their length. What bytes cannot hold, such as a function, is the next [`Reference`]. So `x == [1]`,
//! where `x` is variable 0, is `=`, `v` 0, `l` 1, `i` 1. The macros' `constant_ir.rs` is the other half of this file.

use std::ops::Deref;
use std::sync::OnceLock;

use super::ir::{
    BodyIr, CaseOf, Condition, Deferred, Flow, Form, GoalIr, Local, Named, Native, Pattern, Position, Purity, Source,
    Target, Task, Test,
};
use super::{Body, Link, Search};
use crate::machine::{Case, Word};
use crate::term::Site;

/// A [`BodyIr`] that is decoded at its first use.
pub struct EncodedIr {
    /// Whether the body is one of this crate's.
    pub is_library: bool,
    /// The nodes.
    pub bytes: &'static [u8],
    /// In the order that the nodes use them.
    pub references: &'static [Reference],
    /// Empty at first.
    pub decoded: OnceLock<&'static BodyIr>,
}

/// A part of the IR that is code, or another static.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "each is named after its content")]
pub enum Reference {
    Body(&'static Body),
    Link(&'static Link),
    Site(&'static Site),
    Condition(&'static Condition),
    Test(Test),
    Native(Native),
    Constant(fn(&mut Search) -> Word),
    Case(fn() -> Case),
}

impl EncodedIr {
    /// Whether `module`, as `module_path!()` gives it, is in this crate.
    pub const fn is_library(module: &str) -> bool {
        matches!(module.as_bytes().first_chunk(), Some(b"kanren_core::"))
    }
}

impl Deref for EncodedIr {
    type Target = BodyIr;

    #[inline]
    fn deref(&self) -> &BodyIr {
        self.decoded.get_or_init(|| leak(Decoder { bytes: self.bytes, references: self.references }.body()))
    }
}

/// The IR lasts as long as the static that holds it.
fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// What is left to read. The macros limit how deep its methods recurse.
struct Decoder {
    bytes: &'static [u8],
    references: &'static [Reference],
}

/// The content of the next reference, which is of this variant.
macro_rules! reference {
    ($decoder:ident, $variant:ident) => {
        match $decoder.references.split_off_first() {
            Some(&Reference::$variant(content)) => content,
            _ => unreachable!("the references are in the order of the bytes"),
        }
    };
}

impl Decoder {
    fn byte(&mut self) -> u8 {
        *self.bytes.split_off_first().expect("the IR is whole")
    }

    fn flag(&mut self) -> bool {
        self.byte() == 1
    }

    fn number(&mut self) -> u64 {
        let byte: u64 = self.byte().into();
        if byte < 0x80 { byte } else { byte & 0x7f | self.number() << 7 }
    }

    fn local(&mut self) -> Local {
        self.number() as Local
    }

    fn text(&mut self) -> &'static str {
        let length: usize = self.number() as usize;
        self.bytes.split_off(..length).and_then(|text| str::from_utf8(text).ok()).expect("the IR is whole")
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> T) -> &'static [T] {
        let length: usize = self.number() as usize;
        let mut items: Vec<T> = Vec::with_capacity(length);
        while items.len() < length {
            items.push(item(self));
        }
        items.leak()
    }

    fn body(&mut self) -> BodyIr {
        let (names, inputs, is_tabled) = (self.text(), self.list(Self::local), self.flag());
        let inputs_are_first: bool = inputs.iter().copied().eq(0..inputs.len() as Local);
        let (locals, node) = (self.local(), self.goal());
        BodyIr { locals, names, inputs, inputs_are_first, is_tabled, node, analysis: OnceLock::new() }
    }

    fn goal(&mut self) -> GoalIr {
        match self.byte() {
            b'=' => GoalIr::Unify(self.pattern(), self.pattern()),
            b'!' => GoalIr::Differ(self.pattern(), self.pattern()),
            b't' => {
                let (test, args) = (reference!(self, Test), self.list(Self::pattern));
                GoalIr::Test(test, args, if self.flag() { Some(reference!(self, Test)) } else { None })
            }
            b'o' => GoalIr::OpenScope,
            b's' => GoalIr::Suspend,
            b'b' => GoalIr::Call(Target::Body(reference!(self, Body)), self.list(Self::pattern)),
            b'l' => GoalIr::Call(Target::Link(reference!(self, Link)), self.list(Self::pattern)),
            b'c' => GoalIr::Call(Target::Captured(self.local()), self.list(Self::pattern)),
            b'n' => self.native(),
            b'&' => GoalIr::All(self.list(Self::goal), self.flow()),
            b'|' => GoalIr::Any(self.list(Self::goal), self.flow()),
            b'?' => GoalIr::SoftCut(self.local(), leak([self.goal(), self.goal()])),
            b'w' => GoalIr::Written(leak(self.source())),
            b'r' => GoalIr::Reads(reference!(self, Site), self.list(Self::local), leak(self.goal())),
            other => unreachable!("no goal has the letter {other}"),
        }
    }

    fn flow(&mut self) -> Flow {
        match self.byte() {
            b'i' => Flow::Inline,
            b'e' => Flow::Ends,
            _ => Flow::Starts,
        }
    }

    /// A task and a purity go by their names.
    fn native(&mut self) -> GoalIr {
        let task: Task = match self.text() {
            "Once" => Task::Once,
            "Each" => Task::Each,
            "Groups" => Task::Groups,
            "Wait" => Task::Wait,
            "Until" => Task::Until(reference!(self, Condition)),
            "Every" => Task::Every,
            "Table" => Task::Table,
            "Commit" => Task::Commit,
            "Settle" => Task::Settle,
            other => unreachable!("no task is called {other}"),
        };
        let purity: Purity = match self.text() {
            "Pure" => Purity::Pure,
            "Harmless" => Purity::Harmless,
            _ => Purity::Effectful,
        };
        let step: Native = reference!(self, Native);
        let deferred: Option<&Deferred> = self.flag().then(|| {
            let (outer, parameter) = (self.list(Self::local), self.list(Self::local).first().copied());
            leak(Deferred { outer, parameter, node: self.goal() })
        });
        GoalIr::Native(task, step, purity, self.list(Self::pattern), deferred)
    }

    fn source(&mut self) -> Source {
        let form: Form = match self.byte() {
            b'=' => Form::Comparison,
            b'c' => Form::Call(self.text()),
            b'h' => Form::Clause(self.number() as u32, self.list(Self::local)),
            b'|' => Form::Choice,
            b'r' => Form::Rust,
            b'!' => Form::Not(self.named()),
            b'f' => Form::FindAll(self.named()),
            _ => Form::Other(self.named()),
        };
        let (text, takes_tokens, file, line) = (self.text(), self.flag(), self.text(), self.number() as u32);
        Source { form, text, takes_tokens, file, line, scope: self.number(), node: self.goal() }
    }

    fn named(&mut self) -> Named {
        self.list(|this| (this.text(), this.local()))
    }

    fn pattern(&mut self) -> Pattern {
        match self.byte() {
            b'v' => Pattern::Var(self.local()),
            b'n' => Pattern::New(self.local()),
            b'_' => Pattern::Blank,
            b'*' => Pattern::Wildcard,
            b'i' => Pattern::Int(self.number().cast_signed()),
            b'f' => Pattern::Float(self.number()),
            b'b' => Pattern::Bool(self.flag()),
            b'c' => Pattern::Char(char::from_u32(self.number() as u32).expect("it was a `char`")),
            b's' => Pattern::String(self.text()),
            b':' => Pattern::Symbol(self.text()),
            b'k' => Pattern::Constant(reference!(self, Constant)),
            b'l' => Pattern::List(self.list(Self::pattern)),
            b'.' => Pattern::Tailed(self.list(Self::pattern)),
            b't' => Pattern::Tuple(self.list(Self::pattern)),
            b'p' => Pattern::Data(CaseOf::Path(reference!(self, Case)), self.list(Self::field), self.flag()),
            b'd' => Pattern::Data(CaseOf::Captured(self.local()), self.list(Self::field), self.flag()),
            other => unreachable!("no pattern has the letter {other}"),
        }
    }

    fn field(&mut self) -> (Position, Pattern) {
        let position: Position = match (self.byte(), self.number()) {
            (b'n', hash) => Position::Named(hash),
            (b'i', at) => Position::Index(at as usize),
            (_, after) => Position::FromEnd(after as usize),
        };
        (position, self.pattern())
    }
}
