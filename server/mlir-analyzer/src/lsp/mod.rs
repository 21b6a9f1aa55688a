//! The language server. tower-lsp only passes messages on: one worker thread owns the documents.

mod abilities;
mod actions;
mod backend;
mod capabilities;
mod compiling;
mod convert;
mod debugging;
mod flags;
mod framing;
mod index;
mod links;
mod outbox;
mod parent;
mod settings_faults;
mod snapshot;
mod transport;
mod viewer;
mod worker;
mod workspace;

pub use flags::{Flags, with_two_dashes};
pub use transport::serve;
