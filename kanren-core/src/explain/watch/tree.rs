//! The search as a picture, for [`Query::search_tree`](crate::Query::search_tree). A [`TreeBuilder`] listens to a
//! watched run, and adds a node for each call, failure and answer. All branches share the nodes, and each has its
//! latest node in a slot.

use std::fmt;

use super::context::{Context, Cover};
use super::goals::{GoalRef, is_tabled};
use super::recorder::{Describe, Recorder, RunListener};
use super::view::Viewer;
use crate::explain::report::{Cause, Choice, GoalPrinter, Notation, clip, counted, reason};
use crate::machine::{Extension, Handle, Machine, Root, Slot};
use crate::search::{Body, Search};
use crate::term::{Error, ErrorKind, Site};

/// The most characters on one line of a node.
const LABEL_WIDTH: usize = 56;

/// The first nodes of a query's search tree. It prints as Graphviz DOT.
///
/// A node is a call, and its children are what came next on each branch. Branches that lead to an answer are green and
/// bold, those that failed are red, and those that were not followed to their end are grey and dashed.
///
/// ```
/// use kanren_core::prelude::*;
///
/// let tree = run!(|q| { membero(q, [1, 2]); q != 1 }).search_tree(50);
/// assert!(tree.is_complete());
/// assert!(tree.to_string().starts_with("digraph search {"));
/// ```
#[derive(Clone, Debug)]
pub struct SearchTree {
    /// Each after its parent.
    nodes: Vec<TreeNode>,
    error: Option<Error>,
}

#[derive(Clone, Debug)]
struct TreeNode {
    parent: usize,
    /// The latest choice between the parent and this.
    edge: Option<Choice>,
    label: String,
    kind: NodeKind,
    /// Whether a branch was still to go on from here.
    is_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NodeKind {
    Goal,
    Failure,
    Answer,
}

/// What became of the branches through a node; the best counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Failed,
    Unfinished,
    Succeeded,
}

impl SearchTree {
    /// Whether every branch is shown to its end.
    pub fn is_complete(&self) -> bool {
        self.nodes.iter().all(|node| !node.is_open)
    }

    /// The limit or other error that ended the run before the tree was full, if one did.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    fn fates(&self) -> Vec<Fate> {
        let own = |node: &TreeNode| match node.kind {
            NodeKind::Answer => Fate::Succeeded,
            _ if node.is_open => Fate::Unfinished,
            _ => Fate::Failed,
        };
        let mut fates: Vec<Fate> = self.nodes.iter().map(own).collect();
        for (at, node) in self.nodes.iter().enumerate().rev() {
            fates[node.parent] = fates[node.parent].max(fates[at]);
        }
        fates
    }
}

impl fmt::Display for SearchTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph search {{")?;
        writeln!(f, r#"  node [shape=box, fontname="monospace", fontsize=11, margin="0.2,0.08"];"#)?;
        writeln!(f, r#"  edge [fontname="sans-serif", fontsize=10];"#)?;
        if !self.is_complete() {
            let shown = format!("\nThe first {}; dashed branches go on.", counted(self.nodes.len() as u64, "node"));
            let stopped = self.error.as_ref().map(|error| format!("\nStopped: {error}")).unwrap_or_default();
            writeln!(f, r#"  graph [fontname="sans-serif", fontsize=11, label={}];"#, quoted(&(shown + &stopped)))?;
        }
        for (at, (node, fate)) in self.nodes.iter().zip(self.fates()).enumerate() {
            let (class, color, fill, line) = match fate {
                Fate::Succeeded => ("succeeded", "#1a7f37", "#dafbe1", "bold"),
                Fate::Failed => ("failed", "#cf222e", "#ffebe9", "solid"),
                Fate::Unfinished => ("unfinished", "#6e7781", "white", "dashed"),
            };
            let (shape, fill) = match node.kind {
                NodeKind::Goal => ("rounded,", "white"),
                NodeKind::Failure | NodeKind::Answer => ("", fill),
            };
            let (label, look) = (quoted(&node.label), format!(r#"class="{class}", color="{color}""#));
            writeln!(f, r#"  n{at} [label={label}, {look}, style="{shape}filled,{line}", fillcolor="{fill}"];"#)?;
            if at > 0 {
                let label = node.edge.map(|choice| format!(" {}", choice.name())).unwrap_or_default();
                writeln!(f, r#"  n{} -> n{at} [label={}, {look}, style="{line}"];"#, node.parent, quoted(&label))?;
            }
        }
        f.write_str("}")
    }
}

/// A DOT string that Graphviz shows as `text` itself. Graphviz reads entities, such as `&amp;`, in plain labels too.
fn quoted(text: &str) -> String {
    let escaped: String = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n");
    format!("\"{}\"", escaped.replace(char::is_control, "\u{fffd}"))
}

/// The listener that draws a tree.
pub(crate) struct TreeBuilder {
    nodes: Vec<TreeNode>,
    max_nodes: usize,
    /// The nodes that would have had another child if there had been room.
    cut: Vec<usize>,
    /// The latest node of the branch.
    tip: Slot<usize>,
    /// The branch's latest choice since that node.
    choice: Slot<Option<Handle<Choice>>>,
}

impl TreeBuilder {
    pub(crate) fn new(machine: &mut Machine, query: &Site, max_nodes: usize) -> Self {
        let label: String = clip(format_args!("run!(|{}| ..)", query.variables.join(", ")), LABEL_WIDTH);
        let nodes = vec![TreeNode { parent: 0, edge: None, label, kind: NodeKind::Goal, is_open: false }];
        Self { nodes, max_nodes, cut: Vec::new(), tip: machine.slot(0), choice: machine.slot(None) }
    }

    pub(crate) fn add_answer(&mut self, machine: &mut Machine, answer: impl fmt::Display) {
        self.add(machine, NodeKind::Answer, format!("✓ {}", clip(answer, LABEL_WIDTH)));
    }

    /// Adds a node to the current branch, or stops the search if there is no room.
    fn add(&mut self, machine: &mut Machine, kind: NodeKind, label: String) {
        let parent: usize = self.tip.get(machine);
        if self.nodes.len() >= self.max_nodes {
            self.cut.push(parent);
            machine.raise(Error::new(ErrorKind::Cancelled, "the search tree is full"));
            return;
        }
        let edge: Option<Choice> = self.choice.get(machine).map(|choice| *choice.get(machine));
        machine.set(self.tip, self.nodes.len());
        machine.set(self.choice, None);
        self.nodes.push(TreeNode { parent, edge, label, kind, is_open: false });
    }

    /// The tree so far. The search cannot go on afterwards.
    pub(crate) fn finish(search: &mut Search, error: Option<Error>) -> SearchTree {
        let is_lookout: Slot<bool> = Recorder::of(search).is_lookout;
        Recorder::with_listener(search, |builder: &mut Self, search| {
            let mut nodes: Vec<TreeNode> = std::mem::take(&mut builder.nodes);
            let interrupted: Option<usize> = error.as_ref().map(|_| builder.tip.get(&search.machine));
            // Each branch that is yet to run leaves its node open, unless it only waits to report that a goal has
            // ended.
            let branches =
                search.read_in_other_branches(builder.tip).into_iter().zip(search.read_in_other_branches(is_lookout));
            let waiting = branches.filter(|(_, is_lookout)| !is_lookout).map(|(tip, _)| tip);
            for at in waiting.chain(interrupted).chain(builder.cut.iter().copied()) {
                nodes[at].is_open = true;
            }
            if search.machine.extensions.hold_search() {
                // A table was at work, with the query's own branches set aside. Any of them may be left.
                nodes.iter_mut().for_each(|node| node.is_open = node.kind == NodeKind::Goal);
            }
            SearchTree { nodes, error: error.filter(|_| builder.cut.is_empty()) }
        })
    }
}

impl Extension for TreeBuilder {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        Root::visit(&mut self.tip, visitor);
        Root::visit(&mut self.choice, visitor);
    }
}

impl RunListener for TreeBuilder {
    fn keeps_turns(&self) -> bool {
        true
    }

    fn entered(&mut self, search: &mut Search, context: &mut Context, goal: GoalRef) {
        if context.is_shown() {
            let label: String =
                GoalPrinter::default().goal(&goal.instance(search, &mut Viewer::default()), LABEL_WIDTH);
            self.add(&mut search.machine, NodeKind::Goal, label);
        }
        // A table's work is no part of its caller's branch, so it is not drawn.
        if goal.callee(&search.machine).is_some_and(is_tabled) {
            context.cover = Cover::Aside;
        }
    }

    fn chose(&mut self, machine: &mut Machine, context: Context, choice: Choice) {
        if context.is_shown() {
            let choice: Handle<Choice> = Handle::new(machine, choice);
            machine.set(self.choice, Some(choice));
        }
    }

    fn failed(&mut self, search: &mut Search, _: Context, goal: GoalRef, describe: Describe<'_>) {
        let (callee, mut printer) = (goal.callee(&search.machine), GoalPrinter::default());
        let (goal, cause) = describe(search, &mut Viewer::default());
        let reason: String = match cause {
            Cause::NoAnswer { .. } if callee.is_some_and(Body::is_fact_relation) => "no fact matches".to_owned(),
            Cause::NoAnswer { .. } => "no answer".to_owned(),
            _ => clip(reason(&mut printer, &goal, &cause), LABEL_WIDTH),
        };
        let label: String = match goal.notation {
            // A call or a negation has a node of its own.
            _ if callee.is_some() || matches!(cause, Cause::Negation) => format!("✗ {reason}"),
            Notation::Variables(_) => format!("{}\n✗ {reason}", printer.goal(&goal, LABEL_WIDTH)),
            _ => format!("{}\n✗ {reason}", clip(goal.source(), LABEL_WIDTH)),
        };
        self.add(&mut search.machine, NodeKind::Failure, label);
    }
}
