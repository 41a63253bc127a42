//! Types that cannot derive `Logic`.

use kanren_core::prelude::*;

struct Plain;

#[derive(Logic)]
struct FieldWithoutLogic {
    name: String,
    plain: Plain,
}

#[derive(Logic)]
enum ItemWithoutLogic {
    Many(Vec<Plain>),
}

#[derive(Logic)]
struct BorrowedForGood(&'static str);

#[derive(Logic)]
union Overlapping {
    int: u32,
}

#[derive(Logic)]
#[logic(rename = "other")]
struct UnknownOption;

#[derive(Logic)]
struct OptionOnField(#[logic(name = "other")] u8);

#[derive(Logic)]
enum OptionOnVariant {
    #[logic(name = "other")]
    One,
}

#[derive(Logic)]
struct Borrowed<'a>(&'a str);

#[derive(Logic)]
enum Expr {
    Negated(Box<Expr>),
}

use Expr::Negated as Minus;

#[derive(Logic)]
enum Shape {
    Circle { size: u8 },
    Square { size: u8 },
}

use Shape::Circle as Square;

#[derive(Logic)]
struct Options {
    #[logic(text)]
    printed: Plain,
    #[logic(skip)]
    skipped: Plain,
    #[logic(json)]
    unknown: u8,
}

#[derive(Logic)]
struct Page {
    id: u8,
    #[logic(skip)]
    cached: u8,
}

fn main() {
    let _ = run!(|q: Borrowed<'static>| q == _);
    let _ = run!(|q| q == Minus(_));
    let _ = run!(|q| q == Square { size: 1 });
    let _ = run!(|q| q == Page { id: 1, cached: 2 });
    let _ = run!(|q: std::time::Instant| q == _);
    let _ = run!(|q| q == { std::time::Instant::now() });
    let _ = run!(|q: UnknownOption| q == UnknownOption);
    let _ = run!(|q| q == renamed::Circle { size: 1 });
}

#[path = "../elsewhere/renamed.rs"]
mod renamed;
