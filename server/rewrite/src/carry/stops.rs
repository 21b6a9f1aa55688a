//! The places where a change raises no finding only because nothing is known of them.

use analysis::{Analysis, Bench, Stage, lex};
use ods::Trait;
use rules::{Finding, Op, Value, codes};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use syntax::{RegionId, Span};

use super::follow::Follower;
use crate::written::is_checked;

impl Follower<'_> {
    pub fn look_for_stop(&mut self, op: &Op<'_>, bench: &dyn Bench<'_>) {
        if bench.stage() == Stage::Head {
            return;
        }
        self.note_signature(op);
        let reason = if !is_checked(op) {
            self.retyped_value(op).map(|value| format!("{} is not checked, and may not take {value}", op.name))
        } else if bench.parent().is_opaque && op.has_trait(Trait::IsTerminator) {
            let parent = &bench.parent().name;
            self.retyped_value(op).map(|value| format!("{parent} is not checked, and may not take {value}"))
        } else {
            self.uninferred_result(op, bench)
                .map(|result| format!("no rule of {} says what becomes of {result}", op.name))
        };
        match reason {
            Some(reason) => drop(self.stops.insert(op.span, Finding::new(codes::USE_TYPE, op.span, reason))),
            None if self.stops.is_empty() => {}
            None => drop(self.stops.remove(&op.span)),
        }
    }

    /// The first value of the op that has another type than it had, with that type.
    fn retyped_value(&mut self, op: &Op<'_>) -> Option<String> {
        let inspection = self.written.window(op.span.window);
        let before = inspection.ops.iter().find(|other| other.span == op.span)?;
        let mut pairs = op.operands.iter().zip(&before.operands).chain(op.results.iter().zip(&before.results));
        let is_rewritten = |value: &Value| value.type_span.is_some_and(|span| self.changes.replaced(span).is_some());
        let (value, _) = pairs.find(|(now, before)| now.ty != before.ty || is_rewritten(now))?;
        Some(format!("{value} as {}", value.ty))
    }

    /// A result that keeps its sizes, though an operand has others and nothing ties the two.
    fn uninferred_result<'o>(&self, op: &'o Op<'_>, bench: &dyn Bench<'_>) -> Option<&'o Value> {
        op.entry.filter(|entry| entry.rule.is_none() && entry.original.is_none() && self.hook_of(op).is_none())?;
        let replaced = |value: &Value| self.changes.replaced(value.type_span?);
        op.operands.iter().find(|operand| replaced(operand).is_some_and(|old| old.shape_clashes(&operand.ty)))?;
        let is_open = |(index, result): &(usize, &Value)| {
            let is_inferred = bench.inferred().get(*index).is_some_and(|inferred| inferred.shape.is_some());
            result.ty.sizes().is_some_and(|sizes| sizes.iter().any(Option::is_some))
                && !is_inferred
                && replaced(result).is_none()
        };
        op.results.iter().enumerate().find(is_open).map(|(_, result)| result)
    }

    fn note_signature(&mut self, op: &Op<'_>) {
        let spans = op.signature_spans.iter().flat_map(|spans| spans.0.iter().chain(&spans.1));
        for span in spans.filter(|span| self.changes.replaced(**span).is_some()) {
            let name = op.attr("sym_name").and_then(ir::Attr::as_str);
            self.signatures.extend(name.map(|name| (*span, name.into())));
        }
    }
}

/// For each symbol that an unchecked op mentions: why its signature cannot be known to change safely.
pub(super) fn unchecked_mentions(analysis: &Analysis) -> FxHashMap<(RegionId, SmolStr), Finding> {
    let mut mentions = FxHashMap::default();
    let has_unchecked = !analysis.coverage().unchecked.is_empty();
    for window in analysis.document().windows().iter().filter(|window| has_unchecked && window.text.contains('@')) {
        let inspection = analysis.inspect(window.id);
        for op in inspection.ops.iter().filter(|op| !is_checked(op) && op.head.window == window.id) {
            for token in lex(window, op.head) {
                let Some(name) = token.text.strip_prefix('@').map(|name| name.trim_matches('"')) else { continue };
                let reason = format!("{} is not checked, and may rely on the signature of @{name}", op.name);
                let stop = || Finding::new(codes::USE_TYPE, op.span, reason);
                mentions.entry((section_of(analysis, op.span), name.into())).or_insert_with(stop);
            }
        }
    }
    mentions
}

pub(super) fn section_of(analysis: &Analysis, span: Span) -> RegionId {
    analysis.nesting().layout(span.window).open[0]
}
