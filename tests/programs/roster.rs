//! Derived types, facts, tables, integers and negation in one program, read in every way that a query can be.

use kanren_core::explain::Outcome;
use kanren_core::prelude::*;

#[derive(Logic, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Shift {
    worker: u8,
    hour: u8,
}

db_rel! {
    trained(teacher: u8, pupil: u8);
    away(shift: Shift);
}

defrel! {
    /// `worker` was trained by worker 0, or by someone who is qualified.
    #[tabled]
    fn qualifiedo(worker: u8) {
        conde!(fresh!(|teacher| { qualifiedo(teacher); trained(teacher, worker) }), trained(0, worker))
    }

    #[tabled]
    fn possibleo(shift: Shift) {
        fresh!(|worker, hour| {
            shift == Shift { worker, hour };
            not!(away(shift));
            fd!(hour in 0..4);
            qualifiedo(worker);
        })
    }

    /// Two workers, with at least an hour free between their shifts.
    fn rostero(early: Shift, late: Shift) {
        matche!((early, late) {
            (Shift { worker: a, hour: start }, Shift { worker: b, hour: end }) => { a != b; fd!(start + 1 < end) },
        });
        possibleo(early);
        possibleo(late);
    }
}

/// Every roster, by loops.
fn rosters(training: &[(u8, u8)], absences: &[Shift]) -> Vec<(Shift, Shift)> {
    let mut qualified = Vec::new();
    while let Some(&(_, pupil)) = training
        .iter()
        .find(|(teacher, pupil)| (*teacher == 0 || qualified.contains(teacher)) && !qualified.contains(pupil))
    {
        qualified.push(pupil);
    }
    qualified.sort();
    let shifts = qualified.iter().flat_map(|&worker| (0..4).map(move |hour| Shift { worker, hour }));
    let shifts = shifts.filter(|shift| !absences.contains(shift));
    let pairs = shifts.clone().flat_map(|early| shifts.clone().map(move |late| (early, late)));
    pairs.filter(|(early, late)| early.worker != late.worker && early.hour + 1 < late.hour).collect()
}

#[test]
fn every_way_of_reading_gives_the_rosters_of_brute_force() {
    let (mut rng, mut empty) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..40 {
        let training: Vec<_> = (0..7).map(|_| (rng.u8(0..5), rng.u8(0..5))).collect();
        let absences: Vec<_> = (0..6).map(|_| Shift { worker: rng.u8(0..5), hour: rng.u8(0..4) }).collect();
        let mut db: Db = training.iter().map(|(teacher, pupil)| fact!(trained(teacher, pupil))).collect();
        db.extend(absences.iter().map(|shift| fact!(away(shift))));

        let expected = rosters(&training, &absences);
        let query = run!(|early: Shift, late: Shift| rostero(early, late)).with_db(&db);
        let in_order = query.to_vec().unwrap();
        assert_eq!(query.trace(|_| {}).unwrap(), in_order);
        for found in [Ok(in_order), query.clone().depth_first().to_vec(), query.clone().parallel().to_vec()] {
            let mut found = found.unwrap();
            found.sort();
            assert_eq!(found, expected);
        }
        match query.explain().outcome() {
            Outcome::Answer(first) => assert_eq!(first.term().get().ok(), query.first().unwrap()),
            Outcome::Empty => assert_eq!(expected, []),
            other => panic!("{other:?}"),
        }
        empty += usize::from(expected.is_empty());
    }
    assert!((1..30).contains(&empty), "both outcomes are tried");
}
