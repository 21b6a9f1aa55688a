//! Writes the text of a fix the way that the file does.

use analysis::Analysis;
use ir::Type;
use itertools::Itertools;
use rules::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostics::written_sizes;

/// Spells all the edits of one change.
pub(super) struct Speller<'a> {
    analysis: &'a Analysis,
    /// The names of the file's values, without their sigil, once a new one is needed.
    taken: Option<FxHashSet<&'a str>>,
    /// By hint.
    new_names: FxHashMap<String, String>,
    given: FxHashSet<String>,
    /// By stem: the first number that may be free.
    next_numbers: FxHashMap<String, usize>,
    /// By the text of a type: what it last became. Models repeat few types many times.
    respelt: FxHashMap<&'a str, (Type, String)>,
}

impl<'a> Speller<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let (new_names, given, next_numbers, respelt) = Default::default();
        Speller { analysis, taken: None, new_names, given, next_numbers, respelt }
    }

    /// A fix writes `%{hint}` for a new name, and `\n` for a new line that is indented like the line of `span`.
    pub fn edit(&mut self, span: Span, mut text: &str) -> String {
        let mut named = String::new();
        while let Some((before, (hint, after))) =
            text.split_once("%{").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        {
            named.extend([before, "%", &self.new_name(hint)]);
            text = after;
        }
        named += text;
        if !named.contains('\n') {
            return named;
        }
        let around = &self.analysis.document().window(span.window).text;
        let line = &around[around[..span.start as usize].rfind(['\n', '\r']).map_or(0, |end| end + 1)..];
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        named.replace('\n', &format!("{}{indent}", if around.contains("\r\n") { "\r\n" } else { "\n" }))
    }

    /// What follows a `#` only tells hints apart.
    fn new_name(&mut self, hint: &str) -> String {
        if let Some(name) = self.new_names.get(hint) {
            return name.clone();
        }
        let taken = self.taken.get_or_insert_with(|| {
            let texts = self.analysis.document().windows().iter().flat_map(|window| window.text.split('%').skip(1));
            texts.map(|text| &text[..text.bytes().take_while(|byte| syntax::is_name_byte(*byte)).count()]).collect()
        });
        let stem = hint.split('#').next().unwrap_or(hint);
        let number = self.next_numbers.entry(stem.to_owned()).or_default();
        loop {
            let name = if *number == 0 { stem.to_owned() } else { format!("{stem}_{number}") };
            *number += 1;
            if !taken.contains(name.as_str()) && self.given.insert(name.clone()) {
                self.new_names.insert(hint.to_owned(), name.clone());
                return name;
            }
        }
    }

    /// Changes only the sizes where the rest stays, to keep the aliases in it.
    pub fn retype(&mut self, span: Span, ty: &Type) -> String {
        let written = self.analysis.document().text(span);
        if let Some((_, text)) = self.respelt.get(written).filter(|(known, _)| known == ty) {
            return text.clone();
        }
        let sizes_only = || {
            let lead = written.find('<')? + 1;
            let end = written_sizes(written)?.last().map_or(lead, |last| last.end + 1);
            let end = end + if written[end..].starts_with("*x") { 2 } else { 0 };
            self.analysis.type_at(span).filter(|old| old.with_sizes(None) == ty.with_sizes(None))?;
            let sizes = ty.sizes()?.iter().map(|size| format!("{}x", ir::Dim::from(*size))).join("");
            Some(format!("{}{sizes}{}", &written[..lead], &written[end..]))
        };
        let text = sizes_only().unwrap_or_else(|| ty.to_string());
        // An alias may mean another type in another section.
        if !written.contains(['!', '#']) || written.starts_with('!') {
            self.respelt.insert(written, (ty.clone(), text.clone()));
        }
        text
    }
}
