//! Lowering the Rust code that runs during the search.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::quote;
use syn::spanned::Spanned;

use super::Lowering;
use super::exits::{attempted, fallible};
use super::purity::{Shape, shape};
use super::scope::{Name, Role};
use super::types::{kind_of_type, meeting, never_run};
use crate::ir::{Goal, Native, Purity, Shortcut, Task, Term, Var};
use crate::syntax::ast::{self, Binding, GoalKind, spelling};
use crate::syntax::{expression, unwrapped};
use crate::tokens::{code, grouped, local, number, with_value};

/// The Rust code under one outermost `project!` or the like. Outside a relation it becomes one closure, so that its
/// pieces can share what they capture.
pub struct Pieces {
    captured: Option<(Var, Ident)>,
    code: Vec<TokenStream>,
}

impl Term {
    /// Stands where a piece gives no value. Unlike a blank, it costs nothing to build.
    const NO_RESULT: Self = Self::Wildcard;
}

/// What a piece of Rust code gives, with the code as it was written if that may be plain arithmetic.
enum Gives<'t> {
    /// Only that the projected variables convert.
    Nothing,
    Verdict(&'t TokenStream),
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
            let unread = names.iter().any(|name| !read_at_once.iter().any(|(text, _)| *text == spelling(&name.token)));
            let check = unread.then(|| this.piece(&names, Gives::Nothing, &code!(__k::Output::verdict(|| true)), span));
            let goals = check.into_iter().chain([this.goal(body)]).collect();
            this.scope.leave(depth);
            Goal::All(goals)
        });
        let names = self.without_contexts(names, &goal);
        if !waits {
            return self.reading(names.iter().map(|name| name.var).collect(), goal, span);
        }
        self.when_ground(names.iter().map(|name| name.var).collect(), self.closure(first_inner, None, goal), span)
    }

    fn projection(&mut self, binding @ Binding { name: token, ty, .. }: &Binding) -> Name {
        if binding.is_context {
            return self.context(binding);
        }
        let (spelled, span) = (spelling(token), token.span());
        let var = match self.scope.resolve(&spelled) {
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
        if let (Some(ty), Some(declared)) = (ty, &self.scope[var].kind) {
            let meeting = meeting(declared, &kind_of_type(ty), span);
            self.checks.push(code!(#meeting;));
        }
        let projected = ty.clone().or_else(|| self.scope[var].ty.clone()).unwrap_or_else(|| code!(__k::Term));
        Name { token: token.clone(), var, projected: Some(projected) }
    }

    pub(super) fn verdict(&mut self, test: &TokenStream, span: Span) -> Goal {
        let names = self.names_in(test);
        let output = with_closure(test, &code!(_), |test| code!(@span=> __k::Tested::by(#test).verdict()));
        self.piece(&names, Gives::Verdict(test), &output, span)
    }

    pub(super) fn rust_goal(&mut self, goal: &TokenStream, start: Span, span: Span) -> Goal {
        let (names, shape) = (self.names_in(goal), shape(goal));
        let goal = with_arguments_cast(goal, start, &names);
        let output = with_closure(&goal, &code!(__k::Goal), |goal| code!(@span=> __k::Output::goal(#goal)));
        let piece = self.piece(&names, Gives::Goal(shape), &output, span);
        Goal::All(vec![Goal::Suspend, piece])
    }

    pub(super) fn each(&mut self, item: Term, tries: bool, iterator: &TokenStream, span: Span) -> Goal {
        let names = self.names_in(iterator);
        let value = if tries { code!(@span=> __item?) } else { code!(@span=> __item) };
        let of_items = code!(@span=> for __item in (#iterator) { __k::same(__kind, __k::kind_of(&#value)) });
        let kind = self.kind_when_reached(&names, &of_items, &code!(()));
        let source = self.scope.hidden("item");
        self.scope[source].kind = Some(kind);
        self.check_pair(&item, &Term::Var(source, span));
        // The compiler warns only of tokens that seem to be the user's.
        let vetted = Ident::new("__iterated", span.located_at(iterator.span()));
        let vetted = code!(@iterator.span()=> __k::Given(#iterator).#vetted());
        let looping = code! {@span=>
            use __k::Iterated as _;
            for __item in #vetted {
                let __given = __yielder.give(#value);
                __given.await
            }
        };
        let (items, looping) = match fallible(&looping, &code!(())) {
            Some(looping) => (code!(@span=> fallible_items), looping),
            None => (code!(@span=> items), looping),
        };
        let (owning, lending) = self.owned_contexts(&names);
        let output = code!(@span=> #owning __k::Output::#items(move |__yielder| async move { #lending #looping }));
        let gives = Gives::Items(item, shape(&unwrapped(iterator)));
        Goal::All(vec![Goal::Suspend, self.piece(&names, gives, &output, span).doing(Task::Each)])
    }

    /// A variable that gets the value of `expression` just before the goal that is being lowered.
    pub(super) fn evaluate_when_reached(&mut self, expression: &TokenStream, span: Span) -> Var {
        let (names, var) = (self.names_in(expression), self.scope.hidden("value"));
        let (kind, ty) = (with_value(expression, span, &code!(@span=> __k::kind_of)), code!(__k::Evaluated));
        self.scope[var].kind = Some(self.kind_when_reached(&names, &code!(__k::same(__kind, #kind)), &ty));
        let value = with_value(expression, span, &code!(@span=> __k::Output::value));
        let evaluation =
            self.piece(&names, Gives::Value(var, expression), &attempted(&value, &ty).unwrap_or(value), span);
        self.evaluations.push(evaluation);
        var
    }

    /// An expression for the `__kind` that `check` infers, with `names` bound. A `return` in it gives a `returned`.
    fn kind_when_reached(&self, names: &[Name], check: &TokenStream, returned: &TokenStream) -> TokenStream {
        let mut statements = self.bindings(names, |_, _| code!(__k::conjure()));
        let fallible = fallible(&code!(#check; __k::conjure()), returned);
        statements.push(fallible.map_or_else(|| code!(#check;), |body| code!(let _ = || #body;)));
        let inference = never_run(&statements);
        code!({ let __kind = __k::of(); #inference __kind })
    }

    /// The logic variables that `code` mentions, and then the contexts.
    fn names_in(&mut self, code: &TokenStream) -> Vec<Name> {
        let mut names: Vec<Name> = Vec::new();
        for (text, token) in mentions(code) {
            if let Some(name) = self.scope.resolve(&text).filter(|name| names.iter().all(|known| known.var != name.var))
                && !self.scope[name.var].is_context
            {
                names.push(Name { token: token.unwrap_or(name.token), ..name });
            }
        }
        names.extend(self.contexts_in(code));
        names
    }

    /// Statements that bind `names` for Rust code. `value` takes a position and whether the name there is projected.
    fn bindings(&self, names: &[Name], value: impl Fn(usize, bool) -> TokenStream) -> Vec<TokenStream> {
        let bind = |(at, Name { token, projected, .. }): (usize, &Name)| {
            let (ty, value) = (projected.clone().unwrap_or_else(|| code!(__k::Term)), value(at, projected.is_some()));
            code!(let #token: #ty = #value; let _ = &#token;)
        };
        names.iter().enumerate().map(bind).collect()
    }

    /// A goal that runs `output`, an expression of type `Result<Output, Error>`.
    fn piece(&mut self, names: &[Name], gives: Gives<'_>, output: &TokenStream, span: Span) -> Goal {
        let (contexts, names): (Vec<Name>, Vec<Name>) =
            names.iter().cloned().partition(|name| self.scope[name.var].is_context);
        let bindings = self.bindings(&names, |at, projected| {
            let at = number(at);
            if projected { code!(@span=> __args.value(#at)?) } else { code!(__args.term(#at, __k::of())) }
        });
        let reads_context = !contexts.is_empty();
        let contexts = self.borrowed_contexts(&contexts);
        let vars: Vec<Var> = names.iter().map(|name| name.var).collect();
        let site = self.site(span, &vars);
        let result = match &gives {
            Gives::Value(var, _) => Term::var(*var),
            Gives::Items(item, _) => item.clone(),
            Gives::Nothing | Gives::Verdict(_) | Gives::Goal(_) => Term::NO_RESULT,
        };
        let mut args: Vec<Term> = [result].into_iter().chain(vars.into_iter().map(Term::var)).collect();
        let (end, is_pure) = (args.len(), self.relation.is_some_and(|relation| relation.is_pure));
        // Outside a relation, the closure of the pieces follows.
        let (count, mut scalars) = (end + usize::from(self.relation.is_none()), Vec::new());
        let mut shortcut = None;
        let written: Option<TokenStream> = match gives {
            Gives::Nothing => Some(code!((true))),
            Gives::Verdict(written) | Gives::Value(_, written) => Some(written.clone()),
            Gives::Goal(_) | Gives::Items(..) => None,
        };
        if let Some(written) = &written {
            let is_test = !matches!(gives, Gives::Value(..));
            let arithmetic = (!reads_context).then(|| self.arithmetic(written, &names, count, is_test)).flatten();
            let is_test = is_test && names.iter().all(|name| name.projected.is_some());
            let (found, more) = arithmetic.unwrap_or((Shortcut::Code { is_pure, is_test }, Vec::new()));
            (shortcut, scalars) = (Some(found), more);
        }
        let is_arithmetic: bool = matches!(shortcut, Some(Shortcut::Test(_) | Shortcut::Value(_)));
        let reads_search: bool = reads_context || names.iter().any(|name| name.projected.is_some());
        let purity: Purity = match gives {
            _ if is_pure || is_arithmetic => Purity::Pure,
            Gives::Nothing => Purity::Pure,
            _ if reads_search => Purity::Effectful,
            Gives::Goal(Shape::Name | Shape::Call) => Purity::Harmless,
            Gives::Items(_, Shape::Name | Shape::Range | Shape::Literals) => Purity::Harmless,
            _ => Purity::Effectful,
        };
        let is_effectful: bool = matches!(purity, Purity::Effectful);
        let is_lasting: bool = purity == Purity::Pure || matches!(gives, Gives::Items(_, Shape::Range));
        let note: Option<TokenStream> = (!is_lasting).then(|| code!(__args.note_impure();));
        let code = code!({ #note #(#bindings)* #contexts #output });
        let step = if self.relation.is_some() {
            code!(__search.run_rust(&#site, __words[0], &__words[1..], #is_pure, #is_effectful, |__args| #code))
        } else {
            let (captured, piece) = self.add_piece(code, span);
            args.push(Term::var(captured));
            code!(__search.run_captured(&#site, __words[0], &__words[1..#end], #is_effectful, __words[#end], #piece))
        };
        args.extend(scalars);
        Goal::Native(Native { step, args, goal: None, task: Task::Once, purity, shortcut })
    }

    /// Puts `code` in the closure for the pieces, and gives the variable that holds that and the piece's number.
    fn add_piece(&mut self, code: TokenStream, span: Span) -> (Var, usize) {
        self.with_pieces(span, |this| {
            let captured =
                this.pieces.as_ref().and_then(|pieces| pieces.captured.clone()).unwrap_or_else(|| this.capture("code"));
            let pieces = this.pieces.get_or_insert(Pieces { captured: None, code: Vec::new() });
            let place = (captured.0, pieces.code.len());
            pieces.captured = Some(captured);
            pieces.code.push(code);
            place
        })
    }

    /// Runs `lower` with a closure open for its pieces: the one that is open already, or else a new one, whose
    /// captures are blamed on `span`.
    fn with_pieces<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        if self.pieces.is_some() {
            return lower(self);
        }
        self.pieces = Some(Pieces { captured: None, code: Vec::new() });
        let goal = lower(self);
        if let Some(Pieces { captured: Some((_, holder)), mut code }) = self.pieces.take() {
            let (last, numbers) = (code.pop(), (0..code.len()).map(number));
            self.moves.push(code! {@span=>
                let #holder = __k::Capture::code(move |__piece, __args| match __piece { #(#numbers => #code)* _ => #last });
            });
        }
        goal
    }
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
    let is_term =
        |ident: &Ident| names.iter().any(|name| name.projected.is_none() && spelling(&name.token) == spelling(ident));
    let (args, mut types) = (Vec::from_iter(call.stream()), Vec::new());
    // A comma between the bars of a closure separates no arguments.
    let has_closure = args.iter().any(|token| is_punct(token, '|'));
    let args = args.split_inclusive(|token| is_punct(token, ',')).map(|arg| match arg {
        [TokenTree::Ident(name), comma @ ..]
            if is_term(name) && !has_closure && comma.iter().all(|it| is_punct(it, ',')) =>
        {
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
    let is_called = callee.last().is_some_and(|last| !matches!(last, TokenTree::Punct(_)) || is_punct(last, '>'));
    // A statement before the call may give a variable's name to something else.
    let is_alone = !callee.iter().any(|token| is_punct(token, ';'));
    (call.delimiter() == Delimiter::Parenthesis && is_called && is_alone).then_some((call, callee))
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

/// The Rust code that runs first in `goal`, where that is plain to see.
fn first_code(goal: &ast::Goal) -> TokenStream {
    match &goal.kind {
        GoalKind::Verdict(code) | GoalKind::Unify(ast::Term::Path(_), ast::Term::Rust(code, _)) => code.clone(),
        GoalKind::All(goals) => goals.first().map(first_code).unwrap_or_default(),
        _ => TokenStream::new(),
    }
}

/// The words in `code` that may be variables: identifiers, with their tokens, and names in format strings.
pub(super) fn mentions(code: &TokenStream) -> Vec<(String, Option<Ident>)> {
    let (mut found, mut streams) = (Vec::new(), vec![code.clone()]);
    while let Some(stream) = streams.pop() {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let is = |at: usize, wanted: char| tokens.get(at).is_some_and(|token| is_punct(token, wanted));
        let joins =
            |at: usize| matches!(tokens.get(at), Some(TokenTree::Punct(punct)) if punct.spacing() == Spacing::Joint);
        for (at, token) in tokens.iter().enumerate() {
            let (one_back, two_back) = (at.wrapping_sub(1), at.wrapping_sub(2));
            let is_member = is(one_back, '.') && !is(two_back, '.');
            let is_in_path = is(two_back, ':') && joins(two_back) && is(one_back, ':')
                || is(at + 1, ':') && joins(at + 1) && is(at + 2, ':');
            let is_called = matches!(tokens.get(at + 1), Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis);
            match token {
                TokenTree::Group(group) => streams.push(group.stream()),
                TokenTree::Ident(name) if !(is_member || is_in_path || is_called) => {
                    found.push((spelling(name), Some(name.clone())))
                }
                TokenTree::Literal(literal) => {
                    let text = syn::parse2(quote!(#literal)).as_ref().map(syn::LitStr::value).unwrap_or_default();
                    found.extend(format_names(&text).map(|name| (name.to_owned(), None)));
                }
                _ => {}
            }
        }
    }
    found
}

/// Every name that `text` has if it is a format string: a value follows a `{`, and a width or precision precedes a `$`.
fn format_names(text: &str) -> impl Iterator<Item = &str> {
    let ends_name = |next: char| next.is_whitespace() || next.is_ascii_punctuation() && next != '_';
    let values = text.split('{').skip(1).filter_map(move |after| after.trim_start().split(ends_name).next());
    let counts = text.rsplit('$').skip(1).filter_map(move |before| before.rsplit(ends_name).next());
    // A zero before a width is a flag.
    values.chain(counts.map(|name| name.trim_start_matches('0')))
}
