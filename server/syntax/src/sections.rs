//! Splits a file where its tools would: a test at its markers, and a log at its dumps.

use memchr::memmem;

use crate::is_word_byte;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    /// A module by itself.
    Source,
    /// The state before or after a pass, which may show one op of a module without the others.
    Dump,
    /// It is not MLIR.
    Prose,
}

/// Where each section starts. The first is listed only if it has a heading or is no source.
pub(crate) type Sections = Vec<(usize, SectionKind)>;

const MARKER: &str = "// -----";
const PART_MARKER: &str = "//--- ";
const DUMP_HEADINGS: [&str; 2] = ["// -----// IR Dump", "// *** IR Dump"];
const RUN: &str = "RUN:";

/// Whether a line looks like one that separates tests or dumps.
pub fn is_section_marker(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '\u{feff}']);
    line.strip_prefix(MARKER).is_some_and(|rest| !rest.starts_with('-')) || line.starts_with(DUMP_HEADINGS[1])
}

/// Whether this text can have a say in how its file splits, other than by its braces.
pub(crate) fn has_directives(text: &str) -> bool {
    [MARKER, PART_MARKER, DUMP_HEADINGS[1], RUN]
        .iter()
        .any(|mark| memmem::find(text.as_bytes(), mark.as_bytes()).is_some())
}

/// What the sections of a file depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    Directives,
    Braces,
    AnyLine,
}

pub(crate) fn split(text: &str) -> (Sections, Basis) {
    let commands: Vec<_> = find(text, RUN).map(|at| line_around(text, at)).filter(|line| is_comment(line)).collect();
    let passes = |flag: &str| commands.iter().any(|command| command.contains(flag));
    let markers = || find(text, MARKER).filter(|at| !text[at + MARKER.len()..].starts_with('-'));
    if !commands.is_empty() {
        let mut sections = Sections::new();
        if passes("-split-input-file") {
            sections.extend(markers().map(|at| (at, SectionKind::Source)));
        }
        if passes(" split-file") {
            sections.extend(find(text, PART_MARKER).filter_map(|at| part(text, at)));
            sections.sort_by_key(|(at, _)| *at);
        }
        return (sections, Basis::Directives);
    }
    let markers: Vec<_> = markers().collect();
    let is_heading = |at: &usize| text[*at..].starts_with(DUMP_HEADINGS[0]);
    let mut headings: Vec<_> = markers.iter().copied().filter(is_heading).chain(find(text, DUMP_HEADINGS[1])).collect();
    headings.sort_unstable();
    match (headings.is_empty(), markers.is_empty()) {
        (false, _) => (log(text, &headings), Basis::AnyLine),
        (true, false) => (outside_regions(text, &markers), Basis::Braces),
        (true, true) => (Sections::new(), Basis::Directives),
    }
}

fn find<'a>(text: &'a str, mark: &'a str) -> impl Iterator<Item = usize> {
    memmem::find_iter(text.as_bytes(), mark)
}

/// No further than a command needs, so that text without line ends stays linear.
fn line_around(text: &str, at: usize) -> &str {
    const REACH: usize = 4096;
    let (bytes, least) = (text.as_bytes(), at.saturating_sub(REACH));
    let start = memchr::memrchr2(b'\n', b'\r', &bytes[least..at]).map_or(least, |end| least + end + 1);
    let ahead = &bytes[at..bytes.len().min(at + REACH)];
    text.get(start..at + memchr::memchr2(b'\n', b'\r', ahead).unwrap_or(ahead.len())).unwrap_or("")
}

fn is_comment(line: &str) -> bool {
    line.trim_start_matches([' ', '\t', '\u{feff}']).starts_with("//")
}

/// `//--- name`, for `split-file`.
fn part(text: &str, at: usize) -> Option<(usize, SectionKind)> {
    let name =
        line_around(text, at).strip_prefix(PART_MARKER).filter(|_| at == 0 || text[..at].ends_with(['\n', '\r']))?;
    let is_other = name.trim().rsplit_once('.').is_some_and(|(_, extension)| !extension.contains("ir"));
    Some((at, if is_other { SectionKind::Prose } else { SectionKind::Source }))
}

/// Each brace outside comments and strings, with whether it opens.
pub(crate) fn braces(text: &str) -> impl Iterator<Item = (usize, bool)> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            at += bytes.get(at..)?.iter().position(|byte| matches!(byte, b'{' | b'}' | b'"' | b'/'))? + 1;
            match bytes[at - 1] {
                b'"' => at += crate::cursor::string_length(&bytes[at - 1..]).0 - 1,
                b'/' if bytes.get(at) == Some(&b'/') => at += memchr::memchr2(b'\n', b'\r', &bytes[at..])?,
                b'/' => {}
                brace => return Some((at - 1, brace == b'{')),
            }
        }
    })
}

/// A brace that is never closed holds no marker, so that one slip does not join all later sections.
fn outside_regions(text: &str, markers: &[usize]) -> Sections {
    let (mut open, mut closed) = (Vec::new(), Vec::<std::ops::Range<usize>>::new());
    for (at, opens) in braces(text) {
        if opens {
            open.push(at);
        } else if let Some(start) = open.pop() {
            closed.truncate(closed.partition_point(|inner| inner.start < start));
            closed.push(start..at);
        }
    }
    let is_inside =
        |at: &usize| closed.get(closed.partition_point(|pair| pair.end < *at)).is_some_and(|pair| pair.contains(at));
    markers.iter().filter(|at| !is_inside(at)).map(|&at| (at, SectionKind::Source)).collect()
}

fn log(text: &str, headings: &[usize]) -> Sections {
    let has_preface = !text[..headings[0]].trim_start_matches([' ', '\t', '\u{feff}']).is_empty();
    let mut sections = Sections::from_iter(has_preface.then_some((0, SectionKind::Prose)));
    for (index, &start) in headings.iter().enumerate() {
        let dump = &text[start..headings.get(index + 1).copied().unwrap_or(text.len())];
        sections.push((if index == 0 && !has_preface { 0 } else { start }, SectionKind::Dump));
        sections.extend(end_of_dump(dump).map(|end| (start + end, SectionKind::Prose)));
    }
    sections
}

/// A printer indents all but the top level, so the first other line that starts at the margin ends a dump.
fn end_of_dump(dump: &str) -> Option<usize> {
    let (mut has_op_ended, mut open) = (false, 0);
    memchr::memchr2_iter(b'\n', b'\r', dump.as_bytes()).map(|end| end + 1).find(|&start| {
        let line = &dump[start..];
        let opens = || line.split(['\n', '\r']).next().is_some_and(|own| own.trim_end().ends_with('{'));
        open += i32::from(!line.starts_with([' ', '\t', '/']) && opens());
        match line.as_bytes().first() {
            None | Some(b' ' | b'\t' | b'\n' | b'\r' | b'%' | b'^') => false,
            Some(b'}') => {
                open -= 1;
                has_op_ended = open <= 0;
                false
            }
            Some(b'#' | b'!') => has_op_ended && !line.starts_with("#loc") && !line.starts_with("#-}"),
            _ if line.starts_with("//") || line.starts_with("{-#") => false,
            _ => {
                let name = line.strip_prefix('"').unwrap_or(line);
                let (word, rest) = name.split_at(name.bytes().take_while(|&byte| is_word_byte(byte)).count());
                let is_op = match word {
                    "module" | "builtin.module" => !has_op_ended,
                    "return" | "call" => true,
                    _ => {
                        word.contains('.')
                            && !word.ends_with('.')
                            && word.starts_with(|c: char| c.is_ascii_alphabetic())
                    }
                };
                !(is_op && (rest.is_empty() || rest.starts_with([' ', '"', '(', '<', '\n', '\r'])))
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::SectionKind::{Dump, Prose, Source};
    use super::{SectionKind, split};

    /// `|` marks where each section starts.
    #[track_caller]
    fn assert_splits(marked: &str, kinds: &[SectionKind]) {
        let starts = marked.match_indices('|').enumerate().map(|(count, (at, _))| at - count);
        assert_eq!(split(&marked.replace('|', "")).0, starts.zip(kinds.iter().copied()).collect::<Vec<_>>());
    }

    #[test]
    fn run_lines_decide() {
        assert_splits("// RUN: opt --split-input-file %s\nmodule {\n|// -----\n}\na.b |// -----\n", &[Source, Source]);
        assert_splits("// RUN: opt %s\n// -----\n//--- a.mlir\n", &[]);
        assert_splits("// RUN: split-file %s %t\n|//--- a.mlir\n|//--- b.txt\n", &[Source, Prose]);
    }

    #[test]
    fn without_run_lines_a_marker_has_five_dashes_and_stands_outside_regions() {
        assert_splits(
            "// ------\nmodule {\n// -----\n} // {\n|// -----\nmodule {\n|// -----\nmodule {}",
            &[Source, Source],
        );
    }

    #[test]
    fn a_dump_may_nest_modules_without_indenting_them() {
        assert_splits(
            "|// *** IR Dump After A ***\nmodule {\nmodule {\n}\nmodule {\n}\n}\n|module {\n}\n",
            &[Dump, Prose],
        );
    }

    #[test]
    fn a_log_is_dumps_among_prose() {
        let text = "|a.py:3: Warning\n|// -----// IR Dump After A //----- //\nmodule {\n}\n#loc = loc(unknown)\n\n|module {\n}\n\
                    |// *** IR Dump After B ***\nfunc.func @f() {\n}\n|a.mlir:1:2: error: no\n";
        assert_splits(text, &[Prose, Dump, Prose, Dump, Prose]);
    }
}
