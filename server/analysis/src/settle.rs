//! The order of checking on trial. Each window may change types in any other, so they are checked one by one.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use itertools::Itertools;
use reader::ReadWindow;

use crate::check::Retyping;
use crate::progress::{BATCH, Progress};
use crate::source::Source;

/// Windows as they are written, in the order of the text.
type ReadAhead<'a> = VecDeque<(usize, ReadWindow<'a>)>;

impl Progress {
    pub fn settle(&mut self, source: &Source, retyping: &mut dyn Retyping) {
        let (mut ready, mut fresh_windows) = (ReadAhead::new(), 0);
        loop {
            // A change that has come this far is likely to go on, so other cores read what lies ahead.
            let from = ready.back().map_or(self.sweep + BATCH, |(position, _)| position + 1);
            let count = if fresh_windows > BATCH / 2 { BATCH } else { 0 };
            let upcoming = (from..source.document.windows().len()).take(count).collect_vec();
            let mut read = Vec::new();
            let outcome = rayon::in_place_scope(|scope| {
                if !upcoming.is_empty() {
                    scope.spawn(|_| read = source.read_all(&upcoming));
                }
                self.settle_batch(source, retyping, &mut ready)
            });
            let ControlFlow::Continue(fresh) = outcome else { return };
            fresh_windows = fresh;
            ready.extend(read);
        }
    }

    /// Returns how many of the windows had no changed type when their turn came.
    fn settle_batch<'a>(
        &mut self,
        source: &'a Source,
        retyping: &mut dyn Retyping,
        ready: &mut ReadAhead<'a>,
    ) -> ControlFlow<(), usize> {
        let mut fresh_windows = 0;
        for _ in 0..BATCH {
            for window in retyping.touched().drain(..) {
                let readers = source.windows_read_with(window);
                self.stale.extend(readers.map(|window| source.document.position(window)));
            }
            let Some(&position) = self.next(source, 1).first() else { return ControlFlow::Break(()) };
            let (window, overlay) = (source.document.windows()[position].id, retyping.overlay());
            let is_fresh = !source.windows_read_with(window).any(|window| overlay.has_any_in(window));
            let passed = ready.drain(..ready.partition_point(|(other, _)| *other <= position)).next_back();
            let read = match passed {
                Some((other, read)) if other == position && is_fresh => read,
                _ => source.read(position, Some(overlay)),
            };
            fresh_windows += usize::from(is_fresh);
            self.check(source, position, read, Some(retyping));
            retyping.checked(window, self.store.checked(window).map_or(&[], |own| &own.findings))?;
        }
        ControlFlow::Continue(fresh_windows)
    }
}
