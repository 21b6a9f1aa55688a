//! Mutates the project's examples, and compares our verdict on each mutant and each fix with that of real compilers.
//!
//! It needs them installed, so it runs only on request: `cargo test --test differential -- --help`.

mod cases;
mod compilers;
mod mutations;
mod report;
mod seeds;

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use clap::Parser;
use fastrand::Rng;
use itertools::Itertools;
use regex_lite::Regex;
use tests::examples::{Example, examples};

use cases::Outcome;
use compilers::Compiler;
use report::Report;

/// Fails on a false error, a harmful fix or a panic. What only the compilers reject is listed.
#[derive(Parser)]
struct Options {
    /// Pages of examples, MLIR files or folders of them, from the root of the project.
    #[arg(default_values = ["tests/rules", "docs/examples"])]
    paths: Vec<PathBuf>,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many mutants to make of each example.
    #[arg(long, default_value_t = 100)]
    mutants: usize,
}

fn examples_in(path: &Path) -> Result<Vec<Example>> {
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let page = entry?.into_path();
        match page.extension().and_then(|extension| extension.to_str()) {
            Some("md") => found.extend(examples(&page)),
            Some("mlir") => found.push(Example { text: std::fs::read_to_string(&page)?, page, line: 1 }),
            _ => {}
        }
    }
    Ok(found)
}

/// The dialect that an example is about: the one that its folder is named after, else the one with most of its ops.
fn dialect_of(page: &Path, text: &str) -> String {
    const SCAFFOLDING: [&str; 3] = ["builtin", "func", "arith"];
    let folder = page.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    if ide::bundled_registry().dialect_names().any(|name| name == folder) {
        return folder.into_owned();
    }
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?m)(?:^\s*|= )"?([a-zA-Z]\w*)\.\w"#).unwrap());
    let counts = PREFIX.captures_iter(text).map(|op| op[1].to_owned()).counts();
    let most = counts.into_iter().max_by_key(|(name, count)| (!SCAFFOLDING.contains(&&**name), *count, name.clone()));
    most.map_or_else(|| "builtin".to_owned(), |(name, _)| name)
}

fn main() -> Result<ExitCode> {
    let (options, compilers) = (Options::parse(), Compiler::installed());
    ensure!(!compilers.is_empty(), "no compiler is installed: see docs/testing.md");
    std::env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
    let mut report = Report::default();
    for path in &options.paths {
        for example in examples_in(path)? {
            let origin = format!("{}:{}", example.page.display(), example.line);
            // A comment that foresees an error would make a hint of it.
            for section in example.source().replace("expected-error", "").split("// -----\n") {
                let group = dialect_of(&example.page, section);
                // The mutants of an example do not depend on which others are run.
                let mut dice = Rng::with_seed(rustc_hash::FxBuildHasher.hash_one((options.seed, section)));
                match cases::judge(section, &compilers, &mut dice, options.mutants)? {
                    Some(all) => all.into_iter().for_each(|judged| report.add(&group, &origin, judged)),
                    None => report.skipped += 1,
                }
            }
        }
    }
    report.print(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("differential"))?;
    let holds = [Outcome::FalseError, Outcome::HarmfulFix, Outcome::Panic].iter().all(|kind| report.total(*kind) == 0);
    Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
