//! Relations on strings, which are atoms to every other relation.

use std::any::Any;

use crate::convert::ToTerm;
use crate::defrel;
use crate::machine::{Machine, Sort, Word};
use crate::search::{Body, Capture, Goal, Step, relations};
use crate::term::View::Str;
use crate::term::{Site, Term};

// `#[__checked]` raises an error for a `string(..)` that is bound to no string, and a `list(..)` that is a string.
defrel! {
    /// `chars` is the list of the characters of `string`. It waits for the string, or for the whole list.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// let has_slash = run!(|_| fresh!(|chars| { text::charso("a/b", chars); membero('/', chars) }));
    /// assert!(has_slash.exists()?);
    /// assert_eq!(run!(|word: String| text::charso(word, ['h', 'i'])).to_vec()?, ["hi"]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[pure]
    #[__checked(string(string), list(chars))]
    pub fn charso(string, chars) {
        when!(|string: String| chars == { Vec::from_iter(string.chars()) });
        when!(|chars: Vec<char>| string == { String::from_iter(chars) });
    }

    /// The string `ab` is `a` followed by `b`. It waits for `ab`, or for both of the others.
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// assert_eq!(run!(|file: String| text::concato("main", ".rs", file)).to_vec()?, ["main.rs"]);
    /// assert_eq!(run!(|stem: String| text::concato(stem, ".rs", "main.rs")).to_vec()?, ["main"]);
    /// assert_eq!(run!(|start: String| text::concato(start, _, "ab")).to_vec()?, ["", "a", "ab"]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[pure]
    #[waits(ab || a && b)]
    #[__checked(string(a), string(b), string(ab))]
    pub fn concato(a, b, ab) {
        fresh!(|is_solved| {
            concat_of_two(a, b, ab, is_solved);
            matche!((is_solved) { (true), (false) => when!(|ab: String| each!((a, b), splits(&ab))) });
        })
    }
}

relations! {
    /// If two of the strings are known, finds the third. `is_solved` says whether they were.
    fn concat_of_two(a, b, ab, is_solved) |search| {
        let machine: &mut Machine = &mut search.machine;
        Step::when(third_string(machine, [a, b, ab]).is_some_and(|solved| machine.unify(is_solved, Word::bool(solved))))
    };
}

/// Whether two of `strings` were known. `None` if no third one fits them, or after raising an error.
fn third_string(machine: &mut Machine, strings: [Word; 3]) -> Option<bool> {
    static SITE: Site = Site::builtin("concato");
    if !strings.iter().all(|&string| machine.check_string(string, &SITE)) {
        return None;
    }
    let known: [Option<Term>; 3] =
        strings.map(|string| Some(machine.walk(string)).filter(|it| !it.is_var()).map(|it| machine.export_atom(it)));
    let (at, value): (usize, String) = match known.each_ref().map(|term| term.as_ref().map(Term::view)) {
        [Some(Str(a)), Some(Str(b)), _] => (2, [a, b].concat()),
        [Some(Str(a)), None, Some(Str(ab))] => (1, ab.strip_prefix(a)?.to_owned()),
        [None, Some(Str(b)), Some(Str(ab))] => (0, ab.strip_suffix(b)?.to_owned()),
        _ => return Some(false),
    };
    let value: Word = machine.import(&value.to_term().ok()?)?;
    machine.unify(strings[at], value).then_some(true)
}

/// Each way to cut `text` in two, shortest start first.
fn splits(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.char_indices().map(|(at, _)| at).chain([text.len()]).map(|at| text.split_at(at))
}

impl Machine {
    /// Holds if `string`, which the relation at `site` takes, is a string or unbound. Anything else is an error.
    fn check_string(&mut self, string: Word, site: &'static Site) -> bool {
        let string: Word = self.walk(string);
        let remedy: &str = "`text::charso` makes one of a list of characters, and `stringo` tests for one";
        string.is_var()
            || string.is_of(Sort::STRING)
            || self.mismatch(&format!("a string in `{}`", site.relation), string, remedy)
    }
}
