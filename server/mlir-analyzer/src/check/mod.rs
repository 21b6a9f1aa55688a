//! `mlir-analyzer check`

mod formats;
pub mod inputs;
pub mod progress;
mod report;
pub mod rewrite;
mod second_opinion;
mod summary;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use ide::{BinaryFormat, Diagnostic, File, FixMode};
use rayon::prelude::*;

use crate::compiler::Refusal;
use crate::config::Configs;
use crate::terminal;
use formats::Format;
use inputs::Input;
use report::Entry;
pub use report::Report;
use rewrite::Fixed;
use second_opinion::SecondOpinion;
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
    /// Applies the safe fixes, and reports those that rippled and what is left.
    #[arg(long, value_enum, value_name = "MODE", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    fix: Option<rewrite::Mode>,
    /// Prints what --fix would change, and changes nothing.
    #[arg(long, conflicts_with = "format")]
    diff: bool,
    #[command(flatten)]
    second_opinion: second_opinion::Options,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let mut configs = Configs::default();
    let compiler = SecondOpinion::asked_by(&options.second_opinion)?;
    let find = if compiler.is_some() { inputs::find_with_bytecode } else { inputs::find };
    let found = find(&options.paths, &mut configs);
    let faults = configs.all().flat_map(|config| config.rendered_faults()).collect::<Vec<_>>();
    if !faults.is_empty() {
        faults.iter().for_each(|fault| anstream::eprintln!("{fault}\n"));
        return Ok(ExitCode::from(terminal::TROUBLE));
    }
    let outcomes: Vec<_> = progress::showing(found.inputs.iter().map(|input| input.bytes).sum(), |bar| {
        let check = |input: &Input| {
            let outcome =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(input, options, compiler.as_ref())));
            bar.inc(input.bytes);
            outcome.unwrap_or_else(|_| Err(anyhow!("a bug in mlir-analyzer stopped the check of {}", input.name)))
        };
        found.inputs.par_iter().filter(|_| !compiler.iter().any(SecondOpinion::is_interrupted)).map(check).collect()
    });
    if compiler.iter().any(SecondOpinion::is_interrupted) {
        return Ok(ExitCode::from(crate::process::INTERRUPTED));
    }
    let (reports, mut troubles): (Vec<_>, Vec<_>) = itertools::Itertools::partition_result(outcomes.into_iter());
    troubles.splice(0..0, found.troubles);

    print(&reports, &troubles, options)?;
    reports.iter().flat_map(|report| &report.notes).for_each(|note| anstream::eprintln!("{note}"));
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

/// Places are those of the text that the compiler prints. Nothing is fixed.
fn check_bytecode(input: &Input, bytes: &[u8], compiler: &SecondOpinion) -> Result<Report> {
    let text = match compiler.text_of(input.path.as_deref(), bytes) {
        Ok(text) => text,
        Err(trouble) => return Ok(Report::of(&input.name, "", &[trouble.downcast::<Refusal>()?.into()], &[])),
    };
    let mut file = File::open_under(input.settings.clone(), &text);
    file.finish();
    let mut report = Report::new(&input.name, &text, &file);
    report.entries.iter_mut().for_each(|entry| entry.fixes.clear());
    Ok(report)
}

fn check(input: &Input, options: &Options, compiler: Option<&SecondOpinion>) -> Result<Report> {
    let Some(bytes) = input.read_bytes()? else { return Ok(Report::of(&input.name, "", &[too_large()], &[])) };
    let is_bytecode = ide::binary_format(&input.name, &bytes).is_some_and(BinaryFormat::is_bytecode);
    if let Some(compiler) = compiler.filter(|_| is_bytecode) {
        return check_bytecode(input, &bytes, compiler);
    }
    let text = input.decode(bytes)?;
    let mut file = File::open_under(input.settings.clone(), &text);
    file.finish();
    let mode = options.fix.or(options.diff.then_some(rewrite::Mode::All));
    let Fixed { text: fixed, notes } =
        mode.map(|mode| rewrite::fixed(&input.name, &text, &mut file, mode)).unwrap_or_default();
    let latest = fixed.as_ref().unwrap_or(&text);
    let mut report = Report { is_changed: fixed.is_some(), ..Report::new(&input.name, latest, &file) };
    if let Some(compiler) = compiler {
        let said = compiler.on_text(input.path.as_deref().filter(|_| fixed.is_none()), latest, &file)?;
        report.add(latest, &file, &said);
    }
    let output = match (&input.path, fixed) {
        (_, Some(fixed)) if options.diff => Some(rewrite::diff(&input.name, &text, &fixed)),
        (None, fixed) if options.fix.is_some() && !options.diff => fixed.or(Some(text)),
        (Some(path), Some(fixed)) => {
            rewrite::replace(path, &text, &fixed).with_context(|| format!("cannot fix {}", input.name))?;
            None
        }
        _ => None,
    };
    let may_fix = mode.is_none() && report.entries.iter().any(Entry::has_safe_fix);
    let fixable = may_fix.then(|| file.repair(FixMode::All, &|| true)).flatten().map_or(0, |repair| repair.fixed);
    Ok(Report { output, notes, fixable, ..report })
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
