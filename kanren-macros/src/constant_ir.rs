//! Describes a body as constant data, for `any_order`, `explain` and the other ways to watch a query. The engine's
//! `search/encoded.rs` has the format.
//!
//! Rust code must be compiled only once, so each native step moves into a function that the description and the
//! compiled step both call. That is the one change made to the goal: its tests and native steps become calls of those functions.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Ident, Span, TokenStream};

use crate::ir::{Call, Closure, Data, Field, Form, Goal, Literal, Native, Path, Source, Target, Task, Term, Var, Vars};
use crate::tokens::{case, code, inlined, local, name_hash, with_constant};

/// How many variables the engine's `Source::scope` has room for.
const SCOPE_BITS: usize = 56;
/// In a body with more compounds than this, the optimiser decides which functions to inline, and so compiles most just once.
const MAX_INLINED: usize = 6;

/// Items that declare `__IR`. There is a variable for each of `names`, and `inputs` take the arguments.
pub fn constant_ir(goal: &mut Goal, names: &[&str], inputs: impl Iterator<Item = Var>, is_tabled: bool) -> TokenStream {
    let (inputs, mut mentions) = (Vec::from_iter(inputs), Mentions::new());
    count_mentions(goal, &mut mentions);
    let mut writer = IrWriter { mentions, reached: inputs.iter().copied().collect(), ..IrWriter::default() };
    writer.text(&names.join(" "));
    writer.vars(&inputs);
    writer.byte(is_tabled.into());
    writer.number(names.len() as u64);
    writer.goal(goal);
    let IrWriter { bytes, references, path_functions, functions, compounds, .. } = writer;
    let inlined: Option<TokenStream> = (compounds <= MAX_INLINED).then(inlined);
    let bytes = proc_macro2::Literal::byte_string(&bytes);
    code! {
        #path_functions
        #(#inlined #functions)*
        static __IR: __k::EncodedIr = __k::EncodedIr {
            is_library: __k::EncodedIr::is_library(::core::module_path!()),
            bytes: #bytes,
            references: &[#(__k::Reference::#references),*],
            decoded: ::std::sync::OnceLock::new(),
        };
    }
}

/// The name of the function that gives the `Case` of a constructor, or else the word for a path's value. Steps call it too.
pub fn path_function(path: &Path, has_fields: bool) -> Ident {
    let mut hasher = DefaultHasher::new();
    (path.tokens.to_string(), has_fields).hash(&mut hasher);
    Ident::new(&format!("__path_{:x}", hasher.finish()), Span::mixed_site())
}

/// The name of the static `CachedKey` for a constructor, if steps need no more of it than its key.
pub fn cached_key(data: &Data) -> Option<Ident> {
    if !data.is_positional() || data.captured.is_some() {
        return None;
    }
    let function: String = path_function(&data.constructor.path, true).to_string();
    Some(Ident::new(&format!("{}_KEY", function.to_uppercase()), Span::mixed_site()))
}

#[derive(Default)]
struct IrWriter {
    bytes: Vec<u8>,
    /// Variants of the engine's `Reference`.
    references: Vec<TokenStream>,
    /// The functions that the tests and the native steps have moved into.
    functions: Vec<TokenStream>,
    /// The functions that evaluate constants and constructors, and the statics that cache keys.
    path_functions: TokenStream,
    /// How many the body's terms have, as a measure of its size.
    compounds: usize,
    /// The names in `path_functions`.
    paths: Vec<Ident>,
    /// The counts for the whole body.
    mentions: Mentions,
    /// The variables that some goal may have reached before the one in hand, in whatever order goals run. The
    /// interpreter may just assign to any other that a unification meets.
    reached: Vars,
    /// Whether the terms in hand are the sides of a unification.
    is_unifying: bool,
}

/// How many goals mention each variable.
type Mentions = BTreeMap<Var, usize>;

fn count_mentions(goal: &Goal, mentions: &mut Mentions) {
    let (own, parts): (Vars, Vec<&Goal>) = match goal {
        Goal::All(goals) | Goal::Any(goals) => (Vars::new(), goals.iter().collect()),
        Goal::SoftCut { first, otherwise, .. } => (Vars::new(), vec![first, otherwise]),
        Goal::Written(_, goal) | Goal::Reads { goal, .. } => (Vars::new(), vec![goal]),
        Goal::Native(Native { goal: Some(closure), .. }) => (goal.uses(), vec![&closure.body]),
        _ => (goal.uses(), Vec::new()),
    };
    own.into_iter().for_each(|var| *mentions.entry(var).or_default() += 1);
    parts.into_iter().for_each(|part| count_mentions(part, mentions));
}

/// The letter of the engine's `Flow`, for a conjunction or a disjunction: it starts a step, runs inline, or ends the step.
fn flow(goal: &Goal) -> u8 {
    match goal {
        Goal::Any(arms) if arms.len() > 1 => b's',
        _ if goal.is_inline() => b'i',
        _ => b'e',
    }
}

impl IrWriter {
    fn byte(&mut self, byte: u8) -> &mut Self {
        self.bytes.push(byte);
        self
    }

    fn number(&mut self, value: u64) -> &mut Self {
        if value < 0x80 { self.byte(value as u8) } else { self.byte(value as u8 | 0x80).number(value >> 7) }
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.number(text.len() as u64).bytes.extend(text.as_bytes());
        self
    }

    fn var(&mut self, var: Var) -> &mut Self {
        self.number(var.0 as u64)
    }

    fn vars(&mut self, vars: &[Var]) -> &mut Self {
        vars.iter().fold(self.number(vars.len() as u64), |this, &var| this.var(var))
    }

    fn reference(&mut self, reference: TokenStream) -> &mut Self {
        self.references.push(reference);
        self
    }

    fn goal(&mut self, goal: &mut Goal) -> &mut Self {
        let flow: u8 = flow(goal);
        self.note_shared(goal);
        match goal {
            Goal::Unify(left, right) => {
                // The interpreter goes through a variable on the left after the other side.
                self.is_unifying = true;
                match left {
                    Term::Var(var, _) if right.vars().contains(var) => self.byte(b'=').byte(b'v').var(*var),
                    _ => self.byte(b'=').pattern(left),
                };
                self.pattern(right).is_unifying = false;
                self
            }
            Goal::Differ(left, right) => self.byte(b'!').pattern(left).pattern(right),
            Goal::Test { call, args, opposite, .. } => self.byte(b't').test(call, args, opposite.as_ref()),
            Goal::OpenScope => self.byte(b'o'),
            Goal::Suspend => self.byte(b's'),
            Goal::Call(call) | Goal::Constraint(call) => self.call(call),
            Goal::Native(native) => self.byte(b'n').native(native),
            Goal::All(goals) if goals.len() == 1 => self.goal(&mut goals[0]),
            Goal::All(goals) => self.byte(b'&').goals(goals.iter_mut().collect()).byte(flow),
            Goal::Any(arms) => self.byte(b'|').goals(arms.iter_mut().collect()).byte(flow),
            Goal::SoftCut { flag, first, otherwise } => self.byte(b'?').var(*flag).goal(first).goal(otherwise),
            Goal::Written(source, goal) => self.byte(b'w').written(source, goal),
            Goal::Reads { site, vars, goal } => self.byte(b'r').reference(code!(Site(&#site))).vars(vars).goal(goal),
        }
    }

    /// If `goal` may run after the goals written behind it, or more than once, notes what it shares with others as reached.
    fn note_shared(&mut self, goal: &Goal) {
        match goal {
            Goal::Any(_) | Goal::SoftCut { .. } | Goal::Reads { .. } => {
                let mut own = Mentions::new();
                count_mentions(goal, &mut own);
                self.reached
                    .extend(own.into_iter().filter(|(var, count)| *count < self.mentions[var]).map(|(var, _)| var));
            }
            Goal::Native(Native { goal: Some(closure), .. }) => {
                self.reached.extend(closure.outer.iter().copied().chain(closure.parameter));
            }
            _ => {}
        }
    }

    fn goals(&mut self, goals: Vec<&mut Goal>) -> &mut Self {
        self.number(goals.len() as u64);
        goals.into_iter().fold(self, Self::goal)
    }

    fn written(&mut self, source: &Source, goal: &mut Goal) -> &mut Self {
        let flow: u8 = flow(goal);
        match (&source.form, goal) {
            (Form::Clause(patterns), Goal::All(goals)) => {
                let (head, body) = goals.split_at_mut(*patterns);
                let subject =
                    |goal: &Goal| if let Goal::Unify(Term::Var(var, _), _) = goal { Some(*var) } else { None };
                let subjects: Vec<Var> = head.iter().filter_map(subject).collect();
                let mut goals: Vec<&mut Goal> = head.iter_mut().filter(|goal| !goal.always_holds()).collect();
                self.byte(b'h').number(goals.len() as u64).vars(&subjects).place(source);
                goals.extend(body);
                self.byte(b'&').goals(goals).byte(flow)
            }
            (form, goal) => self.form(form).place(source).goal(goal),
        }
    }

    fn form(&mut self, form: &Form) -> &mut Self {
        let (letter, named): (u8, &[(String, Var)]) = match form {
            Form::Comparison => return self.byte(b'='),
            Form::Call(name) => return self.byte(b'c').text(name),
            Form::Clause(_) | Form::Choice => return self.byte(b'|'),
            Form::Rust => return self.byte(b'r'),
            Form::Not(named) => (b'!', named),
            Form::FindAll(named) => (b'f', named),
            Form::Other(named) => (b'o', named),
        };
        named.iter().fold(self.byte(letter).number(named.len() as u64), |this, (name, var)| this.text(name).var(*var))
    }

    fn place(&mut self, Source { text, takes_tokens, file, line, scope, .. }: &Source) -> &mut Self {
        let scope: u64 = scope.iter().filter(|var| var.0 < SCOPE_BITS).fold(0, |bits, var| bits | 1 << var.0);
        self.text(text).byte((*takes_tokens).into()).text(file).number(*line as u64).number(scope)
    }

    fn test(&mut self, call: &mut TokenStream, args: &[Term], opposite: Option<&TokenStream>) -> &mut Self {
        let name: Ident = self.function_name();
        self.functions.push(code! {
            fn #name(__search: &mut __k::Search, __words: &[__k::Word]) -> ::core::primitive::bool { #call }
        });
        *call = code!(#name);
        self.reference(code!(Test(#name))).patterns(args.iter().collect());
        match opposite {
            Some(call) => self.byte(1).reference(code!(Test(|__search, __words| #call))),
            None => self.byte(0),
        }
    }

    fn call(&mut self, Call { target, args }: &Call) -> &mut Self {
        match target {
            Target::Itself(_) => self.byte(b'b').reference(code!(Body(&__BODY))),
            Target::Link(link) => self.byte(b'l').reference(code!(Link(&#link))),
            Target::Captured(callee) => self.byte(b'c').var(*callee),
        };
        self.patterns(args.iter().collect())
    }

    fn native(&mut self, Native { step, args, goal, task, purity, .. }: &mut Native) -> &mut Self {
        let (name, count) = (self.function_name(), args.len());
        self.functions.push(code! {
            fn #name(__search: &mut __k::Search, __goal: __k::Frame, __words: &[__k::Word]) -> __k::Step {
                let __words = __k::words::<#count>(__words);
                #step
            }
        });
        let closure = if goal.is_some() { code!(__goal) } else { code!(__k::Frame::NONE) };
        *step = code!(#name(__search, #closure, &__words));
        if matches!(task, Task::Until) {
            self.reference(code!(Condition(&__CONDITION)));
        }
        self.text(&format!("{task:?}")).text(&format!("{purity:?}")).reference(code!(Native(#name)));
        match goal {
            Some(Closure { outer, parameter, body }) => self.byte(1).vars(outer).vars(parameter.as_slice()).goal(body),
            None => self.byte(0),
        };
        self.patterns(args.iter().collect())
    }

    fn patterns(&mut self, terms: Vec<&Term>) -> &mut Self {
        self.number(terms.len() as u64);
        terms.into_iter().fold(self, Self::pattern)
    }

    fn pattern(&mut self, term: &Term) -> &mut Self {
        self.compounds += usize::from(!term.children().is_empty());
        match term {
            Term::Blank => self.byte(b'_'),
            Term::Wildcard => self.byte(b'*'),
            Term::Var(var, _) => {
                let is_new: bool = self.reached.insert(*var) && self.is_unifying;
                self.byte(if is_new { b'n' } else { b'v' }).var(*var)
            }
            Term::Literal(Literal::Int(value), _) => self.byte(b'i').number(value.cast_unsigned()),
            Term::Literal(Literal::Float(bits), _) => self.byte(b'f').number(*bits),
            Term::Literal(Literal::Bool(value), _) => self.byte(b'b').byte((*value).into()),
            Term::Literal(Literal::Char(value), _) => self.byte(b'c').number((*value).into()),
            Term::Literal(Literal::String(text), _) => self.byte(b's').text(text),
            Term::Literal(Literal::Symbol(name), _) => self.byte(b':').text(name),
            Term::Constant(path) => {
                let function = self.define_once(path, false, |name| {
                    let value = with_constant(path, |value| code!(@path.span()=> __search.machine.constant(#value)));
                    code!(#[inline] fn #name(__search: &mut __k::Search) -> __k::Word { let __word = #value; __word })
                });
                self.byte(b'k').reference(code!(Constant(#function)))
            }
            Term::List(_, None, _) => self.byte(b'l').patterns(term.children()),
            Term::List(..) => self.byte(b'.').patterns(term.children()),
            Term::Tuple(..) => self.byte(b't').patterns(term.children()),
            Term::Data(data) => self.data(data),
        }
    }

    fn data(&mut self, data @ Data { constructor, captured, fields, wildcards }: &Data) -> &mut Self {
        if let Some(captured) = *captured {
            self.byte(b'd').var(captured);
        } else {
            let function = self.define_once(&constructor.path, true, |name| {
                let case = case(constructor);
                code!(#[inline] fn #name() -> __k::Case { #case })
            });
            if let Some(cache) = cached_key(data).filter(|cache| !self.paths.contains(cache)) {
                self.path_functions.extend(code!(static #cache: __k::CachedKey = __k::CachedKey::new(#function);));
                self.paths.push(cache);
            }
            self.byte(b'p').reference(code!(Case(#function)));
        }
        self.number(fields.len() as u64);
        for (field, term) in fields {
            match field {
                Field::Named(name) => self.byte(b'n').number(name_hash(name)),
                Field::Index(index, _) => self.byte(b'i').number(*index as u64),
                Field::FromEnd(after) => self.byte(b'e').number(*after as u64),
            };
            self.pattern(term);
        }
        self.byte((*wildcards).into())
    }

    /// The function that evaluates `path`, which `define` writes the first time.
    fn define_once(&mut self, path: &Path, has_fields: bool, define: impl FnOnce(&Ident) -> TokenStream) -> Ident {
        let name: Ident = path_function(path, has_fields);
        if !self.paths.contains(&name) {
            self.path_functions.extend(define(&name));
            self.paths.push(name.clone());
        }
        name
    }

    fn function_name(&self) -> Ident {
        local("shared", self.functions.len())
    }
}
