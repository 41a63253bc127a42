//! The relations that cannot be written in the language.

use std::any::{Any, TypeId};

use crate::constraints::{Reified, absent, has_features};
use crate::fd::IntVar;
use crate::machine::{Key, Machine, Sort, Word};
use crate::search::{Body, Capture, Goal, Role, Step, relations};
use crate::term::{Error, ErrorKind, Site, Term};

/// Defines relations that do not suspend: `fn name(parameters) as STATIC |search| whether it holds;`. Also defines
/// `never_suspending`, with which a call site finds the body of one from the type of its Rust function.
macro_rules! constraints {
    ($($(#[$doc:meta])* fn $name:ident($($parameter:ident),*) as $body:ident |$search:pat_param| $holds:expr;)+) => {
        $(
            static $body: Body = Body::new(Role::Constraint, Site::builtin(stringify!($name)), |search| {
                let [$($parameter),*] = search.args();
                let $search = search;
                Step::when($holds)
            });

            $(#[$doc])*
            pub fn $name($($parameter: Term),*) -> Goal {
                $body.goal([$(Capture::term($parameter)),*])
            }
        )+

        #[inline(always)]
        pub(crate) fn never_suspending(function: TypeId) -> Option<&'static Body> {
            $(if function == $name.type_id() {
                return Some(&$body);
            })+
            None
        }
    };
}

constraints! {
    /// Holds once.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|q| conde!(succeed(), succeed())).to_vec().unwrap().len(), 2);
    /// ```
    fn succeed() as SUCCEED |_| true;

    /// Never holds.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|q: i64| conde!({ q == 1; fail() }, q == 2)).to_vec().unwrap(), [2]);
    /// ```
    fn fail() as FAIL |_| false;

    /// `x` is a symbol, now or whenever it is bound.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(format!("{:?}", run!(|q| { symbolo(q); membero(q, [1, :a, "a"]) }).to_vec()), "Ok([:a])");
    /// assert_eq!(format!("{:?}", run!(|q| symbolo(q)).to_vec()), "Ok([_0 where symbolo(_0)])");
    /// ```
    fn symbolo(x) as SYMBOLO |search| search.machine.confine(x, Sort::SYMBOL);

    /// `x` is an integer or a float, now or whenever it is bound.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(format!("{:?}", run!(|q| { numbero(q); membero(q, [1, :a, 1.5]) }).to_vec()), "Ok([1, 1.5])");
    /// assert_eq!(format!("{:?}", run!(|q| { membero(q, [_, :a]); numbero(q) }).to_vec()), "Ok([_0 where numbero(_0)])");
    /// ```
    fn numbero(x) as NUMBERO |search| search.machine.confine(x, Sort::NUMBER);

    /// `x` is an integer, now or whenever it is bound. Before an integer constraint, it makes any other value fail,
    /// where the constraint alone would give an error.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|q: i64| { membero(q, [:a, 5, 4.5, 2]); integero(q); fd!(q > 3) }).to_vec().unwrap(), [5]);
    /// ```
    fn integero(x) as INTEGERO |search| search.machine.confine(x, Sort::INTEGER);

    /// `x` is a string, now or whenever it is bound.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|q: String| { stringo(q); membero(q, [1, :a, "a"]) }).to_vec().unwrap(), ["a"]);
    /// assert_eq!(run!(|q| { stringo(q); symbolo(q) }).first().unwrap(), None);
    /// ```
    fn stringo(x) as STRINGO |search| search.machine.confine(x, Sort::STRING);

    /// `x` is not `term`, nor any part of it, now or later. The parts of a list are its items and its tails. As in
    /// `!=`, a `_` in `x` stands for every term.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(format!("{:?}", run!(|q| { absento(1, q); membero(q, [[1], [2]]) }).to_vec()), "Ok([[2]])");
    /// assert_eq!(run!(|q: i64| { absento(q, [1, (2,)]); membero(q, [1, 2, 3]) }).to_vec().unwrap(), [3]);
    /// ```
    fn absento(x, term) as ABSENTO |search| absent(&mut search.machine, x, term);

    /// For each `(key, value)` of `entries`, the first pair of `map` with that key has that value.
    ///
    /// `map` is a list of pairs in any order, as Rust's maps and JSON objects become. At an open end this waits, and
    /// never guesses. Two that ask one open map for one key unify their values. A key that never becomes ground is the
    /// error [`Unbound`](crate::ErrorKind::Unbound).
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let person = std::collections::HashMap::from([("age", 3), ("height", 95)]);
    /// assert_eq!(run!(|age: u8| featureo(person, [("age", age)])).to_vec().unwrap(), [3]);
    ///
    /// let open = run!(|map| featureo(map, [(:age, 3)])).first().unwrap().unwrap();
    /// assert_eq!(open.to_string(), "_0 where featureo(_0, [(:age, 3)])");
    /// ```
    fn featureo(map, entries) as FEATUREO |search| has_features(&mut search.machine, map, entries);
}

relations! {
    /// `x` is unbound at this moment. This is not relational: the order of goals matters.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|q: i64| { lvaro(q); q == 1 }).to_vec().unwrap(), [1]);
    /// assert_eq!(run!(|q: i64| { q == 1; lvaro(q) }).first().unwrap(), None);
    /// ```
    pub fn lvaro(x) |search| Step::when(search.machine.walk(x).is_var());

    /// `x` is bound at this moment, though its parts need not be. This is not relational: the order of goals matters.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert!(run!(|q| { q == [_]; nonlvaro(q) }).first().unwrap().is_some());
    /// assert!(run!(|q| { nonlvaro(q); q == [_] }).first().unwrap().is_none());
    /// ```
    pub fn nonlvaro(x) |search| Step::when(!search.machine.walk(x).is_var());

    /// `copy` is `x` as it is at this moment, with new variables under the same constraints. Those include the
    /// calls of `#[waits]` relations. Any other goal that waits for one of its variables cannot be copied, and is an
    /// error.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(format!("{:?}", run!(|x, q| copy_termo([x, x, 1], q)).to_vec()), "Ok([(_0, [_1, _1, 1])])");
    /// assert_eq!(format!("{:?}", run!(|x, q| copy_termo([x, x], [1, q])).to_vec()), "Ok([(_0, 1)])");
    /// ```
    pub fn copy_termo(x, copy) |search| {
        let (x, machine) = (search.machine.walk(x), &mut search.machine);
        let copied = if machine.is_ground_now(x) {
            Some(x)
        } else {
            Reified::take_part(machine, x).and_then(|x| x.restore(machine))
        };
        Step::when(copied.is_some_and(|copied| machine.unify(copied, copy)))
    };

    /// `x` is unbound, and under an integer constraint.
    pub(crate) fn integer_varo(x) |search| Step::when(IntVar::find(&search.machine, search.machine.walk(x)).is_some());

    /// `m` is `n + 1`, and `n` is not negative. One of them must be known.
    pub(crate) fn successoro(n, m) |search| successor(&mut search.machine, [n, m]);
}

/// Binds whichever of the two is unknown, or checks them if both are known. Going past `i64` is an error.
fn successor(machine: &mut Machine, [n, m]: [Word; 2]) -> Step {
    let (n, m) = (machine.walk(n), machine.walk(m));
    let (unknown, value) = match (machine.as_int(n), machine.as_int(m)) {
        (Some(n @ 0..), _) => (m, n.checked_add(1)),
        (None, Some(m @ 1..)) => (n, Some(m - 1)),
        _ if m.is(Key::BEYOND_I64) => (n, None),
        _ => return Step::Fail,
    };
    let value = value.ok_or_else(|| Error::new(ErrorKind::Overflow, "a length does not fit in `i64`"));
    Step::when(machine.or_raise(value).is_some_and(|value| {
        let value = machine.int(value);
        machine.unify(unknown, value)
    }))
}
