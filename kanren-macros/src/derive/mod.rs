//! `#[derive(Logic)]`.

mod conversions;
mod fields;
mod input;
mod kinds;
mod substitution;

use proc_macro2::TokenStream;

use crate::diagnostic::Diagnostics;
use crate::tokens::code;
use input::Input;

pub fn expand(tokens: TokenStream) -> TokenStream {
    let mut diagnostics = Diagnostics::default();
    let parsed = Input::new(tokens, &mut diagnostics);
    let implementations = diagnostics.recover(parsed).map(|input| implementations(&input));
    let errors = diagnostics.into_item();
    code!(#errors #implementations)
}

fn implementations(input: &Input) -> TokenStream {
    let (krate, conversions, kinds) = (&input.krate, conversions::expand(input), kinds::expand(input));
    let static_types: Option<TokenStream> = fields::static_types(input);
    code! {
        const _: () = {
            use #krate::__private as __k;
            #conversions
            #kinds
            #static_types
        };
    }
}
