//! What stands behind `!` and `#`: aliases, and the types and attributes of dialects.

use ir::{Attr, DialectAttr, Structure, Type, TypeKind, View};
use rules::codes;
use smol_str::SmolStr;
use syntax::Span;

use super::{Read, Reader, Stop};
use crate::{AliasValue, Fields};

enum Named<'a> {
    Alias(AliasValue),
    /// The cursor is behind the name.
    OfDialect(&'a str),
}

impl<'a> Reader<'a> {
    fn sigil_name(&mut self) -> Read<Named<'a>> {
        let (start, sigil) = (self.here(), self.peek());
        let Some(name) = self.name(sigil) else { return self.fault(self.next_span(), "expected a name behind this") };
        if self.at_body() || name.contains('.') {
            return Ok(Named::OfDialect(&name[1..]));
        }
        self.context.used_aliases.borrow_mut().push(name.into());
        let Some(alias) = self.context.aliases.by_name.get(name) else {
            self.complain(codes::ALIAS, self.since(start), format!("the alias {name} is not defined"));
            return Ok(Named::Alias(AliasValue::unknown(name)));
        };
        let place = |span: Span| self.context.document.map(|document| (document.position(span.window), span.start));
        if place(alias.span) > place(start) {
            let mut finding =
                rules::Finding::new(codes::ALIAS, self.since(start), format!("{name} is used before it is defined"));
            finding.link(alias.span, "defined here");
            self.op.faults.push(finding);
        }
        self.expansion = self.expansion.saturating_add(alias.weight);
        self.reach(self.depth + alias.height)?;
        Ok(Named::Alias(alias.value.clone()))
    }

    /// Whether the `<...>` of the name that was just read follows.
    pub fn at_body(&self) -> bool {
        self.peek() == b'<' && self.is_adjacent()
    }

    /// Reads the body ahead, if there is one, as `read` says. Returns its text, and what `read` made of all of it.
    fn body<T>(
        &mut self,
        has_body: bool,
        read: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<(Option<&'a str>, Option<T>)> {
        let start = self.cursor;
        let text = if has_body { Some(self.dialect_body()?) } else { None };
        let inside = start.up_to(self.behind());
        let behind = std::mem::replace(&mut self.cursor, inside);
        let (faults, last_attr_type) = (self.op.faults.len(), self.last_attr_type);
        let outcome = self.nested(read).and_then(|read| if self.at_end() { Ok(read) } else { Err(Stop::Unknown) });
        (self.cursor, self.last_attr_type) = (behind, last_attr_type);
        match outcome {
            Ok(read) => return Ok((text, Some(read))),
            Err(Stop::Unknown) => self.op.faults.truncate(faults),
            Err(Stop::Fault(fault)) if fault.code == codes::LIMIT.code => return Err(Stop::Fault(fault)),
            Err(Stop::Fault(fault)) => self.op.faults.push(*fault),
        }
        Ok((text, None))
    }

    fn dialect_body(&mut self) -> Read<&'a str> {
        self.cursor.dialect_body().map_or_else(|| self.fault(self.next_span(), "this bracket is never closed"), Ok)
    }

    pub(super) fn dialect_type(&mut self) -> Read<Type> {
        let start = self.here();
        match self.sigil_name()? {
            Named::Alias(AliasValue::Type(ty)) => Ok(ty),
            Named::Alias(AliasValue::Attr(_)) => Ok(Type::UNKNOWN),
            Named::OfDialect(name) => self.structured_type(name, start, self.at_body()),
        }
    }

    /// The dialect type with this name, where the text leaves the name out: its `<...>`, if it has any.
    pub fn dialect_type_body(&mut self, name: &str) -> Read<Type> {
        self.structured_type(name, self.here(), self.at("<"))
    }

    fn structured_type(&mut self, name: &str, start: Span, has_body: bool) -> Read<Type> {
        if name.split('.').next() == Some("builtin") {
            return self.fault(self.since(start), "a builtin type is written without `!builtin.`");
        }
        let dialect = self.context.registry.dialect_of(name);
        let (body, structure) = self.body(has_body, |reader| {
            if reader.context.registry.shaped_types.iter().any(|own| own == name) {
                return reader.own_shaped_type(name);
            }
            let syntax = &dialect.ok_or(Stop::Unknown)?.syntax;
            match syntax.type_syntaxes.get(name) {
                Some(read) => read(reader),
                None => Ok(Structure { parameters: reader.by_format(syntax.types.get(name))?, view: View::Plain }),
            }
        })?;
        let (body, structure) = (body.map(SmolStr::from), structure.map(Box::new));
        let ty = TypeKind::Dialect { name: name.into(), body, structure }.into();
        self.have_checked(name, &ty, start);
        Ok(ty)
    }

    /// The parameters of the dialect type with this name, by its format: for a custom parser that only adds a view.
    pub fn type_parameters(&mut self, name: &str) -> Read<Structure> {
        let def = self.context.registry.dialect_of(name).and_then(|dialect| dialect.syntax.types.get(name));
        Ok(Structure { parameters: self.by_format(def)?, view: View::Plain })
    }

    /// Lets the dialect of `name` look at the type that has been read since `start`.
    pub(super) fn have_checked(&mut self, name: &str, ty: &Type, start: Span) {
        let find = self.context.registry.dialect_of(name).and_then(|dialect| dialect.syntax.type_fault);
        if let Some((constraint, message)) = find.and_then(|find| find(ty)) {
            self.complain(constraint, self.since(start), message);
        }
    }

    pub(super) fn dialect_attr(&mut self, given: Option<&Type>) -> Read<Attr> {
        let attr = match self.sigil_name()? {
            Named::Alias(AliasValue::Attr(attr)) => return Ok(attr),
            Named::Alias(AliasValue::Type(_)) => return Ok(Attr::Opaque),
            Named::OfDialect(name) => self.structured_attr(name, self.at_body())?,
        };
        self.ignored_type(given).map(|()| attr)
    }

    /// The value of an alias, which is printed by that name if its dialect says so.
    pub(super) fn aliased(&self, mut attr: Attr, alias: &str) -> Attr {
        if let Attr::Dialect(own) = &mut attr
            && self.context.registry.dialect_of(&own.name).is_some_and(|dialect| dialect.syntax.keeps_aliases)
        {
            std::sync::Arc::make_mut(own).alias.0 = Some(alias.into());
        }
        attr
    }

    /// The `<...>` of the dialect attribute with this name.
    pub fn dialect_attr_body(&mut self, name: &str) -> Read<Attr> {
        if self.at("<") { self.structured_attr(name, true) } else { self.expected("`<`") }
    }

    fn structured_attr(&mut self, name: &str, has_body: bool) -> Read<Attr> {
        let (start, dialect) = (self.here(), self.context.registry.dialect_of(name));
        let (body, read) = self.body(has_body, |reader| {
            let declared = dialect.and_then(|dialect| dialect.syntax.attributes.get(name));
            let owner = dialect.or_else(|| reader.context.registry.dialect(name));
            match owner.and_then(|dialect| dialect.syntax.attribute_syntaxes.get(name)) {
                Some(read) => Ok((read(reader)?, true)),
                None if declared.is_some_and(|def| def.elements.is_some() || !def.has_parameters && !has_body) => {
                    let at_body = reader.cursor;
                    reader.by_format(declared).map(|values| (Fields { values, is_per_axis: false }, true)).or_else(
                        |_| {
                            reader.cursor = at_body;
                            Ok((reader.guessed_fields(), false))
                        },
                    )
                }
                None => Ok((reader.guessed_fields(), false)),
            }
        })?;
        let (Fields { values: fields, is_per_axis }, is_read) = read.unwrap_or_default();
        let body = body.unwrap_or("").into();
        let attr = Attr::Dialect(
            DialectAttr { name: name.into(), body, fields, is_read, is_per_axis, ..Default::default() }.into(),
        );
        let find = dialect.and_then(|dialect| dialect.syntax.attribute_fault).filter(|_| has_body);
        if let Some((constraint, message)) = find.and_then(|find| find(&attr)) {
            self.complain(constraint, self.since(start), message);
        }
        Ok(attr)
    }

    /// Takes the rest of a body, of which only its dialect knows what is a fault.
    fn guessed_fields(&mut self) -> Fields {
        let faults = self.op.faults.len();
        let values = self.attempt(Self::assigned_fields).unwrap_or_default();
        self.op.faults.truncate(faults);
        self.cursor.skip_rest();
        Fields { values, is_per_axis: false }
    }

    /// `<key = value, ...>`, perhaps led by a word, and with a comma at its end.
    fn assigned_fields(&mut self) -> Read<Vec<(SmolStr, Attr)>> {
        self.expect("<")?;
        let mut fields = Vec::new();
        while !self.at(">") {
            let key = self.word().ok_or(Stop::Unknown)?;
            if fields.is_empty() && self.peek_word().is_some() {
                continue;
            }
            self.eat("=").then_some(()).ok_or(Stop::Unknown)?;
            let value = self.attempt(Self::attr).or_else(|| Some(Attr::Keyword(self.word()?.into())));
            fields.push((key.into(), value.ok_or(Stop::Unknown)?));
            self.eat(",");
        }
        Ok(fields)
    }
}
