//! The expressions of `fd!`, with Rust's precedence. `in` binds as a comparison does.
//!
//! The methods of the parser go from the loosest operators to the tightest, each calling the next.

use proc_macro2::{Delimiter, Group, Span, TokenTree};

use super::ast::{Literal, Term};
use super::embedded::{macro_arguments, path};
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

/// The most factors in a row, counting those inside its factors. Each makes the tree one level deeper.
const MAX_FACTORS: usize = 64;

pub struct Expression {
    pub kind: Kind,
    pub span: Span,
}

pub enum Kind {
    Term(Term),
    /// Each term after its sign, 1 or -1.
    Sum(Vec<(i64, Expression)>),
    Abs(Box<Expression>),
    /// `as i64`
    Cast(Box<Expression>),
    Apply(Operator, Box<[Expression; 2]>),
    Compare(Comparison, Box<[Expression; 2]>),
    InRange {
        subject: Box<Expression>,
        ends: Box<[Option<Expression>; 2]>,
        is_inclusive: bool,
    },
    InList(Box<Expression>, Term),
    Not(Box<Expression>),
    Xor(Box<[Expression; 2]>),
    /// With no parts, `And` is `true` and `Or` is `false`.
    And(Vec<Expression>),
    Or(Vec<Expression>),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Operator {
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    Power,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::Unequal),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

impl Expression {
    /// Whether it is true or false, whatever its operands are.
    pub fn is_condition(&self) -> bool {
        !matches!(self.kind, Kind::Term(_) | Kind::Sum(_) | Kind::Abs(_) | Kind::Cast(_) | Kind::Apply(..))
    }

    /// Whether it compares conditions, other than inside an integer.
    pub fn compares_conditions(&self) -> bool {
        match &self.kind {
            Kind::Xor(_) => true,
            Kind::Compare(_, sides) => sides.iter().any(Self::is_condition),
            Kind::Not(inner) => inner.compares_conditions(),
            Kind::And(parts) | Kind::Or(parts) => parts.iter().any(Self::compares_conditions),
            _ => false,
        }
    }

    /// One more than the most operations that lie one inside another without brackets, such as products.
    fn factors(&self) -> usize {
        let most = |parts: &mut dyn Iterator<Item = &Self>| parts.map(Self::factors).max().unwrap_or(1);
        match &self.kind {
            Kind::Term(_) => 1,
            Kind::Sum(terms) => most(&mut terms.iter().map(|(_, term)| term)),
            Kind::Abs(inner) | Kind::Not(inner) | Kind::InList(inner, _) => inner.factors(),
            Kind::Apply(Operator::Min | Operator::Max, sides) | Kind::Compare(_, sides) => most(&mut sides.iter()),
            Kind::Apply(_, sides) | Kind::Xor(sides) => 1 + most(&mut sides.iter()),
            Kind::Cast(inner) => 1 + inner.factors(),
            Kind::InRange { subject, ends, .. } => {
                most(&mut ends.iter().filter_map(Option::as_ref)).max(subject.factors())
            }
            Kind::And(parts) | Kind::Or(parts) => most(&mut parts.iter()),
        }
    }

    /// The operation that `kind` makes of this expression, unless that nests too deeply.
    fn extended(self, kind: impl FnOnce(Self) -> Kind) -> Parsed<Self> {
        let extended: Self = Self { span: self.span, kind: kind(self) };
        if extended.factors() > MAX_FACTORS {
            return mistake(
                extended.span,
                format!("this has more than {MAX_FACTORS} factors; name a part of it with a variable"),
            );
        }
        Ok(extended)
    }
}

impl Parser<'_> {
    /// All of the input, as one expression.
    pub fn integer_expression(&mut self, input: &mut Cursor) -> Parsed<Expression> {
        let expression = self.joined(input, "||")?;
        input.finish(unexpected(input)).map(|()| expression)
    }

    /// Parts with `operator` between them, which is `||` or `&&`.
    fn joined(&mut self, input: &mut Cursor, operator: &str) -> Parsed<Expression> {
        let (span, mut parts) = (input.span(), Vec::new());
        while parts.is_empty() || input.eat(operator) {
            parts.push(if operator == "||" { self.joined(input, "&&") } else { self.comparison_or_in(input) }?);
        }
        let join = if operator == "||" { Kind::Or } else { Kind::And };
        Ok(if parts.len() == 1 { parts.remove(0) } else { Expression { kind: join(parts), span } })
    }

    fn comparison_or_in(&mut self, input: &mut Cursor) -> Parsed<Expression> {
        let left = self.exclusive(input)?;
        let span = left.span;
        if input.eat_word("in") {
            return Ok(Expression { kind: self.domain(Box::new(left), input)?, span });
        }
        let is_shift = input.at_any(&["<<", ">>"]);
        let Some(&(_, comparison)) = COMPARISONS.iter().find(|(symbol, _)| !is_shift && input.eat(symbol)) else {
            return Ok(left);
        };
        Ok(Expression { kind: Kind::Compare(comparison, Box::new([left, self.exclusive(input)?])), span })
    }

    fn exclusive(&mut self, input: &mut Cursor) -> Parsed<Expression> {
        let mut left: Expression = self.sum(input)?;
        while input.eat("^") {
            let (operator, right) = (input.last_span(), self.sum(input)?);
            if matches!(right.kind, Kind::Term(Term::Literal(..))) {
                return mistake(operator, NO_BITS);
            }
            left = left.extended(|left| Kind::Xor(Box::new([left, right])))?;
        }
        Ok(left)
    }

    /// What follows `subject in`: a range, perhaps in parentheses, or a list.
    fn domain(&mut self, subject: Box<Expression>, input: &mut Cursor) -> Parsed<Kind> {
        if let Some(TokenTree::Group(group)) = input.peek()
            && matches!(group.delimiter(), Delimiter::None | Delimiter::Parenthesis)
            && has_range(group)
        {
            let group = group.clone();
            input.advance();
            return self.inside(&group, |parser, input| {
                let domain = parser.domain(subject, input)?;
                input.finish(unexpected(input)).map(|()| domain)
            });
        }
        let usage = "expected a range or a list after `in`, as in `x in 1..=9` or `x in [1, 3, 4]`";
        if input.is_empty() {
            return mistake(input.span(), usage);
        }
        let low = if input.at("..") { None } else { Some(self.sum(input)?) };
        if input.at("...") {
            return mistake(input.span(), "a range that includes its end is written `..=`");
        }
        let is_inclusive = input.eat("..=");
        if !is_inclusive && !input.eat("..") {
            return match low {
                Some(Expression { kind: Kind::Term(list), .. }) if !matches!(list, Term::Literal(..)) => {
                    Ok(Kind::InList(subject, list))
                }
                low => mistake(low.map_or(input.span(), |low| low.span), usage),
            };
        }
        let is_open = !is_inclusive && (input.is_empty() || input.at_any(&["&&", "||", ","]));
        let high = if is_open { None } else { Some(self.sum(input)?) };
        Ok(Kind::InRange { subject, ends: Box::new([low, high]), is_inclusive })
    }

    fn sum(&mut self, input: &mut Cursor) -> Parsed<Expression> {
        let (span, first) = (input.span(), self.product(input)?);
        if !input.at_any(&["+", "-"]) {
            return Ok(first);
        }
        let mut terms: Vec<(i64, Expression)> = vec![(1, first)];
        while let Some((_, sign)) = [("+", 1), ("-", -1)].into_iter().find(|(symbol, _)| input.eat(symbol)) {
            terms.push((sign, self.product(input)?));
        }
        Ok(Expression { kind: Kind::Sum(terms), span })
    }

    fn product(&mut self, input: &mut Cursor) -> Parsed<Expression> {
        let operators = [("*", Operator::Multiply), ("/", Operator::Divide), ("%", Operator::Remainder)];
        let mut left = self.cast(input)?;
        loop {
            if input.at("**") {
                return mistake(input.span(), NO_BITS);
            }
            let Some((_, operator)) = operators.into_iter().find(|(symbol, _)| input.eat(symbol)) else {
                return Ok(left);
            };
            let right: Expression = self.cast(input)?;
            left = left.extended(|left| Kind::Apply(operator, Box::new([left, right])))?;
        }
    }

    fn cast(&mut self, input: &mut Cursor) -> Parsed<Expression> {
        let mut expression: Expression = self.prefixed(input)?;
        while input.eat_word("as") {
            input.open_invisible();
            if !input.eat_word("i64") {
                return mistake(
                    input.span(),
                    "`fd!` has only the cast `as i64`; a Rust cast goes in braces, as in `{ x as u8 }`",
                );
            }
            expression = expression.extended(|inner| Kind::Cast(Box::new(inner)))?;
        }
        Ok(expression)
    }

    fn prefixed(&mut self, input: &mut Cursor) -> Parsed<Expression> {
        let (span, mut sign, mut nots) = (input.span(), 1, 0);
        while input.eat("!") {
            nots += 1;
        }
        // A literal keeps its own sign, or `i64::MIN` could not be written. But `-2.pow(n)` negates the power.
        while (!matches!(input.peek_at(1), Some(TokenTree::Literal(_))) || at_power(input, 2)) && input.eat("-") {
            sign = -sign;
        }
        let mut expression = self.primary(input)?;
        while at_power(input, 0) {
            input.eat(".");
            input.eat_word("pow");
            let Some(argument) = input.group(Delimiter::Parenthesis) else {
                return mistake(input.last_span(), "`pow` takes the exponent, as in `x.pow(2)`");
            };
            let exponent: Expression = self.inside(&argument, Self::integer_expression)?;
            expression = expression.extended(|base| Kind::Apply(Operator::Power, Box::new([base, exponent])))?;
        }
        if sign < 0 {
            expression = Expression { kind: Kind::Sum(vec![(sign, expression)]), span };
        }
        // However many `!`s there are, one or two do the same. Two still demand a condition.
        for _ in 0..nots.min(if nots % 2 == 1 { 1 } else { 2 }) {
            expression = Expression { kind: Kind::Not(Box::new(expression)), span };
        }
        Ok(expression)
    }

    fn primary(&mut self, input: &mut Cursor) -> Parsed<Expression> {
        let (start, span) = (input.position, input.span());
        if input.is_empty() {
            return mistake(span, "expected an integer, a variable or a comparison, as in `fd!(x + 1 < y)`");
        }
        if let Some(group) = input.group(Delimiter::Parenthesis) {
            return self.inside(&group, Self::integer_expression);
        }
        if let Some(fragment) = input.group(Delimiter::None) {
            // One that is not an expression of `fd!` is Rust code.
            if let Some(expression) = self.on_trial(&fragment, Self::integer_expression) {
                return Ok(expression);
            }
        } else if let Some(callee) = path(input)
            && macro_arguments(input).is_none()
            && let Some(arguments) = input.group(Delimiter::Parenthesis)
        {
            let name = if callee.is_name { callee.last.to_string() } else { String::new() };
            return self.inside(&arguments, |parser, input| parser.function(&name, span, input));
        }
        input.position = start;
        match self.term(input)? {
            Term::Literal(Literal::Bool(holds), _) => {
                Ok(Expression { kind: if holds { Kind::And(Vec::new()) } else { Kind::Or(Vec::new()) }, span })
            }
            Term::Path(path) if path.large_integer().is_some() => mistake(
                path.span(),
                "this integer is out of range for `fd!`, which works on `i64`; use `pred!` or `when!`",
            ),
            term => Ok(Expression { kind: Kind::Term(term), span }),
        }
    }

    fn function(&mut self, name: &str, span: Span, input: &mut Cursor) -> Parsed<Expression> {
        let (operator, usage) = match name {
            "abs" => (None, "`abs` takes one integer"),
            "min" => (Some(Operator::Min), "`min` takes two integers"),
            "max" => (Some(Operator::Max), "`max` takes two integers"),
            "distinct" | "sum" | "element" | "count" | "dot" | "disjoint" | "cumulative" | "circuit" | "label"
            | "minimize" | "maximize" => {
                return mistake(span, format!("this is a relation: write `fd::{name}(..)` as a goal of its own"));
            }
            "pow" => return mistake(span, "a power is written `x.pow(n)`"),
            _ => return mistake(span, "`fd!` has the functions `abs`, `min` and `max`; a Rust call goes in braces"),
        };
        let first = self.sum(input)?;
        let kind = match operator {
            Some(operator) => {
                input.expect(",", usage)?;
                Kind::Apply(operator, Box::new([first, self.sum(input)?]))
            }
            None => Kind::Abs(Box::new(first)),
        };
        input.finish(if input.at(",") { usage } else { unexpected(input) }).map(|()| Expression { kind, span })
    }
}

const NO_BITS: &str = "`fd!` has no operations on bits, and `^` is only for conditions; a power is written `x.pow(n)`";

/// Whether `.pow` comes after `ahead` tokens.
fn at_power(input: &Cursor, ahead: usize) -> bool {
    input.at_ahead(ahead, ".") && matches!(input.peek_at(ahead + 1), Some(TokenTree::Ident(name)) if name == "pow")
}

fn has_range(group: &Group) -> bool {
    let mut inside = Cursor::inside(group);
    while !inside.at("..") && inside.advance().is_some() {}
    !inside.is_empty()
}

/// Explains what stands after a whole expression.
fn unexpected(input: &Cursor) -> &'static str {
    if input.at_any(&["^", "<<", ">>"]) {
        NO_BITS
    } else if COMPARISONS.iter().any(|(symbol, _)| input.at(symbol)) {
        "comparisons cannot be chained; join them with `&&`, as in `a < b && b < c`"
    } else if input.at("=<") {
        "\"at most\" is written `<=`"
    } else if input.at_any(&["=", "#"]) {
        "the comparisons are `==`, `!=`, `<`, `<=`, `>` and `>=`"
    } else if input.at_any(&[",", ";", "&"]) {
        "`fd!` takes one condition; join several with `&&`, and give variables one range as `[x, y] in 1..=9`"
    } else if input.at("|") {
        "\"or\" is written `||`"
    } else if input.at("..") {
        "a range comes after `in`, as in `x in 1..=9`"
    } else if input.at(".") || input.at_group(Delimiter::Bracket) {
        "a Rust field, method or index goes in braces, as in `{ xs.len() }`; for a logic variable write `abs(x)`"
    } else {
        "expected an operator, such as `+`, `==`, `in` or `&&`"
    }
}
