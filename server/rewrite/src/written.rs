//! The ops of a file as it is written, found by where they stand.

use std::collections::VecDeque;
use std::rc::Rc;

use analysis::{Analysis, Inspection};
use rules::{Op, Value};
use syntax::{Span, WindowId};

/// Questions keep to a few windows at a time, and the ops of a whole file would take many times its size.
const WINDOWS_KEPT: usize = 16;

pub(crate) struct Written<'a> {
    pub analysis: &'a Analysis,
    /// The latest first.
    recent: VecDeque<(WindowId, Rc<Inspection<'a>>)>,
}

impl<'a> Written<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        Written { analysis, recent: VecDeque::new() }
    }

    pub fn window(&mut self, window: WindowId) -> Rc<Inspection<'a>> {
        let kept = self.recent.iter().position(|(own, _)| *own == window).and_then(|at| self.recent.remove(at));
        let inspection = kept.map_or_else(|| Rc::new(self.analysis.inspect(window)), |(_, inspection)| inspection);
        self.recent.truncate(WINDOWS_KEPT - 1);
        self.recent.push_front((window, inspection.clone()));
        inspection
    }
}

/// The argument or the only result that is named at `name`, and the op that gives it.
pub(crate) fn defined_at<'i, 'a>(
    inspection: &'i Inspection<'a>,
    name: Span,
) -> Option<(&'i Value, Option<&'i Op<'a>>)> {
    let op = inspection.ops.iter().find(|op| matches!(op.results.as_slice(), [result] if result.span == name));
    let value = op.and_then(Op::result).or_else(|| inspection.arguments.iter().find(|own| own.span == name))?;
    Some((value, op))
}

pub(crate) fn is_checked(op: &Op<'_>) -> bool {
    op.is_checked()
}
