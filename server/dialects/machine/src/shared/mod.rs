//! What several dialects of this family have in common.

pub mod atomics;
pub mod choices;
pub mod derived;
pub mod memrefs;
pub mod signatures;
pub mod tiles;
pub mod vectors;
