//! A model at other sizes.

use rewrite::Specialization;

use crate::{Diagnostic, File, Severity, TextEdit};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// What was asked for does not fit the file.
    Request(String),
    /// The errors that the file has, or else the places that cannot take the new sizes.
    Conflicts(Vec<Diagnostic>),
}

impl File {
    /// The edits that give a function's arguments other sizes, and make each `?` static that follows from them.
    pub fn specialize(&self, wanted: &Specialization) -> Result<Vec<TextEdit>, Refusal> {
        let mut errors = self.diagnostics();
        errors.retain(|diagnostic| diagnostic.severity == Severity::Error);
        if !errors.is_empty() {
            return Err(Refusal::Conflicts(errors));
        }
        match rewrite::specialize(&self.analysis, wanted) {
            Ok(carried) => Ok(self.text_edits(&carried.edits, &carried.retypes)),
            Err(rewrite::Refusal::Request(message)) => Err(Refusal::Request(message)),
            Err(rewrite::Refusal::Conflicts(conflicts)) => {
                let as_error = |conflict| Diagnostic { severity: Severity::Error, ..self.diagnostic(conflict) };
                Err(Refusal::Conflicts(conflicts.iter().map(as_error).collect()))
            }
        }
    }
}
