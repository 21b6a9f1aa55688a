//! "Did you mean" for values, symbols and aliases. What is in scope is looked up on request, as for completion.

use rules::{Finding, Fix, Safety, closest, codes};

use crate::File;

/// Shorter names, with their sigil, are all near one another.
const SHORTEST: usize = 5;

impl File {
    pub(super) fn name_fix(&self, finding: &Finding) -> Option<Fix> {
        let written = self.analysis.document().text(finding.span);
        let is_undefined = [codes::UNDEFINED_VALUE.code, codes::ALIAS.code].contains(&finding.code);
        ((is_undefined || written.starts_with('@')) && written.len() >= SHORTEST).then_some(())?;
        let in_scope = self.completions(self.analysis.range(finding.span).start + 1).items;
        let meant = closest(written, in_scope.iter().map(|item| item.text.as_str()))?;
        // Another number is another value, not a slip.
        let stem = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
        (stem(meant) != stem(written)).then(|| {
            Fix::edit(Safety::Suggestion, format!("Change to {meant}"), vec![(finding.span, meant.to_owned())])
        })
    }
}
