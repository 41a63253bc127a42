//! The constraint store: watchers hang on a variable and wake when it is bound.
//!
//! The watchers of a variable are a [`Chain`] in its cell. A branch has one more chain, the *contents* of its store,
//! for the watchers that the branch must account for at its end even if no variable of the answer leads to them. Only
//! those are said to be *in the store*: a delayed goal is, and a `!=` only hangs on its variables.
//!
//! A watcher is *open* while it still constrains anything. Closed ones are pruned from the contents once there has been
//! enough *churn*: wakings and additions, each of which may leave one closed. A branch has *loose ends* once anything
//! has been in its store. A watcher's *kind* is the number of its type, and a *link* is a chain seen as its first
//! watcher.
//!
//! Chains and contents are each branch's own, and change through the trail. The rest of [`Store`] is shared by the run.

use super::{Attempt, Field, Heap, Machine, Record, Ref, ResidualGoal, Root, Slot, Sort, Word, record, tag};

/// The least churn between two prunings of a store, and the longest store that is not worth one.
const SLACK: usize = 64;
/// The label of a chain has the kind of its first watcher, and from this bit on the variable's sort and [`Values`].
const SORT_SHIFT: u32 = 8;
const SORT_BITS: u32 = 0b1111;

/// What the domain of a variable holds, as a bit of its chain's label. Binding a variable to a value outside its sort
/// fails, but binding one with a domain to anything but such values is an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Values {
    Integers = 1 << (SORT_SHIFT + 4),
    /// The values of a declared type.
    Typed = 1 << (SORT_SHIFT + 5),
}

/// A record that may be in a chain.
pub(crate) trait Numbered: Record {
    /// The record's index in the table of `Behaviour`s that the machine was made with.
    const KIND: u32;
}

/// What the store needs to know of a kind of constraint.
pub(crate) trait Watcher: Numbered {
    /// Reacts to the binding of the watcher's variable to the walked `value`; `false` if that breaks the constraint.
    fn wake(self, _: &mut Machine, _value: Word) -> bool {
        unreachable!("it hangs on no variable")
    }

    /// Whether the watcher still constrains anything, and so must stay in the store.
    fn is_open(self, _: &Heap) -> bool {
        true
    }

    /// The term that the variable may not be, if that is all that the watcher says.
    fn excluded(self) -> Option<Word> {
        None
    }

    /// The watcher as a residual goal, if it is open and was [added](Machine::add_residual_goal) as one.
    fn residual_goal(self, _: &Heap) -> Option<ResidualGoal> {
        None
    }
}

/// The methods of a [`Watcher`], for the first of a chain.
pub(crate) struct Behaviour {
    wake: fn(&mut Machine, Chain, Word) -> bool,
    is_open: fn(&Heap, Chain) -> bool,
    excluded: fn(&Heap, Chain) -> Option<Word>,
    residual_goal: fn(&Heap, Chain) -> Option<ResidualGoal>,
}

impl Behaviour {
    pub(crate) const fn of<W: Watcher>() -> Self {
        Self {
            wake: |machine, chain, value| chain.first::<W>(machine).wake(machine, value),
            is_open: |heap, chain| chain.first::<W>(heap).is_open(heap),
            excluded: |heap, chain| chain.first::<W>(heap).excluded(),
            residual_goal: |heap, chain| chain.first::<W>(heap).residual_goal(heap),
        }
    }
}

record! {
    /// Watchers, latest first. Each link is the rest of the chain and then a watcher.
    #[derive(PartialEq)]
    pub(crate) struct Chain(Word)

    struct Contents {
        chain: Chain,
        length: usize,
        /// Propagation that the integer solver has put off.
        backlog: Option<Word>,
    }
}

impl Chain {
    const EMPTY: Self = Self(Word(tag::WATCHED));

    #[inline(always)]
    fn link<R>(self) -> Ref<R> {
        Ref::from_word(self.0.with_tag(tag::RECORD))
    }

    #[inline(always)]
    pub(crate) fn kind(self) -> u32 {
        self.0.label() & ((1 << SORT_SHIFT) - 1)
    }

    /// The first watcher, which must be a `W`.
    #[inline(always)]
    pub(crate) fn first<W: Numbered>(self, heap: &Heap) -> W {
        debug_assert_eq!(self.kind(), W::KIND);
        heap.read::<(Self, W)>(self.link()).1
    }

    /// The chain from each of its watchers on.
    #[inline]
    pub(crate) fn links(mut self, heap: &Heap) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || self.pop(heap))
    }

    #[inline(always)]
    fn pop(&mut self, heap: &Heap) -> Option<Self> {
        (self.0.arity() > 0).then(|| std::mem::replace(self, heap.read(self.link())))
    }

    /// The watchers of one kind.
    #[inline]
    pub(crate) fn only<W: Numbered>(self, heap: &Heap) -> impl Iterator<Item = W> {
        self.links(heap).filter(|link| link.kind() == W::KIND).map(|link| link.first(heap))
    }

    /// Whether `watcher` is the one watcher of the chain.
    #[inline]
    pub(crate) fn is_only<W: Numbered + PartialEq>(mut self, heap: &Heap, watcher: W) -> bool {
        let first = self.pop(heap).filter(|link| link.kind() == W::KIND);
        first.is_some_and(|link| link.first::<W>(heap) == watcher) && self.0.arity() == 0
    }

    /// The sort that a variable with this chain is confined to.
    #[inline]
    pub(crate) fn sort(self) -> Option<Sort> {
        Some(Sort(self.0.label() >> SORT_SHIFT & SORT_BITS)).filter(|sort| sort.0 != 0)
    }

    /// Whether a variable with this chain has a domain of `values`.
    #[inline(always)]
    pub(crate) fn has_domain(self, values: Values) -> bool {
        self.0.label() & values as u32 != 0
    }

    /// Whether some value has both the sort and a place in the domain.
    #[inline(always)]
    fn is_consistent(self) -> bool {
        self.sort().is_none_or(|sort| {
            !self.has_domain(Values::Typed) && (!self.has_domain(Values::Integers) || sort.includes(Sort::INTEGER))
        })
    }

    #[inline(always)]
    fn with_bits(self, bits: u32) -> Self {
        Self(self.0.with_label(self.0.label() | bits))
    }

    /// Whether it has neither watchers nor a sort.
    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    #[inline(always)]
    fn push<W: Numbered>(self, heap: &mut Heap, watcher: W) -> Self {
        let label = self.0.label() >> SORT_SHIFT << SORT_SHIFT | W::KIND;
        Self(heap.add_labelled(label, self, watcher).word().with_tag(tag::WATCHED))
    }
}

#[derive(Clone)]
pub(super) struct Store {
    kinds: &'static [Behaviour],
    /// Watched variables that have been bound, each with its watchers.
    woken: Vec<(Word, Chain)>,
    /// Whether `woken` is left alone for now, since a caller will wake those watchers.
    is_holding: bool,
    /// What watchers have handed to the search, to run before its next step.
    ready: Vec<Word>,
    contents: Slot<Option<Ref<Contents>>>,
    /// Whether any branch has had a residual goal.
    has_residual_goals: bool,
    /// Whether any branch has given a term a type.
    has_types: bool,
    /// How many watchers may have closed since a store was last pruned.
    churn: usize,
}

impl Store {
    pub(super) fn new(heap: &mut Heap, kinds: &'static [Behaviour]) -> Self {
        Self {
            kinds,
            woken: Vec::new(),
            is_holding: false,
            ready: Vec::new(),
            contents: heap.slot(None),
            has_residual_goals: false,
            has_types: false,
            churn: 0,
        }
    }

    /// Queues the watchers of `var`, which has just been bound. `cell` is what its cell held.
    #[inline(never)]
    pub(super) fn note_bound(&mut self, var: Word, cell: Word) {
        self.woken.push((var, Chain(cell)));
    }

    #[inline(always)]
    pub(super) fn has_woken(&self) -> bool {
        !self.woken.is_empty()
    }

    pub(super) fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        Root::visit(&mut self.contents, visitor);
    }
}

impl Heap {
    /// The watchers of an unbound variable.
    #[inline]
    pub(crate) fn chain_of(&self, var: Word) -> Chain {
        let cell = self.cells[var.index()];
        if cell.tag() == tag::WATCHED { Chain(cell) } else { Chain::EMPTY }
    }
}

impl Machine {
    /// Hangs a watcher on an unbound variable.
    #[inline(always)]
    pub(crate) fn watch(&mut self, var: Word, watcher: impl Numbered) {
        let chain = self.chain_of(var).push(self, watcher);
        self.write(var, chain.0);
    }

    /// As [`watch`](Self::watch), for the watcher that holds the variable's domain. `false` if its sort rules that out.
    #[inline(always)]
    pub(crate) fn watch_domain(&mut self, var: Word, values: Values, watcher: impl Numbered) -> bool {
        let chain: Chain = self.chain_of(var).push(self, watcher).with_bits(values as u32);
        self.write(var, chain.0);
        chain.is_consistent()
    }

    /// Makes `word` be of `sort`, now or whenever it is bound; `false` if it cannot be.
    #[inline]
    pub(crate) fn confine(&mut self, word: Word, sort: Sort) -> bool {
        let word = self.walk(word);
        if !word.is_var() {
            return word.is_of(sort);
        }
        let old: Chain = self.chain_of(word);
        let new: Chain = old.with_bits(sort.0 << SORT_SHIFT);
        if new == old {
            return true;
        }
        self.write(word, new.0);
        old.sort().is_none_or(|known| known.meet(sort).is_some()) && new.is_consistent()
    }

    /// Puts an unbound variable on the trail unchanged, as a note that this branch has constrained it.
    #[inline(always)]
    pub(crate) fn touch(&mut self, var: Word) {
        self.write(var, self.cells[var.index()]);
    }

    /// The terms that the watchers of an unbound variable rule out singly.
    pub(crate) fn excluded_from(&self, var: Word) -> impl Iterator<Item = Word> {
        self.chain_of(var).links(self).filter_map(|link| (self.store.kinds[link.kind() as usize].excluded)(self, link))
    }

    /// Runs `work`, and only then wakes the watchers of what it has bound, unless a caller will.
    #[inline(always)]
    pub(crate) fn holding_watchers(&mut self, work: impl FnOnce(&mut Self) -> bool) -> bool {
        let was_holding = std::mem::replace(&mut self.store.is_holding, true);
        let holds = work(self);
        self.store.is_holding = was_holding;
        if self.store.has_woken() { self.wake_watchers(holds) } else { holds }
    }

    /// Runs `work` as if no variable had a constraint. What it binds must then be retracted.
    pub(crate) fn without_waking(&mut self, work: impl FnOnce(&mut Self) -> bool) -> bool {
        let mut holds = false;
        self.holding_watchers(|machine| {
            // Ending in a failure drops the queued watchers.
            holds = work(machine);
            false
        });
        holds
    }

    /// Ends a unification by waking the watchers of all that has been bound, if it `holds` so far, and tells whether it
    /// still does. While watchers are held, they stay queued for the caller that holds them.
    pub(super) fn wake_watchers(&mut self, mut holds: bool) -> bool {
        if std::mem::replace(&mut self.store.is_holding, true) {
            return holds;
        }
        while holds && let Some((var, mut chain)) = self.store.woken.pop() {
            let value = self.walk(var);
            self.store.churn += 1;
            holds = chain.sort().is_none_or(|sort| self.confine(value, sort));
            while holds && let Some(link) = chain.pop(self) {
                holds = (self.store.kinds[link.kind() as usize].wake)(self, link, value);
            }
        }
        self.store.woken.clear();
        self.store.is_holding = false;
        // The loop has counted its churn already; this prunes if that is due.
        self.note_churn(0);
        holds
    }

    /// Has the search run `work` before its next step.
    pub(crate) fn make_ready(&mut self, work: impl Field) {
        self.store.ready.push(work.word());
        self.clock.ring();
    }

    /// What has been [made ready](Self::make_ready) in this step.
    #[inline(always)]
    pub(crate) fn ready(&mut self) -> &mut Vec<Word> {
        &mut self.store.ready
    }

    /// Puts a watcher in this branch's store.
    pub(crate) fn add_to_store(&mut self, watcher: impl Numbered) {
        let contents @ Contents { chain, length, .. } = self.contents();
        let chain: Chain = chain.push(self, watcher);
        self.set_contents(Contents { chain, length: length + 1, ..contents });
        self.note_churn(1);
    }

    fn contents(&self) -> Contents {
        let empty: Contents = Contents { chain: Chain::EMPTY, length: 0, backlog: None };
        self.store.contents.get(self).map_or(empty, |contents| self.read(contents))
    }

    fn set_contents(&mut self, contents: Contents) {
        let contents: Ref<Contents> = self.add(contents);
        self.set(self.store.contents, Some(contents));
    }

    /// Notes that `count` watchers may have closed. The store is pruned along the way, since to wait for the end would
    /// leave the same work to every branch that forks from this one.
    #[inline(always)]
    pub(crate) fn note_churn(&mut self, count: usize) {
        self.store.churn += count;
        if self.store.churn >= SLACK {
            self.prune_store();
        }
    }

    #[cold]
    fn prune_store(&mut self) {
        let contents: Contents = self.contents();
        if contents.length > SLACK {
            if self.store.churn < contents.length / 2 {
                return;
            }
            let kept: Vec<Chain> = self.open_links().collect();
            if kept.len() < contents.length {
                let relink =
                    |rest, link: &Chain| Chain(self.with_header(link.link(), rest).word().with_tag(tag::WATCHED));
                let chain: Chain = kept.iter().rev().fold(Chain::EMPTY, relink);
                self.set_contents(Contents { chain, length: kept.len(), ..contents });
            }
        }
        self.store.churn = 0;
    }

    /// As [`add_to_store`](Self::add_to_store), for a watcher that is a [`ResidualGoal`].
    pub(crate) fn add_residual_goal(&mut self, watcher: impl Watcher) {
        self.store.has_residual_goals = true;
        self.add_to_store(watcher);
    }

    /// False only if the store has no residual goal.
    #[inline]
    pub(crate) fn may_have_residual_goals(&self) -> bool {
        self.store.has_residual_goals
    }

    /// Notes that a term has been given a type.
    pub(crate) fn note_type(&mut self) {
        self.store.has_types = true;
    }

    /// False only if no term has a type, so that a program without finite types pays for this test alone.
    #[inline(always)]
    pub(crate) fn may_have_types(&self) -> bool {
        self.store.has_types
    }

    pub(crate) fn residual_goal(&self, link: Chain) -> Option<ResidualGoal> {
        (self.store.kinds[link.kind() as usize].residual_goal)(self, link)
    }

    /// The work that the constraints of this scope have put off, in whatever form they keep it.
    pub(crate) fn backlog<T: Field>(&self) -> Option<T> {
        self.contents().backlog.map(T::from_word)
    }

    pub(crate) fn set_backlog(&mut self, backlog: impl Field) {
        self.set_contents(Contents { backlog: Some(backlog.word()), ..self.contents() });
    }

    /// The watchers in this branch's store, some of which may have closed.
    #[inline]
    pub(crate) fn stored(&self) -> Chain {
        self.store.contents.get(self).map_or(Chain::EMPTY, |contents| self.read(contents).chain)
    }

    /// Whether anything has been in this branch's store. If not, its end needs no work.
    #[inline]
    pub fn has_loose_ends(&self) -> bool {
        self.store.contents.get(self).is_some()
    }

    /// Whether the goals since `attempt` may have added to the loose ends, or narrowed or woken one.
    #[inline]
    pub fn has_touched_loose_ends(&self, attempt: Attempt) -> bool {
        self.has_loose_ends() && self.version() != attempt.version
    }

    /// The links of the store that are open.
    #[inline]
    pub(crate) fn open_links(&self) -> impl Iterator<Item = Chain> {
        self.stored().links(self).filter(|&link| self.is_open(link))
    }

    /// Whether the first watcher of `link` still constrains anything.
    #[inline]
    pub(crate) fn is_open(&self, link: Chain) -> bool {
        (self.store.kinds[link.kind() as usize].is_open)(self, link)
    }

    /// The links of the store that were made after the cell `mark`. A pruning makes older watchers new links.
    pub(crate) fn links_since(&self, mark: Word) -> impl Iterator<Item = Chain> {
        self.stored().links(self).take_while(move |link| link.0.index() > mark.index())
    }

    /// Starts a scope, with an empty store. Its goal answers only for the constraints that it posts, and may bind no
    /// variable from before.
    pub fn open_scope(&mut self) {
        self.set(self.store.contents, None);
        self.fence_external_refs();
    }
}
