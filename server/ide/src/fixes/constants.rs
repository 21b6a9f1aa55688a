//! Gives a constant other contents for one of its uses.

use ir::{Attr, Size};
use itertools::Itertools;
use rules::{ConstantChange, Span};

use crate::File;

impl File {
    /// `None` where the constant is not written in a way that can be changed.
    pub(super) fn constant_edits(&self, change: &ConstantChange) -> Option<Vec<(Span, String)>> {
        let document = self.analysis.document();
        let inspection = self.analysis.inspect(change.definition.window);
        let op = inspection.ops.iter().find(|op| op.result().is_some_and(|result| result.span == change.definition))?;
        let attr = op.attrs.iter().find(|attr| Some(&attr.value) == op.results[0].constant())?;
        let text = respelt(document.text(attr.span), &attr.value, &change.values)?;
        if !self.has_other_use(change) {
            return Some(vec![(attr.span, text)]);
        }
        let before = document.text(change.definition.at_end().to(attr.span.at_start()));
        let after = document.text(attr.span.at_end().to(op.head));
        let stem = op.results[0].name.strip_prefix('%').filter(|name| name.starts_with(char::is_alphabetic));
        let name = format!("%{{{}}}", stem.unwrap_or("cst"));
        let copy = format!("{name}{before}{text}{after}\n").replace('\r', "");
        Some(vec![(change.user.at_start(), copy), (change.use_span, name)])
    }

    fn has_other_use(&self, change: &ConstantChange) -> bool {
        let name = self.analysis.document().text(change.definition);
        self.analysis.windows_that_may_use(change.definition).any(|window| {
            let inspection = self.analysis.inspect(window);
            let mut uses = inspection.ops.iter().flat_map(|op| &op.operands).filter(|operand| operand.name == name);
            uses.any(|operand| {
                operand.span != change.use_span
                    && operand.definition.as_ref().is_none_or(|own| own.span == change.definition)
            })
        })
    }
}

/// `written` with other numbers. An alias for elements is spelt out.
fn respelt(written: &str, attr: &Attr, values: &[i64]) -> Option<String> {
    let width = attr.ty().and_then(|ty| ty.element().int_width()).filter(|width| *width < 64);
    if width.is_some_and(|width| values.iter().any(|value| value.unsigned_abs() >> width.saturating_sub(1) > 0)) {
        return None;
    }
    match attr {
        Attr::Elements(elements) => {
            let literal = format!("dense<{}>", nested(values, elements.ty.sizes()?));
            Some(match written.strip_prefix("dense<").and_then(|rest| rest.split_once('>')) {
                Some((_, rest)) => literal + rest,
                None => format!("{literal} : {}", elements.ty),
            })
        }
        Attr::Int(..) if !written.starts_with('#') => {
            Some(format!("{}{}", values.first()?, &written[written.find([' ', ':']).unwrap_or(written.len())..]))
        }
        _ => written.starts_with('[').then(|| format!("[{}]", values.iter().join(", "))),
    }
}

fn nested(values: &[i64], sizes: &[Size]) -> String {
    match sizes.split_first() {
        Some((&Some(rows @ 1..), inner)) if !values.is_empty() => {
            format!(
                "[{}]",
                values.chunks(values.len().div_ceil(rows as usize)).map(|row| nested(row, inner)).join(", ")
            )
        }
        _ => values.iter().join(", "),
    }
}
