//! Programs that only fork, suspend and leave marks, and steps that run them.

use std::sync::{Arc, Mutex};

use crate::machine::{Field, Limits, Machine, Object, Slot, Word};
use crate::search::{Join, Pace, Search, Step};
use crate::term::{Error, ErrorKind};

#[derive(Debug)]
pub enum Node {
    Fail,
    /// Succeeds, and adds to the branch's trail.
    Mark(u8),
    /// Succeeds if this divides the trail.
    Sift(Trail),
    /// Wakes a goal that marks, which runs before the next step. Then holds or fails.
    Wake(u8, bool),
    /// Succeeds, after a long step that makes this many cells of garbage.
    Litter(usize),
    /// Shows the trail when the branch has its turn, as Rust code would.
    Show,
    Raise,
    Suspend(u64, Arc<Node>),
    /// Suspends, and starts on the program with this number.
    Call(usize),
    And(Arc<Node>, Arc<Node>),
    Or(Arc<Node>, Arc<Node>),
    /// An Or whose right side waits for the left to end.
    Then(Arc<Node>, Arc<Node>),
    /// The answers of the test, or only the first if `once`, or else those of the other.
    SoftCut {
        test: Arc<Node>,
        once: bool,
        otherwise: Arc<Node>,
    },
}

/// A number that stands for the marks on a branch, in order.
pub type Trail = i64;

pub fn marked(trail: Trail, mark: u8) -> Trail {
    (trail * 31 + i64::from(mark) + 1) % 1_000_000_007
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Answer(Trail),
    Shown(Trail),
    Raised,
    Ended,
}

/// What the steps of one run share.
struct Shared {
    programs: Vec<Arc<Node>>,
    events: Mutex<Vec<Event>>,
    /// The trail of each step.
    steps: Mutex<Vec<Trail>>,
}

pub struct Run {
    pub search: Search,
    pub next_step: Step,
    shared: Arc<Shared>,
}

impl Run {
    /// Starts on the first of `programs`.
    pub fn new(programs: &[Arc<Node>], pace: Pace, limits: Limits, collect_every_step: bool) -> Self {
        let mut search = Search::new(Machine::new(limits, &[]), pace, collect_every_step);
        let shared = Arc::new(Shared { programs: programs.into(), events: Mutex::default(), steps: Mutex::default() });
        let state = [search.machine.keep(Object::Shared(shared.clone())), search.machine.slot(0_i64).word()];
        let state = search.machine.tuple(state);
        search.push(report, [state]);
        let next_step = go_on(&mut search, state, &programs[0]);
        Self { search, next_step, shared }
    }

    /// Runs up to the next answer or the end; `false` if there can be no more.
    pub fn advance(&mut self) -> bool {
        let event = match self.search.run(std::mem::replace(&mut self.next_step, Step::Fail)) {
            Ok(Some(trail)) => Event::Answer(trail.as_small()),
            Ok(None) => Event::Ended,
            Err(error) if error.is_limit() => return false,
            Err(_) => Event::Raised,
        };
        self.shared.events.lock().unwrap().push(event);
        matches!(event, Event::Answer(_))
    }

    pub fn events(&self) -> Vec<Event> {
        self.shared.events.lock().unwrap().clone()
    }

    /// The trail of each step so far, including those that ran ahead.
    pub fn steps(&self) -> Vec<Trail> {
        self.shared.steps.lock().unwrap().clone()
    }
}

fn arguments(search: &mut Search, state: Word, node: &Arc<Node>) -> [Word; 2] {
    [state, search.machine.keep(Object::Shared(node.clone()))]
}

fn go_on(search: &mut Search, state: Word, node: &Arc<Node>) -> Step {
    let args = arguments(search, state, node);
    search.jump(step, args)
}

fn step(search: &mut Search) -> Step {
    let [state, node] = search.args();
    let [shared, slot] = search.machine.fields(state);
    let (shared, trail) =
        (search.machine.shared_object::<Shared>(shared), Slot::<i64>::from_word(slot).get(&search.machine));
    shared.steps.lock().unwrap().push(trail);
    match &*search.machine.shared_object::<Node>(node) {
        Node::Fail => Step::Fail,
        &Node::Mark(mark) => {
            search.machine.set(Slot::from_word(slot), marked(trail, mark));
            Step::Succeed
        }
        &Node::Sift(divisor) => Step::when(trail % divisor == 0),
        &Node::Wake(mark, holds) => {
            let args = arguments(search, state, &Arc::new(Node::Mark(mark)));
            let goal = search.closure(step, args);
            search.machine.make_ready(goal);
            Step::when(holds)
        }
        &Node::Litter(cells) => {
            (0..cells).for_each(|_| _ = search.machine.var());
            Step::when(search.machine.charge(cells))
        }
        Node::Show if search.turn().is_none() => Step::AwaitTurn,
        Node::Show => {
            shared.events.lock().unwrap().push(Event::Shown(trail));
            Step::Succeed
        }
        Node::Raise => Step::when(search.machine.raise(Error::new(ErrorKind::Unsupported, "raised"))),
        Node::Suspend(times, next) => {
            (0..*times).for_each(|_| search.suspend());
            go_on(search, state, next)
        }
        &Node::Call(number) => {
            search.suspend();
            go_on(search, state, &shared.programs[number])
        }
        Node::And(first, rest) => {
            let args = arguments(search, state, rest);
            search.push_ordinary(step, args);
            go_on(search, state, first)
        }
        // As compiled code does it: the fork runs this step again, with an arm left.
        Node::Or(_, right) if search.arms() != 0 => go_on(search, state, right),
        Node::Or(left, right) if trail % 2 == 1 => {
            let args = arguments(search, state, right);
            search.or_else(step, args);
            go_on(search, state, left)
        }
        Node::Or(left, _) => {
            let attempt = search.machine.attempt(true);
            search.fork(attempt, 2, [state, node]);
            go_on(search, state, left)
        }
        Node::Then(left, right) => {
            let args = arguments(search, state, right);
            search.branch(Join::Sequence, step, args);
            go_on(search, state, left)
        }
        Node::SoftCut { test, once, otherwise } => {
            let (flag, args) = (search.commit_flag(), arguments(search, state, otherwise));
            search.soft_cut(step, args);
            search.push(
                if *once { |search| search.cut([]) } else { |search| search.commit(search.args::<1>()[0], false) },
                [flag],
            );
            go_on(search, state, test)
        }
    }
}

fn report(search: &mut Search) -> Step {
    if search.turn().is_none() {
        return Step::AwaitTurn;
    }
    let [state] = search.args();
    let trail = Slot::<Word>::from_word(search.machine.field(state, 1)).get(&search.machine);
    search.then(report, [trail]);
    Step::Report
}
