//! Seeded random programs that count, compare and call Rust, as source. Each ends, with its answers or an error.

use fastrand::Rng;

const RELATIONS: usize = 3;

/// The relations, and a function `query` that starts them.
pub fn source(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), relation: 0, is_pure: false };
    let relations: String = (0..RELATIONS).map(|relation| writer.relation(relation)).collect();
    let start = "fresh!(|n| { membero(n, [2, 0, 3, 1]); membero(x, [1, 4, -2]); r0(n, x, out) })";
    format!("defne! {{\n{relations}}}\npub fn query() -> Query<Answer> {{ run!(|x, out| {start}) }}\n")
}

struct Writer {
    rng: Rng,
    relation: usize,
    is_pure: bool,
}

impl Writer {
    fn relation(&mut self, relation: usize) -> String {
        (self.relation, self.is_pure) = (relation, self.rng.u8(..3) == 0);
        let clause = |_| {
            let (head, test) = (["0", "1", "_", "_", "_"][self.rng.usize(..5)], self.test(2));
            format!("  ({head}, _, _) => {{ {test}; {} }},\n", self.body(2, 3))
        };
        let clauses: String = (0..3).map(clause).collect();
        format!("{} fn r{relation}(v0, v1, out) {{\n{clauses}}}\n", if self.is_pure { "#[pure]" } else { "" })
    }

    /// A call of Rust code that the macros cannot see into.
    fn opaque(&mut self, argument: &str) -> String {
        let function = if self.is_pure { "halved" } else { "noted" };
        if self.rng.u8(..8) == 0 { format!("checked({argument})?") } else { format!("{function}({argument})") }
    }

    /// Two different variables of the `scope` that there are, and a small number.
    fn operands(&mut self, scope: usize) -> (String, String, i64) {
        let first = self.rng.usize(..scope);
        (format!("v{first}"), format!("v{}", (first + self.rng.usize(1..scope)) % scope), self.rng.i64(0..4))
    }

    fn test(&mut self, scope: usize) -> String {
        let (a, b, k) = self.operands(scope);
        match self.rng.u8(..11) {
            0 => format!("fd!({a} <= {b} + {k})"),
            1 => format!("fd!({a} * {b} != {k} && {a} in -3..)"),
            2 | 3 => format!("pred!(|{a}: i64, {b}: i64| ({a} - {b}).abs() != {k})"),
            4 | 5 => format!("pred!(|{a}: i64| {} != {k})", self.opaque(&a)),
            6 => format!("{a} != {b}"),
            7 => format!("not!({})", self.test(scope)),
            8 => format!("{{ {}; {} }}", self.test(scope), self.test(scope)),
            9 => format!("when!(|{a}: i64| conde!({a} != {k}, {b} == {k}))"),
            _ => format!("pred!(|{a}: i8| {a} >= {k} - 2)"),
        }
    }

    /// A goal that gives the variable after the `scope` its values.
    fn binding(&mut self, scope: usize) -> String {
        let ((a, b, k), new) = (self.operands(scope), format!("v{scope}"));
        match self.rng.u8(..7) {
            0 => format!("fd!({new} == {a} - {k})"),
            1 => format!("fd!({a} + {new} == {b} % 3)"),
            2 => format!("project!(|{a}: i64, {b}: i64| {new} == {{ {a} * 2 - {b} }})"),
            3 => format!("project!(|{a}: i64| {new} == {{ {} }})", self.opaque(&a)),
            4 => format!("conda!({}, {new} == {k})", format_args!("{{ {}; {new} == {a} }}", self.test(scope))),
            5 => format!("conde!({new} == {a}, {new} == {k})"),
            _ => format!("membero({new}, [{b}, {k}])"),
        }
    }

    fn body(&mut self, scope: usize, depth: u32) -> String {
        let (a, b, k) = self.operands(scope);
        let Some(depth) = depth.checked_sub(1) else { return format!("out == ({a}, {b})") };
        let call = match self.rng.usize(self.relation..RELATIONS) {
            callee if callee > self.relation => format!("r{callee}(v0, {a}, "),
            same => format!("fd!(v0 > 0); r{same}(less, {a}, "),
        };
        let less = ["fd!(less == v0 - 1)", "project!(|v0: i64| less == { v0 - 1 })"][self.rng.usize(..2)];
        match self.rng.u8(..9) {
            0 | 1 => format!("fresh!(|v{scope}| {{ {}; {} }})", self.binding(scope), self.body(scope + 1, depth)),
            // The test waits, and the binding wakes it.
            2 => {
                let (test, binding) = (self.test(scope + 1), self.binding(scope));
                format!("fresh!(|v{scope}| {{ {test}; {binding}; {} }})", self.body(scope + 1, depth))
            }
            3..=5 => {
                let choice = ["conde", "conda", "conda", "condu"][self.rng.usize(..4)];
                let (test, then, otherwise) = (self.test(scope), self.body(scope, depth), self.body(scope, depth));
                format!("{choice}!({{ {test}; {then} }}, {otherwise})")
            }
            6 => format!("fresh!(|less| {{ {less}; {call}_); {} }})", self.body(scope, 0)),
            7 => format!("fresh!(|less| {{ {less}; {call}out) }})"),
            _ => format!("{{ {b} != {k}; {}; {} }}", self.test(scope), self.body(scope, depth)),
        }
    }
}
