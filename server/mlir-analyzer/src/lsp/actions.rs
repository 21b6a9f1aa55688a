//! Code actions. Their edits may reach through a whole model, so a client that can ask for them later gets them later.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::lsp_types::{self as lsp, CodeActionKind as Kind};

use super::capabilities::Abilities;
use super::convert;
use super::workspace::Document;

pub const KINDS: [Kind; 3] = [Kind::QUICKFIX, Kind::REFACTOR_REWRITE, Kind::SOURCE_FIX_ALL];
/// The command that a client runs after applying an action. Its argument is the action's [`Key`].
pub const REPORT_STOPS: &str = "mlir-analyzer.reportStops";
/// A selection may hold thousands of faults.
const MOST_FIXES: usize = 50;

/// Finds an action again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub uri: lsp::Url,
    pub version: i32,
    range: lsp::Range,
    /// Among all that are on offer for the range.
    index: usize,
}

enum Offer {
    Change(ide::Action),
    ExpectError(ide::Diagnostic, ide::TextEdit),
    FixAll,
}

/// Where the changes to one version of a document had to stop. They are known when the edits are computed, which is
/// too late to put them into the command: clients take only the edit from a resolved action.
#[derive(Clone, Default)]
pub struct Stops(Arc<Mutex<Vec<(Key, String)>>>);

impl Stops {
    pub fn of(&self, key: &Key) -> Option<String> {
        self.0.lock().ok()?.iter().find(|(own, _)| own == key).map(|(_, message)| message.clone())
    }

    fn remember(&self, key: &Key, message: String) {
        let Ok(mut stops) = self.0.lock() else { return };
        stops.retain(|(own, _)| own != key && (&own.uri, own.version) == (&key.uri, key.version));
        stops.push((key.clone(), message));
    }
}

pub struct Actions<'a> {
    pub uri: &'a lsp::Url,
    pub document: &'a Document,
    pub abilities: Abilities,
    pub stops: &'a Stops,
}

impl Offer {
    fn kind(&self) -> Kind {
        match self {
            Offer::Change(action) if action.diagnostic.is_none() => Kind::REFACTOR_REWRITE,
            Offer::Change(_) | Offer::ExpectError(..) => Kind::QUICKFIX,
            Offer::FixAll => Kind::SOURCE_FIX_ALL,
        }
    }

    fn is_safe_fix(&self) -> bool {
        matches!(self, Offer::Change(action) if action.is_preferred && action.safety == ide::Safety::Safe)
    }
}

/// Kinds form a hierarchy: `source` covers `source.fixAll`.
fn covers(wanted: &Kind, kind: &Kind) -> bool {
    wanted.as_str().is_empty() || format!("{}.", kind.as_str()).starts_with(&format!("{}.", wanted.as_str()))
}

impl Actions<'_> {
    pub fn list(&self, range: lsp::Range, only: Option<&[Kind]>) -> Vec<lsp::CodeAction> {
        let offers = self.offers(range);
        let is_wanted = |offer: &Offer| match only {
            Some(only) => only.iter().any(|wanted| covers(wanted, &offer.kind())),
            None if matches!(offer, Offer::FixAll) => {
                self.abilities.resolves_edits && offers.iter().any(Offer::is_safe_fix)
            }
            None => true,
        };
        let action = |(index, offer): (usize, &Offer)| {
            let key = Key { uri: self.uri.clone(), version: self.document.version, range, index };
            let is_due = matches!(offer, Offer::ExpectError(..)) || matches!(offer, Offer::FixAll) && only.is_some();
            if self.abilities.resolves_edits && !is_due {
                return Some(lsp::CodeAction { data: Some(json!(key)), ..self.announced(offer, &key) });
            }
            let edits = Some(self.edits(offer, &key)).filter(|edits| !edits.is_empty())?;
            let action = self.announced(offer, &key);
            let command = action.command.filter(|_| self.stops.of(&key).is_some());
            Some(lsp::CodeAction { edit: Some(self.workspace_edit(edits)), command, ..action })
        };
        offers.iter().enumerate().filter(|(_, offer)| is_wanted(offer)).filter_map(action).collect()
    }

    /// `None` where the document has changed since the action was listed.
    pub fn resolve(&self, action: lsp::CodeAction, key: &Key) -> Option<lsp::CodeAction> {
        let offers = (key.version == self.document.version).then(|| self.offers(key.range))?;
        let offer = offers.get(key.index).filter(|offer| self.announced(offer, key).title == action.title)?;
        Some(lsp::CodeAction { edit: Some(self.workspace_edit(self.edits(offer, key))), ..action })
    }

    fn offers(&self, range: lsp::Range) -> Vec<Offer> {
        let (file, range) = (&self.document.file, self.document.buffer.offsets(range));
        let changes =
            file.quick_fixes(range.clone()).into_iter().take(MOST_FIXES).chain(file.refactorings(range.clone()));
        let comments = file
            .expect_error_edits(range)
            .into_iter()
            .take(MOST_FIXES)
            .map(|(error, edit)| Offer::ExpectError(error, edit));
        changes.map(Offer::Change).chain(comments).chain([Offer::FixAll]).collect()
    }

    fn announced(&self, offer: &Offer, key: &Key) -> lsp::CodeAction {
        let (title, diagnostic) = match offer {
            Offer::Change(action) => (action.title.as_str(), action.diagnostic.as_ref()),
            Offer::ExpectError(error, _) => ("Add an expected-error comment", Some(error)),
            Offer::FixAll => ("Apply all safe fixes", None),
        };
        let report = || lsp::Command::new(title.to_owned(), REPORT_STOPS.to_owned(), Some(vec![json!(key)]));
        lsp::CodeAction {
            title: title.to_owned(),
            kind: Some(offer.kind()),
            diagnostics: diagnostic.map(|own| vec![convert::diagnostic(own, self.uri, &self.document.buffer)]),
            is_preferred: Some(matches!(offer, Offer::Change(action) if action.is_preferred)),
            command: matches!(offer, Offer::Change(_)).then(report),
            ..lsp::CodeAction::default()
        }
    }

    fn edits(&self, offer: &Offer, key: &Key) -> Vec<ide::TextEdit> {
        let file = &self.document.file;
        match offer {
            Offer::Change(action) => {
                let (edits, stops) = rayon::join(|| file.edits(action), || file.stopped_at(action));
                self.stop_message(&stops).into_iter().for_each(|message| self.stops.remember(key, message));
                edits
            }
            Offer::ExpectError(_, edit) => vec![edit.clone()],
            Offer::FixAll => file.fix_all(),
        }
    }

    fn stop_message(&self, stops: &[ide::Diagnostic]) -> Option<String> {
        let (first, others) = stops.split_first()?;
        let line = self.document.buffer.position(first.range.start).line + 1;
        Some(match others.len() {
            0 => format!("The change had to stop at line {line}: {}", first.message),
            more => format!("The change had to stop at {} places, first at line {line}: {}", more + 1, first.message),
        })
    }

    fn workspace_edit(&self, edits: Vec<ide::TextEdit>) -> lsp::WorkspaceEdit {
        convert::workspace_edit(edits, self.uri, self.document, self.abilities)
    }
}
