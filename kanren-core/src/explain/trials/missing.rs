//! Finding a constant that the query asks for and that no rule or fact gives.
//!
//! `coloro(house, Green)` fails where `Green` meets `Red`, which a rule gives. If no goal that the query could run has
//! `Green` in a place from which a variable could get it, then nothing gives `Green`, and `inquiry` says so in a
//! remark. The [`Survey`] has the goals, as *sites*. Nothing is run or changed here.

use super::site::{MutationSite, SiteKind};
use super::survey::Survey;
use crate::explain::report::{Cause, Failure, fields, is_atom, parts};
use crate::query::Request;
use crate::search::ir::{Form, GoalIr, Pattern};
use crate::term::{Term, View};

/// The first such constant that one of the `failures` asked for. It is `None` unless the survey proves that nothing
/// gives it.
pub(crate) fn constant<'a>(request: &Request, survey: &Survey, failures: &'a [Failure]) -> Option<&'a Term> {
    let (db, relations) = (request.db.as_deref(), &survey.fact_relations);
    // To say what hidden data lacks would tell of it.
    let hides_data: bool =
        !request.shows_data && relations.iter().any(|&relation| db.is_some_and(|db| db.has_data(relation)));
    if hides_data || !survey.is_whole || survey.sites.iter().any(|site| may_give_anything(site)) {
        return None;
    }
    // The answer that is asked about comes last, and gives nothing.
    let captured: &[Term] = &survey.given[..survey.given.len() - usize::from(request.wanted.is_some())];
    let is_given = |constant: &Term| {
        let has_constant = |term: &Term| parts(term).any(|part| part == constant);
        let has_fact = |&relation| db.is_some_and(|db| db.rows(relation).any(|row| row.iter().any(has_constant)));
        // Arithmetic and the library may compute any integer.
        matches!(constant.view(), View::Int(_)) && survey.sites.iter().any(|site| computes(site))
            || survey.sites.iter().any(|site| giving_terms(request, site).into_iter().any(has_constant))
            || relations.iter().any(has_fact)
            || captured.iter().any(|term| !is_atom(term) && has_constant(term))
    };
    let mut causes: Vec<(&Failure, &Cause)> = failures.iter().rev().map(|failure| (failure, &failure.cause)).collect();
    while let Some((failure, cause)) = causes.pop() {
        let asked: Vec<&Term> = match cause {
            Cause::Clash { left, right } if is_given(right) => vec![left],
            Cause::Clash { left, right } if is_given(left) => vec![right],
            Cause::NoFact { has_facts: true, .. } => failure.goal.values.iter().collect(),
            Cause::NoAnswer { .. } if failure.goal.relation() == Some("membero") => vec![&failure.goal.values[0]],
            Cause::NoClause { clauses } => {
                causes.extend(clauses.iter().map(|(_, cause)| (failure, cause)));
                continue;
            }
            _ => continue,
        };
        if let Some(constant) = asked.into_iter().find(|term| is_atom(term) && !is_given(term)) {
            return Some(constant);
        }
    }
    None
}

/// Whether the site is Rust code that gives values or goals, a call of what is not known, or too large to read.
fn may_give_anything(site: &MutationSite) -> bool {
    site.goal.as_ref().is_some_and(|goal| match (goal.node, &goal.source.form) {
        (GoalIr::Call(..), _) => goal.callee.is_none(),
        (
            GoalIr::Native(.., [result, ..], None),
            Form::Other(_) | Form::Comparison | Form::Call(_) | Form::Clause(..),
        ) => !matches!(result, Pattern::Wildcard),
        (_, form) => matches!(form, Form::Rust),
    }) || matches!(site.kind, SiteKind::Opaque)
}

/// Whether the site may make an integer that is written nowhere.
fn computes(site: &MutationSite) -> bool {
    site.goal.as_ref().is_some_and(|goal| {
        let is_library: bool = goal.callee.is_some_and(|callee| callee.is_opaque() && !callee.is_fact_relation());
        is_library || matches!(goal.node, GoalIr::Test(..)) || matches!(goal.source.form, Form::FindAll(_))
    })
}

/// The terms of a site that may give a value. `!=` and calls of facts only ask, and so do the query's own constants,
/// unless they are in lists or in arms.
fn giving_terms<'a>(request: &Request, site: &'a MutationSite) -> Vec<&'a Term> {
    match (&site.goal, &site.kind) {
        (None, _) | (_, SiteKind::Comparison { is_equality: false }) => Vec::new(),
        (Some(goal), _) if goal.callee.is_some_and(|callee| callee.is_fact_relation()) => Vec::new(),
        (Some(goal), _) if std::ptr::eq(goal.body, request.goal.body) && goal.arms.is_empty() => {
            parts(&site.terms).filter(|part| matches!(part.view(), View::List(_))).collect()
        }
        _ => fields(&site.terms).iter().collect(),
    }
}
