//! The attribute `#[tabled]`, which is the macros' own and must not reach the compiler.

use proc_macro2::{TokenStream, TokenTree};

use super::{Cursor, Parser};

impl Parser<'_> {
    /// The other attributes, and whether `#[tabled]` was among them.
    pub fn split_off_tabled(&mut self, attributes: TokenStream) -> (TokenStream, bool) {
        let (mut others, mut is_tabled) = (Vec::new(), false);
        for token in attributes {
            if let TokenTree::Group(brackets) = &token {
                let mut inside = Cursor::inside(brackets);
                inside.open_invisible();
                if inside.eat_word("tabled") && !inside.at("::") {
                    if !inside.is_empty() {
                        self.diagnostics.error(inside.span(), "`#[tabled]` takes no arguments; remove them");
                    }
                    is_tabled = true;
                    others.pop();
                    continue;
                }
            }
            others.push(token);
        }
        (others.into_iter().collect(), is_tabled)
    }
}
