//! Text from a file stays text in Markdown.

const LONGEST: usize = 500;

fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// Inline code, on one line.
pub(crate) fn code(text: impl ToString) -> String {
    let text = shortened(&text.to_string(), LONGEST).replace(['\n', '\r'], " ");
    let (fence, space) = (fence(&text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

pub(crate) fn mlir_block(lines: impl IntoIterator<Item = String>) -> String {
    let text = lines.into_iter().map(|line| shortened(&line, LONGEST)).collect::<Vec<_>>().join("\n");
    let fence = fence(&text, 3);
    format!("{fence}mlir\n{text}\n{fence}")
}

pub(crate) fn shortened(text: &str, longest: usize) -> String {
    text.char_indices().nth(longest).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// Prose that is shown as it is.
pub(crate) fn plain(text: &str) -> String {
    let escaped = |c: char| [c.is_ascii_punctuation().then_some('\\'), Some(if c.is_whitespace() { ' ' } else { c })];
    shortened(text.trim(), LONGEST).chars().flat_map(escaped).flatten().collect()
}

/// Prose in which backticks enclose code. Nothing else in it has a meaning.
pub(crate) fn prose(text: &str) -> String {
    let escaped =
        |c: char| ["\\[]<>*_!&#~|".contains(c).then_some('\\'), Some(if c.is_whitespace() { ' ' } else { c })];
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => shortened(part, LONGEST).chars().flat_map(escaped).flatten().collect(),
        _ => code(part),
    };
    text.split('`').enumerate().map(part).collect()
}

/// Markdown from a dialect file, which a workspace supplies. Outside code it gets no images, which an editor would
/// fetch, and no HTML.
pub(crate) fn inert(markdown: &str) -> String {
    let mut inert = String::new();
    let mut open_fence = None::<usize>;
    for line in markdown.trim().split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r')) {
        let text = line.trim_start();
        let ticks = text.len() - text.trim_start_matches('`').len();
        match open_fence {
            Some(length) if ticks >= length && text[ticks..].trim().is_empty() => open_fence = None,
            None if ticks >= 3 && !text[ticks..].contains('`') => open_fence = Some(ticks),
            Some(_) => {
                inert.extend([line, "\n"]);
                continue;
            }
            None => {
                inert.extend([&inert_line(line), "\n"]);
                continue;
            }
        }
        // At the margin, a fence is one wherever it stands.
        inert.extend([text, "\n"]);
    }
    inert + &"`".repeat(open_fence.unwrap_or(0))
}

/// A zero-width space parts `![` and `<tag` unseen, in inline code too, where a backslash would show.
fn inert_line(line: &str) -> String {
    line.replace("![", "!\u{200b}[").replace('<', "<\u{200b}").replace("~~~", "~\u{200b}~\u{200b}~")
}

#[cfg(test)]
mod tests {
    use super::{inert, plain};

    #[test]
    fn a_summary_is_one_line_of_text() {
        assert_eq!(plain("[a](b)\n<i>"), r"\[a\]\(b\) \<i\>");
    }

    #[test]
    fn a_description_keeps_its_code_and_loses_images_and_html() {
        let shown = inert("*a* ![b](c) <img>\r\n  ```mlir\n<img>\n```\n<p>").replace('\u{200b}', "_");
        assert_eq!(shown, "*a* !_[b](c) <_img>\n```mlir\n<img>\n```\n<_p>\n");
    }

    #[test]
    fn a_fence_left_open_does_not_swallow_what_follows() {
        assert_eq!(inert("````\n```"), "````\n```\n````");
    }
}
