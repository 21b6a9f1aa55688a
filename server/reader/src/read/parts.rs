//! Operands, arguments, regions and successors, and how a syntax hands them to the op.

use ir::Attr;
use ods::{Element, OpDef, Target};
use syntax::Span;

use super::slots::ALL;
use super::{Read, Reader, Stop, Written, cursor_over};
use rules::{NamedAttr, Region, Successor, Value};

impl<'a> Reader<'a> {
    pub fn at_operand(&self) -> bool {
        self.peek() == b'%'
    }

    /// `%name` or `%name#1`, not yet part of the op.
    pub fn operand(&mut self) -> Read<Value> {
        let start = self.here();
        let Some(name) = self.name(b'%') else { return self.expected("a value") };
        let mut number = None;
        if self.peek() == b'#' && self.rest().as_bytes().get(1).is_some_and(u8::is_ascii_digit) {
            self.advance(1);
            number = Some(self.digits().and_then(|digits| digits.parse().ok()).unwrap_or(u32::MAX));
        }
        Ok(Value { name: name.into(), number, span: self.since(start), ..Value::default() })
    }

    /// Any number of operands, separated by commas.
    pub fn operands(&mut self) -> Read<Vec<Value>> {
        if self.at_operand() { self.separated(Self::operand) } else { Ok(Vec::new()) }
    }

    /// `%name: type`, with any attributes and location.
    pub fn argument(&mut self) -> Read<(Value, Vec<NamedAttr>)> {
        let value = self.operand()?;
        self.expect(":")?;
        let value = value.typed(&self.ty()?);
        let attrs = if self.at("{") { self.dictionary()? } else { Vec::new() };
        self.optional_location().map(|()| (value, attrs))
    }

    /// `(%argument = %operand, ...)`, as arguments and operands.
    pub fn assignments(&mut self) -> Read<(Vec<Value>, Vec<Value>)> {
        let pairs = self.delimited("(", ")", |reader| {
            let argument = reader.operand()?;
            reader.optional_location()?;
            reader.expect("=")?;
            Ok((argument, reader.operand()?))
        })?;
        Ok(pairs.into_iter().unzip())
    }

    /// Gives each value its type. It is a fault if their counts differ.
    pub fn with_types(&self, values: Vec<Value>, types: &[Written]) -> Read<Vec<Value>> {
        if values.len() != types.len() {
            return self.type_count_fault(values.len(), types);
        }
        Ok(values.into_iter().zip(types).map(|(value, written)| value.typed(written)).collect())
    }

    /// The definition that the op is being read by.
    pub fn def(&self) -> Read<&'a OpDef> {
        self.op.def().ok_or(Stop::Unknown)
    }

    /// Adds operands to the group of this name, with the types that they have been given, if any.
    pub fn add_operands(&mut self, name: &str, values: impl IntoIterator<Item = Value>) -> Read<()> {
        let slot = self.def()?.operand_slot(name).ok_or(Stop::Unknown)?;
        self.add_to(Target::Operand(slot), values);
        Ok(())
    }

    /// Adds operands to what a directive's argument names. With [`Target::Operands`], their count decides their groups.
    pub fn add_to(&mut self, target: Target, values: impl IntoIterator<Item = Value>) {
        let slot = if let Target::Operand(slot) = target { slot as u16 } else { ALL };
        self.op.operands.extend(values.into_iter().map(|value| Value { slot, ..value }));
    }

    /// Gives the types of a group of operands or results, or of all.
    pub fn add_types(&mut self, target: Target, types: impl IntoIterator<Item = Written>) {
        let (is_result, slot) = match target {
            Target::Operand(slot) => (false, slot as u16),
            Target::Result(slot) => (true, slot as u16),
            other => (other == Target::Results, ALL),
        };
        self.typed_slots.push((is_result, slot));
        for written in types {
            if is_result { self.result_types.push((slot, written)) } else { self.operand_types.push((slot, written)) }
        }
    }

    /// Gives the types of all results.
    pub fn add_results(&mut self, types: impl IntoIterator<Item = Written>) {
        self.add_types(Target::Results, types);
    }

    /// Sets an attribute that has been read since `start`.
    pub fn set_attr(&mut self, name: &str, value: Attr, start: Span) {
        let span = self.since(start);
        self.op.attrs.push(NamedAttr { name: name.into(), value, name_span: span.at_start(), span });
    }

    /// Says where the inputs and results of the op's function type are written, so that fixes can change them.
    pub fn set_signature_spans(&mut self, inputs: &[Written], results: &[Written]) {
        let spans = |types: &[Written]| types.iter().filter_map(|written| written.span).collect();
        self.op.signature_spans = Some((spans(inputs), spans(results)).into());
    }

    /// What the argument of a custom directive names: `$x` and `type($x)` both give `x`.
    pub fn target(&self, arguments: &[Element], index: usize) -> Read<Target> {
        match arguments.get(index) {
            Some(Element::Variable(target) | Element::Type(target)) => Ok(*target),
            Some(Element::Reference(inner)) => self.target(std::slice::from_ref(inner), 0),
            _ => Err(Stop::Unknown),
        }
    }

    /// The name of the attribute that the argument of a custom directive names.
    pub fn target_attr(&self, arguments: &[Element], index: usize) -> Read<&'a str> {
        let Target::Attribute(attribute) = self.target(arguments, index)? else { return Err(Stop::Unknown) };
        Ok(&self.def()?.attributes[attribute].name)
    }

    /// An optional `{...}` of attributes.
    pub fn attr_dict(&mut self) -> Read<()> {
        if self.at("{") {
            self.add_dictionary()?;
        }
        Ok(())
    }

    fn add_dictionary(&mut self) -> Read<()> {
        let mut entries = self.dictionary()?;
        if self.op.attrs.is_empty() {
            std::mem::swap(&mut self.op.attrs, &mut entries);
        }
        self.op.attrs.append(&mut entries);
        Ok(())
    }

    /// An optional `attributes {...}`.
    pub fn attr_dict_with_keyword(&mut self) -> Read<()> {
        match self.eat("attributes") {
            true if self.at("{") => self.attr_dict(),
            true => self.expected("`{`"),
            false => Ok(()),
        }
    }

    /// An optional `<{...}>` or `<name = value>` of properties.
    pub fn prop_dict(&mut self) -> Read<()> {
        self.bracketed_attrs()?;
        if !self.eat("<") {
            return Ok(());
        }
        self.add_dictionary()?;
        self.expect(">")
    }

    pub fn successor(&mut self) -> Read<()> {
        let span = self.next_span();
        let Some(label) = self.name(b'^') else { return self.expected("a block `^name`") };
        self.op.successors.push(Successor { label: label.into(), span });
        Ok(())
    }

    /// Whether a region opens here. Braces that hold no statement, `{}`, are not counted: see [`Reader::at_braces`].
    pub fn at_region(&self) -> bool {
        self.at_end() && self.pieces[self.piece].1.opens_region
    }

    /// Whether a region or a dictionary opens here.
    pub fn at_braces(&self) -> bool {
        self.at_region() || self.at("{")
    }

    /// Reads the op's next region, whose entry block has these arguments unless it has a label.
    pub fn region(&mut self, args: Vec<Value>) -> Read<()> {
        let last = self.def().map_or(0, |def| def.regions.len().saturating_sub(1));
        self.region_in(self.op.regions.len().min(last), args)
    }

    /// As [`Reader::region`], for one that sees no values from outside, though the op's other regions do.
    pub fn isolated_region(&mut self, args: Vec<Value>) -> Read<()> {
        self.region(args)?;
        self.op.regions.last_mut().into_iter().for_each(|region| region.is_isolated = true);
        Ok(())
    }

    /// As [`Reader::region`], for the region at this place in the op's definition.
    pub fn region_in(&mut self, slot: usize, args: Vec<Value>) -> Read<()> {
        let mut region = Region { slot: slot as u16, args, span: self.next_span(), ..Region::default() };
        if !self.at_region() {
            if !self.at("{") {
                return self.expected("a region `{`");
            }
            let mut inside = self.cursor;
            let is_empty = inside.eat("{") && inside.at("}");
            self.balanced()?;
            region.block_count = is_empty.then_some(usize::from(!region.args.is_empty()));
            self.op.regions.push(region);
            return Ok(());
        }
        let (window, opener) = self.pieces[self.piece];
        region.span = window.span(
            opener.end as usize - usize::from(window.text[..opener.end as usize].ends_with('{'))..opener.end as usize,
        );
        region.piece = Some(self.piece as u32);
        self.op.regions.push(region);
        // A region that is never closed is reported where regions are matched.
        self.cursor = cursor_over(*self.pieces.get(self.piece + 1).ok_or(Stop::Unknown)?);
        self.piece += 1;
        Ok(())
    }

    /// Adds a region that the syntax implies, of which nothing is to be said.
    pub fn implied_region(&mut self) {
        self.op.regions.push(Region { slot: self.op.regions.len() as u16, span: self.op.span, ..Region::default() });
    }
}
