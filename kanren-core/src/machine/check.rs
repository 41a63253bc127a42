//! What must be true of the heap after a collection. The differential tests check it after every one.

use super::{Machine, REGISTERS, Root, Roots, Word, tag};

impl Machine {
    /// Panics if the heap, the trail or a root is unsound.
    pub(crate) fn check(&mut self, roots: &mut impl Roots) {
        let (mut words, versions) = (self.used()[REGISTERS..].to_vec(), self.trail.entries.len());
        self.visit_roots(roots, &mut |root| match root {
            Root::Word(word) => words.push(*word),
            Root::Version(version) => assert!(version.0 as usize <= versions, "a version is past the trail"),
        });
        for (at, entry) in self.trail.entries.iter().enumerate() {
            assert!(entry.parent.0 as usize <= at, "an entry is older than its parent");
            words.extend([entry.other, Word::pointer(tag::VAR, entry.cell as usize)]);
        }
        for word in words {
            let (start, end) = (word.index(), word.index() + word.extent());
            assert!(start == end || start >= REGISTERS && end <= self.used().len(), "{word:x?} points out of the heap");
            let is_sound = match word.tag() {
                tag::GROUND_COMPOUND => self.all_fields(word).iter().all(|field| field.is_ground()),
                tag::SLOT => self.cells[start + 1].tag() == tag::UNBOUND,
                tag::OBJECT => start < self.objects.table.len(),
                other => other != tag::TRAILED,
            };
            assert!(is_sound, "{word:x?} is not what its tag says");
        }
    }
}
