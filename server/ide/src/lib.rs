//! What an editor asks about a file, answered as plain data.
//!
//! No LSP, no async and no I/O. Positions are byte offsets in the file.

mod binary;
mod caret;
mod completion;
mod coverage;
mod diagnostics;
mod expect_error;
mod expectations;
mod fixes;
mod folding;
mod format;
mod fuzzy;
mod hover;
mod inference;
mod inlay_hints;
mod linked_hover;
mod links;
mod lit;
mod locations;
mod markdown;
mod navigation;
mod origins;
mod outline;
mod passes;
mod rename;
mod reproducers;
mod selection;
mod semantic_tokens;
mod settings;
mod shape_flow;
mod signature;
mod stats;
mod upstream;
mod verdicts;

use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use analysis::Analysis;
use reader::Registry;

pub use binary::{BinaryFormat, binary_format};
pub use completion::{Completion, CompletionKind, Completions};
pub use coverage::{Coverage, Unchecked, UncheckedReason};
pub use diagnostics::{Diagnostic, Severity};
pub use fixes::{Action, Change, FixMode, Refusal, Repair, Ripple, TextEdit, apply_edits};
pub use folding::{Fold, FoldKind};
pub use format::Formatted;
pub use fuzzy::matches as fits_query;
pub use hover::Hover;
pub use inlay_hints::InlayHint;
pub use linked_hover::Target;
pub use links::SourceLink;
pub use lit::CONSTRAINTS as LIT_CONSTRAINTS;
pub use locations::Frame;
pub use navigation::{Definition, Reference};
pub use outline::{Symbol, SymbolKind};
pub use passes::{Direction, Dump, DumpDiff, FirstSeen};
pub use rewrite::Specialization;
pub use rewrite::{Judge, Verdict};
pub use rules::Safety;
pub use rules::limits::FILE_BYTES;
pub use semantic_tokens::{SemanticToken, TokenKind};
pub use settings::{NamePattern, Settings};
pub use shape_flow::{FlowEdge, FlowNode, ShapeFlow};
pub use signature::{Parameter, Signature};
pub use stats::{Amount, Group, Grouping, Stats, Uncounted};
pub use syntax::{Text, WindowSize};

/// The bundled dialects.
pub fn bundled_registry() -> Arc<Registry> {
    static BUNDLED: LazyLock<Arc<Registry>> = LazyLock::new(|| Registry::new(&dialects::BUNDLED).into());
    BUNDLED.clone()
}

/// One MLIR file. After opening or editing it, check it with [`File::advance`] before asking for diagnostics or fixes.
#[derive(Clone, Debug)]
pub struct File {
    /// Of an empty text, where the file is past its limit.
    analysis: Analysis,
    length: usize,
    settings: Arc<Settings>,
    /// Found when first asked for, after each edit.
    expectations: OnceLock<expectations::Expectations>,
    checks: OnceLock<lit::Checks>,
}

impl File {
    pub fn open(text: &str) -> File {
        File::open_with(bundled_registry(), text, WindowSize::default())
    }

    pub fn open_with(registry: Arc<Registry>, text: &str, size: WindowSize) -> File {
        File::new(Settings::from(registry).into(), text, size)
    }

    pub fn open_under(settings: Arc<Settings>, text: &str) -> File {
        File::new(settings, text, WindowSize::default())
    }

    fn new(settings: Arc<Settings>, text: &str, size: WindowSize) -> File {
        let admitted = if text.len() > FILE_BYTES { "" } else { text };
        File {
            analysis: Analysis::new(settings.registry.clone(), admitted, size),
            length: text.len(),
            settings,
            expectations: OnceLock::new(),
            checks: OnceLock::new(),
        }
    }

    /// Opens a file and checks all of it.
    pub fn checked(text: &str) -> File {
        let mut file = File::open(text);
        file.finish();
        file
    }

    /// Follows an edit that put `inserted` in the place of `range` and so gave `after`.
    pub fn edit(&mut self, range: Range<usize>, inserted: &str, after: &dyn Text) {
        let length = self.length - range.len() + inserted.len();
        if length > FILE_BYTES {
            self.replace("");
        } else if self.length > FILE_BYTES {
            self.replace(&after.slice(0..length));
        } else {
            self.analysis.edit(range, inserted, after);
        }
        (self.length, self.expectations, self.checks) = (length, OnceLock::new(), OnceLock::new());
    }

    /// Starts anew with another text.
    pub fn replace(&mut self, text: &str) {
        self.analysis.replace(if text.len() > FILE_BYTES { "" } else { text });
        (self.length, self.expectations, self.checks) = (text.len(), OnceLock::new(), OnceLock::new());
    }

    pub fn percent_checked(&self) -> u32 {
        (100 - 100 * self.analysis.stale_windows() / self.analysis.document().windows().len()) as u32
    }

    /// Checks what is stale for as long as `goes_on` says. Returns whether all is checked.
    pub fn advance(&mut self, goes_on: &mut (dyn FnMut() -> bool + Send)) -> bool {
        self.analysis.advance(goes_on)
    }

    pub fn finish(&mut self) {
        self.analysis.finish();
    }
}
