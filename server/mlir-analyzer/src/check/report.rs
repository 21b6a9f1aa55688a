//! What the check of one file found, in lines and columns, so that its text need not be kept.

use std::collections::HashMap;

use ide::{Action, Coverage, Diagnostic, File, Safety, Severity};

use crate::snippet::{Lines, Place};

pub struct Report {
    pub name: String,
    pub entries: Vec<Entry>,
    pub coverage: Coverage,
    /// Fixes changed the text, or would.
    pub is_changed: bool,
    /// The diff, or the fixed text of standard input.
    pub output: Option<String>,
}

pub struct Entry {
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub place: Place,
    pub links: Vec<(Place, String)>,
    /// The preferred one first.
    pub fixes: Vec<(String, Safety)>,
}

impl Report {
    pub fn new(name: &str, text: &str, file: &File) -> Report {
        let diagnostics = file.diagnostics();
        // Faults past the limit of diagnostics need no fixes.
        let actions = diagnostics.last().map(|last| file.plain_fixes(0..last.range.end)).unwrap_or_default();
        Report { coverage: file.coverage(), ..Report::of(name, text, &diagnostics, &actions) }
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
        };
        Report {
            name: name.to_owned(),
            entries: diagnostics.iter().map(entry).collect(),
            coverage: Coverage::default(),
            is_changed: false,
            output: None,
        }
    }
}

impl Entry {
    pub fn has_safe_fix(&self) -> bool {
        self.fixes.first().is_some_and(|(_, safety)| *safety == Safety::Safe)
    }

    pub fn rendered(&self, name: &str) -> String {
        let helps = self.fixes.iter().take(1).map(|(title, _)| title.as_str());
        crate::snippet::render(self.severity, self.code, &self.message, name, &self.place, &self.links, helps)
    }
}
