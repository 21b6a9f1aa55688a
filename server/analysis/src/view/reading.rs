//! What reading alone shows, before any name is resolved or any rule has run.

use reader::{Action, Context, read_window};
use rules::{Finding, Severity, Span, codes};
use syntax::Window;

use crate::Analysis;

impl Analysis {
    /// Where each op starts whose first token is in this window, in order; or the window's first error of syntax.
    pub fn op_starts(&self, window: &Window) -> Result<Vec<u32>, Box<Finding>> {
        let (registry, aliases) = (self.registry(), self.aliases_of(window.id));
        let read =
            read_window(registry, Context::new(registry, aliases, None), window, self.nesting().layout(window.id));
        let is_own = |span: Span| span.window == window.id;
        let of_action = |action: &Action| match action {
            Action::Stray(fault) => vec![fault.clone()],
            Action::Label(label) => label.faults.clone(),
            Action::Leave { unclosed: Some(brace), .. } => {
                vec![Finding::new(codes::SYNTAX, *brace, "this `{` is never closed")]
            }
            _ => Vec::new(),
        };
        let of_aliases = aliases.findings.iter().filter(|fault| window.has_aliases && is_own(fault.span));
        let of_ops = read.ops.iter().flat_map(|op| &op.faults);
        let faults = of_ops.chain(of_aliases).cloned().chain(read.actions.iter().flat_map(of_action));
        let is_syntax = |fault: &Finding| {
            fault.severity == Severity::Error && [codes::SYNTAX.code, codes::LIMIT.code].contains(&fault.code)
        };
        match faults.filter(is_syntax).min_by_key(|fault| fault.span.start) {
            Some(fault) => Err(fault.into()),
            None => Ok(read.ops.iter().filter(|op| is_own(op.head)).map(|op| op.head.start).collect()),
        }
    }
}
