//! Holding variables to their finite types at run time.
//!
//! For `fresh!(|c: Color| g)`, a *declaration* runs before `g`: a test that gives the engine `c` and the *schema* of `Color`,
//! which lists its values. A macro sees only how a type is spelt, and not whether it is finite. So it writes a declaration for
//! each type that might be, and for most of the others the schema is `None` at compile time.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};

use super::Lowering;
use crate::ir::{Form, Goal, Source, Term, Var};
use crate::syntax::all_tokens;
use crate::syntax::ast::Binding;
use crate::tokens::{code, inlined};

const SCALARS: [&str; 17] = [
    "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32", "f64", "char",
    "str", "String",
];
const LISTS: [&str; 6] = ["Vec", "VecDeque", "BTreeSet", "BTreeMap", "HashSet", "HashMap"];

/// As the engine's `Finiteness`: how much of a type must be finite for it to hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Least {
    Parts,
    Whole,
}

/// Where steps find the schema of a type.
#[derive(Clone)]
pub(super) enum Schema {
    Function(Ident),
    Captured(Var),
}

impl Lowering<'_> {
    /// `body`, after the declarations of variables that exist already.
    pub(super) fn after_declarations(&mut self, vars: &[Var], bindings: &[Binding], least: Least, body: Goal) -> Goal {
        let tests =
            vars.iter().zip(bindings).filter_map(|(&var, binding)| self.declaration(var, least, binding.name.span()));
        let tests: Vec<Goal> = tests.collect();
        if tests.is_empty() { body } else { Goal::All(tests.into_iter().chain([body]).collect()) }
    }

    /// `body`, with the declarations of its new variables.
    pub(super) fn with_declarations(&mut self, vars: &[Var], bindings: &[Binding], mut body: Goal) -> Goal {
        for (&var, binding) in vars.iter().zip(bindings).rev() {
            if let Some(test) = self.declaration(var, Least::Parts, binding.name.span()) {
                body = at_first_use(body, var, test);
            }
        }
        body
    }

    /// The test that holds `var` to its type, unless that is plainly not finite enough.
    pub(super) fn declaration(&mut self, var: Var, least: Least, span: Span) -> Option<Goal> {
        let is_ruled_out: bool = self.scope[var].written_type().is_some_and(|ty| is_plainly_less(ty, least));
        let ty: TokenStream = self.declared_type(var).filter(|_| !is_ruled_out && !self.scope[var].is_context)?;
        let (schema, captured): (TokenStream, Option<Var>) = match self.schema(&ty, least) {
            Schema::Function(name) => (code!(#name()), None),
            Schema::Captured(own) => (code!(__search.machine.captured_schema(__words[1])), Some(own)),
        };
        let site: TokenStream = self.site(span, &[]);
        let call = code!(__k::declare(#schema, &mut __search.machine, &#site, __words[0]));
        let verdict = code!(__k::is_declared(&__search.machine, __words[0], #schema).then_some(true));
        Some(Goal::declaration(call, [var].into_iter().chain(captured).map(Term::var).collect(), verdict))
    }

    /// Outside a relation the type may be generic, which a step cannot name, so there its schema is captured.
    fn schema(&mut self, ty: &TokenStream, least: Least) -> Schema {
        let key: (String, Least) = (ty.to_string(), least);
        if let Some(known) = self.schemas.get(&key) {
            return known.clone();
        }
        let least: TokenStream =
            if least == Least::Whole { code!(__k::Finiteness::Whole) } else { code!(__k::Finiteness::Parts) };
        let schema: Schema = if self.relation.is_some() {
            let name: Ident = self.local("schema");
            let inlined: TokenStream = inlined();
            self.borrows.push(code! {
                #inlined
                fn #name() -> ::core::option::Option<&'static __k::Schema> {
                    static __CACHE: __k::SchemaCache = __k::SchemaCache::new();
                    #ty.schema(#least, ::core::option::Option::Some(&__CACHE))
                }
            });
            Schema::Function(name)
        } else {
            let (var, holder) = self.capture("type");
            self.borrows
                .push(code!(let #holder = __k::Capture::schema(#ty.schema(#least, ::core::option::Option::None));));
            Schema::Captured(var)
        };
        self.schemas.entry(key).or_insert(schema).clone()
    }
}

/// Whether the spelling of a type shows that less than `least` of it is finite.
fn is_plainly_less(ty: &TokenStream, least: Least) -> bool {
    let words: Vec<String> = ty.clone().into_iter().take(2).map(|token| token.to_string()).collect();
    if let [head, next] = &words[..]
        && next == "<"
        && (head == "Term" || least == Least::Whole && LISTS.contains(&&**head))
    {
        return true;
    }
    all_tokens(ty).all(|token| match token {
        TokenTree::Ident(name) => [&SCALARS[..], &LISTS, &["Option", "Box"]].concat().iter().any(|known| name == known),
        TokenTree::Group(group) => group.delimiter() != Delimiter::Bracket && !group.stream().is_empty(),
        _ => true,
    })
}

/// `goal`, with `test` before the first of its goals that uses `var`. If that is a unification, the test comes just after it,
/// since that often finds the variable a value without making it.
fn at_first_use(goal: Goal, var: Var, test: Goal) -> Goal {
    match goal {
        Goal::All(mut goals) if !goals.is_empty() => {
            let at: usize = goals.iter().position(|goal| goal.uses().contains(&var)).unwrap_or(0);
            goals[at] = at_first_use(std::mem::replace(&mut goals[at], Goal::SUCCEED), var, test);
            Goal::All(goals)
        }
        Goal::Written(Source { form: Form::Comparison, .. }, ref inner) if matches!(&**inner, Goal::All(goals) if matches!(goals[..], [Goal::Unify(..)])) => {
            Goal::All(vec![goal, test])
        }
        _ => Goal::All(vec![test, goal]),
    }
}
