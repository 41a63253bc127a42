//! Writes a program as the Rust source that a user would. The relations over the facts are those of `compose`.

use super::program::{Caller, Expr, Formula, Graph, Program, Range, Shape, Source, Test};

/// The program's relations, and a function `query` that starts it.
pub fn source(program: &Program) -> String {
    let mut writer = Writer::default();
    let scope = [(); 3].map(|()| writer.name());
    let goal = writer.goal(&Formula::All(program.goals.clone()), &scope);
    format!("{}pub fn query() -> Query<Answer> {{ run!(|{}| {goal}) }}\n", writer.relations, scope.join(", "))
}

#[derive(Default)]
struct Writer {
    relations: String,
    names: usize,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    /// `body` on a new variable for each of `terms`. Unlike a literal, a variable has no static type to object to.
    fn naming(
        &mut self,
        terms: &[&Expr],
        scope: &[String],
        body: impl FnOnce(&mut Self, &[String]) -> String,
    ) -> String {
        let names: Vec<String> = terms.iter().map(|_| self.name()).collect();
        let bindings: String = names.iter().zip(terms).map(|(name, it)| self.unify(name, it, scope) + "; ").collect();
        format!("fresh!(|{}| {{ {bindings}{} }})", names.join(", "), body(self, &names))
    }

    fn unify(&mut self, name: &str, term: &Expr, scope: &[String]) -> String {
        match term {
            Expr::Node(shape, left, right) => {
                let [a, b] = [(); 2].map(|()| self.name());
                let node = match shape {
                    Shape::Cons => format!("[{a}, ..{b}]"),
                    Shape::Tuple => format!("({a}, {b})"),
                    Shape::Fork => format!("Tree::Fork {{ left: {a}, right: {b} }}"),
                };
                let (left, right) = (self.unify(&a, left, scope), self.unify(&b, right, scope));
                format!("fresh!(|{a}, {b}| {{ {name} == {node}; {left}; {right} }})")
            }
            Expr::Var(at) => format!("{name} == {}", scope[*at]),
            Expr::Blank => format!("{name} == _"),
            Expr::Int(n) => format!("{name} == {n}"),
            Expr::Symbol => format!("{name} == :a"),
            Expr::Text => format!("{name} == \"a\""),
            Expr::Nil => format!("{name} == []"),
            Expr::Leaf => format!("{name} == Tree::Leaf"),
        }
    }

    /// A call of a new relation with this `attribute`, whose body is `body`.
    fn call(&mut self, attribute: &str, (a, b): &(Expr, Expr), body: &Formula, scope: &[String]) -> String {
        let (relation, body) = (self.name(), self.goal(body, &["a".into(), "b".into()]));
        self.relations += &format!("defrel! {{ #[{attribute}] fn {relation}(a, b) {{ {body} }} }}\n");
        self.naming(&[a, b], scope, |_, args| format!("{relation}({})", args.join(", ")))
    }

    fn goals(&mut self, goals: &[Formula], scope: &[String], separator: &str) -> String {
        goals.iter().map(|goal| self.goal(goal, scope)).collect::<Vec<_>>().join(separator)
    }

    fn goal(&mut self, formula: &Formula, scope: &[String]) -> String {
        let [x, found] = [(); 2].map(|()| self.name());
        let with_x = |scope: &[String]| [scope, std::slice::from_ref(&x)].concat();
        match formula {
            Formula::Ground(variable, range) => self.ground(&scope[*variable], range),
            Formula::Unify(a, b) => self.naming(&[a], scope, |this, a| this.unify(&a[0], b, scope)),
            Formula::Test(which, terms) => self.naming(&Vec::from_iter(terms), scope, |_, args| {
                test(*which).replace('A', &args[0]).replace('B', &args[1]).replace('C', &args[2])
            }),
            Formula::Graph(which, a, b) => {
                self.naming(&[a, b], scope, |_, args| format!("{}({})", graph(*which), args.join(", ")))
            }
            Formula::All(goals) => format!("{{ {} }}", self.goals(goals, scope, "; ")),
            Formula::Any(goals) => format!("conde!({})", self.goals(goals, scope, ", ")),
            Formula::Fresh(_, body) => format!("fresh!(|{x}| {})", self.goal(body, &with_x(scope))),
            Formula::Every(items, body) => self.naming(&Vec::from_iter(items), scope, |this, items| {
                format!("everyg!([{}], |{x}| {})", items.join(", "), this.goal(body, &with_x(scope)))
            }),
            Formula::Not { arguments: (a, b), body } => {
                self.naming(&[a, b], scope, |this, inner| when(inner, &format!("not!({})", this.goal(body, inner))))
            }
            Formula::When { arguments: (a, b), body } => {
                self.naming(&[a, b], scope, |this, inner| when(inner, &this.goal(body, inner)))
            }
            Formula::Waits { condition, arguments, body } => {
                self.call(["waits(a)", "waits(a || b)", "waits(a && b)"][*condition], arguments, body, scope)
            }
            Formula::Tabled { arguments, body } => self.call("tabled", arguments, body, scope),
            Formula::Closure { caller, arguments: (a, b), held, body } => self.naming(&[a, b, held], scope, |this, args| {
                let (a, b, body) = (&args[0], &args[1], this.goal(body, &[x.clone(), found.clone(), args[2].clone()]));
                let closure = format!("|{x}, {found}| {body}");
                match caller {
                    Caller::Map => format!("mapo({closure}, [{a}], [{b}])"),
                    Caller::Fold => format!("folded({closure}, {a}, {b})"),
                    Caller::Tabled => format!("remembered_call({closure}, {a}, {b})"),
                }
            }),
            Formula::Count { arguments: (a, b), body, count, .. } => {
                self.naming(&[a, b, count], scope, |this, args| {
                    let (body, count) = (this.goal(body, &with_x(&args[..2])), &args[2]);
                    format!("fresh!(|{found}| {{ findall!(set({found}), |{x}| {body}); {} }})", length(&found, count))
                })
            }
            Formula::Optimum { arguments: (a, b), body, is_max, best, .. } => {
                self.naming(&[a, b, best], scope, |this, args| {
                    let (body, best, end) =
                        (this.goal(body, &with_x(&args[..2])), &args[2], if *is_max { "max" } else { "min" });
                    format!("findall!({end}({best}), |{x}| {{ {body}; fd::{end}imize({x}, [{x}]) }})")
                })
            }
            Formula::Group { keys, body, group: (wanted, count), .. } => {
                self.naming(&[wanted, count], scope, |this, args| {
                    let key = this.name();
                    let (keys, body) = (this.ground(&key, keys), this.goal(body, &[key.clone(), x.clone()]));
                    let rest = format!("{key} == {}; {}", args[0], length(&found, &args[1]));
                    format!(
                        "fresh!(|{key}, {found}| {{ {keys}; findall!(set({found}) by {key}, |{x}| {body}); {rest} }})"
                    )
                })
            }
            Formula::Commit { arguments: (a, b), once, as_clauses, test, then, otherwise } => {
                self.naming(&[a, b], scope, |this, inner| {
                    let (test, then, otherwise) =
                        (this.goal(test, inner), this.goal(then, scope), this.goal(otherwise, scope));
                    let (letter, subject) = (if *once { 'u' } else { 'a' }, &inner[0]);
                    let choice = match as_clauses {
                        true => format!("match{letter}!(({subject}) {{ (_) if {{ {test} }} => {{ {then} }}, (_) => {{ {otherwise} }} }})"),
                        false => format!("cond{letter}!({{ {test}; {then} }}, {{ succeed(); {otherwise} }})"),
                    };
                    when(inner, &choice)
                })
            }
        }
    }

    fn ground(&mut self, x: &str, range: &Range) -> String {
        let values: Vec<&Expr> = range.values.iter().collect();
        match range.source {
            Source::Or => {
                format!("conde!({})", Vec::from_iter(values.iter().map(|it| self.unify(x, it, &[]))).join(", "))
            }
            Source::Each | Source::Member => {
                self.naming(&values, &[], |_, values| format!("membero({x}, [{}])", values.join(", ")))
            }
            Source::Domain => {
                self.naming(&values, &[], |_, values| format!("integero({x}); fd!({x} in [{}])", values.join(", ")))
            }
        }
    }
}

fn when(inner: &[String], goal: &str) -> String {
    format!("when!(|{}: Term, {}: Term| {goal})", inner[0], inner[1])
}

fn length(list: &str, count: &str) -> String {
    format!("when!(|{list}: Vec<Term>| {count} == {{ {list}.len() }})")
}

fn graph(graph: Graph) -> &'static str {
    match graph {
        Graph::Edge => "edge",
        Graph::LeftPath => "left_path",
        Graph::RightPath => "right_path",
        Graph::DoublePath => "double_path",
        Graph::PassedPath => "passed_path",
        Graph::TurnedPath => "turned_path",
        Graph::OddWalk => "odd_walk",
        Graph::OneWayPath => "one_way_path",
        Graph::Eccentricity => "eccentricity",
        Graph::Reach => "reach",
    }
}

/// The goal on the variables `A`, `B` and `C`.
fn test(test: Test) -> String {
    let on_two = |goal: &str| format!("integero(A); integero(B); {goal}");
    let on_three = |goal: &str| on_two(&format!("integero(C); {goal}"));
    match test {
        Test::Differ => "A != B".into(),
        Test::DifferInPairs => "(A, B) != (B, C)".into(),
        Test::NoPair => "A != [_, ..]".into(),
        Test::NoHead => "A != [B, ..]".into(),
        Test::NoFork => "A != Tree::Fork { right: B, .. }".into(),
        Test::NoPairOrDiffer => "(A, B) != ([_, ..], C)".into(),
        Test::Symbol => "symbolo(A)".into(),
        Test::Number => "numbero(A)".into(),
        Test::Text => "stringo(A)".into(),
        Test::Absent => "absento(A, B)".into(),
        Test::Member => "membero(A, [B, C])".into(),
        Test::FirstMember => "member1o(A, [B, C])".into(),
        Test::Apart => "distincto([A, B, C])".into(),
        Test::Clauses => "clauses(A, B, C)".into(),
        Test::Feature => "fresh!(|rest| { featureo([(A, 1), ..rest], [(B, C)]); rest == [(2, C), (C, 2)] })".into(),
        Test::Odd => "numbero(A); pred!(|A: i64| A % 2 != 0)".into(),
        Test::Within => "integero(A); fd!(A in 0..3)".into(),
        Test::AtMost => on_two("fd!(A <= B)"),
        Test::Less => on_two("fd!(A < B)"),
        Test::Unequal => on_two("fd!(A != B + 1)"),
        Test::Plus => on_three("fd!(A + B == C)"),
        Test::Times => on_three("fd!(A * B == C)"),
        Test::Quotient => on_three("fd!(A / B <= C)"),
        Test::Distance => on_three("fd!(abs(A - B) >= min(C, 2))"),
        Test::Either => on_three("fd!(A == B || B < C)"),
        Test::Distinct => on_three("fd::distinct([A, B, C])"),
        Test::Sum => on_three("fd::sum([A, B], C)"),
        Test::Element => on_three("fd::element(A, [1, B, 2], C)"),
        Test::Counts => {
            on_three("fresh!(|twos| { fd::count([A, B], 1, C); fd::count([A, B], 2, twos); fd!(twos < 2) })")
        }
        Test::Dot => on_three("fd::dot([2, -1], [A, B], C)"),
        Test::Disjoint => on_three("fd::disjoint([A, B], [C, 1])"),
        Test::Cumulative => on_three("fd::cumulative([A, B], [2, 1], [1, 1], C)"),
        Test::Circuit => on_three("fd::circuit([A, B, C])"),
    }
}
