//! Lowering one fact of `db!` or `fact!`, such as `edge(1, x)`, to its terms and the Rust code that type-checks them.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};

use super::Lowering;
use super::term::Place;
use crate::ir::{Goal, Term, Unit, Var};
use crate::syntax::facts::Fact;
use crate::tokens::{code, grouped, local, number};

impl Lowering<'_> {
    /// The terms of a fact, their captures, and the name of a closure that calls the relation on an array of the terms.
    /// Type inference gets the columns' types from that call.
    pub fn fact(mut self, fact: &Fact) -> (Vec<Term>, Unit, Ident) {
        let terms = self.each_term(&fact.terms, Place::Argument);
        let (mut names, mut types, mut args) = (Vec::new(), Vec::new(), Vec::new());
        for (at, term) in terms.iter().enumerate() {
            let (name, ty) = (local("term", at), local("type", at));
            self.check_argument(&ty, term);
            args.push(code!(@term.span().unwrap_or(fact.parentheses)=> __k::typed(#name, #ty)));
            names.push(name);
            types.push(ty);
        }
        let (call, count, path) = (self.local("call"), number(terms.len()), &fact.relation.tokens);
        let args = grouped(Delimiter::Parenthesis, Span::mixed_site().located_at(fact.parentheses), code!(#(#args),*));
        let site: TokenStream = self.site(fact.relation.span(), &self.rust_values());
        self.setup.push(code! {@fact.relation.span()=>
            #(let #types = __k::of();)*
            let #call = |[#(#names),*]: [__k::Term; #count]| __k::fact_at(&#site, #path #args);
        });
        (terms, self.finish(Goal::SUCCEED), call)
    }

    /// The captured Rust values, apart from constants and variants, whose names are capitalised. A fact that has any
    /// counts as the user's data and not as program text, so explanations may hide it.
    fn rust_values(&self) -> Vec<Var> {
        let captures = self.captures.iter().map(|&(var, _)| var);
        captures.filter(|&var| !self.scope[var].name.starts_with(char::is_uppercase)).collect()
    }
}
