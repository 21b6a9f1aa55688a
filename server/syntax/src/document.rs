use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::cut::{cut, may_start_window};
use crate::weights::{Elision, elide};
use crate::{Span, Window, WindowId, WindowSize};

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
}

type Source = (Box<str>, Box<[Elision]>);

impl Document {
    pub fn new(text: &str, size: WindowSize) -> Document {
        let mut document = Document {
            windows: Vec::new(),
            starts: vec![0],
            positions: Vec::new(),
            free_ids: Vec::new(),
            revisions: 0,
            size,
        };
        document.replace(0..0, sources(text, size.0));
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
        if let Some(source) = self.edit_beside_weights(&touched, &range, inserted) {
            return self.replace(touched, vec![source]);
        }
        let end = self.starts[touched.end] - range.len() + inserted.len();
        let mut text = after.slice(self.starts[touched.start]..end);
        if touched.start > 0 && !may_start_window(&text) {
            touched.start -= 1;
            text = after.slice(self.starts[touched.start]..end);
        }
        let size = if text.len() > 2 * self.size.0 { self.size.0 } else { usize::MAX };
        self.replace(touched, sources(&text, size))
    }

    /// Edits the elided text itself, where that gives what eliding the edited text would.
    fn edit_beside_weights(&self, touched: &Range<usize>, range: &Range<usize>, inserted: &str) -> Option<Source> {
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
        let stays_one_window = (touched.start == 0 || may_start_window(&text)) && cut(&text, usize::MAX).len() == 1;
        (stays_one_window && elide(&text).1.is_empty()).then(|| (text.into(), elisions))
    }

    fn replace(&mut self, positions: Range<usize>, sources: Vec<Source>) -> (Vec<Arc<Window>>, Range<usize>) {
        // The first new window takes the first old id.
        self.free_ids.extend(self.windows[positions.clone()].iter().rev().map(|window| window.id));
        let identities: Vec<_> = sources.iter().map(|_| self.new_identity()).collect();
        let parsed: Vec<_> = (sources.into_par_iter().zip(identities))
            .map(|((text, elisions), (id, revision))| Arc::new(Window::parse(id, revision, text, elisions)))
            .collect();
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

fn sources(text: &str, size: usize) -> Vec<Source> {
    let elided = cut(text, size).into_par_iter().map(|range| elide(&text[range]));
    elided.map(|(text, elisions)| (text.into(), elisions.into())).collect()
}
