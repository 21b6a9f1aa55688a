//! Attributes of the form `#stablehlo.name<key = value, ...>`.

use ir::{Attr, DialectAttr};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Constraint, Op, Span};

use super::lists::List;
use super::{custom_call, dot, gather_scatter, layouts};

rules::constraints! {
    /// An attribute such as `#stablehlo.gather<...>` has only its own fields, each once and of the right kind.
    FIELDS = "stablehlo/attribute-fields", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.attribute_fault(fault);
}

fn fault(attr: &Attr) -> Option<(Constraint, String)> {
    let Attr::Dialect(record) = attr else { return None };
    let fault = match record.name.strip_prefix("stablehlo.")? {
        "gather" => field_fault(record, &gather_scatter::GATHER_FIELDS, &["index_vector_dim"]),
        "scatter" => field_fault(record, &gather_scatter::SCATTER_FIELDS, &["index_vector_dim"]),
        "dot" => field_fault(record, &dot::FIELDS, &[]),
        "output_operand_alias" => field_fault(record, &custom_call::PATHS, &["operand_index"]),
        "channel_handle" => {
            field_fault(record, &[], &["handle", "type"]).or_else(|| missing(attr, &["handle", "type"]))
        }
        "dot_algorithm" => missing(attr, &dot::ALGORITHM_FIELDS),
        "replica_group_mesh_axes" => missing(attr, &["mesh", "axes"]).or_else(|| mesh_fault(attr)),
        "conv" => return layouts::fault(record),
        _ => None,
    };
    fault.map(|message| (FIELDS, message))
}

fn missing(attr: &Attr, keys: &[&str]) -> Option<String> {
    keys.iter().find(|key| attr.field(key).is_none()).map(|key| format!("expected `{key} = ...`"))
}

fn mesh_fault(groups: &Attr) -> Option<String> {
    fn names(holder: &Attr) -> Option<Vec<&str>> {
        holder.field("axes")?.as_array()?.iter().map(|axis| axis.field("name")?.as_str()).collect()
    }
    let known = match groups.field("mesh")? {
        mesh @ Attr::Dialect(_) => names(mesh)?,
        Attr::SymbolRef(_) | Attr::Opaque => return None,
        _ => return Some("`mesh` must be a symbol or a #stablehlo.mesh".to_owned()),
    };
    names(groups)?.into_iter().find(|name| !known.contains(name)).map(|name| format!("the mesh has no axis \"{name}\""))
}

/// The body without its comments.
pub fn bare_body(record: &DialectAttr) -> String {
    record.body.lines().filter_map(|line| line.split("//").next()).join(" ").trim().to_owned()
}

pub fn field_fault(record: &DialectAttr, lists: &[&str], numbers: &[&str]) -> Option<String> {
    let keys = || lists.iter().chain(numbers).join(", ");
    if record.fields.is_empty() && !matches!(bare_body(record).as_str(), "" | "raw") {
        return Some(format!("expected `key = value`, with the keys {}", keys()));
    }
    record.fields.iter().enumerate().find_map(|(index, (key, value))| {
        let is_list = || value.as_array().is_some_and(|members| members.iter().all(|member| member.as_int().is_some()));
        match key.as_str() {
            _ if record.fields[..index].iter().any(|(earlier, _)| earlier == key) => {
                Some(format!("`{key}` is given twice"))
            }
            key if lists.contains(&key) => (!is_list()).then(|| format!("`{key}` must be a list of integers")),
            key if numbers.contains(&key) => value.as_int().is_none().then(|| format!("`{key}` must be an integer")),
            _ => Some(format!("#{} has no field `{key}`, only {}", record.name, keys())),
        }
    })
}

/// A field that is left out is empty, or 0.
pub struct Record<'a> {
    pub attr: &'a Attr,
    pub at: Span,
}

impl<'a> Record<'a> {
    pub fn of(op: &'a Op<'_>, name: &str) -> Option<Record<'a>> {
        Record::new(op.attr(name)?, op.attr_span(name))
    }

    pub fn new(attr: &'a Attr, at: Span) -> Option<Record<'a>> {
        // `#stablehlo<gather<...>>` is the same attribute, but is not read into fields.
        matches!(attr, Attr::Dialect(record) if record.name.contains('.')).then_some(Record { attr, at })
    }

    pub fn list(&self, name: &'static str) -> List {
        let values = self.attr.field(name).and_then(Attr::ints).unwrap_or_default();
        List { name, values, at: self.at }
    }

    pub fn number(&self, name: &str) -> i64 {
        self.attr.field(name).and_then(Attr::as_int).unwrap_or(0)
    }
}
