use kanren_core::prelude::*;
use std::io;

fn size() -> io::Result<i64> {
    Ok(1)
}

defrel! { fn unchecked(q) { q == { size() } } }

defrel! { fn unchecked_and_typed(q: i64) { q == { size() } } }

defrel! { fn unchecked_items(q) { each!(q, [size()]) } }

defrel! { fn unchecked_iterator(q) { each!(q, size()) } }

defrel! { fn unchecked_test(q) { pred!(|q: i64| size().map(|size| size > q)) } }

defrel! { fn nothing_to_try(q) { each!(q, try [1, 2]) } }

defrel! { fn wrong_type(q: String) { q == { size()? } } }

defrel! { fn wrong_item(q: String) { each!(q, try [size()]) } }

defrel! { fn no_error(q) { q == { size().map_err(|_| 404)? } } }

defrel! { fn no_result(q) { q == { size().ok()? } } }

defrel! { fn owned(q) { pred!(|q: i64, #[context] most: i64| q < most) } }

defrel! { fn mutable(q) { pred!(|q: i64, #[context] most: &mut i64| q < *most) } }

defrel! { fn misspelt(q) { pred!(|q: i64, #[ctx] most: &i64| q < *most) } }

defrel! { fn as_a_term(q) { project!(|#[context] most: &i64| q == most) } }

defrel! { fn as_a_parameter(q, #[context] most: &i64) { q == most } }

defrel! { fn unshared(q) { project!(|#[context] most: &std::cell::Cell<i64>| q == { most.get() }) } }

defrel! { #[pure(always)] fn pure_with_options(q) { q == 1 } }

fn main() {}
