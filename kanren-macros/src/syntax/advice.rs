//! What to tell someone who wrote Rust, Prolog or Scheme where this language has a spelling of its own.
//!
//! The parser asks when it cannot go on. These functions only look at the tokens that come next.

use proc_macro2::{Delimiter, TokenTree};

use super::Cursor;
use super::ast::Path;

/// The remedy for a goal that stands where a term belongs.
pub const SEPARATE: &str = "make it a goal of its own and share a variable with it";
/// How to put several goals where one belongs.
pub const BRACES: &str = "goals that hold together go in braces: `{ g; g }`";
const METHOD: &str = "a Rust field or method goes in braces, as in `{ a.len() }`, and under `when!(|a| ..)` if `a` \
                      is a logic variable; a method that gives a goal goes in `rust!(..)`";

/// Why what comes next starts no term.
pub fn not_a_term(input: &Cursor) -> String {
    let name = match input.peek_at(1) {
        Some(TokenTree::Ident(name)) => name.to_string(),
        _ => "name".to_owned(),
    };
    if input.at("'") {
        format!("a symbol is written `:{name}`, not `'{name}`")
    } else if input.at("?") {
        format!("a variable is written `{name}`, with no `?`; patterns and `fresh!` make new ones")
    } else if input.at("..") {
        "`..` stands only at the end of a list, or among a constructor's fields; for any one term write `_`".to_owned()
    } else if input.at_any(&["&", "*"]) {
        "a Rust value is borrowed for you: write its name alone, or the whole expression in braces".to_owned()
    } else if input.at("|") {
        "a closure is a relation and no term; it can only be a whole argument, as in `mapo(|x, y| goal, xs, ys)`"
            .to_owned()
    } else if input.at("#") {
        "the booleans are `true` and `false`, and attributes go on a relation".to_owned()
    } else if input.at_word("ref") || input.at_word("mut") {
        "a logic variable is never borrowed or assigned; write its name alone".to_owned()
    } else if let Some(TokenTree::Ident(word)) = input.peek()
        && !input.at_ahead(1, "::")
    {
        format!("`{word}` is a keyword of Rust; a Rust expression goes in braces, and a symbol is written `:{word}`")
    } else {
        "expected a term, such as `x`, `_`, `1`, `:red`, `[a, ..rest]` or `{ rust_value }`".to_owned()
    }
}

/// Why what comes next starts no goal, if that is plain from its first token.
pub fn not_a_goal(input: &Cursor) -> Option<String> {
    let keywords = ["let", "if", "match", "for", "while", "loop", "return", "fn"];
    Some(if input.is_empty() || input.at_any(&[",", ";", "=="]) {
        "expected a goal, such as `x == 1` or `membero(x, l)`".to_owned()
    } else if input.at("!") {
        "negation is written `not!(goal)`, and \"never equal\" is `a != b`".to_owned()
    } else if input.at("|") {
        "new variables are written `fresh!(|x| goal)`".to_owned()
    } else {
        let keyword = keywords.into_iter().find(|keyword| input.at_word(keyword))?;
        let remedy = match keyword {
            "let" => "make a variable with `fresh!(|x| goal)`, and give it a value with `==`",
            "if" => "choose with `conde!`, or test Rust values with `pred!`",
            "match" => "write `matche!((x) { (pattern) => goal, })`",
            "fn" => "relations are declared side by side in `defrel!` or `defne!`",
            "return" => "a relation gives its result in a parameter, as in `out == value`",
            _ => "go through a list with `everyg!`, or through a Rust iterator with `each!`",
        };
        format!("`{keyword}` is not a goal; {remedy}")
    })
}

/// Explains an operator that follows a term.
pub fn stray_operator(input: &Cursor) -> Option<&'static str> {
    Some(if input.at_any(&["||", "&&"]) {
        return None;
    } else if input.at("|") {
        "patterns and terms have no `|`; write one clause for each alternative, or in a goal `conde!(x == a, x == b)`"
    } else if input.at("@") {
        "a list's tail is written `..rest`, not `rest @ ..`; to name a part of a pattern, use `==` in the clause's goal"
    } else if input.at("..") {
        "a list's tail is written `[first, ..rest]`, with a `,` before the dots; a range is `fd!(x in 1..=9)`"
    } else if input.at(".") {
        METHOD
    } else if input.at_any(&["<", ">"]) {
        "terms have no order: compare integers with `fd!(a < b)`, or Rust values with `pred!`"
    } else if input.at_any(&["+", "-", "*", "/", "%"]) && !input.at("->") || input.at_word("is") {
        "terms have no arithmetic: use `fd!(..)` on logic variables, or a Rust expression in braces, as in `{ n + 1 }`"
    } else if input.at_word("in") {
        "for an item of a list write `membero(x, list)`, and for an integer in a range `fd!(x in 1..=9)`"
    } else if input.at_word("as") || input.at("?") {
        "a Rust expression goes in braces, as in `{ n as i64 }`"
    } else {
        return None;
    })
}

/// Explains what stands where a `,` should follow a term.
pub fn after_term(input: &Cursor) -> String {
    if input.at("==") || input.at("!=") {
        return format!("expected a term, but this is a goal; {SEPARATE}");
    }
    let usual = if input.at("=") {
        "expected `,` between terms; a field is written `name: term`, and arguments have no names"
    } else if input.at(";") {
        "expected `,` between terms; Rust's `[item; count]` goes in braces"
    } else if input.at(":") && is_capitalised(input.peek_at(1)) {
        "expected `,` between terms; a type goes where a variable is declared, as in `fresh!(|x: Type| ..)`"
    } else {
        "expected `,` between terms"
    };
    stray_operator(input).unwrap_or(usual).to_owned()
}

/// The same for an item of a list.
pub fn after_item(input: &Cursor) -> String {
    let (mark, other_meaning): (&str, &str) = if input.at("|") && !input.at("||") {
        ("|", "alternatives go in separate clauses, or in `conde!`")
    } else if input.at(".") && !input.at("..") && !input.at_call(1) {
        (".", "for a field write `{ a.b }` of a Rust value, and match a logic variable with `Type { b, .. }`")
    } else {
        return after_term(input);
    };
    format!("a list's tail is written `[first, ..rest]`, not with `{mark}`; {other_meaning}")
}

/// Explains a field after the variable `owner`, if one comes next.
pub fn field_access(owner: &Path, input: &Cursor) -> Option<String> {
    if !input.at(".") || input.at_call(1) || !owner.is_lowercase_name() {
        return None;
    }
    let (name, field) = (&owner.last, input.peek_at(1)?);
    let pattern: String = match field {
        TokenTree::Ident(word) if word != "pow" => format!("Type {{ {field}: value, .. }}"),
        TokenTree::Literal(_) => "(first, second)".to_owned(),
        _ => return None,
    };
    Some(format!(
        "a logic variable has no fields: match it with a pattern, as in `{name} == {pattern}`; \
         if `{name}` is a Rust value, write `{{ {name}.{field} }}`"
    ))
}

fn is_capitalised(token: Option<&TokenTree>) -> bool {
    matches!(token, Some(TokenTree::Ident(name)) if name.to_string().starts_with(char::is_uppercase))
}

/// Explains what follows a goal, or else gives `usual`.
pub fn after_goal<'a>(input: &Cursor, usual: &'a str) -> &'a str {
    if input.at("&&") {
        "\"and\" is written `{ g; g }`, not `&&`"
    } else if input.at("||") {
        "\"or\" is written `conde!(g, g)`, not `||`"
    } else if input.at(":-") {
        "a rule is written `fn name(x) { goal }` in `defrel!`, or `(pattern) => goal` in `defne!`, not with `:-`"
    } else if input.at("==") || input.at("!=") {
        "a goal compares two terms; for more, write one goal for each pair: `{ a == b; b == c }`"
    } else if input.at("=>") {
        "`=>` belongs in the clauses of `defne!` and `matche!`; a test and what follows it are written `{ test; goal }`"
    } else if input.at(".") && !input.at("..") && !input.at_call(1) {
        "goals are separated by `;` and clauses by `,`, and neither ends with `.`; a Rust field goes in braces"
    } else if input.at(".") && !input.at("..") {
        METHOD
    } else if input.at_group(Delimiter::Bracket) && input.peek_at(1).is_none_or(|_| input.at_ahead(1, ";")) {
        "a Rust expression goes in braces, as in `{ items[0] }`"
    } else {
        stray_operator(input).unwrap_or(usual)
    }
}
