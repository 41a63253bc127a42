//! Lowering calls.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};

use super::Lowering;
use super::types::never_run;
use crate::diagnostic::counted;
use crate::ir::{Call, Goal, Path, Target, Term};
use crate::syntax::ast::{Relation, spelling};
use crate::tokens::{code, grouped, local, number};

/// The most arguments of a call.
const MAX_ARGUMENTS: usize = 200;

impl Lowering<'_> {
    pub(super) fn call(&mut self, callee: &Path, args: Vec<Term>, parentheses: Span) -> Goal {
        let (name, span) = (spelling(&callee.last), callee.span());
        if args.len() > MAX_ARGUMENTS {
            self.diagnostics.error(span, format!("a call has at most {MAX_ARGUMENTS} arguments; pass a list"));
            return Goal::SUCCEED;
        }
        let target = match self.relation {
            Some(relation) if callee.is_name && name == spelling(&relation.name) => {
                if !self.check_own_arguments(relation, &args, span) {
                    return Goal::SUCCEED;
                }
                Target::Itself(span)
            }
            Some(_) => {
                let (link, site, path) = (self.link(), self.site(span, &[]), &callee.tokens);
                let body = self.with_call(callee, &args, parentheses, |call| call);
                // A named function, not a closure: rustc counts its closure shims along a chain of calls, and would
                // reach its recursion limit on a long one.
                self.borrows.push(code! {@span=>
                    static #link: __k::Link = {
                        fn __call(__args: &mut __k::Arguments<'_>) -> __k::Goal #body
                        __k::Link::fixed(#site, || __k::function_type(&#path), __call)
                    };
                });
                Target::Link(link)
            }
            None => {
                let site = self.site(span, &[]);
                let callee = self.with_call(
                    callee,
                    &args,
                    parentheses,
                    |call| code!(@span=> __k::callee(__k::function_type(&__relation), move |__args| #call)),
                );
                let (link, (var, holder)) = (self.link(), self.capture(&name));
                self.borrows.push(code! {
                    static #link: __k::Link = __k::Link::open(#site);
                    let #holder = #link.capture(#callee);
                });
                Target::Captured(var)
            }
        };
        Goal::Call(Call { target, args })
    }

    fn link(&mut self) -> Ident {
        self.local("LINK")
    }

    fn check_own_arguments(&mut self, relation: &Relation, args: &[Term], span: Span) -> bool {
        if args.len() != self.parameters.len() {
            let names: Vec<String> = relation.parameters.iter().map(|parameter| parameter.name.to_string()).collect();
            let (name, wanted, given) = (&relation.name, counted(names.len(), "argument"), args.len());
            let remedy = "pass `_` for any that does not matter";
            self.diagnostics.error(
                span,
                format!("`{name}({})` takes {wanted}, but this call has {given}; {remedy}", names.join(", ")),
            );
            return false;
        }
        for (at, arg) in args.iter().enumerate() {
            self.check(self.scope[self.parameters[at]].kind.clone(), arg);
        }
        true
    }

    /// A block whose value is `wrap` of the one real call of the function, which is what finds the parameters' types.
    fn with_call(
        &mut self,
        path: &Path,
        args: &[Term],
        parentheses: Span,
        wrap: impl FnOnce(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let outer_checks = std::mem::take(&mut self.checks);
        let (mut types, mut terms) = (Vec::new(), Vec::new());
        for (at, arg) in args.iter().enumerate() {
            let (ty, at) = (local("type", at), number(at));
            self.check(Some(code!(__k::kind(#ty))), arg);
            terms.push(code!(@arg.span().unwrap_or(parentheses)=> __args.term(#at, #ty)));
            types.push(ty);
        }
        let checks = never_run(&std::mem::replace(&mut self.checks, outer_checks));
        let (span, path) = (path.span(), &path.tokens);
        let terms = grouped(Delimiter::Parenthesis, Span::mixed_site().located_at(parentheses), code!(#(#terms),*));
        let value = wrap(code!(@span=> __relation #terms));
        code! {@span=> {
            let __relation = __k::relation(&#path);
            #(let #types = __k::of();)*
            let __value = #value;
            #checks
            __value
        }}
    }
}
