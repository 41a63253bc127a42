//! Lowering calls.
//!
//! A macro cannot see what a callee's name stands for, so the engine calls the Rust function through a *shim*: code
//! that passes it the arguments, and from which the compiler infers the parameters' types. A *link* is the static for
//! one call, which names its shim. A relation's call of itself, and a call of a parameter, need neither.

use std::collections::BTreeSet;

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
        let name: String = spelling(&callee.last);
        let is_called = |relation: &&Relation| callee.is_name && spelling(&relation.name) == name;
        // Under a `#[cfg]`, a sibling may give way to another function of its name.
        let sibling = || self.siblings.iter().find(|sibling| is_called(sibling) && !sibling.is_conditional());
        self.relation.filter(is_called).or_else(sibling)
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
        if !self.is_in_closure && known.zip(self.relation).is_some_and(|(known, own)| std::ptr::eq(known, own)) {
            for (at, argument) in arguments.iter().enumerate() {
                self.check_against_parameter(self.parameters[at], argument, parentheses);
            }
            return Goal::Call(Call { target: Target::Itself(span), args });
        }
        // If the name is like that of a relation parameter, the compiler is to suggest that parameter.
        let meant = self.scope.similar(&name).and_then(|meant| self.scope.find(meant));
        let path: TokenStream = match meant.is_some_and(|meant| self.scope[meant.var].relation.is_some()) {
            true => self.suggesting(callee, callee.tokens.clone()),
            false => callee.tokens.clone(),
        };
        let checks_rule: bool = is_rule && known.is_none() && arguments.iter().all(|it| it.passed.is_none());
        let rule: Option<TokenStream> = if checks_rule { rule::as_rule(callee, args.len()) } else { None };
        let shim: Shim = Shim {
            function: rule.unwrap_or_else(|| code!(@span=> __k::relation(&#path))),
            call: real_call(&arguments, span, parentheses),
            arity: args.len(),
            checks: self.argument_checks(&arguments, known.is_none_or(|known| !known.type_parameters.is_empty())),
            span,
        };
        let target: Target = match self.relation {
            Some(_) => Target::Link(self.links.add(&self.site(span, &[]), &path, shim)),
            None => Target::Captured(self.capture_callee(callee, shim)),
        };
        Goal::Call(Call { target, args })
    }

    /// Outside a relation the callee may be a local or generic, so its shim is a closure that the goal captures.
    fn capture_callee(&mut self, callee: &Path, shim: Shim) -> Var {
        let (span, call) = (shim.span, &shim.call);
        let call = code!(@span=> __k::callee(__k::function_type(&__relation.0), move |__args| #call));
        let value: TokenStream = Shim { call, ..shim }.block();
        if self.captures.len() > MANY_CAPTURES
            && let Some(earlier) = self.scope.captured(callee, Role::Callee)
        {
            self.checks.push(code!(let _ = #value;));
            return earlier;
        }
        let (site, link) = (self.site(span, &[]), self.local("LINK"));
        let (var, holder) = self.capture_object(&spelling(&callee.last));
        self.setup.push(code! {
            static #link: __k::Link = __k::Link::open(#site);
            let #holder = #link.capture(#value);
        });
        self.scope.note_captured(callee, Role::Callee, var);
        var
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
        let (mut ty, at, span) = (local("type", at), number(at), argument.span(parentheses));
        ty.set_span(ty.span().located_at(span));
        match argument.passed {
            Some(_) => code!(@span=> __args.argument(#at, #ty)),
            None => code!(@span=> __args.term(#at, #ty)),
        }
    });
    let terms = grouped(Delimiter::Parenthesis, Span::mixed_site().located_at(parentheses), code!(#(#terms),*));
    // The function is in a tuple: were it no function, the error would show a variable's name, but not a field's.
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
    /// Each after the text of its function and its call, by which a later call finds it.
    shims: Vec<(String, Shim)>,
    /// For each set of checks that a shim has, the shim's position and the text of the checks.
    checked: BTreeSet<String>,
}

impl Links {
    /// Adds the link of a call of `path`, and gives an expression that names it.
    fn add(&mut self, site: &TokenStream, path: &TokenStream, mut shim: Shim) -> TokenStream {
        let (span, text) = (shim.span, format!("{}{}", shim.function, shim.call));
        let checks: Vec<TokenStream> = std::mem::take(&mut shim.checks);
        let at: usize = self.shims.iter().position(|(known, _)| *known == text).unwrap_or(self.shims.len());
        if at == self.shims.len() {
            self.shims.push((text, shim));
        }
        // Calls often have arguments of the same types.
        if self.checked.insert(format!("{at} {}", code!(#(#checks)*))) {
            let (_, shared) = &mut self.shims[at];
            shared.checks.extend(checks);
        }
        let (name, position) = (local("call", at), number(self.links.len()));
        self.links.push(code!(@span=> __k::fixed_link(#site, __k::type_getter(&#path), #name)));
        code!(__LINKS[#position])
    }

    pub(super) fn into_items(self) -> TokenStream {
        if self.links.is_empty() {
            return TokenStream::new();
        }
        // Named functions, not closures: rustc counts its closure shims along a chain of calls, and would reach its
        // recursion limit on a long one.
        let shims = self.shims.iter().enumerate().map(|(at, (_, shim))| {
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
