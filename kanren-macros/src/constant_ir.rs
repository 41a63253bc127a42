//! Describes a body as constant data, for `any_order`, `explain` and the other ways to watch a query.
//!
//! Rust code must be compiled only once, so each native step moves into a function that the description and the
//! compiled step both call.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Ident, Literal as Token, Span, TokenStream};
use quote::ToTokens;

use crate::ir::{Call, Closure, Data, Field, Form, Goal, Literal, Native, Path, Source, Target, Task, Term, Var, Vars};
use crate::tokens::{case, code, local, name_hash, number, with_constant};

/// How many variables the engine's `Source::scope` has room for.
const SCOPE_BITS: usize = 56;

/// Items that declare `__IR`. There is a variable for each of `names`, and `inputs` take the arguments.
pub fn constant_ir(goal: &mut Goal, names: &[&str], inputs: impl Iterator<Item = Var>, is_tabled: bool) -> TokenStream {
    let (inputs, mut mentions) = (Vec::from_iter(inputs), Mentions::new());
    count_mentions(goal, &mut mentions);
    let mut outliner = IrWriter { mentions, reached: inputs.iter().copied().collect(), ..IrWriter::default() };
    let inputs_are_first: bool = inputs.iter().enumerate().all(|(at, var)| var.0 == at);
    let (node, locals, inputs) = (outliner.node(goal), number(names.len()), inputs.into_iter().map(index));
    let names: String = names.join(" ");
    let functions = outliner.functions;
    code! {
        #functions
        static __IR: __k::BodyIr = {
            #[allow(unused_imports)]
            use __k::ir::{self as __o, Pattern as __T, GoalIr as __G};
            __k::BodyIr {
                is_library: __o::is_library(::core::module_path!()), locals: #locals, names: #names,
                inputs: &[#(#inputs),*], inputs_are_first: #inputs_are_first, is_tabled: #is_tabled,
                node: #node, analysis: ::std::sync::OnceLock::new(),
            }
        };
    }
}

/// The name of the function that gives the `Case` of a constructor, or else the word for a path's value. Steps call it too.
pub fn path_function(path: &Path, has_fields: bool) -> Ident {
    let mut hasher = DefaultHasher::new();
    (path.tokens.to_string(), has_fields).hash(&mut hasher);
    Ident::new(&format!("__path_{:x}", hasher.finish()), Span::mixed_site())
}

#[derive(Default)]
struct IrWriter {
    functions: TokenStream,
    function_count: usize,
    /// The functions of the paths met so far.
    paths: Vec<Ident>,
    /// Those of the whole body.
    mentions: Mentions,
    /// The variables that some goal may have reached before the one in hand, in whatever order goals run.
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

fn index(var: Var) -> Token {
    number(var.0)
}

/// The engine's `Flow`, for a conjunction or a disjunction.
fn flow(goal: &Goal) -> TokenStream {
    match goal {
        Goal::Any(arms) if arms.len() > 1 => code!(__o::Flow::Starts),
        _ if goal.is_inline() => code!(__o::Flow::Inline),
        _ => code!(__o::Flow::Ends),
    }
}

impl IrWriter {
    fn node(&mut self, goal: &mut Goal) -> TokenStream {
        let flow = flow(goal);
        self.note_shared(goal);
        match goal {
            Goal::Unify(left, right) => {
                // The interpreter goes through a variable on the left after the other side.
                self.is_unifying = true;
                let early: Option<TokenStream> = matches!(left, Term::Var(..)).then(|| self.pattern(right));
                let (left, right) = (self.pattern(left), early.unwrap_or_else(|| self.pattern(right)));
                self.is_unifying = false;
                code!(__G::Unify(#left, #right))
            }
            Goal::Differ(left, right) => {
                let (left, right) = (self.pattern(left), self.pattern(right));
                code!(__G::Differ(#left, #right))
            }
            Goal::Test { call, args, opposite, .. } => self.test(call, args, opposite.as_ref()),
            Goal::OpenScope => code!(__G::OpenScope),
            Goal::Suspend => code!(__G::Suspend),
            Goal::Call(call) | Goal::Constraint(call) => self.call(call),
            Goal::Native(native) => self.native(native),
            Goal::All(goals) if goals.len() == 1 => self.node(&mut goals[0]),
            Goal::All(goals) => {
                let nodes = self.nodes(goals);
                code!(__G::All(#nodes, #flow))
            }
            Goal::Any(arms) => {
                let nodes = self.nodes(arms);
                code!(__G::Any(#nodes, #flow))
            }
            Goal::SoftCut { flag, first, otherwise } => {
                let (flag, first, otherwise) = (index(*flag), self.node(first), self.node(otherwise));
                code!(__G::SoftCut(#flag, &[#first, #otherwise]))
            }
            Goal::Written(source, goal) => self.written(source, goal),
            Goal::Reads { site, vars, goal } => {
                let (vars, node) = (vars.iter().copied().map(index), self.node(goal));
                code!(__G::Reads(&#site, &[#(#vars),*], &#node))
            }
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

    fn nodes<'g>(&mut self, goals: impl IntoIterator<Item = &'g mut Goal>) -> TokenStream {
        let nodes = goals.into_iter().map(|goal| self.node(goal));
        code!(&[#(#nodes),*])
    }

    fn written(
        &mut self,
        Source { form, text, takes_tokens, file, line, scope }: &Source,
        goal: &mut Goal,
    ) -> TokenStream {
        let named = |variables: &[(String, Var)]| {
            let (names, vars) = (variables.iter().map(|(name, _)| name), variables.iter().map(|(_, var)| index(*var)));
            code!(&[#((#names, #vars)),*])
        };
        let flow = flow(goal);
        let (form, node) = match (form, goal) {
            (Form::Clause(patterns), Goal::All(goals)) => {
                let (head, body) = goals.split_at_mut(*patterns);
                let subject =
                    |goal: &Goal| if let Goal::Unify(Term::Var(var, _), _) = goal { Some(index(*var)) } else { None };
                let subjects: Vec<Token> = head.iter().filter_map(subject).collect();
                let head: Vec<&mut Goal> = head.iter_mut().filter(|goal| !goal.always_holds()).collect();
                let (count, nodes) = (number(head.len()), self.nodes(head.into_iter().chain(body)));
                (code!(Clause(#count, &[#(#subjects),*])), code!(__G::All(#nodes, #flow)))
            }
            (form, goal) => {
                let (variant, field) = match form {
                    Form::Comparison => (code!(Comparison), None),
                    Form::Call(name) => (code!(Call), Some(name.to_token_stream())),
                    Form::Clause(_) | Form::Choice => (code!(Choice), None),
                    Form::Rust => (code!(Rust), None),
                    Form::Not(variables) => (code!(Not), Some(named(variables))),
                    Form::FindAll(variables) => (code!(FindAll), Some(named(variables))),
                    Form::Other(variables) => (code!(Other), Some(named(variables))),
                };
                let field = field.map(|field| code!((#field)));
                (code!(#variant #field), self.node(goal))
            }
        };
        let line = number(*line);
        let scope: u64 = scope.iter().filter(|var| var.0 < SCOPE_BITS).fold(0, |bits, var| bits | 1 << var.0);
        code!(__G::Written(&__o::Source {
            form: __o::Form::#form, text: #text, takes_tokens: #takes_tokens, file: #file, line: #line,
            scope: #scope, node: #node,
        }))
    }

    fn test(&mut self, call: &mut TokenStream, args: &[Term], opposite: Option<&TokenStream>) -> TokenStream {
        let (name, count, args) = (self.function_name(), args.len(), self.patterns(args));
        self.functions.extend(code! {
            #[inline(always)]
            fn #name(__search: &mut __k::Search, __words: &[__k::Word]) -> ::core::primitive::bool {
                let __words: [__k::Word; #count] = __k::words(__words);
                #call
            }
        });
        *call = code!(#name(__search, &__words));
        let opposite: TokenStream = option(opposite.map(|call| code!(|__search, __words| #call)));
        code!(__G::Test(#name, #args, #opposite))
    }

    fn call(&mut self, Call { target, args }: &Call) -> TokenStream {
        let target = match target {
            Target::Itself(_) => code!(Body(&__BODY)),
            Target::Link(link) => code!(Link(&#link)),
            Target::Captured(callee) => {
                let callee = index(*callee);
                code!(Captured(#callee))
            }
        };
        let args = self.patterns(args);
        code!(__G::Call(__o::Target::#target, #args))
    }

    fn native(&mut self, Native { step, args, goal, task, purity, .. }: &mut Native) -> TokenStream {
        let (name, count) = (self.function_name(), args.len());
        self.functions.extend(code! {
            #[inline(always)]
            fn #name(__search: &mut __k::Search, __goal: __k::Frame, __words: &[__k::Word]) -> __k::Step {
                let __words = __k::words::<#count>(__words);
                #step
            }
        });
        let closure = if goal.is_some() { code!(__goal) } else { code!(__k::Frame::NONE) };
        *step = code!(#name(__search, #closure, &__words));
        let deferred = option(goal.as_mut().map(|Closure { outer, parameter, body }| {
            let (outer, node) = (outer.iter().copied().map(index), self.node(body));
            let parameter = option(parameter.map(index));
            code!(&__o::Deferred { outer: &[#(#outer),*], parameter: #parameter, node: #node })
        }));
        let condition: Option<TokenStream> = matches!(task, Task::Until).then(|| code!((&__CONDITION)));
        let (task, args) = (Ident::new(&format!("{task:?}"), Span::call_site()), self.patterns(&*args));
        let purity = Ident::new(&format!("{purity:?}"), Span::call_site());
        code!(__G::Native(__o::Task::#task #condition, #name, __o::Purity::#purity, #args, #deferred))
    }

    fn patterns<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>) -> TokenStream {
        let patterns = terms.into_iter().map(|term| self.pattern(term));
        code!(&[#(#patterns),*])
    }

    fn pattern(&mut self, term: &Term) -> TokenStream {
        let (variant, field) = match term {
            Term::Blank => return code!(__T::Blank),
            Term::Wildcard => return code!(__T::Wildcard),
            Term::Var(var, _) => {
                let is_new: bool = self.reached.insert(*var) && self.is_unifying;
                (if is_new { code!(New) } else { code!(Var) }, index(*var).into_token_stream())
            }
            Term::Literal(Literal::Int(value), _) => (code!(Int), code!(#value)),
            Term::Literal(Literal::Float(bits), _) => (code!(Float), code!(#bits)),
            Term::Literal(Literal::Bool(value), _) => (code!(Bool), code!(#value)),
            Term::Literal(Literal::Char(value), _) => (code!(Char), code!(#value)),
            Term::Literal(Literal::String(text), _) => (code!(String), code!(#text)),
            Term::Literal(Literal::Symbol(name), _) => (code!(Symbol), code!(#name)),
            Term::Constant(path) => {
                let function = self.define_once(path, false, |name| {
                    let value = with_constant(path, |value| code!(@path.span()=> __search.machine.constant(#value)));
                    code!(#[inline] fn #name(__search: &mut __k::Search) -> __k::Word { let __word = #value; __word })
                });
                (code!(Constant), code!(#function))
            }
            Term::List(_, None, _) => (code!(List), self.patterns(term.children())),
            Term::List(..) => (code!(Tailed), self.patterns(term.children())),
            Term::Tuple(fields, _) => (code!(Tuple), self.patterns(fields)),
            Term::Data(data) => (code!(Data), self.data(data)),
        };
        code!(__T::#variant(#field))
    }

    fn data(&mut self, Data { constructor, captured, fields, wildcards }: &Data) -> TokenStream {
        let case = if let Some(captured) = captured.map(index) {
            code!(Captured(#captured))
        } else {
            let function = self.define_once(&constructor.path, true, |name| {
                let case = case(constructor);
                code!(#[inline] fn #name() -> __k::Case { #case })
            });
            code!(Path(#function))
        };
        let fields = fields.iter().map(|(field, term)| {
            let position = match field {
                Field::Named(name) => {
                    let hash = name_hash(name);
                    code!(Named(#hash))
                }
                Field::Index(index, _) => code!(Index(#index)),
                Field::FromEnd(after) => code!(FromEnd(#after)),
            };
            let pattern = self.pattern(term);
            code!((__o::Position::#position, #pattern))
        });
        code!(__o::CaseOf::#case, &[#(#fields),*], #wildcards)
    }

    /// The function that evaluates `path`, which `define` writes the first time.
    fn define_once(&mut self, path: &Path, has_fields: bool, define: impl FnOnce(&Ident) -> TokenStream) -> Ident {
        let name: Ident = path_function(path, has_fields);
        if !self.paths.contains(&name) {
            self.functions.extend(define(&name));
            self.paths.push(name.clone());
        }
        name
    }

    fn function_name(&mut self) -> Ident {
        self.function_count += 1;
        local("shared", self.function_count)
    }
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| code!(::core::option::Option::None), |value| code!(::core::option::Option::Some(#value)))
}
