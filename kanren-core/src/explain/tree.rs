//! The search as a picture.

use std::fmt::{self, Write};

use super::derivation::Choice;
use super::print::counted;
use crate::machine::{Handle, Machine, Slot};
use crate::search::Search;
use crate::term::{Error, ErrorKind};

/// The most characters on one line of a node.
pub(super) const LABEL_WIDTH: usize = 56;

/// The first nodes of a query's search tree. It prints as Graphviz DOT.
///
/// A node is a call, and its children are what came next on each branch. Branches that lead to an answer are green and
/// bold, those that died are red, and those that were not followed to their end are grey and dashed.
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
    nodes: Vec<Node>,
    error: Option<Error>,
}

#[derive(Clone, Debug)]
struct Node {
    parent: usize,
    /// The latest choice between the parent and this.
    edge: Option<Choice>,
    label: String,
    kind: Kind,
    /// Whether a branch was still to go on from here.
    is_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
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
        let own = |node: &Node| match node.kind {
            Kind::Answer => Fate::Succeeded,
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
            writeln!(f, r#"  graph [fontname="sans-serif", fontsize=11, label={}];"#, Quoted(&(shown + &stopped)))?;
        }
        for (at, (node, fate)) in self.nodes.iter().zip(self.fates()).enumerate() {
            let (class, color, fill, line) = match fate {
                Fate::Succeeded => ("succeeded", "#1a7f37", "#dafbe1", "bold"),
                Fate::Failed => ("failed", "#cf222e", "#ffebe9", "solid"),
                Fate::Unfinished => ("unfinished", "#6e7781", "white", "dashed"),
            };
            let (shape, fill) = match node.kind {
                Kind::Goal => ("rounded,", "white"),
                Kind::Failure | Kind::Answer => ("", fill),
            };
            let (label, look) = (Quoted(&node.label), format!(r#"class="{class}", color="{color}""#));
            writeln!(f, r#"  n{at} [label={label}, {look}, style="{shape}filled,{line}", fillcolor="{fill}"];"#)?;
            if at > 0 {
                let label = node.edge.map(|choice| format!(" {}", choice.name())).unwrap_or_default();
                writeln!(f, r#"  n{} -> n{at} [label={}, {look}, style="{line}"];"#, node.parent, Quoted(&label))?;
            }
        }
        f.write_char('}')
    }
}

/// Prints as a DOT string that Graphviz shows as the text itself.
struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for next in self.0.chars() {
            match next {
                '"' | '\\' => write!(f, "\\{next}")?,
                // Graphviz reads entities in plain labels too.
                '&' => f.write_str("&amp;")?,
                '\n' => f.write_str("\\n")?,
                _ if next.is_control() => f.write_char(char::REPLACEMENT_CHARACTER)?,
                _ => f.write_char(next)?,
            }
        }
        f.write_char('"')
    }
}

/// A tree that is being drawn.
pub(super) struct Sketch {
    nodes: Vec<Node>,
    max_nodes: usize,
    /// Whether a node was turned away.
    is_full: bool,
    /// The nodes that had a child turned away.
    cut: Vec<usize>,
    /// The latest node of the branch; `None` in a branch that only keeps watch.
    pub(super) tip: Slot<Option<usize>>,
    /// The branch's latest choice since that node.
    pub(super) choice: Slot<Option<Handle<Choice>>>,
}

impl Sketch {
    pub(super) fn new(machine: &mut Machine, root: String, max_nodes: usize) -> Self {
        let nodes = vec![Node { parent: 0, edge: None, label: root, kind: Kind::Goal, is_open: false }];
        let (tip, choice) = (machine.slot(Some(0)), machine.slot(None));
        Self { nodes, max_nodes, is_full: false, cut: Vec::new(), tip, choice }
    }

    /// Adds a node to the current branch, or stops the search if there is no room.
    pub(super) fn add(&mut self, machine: &mut Machine, kind: Kind, label: String) {
        let (parent, choice) = (self.tip.get(machine).unwrap_or(0), self.choice.get(machine));
        if self.nodes.len() >= self.max_nodes {
            self.is_full = true;
            self.cut.push(parent);
            machine.raise(Error::new(ErrorKind::Cancelled, "the search tree is full"));
            return;
        }
        let edge = choice.map(|choice| *choice.get(machine));
        machine.set(self.tip, Some(self.nodes.len()));
        machine.set(self.choice, None);
        self.nodes.push(Node { parent, edge, label, kind, is_open: false });
    }

    /// The tree so far. The search cannot go on afterwards.
    pub(super) fn finish(mut self, search: &mut Search, error: Option<Error>) -> SearchTree {
        let interrupted = error.as_ref().map(|_| self.tip.get(&search.machine));
        let tips = search.read_in_other_branches(self.tip).into_iter().chain(interrupted);
        for at in tips.flatten().chain(self.cut) {
            self.nodes[at].is_open = true;
        }
        if search.machine.extensions.hold_search() {
            // A table was at work, with the query's own branches set aside. Any of them may be left.
            self.nodes.iter_mut().for_each(|node| node.is_open = node.kind == Kind::Goal);
        }
        SearchTree { nodes: self.nodes, error: error.filter(|_| !self.is_full) }
    }
}
