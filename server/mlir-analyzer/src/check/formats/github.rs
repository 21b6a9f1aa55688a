//! The workflow commands of GitHub Actions.

use crate::check::report::Entry;

pub fn command(name: &str, entry: &Entry) -> String {
    let (start, end) = (entry.place.start, entry.place.end);
    // GitHub takes columns only within one line, and counts the last one in.
    let columns = match start.line == end.line {
        true => format!(",col={},endColumn={}", start.column, start.column.max(end.column - 1)),
        false => String::new(),
    };
    format!(
        "::{} file={},line={},endLine={}{columns},title={}::{}",
        entry.severity.name(),
        property(name),
        start.line,
        end.line,
        property(entry.code),
        data(&entry.message)
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
