//! The attributes that are the macros' own, and must not reach the compiler.

use proc_macro2::{TokenStream, TokenTree};

use super::{Cursor, Parser};

impl Parser<'_> {
    /// The other attributes, and whether `#[name]` was among them.
    pub fn split_off_attribute(&mut self, name: &str, attributes: TokenStream) -> (TokenStream, bool) {
        let (mut others, mut is_found) = (Vec::new(), false);
        for token in attributes {
            if let TokenTree::Group(brackets) = &token {
                let mut inside = Cursor::inside(brackets);
                inside.open_invisible();
                if inside.eat_word(name) && !inside.at("::") {
                    if !inside.is_empty() {
                        self.diagnostics.error(inside.span(), format!("`#[{name}]` takes no arguments; remove them"));
                    }
                    is_found = true;
                    others.pop();
                    continue;
                }
            }
            others.push(token);
        }
        (others.into_iter().collect(), is_found)
    }
}
