//! Logic variables and the names that they go by.
//!
//! A unit's variables are numbered as they are made, and all stay to its end. Only names go out of scope.

use std::ops::{Index, IndexMut};

use proc_macro2::{Ident, Span, TokenStream};

use super::types::kind_of_type;
use crate::ir::Var;
use crate::syntax::all_tokens;
use crate::syntax::ast::{Binding, Path, hygiene, is_same_name, spelling};

/// The most letters of a name that is compared with others, which takes quadratic time.
const MAX_COMPARED: usize = 40;

#[derive(Clone, Default)]
pub struct Variable {
    pub name: String,
    /// The type that the user gave the variable.
    pub ty: Option<TokenStream>,
    /// For a variable of a pattern, an `Of<T>` expression, where `T` is the type of the field or item in its place.
    pub type_of_place: Option<TokenStream>,
    /// That `T` itself, if the user wrote it as part of the subject's type.
    pub written_place: Option<TokenStream>,
    /// For a capture of a Rust variable, that variable's name.
    pub path: Option<TokenStream>,
    /// Where the Rust code is that gives the value, until the check that the value is no stray `Result` is written.
    pub result_check: Option<Span>,
    /// An expression for the kind that the static checks take the variable for, if that is known.
    pub kind: Option<TokenStream>,
    /// For a relation parameter, the types of that relation's own parameters.
    pub relation: Option<Vec<Option<TokenStream>>>,
    /// For a captured argument, which may be a relation, an expression for its kind or its `Relation` type.
    pub passed: Option<TokenStream>,
    /// Whether it is a capture that holds no term, such as a function or Rust code.
    pub is_object: bool,
    /// Whether it only holds the name of a context, of type `ty`.
    pub is_context: bool,
    /// Whether its name has been used since its declaration.
    pub used: bool,
    /// Whether the user wrote that name.
    pub is_written: bool,
}

impl Variable {
    /// Its type as the user spelt it, for the variable itself or inside the type of what its pattern matches.
    pub fn written_type(&self) -> Option<&TokenStream> {
        self.ty.as_ref().or(self.written_place.as_ref())
    }
}

/// A name in scope.
#[derive(Clone)]
pub struct Name {
    pub token: Ident,
    pub var: Var,
    /// The type that Rust code sees the variable as, under `project!` or the like.
    pub projected: Option<TokenStream>,
}

impl Name {
    /// Whether Rust code sees the variable as the type of its place in a pattern. Only the compiler knows that type, so
    /// `projected` is `_`.
    pub fn has_type_of_place(&self) -> bool {
        self.projected.as_ref().is_some_and(|ty| ty.to_string() == "_")
    }
}

/// What a path is captured as.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Value,
    Callee,
}

#[derive(Default)]
pub struct Scope {
    variables: Vec<Variable>,
    /// Innermost last, each with its spelling.
    names: Vec<(String, Name)>,
    /// The [`identity`] of each Rust path that has been captured, with the variable that holds the capture.
    captured: Vec<(String, Role, Var)>,
    /// Where relation parameters stand in the place of terms. These are reported when the unit is finished.
    pub relations_as_terms: Vec<Ident>,
}

impl Scope {
    /// A variable that no name refers to. Messages call it `name`.
    pub fn hidden(&mut self, name: &str) -> Var {
        self.variables.push(Variable { name: name.to_owned(), ..Variable::default() });
        Var(self.variables.len() - 1)
    }

    pub fn declare(&mut self, binding: &Binding) -> Var {
        let var = self.hidden(&spelling(&binding.name));
        (self[var].kind, self[var].ty) = (binding.ty.as_ref().map(kind_of_type), binding.ty.clone());
        self[var].relation = binding.relation.clone();
        self[var].is_written = !self[var].name.starts_with("__");
        self.bind(Name { token: binding.name.clone(), var, projected: None });
        var
    }

    pub fn bind(&mut self, name: Name) {
        self.names.push((spelling(&name.token), name));
    }

    /// A new variable with the name and the type of `var`.
    pub fn twin(&mut self, var: Var) -> Var {
        self.variables.push(Variable { used: true, ..self[var].clone() });
        Var(self.variables.len() - 1)
    }

    /// Makes each name and each captured path that refers to `from` refer to `to`.
    pub fn redirect(&mut self, from: Var, to: Var) {
        let named = self.names.iter_mut().map(|(_, name)| &mut name.var);
        for var in named.chain(self.captured.iter_mut().map(|(.., var)| var)) {
            if *var == from {
                *var = to;
            }
        }
    }

    /// What `token` refers to as a term, which now counts as used.
    pub fn resolve(&mut self, token: &Ident) -> Option<Name> {
        let name: Name = self.find(token)?.clone();
        self[name.var].used = true;
        if self[name.var].relation.is_some() {
            self.relations_as_terms.push(token.clone());
        }
        Some(name)
    }

    /// The relation parameter that `path` names, which now counts as used.
    pub fn resolve_relation(&mut self, path: &Path) -> Option<Var> {
        let var: Var = self.find(&path.last)?.var;
        if !path.is_name || self[var].relation.is_none() {
            return None;
        }
        self[var].used = true;
        Some(var)
    }

    /// What `token` refers to.
    pub fn find(&self, token: &Ident) -> Option<&Name> {
        let spelled: String = spelling(token);
        let is_meant =
            |(text, name): &&(String, Name)| *text == spelled && text != "_" && is_same_name(&name.token, token);
        self.names.iter().rev().find(is_meant).map(|(_, name)| name)
    }

    /// The contexts whose names nothing hides.
    pub fn visible_contexts(&self) -> impl Iterator<Item = &Name> {
        let is_visible = |name: &Name| self.find(&name.token).is_some_and(|found| std::ptr::eq(found, name));
        self.names.iter().map(|(_, name)| name).filter(move |name| self[name.var].is_context && is_visible(name))
    }

    /// The variable that holds what `path` names, if it has been captured already.
    pub fn captured(&self, path: &Path, role: Role) -> Option<Var> {
        let wanted: String = identity(path)?;
        self.captured.iter().rfind(|(known, own, _)| *own == role && *known == wanted).map(|&(.., var)| var)
    }

    pub fn note_captured(&mut self, path: &Path, role: Role, var: Var) {
        self.captured.extend(identity(path).map(|identity| (identity, role, var)));
    }

    /// Whether a name in scope has this spelling, whatever its hygiene.
    pub fn has_spelling(&self, spelled: &str) -> bool {
        self.names.iter().any(|(text, _)| text == spelled)
    }

    /// The name in scope that `spelled` is most likely a slip for.
    pub fn similar(&self, spelled: &str) -> Option<&Ident> {
        let is_word = (3..=MAX_COMPARED).contains(&spelled.chars().count());
        let close = |name: &str| {
            is_word
                && !name.starts_with("__")
                && name.len() <= 4 * MAX_COMPARED
                && strsim::osa_distance(name, spelled) <= 1 + spelled.len() / 6
        };
        self.names.iter().rev().find(|(text, _)| close(text)).map(|(_, name)| &name.token)
    }

    /// The variable that will be made next. Those before it are outer ones to what is lowered from now on.
    pub fn next_var(&self) -> Var {
        Var(self.variables.len())
    }

    /// How many names are in scope, for a later [`leave`](Self::leave).
    pub fn depth(&self) -> usize {
        self.names.len()
    }

    /// Ends the scope of the names since `depth`, and gives those that were never used.
    pub fn leave(&mut self, depth: usize) -> Vec<Ident> {
        let unused = |(text, name): &(String, Name)| !text.starts_with('_') && !self.variables[name.var.0].used;
        self.names.split_off(depth).into_iter().filter(unused).map(|(_, name)| name.token).collect()
    }

    /// The logic variables that a term could name here.
    pub fn in_scope(&self) -> Vec<Var> {
        let is_term = |var: &Var| !self[*var].is_context && self[*var].relation.is_none();
        self.names.iter().map(|(_, name)| name.var).filter(is_term).collect()
    }

    /// The name of each variable, which is empty unless the user wrote it.
    pub fn written_names(&self) -> Vec<&str> {
        self.variables.iter().map(|variable| if variable.is_written { &*variable.name } else { "" }).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.variables.iter().map(|variable| variable.name.clone()).collect()
    }
}

impl Index<Var> for Scope {
    type Output = Variable;

    fn index(&self, var: Var) -> &Variable {
        &self.variables[var.0]
    }
}

impl IndexMut<Var> for Scope {
    fn index_mut(&mut self, var: Var) -> &mut Variable {
        &mut self.variables[var.0]
    }
}

/// Text that is the same only for paths that name the same thing. Inside a `macro_rules!`, two names of one spelling
/// may differ in hygiene. `None` if spans do not show their hygiene, so that no two paths are known to be the same.
fn identity(path: &Path) -> Option<String> {
    let marks: String = all_tokens(&path.tokens).map(|token| hygiene(token.span())).collect();
    (hygiene(Span::call_site()) != hygiene(Span::mixed_site())).then(|| format!("{}{marks}", path.tokens))
}
