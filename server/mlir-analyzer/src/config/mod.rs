//! Finds the `mlir-analyzer.toml` that applies to a file, and notices when that changes.

mod dialects;
mod load;
mod loans;
mod shapes;

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use globset::GlobMatcher;
use ide::{Settings, Severity};

use crate::files;
use crate::snippet::{self, Lines};

pub const FILE_NAME: &str = "mlir-analyzer.toml";
/// The code of the faults in a settings file.
pub const FAULT_CODE: &str = "settings";

/// One settings file with the dialect files that it names. What is at fault in it is left out.
#[derive(Default)]
pub struct Config {
    /// Empty for the defaults.
    pub path: PathBuf,
    pub text: String,
    pub faults: Vec<(Range<usize>, String)>,
    pub settings: Arc<Settings>,
    pub dialect_files: Vec<DialectFile>,
    excluded: Vec<GlobMatcher>,
    /// Each file that was read, as it was just before.
    sources: Vec<(PathBuf, Stamp)>,
}

pub struct DialectFile {
    pub dialect: String,
    pub path: PathBuf,
    /// Its TableGen files that have changed since the import.
    pub changed: Vec<PathBuf>,
    /// Those that are not there, as in a checkout that has only the dialect file.
    pub missing: Vec<PathBuf>,
    pub has_sources: bool,
}

/// `None` for a file that is not there.
pub type Stamp = Option<(SystemTime, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Config {
    pub fn excludes(&self, path: &Path) -> bool {
        let path = files::absolute(path);
        let Some(inside) = self.path.parent().and_then(|folder| path.strip_prefix(folder).ok()) else { return false };
        let mut own_and_folders = inside.ancestors().filter(|path| path.file_name().is_some());
        own_and_folders.any(|path| self.excluded.iter().any(|pattern| pattern.is_match(path)))
    }

    pub fn rendered_faults(&self) -> Vec<String> {
        let (lines, path) = (Lines::new(&self.text), files::shown(&self.path));
        let render = |(range, message): &(Range<usize>, String)| {
            snippet::render(Severity::Error, FAULT_CODE, message, &path, &lines.place(range), &[], [])
        };
        self.faults.iter().map(render).collect()
    }
}

/// The settings files that have been read.
#[derive(Default)]
pub struct Configs {
    by_path: HashMap<PathBuf, Arc<Config>>,
    defaults: Arc<Config>,
}

impl Configs {
    /// The nearest settings in the folders above a path. It is the same `Arc` for as long as they are unchanged.
    pub fn of(&mut self, path: &Path) -> Arc<Config> {
        let path = files::absolute(path);
        let mut candidates = path.ancestors().skip(1).map(|folder| folder.join(FILE_NAME));
        let Some(nearest) = candidates.find(|candidate| candidate.is_file()) else { return self.defaults() };
        let is_current = |config: &&Arc<Config>| config.sources.iter().all(|(path, then)| stamp(path) == *then);
        if let Some(config) = self.by_path.get(&nearest).filter(is_current) {
            return config.clone();
        }
        let config = Arc::new(load::load(&nearest));
        self.by_path.insert(nearest, config.clone());
        config
    }

    pub fn defaults(&self) -> Arc<Config> {
        self.defaults.clone()
    }

    /// In the order of their paths.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Config>> {
        itertools::Itertools::sorted_by_key(self.by_path.values(), |config| &config.path)
    }

    /// Drops the settings that nobody else holds.
    pub fn forget_unused(&mut self) {
        self.by_path.retain(|_, config| Arc::strong_count(config) > 1);
    }
}
