//! Text from a file stays text in Markdown.

fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// Inline code, on one line.
pub(crate) fn code(text: impl ToString) -> String {
    let text = shortened(&text.to_string()).replace(['\n', '\r'], " ");
    let (fence, space) = (fence(&text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

pub(crate) fn mlir_block(lines: impl IntoIterator<Item = String>) -> String {
    let text = lines.into_iter().map(|line| shortened(&line)).collect::<Vec<_>>().join("\n");
    let fence = fence(&text, 3);
    format!("{fence}mlir\n{text}\n{fence}")
}

fn shortened(text: &str) -> String {
    const LONGEST: usize = 500;
    text.char_indices().nth(LONGEST).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
