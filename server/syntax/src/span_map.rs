//! A map by span that keeps each window's entries together, as they are asked for together.

use std::ops::Index;

use rustc_hash::FxHashMap;

use crate::{Span, WindowId};

#[derive(Clone, Debug)]
pub struct SpanMap<T> {
    by_window: Vec<FxHashMap<Span, T>>,
}

impl<T> Default for SpanMap<T> {
    fn default() -> Self {
        SpanMap { by_window: Vec::new() }
    }
}

impl<T> SpanMap<T> {
    pub fn get(&self, span: &Span) -> Option<&T> {
        self.by_window.get(span.window.0 as usize)?.get(span)
    }

    pub fn get_mut(&mut self, span: &Span) -> Option<&mut T> {
        self.by_window.get_mut(span.window.0 as usize)?.get_mut(span)
    }

    pub fn insert(&mut self, span: Span, value: T) -> Option<T> {
        let window = span.window.0 as usize;
        self.by_window.resize_with(self.by_window.len().max(window + 1), FxHashMap::default);
        self.by_window[window].insert(span, value)
    }

    pub fn remove(&mut self, span: &Span) -> Option<T> {
        self.by_window.get_mut(span.window.0 as usize)?.remove(span)
    }

    pub fn has_any_in(&self, window: WindowId) -> bool {
        self.by_window.get(window.0 as usize).is_some_and(|entries| !entries.is_empty())
    }

    pub fn into_entries(self) -> impl Iterator<Item = (Span, T)> {
        self.by_window.into_iter().flatten()
    }
}

impl<T> Index<&Span> for SpanMap<T> {
    type Output = T;
    fn index(&self, span: &Span) -> &T {
        &self.by_window[span.window.0 as usize][span]
    }
}
