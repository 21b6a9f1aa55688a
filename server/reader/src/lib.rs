//! Reads tokens into ops, by the formats and the custom parsers of the known dialects.
//!
//! Reading an op needs no other op: this crate knows no facts and no scopes, and names no dialect.

mod aliases;
mod read;
mod registry;

pub use aliases::{Alias, AliasValue, Aliases};
pub use read::{Action, Context, Label, Overlay, Pieces, Read, ReadWindow, Reader, Stop, read_again, read_window};
pub use registry::{
    Behaviour, DialectSpec, DialectSyntax, Extensions, Fields, LoadedDialect, Member, Members, Registry, RuleReuse,
    Syntax,
};
