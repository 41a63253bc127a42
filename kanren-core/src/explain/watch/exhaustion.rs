//! Telling when a failure comes of a `bool` or an enum that has no value left, and which goals took the values away.
//!
//! For `a`, `b` and `c` of type `bool`, `a != b; b != c; a != c` has no answer since `bool` has run out of values.
//! `blame` asks after a goal fails, and `diagnosis` at the end of a branch. An *enumeration* is `bool` or an enum
//! without fields. The branch is left as it was.

use rustc_hash::FxHashSet;

use super::causes::{Postings, tentatively};
use super::view::Viewer;
use crate::explain::report::Cause;
use crate::fd::finite::{is_constrained, typed_variables};
use crate::fd::label::Variables;
use crate::fd::{TypedVar, impose_types};
use crate::machine::{Heap, Word};
use crate::search::Search;
use crate::term::sorting;

/// The most parts of a goal's terms that are looked through.
const MAX_PARTS: usize = 4096;

/// [`Cause::Exhausted`], if a goal that has failed on `words` has no unbound variables but those of enumerations. If
/// `may_narrow`, the goal is a constraint that takes values from those. Otherwise only a variable that was bound to its
/// last value counts.
pub(super) fn in_goal(
    search: &mut Search,
    viewer: &mut Viewer,
    posted: Postings,
    words: &[Word],
    may_narrow: bool,
) -> Option<Cause> {
    let machine = &mut search.machine;
    let open: Vec<Word> = machine.variables(words)?;
    let is_enumerated = |&var: &Word| TypedVar::find(machine, var).is_some_and(|typed| typed.is_enumerated(machine));
    if !open.iter().all(is_enumerated) {
        return None;
    }
    let cells: FxHashSet<Word> = cells_of(machine, words);
    let is_concerned = |typed: &TypedVar| {
        let is_short: bool =
            if typed.variable(machine).is_var() { may_narrow } else { typed.was_left_one_value(machine) };
        is_short && typed.is_enumerated(machine) && !cells_of(machine, &[typed.cell(machine)]).is_disjoint(&cells)
    };
    let concerned: Vec<TypedVar> = machine.stored().only(machine).filter(is_concerned).collect();
    cause(search, viewer, posted, &concerned)
}

/// [`Cause::Exhausted`], if all that the branch has to label is of finite types. The caller shows it only if labelling
/// fails.
pub(super) fn at_the_end(search: &mut Search, viewer: &mut Viewer, posted: Postings) -> Option<Cause> {
    tentatively(search, |search| {
        let machine = &mut search.machine;
        // A type that reaches its variable only now may be left without values at once.
        machine.without_waking(impose_types);
        let integers = Variables::of_branch(machine).integers;
        // An integer that stands only for itself, and is no selector of a typed variable, may be the cause instead.
        if integers.iter().any(|integer| integer.hosts(machine).count() == 1) {
            return None;
        }
        let concerned: Vec<TypedVar> = (typed_variables(machine).into_iter())
            .filter_map(|var| {
                TypedVar::find(machine, var)
                    .filter(|typed| typed.selector(machine).is_some() || is_constrained(machine, var))
            })
            .collect();
        cause(search, viewer, posted, &concerned)
    })
}

/// Names the types of the `concerned` variables, if there are any, and the goals that put constraints on them.
fn cause(search: &mut Search, viewer: &mut Viewer, posted: Postings, concerned: &[TypedVar]) -> Option<Cause> {
    let heap: &Heap = &search.machine;
    let mut types: Vec<String> = concerned.iter().map(|typed| typed.schema(heap).name()).collect();
    sorting::sort_by(&mut types, Ord::cmp);
    types.dedup();
    let own: FxHashSet<Word> = cells_of(heap, &Vec::from_iter(concerned.iter().map(|typed| typed.cell(heap))));
    if types.is_empty() {
        return None;
    }
    let goals = posted.goals_where(search, viewer, |heap, words| !cells_of(heap, words).is_disjoint(&own));
    Some(Cause::Exhausted { types, goals })
}

/// The variables in `words`, bound ones too.
fn cells_of(heap: &Heap, words: &[Word]) -> FxHashSet<Word> {
    let (mut cells, mut pending): (FxHashSet<Word>, Vec<Word>) = (FxHashSet::default(), words.to_vec());
    for _ in 0..MAX_PARTS + words.len() {
        match pending.pop() {
            Some(var) if var.is_var() && cells.insert(var) => pending.extend(heap.binding(var)),
            Some(compound) if compound.has_subterms() => pending.extend(heap.all_fields(compound)),
            Some(_) => {}
            None => break,
        }
    }
    cells
}
