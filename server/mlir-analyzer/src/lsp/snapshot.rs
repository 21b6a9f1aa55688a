//! One version of a document, for work that must not hold up the worker.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tower_lsp::lsp_types as lsp;

use crate::text::Buffer;

/// It shares its text and its analysis with the document, until that is edited.
pub struct Snapshot {
    pub uri: lsp::Url,
    pub version: i32,
    pub buffer: Buffer,
    pub file: Arc<ide::File>,
}

/// Whether long work is still wanted.
pub type GoesOn<'a> = &'a (dyn Fn() -> bool + Sync);

/// Tells other threads when it is dropped.
#[derive(Default)]
pub struct Lease(Arc<AtomicBool>);

impl Lease {
    pub fn ended(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }

    pub fn is_held(&self) -> impl Fn() -> bool + Send + Sync + use<> {
        let has_ended = self.ended();
        move || !has_ended.load(Ordering::Relaxed)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
