//! Runs the user's own compiler: on a document that is saved, and on bytecode.
//!
//! Only the options of `initialize` name it. Some editors take later settings from files of the workspace.

use std::io::Read;
use std::sync::{Arc, PoisonError, RwLock};

use anyhow::{Context, Result, anyhow, bail};
use tokio::sync::oneshot;
use tower_lsp::lsp_types as lsp;

use super::convert;
use super::snapshot::Lease;
use super::worker::Worker;
use super::workspace::Document;
use crate::compiler::{Compiler, DEFAULT_TIME_LIMIT};

/// Enough to tell a file's format.
const HEAD_BYTES: u64 = 64;

#[derive(Clone)]
pub struct Compiling {
    compiler: Compiler,
    /// Each run holds it for reading.
    running: Arc<RwLock<()>>,
}

impl Compiling {
    pub fn new(command_line: &str) -> Result<Compiling> {
        Ok(Compiling { compiler: Compiler::new(command_line, DEFAULT_TIME_LIMIT)?, running: Arc::default() })
    }

    /// The run ends when the document is edited, saved again or closed.
    pub fn check_saved(&self, uri: lsp::Url, worker: &Worker) {
        let Some(path) = convert::path(&uri) else { return };
        let (compiling, answer_to) = (self.clone(), worker.clone());
        worker.tell(move |workspace| {
            let Some(document) = workspace.documents.get_mut(&uri).filter(|own| !own.is_excluded(&uri)) else { return };
            document.when_checked(Box::new(move |document: &mut Document| {
                document.compiler_run = Lease::default();
                let (snapshot, cancel) = (document.snapshot(&uri), document.compiler_run.ended());
                std::thread::spawn(move || {
                    let _running = compiling.running.read();
                    let said = compiling.compiler.check(&path, &snapshot.buffer.text(), &snapshot.file, &cancel);
                    answer_to.tell(move |workspace| match said {
                        Ok(said) => workspace.add_verdict(&uri, snapshot.version, said),
                        Err(cause) => workspace.outbox.warn(&format!("{cause:#}")),
                    });
                });
            }));
        });
    }

    /// So that no compiler outlives the server. The runs must have been told to end.
    pub fn wait_for_runs(&self) {
        drop(self.running.write().unwrap_or_else(PoisonError::into_inner));
    }
}

/// The run ends when this is dropped.
pub async fn bytecode_text(uri: &lsp::Url, compiling: Option<Compiling>) -> Result<String> {
    let (name, path) = (convert::file_name(uri), convert::path(uri));
    let path = path.filter(|path| path.is_file()).with_context(|| format!("{name} is not a file"))?;
    let mut head = Vec::new();
    let read = std::fs::File::open(&path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    read.with_context(|| format!("cannot read {name}"))?;
    let format = ide::binary_format(&name, &head).with_context(|| format!("{name} is not MLIR bytecode"))?;
    let Some(compiling) = compiling.filter(|_| format.is_bytecode()) else { bail!("{name} is {format}") };
    let (lease, (reply, answer)) = (Lease::default(), oneshot::channel());
    let cancel = lease.ended();
    std::thread::spawn(move || {
        let _running = compiling.running.read();
        reply.send(compiling.compiler.print(&path, &cancel)).ok();
    });
    answer.await.map_err(|_| anyhow!("a bug in mlir-analyzer stopped the reading of {name}"))?
}
