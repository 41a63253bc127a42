//! The language as written. Nodes keep their tokens, for blame.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};

pub enum Term {
    Blank,
    Literal(Literal, Span),
    /// A logic variable or a Rust value.
    Path(Path),
    /// A Rust expression, in its brackets.
    Rust(TokenStream, Span),
    /// A bare `..` is a blank tail.
    List {
        items: Vec<Term>,
        tail: Option<Box<Term>>,
        span: Span,
    },
    Tuple(Vec<Term>, Span),
    Data {
        constructor: Constructor,
        fields: Vec<(Field, Term)>,
    },
    /// Only a whole argument of a call is parsed as one.
    Closure(Box<Closure>),
}

/// `|x, y| goal`.
pub struct Closure {
    pub parameters: Vec<Binding>,
    pub body: Goal,
    pub tokens: TokenStream,
    pub span: Span,
}

#[derive(Clone, PartialEq)]
pub enum Literal {
    Int(i64),
    /// The bits of an `f64`.
    Float(u64),
    Bool(bool),
    Char(char),
    String(String),
    Symbol(String),
}

#[derive(Clone)]
pub struct Path {
    pub tokens: TokenStream,
    pub last: Ident,
    /// Whether the path is one identifier.
    pub is_name: bool,
    /// Whether it has `Self` or generic arguments, which only the Rust code around the macro may be able to name.
    pub is_contextual: bool,
}

impl Path {
    pub fn name(name: Ident) -> Self {
        let tokens: TokenStream = TokenTree::from(name.clone()).into();
        Self { tokens, last: name, is_name: true, is_contextual: false }
    }

    pub fn span(&self) -> Span {
        self.last.span()
    }

    /// Whether a type comes before the last segment, which `use … as` then cannot have renamed.
    pub fn names_its_type(&self) -> bool {
        let is_type = |token: &TokenTree| matches!(token, TokenTree::Ident(name) if is_capitalised(name));
        self.is_contextual || self.tokens.clone().into_iter().filter(is_type).count() > 1
    }

    /// An integer literal beyond `i64` is kept as a path. For one of those: whether it is negative, and its magnitude.
    pub fn large_integer(&self) -> Option<(bool, u128)> {
        if self.is_name {
            return None;
        }
        let tokens: Vec<TokenTree> = Vec::from_iter(self.tokens.clone());
        let Some(TokenTree::Literal(size)) = tokens.last() else { return None };
        Some((tokens.len() > 1, size.to_string().split(['i', 'u']).next()?.parse().ok()?))
    }

    pub fn is_capitalised(&self) -> bool {
        is_capitalised(&self.last)
    }

    /// Whether the path is spelt as a variable is: one identifier, without a capital.
    pub fn is_lowercase_name(&self) -> bool {
        self.is_name && !self.is_capitalised()
    }
}

/// A struct or variant, as it is used in one place.
#[derive(Clone)]
pub struct Constructor {
    pub path: Path,
    pub braced: bool,
    /// Whether `..` stands for other fields.
    pub partial: bool,
    /// The brackets.
    pub span: Span,
}

impl Constructor {
    pub fn is_of_prelude(&self) -> bool {
        self.path.is_name && ["Some", "Ok", "Err"].iter().any(|name| self.path.last == name)
    }
}

#[derive(Clone)]
pub enum Field {
    Named(Ident),
    Index(usize, Span),
    /// After a `..`: the field with this many behind it.
    FromEnd(usize),
}

/// A variable's declaration.
#[derive(Clone)]
pub struct Binding {
    pub name: Ident,
    pub ty: Option<TokenStream>,
    /// Whether it is marked `#[context]`. Its type is then what the reference points to.
    pub is_context: bool,
    /// For a parameter that is a relation, which has no `ty`: the types of that relation's own parameters.
    pub relation: Option<Vec<Option<TokenStream>>>,
}

impl Binding {
    pub fn untyped(name: Ident) -> Self {
        Self { name, ty: None, is_context: false, relation: None }
    }
}

pub struct Goal {
    pub kind: GoalKind,
    pub span: Span,
    /// Empty if the user did not write the goal as such.
    pub tokens: TokenStream,
}

impl Goal {
    /// A goal that only stands for part of what the user wrote.
    pub fn implied(kind: GoalKind, span: Span) -> Self {
        Self { kind, span, tokens: TokenStream::new() }
    }
}

pub enum GoalKind {
    Unify(Term, Term),
    Differ(Term, Term),
    Call {
        callee: Path,
        args: Vec<Term>,
        parentheses: Span,
        /// Whether it is part of a rule, so that its last two arguments are not written.
        is_rule: bool,
    },
    /// A terminal of a rule: the tokens at hand, and the list that they must be.
    Tokens(Term, Term),
    All(Vec<Goal>),
    Any(Vec<Goal>),
    Fresh(Vec<Binding>, Box<Goal>),
    /// `matche!`, or with a commitment, `matcha!` or `matchu!`.
    Match(Vec<Term>, Vec<Clause>, Option<Commitment>),
    /// `conda!` or `condu!`. Each arm is a test and then other goals.
    Commit(Vec<Vec<Goal>>, Commitment),
    Not(Box<Goal>),
    FindAll(Findings, Vec<Binding>, Box<Goal>),
    Every(Term, Binding, Box<Goal>),
    /// `project!`, or with `waits`, `when!`.
    Project {
        bindings: Vec<Binding>,
        waits: bool,
        body: Box<Goal>,
    },
    /// The test of a `pred!`.
    Predicate(TokenStream),
    /// With `try`, the items are `Result`s.
    Each {
        item: Term,
        tries: bool,
        iterator: TokenStream,
    },
    /// `fd!`.
    Integers(super::fd::Expression),
    /// `rust!`, or a macro of the user's.
    Rust {
        /// As it was written.
        code: TokenStream,
        span: Span,
    },
}

/// How a choice commits to the first arm whose test holds.
#[derive(Clone)]
pub struct Commitment {
    /// Whether only the first answer of the test is kept.
    pub once: bool,
    /// In a rule of a grammar, the variable for the tokens that a test leaves. No goal outside the choice sees it.
    pub tokens_after_test: Option<Binding>,
}

impl Commitment {
    pub const fn new(once: bool) -> Self {
        Self { once, tokens_after_test: None }
    }

    /// How many of `arms` have a test. The last of a `conda!` rules nothing out, so its first goal is like any other.
    pub const fn arms_with_test(&self, arms: usize) -> usize {
        if self.once { arms } else { arms.saturating_sub(1) }
    }

    /// The commitment of a macro with clauses, by its last letter: `defne` has none, and `defnu` commits once.
    pub fn of_clauses(name: &str) -> Option<Self> {
        name.ends_with(['a', 'u']).then(|| Self::new(name.ends_with('u')))
    }
}

/// The first argument of `findall!`.
pub struct Findings {
    pub summary: Summary,
    pub result: Term,
    /// What follows `by`.
    pub key: Option<Term>,
}

/// As the engine's `Summary`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Summary {
    List,
    Count,
    Sum,
    FloatSum,
    Min,
    Max,
    Set,
}

/// Which answers a table keeps. Parameters go by their positions.
pub struct Criterion {
    pub is_max: bool,
    /// The function that joins two values of `cost`, if the table joins them and does not choose.
    pub join: Option<TokenStream>,
    /// The parameter that is least, greatest or joined.
    pub cost: usize,
    /// The parameters that are kept from the best answer, and so are no part of its key.
    pub keep: Vec<usize>,
    /// As they were written.
    pub arguments: Group,
}

pub struct Clause {
    /// The patterns, in their parentheses.
    pub head: TokenStream,
    pub patterns: Vec<Term>,
    /// What follows `if`.
    pub guard: Option<Goal>,
    pub body: Option<Goal>,
    pub span: Span,
}

pub struct Relation {
    pub attributes: TokenStream,
    pub is_tabled: bool,
    pub criterion: Option<Criterion>,
    pub is_pure: bool,
    /// Whether it is a rule of `grammar!`, whose last two parameters are not written.
    pub is_rule: bool,
    pub waits: Option<Condition>,
    /// The checks of arguments that run before the body.
    pub checked: Vec<ArgumentCheck>,
    pub visibility: TokenStream,
    pub name: Ident,
    pub type_parameters: Vec<Ident>,
    pub parameters: Vec<Binding>,
    pub body: Goal,
}

/// The `list(l)` of the library's `#[__checked(list(l))]`, which makes a string for `l` an error.
pub struct ArgumentCheck {
    /// What the argument must be, such as `list`.
    pub expected: Ident,
    pub parameter: Ident,
}

/// What `#[waits]` waits for.
pub enum Condition {
    Bound(Ident),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

pub struct Query {
    pub at_most: Option<TokenStream>,
    pub variables: Vec<Binding>,
    pub goal: Goal,
}

/// An identifier without its `r#`.
pub fn spelling(ident: &Ident) -> String {
    let text = ident.to_string();
    if let Some(bare) = text.strip_prefix("r#") { bare.to_owned() } else { text }
}

pub fn is_capitalised(ident: &Ident) -> bool {
    spelling(ident).starts_with(char::is_uppercase)
}

/// Whether two identifiers would name the same local variable. Those that the macros make up have no hygiene.
pub fn is_same_name(one: &Ident, other: &Ident) -> bool {
    let spelled: String = spelling(one);
    spelled == spelling(other) && (spelled.starts_with("__") || hygiene(one.span()) == hygiene(other.span()))
}

/// Text that tells the tokens of one `macro_rules!` expansion from all others. Only a span's `Debug` shows that; if
/// this changes, tests in `tests/compile/hygiene.rs` fail.
pub fn hygiene(span: Span) -> String {
    format!("{:?}", Span::call_site().resolved_at(span))
}

impl Relation {
    /// Its `#[cfg]` attributes.
    pub fn conditions(&self) -> TokenStream {
        let condition = |token: TokenTree| {
            let TokenTree::Group(brackets) = token else { return None };
            let mut inside = super::Cursor::inside(&brackets);
            inside.open_invisible();
            inside.at_word("cfg").then(|| quote::quote!(# #brackets))
        };
        self.attributes.clone().into_iter().filter_map(condition).collect()
    }

    /// Whether a `#[cfg]` may leave it out.
    pub fn is_conditional(&self) -> bool {
        let is_cfg = |token| matches!(token, TokenTree::Ident(name) if name == "cfg");
        super::embedded::all_tokens(&self.attributes).any(is_cfg)
    }
}

impl GoalKind {
    /// Stands in for a goal with a mistake, so that its `terms` are still checked for mistakes of their own.
    pub fn remains(terms: Vec<Term>, span: Span) -> Self {
        Self::Unify(Term::Tuple(terms, span), Term::Blank)
    }
}

impl Term {
    pub fn name(name: Ident) -> Self {
        Self::Path(Path::name(name))
    }
}
