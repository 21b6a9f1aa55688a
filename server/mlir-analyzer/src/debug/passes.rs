//! `mlir-analyzer passes`

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ide::{Diagnostic, Dump};
use itertools::Itertools;
use rules::counted;
use serde_json::{Value, json};

use super::{Format, Opened};
use crate::check::progress;
use crate::snippet::Lines;
use crate::terminal;

#[derive(clap::Args)]
pub struct Options {
    /// What a compiler printed with --mlir-print-ir-after-all or the like, or `-` for standard input.
    log: PathBuf,
    /// Leaves out the dumps that equal the last state of what they show.
    #[arg(long)]
    changed: bool,
    /// Prints what has changed in this dump, counted from 1, as a unified diff.
    #[arg(long, value_name = "N", conflicts_with_all = ["changed", "format"])]
    diff: Option<NonZero<usize>>,
    /// How to print the list.
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let Opened { name, text, file } = super::open(&options.log)?;
    let dumps = progress::spinning("Comparing", |_| file.dumps());
    ensure!(!dumps.is_empty(), "{name} has no dump: save standard error of a run with --mlir-print-ir-after-all");
    let lines = Lines::new(&text);
    if let Some(number) = options.diff.map(NonZero::get) {
        let diff = progress::spinning("Comparing", |_| file.dump_diff(number - 1));
        let diff = diff.with_context(|| format!("there is no dump {number}: {name} has {}", dumps.len()))?;
        let dump = &dumps[number - 1];
        if diff.unified.is_empty() {
            anstream::eprintln!("Dump {number} ({}): no line has changed.", title(dump));
            return Ok(ExitCode::SUCCESS);
        }
        let line = lines.place(&dump.header).start.line;
        let names = format!("--- before dump {number}\n+++ dump {number}, {} ({name}:{line})\n", title(dump));
        return super::print_verbatim(&(names + &diff.unified)).map(|()| ExitCode::SUCCESS);
    }
    let listed = (1..).zip(&dumps).filter(|(_, dump)| dump.changed || !options.changed || dump.has_failed);
    match options.format {
        Format::Json => terminal::print(&format!("{:#}\n", listed.map(|own| record(own, &lines)).collect::<Value>()))?,
        Format::Text => terminal::print(&listing(listed.collect(), &lines))?,
    }
    let changed = dumps.iter().filter(|dump| dump.changed).count();
    anstream::eprintln!("{}, {changed} with a change.", counted(dumps.len(), "dump"));
    Ok(ExitCode::SUCCESS)
}

fn when(dump: &Dump) -> &'static str {
    if dump.is_before { "before" } else { "after" }
}

fn title(dump: &Dump) -> String {
    format!("{} {}", when(dump), dump.pass)
}

fn record((number, dump): (usize, &Dump), lines: &Lines) -> Value {
    let fault = |Diagnostic { range, severity, code, message, .. }: &Diagnostic| json!({"line": lines.place(range).start.line, "severity": severity.name(), "code": code, "message": message});
    json!({
        "number": number,
        "pass": dump.pass,
        "when": when(dump),
        "line": lines.place(&dump.header).start.line,
        "symbol": dump.symbol,
        "changed": dump.changed,
        "changed_by": dump.changed_by.as_ref().filter(|_| dump.changed),
        "failed": dump.has_failed,
        "added": dump.added,
        "removed": dump.removed,
        "faults": dump.faults.iter().map(fault).collect_vec(),
    })
}

fn listing(dumps: Vec<(usize, &Dump)>, lines: &Lines) -> String {
    let mut rows = vec![["Dump", "Line", "Pass", "On", "Change"].map(String::from).to_vec()];
    for (number, dump) in dumps {
        let pass = if dump.is_before { title(dump) } else { dump.pass.clone() };
        let line = lines.place(&dump.header).start.line.to_string();
        rows.push(vec![number.to_string(), line, pass, dump.symbol.clone().unwrap_or_default(), dump.summary()]);
        for Diagnostic { range, severity, code, message, .. } in &dump.faults {
            let (line, blank) = (lines.place(range).start.line.to_string(), String::new);
            rows.push(vec![blank(), line, blank(), blank(), format!("{}[{code}]: {message}", severity.name())]);
        }
    }
    super::table(rows, &[0, 1])
}
