//! The values in scope: those of a fitting type first, and of these the nearest.

use std::cell::Cell;
use std::sync::Arc;

use ir::Type;
use itertools::Itertools;
use ods::{Arity, Element, OpDef, Predicate, Subject, Target, Trait};
use rules::{OpState, Span, Value};
use syntax::{StatementKind, Window, is_name_byte};

use super::item::{Completion, CompletionKind, MOST_ITEMS};
use super::spelling::leaves;
use crate::caret::Caret;
use crate::{File, fuzzy};
use analysis::Stmt;

/// Results are gathered from this many windows that define a fitting name. Arguments always count.
const MOST_WINDOWS: usize = 6;
/// Stands for the operand being typed, in a trial.
const BLANK: &str = "%$";

/// What is known of the operand at the cursor.
#[derive(Default)]
struct Wanted {
    ty: Option<Type>,
    predicate: Arc<Predicate>,
    /// It is surely the operand that `predicate` is about.
    is_certain: bool,
}

/// What a trial makes of the name at the cursor.
enum Role {
    Operand(Type, usize),
    Argument,
}

/// Whether counting the values before the cursor tells which operand it is at.
fn is_countable(def: &OpDef) -> bool {
    let slot = |leaf: &Element| if let Element::Variable(Target::Operand(slot)) = leaf { Some(*slot) } else { None };
    let is_in_order = def.elements.as_deref().is_some_and(|all| leaves(all).into_iter().filter_map(slot).is_sorted());
    is_in_order && def.operands.iter().all(|operand| operand.arity == Arity::One)
}

impl File {
    pub(super) fn value_completions(&self, caret: &Caret<'_>) -> Vec<Completion> {
        let is_result = caret.body().len() == caret.tokens.len() && caret.statement.is_some_and(|own| own.is_head());
        let starts_op = is_result || caret.starts_line() && !caret.awaits_more();
        let Some(head) = caret.head.filter(|head| !starts_op && !head.op_name().text.is_empty()) else {
            return Vec::new();
        };
        let role = self.role(caret);
        if matches!(role, Some(Role::Argument)) {
            return Vec::new();
        }
        let wanted = self.wanted_operand(caret, head, role).unwrap_or_default();
        let is_refused = |value: &Value| wanted.predicate.holds(Subject::Type(&value.ty)) == Some(false);
        let is_valid = |value: &Value| !(wanted.is_certain && is_refused(value)) || value.name == caret.typed();
        let misfit = |value: &Value| {
            let is_other = wanted.ty.as_ref().is_some_and(|wanted| wanted.differs(&value.ty));
            (is_refused(value), is_other, value.ty.is_unknown())
        };
        let item = |value: Value| {
            let ty = Some(value.best_type()).filter(|ty| !ty.is_unknown());
            Completion::new(CompletionKind::Value, value.to_string(), &ty.iter().join(""))
        };
        let mut near = self.values_in_scope(head, caret.typed(), |names| fuzzy::matches(caret.typed(), names));
        if caret.typed().len() > 1 && near.iter().all(|value| value.name != caret.typed()) {
            near.extend(self.value_named(head, caret.typed()));
        }
        let valid = near.into_iter().filter(is_valid);
        valid.sorted_by_cached_key(misfit).map(item).collect()
    }

    /// `None` while the op cannot be read.
    fn role(&self, caret: &Caret<'_>) -> Option<Role> {
        let rest = caret.line_after().bytes().take_while(|byte| is_name_byte(*byte)).count();
        let word = Span { end: caret.word.end + rest as u32, ..caret.word };
        self.analysis.inspect_edited(word, BLANK, |inspection| {
            let read = inspection.ops.iter().filter(|op| op.state == OpState::Read);
            let mut arguments =
                read.clone().flat_map(|op| &op.regions).flat_map(|region| &region.args).chain(&inspection.arguments);
            let operand = read.flat_map(|op| &op.operands).find(|operand| operand.name == BLANK);
            let argument = || arguments.any(|own| own.name == BLANK).then_some(Role::Argument);
            operand.map(|blank| Role::Operand(blank.ty.clone(), usize::from(blank.slot))).or_else(argument)
        })?
    }

    fn wanted_operand(&self, caret: &Caret<'_>, head: Stmt<'_>, role: Option<Role>) -> Option<Wanted> {
        let op = self.inspect_head(head)?;
        let def = self.form_of(&op)?;
        let (count, slot) = caret.operand(|slot| Some(def.operands.get(slot)?.arity));
        let (written, slot) = if let Some(Role::Operand(ty, slot)) = role { (Some(ty), slot) } else { (None, slot) };
        let is_certain = written.is_some() && op.has_slots || is_countable(def);
        let by_signature = || {
            let function =
                || self.inspect_head(self.analysis.enclosing_heads(head.span().at_start()).next()?)?.signature();
            let passed = if def.has(Trait::IsTerminator) { function()?.1 } else { self.callee(caret)?.1 };
            Some(passed.get(count)?.ty.clone())
        };
        let by_first = || {
            let is_alike = def.has(Trait::SameOperandsAndResultType) || def.has(Trait::SameTypeOperands);
            op.operands.first().filter(|_| is_alike && count > 0).map(|first| first.ty.clone())
        };
        let ty = written.filter(|ty| !ty.is_unknown()).or_else(by_signature).or_else(by_first);
        let predicate = def.operands.get(slot).map(|operand| operand.predicate.clone()).unwrap_or_default();
        Some(Wanted { ty, predicate, is_certain })
    }

    /// However far before the op it is defined.
    pub(super) fn value_named(&self, head: Stmt<'_>, name: &str) -> Option<Value> {
        let has_name = |names: &str| {
            let ends_there = |end: usize| !names.as_bytes().get(end).copied().is_some_and(is_name_byte);
            names.match_indices(name).any(|(start, _)| ends_there(start + name.len()))
        };
        self.values_in_scope(head, name, has_name).into_iter().next()
    }

    /// Those before an op whose names fit, nearest first.
    pub(crate) fn values_in_scope(&self, head: Stmt<'_>, typed: &str, fits: impl Fn(&str) -> bool) -> Vec<Value> {
        let budget = Cell::new(MOST_WINDOWS);
        let is_wanted = |window: &Window| budget.get() > 0 && window.text.contains(typed);
        let (mut values, mut inspected) = (Vec::new(), None);
        for (statement, encloses) in self.analysis.outward(head.span().at_start(), is_wanted) {
            let is_label = statement.kind == StatementKind::Label;
            let names = if is_label {
                statement.text()
            } else {
                &statement.text()[..(statement.name_start - statement.start) as usize]
            };
            if encloses || budget.get() > 0 && fits(names) {
                if inspected.take_if(|(window, _)| *window != statement.window.id).is_some() {
                    budget.set(budget.get().saturating_sub(1));
                }
                let (_, inspection) =
                    inspected.get_or_insert_with(|| (statement.window.id, self.analysis.inspect(statement.window.id)));
                let op = inspection.ops.iter().find(|op| op.head == statement.span()).filter(|_| !encloses);
                let arguments = inspection.arguments.iter().filter(|_| encloses || is_label);
                let defined = arguments.chain(op.into_iter().flat_map(|op| &op.results));
                let own = defined.filter(|value| statement.span().contains(value.span) && !value.name.is_empty());
                values.extend(own.filter(|value| fits(&value.name)).take(MOST_ITEMS).cloned());
            }
            if encloses && statement.is_head() && self.analysis.is_isolated(statement) {
                break;
            }
        }
        values.into_iter().unique_by(|value| (value.name.clone(), value.number)).collect()
    }
}
