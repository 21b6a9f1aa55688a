//! "Did you mean".

use syntax::Span;

use crate::{Finding, Fix, Safety};

/// The candidate that `written` is most likely a slip for.
pub fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = written.len().div_ceil(4).min(3);
    let lower = written.to_lowercase();
    let near = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(written.len()) <= tolerance);
    let scored = near.map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate));
    scored.filter(|(distance, _)| *distance <= tolerance).min().map(|(_, candidate)| candidate)
}

/// The end of a message about a name that does not exist. It is empty if none is close.
pub fn did_you_mean<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    closest(written, candidates).map_or_else(String::new, |meant| format!(": did you mean `{meant}`?"))
}

/// Adds the question to the message, and the fix that writes `meant` at `span`.
pub fn suggest(mut finding: Finding, span: Span, meant: Option<&str>) -> Finding {
    if let Some(meant) = meant {
        finding.message += &format!(": did you mean `{meant}`?");
        finding.fix(Fix::edit(Safety::Suggestion, format!("Change to {meant}"), vec![(span, meant.to_owned())]));
    }
    finding
}
