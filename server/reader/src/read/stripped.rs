//! The types and attributes of dialects, where an op's format leaves out their `!name` or `#name`.

use ir::{Attr, DialectAttr, Structure, Type, View};
use ods::{BodyElement, TypeDef};

use super::{Read, Reader, Stop};

/// Whether all that it can write behind its name starts with `<`.
fn is_bracketed(def: &TypeDef) -> bool {
    matches!(def.elements.as_deref(), Some([BodyElement::Literal(first), ..]) if first == "<")
}

impl Reader<'_> {
    pub(super) fn stripped_type(&mut self, name: &str) -> Read<Type> {
        if self.at("<") {
            return self.dialect_type_body(name);
        }
        let def = self.context.registry.dialect_of(name).and_then(|dialect| dialect.syntax.types.get(name));
        if def.is_some_and(is_bracketed) {
            return self.expected("a type");
        }
        let start = self.here();
        let parameters = self.by_format(def)?;
        let body = Some(self.text_since(start)).filter(|_| self.here() != start);
        Ok(Structure { parameters, view: View::Plain }.spelt(name, body))
    }

    /// For a body that does not start with `<`.
    pub(super) fn stripped_attr(&mut self, name: &str) -> Read<Attr> {
        let syntax = &self.context.registry.dialect_of(name).ok_or(Stop::Unknown)?.syntax;
        let (start, def) = (self.here(), syntax.attributes.get(name));
        let fields = match syntax.attribute_syntaxes.get(name) {
            Some(read) => read(self)?.values,
            None if def.is_some_and(is_bracketed) => return self.expected("`<`"),
            None => self.by_format(def)?,
        };
        let body = if self.here() == start { "" } else { self.text_since(start) }.into();
        Ok(Attr::Dialect(
            DialectAttr { name: name.into(), body, fields, is_read: true, ..DialectAttr::default() }.into(),
        ))
    }
}
