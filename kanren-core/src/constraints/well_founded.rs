//! A ground program, and its well-founded model (Van Gelder, Ross and Schlipf).
//!
//! Tables write the program while they evaluate negation on a cycle, and it is kept with the machine for all branches.
//! An *open* atom is one that is not decided yet. To solve it, two steps alternate until neither finds anything:
//!
//! 1. An atom is true if one of its rules has only true literals, and false if each of its rules has a false one.
//! 2. The *unfounded* atoms are false: those that cannot be derived even if every open negation holds.
//!
//! What is left is undefined. In `a ← ¬b`, `b ← ¬a, c` and `c ← c`, the second step finds `c` and `b` unfounded, and
//! the first then makes `a` true.

use rustc_hash::FxHashMap;

use crate::machine::{Extension, Machine, record};

record! {
    /// A statement that is not decided yet: that a table has some answer, or that the goal under a `not!` has one.
    #[derive(PartialEq, Eq, Hash)]
    pub(crate) struct Atom(usize)
}

impl Atom {
    /// Stands for every statement that has turned out to be undefined.
    pub(crate) const UNDEFINED: Self = Self(0);
}

#[derive(Clone, Copy)]
pub(crate) struct Literal {
    pub(crate) atom: Atom,
    pub(crate) is_positive: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Truth {
    True,
    False,
    Undefined,
    /// The model has not been worked out for it.
    Open,
}

/// What Chen and Warren call the residual program. A run has one at most.
pub(crate) struct Program {
    /// Indexed by [`Atom`]. The first is [`Atom::UNDEFINED`].
    atoms: Vec<Definition>,
    /// The memory of all the bodies, for the limit.
    rule_bytes: usize,
}

struct Definition {
    truth: Truth,
    /// The bodies of its rules, while it is open.
    bodies: Vec<Vec<Literal>>,
}

impl Extension for Program {
    fn bytes(&self) -> usize {
        self.rule_bytes + size_of::<Definition>() * self.atoms.capacity()
    }
}

fn body_bytes(body: &[Literal]) -> usize {
    2 * size_of::<Vec<Literal>>() + size_of_val(body)
}

impl Program {
    /// The run's program, which is made at the first call.
    pub(crate) fn of(machine: &mut Machine) -> &mut Self {
        if machine.extensions.peek::<Self>().is_none() {
            let atoms: Vec<Definition> = vec![Definition { truth: Truth::Undefined, bodies: Vec::new() }];
            machine.extensions.put(Box::new(Self { atoms, rule_bytes: 0 }));
        }
        machine.extensions.get().expect("the run has a program")
    }

    pub(crate) fn add_atom(&mut self) -> Atom {
        self.atoms.push(Definition { truth: Truth::Open, bodies: Vec::new() });
        Atom(self.atoms.len() - 1)
    }

    pub(crate) fn add_rule(&mut self, head: Atom, body: Vec<Literal>) {
        let definition: &mut Definition = &mut self.atoms[head.0];
        if body.is_empty() {
            self.decide(head, Truth::True);
        } else if definition.truth == Truth::Open {
            self.rule_bytes += body_bytes(&body);
            definition.bodies.push(body);
        }
    }

    pub(crate) fn truth(&self, atom: Atom) -> Truth {
        self.atoms[atom.0].truth
    }

    /// Whether all `literals` are known to be true.
    pub(crate) fn holds(&self, literals: &[Literal]) -> bool {
        literals.iter().all(|it| self.truth(it.atom) == if it.is_positive { Truth::True } else { Truth::False })
    }

    fn decide(&mut self, atom: Atom, truth: Truth) {
        let old: Definition = std::mem::replace(&mut self.atoms[atom.0], Definition { truth, bodies: Vec::new() });
        self.rule_bytes -= old.bodies.iter().map(|body| body_bytes(body)).sum::<usize>();
    }

    /// Decides `goals` and the atoms that they depend on, none of which may get more rules. `None` after raising a
    /// limit.
    pub(crate) fn solve(machine: &mut Machine, goals: Vec<Atom>) -> Option<()> {
        let mut model: Model = Model::new(Self::of(machine), goals);
        model.propagate();
        while model.falsify_unfounded() {
            model.propagate();
            if !machine.charge(model.nodes.len() + model.rules.len()) {
                return None;
            }
        }
        let program: &mut Self = Self::of(machine);
        for Node { atom, truth, .. } in model.nodes {
            program.decide(atom, if truth == Truth::Open { Truth::Undefined } else { truth });
        }
        Some(())
    }
}

/// The part of the program that is being solved.
#[derive(Default)]
struct Model {
    nodes: Vec<Node>,
    /// The index of each atom in `nodes`.
    places: FxHashMap<Atom, usize>,
    rules: Vec<Rule>,
    /// The nodes that are true or false, and have not been propagated to their rules yet.
    decided: Vec<usize>,
}

struct Node {
    atom: Atom,
    truth: Truth,
    /// How many of its rules have no false literal.
    live_rules: usize,
    uses: Vec<Use>,
}

/// A literal of a node's atom, in the body of `rule`.
struct Use {
    rule: usize,
    is_positive: bool,
}

struct Rule {
    head: usize,
    /// How many literals are not known to be true. `None` once one is false.
    missing: Option<usize>,
}

impl Model {
    fn new(program: &Program, goals: Vec<Atom>) -> Self {
        let (mut model, mut head): (Self, usize) = (Self::default(), 0);
        goals.into_iter().for_each(|atom| _ = model.place(program, atom));
        while let Some(&Node { atom, .. }) = model.nodes.get(head) {
            for body in &program.atoms[atom.0].bodies {
                for literal in body {
                    let place: usize = model.place(program, literal.atom);
                    model.nodes[place].uses.push(Use { rule: model.rules.len(), is_positive: literal.is_positive });
                }
                model.rules.push(Rule { head, missing: Some(body.len()) });
            }
            head += 1;
        }
        model
    }

    /// The index of the node for `atom`, which is added if it is new.
    fn place(&mut self, program: &Program, atom: Atom) -> usize {
        *self.places.entry(atom).or_insert_with(|| {
            let Definition { truth, ref bodies } = program.atoms[atom.0];
            if matches!(truth, Truth::True | Truth::False) {
                self.decided.push(self.nodes.len());
            }
            self.nodes.push(Node { atom, truth, live_rules: bodies.len(), uses: Vec::new() });
            self.nodes.len() - 1
        })
    }

    fn decide(&mut self, node: usize, truth: Truth) {
        if self.nodes[node].truth == Truth::Open {
            self.nodes[node].truth = truth;
            self.decided.push(node);
        }
    }

    /// The first step.
    fn propagate(&mut self) {
        while let Some(node) = self.decided.pop() {
            for Use { rule, is_positive } in std::mem::take(&mut self.nodes[node].uses) {
                let Rule { head, missing: Some(missing) } = self.rules[rule] else { continue };
                let holds: bool = is_positive == (self.nodes[node].truth == Truth::True);
                self.rules[rule].missing = holds.then_some(missing - 1);
                self.nodes[head].live_rules -= usize::from(!holds);
                if holds && missing == 1 {
                    self.decide(head, Truth::True);
                } else if self.nodes[head].live_rules == 0 {
                    self.decide(head, Truth::False);
                }
            }
        }
    }

    /// The second step. `false` if no open atom is unfounded.
    fn falsify_unfounded(&mut self) -> bool {
        // Each open atom is unfounded until a rule derives it. `premises` counts, for each rule, the positive literals
        // of open atoms that have not been derived.
        let mut premises: Vec<usize> = vec![0; self.rules.len()];
        let positive_uses = |node: usize| self.nodes[node].uses.iter().filter(|it| it.is_positive).map(|it| it.rule);
        let mut is_unfounded: Vec<bool> = self.nodes.iter().map(|node| node.truth == Truth::Open).collect();
        let open: Vec<usize> = (0..self.nodes.len()).filter(|&node| is_unfounded[node]).collect();
        open.iter().flat_map(|&node| positive_uses(node)).for_each(|rule| premises[rule] += 1);

        let mut ready: Vec<usize> = (0..self.rules.len()).filter(|&rule| premises[rule] == 0).collect();
        while let Some(rule) = ready.pop() {
            let Rule { head, missing } = self.rules[rule];
            if missing.is_some() && std::mem::take(&mut is_unfounded[head]) {
                for rule in positive_uses(head) {
                    premises[rule] -= 1;
                    if premises[rule] == 0 {
                        ready.push(rule);
                    }
                }
            }
        }
        open.into_iter().filter(|&node| is_unfounded[node]).for_each(|node| self.decide(node, Truth::False));
        !self.decided.is_empty()
    }
}
