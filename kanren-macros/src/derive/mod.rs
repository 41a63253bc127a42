//! `#[derive(Logic)]`.

mod conversions;
mod input;
mod kinds;

use proc_macro2::TokenStream;

use crate::tokens::code;
use input::Input;

pub fn expand(tokens: TokenStream) -> TokenStream {
    let input = match syn::parse2(tokens).and_then(Input::new) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let (krate, conversions, kinds) = (&input.krate, conversions::expand(&input), kinds::expand(&input));
    code! {
        const _: () = {
            use #krate::__private as __k;
            #conversions
            #kinds
        };
    }
}
