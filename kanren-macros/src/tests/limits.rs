//! Up to each stated limit the compiler gives code, and past it an error that names the limit.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::quote;

use super::mutants::Mutant;

/// The stack that rustc gives a macro.
const STACK: usize = 8 << 20;

/// The expansion of the tokens that `tokens` makes, as text.
fn expanded(name: &'static str, tokens: impl FnOnce() -> TokenStream + Send + 'static) -> String {
    let expand = move || Mutant::new(name, tokens()).expand().to_string();
    std::thread::Builder::new().stack_size(STACK).spawn(expand).unwrap().join().unwrap()
}

#[track_caller]
fn assert_limit(name: &'static str, most: usize, words: &str, source: impl Fn(usize) -> String) {
    let expand = |size| {
        let source = source(size);
        expanded(name, move || source.parse().unwrap())
    };
    assert!(!expand(most).contains("compile_error"), "{most} should be allowed");
    for size in [most + 1, most * 10] {
        let code = expand(size);
        assert!(code.contains(words) && code.matches("compile_error").count() == 1, "{size} should draw one error");
    }
}

fn listed(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(", ")
}

fn names(count: usize) -> String {
    listed(count, |at| format!("x{at}"))
}

#[test]
fn brackets_nest_128_deep() {
    let forms = [("[", "]"), ("(1, ", ")"), ("Some(", ")"), ("S { a: ", "}"), ("[1, ..", "]")];
    for (open, close) in forms {
        let source = |depth: usize| format!("|q: T| q == {}q{}", open.repeat(depth - 1), close.repeat(depth - 1));
        assert_limit("run", 128, "more than 128 deep", source);
    }
    let forms = [
        ("{ q != 1;", "}"),
        ("conde!(q == 1,", ")"),
        ("not!(", ")"),
        ("fresh!(|q|", ")"),
        ("when!(|q|", ")"),
        ("conda!(", ")"),
    ];
    for (open, close) in forms {
        let source = |depth: usize| format!("|q| {}q == 1{}", open.repeat(depth - 1), close.repeat(depth - 1));
        assert_limit("run", 128, "more than 128 deep", source);
    }
}

#[test]
fn two_hundred_variables_or_arguments_go_together() {
    assert_limit("defrel", 200, "at most 200 variables", |count| format!("fn f({}) {{}}", names(count)));
    assert_limit("db_rel", 200, "at most 200 variables", |count| format!("f({})", names(count)));
    assert_limit("run", 200, "at most 200 variables", |count| format!("|{}| succeed()", names(count)));
    assert_limit("all", 200, "at most 200 arguments", |count| format!("f({})", listed(count, |_| "1".into())));
}

#[test]
fn a_step_holds_250_values() {
    assert_limit("all", 250, "more than 250", |count| format!("[{}] == _", names(count)));
}

#[test]
fn a_product_has_64_factors() {
    assert_limit("fd", 64, "more than 64 factors", |count| format!("x{} == 1", " * x".repeat(count - 1)));
}

#[test]
fn a_term_has_255_fields() {
    let ones = |count| listed(count, |_| "1".into());
    assert_limit("term", 255, "at most 255 fields", |count| format!("({})", ones(count)));
    assert_limit("term", 255, "at most 255 fields", |count| format!("S({})", ones(count)));
    assert_limit("derive", 255, "at most 255 fields", |count| format!("struct S({});", listed(count, |_| "u8".into())));
}

#[test]
fn rust_syntax_of_any_depth_is_refused_or_passed_on() {
    let cases = [
        ("|q: ", "Vec<", "u8", ">", "| q == 1", true),
        ("|q: ", "&", "u8", "", "| q == 1", true),
        ("|q: ", "(", "u8", ")", "| q == 1", true),
        ("|q| q == T::<", "[", "u8", "]", ">::A", true),
        ("|q| q == ", "- ", "1", "", "", false),
        ("|q| q == {", "!", "true", "", "}", false),
    ];
    for (before, open, core, close, after, is_refused) in cases {
        let source = format!("{before}{}{core}{}{after}", open.repeat(20_000), close.repeat(20_000));
        assert_eq!(expanded("run", move || source.parse().unwrap()).contains("compile_error"), is_refused, "{open}");
    }
}

#[test]
fn integer_expressions_of_any_size_give_code_or_an_error() {
    let product = "* x".repeat(60);
    let sources = [
        (format!("{}x{} == 1", "(".repeat(120), format!("{product})").repeat(120)), true),
        (format!("x {} == 1", "+ x".repeat(20_000)), false),
        (format!("{}x{} == 1", "min(1, -".repeat(120), " + 1)".repeat(120)), false),
        (format!("{}(x == {}x)", "!".repeat(20_000), "- ".repeat(20_000)), false),
        (format!("x == 0 {}", "|| x == 1".repeat(2000)), false),
    ];
    for (source, is_refused) in sources {
        let source = format!("|x| fd!({source})");
        assert_eq!(expanded("run", move || source.parse().unwrap()).contains("compile_error"), is_refused);
    }
}

#[test]
fn fragments_inside_fragments_take_linear_time() {
    let wrapped = |tokens: TokenStream, _| {
        let group = Group::new(Delimiter::None, tokens);
        quote!([#group])
    };
    let code = expanded("term", move || (0..60).fold(quote!(a + b), wrapped));
    assert!(code.contains("a + b") && !code.contains("compile_error"));
}

#[test]
fn long_programs_do_not_recurse_with_their_length() {
    let arms = |count| listed(count, |at| format!("q == {at}"));
    let sources = [
        format!("|q| conde!({})", arms(2000)),
        format!("|q| conda!({})", arms(1000)),
        format!("|q| {{ {} }}", "q != 1;".repeat(2000)),
        format!("|q| q == [{}]", listed(5000, |at| at.to_string())),
        format!("|q| matche!((q) {{ {} }})", listed(1000, |at| format!("([{at}, ..])"))),
    ];
    for source in sources {
        assert!(!expanded("run", move || source.parse().unwrap()).contains("compile_error"));
    }
    let calls = format!("fn f(x) {{ {} }}", "g(x);".repeat(1000));
    assert!(!expanded("defrel", move || calls.parse().unwrap()).contains("compile_error"));
}
