//! The traits of the public types. Users come to depend on these, so losing one is a break.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::iter::FusedIterator;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::rc::Rc;

use kanren_core::explain::{
    Cause, Choice, Clue, Conflict, Event, EventKind, Failure, Inference, Instance, Outcome, Profile, SearchTree,
    Suspect, Usage,
};
use kanren_core::prelude::*;
use kanren_core::{
    Answers, CancelToken, Constraint, Data, Error, Explanation, Fact, Facts, List, LoadError, Symbol, Tables, Var,
    View, WaitingCall,
};

/// Does not compile unless each type has the bounds.
macro_rules! have {
    ([$($bounds:tt)+] $($type:ty),+) => {{
        const fn has<T: $($bounds)+>() {}
        $(has::<$type>();)+
    }};
}

/// A type argument with no trait that a `Term` or a `Query` could borrow.
#[allow(dead_code, reason = "it is only named")]
struct Bare(Rc<()>);

const _: () = {
    have!([Clone + Debug + Send + Sync + Unpin]
        Term<Bare>, Query<Bare>, Goal, Answer, Constraint, WaitingCall, fd::Residual, Db, Fact, Facts, Error, ErrorKind, CancelToken,
        Symbol, Var, View, List, Data, Explanation, Outcome, Failure, Cause, Conflict, Clue, Inference, Choice, Instance,
        Event, EventKind, Profile, Usage, SearchTree, Suspect, Tables);
    have!([Eq + Hash] Term<Bare>, Answer, Constraint, WaitingCall, fd::Residual, Fact, Symbol, Var, ErrorKind, EventKind);
    have!([Ord] Term<Bare>, Symbol);
    have!([Display] Term<Bare>, Answer, Constraint, fd::Residual, Fact, Symbol, Explanation, Failure, Instance, Event, Profile, SearchTree);
    have!([UnwindSafe + RefUnwindSafe] Term<Bare>, Query<Bare>, Goal, Answer, Error, Db, Fact, CancelToken, Tables);
    have!([std::error::Error + Send + Sync + 'static] Error, LoadError);
    have!([FusedIterator + Debug + Send + 'static] Answers<Bare>, Facts);
};

/// As the message traits of serialisation crates have.
trait Wire: Sized {
    fn encode(&self) -> Vec<u8>;
    fn decode(bytes: &[u8]) -> Self;
}

#[derive(Logic, Debug, PartialEq)]
struct Ping(u8);

impl Wire for Ping {
    fn encode(&self) -> Vec<u8> {
        vec![self.0]
    }

    fn decode(bytes: &[u8]) -> Self {
        Self(bytes[0])
    }
}

#[test]
fn the_conversion_traits_leave_common_method_names_free() {
    use kanren_core::ToTerm as _;
    assert_eq!(Ping::decode(&Ping(7).encode()).to_term().unwrap(), term!(Ping(7)));
}
