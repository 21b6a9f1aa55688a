//! MLIR text as a list of windows, each a flat run of statements.
//!
//! Any text gives statements and a balanced nesting of regions. This crate knows no dialect, and counts in bytes.
//! What it finds never depends on where the windows were cut.

mod coarse;
mod cursor;
mod cut;
mod document;
mod nesting;
mod outline;
mod parse;
mod plain_line;
mod repair;
mod sections;
mod settled;
mod span_map;
mod weights;
mod window;

pub use cursor::{Cursor, is_name_byte, is_word_byte, unescaped};
pub use cut::{WindowSize, may_cut};
pub use document::{Document, Text};
pub use nesting::{Layout, Nesting, Owner, Piece, RegionId, Step};
pub use sections::{SectionKind, is_section_marker};
pub use span_map::SpanMap;
pub use weights::hidden_length;
pub use window::{Span, Statement, StatementKind, Window, WindowId};
