//! `mlir-analyzer check`

mod formats;
pub mod inputs;
mod progress;
mod report;
mod rewrite;
mod summary;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use ide::{Diagnostic, File};
use rayon::prelude::*;

use crate::config::Configs;
use crate::terminal;
use formats::Format;
use inputs::Input;
pub use report::Report;
use summary::Summary;

#[derive(clap::Args)]
pub struct Options {
    /// Files, folders, or `-` for standard input.
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print diagnostics.
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exits with 1 on a warning too.
    #[arg(long)]
    deny_warnings: bool,
    /// Exits with 1 on an op that went unchecked too.
    #[arg(long)]
    deny_unchecked: bool,
    /// Applies the safe fixes, and reports what is left.
    #[arg(long)]
    fix: bool,
    /// Prints what --fix would change, and changes nothing.
    #[arg(long, conflicts_with_all = ["fix", "format"])]
    diff: bool,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let mut configs = Configs::default();
    let found = inputs::find(&options.paths, &mut configs);
    let faults = configs.all().flat_map(|config| config.rendered_faults()).collect::<Vec<_>>();
    if !faults.is_empty() {
        faults.iter().for_each(|fault| anstream::eprintln!("{fault}\n"));
        return Ok(ExitCode::from(terminal::TROUBLE));
    }
    let outcomes: Vec<_> = progress::showing(found.inputs.iter().map(|input| input.bytes).sum(), |bar| {
        let check = |input: &Input| {
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(input, options)));
            bar.inc(input.bytes);
            outcome.unwrap_or_else(|_| Err(anyhow!("a bug in mlir-analyzer stopped the check of {}", input.name)))
        };
        found.inputs.par_iter().map(check).collect()
    });
    let (reports, mut troubles): (Vec<_>, Vec<_>) = itertools::Itertools::partition_result(outcomes.into_iter());
    troubles.splice(0..0, found.troubles);

    print(&reports, &troubles, options)?;
    troubles.iter().for_each(terminal::complain);
    let summary = Summary::new(&reports, found.excluded, options);
    if troubles.is_empty() || !reports.is_empty() {
        anstream::eprintln!("{summary}");
    }
    Ok(ExitCode::from(if troubles.is_empty() { u8::from(summary.fails()) } else { terminal::TROUBLE }))
}

fn print(reports: &[Report], troubles: &[anyhow::Error], options: &Options) -> Result<()> {
    let texts = reports.iter().filter_map(|report| report.output.as_deref()).collect::<Vec<_>>();
    // Not through the terminal's stream, which strips what looks like an escape sequence.
    terminal::written(texts.iter().try_for_each(|text| std::io::stdout().write_all(text.as_bytes())))?;
    match options.diff {
        true => Ok(()),
        false if texts.is_empty() => options.format.write(reports, troubles, &mut anstream::stdout()),
        false => options.format.write(reports, troubles, &mut anstream::stderr()),
    }
}

fn check(input: &Input, options: &Options) -> Result<Report> {
    let Some(text) = input.read()? else { return Ok(Report::of(&input.name, "", &[too_large()], &[])) };
    let mut file = File::open_under(input.settings.clone(), &text);
    file.finish();
    let fixed = if options.fix || options.diff { rewrite::fixed(&text, &mut file) } else { None };
    let report =
        Report { is_changed: fixed.is_some(), ..Report::new(&input.name, fixed.as_ref().unwrap_or(&text), &file) };
    let output = match (&input.path, fixed) {
        (_, Some(fixed)) if options.diff => Some(rewrite::diff(&input.name, &text, &fixed)),
        (None, fixed) if options.fix => fixed.or(Some(text)),
        (Some(path), Some(fixed)) => {
            rewrite::replace(path, &text, &fixed).with_context(|| format!("cannot fix {}", input.name))?;
            None
        }
        _ => None,
    };
    Ok(Report { output, ..report })
}

fn too_large() -> Diagnostic {
    Diagnostic {
        range: 0..0,
        severity: ide::Severity::Error,
        code: rules::codes::LIMIT.code,
        message: format!("the file has more than {} bytes, the limit", ide::FILE_BYTES),
        links: Vec::new(),
    }
}
