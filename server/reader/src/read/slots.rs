//! Matches the operands of an op with their types, and fills in the types that its syntax leaves out.

use ir::{Attr, Scalar, Type};
use ods::{Arity, Aspect, OpDef, Relation, Target, Trait, Transform};
use smol_str::SmolStr;
use syntax::{Cursor, Span};

use super::{Read, Reader, Stop, Written};
use rules::{NamedAttr, Op, Value, counted};

/// The slot of operands and types that are listed without regard to groups.
pub(super) const ALL: u16 = u16::MAX;

impl<'a> Reader<'a> {
    /// Adds the operands of a group that is a list of lists, and sets the attribute that holds their lengths.
    pub fn add_lists(&mut self, target: Target, lists: Vec<Vec<Value>>) -> Read<()> {
        let Target::Operand(slot) = target else { return Err(Stop::Unknown) };
        let lengths = lists.iter().map(|list| Scalar::Int(list.len() as i64)).collect();
        self.set_lengths(&self.def()?.operands[slot].segments, Attr::DenseArray(Type::int(32), lengths));
        self.add_to(target, lists.into_iter().flatten());
        Ok(())
    }

    fn set_lengths(&mut self, name: &SmolStr, value: Attr) {
        if !name.is_empty() && self.op.written(name).is_none() {
            let span = self.op.span.at_start();
            self.op.attrs.push(NamedAttr { name: name.clone(), value, name_span: span, span });
        }
    }

    /// Gives the values whose types the format leaves out those that their definitions build.
    fn build_types(&mut self, def: &'a OpDef) {
        let (mut operands, mut results) = (std::mem::take(&mut self.op.operands), std::mem::take(&mut self.op.results));
        for (values, defs) in [(&mut operands, &def.operands), (&mut results, &def.results)] {
            for value in values.iter_mut().filter(|value| is_untyped(value)) {
                let own = &defs[usize::from(value.slot)];
                value.ty = own.only_type.clone().or_else(|| self.spelt_type(&own.built)).unwrap_or_default();
            }
        }
        (self.op.operands, self.op.results) = (operands, results);
    }

    fn spelt_type(&mut self, text: &'a str) -> Option<Type> {
        (!text.is_empty()).then_some(())?;
        let whole = Span { start: 0, end: text.len() as u32, ..self.here() };
        let (cursor, faults) = (std::mem::replace(&mut self.cursor, Cursor::new(text, whole)), self.op.faults.len());
        let ty = self.plain_type().ok().filter(|_| self.op.faults.len() == faults);
        self.cursor = cursor;
        self.op.faults.truncate(faults);
        ty
    }

    pub(super) fn type_count_fault<T>(&self, operands: usize, types: &[Written]) -> Read<T> {
        let span = types.iter().filter_map(|written| written.span).reduce(Span::to).unwrap_or(self.op.span);
        self.fault(span, format!("{} for {}", counted(types.len(), "type"), counted(operands, "operand")))
    }

    /// Makes the operands and results whole. `named` is how many results the text names.
    pub(super) fn assemble(&mut self, named: usize) -> Read<()> {
        self.op.operands.sort_by_key(|operand| operand.slot);
        self.operand_types.sort_by_key(|(slot, _)| *slot);
        self.result_types.sort_by_key(|(slot, _)| *slot);
        self.op.regions.sort_by_key(|region| region.slot);
        // A format may list `operands` and then the types of some of their groups.
        let types_groups = self.typed_slots.iter().any(|(is_result, slot)| !is_result && *slot != ALL);
        if let Some(def) = self.op.def().filter(|_| types_groups) {
            rules::assign_slots(&mut self.op, def, has_ungrouped).map_err(Stop::Fault)?;
        }
        for index in 0..self.typed_slots.len() {
            if let (false, slot) = self.typed_slots[index] {
                self.type_operands(slot)?;
            }
        }
        let span = self.op.span;
        let result = |slot: u16, written: &Written| Value { slot, span, ..Value::default() }.typed(written);
        self.op.results.extend(self.result_types.iter().map(|(slot, written)| result(*slot, written)));
        let Some(def) = self.op.def().filter(|_| !self.op.is_generic) else { return Ok(()) };
        if !self.typed_slots.contains(&(true, ALL)) {
            let implied = || def.results.iter().zip(0..).filter(|(_, slot)| !self.typed_slots.contains(&(true, *slot)));
            let mut spare = named
                .saturating_sub(self.op.results.len() + implied().filter(|(def, _)| def.arity == Arity::One).count());
            for (value, slot) in implied() {
                let is_inferred = def.has(Trait::InferTypeOpInterface) || !def.relations.is_empty();
                let count = match value.arity {
                    Arity::One => 1,
                    _ if named == 0 => paired_operands(&self.op, def, &value.name),
                    _ => std::mem::take(&mut spare) * usize::from(is_inferred),
                };
                self.op.results.extend((0..count).map(|_| result(slot, &Written::default())));
            }
            self.op.results.sort_by_key(|result| result.slot);
        }
        for (slot, region) in def.regions.iter().enumerate() {
            if !region.variadic && self.op.regions.get(slot).is_none_or(|present| usize::from(present.slot) != slot) {
                let absent = rules::Region { slot: slot as u16, span, block_count: Some(0), ..Default::default() };
                self.op.regions.insert(slot.min(self.op.regions.len()), absent);
            }
        }
        for (lists, slot) in def.operands.iter().zip(0..).filter(|(operand, _)| operand.arity == Arity::Nested) {
            let count = self.op.operands.iter().filter(|operand| operand.slot == slot).count();
            let lengths = (count > 0).then_some(Scalar::Int(count as i64)).into_iter().collect();
            self.set_lengths(&lists.segments, Attr::DenseArray(Type::int(32), lengths));
        }
        // Where the counts do not fit, the check of the op says so.
        self.op.has_slots = rules::assign_slots(&mut self.op, def, has_ungrouped).is_ok();
        if self.op.has_slots && self.op.operands.iter().chain(&self.op.results).any(is_untyped) {
            self.build_types(def);
            imply_types(&mut self.op, def, self.last_attr_type);
        }
        Ok(())
    }

    fn type_operands(&mut self, slot: u16) -> Read<()> {
        let is_meant = |own: u16| slot == ALL || own == slot;
        let types = || self.operand_types.iter().filter(|(own, _)| *own == slot).map(|(_, written)| written);
        let count = self.op.operands.iter().filter(|operand| is_meant(operand.slot)).count();
        if count != types().count() {
            return self.type_count_fault(count, &types().cloned().collect::<Vec<_>>());
        }
        for (operand, written) in self.op.operands.iter_mut().filter(|operand| is_meant(operand.slot)).zip(types()) {
            (operand.ty, operand.type_span) = (written.ty.clone(), written.span);
        }
        Ok(())
    }
}

/// How many operands the group has whose types a group of results shares. Results need no names.
fn paired_operands(op: &Op<'_>, def: &OpDef, results: &SmolStr) -> usize {
    let slot = def.relations.iter().find_map(|relation| match relation {
        Relation::Pairwise(names) if names.contains(results) => names.iter().find_map(|name| def.operand_slot(name)),
        _ => None,
    });
    op.operands.iter().filter(|operand| Some(usize::from(operand.slot)) == slot).count()
}

fn has_ungrouped(values: &[Value]) -> bool {
    values.iter().any(|value| value.slot == ALL)
}

fn is_untyped(value: &Value) -> bool {
    value.ty.is_unknown() && value.type_span.is_none()
}

fn imply_types(op: &mut Op<'_>, def: &OpDef, attr_type_span: Option<Span>) {
    let written = |value: &Value| (!is_untyped(value)).then(|| Written { ty: value.ty.clone(), span: value.type_span });
    let give = |value: &mut Value, source: &Written| {
        if is_untyped(value) {
            (value.ty, value.type_span) = (source.ty.clone(), source.span);
        }
    };
    let type_of = |op: &Op<'_>, name: &str| {
        let of_attr = || Some(Written { ty: op.written(name)?.value.ty()?.clone(), span: attr_type_span });
        op.operands_of(name).iter().chain(op.results_of(name)).find_map(written).or_else(of_attr)
    };
    let give_to = |op: &mut Op<'_>, name: &str, source: &Written| {
        for (values, slot) in [(&mut op.operands, def.operand_slot(name)), (&mut op.results, def.result_slot(name))] {
            values.iter_mut().filter(|value| Some(value.slot.into()) == slot).for_each(|value| give(value, source));
        }
    };
    // Twice, as one implied type may imply another.
    for _ in 0..2 {
        let shares_with_results = def.has(Trait::SameOperandsAndResultType);
        if shares_with_results || def.has(Trait::SameTypeOperands) {
            let results = if shares_with_results { op.results.as_mut_slice() } else { &mut [] };
            if let Some(source) = op.operands.iter().chain(&*results).find_map(written) {
                op.operands.iter_mut().chain(results).for_each(|value| give(value, &source));
            }
        }
        for relation in &def.relations {
            match relation {
                Relation::Match(Aspect::Type, names) => {
                    if let Some(source) = names.iter().find_map(|name| type_of(op, name)) {
                        names.iter().for_each(|name| give_to(op, name, &source));
                    }
                }
                Relation::Derived { from, to, transform } => {
                    if let Some(Written { ty, span }) = type_of(op, from) {
                        let derived: Type = transform.apply(&ty);
                        give_to(op, to, &Written { ty: derived, span: span.filter(|_| *transform == Transform::Same) });
                    }
                }
                Relation::Pairwise(names) => {
                    let types_of = |name: &SmolStr| {
                        let types = op.operands_of(name).iter().chain(op.results_of(name)).map(written);
                        types.collect::<Option<Vec<_>>>().filter(|types| !types.is_empty())
                    };
                    let sources = names.iter().find_map(types_of).unwrap_or_default();
                    for name in names {
                        for (values, slot) in
                            [(&mut op.operands, def.operand_slot(name)), (&mut op.results, def.result_slot(name))]
                        {
                            let group = values.iter_mut().filter(|value| Some(value.slot.into()) == slot);
                            group.zip(&sources).for_each(|(value, source)| give(value, source));
                        }
                    }
                }
                Relation::Match(..) => {}
            }
        }
    }
}
