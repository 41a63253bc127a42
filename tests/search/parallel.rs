//! `.parallel()`. The random programs of the reference tests and `support::answers` run under it too.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use crate::support::*;
use kanren_core::CancelToken;
use kanren_core::prelude::*;

defne! {
    fn bitso(l) {
        ([]),
        ([0, ..rest]) => bitso(rest),
        ([1, ..rest]) => bitso(rest),
    }
}

defrel! {
    fn barren(l) { conde!(barren([0, ..l]), barren([1, ..l])) }
    fn spin(n) { fresh!(|m| spin(m)); n == 0 }
}

fn bits(count: usize) -> Query<Vec<u8>> {
    run!(|l: Vec<u8>| {
        lengtho(l, count);
        bitso(l)
    })
}

#[test]
fn a_large_search_gives_each_answer_once() {
    for query in [bits(15).parallel(), bits(15).parallel().depth_first()] {
        let found = query.to_vec().unwrap();
        assert_eq!(found.len(), 1 << 15);
        assert_eq!(found.into_iter().collect::<HashSet<_>>().len(), 1 << 15);
    }
}

#[test]
fn other_threads_take_part() {
    let threads = Arc::new(Mutex::new(HashSet::new()));
    let seen = Arc::clone(&threads);
    let query = run!(|l| {
        bitso(l);
        pred!(|| {
            let mut seen = seen.lock().unwrap();
            seen.insert(std::thread::current().id());
            seen.len() > 1
        });
    });
    if std::thread::available_parallelism().unwrap().get() > 1 {
        query.parallel().first().unwrap().unwrap();
        assert!(threads.lock().unwrap().len() > 1);
    }
}

#[test]
fn endless_branches_hide_no_answer() {
    let query = run!(1, |q| conde!(
        spin(_),
        spin(_),
        spin(_),
        {
            lengtho(_, 3_000);
            q == 1
        },
        spin(_),
        spin(_)
    ));
    assert_eq!(shown(query.parallel()), ["1"]);
}

#[test]
fn helpers_run_a_bounded_way_ahead_and_stop_with_the_iterator() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&calls);
    let query = run!(|l| {
        bitso(l);
        pred!(|| counter.fetch_add(1, SeqCst) < usize::MAX)
    });
    let mut answers = query.parallel().into_iter();
    assert_eq!(answers.by_ref().take(20_000).flatten().count(), 20_000);
    std::thread::sleep(Duration::from_millis(200));
    let threads = std::thread::available_parallelism().unwrap().get();
    assert!(calls.load(SeqCst) < 20_000 + 2_048 * (threads + 1));

    drop(answers);
    let at_drop = calls.load(SeqCst);
    std::thread::sleep(Duration::from_millis(20));
    assert_eq!(calls.load(SeqCst), at_drop);
}

#[test]
fn limits_hold_for_all_threads_together() {
    let query = || run!(|q| barren(q)).parallel();
    assert_eq!(failure(query().max_steps(100_000)), ErrorKind::StepLimit);
    assert_eq!(failure(query().max_memory(8 << 20)), ErrorKind::MemoryLimit);
    assert_eq!(failure(query().timeout(Duration::from_millis(30))), ErrorKind::Timeout);

    let token = CancelToken::new();
    let query = query().cancel_on(&token);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(Duration::from_millis(20));
            token.cancel();
        });
        assert_eq!(failure(query), ErrorKind::Cancelled);
    });
}

#[test]
fn a_panic_on_any_thread_reaches_the_reader() {
    let query = run!(|l: Vec<u8>| {
        lengtho(l, 12);
        bitso(l);
        pred!(|l: Vec<u8>| l.contains(&0) || panic!("all ones"))
    });
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| query.parallel().to_vec()));
    assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&"all ones"));
    assert_eq!(bits(10).parallel().to_vec().unwrap().len(), 1 << 10);
}

#[test]
fn variables_that_rust_goals_hold_move_with_their_branches() {
    fn digit(x: Term) -> Goal {
        Goal::any((0..10).map(|i| all!(x == i)))
    }
    assert_eq!(
        answers(run!(|x, y| {
            digit(x);
            digit(y)
        }))
        .len(),
        100
    );
}

#[test]
fn a_parallel_query_runs_inside_another() {
    let query = run!(|l| {
        lengtho(l, 5);
        bitso(l);
        pred!(|| bits(9).parallel().iter().count() == 1 << 9)
    });
    assert_eq!(shown(query.parallel()).len(), 1 << 5);
}

/// What `work` gives as a task on a pool of its own. A deadlock fails the test, where it would otherwise hang.
fn on_a_pool<T: Send + 'static>(threads: usize, work: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, receiver) = mpsc::channel();
    let pool = rayon_core::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.spawn(move || sender.send(work()).unwrap());
    receiver.recv_timeout(Duration::from_secs(60)).expect("the task ends")
}

/// An endless query that calls `help` once, on another thread than this, and whether that call has begun.
fn helped_once(help: impl Fn() + Send + Sync + 'static) -> (Query<Answer>, Arc<AtomicBool>) {
    let (reader, help, has_begun) = (std::thread::current().id(), Arc::new(help), Arc::new(AtomicBool::new(false)));
    let begun = Arc::clone(&has_begun);
    let query = run!(|l| {
        bitso(l);
        pred!(|| {
            if std::thread::current().id() != reader && !begun.swap(true, SeqCst) {
                help();
            }
            true
        })
    });
    (query.parallel(), has_begun)
}

#[test]
fn tasks_read_queries_whose_code_uses_their_pool() {
    let counts = on_a_pool(3, || {
        let (counts, pause) = (Mutex::new(Vec::new()), || std::thread::sleep(Duration::from_micros(50)));
        let query = run!(|l| {
            lengtho(l, 7);
            bitso(l);
            pred!(|| rayon_core::join(pause, pause) == ((), ()))
        })
        .parallel();
        rayon_core::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|_| {
                    let both = (query.to_vec().unwrap().len(), query.iter().flatten().count());
                    counts.lock().unwrap().push(both);
                });
            }
        });
        counts.into_inner().unwrap()
    });
    assert_eq!(counts, [(128, 128); 8]);
}

#[test]
fn a_task_that_takes_an_iterator_over_does_not_wait_for_the_code_beneath_it() {
    let later = on_a_pool(2, || {
        // As `join` does while it waits, this runs other tasks on top of the query's code.
        let (query, has_begun) = helped_once(|| {
            for _ in 0..200 {
                rayon_core::yield_now();
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        let mut answers = query.into_iter();
        while !has_begun.load(SeqCst) {
            answers.next().unwrap().unwrap();
        }
        let (sender, receiver) = mpsc::channel();
        rayon_core::spawn(move || sender.send(answers.take(10).flatten().count()).unwrap());
        receiver.recv().unwrap()
    });
    assert_eq!(later, 10);
}

#[test]
fn a_waiting_reader_runs_the_work_that_is_queued_for_its_thread() {
    let reached = on_a_pool(2, || {
        let reached = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&reached);
        let (query, has_begun) = helped_once(move || drop(rayon_core::broadcast(|_| counter.fetch_add(1, SeqCst))));
        query.iter().find(|_| has_begun.load(SeqCst)).unwrap().unwrap();
        reached.load(SeqCst)
    });
    assert_eq!(reached, 2);
}

#[test]
fn a_reader_obeys_its_limits_while_another_thread_is_held_up() {
    for kind in [ErrorKind::Cancelled, ErrorKind::Timeout] {
        let ended = on_a_pool(2, move || {
            let (token, gate) = (CancelToken::new(), Arc::new(Mutex::new(())));
            let (canceller, _closed) = (token.clone(), gate.lock().unwrap());
            let waiting = Arc::clone(&gate);
            let (query, _) = helped_once(move || {
                canceller.cancel();
                drop(waiting.lock());
            });
            let query = if kind == ErrorKind::Timeout {
                query.timeout(Duration::from_millis(300))
            } else {
                query.cancel_on(&token)
            };
            query.iter().find_map(Result::err).unwrap().kind()
        });
        assert_eq!(ended, kind);
    }
}
