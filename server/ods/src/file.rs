//! The dialect file: JSON with one line for each constraint and each op, so that it diffs well.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;
use smol_str::SmolStr;

use crate::{OpDef, Predicate, TypeDef, format};

pub const FORMAT_VERSION: u32 = 2;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Dialect {
    pub name: SmolStr,
    /// The release of LLVM, for a dialect that has a table for each of several.
    #[serde(default)]
    pub release: Option<u32>,
    #[serde(default)]
    pub constraints: BTreeMap<SmolStr, Predicate>,
    /// By their full names.
    #[serde(default)]
    pub types: BTreeMap<SmolStr, TypeDef>,
    #[serde(default)]
    pub attributes: BTreeMap<SmolStr, TypeDef>,
    pub ops: Vec<OpDef>,
    /// The TableGen files of a user's dialect, relative to the dialect file, each with its [`fingerprint`].
    #[serde(default)]
    pub sources: BTreeMap<PathBuf, SmolStr>,
    /// One of them has changed.
    #[serde(skip)]
    pub is_stale: bool,
}

/// A short hash that is the same on every machine, whatever the line ends.
pub fn fingerprint(text: &[u8]) -> SmolStr {
    let bytes = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).iter().filter(|byte| **byte != b'\r');
    let fnv =
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3));
    smol_str::format_smolstr!("{:010x}", fnv >> 24)
}

#[derive(Debug)]
pub enum FileError {
    Damaged(serde_json::Error),
    NewerFormat(u32),
    NotImported,
    StrayOp(SmolStr),
    UnknownConstraint { op: SmolStr, constraint: SmolStr },
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            FileError::Damaged(cause) => write!(f, "not a valid dialect file: {cause}"),
            FileError::NewerFormat(version) => {
                write!(
                    f,
                    "the file has format {version}, and this mlir-analyzer reads up to {FORMAT_VERSION}: upgrade it"
                )
            }
            FileError::NotImported => f.write_str("not a dialect file: make one with `mlir-analyzer dialect import`"),
            FileError::StrayOp(op) => write!(f, "not a valid dialect file: `{op}` is repeated, or not of its dialect"),
            FileError::UnknownConstraint { op, constraint } => {
                write!(f, "not a valid dialect file: {op} uses the constraint `{constraint}`, which it does not define")
            }
        }
    }
}

impl std::error::Error for FileError {}

impl Dialect {
    pub fn from_json(text: &str) -> Result<Dialect, FileError> {
        #[derive(Deserialize)]
        struct Header {
            format: Option<u32>,
        }
        let text = text.trim_start_matches('\u{feff}');
        let Header { format } = serde_json::from_str(text).map_err(FileError::Damaged)?;
        let format = format.ok_or(FileError::NotImported)?;
        if format > FORMAT_VERSION {
            return Err(FileError::NewerFormat(format));
        }
        let mut dialect: Dialect = serde_json::from_str(text).map_err(FileError::Damaged)?;
        let names = || dialect.ops.iter().map(|op| &op.name);
        let foreign = names().find(|name| name.split_once('.').is_none_or(|(prefix, _)| prefix != dialect.name));
        if let Some(stray) = foreign.or_else(|| names().duplicates().next()) {
            return Err(FileError::StrayOp(stray.clone()));
        }
        dialect.link()?;
        Ok(dialect)
    }

    /// Fills in the parts of each op that the file does not store.
    pub(crate) fn link(&mut self) -> Result<(), FileError> {
        let mut predicates: BTreeMap<_, _> =
            self.constraints.iter().map(|(key, p)| (key.as_str(), Arc::new(p.clone()))).collect();
        predicates.insert("", Arc::default());
        self.types.values_mut().chain(self.attributes.values_mut()).for_each(TypeDef::link);
        for op in &mut self.ops {
            let unknown = |key: &SmolStr| FileError::UnknownConstraint { op: op.name.clone(), constraint: key.clone() };
            let find = |key: &SmolStr| predicates.get(key.as_str()).cloned().ok_or_else(|| unknown(key));
            for value in op.operands.iter_mut().chain(&mut op.results) {
                value.predicate = find(&value.constraint)?;
                value.only_type = value.predicate.only_type(&self.types);
            }
            for attribute in &mut op.attributes {
                attribute.predicate = find(&attribute.constraint)?;
                attribute.default_value = attribute.decode_default();
            }
            op.elements = op.format.as_deref().and_then(|text| format::parse(text, op));
        }
        Ok(())
    }

    pub fn to_json(&self) -> String {
        fn line(value: &impl serde::Serialize) -> String {
            serde_json::to_string(value).expect("definitions are plain data")
        }
        let values =
            self.ops.iter().flat_map(|op| op.operands.iter().chain(&op.results)).map(|value| &value.constraint);
        let attributes = self.ops.iter().flat_map(|op| &op.attributes).map(|attribute| &attribute.constraint);
        let used = values.chain(attributes).sorted().dedup().filter_map(|key| self.constraints.get_key_value(key));
        let [types, attributes] = [("types", &self.types), ("attributes", &self.attributes)].map(|(key, defs)| {
            let lines = defs.iter().map(|(name, def)| format!("{}: {}", line(name), line(def))).join(",\n");
            if lines.is_empty() { lines } else { format!("\"{key}\": {{\n{lines}\n}},\n") }
        });
        let sources = self.sources.iter().map(|(path, hash)| format!("{}: {}", line(path), line(hash))).join(",\n");
        let sources = if sources.is_empty() { sources } else { format!("\"sources\": {{\n{sources}\n}},\n") };
        format!(
            "{{\n\"format\": {FORMAT_VERSION},\n\"name\": {},\n\"release\": {},\n\"constraints\": {{\n{}\n}},\n{types}{attributes}{sources}\"ops\": [\n{}\n]\n}}\n",
            line(&self.name),
            json!(self.release),
            used.map(|(key, predicate)| format!("{}: {}", line(key), line(predicate))).join(",\n"),
            self.ops.iter().map(line).join(",\n"),
        )
    }
}
