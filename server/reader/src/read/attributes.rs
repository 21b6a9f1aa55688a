//! Builtin and dialect attributes, dictionaries, locations and alias definitions.

use ir::{Attr, Elements, ElementsData, Type};
use smol_str::SmolStr;

use super::{Read, Reader, Stop};
use crate::{Alias, AliasValue};
use rules::{Finding, NamedAttr, codes};

impl<'a> Reader<'a> {
    pub fn attr(&mut self) -> Read<Attr> {
        self.attr_of_type(None)
    }

    /// With a type given, a number, a string or elements have no `: type` of their own.
    pub fn attr_of_type(&mut self, given: Option<&Type>) -> Read<Attr> {
        match self.peek() {
            b'0'..=b'9' | b'-' => self.number_attr(given),
            b'"' => {
                let text = self.checked_string()?;
                self.ignored_type(given)?;
                Ok(Attr::String(text.into()))
            }
            b'[' => Ok(Attr::Array(self.nested(|reader| reader.delimited("[", "]", Self::attr))?.into())),
            b'{' => {
                Ok(Attr::Dictionary(self.dictionary()?.into_iter().map(|entry| (entry.name, entry.value)).collect()))
            }
            b'@' => {
                let mut path = vec![self.symbol_name()?.into()];
                while self.eat("::") {
                    path.push(self.symbol_name()?.into());
                }
                Ok(Attr::SymbolRef(path.into()))
            }
            b'#' => self.dialect_attr(given),
            _ => self.nested(|reader| reader.keyword_attr(given.filter(|ty| ty.is_tensor()))),
        }
    }

    pub(super) fn ignored_type(&mut self, given: Option<&Type>) -> Read<()> {
        let mut ahead = self.cursor;
        // `: (` starts the type of the op, where a format puts that right behind the attribute.
        if given.is_none() && ahead.eat(":") && (self.depth > 0 || !ahead.at("(")) {
            self.cursor = ahead;
            self.last_attr_type = self.ty()?.span;
        }
        Ok(())
    }

    /// Where the latest number or elements had their type.
    pub fn attr_type_span(&self) -> Option<syntax::Span> {
        self.last_attr_type
    }

    fn keyword_attr(&mut self, given: Option<&Type>) -> Read<Attr> {
        let before = self.cursor;
        match self.word().unwrap_or("") {
            "true" => Ok(Attr::bool(true)),
            "false" => Ok(Attr::bool(false)),
            "unit" => Ok(Attr::Unit),
            "dense" => self.dense(given),
            "dense_resource" => self.dense_resource(given),
            "sparse" => {
                self.balanced()?;
                Ok(Attr::Elements(Elements { ty: self.elements_type(given)?, data: ElementsData::NotRead }.into()))
            }
            "array" => {
                self.expect("<")?;
                let ty = self.plain_type()?;
                if !self.at(">") {
                    self.expect(":")?;
                }
                self.array_members(ty, ">")
            }
            word @ ("affine_map" | "affine_set") => {
                self.expect("<")?;
                let map = self.affine_map(word == "affine_set")?.into();
                self.expect(">")
                    .map(|()| if word == "affine_set" { Attr::IntegerSet(map) } else { Attr::AffineMap(map) })
            }
            "strided" => self.strided(),
            "loc" => self.location_body().map(|()| Attr::Opaque),
            "distinct" => self.balanced().and_then(|_| self.balanced()).map(|_| Attr::Opaque),
            _ => {
                self.cursor = before;
                if self.at_type() { Ok(Attr::Type(self.ty()?.ty)) } else { self.expected("an attribute") }
            }
        }
    }

    fn strided(&mut self) -> Read<Attr> {
        let size = |reader: &mut Self| if reader.eat("?") { Ok(None) } else { reader.int().map(Some) };
        self.expect("<")?;
        let strides = self.delimited("[", "]", size)?.into();
        let mut offset = Some(0);
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = size(self)?;
        }
        self.expect(">").map(|()| Attr::Strided { strides, offset })
    }

    /// `@name` or `@"name"`, without the sigil and quotes.
    pub fn symbol_name(&mut self) -> Read<&'a str> {
        if !self.eat("@") {
            return self.expected("a symbol `@name`");
        }
        match self.word() {
            Some(name) => Ok(name),
            None if self.peek() == b'"' => self.checked_string(),
            None => self.expected("the name of a symbol"),
        }
    }

    /// The text between the quotes of a string, with its escapes as written.
    pub fn checked_string(&mut self) -> Read<&'a str> {
        let start = self.here();
        let Some(text) = self.string() else { return self.expected("a string") };
        if let Err(at) = syntax::unescaped(text) {
            let backslash =
                syntax::Span { start: start.start + 1 + at as u32, end: start.start + 2 + at as u32, ..start };
            let message = r#"a backslash is followed by `\`, `"`, `n`, `t` or two hexadecimal digits"#;
            self.complain(codes::LITERAL, backslash, message);
        }
        Ok(text)
    }

    /// `{name = value, ...}`
    pub fn dictionary(&mut self) -> Read<Vec<NamedAttr>> {
        let entries = self.nested(|reader| reader.delimited("{", "}", Self::dictionary_entry))?;
        if let Some(twice) = repeated(&entries) {
            return self.fault(twice.name_span, format!("`{}` is given twice", twice.name));
        }
        Ok(entries)
    }

    fn dictionary_entry(&mut self) -> Read<NamedAttr> {
        let start = self.here();
        let written = match self.word() {
            Some(name) => name,
            None if self.peek() == b'"' && !self.rest().starts_with("\"\"") => self.checked_string()?,
            None => return self.expected("the name of an attribute"),
        };
        let name = &*syntax::unescaped(written).unwrap_or(written.into());
        let name_span = self.since(start);
        if !self.eat("=") {
            return Ok(NamedAttr { name: name.into(), value: Attr::Unit, name_span, span: name_span });
        }
        let start = self.here();
        // Some dialects read bare enum cases in the dictionaries of their ops.
        let takes_case = self.depth == 1 && !self.op.is_generic && self.is_enum(name);
        let value = match self.peek_word().filter(|_| takes_case) {
            Some(_) => Attr::Keyword(self.token().into()),
            None => self.entry_value()?,
        };
        let span = self.since(start);
        if let Some((_, inputs, results)) = self.last_signature.take().filter(|(whole, ..)| *whole == span) {
            self.op.signature_spans.get_or_insert((inputs, results).into());
        }
        Ok(NamedAttr { name: name.into(), value, name_span, span })
    }

    /// Whether `name` is, or is a slip for, an enum in some form of the op.
    fn is_enum(&self, name: &str) -> bool {
        if !self.peek().is_ascii_uppercase() {
            return false;
        }
        let attributes = || self.op.entry.iter().flat_map(|entry| &entry.forms).flat_map(|form| &form.def.attributes);
        let enums =
            attributes().filter(|attribute| !attribute.cases.is_empty()).map(|attribute| attribute.name.as_str());
        rules::spelling::closest(name, enums).is_some()
    }

    fn is_all_pretty_location(&mut self) -> bool {
        let read = |reader: &mut Self| {
            reader.pretty_location().and_then(|()| reader.at_end().then_some(()).ok_or(Stop::Unknown))
        };
        !self.at("loc") && self.attempt(read).is_some()
    }

    /// Reads the statement as the definition of an alias.
    pub(crate) fn alias(mut self) -> (SmolStr, Alias, Vec<Finding>) {
        let (span, name) = (self.next_span(), self.token());
        self.eat("=");
        let start = self.here();
        let value = if name.starts_with('!') {
            self.plain_type().map(AliasValue::Type)
        } else if name.starts_with("#loc") && self.is_all_pretty_location() {
            Ok(AliasValue::Attr(Attr::Opaque))
        } else {
            self.attr().map(|attr| AliasValue::Attr(self.aliased(attr, name)))
        };
        if name.contains('.') {
            self.complain(
                codes::ALIAS,
                span,
                "a name with a `.` is that of a dialect's type or attribute, not of an alias",
            );
        }
        let value =
            value.and_then(|value| if self.at_end() { Ok(value) } else { self.expected("the end of the alias") });
        let value = value.unwrap_or_else(|stop| {
            if let Stop::Fault(finding) = stop {
                self.op.faults.push(*finding);
            }
            (self.height, self.expansion) = (0, 0);
            AliasValue::unknown(name)
        });
        let value_span = self.since(start);
        let weight = self.expansion.saturating_add(value_span.range().len());
        (name.into(), Alias { value, span, value_span, weight, height: self.height }, self.op.faults)
    }
}

fn repeated(entries: &[NamedAttr]) -> Option<&NamedAttr> {
    const FEW: usize = 16;
    if entries.len() <= FEW {
        return entries
            .iter()
            .enumerate()
            .find(|(at, entry)| entries[..*at].iter().any(|other| other.name == entry.name))
            .map(|(_, entry)| entry);
    }
    let mut seen = rustc_hash::FxHashSet::default();
    entries.iter().find(|entry| !seen.insert(&entry.name))
}
