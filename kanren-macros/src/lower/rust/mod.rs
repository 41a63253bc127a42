//! Lowering the Rust code that runs during the search: `pred!`, `rust!`, `each!` and `{ expression }`.
//!
//! Each such stretch of code is a *piece*, and becomes one step. A logic variable between the bars of `project!`,
//! `when!` or `pred!` is *projected*: the pieces inside see it as a Rust value. In a relation, a piece is written into
//! its step. Elsewhere it may use the Rust variables around the macro, so it goes into a captured closure.

mod exits;
pub mod moves;
mod names;
mod purity;
mod scan;
pub mod usage;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;

use super::arithmetic::Arithmetic;
use super::scope::{Name, Role};
use super::types::kind_of_type;
use super::{Lowering, as_terms};
use crate::ir::{Goal, Native, Purity, Shortcut, Task, Term, Var};
use crate::syntax::ast::{self, Binding, GoalKind, is_same_name, spelling};
use crate::syntax::{expression, referent_of, unwrapped};
use crate::tokens::{code, grouped, local, never_run, number, with_value};
use exits::{attempted, fallible};
use moves::Move;
pub use names::mentions;
use purity::{Shape, is_formula, shape};
use scan::is;

/// The Rust code under one outermost `project!` or the like. Outside a relation it becomes one closure, so that its
/// pieces can share what they capture.
#[derive(Default)]
pub struct Pieces {
    /// The variable for the closure and its holder, once there is a piece.
    captured: Option<(Var, Ident)>,
    code: Vec<TokenStream>,
}

/// What a piece of Rust code gives, with the code as it was written if that may be plain arithmetic.
enum Gives<'t> {
    /// Only that the projected variables convert.
    Nothing,
    /// The `bool` of a `pred!`.
    Truth(&'t TokenStream),
    Value(Var, &'t TokenStream),
    Goal(Shape),
    Items(Term, Shape),
}

impl Lowering<'_> {
    pub(super) fn project(&mut self, bindings: &[Binding], waits: bool, body: &ast::Goal, span: Span) -> Goal {
        let names: Vec<Name> = bindings.iter().map(|binding| self.projection(binding)).collect();
        let first_inner = self.scope.next_var();
        let goal = self.with_pieces(span, |this| {
            let depth = this.scope.depth();
            names.iter().for_each(|name| this.scope.bind(name.clone()));
            // The variables must convert even if no code reads them.
            let read_at_once = mentions(&first_code(body));
            let unread = names.iter().any(|name| !read_at_once.iter().any(|word| is_same_name(word, &name.token)));
            let mut goals: Vec<Goal> = Vec::new();
            if unread {
                goals.push(this.piece(&names, Gives::Nothing, &code!(__k::Output::verdict(|| true)), span));
            }
            goals.push(this.goal(body));
            this.scope.leave(depth);
            Goal::All(goals)
        });
        let vars: Vec<Var> = self.without_contexts(names, &goal);
        if waits {
            self.when_ground(vars, self.closure(first_inner, None, goal), span)
        } else {
            self.reading(vars, goal, span)
        }
    }

    /// The name that one binding between the bars makes: of a variable in scope, or else of a captured Rust value.
    fn projection(&mut self, binding @ Binding { name: token, ty, .. }: &Binding) -> Name {
        if binding.is_context {
            return self.context(binding);
        }
        let (spelled, span) = (spelling(token), token.span());
        let var = match self.scope.resolve(token) {
            Some(name) => name.var,
            None if self.relation.is_none() && spelled != "_" => {
                // It may be in the key of a `findall!` around, and then stands for a copy.
                let known: Option<Var> = self.scope.captured(&ast::Path::name(token.clone()), Role::Value);
                known.unwrap_or_else(|| self.capture_value(&code!(#token), &spelled, span))
            }
            None => {
                self.diagnostics
                    .error(span, format!("unknown variable `{token}`; name a logic variable that is in scope"));
                self.scope.hidden(&spelled)
            }
        };
        if let (Some(ty), Some(declared)) = (ty, self.scope[var].kind.clone()) {
            self.check_kinds(&declared, &kind_of_type(ty), span);
        }
        let unwritten = if self.scope[var].type_of_place.is_some() { code!(_) } else { code!(__k::Term) };
        let projected = ty.clone().or_else(|| self.scope[var].ty.clone()).unwrap_or(unwritten);
        Name { token: token.clone(), var, projected: Some(projected) }
    }

    /// The test of a `pred!`.
    pub(super) fn predicate(&mut self, test: &TokenStream, span: Span) -> Goal {
        let Some((names, barred)) = self.projected_in(test) else { return Goal::SUCCEED };
        let output = self.without_changes(test, &names, |stand_ins, test| {
            let test: TokenStream = after(&code!(#barred #stand_ins), test);
            with_closure(&test, &code!(_), |test| code!(@span=> __k::Tested::by(#test).verdict()))
        });
        self.piece(&names, Gives::Truth(test), &output, span)
    }

    /// `rust!(goal)`, whose code is at `start`.
    pub(super) fn rust_goal(&mut self, goal: &TokenStream, start: Span, span: Span) -> Goal {
        let names = self.names_in(goal);
        let output = self.without_changes(goal, &names, |stand_ins, goal| {
            let goal = after(stand_ins, &with_arguments_cast(goal, start, &names));
            with_closure(&goal, &code!(__k::Goal), |goal| code!(@span=> __k::Output::goal(#goal)))
        });
        Goal::All(vec![Goal::Suspend, self.piece(&names, Gives::Goal(shape(goal)), &output, span)])
    }

    /// `each!(item, iterator)`. The loop is an `async` block that pauses after each item.
    pub(super) fn each(&mut self, item: Term, tries: bool, iterator: &TokenStream, span: Span) -> Goal {
        let names = self.names_in(iterator);
        let value = if tries { code!(@span=> __item?) } else { code!(@span=> __item) };
        let for_each = |iterator: &TokenStream, body: TokenStream| {
            let checked = code!(@iterator.span()=> __k::Given(#iterator).__iterated());
            code!(@span=> {
                use __k::Iterated as _;
                #[allow(for_loops_over_fallibles)] for __item in #checked { #body }
            })
        };
        let of_item: TokenStream = with_value(&value, span, &code!(@span=> __k::kind_of));
        let of_items = for_each(iterator, code!(@span=> __k::same(__kind, #of_item)));
        let (kind, source) = (self.kind_when_reached(&names, &of_items, &code!(())), self.scope.hidden("item"));
        self.scope[source].kind = Some(kind);
        let shape: Shape = shape(&unwrapped(iterator));
        self.scope[source].result_check = (shape != Shape::Range).then(|| iterator.span());
        self.check_facing(&item, &Term::Var(source, span), false);
        self.check_pair(&item, &Term::Var(source, span));
        let (owning, mut lending) = self.owned_contexts(&names);
        // The future owns the values that references between the bars point to.
        lending.extend(names.iter().filter(|name| !self.scope[name.var].is_context).filter_map(lend_value));
        let output = self.without_changes(iterator, &names, |stand_ins, iterator| {
            let looping = for_each(iterator, code!(@span=> let __given = __yielder.give(#value); __given.await));
            let (items, looping) = match fallible(&looping, &code!(())) {
                Some(looping) => (code!(@span=> fallible_items), looping),
                None => (code!(@span=> items), looping),
            };
            code!(@span=> #owning __k::Output::#items(move |__yielder| async move { #lending #stand_ins #looping }))
        });
        Goal::All(vec![Goal::Suspend, self.piece(&names, Gives::Items(item, shape), &output, span).doing(Task::Each)])
    }

    /// The term for `{ expression }`. In a relation and under `project!` or the like, it gets its value just before the
    /// goal that is being lowered; elsewhere, when the goal is built.
    pub(super) fn rust_value(&mut self, expression: &TokenStream, span: Span) -> Term {
        let Some((names, barred)) = self.projected_in(expression) else { return Term::Blank };
        let given_to = |expression: &TokenStream, function: TokenStream| {
            after(&barred, &with_value(expression, span, &code!(@span=> __k::#function)))
        };
        let var: Var = if self.relation.is_none() && self.pieces.is_none() {
            self.bind_capture(&given_to(expression, code!(@span=> capture)), "value")
        } else {
            let (var, ty) = (self.scope.hidden("value"), code!(__k::Evaluated));
            let kind = given_to(expression, code!(@span=> kind_of));
            self.scope[var].kind = Some(self.kind_when_reached(&names, &code!(__k::same(__kind, #kind)), &ty));
            let output = self.without_changes(expression, &names, |stand_ins, expression| {
                let value = after(stand_ins, &given_to(expression, code!(@span=> Output::value)));
                attempted(&value, &ty).unwrap_or(value)
            });
            let evaluation = self.piece(&names, Gives::Value(var, expression), &output, span);
            self.evaluations.push(evaluation);
            var
        };
        self.expect_no_result(var, expression, span);
        Term::Var(var, span)
    }

    /// An expression for the `__kind` that `check` infers, with `names` bound. A `return` in it gives a `returned`.
    fn kind_when_reached(&self, names: &[Name], check: &TokenStream, returned: &TokenStream) -> TokenStream {
        let mut statements = self.bindings(names, |_, _| code!(__k::conjure()));
        let fallible = fallible(&code!(#check; __k::conjure()), returned);
        statements.push(fallible.map_or_else(|| code!(#check;), |body| code!(let _ = || #body;)));
        let inference = never_run(&statements);
        code!({ let __kind = __k::of(); #inference __kind })
    }

    /// Statements that bind `names` for Rust code. `value` gives the expression for a name at a position.
    fn bindings(&self, names: &[Name], value: impl Fn(usize, &Name) -> TokenStream) -> Vec<TokenStream> {
        let bind = |(at, name @ Name { token, projected, var }): (usize, &Name)| {
            let (ty, value) = (projected.clone().unwrap_or_else(|| code!(__k::Term)), value(at, name));
            if let Some(target) = projected.as_ref().and_then(referent_of).filter(|_| !self.scope[*var].is_context) {
                let (owner, lend) = (local("owner", var.0), lend_value(name));
                return code!(let #owner: <#target as ::std::borrow::ToOwned>::Owned = #value; #lend);
            }
            let Some(place) = self.scope[*var].type_of_place.as_ref().filter(|_| name.has_type_of_place()) else {
                return code!(let #token: #ty = #value; let _ = &#token;);
            };
            // The type of a Rust integer may be open yet. Without the tuple, a `?` would have it fall back to `!`.
            code! {
                let (#token,) = #value;
                __k::same(__k::parts::type_of(&#token), __k::parts::ask(#place).projected());
            }
        };
        names.iter().enumerate().map(bind).collect()
    }

    /// A goal that runs `output`, an expression of type `Result<Output, Error>`, with `names` bound.
    ///
    /// The goal's arguments are its result, the logic variables among `names`, the closure of the pieces if it is
    /// outside a relation, and the scalars that its arithmetic captures.
    fn piece(&mut self, names: &[Name], gives: Gives<'_>, output: &TokenStream, span: Span) -> Goal {
        let (contexts, names): (Vec<Name>, Vec<Name>) =
            names.iter().cloned().partition(|name| self.scope[name.var].is_context);
        let bindings = self.bindings(&names, |at, name| {
            let at = number(at);
            match name.projected {
                Some(_) if name.has_type_of_place() => code!(@span=> __args.value(#at).map(|__value| (__value,))?),
                Some(_) => code!(@span=> __args.value(#at)?),
                None => code!(__args.term(#at, __k::of())),
            }
        });
        let reads_context = !contexts.is_empty();
        let contexts = self.borrowed_contexts(&contexts);
        let vars: Vec<Var> = names.iter().map(|name| name.var).collect();
        let site = self.site(span, &vars);
        let result = match &gives {
            Gives::Value(var, _) => Term::var(*var),
            Gives::Items(item, _) => item.clone(),
            // There is no result. Unlike a blank, a wildcard costs nothing to build.
            Gives::Nothing | Gives::Truth(_) | Gives::Goal(_) => Term::Wildcard,
        };
        let mut args: Vec<Term> = as_terms(&vars);
        args.insert(0, result);
        let (end, is_pure) = (args.len(), self.relation.is_some_and(|relation| relation.is_pure));
        let written: Option<TokenStream> = match gives {
            Gives::Nothing => Some(code!((true))),
            Gives::Truth(written) | Gives::Value(_, written) => Some(written.clone()),
            Gives::Goal(_) | Gives::Items(..) => None,
        };
        let gives_value: bool = matches!(gives, Gives::Value(..));
        let count: usize = if self.relation.is_some() { end } else { end + 1 };
        let arithmetic: Option<Arithmetic> = match &written {
            Some(written) if !reads_context => self.arithmetic(written, &names, count, !gives_value),
            _ => None,
        };
        let is_inline: bool = arithmetic.is_some();
        let (shortcut, scalars, may_panic) = match arithmetic {
            Some(Arithmetic { shortcut, scalars, may_panic }) => (Some(shortcut), scalars, may_panic),
            None => {
                let is_test: bool = !gives_value && names.iter().all(|name| name.projected.is_some());
                (written.as_ref().map(|_| Shortcut::Code { is_pure, is_test }), Vec::new(), None)
            }
        };
        let is_arithmetic: bool = is_inline
            || !reads_context && names.iter().any(Name::has_type_of_place) && written.as_ref().is_some_and(is_formula);
        let reads_search: bool = reads_context || names.iter().any(|name| name.projected.is_some());
        let purity: Purity = match gives {
            _ if is_pure || is_arithmetic => Purity::Pure,
            Gives::Nothing => Purity::Pure,
            _ if reads_search => Purity::Effectful,
            Gives::Goal(Shape::Name | Shape::Call) => Purity::Harmless,
            Gives::Items(_, Shape::Name | Shape::Range | Shape::Literals) => Purity::Harmless,
            _ => Purity::Effectful,
        };
        // An explanation must not run effectful code on new inputs. Arithmetic that may panic on them counts.
        let is_effectful: TokenStream = match may_panic {
            Some(may_panic) => code!(__search.has_journal() && #may_panic),
            None => (purity == Purity::Effectful).into_token_stream(),
        };
        // Any other code may give something else next time, so a table that has run it is not kept for later runs.
        let is_lasting: bool = purity == Purity::Pure || matches!(gives, Gives::Items(_, Shape::Range));
        let note: Option<TokenStream> = (!is_lasting).then(|| code!(__args.note_impure();));
        let code = code!({ #note #(#bindings)* #contexts #output });
        let step = if self.relation.is_some() {
            // Arithmetic comes here only with an unusual value.
            let call: TokenStream = code! {
                __k::RustCall {
                    site: &#site, result: __words[0], args: &__words[1..], is_pure: #is_pure,
                    is_effectful: __is_effectful
                }
            };
            code!(__search.run_rust::<#is_inline, _>(#call, |__args| #code))
        } else {
            let (captured, piece) = self.add_piece(code, span);
            args.push(Term::var(captured));
            code!(__search.run_captured(&#site, __words[0], &__words[1..#end], __is_effectful, __words[#end], #piece))
        };
        let step: TokenStream = code!({ let __is_effectful = #is_effectful; #step });
        args.extend(scalars);
        Goal::Native(Native { step, args, goal: None, task: Task::Once, purity, shortcut })
    }

    /// Puts `code` in the closure for the pieces, and gives the variable for that closure and the piece's number.
    fn add_piece(&mut self, code: TokenStream, span: Span) -> (Var, usize) {
        self.with_pieces(span, |this| {
            let mut pieces: Pieces = this.pieces.take().unwrap_or_default();
            let &mut (var, _) = pieces.captured.get_or_insert_with(|| this.capture_object("code"));
            let number: usize = pieces.code.len();
            pieces.code.push(code);
            this.pieces = Some(pieces);
            (var, number)
        })
    }

    /// Runs `lower` with a closure open for its pieces: the one that is open already, or else a new one, whose
    /// captures are blamed on `span`.
    fn with_pieces<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        if self.pieces.is_some() {
            return lower(self);
        }
        self.pieces = Some(Pieces::default());
        let goal = lower(self);
        if let Some(Pieces { captured: Some((_, holder)), mut code }) = self.pieces.take() {
            let (last, numbers) = (code.pop(), (0..code.len()).map(number));
            let mut words = names::rust_variables(&code!(#(#code)* #last));
            words.retain(|word| !self.scope.has_spelling(word));
            let capture: TokenStream = code! {@span=>
                __k::Capture::code(move |__piece, __args| match __piece { #(#numbers => #code)* _ => #last })
            };
            self.moves.push(Move { holder, capture, words, span });
        }
        goal
    }
}

/// If Rust code sees `name` as a reference: a statement that borrows it from its owner.
fn lend_value(Name { token, var, projected }: &Name) -> Option<TokenStream> {
    let (owner, ty) = (local("owner", var.0), projected.as_ref().filter(|ty| referent_of(ty).is_some())?);
    Some(code!(let #token: #ty = ::core::borrow::Borrow::borrow(&#owner); let _ = &#token;))
}

/// `expression`, with `statements` before it.
fn after(statements: &TokenStream, expression: &TokenStream) -> TokenStream {
    if statements.is_empty() { expression.clone() } else { code!({ #statements (#expression) }) }
}

/// What `take` makes of a closure that gives the value of `code`, of type `ty`.
fn with_closure(code: &TokenStream, ty: &TokenStream, take: impl Fn(TokenStream) -> TokenStream) -> TokenStream {
    let Some(value) = attempted(code, ty) else { return take(code!(|| #code)) };
    let taken = take(code!(|| __value));
    code!(let __value = #value; #taken)
}

/// `code` as one expression. If it is a call, the logic variables that are whole arguments of it are cast, so that they
/// fit parameters of any type, as they do in a goal's own calls.
fn with_arguments_cast(code: &TokenStream, span: Span, names: &[Name]) -> TokenStream {
    let tokens: Vec<TokenTree> = code.clone().into_iter().collect();
    let Some((call, callee)) = outermost_call(&tokens) else { return expression(code.clone(), span) };
    let is_term = |ident: &Ident| names.iter().any(|name| name.projected.is_none() && is_same_name(&name.token, ident));
    let (args, mut types) = (Vec::from_iter(call.stream()), Vec::new());
    // A comma between the bars of a closure separates no arguments.
    let has_closure = args.iter().any(|token| is(token, "|"));
    let args = args.split_inclusive(|token| is(token, ",")).map(|arg| match arg {
        [TokenTree::Ident(name), comma @ ..] if is_term(name) && !has_closure && comma.iter().all(|it| is(it, ",")) => {
            let ty = local("type", types.len());
            types.push(ty.clone());
            code!(@name.span()=> __k::typed(::core::clone::Clone::clone(&#name), #ty) #(#comma)*)
        }
        other => other.iter().cloned().collect(),
    });
    let call = grouped(Delimiter::Parenthesis, call.span(), args.collect());
    let call = expression(quote!(#(#callee)* #call), span);
    if types.is_empty() {
        return call;
    }
    // Where the callee is generic, asking for the kind leaves the term without a type.
    code!(@span=> { #(let #types = __k::of();)* let __goal = #call; #(#types.kind();)* __goal })
}

/// The arguments of the call that `tokens` are, and all that comes before them.
fn outermost_call(tokens: &[TokenTree]) -> Option<(&Group, &[TokenTree])> {
    let [callee @ .., TokenTree::Group(call)] = tokens else { return None };
    let is_called = callee.last().is_some_and(|last| !matches!(last, TokenTree::Punct(_)) || is(last, ">"));
    // A statement before the call may give a variable's name to something else.
    let is_alone = !callee.iter().any(|token| is(token, ";"));
    (call.delimiter() == Delimiter::Parenthesis && is_called && is_alone).then_some((call, callee))
}

/// The Rust code that runs first in `goal`, where that is plain to see.
fn first_code(goal: &ast::Goal) -> TokenStream {
    match &goal.kind {
        GoalKind::Predicate(code) | GoalKind::Unify(ast::Term::Path(_), ast::Term::Rust(code, _)) => code.clone(),
        GoalKind::Call { args, .. } => {
            match args.iter().find(|arg| !matches!(arg, ast::Term::Path(_) | ast::Term::Literal(..))) {
                Some(ast::Term::Rust(code, _)) => code.clone(),
                _ => TokenStream::new(),
            }
        }
        GoalKind::All(goals) => goals.first().map(first_code).unwrap_or_default(),
        _ => TokenStream::new(),
    }
}
