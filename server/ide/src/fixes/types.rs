//! Changes of type that run against the flow of values, or that may succeed only in part.

use ir::Type;
use rewrite::Carried;
use rules::{Finding, Span};

use crate::File;

/// Carries as many of the changes as fit together, preferring earlier ones.
pub(super) fn most_without_conflict<T: Clone>(changes: &[T], carry: impl Fn(&[T]) -> Carried) -> Carried {
    /// Each trial checks all that the changes reach.
    const MOST_TRIALS: usize = 256;
    let (mut accepted, mut best, mut pending) = (Vec::new(), Carried::default(), vec![changes]);
    for _ in 0..MOST_TRIALS {
        let Some(part) = pending.pop().filter(|part| !part.is_empty()) else { break };
        let trial = [accepted.as_slice(), part].concat();
        let carried = carry(&trial);
        if carried.conflicts.is_empty() {
            (accepted, best) = (trial, carried);
        } else if part.len() > 1 {
            let (earlier, later) = part.split_at(part.len() / 2);
            pending.extend([later, earlier]);
        }
    }
    best
}

/// Whether the finding is a call's, against one of these types of a signature.
pub(super) fn is_call_against(finding: &Finding, types: &[(Span, Type)]) -> bool {
    let changes_one = |(span, _): &(Span, Type)| types.iter().any(|(other, _)| other == span);
    finding.fixes.iter().any(|fix| !fix.redefine.is_empty()) && finding.fixes[0].retypes.iter().any(changes_one)
}

impl File {
    /// Where a change reaches the arguments of a function, changes what its callers pass too.
    pub(super) fn carry_to_callers(
        &self,
        mut retypes: Vec<(Span, Type)>,
        carry: impl Fn(&[(Span, Type)]) -> Carried,
    ) -> Carried {
        loop {
            let carried = carry(&retypes);
            let calls = carried.conflicts.iter().filter(|finding| is_call_against(finding, &retypes));
            let sources = calls
                .flat_map(|call| &call.fixes)
                .filter_map(|fix| rewrite::sources_of(&self.analysis, &fix.redefine))
                .flatten();
            let more: Vec<_> = sources.filter(|(span, _)| retypes.iter().all(|(other, _)| other != span)).collect();
            if more.is_empty() {
                return carried;
            }
            retypes.extend(more);
        }
    }
}
