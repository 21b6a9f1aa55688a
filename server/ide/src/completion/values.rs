//! The values in scope: those of a fitting type first, and of these the nearest.

use std::cell::Cell;
use std::sync::Arc;

use ir::Type;
use itertools::Itertools;
use ods::{Predicate, Subject, Trait};
use rules::{OpState, Span, Value};
use syntax::{StatementKind, Window, is_name_byte};

use super::{Completion, CompletionKind, MOST_ITEMS};
use crate::caret::Caret;
use crate::{File, fuzzy};
use analysis::Stmt;

/// Results are gathered from this many windows that define a fitting name. Arguments always count.
const MOST_WINDOWS: usize = 6;
/// Stands for the operand being typed, in a trial.
const BLANK: &str = "%$";

impl File {
    pub(super) fn value_completions(&self, caret: &Caret<'_>) -> Vec<Completion> {
        let is_result = caret.body().len() == caret.tokens.len() && caret.statement.is_some_and(|own| own.is_head());
        let starts_op = is_result || caret.starts_line() && !caret.awaits_more();
        let Some(head) = caret.head.filter(|head| !starts_op && !head.op_name().text.is_empty()) else {
            return Vec::new();
        };
        let (wanted, predicate) = self.wanted_operand(caret, head).unwrap_or_default();
        let misfit = |value: &Value| {
            let is_other = wanted.as_ref().is_some_and(|wanted| wanted.differs(&value.ty));
            (predicate.holds(Subject::Type(&value.ty)) == Some(false), is_other, value.ty.is_unknown())
        };
        let item = |value: Value| {
            let ty = Some(value.best_type()).filter(|ty| !ty.is_unknown());
            Completion::new(CompletionKind::Value, value.to_string(), &ty.iter().join(""))
        };
        self.values_in_scope(head, caret.typed()).into_iter().sorted_by_cached_key(misfit).map(item).collect()
    }

    /// The type that the operand at the cursor must have, and what the op's definition demands of it.
    fn wanted_operand(&self, caret: &Caret<'_>, head: Stmt<'_>) -> Option<(Option<Type>, Arc<Predicate>)> {
        let op = self.inspect_head(head)?;
        let def = self.form_of(&op)?;
        let (count, slot) = caret.operand(|slot| Some(def.operands.get(slot)?.arity));
        let rest = caret.line_after().bytes().take_while(|byte| is_name_byte(*byte)).count();
        let word = Span { end: caret.word.end + rest as u32, ..caret.word };
        let as_written = self.analysis.inspect_edited(word, BLANK, |inspection| {
            let read = inspection.ops.iter().filter(|op| op.state == OpState::Read);
            let blank = read.flat_map(|op| &op.operands).find(|operand| operand.name == BLANK)?;
            Some((Some(blank.ty.clone()), usize::from(blank.slot)))
        });
        let (written, slot) = as_written.flatten().unwrap_or((None, slot));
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
        let wanted = written.filter(|ty| !ty.is_unknown()).or_else(by_signature).or_else(by_first);
        Some((wanted, def.operands.get(slot).map(|operand| operand.predicate.clone()).unwrap_or_default()))
    }

    /// Those before an op that fit what is typed, nearest first.
    fn values_in_scope(&self, head: Stmt<'_>, typed: &str) -> Vec<Value> {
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
            if encloses || budget.get() > 0 && fuzzy::matches(typed, names) {
                if inspected.take_if(|(window, _)| *window != statement.window.id).is_some() {
                    budget.set(budget.get().saturating_sub(1));
                }
                let (_, inspection) =
                    inspected.get_or_insert_with(|| (statement.window.id, self.analysis.inspect(statement.window.id)));
                let op = inspection.ops.iter().find(|op| op.head == statement.span()).filter(|_| !encloses);
                let arguments = inspection.arguments.iter().filter(|_| encloses || is_label);
                let defined = arguments.chain(op.into_iter().flat_map(|op| &op.results));
                let own = defined.filter(|value| statement.span().contains(value.span) && !value.name.is_empty());
                values.extend(own.filter(|value| fuzzy::matches(typed, &value.name)).take(MOST_ITEMS).cloned());
            }
            if encloses && statement.is_head() && self.analysis.is_isolated(statement) {
                break;
            }
        }
        values.into_iter().unique_by(|value| (value.name.clone(), value.number)).collect()
    }
}
