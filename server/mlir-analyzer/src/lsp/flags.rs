//! The flags of mlir-lsp-server, so that this program can stand in for it.

use std::ffi::OsString;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum InputStyle {
    /// Each message follows its Content-Length header.
    #[default]
    Standard,
    /// Lines of `// -----` separate the messages.
    Delimited,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum LogLevel {
    /// Only faults.
    Error,
    /// Also the start and the end of the server.
    #[default]
    Info,
    /// Also the method of each message.
    Verbose,
}

#[derive(Clone, Copy, clap::Args)]
pub struct Flags {
    /// Speaks LSP on standard input and output, which is the default.
    #[arg(long)]
    stdio: bool,
    /// The server ends when this process does.
    #[arg(long = "clientProcessId", value_name = "PID")]
    pub(super) client_process_id: Option<u32>,
    /// How messages on standard input are framed.
    #[arg(long, value_enum, default_value_t, default_value_if("lit_test", "true", "delimited"))]
    pub(super) input_style: InputStyle,
    /// What is logged to standard error.
    #[arg(long, value_enum, default_value_t, default_value_if("lit_test", "true", "verbose"))]
    pub(super) log: LogLevel,
    /// Indents the JSON that the server writes.
    #[arg(long, default_value_if("lit_test", "true", "true"))]
    pub(super) pretty: bool,
    /// Short for --input-style=delimited --pretty --log=verbose.
    #[arg(long)]
    lit_test: bool,
}

/// LLVM's programs also take their long flags with one dash.
pub fn with_two_dashes(argument: OsString) -> OsString {
    let is_llvm_flag =
        |text: &&str| matches!(text.split('=').next(), Some("-input-style" | "-log" | "-pretty" | "-lit-test"));
    argument.to_str().filter(is_llvm_flag).map(|flag| format!("-{flag}").into()).unwrap_or(argument)
}
