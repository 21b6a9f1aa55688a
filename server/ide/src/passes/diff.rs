//! Which lines of a dump are those of the state before it.

use std::time::{Duration, Instant};

use analysis::{Analysis, Name, NameKind};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffOp};

use super::lines::{Line, Source};

/// Past this, the diff is still right, but longer than it need be.
const PATIENCE: Duration = Duration::from_secs(5);
const CONTEXT: usize = 3;
/// A longer alias is not spelt out.
const LONGEST_ALIAS: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DumpDiff {
    /// A line that was only renumbered reads here as it does in `after`.
    pub before: String,
    pub after: String,
    /// Without the two lines that name files. Empty where nothing has changed.
    pub unified: String,
}

/// The places of the lines that read the same on both sides, rising.
pub(super) fn matches(old: &[&Line<'_>], new: &[&Line<'_>]) -> Vec<(usize, usize)> {
    // Leaving out what the other side lacks keeps a lowering from costing the square of its size.
    let shared = |own: &[&Line<'_>], other: &[&Line<'_>]| -> (Vec<usize>, Vec<u64>) {
        let hashes: FxHashSet<_> = other.iter().map(|line| line.hash).collect();
        own.iter().map(|line| line.hash).enumerate().filter(|(_, hash)| hashes.contains(hash)).unzip()
    };
    let ((old_places, old_hashes), (new_places, new_hashes)) = (shared(old, new), shared(new, old));
    let deadline = Some(Instant::now() + PATIENCE);
    let steps = similar::capture_diff_slices_deadline(Algorithm::Myers, &old_hashes, &new_hashes, deadline);
    let equal = steps.iter().filter(|step| matches!(step, DiffOp::Equal { .. }));
    let pairs = equal.flat_map(|step| step.old_range().zip(step.new_range()));
    pairs.map(|(old, new)| (old_places[old], new_places[new])).collect()
}

/// Of the matches, those whose operands come from the same ops, or from ops that took the place of those.
fn unchanged(old: &[&Line<'_>], new: &[&Line<'_>]) -> Vec<(usize, usize)> {
    let mut pairs = matches(old, new);
    let (mut successor, mut is_kept) = (vec![None; old.len()], vec![false; new.len()]);
    pairs.iter().for_each(|&(before, after)| (successor[before], is_kept[after]) = (Some(after), true));
    pairs.retain(|&(before, after)| {
        let definer =
            |line: usize, source: &Source| source.and_then(|(up, place)| Some((line.checked_sub(up as usize)?, place)));
        old[before].sources.iter().zip(&new[after].sources).all(|(a, b)| {
            match definer(before, a).zip(definer(after, b)) {
                Some(((a, a_place), (b, b_place))) => {
                    let is_alike = |own: usize| new[own].hash == new[b].hash && new[own].sources.is_empty();
                    successor[a].map_or(!is_kept[b], |own| a_place == b_place && (own == b || is_alike(own)))
                }
                None => true,
            }
        })
    });
    pairs
}

/// A line that has changed may differ only in what its aliases stand for, so it spells them out.
fn spelt_out(analysis: &Analysis, line: &Line<'_>) -> String {
    let (tokens, document) = (line.statement.tokens(), analysis.document());
    let (mut text, mut rest) = (String::new(), line.statement.span());
    for (index, token) in tokens.iter().enumerate() {
        let is_alias =
            Name::of(&tokens, index).is_some_and(|own| matches!(own.kind, NameKind::AttrAlias | NameKind::TypeAlias));
        let value =
            analysis.alias(token.span.window, token.text).filter(|_| is_alias).map(|own| document.text(own.value_span));
        if let Some(value) = value.filter(|value| value.len() <= LONGEST_ALIAS && !value.starts_with("loc")) {
            text.extend([document.text(rules::Span { end: token.span.start, ..rest }), value]);
            rest.start = token.span.end;
        }
    }
    text + document.text(rest)
}

/// One line of text for each, indented by its depth.
fn texts(analysis: &Analysis, lines: &[&Line<'_>], is_unchanged: impl Fn(usize) -> bool) -> Vec<String> {
    let mut depth = 0usize;
    let text = |(place, line): (usize, &&Line<'_>)| {
        let statement = line.statement;
        depth = depth.saturating_sub(usize::from(statement.is_tail()));
        let indent = "  ".repeat(depth.saturating_sub(usize::from(!statement.is_head() && !statement.is_tail())));
        depth += usize::from(statement.opens_region);
        let text = if is_unchanged(place) { statement.text().to_owned() } else { spelt_out(analysis, line) };
        format!("{indent}{}\n", text.lines().map(str::trim).join(" "))
    };
    lines.iter().enumerate().map(text).collect()
}

pub(super) fn diff(analysis: &Analysis, old: &[&Line<'_>], new: &[&Line<'_>]) -> DumpDiff {
    let pairs = unchanged(old, new);
    let mut before = texts(analysis, old, |place| pairs.binary_search_by_key(&place, |pair| pair.0).is_ok());
    let after = texts(analysis, new, |place| pairs.binary_search_by_key(&place, |pair| pair.1).is_ok());
    pairs.iter().for_each(|&(old, new)| before[old].clone_from(&after[new]));
    let mut unified = String::new();
    for hunk in similar::group_diff_ops(steps(&pairs, (old.len(), new.len())), CONTEXT) {
        unified += &format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&hunk));
        for change in hunk.iter().flat_map(|step| step.iter_changes(&before, &after)) {
            unified += &format!("{}{}", change.tag(), change.value_ref());
        }
    }
    DumpDiff { before: before.concat(), after: after.concat(), unified }
}

fn steps(pairs: &[(usize, usize)], ends: (usize, usize)) -> Vec<DiffOp> {
    let runs = pairs.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b).map(|run| (run[0], run.len()));
    let (mut steps, mut next) = (Vec::new(), (0, 0));
    for ((old, new), len) in runs.chain([(ends, 0)]) {
        let gap =
            DiffOp::Replace { old_index: next.0, old_len: old - next.0, new_index: next.1, new_len: new - next.1 };
        steps.extend((next != (old, new)).then_some(gap));
        steps.extend((len > 0).then_some(DiffOp::Equal { old_index: old, new_index: new, len }));
        next = (old + len, new + len);
    }
    steps
}
