//! The examples in `tests/rules`: `mlir` blocks in Markdown, whose comments say what to expect of the line above.
//!
//! | Comment | Expects |
//! |---|---|
//! | `// error[code]: words`, `// warning[code]: words` | a diagnostic that starts on the line; the words are optional |
//! | `//   ^^^ error[code]: words` | the same, underlining just that |
//! | `// fix: title` | a fix of that diagnostic, after which the block has one diagnostic fewer |
//! | `// after: text` | that text, once the fix is applied |
//! | `// no fix` | that the diagnostic has none |
//! | `// link: words` | those words in the label of one of its links |
//! | `// hover %x: words` | those words in the hover on the first `%x` of the line |
//!
//! Any other diagnostic fails the example, and so does a preferred fix that adds one.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ide::{Diagnostic, File, Severity, WindowSize, apply_edits};
use regex_lite::Regex;

pub struct Example {
    pub page: PathBuf,
    /// The line of the page on which the block starts, from 1.
    pub line: usize,
    pub text: String,
}

pub fn rules_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("rules")
}

pub fn pages() -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(rules_folder()).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.expect("the folder is readable").into_path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

pub fn examples(page: &Path) -> Vec<Example> {
    let markdown = std::fs::read_to_string(page).expect("the page is readable");
    let block = |(start, fence): (usize, &str)| {
        let text = markdown[start + fence.len()..].split("```").next().unwrap_or("").to_owned();
        Example { page: page.to_owned(), line: markdown[..start].lines().count() + 2, text }
    };
    markdown.match_indices("```mlir\n").map(block).collect()
}

pub fn all_examples() -> Vec<Example> {
    pages().iter().flat_map(|page| examples(page)).collect()
}

/// The examples of every rule, and the MLIR files under the folder `CORPUS` if that is set.
pub static SAMPLES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let files =
        std::env::var_os("CORPUS").into_iter().flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name());
    let texts = files.filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok());
    all_examples().iter().map(|example| example.source()).chain(texts).collect()
});

static DIAGNOSTIC: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*//\s*(\^+ )?(error|warning|hint)\[([^\]]+)\](?:: (.*))?$").unwrap());
static OTHER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*// (fix|after|link|no fix$|hover ([^\s:]+)):? ?(.*)$").unwrap());

fn is_expectation(line: &str) -> bool {
    DIAGNOSTIC.is_match(line) || OTHER.is_match(line)
}

impl Example {
    /// The codes of the diagnostics that it expects.
    pub fn codes(&self) -> Vec<&str> {
        self.text.lines().filter_map(|line| Some(DIAGNOSTIC.captures(line)?.get(3)?.as_str())).collect()
    }

    /// The text without the comments that state expectations.
    pub fn source(&self) -> String {
        self.text.lines().filter(|line| !is_expectation(line)).flat_map(|line| [line, "\n"]).collect()
    }

    pub fn run(&self) -> Result<(), String> {
        let source = self.source();
        let file = File::checked(&source);
        let all = file.diagnostics();
        let mut finely_cut = File::open_with(ide::bundled_registry(), &source, WindowSize(1));
        finely_cut.finish();
        if finely_cut.diagnostics() != all {
            return Err(format!(
                "line {}: smaller windows give {:#?}, not {all:#?}",
                self.line,
                finely_cut.diagnostics()
            ));
        }
        let mut run = Run {
            source: &source,
            file: &file,
            unexpected: all.clone(),
            count: all.len(),
            code_line: 0..0,
            last: None,
            fixed: None,
        };
        for (index, line) in self.text.lines().enumerate() {
            run.line(line).map_err(|fault| format!("line {}: {fault}", self.line + index))?;
        }
        match run.unexpected.first() {
            Some(extra) => Err(format!("line {}: unexpected {}", self.line, run.shown(extra))),
            None => Ok(()),
        }
    }
}

struct Run<'a> {
    source: &'a str,
    file: &'a File,
    unexpected: Vec<Diagnostic>,
    count: usize,
    /// The latest line of code, with its line end.
    code_line: std::ops::Range<usize>,
    last: Option<Diagnostic>,
    fixed: Option<String>,
}

impl Run<'_> {
    fn shown(&self, diagnostic: &Diagnostic) -> String {
        let line = self.source[..diagnostic.range.start].rfind('\n').map_or(0, |end| end + 1);
        let text = self.source[line..].lines().next().unwrap_or("").trim();
        format!(
            "{:?}[{}] at `{}`: {}\n    in: {text}",
            diagnostic.severity,
            diagnostic.code,
            &self.source[diagnostic.range.clone()],
            diagnostic.message
        )
    }

    fn line(&mut self, line: &str) -> Result<(), String> {
        if let Some(found) = DIAGNOSTIC.captures(line) {
            let carets = found
                .get(1)
                .map(|carets| self.code_line.start + carets.start()..self.code_line.start + carets.end() - 1);
            return self.diagnostic(carets, &found[2], &found[3], found.get(4).map_or("", |words| words.as_str()));
        }
        let Some(found) = OTHER.captures(line) else {
            self.code_line = self.code_line.end..self.code_line.end + line.len() + 1;
            return Ok(());
        };
        let words = &found[3];
        let contains =
            |text: &str| if text.contains(words) { Ok(()) } else { Err(format!("`{words}` is not in:\n{text}")) };
        match (&found[1], found.get(2)) {
            (_, Some(name)) => {
                let column =
                    self.source[self.code_line.clone()].find(name.as_str()).ok_or("the line above has no such name")?;
                contains(&self.file.hover(self.code_line.start + column + 1).ok_or("no hover")?.markdown)
            }
            ("after", _) => contains(self.fixed.as_ref().ok_or("no fix was applied")?),
            ("link", _) => {
                let links = self.last.iter().flat_map(|last| &last.links);
                contains(&links.map(|(_, label)| label.as_str()).collect::<Vec<_>>().join("\n"))
            }
            ("fix", _) => self.fix(words),
            _ => self.actions().first().map_or(Ok(()), |action| Err(format!("there is a fix: {}", action.title))),
        }
    }

    fn diagnostic(
        &mut self,
        carets: Option<std::ops::Range<usize>>,
        severity: &str,
        code: &str,
        words: &str,
    ) -> Result<(), String> {
        let severity = match severity {
            "error" => Severity::Error,
            "warning" => Severity::Warning,
            _ => Severity::Hint,
        };
        let is_meant = |found: &Diagnostic| {
            (found.severity, found.code) == (severity, code)
                && found.message.contains(words)
                && carets.as_ref().map_or(self.code_line.contains(&found.range.start), |carets| *carets == found.range)
        };
        let Some(index) = self.unexpected.iter().position(is_meant) else {
            return Err(format!(
                "no such diagnostic; the next is {}",
                self.unexpected.first().map_or("none".to_owned(), |next| self.shown(next))
            ));
        };
        self.last = Some(self.unexpected.remove(index));
        let preferred = self.actions().first().map(|action| apply_edits(self.source, &self.file.edits(action)));
        match preferred.filter(|fixed| File::checked(fixed).diagnostics().len() > self.count) {
            Some(fixed) => Err(format!("the preferred fix adds a diagnostic:\n{fixed}")),
            None => Ok(()),
        }
    }

    fn actions(&self) -> Vec<ide::Action> {
        let offered = self.last.iter().flat_map(|last| self.file.quick_fixes(last.range.clone()));
        offered.filter(|action| action.diagnostic == self.last && !self.file.edits(action).is_empty()).collect()
    }

    fn fix(&mut self, title: &str) -> Result<(), String> {
        let actions = self.actions();
        let titles = || actions.iter().map(|action| &action.title).collect::<Vec<_>>();
        let action = actions
            .iter()
            .find(|action| action.title.contains(title))
            .ok_or_else(|| format!("the fixes are {:?}", titles()))?;
        let fixed = self.fixed.insert(apply_edits(self.source, &self.file.edits(action)));
        let left = File::checked(fixed).diagnostics();
        if left.len() < self.count { Ok(()) } else { Err(format!("the fix leaves {left:#?} in:\n{fixed}")) }
    }
}
