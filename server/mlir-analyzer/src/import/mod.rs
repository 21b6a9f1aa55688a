//! `mlir-analyzer dialect import`

mod includes;
mod project;
mod report;
mod settings;
mod sources;
mod survey;
mod tblgen;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use ods::{Dialect, Dump, OpDef};
use walkdir::WalkDir;

use crate::{files, terminal};

/// How far below a folder the file of an op is looked for.
const DEPTH: usize = 8;

#[derive(clap::Args)]
pub struct Options {
    /// The folder of a project. Or the .td files that define the ops and their types, or .json files from `llvm-tblgen --dump-json`.
    #[arg(required_unless_present = "check", value_name = "PATH")]
    inputs: Vec<PathBuf>,
    /// A folder in which to look for included files.
    #[arg(short = 'I', value_name = "DIR")]
    includes: Vec<PathBuf>,
    /// A macro to define for TableGen's preprocessor.
    #[arg(short = 'D', value_name = "MACRO")]
    macros: Vec<String>,
    /// The dialect file to write [default: the dialect's name, with .json], or for a project their folder.
    #[arg(short, long, value_name = "PATH")]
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
    /// Writes nothing, and fails if the .td files of a dialect in the settings have changed.
    #[arg(long)]
    check: bool,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    match options.inputs.as_slice() {
        inputs if options.check => settings::check_sources(inputs.first().map_or(Path::new("."), PathBuf::as_path)),
        [folder] if folder.is_dir() => project::run(folder, options),
        inputs if inputs.iter().any(|input| input.is_dir()) => bail!("give one folder, or files"),
        inputs => one_dialect(inputs, options),
    }
}

fn one_dialect(inputs: &[PathBuf], options: &Options) -> Result<ExitCode> {
    let mut import = ods::import(&inputs.iter().map(|input| dump(input, options)).collect::<Result<Vec<_>>>()?)?;
    let mut dialect = choose(std::mem::take(&mut import.dialects), options)?;
    let output = options.output.clone().unwrap_or_else(|| file_name(&dialect).into());
    let is_input = output
        .canonicalize()
        .is_ok_and(|output| inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == output)));
    ensure!(!is_input, "{} is an input: name another file with -o", output.display());
    let mut graph = includes::Graph::default();
    inputs.iter().for_each(|input| graph.add(input, &options.includes, None));
    let candidates = || {
        let inputs = inputs.iter().map(|input| files::absolute(input));
        let folders = inputs.clone().map(|input| input.with_file_name("")).chain(options.includes.iter().cloned());
        let below = folders.flat_map(|folder| WalkDir::new(folder).max_depth(DEPTH).sort_by_file_name()).flatten();
        inputs.chain(below.map(walkdir::DirEntry::into_path))
    };
    sources::locate(&mut dialect, candidates, &graph, &output);
    write(&dialect, &output)?;
    let path = serde_json::json!(output.display().to_string().replace('\\', "/"));
    let advice = format!("To load it, put `dialects = [{path}]` in mlir-analyzer.toml.\n");
    terminal::print(&(report::dialect(&dialect, &import, &output, options) + &advice)).map(|()| ExitCode::SUCCESS)
}

fn file_name(dialect: &Dialect) -> String {
    format!("{}.json", dialect.name).replace(['/', '\\'], "_")
}

fn write(dialect: &Dialect, output: &Path) -> Result<()> {
    let old = includes::text_of(output);
    // A dialect file that a merge has damaged still starts like one.
    let is_dialect_file = old.trim_start().trim_start_matches('{').trim_start().starts_with("\"format\":");
    let may_go = old.is_empty() || is_dialect_file && old.contains("\"ops\":") || Dialect::from_json(&old).is_ok();
    ensure!(may_go, "{} is not a dialect file, and stays as it is: name another with -o", output.display());
    let write = || {
        std::fs::create_dir_all(files::absolute(output).with_file_name(""))?;
        files::write_atomically(output, &dialect.to_json())
    };
    write().with_context(|| format!("cannot write {}", output.display()))
}

fn dump(input: &Path, options: &Options) -> Result<Dump> {
    let text = std::fs::read(input).with_context(|| format!("cannot read {}", input.display()))?;
    let text = String::from_utf8_lossy(&text);
    let text = text.trim_start_matches('\u{feff}').trim_start();
    if text.starts_with('{') || input.extension().is_some_and(|extension| extension == "json") {
        return Dump::parse(text).with_context(|| input.display().to_string());
    }
    tblgen::TableGen::new(options)?.dump(input, &tblgen::with_headers(&options.includes, None))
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
