//! Relations on strings, which are atoms to every other relation.

use crate::defrel;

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
    #[__checked(list(chars))]
    pub fn charso(string, chars) {
        when!(|string: String| chars == { Vec::from_iter(string.chars()) });
        when!(|chars: Vec<char>| string == { String::from_iter(chars) });
    }
}
