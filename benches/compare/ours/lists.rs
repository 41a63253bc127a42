//! Lists and the zebra puzzle. Clause and goal order are part of each workload.

use kanren_core::prelude::*;

defne! {
    pub fn app(l, s, out) {
        ([], _, s),
        ([a, ..d], _, [a, ..r]) => app(d, s, r),
    }

    pub fn nrev(l, out) {
        ([], []),
        ([a, ..d], _) => fresh!(|t| { nrev(d, t); app(t, [a], out) }),
    }

    fn mem(x, l) {
        (_, [x, ..]),
        (_, [_, ..rest]) => mem(x, rest),
    }

    fn righto(x, y, l) {
        (_, _, [x, y, ..]),
        (_, _, [_, ..rest]) => righto(x, y, rest),
    }
}

defrel! {
    fn nexto(x, y, l) { conde!(righto(x, y, l), righto(y, x, l)) }

    pub fn zebra(hs) {
        hs == [[_, _, _, _, _], [_, _, _, _, _], [_, _, _, _, _], [_, _, _, _, _], [_, _, _, _, _]];
        mem([:english, :red, _, _, _], hs);
        mem([:swede, _, _, _, :dogs], hs);
        mem([:dane, _, :tea, _, _], hs);
        righto([_, :green, _, _, _], [_, :white, _, _, _], hs);
        mem([_, :green, :coffee, _, _], hs);
        mem([_, _, _, :pallmall, :birds], hs);
        mem([_, :yellow, _, :dunhill, _], hs);
        hs == [_, _, [_, _, :milk, _, _], _, _];
        hs == [[:norwegian, _, _, _, _], ..];
        nexto([_, _, _, :blend, _], [_, _, _, _, :cats], hs);
        mem([_, _, :bier, :bluemasters, _], hs);
        nexto([_, _, _, _, :horses], [_, _, _, :dunhill, _], hs);
        mem([:german, _, _, :prince, _], hs);
        nexto([:norwegian, _, _, _, _], [_, :blue, _, _, _], hs);
        nexto([_, _, _, :blend, _], [_, _, :water, _, _], hs);
        mem([_, _, _, _, :fish], hs);
    }
}
