//! Attributes of the form `#stablehlo.name<key = value, ...>`.

use ir::{Attr, DialectAttr};
use itertools::Itertools;
use rules::{Op, Span};

use super::lists::List;

rules::constraints! {
    /// An attribute such as `#stablehlo.gather<...>` has only its own fields, each once and of the right kind.
    FIELDS = "stablehlo/attribute-fields", Error;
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
