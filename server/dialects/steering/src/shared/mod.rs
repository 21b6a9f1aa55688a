//! What several of these dialects read or demand alike.

pub mod regions;
pub mod symbols;
pub mod syntax;
