//! Removes the nesting that cannot affect the order of answers, which gives clauses longer heads and fewer steps.
//!
//! And and Or both nest to the right, so a last operand of the same kind can be spliced in. Any other nesting matters,
//! except around goals that neither fork nor end the step.

use crate::ir::{Form, Goal, Source};

/// The relations of the library that neither fork nor suspend.
const CONSTRAINTS: [&str; 7] = ["succeed", "fail", "symbolo", "numbero", "integero", "stringo", "absento"];

pub fn flatten(goal: Goal) -> Goal {
    match goal {
        Goal::All(goals) => conjunction(goals),
        Goal::Any(arms) => disjunction(arms),
        Goal::SoftCut { flag, first, otherwise } => {
            Goal::SoftCut { flag, first: Box::new(flatten(*first)), otherwise: Box::new(flatten(*otherwise)) }
        }
        Goal::Native(mut native) => {
            if let Some(closure) = &mut native.goal {
                *closure.body = flatten(std::mem::replace(&mut closure.body, Goal::SUCCEED));
            }
            Goal::Native(native)
        }
        Goal::Written(Source { form: Form::Call(name), .. }, goal) if CONSTRAINTS.contains(&&*name) => {
            match flatten(*goal) {
                Goal::Call(call) => Goal::Constraint(call),
                other => other,
            }
        }
        Goal::Written(_, goal) | Goal::Reads { goal, .. } => flatten(*goal),
        other => other,
    }
}

fn conjunction(goals: Vec<Goal>) -> Goal {
    let (mut flat, count) = (Vec::new(), goals.len());
    for (at, goal) in goals.into_iter().enumerate() {
        let mut inner = match flatten(goal) {
            Goal::All(inner) => inner,
            other => vec![other],
        };
        let nested = inner.split_off(inner.iter().take_while(|goal| goal.is_inline()).count());
        flat.append(&mut inner);
        if at + 1 == count || nested.len() <= 1 { flat.extend(nested) } else { flat.push(Goal::All(nested)) }
    }
    if flat.len() == 1 { flat.remove(0) } else { Goal::All(flat) }
}

fn disjunction(arms: Vec<Goal>) -> Goal {
    let mut arms: Vec<Goal> = arms.into_iter().map(flatten).collect();
    while let Some(Goal::Any(last)) = arms.pop_if(|last| matches!(last, Goal::Any(_))) {
        arms.extend(last);
    }
    if arms.len() == 1 { arms.remove(0) } else { Goal::Any(arms) }
}
