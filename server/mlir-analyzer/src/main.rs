//! The language server and the command line: all I/O at run time happens here.

mod check;
mod lsp;
mod text;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Checks MLIR as you type, infers shapes and offers fixes. Without a command it is a language server on stdio.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    server: lsp::Flags,
}

#[derive(Subcommand)]
enum Command {
    /// Checks files, and the .mlir files in folders.
    Check(check::Options),
}

fn main() -> ExitCode {
    let arguments = Arguments::parse_from(std::env::args_os().map(lsp::with_two_dashes));
    match arguments.command {
        Some(Command::Check(options)) => check::run(&options),
        None => lsp::serve(&arguments.server),
    }
}
