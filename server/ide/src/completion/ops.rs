//! The names of ops and dialects.

use itertools::Itertools;
use rules::{OpState, Span};

use super::item::{Completion, CompletionKind, Completions, MOST_ITEMS};
use super::snippets;
use crate::caret::Caret;
use crate::hover::op_docs;
use crate::{File, fuzzy};

/// Ops that are usually written without their dialect.
const UNPREFIXED: [&str; 3] = ["return", "call", "module"];
/// The ops of unknown dialects are gathered from this many windows on either side.
const NEARBY_WINDOWS: usize = 16;

impl File {
    pub(super) fn expects_op(&self, caret: &Caret<'_>) -> bool {
        let is_quoted = caret.is_in_string() && caret.previous() == "\"";
        if caret.typed().starts_with(['%', '^', '@', '#', '!']) || caret.is_in_string() && !is_quoted {
            return false;
        }
        let Some(statement) = caret.statement else { return true };
        let before = &caret.tokens[..caret.tokens.len() - usize::from(is_quoted)];
        if before.last().is_none_or(|last| last.span.start < statement.name_start) {
            return statement.is_head() && caret.word.start >= statement.name_start;
        }
        // A `{` at the end of a line may open a region or a dictionary.
        let has_regions =
            || caret.head.and_then(|head| self.analysis.def_of(head)).is_none_or(|def| !def.regions.is_empty());
        let is_region = |open: usize| {
            open + 1 == caret.tokens.len()
                && !matches!(before, [.., lead, _] if lead.text == "attributes")
                && has_regions()
        };
        caret.starts_line() && !caret.awaits_more() && caret.bracket().is_none_or(is_region)
    }

    pub(super) fn op_completions(&self, caret: &Caret<'_>) -> Completions {
        let (registry, typed, is_quoted) = (self.analysis.registry(), caret.typed(), caret.is_in_string());
        let closer = usize::from(is_quoted && caret.line_after().starts_with('"'));
        // Where nothing follows the name, the op's syntax is written with it.
        let is_alone = caret.line_after()[closer..].trim().is_empty();
        let takes_quotes = is_alone && is_quoted;
        let word = match takes_quotes {
            true => Span { start: caret.word.start - 1, end: caret.word.end + closer as u32, ..caret.word },
            false => caret.word,
        };
        let is_finished = is_alone && self.is_finished(caret);
        let item = |name: &str| {
            let entry = registry.op(name);
            let def = entry.map(|entry| self.usual_form(entry, caret.window.id));
            let syntax = def.filter(|_| !is_finished || name != typed).map(|def| match is_quoted {
                true => snippets::generic(def),
                false => snippets::usual(def, name, entry.and_then(|entry| entry.snippet)),
            });
            Completion {
                text: if takes_quotes { format!("\"{name}\"") } else { name.to_owned() },
                documentation: def.map_or_else(Vec::new, op_docs).join("\n\n"),
                snippet: syntax.as_ref().filter(|_| is_alone).map(|syntax| syntax.snippet()),
                ..Completion::new(CompletionKind::Op, name, &syntax.map_or_else(String::new, |syntax| syntax.shown()))
            }
        };
        let dialects = registry.dialect_names().sorted().collect_vec();
        let searched = match typed.split_once('.') {
            Some((dialect, _)) => vec![dialect],
            None if typed.is_empty() => Vec::new(),
            None => dialects.clone(),
        };
        let known = searched.iter().filter_map(|name| registry.dialect(name)).flat_map(|dialect| dialect.ops.keys());
        let nearby = self.nearby_ops(caret);
        let unprefixed = UNPREFIXED.into_iter().filter(|_| !is_quoted);
        let names = (is_finished.then_some(typed).into_iter().chain(unprefixed))
            .chain(nearby.iter().copied())
            .chain(known.map(|name| name.as_str()))
            .filter(|name| fuzzy::matches(typed, name))
            .unique()
            .sorted_by_cached_key(|name| {
                (*name != typed, !name.starts_with(typed), !name.contains(typed), !nearby.contains(name), *name)
            });
        let prefixes = dialects.iter().filter(|dialect| dialect.starts_with(typed) && !takes_quotes && !is_finished);
        let prefixes = prefixes.map(|dialect| Completion::new(CompletionKind::Dialect, *dialect, "dialect"));
        let items = prefixes.chain(names.take(MOST_ITEMS).map(item)).collect();
        // With its last letter an op may be finished, and lose its snippet.
        Completions { range: self.analysis.range(word), items, is_incomplete: true }
    }

    /// Whether the name before the cursor is a whole op, as `return` is.
    fn is_finished(&self, caret: &Caret<'_>) -> bool {
        let op = caret.head.filter(|head| head.op_name().span == caret.word).and_then(|head| self.inspect_head(head));
        op.is_some_and(|op| op.state == OpState::Read && op.faults.is_empty() && op.results.is_empty())
    }

    /// Not the one being typed, nor slips in a known dialect.
    fn nearby_ops(&self, caret: &Caret<'_>) -> Vec<&str> {
        let (document, registry) = (self.analysis.document(), self.analysis.registry());
        let first = document.position(caret.window.id).saturating_sub(NEARBY_WINDOWS);
        let windows = document.windows()[first..].iter().take(2 * NEARBY_WINDOWS + 1);
        let heads = windows.flat_map(|window| self.analysis.statements(window)).filter(|statement| statement.is_head());
        let names = heads.map(|head| head.op_name()).filter(|name| !name.span.contains(caret.word));
        let is_op =
            |name: &&str| registry.op(name).is_some() || name.contains('.') && registry.dialect_of(name).is_none();
        names.map(|name| name.text).unique().filter(is_op).take(MOST_ITEMS).collect()
    }
}
