//! `mlir-analyzer fmt`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use ide::{FILE_BYTES, File};
use rayon::prelude::*;
use rules::counted;

use crate::check::inputs::{self, Input};
use crate::check::{progress, rewrite};
use crate::config::Configs;
use crate::terminal;

#[derive(clap::Args)]
pub struct Options {
    /// Files, or folders to search. `-` formats standard input to standard output.
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Changes nothing, names each file that would change, and exits 1 if there is one.
    #[arg(long)]
    check: bool,
    /// As --check, and prints the changes as a unified diff.
    #[arg(long)]
    diff: bool,
}

struct Outcome {
    is_changed: bool,
    output: String,
    notes: Vec<String>,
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
        let each = found.inputs.par_iter().map(|input| (format(input, options), bar.inc(input.bytes)).0);
        each.collect()
    });
    let (outcomes, mut troubles): (Vec<Outcome>, Vec<_>) = itertools::Itertools::partition_result(outcomes.into_iter());
    troubles.extend(found.troubles);
    for Outcome { output, notes, .. } in &outcomes {
        terminal::print_verbatim(output)?;
        notes.iter().for_each(|note| anstream::eprintln!("{note}"));
    }
    troubles.iter().for_each(terminal::complain);
    let changed = outcomes.iter().filter(|outcome| outcome.is_changed).count();
    let is_trial = options.check || options.diff;
    if found.inputs.iter().any(|input| input.path.is_some()) {
        let verb = if is_trial { "Would format" } else { "Formatted" };
        anstream::eprintln!("{verb} {}, and {} unchanged.", counted(changed, "file"), outcomes.len() - changed);
    }
    Ok(ExitCode::from(if troubles.is_empty() { u8::from(is_trial && changed > 0) } else { terminal::TROUBLE }))
}

fn format(input: &Input, options: &Options) -> Result<Outcome> {
    let text = input.read()?.with_context(|| format!("{} is past the limit of {FILE_BYTES} bytes", input.name))?;
    let formatted = File::open_under(input.settings.clone(), &text).format();
    let (mut line, mut counted_to) = (1, 0);
    let note = |fault: &ide::Diagnostic| {
        let start = fault.range.start.max(counted_to);
        line += text[std::mem::replace(&mut counted_to, start)..start].matches('\n').count();
        format!("{}:{line}: left this section as it is: {}", input.name, fault.message)
    };
    let (notes, is_changed) = (formatted.refusals.iter().map(note).collect(), !formatted.edits.is_empty());
    let new = || ide::apply_edits(&text, &formatted.edits);
    let output = match &input.path {
        _ if options.diff => {
            if is_changed {
                rewrite::diff(&input.name, &text, &new())
            } else {
                String::new()
            }
        }
        _ if options.check => {
            if is_changed {
                format!("{}\n", input.name)
            } else {
                String::new()
            }
        }
        None => new(),
        Some(path) if is_changed => {
            rewrite::replace(path, &text, &new()).with_context(|| format!("cannot write {}", input.name))?;
            String::new()
        }
        Some(_) => String::new(),
    };
    Ok(Outcome { is_changed, output, notes })
}
