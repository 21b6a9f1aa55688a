//! The `#name = ...` and `!name = ...` of a section, and its small resources.

use std::sync::Arc;

use ir::{Attr, Type};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use syntax::{Cursor, Span, Statement, StatementKind, Window};

use crate::Registry;
use crate::read::{Context, Reader};
use rules::{Finding, codes, limits};

#[derive(Clone, Debug, PartialEq)]
pub enum AliasValue {
    Type(Type),
    Attr(Attr),
}

#[derive(Clone, Debug)]
pub struct Alias {
    pub value: AliasValue,
    /// Its name, with the sigil.
    pub span: Span,
    /// What stands behind the `=`.
    pub value_span: Span,
    /// The bytes of its text, and the levels of its brackets, with the aliases in it expanded.
    pub weight: usize,
    pub height: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Aliases {
    pub by_name: FxHashMap<SmolStr, Alias>,
    /// The hexadecimal digits of each blob that is small enough to hold sizes.
    pub(crate) resources: FxHashMap<SmolStr, SmolStr>,
    pub findings: Vec<Finding>,
}

/// Each short `name: "0x..."` in `{-# ... #-}`, without the four bytes that give its alignment.
fn small_resources(window: &Window) -> impl Iterator<Item = (&str, &str)> {
    const MOST_DIGITS: usize = 16 * limits::TRACKED_ELEMENTS;
    let blocks = window.statements.iter().filter(|statement| statement.kind == StatementKind::Metadata);
    let tokens = blocks.flat_map(|block| {
        let mut cursor = Cursor::new(&window.text, window.span_of(block));
        std::iter::from_fn(move || Some(cursor.token()).filter(|token| !token.is_empty()))
    });
    tokens.tuple_windows().filter_map(|(name, colon, blob)| {
        let digits = blob.strip_prefix("\"0x")?.strip_suffix('"')?.get(8..)?;
        (colon == ":" && digits.len() <= MOST_DIGITS).then_some((name.trim_matches('"'), digits))
    })
}

fn definitions(window: &Window) -> impl Iterator<Item = &Statement> {
    window.statements.iter().filter(|statement| statement.kind == StatementKind::Alias)
}

fn text_of<'a>(window: &'a Window, statement: &Statement) -> &'a str {
    &window.text[window.span_of(statement).range()]
}

impl Aliases {
    pub fn of(registry: &Registry, section: &[Arc<Window>]) -> Aliases {
        let mut aliases = Aliases::default();
        for window in section.iter().filter(|window| window.has_aliases) {
            aliases.resources.extend(small_resources(window).map(|(name, digits)| (name.into(), digits.into())));
            for statement in definitions(window) {
                let pieces = [(&**window, *statement)];
                let context = Context::new(registry, &aliases, None);
                let (name, mut alias, faults) = Reader::new(&context, &pieces).alias();
                aliases.findings.extend(faults);
                if alias.weight > limits::ALIAS_EXPANSION && alias.weight > 2 * alias.value_span.range().len() {
                    let message = format!(
                        "{name} expands to more than {} bytes, the limit for an alias",
                        limits::ALIAS_EXPANSION
                    );
                    aliases.findings.push(Finding::new(codes::LIMIT, alias.span, message));
                    alias = Alias { value: AliasValue::unknown(&name), weight: 0, height: 0, ..alias };
                }
                match aliases.by_name.get(&name) {
                    Some(first) => {
                        let mut finding = Finding::new(codes::ALIAS, alias.span, format!("{name} is defined twice"));
                        finding.link(first.span, "first defined here");
                        aliases.findings.push(finding);
                    }
                    None => drop(aliases.by_name.insert(name, alias)),
                }
            }
        }
        aliases
    }

    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty() && self.resources.is_empty()
    }

    /// Follows an edit that at most moved the aliases of a window. Returns whether it was one.
    pub fn follow_move(self: &mut Arc<Self>, old: &Window, new: &Window) -> bool {
        let texts = |window| definitions(window).map(move |statement| text_of(window, statement));
        if !self.findings.is_empty() || !texts(old).eq(texts(new)) || !small_resources(old).eq(small_resources(new)) {
            return false;
        }
        for (before, after) in definitions(old).zip(definitions(new)) {
            let name = Cursor::new(&new.text, new.span_of(after)).token();
            let Some(alias) = Arc::make_mut(self).by_name.get_mut(name) else { return false };
            for span in [&mut alias.span, &mut alias.value_span] {
                (span.start, span.end) =
                    (span.start - before.start + after.start, span.end - before.start + after.start);
            }
        }
        true
    }

    /// The names that stand for something else in `other`.
    pub fn differences<'a>(&'a self, other: &'a Aliases) -> impl Iterator<Item = &'a SmolStr> {
        let meaning = |aliases: &'a Aliases, name: &SmolStr| {
            aliases.by_name.get(name).map(|alias| (&alias.value, alias.height, alias.span.window))
        };
        let (aliases, resources) = (self.by_name.keys().chain(other.by_name.keys()), self.resources.keys());
        let resources = resources.chain(other.resources.keys());
        (aliases.filter(move |name| meaning(self, name) != meaning(other, name)))
            .chain(resources.filter(|name| self.resources.get(*name) != other.resources.get(*name)))
    }
}

impl AliasValue {
    pub fn unknown(name: &str) -> AliasValue {
        if name.starts_with('!') { AliasValue::Type(Type::UNKNOWN) } else { AliasValue::Attr(Attr::Opaque) }
    }
}
