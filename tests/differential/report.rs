//! Counts the outcomes, and keeps one text for each kind of disagreement.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use itertools::Itertools;
use regex_lite::Regex;

use crate::cases::{Judged, Outcome};

const COLUMNS: [(Outcome, &str); 10] = [
    (Outcome::BothAccept, "both accept"),
    (Outcome::BothReject, "both reject"),
    (Outcome::FalseError, "false errors"),
    (Outcome::Stricter, "stricter by design"),
    (Outcome::Missed, "missed"),
    (Outcome::Understated, "only warned"),
    (Outcome::SoundFix, "sound fixes"),
    (Outcome::HarmfulFix, "harmful fixes"),
    (Outcome::Panic, "panics"),
    (Outcome::Undecided, "undecided"),
];

/// What differs between two messages of one kind.
static PARTICULARS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\w+<[^ ]*>|%\w+|\[[^a-z]*\]|\b([su]?i|b?f)?\d+|\bindex\b").unwrap());

struct Disagreement {
    count: usize,
    origin: String,
    shortest: Judged,
}

#[derive(Default)]
pub struct Report {
    counts: BTreeMap<String, BTreeMap<Outcome, usize>>,
    disagreements: BTreeMap<(Outcome, String, String), Disagreement>,
    pub skipped: usize,
}

impl Report {
    /// `group` is the dialect, which has a row in the table, and `origin` the place of the example.
    pub fn add(&mut self, group: &str, origin: &str, judged: Judged) {
        *self.counts.entry(group.to_owned()).or_default().entry(judged.outcome).or_default() += 1;
        if judged.outcome >= Outcome::BothAccept {
            return;
        }
        let kind = (judged.outcome, group.to_owned(), PARTICULARS.replace_all(&judged.reason, "").into_owned());
        let new = Disagreement { count: 1, origin: origin.to_owned(), shortest: judged };
        let kept = match self.disagreements.remove(&kind) {
            Some(old) if old.shortest.text.len() <= new.shortest.text.len() => {
                Disagreement { count: old.count + 1, ..old }
            }
            Some(old) => Disagreement { count: old.count + 1, ..new },
            None => new,
        };
        self.disagreements.insert(kind, kept);
    }

    pub fn total(&self, outcome: Outcome) -> usize {
        self.counts.values().filter_map(|counts| counts.get(&outcome)).sum()
    }

    /// Lists the disagreements, with a file in `folder` for each, and then the counts as a Markdown table.
    pub fn print(&self, folder: &Path) -> Result<()> {
        if folder.exists() {
            std::fs::remove_dir_all(folder)?;
        }
        std::fs::create_dir_all(folder)?;
        for (number, Disagreement { count, origin, shortest }) in self.disagreements.values().enumerate() {
            let (Judged { outcome, text, reason }, name) = (shortest, format!("{number}.mlir"));
            std::fs::write(folder.join(&name), format!("{text}// {reason}\n"))?;
            println!("{outcome:?} x{count} {name} from {origin}: {reason}");
        }
        println!("\n| Dialect | {} |", COLUMNS.iter().map(|(_, title)| title).join(" | "));
        println!("|---|{}", "--:|".repeat(COLUMNS.len()));
        for (group, counts) in &self.counts {
            println!(
                "| {group} | {} |",
                COLUMNS.iter().map(|(outcome, _)| counts.get(outcome).unwrap_or(&0)).join(" | ")
            );
        }
        println!("| all | {} |", COLUMNS.iter().map(|(outcome, _)| self.total(*outcome)).join(" | "));
        println!("\n{} examples have dialects that no compiler here knows.", self.skipped);
        println!("The texts of the disagreements are in {}.", folder.display());
        Ok(())
    }
}
