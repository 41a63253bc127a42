//! An ordinary evaluator for the language of the quine workloads, to check their answers.
//! An unbound logic variable counts as a symbol of its own, which satisfies every constraint on it.

use crate::value::Value;

type Scope<'a> = Vec<(&'a str, Object<'a>)>;

#[derive(Clone)]
enum Object<'a> {
    Data(Value),
    Closure { name: &'a str, body: &'a Value, scope: Scope<'a> },
}

/// The data that a program evaluates to, if it does.
pub fn evaluate(program: &Value) -> Option<Value> {
    data(program, &Scope::new())
}

fn data<'a>(expr: &'a Value, scope: &Scope<'a>) -> Option<Value> {
    match eval(expr, scope)? {
        Object::Data(value) => Some(value),
        Object::Closure { .. } => None,
    }
}

fn eval<'a>(expr: &'a Value, scope: &Scope<'a>) -> Option<Object<'a>> {
    let lookup = |wanted: &str| scope.iter().rfind(|(name, _)| *name == wanted).map(|(_, object)| object);
    if let Some(name) = expr.word() {
        return lookup(name).cloned();
    }
    let (head, operands) = expr.items()?.split_first()?;
    let keyword = head.word().filter(|word| lookup(word).is_none());
    match (keyword, operands) {
        (Some("quote"), [datum]) => Some(Object::Data(datum.clone())),
        (Some("list"), items) => {
            let values = items.iter().map(|item| data(item, scope)).collect::<Option<_>>()?;
            Some(Object::Data(Value::List(values)))
        }
        (Some("lambda"), [parameters, body]) => {
            let [name] = parameters.items()? else { return None };
            Some(Object::Closure { name: name.word()?, body, scope: scope.clone() })
        }
        (None, [operand]) => {
            let Object::Closure { name, body, scope: mut inner } = eval(head, scope)? else { return None };
            inner.push((name, eval(operand, scope)?));
            eval(body, &inner)
        }
        _ => None,
    }
}
