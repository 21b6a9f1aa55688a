//! The Static Analysis Results Interchange Format, 2.1.0.

use std::path::Path;

use ide::Severity;
use itertools::Itertools;
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::check::report::Entry;
use crate::snippet::Place;

pub fn log(entries: &[(&str, &Entry)], troubles: &[anyhow::Error]) -> Value {
    let rules = entries.iter().map(|(_, entry)| entry.code).sorted().dedup().map(rule);
    let notifications =
        troubles.iter().map(|trouble| json!({"level": "error", "message": text(&format!("{trouble:#}"))}));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.collect_vec(),
            }},
            "invocations": [{
                "executionSuccessful": troubles.is_empty(),
                "toolExecutionNotifications": notifications.collect_vec(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": entries.iter().map(|(name, entry)| result(&uri(name), entry)).collect_vec(),
        }],
    })
}

fn rule(code: &str) -> Value {
    let summary = manual::constraint(code).map_or(code, |constraint| constraint.summary.trim());
    let first_sentence = summary.split_inclusive(". ").next().unwrap_or(summary).trim_end();
    let example = manual::example(code).map(|own| format!("\n\nThis breaks the rule:\n\n```mlir\n{}```", own.source()));
    json!({
        "id": code,
        "shortDescription": {"text": first_sentence},
        "fullDescription": {"text": summary},
        "help": {
            "text": manual::explanation(code).unwrap_or_else(|| summary.to_owned()),
            "markdown": format!("{summary}{}", example.unwrap_or_default()),
        },
    })
}

fn result(uri: &str, entry: &Entry) -> Value {
    let related = entry.links.iter().enumerate().map(
        |(id, (place, label))| json!({"id": id, "physicalLocation": location(uri, place), "message": text(label)}),
    );
    json!({
        "ruleId": entry.code,
        "level": if entry.severity == Severity::Hint { "note" } else { entry.severity.name() },
        "message": text(&entry.message),
        "locations": [{"physicalLocation": location(uri, &entry.place)}],
        "relatedLocations": related.collect_vec(),
    })
}

/// Braces would be placeholders, and `[a](b)` a link.
fn text(message: &str) -> Value {
    json!({"text": message.replace('{', "{{").replace('}', "}}").replace("](", "\\](")})
}

fn location(uri: &str, Place { start, end, .. }: &Place) -> Value {
    json!({
        "artifactLocation": {"uri": uri},
        "region": {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column},
    })
}

/// Relative to the current folder where it lies in that, as code scanning needs it.
fn uri(name: &str) -> String {
    let Ok(file) = Url::from_file_path(crate::files::absolute(Path::new(name))) else { return name.to_owned() };
    let folder = std::env::current_dir().ok().and_then(|folder| Url::from_directory_path(folder).ok());
    let relative = folder.and_then(|folder| file.as_str().strip_prefix(folder.as_str()));
    relative.map_or_else(|| file.to_string(), |relative| relative.replace(':', "%3A"))
}
