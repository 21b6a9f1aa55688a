//! Reads a settings file, and says on which line each fault is.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use globset::{GlobBuilder, GlobMatcher};
use ide::{NamePattern, Settings, Severity};
use itertools::Itertools;
use reader::Extensions;
use serde::Deserialize;
use toml::Spanned;

use super::{Config, stamp};

const TOSA_RELEASES: [u32; 3] = [19, 22, 24];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    dialects: Vec<Spanned<String>>,
    exclude: Vec<Spanned<String>>,
    tosa_release: Option<Spanned<u32>>,
    severity: Table,
    rules: Table,
    formats: Table,
    shapes: Table,
    shaped_types: Vec<Spanned<String>>,
}

pub(super) type Table = BTreeMap<Spanned<String>, Spanned<toml::Value>>;

pub fn load(path: &Path) -> Config {
    let mut config = Config { path: path.to_owned(), ..Config::default() };
    let written = match config.read(path) {
        Ok(text) => {
            config.text = text;
            toml::from_str(&config.text).map_err(|cause| (cause.span().unwrap_or(0..0), cause.message().to_owned()))
        }
        Err(cause) => Err((0..0, format!("cannot read the settings: {cause}"))),
    };
    match written {
        Ok(written) => config.apply(written),
        Err(fault) => config.faults.push(fault),
    }
    config.faults.sort_by_key(|(range, _)| range.start);
    config
}

impl Config {
    pub(super) fn read(&mut self, path: &Path) -> Result<String> {
        Ok(String::from_utf8(self.bytes(path)?)?)
    }

    pub(super) fn bytes(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.sources.push((path.to_owned(), stamp(path)));
        // Reading a device or a pipe may never end.
        ensure!(path.metadata()?.is_file(), "it is not a regular file");
        Ok(std::fs::read(path)?)
    }

    pub(super) fn fault<T>(&mut self, range: Range<usize>, message: impl Into<String>) -> Option<T> {
        self.faults.push((range, message.into()));
        None
    }

    fn apply(&mut self, written: Written) {
        self.excluded = written.exclude.iter().filter_map(|pattern| self.exclusion(pattern)).collect();
        let mut extensions = Extensions::default();
        let earlier_faults = self.faults.len();
        written.dialects.iter().for_each(|files| self.dialects(files, &mut extensions));
        let has_all_dialects = self.faults.len() == earlier_faults;
        let by_precedence = |(ops, _): &(&Spanned<String>, _)| NamePattern::new(ops.get_ref()).precedence();
        for (ops, format) in written.formats.iter().filter(|_| has_all_dialects).sorted_by_key(by_precedence) {
            self.format(ops, format, &mut extensions);
        }
        for (op, lender) in &written.rules {
            // A dialect file at fault is reason enough for an op of it to be missing.
            if has_all_dialects || extensions.op(op.get_ref()).is_some() {
                let reuse = self.reuse(op, lender, &extensions);
                extensions.reuses.extend(reuse);
            }
        }
        let release = written.tosa_release.and_then(|release| self.tosa_release(&release));
        extensions.releases.extend(release.map(|release| ("tosa".into(), release)));
        self.shapes(&written.shapes, &mut extensions);
        extensions.shaped_types = written.shaped_types.iter().filter_map(|name| self.shaped_type(name)).collect();
        let severities = written.severity.iter().filter_map(|(codes, level)| self.severity(codes, level)).collect();
        self.settings = Settings::new(extensions, severities).into();
    }

    /// As in `.gitignore`, a pattern without a `/` before its end matches at any depth.
    fn exclusion(&mut self, written: &Spanned<String>) -> Option<GlobMatcher> {
        let text = written.get_ref().trim_end_matches('/');
        let anchored = match text.contains('/') {
            true => text.trim_start_matches("./").trim_start_matches('/').to_owned(),
            false => format!("**/{text}"),
        };
        match GlobBuilder::new(&anchored).literal_separator(true).build() {
            Ok(_) if text.is_empty() => self.fault(written.span(), "the pattern is empty"),
            Ok(pattern) => Some(pattern.compile_matcher()),
            Err(cause) => self.fault(written.span(), format!("not a valid pattern: {}", cause.kind())),
        }
    }

    /// Gives a format to those of some ops that still have only a parser in C++.
    fn format(&mut self, ops: &Spanned<String>, format: &Spanned<toml::Value>, known: &mut Extensions) -> Option<()> {
        let (pattern, text) = (NamePattern::new(ops.get_ref()), self.string(ops, format)?);
        let all = known.dialects.iter_mut().flat_map(|dialect| &mut dialect.ops);
        let mut meant =
            all.filter(|op| pattern.matches(&op.name) && op.custom_syntax && op.format.is_none()).peekable();
        if meant.peek().is_none() {
            return self.fault(ops.span(), format!("no op in `dialects` matches `{ops}` and has a parser in C++"));
        }
        let unfit = meant.find_map(|op| (!op.adopt_format(text)).then_some(&op.name))?;
        self.fault(format.span(), format!("this is not an assemblyFormat for the parts of {unfit}"))
    }

    fn tosa_release(&mut self, written: &Spanned<u32>) -> Option<u32> {
        if !TOSA_RELEASES.contains(written.get_ref()) {
            return self.fault(written.span(), format!("the release is one of {}", TOSA_RELEASES.iter().join(", ")));
        }
        Some(*written.get_ref())
    }

    fn severity(
        &mut self,
        codes: &Spanned<String>,
        level: &Spanned<toml::Value>,
    ) -> Option<(NamePattern, Option<Severity>)> {
        let (pattern, word) = (NamePattern::new(codes.get_ref()), self.string(codes, level)?);
        if manual::constraint(codes.get_ref()).is_none() && !manual::constraints().any(|own| pattern.matches(own.code))
        {
            let message = format!("no diagnostic has the code `{codes}`{}", manual::did_you_mean(codes.get_ref()));
            return self.fault(codes.span(), message);
        }
        match [Severity::Error, Severity::Warning, Severity::Hint].into_iter().find(|known| known.name() == word) {
            None if word != "off" => {
                self.fault(level.span(), format!("a severity is error, warning, hint or off, not `{word}`"))
            }
            severity => Some((pattern, severity)),
        }
    }

    pub(super) fn string<'v>(&mut self, key: &Spanned<String>, value: &'v Spanned<toml::Value>) -> Option<&'v str> {
        match value.get_ref() {
            toml::Value::String(text) => Some(text),
            toml::Value::Table(_) => self.fault(key.span(), "a name with a dot needs quotes around it"),
            other => self.fault(value.span(), format!("expected a string for `{key}`, not this {}", other.type_str())),
        }
    }
}
