//! Judges one printed answer against the reference's store: its term, and what its constraints mean.

use crate::parse;
use crate::program::{Constraint, NIL, QUERY_VARIABLES, Shape, Term, cons, tuple};
use crate::store::Store;
use fastrand::Rng;

pub struct Printed<'a> {
    store: &'a Store,
    /// The store's variable for each `_n`.
    shown: Vec<Term>,
    constraints: Vec<Constraint>,
}

impl<'a> Printed<'a> {
    /// Reads an answer, whose term must be the store's and whose constraints must be about its variables.
    pub fn read(text: &str, store: &'a Store) -> Result<Self, String> {
        let mut shown = Vec::new();
        let expected = store.resolve(&tuple((0..QUERY_VARIABLES).map(Term::Var))).show(&mut |variable| {
            if !shown.contains(&Term::Var(variable)) {
                shown.push(Term::Var(variable));
            }
            format!("_{}", shown.iter().position(|seen| *seen == Term::Var(variable)).unwrap())
        });
        if text.split(" where ").next() != Some(&expected) {
            return Err(format!("the term should be {expected}"));
        }
        if text.contains(&format!("_{}", shown.len())) {
            return Err("a constraint is about a variable that is not shown".to_owned());
        }
        Ok(Printed { store, shown, constraints: parse::answer(text).1 })
    }

    /// Each constraint must rule out something that the others allow, and nothing that the store allows.
    pub fn check_minimal(&self) -> Result<(), String> {
        for (index, constraint) in self.constraints.iter().enumerate() {
            let mut others = self.constraints.clone();
            others.remove(index);
            let (others, scope) = self.alone(&others).ok_or("the constraints contradict each other")?;
            if !can_break(constraint, &others, &scope) {
                return Err(format!("constraint {index} is satisfied, repeated or implied"));
            }
            if can_break(constraint, self.store, &self.shown) {
                return Err(format!("constraint {index} does not follow from the goals"));
            }
        }
        Ok(())
    }

    /// The constraints and the store must accept the same values, over `tries` assignments from a small universe.
    pub fn check_meaning(&self, tries: usize) -> Result<(), String> {
        let (printed, scope) = self.alone(&self.constraints).ok_or("the constraints contradict each other")?;
        let mut rng = Rng::with_seed(0);
        let size = self.shown.len();
        for _ in 0..if size == 0 { 0 } else { tries } {
            // One or two bindings at a time, so that no constraint hides a missing one.
            let count = rng.usize(1..=2);
            let variables = tuple((0..count).map(|_| Term::Var(rng.usize(..size))));
            let values = tuple((0..count).map(|_| small_term(&mut rng, size, 2)));
            let accepts = |store: &Store, scope: &[Term]| unifies(store.clone(), &variables, &values, scope);
            if accepts(&printed, &scope) != accepts(self.store, &self.shown) {
                let show = |term: &Term| term.show(&mut |index| format!("_{index}"));
                return Err(format!("the goals say otherwise about {} == {}", show(&variables), show(&values)));
            }
        }
        Ok(())
    }

    /// A store with nothing in it but `constraints`, and its variable for each `_n`.
    fn alone(&self, constraints: &[Constraint]) -> Option<(Store, Vec<Term>)> {
        let mut store = Store::default();
        let scope: Vec<Term> = self.shown.iter().map(|_| store.fresh()).collect();
        let store = constraints.iter().try_fold(store, |store, constraint| store.constrain(constraint, &scope))?;
        Some((store, scope))
    }
}

fn small_term(rng: &mut Rng, variables: usize, depth: u32) -> Term {
    const ATOMS: [&str; 7] = ["0", "1", ":a", ":b", "[]", "\"a\"", "true"];
    match rng.u32(..if depth == 0 { 6 } else { 10 }) {
        0..=1 => Term::Var(rng.usize(..variables)),
        2..=5 => Term::Atom(ATOMS[rng.usize(..ATOMS.len())]),
        6 => cons(small_term(rng, variables, depth - 1), NIL),
        7..=8 => cons(small_term(rng, variables, depth - 1), small_term(rng, variables, depth - 1)),
        _ => tuple([0, 1].map(|_| small_term(rng, variables, depth - 1))),
    }
}

fn unifies(mut store: Store, a: &Term, b: &Term, scope: &[Term]) -> bool {
    let open =
        |term: &Term| term.map_leaves(&mut |leaf| if *leaf == Term::Wildcard { Term::Blank } else { leaf.clone() });
    let (a, b) = (store.instantiate(&open(a), scope), store.instantiate(&open(b), scope));
    store.unify(&a, &b).is_some()
}

/// Whether `store` allows values that break `constraint`. Only the most general such values need trying.
fn can_break(constraint: &Constraint, store: &Store, scope: &[Term]) -> bool {
    let allows = |a: &Term, b: &Term| unifies(store.clone(), a, b, scope);
    match constraint {
        Constraint::Differ(a, b) => allows(a, b),
        Constraint::Kind(_, term) => allows(term, &Term::Atom("'z'")),
        Constraint::Absent(part, whole) => {
            allows(whole, part) || allows(whole, &Term::Node(Shape::Variant("Unheard"), [part.clone()].into()))
        }
    }
}
