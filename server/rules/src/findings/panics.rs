//! A bug in the code for one op costs only that op.

use std::panic::{AssertUnwindSafe, catch_unwind};

use syntax::Span;

use crate::{Constraint, Finding, Severity};

/// No text breaks this, so the manual has no page for it.
pub const INTERNAL: Constraint =
    Constraint { code: "internal", severity: Severity::Warning, summary: "The op could not be checked." };

/// The panic has logged its cause to standard error by the time that it becomes a finding.
pub fn catching_panics<T>(op: Span, work: impl FnOnce() -> T) -> Result<T, Box<Finding>> {
    let message = "this op is not checked, because of a bug in mlir-analyzer: its log has the cause";
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| Finding::new(INTERNAL, op, message).into())
}
