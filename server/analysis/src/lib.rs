//! Resolves names and runs rules, again only where an edit can have changed the outcome. It also shows the crates
//! above it a file as sections, regions and statements.
//!
//! This crate names no dialect. What it finds never depends on how the file is cut into windows, nor on earlier edits.

mod check;
mod coverage;
mod file;
mod names;
mod progress;
mod relay;
mod releases;
mod settle;
mod source;
mod store;
mod tree;
mod view;

pub use check::{Bench, Inspection, Retyping, Stage};
pub use coverage::Coverage;
pub use file::Analysis;
pub use names::{Mention, Name, NameKind};
pub use tree::{Node, NodeId, Tree};
pub use view::{OpName, Stmt, Token, affordable, bracket_lead, lex};
