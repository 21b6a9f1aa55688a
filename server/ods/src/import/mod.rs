//! Turns the output of `llvm-tblgen --dump-json` into dialects.

mod attributes;
mod builders;
mod builtin;
mod classes;
mod combine;
mod conditions;
mod parameters;
mod records;
mod traits;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use itertools::Itertools;
use smol_str::{SmolStr, format_smolstr};

use crate::{Arity, Dialect, Docs, OpDef, PartDef, Predicate, Source, ValueDef};
use conditions::{Decoder, normalise};
pub use records::Dump;
use records::Record;

#[derive(Debug)]
pub enum ImportError {
    NotJson(serde_json::Error),
    NoOps,
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ImportError::NotJson(cause) => write!(f, "not the output of `llvm-tblgen --dump-json`: {cause}"),
            ImportError::NoOps => f.write_str("the input defines no op: give the file that holds the ops"),
        }
    }
}

impl std::error::Error for ImportError {}

pub struct Import {
    /// Each dialect of which the dumps define ops, in the order of their names.
    pub dialects: Vec<Dialect>,
    /// The ops with a predicate trait that could not be decoded.
    pub with_unread_traits: BTreeSet<SmolStr>,
    /// For each dialect, the C++ classes that its constraints test for and that no record declares.
    pub undeclared_classes: BTreeMap<SmolStr, BTreeSet<String>>,
}

/// What C++ that no record explains stands for. A key is a class, such as `acme::TileType`, or a condition, such as
/// `acme::isTile($_self)`, without white space, casts and the namespaces `mlir` and `llvm`.
pub type Meanings = BTreeMap<String, Predicate>;

/// What one dump declares serves the ops of all.
pub fn import(dumps: &[Dump]) -> Result<Import, ImportError> {
    import_with(dumps, &Meanings::new())
}

pub fn import_with(dumps: &[Dump], meanings: &Meanings) -> Result<Import, ImportError> {
    let all = |class: &'static str| dumps.iter().flat_map(move |dump| dump.instances(class));
    let ops = all("Op").filter_map(|record| Some((full_name(record)?, record))).unique_by(|(name, _)| name.clone());
    let ops = ops.sorted_by(|(a, _), (b, _)| a.cmp(b)).collect_vec();
    let decoder = Decoder::new(dumps, meanings);
    let (mut dialects, mut with_unread_traits) = (BTreeMap::<&str, Dialect>::new(), BTreeSet::new());
    let mut undeclared_classes = BTreeMap::<_, BTreeSet<_>>::new();
    for (name, record) in &ops {
        let owner = record.record("opDialect").map_or("", |owner| owner.text("name"));
        let dialect = dialects.entry(owner).or_insert_with(|| Dialect { name: owner.into(), ..Dialect::default() });
        let mut op = Importer { decoder: &decoder, constraints: &mut dialect.constraints }.op(*record, name.clone());
        if !traits::add_traits(&mut op, *record, &ops) {
            with_unread_traits.insert(name.clone());
        }
        undeclared_classes.entry(dialect.name.clone()).or_default().extend(decoder.undeclared.take());
        dialect.ops.push(op);
    }
    let kinds = parameters::Kinds::new(dumps);
    for (name, record) in all("AttrOrTypeDef").filter_map(|record| Some((classes::mnemonic(record)?, record))) {
        if let Some(dialect) = record.record("dialect").and_then(|owner| dialects.get_mut(owner.text("name"))) {
            let defs = if record.is_a("TypeDef") { &mut dialect.types } else { &mut dialect.attributes };
            defs.insert(name, kinds.definition(record));
        }
    }
    for dialect in dialects.values_mut() {
        dialect.link().expect("the importer defines each constraint that it uses");
    }
    match dialects.into_values().collect_vec() {
        none if none.is_empty() => Err(ImportError::NoOps),
        dialects => Ok(Import { dialects, with_unread_traits, undeclared_classes }),
    }
}

fn full_name(op: Record<'_>) -> Option<SmolStr> {
    Some(format_smolstr!("{}.{}", op.record("opDialect")?.text("name"), op.text("opName")))
}

struct Importer<'a> {
    decoder: &'a Decoder<'a>,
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
                let constraint = match argument.is_a("Property") {
                    true => self.keyed(attributes::written_property(argument)),
                    false => self.constraint(argument),
                };
                op.attributes
                    .push(crate::AttrDef { constraint, ..attributes::attribute(argument, name, self.decoder) });
            }
        }
        op
    }

    fn value(&mut self, record: Record<'_>, name: &str) -> ValueDef {
        let classes =
            [("VariadicOfVariadic", Arity::Nested), ("Variadic", Arity::Variadic), ("Optional", Arity::Optional)];
        let arity = classes.into_iter().find(|(class, _)| record.is_a(class)).map_or(Arity::One, |(_, arity)| arity);
        let stripped = ["cppType", "cppClassName"].iter().any(|field| normalise(record.text(field)).contains("::"));
        let (constraint, segments) = (self.constraint(record), record.text("segmentAttrName").into());
        // The constraint gives a type that is one word, without the cost of reading it.
        let built = builders::built_type(record, self.decoder).filter(|built| *built != constraint).unwrap_or_default();
        ValueDef { name: name.into(), arity, stripped, built, segments, constraint, ..ValueDef::default() }
    }

    fn constraint(&mut self, record: Record<'_>) -> SmolStr {
        self.keyed(record.record("predicate").map_or(Predicate::Unknown, |predicate| self.decoder.predicate(predicate)))
    }

    /// Keys come from the content, so that they outlast changes to the rest of the dialect.
    fn keyed(&mut self, predicate: Predicate) -> SmolStr {
        let key = match &predicate {
            Predicate::True => return SmolStr::default(),
            Predicate::Type(name) | Predicate::Named(name) => name.clone(),
            _ => crate::fingerprint(&serde_json::to_vec(&predicate).expect("a predicate is plain data")),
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
    let condition = region.record("predicate").map(|predicate| normalise(predicate.text("predExpr")));
    let bound =
        |test: &str| condition.as_ref()?.strip_prefix(test)?.strip_prefix("($_self,")?.strip_suffix(')')?.parse().ok();
    PartDef {
        least_blocks: bound("hasNItemsOrMore"),
        most_blocks: bound("hasNItemsOrLess"),
        name: name.into(),
        variadic: record.is_a("VariadicRegion") || record.is_a("VariadicSuccessor"),
        blocks: region.int("blocks").filter(|_| region.is_a("SizedRegion")).and_then(|blocks| blocks.try_into().ok()),
    }
}
