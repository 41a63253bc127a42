//! The arguments of `#[tabled(min = cost, keep = path)]` and `#[tabled(join = value, with = path)]`.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};

use super::ast::{Binding, Criterion, spelling};
use super::embedded::path;
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

const USAGE: &str = "`#[tabled(min = cost, keep = (plan, steps))]` or `#[tabled(join = value, with = function)]`";
const WORDS: [&str; 5] = ["min", "max", "keep", "join", "with"];

impl Parser<'_> {
    /// Reads what follows the word in each `#[tabled]` of a relation.
    pub fn criterion(&mut self, uses: Vec<Cursor>, parameters: &[Binding]) -> Option<Criterion> {
        let mut uses = uses.into_iter().filter(|arguments| !arguments.is_empty());
        let parsed: Parsed<Criterion> = criterion(&mut uses.next()?, parameters);
        uses.for_each(|extra| {
            self.diagnostics.error(extra.span(), "an earlier `#[tabled]` has arguments; put all in that one")
        });
        self.diagnostics.recover(parsed)
    }
}

fn criterion(input: &mut Cursor, parameters: &[Binding]) -> Parsed<Criterion> {
    let Some(arguments) = input.group(Delimiter::Parenthesis) else {
        return mistake(input.span(), format!("expected `#[tabled]`, {USAGE}"));
    };
    input.finish("expected nothing after the parentheses")?;
    let mut input: Cursor = Cursor::inside(&arguments);
    let mut reader: Reader<'_> = Reader { parameters, named: Vec::new() };
    let mut cost: Option<(Ident, usize)> = None;
    let mut keep: Option<(Span, Vec<usize>)> = None;
    let mut with: Option<(Span, TokenStream)> = None;
    while !input.is_empty() {
        input.open_invisible();
        let span: Span = input.span();
        let Some(word) = input.ident().filter(|word| WORDS.iter().any(|known| word == known)) else {
            return mistake(span, format!("expected `min`, `max`, `keep`, `join` or `with`, as in {USAGE}"));
        };
        if word == "keep" && keep.is_some() {
            return mistake(span, "there is a `keep` already; name several parameters as in `keep = (a, b)`");
        }
        if word == "with" && with.is_some() {
            return mistake(span, "there is a `with` already; a table joins with one function");
        }
        if let Some((earlier, _)) = cost.as_ref().filter(|_| word != "keep" && word != "with") {
            let remedy: &str = "to break ties, make the cost a tuple";
            return mistake(span, format!("a table has one cost, and this one has `{earlier}` already; {remedy}"));
        }
        let wanted: &str = if word == "with" { "a function" } else { "a parameter" };
        input.expect("=", &format!("expected `=` and {wanted}, as in `{word} = name`"))?;
        if word == "keep" {
            keep = Some((span, reader.kept(&mut input)?));
        } else if word == "with" {
            with = Some((span, function(&mut input)?));
        } else {
            cost = Some((word, reader.parameter(&mut input)?));
        }
        if !input.is_empty() {
            input.expect(",", "expected `,` between the arguments")?;
        }
    }
    let Some((word, cost)) = cost else {
        let message: String = format!("expected `min`, `max` or `join` to say which answer is kept, as in {USAGE}");
        return mistake(arguments.span(), message);
    };
    let Binding { name, ty, .. } = &parameters[cost];
    match (word == "join", &with, &keep) {
        (false, Some((span, _)), _) => {
            mistake(*span, format!("`with` goes with `join`; `{word}` uses the order of terms"))
        }
        (true, None, _) => {
            mistake(word.span(), "`join` needs the function that joins two values; add `with = function`")
        }
        (true, _, Some((span, _))) => {
            mistake(*span, "a join comes from no one answer, so it has no `keep`; make that part of the joined value")
        }
        (true, ..) if ty.is_none() => {
            mistake(name.span(), format!("`join` needs the type of `{name}`; declare it, as in `{name}: i64`"))
        }
        _ => {
            let (join, keep) = (with.map(|with| with.1), keep.map_or(Vec::new(), |keep| keep.1));
            Ok(Criterion { is_max: word == "max", join, cost, keep, arguments })
        }
    }
}

fn function(input: &mut Cursor) -> Parsed<TokenStream> {
    input.open_invisible();
    let span: Span = input.span();
    path(input).map_or_else(|| mistake(span, "expected the path of a function `fn(T, T) -> T`"), |path| Ok(path.tokens))
}

struct Reader<'a> {
    parameters: &'a [Binding],
    /// The positions of those that have been named.
    named: Vec<usize>,
}

impl Reader<'_> {
    /// The position of the parameter that is named next.
    fn parameter(&mut self, input: &mut Cursor) -> Parsed<usize> {
        input.open_invisible();
        let span: Span = input.span();
        let Some(name) = input.ident().filter(|name| name != "_").as_ref().map(spelling) else {
            return mistake(span, "expected the name of one parameter");
        };
        let names: Vec<String> = self.parameters.iter().map(|parameter| spelling(&parameter.name)).collect();
        let Some(at) = names.iter().position(|known| *known == name) else {
            return mistake(span, format!("the relation has no parameter `{name}`; it has ({})", names.join(", ")));
        };
        if self.named.contains(&at) {
            return mistake(span, format!("`{name}` is named twice; a parameter is either the cost or kept"));
        }
        self.named.push(at);
        Ok(at)
    }

    fn kept(&mut self, input: &mut Cursor) -> Parsed<Vec<usize>> {
        input.open_invisible();
        let Some(group) = input.group(Delimiter::Parenthesis) else { return Ok(vec![self.parameter(input)?]) };
        let (mut input, mut kept) = (Cursor::inside(&group), Vec::new());
        while !input.is_empty() {
            kept.push(self.parameter(&mut input)?);
            if !input.is_empty() {
                input.expect(",", "expected `,` between the parameters")?;
            }
        }
        Ok(kept)
    }
}
