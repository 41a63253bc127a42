//! The goals of a step, one after another, until one of them ends the step.
//!
//! Unifications and tests are written in line. A call, a disjunction or a goal of the engine ends the step, and the goals
//! after it become another step, for which this one pushes a frame. So `x == 1; p(x); q(x)` is a step that unifies, pushes a
//! frame for `q(x)` and calls `p`.
//!
//! A binding may wake delayed goals. They run between steps, so the code asks `__search.is_wanted()` wherever they must come
//! first, and ends the step if they are there.

use proc_macro2::{Ident, TokenStream};

use super::step::Step;
use super::{Block, Emitter, Mode};
use crate::ir::{Call, Goal, Native, Shortcut, Target, Var, Vars};
use crate::tokens::code;

/// What is left of the conjunctions around a goal, outermost first. Each gets a frame only if the step ends before it.
pub(super) type Rest<'a> = [&'a [Goal]];

fn uses(goals: &[Goal]) -> Vars {
    let mut uses = Vars::new();
    goals.iter().for_each(|goal| goal.add_uses(&mut uses));
    uses
}

impl<'a> Emitter<'a> {
    /// Writes `goals` up to the end of the step.
    pub(super) fn conjunction(&mut self, goals: &'a [Goal], block: &mut Block, step: &mut Step) {
        let mut rest = vec![goals];
        while let Some(goals) = rest.pop() {
            let Some((first, others)) = goals.split_first() else {
                self.let_woken_run(&rest, block);
                continue;
            };
            rest.push(others);
            match first {
                Goal::All(inner) => rest.push(inner),
                _ if first.is_inline() => self.inline(first, block),
                Goal::Native(native @ Native { shortcut: Some(shortcut), .. })
                    if step.mode == Mode::Quick && !matches!(shortcut, Shortcut::Commit) =>
                {
                    // If the shortcut cannot decide, a plain step runs the goal.
                    let exit = |this: &mut Self, exit: &mut Block| {
                        exit.end_head();
                        this.jump(first, &rest, exit, Mode::Plain);
                    };
                    let then = self.shortcut(first, native, block, exit);
                    rest.push(then);
                }
                Goal::Constraint(call) if step.mode == Mode::Quick => {
                    self.check(call, block, |this, args, exit| {
                        exit.end_head();
                        this.push_rest(Vars::new(), &rest, exit, Mode::Plain);
                        this.call(call, args, exit, step);
                    });
                    if matches!(call.target, Target::Captured(_)) {
                        // The callee may be a closure that has run in place, and its body is a conjunction.
                        self.let_woken_run(&rest, block);
                    }
                }
                _ => return self.end_with(first, &rest, block, step),
            }
        }
        block.end_head();
        block.push(code!(return __k::Step::Succeed;));
    }

    /// At the end of a conjunction, the goals that it has woken come before the `rest`.
    fn let_woken_run(&mut self, rest: &Rest<'a>, block: &mut Block) {
        if rest.iter().any(|goals| !goals.is_empty()) && std::mem::take(&mut block.may_have_woken) {
            let mut exit = block.nested();
            exit.end_head();
            self.push_rest(Vars::new(), rest, &mut exit, Mode::Plain);
            let exit = exit.code;
            block.push(code!(if __search.is_wanted() { #exit return __k::Step::Succeed; }));
        }
    }

    /// Ends the step with a goal that cannot run inside it.
    fn end_with(&mut self, goal: &'a Goal, rest: &Rest<'a>, block: &mut Block, step: &mut Step) {
        block.end_head();
        match goal {
            Goal::Call(call) | Goal::Constraint(call) => {
                let args = self.build_all(&call.args, block);
                self.push_rest(Vars::new(), rest, block, Mode::Quick);
                self.call(call, &args, block, step);
            }
            Goal::Any(arms) if arms.is_empty() => block.push(code!(return __k::Step::Fail;)),
            Goal::SoftCut { .. } if step.mode == Mode::Quick && goal.has_shortcut() => {
                self.push_rest(goal.uses(), rest, block, Mode::Quick);
                self.branch_on_test(goal, block, step);
                self.jump(goal, &[], block, Mode::Plain);
            }
            Goal::SoftCut { .. } if !block.may_have_woken => {
                self.push_rest(goal.uses(), rest, block, step.mode);
                self.soft_cut(goal, block, step);
            }
            Goal::Any(_) => self.jump(goal, rest, block, Mode::Quick),
            _ => self.jump(goal, rest, block, step.mode),
        }
    }

    /// Ends the step by jumping to a new step for `goal`.
    pub(super) fn jump(&mut self, goal: &'a Goal, rest: &Rest<'a>, block: &mut Block, mode: Mode) {
        self.push_rest(goal.uses(), rest, block, mode);
        let (next, args) = self.continuation(std::slice::from_ref(goal), block, mode);
        block.push(code!(return __search.jump(#next, [#(#args),*]);));
    }

    /// Writes a goal that runs inside the step.
    pub(super) fn inline(&mut self, goal: &Goal, block: &mut Block) {
        block.may_have_woken |= goal.is_check();
        // Any of them may bind the walked variable. A unification first makes use of the walk.
        if !matches!(goal, Goal::Unify(..)) {
            block.walked = None;
        }
        match goal {
            Goal::Unify(left, right) => self.unify(left, right, block),
            Goal::Differ(left, right) => {
                let (left, right) = (self.build(left, block), self.build(right, block));
                block.fail_unless(&code!(__k::differ(&mut __search.machine, [#left, #right])));
            }
            Goal::Test { call, args, solutions, .. } => {
                // In `fd!(m == n - 1)`, a new `m` is just computed if `n` is known. Otherwise the test is posted.
                let (solved, mut posting) = (self.solution(args, solutions, &block.defined), block.nested());
                let args = self.build_all(args, &mut posting);
                posting.fail_unless(&code!(#call(__search, &[#(#args),*])));
                let posted: TokenStream = posting.code;
                block.push(match solved {
                    Some((name, value)) => code! {
                        let #name = match #value { ::core::option::Option::Some(__value) => __value, _ => { #posted #name } };
                    },
                    None => posted,
                });
                (block.defined, block.may_fail) = (posting.defined, true);
            }
            Goal::OpenScope => block.push(code!(__search.machine.open_scope();)),
            // Only `Goal::Suspend` is left, as flattening has removed the nesting around inline goals.
            _ => {
                block.end_head();
                block.push(code!(__search.suspend();));
            }
        }
    }

    /// Leaves frames for `rest`, to run after goals that use the `earlier` variables. Those that they share must exist
    /// by then.
    pub(super) fn push_rest(&mut self, mut earlier: Vars, rest: &Rest<'a>, block: &mut Block, mode: Mode) {
        for goals in rest.iter().rev() {
            let mut used = uses(goals);
            earlier.intersection(&used).for_each(|&var| self.define(var, block));
            earlier.append(&mut used);
        }
        for goals in rest.iter().filter(|goals| !goals.is_empty()) {
            let (next, args) = self.continuation(goals, block, mode);
            // Answers under a soft cut may run ahead through an ordinary frame, and must wait their turn at any other.
            let push: TokenStream =
                if goals.iter().any(Goal::consumes_answer) { code!(push) } else { code!(push_ordinary) };
            block.push(code!(__search.#push(#next, [#(#args),*]);));
        }
    }

    /// A step for `goals`, and its arguments. It makes for itself the variables that do not exist yet.
    pub(super) fn continuation(&mut self, goals: &'a [Goal], block: &Block, mode: Mode) -> (Ident, Vec<Ident>) {
        let live: Vec<Var> = uses(goals).intersection(&block.defined).copied().collect();
        let names = self.names(&live);
        (self.schedule(live, goals, mode), names)
    }

    /// Ends the step with `call`. A relation's first step loops to call the relation itself.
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
}
