//! The limits that the manual states. Input past one of the first six gets a diagnostic that names it.

/// Bytes of one file.
pub const FILE_BYTES: usize = 1 << 31;
/// Levels of brackets in a type or an attribute.
pub const NESTING: usize = 100;
/// Levels of regions.
pub const REGION_DEPTH: usize = 500;
/// Bytes of text that an alias may expand to.
pub const ALIAS_EXPANSION: usize = 1 << 20;
/// Results of one op.
pub const RESULTS: u32 = 100_000;
/// Diagnostics of one file.
pub const DIAGNOSTICS: usize = 1000;
/// Elements of an integer tensor whose contents are followed as sizes. A longer one is data.
pub const TRACKED_ELEMENTS: usize = 64;
