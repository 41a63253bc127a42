//! Declarations of variables: `x, y: Type`.

use super::ast::{Binding, spelling};
use super::{Cursor, Parsed};
use crate::diagnostic::mistake;

/// The most variables that one list declares.
const MAX_BINDINGS: usize = 200;

/// `|x, y: Type|`. `usage` shows the whole form that it belongs to.
pub fn between_bars(input: &mut Cursor, usage: &str) -> Parsed<Vec<Binding>> {
    input.open_invisible();
    input.eat_word("move");
    input.expect("|", &format!("expected variables between bars, as in `{usage}`"))?;
    let bindings = bindings(input)?;
    input.expect("|", "expected `,` or the closing `|`")?;
    Ok(bindings)
}

/// Declarations up to a `|` or the end.
pub fn bindings(input: &mut Cursor) -> Parsed<Vec<Binding>> {
    let mut bindings: Vec<Binding> = Vec::new();
    while !input.is_empty() && !input.at("|") {
        input.open_invisible();
        let span = input.span();
        let Some(name) =
            input.ident().filter(|name| name == "_" || syn::parse2::<syn::Ident>(quote::quote!(#name)).is_ok())
        else {
            return mistake(span, "expected a variable's name; to take a term apart, use a clause or `==`");
        };
        if name != "_" && bindings.iter().any(|earlier| spelling(&earlier.name) == spelling(&name)) {
            return mistake(
                span,
                format!("`{name}` is declared twice; rename one, and use `==` if they must be equal"),
            );
        }
        if bindings.len() == MAX_BINDINGS {
            return mistake(span, format!("at most {MAX_BINDINGS} variables can be declared together; use a list"));
        }
        let ty = if input.eat(":") { Some(ty(input)?) } else { None };
        bindings.push(Binding { name, ty });
        if !input.eat(",") {
            break;
        }
    }
    Ok(bindings)
}

fn ty(input: &mut Cursor) -> Parsed<proc_macro2::TokenStream> {
    let (start, span) = (input.position, input.span());
    input.skip_balanced(|input| input.at(",") || input.at("|"));
    let tokens = input.since(start);
    match syn::parse2::<syn::Type>(tokens.clone()) {
        Ok(_) => Ok(tokens),
        Err(_) => {
            mistake(span, "expected a Rust type, then `,`; or leave the `:` off for a variable that takes anything")
        }
    }
}
