use ide::{Frame, Safety};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::check::report::Entry;

pub fn diagnostics(entries: &[(&str, &Entry)]) -> Value {
    entries.iter().map(|(name, entry)| diagnostic(name, entry)).collect()
}

fn diagnostic(name: &str, entry: &Entry) -> Value {
    let links =
        entry.links.iter().map(|(place, label)| json!({"start": place.start, "end": place.end, "message": label}));
    let fixes = entry.fixes.iter().map(|(title, safety)| json!({"title": title, "safe": *safety == Safety::Safe}));
    let frame = |Frame { link, name }: &Frame| json!({"path": link.path, "line": link.line, "column": link.column, "name": name});
    let mut record = json!({
        "path": name,
        "start": entry.place.start,
        "end": entry.place.end,
        "severity": entry.severity.name(),
        "code": entry.code,
        "message": entry.message,
        "links": links.collect_vec(),
        "fixes": fixes.collect_vec(),
    });
    if !entry.source.is_empty() {
        record["source"] = entry.source.iter().map(frame).collect();
    }
    if let Some(pass) = &entry.pass {
        record["pass"] = json!(pass);
    }
    record
}
