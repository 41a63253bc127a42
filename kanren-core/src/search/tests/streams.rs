//! What a program means: the streams of *The Reasoned Schemer*, with effects as one more kind of item.

use std::rc::Rc;
use std::sync::Arc;

use super::program::{Event, Node, Trail, marked};

/// Nothing happens until it is called.
type Stream = Box<dyn FnOnce() -> Item>;

enum Item {
    End,
    Answer(Trail, Stream),
    Effect(Event, Stream),
    Suspension(Stream),
}

#[derive(Clone)]
struct Meaning {
    programs: Rc<[Arc<Node>]>,
    is_fair: bool,
}

fn empty() -> Stream {
    Box::new(|| Item::End)
}

fn or(left: Stream, right: Stream, is_fair: bool) -> Stream {
    Box::new(move || match left() {
        Item::End => right(),
        Item::Answer(trail, rest) => Item::Answer(trail, or(rest, right, is_fair)),
        Item::Effect(event, rest) => Item::Effect(event, or(rest, right, is_fair)),
        Item::Suspension(rest) => {
            Item::Suspension(if is_fair { or(right, rest, true) } else { or(rest, right, false) })
        }
    })
}

fn soft_cut(test: Stream, once: bool, otherwise: Stream) -> Stream {
    Box::new(move || match test() {
        Item::End => otherwise(),
        Item::Answer(trail, rest) => Item::Answer(trail, if once { empty() } else { rest }),
        Item::Effect(event, rest) => Item::Effect(event, soft_cut(rest, once, otherwise)),
        Item::Suspension(rest) => Item::Suspension(soft_cut(rest, once, otherwise)),
    })
}

impl Meaning {
    fn and(self, first: Stream, next: Arc<Node>) -> Stream {
        Box::new(move || match first() {
            Item::End => Item::End,
            Item::Answer(trail, rest) => or(self.of(&next, trail), self.clone().and(rest, next), self.is_fair)(),
            Item::Effect(event, rest) => Item::Effect(event, self.and(rest, next)),
            Item::Suspension(rest) => Item::Suspension(self.and(rest, next)),
        })
    }

    fn of(&self, node: &Arc<Node>, trail: Trail) -> Stream {
        let (this, node) = (self.clone(), node.clone());
        Box::new(move || match &*node {
            Node::Fail | Node::Wake(_, false) => Item::End,
            Node::Litter(_) => Item::Answer(trail, empty()),
            Node::Mark(mark) | Node::Wake(mark, true) => Item::Answer(marked(trail, *mark), empty()),
            Node::Sift(divisor) if trail % divisor == 0 => Item::Answer(trail, empty()),
            Node::Sift(_) => empty()(),
            Node::Show => Item::Effect(Event::Shown(trail), Box::new(move || Item::Answer(trail, empty()))),
            Node::Raise => Item::Effect(Event::Raised, empty()),
            Node::Suspend(times, next) => {
                (0..*times).fold(this.of(next, trail), |rest, _| Box::new(|| Item::Suspension(rest)))()
            }
            Node::Call(number) => Item::Suspension(this.of(&this.programs[*number], trail)),
            Node::And(first, next) => this.clone().and(this.of(first, trail), next.clone())(),
            Node::Or(left, right) => or(this.of(left, trail), this.of(right, trail), this.is_fair)(),
            Node::Then(left, right) => or(this.of(left, trail), this.of(right, trail), false)(),
            Node::SoftCut { test, once, otherwise } => {
                soft_cut(this.of(test, trail), *once, this.of(otherwise, trail))()
            }
        })
    }
}

/// The events among the first `items` of the first program's stream.
pub fn events(programs: &[Arc<Node>], is_fair: bool, items: usize) -> Vec<Event> {
    let (mut stream, mut events) = (Meaning { programs: programs.into(), is_fair }.of(&programs[0], 0), Vec::new());
    for _ in 0..items {
        let event;
        (event, stream) = match stream() {
            Item::End => (Some(Event::Ended), empty()),
            Item::Answer(trail, rest) => (Some(Event::Answer(trail)), rest),
            Item::Effect(event, rest) => (Some(event), rest),
            Item::Suspension(rest) => (None, rest),
        };
        events.extend(event);
        if matches!(event, Some(Event::Ended | Event::Raised)) {
            break;
        }
    }
    events
}
