//! Random conjunctions of `==`, `!=`, kinds and `absento`, some of whose variables are not shown.

use crate::composed::query;
use crate::generate::{Generator, Style};
use crate::naive::{self, Order};
use crate::printed::Printed;
use crate::program::{Constraint, Goal, Program, QUERY_VARIABLES};
use crate::seeds::seeds;
use crate::source::source;
use crate::support::shown;
use std::sync::Arc;

fn conjunction(generator: &mut Generator) -> Vec<Goal> {
    let scope = QUERY_VARIABLES + generator.rng.usize(0..=1);
    let mut goals: Vec<Goal> =
        (0..generator.rng.usize(1..=6)).map(|_| Goal::Constrain(generator.constraint(scope))).collect();
    // Bindings come last, so that they are what wakes the constraints.
    goals.extend((0..generator.rng.usize(0..=2)).map(|_| generator.unification(scope)));
    goals
}

fn program(goals: &[Goal]) -> Arc<Program> {
    let body = Goal::Rust(Box::new(Goal::All(goals.to_vec())));
    Arc::new(Program { relations: Vec::new(), query: Goal::Fresh(1, Box::new(body)) })
}

/// Runs `check` on many conjunctions, with the engine's answers to each.
fn for_each_conjunction(check: impl Fn(&mut Generator, Vec<Goal>, &[String]) -> Result<(), String>) {
    let (seeds, mut constrained, mut failed) = (seeds("KANREN_SEEDS", 0..1500), 0, 0);
    for seed in seeds.clone() {
        let mut generator = Generator::new(seed, Style::Composed);
        let goals = conjunction(&mut generator);
        let program = program(&goals);
        let answers = shown(query(&program));
        constrained += answers.iter().filter(|answer| answer.contains(" where ")).count();
        failed += usize::from(answers.is_empty());
        if let Err(why) = check(&mut generator, goals, &answers) {
            panic!("seed {seed} gives {answers:?}: {why}\n{}", source(&program));
        }
    }
    let enough = seeds.count() / 10;
    assert!(constrained > enough && failed > enough, "{constrained} had constraints left and {failed} failed");
}

fn judge(goals: &[Goal], answers: &[String], check: fn(&Printed) -> Result<(), String>) -> Result<(), String> {
    match (answers, &naive::run(&program(goals), Order::Interleaved).answers[..]) {
        ([], []) => Ok(()),
        ([text], [store]) => check(&Printed::read(text, store)?),
        (_, expected) => Err(format!("expected {} answers", expected.len())),
    }
}

#[test]
fn what_is_printed_means_what_the_goals_do() {
    for_each_conjunction(|_, goals, answers| judge(&goals, answers, |printed| printed.check_meaning(40)));
}

#[test]
fn nothing_printed_is_satisfied_repeated_or_implied() {
    for_each_conjunction(|_, goals, answers| judge(&goals, answers, |printed| printed.check_minimal()));
}

#[test]
fn the_order_of_goals_does_not_show_in_the_answer() {
    for_each_conjunction(|generator, mut goals, answers| {
        generator.rng.shuffle(&mut goals);
        prints_the_same(&goals, answers)
    });
}

#[test]
fn saying_everything_twice_and_the_other_way_round_does_not_show_in_the_answer() {
    for_each_conjunction(|_, goals, answers| {
        let again = goals.iter().rev().filter_map(|goal| match goal {
            // Only the right side of a disequality put together at run time can hold wildcards.
            Goal::Constrain(Constraint::Differ(a, b)) if !format!("{b:?}").contains("Wildcard") => {
                Some(Goal::Constrain(Constraint::Differ(b.clone(), a.clone())))
            }
            Goal::Constrain(_) => Some(goal.clone()),
            _ => None,
        });
        prints_the_same(&again.chain(goals.clone()).collect::<Vec<_>>(), answers)
    });
}

fn prints_the_same(goals: &[Goal], answers: &[String]) -> Result<(), String> {
    let program = program(goals);
    let others = shown(query(&program));
    if others == answers { Ok(()) } else { Err(format!("but {others:?} comes from\n{}", source(&program))) }
}
