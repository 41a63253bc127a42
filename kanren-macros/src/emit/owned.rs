//! Code that builds owned `Term`s outside any search, for `term!`, `fact!` and `db!`. It converts the Rust values that the
//! unit's setup has captured.

use proc_macro2::TokenStream;

use crate::ir::{Literal, Term, Unit};
use crate::tokens::{case, code, local, position, with_constant};

/// An expression of type `Result<[Term; N], Error>`.
pub fn term_expression(terms: &[Term], unit: &Unit) -> TokenStream {
    let (setup, terms) = (&unit.setup, owned_terms(terms, unit));
    code!({ #setup #terms })
}

/// As [`term_expression`], where the unit's setup has run already.
pub fn owned_terms(terms: &[Term], unit: &Unit) -> TokenStream {
    let terms = terms.iter().map(|term| owned(term, unit));
    code!(__k::build_terms(|| ::core::result::Result::Ok([#(#terms),*])))
}

fn owned(term: &Term, unit: &Unit) -> TokenStream {
    let children: Vec<TokenStream> = term.children().into_iter().map(|child| owned(child, unit)).collect();
    let converted = |value: TokenStream| code!(__k::ToTerm::to_term(&#value)?);
    match term {
        Term::Var(var, _) => {
            let holder = unit.captures.iter().find(|(capture, _)| capture == var).map(|(_, holder)| holder);
            code!(#holder.to_term()?)
        }
        Term::Blank | Term::Wildcard => code!(__k::Term::var()),
        Term::Literal(Literal::Int(value), _) => converted(code!(#value)),
        Term::Literal(Literal::Float(bits), _) => converted(code!(::core::primitive::f64::from_bits(#bits))),
        Term::Literal(Literal::Bool(value), _) => converted(code!(#value)),
        Term::Literal(Literal::Char(value), _) => converted(code!(#value)),
        Term::Literal(Literal::String(text), _) => converted(code!(#text)),
        Term::Literal(Literal::Symbol(name), _) => code!(__k::Term::symbol(#name)),
        Term::Constant(path) => with_constant(path, |value| code!(__k::capture_constant(#value).0.to_term()?)),
        Term::List(items, _, _) => match children.split_at(items.len()) {
            (items, [tail]) => code!(__k::Term::list_with_tail([#(#items),*], #tail)),
            (items, _) => code!(__k::Term::list([#(#items),*])),
        },
        Term::Tuple(..) => code!(__k::Term::tuple([#(#children),*])),
        Term::Data(data) => {
            let (name, case) = (local("case", 0), case(&data.constructor));
            let positions = data.fields.iter().map(|(field, _)| position(&name, field));
            code!({ let #name = #case; #name.term([#((#positions, #children)),*])? })
        }
    }
}
