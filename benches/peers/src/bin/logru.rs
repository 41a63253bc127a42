//! logru, a depth-first Prolog interpreter, on the same clauses as the Prologs.

use kanren_peers::Job;
use logru::ast::Term;
use logru::textual::TextualUniverse;

const RULES: &str = concat!(include_str!("../../prolog/lists.pl"), include_str!("../../prolog/binary.pl"));

/// Rewrites `[a,b|T]` as `cons(a,cons(b,T))`, because logru has no list syntax.
fn without_brackets(source: &str) -> String {
    enum Open {
        Arguments,
        List { cells: usize, has_tail: bool },
    }
    let mut open = Vec::new();
    let mut out = String::new();
    for c in source.replace("[]", "nil").chars() {
        match (c, open.last_mut()) {
            ('[', _) => {
                open.push(Open::List { cells: 1, has_tail: false });
                out += "cons(";
            }
            (',', Some(Open::List { cells, .. })) => {
                *cells += 1;
                out += ",cons(";
            }
            ('|', Some(Open::List { has_tail, .. })) => {
                *has_tail = true;
                out += ",";
            }
            (']', Some(Open::List { cells, has_tail })) => {
                out += if *has_tail { "" } else { ",nil" };
                out += &")".repeat(*cells);
                open.pop();
            }
            ('(', _) => {
                open.push(Open::Arguments);
                out.push(c);
            }
            (')', _) => {
                open.pop();
                out.push(c);
            }
            _ => out.push(c),
        }
    }
    out
}

fn show(universe: &TextualUniverse, mut term: &Term) -> String {
    let mut items = Vec::new();
    while let Term::App(cell) = term
        && let [head, tail] = &cell.args[..]
    {
        items.push(show(universe, head));
        term = tail;
    }
    match universe.pretty().term_to_string(term, None) {
        end if end == "nil" => format!("[{}]", items.join(",")),
        atom if items.is_empty() => atom,
        tail => format!("[{}|{tail}]", items.join(",")),
    }
}

fn prepare(name: &str) -> Option<Job> {
    let upto = |n| format!("{:?}", Vec::from_iter(1..=n));
    let goal = match name {
        "nrev30" => format!("nrev({}, Out).", upto(30)),
        "zebra" => "zebra(Houses).".to_owned(),
        "splits" => format!("app(X, Y, {}).", upto(1000)),
        "power" => "logarithm(N, [1,1], [1,0,1], []).".to_owned(),
        "logarithm" => "logarithm([1,1,0,0,1,1,1,1], [1,1], Q, []).".to_owned(),
        _ => return None,
    };
    let universe = Box::leak(Box::new(TextualUniverse::new()));
    let rules: String = RULES.replace("=(", "same(");
    universe.load_str(&without_brackets(&rules)).expect("the rules parse");
    let universe = &*universe;
    let query = universe.prepare_query(&without_brackets(&goal)).expect("the goal parses");
    Some(Job::new(
        move || logru::query_dfs(universe.resolver(), query.query()).collect(),
        |solution| {
            let values: Vec<_> = solution.vars().iter().flatten().map(|term| show(universe, term)).collect();
            if let [only] = &values[..] { only.clone() } else { format!("[{}]", values.join(",")) }
        },
    ))
}

fn main() -> std::io::Result<()> {
    kanren_peers::serve(prepare)
}
