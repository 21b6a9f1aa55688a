//! The language server and the command line: all I/O at run time happens here.

mod allocator;
mod check;
mod compiler;
mod config;
mod debug;
mod explain;
mod files;
mod format;
mod import;
mod lsp;
mod process;
mod snippet;
mod specialize;
mod terminal;
mod text;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
    /// Checks files, and the .mlir, .ttir and .ttgir files in folders.
    Check(check::Options),
    /// Formats files in place, changing only white space.
    Fmt(format::Options),
    /// Lists the dumps of a compiler's log, with what each pass changed.
    Passes(debug::passes::Options),
    /// Prints one op of a file as a module of its own.
    Extract(debug::extract::Options),
    /// Prints the smallest module that it finds for which a test still succeeds.
    Reduce(debug::reduce::Options),
    /// Counts multiply-accumulates, weights and memory.
    Stats(debug::stats::Options),
    /// Prints a model at other sizes, with every `?` that follows from them made static.
    Specialize(specialize::Options),
    /// Says what a diagnostic means, with an example.
    Explain(explain::Options),
    /// Works with your own dialects.
    #[command(subcommand)]
    Dialect(DialectCommand),
}

#[derive(Subcommand)]
enum DialectCommand {
    /// Makes the dialects of a project known, from its TableGen files.
    Import(import::Options),
}

fn main() -> ExitCode {
    allocator::return_big_blocks_at_once();
    let outcome = match Arguments::try_parse_from(std::env::args_os().map(lsp::with_two_dashes)) {
        Ok(arguments) => run(arguments),
        Err(fault) if fault.use_stderr() => fault.exit(),
        Err(help) => terminal::written(help.print()).map(|()| ExitCode::SUCCESS),
    };
    // A last line without a line end is still in the buffer, and at exit nobody would hear that it was lost.
    let outcome = outcome.and_then(|code| terminal::written(std::io::stdout().flush()).map(|()| code));
    outcome.inspect_err(terminal::complain).unwrap_or(ExitCode::from(terminal::TROUBLE))
}

fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    match arguments.command {
        Some(Command::Check(options)) => check::run(&options),
        Some(Command::Fmt(options)) => format::run(&options),
        Some(Command::Passes(options)) => debug::passes::run(&options),
        Some(Command::Extract(options)) => debug::extract::run(&options),
        Some(Command::Reduce(options)) => debug::reduce::run(&options),
        Some(Command::Stats(options)) => debug::stats::run(&options),
        Some(Command::Specialize(options)) => specialize::run(&options),
        Some(Command::Explain(options)) => explain::run(&options),
        Some(Command::Dialect(DialectCommand::Import(options))) => import::run(&options),
        None => Ok(lsp::serve(&arguments.server)),
    }
}
