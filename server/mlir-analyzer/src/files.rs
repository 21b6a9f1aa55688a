//! Paths, and writing files so that no text is ever lost.

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// From the root, without `.` and `..`. Links stay as they are, and the path need not exist.
pub fn absolute(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if component != Component::ParentDir || !plain.pop() {
            plain.push(component);
        }
    }
    plain
}

/// The short form of an absolute path, for messages.
pub fn shown(path: &Path) -> String {
    let folder = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(folder).unwrap_or(path).display().to_string()
}

/// A reader sees the old contents or the new. A file that exists keeps its mode, and a link to it stays a link.
pub fn write_atomically(path: &Path, text: &str) -> Result<()> {
    let Ok(target) = path.canonicalize() else { return Ok(std::fs::write(path, text)?) };
    let metadata = target.metadata()?;
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    ensure!(metadata.is_file(), "it is not a regular file");
    let mut new = tempfile::NamedTempFile::new_in(target.parent().context("it is in no folder")?)?;
    new.write_all(text.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away.
        fchown(new.as_file(), Some(metadata.uid()), Some(metadata.gid())).ok();
    }
    new.as_file().set_permissions(metadata.permissions())?;
    new.as_file().sync_all()?;
    new.persist(target)?;
    Ok(())
}
