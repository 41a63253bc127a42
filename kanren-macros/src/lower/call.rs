//! Lowering calls.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};

use super::argument::Argument;
use super::scope::{Role, Variable};
use super::types::never_run;
use super::{Lowering, rule};
use crate::diagnostic::counted;
use crate::ir::{Call, Goal, Path, Target, Term, Var};
use crate::syntax::ast::{Relation, spelling};
use crate::tokens::{code, grouped, local, number};

/// The most arguments of a call.
const MAX_ARGUMENTS: usize = 200;
/// Each call captures its function with its own line, for errors. Past this many captures, calls of one function share
/// one, so that a long goal still fits in a step.
const MANY_CAPTURES: usize = 100;

impl<'a> Lowering<'a> {
    /// The relation of the same macro that `callee` names.
    pub(super) fn known_relation(&self, callee: &Path) -> Option<&'a Relation> {
        // Under a `#[cfg]`, a sibling may give way to another function of its name.
        let siblings = self.siblings.iter().filter(|sibling| !sibling.is_conditional());
        let is_called = |relation: &&Relation| callee.is_name && spelling(&callee.last) == spelling(&relation.name);
        self.relation.into_iter().chain(siblings).find(is_called)
    }

    pub(super) fn call(&mut self, callee: &Path, arguments: Vec<Argument>, parentheses: Span, is_rule: bool) -> Goal {
        let (name, span, path) = (spelling(&callee.last), callee.span(), &callee.tokens);
        let args: Vec<Term> = arguments.iter().map(|argument| argument.term.clone()).collect();
        if args.len() > MAX_ARGUMENTS {
            self.diagnostics.error(span, format!("a call has at most {MAX_ARGUMENTS} arguments; pass a list"));
            return Goal::SUCCEED;
        }
        if let Some(parameter) = self.scope.resolve_relation(callee) {
            self.check_call_of_parameter(parameter, &arguments, span, is_rule);
            return Goal::Call(Call { target: Target::Captured(parameter), args });
        }
        let known: Option<&Relation> = self.known_relation(callee);
        if callee.is_name && known.is_none() {
            self.called_terms.extend(self.scope.find(&callee.last).map(|name| (name.var, span)));
        }
        if let Some(known) = known
            && known.parameters.len() != args.len()
        {
            self.diagnostics.error(span, wrong_count(known, args.len(), is_rule));
            return Goal::SUCCEED;
        }
        let may_be_generic: bool = known.is_none_or(|known| !known.type_parameters.is_empty());
        let checks_rule: bool = is_rule && known.is_none() && arguments.iter().all(|it| it.passed.is_none());
        let rule: Option<TokenStream> = rule::as_rule(callee, args.len()).filter(|_| checks_rule);
        let function: TokenStream = rule.unwrap_or_else(|| code!(@span=> __k::relation(&#path)));
        let target = match self.relation {
            Some(relation) if known.is_some_and(|known| std::ptr::eq(known, relation)) && !self.is_in_closure => {
                for (parameter, argument) in self.parameters.clone().into_iter().zip(&arguments) {
                    self.check_against_parameter(parameter, argument, parentheses);
                }
                Target::Itself(span)
            }
            Some(_) => {
                let (link, site) = (self.link(), self.site(span, &[]));
                let body = self.with_call(&function, span, (&arguments, may_be_generic), parentheses, |call| call);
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
                    (&arguments, may_be_generic),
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

    fn check_call_of_parameter(&mut self, parameter: Var, arguments: &[Argument], span: Span, is_rule: bool) {
        let Variable { name, relation, .. } = self.scope[parameter].clone();
        let types: Vec<Option<TokenStream>> = relation.unwrap_or_default();
        if types.len() != arguments.len() {
            let (wanted, given) = (counted(types.len(), "argument"), arguments.len());
            let tokens: &str = if is_rule { ", with the two for the tokens that a rule passes" } else { "" };
            let remedy: &str = "change the call, or the type of the parameter";
            let message: String =
                format!("the relation `{name}` takes {wanted}, but this call has {given}{tokens}; {remedy}");
            return self.diagnostics.error(span, message);
        }
        for (ty, argument) in types.iter().zip(arguments) {
            self.check_against_type(ty.as_ref(), argument);
        }
    }

    fn link(&mut self) -> Ident {
        self.local("LINK")
    }

    /// A block whose value is `wrap` of the one real call of the function, which is what finds the parameters' types.
    fn with_call(
        &mut self,
        function: &TokenStream,
        span: Span,
        (arguments, may_be_generic): (&[Argument], bool),
        parentheses: Span,
        wrap: impl FnOnce(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let outer_checks = std::mem::take(&mut self.checks);
        let types: Vec<Ident> = (0..arguments.len()).map(|at| local("type", at)).collect();
        self.check_call(&types, arguments, may_be_generic);
        let terms = arguments.iter().zip(&types).enumerate().map(|(at, (argument, ty))| {
            let (at, span) = (number(at), argument.span.unwrap_or(parentheses));
            let ty: Ident = Ident::new(&ty.to_string(), ty.span().located_at(span));
            match argument.passed {
                Some(_) => code!(@span=> __args.argument(#at, #ty)),
                None => code!(@span=> __args.term(#at, #ty)),
            }
        });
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
