//! Applies the safe fixes, and makes a diff or the file's new contents of the outcome.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use ide::File;

/// A fix may bring another fault to light. What is left after this many passes is reported.
const PASSES: usize = 16;
/// After this the diff is still right, but no longer the shortest.
const DIFF_EFFORT: Duration = Duration::from_secs(2);

/// `None` where nothing changes. `file` follows the text.
pub fn fixed(text: &str, file: &mut File) -> Option<String> {
    let mut fixed = None::<String>;
    for _ in 0..PASSES {
        let edits = file.fix_all();
        if edits.is_empty() {
            break;
        }
        let edited = ide::apply_edits(fixed.as_deref().unwrap_or(text), &edits);
        file.replace(fixed.insert(edited));
        file.finish();
    }
    fixed.filter(|fixed| fixed != text)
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
