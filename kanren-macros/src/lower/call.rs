//! Lowering calls.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};

use super::scope::Role;
use super::term::Place;
use super::types::never_run;
use super::{Lowering, rule};
use crate::diagnostic::counted;
use crate::ir::{Call, Goal, Path, Target, Term};
use crate::syntax::ast::{self, Relation, spelling};
use crate::tokens::{code, grouped, local, number};

/// The most arguments of a call.
const MAX_ARGUMENTS: usize = 200;
/// Each call captures its function with its own line, for errors. Past this many captures, calls of one function share
/// one, so that a long goal still fits in a step.
const MANY_CAPTURES: usize = 100;

impl Lowering<'_> {
    /// The arguments of a call. In the first of `absento`, `_` stands for every term, which no other function could take.
    pub(super) fn arguments(&mut self, callee: &Path, args: &[ast::Term]) -> Vec<Term> {
        let is_own = |relation: &Relation| relation.name == "absento";
        let ([needle, term], false) = (args, callee.last != "absento" || self.siblings.iter().any(is_own)) else {
            return self.all(args, Place::Argument);
        };
        let (needle, path): (Term, &TokenStream) = (self.term(needle, Place::Disequality), &callee.tokens);
        let mut has_wildcard: bool = false;
        needle.each_part(&mut |part| {
            has_wildcard |=
                matches!(part, Term::Wildcard) || matches!(part, Term::Data(data) if data.constructor.partial);
        });
        if has_wildcard {
            self.checks.push(code!(@callee.span()=> __k::same_function(&__k::absento, &#path);));
        }
        vec![needle, self.term(term, Place::Argument)]
    }

    pub(super) fn call(&mut self, callee: &Path, args: Vec<Term>, parentheses: Span, is_rule: bool) -> Goal {
        let (name, span, path) = (spelling(&callee.last), callee.span(), &callee.tokens);
        if args.len() > MAX_ARGUMENTS {
            self.diagnostics.error(span, format!("a call has at most {MAX_ARGUMENTS} arguments; pass a list"));
            return Goal::SUCCEED;
        }
        let is_called = |relation: &&Relation| callee.is_name && name == spelling(&relation.name);
        // Under a `#[cfg]`, a sibling may give way to another function of its name.
        let siblings = self.siblings.iter().filter(|sibling| !sibling.is_conditional());
        let known: Option<&Relation> = self.relation.into_iter().chain(siblings).find(is_called);
        if let Some(known) = known
            && known.parameters.len() != args.len()
        {
            self.diagnostics.error(span, wrong_count(known, args.len(), is_rule));
            return Goal::SUCCEED;
        }
        let rule: Option<TokenStream> = rule::as_rule(callee, args.len()).filter(|_| is_rule && known.is_none());
        let function: TokenStream = rule.unwrap_or_else(|| code!(@span=> __k::relation(&#path)));
        let target = match self.relation {
            Some(relation) if is_called(&relation) => {
                for (at, arg) in args.iter().enumerate() {
                    self.check_facing(&Term::var(self.parameters[at]), arg, true);
                    self.check(self.scope[self.parameters[at]].kind.clone(), arg);
                }
                Target::Itself(span)
            }
            Some(_) => {
                let (link, site) = (self.link(), self.site(span, &[]));
                let body = self.with_call(&function, span, &args, parentheses, |call| call);
                // A named function, not a closure: rustc counts its closure shims along a chain of calls, and would
                // reach its recursion limit on a long one.
                self.borrows.push(code! {@span=>
                    static #link: __k::Link = {
                        fn __call(__args: &mut __k::Arguments<'_>) -> __k::Goal #body
                        __k::fixed_link(#site, || __k::function_type(&#path), __call)
                    };
                });
                Target::Link(link)
            }
            None => {
                let site = self.site(span, &[]);
                let value = self.with_call(
                    &function,
                    span,
                    &args,
                    parentheses,
                    |call| code!(@span=> __k::callee(__k::function_type(&__relation.0), move |__args| #call)),
                );
                let earlier = self.scope.captured(callee, Role::Callee).filter(|_| self.captures.len() > MANY_CAPTURES);
                if let Some(var) = earlier {
                    self.checks.push(code!(let _ = #value;));
                    return Goal::Call(Call { target: Target::Captured(var), args });
                }
                let (link, (var, holder)) = (self.link(), self.capture(&name));
                self.borrows.push(code! {
                    static #link: __k::Link = __k::Link::open(#site);
                    let #holder = #link.capture(#value);
                });
                self.scope.note_captured(callee, Role::Callee, var);
                Target::Captured(var)
            }
        };
        Goal::Call(Call { target, args })
    }

    fn link(&mut self) -> Ident {
        self.local("LINK")
    }

    /// A block whose value is `wrap` of the one real call of the function, which is what finds the parameters' types.
    fn with_call(
        &mut self,
        function: &TokenStream,
        span: Span,
        args: &[Term],
        parentheses: Span,
        wrap: impl FnOnce(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let outer_checks = std::mem::take(&mut self.checks);
        let (mut types, mut terms) = (Vec::new(), Vec::new());
        for (at, arg) in args.iter().enumerate() {
            let (ty, at) = (local("type", at), number(at));
            self.check_argument(&ty, arg);
            terms.push(code!(@arg.span().unwrap_or(parentheses)=> __args.term(#at, #ty)));
            types.push(ty);
        }
        let checks = never_run(&std::mem::replace(&mut self.checks, outer_checks));
        let terms = grouped(Delimiter::Parenthesis, Span::mixed_site().located_at(parentheses), code!(#(#terms),*));
        // If it is not a function, the compiler would show the name of a variable, but not of a field.
        let value = wrap(code!(@span=> (__relation.0) #terms));
        code! {@span=> {
            let __relation = (#function,);
            #(let #types = __k::of();)*
            let __value = #value;
            #checks
            __value
        }}
    }
}

fn wrong_count(relation: &Relation, given: usize, is_in_rule: bool) -> String {
    let shown = |name: String| if name.starts_with("__") { "_".to_owned() } else { name };
    let names: Vec<String> = relation.parameters.iter().map(|parameter| shown(parameter.name.to_string())).collect();
    if relation.is_rule {
        return rule::wrong_count(relation, &names, given, is_in_rule);
    }
    let (name, wanted) = (&relation.name, counted(names.len(), "argument"));
    let remedy =
        if given < names.len() { "pass `_` for any that does not matter" } else { "pass one for each parameter" };
    format!("`{name}({})` takes {wanted}, but this call has {given}; {remedy}", names.join(", "))
}
