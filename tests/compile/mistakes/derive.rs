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

fn main() {
    let _ = run!(|q: Borrowed<'static>| q == _);
    let _ = run!(|q| q == Minus(_));
    let _ = run!(|q: UnknownOption| q == UnknownOption);
}
