//! Lowering calls.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, Ident, Span, TokenStream};

use super::argument::Argument;
use super::scope::{Role, Variable};
use super::{Lowering, rule};
use crate::diagnostic::counted;
use crate::ir::{Call, Goal, Path, Target, Term, Var};
use crate::syntax::ast::{Relation, spelling};
use crate::tokens::{code, grouped, local, never_run, number};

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
        let (name, span) = (spelling(&callee.last), callee.span());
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
        let meant = self.scope.similar(&name).and_then(|meant| self.scope.find(meant));
        let path: TokenStream = match meant.is_some_and(|meant| self.scope[meant.var].relation.is_some()) {
            true => self.suggesting(callee, callee.tokens.clone()),
            false => callee.tokens.clone(),
        };
        let function: TokenStream = rule.unwrap_or_else(|| code!(@span=> __k::relation(&#path)));
        let target = match self.relation {
            Some(relation) if known.is_some_and(|known| std::ptr::eq(known, relation)) && !self.is_in_closure => {
                for (parameter, argument) in self.parameters.clone().into_iter().zip(&arguments) {
                    self.check_against_parameter(parameter, argument, parentheses);
                }
                Target::Itself(span)
            }
            Some(_) => {
                let checks: Vec<TokenStream> = self.argument_checks(&arguments, may_be_generic);
                let call: TokenStream = real_call(&arguments, span, parentheses);
                let shim = Shim { function, call, arity: args.len(), checks, span };
                Target::Link(self.links.add(&self.site(span, &[]), &path, shim))
            }
            None => {
                let site = self.site(span, &[]);
                let checks: Vec<TokenStream> = self.argument_checks(&arguments, may_be_generic);
                let call: TokenStream = real_call(&arguments, span, parentheses);
                let call = code!(@span=> __k::callee(__k::function_type(&__relation.0), move |__args| #call));
                let value: TokenStream = Shim { function, call, arity: args.len(), checks, span }.block();
                let earlier = self.scope.captured(callee, Role::Callee).filter(|_| self.captures.len() > MANY_CAPTURES);
                if let Some(var) = earlier {
                    self.checks.push(code!(let _ = #value;));
                    return Goal::Call(Call { target: Target::Captured(var), args });
                }
                let (link, (var, holder)) = (self.local("LINK"), self.capture(&name));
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

    /// The checks of `arguments` against the types that a [`Shim`] finds.
    fn argument_checks(&mut self, arguments: &[Argument], may_be_generic: bool) -> Vec<TokenStream> {
        let outer_checks = std::mem::take(&mut self.checks);
        self.check_call(&parameter_types(arguments.len()), arguments, may_be_generic);
        std::mem::replace(&mut self.checks, outer_checks)
    }
}

/// The locals that get the types of a callee's parameters.
fn parameter_types(arity: usize) -> Vec<Ident> {
    (0..arity).map(|at| local("type", at)).collect()
}

/// The call of the Rust function, which is what finds the parameters' types.
fn real_call(arguments: &[Argument], span: Span, parentheses: Span) -> TokenStream {
    let terms = arguments.iter().enumerate().map(|(at, argument)| {
        let (mut ty, at, span) = (local("type", at), number(at), argument.span.unwrap_or(parentheses));
        ty.set_span(ty.span().located_at(span));
        match argument.passed {
            Some(_) => code!(@span=> __args.argument(#at, #ty)),
            None => code!(@span=> __args.term(#at, #ty)),
        }
    });
    let terms = grouped(Delimiter::Parenthesis, Span::mixed_site().located_at(parentheses), code!(#(#terms),*));
    // If it is not a function, the compiler would show the name of a variable, but not of a field.
    code!(@span=> (__relation.0) #terms)
}

/// The code through which the engine calls a Rust function, with the checks of the arguments that are written for it.
struct Shim {
    function: TokenStream,
    /// An expression that has the [`real_call`].
    call: TokenStream,
    arity: usize,
    checks: Vec<TokenStream>,
    span: Span,
}

impl Shim {
    fn block(&self) -> TokenStream {
        let Self { function, call, arity, checks, span } = self;
        let (types, checks) = (parameter_types(*arity), never_run(checks));
        code! {@*span=> {
            let __relation = (#function,);
            #(let #types = __k::of();)*
            let __value = #call;
            #checks
            __value
        }}
    }
}

/// The links of a relation's calls. Those that call one function in one way share a shim.
#[derive(Default)]
pub(super) struct Links {
    links: Vec<TokenStream>,
    shims: Vec<Shim>,
    /// The position of each shim, by its text.
    known: BTreeMap<String, usize>,
    /// The text of each call's checks, with the position of its shim.
    checked: BTreeSet<(usize, String)>,
}

impl Links {
    /// Adds the link of a call of `path`, and gives an expression that names it.
    fn add(&mut self, site: &TokenStream, path: &TokenStream, mut shim: Shim) -> TokenStream {
        let (span, text) = (shim.span, format!("{}{}", shim.function, shim.call));
        let at: usize = *self.known.entry(text).or_insert(self.shims.len());
        // Calls often have arguments of the same types.
        let checks: &[TokenStream] = &shim.checks;
        if !self.checked.insert((at, code!(#(#checks)*).to_string())) {
            shim.checks.clear();
        }
        match self.shims.get_mut(at) {
            Some(known) => known.checks.append(&mut shim.checks),
            None => self.shims.push(shim),
        }
        let (name, position) = (local("call", at), number(self.links.len()));
        self.links.push(code!(@span=> __k::fixed_link(#site, __k::type_getter(&#path), #name)));
        code!(__LINKS[#position])
    }

    pub(super) fn into_items(self) -> TokenStream {
        if self.links.is_empty() {
            return TokenStream::new();
        }
        // Named functions, not closures: rustc counts its closure shims along a chain of calls, and would reach its recursion
        // limit on a long one.
        let shims = self.shims.iter().enumerate().map(|(at, shim)| {
            let (name, block) = (local("call", at), shim.block());
            code!(@shim.span=> fn #name(__args: &mut __k::Arguments<'_>) -> __k::Goal #block)
        });
        let (links, count) = (&self.links, self.links.len());
        code!(#(#shims)* static __LINKS: [__k::Link; #count] = [#(#links),*];)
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
