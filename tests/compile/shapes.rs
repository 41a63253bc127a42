//! `#[derive(Logic)]` and constructors, for every shape of type.

use std::fmt::{Debug, Display};
use std::marker::PhantomData;

use kanren_core::prelude::*;
use neighbour::{Account, Shape};

use crate::support::{NONE, answers};

#[track_caller]
fn comes_back<T: Logic + Debug + PartialEq>(value: T) {
    assert_eq!(run!(|q: T| q == value).to_vec().unwrap(), [value]);
}

#[test]
fn parameters_with_common_bounds_need_no_arguments() {
    #[derive(Logic, Debug, PartialEq)]
    enum Heap<K: Ord + Copy + Default, V = char>
    where
        V: Display + Logic,
        for<'a> &'a K: Debug,
    {
        Empty,
        Top { key: K, value: V, below: Vec<Self> },
    }
    comes_back(Heap::Top { key: 1, value: 'v', below: vec![Heap::Empty] });
    let query = run!(|q: Heap<u8, char>| q == Heap::Top { key: 1, value: 'v', below: [Heap::Empty] });
    assert_eq!(query.to_vec().unwrap(), [Heap::Top { key: 1, value: 'v', below: vec![Heap::Empty] }]);
}

#[test]
fn a_parameter_with_a_bound_of_the_users_is_given() {
    trait Unit {
        type Amount;
    }
    #[derive(Logic, Debug, PartialEq)]
    struct Metre;
    impl Unit for Metre {
        type Amount = u32;
    }
    #[derive(Logic, Debug, PartialEq)]
    struct Measure<U: Unit>(U::Amount, U);
    type Length = Measure<Metre>;

    defne! { fn amounto(length: Length, n) { (Measure::<Metre>(n, Metre), _) } }
    comes_back(Measure(3, Metre));
    assert_eq!(answers(run!(|q| amounto(Length { 0: 4, .. }, q))), ["4"]);
}

#[test]
fn a_parameter_may_be_unsized_or_only_a_mark() {
    #[derive(Logic, Debug, PartialEq)]
    struct Shared<T: ?Sized>(Box<T>);
    #[derive(Logic, Debug, PartialEq)]
    struct Id<T>(u32, PhantomData<T>);

    let text: Shared<str> = Shared("text".into());
    assert_eq!(answers(run!(|q| text == Shared(q))), ["\"text\""]);
    comes_back(Shared(Box::new(1)));
    comes_back(Id::<bool>(7, PhantomData));
}

#[test]
fn constant_parameters_make_no_difference_to_terms() {
    #[derive(Logic, Debug, PartialEq)]
    struct Row<T, const N: usize, const WRAPS: bool = false, const MARK: char = '.'> {
        cells: [T; N],
    }
    comes_back(Row::<u8, 2> { cells: [1, 2] });
    let query = run!(|q: Row<char, 2, true>| q == Row { cells: ['a', 'b'] });
    assert_eq!(query.to_vec().unwrap(), [Row { cells: ['a', 'b'] }]);
}

#[test]
fn a_type_with_lifetimes_goes_in() {
    #[derive(Logic)]
    enum Token<'a, 'b: 'a, T: 'b> {
        Word(&'a str),
        Values { items: &'b [T] },
        End,
    }
    defne! { fn contento(token, content) { (Token::Word(content), _), (Token::Values { items: content }, _), (Token::End, []) } }

    let (text, items) = (String::from("word"), vec![1, 2]);
    let tokens = [Token::Word(&text), Token::Values { items: &items }, Token::End];
    let query = run!(|q| fresh!(|token| {
        membero(token, tokens);
        contento(token, q);
        tokens != [Token::End, ..]
    }));
    drop(text);
    assert_eq!(answers(query), ["\"word\"", "[1, 2]", "[]"]);
}

#[test]
fn types_may_be_empty_or_refer_to_each_other() {
    #[derive(Logic, Debug, PartialEq)]
    enum Never {}
    #[derive(Logic, Debug, PartialEq)]
    struct Forest(Vec<Plant>, Option<Never>);
    #[derive(Logic, Debug, PartialEq)]
    #[repr(u8)]
    enum Plant {
        Tuple() = 3,
        Braced {} = 5,
        Grove(Forest),
    }
    comes_back(Forest(vec![Plant::Tuple(), Plant::Braced {}, Plant::Grove(Forest(Vec::new(), None))], None));
    assert_eq!(answers(run!(|q| Plant::Tuple() == Plant::Braced {})), NONE);
    assert_eq!(run!(|q: Never| q == _).first().unwrap(), None);
}

#[test]
fn a_type_may_have_a_destructor_or_attributes_on_its_variants() {
    #[derive(Logic, Debug, PartialEq)]
    struct Guarded(String);
    impl Drop for Guarded {
        fn drop(&mut self) {}
    }
    #[derive(Logic, Debug, PartialEq)]
    enum Age {
        #[deprecated]
        Old,
        #[cfg(any())]
        Absent,
        New,
    }
    comes_back((Guarded("kept".into()), Age::New));
    assert_eq!(answers(run!(|q| q == (Guarded("a"), Age::New))), ["(Guarded(\"a\"), New)"]);
}

#[test]
fn raw_identifiers_are_names_like_any_other() {
    #[derive(Logic, Debug, PartialEq)]
    enum r#Item {
        r#Typed { r#type: u8, r#plain: u8 },
    }
    let query = || run!(|r#type| Item::Typed { r#type, plain: 2 } == r#Item::r#Typed { r#type: 1, r#plain: _ });
    assert_eq!(answers(query()), ["1"]);
    assert_eq!(
        term!(Item::Typed { r#type: 1, plain: 2 }).to_string(),
        format!("{:?}", Item::Typed { r#type: 1, plain: 2 })
    );
}

#[test]
fn constructors_go_by_imports_and_aliases() {
    use neighbour::Shape::{self as Figure, Circle, Dot as Point};
    type Wide = Shape<u64>;
    #[derive(Logic)]
    struct Pair(u8, u8);
    use Pair as Couple;

    let query = run!(|a, b| [Circle(a), Point, Couple(.., b)] == [Wide::Circle(1), Figure::Dot, Pair(2, 3)]);
    assert_eq!(answers(query), ["(1, 3)"]);
}

#[test]
fn a_type_from_another_crate_keeps_its_open_ends_and_private_fields() {
    let query = run!(|q| neighbour::widtho(Shape::Rectangle { width: 3, .. }, q));
    assert_eq!(answers(query), ["3"]);
    comes_back(Shape::Circle(1.5));
    let owners = run!(|owner: String| neighbour::accounto(Account { owner, .. })).with_db(&neighbour::accounts());
    assert_eq!(owners.to_vec().unwrap(), ["ann"]);
}

#[test]
fn a_derived_type_may_have_any_expression() {
    use neighbour::expressions::{Fragments, Numbered, Row, Rows, rowo};
    let rows =
        run!(|q: Rows<u8>| q
            == Rows::<u8> { chosen: [1], nested: ([[2, 3]],), argument: Row([4, 5, 6]), default: Row([7]) });
    let expected = Rows { chosen: [1], nested: ([[2, 3]],), argument: Row([4, 5, 6]), default: Row([7]) };
    assert_eq!(rows.to_vec().unwrap(), [expected]);

    let numbered = {
        use Numbered::{Cast, Chosen, Compared, Next, Qualified, Shifted, Turbofish};
        [Chosen, Compared, Turbofish, Shifted([9]), Qualified, Cast, Next]
    };
    assert_eq!(run!(|q: Numbered| membero(q, numbered)).to_vec().unwrap(), numbered);

    let fragments: Fragments = Fragments::All(1, [2], Row([3, 4, 5]), Row([6, 7, 8]));
    assert_eq!(run!(|q: Fragments| q == fragments).to_vec().unwrap(), [fragments]);
    assert_eq!(run!(|q: Row| rowo(q, [5])).to_vec().unwrap(), [Row([5])]);
}
