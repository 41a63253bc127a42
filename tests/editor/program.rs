//! The program that the editor is asked about. It uses every macro, and no two things in it have one name.

use kanren_core::prelude::*;

#[derive(Logic, Debug)]
enum Stock {
    Loose(u32),
    Crate { #[logic(text)] label: u16, weights: Vec<i64> },
    Pair(Box<Stock>, Option<char>),
}

db_rel! {
    /// A road and its length.
    road(_: String, _: String, _: u32);
}

defne! {
    /// The first weight in some stock.
    fn weight(stock: Stock, kilos: i64) {
        (Stock::Loose(grams), _) => when!(|grams| kilos == { grams.div_ceil(1000) }),
        (Stock::Crate { weights: [top, ..below], .. }, _) => { kilos == top; lengtho(below, _) }
        (Stock::Crate { label: code, .. }, 0) => pred!(|code| code.is_empty()),
        (Stock::Pair(inner, Some(mark)), _) => { pred!(|mark| mark.is_uppercase()); weight(inner, kilos) },
    }
}

defrel! {
    #[tabled(min = miles)]
    fn route(start: String, end: String, miles: u32) {
        conde!(
            road(start, end, miles),
            fresh!(|via: String, far, near| { route(start, via, far); road(via, end, near); fd!(miles == abs(far) + near) }),
        )
    }

    #[tabled(join = peak, with = higher)]
    fn load(times: Vec<i64>, peak: i64) {
        fd!(times in 0..=peak.pow(2));
        fd::cumulative(times, [1, 2], [1, 1], peak);
        fd::minimize(peak, times);
    }

    #[waits(word)]
    fn vowels(word, letters: Vec<char>) {
        project!(|word: String| findall!(set(letters), |letter| each!(letter, word.chars())));
        everyg!(letters, |vowel| membero(vowel, ['a', 'e']));
        rust!(shorter(word, 9));
    }
}

defna! {
    /// The items that pass.
    fn sieve<Item>(passes: fn(Item), pool: Vec<Item>, kept: Vec<Item>) {
        (_, [], _) => kept == [],
        (_, [head, ..behind], _) if passes(head) => fresh!(|sifted: Vec<Item>| {
            kept == [head, ..sifted];
            pred!(|head, pool| head.is_ground() && pool[0].is_ground());
            sieve(|probe: Item| { passes(probe); pred!(|probe| probe.is_ground()); probe != head }, behind, sifted);
        }),
        (_, [_, ..skipped], _) => sieve(passes, skipped, kept),
    }
}

defnu! {
    fn either(link: fn(_, _), origin) {
        (_, (ahead, _)) if link(ahead, _),
        (_, _) => matcha!((origin) { ([lone]) if link(lone, lone), (_) => matchu!((origin) { ([_, ..tails]) if emptyo(tails) }) }),
    }
}

grammar! {
    fn nested(depth: u8) {
        (0),
        (_) => fresh!(|less| { "("; goal!(fd!(depth == less + 1)); nested(less); [')'] }),
    }
}

fn higher(one: i64, other: i64) -> i64 {
    one.max(other)
}

fn shorter(phrase: Term<String>, most: usize) -> Goal {
    pred!(|phrase: String| phrase.len() < most)
}

macro_rules! twice {
    ($goal:expr) => {
        all!($goal; $goal)
    };
}

fn main() {
    let town = String::from("Ely");
    let mut roads = db![road(town, "Bath", 150)];
    roads.insert(fact!(road("Bath", town, { town.len() })));
    let _ = (term!([:red, town]).is_ground(), try_term!(town).is_ok(), try_fact!(road(town, town, 0)).is_ok());
    let lengths = run!(2, |length: u32| onceo!(route(town, "Bath", length))).with_db(&roads).to_vec();
    let pairs = run!(|left, right: (u8, bool)| {
        matche!((right) { ((count, _)) => conda!({ not!(count == 0); vowels("a", _) }, nested(left, [], [])) });
        condu!(twice!(weight(Stock::Crate { label: town, .. }, left)));
    });
    let _ = run!(|bound: i64| { sieve(|small| fd!(small < bound), [1], _); either(weight, _); mapo(weight, _, [bound]) });
    println!("{lengths:?} {:?}", pairs.first());
}
