//! The relations of `prolog/lists.pl`, clause for clause.

use proto_vulcan::prelude::*;

relations! {
    app(l, s, out) {
        conde {
            [l == [], out == s],
            |a, d, r| { l == [a | d], out == [a | r], app(d, s, r) },
        }
    }

    nrev(l, out) {
        conde {
            [l == [], out == []],
            |a, d, t| { l == [a | d], nrev(d, t), app(t, [a], out) },
        }
    }

    mem(x, l) {
        conde {
            l == [x | _],
            |rest| { l == [_ | rest], mem(x, rest) },
        }
    }

    righto(x, y, l) {
        conde {
            l == [x, y | _],
            |rest| { l == [_ | rest], righto(x, y, rest) },
        }
    }

    nexto(x, y, l) {
        conde {
            righto(x, y, l),
            righto(y, x, l),
        }
    }

    zebra(houses) {
        [
            houses == [[_, _, _, _, _], [_, _, _, _, _], [_, _, _, _, _], [_, _, _, _, _], [_, _, _, _, _]],
            mem(["english", "red", _, _, _], houses),
            mem(["swede", _, _, _, "dogs"], houses),
            mem(["dane", _, "tea", _, _], houses),
            righto([_, "green", _, _, _], [_, "white", _, _, _], houses),
            mem([_, "green", "coffee", _, _], houses),
            mem([_, _, _, "pallmall", "birds"], houses),
            mem([_, "yellow", _, "dunhill", _], houses),
            houses == [_, _, [_, _, "milk", _, _], _, _],
            houses == [["norwegian", _, _, _, _] | _],
            nexto([_, _, _, "blend", _], [_, _, _, _, "cats"], houses),
            mem([_, _, "bier", "bluemasters", _], houses),
            nexto([_, _, _, _, "horses"], [_, _, _, "dunhill", _], houses),
            mem(["german", _, _, "prince", _], houses),
            nexto(["norwegian", _, _, _, _], [_, "blue", _, _, _], houses),
            nexto([_, _, _, "blend", _], [_, _, "water", _, _], houses),
            mem([_, _, _, _, "fish"], houses),
        ]
    }
}
