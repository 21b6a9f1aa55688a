//! Finds the TableGen files of a project, the folders that they include from, and MLIR's headers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use walkdir::WalkDir;

use super::includes::{included_by, text_of};
use crate::files;

const OP_BASE: &str = "mlir/IR/OpBase.td";
const BUILD_CACHE: &str = "CMakeCache.txt";

pub struct Survey {
    /// Each `.td` file, with its text.
    texts: BTreeMap<PathBuf, String>,
    builds: Vec<PathBuf>,
    /// Build folders, and copies of LLVM. Their files are only included.
    foreign: Vec<PathBuf>,
}

pub fn has_headers(folder: &Path) -> bool {
    folder.join(OP_BASE).is_file()
}

impl Survey {
    pub fn of(folder: &Path) -> Survey {
        let is_shown =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        let paths = WalkDir::new(folder).into_iter().filter_entry(is_shown).flatten().map(walkdir::DirEntry::into_path);
        let (mut texts, mut builds, mut foreign) = (BTreeMap::new(), Vec::new(), Vec::new());
        for path in paths {
            if path.ends_with(BUILD_CACHE) {
                builds.push(path.with_file_name(""));
            } else if path.extension().is_some_and(|extension| extension == "td") {
                let above = if path.ends_with(Path::new("mlir/include").join(OP_BASE)) { 5 } else { 3 };
                foreign.extend(path.ancestors().nth(above).filter(|_| path.ends_with(OP_BASE)).map(Path::to_owned));
                texts.insert(path.clone(), text_of(&path));
            }
        }
        foreign.extend(builds.iter().cloned());
        foreign.retain(|own| !folder.starts_with(own));
        Survey { texts, builds, foreign }
    }

    pub fn is_own(&self, path: &Path) -> bool {
        self.texts.contains_key(path) && !self.foreign.iter().any(|folder| path.starts_with(folder))
    }

    /// Whether a file of the project has the `def` of this dialect.
    pub fn defines(&self, dialect: &str) -> bool {
        let named = format!("letname=\"{dialect}\";");
        let mut own = self.texts.iter().filter(|(path, _)| self.is_own(path));
        own.any(|(_, text)| text.lines().any(|line| line.split_whitespace().collect::<String>().contains(&named)))
    }

    /// The files that may define ops, types or attributes: not those of passes or patterns, nor mere lists of others.
    pub fn definitions(&self) -> Vec<&PathBuf> {
        let defines = |text: &str| {
            let is_def = |line: &&str| ["def ", "defm "].iter().any(|word| line.trim_start().starts_with(word));
            let is_pattern = |line: &str| [": Pat<", ": Pattern<"].iter().any(|class| line.contains(class));
            let has_types = ["mnemonic", "Def<", "Attr<"].iter().any(|mark| text.contains(mark));
            text.lines().filter(is_def).any(|line| !is_pattern(line))
                && !included_by(text).any(|name| name.ends_with("/PassBase.td"))
                && (text.contains("Op<") || has_types && !text.lines().any(is_pattern))
        };
        self.texts.iter().filter(|(path, text)| self.is_own(path) && defines(text)).map(|(path, _)| path).collect()
    }

    /// The folders that the includes of a file start in. Of two files of one name, the nearer is meant.
    pub fn folders_for(&self, root: &Path) -> Vec<PathBuf> {
        let (mut folders, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![root.to_owned()]);
        while let Some(file) = pending.pop() {
            let text = self.texts.get(&file).cloned().unwrap_or_else(|| text_of(&file));
            for name in included_by(&text) {
                let Some(folder) = self.folder_of(name, &file) else { continue };
                let found = files::absolute(&folder.join(name));
                pending.extend(seen.insert(found.clone()).then_some(found));
                folders.push(folder);
            }
        }
        folders.into_iter().unique().collect()
    }

    fn folder_of(&self, name: &str, includer: &Path) -> Option<PathBuf> {
        let above = includer.ancestors().skip(1).find(|folder| folder.join(name).is_file());
        let nearness = |path: &&PathBuf| path.iter().zip(includer).take_while(|(a, b)| a == b).count();
        let elsewhere = || {
            let named = self.texts.keys().filter(|path| path.ends_with(name));
            named.min_by_key(|path| Reverse(nearness(path)))?.ancestors().nth(Path::new(name).iter().count())
        };
        above.or_else(elsewhere).map(Path::to_owned)
    }

    /// The include folders of the MLIR that a build folder was configured with.
    pub fn configured_headers(&self) -> Option<Vec<PathBuf>> {
        self.builds.iter().find_map(|build| {
            let cache = text_of(&build.join(BUILD_CACHE));
            let package = Path::new(cache.lines().find_map(|line| line.strip_prefix("MLIR_DIR:")?.split_once('='))?.1);
            let config = text_of(&package.join("MLIRConfig.cmake"));
            let listed =
                config.lines().find_map(|line| line.strip_prefix("set(MLIR_INCLUDE_DIRS \"")?.split('"').next());
            let installed = package.ancestors().nth(3).map(|prefix| prefix.join("include"));
            let folders = listed.unwrap_or("").split(';').map(PathBuf::from).chain(installed);
            Some(folders.filter(|folder| folder.is_dir()).collect_vec())
                .filter(|all| all.iter().any(|own| has_headers(own)))
        })
    }
}
