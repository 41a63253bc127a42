//! canrun. Its own lists cannot have an unknown tail, so these relations use cons cells.

use canrun::goals::all;
use canrun::{Goal, Query, ReadyState, Reify, State, Unify, Value, both, either, lazy, unify};
use kanren_peers::Job;
use std::rc::Rc;

#[derive(Debug)]
enum List<T: Unify> {
    Nil,
    Cons(Value<T>, Link<T>),
}

type Link<T> = Value<List<T>>;
type House = List<&'static str>;

impl<T: Unify> Unify for List<T> {
    fn unify(state: State, a: Rc<Self>, b: Rc<Self>) -> Option<State> {
        match (&*a, &*b) {
            (Self::Nil, Self::Nil) => Some(state),
            (Self::Cons(a, a_rest), Self::Cons(b, b_rest)) => state.unify(a, b)?.unify(a_rest, b_rest),
            _ => None,
        }
    }
}

impl<T: Unify + Reify> Reify for List<T> {
    type Reified = Vec<T::Reified>;

    fn reify_in(&self, state: &ReadyState) -> Option<Self::Reified> {
        let Self::Cons(head, tail) = self else { return Some(Vec::new()) };
        let mut items = vec![head.reify_in(state)?];
        let mut rest = state.resolve(tail);
        while let Self::Cons(head, tail) = rest.resolved()? {
            items.push(head.reify_in(state)?);
            rest = state.resolve(tail);
        }
        Some(items)
    }
}

fn nil<T: Unify>() -> Link<T> {
    Value::new(List::Nil)
}

fn cons<T: Unify>(head: &Value<T>, tail: &Link<T>) -> Link<T> {
    Value::new(List::Cons(head.clone(), tail.clone()))
}

fn list<T: Unify>(items: impl DoubleEndedIterator<Item = Value<T>>) -> Link<T> {
    items.rfold(nil(), |tail, head| cons(&head, &tail))
}

fn eq<T: Unify>(a: &Value<T>, b: &Value<T>) -> impl Goal + use<T> {
    unify::<T, _, _>(a.clone(), b.clone())
}

fn app(l: &Link<i64>, s: &Link<i64>, out: &Link<i64>) -> canrun::goals::Lazy {
    let (l, s, out) = (l.clone(), s.clone(), out.clone());
    lazy(move || {
        let (a, d, r) = (Value::var(), Value::var(), Value::var());
        Box::new(either(
            both(eq(&l, &nil()), eq(&out, &s)),
            all![eq(&l, &cons(&a, &d)), eq(&out, &cons(&a, &r)), app(&d, &s, &r)],
        ))
    })
}

fn nrev(l: &Link<i64>, out: &Link<i64>) -> canrun::goals::Lazy {
    let (l, out) = (l.clone(), out.clone());
    lazy(move || {
        let (a, d, t) = (Value::var(), Value::var(), Value::var());
        Box::new(either(
            both(eq(&l, &nil()), eq(&out, &nil())),
            all![eq(&l, &cons(&a, &d)), nrev(&d, &t), app(&t, &cons(&a, &nil()), &out)],
        ))
    })
}

fn mem(x: &Value<House>, l: &Link<House>) -> canrun::goals::Lazy {
    let (x, l) = (x.clone(), l.clone());
    lazy(move || {
        let rest = Value::var();
        Box::new(either(eq(&l, &cons(&x, &rest)), both(eq(&l, &cons(&Value::var(), &rest)), mem(&x, &rest))))
    })
}

fn righto(x: &Value<House>, y: &Value<House>, l: &Link<House>) -> canrun::goals::Lazy {
    let (x, y, l) = (x.clone(), y.clone(), l.clone());
    lazy(move || {
        let rest = Value::var();
        Box::new(either(
            eq(&l, &cons(&x, &cons(&y, &rest))),
            both(eq(&l, &cons(&Value::var(), &rest)), righto(&x, &y, &rest)),
        ))
    })
}

fn nexto(x: &Value<House>, y: &Value<House>, l: &Link<House>) -> impl Goal + use<> {
    either(righto(x, y, l), righto(y, x, l))
}

/// A house from five words, of which `_` is unknown.
fn house(words: &'static str) -> Value<House> {
    list(words.split(' ').map(|word| if word == "_" { Value::var() } else { Value::new(word) }))
}

fn zebra(hs: &Link<House>) -> impl Goal + use<> {
    let any = Value::var;
    all![
        eq(hs, &list((0..5).map(|_| house("_ _ _ _ _")))),
        mem(&house("english red _ _ _"), hs),
        mem(&house("swede _ _ _ dogs"), hs),
        mem(&house("dane _ tea _ _"), hs),
        righto(&house("_ green _ _ _"), &house("_ white _ _ _"), hs),
        mem(&house("_ green coffee _ _"), hs),
        mem(&house("_ _ _ pallmall birds"), hs),
        mem(&house("_ yellow _ dunhill _"), hs),
        eq(hs, &list([any(), any(), house("_ _ milk _ _"), any(), any()].into_iter())),
        eq(hs, &cons(&house("norwegian _ _ _ _"), &Value::var())),
        nexto(&house("_ _ _ blend _"), &house("_ _ _ _ cats"), hs),
        mem(&house("_ _ bier bluemasters _"), hs),
        nexto(&house("_ _ _ _ horses"), &house("_ _ _ dunhill _"), hs),
        mem(&house("german _ _ prince _"), hs),
        nexto(&house("norwegian _ _ _ _"), &house("_ blue _ _ _"), hs),
        nexto(&house("_ _ _ blend _"), &house("_ _ water _ _"), hs),
        mem(&house("_ _ _ _ fish"), hs),
    ]
}

fn job<Q>(goal: impl Goal, answer: Q) -> Job
where
    Q: Reify<Reified: std::fmt::Debug> + Clone + 'static,
{
    let goal: Rc<dyn Goal> = Rc::new(goal);
    Job::new(move || Rc::clone(&goal).query(answer.clone()).collect(), |answer| format!("{answer:?}"))
}

fn prepare(name: &str) -> Option<Job> {
    let upto = |n: i64| list((1..=n).map(Value::new));
    let (x, y, houses) = (Value::var(), Value::var(), Value::var());
    match name {
        "nrev30" => Some(job(nrev(&upto(30), &x), x)),
        "zebra" => Some(job(zebra(&houses), houses)),
        "splits" => Some(job(app(&x, &y, &upto(1000)), (x, y))),
        _ => None,
    }
}

fn main() -> std::io::Result<()> {
    kanren_peers::serve(prepare)
}
