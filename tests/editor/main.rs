//! What rust-analyzer makes of the macros. It must be installed, with the source of the standard library:
//!
//! ```sh
//! cargo test -p kanren-tests --test editor -- --ignored
//! ```
//!
//! `RUST_ANALYZER` and `RUST_SRC_PATH` say where they are, if not with the toolchain.

#[expect(dead_code, reason = "it only has to compile")]
#[rustfmt::skip]
mod program;
mod server;

use std::collections::BTreeSet;

use serde_json::Value;
use server::Server;

const PROGRAM: &str = include_str!("program.rs");

/// Each is declared after `fn`, or else where it first stands outside an attribute.
const NAMES: &str = "Loose Crate label weights road weight stock kilos grams top below inner mark route start miles via far \
    word letters letter vowel nested depth less shorter phrase most town length left right count \
    sieve Item passes pool kept head behind sifted probe skipped link origin ahead lone tails bound small \
    times peak higher";

/// Text, and what hovering at its start shows.
const HOVERS: &[(&str, &str)] = &[
    ("sieve(passes", "fn sieve<Item>"),
    ("passes(head", "passes: fn(Term)"),
    ("sifted];", "sifted: Vec<Term>"),
    ("probe !=", "probe: Term"),
    ("matchu!", "in place"),
    ("cumulative(", "capacity"),
    ("weight(inner", "The first weight in some stock"),
    ("road(start", "A road and its length"),
    ("nested(less", "tokens: "),
    ("everyg!", "holds for each item"),
    ("via, far)", "via: String"),
    ("far) +", "far: Term"),
    ("grams.div", "grams: u32"),
    ("code.is", "code: String"),
    ("top;", "top: i64"),
    ("below, _", "below: Vec<i64>"),
    ("count ==", "count: u8"),
    ("word.chars", "word: String"),
    ("pairs =", "Query<(Term, (u8, bool))>"),
];

/// Text, what is typed in its place with `§` for the cursor, and a word that is offered.
const COMPLETIONS: &[(&str, &str, &str)] = &[
    ("if passes(head)", "if pas§", "passes"),
    ("if passes(head)", "if passes(he§)", "head"),
    ("probe != head", "pro§", "probe"),
    ("probe != head", "probe != §", "head"),
    ("small < bound", "small < bo§", "bound"),
    ("sifted: Vec<Item>", "sifted: Vec<It§>", "Item"),
    ("either(weight, _)", "either(wei§, _)", "weight"),
    ("probe.is_ground()", "probe.§", "is_ground"),
    ("lengtho(below, _)", "len§", "lengtho"),
    ("lengtho(below, _)", "§", "weight"),
    ("lengtho(below, _)", "fd::§", "label"),
    ("lengtho(below, _)", "fre§", "fresh!"),
    ("lengtho(below, _)", "fresh!(|new| §)", "new"),
    ("lengtho(below, _)", "lengtho(below, §)", "top"),
    ("kilos == top;", "kilos == §;", "top"),
    ("kilos == top;", "kilos == [1, ..be§];", "below"),
    ("kilos == top;", "ki§", "kilos"),
    ("when!(|grams| kilos == { grams.div_ceil(1000) })", "§", "grams"),
    ("|grams| kilos", "|gr§| kilos", "grams"),
    ("Stock::Loose(grams)", "Stock::§", "Loose"),
    ("Stock::Loose(grams)", "Stock::§(grams)", "Loose"),
    ("Stock::Loose(grams)", "Sto§", "Stock"),
    ("weights: [top, ..below], ..", "weights: [top, ..below], §", "label"),
    ("label: town, ..", "la§", "label"),
    ("mark.is_uppercase()", "mark.§", "is_uppercase"),
    ("word.chars()", "word.ch§", "chars"),
    ("phrase.len()", "phrase.§", "len"),
    ("abs(far) + near", "abs(far) + §", "near"),
    ("|via: String,", "|via: Str§,", "String"),
    ("with = higher", "with = §", "higher"),
    ("fd::minimize(peak, times)", "fd::minimize(peak, ti§)", "times"),
    ("min = miles", "min = mi§", "miles"),
    ("nested(less);", "nes§;", "nested"),
    ("db![road(town, \"Bath\", 150)]", "db![ro§]", "road"),
    ("[:red, town]", "[:red, to§]", "town"),
    ("\"Bath\", length))).with_db(&roads).to_vec()", "\"Bath\", length))).§", "with_db"),
];

/// Text, a mistake in its place, and part of the message.
const MISTAKES: [(&str, &str, &str); 3] = [
    ("kilos == top;", "kilos = top;", "unification is written `==`"),
    ("(0),", "(0, depth),", "this clause has 2 patterns"),
    ("road(via, end, near);", "road(via, end, near) == ;", "is a call"),
];

#[test]
#[ignore = "needs rust-analyzer, and takes a minute"]
fn the_editor_treats_the_macros_as_rust() {
    let mut server = Server::open(PROGRAM);
    let mut faults: Vec<String> = messages(&mut server);
    faults.extend(NAMES.split_whitespace().flat_map(|name| name_faults(&mut server, PROGRAM, name)));
    for &(text, words) in HOVERS {
        let shown = server.at(PROGRAM.find(text).unwrap(), "hover").to_string();
        if !shown.contains(words) || shown.contains("__") {
            faults.push(format!("hovering at `{text}` shows {shown}"));
        }
    }
    for &(text, typed, word) in COMPLETIONS {
        let edited = PROGRAM.replacen(text, typed, 1);
        server.edit(&edited.replace('§', ""));
        let offers = strings(&server.at(edited.find('§').unwrap(), "completion")["items"], "label");
        let generated: Vec<&String> = offers.iter().filter(|offer| offer.starts_with("__")).collect();
        if !offers.iter().any(|offer| offer.split('(').next() == Some(word)) || !generated.is_empty() {
            faults.push(format!("`{typed}` should offer `{word}`, and not {generated:?}"));
        }
    }
    for (text, typed, words) in MISTAKES {
        let edited = PROGRAM.replacen(text, typed, 1);
        server.edit(&edited);
        let said = messages(&mut server);
        if !matches!(&said[..], [only] if only.contains(words)) {
            faults.push(format!("`{typed}` draws {said:?}"));
        }
        faults.extend(["kilos", "depth", "via"].iter().flat_map(|name| name_faults(&mut server, &edited, name)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn strings(items: &Value, key: &str) -> Vec<String> {
    items.as_array().into_iter().flatten().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

fn messages(server: &mut Server) -> Vec<String> {
    strings(&server.at(0, "diagnostic")["items"], "message")
}

/// From each place of `name`, the definition must be its declaration alone, and renaming must reach all the places.
fn name_faults(server: &mut Server, text: &str, name: &str) -> Vec<String> {
    let is_word = |next: char| next.is_alphanumeric() || next == '_';
    let is_place = |&at: &usize| {
        let (before, after) = (text[..at].rsplit('\n').next().unwrap(), &text[at + name.len()..]);
        !before.ends_with(is_word) && !after.starts_with(is_word) && !before.contains("//")
    };
    let places: BTreeSet<usize> = text.match_indices(name).map(|(at, _)| at).filter(is_place).collect();
    let line_up_to = |at: usize| text[..at].rsplit('\n').next().unwrap();
    let function = places.iter().find(|&&at| line_up_to(at).ends_with("fn "));
    let declaration = *function.or(places.iter().find(|&&at| !line_up_to(at).trim().starts_with("#["))).unwrap();
    let mut faults = Vec::new();
    for &at in &places {
        let line = text[..at].lines().count();
        let targets = server.at(at, "definition");
        let is_right = |target: &Value| target["uri"] == server.uri && server.start(target) == declaration;
        if at != declaration && !targets.as_array().is_some_and(|all| !all.is_empty() && all.iter().all(is_right)) {
            faults.push(format!("`{name}` on line {line} leads to {targets}"));
        }
        let change = server.at(at, "rename");
        let edits = change["documentChanges"][0]["edits"].as_array().into_iter().flatten();
        if edits.map(|edit| server.start(edit)).collect::<BTreeSet<_>>() != places {
            faults.push(format!("renaming `{name}` on line {line} gives {change}"));
        }
    }
    faults
}
