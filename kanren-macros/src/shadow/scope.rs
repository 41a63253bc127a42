//! The variables of the shadow, which is what rust-analyzer sees of a macro: a `let` for each, and a stack of them in
//! `Shadow::locals`.
//!
//! A logic variable has the Rust type that it is declared with, or `Term`. Where Rust code sees it as another type, a
//! second `let` makes a *view* of it. A view has the span of the first declaration, and its uses are named again after
//! it has ended. So the editor takes the two for one variable.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::ToTokens;

use super::terms::Place;
use super::{Shadow, block, relocated};
use crate::syntax::ast::is_same_name;
use crate::syntax::{Cursor, is_name};
use crate::tokens::{code, hidden};

pub struct Local {
    /// The token that declares it.
    pub name: Ident,
    /// Its type, for a pattern that is matched with it.
    pub place: Place,
    pub role: Role,
    /// For a view, the tokens that refer to it.
    pub uses: Option<Vec<Ident>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Logic,
    /// A logic variable, under bars that name it.
    Projected,
    /// A variable of the Rust code around the macro, under bars that name it.
    Captured,
    /// A context or a relation, which may be called.
    Callable,
}

/// A declaration such as `x: u8`, as far as the user has written it.
pub struct Declaration {
    pub name: Ident,
    pub ty: Option<TokenStream>,
    /// Whether an attribute such as `#[context]` comes before it.
    is_context: bool,
}

impl Declaration {
    /// Reads up to the next declaration, and gives `None` at a bar or the end.
    pub fn next(input: &mut Cursor) -> Option<Self> {
        let mut is_context: bool = false;
        let name: Ident = loop {
            input.open_invisible();
            if input.is_empty() || input.eat("|") {
                return None;
            }
            is_context |= input.at_group(Delimiter::Bracket);
            match input.ident() {
                Some(name) if name == "_" || is_name(&name) => break name,
                Some(_) => {}
                None => drop(input.advance()),
            }
        };
        let ty: Option<TokenStream> = input.eat(":").then(|| {
            let start: usize = input.position;
            input.skip_balanced(|input| input.at(",") || input.at("|"));
            input.since(start)
        });
        Some(Self { name, ty, is_context })
    }

    pub fn is_relation(&self) -> bool {
        self.ty.as_ref().is_some_and(|ty| ty.clone().into_iter().next().is_some_and(|first| first.to_string() == "fn"))
    }
}

/// Whether `|..|` or `move |..|` comes next.
pub fn at_bars(input: &Cursor) -> bool {
    input.at("|") || input.at_word("move")
}

/// The declarations between the bars that come next.
pub fn between_bars(input: &mut Cursor) -> Vec<Declaration> {
    input.open_invisible();
    input.eat_word("move");
    if input.eat("|") { std::iter::from_fn(|| Declaration::next(input)).collect() } else { Vec::new() }
}

impl Shadow<'_> {
    /// A block for what `scan` gives, where the variables that it declares end.
    pub(super) fn scoped(&mut self, scan: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let depth: usize = self.locals.len();
        let statements: TokenStream = scan(self);
        self.end_scope(depth, &statements)
    }

    /// Ends the locals from `depth` on, and names the uses of their views again after the block.
    fn end_scope(&mut self, depth: usize, statements: &TokenStream) -> TokenStream {
        let mut output: TokenStream = block(statements);
        for local in self.locals.split_off(depth) {
            for name in local.uses.unwrap_or_default() {
                let variable: TokenStream = self.variable(&name);
                output.extend(code!(let _ = #variable;));
            }
        }
        output
    }

    pub(super) fn find(&self, name: &Ident) -> Option<&Local> {
        self.locals.iter().rfind(|local| is_same_name(&local.name, name))
    }

    /// What to write for a use of the variable `name`. The use of a view is noted, to be named again after the view.
    pub(super) fn variable(&mut self, name: &Ident) -> TokenStream {
        let Some(Local { uses: Some(uses), role, .. }) =
            self.locals.iter_mut().rfind(|it| is_same_name(&it.name, name))
        else {
            return name.to_token_stream();
        };
        uses.push(name.clone());
        // The macro does not have the span of a Rust variable's declaration, so the editor must see only the mention
        // after the view.
        if *role == Role::Captured { relocated(&name.to_token_stream()) } else { name.to_token_stream() }
    }

    /// What to write for the function `name`, which a logic variable of the same name does not hide.
    pub(super) fn function(&self, name: &Ident) -> Ident {
        if self.find(name).is_some_and(|local| local.role != Role::Callable) { hidden(name) } else { name.clone() }
    }

    pub(super) fn declare(&mut self, declaration @ Declaration { name, ty, is_context }: &Declaration) -> TokenStream {
        let role: Role = if *is_context || declaration.is_relation() { Role::Callable } else { Role::Logic };
        self.locals.push(Local { name: name.clone(), place: self.place_of(ty.as_ref()), role, uses: None });
        self.binding(name, ty.as_ref())
    }

    pub(super) fn declare_all(&mut self, declarations: &[Declaration]) -> TokenStream {
        declarations.iter().map(|declaration| self.declare(declaration)).collect()
    }

    /// Declares a new variable of a pattern.
    pub(super) fn declare_at(&mut self, name: &Ident, place: &Place) -> TokenStream {
        self.locals.push(Local { name: name.clone(), place: place.clone(), role: Role::Logic, uses: None });
        match place {
            Place::Untyped => self.binding(name, None),
            Place::Typed(value) => code!(let #name = #value;),
        }
    }

    /// The statements for one declaration between the bars of `project!` or the like.
    pub(super) fn project(&mut self, declaration @ Declaration { name, ty, is_context }: &Declaration) -> TokenStream {
        if *is_context {
            return self.declare(declaration);
        }
        let mention: TokenStream = self.variable(name);
        let (declared, place, role): (Ident, Place, Role) = match self.find(name) {
            Some(local) if local.role != Role::Captured => (local.name.clone(), local.place.clone(), Role::Projected),
            _ => (elsewhere(name), Place::Typed(self.value()), Role::Captured),
        };
        let is_view: bool = ty.is_some() || role == Role::Captured;
        let view: Option<TokenStream> = is_view.then(|| self.binding(&declared, ty.as_ref()));
        let uses: Option<Vec<Ident>> = (is_view || self.find(name).is_some_and(|it| it.uses.is_some())).then(Vec::new);
        self.locals.push(Local { name: declared, place, role, uses });
        code!(let _ = #mention; #view)
    }

    /// Views of the logic variables that are not projected, as the `Term`s that `rust!` sees. Each has one whether it
    /// is among `used` or not, so that the text does not depend on the code.
    pub(super) fn view_as_terms(&mut self, used: &[Ident]) -> TokenStream {
        let is_visible = |local: &&Local| self.find(&local.name).is_some_and(|found| std::ptr::eq(found, *local));
        let variables = self.locals.iter().filter(|local| local.role == Role::Logic).filter(is_visible);
        let view = |Local { name, place, role, .. }: &Local| {
            let is_used: bool = used.iter().any(|word| is_same_name(word, name));
            let name: Ident = if is_used { name.clone() } else { elsewhere(name) };
            Local { name, place: place.clone(), role: *role, uses: Some(Vec::new()) }
        };
        let (views, krate): (Vec<Local>, &TokenStream) = (variables.map(view).collect(), self.krate);
        let statements = views.iter().map(|view| self.binding(&view.name, Some(&code!(#krate::Term<_>)))).collect();
        self.locals.extend(views);
        statements
    }

    pub(super) fn place_of(&self, ty: Option<&TokenStream>) -> Place {
        ty.map_or(Place::Untyped, |ty| Place::Typed(self.value_of(ty)))
    }

    fn binding(&self, name: &Ident, ty: Option<&TokenStream>) -> TokenStream {
        let (krate, value) = (self.krate, self.value());
        let ty: TokenStream = ty.cloned().unwrap_or_else(|| code!(#krate::Term));
        code!(let #name: #ty = #value;)
    }
}

/// `name`, with a span that the editor does not take for the user's, as [`relocated`] gives.
fn elsewhere(name: &Ident) -> Ident {
    let mut name: Ident = name.clone();
    name.set_span(Span::call_site().resolved_at(name.span()));
    name
}
