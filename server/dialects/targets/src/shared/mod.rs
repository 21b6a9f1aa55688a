//! What several dialects of this family have in common.

pub mod atomic;
pub mod definitions;
pub mod pointers;
pub mod regions;
pub mod symbols;
pub mod syntax;
