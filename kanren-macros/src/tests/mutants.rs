//! Token streams made by damaging right programs. The coverage-guided fuzzer in `fuzz/` uses this file too.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

/// A macro's name and arguments. Between them they use the whole language.
pub const PROGRAMS: &[(&str, &str)] = &[
    (
        "defne",
        "/** Doc. */ pub(crate) fn righto(x, y, l: Vec<(u8, T)>) { (_, _, [x, y, ..]), (_, _, [_, ..r]) => righto(x, y, r) }",
    ),
    (
        "defne",
        "fn f(e, _) { (E::App(a, .., b), H { a, b: :red, .. }) => { a != b; g(a) } (({ N }, -1.5), [..t]) => g(t) } fn g(x) {}",
    ),
    (
        "defrel",
        "#[tabled] #[cfg(test)] fn path(a, b) { conde!(edge(a, b), fresh!(|c: u8| { path(a, c); m::edge(c, b) })) }",
    ),
    (
        "defrel",
        "fn f(x: Option<u8>, y) { x == Some(1); y != [None, T::<u8>::A, 'c']; when!(|x: u8| y == { x + 1 }); f(x, y) }",
    ),
    ("defrel", "#[waits(a || (b && c))] #[tabled] fn f(a, b: u8, c) { a == [b]; f(c, b, a) }"),
    (
        "grammar",
        "#[tabled] fn s(t) { (S(a, b)) => { s(a); \"+\"; m::d(b); goal!(not!(a == b)) }, (_) => conde!([t, :a], t != 1, e()) } \
         fn e() { (), () => fresh!(|x| { [x]; fd!(x > 0); matche!((x) { (1) => e() }) }) }",
    ),
    ("run", "3, |q: Vec<u8>, r| { q == [1, 2, 3, 4, ..r]; not!(r == []); onceo!(membero(_, q)); user!(q) }"),
    ("run", "|q| matche!((q, [n]) { ([a, a], _), (S { 0: a }, b) => pred!(|a: i64, b| a > 3), })"),
    ("all", "each!(x, 0..3); rust!(f(x)); project!(|x| { x == \"long string\"; everyg!(l, |y: u8| y != :\"a b\") })"),
    ("conda", "{ Self::A(x) == <T>::B; fail() }, condu!(findall!(l, |a, b| a == (b,)), succeed())"),
    ("findall", "max((m, _)) by [k, { n }], |a: u8, b| findall!(sum(a), |c| f(k, b, c))"),
    ("defrel", "#[tabled(min = c, keep = (p, q))] fn f(a, c, p, q) { g(a, c, p, q) }"),
    ("term", "[true, -9223372036854775808, (), term!(_), vec![1], Tree::Node { left, .. }, r#type, ..{ f(); 1 }]"),
    ("fd", "[a, b] in -3..=n + 1 && 2 * abs(a - b) % 3 <= max(a, { n }) / -b && a * a != N::MAX"),
    (
        "defrel",
        "fn f(x: u8, l) { fd!(!(x in (1..)) || [x] in [1, 9223372036854775807] || true); fd!(x in l); fd::label(l) }",
    ),
    ("db_rel", "pub edge(from: u8, to); #[doc = \"x\"] mark(_)"),
    ("db", "edge(1, x), m::mark(Some([:a]))"),
    ("try_fact", "edge({ 1 + 1 }, (a, b))"),
    (
        "derive",
        "#[logic(crate = a::b, name = \"n\")] enum E<'a, T: Ord + ?Sized, const N: usize = 1> where for<'b> &'b T: Tr<Self> { A, B(&'a T, T::X), C { r#a: [u8; N] } }",
    ),
    ("derive", "pub struct S<T = u8>(T, Box<Self>);"),
];

/// Tokens that the programs lack.
const STRAYS: &str = "= =/= :- -> ... @ ? 'a & * ! $ ~ ^ % || && . self super crate mut move fn let if in as unsafe union \
    async true r#fn é _ __0 0 255 256 1e999 1u8 1x 0xff 1f32 b'a' b\"a\" c\"a\" r\"a\" \"{x}\" 99999999999999999999 \
    dyn impl for const + < >";

const DELIMITERS: [Delimiter; 4] = [Delimiter::Parenthesis, Delimiter::Bracket, Delimiter::Brace, Delimiter::None];

pub struct Mutant {
    name: &'static str,
    tokens: TokenStream,
}

impl Mutant {
    /// The first choice picks a program, and the others damage it.
    pub fn from_choices(choices: &[u8]) -> Self {
        let mut choices = Choices(choices);
        let (name, source) = PROGRAMS[choices.below(PROGRAMS.len())];
        let mut tokens = lexed(source);
        while !choices.0.is_empty() {
            tokens = damaged(tokens, &mut choices);
        }
        Self { name, tokens: tokens.into_iter().collect() }
    }

    pub fn new(name: &'static str, tokens: TokenStream) -> Self {
        Self { name, tokens }
    }

    pub fn expand(&self) -> TokenStream {
        let (name, tokens) = (quote::format_ident!("{}", self.name), &self.tokens);
        if self.name == "derive" {
            crate::derive::expand(tokens.clone())
        } else {
            crate::expand::expand(quote!(kanren #name #tokens))
        }
    }

    /// The expansion for an editor. The derive has none of its own.
    pub fn shadow(&self) -> TokenStream {
        let (name, tokens) = (quote::format_ident!("{}", self.name), &self.tokens);
        if self.name == "derive" { self.expand() } else { crate::shadow::expand(quote!(kanren #name #tokens)) }
    }

    /// The expansion. Panics unless it is Rust. The shadow of a mistake need not be, but must come to an end.
    pub fn check(&self) -> TokenStream {
        self.shadow();
        self.as_rust(self.expand())
    }

    pub fn as_rust(&self, code: TokenStream) -> TokenStream {
        let parsed = match self.name {
            "defrel" | "defne" | "grammar" | "db_rel" | "derive" => syn::parse2::<syn::File>(code.clone()).map(drop),
            _ => syn::parse2::<syn::Expr>(code.clone()).map(drop),
        };
        parsed.unwrap_or_else(|error| panic!("{error}: {}!({}) gave {code}", self.name, self.tokens));
        code
    }
}

struct Choices<'a>(&'a [u8]);

impl Choices<'_> {
    fn below(&mut self, limit: usize) -> usize {
        self.0.split_off_first().map_or(0, |&choice| usize::from(choice) % limit)
    }
}

fn lexed(source: &str) -> Vec<TokenTree> {
    source.parse::<TokenStream>().map(Vec::from_iter).unwrap_or_default()
}

/// Makes one change, here or inside a group.
fn damaged(mut tokens: Vec<TokenTree>, choices: &mut Choices) -> Vec<TokenTree> {
    let groups: Vec<usize> = (0..tokens.len()).filter(|&at| matches!(tokens[at], TokenTree::Group(_))).collect();
    let action = choices.below(16);
    if action >= 7 && !groups.is_empty() {
        let at = groups[choices.below(groups.len())];
        if let TokenTree::Group(group) = &tokens[at] {
            let inner = damaged(Vec::from_iter(group.stream()), choices);
            tokens[at] = Group::new(group.delimiter(), inner.into_iter().collect()).into();
        }
        return tokens;
    }
    let start = choices.below(tokens.len() + 1);
    let end = tokens.len().min(start + choices.below(4));
    let run = &tokens[start..end];
    let replacement = match action % 7 {
        0 => Vec::new(),
        1 => [run, run].concat(),
        2 => vec![Group::new(DELIMITERS[choices.below(DELIMITERS.len())], run.iter().cloned().collect()).into()],
        3 => run.iter().flat_map(contents).collect(),
        4 => borrowed(choices),
        5 => {
            let strays = Vec::from_iter(STRAYS.split_whitespace());
            lexed(strays[choices.below(strays.len())])
        }
        _ => {
            let length = choices.below(8);
            lexed(&(0..length).map(|_| choices.below(128) as u8 as char).collect::<String>())
        }
    };
    tokens.splice(start..end, replacement);
    tokens
}

fn contents(token: &TokenTree) -> Vec<TokenTree> {
    if let TokenTree::Group(group) = token { Vec::from_iter(group.stream()) } else { vec![token.clone()] }
}

/// A run of tokens from any depth of any program.
fn borrowed(choices: &mut Choices) -> Vec<TokenTree> {
    let mut tokens = lexed(PROGRAMS[choices.below(PROGRAMS.len())].1);
    while !tokens.is_empty() {
        let start = choices.below(tokens.len());
        match (&tokens[start], choices.below(8)) {
            (group @ TokenTree::Group(_), 4..) => tokens = contents(group),
            (_, length) => return tokens.into_iter().skip(start).take(length + 1).collect(),
        }
    }
    tokens
}
