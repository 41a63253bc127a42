//! `each!`: a Rust iterator as a disjunction.
//!
//! The iterator may borrow from the captures that it was made from. The loop over it is therefore an `async` block,
//! which can own both, and each poll gives one item.
//!
//! The search polls the loop once in each turn, unifies the item with the result, and leaves a fork for the next item.

use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use super::host::Outcome;
use super::{Output, Search, Step};
use crate::convert::ToTerm;
use crate::convert::stop::Stop;
use crate::machine::{Object, Word};
use crate::term::{Error, Site, Term, lock};

/// Where the loop puts each item.
#[derive(Clone, Default)]
pub struct Yielder(Arc<Mutex<Option<Result<Term, Error>>>>);

impl Yielder {
    /// Hands over `item`, and waits until the next is wanted.
    pub fn give<T: ToTerm>(&self, item: T) -> impl Future<Output = ()> + use<T> {
        self.give_term(item.to_term())
    }

    fn give_term(&self, item: Result<Term, Error>) -> impl Future<Output = ()> + use<> {
        self.exchange(Some(item));
        let mut asked_again = false;
        poll_fn(move |_| if std::mem::replace(&mut asked_again, true) { Poll::Ready(()) } else { Poll::Pending })
    }

    /// Puts `item` in the shared place, and gives what was there.
    fn exchange(&self, item: Option<Result<Term, Error>>) -> Option<Result<Term, Error>> {
        std::mem::replace(&mut lock(&self.0), item)
    }
}

pub(super) struct Items {
    /// One branch at a time holds the iterator; the lock only makes it shareable.
    looping: Mutex<Pin<Box<dyn Future<Output = ()> + Send>>>,
    yielder: Yielder,
}

impl Items {
    fn new<F: Future<Output = ()> + Send + 'static>(looping: impl FnOnce(Yielder) -> F) -> Self {
        let yielder = Yielder::default();
        Self { looping: Mutex::new(Box::pin(looping(yielder.clone()))), yielder }
    }

    pub(super) fn of(items: impl Iterator<Item = Result<Term, Error>> + Send + 'static) -> Self {
        Self::new(|yielder| async move {
            for item in items {
                yielder.give_term(item).await;
            }
        })
    }

    /// Runs the user's loop up to its next item. `None` if the loop has ended.
    pub(super) fn next(&self) -> Option<Result<Term, Error>> {
        let mut looping = lock(&self.looping);
        let _ = looping.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        self.yielder.exchange(None)
    }
}

impl Output {
    /// From `each!`.
    pub fn items<F: Future<Output = ()> + Send + 'static>(looping: impl FnOnce(Yielder) -> F) -> Result<Self, Error> {
        Ok(Self(Outcome::Items(Items::new(looping))))
    }

    /// From an `each!` whose loop may end in an error.
    pub fn fallible_items<F>(looping: impl FnOnce(Yielder) -> F) -> Result<Self, Error>
    where
        F: Future<Output = Result<(), Stop>> + Send + 'static,
    {
        Self::items(|yielder| {
            let looping = looping(yielder.clone());
            async move { _ = yielder.exchange(looping.await.err().map(|stop| Err(stop.0))) }
        })
    }
}

impl Search {
    pub(super) fn start_items(&mut self, site: &'static Site, result: Word, items: Items) -> Step {
        let source = self.machine.keep(Object::new((site, items)));
        self.jump(next_item, [source, result])
    }
}

fn next_item(search: &mut Search) -> Step {
    let Some(turn) = search.turn() else { return Step::AwaitTurn };
    let [source, result] = search.args();
    let (site, items) = &*search.machine.shared_object::<(&'static Site, Items)>(source);
    search.run_users_code(turn, |search| {
        let item: Option<Result<Term, Error>> = items.next();
        // The branch fails if the items have ended, or with an error if the loop gave one or misused an argument.
        let is_sound: bool = search.machine.check_viewed_handles();
        let Some(item) = item.filter(|_| is_sound).and_then(|item| search.machine.or_raise(item)) else {
            return Step::when(search.machine.blame(site));
        };
        search.or_else(suspend_then_next, [source, result]);
        search.unify_with_term(site, result, &item)
    })
}

fn suspend_then_next(search: &mut Search) -> Step {
    search.suspend();
    Step::Jump(next_item)
}
