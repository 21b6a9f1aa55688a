//! Imports every dialect of a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use ods::{Dialect, Dump, Import};
use rayon::prelude::*;

use super::includes::Graph;
use super::survey::Survey;
use super::tblgen::{self, TableGen};
use super::{Options, report, settings, sources};
use crate::check::progress;
use crate::{files, terminal};

/// Beside the settings file.
const DEFAULT_FOLDER: &str = "mlir-dialects";

struct Project<'a> {
    survey: Survey,
    tablegen: TableGen<'a>,
    /// The user's include folders, and MLIR's.
    given: Vec<PathBuf>,
    graph: Graph,
}

pub fn run(folder: &Path, options: &Options) -> Result<ExitCode> {
    let folder = files::absolute(folder);
    let project = Project::new(&folder, options)?;
    let (dumps, failures) = progress::spinning("Running TableGen", |_| project.dumps());
    for (file, cause) in &failures {
        terminal::complain(&anyhow::anyhow!("{} is left out: {cause:#}", files::shown(file)));
    }
    let mut import = ods::import(&dumps).with_context(|| format!("nothing was imported from {}", folder.display()))?;
    let settings_path = settings::path_for(&folder);
    let loaded = settings::loaded_files(&settings_path);
    let target =
        options.output.as_deref().map_or_else(|| settings_path.with_file_name(DEFAULT_FOLDER), files::absolute);
    let mut written = Vec::new();
    for mut dialect in std::mem::take(&mut import.dialects) {
        let earlier = loaded.iter().find(|(name, _)| *name == dialect.name).map(|(_, path)| path.clone());
        let output = earlier.unwrap_or_else(|| target.join(super::file_name(&dialect)));
        if options.name.as_ref().is_none_or(|name| dialect.name == name) && project.keep_own(&mut dialect, &output) {
            super::write(&dialect, &output)?;
            written.push((dialect, output));
        }
    }
    ensure!(!written.is_empty(), "{} defines no such dialect", folder.display());
    let is_new = |path: &&PathBuf| loaded.iter().all(|(_, own)| own != *path);
    settings::add_files(&settings_path, written.iter().map(|(_, path)| path).filter(is_new))?;
    terminal::print(&summary(&written, &import, &settings_path, options))?;
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn summary(written: &[(Dialect, PathBuf)], import: &Import, settings: &Path, options: &Options) -> String {
    let details =
        written.iter().filter(|_| options.verbose).map(|(own, path)| report::dialect(own, import, path, options));
    format!("{}{}{} loads them.\n", details.format(""), report::table(written, import), files::shown(settings))
}

impl<'a> Project<'a> {
    fn new(folder: &Path, options: &'a Options) -> Result<Self> {
        let survey = Survey::of(folder);
        ensure!(!survey.definitions().is_empty(), "no .td file in {} defines ops", folder.display());
        let tablegen = TableGen::new(options)?;
        let given = tblgen::with_headers(&options.includes, survey.configured_headers());
        let mut project = Project { survey, tablegen, given, graph: Graph::default() };
        for file in project.survey.definitions() {
            let folders = project.folders_for(file);
            project.graph.add(file, &folders, Some(folder));
        }
        Ok(project)
    }

    /// What the project has itself comes before an installed copy.
    fn folders_for(&self, file: &Path) -> Vec<PathBuf> {
        self.survey.folders_for(file).into_iter().chain(self.given.iter().cloned()).collect()
    }

    /// Runs the files that no other includes. Where one fails, those that it includes get their turn.
    fn dumps(&self) -> (Vec<Dump>, Vec<(&PathBuf, anyhow::Error)>) {
        let (mut pending, mut dumps, mut failures) = (self.survey.definitions(), Vec::new(), Vec::new());
        while !pending.is_empty() {
            let below = |file: &'_ PathBuf| {
                self.graph.reached_from([file]).into_iter().filter(|own| *own != file).cloned().collect_vec()
            };
            let included: BTreeSet<_> = pending.iter().flat_map(|file| below(file)).collect();
            let (mut roots, mut rest): (Vec<_>, Vec<_>) =
                pending.iter().copied().partition(|file| !included.contains(*file));
            if roots.is_empty() {
                // They include each other.
                roots.push(rest.remove(0));
            }
            let outcomes: Vec<_> =
                roots.par_iter().map(|file| self.tablegen.dump(file, &self.folders_for(file))).collect();
            for (file, outcome) in roots.into_iter().zip(outcomes) {
                match outcome {
                    Ok(dump) => {
                        let covered = self.graph.reached_from([file]);
                        rest.retain(|own| !covered.contains(own));
                        dumps.push(dump);
                    }
                    Err(cause) => failures.push((file, cause)),
                }
            }
            pending = rest;
        }
        (dumps, failures)
    }

    /// Notes the sources, and drops the ops that only LLVM's files define. Returns whether the dialect is the project's.
    fn keep_own(&self, dialect: &mut Dialect, output: &Path) -> bool {
        let own = self.graph.files().filter(|file| self.survey.is_own(file)).cloned().collect_vec();
        sources::locate(dialect, || own.iter().cloned(), &self.graph, output);
        let bundled = ide::bundled_registry().dialect(&dialect.name).map(|known| known.is_extensible);
        if bundled == Some(true) {
            dialect.ops.retain(|op| op.docs.source.is_some());
        }
        dialect.ops.iter().any(|op| op.docs.source.is_some())
            && (bundled != Some(false) || self.survey.defines(&dialect.name))
    }
}
