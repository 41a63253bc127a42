//! Parses the options of `#[tabled(min = cost, keep = path)]` and `#[tabled(join = value, with = function)]`, which say
//! what a table keeps of its answers. The *cost* is the parameter that `min`, `max` or `join` names.
//!
//! Any part may come from a `macro_rules!` fragment, which `open_invisible` replaces by its tokens.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};

use super::ast::{Binding, Criterion, spelling};
use super::embedded::path;
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

const USAGE: &str = "`#[tabled(min = cost, keep = (plan, steps))]` or `#[tabled(join = value, with = function)]`";
const OPTIONS: [&str; 5] = ["min", "max", "keep", "join", "with"];

impl Parser<'_> {
    /// `attributes` has a cursor for each `#[tabled ..]` of a relation, just after the name `tabled`. Gives `None` if
    /// none has options, or after a mistake.
    pub fn criterion(&mut self, attributes: Vec<Cursor>, parameters: &[Binding]) -> Option<Criterion> {
        let mut with_options = attributes.into_iter().filter(|options| !options.is_empty());
        let parsed: Parsed<Criterion> = criterion(&mut with_options.next()?, parameters);
        for extra in with_options {
            self.diagnostics.error(extra.span(), "an earlier `#[tabled]` has arguments; put all in that one");
        }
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
    // Each option is kept with its name or its span, for messages.
    let mut cost: Option<(Ident, usize)> = None;
    let mut keep: Option<(Span, Vec<usize>)> = None;
    let mut with: Option<(Span, TokenStream)> = None;
    while !input.is_empty() {
        input.open_invisible();
        let span: Span = input.span();
        let Some(option) = input.ident().filter(|option| OPTIONS.iter().any(|known| option == known)) else {
            return mistake(span, format!("expected `min`, `max`, `keep`, `join` or `with`, as in {USAGE}"));
        };
        if option == "keep" && keep.is_some() {
            return mistake(span, "there is a `keep` already; name several parameters as in `keep = (a, b)`");
        }
        if option == "with" && with.is_some() {
            return mistake(span, "there is a `with` already; a table joins with one function");
        }
        if let Some((earlier, _)) = cost.as_ref().filter(|_| option != "keep" && option != "with") {
            let remedy: &str = "to break ties, make the cost a tuple";
            return mistake(span, format!("a table has one cost, and this one has `{earlier}` already; {remedy}"));
        }
        let wanted: &str = if option == "with" { "a function" } else { "a parameter" };
        input.expect("=", &format!("expected `=` and {wanted}, as in `{option} = name`"))?;
        if option == "keep" {
            keep = Some((span, reader.kept(&mut input)?));
        } else if option == "with" {
            with = Some((span, function(&mut input)?));
        } else {
            cost = Some((option, reader.parameter(&mut input)?));
        }
        if !input.is_empty() {
            input.expect(",", "expected `,` between the arguments")?;
        }
    }
    let Some((option, cost)) = cost else {
        let message: String = format!("expected `min`, `max` or `join` to say which answer is kept, as in {USAGE}");
        return mistake(arguments.span(), message);
    };
    let Binding { name, ty, .. } = &parameters[cost];
    match (option == "join", &with, &keep) {
        (false, Some((span, _)), _) => {
            mistake(*span, format!("`with` goes with `join`; `{option}` uses the order of terms"))
        }
        (true, None, _) => {
            mistake(option.span(), "`join` needs the function that joins two values; add `with = function`")
        }
        (true, _, Some((span, _))) => {
            mistake(*span, "a join comes from no one answer, so it has no `keep`; make that part of the joined value")
        }
        (true, ..) if ty.is_none() => {
            mistake(name.span(), format!("`join` needs the type of `{name}`; declare it, as in `{name}: i64`"))
        }
        _ => {
            let (join, keep) = (with.map(|(_, path)| path), keep.map_or(Vec::new(), |(_, positions)| positions));
            Ok(Criterion { is_max: option == "max", join, cost, keep, arguments })
        }
    }
}

fn function(input: &mut Cursor) -> Parsed<TokenStream> {
    input.open_invisible();
    let span: Span = input.span();
    path(input).map_or_else(|| mistake(span, "expected the path of a function `fn(T, T) -> T`"), |path| Ok(path.tokens))
}

/// Reads the names of a relation's parameters, each of which may be given once.
struct Reader<'a> {
    parameters: &'a [Binding],
    /// The positions of the parameters that have been read so far.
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

    /// The positions of the parameters after `keep =`: one name, or several in parentheses.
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
