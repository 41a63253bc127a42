//! Logic grids need little search, however "next to" is spelt.

use crate::generated_grids::{SPELLINGS, generate, query};

#[test]
fn twelve_by_twelve_is_solved_in_few_steps() {
    let (truth, clues) = generate(12, 0);
    for (name, apart) in SPELLINGS {
        assert_eq!(
            query(12, &clues, apart).max_steps(300_000).to_vec().unwrap(),
            std::slice::from_ref(&truth),
            "{name}"
        );
    }
}
