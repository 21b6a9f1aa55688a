//! `mlir-analyzer specialize`

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use ide::{Diagnostic, File, Refusal, Severity, Specialization};

use crate::check::{Report, inputs};
use crate::config::Configs;
use crate::{files, terminal};

/// One conflict tends to bring others.
const MOST_CONFLICTS: usize = 10;

#[derive(clap::Args)]
pub struct Options {
    /// The model, or `-` for standard input.
    #[arg(value_name = "FILE")]
    path: PathBuf,
    #[command(flatten)]
    sizes: Sizes,
    /// Writes the model there, and not to standard output.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Sizes {
    /// Gives an argument other sizes, as in `arg0=4x224x224x3`. A `?` leaves an axis as it is.
    #[arg(long = "shape", value_name = "ARGUMENT=SIZES", value_parser = shape)]
    shapes: Vec<(String, Vec<Option<i64>>)>,
    /// Gives a size that the model names a number, as in `batch=4`.
    #[arg(long = "set", value_name = "NAME=SIZE", value_parser = named_size)]
    named_sizes: Vec<(String, i64)>,
    /// The function whose arguments are meant [default: main, or the only public one].
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
}

fn size(text: &str) -> Result<i64> {
    text.parse().ok().filter(|size| *size >= 0).with_context(|| format!("`{text}` is no size"))
}

fn shape(text: &str) -> Result<(String, Vec<Option<i64>>)> {
    let (name, sizes) = text.split_once('=').context("expected an argument and its sizes, as in `arg0=4x224x224x3`")?;
    let sizes = sizes.split('x').filter(|_| !sizes.is_empty());
    let sizes = sizes.map(|text| (text != "?").then(|| size(text)).transpose());
    Ok((name.to_owned(), sizes.collect::<Result<_>>()?))
}

fn named_size(text: &str) -> Result<(String, i64)> {
    let (name, value) = text.split_once('=').context("expected a name and a size, as in `batch=4`")?;
    Ok((name.to_owned(), size(value)?))
}

impl Sizes {
    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty() && self.named_sizes.is_empty()
    }

    /// The text at these sizes, which `file` then follows. `None` after conflicts, which this has reported.
    pub fn apply(&self, name: &str, text: &str, file: &mut File) -> Result<Option<String>> {
        let wanted = Specialization {
            function: self.function.clone(),
            shapes: self.shapes.iter().map(|(name, sizes)| (name.clone(), sizes.as_slice().into())).collect(),
            named_sizes: self.named_sizes.clone(),
        };
        let edits = match file.specialize(&wanted) {
            Ok(edits) => edits,
            Err(Refusal::Request(message)) => bail!("cannot specialize {name}: {message}"),
            Err(Refusal::Conflicts(conflicts)) => {
                report(name, text, &conflicts);
                return Ok(None);
            }
        };
        let specialized = ide::apply_edits(text, &edits);
        file.replace(&specialized);
        file.finish();
        // Some faults show only when a type is read, as where it has a scale for each channel.
        let mut errors = file.diagnostics();
        errors.retain(|diagnostic| diagnostic.severity == Severity::Error);
        if errors.is_empty() {
            return Ok(Some(specialized));
        }
        let before = |error: Diagnostic| {
            let range = offset_before(&edits, error.range.start)..offset_before(&edits, error.range.end);
            Diagnostic { range, links: Vec::new(), ..error }
        };
        report(name, text, &errors.into_iter().take(MOST_CONFLICTS).map(before).collect::<Vec<_>>());
        Ok(None)
    }
}

/// Where an offset of the edited text stood before. One within an edit goes to its start.
fn offset_before(edits: &[ide::TextEdit], mut offset: usize) -> usize {
    let mut copied = 0;
    for edit in edits {
        let kept = edit.range.start - copied;
        if offset < kept + edit.text.len() {
            return copied + offset.min(kept);
        }
        (offset, copied) = (offset - kept - edit.text.len(), edit.range.end);
    }
    copied + offset
}

fn report(name: &str, text: &str, conflicts: &[Diagnostic]) {
    let shown = &conflicts[..conflicts.len().min(MOST_CONFLICTS)];
    for entry in Report::of(name, text, shown, &[]).entries {
        anstream::eprintln!("{}\n", entry.rendered(name));
    }
    anstream::eprintln!("Cannot specialize {name}: {}.", rules::counted(conflicts.len(), "conflict"));
}

pub fn run(options: &Options) -> Result<ExitCode> {
    if options.sizes.is_empty() {
        bail!("say which sizes are wanted, as in `--shape arg0=4x224x224x3` or `--set batch=4`");
    }
    if options.path.is_dir() {
        bail!("{} is a folder, not a model", options.path.display());
    }
    let mut configs = Configs::default();
    let mut found = inputs::find(std::slice::from_ref(&options.path), &mut configs);
    if let Some(fault) = configs.all().flat_map(|config| config.rendered_faults()).next() {
        anstream::eprintln!("{fault}");
        return Ok(ExitCode::from(terminal::TROUBLE));
    }
    found.troubles.pop().map_or(Ok(()), Err)?;
    let input = found.inputs.first().with_context(|| format!("the settings exclude {}", options.path.display()))?;
    let text = input.read()?.with_context(|| format!("{} has more than {} bytes", input.name, ide::FILE_BYTES))?;
    let mut file = File::open_under(input.settings.clone(), &text);
    file.finish();
    let Some(model) = options.sizes.apply(&input.name, &text, &mut file)? else { return Ok(ExitCode::FAILURE) };
    match &options.output {
        Some(path) => {
            files::write_atomically(path, &model).with_context(|| format!("cannot write {}", path.display()))?
        }
        None => {
            let mut out = std::io::stdout().lock();
            terminal::written(out.write_all(model.as_bytes()).and_then(|()| out.flush()))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
