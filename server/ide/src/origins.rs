//! Traces sizes that cannot agree back to the ops that made them.

use std::collections::HashMap;
use std::rc::Rc;

use analysis::Inspection;
use ir::Dim;
use itertools::Itertools;
use rules::{Finding, Measure, Op, Span, Value};
use syntax::WindowId;

use crate::File;

/// Tracing reads windows again, so only the first clashes of a file get it.
const MOST_TRACED: usize = 16;
/// For each of the two sizes.
const MOST_STEPS: usize = 64;
const MOST_LINKS: usize = 4;

impl File {
    /// The links of a finding. Those that tell how a size came about take the place of those that only state it.
    pub(crate) fn links(&self, finding: &Finding) -> Vec<(Span, String)> {
        let traced = || self.analysis.findings().filter(|other| !other.clashing.is_empty()).take(MOST_TRACED);
        if finding.clashing.is_empty() || !traced().any(|other| other.span == finding.span) {
            return finding.links.clone();
        }
        let mut trace = Trace { file: self, inspections: HashMap::new(), links: Vec::new() };
        for &(operand, measure) in &finding.clashing {
            trace.follow(operand, measure);
        }
        trace.links.into_iter().chain(finding.links.iter().cloned()).unique_by(|(span, _)| *span).collect()
    }
}

struct Trace<'a> {
    file: &'a File,
    inspections: HashMap<WindowId, Rc<Inspection<'a>>>,
    links: Vec<(Span, String)>,
}

impl<'a> Trace<'a> {
    fn inspect(&mut self, window: WindowId) -> Rc<Inspection<'a>> {
        self.inspections.entry(window).or_insert_with(|| self.file.analysis.inspect(window).into()).clone()
    }

    fn follow(&mut self, operand: Span, measure: Measure) {
        let (first, mut next) = (self.links.len(), Some((operand, measure)));
        for _ in 0..MOST_STEPS {
            next = next.and_then(|(operand, measure)| self.step(operand, measure));
        }
        self.links.truncate(first + MOST_LINKS);
    }

    /// Goes from a use to its definition, and returns the operand there that the size comes from.
    fn step(&mut self, used_at: Span, measure: Measure) -> Option<(Span, Measure)> {
        let here = self.inspect(used_at.window);
        let used = here.ops.iter().flat_map(|op| &op.operands).find(|operand| operand.span == used_at)?;
        let defined_at = used.definition.as_ref()?.span;
        // An op is judged in the window where it ends.
        let head = self.file.analysis.statement_at(defined_at).filter(|_| used.producer() != Some(""));
        let end = head.and_then(|head| Some(self.file.analysis.pieces(head).last()?.window.id));
        let there = self.inspect(end.unwrap_or(defined_at.window));
        let is_meant =
            |value: &Value| value.span == defined_at && value.number.unwrap_or(0) == used.number.unwrap_or(0);
        let definer = there.ops.iter().find_map(|op| Some((op, op.results.iter().position(is_meant)?)));
        let defined =
            definer.map(|(op, index)| &op.results[index]).or(there.arguments.iter().find(|arg| is_meant(arg)))?;

        let size = defined.measure(measure);
        let mut symbols = size.symbols();
        for (_, equality) in here.equalities.iter().filter(|(at, _)| *at == used_at) {
            if symbols.contains(&&equality.symbol) {
                symbols.extend(equality.value.symbols());
                let label = format!("from this {} on, {} is {}", equality.implied_by, equality.symbol, equality.value);
                self.links.push((equality.span, label));
            }
        }

        let subject = match measure {
            Measure::Axis(axis) => format!("axis {axis} of {defined}"),
            Measure::Content(index) if defined.rank() > Some(0) => format!("element {index} of {defined}"),
            Measure::Content(_) => defined.to_string(),
        };
        let is_declared = matches!(measure, Measure::Axis(axis) if defined.ty.shape()?.get(axis)?.value().is_some());
        let Some((op, index)) = definer.filter(|_| !is_declared) else {
            let label =
                if size.is_symbolic() { format!("{size} comes from here") } else { format!("{subject} is {size}") };
            self.links.push((defined_at, label));
            return None;
        };
        let derived = derivation(op, index, measure).filter(|derived| !derived.is_unknown()).unwrap_or(&size);
        // A computed number may equal that of an operand by chance.
        let is_new = size.value().is_some() && derived.is_computed();
        source(op, |own| !is_new && own.same(&size) == Some(true)).or_else(|| {
            self.links.push((defined_at, format!("{} makes {subject}: {}", op.name, derived.explained())));
            let is_part = |own: &Dim| own.is_symbolic() && own.symbols().iter().all(|symbol| symbols.contains(symbol));
            source(op, is_part)
        })
    }
}

fn derivation<'o>(op: &'o Op<'_>, result: usize, measure: Measure) -> Option<&'o Dim> {
    let inferred = op.inferred.get(result)?;
    match measure {
        Measure::Axis(axis) => inferred.shape.as_ref()?.get(axis),
        Measure::Content(index) => inferred.ints.as_ref()?.get(index),
    }
}

fn source(op: &Op<'_>, fits: impl Fn(&Dim) -> bool) -> Option<(Span, Measure)> {
    op.operands.iter().find_map(|operand| Some((operand.span, operand.measures().find(|(_, own)| fits(own))?.0)))
}
