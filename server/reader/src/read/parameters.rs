//! Reads the parameters of a dialect's type or attribute by its `assemblyFormat`.

use ir::{Attr, Scalar, Type};
use ods::{BodyElement, ParameterDef, ParameterKind, TypeDef};
use smol_str::SmolStr;

use super::{Read, Reader, Stop};

type Parameters = Vec<(SmolStr, Attr)>;

impl Reader<'_> {
    /// Never a fault: C++ may read a parameter in more ways than its declaration shows.
    pub(super) fn by_format(&mut self, def: Option<&TypeDef>) -> Read<Parameters> {
        let (def, mut read) = (def.ok_or(Stop::Unknown)?, Vec::new());
        let elements = def.elements.as_deref().or((!def.has_parameters).then_some(&[])).ok_or(Stop::Unknown)?;
        let faults = self.op.faults.len();
        let is_read =
            self.body_elements(&def.parameters, elements, &mut read).is_ok() && self.op.faults.len() == faults;
        self.op.faults.truncate(faults);
        if is_read { Ok(read) } else { Err(Stop::Unknown) }
    }

    fn body_elements(&mut self, defs: &[ParameterDef], elements: &[BodyElement], read: &mut Parameters) -> Read<()> {
        for (index, element) in elements.iter().enumerate() {
            let count = read.len();
            self.body_element(defs, element, read)?;
            // A parameter goes by the key that the text gives it.
            if let ([.., BodyElement::Literal(key), BodyElement::Literal(sign), BodyElement::Parameter(_)], [(name, _)]) =
                (&elements[..=index], &mut read[count..])
                && sign == "="
            {
                name.clone_from(key);
            }
        }
        Ok(())
    }

    fn body_element(&mut self, defs: &[ParameterDef], element: &BodyElement, read: &mut Parameters) -> Read<()> {
        match element {
            // In `4xf32`, the `x` is no token by itself.
            BodyElement::Literal(token) if token == "x" && self.peek() == b'x' => drop(self.advance(1)),
            BodyElement::Literal(token) => self.expect(token)?,
            BodyElement::Parameter(index) => self.parameter(&defs[*index], read)?,
            BodyElement::Parameters => {
                for (index, def) in defs.iter().enumerate() {
                    if index > 0 && !self.eat(",") {
                        return if def.optional { Ok(()) } else { Err(Stop::Unknown) };
                    }
                    self.parameter(def, read)?;
                }
            }
            BodyElement::Struct(members) => self.struct_members(members.iter().map(|index| &defs[*index]), read)?,
            BodyElement::Optional { then, otherwise } => {
                let (before, count) = (self.cursor, read.len());
                let first = then.first().ok_or(Stop::Unknown)?;
                let is_present = self.body_element(defs, first, read).is_ok() && self.here() != before.here();
                if is_present {
                    return self.body_elements(defs, &then[1..], read);
                }
                self.cursor = before;
                read.truncate(count);
                self.body_elements(defs, otherwise, read)?;
            }
            BodyElement::Custom => return Err(Stop::Unknown),
        }
        Ok(())
    }

    fn struct_members<'d>(
        &mut self,
        members: impl Iterator<Item = &'d ParameterDef> + Clone,
        read: &mut Parameters,
    ) -> Read<()> {
        let is_read = |def: &ParameterDef, read: &Parameters| read.iter().any(|(name, _)| *name == def.name);
        while let Some(def) = members.clone().find(|def| !is_read(def, read) && self.at(&def.name)) {
            self.word();
            self.expect("=")?;
            // Newer releases put brackets around a list that is not the last member.
            let is_bracketed = matches!(def.kind, ParameterKind::List(_)) && self.eat("[");
            read.push((def.name.clone(), self.parameter_value(&def.kind)?));
            if is_bracketed {
                self.expect("]")?;
            }
            let mut ahead = self.cursor;
            if !ahead.eat(",") || !members.clone().any(|def| ahead.at(&def.name)) {
                break;
            }
            self.cursor = ahead;
        }
        if members.clone().all(|def| def.optional || is_read(def, read)) { Ok(()) } else { Err(Stop::Unknown) }
    }

    fn parameter(&mut self, def: &ParameterDef, read: &mut Parameters) -> Read<()> {
        let value = match def.optional && def.kind != ParameterKind::Unknown {
            true => self.attempt(|reader| reader.parameter_value(&def.kind)),
            false => Some(self.parameter_value(&def.kind)?),
        };
        read.extend(value.map(|value| (def.name.clone(), value)));
        Ok(())
    }

    fn parameter_value(&mut self, kind: &ParameterKind) -> Read<Attr> {
        Ok(match kind {
            ParameterKind::Unknown => return Err(Stop::Unknown),
            ParameterKind::Integer => Attr::i64(self.int()?),
            ParameterKind::Float => Attr::Float(Scalar::Float(self.float()?), Type::named("f64").unwrap_or_default()),
            ParameterKind::String => Attr::String(self.string().ok_or(Stop::Unknown)?.into()),
            ParameterKind::Case => Attr::Keyword(self.word().or_else(|| self.string()).ok_or(Stop::Unknown)?.into()),
            ParameterKind::Flags(separator) => {
                let start = self.here();
                while self.word().is_some() && self.eat(separator) {}
                Attr::Keyword(Some(self.text_since(start)).filter(|text| !text.is_empty()).ok_or(Stop::Unknown)?.into())
            }
            ParameterKind::Type(Some(name)) if self.at("<") => Attr::Type(self.dialect_type_body(name)?),
            ParameterKind::Type(_) => Attr::Type(self.plain_type()?),
            ParameterKind::Attribute(Some(name)) if self.at("<") => self.dialect_attr_body(name)?,
            ParameterKind::Attribute(_) => self.attr()?,
            ParameterKind::List(member) => {
                let mut members = Vec::from_iter(self.attempt(|reader| reader.parameter_value(member)));
                let next = |reader: &mut Self| reader.expect(",").and_then(|()| reader.parameter_value(member));
                while let Some(value) = (!members.is_empty()).then(|| self.attempt(next)).flatten() {
                    members.push(value);
                }
                Attr::Array(members.into())
            }
        })
    }
}
