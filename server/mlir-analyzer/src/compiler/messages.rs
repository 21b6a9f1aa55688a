//! Reads what an `*-opt` prints to standard error.

use ide::Severity;

/// A compiler prints whole ops into its notes.
const LONGEST_MESSAGE: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub path: String,
    /// Both from 1. Columns count bytes.
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Remark {
    pub place: Option<Place>,
    pub text: String,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Message {
    pub severity: Severity,
    pub main: Remark,
    pub notes: Vec<Remark>,
}

pub fn shortened(text: &str) -> String {
    text.char_indices().nth(LONGEST_MESSAGE).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// `model.mlir:3:8`, or `within split at model.mlir:20 offset :3:8`.
fn place(text: &str) -> Option<Place> {
    let (rest, column) = text.rsplit_once(':')?;
    let (path, line) = rest.rsplit_once(':')?;
    let (line, column): (u32, _) = (line.parse().ok()?, column.parse().ok()?);
    let Some(split) = path.strip_prefix("within split at ").and_then(|rest| rest.strip_suffix(" offset ")) else {
        return Some(Place { path: path.to_owned(), line, column });
    };
    let (path, first) = split.rsplit_once(':')?;
    Some(Place { path: path.to_owned(), line: line.checked_add(first.parse().ok()?)?.saturating_sub(1), column })
}

/// A line that starts a message, and its kind.
fn remark(line: &str) -> Option<(&'static str, Remark)> {
    let split = |kind: &'static str| {
        let (lead, text) = line.split_once(&format!("{kind}: "))?;
        Some((if lead.is_empty() { lead } else { lead.strip_suffix(": ")? }, kind, text))
    };
    let splits = ["error", "warning", "note", "remark"].into_iter().filter_map(split);
    let (lead, kind, text) = splits.min_by_key(|(lead, ..)| lead.len())?;
    let place = place(lead);
    // The lines of source that a compiler quotes may have such words too.
    let is_message = place.is_some() || lead.starts_with("loc(") || !lead.contains(char::is_whitespace);
    is_message.then(|| (kind, Remark { place, text: shortened(text.trim()) }))
}

pub fn parse(stderr: &str) -> Vec<Message> {
    let (mut messages, mut takes_notes) = (Vec::<Message>::new(), false);
    let lines: Vec<_> = stderr.lines().collect();
    let is_quoted = |index: usize| lines.get(index + 1).is_some_and(|next| next.trim().trim_matches('~') == "^");
    for (kind, remark) in (0..lines.len()).filter(|index| !is_quoted(*index)).filter_map(|index| remark(lines[index])) {
        if kind == "note" {
            // We show the op in its place.
            let is_news = takes_notes && !remark.text.starts_with("see current operation");
            if let Some(message) = messages.last_mut().filter(|_| is_news) {
                message.notes.push(remark);
            }
            continue;
        }
        takes_notes = kind != "remark";
        let severity = if kind == "error" { Severity::Error } else { Severity::Warning };
        messages.extend(takes_notes.then_some(Message { severity, main: remark, notes: Vec::new() }));
    }
    messages
}
