//! Applies the safe fixes, and makes a diff or the file's new contents of the outcome.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use ide::{File, FixMode, Ripple};
use rules::counted;

use crate::snippet::{Lines, Place};

/// A fix may bring another fault to light. What is left after this many passes is reported.
const PASSES: usize = 16;
/// After this the diff is still right, but no longer the shortest.
const DIFF_EFFORT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    /// Each safe fix, carried through the types that follow from it.
    All,
    /// Only single written types that disagree with everything around them.
    Local,
}

#[derive(Default)]
pub struct Fixed {
    /// `None` where nothing changes.
    pub text: Option<String>,
    /// One for each fix that rippled.
    pub notes: Vec<String>,
}

/// `file` follows the text.
pub fn fixed(name: &str, text: &str, file: &mut File, mode: Mode) -> Fixed {
    let (mode, passes) = if mode == Mode::Local { (FixMode::Local, 1) } else { (FixMode::All, PASSES) };
    let mut fixed = Fixed::default();
    for _ in 0..passes {
        let Some(repair) = file.repair(mode, &|| true).filter(|repair| !repair.edits.is_empty()) else { break };
        let before = fixed.text.as_deref().unwrap_or(text);
        let lines = std::cell::LazyCell::new(|| Lines::new(before));
        let note = |ripple: &Ripple| note(name, &lines.place(&ripple.origin.range), ripple, file);
        fixed.notes.extend(repair.ripples.iter().map(note));
        let edited = ide::apply_edits(before, &repair.edits);
        drop(lines);
        file.replace(fixed.text.insert(edited));
        file.finish();
    }
    Fixed { text: fixed.text.filter(|fixed| fixed != text), ..fixed }
}

fn note(name: &str, place: &Place, ripple: &Ripple, file: &File) -> String {
    let mut note = format!("{name}:{}: this fix changes {}", place.start.line, counted(ripple.types, "type"));
    if !ripple.signatures.is_empty() {
        note += &format!(", and the signature of @{}", ripple.signatures.join(", @"));
    }
    note += &format!("\n  fault: {}", ripple.origin.message);
    if let Some(title) = file.alternative_to(ripple) {
        note += &format!("\n  instead: {title}, and keep the types");
    }
    note
}

pub fn diff(name: &str, old: &str, new: &str) -> String {
    let diff = similar::TextDiff::configure().timeout(DIFF_EFFORT).diff_lines(old, new);
    diff.unified_diff().header(name, name).to_string()
}

pub fn replace(path: &Path, old: &str, new: &str) -> Result<()> {
    ensure!(path.is_file(), "it is not a regular file"); // A pipe cannot be read again.
    ensure!(std::fs::read(path)? == old.as_bytes(), "it changed while it was checked");
    crate::files::write_atomically(path, new)
}
