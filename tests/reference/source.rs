//! Writes a program as the Rust source that a user would.

use crate::program::{Clause, Constraint, Goal, Program, QUERY_VARIABLES, Relation, Term};

/// The program's relations, and a function `query` that starts it.
pub fn source(program: &Program) -> String {
    let mut text: String = program.relations.iter().enumerate().map(|(i, relation)| definition(i, relation)).collect();
    let scope = Scope { size: QUERY_VARIABLES, rust_values: 0 };
    let (variables, goal) = (names(0..QUERY_VARIABLES, ""), scope.goal(&program.query));
    text += &format!("pub fn query() -> Query<Answer> {{ run!(|{variables}| {goal}) }}\n");
    text
}

fn definition(index: usize, &Relation { arity, plain, ref body }: &Relation) -> String {
    let scope = Scope { size: arity, rust_values: if plain { arity } else { 0 } };
    let head = format!("fn r{index}({})", names(0..arity, if plain { ": Term" } else { "" }));
    match body {
        _ if plain => format!("{head} -> Goal {{ all!({}) }}\n", scope.goal(body)),
        Goal::Match(subjects, clauses) if subjects.iter().cloned().eq((0..arity).map(Term::Var)) => {
            format!("defne! {{ {head} {{ {} }} }}\n", join(clauses, ", ", |clause| scope.clause(clause)))
        }
        _ => format!("defrel! {{ {head} {{ {} }} }}\n", scope.goal(body)),
    }
}

fn join<T>(items: impl IntoIterator<Item = T>, separator: &str, write: impl FnMut(T) -> String) -> String {
    items.into_iter().map(write).collect::<Vec<_>>().join(separator)
}

fn names(variables: std::ops::Range<usize>, annotation: &str) -> String {
    join(variables, ", ", |index| format!("_v{index}{annotation}"))
}

fn term(term: &Term) -> String {
    term.show(&mut |index| format!("_v{index}"))
}

#[derive(Clone, Copy)]
struct Scope {
    size: usize,
    /// This many of the outermost variables are Rust values of type `Term`, which patterns put in braces.
    rust_values: usize,
}

impl Scope {
    fn with(self, added: usize) -> Scope {
        Scope { size: self.size + added, ..self }
    }

    fn goal(self, goal: &Goal) -> String {
        let block = |goals: &Vec<Goal>| format!("{{ {} }}", join(goals, "; ", |goal| self.goal(goal)));
        match goal {
            Goal::Succeed => "succeed()".to_owned(),
            Goal::Fail => "fail()".to_owned(),
            Goal::Unify(a, b) => format!("{} == {}", term(a), term(b)),
            Goal::Constrain(Constraint::Differ(a, b)) => format!("{} != {}", term(a), term(b)),
            Goal::Constrain(Constraint::Kind(kind, a)) => format!("{}({})", kind.relation(), term(a)),
            Goal::Constrain(Constraint::Absent(a, b)) => format!("absento({}, {})", term(a), term(b)),
            Goal::All(goals) => block(goals),
            Goal::Any(goals) => format!("conde!({})", join(goals, ", ", |goal| self.goal(goal))),
            Goal::Fresh(count, body) => {
                format!("fresh!(|{}| {})", names(self.size..self.size + count, ""), self.with(*count).goal(body))
            }
            Goal::Match(subjects, clauses) => {
                let clauses = join(clauses, ", ", |clause| self.clause(clause));
                format!("matche!(({}) {{ {clauses} }})", join(subjects, ", ", term))
            }
            Goal::Conda(arms) => format!("conda!({})", join(arms, ", ", block)),
            Goal::Condu(arms) => format!("condu!({})", join(arms, ", ", block)),
            Goal::Once(body) => format!("onceo!({})", self.goal(body)),
            Goal::Call(relation, arguments) => format!("r{relation}({})", join(arguments, ", ", term)),
            Goal::Rust(body) => format!("rust!(all!({}))", Scope { rust_values: self.size, ..self }.goal(body)),
            Goal::Each(item, count) => format!("each!({}, 0..{count}_i64)", term(item)),
        }
    }

    fn clause(self, clause: &Clause) -> String {
        let name =
            &mut |index| if index < self.rust_values { format!("{{ _v{index} }}") } else { format!("_v{index}") };
        let patterns = join(&clause.patterns, ", ", |pattern| pattern.show(name));
        match &clause.goal {
            Some(goal) => format!("({patterns}) => {}", self.with(clause.locals).goal(goal)),
            None => format!("({patterns})"),
        }
    }
}
