//! `mlir-analyzer dialect import`

mod sources;
mod tblgen;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use ods::{Dialect, Dump, Gap, Import, OpDef};
use rules::counted;

use crate::{files, terminal};

/// How many ops the report names for each thing that it could not read, unless it is to name all.
const EXAMPLES: usize = 4;

#[derive(clap::Args)]
pub struct Options {
    /// The .td files that define the ops and their types, or .json files from `llvm-tblgen --dump-json`.
    #[arg(required = true, value_name = "FILE")]
    inputs: Vec<PathBuf>,
    /// A folder in which to look for included files.
    #[arg(short = 'I', value_name = "DIR")]
    includes: Vec<PathBuf>,
    /// A macro to define for TableGen's preprocessor.
    #[arg(short = 'D', value_name = "MACRO")]
    macros: Vec<String>,
    /// The dialect file to write [default: the dialect's name, with .json].
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The dialect to take, where the files define several.
    #[arg(long)]
    name: Option<String>,
    /// The llvm-tblgen to run [default: the newest on PATH].
    #[arg(long, value_name = "PROGRAM")]
    tblgen: Option<PathBuf>,
    /// Names every op that is not fully understood.
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let read = |input: &PathBuf| Dump::parse(&dump(input, options)?).with_context(|| input.display().to_string());
    let mut import = ods::import(&options.inputs.iter().map(read).collect::<Result<Vec<_>>>()?)?;
    let mut dialect = choose(std::mem::take(&mut import.dialects), options)?;
    let output =
        options.output.clone().unwrap_or_else(|| format!("{}.json", dialect.name).replace(['/', '\\'], "_").into());
    let is_input = output
        .canonicalize()
        .is_ok_and(|output| options.inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == output)));
    ensure!(!is_input, "{} is an input: name another file with -o", output.display());
    sources::locate(&mut dialect, options, &output);
    files::write_atomically(&output, &dialect.to_json())
        .with_context(|| format!("cannot write {}", output.display()))?;
    terminal::print(&report(&dialect, &import, &output, options.verbose)).map(|()| ExitCode::SUCCESS)
}

fn dump(input: &Path, options: &Options) -> Result<String> {
    let text = std::fs::read(input).with_context(|| format!("cannot read {}", input.display()))?;
    let text = String::from_utf8_lossy(&text);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let is_dump = text.starts_with('{') || input.extension().is_some_and(|extension| extension == "json");
    if is_dump { Ok(text.to_owned()) } else { tblgen::dump(input, options) }
}

/// Included files may define the ops of other dialects.
fn choose(mut dialects: Vec<Dialect>, options: &Options) -> Result<Dialect> {
    let names = dialects.iter().map(|dialect| &dialect.name).join(", ");
    let is_in_input = |op: &OpDef| {
        let file = op.docs.source.as_ref().and_then(|source| source.file.file_name());
        options.inputs.iter().any(|input| input.file_name() == file)
    };
    match &options.name {
        Some(name) => dialects.retain(|dialect| dialect.name == name),
        None if dialects.len() > 1 => dialects.retain(|dialect| dialect.ops.iter().any(is_in_input)),
        None => {}
    }
    match dialects.into_iter().exactly_one() {
        Ok(dialect) => Ok(dialect),
        Err(_) => bail!("the input defines ops of {names}: choose one of these with --name"),
    }
}

fn report(dialect: &Dialect, import: &Import, output: &Path, names_all: bool) -> String {
    let mut by_gap = BTreeMap::<Gap, Vec<&str>>::new();
    for op in &dialect.ops {
        let gaps = op.gaps().into_iter().chain(import.with_unread_traits.contains(&op.name).then_some(Gap::Trait));
        gaps.for_each(|gap| by_gap.entry(gap).or_default().push(&op.name));
    }
    let understood = dialect.ops.len() - by_gap.values().flatten().unique().count();
    let mut text = format!(
        "Wrote {} of `{}` to {}: {understood} fully understood.\n",
        counted(dialect.ops.len(), "op"),
        dialect.name,
        output.display()
    );
    if !by_gap.is_empty() {
        text += "These parts could not be read, and raise nothing:\n";
    }
    let listed = |names: &[&str]| match names.split_at(if names_all { names.len() } else { names.len().min(EXAMPLES) })
    {
        (all, []) => all.join(", "),
        (first, rest) => format!("{} and {} more", first.join(", "), rest.len()),
    };
    for (gap, ops) in by_gap {
        text += &format!("  {gap}: {}\n", listed(&ops));
    }
    if let Some(classes) = import.undeclared_classes.get(&dialect.name).filter(|classes| !classes.is_empty()) {
        let classes = listed(&classes.iter().map(String::as_str).collect_vec());
        text += &format!("No input declares {classes}: if a .td file does, give that one too.\n");
    }
    let path = output.display().to_string().replace('\\', "/");
    text + &format!("To load it, put `dialects = [{}]` in mlir-analyzer.toml.\n", serde_json::json!(path))
}
