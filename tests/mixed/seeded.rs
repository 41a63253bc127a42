//! The choices that a seed stands for.

pub fn choices(seed: u64) -> Vec<u8> {
    let mut choices = vec![0; 256];
    fastrand::Rng::with_seed(seed).fill(&mut choices);
    choices
}
