//! Hints behind the names of results, where inference knows more than the text.

use std::ops::Range;

use itertools::Itertools;
use rules::Op;

use crate::File;
use crate::inference::Known;
use crate::markdown::shortened;
use analysis::affordable;

const LONGEST_LABEL: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlayHint {
    pub offset: usize,
    pub label: String,
}

impl File {
    /// In the order of the text.
    pub fn inlay_hints(&self, range: Range<usize>) -> Vec<InlayHint> {
        let mut hints = Vec::new();
        for window in affordable(self.analysis.windows_in(&range)) {
            let shared = &self.analysis.nesting().layout(window.id).shared_ops;
            let is_shared = |op: &Op<'_>| {
                let mut heads = shared.iter().map(|pieces| &pieces[0]);
                heads.any(|head| head.window.span_of(&head.window.statements[head.statement as usize]) == op.head)
            };
            let ops = self.analysis.inspect(window.id).ops.into_iter();
            for op in ops.filter(|op| op.head.window == window.id && !op.results.is_empty()) {
                let whole =
                    is_shared(&op).then(|| self.inspect_op(self.analysis.statement_at(op.head.at_start())?)).flatten();
                hints.extend(self.result_hints(&whole.unwrap_or(op)));
            }
        }
        hints.retain(|hint| range.start <= hint.offset && hint.offset <= range.end);
        hints.sort_by_key(|hint| hint.offset);
        hints
    }

    fn result_hints(&self, op: &Op<'_>) -> Vec<InlayHint> {
        let results = Known::results(op).filter(|result| !result.value.name.is_empty()).collect_vec();
        let hint = |group: &[Known<'_>]| {
            let name = group[0].value.span;
            let (span, label) = match group {
                [only] if only.value.number.is_none() => (name, label(only)?),
                _ if !group.iter().any(knows_more) => return None,
                _ => {
                    // Behind the count of `%0:2`.
                    let head = self.analysis.statement_at(name)?.tokens();
                    let count = head.iter().skip_while(|token| token.span != name).nth(2)?;
                    (count.span, format!(": {}", group.iter().take(LONGEST_LABEL).map(Known::brief).join(", ")))
                }
            };
            Some(InlayHint { offset: self.analysis.range(span).end, label: shortened(&label, LONGEST_LABEL) })
        };
        results.chunk_by(|a, b| a.value.span == b.value.span).filter_map(hint).collect()
    }
}

/// A type that is wrong has its diagnostic instead.
fn knows_more(result: &Known<'_>) -> bool {
    let (ty, declared) = (result.ty(), &result.value.ty);
    !ty.shape_clashes(declared) && (ty.sizes() != declared.sizes() || result.symbolic_shape().is_some())
}

fn label(result: &Known<'_>) -> Option<String> {
    if knows_more(result) {
        return Some(format!(": {}", result.brief()));
    }
    let ints = result.value.facts.as_ref().filter(|facts| facts.constant.is_none())?.ints.as_ref()?;
    let is_news = |dim: &ir::Dim| !dim.is_unknown() && dim.as_symbol().is_none_or(|own| own.name != result.value.name);
    ints.iter().any(is_news).then(|| result.ints()).flatten().map(|ints| format!(" ({ints})"))
}
