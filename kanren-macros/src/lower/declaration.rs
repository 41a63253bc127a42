//! Holding variables to their finite types at run time.
//!
//! For `fresh!(|c: Color| g)`, a *declaration* runs before `g`: a test that gives the engine `c` and the *schema* of
//! `Color`, which lists its values. A macro sees only how a type is spelt, and not whether it is finite. So it writes a
//! declaration for each type that might be, and for most of the others the schema is `None` at compile time.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};

use super::Lowering;
use crate::ir::{Form, Goal, Source, Term, Var};
use crate::syntax::all_tokens;
use crate::syntax::arithmetic::Scalar;
use crate::syntax::ast::Binding;
use crate::tokens::{code, inlined};

const LISTS: [&str; 6] = ["Vec", "VecDeque", "BTreeSet", "BTreeMap", "HashSet", "HashMap"];

/// As the engine's `Finiteness`. A declaration takes effect only if at least this much of the type is finite.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Finiteness {
    /// The type has finite parts, as `Vec<Color>` does.
    Parts,
    /// The type has finitely many values.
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
    pub(super) fn after_declarations(
        &mut self,
        vars: &[Var],
        bindings: &[Binding],
        least: Finiteness,
        body: Goal,
    ) -> Goal {
        let mut goals: Vec<Goal> = Vec::new();
        for (&var, binding) in vars.iter().zip(bindings) {
            goals.extend(self.declaration(var, least, binding.name.span()));
        }
        if goals.is_empty() {
            return body;
        }
        goals.push(body);
        Goal::All(goals)
    }

    /// `body`, with the declarations of its new variables.
    pub(super) fn with_declarations(&mut self, vars: &[Var], bindings: &[Binding], mut body: Goal) -> Goal {
        for (&var, binding) in vars.iter().zip(bindings).rev() {
            if let Some(test) = self.declaration(var, Finiteness::Parts, binding.name.span()) {
                body = at_first_use(body, var, test);
            }
        }
        body
    }

    /// The test that holds `var` to its type, unless that is plainly not finite enough.
    pub(super) fn declaration(&mut self, var: Var, least: Finiteness, span: Span) -> Option<Goal> {
        if self.scope[var].is_context || self.scope[var].written_type().is_some_and(|ty| is_plainly_less(ty, least)) {
            return None;
        }
        let (ty, mut args): (TokenStream, Vec<Term>) = (self.declared_type(var)?, vec![Term::var(var)]);
        let schema: TokenStream = match self.schema(&ty, least) {
            Schema::Function(name) => code!(#name()),
            Schema::Captured(captured) => {
                args.push(Term::var(captured));
                code!(__search.machine.captured_schema(__words[1]))
            }
        };
        let site: TokenStream = self.site(span, &[]);
        let call = code!(__k::declare(#schema, &mut __search.machine, &#site, __words[0]));
        let verdict = code!(__k::is_declared(&__search.machine, __words[0], #schema).then_some(true));
        Some(Goal::declaration(call, args, verdict))
    }

    /// Outside a relation the type may be generic, which a step cannot name, so there its schema is captured.
    fn schema(&mut self, ty: &TokenStream, least: Finiteness) -> Schema {
        let text: String = ty.to_string();
        if let Some((.., known)) = self.schemas.iter().find(|(known, asked, _)| *known == text && *asked == least) {
            return known.clone();
        }
        let wanted: TokenStream =
            if least == Finiteness::Whole { code!(__k::Finiteness::Whole) } else { code!(__k::Finiteness::Parts) };
        let schema: Schema = if self.relation.is_some() {
            let name: Ident = self.local("schema");
            let inlined: TokenStream = inlined();
            self.setup.push(code! {
                #inlined
                fn #name() -> ::core::option::Option<&'static __k::Schema> {
                    static __CACHE: __k::SchemaCache = __k::SchemaCache::new();
                    #ty.schema(#wanted, ::core::option::Option::Some(&__CACHE))
                }
            });
            Schema::Function(name)
        } else {
            let (var, holder) = self.capture_object("type");
            self.setup
                .push(code!(let #holder = __k::Capture::schema(#ty.schema(#wanted, ::core::option::Option::None));));
            Schema::Captured(var)
        };
        self.schemas.push((text, least, schema.clone()));
        schema
    }
}

/// Whether the spelling of a type shows that less than `least` of it is finite.
fn is_plainly_less(ty: &TokenStream, least: Finiteness) -> bool {
    let words: Vec<String> = ty.clone().into_iter().take(2).map(|token| token.to_string()).collect();
    if let [head, next] = &words[..]
        && next == "<"
        && (head == "Term" || least == Finiteness::Whole && LISTS.contains(&&**head))
    {
        return true;
    }
    // A type has no finite part if it is made only of these, with no array and no `()`.
    let is_infinite = |name: &str| {
        Scalar::named(name).is_some_and(|scalar| scalar != Scalar::BOOL)
            || LISTS.contains(&name)
            || ["str", "String", "Option", "Box"].contains(&name)
    };
    all_tokens(ty).all(|token| match token {
        TokenTree::Ident(name) => is_infinite(&name.to_string()),
        TokenTree::Group(group) => group.delimiter() != Delimiter::Bracket && !group.stream().is_empty(),
        _ => true,
    })
}

/// `goal`, with `test` before the first of its goals that uses `var`. If that is a unification, the test comes just
/// after it, since that often finds the variable a value without making it.
fn at_first_use(goal: Goal, var: Var, test: Goal) -> Goal {
    let is_unification = |goal: &Goal| matches!(goal, Goal::All(goals) if matches!(goals[..], [Goal::Unify(..)]));
    match goal {
        Goal::All(mut goals) if !goals.is_empty() => {
            let at: usize = goals.iter().position(|goal| goal.uses().contains(&var)).unwrap_or(0);
            goals[at] = at_first_use(std::mem::replace(&mut goals[at], Goal::SUCCEED), var, test);
            Goal::All(goals)
        }
        Goal::Written(Source { form: Form::Comparison, .. }, ref inner) if is_unification(inner) => {
            Goal::All(vec![goal, test])
        }
        _ => Goal::All(vec![test, goal]),
    }
}
