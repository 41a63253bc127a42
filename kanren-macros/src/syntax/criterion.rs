//! The arguments of `#[tabled(min = cost, keep = path)]`.

use proc_macro2::{Delimiter, Ident, Span};

use super::ast::{Binding, Criterion, spelling};
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

const USAGE: &str = "`#[tabled(min = cost)]` or `#[tabled(max = worth, keep = (plan, steps))]`";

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
    let (mut cost, mut keep): (Option<(Ident, usize)>, Option<Vec<usize>>) = (None, None);
    while !input.is_empty() {
        input.open_invisible();
        let span: Span = input.span();
        let Some(word) = input.ident().filter(|word| ["min", "max", "keep"].iter().any(|known| word == known)) else {
            return mistake(span, format!("expected `min`, `max` or `keep`, as in {USAGE}"));
        };
        if word == "keep" && keep.is_some() {
            return mistake(span, "there is a `keep` already; name several parameters as in `keep = (a, b)`");
        }
        if let Some((earlier, _)) = cost.as_ref().filter(|_| word != "keep") {
            let remedy: &str = "to break ties, make the cost a tuple";
            return mistake(span, format!("a table has one cost, and this one has `{earlier}` already; {remedy}"));
        }
        input.expect("=", &format!("expected `=` and a parameter, as in `{word} = name`"))?;
        if word == "keep" {
            keep = Some(reader.kept(&mut input)?);
        } else {
            cost = Some((word, reader.parameter(&mut input)?));
        }
        if !input.is_empty() {
            input.expect(",", "expected `,` between the arguments")?;
        }
    }
    let Some((word, cost)) = cost else {
        return mistake(
            arguments.span(),
            format!("expected `min` or `max` to say which answer is best, as in {USAGE}"),
        );
    };
    Ok(Criterion { is_max: word == "max", cost, keep: keep.unwrap_or_default(), arguments })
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
