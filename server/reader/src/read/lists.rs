//! Remembers the lists of one window by their text: ops repeat their strides, maps and kinds of loops.

use std::cell::RefCell;

use ir::Attr;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use syntax::Span;

use super::{Read, Reader};

const LONGEST: usize = 128;

/// Each with where it was read. An alias that was defined there is defined further on too.
pub(super) type SeenLists = RefCell<FxHashMap<SmolStr, (Attr, Span)>>;

impl Reader<'_> {
    /// The value of an entry of the op's own dictionary.
    pub(super) fn entry_value(&mut self) -> Read<Attr> {
        let closer = match self.rest().as_bytes() {
            _ if self.depth != 1 || self.op.name.is_empty() => return self.attr(),
            [b'[', b'"' | b'#', ..] => b']',
            rest if rest.starts_with(b"array<") => b'>',
            _ => return self.attr(),
        };
        let (rest, start, faults) = (self.rest(), self.here(), self.op.faults.len());
        let Some(end) = memchr::memchr(closer, &rest.as_bytes()[..rest.len().min(LONGEST)]) else { return self.attr() };
        let (text, seen) = (&rest[..=end], &self.context.seen_lists);
        let is_before = |first: &Span| first.window == start.window && first.start <= start.start;
        if let Some((attr, _)) = seen.borrow().get(text).filter(|(_, first)| is_before(first)) {
            self.advance(text.len());
            return Ok(attr.clone());
        }
        let attr = self.attr()?;
        // A type that is written in a list has a place, at which a fix may change it.
        let has_types = closer == b']' && text.contains([':', '(', '<']);
        if !has_types && self.op.faults.len() == faults && self.text_since(start) == text {
            seen.borrow_mut().insert(text.into(), (attr.clone(), start));
        }
        Ok(attr)
    }
}
