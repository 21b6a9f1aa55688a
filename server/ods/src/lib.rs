//! Op definitions as data: the dialect file, and its import from `llvm-tblgen --dump-json`.
//!
//! Bundled dialects and users' dialects take the same path. This crate does no I/O.

mod definition;
mod describe;
mod file;
mod format;
mod gaps;
mod import;
mod parameters;
mod predicate;

pub use definition::{
    Arity, Aspect, AttrDef, AttrSyntax, Docs, OpDef, PartDef, Relation, Source, Trait, Transform, ValueDef,
};
pub use file::{Dialect, FORMAT_VERSION, FileError, fingerprint};
pub use format::{Element, Target};
pub use gaps::Gap;
pub use import::{Dump, Import, ImportError, Meanings, import, import_with};
pub use parameters::{BodyElement, ParameterDef, ParameterKind, TypeDef};
pub use predicate::{AttrClass, Measure, Predicate, Subject, TypeClass};
