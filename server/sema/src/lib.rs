//! Reads ops, resolves names and runs rules, again only where an edit can have changed the outcome.
//!
//! This crate names no dialect. What it finds never depends on how the file is cut into windows, nor on earlier edits.

mod aliases;
mod analysis;
mod carry;
mod check;
pub mod codes;
mod dialect_types;
mod extensions;
mod finding;
mod guard;
mod isolate;
mod lesson;
pub mod limits;
mod op;
mod read;
mod registry;
mod releases;
mod resize;
mod sources;
mod spelling;
mod store;
mod value;
mod verify;

pub use aliases::{Alias, AliasValue};
pub use analysis::Analysis;
pub use carry::Carried;
pub use check::{Inspection, Parent, SymbolInfo, SymbolLookup};
pub use extensions::{Extensions, Loan};
pub use finding::{ConstantChange, Constraint, Finding, Fix, Safety, Severity, counted};
pub use guard::{Comparison, Guard};
pub use isolate::INTERNAL;
pub use lesson::{Lesson, Measure};
pub use op::{Exit, NamedAttr, Op, OpState, Region, Successor};
pub use read::{Read, Reader, Stop, Written};
pub use registry::{Behaviour, DialectEntry, DialectSpec, Form, OpEntry, Registry, Rule};
pub use spelling::{closest, did_you_mean};
pub use syntax::Span;
pub use value::{Definition, Facts, Value};
pub use verify::{Claim, Cx, Inferred, broadcast_sizes};
