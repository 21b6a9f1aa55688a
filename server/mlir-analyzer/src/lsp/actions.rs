//! Code actions. Their edits may reach through a whole model, so a client that can ask for them later gets them later.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp::lsp_types::{self as lsp, CodeActionKind as Kind};

use super::abilities::{Abilities, Delivery};
use super::snapshot::{GoesOn, Snapshot};
use super::{convert, debugging};

pub const KINDS: [Kind; 5] =
    [Kind::QUICKFIX, Kind::REFACTOR_REWRITE, Kind::REFACTOR_EXTRACT, Kind::SOURCE_FIX_ALL, debugging::FOLLOW_KIND];
/// The command that a client runs after applying an action. Its argument is the message to show.
pub const REPORT_STOPS: &str = "mlir-analyzer.reportStops";
/// The command that stands for an action, in a client that knows only commands. Its argument is a [`Key`].
pub const APPLY_ACTION: &str = "mlir-analyzer.applyAction";

/// Finds an action again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Key {
    pub uri: lsp::Url,
    version: i32,
    range: lsp::Range,
    /// Among all that are on offer for the range.
    index: usize,
    title: String,
}

enum Offer {
    Change(Box<ide::Action>),
    ExpectError(ide::Diagnostic, ide::TextEdit),
    FixAll,
}

/// What an action does.
pub struct Outcome {
    pub edit: lsp::WorkspaceEdit,
    is_empty: bool,
    /// Where the change had to stop, or that there is none.
    pub warning: Option<String>,
}

pub struct Actions<'a> {
    pub snapshot: &'a Snapshot,
    pub abilities: Abilities,
    pub goes_on: GoesOn<'a>,
}

impl Offer {
    fn kind(&self) -> Kind {
        match self {
            Offer::Change(action) if action.diagnostic.is_none() => Kind::REFACTOR_REWRITE,
            Offer::Change(_) | Offer::ExpectError(..) => Kind::QUICKFIX,
            Offer::FixAll => Kind::SOURCE_FIX_ALL,
        }
    }

    fn title(&self) -> &str {
        match self {
            Offer::Change(action) => &action.title,
            Offer::ExpectError(..) => "Add an expected-error comment",
            Offer::FixAll => "Fix each type that disagrees with all around it",
        }
    }

    fn diagnostic(&self) -> Option<&ide::Diagnostic> {
        match self {
            Offer::Change(action) => action.diagnostic.as_ref(),
            Offer::ExpectError(error, _) => Some(error),
            Offer::FixAll => None,
        }
    }

    fn is_safe_fix(&self) -> bool {
        matches!(self, Offer::Change(action) if action.is_preferred && action.safety == ide::Safety::Safe)
    }
}

impl Outcome {
    /// A command comes only beside an edit: some clients never resolve an action that has one.
    pub fn complete(self, action: lsp::CodeAction) -> lsp::CodeAction {
        let report = |warning| lsp::Command::new(action.title.clone(), REPORT_STOPS.into(), Some(vec![json!(warning)]));
        lsp::CodeAction { edit: Some(self.edit), command: self.warning.map(report), ..action }
    }
}

/// Kinds form a hierarchy: `source` covers `source.fixAll`.
fn covers(wanted: &Kind, kind: &Kind) -> bool {
    wanted.as_str().is_empty() || format!("{}.", kind.as_str()).starts_with(&format!("{}.", wanted.as_str()))
}

impl Actions<'_> {
    pub fn list(&self, range: lsp::Range, context: &lsp::CodeActionContext) -> Vec<lsp::CodeActionOrCommand> {
        let only = context.only.as_deref();
        let mut listed = self.changes(range, only);
        // These are on offer for any op, which would light an editor's bulb on each line.
        if context.trigger_kind != Some(lsp::CodeActionTriggerKind::AUTOMATIC) || !context.diagnostics.is_empty() {
            let is_wanted = |kind: &Kind| only.is_none_or(|only| only.iter().any(|wanted| covers(wanted, kind)));
            let offers = debugging::actions(self.snapshot, range.start).into_iter().filter(|(kind, _)| is_wanted(kind));
            listed.extend(offers.map(|(kind, command)| self.running(kind, command)));
        }
        listed
    }

    fn running(&self, kind: Kind, command: lsp::Command) -> lsp::CodeActionOrCommand {
        if self.abilities.edits == Delivery::ByCommand {
            return command.into();
        }
        let title = command.title.clone();
        lsp::CodeAction { title, kind: Some(kind), command: Some(command), ..lsp::CodeAction::default() }.into()
    }

    fn changes(&self, range: lsp::Range, only: Option<&[Kind]>) -> Vec<lsp::CodeActionOrCommand> {
        let (offers, delivery) = (self.offers(range), self.abilities.edits);
        let is_wanted = |offer: &Offer| match only {
            Some(only) => only.iter().any(|wanted| covers(wanted, &offer.kind())),
            None if matches!(offer, Offer::FixAll) => {
                delivery != Delivery::WithTheList && offers.iter().any(Offer::is_safe_fix)
            }
            None => true,
        };
        let listed = |(index, offer): (usize, &Offer)| {
            let Snapshot { uri, version, .. } = self.snapshot;
            let key = json!(Key { uri: uri.clone(), version: *version, range, index, title: offer.title().into() });
            let is_due = matches!(offer, Offer::ExpectError(..)) || matches!(offer, Offer::FixAll) && only.is_some();
            Some(match delivery {
                Delivery::ByCommand => {
                    lsp::Command::new(offer.title().into(), APPLY_ACTION.into(), Some(vec![key])).into()
                }
                Delivery::OnResolve if !is_due => lsp::CodeAction { data: Some(key), ..self.announced(offer) }.into(),
                _ => self.outcome(offer).filter(|outcome| !outcome.is_empty)?.complete(self.announced(offer)).into(),
            })
        };
        offers.iter().enumerate().filter(|(_, offer)| is_wanted(offer)).filter_map(listed).collect()
    }

    /// `None` where the document has changed since the action was listed.
    pub fn resolve(&self, key: &Key) -> Option<Outcome> {
        let offers = (key.version == self.snapshot.version).then(|| self.offers(key.range))?;
        self.outcome(offers.get(key.index).filter(|offer| offer.title() == key.title)?)
    }

    fn offers(&self, range: lsp::Range) -> Vec<Offer> {
        let (file, range) = (&self.snapshot.file, self.snapshot.buffer.offsets(range));
        let mut offers = self.fixes(range.clone());
        if offers.is_empty() {
            offers = self.fixes(file.op_lines(range.clone()));
        }
        offers.extend(file.refactorings(range).into_iter().map(|action| Offer::Change(action.into())));
        offers.push(Offer::FixAll);
        offers
    }

    fn fixes(&self, range: Range<usize>) -> Vec<Offer> {
        let file = &self.snapshot.file;
        let changes = file.quick_fixes(range.clone()).into_iter().map(|action| Offer::Change(action.into()));
        let comments = file.expect_error_edits(range).into_iter().map(|(error, edit)| Offer::ExpectError(error, edit));
        changes.chain(comments).collect()
    }

    fn announced(&self, offer: &Offer) -> lsp::CodeAction {
        let Snapshot { uri, buffer, .. } = self.snapshot;
        lsp::CodeAction {
            title: offer.title().to_owned(),
            kind: Some(offer.kind()),
            diagnostics: offer.diagnostic().map(|own| vec![convert::diagnostic(own, uri, buffer)]),
            is_preferred: Some(matches!(offer, Offer::Change(action) if action.is_preferred)),
            ..lsp::CodeAction::default()
        }
    }

    /// `None` where it is no longer wanted.
    fn outcome(&self, offer: &Offer) -> Option<Outcome> {
        let file = (self.goes_on)().then_some(&self.snapshot.file)?;
        let (edits, stops) = match offer {
            Offer::Change(action) => file.change(action, self.goes_on).map(|change| (change.edits, change.stops))?,
            Offer::ExpectError(_, edit) => (vec![edit.clone()], Vec::new()),
            Offer::FixAll => (file.repair(ide::FixMode::Local, self.goes_on)?.edits, Vec::new()),
        };
        let is_empty = edits.is_empty();
        let warning = self.stop_message(&stops).or_else(|| is_empty.then(|| "There is nothing to change.".to_owned()));
        Some(Outcome { edit: convert::workspace_edit(edits, self.snapshot, self.abilities), is_empty, warning })
    }

    fn stop_message(&self, stops: &[ide::Diagnostic]) -> Option<String> {
        let (first, others) = stops.split_first()?;
        let line = self.snapshot.buffer.position(first.range.start).line + 1;
        Some(match others.len() {
            0 => format!("The change had to stop at line {line}: {}", first.message),
            more => format!("The change had to stop at {} places, first at line {line}: {}", more + 1, first.message),
        })
    }
}
