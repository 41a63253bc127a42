//! Which variables from outside a piece of Rust code uses, and which of them it may change.
//!
//! This is a scan of the tokens; `syn` would need its feature `full`, which slows every user's build. Where the scan
//! cannot tell, it takes a name for one that the code binds. So it may miss a use, but reports none that is not there.
//!
//! In `let y = x; log.push(y)`, the free variables are `x` and `log`, and `log` is a place that may change. `names` and
//! the editor's shadow ask. Throughout, `before` is the tokens that the scan has passed in one group, and `rest` those
//! from there on.

use proc_macro2::{Delimiter, Group, Ident, Literal, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};

use super::scan::{ends_operand, is, is_block, is_group, starts_generics, starts_with, through_block};
use crate::syntax::arithmetic::Scalar;
use crate::syntax::ast::{is_capitalised, is_same_name, spelling};
use crate::syntax::{MAX_DEPTH, all_tokens, is_name};
use crate::tokens::grouped;

/// Macros whose arguments are expressions, by the position of their format string.
const FORMATTING: [&str; 3] = [
    "eprint eprintln format format_args panic print println todo unimplemented unreachable",
    "assert debug_assert write writeln",
    "assert_eq assert_ne debug_assert_eq debug_assert_ne",
];
/// Macros whose arguments read as expressions, and have no format string.
const PLAIN: &str = "dbg expression term try_term vec";
/// The keywords that start an item.
const ITEMS: &str = "const enum extern fn impl macro_rules mod static struct trait type use";

#[derive(Default)]
pub struct Usage {
    /// Each use of a variable that the code does not bind.
    pub free: Vec<Ident>,
    /// Each such variable, or field of one, that is assigned, borrowed mutably, indexed, called or a receiver. It
    /// comes after its *stand-in*, whose name is the advice that the compiler shows if it has to be mutable.
    pub places: Vec<(Ident, TokenStream)>,
    /// The code, with the stand-ins in those places.
    pub with_stand_ins: TokenStream,
    /// The names that the code has bound, where the scan has got to.
    bound: Vec<Ident>,
    /// Whether the code has a `use` with a `*`, which may bring in any name.
    has_glob: bool,
    depth: usize,
}

/// What a run of tokens is.
#[derive(Clone, Copy, PartialEq)]
enum Run {
    Code,
    /// The arms of a `match`, which start with a pattern.
    Arms,
    /// The arguments of `matches!`, which start with an expression.
    Matches,
    /// The arguments of `write!`, which calls a method on the first.
    Write,
}

impl Usage {
    /// `bound` are the names that are bound just around `code`.
    pub fn of(code: &TokenStream, bound: Vec<Ident>) -> Self {
        let mut usage = Self { bound, ..Self::default() };
        usage.with_stand_ins = usage.scan(&Vec::from_iter(code.clone()), Run::Code);
        usage
    }

    /// Scans the inside of one pair of brackets, and gives those tokens with the stand-ins. A name that they bind
    /// counts as bound up to their end.
    fn scan(&mut self, tokens: &[TokenTree], run: Run) -> TokenStream {
        // An item can be named before it is declared.
        for (before, rest) in (0..tokens.len()).map(|at| tokens.split_at(at)) {
            let item: &[TokenTree] = &rest[..item_length(before, rest)];
            self.has_glob |= is(&rest[0], "use") && all_tokens(&item.iter().cloned().collect()).any(|it| is(&it, "*"));
            self.bind(item);
        }
        let (mut output, mut at, mut in_pattern) = (TokenStream::new(), 0, run == Run::Arms);
        // The pattern of a `let` statement, whose value does not see its names yet.
        let mut declared: &[TokenTree] = &[];
        while let Some(token) = tokens.get(at) {
            let (before, rest) = tokens.split_at(at);
            let mut skipped: usize = 1;
            if in_pattern {
                self.bind(&rest[..1]);
                in_pattern = !is(token, "if") && !starts_with(rest, '=', ">");
            } else if is(token, ";") {
                self.bind(std::mem::take(&mut declared));
            } else if is(token, "let") && starts_statement(before) {
                skipped = pattern_length(rest);
                declared = &rest[..skipped];
            } else if let binder @ 1.. = binder_length(before, rest) {
                self.bind(&rest[..binder]);
                skipped = binder;
            } else if let other @ 1.. = item_length(before, rest).max(type_length(before, rest)) {
                skipped = other;
            } else if let Some((length, scanned)) = self.operand(before, rest, run == Run::Write && at == 0) {
                output.extend(scanned);
                at += length;
                in_pattern = run == Run::Arms && may_end_arm(token, &rest[length..]);
                continue;
            } else if starts_with(rest, '|', "|") {
                skipped = 2;
            } else {
                in_pattern = matches!(run, Run::Arms | Run::Matches) && is(token, ",");
            }
            output.extend(rest[..skipped].iter().cloned());
            at += skipped;
        }
        output
    }

    /// Takes every word in `tokens`, at any depth, for a name that the code binds.
    fn bind(&mut self, tokens: &[TokenTree]) {
        let mut pending: Vec<TokenTree> = tokens.to_vec();
        while let Some(token) = pending.pop() {
            match token {
                TokenTree::Ident(word) => self.bound.push(word),
                TokenTree::Group(group) => pending.extend(group.stream()),
                _ => {}
            }
        }
    }

    fn is_free(&self, name: &Ident) -> bool {
        !self.has_glob && !self.bound.iter().any(|bound| is_same_name(bound, name))
    }

    /// If `rest` starts with a group or a free variable: how many tokens that takes, and what to write for them.
    fn operand(&mut self, before: &[TokenTree], rest: &[TokenTree], is_receiver: bool) -> Option<(usize, TokenStream)> {
        // `next()` may call a closure that changes its state. A call with arguments is left out: the copy of the code
        // would report any mistake in them a second time.
        let is_bare_call: bool = is_group(rest.get(1), Delimiter::Parenthesis)
            && matches!(&rest[1], TokenTree::Group(args) if args.stream().is_empty());
        let after: &[TokenTree] = if is_bare_call { &[] } else { &rest[1..] };
        let name: &Ident = match &rest[0] {
            TokenTree::Group(group) => return Some((1, self.group(before, group).into_token_stream())),
            TokenTree::Ident(name) if is_variable(before, name, after) && self.is_free(name) => name,
            _ => return None,
        };
        if !is_bare_call {
            self.free.push(name.clone());
        }
        let (place, after) = rest.split_at(place_length(rest));
        let place: TokenStream = place.iter().cloned().collect();
        let is_borrowed: bool = matches!(before, [.., and, word] if is(and, "&") && is(word, "mut"));
        let is_constant: bool = is_capitalised(name);
        if is_constant || !(is_receiver || is_bare_call || is_borrowed || may_change(after)) {
            return Some((rest.len() - after.len(), place));
        }
        let advice = "is_cloned_for_each_run_so_move_it_or_share_it_in_an_arc_mutex";
        let stand_in = format_ident!("{}_{advice}_{}", spelling(name), self.places.len(), span = name.span());
        self.places.push((stand_in.clone(), place));
        Some((rest.len() - after.len(), stand_in.into_token_stream()))
    }

    fn group(&mut self, before: &[TokenTree], group: &Group) -> Group {
        let (tokens, outer) = (Vec::from_iter(group.stream()), self.bound.len());
        let run: Run = match before {
            _ if self.depth == MAX_DEPTH => return group.clone(),
            [.., hash] | [.., hash, _] if is(hash, "#") && group.delimiter() == Delimiter::Bracket => {
                return group.clone();
            }
            [start @ .., TokenTree::Ident(name), bang] if is(bang, "!") && is_name(name) => {
                let Some(run) = self.macro_run(&spelling(name), &tokens) else {
                    // As a statement, a macro that is not known may declare any of its words.
                    let path: usize = start.iter().rev().take_while(|it| is(it, ":") || is_word(it)).count();
                    if starts_statement(&start[..start.len() - path]) {
                        self.bind(&tokens);
                    }
                    return group.clone();
                };
                run
            }
            _ if (0..tokens.len()).any(|at| starts_with(&tokens[at..], '=', ">")) => Run::Arms,
            _ => Run::Code,
        };
        self.depth += 1;
        let scanned: TokenStream = self.scan(&tokens, run);
        self.depth -= 1;
        // A fragment of a `macro_rules!` may be a whole `let` statement.
        if group.delimiter() == Delimiter::None && tokens.first().is_some_and(|first| is(first, "let")) {
            self.bind(&tokens);
        } else if group.delimiter() != Delimiter::None {
            self.bound.truncate(outer);
        }
        // Rebuilt, a fragment would lose its hold on what it contains.
        let is_changed: bool = scanned.to_string() != group.stream().to_string();
        if is_changed { grouped(group.delimiter(), group.span(), scanned) } else { group.clone() }
    }

    /// How to read the arguments of the macro `name`, if that is known. It notes the names in a format string.
    fn macro_run(&mut self, name: &str, tokens: &[TokenTree]) -> Option<Run> {
        let Some(position) = FORMATTING.iter().position(|names| is_among(name, names)) else {
            return if name == "matches" { Some(Run::Matches) } else { is_among(name, PLAIN).then_some(Run::Code) };
        };
        let args: Vec<&[TokenTree]> = tokens.split(|token| is(token, ",")).collect();
        for arg in args.iter().skip(position + 1) {
            if matches!(arg, [TokenTree::Ident(_), equals, ..] if is(equals, "=") && !starts_with(&arg[1..], '=', "="))
            {
                self.bind(&arg[..1]);
            }
        }
        // A comma between bars or angle brackets separates no arguments.
        let is_miscounted: bool = args.iter().take(position).any(|arg| arg.iter().any(|it| is(it, "<") || is(it, "|")));
        if let Some([TokenTree::Literal(text)]) = args.get(position).filter(|_| !is_miscounted) {
            let used: Vec<Ident> = format_names(text).into_iter().filter(|name| self.is_free(name)).collect();
            self.free.extend(used);
        }
        Some(if name.starts_with("write") { Run::Write } else { Run::Code })
    }
}

/// The variables that `literal` names if it is a format string, with its hygiene.
pub fn format_names(literal: &Literal) -> Vec<Ident> {
    let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) else { return Vec::new() };
    let text: String = text.value();
    let (mut rest, mut names): (&str, Vec<&str>) = (&text, Vec::new());
    while let Some((_, hole)) = rest.split_once('{') {
        if let Some(after) = hole.strip_prefix('{') {
            rest = after;
            continue;
        }
        let (value, after) = hole.split_at(hole.find([':', '}']).unwrap_or(0));
        // The fill may be a brace.
        let fill = after.strip_prefix(':').and_then(|spec| spec.strip_prefix(|_| true)?.strip_prefix(['<', '^', '>']));
        let Some((spec, after)) = fill.unwrap_or(after).split_once('}') else { break };
        let ends_name = |next: char| next.is_whitespace() || next.is_ascii_punctuation() && next != '_';
        // A width or a precision comes before a `$`. A zero before a width is a flag.
        let counts = spec.rsplit('$').skip(1).filter_map(|before| before.rsplit(ends_name).next());
        names.extend(counts.map(|name| name.trim_start_matches('0')));
        names.push(value.trim());
        rest = after;
    }
    // The compiler's lexer reports its own errors, so it gets only what is sure to be a word.
    let is_word = |name: &&str| {
        name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && name.chars().all(|next| next.is_alphanumeric() || next == '_')
            && !["_", "self", "Self", "super", "crate"].contains(name)
    };
    let ident = |name: &str| {
        let mut ident: Ident = syn::parse_str(name).or_else(|_| syn::parse_str(&format!("r#{name}"))).ok()?;
        ident.set_span(literal.span());
        Some(ident)
    };
    names.into_iter().filter(is_word).filter_map(ident).collect()
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

fn is_word(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(_))
}

/// Whether what follows `before` may be a statement.
fn starts_statement(before: &[TokenTree]) -> bool {
    before.last().is_none_or(|last| is(last, ";") || is_block(last) || is_group(Some(last), Delimiter::Bracket))
}

/// Whether the arm of a `match` may end between `last` and `after`, with no comma.
fn may_end_arm(last: &TokenTree, after: &[TokenTree]) -> bool {
    let goes_on: bool = after.first().is_some_and(|next| is(next, "else") || is(next, "?") || is(next, "."));
    (is_block(last) || is_group(Some(last), Delimiter::None)) && (!goes_on || starts_with(after, '.', "."))
}

/// Whether `name` stands for a variable here, and not for a field, a label, a type, a symbol or a callee.
fn is_variable(before: &[TokenTree], name: &Ident, after: &[TokenTree]) -> bool {
    let is_something_else: bool = match before {
        [.., one, other] if is(other, ".") => !is(one, "."),
        [.., TokenTree::Ident(_), colon] if is(colon, ":") => false,
        [.., last] => [":", "'", "$", "as", "dyn", "#"].iter().any(|mark| is(last, mark)),
        [] => false,
    };
    let names_something_else: bool = match after {
        [colon, ..] if is(colon, ":") => true,
        [bang, TokenTree::Group(_), ..] if is(bang, "!") => true,
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Brace => has_fields(group),
        [TokenTree::Ident(word), ..] => name == "raw" && (word == "const" || word == "mut"),
        _ => is_group(after.first(), Delimiter::Parenthesis),
    };
    let is_type: bool = name == "str" || Scalar::named(&name.to_string()).is_some();
    (is_name(name) || name == "self") && !is_something_else && !names_something_else && !is_type
}

/// Whether braces hold the fields of a struct, and not a block.
fn has_fields(braces: &Group) -> bool {
    let tokens: Vec<TokenTree> = braces.stream().into_iter().take(3).collect();
    matches!(&tokens[..], [TokenTree::Ident(_), next, ..]
        if is(next, ",") || is(next, ":") && !starts_with(&tokens[1..], ':', ":"))
}

/// How many of `tokens` are a variable and the fields of it that follow.
fn place_length(tokens: &[TokenTree]) -> usize {
    let mut length: usize = 1;
    while let [dot, field, after @ ..] = &tokens[length..]
        && is(dot, ".")
        && (matches!(field, TokenTree::Literal(_)) || matches!(field, TokenTree::Ident(name) if is_name(name)))
        && !is_group(after.first(), Delimiter::Parenthesis)
        && !starts_with(after, ':', ":")
    {
        length += 2;
    }
    length
}

/// Whether a place that `after` follows is assigned, indexed, or the receiver of a method that may take `&mut self`.
fn may_change(after: &[TokenTree]) -> bool {
    let mut operator = String::new();
    for token in after {
        let TokenTree::Punct(punct) = token else { break };
        operator.push(punct.as_char());
        if punct.spacing() == Spacing::Alone || punct.as_char() == '=' && !operator.starts_with('=') {
            break;
        }
    }
    match after {
        [dot, TokenTree::Ident(method), ..] if is(dot, ".") => is_name(method) && method != "clone" && method != "cast",
        _ if operator.starts_with('=') => !operator.starts_with("==") && !operator.starts_with("=>"),
        _ => is_among(&operator, "+= -= *= /= %= ^= &= |= <<= >>=") || is_group(after.first(), Delimiter::Bracket),
    }
}

/// How many of `tokens`, which start with `let`, come before its value.
fn pattern_length(tokens: &[TokenTree]) -> usize {
    let is_in_range = |at: usize| is(&tokens[at - 1], ".");
    (1..tokens.len())
        .find(|&at| is(&tokens[at], ";") || is(&tokens[at], "=") && !is_in_range(at))
        .unwrap_or(tokens.len())
}

/// How many of `rest` are the pattern of an `if let` or a `for`, or the parameters of a closure.
fn binder_length(before: &[TokenTree], rest: &[TokenTree]) -> usize {
    let through = |end: &str| rest[1..].iter().position(|token| is(token, end)).map_or(0, |last| last + 2);
    match &rest[0] {
        word if is(word, "let") => pattern_length(rest),
        word if is(word, "for") => through("in"),
        bar if is(bar, "|") && (!ends_operand(before) || starts_statement(before) && !starts_with(rest, '|', "|")) => {
            through("|")
        }
        _ => 0,
    }
}

/// How many of `rest` make the item that they start with.
fn item_length(before: &[TokenTree], rest: &[TokenTree]) -> usize {
    let [TokenTree::Ident(word), next, ..] = rest else { return 0 };
    let is_in_type: bool = before.last().is_some_and(|last| is(last, "'") || is(last, "*") || is(last, "raw"));
    if !is_among(&word.to_string(), ITEMS) || is_in_type || matches!(next, TokenTree::Group(_)) {
        return 0;
    }
    let is_to_semicolon: bool = word == "use" || word == "static" || word == "const" && !is(next, "fn");
    if is_to_semicolon {
        rest.iter().position(|token| is(token, ";")).unwrap_or(rest.len())
    } else {
        through_block(rest)
    }
}

/// How many of `rest` are generic arguments, or the return type of a closure.
fn type_length(before: &[TokenTree], rest: &[TokenTree]) -> usize {
    if starts_with(rest, '-', ">") {
        return rest.iter().position(is_block).unwrap_or(rest.len());
    }
    let is_shift: bool = matches!(before, [.., last] if is(last, "<"));
    if !is(&rest[0], "<") || is_shift || !starts_generics(before) {
        return 0;
    }
    let mut depth: usize = 0;
    for (at, token) in rest.iter().enumerate() {
        if is(token, "<") {
            depth += 1;
        } else if is(token, ">") && !is(&rest[at - 1], "-") {
            depth -= 1;
        }
        if depth == 0 {
            return at + 1;
        }
    }
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usage(code: &str) -> Usage {
        Usage::of(&code.parse().unwrap(), Vec::new())
    }

    fn uses_x(code: &str) -> bool {
        usage(code).free.iter().any(|name| spelling(name) == "x")
    }

    #[test]
    fn a_use_is_found() {
        let uses = r#"x; a < x; a || x; a | x | b; 0..x; 0..=x; f(&x); x.len(); x != (1); !x; a << x; r#x; S { x }; S { a: x };
            S { ..x }; v.map(|y| y + x); v.map(|| x); (|x| 1, 2).1 + x; { let x = x + 1 }; if x { 1 } else { 2 };
            for y in x {}; match a { 1 => x, _ => 2 }; match a { 1 => { 2 } y if y == x => 3 }; match x { y => y };
            matches!(x, 1); matches!(a, y if y == x); format!("{x}"); format!("{:x$}", 1); format!("{{{x:?}");
            assert!(a, "{x}"); vec![x]; term!([x]); a as u8 + x; f::<u8>(x); (|y| -> u8 { x }); v[x]; if let y = x {}"#;
        uses.split(';').for_each(|code| assert!(uses_x(code), "{code}"));
    }

    #[test]
    fn what_is_no_use_is_not_taken_for_one() {
        let others = [
            "a.x",
            "a.x()",
            "x()",
            "x::y",
            "y::x",
            "x!()",
            "S { x: 1 }",
            "x { a: 1 }",
            "'x: loop { break 'x }",
            "a as x",
            "f::<x>()",
            "f::<A<B>, x>()",
            "<x as T>::N",
            "a as Vec<x>",
            "|| -> x { 1 }",
            "|x| x",
            "move |a, x: u8| x",
            "|a||x| x",
            "|(a, S { x, .. })| x",
            "a || v.any(|x| x)",
            "for x in v { x }",
            "for y in v {} |x| x",
            "let x = 1; x",
            "let (a, x); x = 1",
            "let y: x = 1;",
            "let Some(x) = a else { return }; x",
            "let 0..=9 | x = a; x",
            "if let Some(x) = a { x }",
            "while a && let [x] = b { x }",
            "match a { x => x }",
            "match a { 1 => 2, x @ 3 => x }",
            "match a { 1 => {} S { x } if x => x }",
            "match a { 1 => if b { 1 } else { 2 } | x => x }",
            "match a { 1 => f::<A, B>(), ref x => x }",
            "matches!(a, Some(x) if x)",
            "fn f(x: u8) { x }",
            "v.map(x); fn x() {}",
            "use m::{y, x}; x",
            "use m::*; x",
            "struct S { x: u8 }",
            "static x: u8 = 1; x",
            "#[cfg(x)] 1",
            "stringify!(x)",
            "declare!(x); x",
            "m::declare! { x } x",
            "macro_rules! m { ($x:expr) => { $x } }",
            "term!([:x, S { a: :x }])",
            "run!(|x| x == 1)",
            r#""{x}""#,
            r#"format!("{{x}}")"#,
            r#"format!("{x}", x = 1)"#,
            r#"format!("{}", "{x}")"#,
            r#"format!("{:x}", 1)"#,
            r#"assert_eq!(a, "{x}")"#,
            r#"assert_eq!(f::<A, B>(), "{x}")"#,
            r#"vec!["{x}"]"#,
            r#"s.replace("{x}", "")"#,
        ];
        others.iter().for_each(|code| assert!(!uses_x(code), "{code}"));
    }

    #[test]
    fn places_that_may_change_get_stand_ins() {
        let places =
            |code| Vec::from_iter(usage(code).places.iter().map(|(_, place)| place.to_string().replace(' ', "")));
        let code =
            "a = 1; b.c += 1; d <<= 1; e.0.push(1); f(&mut g); h[0] = 1; write!(i, \"\"); j.k::<u8>(); l=-1; m()";
        assert_eq!(places(code), ["a", "b.c", "d", "e.0", "g", "h", "i", "j", "l", "m"]);
        assert!(
            places("a == b; c <= d; e >= f; g != h; i..=j; k.clone(); l.m; N.get(); let mut o = p; o.push(1)")
                .is_empty()
        );
    }
}
