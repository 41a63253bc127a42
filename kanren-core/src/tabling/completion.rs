//! Completion of tables with answers that may not hold: the best so far, or those with conditions.
//!
//! Such a table is *provisional*. Only its own recursion, the strongly connected *component* of tables around it, may
//! read it. A consumer is *held* until it is known to be inside or outside the component. Whenever an agenda has no
//! work left:
//!
//! 1. The search for components goes on, as in Gabow's "Path-based depth-first search for strong and biconnected
//!    components", until the latest component calls no unfinished table but its own members.
//! 2. That component's conditional answers are released, and its held consumers go on. A plain table that thus reads a
//!    provisional one becomes provisional too.
//! 3. If none was held, the component *releases* its most promising answers to its consumers.
//! 4. If it has none to release, the component is complete. But a provisional plain table may have answers that rest on
//!    beaten ones, so that table is filled again from the final ones. Conditional answers are decided (see `negation`).
//!
//! Take a left-recursive shortest path from `a`, with edges `a-b` of cost 5, `a-c` of 1 and `c-b` of 1. The first
//! clause finds `(b, 5)` and `(c, 1)`, and the recursive call is held. The table is a component by itself, so that call
//! goes on, and `(c, 1)` is released. This gives `(b, 2)`, which beats `(b, 5)` before any consumer has seen it.
//! Releasing `(b, 2)` gives nothing new, and the table is complete.
//!
//! Calls only ever add to the graph, so the search never starts over. Other agendas may work on the same tables
//! meanwhile; this one hears of that as it does of any work.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::RunTables;
use super::best::Priority;
use super::rows::Rows;
use super::table::{Consumer, Open, Table, TableId, Work, push_sparingly};
use crate::machine::Machine;
use crate::term::{Error, ErrorKind};

/// The memory that is counted for each table in the search.
const NODE_BYTES: usize = 96;

/// One agenda's search for components.
#[derive(Default)]
pub(super) struct Components {
    /// The tables that have been reached and not left, each component after the one that calls it.
    nodes: Vec<Node>,
    /// The *place* of each table: its index in `nodes`.
    places: FxHashMap<TableId, usize>,
    /// The components that are not complete, outermost first. The last is the *latest*.
    path: Vec<Component>,
    /// The places of the nodes that have had work since they were last looked at.
    changed: BinaryHeap<usize>,
}

struct Node {
    table: TableId,
    /// How many of its callees have been followed.
    followed: usize,
    /// Whether the node is in `changed`.
    is_changed: bool,
}

struct Component {
    /// The place of its first node.
    start: usize,
    /// The members' next releases. Some are out of date.
    releases: BinaryHeap<Reverse<(Priority, TableId)>>,
}

impl Components {
    /// Has the search look at `table` again, if it has reached that table.
    pub(super) fn note_work(&mut self, table: TableId) {
        if let Some(&place) = self.places.get(&table)
            && !std::mem::replace(&mut self.nodes[place].is_changed, true)
        {
            self.changed.push(place);
        }
    }

    /// Follows a call from the latest component to an unfinished table; `true` if the table is new to the search. A
    /// call back into the path merges the components on that cycle.
    fn follow(&mut self, table: TableId) -> bool {
        let Some(&place) = self.places.get(&table) else {
            self.places.insert(table, self.nodes.len());
            self.changed.push(self.nodes.len());
            self.path.push(Component { start: self.nodes.len(), releases: BinaryHeap::new() });
            self.nodes.push(Node { table, followed: 0, is_changed: true });
            return true;
        };
        while let Some(mut merged) = self.path.pop_if(|component| component.start > place) {
            self.latest().releases.append(&mut merged.releases);
        }
        false
    }

    fn latest(&mut self) -> &mut Component {
        self.path.last_mut().expect("the root is unfinished")
    }
}

impl RunTables {
    /// Does the least that gives the idle agenda of `root` work again, or completes the root. `None` after raising a
    /// limit.
    pub(super) fn complete_component(
        &mut self,
        machine: &mut Machine,
        root: TableId,
        components: &mut Components,
    ) -> Option<()> {
        if components.path.is_empty() {
            components.follow(root);
        }
        while self.is_idle(root) {
            let start: usize = components.latest().start;
            if let Some(&place) = components.changed.peek().filter(|&&place| place >= start) {
                self.look_at(machine, root, components, place);
            } else if !self.release_next(machine, components)? {
                self.finish_latest(machine, root, components)?;
            }
        }
        Some(())
    }

    /// Follows the next new call of the node at `place`. If there is none, each table that the node waits for is
    /// complete or in its component, so its held consumers go on.
    fn look_at(&mut self, machine: &mut Machine, root: TableId, components: &mut Components, place: usize) {
        let node: &mut Node = &mut components.nodes[place];
        let table: TableId = node.table;
        if let Some(&callee) = self.tables[table].open.as_ref().and_then(|open| open.callees.get(node.followed)) {
            node.followed += 1;
            if !self.tables[callee].is_complete() && components.follow(callee) {
                self.add_bytes(root, NODE_BYTES);
            }
            return;
        }
        node.is_changed = false;
        components.changed.pop();
        if self.tables[table].is_complete() {
            return;
        }
        self.release_conditional(machine, table);
        let open: &mut Open = self.open(table);
        let next: Option<Priority> = open.best.as_mut().and_then(|best| best.next_release());
        components.latest().releases.extend(next.map(|priority| Reverse((priority, table))));
        for mut consumer in std::mem::take(&mut open.held) {
            consumer.is_inside = self.tables[consumer.callee].is_provisional();
            if consumer.is_inside {
                let sure: u32 = self.tables[table].sure_count() as u32;
                self.open(table).sure = Some(sure);
            }
            self.place_consumer(consumer);
        }
    }

    /// Releases the most promising answers of the latest component; `false` if it has none, or nobody to release them
    /// to. `None` after raising a limit.
    fn release_next(&mut self, machine: &mut Machine, components: &mut Components) -> Option<bool> {
        let is_alone: bool = components.latest().start + 1 == components.nodes.len();
        while let Some(Reverse((priority, id))) = components.latest().releases.pop() {
            let Table { answers, open, .. } = &mut self.tables[id];
            if let Some(best) = open.as_mut().and_then(|open| open.best.as_mut())
                && (best.calls_itself || !is_alone)
                && best.release(&mut self.store, machine, priority, answers, &mut self.bytes)?
            {
                self.wake_consumers(id);
                // So that each agenda learns of the table's next release.
                self.wake_agendas(id);
                return Some(true);
            }
        }
        Some(false)
    }

    /// Step 4, for the latest component. `None` after raising a limit.
    fn finish_latest(&mut self, machine: &mut Machine, root: TableId, components: &mut Components) -> Option<()> {
        let (start, mut is_over) = (components.latest().start, true);
        let is_member = |table: &TableId| components.places.get(table).is_some_and(|&place| place >= start);
        let members = components.nodes[start..].iter().map(|node| node.table);
        let members: Vec<TableId> = members.filter(|&table| !self.tables[table].is_complete()).collect();
        let has_conditions: bool = members.iter().any(|&table| self.tables[table].has_conditions());
        if has_conditions && let Some(&table) = members.iter().find(|&&table| self.open(table).best.is_some()) {
            self.refuse_negation(table);
            return Some(());
        }
        for &table in &members {
            // The members' consumers are done with. Those from outside have yet to read the final answers.
            let mut caught_up: Vec<Consumer> = std::mem::take(&mut self.open(table).caught_up);
            caught_up.retain(|consumer| !is_member(&consumer.owner));
            caught_up.into_iter().for_each(|consumer| self.add_work(consumer.owner, Work::Feed(consumer)));
            is_over &= has_conditions || self.make_final(machine, table)?;
        }
        if has_conditions {
            self.decide_conditional(machine, &members)?;
        }
        if is_over && !self.tables[root].is_complete() {
            components.path.pop();
            components.nodes.drain(start..).for_each(|node| _ = components.places.remove(&node.table));
        }
        Some(())
    }

    /// Fails a table that keeps the best, in a component with conditional answers.
    #[cold]
    fn refuse_negation(&mut self, table: TableId) {
        let site = &self.tables[table].relation.site;
        let message: String = format!(
            "the table of `{}` keeps one answer for each key, and is on a cycle through `not!`; move the recursion \
             out from under that goal",
            site.relation
        );
        self.open(table).failure = Some(Error::new(ErrorKind::Unsupported, message).at(site));
        self.wake_agendas(table);
    }

    /// Leaves a table only the answers that hold; `false` if it must be filled again. `None` after raising a limit.
    fn make_final(&mut self, machine: &mut Machine, id: TableId) -> Option<bool> {
        let Table { answers, open, .. } = &mut self.tables[id];
        let Open { sure, best, .. } = &mut **open.as_mut().expect("the table is unfinished");
        if let Some(count) = *sure {
            let holding: Rows = match best {
                Some(best) => best.answers(&mut self.store, machine)?,
                None => {
                    let mut rows = Rows::new(answers.width());
                    (0..count as usize).for_each(|at| _ = rows.insert(answers.get(at), &mut 0));
                    rows
                }
            };
            self.bytes = self.bytes + holding.bytes() - answers.bytes();
            (*answers, *sure) = (holding, None);
            if best.is_none() {
                self.add_work(id, Work::Start);
                return Some(false);
            }
        }
        self.complete(id);
        Some(true)
    }

    /// Gives the consumer back if it may read its callee now, and otherwise holds it.
    #[inline]
    pub(super) fn admit(&mut self, consumer: Consumer) -> Option<Consumer> {
        match (self.tables[consumer.callee].is_provisional(), consumer.is_inside) {
            (true, false) => {
                push_sparingly(&mut self.open(consumer.owner).held, consumer);
                None
            }
            // The callee's final answers have replaced those that the cursor counted.
            (false, true) => Some(Consumer { cursor: 0, is_inside: false, ..consumer }),
            _ => Some(consumer),
        }
    }
}
