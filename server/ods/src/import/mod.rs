//! Turns the output of `llvm-tblgen --dump-json` into dialects.

mod attributes;
mod conditions;
mod records;
mod traits;

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use serde_json::Value as Json;
use smol_str::{SmolStr, format_smolstr};

use crate::{Arity, Dialect, Docs, OpDef, PartDef, Predicate, Source, ValueDef};
use conditions::Decoder;
use records::{Record, instances};

#[derive(Debug)]
pub enum ImportError {
    NotJson(serde_json::Error),
    NoOps,
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ImportError::NotJson(cause) => write!(f, "not the output of `llvm-tblgen --dump-json`: {cause}"),
            ImportError::NoOps => f.write_str("it defines no op: give the file that holds the ops"),
        }
    }
}

impl std::error::Error for ImportError {}

/// Each dialect of which the dump defines ops, in the order of their names.
pub fn import(dump: &str) -> Result<Vec<Dialect>, ImportError> {
    let dump: Json = serde_json::from_str(dump).map_err(ImportError::NotJson)?;
    let decoder = Decoder::new(&dump);
    let mut dialects = BTreeMap::<&str, Dialect>::new();
    for record in instances(&dump, "Op") {
        let Some((owner, name)) = record.record("opDialect").zip(full_name(record)) else { continue };
        let dialect = dialects.entry(owner.text("name")).or_default();
        dialect.name = owner.text("name").into();
        let mut importer = Importer { decoder: &decoder, constraints: &mut dialect.constraints };
        let mut op = importer.op(record, name);
        if !traits::add_traits(&mut op, record, &dump) {
            dialect.with_unread_traits.push(op.name.clone());
        }
        dialect.ops.push(op);
    }
    for dialect in dialects.values_mut() {
        dialect.ops.sort_by(|a, b| a.name.cmp(&b.name));
        dialect.link().expect("the importer defines each constraint that it uses");
    }
    if dialects.is_empty() { Err(ImportError::NoOps) } else { Ok(dialects.into_values().collect()) }
}

fn full_name(op: Record<'_>) -> Option<SmolStr> {
    Some(format_smolstr!("{}.{}", op.record("opDialect")?.text("name"), op.text("opName")))
}

struct Importer<'a> {
    decoder: &'a Decoder,
    constraints: &'a mut BTreeMap<SmolStr, Predicate>,
}

impl Importer<'_> {
    fn op(&mut self, record: Record<'_>, name: SmolStr) -> OpDef {
        let format = record.text("assemblyFormat").split_whitespace().join(" ");
        let mut op = OpDef {
            name,
            results: record.arguments("results").map(|(result, name)| self.value(result, name)).collect(),
            regions: record.arguments("regions").map(|(region, name)| part(region, name)).collect(),
            successors: record.arguments("successors").map(|(successor, name)| part(successor, name)).collect(),
            format: (!format.is_empty()).then_some(format),
            custom_syntax: record.flag("hasCustomAssemblyFormat"),
            docs: docs(record),
            ..OpDef::default()
        };
        for (argument, name) in record.arguments("arguments") {
            if argument.is_a("TypeConstraint") {
                op.operands.push(self.value(argument, name));
            } else if !argument.is_a("DerivedAttr") {
                let constraint = if argument.is_a("Property") { SmolStr::default() } else { self.constraint(argument) };
                op.attributes.push(crate::AttrDef { constraint, ..attributes::attribute(argument, name) });
            }
        }
        op
    }

    fn value(&mut self, record: Record<'_>, name: &str) -> ValueDef {
        let classes =
            [("VariadicOfVariadic", Arity::Nested), ("Variadic", Arity::Variadic), ("Optional", Arity::Optional)];
        let arity = classes.into_iter().find(|(class, _)| record.is_a(class)).map_or(Arity::One, |(_, arity)| arity);
        ValueDef { name: name.into(), arity, constraint: self.constraint(record), ..ValueDef::default() }
    }

    /// Keys come from the content, so that they outlast changes to the rest of the dialect.
    fn constraint(&mut self, record: Record<'_>) -> SmolStr {
        let predicate =
            record.record("predicate").map_or(Predicate::Unknown, |predicate| self.decoder.predicate(predicate));
        let key = match &predicate {
            Predicate::True => return SmolStr::default(),
            Predicate::Type(name) | Predicate::Named(name) => name.clone(),
            _ => {
                let text = serde_json::to_string(&predicate).expect("a predicate is plain data");
                let fnv = text.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
                    (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
                });
                format_smolstr!("{:010x}", fnv >> 24)
            }
        };
        self.constraints.insert(key.clone(), predicate);
        key
    }
}

/// The source has only the name of its file.
fn docs(op: Record<'_>) -> Docs {
    let location = op.texts("!locs").last().and_then(|location| location.rsplit_once(':'));
    let lines = op.text("description").lines().map(str::trim_end).collect_vec();
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    // The first line follows the `[{`.
    let margin = lines.iter().skip(1).filter(|line| !line.is_empty()).map(|line| indent(line)).min().unwrap_or(0);
    Docs {
        summary: op.text("summary").split_whitespace().join(" "),
        description: lines.iter().map(|line| &line[margin.min(indent(line))..]).join("\n").trim().to_owned(),
        source: location.and_then(|(file, line)| Some(Source { file: file.into(), line: line.parse().ok()? })),
    }
}

fn part(record: Record<'_>, name: &str) -> PartDef {
    let region = record.record("region").unwrap_or(record);
    PartDef {
        name: name.into(),
        variadic: record.is_a("VariadicRegion") || record.is_a("VariadicSuccessor"),
        blocks: region.int("blocks").filter(|_| region.is_a("SizedRegion")).and_then(|blocks| blocks.try_into().ok()),
    }
}
