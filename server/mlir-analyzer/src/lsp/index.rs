//! The symbols of the workspace's files on disk. They are read when symbols are first searched, and when they change.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use tokio::sync::oneshot;
use tower_lsp::lsp_types as lsp;

use super::convert;
use crate::check::inputs::{self, Input};
use crate::config::{Configs, Stamp, stamp};
use crate::text::{Buffer, Encoding};

const MOST_FOUND: usize = 1000;
/// A bigger file counts only while it is open.
const LARGEST_FILE: u64 = 32 << 20;

type Files = HashMap<PathBuf, (Stamp, Vec<lsp::SymbolInformation>)>;

#[derive(Default)]
pub struct Index {
    folders: Mutex<Vec<PathBuf>>,
    files: Arc<Mutex<Files>>,
}

/// A search, with what the open documents give. Their text counts in the place of their files.
pub struct Search {
    pub query: String,
    pub open: HashSet<PathBuf>,
    pub found: Vec<lsp::SymbolInformation>,
    pub encoding: Encoding,
}

impl Index {
    pub fn change_folders(&self, added: impl Iterator<Item = lsp::Url>, removed: impl Iterator<Item = lsp::Url>) {
        let removed = removed.filter_map(|uri| uri.to_file_path().ok()).collect_vec();
        let mut folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        folders.retain(|folder| !removed.contains(folder));
        folders.extend(added.filter_map(|uri| uri.to_file_path().ok()));
    }

    /// The closest matches first. It has a thread of its own, so that neither edits nor `exit` wait for the disk.
    pub async fn complete(&self, search: Search) -> Option<Vec<lsp::SymbolInformation>> {
        let folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let (files, (reply, answer)) = (self.files.clone(), oneshot::channel());
        std::thread::spawn(move || {
            let mut files = files.lock().unwrap_or_else(PoisonError::into_inner);
            if !reply.is_closed() {
                refresh(&mut files, &folders, search.encoding);
                reply.send(ranked(search, &files)).ok();
            }
        });
        answer.await.ok()
    }
}

fn refresh(files: &mut Files, folders: &[PathBuf], encoding: Encoding) {
    let inputs = inputs::find(folders, &mut Configs::default()).inputs;
    let current = |input: Input| {
        let path = input.path.clone().filter(|_| input.bytes <= LARGEST_FILE)?;
        let (now, known) = (stamp(&path), files.remove(&path));
        let entry = known.filter(|(then, _)| *then == now);
        Some((path, entry.unwrap_or_else(|| (now, symbols(&input, encoding).unwrap_or_default()))))
    };
    *files = inputs.into_iter().filter_map(current).collect();
}

fn symbols(input: &Input, encoding: Encoding) -> Option<Vec<lsp::SymbolInformation>> {
    let (uri, text) = (lsp::Url::from_file_path(input.path.as_ref()?).ok()?, input.read().ok()??);
    let (file, buffer) = (ide::File::open_under(input.settings.clone(), &text), Buffer::new(&text, encoding));
    Some(file.find_symbols("").into_iter().map(|symbol| convert::symbol_information(symbol, &uri, &buffer)).collect())
}

fn ranked(Search { query, open, found, .. }: Search, files: &Files) -> Vec<lsp::SymbolInformation> {
    let closed = files.iter().filter(|(path, _)| !open.contains(*path)).flat_map(|(_, (_, symbols))| symbols);
    let all = found.iter().chain(closed.filter(|symbol| ide::fits_query(&query, &symbol.name)));
    let best = all.k_smallest_by_key(MOST_FOUND, |&lsp::SymbolInformation { name, location, .. }| {
        (!name.contains(&query), name.len(), name, location.uri.as_str(), location.range.start)
    });
    best.cloned().collect()
}
