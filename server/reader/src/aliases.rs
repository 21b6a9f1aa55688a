//! The `#name = ...` and `!name = ...` of a section.

use std::sync::Arc;

use ir::{Attr, Type};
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
    pub findings: Vec<Finding>,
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
            for statement in definitions(window) {
                let pieces = [(&**window, statement)];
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

    /// Follows an edit that at most moved the aliases of a window. Returns whether it was one.
    pub fn follow_move(self: &mut Arc<Self>, old: &Window, new: &Window) -> bool {
        let texts = |window| definitions(window).map(move |statement| text_of(window, statement));
        if !self.findings.is_empty() || !texts(old).eq(texts(new)) {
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
        let meaning =
            |aliases: &'a Aliases, name: &SmolStr| aliases.by_name.get(name).map(|alias| (&alias.value, alias.height));
        self.by_name.keys().chain(other.by_name.keys()).filter(move |name| meaning(self, name) != meaning(other, name))
    }
}

impl AliasValue {
    pub fn unknown(name: &str) -> AliasValue {
        if name.starts_with('!') { AliasValue::Type(Type::UNKNOWN) } else { AliasValue::Attr(Attr::Opaque) }
    }
}
