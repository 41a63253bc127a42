use kanren_core::{grammar, prelude::*};

grammar! {
    fn letter(c) { (_) => [c] }
    fn ordinary_relation(c) { (_) => { [c]; membero(c, ['a', 'b']) } }
    fn too_few() { () => self::letter() }
    fn unwrapped(c) { (_) => { [c]; everyg!([c], |x| x == 'a') } }
    fn own_macro(c) { (_) => { [c]; vowel!(c) } }
    fn joined(c) { (_) => all!([c]; [c]) }
    fn bare_token() { () => 'a' }
    fn open_list(rest) { (_) => ['a', ..rest] }
    fn tokens_by_hand(c, l) { (_, _) => letter(c, l, []) }
    fn rule_as_goal(c) { (_) => goal!(letter(c)) }
    fn tokens_in_a_goal(c) { (_) => goal!([c]) }
}

defrel! {
    #[waits]
    fn no_condition(x) { x == 1 }
    #[waits(y)]
    fn no_parameter(x) { x == 1 }
    #[waits(x, y)]
    fn comma(x, y) { x == y }
    #[waits(!x)]
    fn negated(x) { x == 1 }
    #[waits(ground(x))]
    fn test(x) { x == 1 }
    #[waits(x)]
    #[waits(y)]
    fn twice(x, y) { x == y }
}

fn main() {}
