//! What the check of one file found, in lines and columns, so that its text need not be kept.

use std::collections::HashMap;

use ide::{Action, Coverage, Diagnostic, File, Frame, Safety, Severity};

use crate::snippet::{Footer, Lines, Place};

pub struct Report {
    pub name: String,
    pub entries: Vec<Entry>,
    pub coverage: Coverage,
    /// Fixes changed the text, or would.
    pub is_changed: bool,
    /// The diff, or the fixed text of standard input.
    pub output: Option<String>,
    /// What is to be said of the fixes that rippled.
    pub notes: Vec<String>,
    /// How many diagnostics `--fix` would end.
    pub fixable: usize,
}

pub struct Entry {
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub place: Place,
    pub links: Vec<(Place, String)>,
    /// The preferred one first.
    pub fixes: Vec<(String, Safety)>,
    /// The lines that the op's location names, the innermost first.
    pub source: Vec<Frame>,
    /// In a log: the pass that brought it.
    pub pass: Option<String>,
}

impl Report {
    pub fn new(name: &str, text: &str, file: &File) -> Report {
        let first_seen = file.first_seen();
        let of_log = first_seen.as_ref().map(|all| all.iter().map(|seen| seen.diagnostic.clone()).collect());
        let diagnostics = of_log.unwrap_or_else(|| file.diagnostics());
        // Faults past the limit of diagnostics need no fixes.
        let actions = diagnostics.last().map(|last| file.plain_fixes(0..last.range.end)).unwrap_or_default();
        let mut report = Report::of(name, text, &diagnostics, &actions).located(file, &diagnostics);
        for (entry, seen) in report.entries.iter_mut().zip(first_seen.into_iter().flatten()) {
            entry.message += &seen.note;
            entry.pass = seen.pass;
        }
        Report { coverage: file.coverage(), ..report }
    }

    fn located(mut self, file: &File, diagnostics: &[Diagnostic]) -> Report {
        for (entry, diagnostic) in self.entries.iter_mut().zip(diagnostics) {
            entry.source = file.source_stack(diagnostic.range.start);
        }
        self
    }

    /// Merges other diagnostics of the same text.
    pub fn add(&mut self, text: &str, file: &File, diagnostics: &[Diagnostic]) {
        self.entries.extend(Report::of(&self.name, text, diagnostics, &[]).located(file, diagnostics).entries);
        self.entries.sort_by_key(|entry| (entry.place.start.line, entry.place.start.column));
    }

    pub fn of(name: &str, text: &str, diagnostics: &[Diagnostic], actions: &[Action]) -> Report {
        let mut fixes = HashMap::<_, Vec<_>>::new();
        for Action { title, safety, diagnostic, .. } in actions {
            let Some(diagnostic) = diagnostic else { continue };
            fixes.entry((&diagnostic.range, &diagnostic.message)).or_default().push((title.clone(), *safety));
        }
        let lines = std::cell::LazyCell::new(|| Lines::new(text));
        let entry = |Diagnostic { range, severity, code, message, links, .. }: &Diagnostic| Entry {
            severity: *severity,
            code,
            message: message.clone(),
            place: lines.place(range),
            links: links.iter().map(|(range, label)| (lines.place(range), label.clone())).collect(),
            fixes: fixes.get(&(range, message)).cloned().unwrap_or_default(),
            source: Vec::new(),
            pass: None,
        };
        Report {
            name: name.to_owned(),
            entries: diagnostics.iter().map(entry).collect(),
            coverage: Coverage::default(),
            is_changed: false,
            output: None,
            notes: Vec::new(),
            fixable: 0,
        }
    }
}

impl Entry {
    pub fn has_safe_fix(&self) -> bool {
        self.fixes.first().is_some_and(|(_, safety)| *safety == Safety::Safe)
    }

    pub fn rendered(&self, name: &str) -> String {
        let leads = std::iter::once("from").chain(std::iter::repeat("called from"));
        let stack = leads.zip(&self.source).map(|(lead, frame)| Footer::Note(format!("{lead} {frame}")));
        let helps = stack.chain(self.fixes.iter().take(1).map(|(title, _)| Footer::Help(title.clone())));
        crate::snippet::render(self.severity, self.code, &self.message, name, &self.place, &self.links, helps)
    }
}
