//! Errors for values of the wrong kind, such as a string where a list is needed. If such a goal simply failed, a `not!`
//! around it would hold and hide the mistake.

use super::{Exporter, Key, Machine, Sort, Word};
use crate::term::{Error, ErrorKind, Site};

impl Machine {
    /// Raises `Conversion` for finding `found` where `wanted` was needed. Gives `false`.
    #[cold]
    pub(crate) fn mismatch(&mut self, wanted: &str, found: Word, remedy: &str) -> bool {
        let found: String = self.quote(found);
        self.clash(wanted, &found, remedy)
    }

    /// As [`mismatch`](Self::mismatch), where what was `found` is a description and not a term.
    #[cold]
    pub(crate) fn clash(&mut self, wanted: &str, found: &str, remedy: &str) -> bool {
        self.raise(Error::new(ErrorKind::Conversion, format!("expected {wanted}, found {found}; {remedy}")))
    }

    /// A term as a message shows it.
    pub(crate) fn quote(&mut self, term: Word) -> String {
        Exporter::copy(self, term).map_or_else(String::new, |(term, _)| format!("`{}`", term.abridged()))
    }

    /// Raises the error for `found`, which `goal` was to go through as a list. Gives `false`.
    #[cold]
    pub(crate) fn not_a_list(&mut self, goal: &str, found: Word) -> bool {
        let remedy: &str = match self.walk(found).is_of(Sort::STRING) {
            true => "a string is an atom, and `text::charso` gives the list of its characters",
            false => "put the items in brackets",
        };
        self.mismatch(&format!("a list in `{goal}`"), found, remedy)
    }

    /// Holds unless `list`, which the relation at `site` goes through, is a string. A string raises an error.
    #[inline(always)]
    pub fn check_list(&mut self, list: Word, site: &'static Site) -> bool {
        let list: Word = self.walk(list);
        list.is(Key::PAIR) || !list.is_of(Sort::STRING) || self.not_a_list(site.relation, list)
    }

    /// Holds if `count`, which the relation at `site` takes, is an integer or unbound. Anything else is an error.
    pub fn check_count(&mut self, count: Word, site: &'static Site) -> bool {
        let count: Word = self.walk(count);
        count.is_var()
            || count.is_of(Sort::INTEGER)
            || self.mismatch(
                &format!("an integer in `{}`", site.relation),
                count,
                "convert it, or test it with `integero`",
            )
    }
}
