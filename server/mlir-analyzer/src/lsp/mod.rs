//! The language server. tower-lsp only passes messages on: one worker thread owns the documents.

mod backend;
mod convert;
mod worker;

use std::process::ExitCode;

use tower_lsp::{LspService, Server};

#[derive(clap::Args)]
pub struct Flags {
    /// Speaks LSP on standard input and output, which is the default.
    #[arg(long)]
    stdio: bool,
}

pub fn serve(_: &Flags) -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .expect("a runtime without I/O drivers starts");
    runtime.block_on(async {
        let (service, socket) = LspService::new(backend::Backend::new);
        Server::new(tokio::io::stdin(), tokio::io::stdout(), socket).serve(service).await;
    });
    ExitCode::SUCCESS
}
