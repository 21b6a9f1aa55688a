//! Looks for the one number in an op's attributes that would make it agree with its declared result.

use std::ops::ControlFlow;

use analysis::{Analysis, Bench, Retyping, Stage};
use itertools::Itertools;
use reader::Overlay;
use rules::{Finding, Fix, NamedAttr, Op, Safety};
use syntax::WindowId;

use crate::numbers::{respelt, with_ints};

/// A longer list is data.
const MOST_ENTRIES: usize = 12;
/// Strides, dilations, axes and their like are small, or near to what was written.
const SMALL: std::ops::RangeInclusive<i64> = 0..=8;
const MOST_FIXES: usize = 2;

/// For a result whose sizes are at fault: the least changes of one number, in one or in all entries of an attribute,
/// after which the op has no fault. Attributes for which the op's rule has a fix are left to that.
pub fn other_numbers(analysis: &Analysis, finding: &Finding) -> Vec<Fix> {
    let mut search = Search { analysis, finding, overlay: Overlay::default(), touched: Vec::new(), found: Vec::new() };
    if finding.stale_value().is_none() && finding.fixes.first().is_some_and(|fix| !fix.retypes.is_empty()) {
        analysis.try_window(finding.span.window, &mut search);
    }
    let least = search.found.into_iter().min_set_by_key(|(distance, _)| *distance);
    let edited = || finding.fixes.iter().flat_map(|fix| &fix.edits).map(|(span, _)| *span);
    let is_new = |fix: &Fix| !edited().any(|span| span.contains(fix.edits[0].0) || fix.edits[0].0.contains(span));
    least.into_iter().map(|(_, fix)| fix).filter(is_new).take(MOST_FIXES).collect()
}

struct Search<'a> {
    analysis: &'a Analysis,
    finding: &'a Finding,
    overlay: Overlay,
    touched: Vec<WindowId>,
    /// Each with how far its number is from the written one.
    found: Vec<(u64, Fix)>,
}

/// The lists that differ from `old` in one number, each with by how much.
fn variants(old: &[i64]) -> impl Iterator<Item = (u64, Vec<i64>)> {
    let near = |old: i64| SMALL.chain([old.saturating_sub(1), old.saturating_add(1), old / 2, old.saturating_mul(2)]);
    let distinct = old.iter().copied().unique();
    distinct.flat_map(move |from| {
        near(from).unique().filter(move |to| *to != from && (*to >= 0 || from < 0)).flat_map(move |to| {
            let places = old.iter().positions(|own| *own == from).collect_vec();
            let choices = places.iter().map(|place| vec![*place]).chain([places.clone()]).dedup().collect_vec();
            choices.into_iter().map(move |chosen| {
                let entry = |(place, own): (usize, &i64)| if chosen.contains(&place) { to } else { *own };
                (from.abs_diff(to), old.iter().enumerate().map(entry).collect())
            })
        })
    })
}

impl Search<'_> {
    fn fix(&self, attr: &NamedAttr, values: &[i64]) -> Option<Fix> {
        let text = respelt(self.analysis.document().text(attr.span), &attr.value, values)?;
        let shown = if attr.value.as_int().is_some() { values[0].to_string() } else { format!("{values:?}") };
        Some(Fix::edit(Safety::Suggestion, format!("Change `{}` to {shown}", attr.name), vec![(attr.span, text)]))
    }

    fn probe<'a>(&mut self, op: &mut Op<'a>, index: usize, bench: &mut dyn Bench<'a>) -> Option<()> {
        let attr = op.attrs[index].clone();
        let old = attr.value.ints().filter(|old| old.len() <= MOST_ENTRIES)?;
        // A rule that says nothing has not agreed.
        let is_stated = |own: &rules::Inferred| own.shape.is_some() && own.only_declared.is_empty();
        for (distance, values) in variants(&old) {
            op.attrs[index].value = with_ints(&attr.value, &values)?;
            bench.judge(op);
            if bench.findings().is_empty() && bench.inferred().first().is_some_and(is_stated) {
                self.found.extend(self.fix(&attr, &values).map(|fix| (distance, fix)));
            }
        }
        op.attrs[index] = attr;
        Some(())
    }
}

impl Retyping for Search<'_> {
    fn overlay(&self) -> &Overlay {
        &self.overlay
    }

    fn touched(&mut self) -> &mut Vec<WindowId> {
        &mut self.touched
    }

    fn fit<'a>(&mut self, op: &mut Op<'a>, bench: &mut dyn Bench<'a>) {
        bench.check(op);
        let is_meant = op.results.iter().any(|result| result.at() == self.finding.span) && !op.operands.is_empty();
        if is_meant && bench.stage() != Stage::Head && !bench.findings().is_empty() {
            for index in 0..op.attrs.len() {
                self.probe(op, index, bench);
            }
            bench.judge(op);
        }
    }

    fn checked(&mut self, _: WindowId, _: &[Finding]) -> ControlFlow<()> {
        ControlFlow::Break(())
    }
}
