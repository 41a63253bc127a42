//! The printed programs are checked by running them in an ordinary interpreter.

use std::collections::HashMap;

#[derive(Clone, Debug, PartialEq)]
enum Value {
    Symbol(String),
    List(Vec<Value>),
    Closure(String, Box<Value>, HashMap<String, Value>),
}

fn parse(text: &str) -> Value {
    fn next<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Option<Value> {
        match tokens.next().expect("the expression goes on") {
            ")" => None,
            "(" => Some(Value::List(std::iter::from_fn(|| next(tokens)).collect())),
            "'" => Some(Value::List(vec![Value::Symbol("quote".into()), next(tokens)?])),
            name => Some(Value::Symbol(name.into())),
        }
    }
    let spaced = text.replace('(', " ( ").replace(')', " ) ").replace('\'', " ' ");
    next(&mut spaced.split_whitespace()).expect("an expression")
}

fn eval(expr: &Value, env: &HashMap<String, Value>) -> Value {
    use Value::{Closure, List, Symbol};
    let items = match expr {
        Symbol(name) => return env[name].clone(),
        List(items) => items,
        Closure(..) => panic!("a closure is not a program"),
    };
    match &items[..] {
        [Symbol(keyword), datum] if keyword == "quote" => datum.clone(),
        [Symbol(keyword), items @ ..] if keyword == "list" => List(items.iter().map(|item| eval(item, env)).collect()),
        [Symbol(keyword), List(parameters), body] if keyword == "lambda" => {
            let [Symbol(name)] = &parameters[..] else { panic!("{parameters:?} is not one name") };
            Closure(name.clone(), Box::new(body.clone()), env.clone())
        }
        [function, operand] => {
            let Closure(name, body, mut scope) = eval(function, env) else { panic!("{function:?} is no function") };
            scope.insert(name, eval(operand, env));
            eval(&body, &scope)
        }
        _ => panic!("{expr:?} is not a program"),
    }
}

#[test]
fn prints_programs_that_reproduce_themselves() {
    let output = crate::output("quines", &[]);
    let lines: Vec<&str> = output.lines().filter_map(|line| line.strip_prefix("  ")).collect();
    let [forwards, first, second, third, twin, other_twin] = lines[..] else { panic!("unexpected output:\n{output}") };
    let evaluates_to = |program, value| assert_eq!(eval(&parse(program), &HashMap::new()), parse(value), "{program}");

    assert_eq!(forwards, "((lambda (x) (list x 'or 'not x)) '(to be)) => ((to be) or not (to be))");
    assert_eq!(first, "((lambda (x0) (list x0 (list 'quote x0))) '(lambda (x0) (list x0 (list 'quote x0))))");
    for quine in [first, second, third] {
        evaluates_to(quine, quine);
    }
    assert!(first != second && second != third && twin != other_twin);
    evaluates_to(twin, other_twin);
    evaluates_to(other_twin, twin);
}
