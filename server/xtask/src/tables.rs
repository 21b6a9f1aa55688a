//! The op tables of the bundled dialects, from the TableGen files that each family's `tables.toml` lists.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ods::Dialect;

#[derive(clap::Args)]
pub struct Sources {
    #[arg(long, default_value = "llvm-tblgen-22")]
    tblgen: PathBuf,
    /// Where a source that the `tables.toml` files name lies: `llvm22=INCLUDE`, `stablehlo=CHECKOUT`.
    #[arg(long = "root", value_name = "NAME=FOLDER", value_parser = named_folder)]
    roots: Vec<(String, PathBuf)>,
    /// The dialects to write; all by default.
    dialects: Vec<String>,
}

fn named_folder(text: &str) -> Result<(String, PathBuf)> {
    let (name, folder) = text.split_once('=').context("expected NAME=FOLDER")?;
    Ok((name.to_owned(), folder.into()))
}

#[derive(Clone, serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    /// Each is looked for in the include folders. A release may lack some.
    files: Vec<PathBuf>,
    /// Roots, perhaps with a path below them: `triton/include`.
    #[serde(default)]
    includes: Vec<String>,
    /// For a dialect of LLVM, the default one first. The root `llvmN` is the include folder of each.
    #[serde(default)]
    releases: Vec<u32>,
    /// What the classes and conditions that only C++ defines stand for.
    #[serde(default)]
    meanings: ods::Meanings,
    /// Another dialect of the family, whose meanings hold here too.
    #[serde(default)]
    builds_on: Option<String>,
}

pub fn write(sources: &Sources) -> Result<()> {
    for family in Path::new(env!("CARGO_MANIFEST_DIR")).join("../dialects").read_dir()? {
        let family = family?.path();
        let Ok(list) = std::fs::read_to_string(family.join("tables.toml")) else { continue };
        let tables = toml::from_str::<BTreeMap<String, Table>>(&list)?;
        for (name, mut table) in tables.clone() {
            if let Some(base) = &table.builds_on {
                table.meanings.extend(tables.get(base).with_context(|| format!("no table {base}"))?.meanings.clone());
            }
            if sources.dialects.is_empty() || sources.dialects.contains(&name) {
                sources.write(&name, &table, &family.join("src").join(&name)).with_context(|| name.clone())?;
            }
        }
    }
    Ok(())
}

impl Sources {
    fn write(&self, name: &str, table: &Table, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder)?;
        let read = |release: Option<u32>| -> Result<Dialect> {
            let includes = release.map(|release| format!("llvm{release}")).into_iter().chain(table.includes.clone());
            let includes = includes.map(|include| self.folder(&include)).collect::<Result<Vec<_>>>()?;
            Ok(Dialect { release, ..self.read(name, table, &includes)? })
        };
        let current = read(table.releases.first().copied())?;
        for &release in table.releases.iter().skip(1) {
            // The table of another release holds only what differs.
            let mut other = read(Some(release))?;
            other.ops.retain(|op| !current.ops.contains(op));
            other.types.retain(|name, _| !current.types.contains_key(name));
            other.attributes.retain(|name, _| !current.attributes.contains_key(name));
            std::fs::write(folder.join(format!("table.llvm{release}.json")), other.to_json())?;
        }
        Ok(std::fs::write(folder.join("table.json"), current.to_json())?)
    }

    fn folder(&self, include: &str) -> Result<PathBuf> {
        let (root, below) = include.split_once('/').unwrap_or((include, ""));
        let found = self.roots.iter().find(|(name, _)| name == root);
        Ok(found.with_context(|| format!("give `--root {root}=FOLDER`"))?.1.join(below))
    }

    fn read(&self, name: &str, table: &Table, includes: &[PathBuf]) -> Result<Dialect> {
        let find = |file: &PathBuf| includes.iter().map(|folder| folder.join(file)).find(|file| file.exists());
        let mut dumps = Vec::new();
        for file in table.files.iter().filter_map(find) {
            let mut command = Command::new(&self.tblgen);
            command.arg("--dump-json").arg(&file).args(includes.iter().flat_map(|folder| [Path::new("-I"), folder]));
            let output = command.output().with_context(|| format!("cannot run {}", self.tblgen.display()))?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            dumps.push(ods::Dump::parse(str::from_utf8(&output.stdout)?).with_context(|| file.display().to_string())?);
        }
        let mut dialects = ods::import_with(&dumps, &table.meanings)?.dialects.into_iter();
        let mut merged =
            dialects.find(|dialect| dialect.name == name).with_context(|| format!("found no op of {name}"))?;
        // The bundled tables hold facts only.
        merged.ops.iter_mut().for_each(|op| op.docs = ods::Docs::default());
        Ok(merged)
    }
}
