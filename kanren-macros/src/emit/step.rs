//! Steps: conjunctions, calls and guards.

use proc_macro2::{Ident, TokenStream};

use super::matching::compounds;
use super::{Block, Emitter, Pending};
use crate::ir::{Call, Goal, Native, Target, Var, Vars};
use crate::tokens::code;

/// A step with more compounds than this calls the engine's commonest operations and does not inline them.
const MAX_INLINED: usize = 4;

/// What the goals of one step need to know about it.
pub(super) struct Step {
    pub(super) parameters: Vec<Var>,
    /// Whether this is a relation's first step, so that a call of the relation itself can loop.
    is_entry: bool,
    loops: bool,
}

/// The goals of a conjunction, or the goal alone.
pub(super) fn conjuncts(goals: &[Goal]) -> &[Goal] {
    if let [Goal::All(inner)] = goals { conjuncts(inner) } else { goals }
}

/// About how many compounds the goal reads or builds.
fn weight(goal: &Goal) -> usize {
    match goal {
        Goal::Unify(left, right) | Goal::Differ(left, right) => compounds(left) + compounds(right),
        Goal::Call(Call { args, .. }) | Goal::Test { args, .. } => args.iter().map(compounds).sum(),
        Goal::All(goals) | Goal::Any(goals) => goals.iter().map(weight).sum(),
        _ => 0,
    }
}

fn uses(goals: &[Goal]) -> Vars {
    let mut uses = Vars::new();
    goals.iter().for_each(|goal| goal.add_uses(&mut uses));
    uses
}

impl<'a> Emitter<'a> {
    pub(super) fn step(&mut self, pending: &Pending<'a>, is_entry: bool) -> TokenStream {
        let mut step = Step { parameters: pending.parameters.clone(), is_entry, loops: false };
        self.outlined = pending.goals.iter().map(weight).sum::<usize>() > MAX_INLINED;
        let defined = pending.parameters.iter().copied().collect();
        let mut block =
            Block { code: TokenStream::new(), defined, fail: code!(return __k::Step::Fail), may_fail: false };
        let mut arms = TokenStream::new();
        match conjuncts(pending.goals) {
            [Goal::Any(alternatives)] if !alternatives.is_empty() => {
                arms = code!(let __resumed = __search.arms(););
                self.disjunction(alternatives, &mut block, &mut step);
            }
            [Goal::Native(native)] => self.native(native, &mut block),
            [Goal::Guard { token, first, otherwise }] => {
                let name = self.name(*token);
                block.defined.insert(*token);
                let (otherwise, args) = self.continuation(std::slice::from_ref(otherwise), &block);
                block.push(code!(let #name = __search.token(); __search.guard(#otherwise, [#(#args),*]);));
                self.conjunction(std::slice::from_ref(first), &mut block, &mut step);
            }
            goals => self.conjunction(goals, &mut block, &mut step),
        }
        let (name, parameters, body) = (&pending.name, self.names(&pending.parameters), block.code);
        let body = if step.loops {
            let resumed = if arms.is_empty() { code!(0) } else { code!(__search.arms()) };
            code! {
                let mut __next = (__search.args(), #resumed);
                '__again: loop {
                    let ([#(#parameters),*], __resumed) = __next;
                    #body
                }
            }
        } else {
            code!(let [#(#parameters),*] = __search.args(); #arms #body)
        };
        code!(fn #name(__search: &mut __k::Search) -> __k::Step { #body })
    }

    /// Writes `goals` up to the end of the step.
    pub(super) fn conjunction(&mut self, goals: &'a [Goal], block: &mut Block, step: &mut Step) {
        let goals = conjuncts(goals);
        let (inline, later) = goals.split_at(goals.iter().take_while(|goal| goal.is_inline()).count());
        inline.iter().for_each(|goal| self.inline(goal, block));
        let Some((first, rest)) = later.split_first() else { return block.push(code!(return __k::Step::Succeed;)) };
        match first {
            Goal::Call(Call { target: Target::Link(link), args }) if !rest.is_empty() => {
                let args = self.build_all(args, block);
                let (next, live) = self.continuation(rest, block);
                block.push(code!(return __search.call_then(&#link, [#(#args),*], #next, [#(#live),*]);));
            }
            Goal::Call(call) => {
                let args = self.build_all(&call.args, block);
                self.push_rest(first, rest, block);
                self.call(call, &args, block, step);
            }
            Goal::Any(arms) if arms.is_empty() => block.push(code!(return __k::Step::Fail;)),
            Goal::All(inner) => {
                self.push_rest(first, rest, block);
                self.conjunction(inner, block, step);
            }
            _ => {
                self.push_rest(first, rest, block);
                let (next, args) = self.continuation(std::slice::from_ref(first), block);
                block.push(code!(return __search.jump(#next, [#(#args),*]);));
            }
        }
    }

    pub(super) fn inline(&mut self, goal: &Goal, block: &mut Block) {
        match goal {
            Goal::Unify(left, right) => self.unify(left, right, block),
            Goal::Differ(left, right) => {
                let (left, right) = (self.build(left, block), self.build(right, block));
                block.fail_unless(&code!(__k::differ(&mut __search.machine, [#left, #right])));
            }
            Goal::Test { function, args } => {
                let args = self.build_all(args, block);
                block.fail_unless(&code!(#function(__search, [#(#args),*])));
            }
            Goal::OpenScope => block.push(code!(__search.machine.open_scope();)),
            _ => block.push(code!(__search.suspend();)),
        }
    }

    /// Leaves `rest` to run after `first`. The variables that they share must exist by then.
    fn push_rest(&mut self, first: &Goal, rest: &'a [Goal], block: &mut Block) {
        if rest.is_empty() {
            return;
        }
        first.uses().intersection(&uses(rest)).for_each(|&var| self.define(var, block));
        let (next, args) = self.continuation(rest, block);
        block.push(code!(__search.push(#next, [#(#args),*]);));
    }

    /// A step for `goals`, and its arguments. It makes for itself the variables that do not exist yet.
    fn continuation(&mut self, goals: &'a [Goal], block: &Block) -> (Ident, Vec<Ident>) {
        let live: Vec<Var> = uses(goals).intersection(&block.defined).copied().collect();
        let names = self.names(&live);
        (self.schedule(live, goals), names)
    }

    fn call(&mut self, call: &Call, args: &[TokenStream], block: &mut Block, step: &mut Step) {
        block.push(match &call.target {
            Target::Itself(_) if step.is_entry => {
                step.loops = true;
                code! {
                    __next = ([#(#args),*], 0);
                    if __search.may_loop() {
                        continue '__again;
                    }
                    return __search.jump(__BODY.code, __next.0);
                }
            }
            Target::Itself(_) => code!(return __search.call_body(&__BODY, [#(#args),*]);),
            Target::Link(link) => code!(return __search.call(&#link, [#(#args),*]);),
            Target::Captured(callee) => {
                let callee = self.name(*callee);
                code!(return __search.call_captured(#callee, &[#(#args),*]);)
            }
        });
    }

    fn native(&mut self, Native { step, args, goal, .. }: &'a Native, block: &mut Block) {
        if let Some(closure) = goal {
            closure.outer.iter().for_each(|&var| self.define(var, block));
            let parameters = closure.outer.iter().copied().chain(closure.parameter).collect();
            let (code, outer) =
                (self.schedule(parameters, std::slice::from_ref(&closure.body)), self.names(&closure.outer));
            block.push(code!(let __goal = __search.closure(#code, [#(#outer),*]);));
        }
        let (args, count) = (self.build_all(args, block), args.len());
        block.push(code!(let __words: [__k::Word; #count] = [#(#args),*]; #step));
    }
}
