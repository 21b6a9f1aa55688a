use std::ops::Range;
use std::sync::Arc;

use crate::cut::lead;
use crate::parse::parse;
use crate::sections::{self, Basis, SectionKind, Sections};
use crate::weights::Elision;
use crate::{Span, Window, WindowId, WindowSize, outline};

/// The whole text of a file, which a document keeps only in elided form.
pub trait Text {
    fn slice(&self, range: Range<usize>) -> String;
}

impl Text for &str {
    fn slice(&self, range: Range<usize>) -> String {
        self[range].to_owned()
    }
}

/// A file as windows. There is always at least one.
#[derive(Clone, Debug)]
pub struct Document {
    windows: Vec<Arc<Window>>,
    /// The file offset of each window, and last the file's length.
    starts: Vec<usize>,
    /// By id, the place of each window in `windows`.
    positions: Vec<u32>,
    free_ids: Vec<WindowId>,
    revisions: u64,
    size: WindowSize,
    basis: Basis,
}

impl Document {
    pub fn new(text: &str, size: WindowSize) -> Document {
        let (sections, basis) = sections::split(text);
        let mut document = Document {
            windows: Vec::new(),
            starts: vec![0],
            positions: Vec::new(),
            free_ids: Vec::new(),
            revisions: 0,
            size,
            basis,
        };
        document.replace(0..0, parse(text, SectionKind::Source, &sections, size.0, None).0);
        document
    }

    pub fn windows(&self) -> &[Arc<Window>] {
        &self.windows
    }

    pub fn window_size(&self) -> WindowSize {
        self.size
    }

    pub fn position(&self, id: WindowId) -> usize {
        self.positions[id.0 as usize] as usize
    }

    pub fn window(&self, id: WindowId) -> &Arc<Window> {
        &self.windows[self.position(id)]
    }

    /// One more than the greatest window id.
    pub fn id_count(&self) -> usize {
        self.positions.len()
    }

    pub fn file_length(&self) -> usize {
        self.starts[self.windows.len()]
    }

    /// The text of a span, with weights elided.
    pub fn text(&self, span: Span) -> &str {
        &self.window(span.window).text[span.range()]
    }

    pub fn file_range(&self, span: Span) -> Range<usize> {
        let position = self.position(span.window);
        let in_file = |offset: u32| self.starts[position] + self.windows[position].to_file_offset(offset as usize);
        in_file(span.start)..in_file(span.end)
    }

    /// The empty span at a file offset.
    pub fn locate(&self, offset: usize) -> Span {
        let offset = offset.min(self.file_length());
        let position = self.position_at(offset);
        let window = &self.windows[position];
        let within = window.to_text_offset(offset - self.starts[position]);
        window.span(within..within)
    }

    fn position_at(&self, offset: usize) -> usize {
        (self.starts.partition_point(|&start| start <= offset) - 1).min(self.windows.len() - 1)
    }

    /// Follows an edit that put `inserted` in the place of `range` and so gave `after`.
    /// Returns the windows that are gone, and the positions of those that took their place.
    pub fn edit(&mut self, range: Range<usize>, inserted: &str, after: &dyn Text) -> (Vec<Arc<Window>>, Range<usize>) {
        let mut touched = self.position_at(range.start)..self.position_at(range.end) + 1;
        if let Some(window) = self.edit_beside_weights(&touched, &range, inserted) {
            return self.replace(touched, vec![window]);
        }
        let moved = |offset: usize| offset - range.len() + inserted.len();
        let mut text = after.slice(self.starts[touched.start]..moved(self.starts[touched.end]));
        let sections = self.may_split_otherwise(&touched, &text).then(|| {
            let (sections, basis) = sections::split(&after.slice(0..moved(self.file_length())));
            self.basis = basis;
            sections
        });
        let mut widened = touched.clone();
        if let Some(sections) = &sections {
            self.cover_changed_sections(&mut widened, sections, moved);
        }
        loop {
            let (start, end) = (self.starts[widened.start], moved(self.starts[widened.end]));
            if std::mem::replace(&mut touched, widened.clone()) != widened {
                text = after.slice(start..end);
            }
            let (kind, own) = match &sections {
                Some(sections) => sections_within(sections, start..end),
                None => self.kept_sections(&touched, |at| if at <= range.start { at } else { moved(at) }),
            };
            // The range grows until both of its ends hold.
            if touched.start > 0 && own.first().is_none_or(|(at, _)| *at > 0) && !self.may_follow(touched.start, &text)
            {
                widened.start -= 1;
                continue;
            }
            let size = if text.len() > 2 * self.size.0 { self.size.0 } else { usize::MAX };
            match parse(&text, kind, &own, size, self.lead_of(touched.end)) {
                (windows, true) => return self.replace(touched, windows),
                (_, false) => widened.end = self.windows.len().min(widened.end + touched.len()),
            }
        }
    }

    /// The start of the window at this position, unless that starts a section.
    fn lead_of(&self, position: usize) -> Option<&str> {
        let window = self.windows.get(position).filter(|window| !window.starts_section)?;
        lead(&window.text)
    }

    /// Whether a window with this text may stand at this position, behind the one before it as it is.
    fn may_follow(&self, position: usize, text: &str) -> bool {
        let (before, next) = (&self.windows[position - 1], lead(text));
        next.is_some()
            && before.kind != SectionKind::Prose
            && (next == self.lead_of(position) || {
                let (statements, ends_there) = outline::statements(&before.text, next);
                ends_there && *statements == *before.statements
            })
    }

    fn may_split_otherwise(&self, touched: &Range<usize>, text: &str) -> bool {
        let old = || self.windows[touched.clone()].iter().map(|window| &*window.text);
        let opens = |text| sections::braces(text).map(|(_, opens)| opens);
        let next_starts_section = self.windows.get(touched.end).is_some_and(|next| next.starts_section);
        self.basis == Basis::AnyLine
            || next_starts_section
            || old().chain([text]).any(sections::has_directives)
            || self.basis == Basis::Braces && !old().flat_map(opens).eq(opens(text))
    }

    /// As [`sections_within`], where the edit leaves all sections as they are.
    fn kept_sections(&self, positions: &Range<usize>, moved: impl Fn(usize) -> usize) -> (SectionKind, Sections) {
        let base = self.starts[positions.start];
        let starts = positions.clone().filter(|&at| self.windows[at].starts_section);
        let offset = |at: usize| moved(self.starts[at]) - base;
        (self.windows[positions.start].kind, starts.map(|at| (offset(at), self.windows[at].kind)).collect())
    }

    /// Widens `touched` to each window that starts a section, or is of a kind, other than the new `sections` say.
    fn cover_changed_sections(&self, touched: &mut Range<usize>, sections: &Sections, moved: impl Fn(usize) -> usize) {
        let edited = touched.clone();
        for (position, window) in self.windows.iter().enumerate().filter(|(at, _)| !edited.contains(at)) {
            let start = if position < edited.start { self.starts[position] } else { moved(self.starts[position]) };
            let (kind, own) = sections_within(sections, start..start + window.length);
            let as_it_is = Vec::from_iter(window.starts_section.then_some((0, window.kind)));
            if own != as_it_is || kind != window.kind {
                // The window before it ends otherwise now.
                *touched = touched.start.min(position.saturating_sub(1))..touched.end.max(position + 1);
            }
        }
        let starts_section = |at: usize| sections.binary_search_by_key(&self.starts[at], |(start, _)| *start).is_ok();
        if touched.start > 0 && self.windows[touched.start].starts_section != starts_section(touched.start) {
            touched.start -= 1;
        }
    }

    /// Edits the elided text itself, where that gives what eliding the edited text would.
    fn edit_beside_weights(&self, touched: &Range<usize>, range: &Range<usize>, inserted: &str) -> Option<Window> {
        /// No opener or closer of elided weights is longer.
        const MARGIN: usize = "dense<[".len();
        let (window, base) = (&self.windows[touched.start], self.starts[touched.start]);
        if touched.len() > 1 || window.elisions.is_empty() {
            return None;
        }
        let within = window.to_text_offset(range.start - base)..window.to_text_offset(range.end - base);
        let mut elisions = window.elisions.clone();
        for Elision { stub, .. } in &mut elisions {
            if within.end + MARGIN <= stub.start {
                *stub = stub.start + inserted.len() - within.len()..stub.end + inserted.len() - within.len();
            } else if within.start <= stub.end {
                return None;
            }
        }
        let text = [&window.text[..within.start], inserted, &window.text[within.end..]].concat();
        let stays =
            !self.may_split_otherwise(touched, &text) && (touched.start == 0 || self.may_follow(touched.start, &text));
        let (edited, ends_there) = stays.then(|| Window::parse(&text, window.kind, self.lead_of(touched.end)))?;
        let length = window.length - range.len() + inserted.len();
        (ends_there && edited.elisions.is_empty()).then_some(Window { elisions, length, ..edited })
    }

    fn replace(&mut self, positions: Range<usize>, windows: Vec<Window>) -> (Vec<Arc<Window>>, Range<usize>) {
        // The first new window takes the first old id.
        self.free_ids.extend(self.windows[positions.clone()].iter().rev().map(|window| window.id));
        let identified = |window: Window| {
            let (id, revision) = self.new_identity();
            Arc::new(Window { id, revision, ..window })
        };
        let parsed: Vec<_> = windows.into_iter().map(identified).collect();
        let added = positions.start..positions.start + parsed.len();
        let lengths: Vec<_> = parsed.iter().map(|window| window.length).collect();
        let (base, old_end) = (self.starts[positions.start], self.starts[positions.end]);
        let ends = lengths.iter().scan(base, |end, length| {
            *end += length;
            Some(*end)
        });
        self.starts.splice(positions.start + 1..positions.end + 1, ends);
        let new_end = self.starts[added.end];
        self.starts[added.end + 1..].iter_mut().for_each(|start| *start = *start - old_end + new_end);
        let removed = self.windows.splice(positions.clone(), parsed).collect();
        let moved = if added.len() == positions.len() { added.end } else { self.windows.len() };
        for position in added.start..moved {
            self.positions[self.windows[position].id.0 as usize] = position as u32;
        }
        (removed, added)
    }

    fn new_identity(&mut self) -> (WindowId, u64) {
        self.revisions += 1;
        let id = self.free_ids.pop().unwrap_or_else(|| {
            self.positions.push(0);
            WindowId(self.positions.len() as u32 - 1)
        });
        (id, self.revisions)
    }
}

/// The kind at the start of a range, and the sections that start in it, counted from there.
fn sections_within(sections: &Sections, range: Range<usize>) -> (SectionKind, Sections) {
    let kind = sections[..sections.partition_point(|(at, _)| *at <= range.start)].last().map(|(_, kind)| *kind);
    let [first, end] = [range.start, range.end].map(|offset| sections.partition_point(|(at, _)| *at < offset));
    (
        kind.unwrap_or(SectionKind::Source),
        sections[first..end].iter().map(|(at, kind)| (at - range.start, *kind)).collect(),
    )
}
