//! Seeded randomness for property tests. A failure names its seed.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

/// Runs a property for the first `count` seeds, or for those of `SEEDS=from..to`.
pub fn for_seeds(count: u64, property: impl Fn(&mut Rng)) {
    let asked = std::env::var("SEEDS").ok().map(|seeds| {
        let (from, to) = seeds.split_once("..").expect("SEEDS has the form from..to");
        from.parse().expect("a seed is a number")..to.parse().expect("a seed is a number")
    });
    let fails = |seed: &u64| catch_unwind(AssertUnwindSafe(|| property(&mut Rng::with_seed(*seed)))).is_err();
    let failed: Vec<_> = asked.unwrap_or(0..count).filter(fails).take(10).collect();
    assert!(failed.is_empty(), "the property fails for the seeds {failed:?}");
}

pub fn pick<'a, T>(dice: &mut Rng, items: &'a [T]) -> &'a T {
    &items[dice.usize(..items.len())]
}
