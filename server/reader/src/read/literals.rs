//! Numbers and `dense<...>`, checked against their types.

use ir::{Attr, Elements, ElementsData, Scalar, Signedness, Type, TypeKind};
use itertools::Itertools;
use syntax::{Span, hidden_length};

use super::{Read, Reader, Written};
use rules::{Finding, Fix, Safety, codes};

#[derive(Clone, Copy)]
enum Number {
    /// `None` beyond 127 bits.
    Int(Option<i128>),
    Hex(Option<i128>),
    Float(f64),
    Bool(bool),
}

/// What a `dense<...>` holds, before its type is known.
#[derive(Default)]
struct Literal {
    numbers: Vec<(Number, Span)>,
    /// The lengths of its lists, outermost first.
    shape: Vec<i64>,
    has_complex: bool,
    has_strings: bool,
}

impl Number {
    /// Its value as an element of this type, or why it cannot be one.
    fn of_type(self, ty: &Type) -> Result<Option<Scalar>, String> {
        match (self, ty.kind()) {
            (Number::Float(value), TypeKind::Float(_)) => Ok(Some(Scalar::Float(value))),
            (Number::Hex(Some(..0)), TypeKind::Float(_)) => Err("the bits of a float take no minus".to_owned()),
            (Number::Hex(Some(bits)), TypeKind::Float(kind)) if kind.width < 127 && bits >> kind.width != 0 => {
                Err(format!("{ty} has {} bits, and this has more", kind.width))
            }
            (Number::Hex(bits), TypeKind::Float(kind)) => Ok(match (bits, kind.name) {
                (Some(bits), "f32") => u32::try_from(bits).ok().map(|bits| Scalar::Float(f32::from_bits(bits).into())),
                (Some(bits), "f64") => u64::try_from(bits).ok().map(|bits| Scalar::Float(f64::from_bits(bits))),
                _ => None,
            }),
            (Number::Int(_), TypeKind::Float(_)) => Err(format!("a literal of type {ty} needs a decimal point")),
            (Number::Bool(value), TypeKind::Integer { width: 1, .. }) => Ok(Some(Scalar::Int(value.into()))),
            (Number::Bool(_), TypeKind::Integer { .. } | TypeKind::Index | TypeKind::Float(_)) => {
                Err(format!("`true` and `false` are of type i1, not {ty}"))
            }
            (Number::Float(_), TypeKind::Integer { .. } | TypeKind::Index) => {
                Err(format!("a literal of type {ty} is an integer"))
            }
            (Number::Int(value) | Number::Hex(value), TypeKind::Integer { .. } | TypeKind::Index) => {
                let width = ty.int_width().unwrap_or(64);
                if width == 0 && value != Some(0) {
                    return Err(format!("{ty} holds only 0"));
                }
                if !(1..127).contains(&width) {
                    return Ok(value.and_then(|value| value.try_into().ok()).map(Scalar::Int));
                }
                let half = 1i128 << (width - 1);
                let range = match ty.signedness() {
                    Some(Signedness::Unsigned) => 0..2 * half,
                    Some(Signedness::Signless) => -half..2 * half,
                    _ => -half..half,
                };
                let value = value.filter(|value| range.contains(value));
                let value = value.ok_or_else(|| format!("{ty} holds {} to {}", range.start, range.end - 1))?;
                let wraps = value >= half && width > 1 && ty.signedness() == Some(Signedness::Signless);
                Ok((if wraps { value - 2 * half } else { value }).try_into().ok().map(Scalar::Int))
            }
            _ => Ok(None),
        }
    }
}

impl Reader<'_> {
    fn signed_number(&mut self) -> Read<(Number, Span)> {
        let start = self.here();
        if let Some(word @ ("true" | "false")) = self.peek_word() {
            self.word();
            return Ok((Number::Bool(word == "true"), self.since(start)));
        }
        let sign = if self.eat("-") { -1 } else { 1 };
        let Some(text) = self.number() else { return self.expected("a number") };
        let number = match text.strip_prefix("0x") {
            Some(digits) => Number::Hex(i128::from_str_radix(digits, 16).ok().map(|value| sign * value)),
            None if text.contains('.') => Number::Float(sign as f64 * text.parse().unwrap_or(f64::NAN)),
            None => Number::Int(text.parse::<i128>().ok().map(|value| sign * value)),
        };
        Ok((number, self.since(start)))
    }

    pub fn at_number(&self) -> bool {
        self.peek().is_ascii_digit() || self.at("-")
    }

    pub fn int(&mut self) -> Read<i64> {
        match self.signed_number()? {
            (Number::Int(Some(value)) | Number::Hex(Some(value)), _) if i64::try_from(value).is_ok() => {
                Ok(value as i64)
            }
            (Number::Bool(value), _) => Ok(value.into()),
            (_, span) => self.fault(span, "expected an integer that fits in 64 bits"),
        }
    }

    /// `[1, 2]`
    pub fn int_list(&mut self) -> Read<Vec<i64>> {
        self.delimited("[", "]", Self::int)
    }

    pub fn float(&mut self) -> Read<f64> {
        match self.signed_number()? {
            (Number::Float(value), _) => Ok(value),
            (_, span) => self.fault(span, "expected a float"),
        }
    }

    fn typed_value(&mut self, (number, span): (Number, Span), ty: &Type) -> Option<Scalar> {
        number.of_type(ty).unwrap_or_else(|reason| {
            let mut finding = Finding::new(codes::LITERAL, span, reason);
            if matches!(number, Number::Int(_)) && ty.is_float() {
                finding.fix(Fix::edit(Safety::Safe, "Add the decimal point", vec![(span.at_end(), ".0".to_owned())]));
            }
            // One fault of a list stands for the others.
            match self.op.faults.last_mut().filter(|last| last.message == finding.message) {
                Some(last) => {
                    last.fixes.iter_mut().zip(finding.fixes).for_each(|(fix, more)| fix.edits.extend(more.edits))
                }
                None => self.op.faults.push(finding),
            }
            None
        })
    }

    /// A number, with its `: type` unless the type is given.
    pub(super) fn number_attr(&mut self, given: Option<&Type>) -> Read<Attr> {
        let literal = self.signed_number()?;
        let is_minus_zero = matches!(literal.0, Number::Int(Some(0))) && self.text_since(literal.1).starts_with('-');
        if is_minus_zero && given.is_none() {
            self.complain(codes::LITERAL, literal.1, "an integer 0 takes no minus");
        }
        let ty = match (literal.0, given) {
            (Number::Bool(value), _) => return Ok(Attr::bool(value)),
            (_, Some(ty)) => ty.clone(),
            _ if self.eat(":") => self.attr_type()?,
            (Number::Float(_), None) => Type::named("f64").unwrap_or_default(),
            _ => Type::int(64),
        };
        if ty.shaped().is_some() {
            self.complain(
                codes::LITERAL,
                literal.1,
                format!("a number cannot be of type {ty}: write `dense<...>` around it"),
            );
        }
        if ty.complex_part().is_some() {
            self.complain(codes::LITERAL, literal.1, format!("one number cannot be of type {ty}"));
        }
        Ok(match (self.typed_value(literal, &ty), literal.0) {
            (Some(Scalar::Int(value)), _) => Attr::Int(value.into(), ty),
            (value, _) if ty.is_float() => Attr::Float(value.unwrap_or(Scalar::Float(f64::NAN)), ty),
            (_, Number::Int(value) | Number::Hex(value)) if ty.is_int_or_index() => {
                Attr::Int(value.unwrap_or(i128::MAX), ty)
            }
            _ => Attr::Opaque,
        })
    }

    /// The members of `array<type: ...>`, or of `[...]` where the format leaves the rest out.
    pub(super) fn array_members(&mut self, ty: Type, close: &str) -> Read<Attr> {
        let mut values = Vec::new();
        while !self.eat(close) {
            if !values.is_empty() && !self.eat(",") {
                return self.expected(&format!("`,` or `{close}`"));
            }
            let literal = match self.signed_number()? {
                (Number::Int(Some(value)), span) if ty.is_float() && close == "]" => {
                    (Number::Float(value as f64), span)
                }
                literal => literal,
            };
            values.push(self.typed_value(literal, &ty).unwrap_or(Scalar::Float(f64::NAN)));
        }
        Ok(Attr::DenseArray(ty, values.into()))
    }

    /// Behind the word `dense`.
    pub(super) fn dense(&mut self, given: Option<&Type>) -> Read<Attr> {
        let start = self.here();
        self.expect("<")?;
        let (mut literal, mut hex, mut is_hidden) = (Literal::default(), None, false);
        if let Some((_, length)) = hidden_length(self.rest()) {
            self.advance(length);
            is_hidden = true;
        } else if self.rest().starts_with("\"0x") {
            hex = Some(self.string().map_or_else(|| self.expected("a string"), |text| Ok(&text[2..]))?);
        } else if !self.at(">") {
            literal.shape = self.literal_part(&mut literal)?;
        }
        self.expect(">")?;
        let span = self.since(start);
        let ty = self.elements_type(given)?;
        if literal.has_strings && (ty.element().is_int_or_index() || ty.element().is_float()) {
            self.complain(
                codes::LITERAL,
                span,
                format!("a string of {} holds hexadecimal digits behind `0x`", ty.element()),
            );
        }
        let data = match hex {
            _ if is_hidden || literal.has_strings || !ty.has_static_shape() => ElementsData::NotRead,
            Some(digits) => self.hex_data(digits, &ty, span),
            None => self.listed_data(literal, &ty, span),
        };
        Ok(Attr::Elements(Elements { ty, data }.into()))
    }

    /// Behind the word `dense_resource`.
    pub(super) fn dense_resource(&mut self, given: Option<&Type>) -> Read<Attr> {
        let name = self.balanced()?.trim().trim_matches('"');
        // Unlike other elements, a resource may have dynamic sizes.
        let ty = match given {
            Some(ty) => ty.clone(),
            None => self.expect(":").and_then(|_| self.resource_type())?,
        };
        let mut data = ElementsData::NotRead;
        if let Some(count) = ty.element_count().filter(|count| *count <= rules::limits::TRACKED_ELEMENTS as i64) {
            self.context.used_aliases.borrow_mut().push(name.into());
            // The parser does not hold a blob against its type.
            let (faults, aliases) = (self.op.faults.len(), self.context.aliases);
            match aliases.resources.get(name).map(|digits| self.hex_data(digits, &ty, self.here())) {
                Some(ElementsData::List(values)) => data = ElementsData::Resource(values),
                Some(ElementsData::Splat(value)) if count == 1 => data = ElementsData::Resource(vec![value]),
                _ => {}
            }
            self.op.faults.truncate(faults);
        }
        Ok(Attr::Elements(Elements { ty, data }.into()))
    }

    /// `: tensor<...>`, unless the type is given.
    pub(super) fn elements_type(&mut self, given: Option<&Type>) -> Read<Type> {
        if let Some(ty) = given {
            return Ok(ty.clone());
        }
        self.expect(":")?;
        let start = self.here();
        let ty = self.attr_type()?;
        if !ty.has_static_shape() && !matches!(ty.kind(), TypeKind::Unknown | TypeKind::Dialect { .. }) {
            self.complain(codes::LITERAL, self.since(start), format!("elements need a type of static shape, not {ty}"));
        }
        Ok(ty)
    }

    fn resource_type(&mut self) -> Read<Type> {
        let start = self.here();
        let ty = self.attr_type()?;
        if ty.shaped().is_none() && !matches!(ty.kind(), TypeKind::Unknown | TypeKind::Dialect { .. }) {
            self.complain(codes::LITERAL, self.since(start), format!("a resource needs a shaped type, not {ty}"));
        }
        Ok(ty)
    }

    fn attr_type(&mut self) -> Read<Type> {
        let Written { ty, span } = self.ty()?;
        self.last_attr_type = span;
        Ok(ty)
    }

    /// Returns the shape of the part.
    fn literal_part(&mut self, literal: &mut Literal) -> Read<Vec<i64>> {
        let start = self.here();
        match self.peek() {
            b'[' => {
                let parts = self.nested(|reader| reader.delimited("[", "]", |reader| reader.literal_part(literal)))?;
                if !parts.iter().all_equal() {
                    return self.fault(self.since(start), "the members of this list differ in shape");
                }
                return Ok([parts.len() as i64]
                    .into_iter()
                    .chain(parts.into_iter().next().unwrap_or_default())
                    .collect());
            }
            b'(' => {
                literal.has_complex = true;
                literal.numbers.extend(self.delimited("(", ")", Self::signed_number)?);
            }
            b'"' if self.string().is_some() => literal.has_strings = true,
            _ => literal.numbers.push(self.signed_number()?),
        }
        Ok(Vec::new())
    }

    fn listed_data(&mut self, literal: Literal, ty: &Type, span: Span) -> ElementsData {
        let is_splat = literal.shape.is_empty() && !literal.numbers.is_empty();
        let fits = match ty.sizes().unwrap_or_default() {
            _ if literal.shape.is_empty() => is_splat || ty.element_count() == Some(0),
            sizes => sizes.iter().flatten().eq(&literal.shape),
        };
        if !fits {
            let held = ty.with_sizes(Some(literal.shape.iter().copied().map(Some).collect()));
            let message = match literal.shape.is_empty() {
                true => format!("the literal is empty, but its type is {ty}"),
                false => format!("the literal is a {held}, but its type is {ty}"),
            };
            self.complain(codes::LITERAL, span, message);
            return ElementsData::NotRead;
        }
        let element = ty.element().complex_part().unwrap_or(ty.element());
        let lacks_pairs = ty.element().complex_part().is_some() && !literal.has_complex;
        if !literal.numbers.is_empty() && (lacks_pairs || element.quantized().is_some()) {
            let advice =
                if lacks_pairs { "write pairs `(real, imaginary)`" } else { "give the literal its storage type" };
            // LLVM 19 takes the others, and reads other values than are written.
            let constraint = codes::LITERAL.error_if(lacks_pairs && is_splat && ty.element_count() != Some(0));
            self.complain(constraint, span, format!("a number cannot be of type {}: {advice}", ty.element()));
            return ElementsData::NotRead;
        }
        let values = literal.numbers.iter().map(|number| self.typed_value(*number, element)).collect_vec();
        match values.into_iter().collect::<Option<Vec<_>>>().filter(|_| !literal.has_complex) {
            Some(values) if is_splat => ElementsData::Splat(values[0]),
            Some(values) if values.len() <= Elements::MOST_VALUES => ElementsData::List(values),
            _ => ElementsData::NotRead,
        }
    }

    fn hex_data(&mut self, digits: &str, ty: &Type, span: Span) -> ElementsData {
        let element = ty.element();
        let width =
            if element.is_index() { Some(64) } else { element.bit_width().filter(|_| element.quantized().is_none()) };
        // Releases differ in how they pack narrow elements.
        let Some((size, count)) =
            width.filter(|width| *width > 0 && width % 8 == 0).map(|width| width as usize / 8).zip(ty.element_count())
        else {
            return ElementsData::NotRead;
        };
        let hidden = hidden_length(digits).map(|(hidden, _)| hidden);
        let length = hidden.unwrap_or(digits.len());
        if length % 2 == 1 || hidden.is_none() && !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            self.complain(codes::LITERAL, span, "the string must hold pairs of hexadecimal digits");
            return ElementsData::NotRead;
        }
        let needed = count as u128 * size as u128;
        if length / 2 != size && (length / 2) as u128 != needed {
            self.complain(
                codes::LITERAL,
                span,
                format!("the literal has {} bytes, but {ty} takes {needed}", length / 2),
            );
            return ElementsData::NotRead;
        }
        if hidden.is_some() || size > 8 || length / 2 / size > Elements::MOST_VALUES {
            return ElementsData::NotRead;
        }
        let value = |at: usize| {
            let bits = u64::from_str_radix(&digits[at..at + 2 * size], 16).ok()?.swap_bytes() >> (64 - 8 * size);
            let is_signed = element.is_index() || element.signedness() == Some(Signedness::Signed);
            let unused = 64 - 8 * size;
            let bits = if is_signed { i128::from((bits << unused) as i64 >> unused) } else { bits.into() };
            Number::Hex(Some(bits)).of_type(element).ok()?
        };
        match (0..length).step_by(2 * size).map(value).collect::<Option<Vec<_>>>() {
            Some(values) if values.len() == 1 => ElementsData::Splat(values[0]),
            Some(values) => ElementsData::List(values),
            None => ElementsData::NotRead,
        }
    }
}
