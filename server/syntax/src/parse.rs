//! Parses a stretch of text into windows, all at once. Two windows whose cut does not hold become one.

use std::ops::Range;

use rayon::prelude::*;

use crate::Window;
use crate::cut::{cut, lead};
use crate::sections::{SectionKind, Sections};

struct Draft {
    range: Range<usize>,
    kind: SectionKind,
    starts_section: bool,
    /// With whether its last statement ends where it does.
    parsed: Option<(Window, bool)>,
}

/// `kind` holds up to the first of `sections`. Also returns whether the last statement ends before `next`, which is the
/// start of the text behind.
pub(crate) fn parse(
    text: &str,
    kind: SectionKind,
    sections: &Sections,
    size: usize,
    next: Option<&str>,
) -> (Vec<Window>, bool) {
    let mut drafts = drafts(text, kind, sections, size);
    for round in 0.. {
        let leads: Vec<_> = (drafts.iter().skip(1))
            .map(|behind| lead(&text[behind.range.clone()]).filter(|_| !behind.starts_section))
            .chain([next])
            .collect();
        drafts.par_iter_mut().zip(leads).filter(|(draft, _)| draft.parsed.is_none()).for_each(|(draft, next)| {
            draft.parsed = Some(Window::parse(&text[draft.range.clone()], draft.kind, next));
        });
        let count = drafts.len();
        drafts = merged(drafts, 1 << round.min(usize::BITS - 1));
        if drafts.len() == count {
            break;
        }
    }
    let ends_there = drafts.last().is_none_or(|last| matches!(last.parsed, Some((_, true))));
    let window = |Draft { kind, starts_section, parsed, .. }| {
        Some(Window { starts_section, starts_dump: starts_section && kind == SectionKind::Dump, ..parsed?.0 })
    };
    (drafts.into_iter().filter_map(window).collect(), ends_there)
}

fn drafts(text: &str, kind: SectionKind, sections: &Sections, size: usize) -> Vec<Draft> {
    let lead_in = sections.first().is_none_or(|(at, _)| *at > 0).then_some((0, kind, false));
    let starts = lead_in.into_iter().chain(sections.iter().map(|&(at, kind)| (at, kind, true)));
    let ends = sections.iter().map(|(at, _)| *at).filter(|at| *at > 0).chain([text.len()]);
    let of_section = |((start, kind, starts_section), end): ((usize, SectionKind, bool), usize)| {
        let size = if kind == SectionKind::Prose { usize::MAX } else { size };
        cut(&text[start..end], size).into_iter().map(move |own| Draft {
            starts_section: starts_section && own.start == 0,
            range: start + own.start..start + own.end,
            kind,
            parsed: None,
        })
    };
    starts.zip(ends).flat_map(of_section).collect()
}

/// A window that runs on takes in up to `reach` others. Doubling that keeps a long run of wrong guesses linear.
fn merged(drafts: Vec<Draft>, reach: usize) -> Vec<Draft> {
    let (mut kept, mut wanted) = (Vec::<Draft>::with_capacity(drafts.len()), 0);
    for draft in drafts {
        match kept.last_mut().filter(|_| wanted > 0 && !draft.starts_section) {
            Some(last) => (last.range.end, last.parsed, wanted) = (draft.range.end, None, wanted - 1),
            None => {
                wanted = if matches!(draft.parsed, Some((_, false))) { reach } else { 0 };
                kept.push(draft);
            }
        }
    }
    kept
}
