//! Typed access to the records of a TableGen dump.

use serde_json::Value as Json;

use super::ImportError;

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    dump: &'a Json,
    fields: &'a Json,
}

#[derive(Clone, Copy)]
pub(super) enum Argument<'a> {
    Record(Record<'a>),
    Text(&'a str),
}

/// The output of one run of `llvm-tblgen --dump-json`.
pub struct Dump(Json);

impl Dump {
    pub fn parse(text: &str) -> Result<Dump, ImportError> {
        serde_json::from_str(text).map(Dump).map_err(ImportError::NotJson)
    }

    pub(super) fn instances<'a>(&'a self, class: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        let names = self.0["!instanceof"][class].as_array().into_iter().flatten();
        names.filter_map(move |name| Some(Record { dump: &self.0, fields: self.0.get(name.as_str()?)? }))
    }
}

impl<'a> Record<'a> {
    pub fn name(self) -> &'a str {
        self.text("!name")
    }

    pub fn is_a(self, class: &str) -> bool {
        self.fields["!superclasses"].as_array().is_some_and(|classes| classes.iter().any(|own| own == class))
    }

    /// Empty where the field is unset.
    pub fn text(self, field: &str) -> &'a str {
        self.fields[field].as_str().unwrap_or("")
    }

    pub fn texts(self, field: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.fields[field].as_array().into_iter().flatten().filter_map(Json::as_str)
    }

    pub fn int(self, field: &str) -> Option<i64> {
        self.fields[field].as_i64()
    }

    pub fn flag(self, field: &str) -> bool {
        self.int(field) == Some(1) || self.fields[field] == true
    }

    fn follow(self, reference: &Json) -> Option<Record<'a>> {
        Some(Record { fields: self.dump.get(reference["def"].as_str()?)?, ..self })
    }

    pub fn record(self, field: &str) -> Option<Record<'a>> {
        self.follow(&self.fields[field])
    }

    pub fn records(self, field: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        self.fields[field].as_array().into_iter().flatten().filter_map(move |reference| self.follow(reference))
    }

    /// The arguments of a dag such as `(ins "int":$a, StringRefParameter<>:$b)`, with their names.
    pub fn mixed_arguments(self, field: &str) -> impl Iterator<Item = (Argument<'a>, &'a str)> + use<'a> {
        self.fields[field]["args"].as_array().into_iter().flatten().map(move |argument| {
            let text = || Argument::Text(argument[0].as_str().unwrap_or(""));
            (self.follow(&argument[0]).map_or_else(text, Argument::Record), argument[1].as_str().unwrap_or(""))
        })
    }

    /// The arguments of a dag such as `(ins I32:$a)`, with their names.
    pub fn arguments(self, field: &str) -> impl Iterator<Item = (Record<'a>, &'a str)> + use<'a> {
        let arguments = self.fields[field]["args"].as_array().into_iter().flatten();
        arguments.filter_map(move |argument| {
            let record = self.follow(&argument[0])?;
            let constraint = if record.is_a("OpVariable") { record.record("constraint")? } else { record };
            Some((constraint, argument[1].as_str().unwrap_or("")))
        })
    }
}
