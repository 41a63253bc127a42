//! The macros. Each only passes `$crate` and its name to the compiler, so a renamed or re-exported dependency works.

/// Defines relations whose bodies are goals.
///
/// Each `fn` becomes an ordinary Rust function from [`Term`](crate::Term)s to a [`Goal`](crate::Goal), with the
/// visibility, docs and attributes given. Parameters may have types. `#[pure]` promises that the Rust code in the body has
/// no effects, depends only on its inputs, ends and does not panic, so that it need not wait for its turn.
///
/// ```
/// # use kanren_core::prelude::*;
/// defrel! {
///     /// `x` is in both lists.
///     fn sharedo(x, left, right) { membero(x, left); membero(x, right) }
/// }
/// assert_eq!(run!(|q: i64| sharedo(q, [1, 2], [2, 3])).to_vec().unwrap(), [2]);
/// ```
#[macro_export]
macro_rules! defrel {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate defrel $($tokens)* } };
}

/// Defines relations by clauses: a pattern for each parameter, then optionally `if guard` and `=> goal`, then `,`.
///
/// Every clause that matches is tried. In a pattern, a parameter's name means that parameter, any other lower-case name
/// is a new variable, and a name used twice means the same term twice. Otherwise it is like [`defrel!`](crate::defrel).
///
/// ```
/// # use kanren_core::prelude::*;
/// defne! {
///     fn lasto(x, l) {
///         (_, [x]),
///         (_, [_, ..rest]) => lasto(x, rest),
///     }
/// }
/// assert_eq!(run!(|q: i64| lasto(q, [1, 2, 3])).to_vec().unwrap(), [3]);
/// ```
#[macro_export]
macro_rules! defne {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate defne $($tokens)* } };
}

/// Like [`defne!`](crate::defne), but commits to the first clause whose patterns and guard hold, as
/// [`conda!`](crate::conda) does.
///
/// The patterns are part of the test, so give a result in the clause's goal.
///
/// ```
/// # use kanren_core::prelude::*;
/// defna! {
///     fn largero(a, b, larger) {
///         (_, _, _) if fd!(a >= b) => larger == a,
///         (_, _, _) => larger == b,
///     }
/// }
/// assert_eq!(run!(|q: i64| largero(5, 2, q)).to_vec().unwrap(), [5]);
/// ```
#[macro_export]
macro_rules! defna {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate defna $($tokens)* } };
}

/// Like [`defna!`](crate::defna), but keeps only the first answer of the patterns and the guard.
///
/// ```
/// # use kanren_core::prelude::*;
/// defnu! {
///     fn first_or_zero(l, x) {
///         (_, _) if membero(x, l),
///         (_, 0),
///     }
/// }
/// assert_eq!(run!(|a: i64, b: i64| { first_or_zero([7, 8], a); first_or_zero([], b) }).to_vec().unwrap(), [(7, 0)]);
/// ```
#[macro_export]
macro_rules! defnu {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate defnu $($tokens)* } };
}

/// Defines the rules of a grammar: [`defne!`](crate::defne) with two more parameters that are not written, the tokens and
/// those left over.
///
/// | In a clause's goal | Means |
/// |---|---|
/// | `[a, b]`, `"text"` | These tokens; these characters. |
/// | `name(a)` | Another rule. |
/// | `{ g; g }`, `conde!`, `fresh!`, `matche!` | As usual, with the tokens passed through. |
/// | `conda!`, `condu!`, `onceo!`, `matcha!`, `matchu!` | Likewise. A test does not see what must be left over. |
/// | `not!(part)` | `part` does not come next. It takes no tokens. |
/// | `goal!(g)` | An ordinary goal, which takes no tokens. `==`, `!=`, `fd!` and `pred!` need no wrapper. |
///
/// ```
/// # use kanren_core::prelude::*;
/// grammar! {
///     fn nested(depth) {
///         (0),
///         (_) => fresh!(|inner| { "("; fd!(depth == inner + 1 && inner >= 0); nested(inner); ")" }),
///     }
/// }
/// assert_eq!(run!(|depth: u8| nested(depth, ['(', '(', ')', ')'], [])).to_vec().unwrap(), [2]);
/// assert_eq!(run!(|text: Vec<char>| nested(1, text, [])).to_vec().unwrap(), [['(', ')']]);
/// ```
#[macro_export]
macro_rules! grammar {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate grammar $($tokens)* } };
}

/// Makes a [`Query`](crate::Query): `run!(|q| goal)` for all answers, `run!(3, |q| goal)` for at most three.
///
/// With several variables an answer is a tuple. If any has a type, answers are Rust values, and a variable without one
/// comes back as a [`Term`](crate::Term).
///
/// ```
/// # use kanren_core::prelude::*;
/// assert_eq!(format!("{:?}", run!(2, |l| membero(1, l)).to_vec()), "Ok([[1, .._0], [_0, 1, .._1]])");
/// assert_eq!(run!(|n: u8, c: char| (n, c) == (1, 'x')).to_vec().unwrap(), [(1, 'x')]);
/// ```
#[macro_export]
macro_rules! run {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate run $($tokens)* } };
}

/// Builds a [`Term`](crate::Term) outside a goal. A name is a Rust value, and each `_` is a new variable.
///
/// # Panics
/// If a Rust value does not convert, as a path that is not UTF-8 does not. [`try_term!`](crate::try_term) gives the error
/// instead.
///
/// ```
/// # use kanren_core::prelude::*;
/// let n = 2;
/// assert_eq!(term!([:a, n, { n + 1 }, Some(_)]).to_string(), "[:a, 2, 3, Some(_0)]");
/// ```
#[macro_export]
macro_rules! term {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate term $($tokens)* } };
}

/// Like [`term!`](crate::term), but gives a `Result` where that panics.
///
/// ```
/// # use kanren_core::prelude::*;
/// let constrained = run!(|x| x != 1).first().unwrap().unwrap();
/// assert_eq!(try_term!([constrained]).unwrap_err().kind(), ErrorKind::Unbound);
/// ```
#[macro_export]
macro_rules! try_term {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate try_term $($tokens)* } };
}

/// And: `all!(g; g)` is the block `{ g; g }` as a Rust expression.
///
/// ```
/// # use kanren_core::prelude::*;
/// fn botho(x: Term, y: Term) -> Goal { all!(x == 1; y == x) }
/// assert_eq!(run!(|x: i64, y: i64| botho(x, y)).to_vec().unwrap(), [(1, 1)]);
/// ```
#[macro_export]
macro_rules! all {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate all $($tokens)* } };
}

/// Or: the answers of each goal, interleaved.
///
/// ```
/// # use kanren_core::prelude::*;
/// assert_eq!(run!(|q: i64| conde!(q == 1, { q == 2; q == 3 }, q == 4)).to_vec().unwrap(), [1, 4]);
/// ```
#[macro_export]
macro_rules! conde {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate conde $($tokens)* } };
}

/// New variables for a goal: `fresh!(|x, y: Type| goal)`.
///
/// ```
/// # use kanren_core::prelude::*;
/// assert_eq!(run!(|q: Vec<i64>| fresh!(|x| { q == [x, x]; x == 1 })).to_vec().unwrap(), [[1, 1]]);
/// ```
#[macro_export]
macro_rules! fresh {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate fresh $($tokens)* } };
}

/// Clauses as in [`defne!`](crate::defne), in place. In a pattern a Rust value is written `{ x }`.
///
/// ```
/// # use kanren_core::prelude::*;
/// let query = run!(|q: i64| matche!(([1, 2]) { ([q, _]), ([_, x]) => q == x }));
/// assert_eq!(query.to_vec().unwrap(), [1, 2]);
/// ```
#[macro_export]
macro_rules! matche {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate matche $($tokens)* } };
}

/// Clauses as in [`defna!`](crate::defna), in place.
///
/// ```
/// # use kanren_core::prelude::*;
/// let query = run!(|q: i64| matcha!(([1, 2]) { ([_, ..rest]) if membero(q, rest), (_) => q == 0 }));
/// assert_eq!(query.to_vec().unwrap(), [2]);
/// ```
#[macro_export]
macro_rules! matcha {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate matcha $($tokens)* } };
}

/// Clauses as in [`defnu!`](crate::defnu), in place.
///
/// ```
/// # use kanren_core::prelude::*;
/// let query = run!(|q: i64| matchu!(([1, 2, 3]) { ([_, ..rest]) if membero(q, rest), (_) => q == 0 }));
/// assert_eq!(query.to_vec().unwrap(), [2]);
/// ```
#[macro_export]
macro_rules! matchu {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate matchu $($tokens)* } };
}

/// Commits to the first arm `{ test; goals... }` whose test has an answer, and keeps all the test's answers.
///
/// This is not relational: the order of goals matters.
///
/// ```
/// # use kanren_core::prelude::*;
/// let query = run!(|q: i64| conda!({ fail() }, { membero(q, [1, 2]) }, { q == 3 }));
/// assert_eq!(query.to_vec().unwrap(), [1, 2]);
/// ```
#[macro_export]
macro_rules! conda {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate conda $($tokens)* } };
}

/// Like [`conda!`](crate::conda), but keeps only the first answer of the test.
///
/// ```
/// # use kanren_core::prelude::*;
/// assert_eq!(run!(|q: i64| condu!({ membero(q, [1, 2]) }, { q == 3 })).to_vec().unwrap(), [1]);
/// ```
#[macro_export]
macro_rules! condu {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate condu $($tokens)* } };
}

/// The first answer of a goal.
///
/// ```
/// # use kanren_core::prelude::*;
/// assert_eq!(run!(|q: i64| onceo!(membero(q, [1, 2]))).to_vec().unwrap(), [1]);
/// ```
#[macro_export]
macro_rules! onceo {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate onceo $($tokens)* } };
}

/// Waits until the goal's outer variables are ground, then holds if it has no answer. A `_` in the goal is local.
///
/// ```
/// # use kanren_core::prelude::*;
/// let query = run!(|q: i64| { not!(membero([q, _], [[1, 0]])); membero(q, [1, 2]) });
/// assert_eq!(query.to_vec().unwrap(), [2]);
/// ```
#[macro_export]
macro_rules! not {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate not $($tokens)* } };
}

/// `findall!(xs, |x| goal)` waits as [`not!`](crate::not) does; then `xs` is the list of every answer for `x`.
///
/// With several variables the answers are tuples.
///
/// ```
/// # use kanren_core::prelude::*;
/// let query = run!(|q: Vec<i64>| findall!(q, |x| { membero(x, [1, 2, 3]); x != 2 }));
/// assert_eq!(query.to_vec().unwrap(), [[1, 3]]);
/// ```
///
/// In place of the list may stand a summary: `count(n)`, `sum(total)`, `min(m)`, `max(m)` or `set(xs)`. With `by key` after
/// either, there is one answer for each value of the key, in [`Term`](crate::Term)'s order, and the key is not waited for.
///
/// ```
/// # use kanren_core::prelude::*;
/// let sales = [('b', 5), ('a', 1), ('b', 2)];
/// let query = run!(|shop: char, total: i64| findall!(sum(total) by shop, |price| membero((shop, price), sales)));
/// assert_eq!(query.to_vec().unwrap(), [('a', 1), ('b', 7)]);
/// ```
#[macro_export]
macro_rules! findall {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate findall $($tokens)* } };
}

/// `everyg!(xs, |x| goal)`: the goal holds for each item of the list.
///
/// ```
/// # use kanren_core::prelude::*;
/// let query = run!(|q: Vec<i64>| { q == [_, _]; everyg!(q, |x| x == 7) });
/// assert_eq!(query.to_vec().unwrap(), [[7, 7]]);
/// ```
#[macro_export]
macro_rules! everyg {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate everyg $($tokens)* } };
}

/// Runs a goal whose Rust code sees logic variables as Rust values. An unbound one is the error
/// [`Unbound`](crate::ErrorKind::Unbound).
///
/// The code runs during the search, never before its turn. It captures as a `move` closure does and gets a clone of its
/// captures each time, so share big data in an `Arc`. Changing a capture is a compile error, and so is using a logic variable
/// that is not between the bars, outside [`rust!`](crate::rust) and [`each!`](crate::each).
///
/// ```
/// # use kanren_core::prelude::*;
/// let query = run!(|q: i64| fresh!(|x| { x == 4; project!(|x: i64| q == { x * x }) }));
/// assert_eq!(query.to_vec().unwrap(), [16]);
/// ```
#[macro_export]
macro_rules! project {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate project $($tokens)* } };
}

/// Like [`project!`](crate::project), but waits until the variables are ground.
///
/// ```
/// # use kanren_core::prelude::*;
/// let query = run!(|q: i64| fresh!(|x| { when!(|x: i64| q == { x * x }); x == 4 }));
/// assert_eq!(query.to_vec().unwrap(), [16]);
/// ```
#[macro_export]
macro_rules! when {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate when $($tokens)* } };
}

/// Waits as [`when!`](crate::when) does, then holds if a Rust expression is true.
///
/// ```
/// # use kanren_core::prelude::*;
/// let query = run!(|q: i64| { pred!(|q: i64| q % 2 == 0); membero(q, [1, 2, 3, 4]) });
/// assert_eq!(query.to_vec().unwrap(), [2, 4]);
/// ```
#[macro_export]
macro_rules! pred {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate pred $($tokens)* } };
}

/// `each!(x, iterator)`: `x` is each item of a Rust iterator, pulled lazily. It captures as [`project!`](crate::project)
/// does, and the iterator may borrow from its captures. `each!(x, try rows)` takes `Result`s, and stops the query at an error.
///
/// ```
/// # use kanren_core::prelude::*;
/// let text = String::from("to be");
/// assert_eq!(run!(|word: String| each!(word, text.split(' '))).to_vec().unwrap(), ["to", "be"]);
/// ```
#[macro_export]
macro_rules! each {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate each $($tokens)* } };
}

/// The goal that a Rust expression gives when it is reached. It captures as [`project!`](crate::project) does.
///
/// Logic variables appear in it as [`Term`](crate::Term)s with no static type. Those that are whole arguments of its
/// outermost call are [`cast`](crate::Term::cast) to fit, unless a closure or a `|` stands among the arguments.
///
/// ```
/// # use kanren_core::prelude::*;
/// fn at_most(limit: i64, x: Term) -> Goal { each!(x, 0..=limit) }
/// assert_eq!(run!(|q: i64| rust!(at_most(2, q))).to_vec().unwrap(), [0, 1, 2]);
/// ```
#[macro_export]
macro_rules! rust {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate rust $($tokens)* } };
}

/// The user's Rust code as one expression. What is not one gets the compiler's usual message, from a block.
#[doc(hidden)]
#[macro_export]
macro_rules! __expression {
    ($expression:expr_2021) => { $expression };
    ($($tokens:tt)*) => { { $($tokens)* } };
}

/// Constrains integers: `fd!(x in 1..=9)`, `fd!([a, b] in [1, 3, 4])`, `fd!(2 * x + y == z - 1)`.
///
/// It takes Rust's `+ - * / %`, the six comparisons, `&&`, `||` and `!`, and `abs(x)`, `min(x, y)` and `max(x, y)`, over
/// logic variables and Rust values. Division truncates, and a zero divisor has no answer. Nothing wraps: a value that
/// does not fit in `i64` is the error [`Overflow`](crate::ErrorKind::Overflow). The module [`fd`](mod@crate::fd) has the
/// relations on lists.
///
/// ```
/// # use kanren_core::prelude::*;
/// let legs = 94;
/// let query = run!(|hens: u8, hares: u8| fd!([hens, hares] in 0.. && hens + hares == 35 && 2 * hens + 4 * hares == legs));
/// assert_eq!(query.to_vec().unwrap(), [(23, 12)]);
/// ```
#[macro_export]
macro_rules! fd {
    ($($tokens:tt)*) => { $crate::__private::language! { $crate fd $($tokens)* } };
}
